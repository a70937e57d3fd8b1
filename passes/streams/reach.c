/* Bounds what a kernel reads through its plain pointers. A fused chain runs the kernel while other
   calls write, so its guard must show that they write elsewhere. */
#include "passes/streams/evaluate.h"

enum {
  /* The range of a wider type is no use as a bound. */
  NARROW_BITS = 16
};

typedef struct {
  ir_context *ir;
  table ranges; /* of the counters, from their loops */
  table found;
  table varying; /* expressions that differ from one element or turn to the next */
} range_finder;

static value_range range_of(range_finder *f, ir_expr *e);

static value_range type_range(ir_context *ir, ir_type type) {
  if (type.kind == IR_BOOL)
    return (value_range){ir_number(ir, 0), ir_number(ir, 1)};
  if (!ir_is_integer(type) || type.bits > NARROW_BITS)
    return (value_range){0};
  int64_t least = type.kind == IR_SIGNED ? -((int64_t)1 << (type.bits - 1)) : 0;
  return (value_range){ir_number(ir, least), ir_number(ir, least + ((int64_t)1 << type.bits) - 1)};
}

static ir_expr *both(ir_context *ir, ir_op op, ir_expr *a, ir_expr *b) {
  return a && b ? ir_binary(ir, op, a, b) : NULL;
}

static ir_expr *either(ir_context *ir, ir_op op, ir_expr *a, ir_expr *b) {
  return a && b ? ir_binary(ir, op, a, b) : a ? a : b;
}

static value_range product_range(ir_context *ir, value_range a, value_range b) {
  if (!a.least || !a.most || !b.least || !b.most)
    return (value_range){0};
  ir_expr *corners[] = {ir_mul(ir, a.least, b.least), ir_mul(ir, a.least, b.most),
                        ir_mul(ir, a.most, b.least), ir_mul(ir, a.most, b.most)};
  value_range range = {corners[0], corners[0]};
  for (int i = 1; i < COUNT_OF(corners); i++)
    range = (value_range){ir_min(ir, range.least, corners[i]), ir_max(ir, range.most, corners[i])};
  return range;
}

static bool is_natural(const ir_expr *bound) {
  return bound && bound->op == IR_CONSTANT && bound->integer >= 0;
}

static value_range binary_range(range_finder *f, ir_expr *e) {
  ir_context *ir = f->ir;
  value_range a = range_of(f, e->operands[0]), b = range_of(f, e->operands[1]);
  bool is_exact = e->no_wrap || e->type.bits == 64;
  bool is_unsigned = e->type.kind == IR_UNSIGNED;
  bool is_ordered = !is_unsigned || (is_natural(a.least) && is_natural(b.least));
  if (e->op == IR_ADD && is_exact)
    return (value_range){both(ir, IR_ADD, a.least, b.least), both(ir, IR_ADD, a.most, b.most)};
  if (e->op == IR_SUB && is_exact)
    return (value_range){both(ir, IR_SUB, a.least, b.most), both(ir, IR_SUB, a.most, b.least)};
  if (e->op == IR_MUL && is_exact)
    return product_range(ir, a, b);
  if (e->op == IR_MIN && is_ordered)
    return (value_range){both(ir, IR_MIN, a.least, b.least), either(ir, IR_MIN, a.most, b.most)};
  if (e->op == IR_MAX && is_ordered)
    return (value_range){either(ir, IR_MAX, a.least, b.least), both(ir, IR_MAX, a.most, b.most)};
  bool caps = e->op == IR_AND || (is_unsigned && (e->op == IR_MIN || e->op == IR_REM));
  if (caps && is_natural(b.least))
    return (value_range){ir_number(ir, 0), b.most};
  return type_range(ir, e->type);
}

/* Whether converting keeps the value, or at least its low 64 bits. */
static bool keeps_value(ir_type from, ir_type to) {
  return ir_is_integer(from) &&
         (to.bits == 64 || (to.bits > from.bits && (to.kind == IR_SIGNED || from.kind == to.kind)));
}

