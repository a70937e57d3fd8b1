/* Splits vectors that are longer than the machine's into pieces, down to scalars if it has none.
   This lets the other stages treat several vectors, or lanes of mixed widths, as one value. */
#include "passes/vector/lanes.h"

typedef struct {
  vectoriser *v;
  ir_context *ir;
  table pieces;    /* by the IR_EXTRACT that would give each */
  table variables; /* a long variable to an array of short ones */
} splitter;

/* That many lanes of `e` from `first` on, which fit one of the machine's vectors. */
static ir_expr *piece(splitter *s, ir_expr *e, int first, int lanes);

static ir_expr *whole(splitter *s, ir_expr *e) {
  return e ? piece(s, e, 0, e->type.lanes) : NULL;
}

/* A scalar stands for itself in every piece. */
static ir_expr *piece_or_scalar(splitter *s, ir_expr *e, int first, int lanes) {
  return e && e->type.lanes > 1 ? piece(s, e, first, lanes) : whole(s, e);
}

static ir_var *variable_piece(splitter *s, ir_var *var, int index) {
  int lanes = piece_lanes(s->v, var->type);
  int count = var->type.lanes / lanes;
  if (count == 1)
    return var;
  ir_var **parts = table_get(&s->variables, var);
  if (!parts) {
    parts = arena_array(s->v->memory, ir_var *, count);
    for (int i = 0; i < count; i++)
      parts[i] = ir_new_var(s->ir, var->name, ir_with_lanes(var->type, lanes));
    table_put(&s->variables, var, parts);
  }
  return parts[index];
}

static ir_expr *address_of_lane(splitter *s, ir_expr *address, ir_type type, int lane) {
  address = whole(s, address);
  int64_t offset = (int64_t)lane * (type.bits / 8);
  if (address->op == IR_ADD && address->operands[1]->op == IR_CONSTANT)
    return ir_offset(s->ir, address->operands[0], address->operands[1]->integer + offset);
  return ir_offset(s->ir, address, offset);
}

static ir_expr *piece_of_parts(splitter *s, ir_expr *e, int first, int lanes) {
  int each = e->operands[0]->type.lanes;
  if (lanes <= each)
    return piece(s, e->operands[first / each], first % each, lanes);
  int count = lanes / each;
  ir_expr **parts = arena_array(s->v->memory, ir_expr *, count);
  for (int i = 0; i < count; i++)
    parts[i] = whole(s, e->operands[first / each + i]);
  return join(s->ir, ir_with_lanes(e->type, lanes), count, parts);
}

static ir_expr *any_lane(splitter *s, ir_expr *mask) {
  int lanes = piece_lanes(s->v, mask->type);
  ir_expr *any = piece(s, mask, 0, lanes);
  for (int first = lanes; first < mask->type.lanes; first += lanes)
    any = ir_or(s->ir, any, piece(s, mask, first, lanes));
  if (any->op == IR_CONSTANT)
    return ir_truth(s->ir, any->integer);
  return lanes == 1 ? any : ir_unary(s->ir, IR_ANY_LANE, any);
}

/* Targets pack two vectors into one, so a conversion to much narrower lanes goes by steps. */
static ir_expr *narrowed_by_steps(ir_context *ir, ir_expr *e) {
  ir_expr *operand = e->operands[0];
  if (e->op == IR_CONVERT && operand->type.kind == IR_FLOAT && ir_is_integer(e->type) &&
      e->type.bits < 32)
    return ir_convert(ir, e->type,
                      ir_convert(ir, ir_with_lanes(ir_signed(32), e->type.lanes), operand));
  if (e->op != IR_CONVERT || operand->type.bits <= 2 * e->type.bits)
    return e;
  ir_type between = e->type;
  between.bits *= 2;
  return ir_convert(ir, e->type, ir_convert(ir, between, operand));
}

/* For an operation that works lane by lane, whose operands may have wider lanes than it has. */
static ir_expr *piece_by_lanes(splitter *s, ir_expr *e, int first, int lanes) {
  ir_type type = ir_with_lanes(e->type, lanes);
  for (int i = 0; i < e->operand_count && lanes > 1; i++) {
    ir_type operand = e->operands[i]->type;
    if (operand.lanes > 1 && piece_lanes(s->v, operand) < lanes) {
      ir_expr *stepped = narrowed_by_steps(s->ir, e);
      if (stepped != e)
        return piece(s, stepped, first, lanes);
      ir_expr *low = piece_by_lanes(s, e, first, lanes / 2);
      ir_expr *high = piece_by_lanes(s, e, first + lanes / 2, lanes / 2);
      return join(s->ir, type, 2, (ir_expr *[]){low, high});
    }
  }
  ir_expr model = *e;
  model.type = type;
  model.guard = piece_or_scalar(s, e->guard, first, lanes);
  model.operands = arena_array(s->v->memory, ir_expr *, e->operand_count);
  for (int i = 0; i < e->operand_count; i++)
    model.operands[i] = piece_or_scalar(s, e->operands[i], first, lanes);
  if (e->op == IR_LOAD)
    model.operands[0] = address_of_lane(s, e->operands[0], e->type, first);
  return ir_make(s->ir, &model);
}

