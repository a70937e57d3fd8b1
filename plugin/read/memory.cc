/* Addresses as byte arithmetic, loads and stores. */

#include "plugin/gcc.h"

#include "plugin/read/reader.h"

bool in_memory(tree t) {
  while (handled_component_p(t))
    t = TREE_OPERAND(t, 0);
  return DECL_P(t) || TREE_CODE(t) == MEM_REF || TREE_CODE(t) == TARGET_MEM_REF ||
         TREE_CODE(t) == STRING_CST;
}

/* ---- Addresses */

ir_expr *advance(frame *f, ir_expr *address, ir_expr *bytes) {
  if (opt_for_fn(f->source->decl, flag_wrapv_pointer))
    return ir_add(f->ir, address, bytes);
  return ir_binary_no_wrap(f->ir, IR_ADD, address, bytes);
}

static ir_expr *advance_by(frame *f, ir_expr *address, int64_t bytes) {
  return advance(f, address, ir_number(f->ir, bytes));
}

static ir_expr *scaled(frame *f, ir_expr *count, ir_expr *size) {
  return ir_binary_no_wrap(f->ir, IR_MUL, count, size);
}

static ir_expr *object_address(frame *f, tree object) {
  if (ir_expr *storage = (ir_expr *)table_get(&f->locals, object))
    return storage;
  if (TREE_CODE(object) == LABEL_DECL || (VAR_P(object) && DECL_HARD_REGISTER(object))) {
    refuse(f, "a register variable or the address of a label is used here",
           "copy it to an ordinary variable before the loops");
    return ir_undefined(f->ir, ir_pointer(f->ir));
  }
  if (f->shared->region)
    return region_object(f->shared, object);
  const read_hooks *hooks = &f->shared->hooks;
  if (ir_expr *given = hooks->address_of ? hooks->address_of(hooks->data, object) : nullptr)
    return given;
  mark_addressable(object);
  tree *address = (tree *)table_get(&f->shared->objects, object);
  if (!address) {
    address = arena_new(f->shared->memory, tree);
    *address = build_fold_addr_expr(object);
    table_put(&f->shared->objects, object, address);
  }
  return hold(f, name_of(f->shared->memory, object), constant_value(f->ir, *address)).real;
}

/* A size or offset that is not constant is an operand of the reference, in units of alignment. */
static ir_expr *variable_bytes(frame *f, tree units, unsigned alignment_bits) {
  return scaled(f, as_index(f, units), ir_number(f->ir, alignment_bits / BITS_PER_UNIT));
}

static ir_expr *item_address(frame *f, tree item) {
  ir_expr *array = address_of(f, TREE_OPERAND(item, 0));
  ir_expr *index = as_index(f, TREE_OPERAND(item, 1));
  index = ir_binary_no_wrap(f->ir, IR_SUB, index, as_index(f, array_ref_low_bound(item)));
  tree item_type = TREE_TYPE(TREE_TYPE(TREE_OPERAND(item, 0)));
  ir_expr *size = TREE_OPERAND(item, 3)
                      ? variable_bytes(f, TREE_OPERAND(item, 3), TYPE_ALIGN(item_type))
                      : as_index(f, TYPE_SIZE_UNIT(item_type));
  return advance(f, array, scaled(f, index, size));
}

static void refuse_bit_field(frame *f) {
  refuse(f, "a bit-field is used here", "keep the value in a member of a whole integer type");
}

static ir_expr *member_address(frame *f, tree member) {
  tree field = TREE_OPERAND(member, 1);
  if (DECL_BIT_FIELD(field))
    refuse_bit_field(f);
  ir_expr *object = address_of(f, TREE_OPERAND(member, 0));
  ir_expr *offset = TREE_OPERAND(member, 2)
                        ? variable_bytes(f, TREE_OPERAND(member, 2), DECL_OFFSET_ALIGN(field))
                        : as_index(f, DECL_FIELD_OFFSET(field));
  int64_t rest = tree_to_shwi(DECL_FIELD_BIT_OFFSET(field)) / BITS_PER_UNIT;
  return advance(f, object, ir_binary_no_wrap(f->ir, IR_ADD, offset, ir_number(f->ir, rest)));
}

