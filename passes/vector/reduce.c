/* Reductions with a grouping that no vector width changes. */
#include "passes/vector/reduce.h"

#include "passes/vector/lanes.h"

enum {
  /* Of the partial results of floats: four of the widest vectors, which hides an addition's
     latency. Changing it changes results. */
  PARTIAL_BYTES = 256
};

static reduction *find(const reduction_set *set, const ir_var *result) {
  list_each (each, set->all)
    if (each->result == result)
      return each;
  return NULL;
}

static bool is_float(const reduction *r) {
  return r->result->type.kind == IR_FLOAT;
}

bool reductions_find(vectoriser *v, const ir_stmt *loop, reduction_set *set) {
  *set = (reduction_set){.v = v, .lower = loop->lower, .origin = loop->lower};
  block_facts facts = facts_of_block(v->ir, &loop->body);
  ir_block all = ir_all_stmts(v->ir, &loop->body);
  list_each (each, all) {
    const ir_stmt *step = *each;
    if (step->kind != IR_REDUCE || facts_is_private(&facts, step->var))
      continue;
    const reduction *known = find(set, step->var);
    if (!has_vector_form(step->var->type) || (known && known->op != step->reduce_op))
      return false;
    if (!known)
      list_push(v->memory, set->all,
                (reduction){.result = step->var,
                            .op = step->reduce_op,
                            .count = PARTIAL_BYTES / ir_type_bytes(step->var->type)});
  }
  return !facts.leaves;
}

int reductions_max_lanes(const reduction_set *set) {
  int most = 0;
  list_each (r, set->all)
    if (is_float(r) && (most == 0 || r->count < most))
      most = r->count;
  return most;
}

int reductions_float_bytes(const reduction_set *set) {
  int bytes = 0;
  list_each (r, set->all)
    bytes += is_float(r) ? PARTIAL_BYTES : 0;
  return bytes;
}

static ir_access own_access(const reduction_set *set) {
  return (ir_access){.alias_class = set->v->own_alias_class};
}

static ir_expr *load_partials(const reduction_set *set, const reduction *r, ir_expr *address,
                              int lanes) {
  return load_as(set->v->ir, ir_with_lanes(r->result->type, lanes), address, own_access(set), NULL);
}

/* What changes nothing when it is folded in. For an extreme, the result so far is such a value. */
static ir_expr *neutral(ir_context *ir, const reduction *r) {
  ir_type type = r->result->type;
  if (r->op == IR_MIN || r->op == IR_MAX)
    return ir_use(ir, r->result);
  if (is_float(r))
    return ir_real(ir, type, r->op == IR_MUL ? 1.0 : -0.0);
  return ir_integer(ir, type, r->op == IR_MUL ? 1 : r->op == IR_AND ? -1 : 0);
}

static ir_expr *neutral_lanes(ir_context *ir, const reduction *r, int lanes) {
  return splat(ir, ir_with_lanes(r->result->type, lanes), neutral(ir, r));
}

void reductions_put_start(reduction_set *set, const ir_builder *at, int lanes) {
  ir_context *ir = at->ir;
  list_each (r, set->all) {
    if (!is_float(r)) {
      r->count = lanes;
      r->total = ir_put_let(at, "partial", neutral_lanes(ir, r, lanes))->var;
      continue;
    }
    r->ring = ir_new_storage(ir, "partial", INT64_C(2) * PARTIAL_BYTES);
    r->window = ir_use(ir, r->ring);
    put_store_as(at, r->window, neutral_lanes(ir, r, r->count), own_access(set), NULL);
  }
}

/* The second half is folded onto the first until that many lanes are left. */
static ir_expr *folded(ir_context *ir, const reduction *r, ir_expr *left, int lanes) {
  for (int half = left->type.lanes / 2; half >= lanes; half /= 2)
    left = ir_binary(ir, r->op, extract(ir, left, 0, half), extract(ir, left, half, half));
  return left;
}

static void put_folding(const ir_builder *at, const reduction *r, ir_var *into, ir_expr *partials) {
  ir_context *ir = at->ir;
  ir_expr *value = folded(ir, r, partials, into->type.lanes);
  ir_put_assign(at, into, ir_binary(ir, r->op, ir_use(ir, into), value));
}

void reductions_put_finish(reduction_set *set, const ir_builder *at) {
  list_each (r, set->all)
    put_folding(at, r, r->result,
                is_float(r) ? ir_put_let(at, "partial", load_partials(set, r, r->window, r->count))
                            : ir_use(at->ir, r->total));
}

static ir_expr *place_in_ring(const reduction_set *set, const reduction *r, ir_expr *origin,
                              ir_expr *iteration) {
  ir_context *ir = set->v->ir;
  ir_expr *number = linear_normal(&set->v->linear, ir_sub(ir, iteration, origin));
  return ir_binary(ir, IR_AND, number, ir_number(ir, r->count - 1));
}

