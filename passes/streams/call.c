/* Questions about calls of kernels and operators. */
#include "passes/streams/call.h"

stream_role stream_operand_role(const stream_call *call, int operand) {
  if (call->kind == STREAM_KERNEL)
    return call->kernel->parameters[operand].role;
  if (operand > 0)
    return STREAM_IN;
  return call->kind == STREAM_SCATTER ? STREAM_INOUT : STREAM_OUT;
}

int stream_operand_soa_count(const stream_operand *operand) {
  int count = 0;
  list_each (view, operand->views)
    count += view->kind == STREAM_SOA;
  return count;
}

bool stream_role_reads(stream_role role) {
  return role == STREAM_IN || role == STREAM_INOUT;
}

bool stream_role_writes(stream_role role) {
  return role == STREAM_OUT || role == STREAM_INOUT || role == STREAM_MOUT;
}

bool stream_role_reduces(stream_role role) {
  return role == STREAM_REDUCE || role == STREAM_ACCUMULATE;
}

int flag_slot(int parameter_count, int parameter) {
  return parameter_count + 1 + parameter;
}

ir_op fold_operation(stream_fold fold) {
  static const ir_op operations[] = {IR_ADD, IR_ADD, IR_MUL, IR_MIN, IR_MAX, IR_AND, IR_OR, IR_XOR};
  return operations[fold];
}

bool stream_makes_windows(stream_call_kind kind) {
  return kind >= STREAM_GROUP && kind <= STREAM_STENCIL_EXT;
}
