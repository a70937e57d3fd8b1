/* The value of an expression in every lane. What has no vector form is computed lane by lane. */
#include "passes/vector/lockstep.h"

static ir_type wide_type(const lockstep *l, ir_type type) {
  return type.kind == IR_BOOL ? mask_type(l->lane_bits, l->lanes) : ir_with_lanes(type, l->lanes);
}

static bool fits_lanes(ir_type type) {
  return type.kind == IR_BOOL || has_vector_form(type);
}

ir_var *lockstep_variable(lockstep *l, ir_var *var, int lane) {
  bool whole = fits_lanes(var->type);
  ir_var **holders = table_get(&l->variables, var);
  if (!holders) {
    int count = whole ? 1 : l->lanes;
    holders = arena_array(l->v->memory, ir_var *, count);
    for (int i = 0; i < count; i++)
      holders[i] = ir_new_var(l->ir, var->name, whole ? wide_type(l, var->type) : var->type);
    table_put(&l->variables, var, holders);
  }
  return holders[whole ? 0 : lane];
}

/* Whether `e` varies through the counter alone, and not through memory or variables. */
static bool is_of_counter(lockstep *l, ir_expr *e) {
  if (!varies(&l->variance, e))
    return true;
  if (e->op == IR_VARIABLE)
    return e->var == l->counter;
  const ir_expr *known = table_get(&l->pure, e);
  if (known)
    return known == e;
  bool pure = e->op != IR_LOAD && e->type.kind != IR_FLOAT && !e->guard;
  for (int i = 0; pure && i < e->operand_count; i++)
    pure = is_of_counter(l, e->operands[i]);
  table_put(&l->pure, e, pure ? e : ir_undefined(l->ir, e->type));
  return pure;
}

static bool is_division(const ir_expr *e) {
  return (e->op == IR_DIV || e->op == IR_REM || e->op == IR_FLOOR_DIV) && ir_is_integer(e->type);
}

static bool has_vector_division(const ir_expr *e) {
  int64_t divisor = e->operands[1]->integer;
  if (needs_guard(e))
    return e->type.bits <= 32 && e->op != IR_FLOOR_DIV;
  return e->type.bits <= 32 || (divisor & (divisor - 1)) == 0;
}

/* Whether the operation itself, apart from its operands, can be done on vectors. */
static bool has_vector_operation(const ir_expr *e) {
  for (int i = 0; i < e->operand_count; i++)
    if (!fits_lanes(e->operands[i]->type))
      return false;
  if (!fits_lanes(e->type) || e->op == IR_MUL_OVERFLOWS)
    return false;
  if (e->op == IR_CALL)
    return e->callee->builtin != IR_BUILTIN_NONE && e->callee->builtin < IR_BUILTIN_MALLOC &&
           (e->callee->effect == IR_EFFECT_NONE || e->callee->builtin == IR_BUILTIN_SQRT);
  if (e->op == IR_BITCAST)
    return e->type.kind != IR_BOOL && e->operands[0]->type.kind != IR_BOOL;
  return !is_division(e) || has_vector_division(e);
}

static ir_expr *computed_in_lane(lockstep *l, ir_expr *e, int lane) {
  ir_expr model = *e;
  model.operands = arena_array(l->v->memory, ir_expr *, e->operand_count);
  for (int i = 0; i < e->operand_count; i++)
    model.operands[i] =
        e->op == IR_LOAD ? lane_address(l, e->operands[i], lane) : lane_of(l, e->operands[i], lane);
  model.guard = lane_of(l, e->guard, lane);
  l->scattered |= varies(&l->variance, e->guard);
  return ir_make(l->ir, &model);
}

