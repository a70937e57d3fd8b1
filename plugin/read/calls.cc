/* Calls: claimed by a hook, known to GCC, inlined, or kept because they have no side effects. */

#include "plugin/gcc.h"

#include "plugin/read/reader.h"

static const int max_inline_depth = 32;

/* ---- Arguments and results. A struct or array is handled by its address. */

static value argument_value(frame *f, tree argument) {
  check_type(f, TREE_TYPE(argument));
  if (AGGREGATE_TYPE_P(TREE_TYPE(argument)))
    return {address_of(f, argument), nullptr};
  return fetch(f, argument);
}

static void deliver_result(frame *f, gcall *call, value result) {
  tree target = gimple_call_lhs(call);
  if (!target || refused(f))
    return;
  if (AGGREGATE_TYPE_P(TREE_TYPE(target)))
    copy_object(f, TREE_TYPE(target), address_of(f, target), result.real);
  else
    deliver(f, target, result);
}

/* Between the reader's own form of a value and the one that read.h promises. */

static ir_expr *exported(frame *f, tree type, value v) {
  if (TREE_CODE(type) != COMPLEX_TYPE)
    return v.real;
  ir_expr *storage = new_storage(f, "complex", type);
  store(f, type, storage, v);
  return storage;
}

static value imported(frame *f, tree type, ir_expr *e) {
  if (TREE_CODE(type) != COMPLEX_TYPE)
    return {e, nullptr};
  return hold(f, "complex", load(f, "complex", type, e));
}

static void read_claimed_call(frame *f, gcall *call) {
  reader *shared = f->shared;
  unsigned count = gimple_call_num_args(call);
  read_call claimed = {call, &f->at, arena_array(shared->memory, ir_expr *, count), nullptr};
  for (unsigned i = 0; i < count; i++) {
    tree argument = gimple_call_arg(call, i);
    claimed.arguments[i] = exported(f, TREE_TYPE(argument), argument_value(f, argument));
  }
  if (refused(f))
    return;
  region_refusal refusal = {};
  if (!shared->hooks.replace(shared->hooks.data, &claimed, &refusal)) {
    locate(f, (location_t)refusal.location);
    refuse(f, refusal.cause, refusal.remedy);
  } else if (tree target = gimple_call_lhs(call)) {
    deliver_result(f, call, imported(f, TREE_TYPE(target), claimed.result));
  }
}

/* ---- Inlining */

static void bind_parameter(frame *f, tree parameter, value argument) {
  tree type = TREE_TYPE(parameter);
  if (is_gimple_reg(parameter)) {
    if (tree name = ssa_default_def(f->source, parameter))
      assign(f, variables_of(f, name), argument);
    return;
  }
  ir_expr *storage = new_storage(f, name_of(f->shared->memory, parameter), type);
  table_put(&f->locals, parameter, storage);
  if (AGGREGATE_TYPE_P(type))
    copy_object(f, type, storage, argument.real);
  else
    store(f, type, storage, argument);
}

void read_return(frame *f, greturn *statement) {
  tree returned = gimple_return_retval(statement);
  if (!returned || !f->result.real)
    return;
  if (AGGREGATE_TYPE_P(TREE_TYPE(returned)))
    copy_object(f, TREE_TYPE(returned), f->result.real, address_of(f, returned));
  else
    assign(f, f->result, fetch(f, returned));
}

static tree result_type(tree function) {
  return TREE_TYPE(TREE_TYPE(function));
}

/* Reads the whole of the frame's function, and leaves its result in the frame. */
static void read_body(frame *f, const value *arguments) {
  tree function = f->source->decl;
  f->graph = graph_build(f->shared->memory, single_succ(ENTRY_BLOCK_PTR_FOR_FN(f->source)),
                         EXIT_BLOCK_PTR_FOR_FN(f->source));
  if (f->graph.fault != GRAPH_SOUND) {
    refuse_graph(f);
    return;
  }
  tree type = result_type(function);
  const char *name = name_of(f->shared->memory, function);
  check_type(f, VOID_TYPE_P(type) ? integer_type_node : type);
  if (AGGREGATE_TYPE_P(type))
    f->result.real = new_storage(f, name, type);
  else if (!VOID_TYPE_P(type))
    f->result = new_variables(f, name, type);
  for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
    bind_parameter(f, parameter, *arguments++);
  place_locals(f, /*whole_function=*/true);
  read_graph(f);
}