static value_range find_range(range_finder *f, ir_expr *e) {
  if (!table_get(&f->varying, e) && ir_is_integer(e->type))
    return (value_range){ir_convert(f->ir, ir_index(), e), ir_convert(f->ir, ir_index(), e)};
  if (e->op == IR_CONVERT && keeps_value(e->operands[0]->type, e->type))
    return range_of(f, e->operands[0]);
  return e->operand_count == 2 && ir_is_integer(e->type) ? binary_range(f, e)
                                                         : type_range(f->ir, e->type);
}

/* Notes which parts of `e` vary, and returns whether it does. */
static bool varies(range_finder *f, ir_expr *e) {
  ir_expr_list parts = ir_parts(f->ir, e);
  list_each (part, parts)
    for (int i = 0; i < (*part)->operand_count; i++)
      if (table_get(&f->varying, (*part)->operands[i]))
        table_put(&f->varying, *part, *part);
  return table_get(&f->varying, e) != NULL;
}

/* The bounds of a counter may themselves vary. */
static value_range counter_range(range_finder *f, const value_range *bounds) {
  return (value_range){varies(f, bounds->least) ? range_of(f, bounds->least).least : bounds->least,
                       varies(f, bounds->most) ? range_of(f, bounds->most).most : bounds->most};
}

static value_range range_of(range_finder *f, ir_expr *e) {
  const value_range *known = table_get(&f->found, e);
  if (known)
    return *known;
  const value_range *bounds = table_get(&f->ranges, e);
  value_range range = bounds ? counter_range(f, bounds) : find_range(f, e);
  table_put(&f->found, e, arena_copy(ir_arena(f->ir), &range, sizeof range));
  return range;
}

static void add_reach(ir_context *ir, kernel_body *body, body_reach reach) {
  list_each (known, body->reaches) {
    if (known->pointer != reach.pointer)
      continue;
    known->start = both(ir, IR_MIN, known->start, reach.start);
    known->end = both(ir, IR_MAX, known->end, reach.end);
    return;
  }
  list_push(ir_arena(ir), body->reaches, reach);
}

static void add_load(range_finder *f, kernel_body *body, const ir_expr *load) {
  ir_context *ir = f->ir;
  ir_expr *pointer = load->operands[0];
  body_reach reach = {NULL, ir_number(ir, 0), ir_number(ir, ir_type_bytes(load->type))};
  varies(f, pointer);
  for (; pointer->op == IR_ADD; pointer = pointer->operands[0]) {
    value_range range = range_of(f, pointer->operands[1]);
    bool is_bounded = range.least && range.most;
    reach.start = is_bounded ? both(ir, IR_ADD, reach.start, range.least) : NULL;
    reach.end = is_bounded ? both(ir, IR_ADD, reach.end, range.most) : NULL;
  }
  reach.pointer = pointer;
  bool is_constant_table = pointer->op == IR_CALL;
  if (is_constant_table || (pointer->op == IR_VARIABLE && pointer->var->storage_bytes > 0))
    return;
  if (pointer->op == IR_VARIABLE && !table_get(&f->varying, pointer))
    add_reach(ir, body, reach);
  else
    body->reads_anywhere = true;
}

void find_reaches(ir_context *ir, const table *ranges, kernel_body *body) {
  range_finder f = {ir, *ranges, table_create(ir_arena(ir)), table_create(ir_arena(ir))};
  ir_block statements = ir_all_stmts(ir, &body->code);
  list_each (statement, statements)
    if ((*statement)->kind == IR_ASSIGN || (*statement)->kind == IR_FOR)
      table_put(&f.varying, ir_use(ir, (*statement)->var), *statement);
  list_each (cell, body->cells)
    table_put(&f.varying, ir_use(ir, cell->before), cell);
  ir_expr_list parts = ir_block_parts(ir, &body->code);
  list_each (part, parts) {
    if ((*part)->op == IR_LOAD)
      add_load(&f, body, *part);
    else if ((*part)->op == IR_CALL && (*part)->callee->effect >= IR_EFFECT_READS &&
             (*part)->callee->builtin != IR_BUILTIN_MEMSET)
      body->reads_anywhere = true;
  }
}