/* GCC reads neighbouring members as one when it can compare them together. */
static ir_expr *bit_range_address(frame *f, tree range) {
  int64_t bits = tree_to_shwi(TREE_OPERAND(range, 1));
  int64_t position = tree_to_shwi(TREE_OPERAND(range, 2));
  if (position % BITS_PER_UNIT != 0 || bits != int_size_in_bytes(TREE_TYPE(range)) * BITS_PER_UNIT)
    refuse_bit_field(f);
  return advance_by(f, address_of(f, TREE_OPERAND(range, 0)), position / BITS_PER_UNIT);
}

static ir_expr *target_address(frame *f, tree dereference) {
  ir_expr *pointer = operand(f, TREE_OPERAND(dereference, 0)).real;
  return advance(f, pointer, as_index(f, fold_convert(sizetype, TREE_OPERAND(dereference, 1))));
}

ir_expr *address_of(frame *f, tree reference) {
  if (reverse_storage_order_for_component_p(reference) ||
      (TREE_CODE(reference) == MEM_REF && REF_REVERSE_STORAGE_ORDER(reference)) ||
      !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(reference))))
    refuse(f, "this memory has another byte order or address space",
           "copy the data to ordinary memory before the loops");
  if (refused(f))
    return ir_undefined(f->ir, ir_pointer(f->ir));
  if (DECL_P(reference) || TREE_CODE(reference) == STRING_CST)
    return object_address(f, reference);
  switch (TREE_CODE(reference)) {
  case MEM_REF:
    return target_address(f, reference);
  case ARRAY_REF:
    return item_address(f, reference);
  case COMPONENT_REF:
    return member_address(f, reference);
  case BIT_FIELD_REF:
    return bit_range_address(f, reference);
  case REALPART_EXPR:
  case VIEW_CONVERT_EXPR:
    return address_of(f, TREE_OPERAND(reference, 0));
  case IMAGPART_EXPR:
    return advance_by(f, address_of(f, TREE_OPERAND(reference, 0)),
                      int_size_in_bytes(TREE_TYPE(reference)));
  default:
    refuse_operation(f, TREE_CODE(reference));
    return ir_undefined(f->ir, ir_pointer(f->ir));
  }
}

/* ---- Loads and stores */

static ir_type stored_part_type(frame *f, tree type) {
  check_type(f, type);
  return read_memory_type(f->ir, is_pair(type) ? TREE_TYPE(type) : type);
}

value load(frame *f, const char *name, tree type, ir_expr *address) {
  ir_type part = stored_part_type(f, type);
  value loaded = {ir_load(f->ir, part, address), nullptr};
  if (is_pair(type))
    loaded.imaginary = ir_load(f->ir, part, advance_by(f, address, ir_type_bytes(part)));
  if (read_type(f->ir, type).kind == IR_BOOL)
    loaded.real = ir_convert(f->ir, ir_bool(), hold(f, name, loaded).real);
  return loaded;
}

void store(frame *f, tree type, ir_expr *address, value from) {
  ir_type part = stored_part_type(f, type);
  if (refused(f))
    return;
  ir_put_store(&f->at, address,
               part.kind == IR_OPAQUE ? from.real : ir_convert(f->ir, part, from.real));
  if (is_pair(type))
    ir_put_store(&f->at, advance_by(f, address, ir_type_bytes(part)), from.imaginary);
}

void deliver(frame *f, tree target, value from) {
  if (TREE_CODE(target) == SSA_NAME) {
    assign(f, variables_of(f, target), from);
    return;
  }
  if (from.real->op == IR_LOAD || from.real->op == IR_CALL)
    from = hold(f, "tmp", from);
  store(f, TREE_TYPE(target), address_of(f, target), from);
}

value fetch(frame *f, tree source) {
  if (!in_memory(source))
    return operand(f, source);
  const char *name = name_of(f->shared->memory, source);
  return hold(f, name, load(f, name, TREE_TYPE(source), address_of(f, source)));
}
