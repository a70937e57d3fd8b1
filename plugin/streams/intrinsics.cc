/* Checks sclk_at, sclk_push, sclk_index and sclk_random in a kernel's body. Each stays pending, as
   a call of its own name, until the whole body is known. */

#include "plugin/gcc.h"

#include "plugin/streams/kernel.h"
#include "plugin/streams/streams.h"

static bool check_arguments(location_t where, tree callee, vec<tree, va_gc> *arguments,
                            unsigned first_integer, bool count_fits, const char *usage) {
  const char *remedy = diagnostic_text("write %s(%s) in a kernel", name_of(callee), usage);
  const char *cause = nullptr;
  for (unsigned i = first_integer; i < vec_safe_length(arguments); i++)
    if (!INTEGRAL_TYPE_P(TREE_TYPE((*arguments)[i])))
      cause = diagnostic_text("argument %u of %s is not an integer", i + 1, name_of(callee));
  if (!count_fits)
    cause = diagnostic_text("wrong number of arguments to %s", name_of(callee));
  if (!is_kernel(current_function_decl) && !is_block(current_function_decl))
    cause = diagnostic_text("%s is used outside a kernel's own body", name_of(callee));
  if (cause)
    diagnose_error(where, cause, remedy);
  return !cause;
}

static tree pending_call(location_t where, tree callee, tree type, const vec<tree> &arguments) {
  auto_vec<tree> values;
  for (tree argument : arguments)
    values.safe_push(folded(argument));
  return build_call_array_loc(where, type, build_fold_addr_expr(callee), (int)values.length(),
                              values.address());
}

static tree converted_call(location_t where, tree callee, tree type, tree argument_type,
                           vec<tree, va_gc> *arguments) {
  auto_vec<tree> values;
  for (tree argument : *arguments)
    values.safe_push(convert(argument_type, argument));
  return pending_call(where, callee, type, values);
}

static tree call_index(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (!check_arguments(where, callee, arguments, 0, vec_safe_length(arguments) == 1, "dimension"))
    return error_mark_node;
  tree dimension = folded((*arguments)[0]);
  if (TREE_CODE(dimension) == INTEGER_CST &&
      (tree_int_cst_sgn(dimension) < 0 || compare_tree_int(dimension, STREAM_MAX_RANK) >= 0))
    return refuse(where, "no stream has this dimension", "dimensions are numbered from 0");
  return converted_call(where, callee, size_type_node, size_type_node, arguments);
}

static tree call_random(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (!check_arguments(where, callee, arguments, 0, vec_safe_length(arguments) == 2, "seed, n"))
    return error_mark_node;
  return converted_call(where, callee, double_type_node, uint64_type_node, arguments);
}

/* The parameter with ROLE that ARGUMENT names, or null. */
static tree parameter_with_role(tree argument, stream_role role) {
  tree decl = tree_strip_nop_conversions(argument);
  return TREE_CODE(decl) == PARM_DECL && role_of(decl) == role ? decl : NULL_TREE;
}

/* A pending call names a parameter by its position, which no rewriting of the body can change. */
static tree position_of(tree parameter) {
  int position = 0;
  for (tree p = DECL_ARGUMENTS(current_function_decl); p != parameter; p = DECL_CHAIN(p))
    position++;
  return index_constant(position);
}

static tree call_at(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  unsigned count = vec_safe_length(arguments);
  if (!check_arguments(where, callee, arguments, 1, count >= 2 && count <= STREAM_MAX_RANK + 1,
                       "input, offset, ..."))
    return error_mark_node;
  tree input = parameter_with_role((*arguments)[0], STREAM_IN);
  if (!input)
    return refuse(where, "sclk_at reads neighbours of an sclk_stream parameter only",
                  "to read the neighbours of an output, pass its array as an input too");
  tree type = declared_type(input);
  if (!COMPLETE_TYPE_P(type))
    return error_mark_node;
  auto_vec<tree> values;
  values.safe_push(position_of(input));
  for (unsigned i = 1; i < count; i++)
    values.safe_push(convert(ptrdiff_type_node, (*arguments)[i]));
  return build1_loc(where, INDIRECT_REF, type,
                    pending_call(where, callee, build_pointer_type(type), values));
}

static tree call_push(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (!check_arguments(where, callee, arguments, 1, vec_safe_length(arguments) == 1, "output"))
    return error_mark_node;
  tree output = parameter_with_role((*arguments)[0], STREAM_MOUT);
  if (!output)
    return refuse(where, "sclk_push takes an sclk_mout parameter",
                  "assign the value to that parameter, then push the parameter");
  auto_vec<tree> values;
  values.safe_push(position_of(output));
  return pending_call(where, callee, void_type_node, values);
}

void intrinsics_register() {
  front_add_intrinsic("sclk_index", call_index);
  front_add_intrinsic("sclk_random", call_random);
  front_add_intrinsic("sclk_at", call_at);
  front_add_intrinsic("sclk_push", call_push);
}
