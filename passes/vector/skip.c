/* Puts a branch round costly work whose result only a select's arm or a guarded store needs. Guards
   and selects stay as they are, so it does no harm to take the branch needlessly: in lockstep it
   is taken if any lane needs it. A branch tests the select's own condition and no outer one, so
   each select has its true value wherever it is evaluated, in an address too. */
#include "passes/vector/stages.h"

/* A conjunction under which some values are needed: its parent's, and one more condition. */
typedef struct need need;
struct need {
  need *parent;
  int depth;
  ir_expr *condition;
  table children; /* by the condition that they add */
  int64_t cost;   /* of what is needed here, and in children that get no branch */
  bool branches;
  bool emitted;
  ir_expr_list results; /* what is used outside */
};

/* Statements that can all be evaluated before the first of them. */
typedef struct {
  vectoriser *v;
  ir_context *ir;
  ir_block statements;
  table seen;
  ir_expr_list parts;
  table changed; /* the uses of the variables that they assign */
  LIST(ir_access) stored;
  LIST(ir_access) loaded;

  need *always;
  LIST(need *) needs; /* parents first */
  table need_of;
  table result_of; /* each result to the need that it leaves */
} stretch;

static need *new_need(stretch *s, need *parent, ir_expr *condition) {
  need *n = arena_new(s->v->memory, need);
  *n = (need){.parent = parent, .condition = condition, .children = table_create(s->v->memory)};
  n->depth = parent ? parent->depth + 1 : 0;
  list_push(s->v->memory, s->needs, n);
  return n;
}

static need *need_within(stretch *s, need *outer, ir_expr *condition) {
  if (!condition || condition->type.lanes > 1)
    return outer;
  need *child = table_get(&outer->children, condition);
  if (!child) {
    child = new_need(s, outer, condition);
    table_put(&outer->children, condition, child);
  }
  return child;
}

static need *common_need(need *a, need *b) {
  while (a != b)
    if (a->depth > b->depth)
      a = a->parent;
    else
      b = b->parent;
  return a;
}

static void note_use(stretch *s, ir_expr *e, need *user) {
  need *known = e ? table_get(&s->need_of, e) : NULL;
  if (e)
    table_put(&s->need_of, e, known ? common_need(known, user) : user);
}

static void note_arm(stretch *s, ir_expr *arm, need *outer, ir_expr *condition) {
  need *inner = need_within(s, outer, condition);
  note_use(s, arm, inner);
  if (arm && inner != outer)
    list_push(s->v->memory, inner->results, arm);
}

static void find_needs(stretch *s) {
  s->always = new_need(s, NULL, NULL);
  list_each (statement, s->statements) {
    note_use(s, (*statement)->guard, s->always);
    note_use(s, (*statement)->address, s->always);
    note_arm(s, (*statement)->value, s->always, (*statement)->guard);
  }
  for (int i = s->parts.count - 1; i >= 0; i--) {
    ir_expr *e = s->parts.items[i];
    if (e->op == IR_CALL && e->callee->effect == IR_EFFECT_ERRNO && !e->guard)
      note_use(s, e, s->always);
    need *own = table_get(&s->need_of, e);
    own->cost += operation_cost(s->v, e);
    note_use(s, e->guard, own);
    for (int k = 0; k < (e->op == IR_SELECT ? 1 : e->operand_count); k++)
      note_use(s, e->operands[k], own);
    if (e->op == IR_SELECT) {
      note_arm(s, e->operands[1], own, e->operands[0]);
      note_arm(s, e->operands[2], own, ir_not(s->ir, e->operands[0]));
    }
  }
}

/* Returns whether any need is worth a branch. */
static bool choose_branches(stretch *s) {
  bool any = false;
  for (int i = s->needs.count - 1; i > 0; i--) {
    need *n = s->needs.items[i];
    n->branches = n->cost > COST_WORTH_A_BRANCH;
    n->parent->cost += n->branches ? 0 : n->cost;
    any |= n->branches;
    list_each (result, n->results)
      if (n->branches && table_get(&s->need_of, *result) == n)
        table_put(&s->result_of, *result, n);
  }
  return any;
}

static ir_expr *put_value(stretch *s, const ir_builder *at, table *done, ir_expr *e);

/* Computes before a branch what it shares with the code round it, except what costs little. */
static void put_shared(stretch *s, const ir_builder *at, table *done, table *seen, need *n,
                       ir_expr *e) {
  if (!e || e->operand_count == 0 || table_get(seen, e) || linear_accepts(e->type))
    return;
  table_put(seen, e, e);
  bool outside = common_need(table_get(&s->need_of, e), n) != n;
  if (outside && e->type.kind != IR_BOOL && e->op != IR_LOAD) {
    table_put(done, e, put_named(at, "shared", put_value(s, at, done, e)));
    return;
  }
  put_shared(s, at, done, seen, n, e->guard);
  for (int i = 0; i < e->operand_count; i++)
    put_shared(s, at, done, seen, n, e->operands[i]);
}

