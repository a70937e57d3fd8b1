/* The built-in functions that threads need: atomic words, and the floating-point modes. */

#include "plugin/emit/emitter.h"

bool emit_has_threads() {
  return flag_openmp && flag_hosted && has_atomic_words();
}

static tree put_atomic(emitter *out, built_in_function which, memmodel order, tree type,
                       const vec<tree> &given) {
  auto_vec<tree> arguments;
  arguments.safe_splice(given);
  arguments.safe_push(build_int_cst(integer_type_node, order));
  return put_function_call(out, builtin_decl_explicit(which), arguments, type);
}

tree put_thread_builtin(emitter *out, ir_builtin builtin, tree type, const vec<tree> &arguments) {
  switch (builtin) {
  case IR_BUILTIN_FETCH_ADD:
    return put_atomic(out, BUILT_IN_ATOMIC_FETCH_ADD_8, MEMMODEL_ACQ_REL, type, arguments);
  case IR_BUILTIN_ACQUIRE:
    return put_atomic(out, BUILT_IN_ATOMIC_LOAD_8, MEMMODEL_ACQUIRE, type, arguments);
  case IR_BUILTIN_RELEASE:
    return put_atomic(out, BUILT_IN_ATOMIC_STORE_8, MEMMODEL_RELEASE, type, arguments);
  case IR_BUILTIN_STORE_FENCE:
    put_store_fence(out);
    return void_node;
  case IR_BUILTIN_PAUSE:
    put_pause(out);
    return void_node;
  case IR_BUILTIN_SAVE_MODES:
  case IR_BUILTIN_LOAD_MODES:
    put_modes_transfer(out, arguments[0], builtin == IR_BUILTIN_SAVE_MODES);
    return void_node;
  default:
    return NULL_TREE;
  }
}
