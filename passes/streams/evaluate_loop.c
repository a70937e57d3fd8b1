/* Evaluates an element function's loops. A loop is unrolled if it can be; if not, it becomes a
   counted loop if it can, because vectors can go round one of those. */
#include "passes/streams/evaluate.h"

enum {
  /* What one loop may come to when unrolled, in statements, for each turn that is allowed. */
  STEPS_PER_TURN = 100
};

static void append_all(const ir_builder *at, const ir_block *block) {
  list_each (statement, *block)
    ir_append(at, *statement);
}

/* Runs the body once, or from its statement `first` on, with `code` taking what it writes. */
static control_flow run_turn(evaluator *e, const ir_stmt *loop, int first, open_loop *state,
                             ir_block *code) {
  ir_builder outer = e->at;
  open_loop *outer_loop = e->loop;
  e->at.block = code;
  e->loop = state;
  control_flow flow = evaluate_block(e, &loop->body, first);
  e->loop = outer_loop;
  e->at = outer;
  return flow;
}

static bool unroll(evaluator *e, const ir_stmt *loop) {
  int mark = e->trail.count;
  int last_step = e->steps + e->most_turns * STEPS_PER_TURN;
  open_loop state = {.is_unrolled = true};
  ir_block code = {0};
  control_flow flow = FLOW_GOES_ON;
  for (int turn = 0; turn <= e->most_turns && flow == FLOW_GOES_ON && e->steps < last_step; turn++)
    flow = run_turn(e, loop, 0, &state, &code);
  if (flow == FLOW_BREAKS)
    append_all(&e->at, &code);
  else
    evaluate_undo(e, mark);
  return flow == FLOW_BREAKS;
}

/* ---- Loops that remain */

/* For each of `vars`, the use of a new variable like it. */
static var_values new_copies(evaluator *e, const var_values *vars) {
  var_values copies = {0};
  list_each (entry, *vars) {
    ir_var *copy = ir_new_var(e->ir, entry->var->name, entry->var->type);
    list_push(ir_arena(e->ir), copies, (var_value){entry->var, ir_use(e->ir, copy)});
  }
  return copies;
}

static void assume(evaluator *e, const var_values *values) {
  list_each (entry, *values)
    evaluate_assign(e, entry->var, entry->value);
}

/* Adds the variables that have been assigned since the log had `start` entries. */
static void add_assigned(evaluator *e, int start, table *seen, var_values *changed) {
  for (int i = start; i < e->assigned.count; i++) {
    ir_var *var = e->assigned.items[i];
    if (!table_get(seen, var))
      list_push(ir_arena(e->ir), *changed, (var_value){var, NULL});
    table_put(seen, var, var);
  }
}

/* The variables and cells that some turn may change. That shows only by running a turn, with all
   that are known to change made unknown, until no more turn up. */
static var_values find_changed(evaluator *e, const ir_stmt *loop) {
  var_values changed = {0}, none = {0};
  table seen = table_create(ir_arena(e->ir));
  for (int known = -1; known < changed.count && !evaluate_is_spent(e);) {
    known = changed.count;
    int mark = e->trail.count, start = e->assigned.count;
    var_values unknown = new_copies(e, &changed);
    assume(e, &unknown);
    open_loop state = {.exits = &none};
    ir_block discarded = {0};
    run_turn(e, loop, 0, &state, &discarded);
    evaluate_undo(e, mark);
    add_assigned(e, start, &seen, &changed);
  }
  return changed;
}

static void put_copies(evaluator *e, const ir_builder *at, const var_values *copies) {
  list_each (copy, *copies)
    ir_put_assign(at, copy->value->var, evaluate_current(e, copy->var));
}

/* Reads each carried variable into one that keeps its value through the turn. */
static void begin_turn(evaluator *e, const ir_builder *at, const var_values *carried) {
  list_each (copy, *carried)
    evaluate_assign(e, copy->var, ir_put_let(at, copy->var->name, copy->value));
}

static void keep_loop(evaluator *e, const ir_stmt *loop, const var_values *changed) {
  var_values carried = new_copies(e, changed), exits = new_copies(e, changed);
  put_copies(e, &e->at, &carried);
  ir_stmt *kept = ir_put(&e->at, IR_LOOP);
  ir_builder inside = ir_build_body(&e->at, kept);
  begin_turn(e, &inside, &carried);
  open_loop state = {.exits = &exits};
  if (run_turn(e, loop, 0, &state, &kept->body) == FLOW_GOES_ON)
    put_copies(e, &inside, &carried);
  assume(e, &exits);
}

/* ---- Counted loops */

/* A loop whose only way out is a first statement `if (!(counter < limit)) { ...; break; }`. */
typedef struct {
  ir_var *counter;
  ir_expr *first; /* these two as indices */
  ir_expr *end;
  int64_t step;
  bool meets_limit; /* the test is `counter != limit` */
} counting;