/* Addresses, and what they are made from, are cheaper to compute again than to extract. */
static bool is_cheap_in_lane(lockstep *l, ir_expr *e) {
  if (e->op == IR_VARIABLE)
    return false;
  if (e->op == IR_LOAD)
    return !e->guard && e->type.kind != IR_FLOAT;
  if (e->op == IR_CONVERT && ir_is_integer(e->type) && e->operands[0]->op == IR_LOAD)
    return e->operands[0]->type.kind != IR_FLOAT;
  return (linear_accepts(e->type) && !e->guard) || is_of_counter(l, e);
}

static ir_expr *new_lane(lockstep *l, ir_expr *e, int lane) {
  if (e->op == IR_VARIABLE && e->var == l->counter)
    return ir_offset(l->ir, l->first, lane);
  if (e->op == IR_VARIABLE && !fits_lanes(e->type))
    return ir_use(l->ir, lockstep_variable(l, e->var, lane));
  if (!has_vector_operation(e) || is_cheap_in_lane(l, e))
    return computed_in_lane(l, e, lane);
  ir_expr *vector = e->type.kind == IR_BOOL ? widen_mask(l, e, l->lane_bits) : widen(l, e);
  return extract(l->ir, vector, lane, 1);
}

ir_expr *lane_of(lockstep *l, ir_expr *e, int lane) {
  if (!varies(&l->variance, e))
    return e;
  ir_expr **lanes = table_get(&l->scope->scalars, e);
  if (!lanes) {
    lanes = arena_array(l->v->memory, ir_expr *, l->lanes);
    table_put(&l->scope->scalars, e, lanes);
  }
  if (!lanes[lane]) {
    ir_expr *value = new_lane(l, e, lane);
    /* This is where a quotient of the counter shows its period. */
    bool settles = l->periodic && linear_accepts(e->type) && is_of_counter(l, e);
    lanes[lane] = settles ? linear_normal(&l->v->linear, value) : value;
  }
  return lanes[lane];
}

static ir_expr *joined_lanes(lockstep *l, ir_expr *e, ir_type type) {
  ir_expr **lanes = arena_array(l->v->memory, ir_expr *, l->lanes);
  for (int lane = 0; lane < l->lanes; lane++)
    lanes[lane] = lane_of(l, e, lane);
  return join(l->ir, type, l->lanes, lanes);
}

static bool is_constant_in_each_lane(lockstep *l, ir_expr *e) {
  if (!l->periodic || !is_of_counter(l, e))
    return false;
  for (int lane = 0; lane < l->lanes; lane++)
    if (lane_of(l, e, lane)->op != IR_CONSTANT)
      return false;
  return true;
}

static bool has_stride(lockstep *l, ir_expr *e, int64_t *stride) {
  return is_of_counter(l, e) && constant_stride(l->v, &l->variance, l->counter, e, stride);
}

/* Where `e` is an index that steps evenly from lane to lane, or its low bits, returns those. */
static ir_expr *widen_ramp(lockstep *l, ir_expr *e) {
  bool truncates = e->op == IR_CONVERT && ir_is_integer(e->type) && e->type.bits < 64;
  int64_t stride;
  if (!has_stride(l, truncates ? e->operands[0] : e, &stride))
    return NULL;
  ir_type type = wide_type(l, e->type);
  ir_type steps = e->type.kind == IR_POINTER ? wide_type(l, ir_index()) : type;
  return ir_add(l->ir, splat(l->ir, type, lane_of(l, e, 0)), ramp(l->ir, steps, stride));
}

/* Doubles hold every quotient of 32-bit numbers closely enough to truncate it, and never trap. */
static ir_expr *widen_division(lockstep *l, ir_expr *e) {
  ir_context *ir = l->ir;
  ir_expr *a = widen(l, e->operands[0]);
  ir_expr *b = widen(l, e->operands[1]);
  ir_type exact = wide_type(l, ir_float(64));
  ir_expr *ratio = ir_binary(ir, IR_DIV, ir_convert(ir, exact, a), ir_convert(ir, exact, b));
  ir_expr *quotient = ir_convert(ir, a->type, ratio);
  return e->op == IR_DIV ? quotient : ir_sub(ir, a, ir_mul(ir, quotient, b));
}