static ir_expr *item_at(ir_context *ir, const reduction *r, ir_expr *start, ir_expr *place) {
  return ir_add(ir, start, ir_scale(ir, place, ir_type_bytes(r->result->type)));
}

/* Moves the partial results before the window's start from one half of the ring to the other. */
static void put_wrapping(reduction_set *set, const ir_builder *at, const reduction *r, bool back) {
  ir_context *ir = at->ir;
  ir_expr *turned = place_in_ring(set, r, set->lower, set->origin);
  ir_stmt *loop = ir_put_for(at, "turned", ir_number(ir, 0), turned);
  ir_builder body = ir_build_body(at, loop);
  ir_expr *low = item_at(ir, r, ir_use(ir, r->ring), ir_use(ir, loop->var));
  ir_expr *high = item_at(ir, r, low, ir_number(ir, r->count));
  put_store_as(&body, back ? low : high, load_partials(set, r, back ? high : low, 1),
               own_access(set), NULL);
}

void reductions_put_turn(reduction_set *set, const ir_builder *at, ir_expr *origin) {
  set->origin = origin;
  list_each (r, set->all)
    if (is_float(r) && origin != set->lower) {
      put_wrapping(set, at, r, false);
      r->window = item_at(at->ir, r, r->window, place_in_ring(set, r, set->lower, origin));
    }
}

void reductions_put_turn_back(reduction_set *set, const ir_builder *at) {
  list_each (r, set->all)
    if (is_float(r) && set->origin != set->lower) {
      put_wrapping(set, at, r, true);
      r->window = ir_use(at->ir, r->ring);
    }
  set->origin = set->lower;
}

void reductions_put_hold(reduction_set *set, const ir_builder *at, int lanes) {
  list_each (r, set->all)
    if (is_float(r) && lanes == r->count)
      r->held = ir_put_let(at, "partial", load_partials(set, r, r->window, lanes))->var;
    else if (!is_float(r) && lanes > r->count)
      r->held = ir_put_let(at, "partial", neutral_lanes(at->ir, r, lanes))->var;
}

void reductions_put_release(reduction_set *set, const ir_builder *at) {
  list_each (r, set->all) {
    if (r->held && is_float(r))
      put_store_as(at, r->window, ir_use(at->ir, r->held), own_access(set), NULL);
    else if (r->held)
      put_folding(at, r, r->total, ir_use(at->ir, r->held));
    r->held = NULL;
  }
}

/* The values where the guard holds, and neutral ones in all other lanes of the integers' total. */
static ir_expr *padded(ir_context *ir, const reduction *r, ir_expr *values, ir_expr *guard) {
  if (guard)
    values = ir_select(ir, guard, values, neutral_lanes(ir, r, values->type.lanes));
  for (int lanes = values->type.lanes; lanes < r->count; lanes *= 2)
    values = join(ir, ir_with_lanes(values->type, 2 * lanes), 2,
                  (ir_expr *[]){values, neutral_lanes(ir, r, lanes)});
  return values;
}

static ir_expr *next_partials(ir_context *ir, const reduction *r, ir_expr *old, ir_expr *values,
                              ir_expr *guard) {
  ir_expr *next = ir_binary(ir, r->op, old, values);
  return guard ? ir_select(ir, guard, next, old) : next;
}

void reductions_put_step(reduction_set *set, const ir_builder *at, ir_var *result, ir_expr *first,
                         ir_expr *values, ir_expr *guard) {
  ir_context *ir = at->ir;
  const reduction *r = find(set, result);
  ir_var *holder = r->held ? r->held : r->total;
  if (!holder) {
    ir_expr *address = item_at(ir, r, r->window, place_in_ring(set, r, set->origin, first));
    ir_expr *old = load_partials(set, r, address, values->type.lanes);
    put_store_as(at, address, next_partials(ir, r, old, values, guard), own_access(set), NULL);
  } else if (values->type.lanes < holder->type.lanes) {
    put_folding(at, r, holder, padded(ir, r, values, guard));
  } else {
    ir_put_assign(at, holder, next_partials(ir, r, ir_use(ir, holder), values, guard));
  }
}

ir_block reductions_in_scalars(reduction_set *set, ir_var *counter, const ir_block *body) {
  ir_context *ir = set->v->ir;
  ir_block result = {0};
  list_each (each, *body) {
    const ir_stmt *statement = *each;
    ir_builder at = {ir, &result, statement->location};
    const reduction *r = statement->kind == IR_REDUCE ? find(set, statement->var) : NULL;
    /* An integer takes a scalar directly; its partial results are folded onto it later. */
    if (r && is_float(r)) {
      reductions_put_step(set, &at, r->result, ir_use(ir, counter), statement->value,
                          statement->guard);
      continue;
    }
    ir_stmt *copy = put_copy(&at, statement);
    copy->body = reductions_in_scalars(set, counter, &statement->body);
    copy->otherwise = reductions_in_scalars(set, counter, &statement->otherwise);
  }
  return result;
}