static bool has_readable_body(tree function) {
  struct function *body = DECL_STRUCT_FUNCTION(function);
  return body && body->cfg && gimple_in_ssa_p(body) && !body->stdarg && !body->static_chain_decl;
}

/* An old-style call need not agree with the definition. */
static bool call_agrees(gcall *call, tree function) {
  unsigned i = 0;
  for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter)) {
    if (i == gimple_call_num_args(call))
      return false;
    tree given = TREE_TYPE(gimple_call_arg(call, i++));
    bool promoted = INTEGRAL_TYPE_P(given) && INTEGRAL_TYPE_P(TREE_TYPE(parameter)) &&
                    TYPE_PRECISION(given) <= TYPE_PRECISION(integer_type_node) &&
                    TYPE_PRECISION(TREE_TYPE(parameter)) <= TYPE_PRECISION(given);
    if (!promoted && !useless_type_conversion_p(TREE_TYPE(parameter), given))
      return false;
  }
  tree target = gimple_call_lhs(call);
  return !target || useless_type_conversion_p(TREE_TYPE(target), result_type(function));
}

static bool may_nest(const frame *f, tree function) {
  int depth = 0;
  for (; f; f = f->caller)
    if (f->source->decl == function || ++depth > max_inline_depth)
      return false;
  return true;
}

/* The definition that CALL is sure to reach, if it can be inlined, else null. */
static tree visible_callee(const frame *f, gcall *call) {
  cgraph_node *node = cgraph_node::get(gimple_call_fndecl(call));
  availability available = AVAIL_NOT_AVAILABLE;
  node = node ? node->ultimate_alias_target(&available) : nullptr;
  if (!node || available < AVAIL_AVAILABLE || !node->has_gimple_body_p())
    return NULL_TREE;
  tree function = node->decl;
  const read_hooks *hooks = &f->shared->hooks;
  bool same_options = opts_for_fn(function) == opts_for_fn(f->source->decl) &&
                      target_opts_for_fn(function) == target_opts_for_fn(f->source->decl);
  bool wanted = !hooks->may_inline || hooks->may_inline(hooks->data, function);
  bool possible = has_readable_body(function) && call_agrees(call, function);
  return same_options && wanted && possible && may_nest(f, function) ? function : NULL_TREE;
}

static void append_block(const ir_builder *at, const ir_block *block) {
  list_each (statement, *block)
    ir_append(at, *statement);
}

/* Appends nothing of the body if it is refused. */
static void inline_call(frame *f, gcall *call, tree function) {
  auto_vec<value> arguments;
  for (unsigned i = 0; i < gimple_call_num_args(call); i++)
    arguments.safe_push(argument_value(f, gimple_call_arg(call, i)));
  ir_block body = {};
  ir_builder at = {f->ir, &body, f->at.location};
  frame callee = frame_create(f->shared, DECL_STRUCT_FUNCTION(function), f, &at);
  read_body(&callee, arguments.address());
  if (refused(f))
    return;
  append_block(&f->at, &body);
  deliver_result(f, call, callee.result);
}

bool read_function(const ir_builder *at, tree function, ir_expr *const *arguments,
                   const read_hooks *hooks, ir_expr **result, region_refusal *refusal) {
  if (!has_readable_body(function)) {
    *refusal = {DECL_SOURCE_LOCATION(function), "the function's body is not available", nullptr};
    return false;
  }
  reader shared = {};
  shared.ir = at->ir;
  shared.memory = ir_arena(at->ir);
  shared.hooks = hooks ? *hooks : read_hooks{};
  shared.objects = table_create(shared.memory);
  ir_block body = {};
  ir_builder apart = {at->ir, &body, DECL_SOURCE_LOCATION(function)};
  frame f = frame_create(&shared, DECL_STRUCT_FUNCTION(function), nullptr, &apart);

  auto_vec<value> values;
  for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
    values.safe_push(imported(&f, TREE_TYPE(parameter), *arguments++));
  read_body(&f, values.address());
  if (refused(&f)) {
    *refusal = shared.refusal;
    return false;
  }
  if (result)
    *result = exported(&f, result_type(function), f.result);
  append_block(at, &body);
  return true;
}

/* ---- Calls that stay calls */

