/* Calls: of our own functions, the user's, external symbols and built-in ones, and operations on
   opaque values. */

#include "plugin/emit/emitter.h"

tree emit_operation(tree_code code) {
  return build_int_cst(integer_type_node, code);
}

static tree put_host_operation(emitter *out, const ir_expr *call, const vec<tree> &operands) {
  tree host = (tree)call->callee->host;
  tree type = emit_type(call->type);
  if (operands.is_empty())
    return put_cast(out, type, put_single(out, unshare_expr(host)));
  tree_code code = (tree_code)tree_to_shwi(host);
  if (code == VIEW_CONVERT_EXPR)
    return put_view(out, type, operands[0]);
  if (code == REALPART_EXPR || code == IMAGPART_EXPR)
    return put_single(out, build1(code, type, put_single(out, operands[0])));
  return put_operation(out, code, type, operands[0],
                       operands.length() > 1 ? operands[1] : NULL_TREE);
}

static tree type_of_call(const ir_expr *call) {
  auto_vec<tree> parameters;
  for (int i = 0; call->op == IR_CALL && i < call->operand_count; i++)
    parameters.safe_push(emit_type(call->operands[i]->type));
  return build_function_type_array(emit_type(call->type), (int)parameters.length(),
                                   parameters.address());
}

/* The file's own declaration is preferred, so that link-time optimisation sees one type. Names
   cannot be looked up before parsing ends, when one of them might still change. */
static tree external_symbol(emitter *out, const ir_callee *callee, tree type) {
  tree decl = (tree)table_get(&out->externals, callee);
  if (decl)
    return decl;
  cgraph_node *known = symtab->state == PARSING
                           ? nullptr
                           : cgraph_node::get_for_asmname(get_identifier(callee->name));
  decl = known && TREE_PUBLIC(known->decl) ? known->decl : build_fn_decl(callee->name, type);
  table_put(&out->externals, callee, decl);
  return decl;
}

static tree declared_function(const ir_callee *callee) {
  return (tree)(callee->function ? callee->function->host : callee->host);
}

tree function_address(emitter *out, const ir_callee *callee) {
  tree decl = declared_function(callee);
  if (!decl)
    decl = external_symbol(out, callee, build_function_type_list(void_type_node, NULL_TREE));
  TREE_ADDRESSABLE(decl) = 1;
  return put_operation(out, NOP_EXPR, ptr_type_node, build_fold_addr_expr(decl));
}

tree put_function_call(emitter *out, tree decl, const vec<tree> &given, tree result_type) {
  auto_vec<tree> arguments;
  tree parameter = TYPE_ARG_TYPES(TREE_TYPE(decl));
  for (tree argument : given) {
    if (parameter && !VOID_TYPE_P(TREE_VALUE(parameter))) {
      argument = put_cast(out, TYPE_MAIN_VARIANT(TREE_VALUE(parameter)), argument);
      parameter = TREE_CHAIN(parameter);
    }
    arguments.safe_push(argument);
  }
  gcall *call = gimple_build_call_vec(decl, arguments);
  if (VOID_TYPE_P(result_type)) {
    put_call(out, call, void_type_node);
    return void_node;
  }
  return put_cast(out, result_type, put_call(out, call, TREE_TYPE(TREE_TYPE(decl))));
}

/* How each built-in function is known to GCC. */
struct builtin_names {
  ir_builtin builtin;
  internal_fn instruction;
  built_in_function on_floats;
  built_in_function otherwise;
};

static const builtin_names *names_of(ir_builtin builtin) {
  static const builtin_names all[] = {
      {IR_BUILTIN_SQRT, IFN_SQRT, BUILT_IN_SQRTF, BUILT_IN_SQRT},
      {IR_BUILTIN_FMA, IFN_FMA, BUILT_IN_FMAF, BUILT_IN_FMA},
      {IR_BUILTIN_FMIN, IFN_FMIN, BUILT_IN_FMINF, BUILT_IN_FMIN},
      {IR_BUILTIN_FMAX, IFN_FMAX, BUILT_IN_FMAXF, BUILT_IN_FMAX},
      {IR_BUILTIN_COPYSIGN, IFN_COPYSIGN, BUILT_IN_COPYSIGNF, BUILT_IN_COPYSIGN},
      {IR_BUILTIN_FLOOR, IFN_FLOOR, BUILT_IN_FLOORF, BUILT_IN_FLOOR},
      {IR_BUILTIN_CEIL, IFN_CEIL, BUILT_IN_CEILF, BUILT_IN_CEIL},
      {IR_BUILTIN_TRUNC, IFN_TRUNC, BUILT_IN_TRUNCF, BUILT_IN_TRUNC},
      {IR_BUILTIN_RINT, IFN_RINT, BUILT_IN_RINTF, BUILT_IN_RINT},
      {IR_BUILTIN_MALLOC, IFN_LAST, BUILT_IN_NONE, BUILT_IN_MALLOC},
      {IR_BUILTIN_FREE, IFN_LAST, BUILT_IN_NONE, BUILT_IN_FREE},
      {IR_BUILTIN_MEMMOVE, IFN_LAST, BUILT_IN_NONE, BUILT_IN_MEMMOVE},
      {IR_BUILTIN_MEMSET, IFN_LAST, BUILT_IN_NONE, BUILT_IN_MEMSET},
      {IR_BUILTIN_PREFETCH, IFN_LAST, BUILT_IN_NONE, BUILT_IN_PREFETCH},
  };
  for (const builtin_names &names : all)
    if (names.builtin == builtin)
      return &names;
  gcc_unreachable();
}

