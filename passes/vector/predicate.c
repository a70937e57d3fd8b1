/* If-conversion, still on scalar code: a branch that differs between lanes becomes a guard on all
   in it that could fault or that stores, and a select on each assignment. */
#include "passes/vector/lockstep.h"

typedef struct {
  vectoriser *v;
  ir_context *ir;
  variance lanes;
  block_facts facts;
  table assigned; /* variables that may hold a value already */
  table touched;  /* each address that every iteration reads or writes, to the type */
  bool failed;
} predicator;

/* Where statements go, and for which lanes. */
typedef struct {
  predicator *p;
  ir_expr *mask; /* null for all */
  ir_rewriter guards;
  bool in_loop;
  ir_var *running; /* the lanes that have not left the innermost loop, if any can */
} region;

/* Whether every iteration touches what the load reads. */
static bool is_readable(const predicator *p, const ir_expr *load) {
  const ir_type *touched = table_get(&p->touched, load->operands[0]);
  return touched && touched->bits >= load->type.bits;
}

/* What is uniform needs no guard, since its arm runs only if some lane takes it. */
static ir_expr *guard_operation(void *data, ir_expr *e) {
  region *r = data;
  predicator *p = r->p;
  if (e->op == IR_LOAD && is_readable(p, e))
    return load_as(p->ir, e->type, e->operands[0], e->access, NULL);
  /* That promise is about the load's own guard, and says nothing of other lanes. */
  if (e->op == IR_LOAD && e->access.always_readable)
    e = load_as(p->ir, e->type, e->operands[0], e->access,
                p->v->machine->exact_loads ? e->guard : NULL);
  return needs_guard(e) && varies(&p->lanes, e) ? ir_guarded(p->ir, e, r->mask) : e;
}

/* A region within `outer`, for the lanes of `mask`. */
static region *new_region(const region *outer, ir_expr *mask) {
  region *r = arena_copy(outer->p->v->memory, outer, sizeof(region));
  r->mask = mask;
  r->guards = ir_rewriter_create(r->p->ir);
  r->guards.visit = guard_operation;
  r->guards.data = r;
  return r;
}

static void put_block(region *r, const ir_builder *at, const ir_block *block);

static bool needs_a_lane(predicator *p, const ir_block *arm) {
  ir_expr_list parts = ir_block_parts(p->ir, arm);
  list_each (part, parts)
    if (needs_guard(*part) && !varies(&p->lanes, *part) &&
        !((*part)->op == IR_LOAD && is_readable(p, *part)))
      return true;
  return facts_of_block(p->ir, arm).has_loops;
}

static ir_expr *put_mask(predicator *p, const ir_builder *at, ir_expr *value) {
  ir_expr *mask = ir_put_let(at, "taken", value);
  variance_add(&p->lanes, mask->var);
  return mask;
}

static void put_arm(region *r, const ir_builder *at, ir_expr *condition, const ir_block *arm) {
  if (arm->count == 0)
    return;
  predicator *p = r->p;
  ir_expr *mask = ir_and(p->ir, r->mask, condition);
  bool tested = needs_a_lane(p, arm) || block_cost(p->v, arm) > COST_WORTH_A_BRANCH;
  ir_builder inside = tested ? put_when(at, mask) : *at;
  put_block(new_region(r, mask), &inside, arm);
}

static void put_varying_branch(region *r, const ir_builder *at, const ir_stmt *branch) {
  predicator *p = r->p;
  ir_expr *condition = ir_rewrite(&r->guards, branch->value);
  if (!facts_is_invariant(&p->facts, condition))
    condition = put_mask(p, at, condition);
  put_arm(r, at, condition, &branch->body);
  put_arm(r, at, ir_not(p->ir, condition), &branch->otherwise);
}

/* A reduction into a private variable is an assignment like any other. */
static void put_assignment(region *r, const ir_builder *at, const ir_stmt *statement) {
  predicator *p = r->p;
  ir_expr *old = ir_use(p->ir, statement->var);
  ir_expr *value = ir_rewrite(&r->guards, statement->value);
  ir_expr *guard = ir_rewrite(&r->guards, statement->guard);
  if (statement->kind == IR_REDUCE)
    value = ir_binary(p->ir, statement->reduce_op, old, value);
  if (r->in_loop || table_get(&p->assigned, statement->var))
    guard = ir_and(p->ir, r->mask, guard);
  table_put(&p->assigned, statement->var, statement->var);
  ir_put_assign(at, statement->var, guard ? ir_select(p->ir, guard, value, old) : value);
}