static ir_expr *new_piece(splitter *s, ir_expr *e, int first, int lanes) {
  switch (e->op) {
  case IR_CONSTANT:
  case IR_UNDEFINED:
    return piece_by_lanes(s, e, first, lanes);
  case IR_SPLAT:
    return splat(s->ir, ir_with_lanes(e->type, lanes), whole(s, e->operands[0]));
  case IR_VECTOR:
    return piece_of_parts(s, e, first, lanes);
  case IR_EXTRACT:
    return piece(s, e->operands[0], (int)e->integer + first, lanes);
  case IR_ANY_LANE:
    return any_lane(s, e->operands[0]);
  default:
    break;
  }
  int usual = piece_lanes(s->v, e->type);
  /* Loading just what is wanted is cheaper than cutting it out. */
  if (lanes < usual && (e->op != IR_LOAD || e->guard))
    return extract(s->ir, piece(s, e, first - first % usual, usual), first % usual, lanes);
  if (e->op == IR_VARIABLE)
    return ir_use(s->ir, variable_piece(s, e->var, first / usual));
  if (e->op != IR_SHUFFLE)
    return piece_by_lanes(s, e, first, lanes);
  ir_expr *a = whole(s, e->operands[0]);
  ir_expr *b = whole(s, e->operands[1]);
  return ir_operation(s->ir, IR_SHUFFLE, e->type, 3, (ir_expr *[]){a, b, e->operands[2]});
}

static ir_expr *piece(splitter *s, ir_expr *e, int first, int lanes) {
  ir_expr *key = extract(s->ir, e, first, lanes);
  ir_expr *result = table_get(&s->pieces, key);
  if (!result) {
    result = new_piece(s, e, first, lanes);
    table_put(&s->pieces, key, result);
  }
  return result;
}

/* The pieces of `e`, all evaluated before any is used. */
static ir_expr **put_pieces(splitter *s, const ir_builder *at, ir_expr *e, int lanes, int count) {
  ir_expr **pieces = arena_array(s->v->memory, ir_expr *, count);
  for (int i = 0; e && i < count; i++)
    pieces[i] = put_named(at, "piece", piece_or_scalar(s, e, i * lanes, lanes));
  return pieces;
}

static void put_split(splitter *s, const ir_builder *at, const ir_stmt *statement) {
  ir_type type = statement->value->type;
  int lanes = piece_lanes(s->v, type);
  int count = type.lanes / lanes;
  ir_expr **values = put_pieces(s, at, statement->value, lanes, count);
  ir_expr **guards = put_pieces(s, at, statement->guard, lanes, count);
  ir_expr *address = statement->address;
  if (address && ir_contains_op(address, IR_LOAD))
    address = ir_put_let(at, "address", whole(s, address));
  for (int i = 0; i < count; i++)
    if (address)
      put_store_as(at, address_of_lane(s, address, type, i * lanes), values[i], statement->access,
                   guards[i]);
    else
      ir_put_assign(at, variable_piece(s, statement->var, i), values[i]);
}

static ir_block split_block(splitter *s, const ir_block *block) {
  ir_block result = {0};
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    ir_builder at = {s->ir, &result, statement->location};
    const ir_expr *value = statement->value;
    if (value && value->type.lanes > piece_lanes(s->v, value->type)) {
      put_split(s, &at, statement);
      continue;
    }
    ir_stmt *copy = put_copy(&at, statement);
    copy->value = whole(s, copy->value);
    copy->address = whole(s, copy->address);
    copy->guard = whole(s, copy->guard);
    copy->lower = whole(s, copy->lower);
    copy->upper = whole(s, copy->upper);
    copy->body = split_block(s, &statement->body);
    copy->otherwise = split_block(s, &statement->otherwise);
  }
  return result;
}

ir_block split_long_vectors(vectoriser *v, const ir_block *block) {
  splitter s = {v, v->ir, table_create(v->memory), table_create(v->memory)};
  return split_block(&s, block);
}
