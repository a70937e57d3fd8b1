/* Copies of structs and arrays, memcpy and memset, as scalar loads and stores. */

#include "plugin/gcc.h"

#include "plugin/read/reader.h"

/* More than this many scalars are copied by a loop. */
static const unsigned max_pieces = 32;

struct piece {
  int64_t offset;
  ir_type type;
};

typedef auto_vec<piece, max_pieces> piece_list;

static bool is_plain_scalar(ir_context *ir, tree type) {
  return is_gimple_reg_type(type) && COMPLETE_TYPE_P(type) &&
         read_memory_type(ir, type).kind != IR_OPAQUE;
}

static ir_type widest_integer_dividing(int64_t bytes) {
  return ir_unsigned(BITS_PER_UNIT * (int)least_bit_hwi(bytes | 8));
}

static ir_expr *zero(ir_context *ir, ir_type type) {
  return type.kind == IR_FLOAT ? ir_real(ir, type, 0) : ir_integer(ir, type, 0);
}

/* ---- Piece by piece */

static int64_t end_of(const piece_list &pieces) {
  if (pieces.is_empty())
    return 0;
  const piece &last = pieces[pieces.length() - 1];
  return last.offset + ir_type_bytes(last.type);
}

/* Covers with integers what has no scalar type of its own: padding, unions and bit-fields. */
static void fill_up_to(piece_list *pieces, int64_t offset) {
  while (end_of(*pieces) < offset && pieces->length() <= max_pieces) {
    int64_t start = end_of(*pieces);
    int64_t fitting = (int64_t)1 << floor_log2(offset - start);
    pieces->safe_push({start, widest_integer_dividing(start | fitting)});
  }
}

static void add_pieces(ir_context *ir, piece_list *pieces, tree type, int64_t offset) {
  if (is_plain_scalar(ir, type) && offset >= end_of(*pieces)) {
    fill_up_to(pieces, offset);
    pieces->safe_push({offset, read_memory_type(ir, type)});
  } else if (TREE_CODE(type) == ARRAY_TYPE || TREE_CODE(type) == COMPLEX_TYPE) {
    int64_t step = int_size_in_bytes(TREE_TYPE(type));
    int64_t bytes = MIN(int_size_in_bytes(type), step * (max_pieces + 1));
    for (int64_t at = 0; at < bytes && pieces->length() <= max_pieces; at += step)
      add_pieces(ir, pieces, TREE_TYPE(type), offset + at);
  } else if (TREE_CODE(type) == RECORD_TYPE) {
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
      if (TREE_CODE(field) == FIELD_DECL && !DECL_BIT_FIELD_TYPE(field) && DECL_SIZE(field))
        add_pieces(ir, pieces, TREE_TYPE(field), offset + int_byte_position(field));
  }
}

static void copy_pieces(frame *f, const piece_list &pieces, ir_expr *to, ir_expr *from) {
  auto_vec<ir_expr *, max_pieces> values;
  for (const piece &p : pieces) {
    ir_expr *source = from ? advance(f, from, ir_number(f->ir, p.offset)) : nullptr;
    values.safe_push(source ? ir_put_let(&f->at, "tmp", ir_load(f->ir, p.type, source))
                            : zero(f->ir, p.type));
  }
  for (unsigned i = 0; i < pieces.length(); i++)
    ir_put_store(&f->at, advance(f, to, ir_number(f->ir, pieces[i].offset)), values[i]);
}

/* ---- By a loop */

/* A move of `bytes`, a multiple of the item's size, from `from`, or else of copies of `filler`. */
struct block_move {
  ir_type item;
  ir_expr *to;
  ir_expr *from;
  ir_expr *filler;
  ir_expr *bytes;
};

static void put_loop(frame *f, const block_move *move) {
  ir_context *ir = f->ir;
  ir_expr *offset = ir_put_let(&f->at, "byte", ir_number(ir, 0));
  ir_builder body = ir_build_body(&f->at, ir_put(&f->at, IR_LOOP));
  ir_put_break_if(&body, ir_not(ir, ir_lt(ir, offset, move->bytes)));
  ir_expr *item = move->filler;
  if (move->from)
    item = ir_put_let(&body, "tmp", ir_load(ir, move->item, advance(f, move->from, offset)));
  ir_put_store(&body, advance(f, move->to, offset), item);
  ir_expr *step = ir_number(ir, ir_type_bytes(move->item));
  ir_put_assign(&body, offset->var, ir_binary_no_wrap(ir, IR_ADD, offset, step));
}

/* The scalar that TYPE is made of, if that divides BYTES, so that the loop's accesses look like the
   user's own. */
static bool find_item(ir_context *ir, tree type, int64_t bytes, ir_type *item) {
  while (TREE_CODE(type) == ARRAY_TYPE || TREE_CODE(type) == COMPLEX_TYPE)
    type = TREE_TYPE(type);
  if (!is_plain_scalar(ir, type) || bytes % int_size_in_bytes(type) != 0)
    return false;
  *item = read_memory_type(ir, type);
  return true;
}

void copy_object(frame *f, tree type, ir_expr *to, ir_expr *from) {
  check_type(f, type);
  if (refused(f))
    return;
  int64_t bytes = int_size_in_bytes(type);
  piece_list pieces;
  add_pieces(f->ir, &pieces, type, 0);
  fill_up_to(&pieces, bytes);
  if (pieces.length() <= max_pieces && end_of(pieces) == bytes) {
    copy_pieces(f, pieces, to, from);
    return;
  }
  block_move move = {widest_integer_dividing(bytes), to, from, nullptr, ir_number(f->ir, bytes)};
  find_item(f->ir, type, bytes, &move.item);
  move.filler = zero(f->ir, move.item);
  put_loop(f, &move);
}

/* ---- memcpy and memset */

static tree pointed_type(tree pointer) {
  return TREE_TYPE(TREE_TYPE(pointer));
}

/* An item whose bytes all equal BYTE. */
static ir_expr *repeated(ir_context *ir, ir_type item, ir_expr *byte) {
  if (ir_is_constant(byte, 0))
    return zero(ir, item);
  ir_expr *wide = ir_convert(ir, ir_unsigned(item.bits), ir_convert(ir, ir_unsigned(8), byte));
  return ir_bitcast(ir, item, ir_scale(ir, wide, INT64_C(0x0101010101010101)));
}

void read_block_call(frame *f, gcall *call) {
  tree to = gimple_call_arg(call, 0);
  tree source = gimple_call_arg(call, 1);
  tree size = gimple_call_arg(call, 2);
  bool copies = POINTER_TYPE_P(TREE_TYPE(source));
  int64_t unit = (int64_t)1 << MIN(tree_ctz(size), 3U);

  block_move move = {};
  move.item = widest_integer_dividing(unit);
  if (!find_item(f->ir, pointed_type(to), unit, &move.item) && copies)
    find_item(f->ir, pointed_type(source), unit, &move.item);
  move.to = operand(f, to).real;
  move.bytes = as_index(f, size);
  if (copies)
    move.from = operand(f, source).real;
  else
    move.filler = repeated(f->ir, move.item, operand(f, source).real);
  put_loop(f, &move);
  if (gimple_call_lhs(call))
    deliver(f, gimple_call_lhs(call), {move.to, nullptr});
}
