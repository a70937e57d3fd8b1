/* C computes on 8- and 16-bit data in int, which would waste most of a vector. The low bits of a
   sum or product depend on the operands' low bits alone, and other operations can be narrowed where
   the range of their operands is known. */
#include "passes/vector/stages.h"

enum {
  WIDEST_NARROW_BITS = 16
};

typedef struct {
  int64_t least;
  int64_t most;
} range;

typedef struct {
  ir_context *ir;
  variance lanes;
  table ranges;
  table low[2]; /* the low 8 and 16 bits; an expression maps to itself if they cannot be had */
} narrower;

static bool has_range(ir_type type) {
  return ir_is_integer(type) && type.bits <= 32;
}

static range range_of_type(ir_type type) {
  if (type.kind == IR_BOOL)
    return (range){0, 1};
  int64_t values = INT64_C(1) << type.bits;
  return type.kind == IR_SIGNED ? (range){-values / 2, values / 2 - 1} : (range){0, values - 1};
}

static bool fits(range r, ir_type type) {
  range limits = range_of_type(type);
  return r.least >= limits.least && r.most <= limits.most;
}

static int64_t lesser(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static int64_t greater(int64_t a, int64_t b) {
  return a > b ? a : b;
}

static range hull(range a, range b) {
  return (range){lesser(a.least, b.least), greater(a.most, b.most)};
}

static range product_range(range a, range b) {
  range by_least = {a.least * b.least, a.least * b.least};
  by_least = hull(by_least, (range){a.least * b.most, a.least * b.most});
  range by_most = {a.most * b.least, a.most * b.least};
  return hull(by_least, hull(by_most, (range){a.most * b.most, a.most * b.most}));
}

static const range unknown = {INT64_MIN, INT64_MAX};

static range bitwise_range(ir_op op, range a, range b) {
  if (op == IR_AND && (a.least >= 0 || b.least >= 0))
    return (range){0, lesser(a.least >= 0 ? a.most : b.most, b.least >= 0 ? b.most : a.most)};
  if (a.least < 0 || b.least < 0)
    return unknown;
  int64_t ones = 0;
  while (ones < greater(a.most, b.most))
    ones = 2 * ones + 1;
  return (range){0, ones};
}

static range binary_range(ir_op op, range a, range b) {
  bool positive_constant = b.least == b.most && b.least > 0;
  switch (op) {
  case IR_ADD:
    return (range){a.least + b.least, a.most + b.most};
  case IR_SUB:
    return (range){a.least - b.most, a.most - b.least};
  case IR_MUL:
    return fits(hull(a, b), ir_signed(32)) ? product_range(a, b) : unknown;
  case IR_MIN:
    return (range){lesser(a.least, b.least), lesser(a.most, b.most)};
  case IR_MAX:
    return (range){greater(a.least, b.least), greater(a.most, b.most)};
  case IR_AND:
  case IR_OR:
  case IR_XOR:
    return bitwise_range(op, a, b);
  case IR_SHL:
    return positive_constant && b.most < 16 ? product_range(a, (range){1 << b.most, 1 << b.most})
                                            : unknown;
  case IR_SHR:
    return positive_constant && b.most < 32 ? (range){a.least >> b.most, a.most >> b.most}
                                            : unknown;
  case IR_DIV:
    return positive_constant ? (range){a.least / b.most, a.most / b.most} : unknown;
  case IR_REM:
    return positive_constant ? (range){a.least < 0 ? 1 - b.most : 0, b.most - 1} : unknown;
  default:
    return unknown;
  }
}

static range range_of(narrower *n, ir_expr *e);

static range unwrapped_range(narrower *n, ir_expr *e) {
  if (e->op == IR_CONSTANT)
    return (range){e->integer, e->integer};
  if (e->op == IR_SELECT)
    return hull(range_of(n, e->operands[1]), range_of(n, e->operands[2]));
  if (e->op == IR_CONVERT && e->operands[0]->type.kind == IR_BOOL)
    return range_of_type(ir_bool());
  if (e->operand_count == 0 || !has_range(e->operands[0]->type) || e->op == IR_CALL || e->guard)
    return unknown;
  range a = range_of(n, e->operands[0]);
  if (e->op == IR_CONVERT)
    return a;
  if (e->op == IR_NEG)
    return (range){-a.most, -a.least};
  if (e->op == IR_ABS)
    return (range){0, greater(-a.least, a.most)};
  return e->operand_count == 2 ? binary_range(e->op, a, range_of(n, e->operands[1])) : unknown;
}

static range range_of(narrower *n, ir_expr *e) {
  const range *known = table_get(&n->ranges, e);
  if (known)
    return *known;
  range r = unwrapped_range(n, e);
  if (!fits(r, e->type))
    r = range_of_type(e->type);
  table_put(&n->ranges, e, arena_copy(ir_arena(n->ir), &r, sizeof r));
  return r;
}

/* The narrowest type of at least `bits` that holds the range; void if none is narrow. */
static ir_type type_for(range r, int bits) {
  if (bits == 8 && fits(r, ir_unsigned(8)))
    return ir_unsigned(8);
  if (bits == 8 && fits(r, ir_signed(8)))
    return ir_signed(8);
  if (fits(r, ir_signed(16)))
    return ir_signed(16);
  return fits(r, ir_unsigned(16)) ? ir_unsigned(16) : ir_void();
}

/* `e` converted to a narrow type, with no wider lanes on the way; null if that cannot be done. */
static ir_expr *narrowed(narrower *n, ir_expr *e, ir_type type);

/* The operation of `e`, on its operands converted to `type`. */
static ir_expr *operation_in(narrower *n, ir_expr *e, ir_type type) {
  ir_expr *a = narrowed(n, e->operands[e->op == IR_SELECT], type);
  if (!a || e->operand_count == 1)
    return a ? ir_unary(n->ir, e->op, a) : NULL;
  ir_expr *b = narrowed(n, e->operands[e->operand_count - 1], type);
  if (!b)
    return NULL;
  return e->op == IR_SELECT ? ir_select(n->ir, e->operands[0], a, b)
                            : ir_binary(n->ir, e->op, a, b);
}

/* For an operation that needs all of its operands' bits. */
static ir_expr *exact_operation(narrower *n, ir_expr *e, int bits) {
  range operands = range_of(n, e->operands[0]);
  if (e->operand_count == 2)
    operands = hull(operands, range_of(n, e->operands[1]));
  ir_type type = type_for(operands, bits);
  if (type.kind == IR_VOID)
    return NULL;
  if ((e->op == IR_SHR || e->op == IR_DIV || e->op == IR_REM) && operands.least >= 0)
    type = ir_unsigned(type.bits);
  return operation_in(n, e, type);
}

static bool shifts_within(const ir_expr *e, int bits) {
  return e->operands[1]->op == IR_CONSTANT && (uint64_t)e->operands[1]->integer < (uint64_t)bits;
}

static ir_expr *low_bits(narrower *n, ir_expr *e, int bits) {
  switch (e->op) {
  case IR_SHL:
    return shifts_within(e, bits) ? operation_in(n, e, ir_unsigned(bits)) : NULL;
  case IR_NEG:
  case IR_NOT:
  case IR_ADD:
  case IR_SUB:
  case IR_MUL:
  case IR_AND:
  case IR_OR:
  case IR_XOR:
  case IR_SELECT:
    return operation_in(n, e, ir_unsigned(bits));
  case IR_CONVERT:
    if (e->operands[0]->type.kind == IR_BOOL || e->operands[0]->type.bits == 64)
      return e->operands[0]->type.kind == IR_FLOAT ? NULL : e->operands[0];
    return has_range(e->operands[0]->type) ? narrowed(n, e->operands[0], ir_unsigned(bits)) : NULL;
  case IR_SHR:
    return shifts_within(e, WIDEST_NARROW_BITS) ? exact_operation(n, e, WIDEST_NARROW_BITS) : NULL;
  case IR_DIV:
  case IR_REM:
    return needs_guard(e) ? NULL : exact_operation(n, e, WIDEST_NARROW_BITS);
  case IR_ABS:
  case IR_MIN:
  case IR_MAX:
    return exact_operation(n, e, bits);
  default:
    return NULL;
  }
}

static ir_expr *narrowed(narrower *n, ir_expr *e, ir_type type) {
  if (e->type.bits <= WIDEST_NARROW_BITS || !varies(&n->lanes, e))
    return ir_convert(n->ir, type, e);
  table *known = &n->low[type.bits == WIDEST_NARROW_BITS];
  ir_expr *low = table_get(known, e);
  if (!low) {
    low = low_bits(n, e, type.bits);
    low = low ? ir_convert(n->ir, ir_unsigned(type.bits), low) : e;
    table_put(known, e, low);
  }
  return low == e ? NULL : ir_convert(n->ir, type, low);
}

static bool is_narrow(ir_type type) {
  return ir_is_integer(type) && (type.bits == 8 || type.bits == WIDEST_NARROW_BITS);
}

static bool is_wide(ir_type type) {
  return ir_is_integer(type) && type.bits == 32;
}

static ir_expr *narrow_root(void *data, ir_expr *e) {
  narrower *n = data;
  if (e->operand_count == 0 || !is_wide(e->operands[0]->type) || !varies(&n->lanes, e))
    return e;
  ir_expr *better = NULL;
  if (e->op == IR_CONVERT && is_narrow(e->type))
    better = narrowed(n, e->operands[0], e->type);
  else if (e->op >= IR_EQ && e->op <= IR_LE)
    better = exact_operation(n, e, 8);
  return better ? better : e;
}

/* A wide variable that has given way to a narrow one. */
typedef struct {
  ir_var *wide;
  ir_expr *value; /* null if it stands for itself again */
} stand_in;

typedef LIST(stand_in) stand_in_list;

static ir_rewriter new_rewriter(narrower *n, stand_in_list stand_ins) {
  ir_rewriter rewriter = ir_rewriter_create(n->ir);
  rewriter.visit = narrow_root;
  rewriter.data = n;
  list_each (each, stand_ins)
    ir_rewriter_bind(&rewriter, each->wide, each->value);
  return rewriter;
}

/* Narrows the variable of a rewritten assignment if it can, and returns what then stands for it. */
static ir_expr *narrow_variable(narrower *n, ir_stmt *assignment) {
  ir_expr *wide = assignment->value;
  if (wide->op == IR_CONSTANT)
    return wide;
  range r = range_of(n, wide);
  ir_type type = type_for(r, 8);
  ir_expr *value = type.kind == IR_VOID ? NULL : narrowed(n, wide, type);
  if (!value)
    return NULL;
  assignment->var = ir_new_var(n->ir, assignment->var->name, type);
  assignment->value = value;
  variance_add(&n->lanes, assignment->var);
  ir_expr *use = ir_use(n->ir, assignment->var);
  table_put(&n->ranges, use, arena_copy(ir_arena(n->ir), &r, sizeof r));
  return ir_convert(n->ir, wide->type, use);
}

bool has_narrow_data(vectoriser *v, const ir_block *body) {
  ir_expr_list parts = ir_block_parts(v->ir, body);
  list_each (part, parts)
    if (is_narrow((*part)->type))
      return true;
  return false;
}

ir_block narrow_arithmetic(vectoriser *v, ir_var *counter, const ir_block *body) {
  ir_context *ir = v->ir;
  narrower n = {ir,
                variance_of(ir, counter, body),
                table_create(v->memory),
                {table_create(v->memory), table_create(v->memory)}};
  ir_block compounds = {0};
  list_each (statement, *body)
    if ((*statement)->kind != IR_ASSIGN)
      list_push(v->memory, compounds, *statement);
  block_facts elsewhere = facts_of_block(ir, &compounds);

  ir_block result = {0};
  stand_in_list stand_ins = {0};
  ir_rewriter rewriter = new_rewriter(&n, stand_ins);
  list_each (each, *body) {
    ir_var *var = (*each)->var;
    ir_stmt *copy = ir_rewrite_block(&rewriter, &(ir_block){each, 1, 1}).items[0];
    list_push(v->memory, result, copy);
    if (copy->kind != IR_ASSIGN || !is_wide(var->type) ||
        !facts_is_invariant(&elsewhere, ir_use(ir, var)))
      continue;
    copy->var = var;
    list_push(v->memory, stand_ins, (stand_in){var, narrow_variable(&n, copy)});
    rewriter = new_rewriter(&n, stand_ins);
  }
  return result;
}