static bool has_one_exit(const ir_stmt *loop) {
  const ir_stmt *test = loop->body.count > 1 ? loop->body.items[0] : NULL;
  if (!test || test->kind != IR_IF || test->otherwise.count > 0 || test->body.count == 0 ||
      list_last(test->body)->kind != IR_BREAK)
    return false;
  ir_block rest = {loop->body.items + 1, loop->body.count - 1, 0};
  ir_block leaving = {test->body.items, test->body.count - 1, 0};
  return !block_breaks(&rest) && !block_breaks(&leaving);
}

static bool mentions_any(ir_expr *e, const var_values *copies) {
  list_each (copy, *copies)
    if (ir_mentions(e, copy->value->var))
      return true;
  return false;
}

/* Reads `counter < limit` or its like from the test that keeps the loop going. */
static bool read_test(evaluator *e, ir_expr *stays, const var_values *unknown, counting *c) {
  bool negated = stays->op == IR_NOT;
  ir_expr *test = negated ? stays->operands[0] : stays;
  c->meets_limit = test->op == (negated ? IR_EQ : IR_NE);
  if ((test->op != IR_LT && test->op != IR_LE && !c->meets_limit) ||
      !ir_is_integer(test->operands[0]->type))
    return false;
  negated &= !c->meets_limit;
  ir_expr *limit = test->operands[!negated];
  list_each (copy, *unknown)
    if (copy->value == test->operands[negated])
      c->counter = copy->var;
  bool inclusive = (test->op == IR_LE) != negated;
  c->end = ir_offset(e->ir, ir_convert(e->ir, ir_index(), limit), inclusive);
  return c->counter && !mentions_any(limit, unknown);
}

static bool find_counting(evaluator *e, const ir_stmt *loop, const var_values *changed,
                          counting *c) {
  int mark = e->trail.count;
  var_values unknown = new_copies(e, changed), none = {0};
  assume(e, &unknown);
  ir_builder outer = e->at;
  ir_block discarded = {0};
  e->at.block = &discarded;
  ir_expr *stays = ir_not(e->ir, evaluate_expr(e, loop->body.items[0]->value));
  e->at = outer;
  bool counts = discarded.count == 0 && read_test(e, stays, &unknown, c);
  if (counts) {
    ir_expr *before = evaluated_value(e, c->counter);
    open_loop state = {.exits = &none};
    run_turn(e, loop, 1, &state, &discarded);
    const ir_expr *after = evaluated_value(e, c->counter);
    counts = after->op == IR_ADD && after->operands[0] == before &&
             after->operands[1]->op == IR_CONSTANT && after->operands[1]->integer > 0 &&
             (after->no_wrap || after->operands[1]->integer == 1);
    c->step = counts ? after->operands[1]->integer : 0;
  }
  evaluate_undo(e, mark);
  if (!counts)
    return false;
  c->first = ir_convert(e->ir, ir_index(), evaluate_current(e, c->counter));
  bool rises_to_it = c->step == 1 && ir_is_constant(ir_le(e->ir, c->first, c->end), 1);
  return !c->meets_limit || rises_to_it;
}

/* An unsigned counter of 64 bits may start past the indices, so its turns are counted from 0. */
static ir_expr *count_span(evaluator *e, const counting *c) {
  ir_context *ir = e->ir;
  ir_type type = c->counter->type.bits == 64 ? c->counter->type : ir_index();
  ir_expr *runs = ir_lt(ir, ir_convert(ir, type, c->first), ir_convert(ir, type, c->end));
  return ir_select(ir, runs, ir_sub(ir, c->end, c->first), ir_number(ir, 0));
}

static void count_loop(evaluator *e, const ir_stmt *loop, const var_values *changed,
                       const counting *c) {
  ir_context *ir = e->ir;
  var_values carried = new_copies(e, changed), none = {0};
  put_copies(e, &e->at, &carried);
  ir_stmt *kept = ir_put_for(&e->at, c->counter->name, ir_number(ir, 0), count_span(e, c));
  kept->step = c->step;
  ir_builder inside = ir_build_body(&e->at, kept);
  begin_turn(e, &inside, &carried);
  ir_expr *counter = ir_convert(ir, c->counter->type, ir_add(ir, ir_use(ir, kept->var), c->first));
  value_range range = {c->first, ir_offset(ir, c->end, -1)};
  table_put(&e->ranges, counter, arena_copy(ir_arena(ir), &range, sizeof range));
  evaluate_assign(e, c->counter, counter);
  open_loop state = {.exits = &none};
  run_turn(e, loop, 1, &state, &kept->body);
  put_copies(e, &inside, &carried);
  assume(e, &carried);

  const ir_block *exit = &loop->body.items[0]->body;
  ir_block leaving = {exit->items, exit->count - 1, 0};
  evaluate_block(e, &leaving, 0);
}

void evaluate_loop(evaluator *e, const ir_stmt *loop) {
  if (unroll(e, loop))
    return;
  var_values changed = find_changed(e, loop);
  counting c = {0};
  if (has_one_exit(loop) && find_counting(e, loop, &changed, &c))
    count_loop(e, loop, &changed, &c);
  else
    keep_loop(e, loop, &changed);
}