/* The same operation on vectors, with truth values for lanes of `bits`. */
static ir_expr *widen_operation(lockstep *l, ir_expr *e, ir_type type, int bits) {
  ir_expr model = *e;
  model.type = type;
  model.guard = NULL;
  model.operands = arena_array(l->v->memory, ir_expr *, e->operand_count);
  for (int i = 0; i < e->operand_count; i++) {
    ir_expr *operand = e->operands[i];
    model.operands[i] =
        operand->type.kind == IR_BOOL ? widen_mask(l, operand, bits) : widen(l, operand);
  }
  if (e->op == IR_CALL)
    model.callee = ir_callee_of_builtin(l->ir, e->callee->builtin);
  return ir_make(l->ir, &model);
}

static ir_expr *widen_lane_before(lockstep *l, ir_expr *call, ir_type type) {
  ir_context *ir = l->ir;
  int lanes = piece_lanes(l->v, type);
  ir_type piece_type = ir_with_lanes(type, lanes);
  ir_expr *values = widen(l, call->operands[0]);
  ir_expr *before = splat(ir, piece_type, call->operands[1]);
  ir_expr **pieces = arena_array(l->v->memory, ir_expr *, l->lanes / lanes);
  lane_source *sources = arena_array(l->v->memory, lane_source, lanes);
  for (int first = 0; first < l->lanes; first += lanes) {
    ir_expr *own = extract(ir, values, first, lanes);
    sources[0] = (lane_source){before, lanes - 1};
    for (int lane = 1; lane < lanes; lane++)
      sources[lane] = (lane_source){own, lane - 1};
    pieces[first / lanes] = pick_lanes(ir, piece_type, sources);
    before = own;
  }
  return join(ir, type, l->lanes / lanes, pieces);
}

static ir_expr *new_vector(lockstep *l, ir_expr *e) {
  ir_type type = wide_type(l, e->type);
  if (!varies(&l->variance, e))
    return splat(l->ir, type, e);
  ir_expr *even = widen_ramp(l, e);
  if (even)
    return even;
  if (e->op == IR_VARIABLE)
    return ir_use(l->ir, lockstep_variable(l, e->var, 0));
  if (!has_vector_operation(e) || is_constant_in_each_lane(l, e))
    return joined_lanes(l, e, type);
  if (e->op == IR_LOAD)
    return widen_load(l, e);
  if (e->op == IR_CALL && e->callee->builtin == IR_BUILTIN_LANE_BEFORE)
    return widen_lane_before(l, e, type);
  if (is_division(e) && needs_guard(e))
    return widen_division(l, e);
  return widen_operation(l, e, type, type.bits);
}

ir_expr *widen(lockstep *l, ir_expr *e) {
  ir_expr *vector = table_get(&l->scope->vectors, e);
  if (!vector) {
    vector = new_vector(l, e);
    table_put(&l->scope->vectors, e, vector);
  }
  return vector;
}

static bool is_comparison(const ir_expr *e) {
  return e->op >= IR_EQ && e->op <= IR_LE;
}

static ir_expr *clamped(ir_context *ir, ir_expr *value, ir_expr *centre, int64_t reach) {
  return ir_max(ir, ir_min(ir, value, ir_offset(ir, centre, reach)), ir_offset(ir, centre, -reach));
}

/* A test of the counter needs no wide lanes: only how far the first lane is from the threshold
   matters, and that only up to the distance that the lanes cover. Null for other tests. */