/* A loop that lanes leave at different times runs until the last has. */
static void put_inner_loop(region *r, const ir_builder *at, const ir_stmt *loop) {
  predicator *p = r->p;
  bool counted = loop->kind == IR_FOR;
  p->failed |= counted && varies(&p->lanes, ir_use(p->ir, loop->var));
  ir_expr *running = NULL;
  if (facts_of_block(p->ir, &loop->body).leaves)
    running = put_mask(p, at, r->mask ? r->mask : ir_truth(p->ir, true));
  region *inner = new_region(r, running ? running : r->mask);
  inner->in_loop = true;
  inner->running = running ? running->var : NULL;
  ir_builder body = ir_build_body(at, put_rewritten(at, &r->guards, loop));
  put_block(inner, &body, &loop->body);
}

static void put_break(region *r, const ir_builder *at) {
  ir_context *ir = at->ir;
  ir_expr *running = ir_use(ir, r->running);
  ir_put_assign(at, r->running, ir_and(ir, running, ir_not(ir, r->mask)));
  ir_builder none_left = ir_build_otherwise(at, ir_put_if(at, running));
  ir_put(&none_left, IR_BREAK);
}

static void put_statement(region *r, const ir_builder *at, const ir_stmt *statement) {
  predicator *p = r->p;
  ir_stmt_kind kind = statement->kind;
  if (kind == IR_IF && varies(&p->lanes, statement->value)) {
    put_varying_branch(r, at, statement);
    return;
  }
  if (kind == IR_ASSIGN || (kind == IR_REDUCE && facts_is_private(&p->facts, statement->var))) {
    put_assignment(r, at, statement);
    return;
  }
  if (kind == IR_FOR || kind == IR_LOOP) {
    put_inner_loop(r, at, statement);
    return;
  }
  if (kind == IR_BREAK && r->running) {
    put_break(r, at);
    return;
  }
  p->failed |= kind == IR_BREAK || kind == IR_RETURN;
  ir_stmt *copy = put_rewritten(at, &r->guards, statement);
  if (kind == IR_STORE || kind == IR_REDUCE)
    copy->guard = ir_and(p->ir, r->mask, copy->guard);
  ir_builder body = ir_build_body(at, copy);
  ir_builder otherwise = ir_build_otherwise(at, copy);
  put_block(r, &body, &statement->body);
  put_block(r, &otherwise, &statement->otherwise);
}

static void put_block(region *r, const ir_builder *at, const ir_block *block) {
  ir_context *ir = at->ir;
  for (int i = 0; i < block->count; i++) {
    ir_builder here = {ir, at->block, block->items[i]->location};
    put_statement(r, &here, block->items[i]);
    /* The loop goes on while it has lanes, but this arm of it may have lost its last. */
    bool in_arm = r->running && r->mask != ir_use(ir, r->running);
    if (in_arm && facts_of_block(ir, &(ir_block){block->items + i, 1, 1}).leaves) {
      int rest = block->count - i - 1;
      put_arm(r, &here, ir_truth(ir, true), &(ir_block){block->items + i + 1, rest, rest});
      return;
    }
  }
}

static void note_touched(predicator *p, ir_expr *address, const ir_type *type) {
  if (facts_is_invariant(&p->facts, address))
    table_put(&p->touched, address, type);
}

static void find_touched(predicator *p, const ir_block *body) {
  ir_expr_list parts = direct_parts(p->ir, body);
  list_each (part, parts)
    if ((*part)->op == IR_LOAD && !(*part)->guard)
      note_touched(p, (*part)->operands[0], &(*part)->type);
  list_each (store, *body)
    if ((*store)->kind == IR_STORE && !(*store)->guard && !p->v->machine->exact_loads)
      note_touched(p, (*store)->address, &(*store)->value->type);
}

bool predicate_body(vectoriser *v, ir_var *counter, const ir_block *body, ir_block *result) {
  predicator p = {.v = v,
                  .ir = v->ir,
                  .lanes = variance_of(v->ir, counter, body),
                  .facts = facts_of_block(v->ir, body),
                  .assigned = table_create(v->memory),
                  .touched = table_create(v->memory)};
  find_touched(&p, body);
  *result = (ir_block){0};
  put_block(new_region(&(region){.p = &p}, NULL), &(ir_builder){v->ir, result, 0}, body);
  return !p.failed && !p.facts.has_effects;
}

ir_block predicate_tail(vectoriser *v, ir_var *counter, const ir_block *body, ir_expr *exists) {
  predicator p = {.v = v,
                  .ir = v->ir,
                  .lanes = variance_of(v->ir, counter, body),
                  .touched = table_create(v->memory)};
  ir_block result = ir_rewrite_block(&new_region(&(region){.p = &p}, exists)->guards, body);
  ir_block all = ir_all_stmts(v->ir, &result);
  list_each (each, all) {
    ir_stmt *statement = *each;
    if (statement->kind == IR_STORE || statement->kind == IR_REDUCE)
      statement->guard = ir_and(v->ir, exists, statement->guard);
    else if (statement->kind == IR_IF && varies(&p.lanes, statement->value))
      statement->value = ir_and(v->ir, exists, statement->value);
  }
  return result;
}
