/* The types of the loop language. */
#include "passes/ir/context.h"

static ir_type scalar(ir_kind kind, int bits) {
  return (ir_type){.kind = kind, .bits = bits, .lanes = 1};
}

ir_type ir_void(void) {
  return scalar(IR_VOID, 0);
}

ir_type ir_bool(void) {
  return scalar(IR_BOOL, 1);
}

ir_type ir_signed(int bits) {
  return scalar(IR_SIGNED, bits);
}

ir_type ir_unsigned(int bits) {
  return scalar(IR_UNSIGNED, bits);
}

ir_type ir_float(int bits) {
  return scalar(IR_FLOAT, bits);
}

ir_type ir_opaque(int bits, void *host) {
  ir_type type = scalar(IR_OPAQUE, bits);
  type.host = host;
  return type;
}

ir_type ir_pointer(const ir_context *ir) {
  return scalar(IR_POINTER, ir->pointer_bits);
}

ir_type ir_index(void) {
  return ir_signed(64);
}

ir_type ir_with_lanes(ir_type type, int lanes) {
  type.lanes = lanes;
  return type.kind == IR_BOOL && lanes == 1 ? ir_bool() : type;
}

bool ir_same_type(ir_type a, ir_type b) {
  return a.kind == b.kind && a.bits == b.bits && a.lanes == b.lanes && a.host == b.host;
}

bool ir_is_integer(ir_type type) {
  return type.kind == IR_SIGNED || type.kind == IR_UNSIGNED;
}

int ir_type_bytes(ir_type type) {
  return (type.bits + 7) / 8 * type.lanes;
}