static void put_branch(stretch *s, const ir_builder *at, table *done, need *n) {
  n->emitted = true;
  table seen = table_create(s->v->memory);
  list_each (result, n->results)
    put_shared(s, at, done, &seen, n, *result);
  ir_expr *condition = put_value(s, at, done, n->condition);

  ir_block inside = {0};
  ir_builder body = {s->ir, &inside, at->location};
  table done_inside = table_copy(done);
  list_each (result, n->results) {
    if (table_get(&s->result_of, *result) != n || table_get(done, *result))
      continue;
    ir_expr *holder = ir_put_let(at, "case", ir_undefined(s->ir, (*result)->type));
    ir_put_assign(&body, holder->var, put_value(s, &body, &done_inside, *result));
    table_put(done, *result, holder);
  }
  if (inside.count > 0)
    ir_put_if(at, condition)->body = inside;
}

/* `e` in terms of the results of branches, which are appended first if they are new. */
static ir_expr *put_value(stretch *s, const ir_builder *at, table *done, ir_expr *e) {
  if (!e || e->operand_count == 0)
    return e;
  need *owner = table_get(&s->result_of, e);
  if (owner && !owner->emitted)
    put_branch(s, at, done, owner);
  ir_expr *result = table_get(done, e);
  if (result)
    return result;
  ir_expr model = *e;
  model.guard = put_value(s, at, done, e->guard);
  model.operands = arena_array(s->v->memory, ir_expr *, e->operand_count);
  for (int i = 0; i < e->operand_count; i++)
    model.operands[i] = put_value(s, at, done, e->operands[i]);
  result = ir_make(s->ir, &model);
  table_put(done, e, result);
  return result;
}

static stretch new_stretch(vectoriser *v) {
  arena *memory = v->memory;
  return (stretch){.v = v,
                   .ir = v->ir,
                   .seen = table_create(memory),
                   .changed = table_create(memory),
                   .need_of = table_create(memory),
                   .result_of = table_create(memory)};
}

/* Appends the stretch to `result`, and starts another. */
static void finish_stretch(stretch *s, ir_block *result) {
  if (s->statements.count == 0)
    return;
  ir_builder at = {s->ir, result, 0};
  find_needs(s);
  if (choose_branches(s)) {
    table done = table_create(s->v->memory);
    list_each (each, s->statements) {
      ir_stmt copy = **each;
      at.location = copy.location;
      copy.guard = put_value(s, &at, &done, copy.guard);
      copy.address = put_value(s, &at, &done, copy.address);
      copy.value = put_value(s, &at, &done, copy.value);
      put_copy(&at, &copy);
    }
  } else {
    put_all(&at, s->statements);
  }
  *s = new_stretch(s->v);
}

static bool reads_memory(const ir_expr *e) {
  return e->op == IR_LOAD || (e->op == IR_CALL && e->callee->effect >= IR_EFFECT_READS);
}

/* Adds the statement, unless it reads what the stretch has changed. */
static bool try_adding(stretch *s, ir_stmt *statement) {
  arena *memory = s->v->memory;
  ir_expr_list fresh = {0};
  ir_expr *exprs[IR_STMT_MAX_EXPRS];
  int count = ir_stmt_exprs(statement, exprs);
  for (int i = 0; i < count; i++)
    ir_collect(exprs[i], &s->seen, &fresh);
  list_each (part, fresh) {
    if (table_get(&s->changed, *part))
      return false;
    list_each (store, s->stored)
      if (reads_memory(*part) && may_alias(*store, (*part)->access))
        return false;
  }
  list_each (part, fresh) {
    list_push(memory, s->parts, *part);
    if (reads_memory(*part))
      list_push(memory, s->loaded, (*part)->access);
  }
  list_push(memory, s->statements, statement);
  return true;
}

/* Notes what the last statement changes. Returns whether the stretch has read that. */
static bool changes_what_was_read(stretch *s, const ir_stmt *statement) {
  if (statement->var) {
    ir_expr *use = ir_use(s->ir, statement->var);
    table_put(&s->changed, use, use);
    return table_get(&s->seen, use) != NULL;
  }
  if (statement->kind != IR_STORE)
    return false;
  list_push(s->v->memory, s->stored, statement->access);
  list_each (load, s->loaded)
    if (may_alias(*load, statement->access))
      return true;
  return false;
}

static bool is_simple(const ir_stmt *statement) {
  const ir_expr *value = statement->value;
  return statement->kind <= IR_REDUCE &&
         !(value->op == IR_CALL && value->callee->effect == IR_EFFECT_ANY);
}

ir_block skip_unneeded_work(vectoriser *v, const ir_block *block) {
  ir_block result = {0};
  stretch s = new_stretch(v);
  list_each (each, *block) {
    ir_stmt *statement = *each;
    if (!is_simple(statement)) {
      finish_stretch(&s, &result);
      ir_stmt *copy = put_copy(&(ir_builder){v->ir, &result, 0}, statement);
      copy->body = skip_unneeded_work(v, &statement->body);
      copy->otherwise = skip_unneeded_work(v, &statement->otherwise);
      continue;
    }
    if (!try_adding(&s, statement)) {
      finish_stretch(&s, &result);
      try_adding(&s, statement);
    }
    if (changes_what_was_read(&s, statement))
      finish_stretch(&s, &result);
  }
  finish_stretch(&s, &result);
  return result;
}