static ir_builtin builtin_of(internal_fn code) {
  switch (code) {
  case IFN_SQRT:
    return IR_BUILTIN_SQRT;
  case IFN_FMA:
    return IR_BUILTIN_FMA;
  case IFN_FMIN:
    return IR_BUILTIN_FMIN;
  case IFN_FMAX:
    return IR_BUILTIN_FMAX;
  case IFN_COPYSIGN:
    return IR_BUILTIN_COPYSIGN;
  case IFN_FLOOR:
    return IR_BUILTIN_FLOOR;
  case IFN_CEIL:
    return IR_BUILTIN_CEIL;
  case IFN_TRUNC:
    return IR_BUILTIN_TRUNC;
  case IFN_RINT:
    return IR_BUILTIN_RINT;
  default:
    return IR_BUILTIN_NONE;
  }
}

/* Whether CALL is of a function of <math.h> or <complex.h> that writes nothing but errno. */
static bool is_math_call(gcall *call) {
  if (!gimple_call_builtin_p(call, BUILT_IN_NORMAL) || VOID_TYPE_P(gimple_call_return_type(call)))
    return false;
  bool takes_float = false;
  for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
    tree type = TREE_TYPE(gimple_call_arg(call, i));
    if (POINTER_TYPE_P(type))
      return false;
    takes_float |= FLOAT_TYPE_P(type);
  }
  switch (DECL_FUNCTION_CODE(gimple_call_fndecl(call))) {
    CASE_FLT_FN(BUILT_IN_GAMMA) : CASE_FLT_FN(BUILT_IN_LGAMMA) : return false; /* set signgam */
  default:
    return takes_float;
  }
}

/* Under -frounding-math GCC calls math functions pure, since they read the rounding mode. Nothing
   in a region can change that. */
static ir_effect effect_of(frame *f, gcall *call) {
  int flags = gimple_call_flags(call);
  if (is_math_call(call))
    return flags & (ECF_CONST | ECF_PURE) ? IR_EFFECT_NONE : IR_EFFECT_ERRNO;
  if ((flags & (ECF_LOOPING_CONST_OR_PURE | ECF_NORETURN)) || gimple_call_chain(call) ||
      stmt_could_throw_p(f->source, call) || !prototype_p(gimple_call_fntype(call)) ||
      stdarg_p(gimple_call_fntype(call)) || gimple_call_builtin_p(call, BUILT_IN_MD) ||
      !types_compatible_p(gimple_call_fntype(call), TREE_TYPE(gimple_call_fndecl(call))))
    return IR_EFFECT_ANY;
  return flags & ECF_CONST ? IR_EFFECT_NONE : flags & ECF_PURE ? IR_EFFECT_READS : IR_EFFECT_ANY;
}

static void keep_call(frame *f, gcall *call, ir_callee callee) {
  auto_vec<ir_expr *> arguments;
  for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
    tree argument = gimple_call_arg(call, i);
    value v = fetch(f, argument);
    arguments.safe_push(v.imaginary ? pair_join(f, TREE_TYPE(argument), v) : v.real);
  }
  tree type = gimple_call_return_type(call);
  ir_type result = read_type(f->ir, type);
  if (result.kind != IR_FLOAT)
    callee.builtin = IR_BUILTIN_NONE;
  ir_expr *e = ir_call(f->ir, result, ir_intern_callee(f->ir, &callee), (int)arguments.length(),
                       arguments.address());
  if (gimple_call_lhs(call))
    deliver(f, gimple_call_lhs(call), pair_split(f, type, e));
  else if (callee.effect == IR_EFFECT_ERRNO)
    ir_put_eval(&f->at, e);
}

static void read_internal_call(frame *f, gcall *call) {
  ir_builtin builtin = builtin_of(gimple_call_internal_fn(call));
  tree target = gimple_call_lhs(call);
  if (builtin != IR_BUILTIN_NONE && target && read_type(f->ir, TREE_TYPE(target)).kind == IR_FLOAT)
    keep_call(f, call, *ir_callee_of_builtin(f->ir, builtin));
  else
    refuse_call(f, call);
}