/* As the C library does it: a NaN loses, and of equals the second wins. */
static tree put_number_extreme(emitter *out, bool least, tree a, tree b) {
  tree extreme = put_select(out, put_comparison(out, least ? LT_EXPR : GT_EXPR, a, b), a, b);
  return put_select(out, put_comparison(out, UNORDERED_EXPR, b, b), a, extreme);
}

static tree put_builtin(emitter *out, ir_builtin builtin, tree type, const vec<tree> &arguments);

static tree put_builtin_by_lanes(emitter *out, ir_builtin builtin, tree type,
                                 const vec<tree> &arguments) {
  auto_vec<tree> results;
  for (int lane = 0; lane < lanes_of(type); lane++) {
    auto_vec<tree> scalars;
    for (tree argument : arguments)
      scalars.safe_push(put_lane(out, argument, lane));
    results.safe_push(put_builtin(out, builtin, TREE_TYPE(type), scalars));
  }
  return put_vector(out, type, lanes_of(type), results.address());
}

static tree put_library_call(emitter *out, ir_builtin builtin, tree type,
                             const vec<tree> &arguments) {
  const builtin_names *names = names_of(builtin);
  bool single = SCALAR_FLOAT_TYPE_P(type) && TYPE_PRECISION(type) == 32;
  tree decl = builtin_decl_explicit(single ? names->on_floats : names->otherwise);
  return put_function_call(out, decl, arguments, type);
}

/* Leaves errno alone wherever the target has an instruction. */
static tree put_builtin(emitter *out, ir_builtin builtin, tree type, const vec<tree> &arguments) {
  internal_fn instruction = names_of(builtin)->instruction;
  /* x86 offers vector rounding only for speed, and that is what our vector code is compiled for. */
  optimization_type aim = VECTOR_TYPE_P(type) ? OPTIMIZE_FOR_SPEED : OPTIMIZE_FOR_BOTH;
  if (instruction != IFN_LAST && direct_internal_fn_supported_p(instruction, type, aim))
    return put_call(out, gimple_build_call_internal_vec(instruction, arguments), type);
  if (builtin == IR_BUILTIN_FMIN || builtin == IR_BUILTIN_FMAX)
    return put_number_extreme(out, builtin == IR_BUILTIN_FMIN, arguments[0], arguments[1]);
  if (!VECTOR_TYPE_P(type))
    return put_library_call(out, builtin, type, arguments);
  /* Before GCC 13, rounding instructions are only reached as the target's own functions. */
  tree own = targetm.vectorize.builtin_vectorized_function(as_combined_fn(instruction), type, type);
  if (own && fndecl_built_in_p(own, BUILT_IN_MD))
    return put_function_call(out, own, arguments, type);
  return put_builtin_by_lanes(out, builtin, type, arguments);
}

tree evaluate_call(emitter *out, ir_expr *call) {
  const ir_callee *callee = call->callee;
  tree type = emit_type(call->type);
  auto_vec<tree> arguments;
  for (int i = 0; i < call->operand_count; i++)
    arguments.safe_push(value_of(out, call->operands[i]));

  if (tree result = put_thread_builtin(out, callee->builtin, type, arguments))
    return result;
  bool sets_errno = callee->effect == IR_EFFECT_ERRNO && call->type.lanes == 1;
  if (callee->builtin != IR_BUILTIN_NONE && !callee->function && !sets_errno)
    return put_builtin(out, callee->builtin, type, arguments);
  tree decl = declared_function(callee);
  if (!decl && callee->builtin != IR_BUILTIN_NONE)
    return put_library_call(out, callee->builtin, type, arguments);
  if (!decl)
    decl = external_symbol(out, callee, type_of_call(call));
  if (TREE_CODE(decl) != FUNCTION_DECL)
    return put_host_operation(out, call, arguments);
  return put_function_call(out, decl, arguments, type);
}