static ir_expr *widen_counter_test(lockstep *l, ir_expr *e, int bits) {
  ir_context *ir = l->ir;
  int64_t left;
  int64_t right;
  if (!is_comparison(e) || !ir_same_type(e->operands[0]->type, ir_index()) ||
      !has_stride(l, e->operands[0], &left) || !has_stride(l, e->operands[1], &right))
    return NULL;
  int64_t stride = left - right;
  int64_t reach = (stride < 0 ? -stride : stride) * l->lanes + 1;
  while (bits < 64 && reach >> (bits - 1) != 0)
    bits *= 2;
  ir_expr *a = linear_normal(&l->v->linear, lane_of(l, e->operands[0], 0));
  ir_expr *b = linear_normal(&l->v->linear, lane_of(l, e->operands[1], 0));
  ir_expr *gap =
      left != 0 ? ir_sub(ir, clamped(ir, b, a, reach), a) : ir_sub(ir, b, clamped(ir, a, b, reach));
  ir_type type = ir_with_lanes(ir_signed(bits), l->lanes);
  ir_expr *threshold = splat(ir, type, ir_convert(ir, ir_signed(bits), gap));
  return ir_binary(ir, e->op, ramp(ir, type, stride), threshold);
}

/* The mask may be for lanes of any width; `bits` is the one that is wanted. */
static ir_expr *new_mask(lockstep *l, ir_expr *e, int bits) {
  ir_type type = mask_type(bits, l->lanes);
  if (!varies(&l->variance, e))
    return splat(l->ir, type, e);
  if (e->op == IR_VARIABLE)
    return ir_use(l->ir, lockstep_variable(l, e->var, 0));
  if (!has_vector_operation(e) || is_constant_in_each_lane(l, e))
    return joined_lanes(l, e, type);
  ir_expr *test = widen_counter_test(l, e, bits);
  if (test)
    return test;
  ir_expr *operand = e->operands[0];
  if (operand->type.kind != IR_BOOL)
    type.bits = operand->type.bits;
  return widen_operation(l, e, type, bits);
}

ir_expr *widen_mask(lockstep *l, ir_expr *e, int bits) {
  if (!e)
    return NULL;
  table *masks = &l->scope->masks[width_index(bits)];
  ir_expr *mask = table_get(masks, e);
  if (!mask) {
    mask = ir_convert(l->ir, mask_type(bits, l->lanes), new_mask(l, e, bits));
    table_put(masks, e, mask);
  }
  return mask;
}

ir_expr *widen_guard(lockstep *l, ir_expr *guard, int bits) {
  return varies(&l->variance, guard) ? widen_mask(l, guard, bits) : guard;
}

ir_expr *any_lane_of(lockstep *l, ir_expr *condition) {
  if (!varies(&l->variance, condition))
    return condition;
  return ir_unary(l->ir, IR_ANY_LANE, widen_mask(l, condition, l->lane_bits));
}

typedef struct {
  vectoriser *v;
  ir_var *counter;
  variance lanes;
  table seen;
  int widest;
} width_search;

static void note_widths(width_search *search, ir_expr *e) {
  int64_t stride;
  if (!varies(&search->lanes, e) || table_get(&search->seen, e) ||
      constant_stride(search->v, &search->lanes, search->counter, e, &stride))
    return;
  table_put(&search->seen, e, e);
  if (has_vector_form(e->type) && e->type.bits > search->widest)
    search->widest = e->type.bits;
  note_widths(search, e->guard);
  for (int i = 0; i < e->operand_count && e->op != IR_LOAD; i++)
    note_widths(search, e->operands[i]);
}

int widest_lane_bits(vectoriser *v, ir_var *counter, const ir_block *body) {
  width_search search = {v, counter, variance_of(v->ir, counter, body), table_create(v->memory), 0};
  ir_block all = ir_all_stmts(v->ir, body);
  list_each (each, all) {
    const ir_stmt *statement = *each;
    bool result = statement->kind == IR_STORE || statement->kind == IR_REDUCE;
    if (result && has_vector_form(statement->value->type) &&
        statement->value->type.bits > search.widest)
      search.widest = statement->value->type.bits;
    note_widths(&search, statement->value);
    note_widths(&search, statement->guard);
  }
  return search.widest > 0 ? search.widest : 64;
}