/* GCC calls the pointer to an array `t` something like `t.3`. */
static const char *array_name(frame *f, gcall *allocation) {
  tree target = gimple_call_lhs(allocation);
  tree pointer = target && TREE_CODE(target) == SSA_NAME ? SSA_NAME_VAR(target) : NULL_TREE;
  const char *name =
      pointer && DECL_NAME(pointer) ? IDENTIFIER_POINTER(DECL_NAME(pointer)) : "array";
  return arena_format(f->shared->memory, "%.*s", (int)strcspn(name, "."), name);
}

static void put_local_array(frame *f, gcall *call, ir_expr *bytes) {
  ir_callee request = {array_name(f, call), nullptr,       nullptr,
                       IR_BUILTIN_SCRATCH,  IR_EFFECT_ANY, false};
  ir_expr *address =
      ir_call(f->ir, ir_pointer(f->ir), ir_intern_callee(f->ir, &request), 1, &bytes);
  deliver_result(f, call, {address, nullptr});
}

/* A variable-length array, and the saving and restoring of the stack round its scope. What is saved
   passes for an array too, so that it is refused like one if it outlives the region. */
static bool read_stack_call(frame *f, gcall *call) {
  const unsigned max_alignment_bits = 512;
  if (!f->shared->region)
    return false;
  if (gimple_call_builtin_p(call, BUILT_IN_STACK_SAVE)) {
    put_local_array(f, call, ir_number(f->ir, 0));
    return true;
  }
  tree first = gimple_call_arg(call, 0);
  if (gimple_call_builtin_p(call, BUILT_IN_STACK_RESTORE))
    return TREE_CODE(first) == SSA_NAME && gimple_bb(SSA_NAME_DEF_STMT(first)) &&
           graph_holds(&f->graph, gimple_bb(SSA_NAME_DEF_STMT(first)));
  if (!gimple_call_alloca_for_var_p(call) ||
      tree_to_uhwi(gimple_call_arg(call, 1)) > max_alignment_bits)
    return false;
  put_local_array(f, call, as_index(f, first));
  return true;
}

/* Returns false if CALL is not of a built-in function that needs no call. */
static bool read_builtin(frame *f, gcall *call) {
  if (!gimple_call_builtin_p(call, BUILT_IN_NORMAL))
    return false;
  switch (DECL_FUNCTION_CODE(gimple_call_fndecl(call))) {
  case BUILT_IN_MEMCPY:
  case BUILT_IN_MEMSET:
    read_block_call(f, call);
    return true;
  case BUILT_IN_EXPECT:
  case BUILT_IN_EXPECT_WITH_PROBABILITY:
  case BUILT_IN_ASSUME_ALIGNED:
    deliver_result(f, call, operand(f, gimple_call_arg(call, 0)));
    return true;
  case BUILT_IN_PREFETCH:
    return true;
  case BUILT_IN_ALLOCA_WITH_ALIGN:
  case BUILT_IN_STACK_SAVE:
  case BUILT_IN_STACK_RESTORE:
    return read_stack_call(f, call);
  case BUILT_IN_RETURN_ADDRESS: /* GCC calls these const, but they depend on where they stand. */
  case BUILT_IN_FRAME_ADDRESS:
  case BUILT_IN_OBJECT_SIZE:
    refuse_call(f, call);
    return true;
  default:
    return false;
  }
}

static void read_direct_call(frame *f, gcall *call) {
  tree function = gimple_call_fndecl(call);
  ir_effect effect = effect_of(f, call);
  tree definition = is_math_call(call) ? NULL_TREE : visible_callee(f, call);
  if (definition) {
    inline_call(f, call, definition);
    if (!refused(f) || effect == IR_EFFECT_ANY)
      return;
    f->shared->refusal = {};
  }
  if (effect == IR_EFFECT_ANY) {
    refuse_call(f, call);
    return;
  }
  ir_builtin builtin =
      is_math_call(call) ? builtin_of(associated_internal_fn(function)) : IR_BUILTIN_NONE;
  keep_call(f, call,
            {name_of(f->shared->memory, function), nullptr, function, builtin, effect, false});
}

void read_call_statement(frame *f, gcall *call) {
  const read_hooks *hooks = &f->shared->hooks;
  if (hooks->claims && hooks->claims(hooks->data, call))
    read_claimed_call(f, call);
  else if (gimple_call_internal_p(call))
    read_internal_call(f, call);
  else if (!gimple_call_fndecl(call))
    refuse_call(f, call);
  else if (!read_builtin(f, call))
    read_direct_call(f, call);
}
