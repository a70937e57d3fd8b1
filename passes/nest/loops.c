/* Turns a loop of any form into a counted one. The body is executed once, on symbols; those are
   then replaced by closed forms, or by loads. */
#include "passes/ir/build.h"
#include "passes/nest/facts.h"
#include "passes/nest/trips.h"

/* An inner loop this short is unrolled, so that the loop round it can be the vector loop. */
enum {
  MAX_UNROLLED_TRIPS = 8,
  MAX_UNROLLED_ITEMS = 256
};

typedef struct {
  executor *run;
  const ir_stmt *source;
  nest_item place; /* outside the loop */
  nest_loop *loop;
  carried_set carried;
  int last_exit;  /* the position of the body's last `if (...) break`, or -1 */
  ir_expr *go_on; /* that no exit is taken in this iteration */
  ir_location test_location;
  bool tests_last;     /* the work is done before the test, as in do-while */
  binding_list at_end; /* the values that the last iteration leaves */
  ir_expr *first;      /* of an IR_FOR's counter */
  ir_expr *trips;      /* may be negative for none */
} loop_reading;

/* The block that a statement leaves the loop through, or null if it is no such exit. */
static const ir_block *exit_block(const ir_stmt *statement) {
  if (statement->kind != IR_IF)
    return NULL;
  const ir_block *yes = &statement->body;
  const ir_block *no = &statement->otherwise;
  if (no->count == 0 && yes->count > 0 && list_last(*yes)->kind == IR_BREAK)
    return yes;
  return yes->count == 0 && no->count > 0 && list_last(*no)->kind == IR_BREAK ? no : NULL;
}

static ir_expr *exit_test(ir_context *ir, const ir_stmt *exit) {
  return exit_block(exit) == &exit->body ? exit->value : ir_not(ir, exit->value);
}

static ir_block without_break(const ir_block *block) {
  return (ir_block){block->items, block->count - 1, block->count - 1};
}

static bool has_work(const nest_items *items, int from) {
  for (int i = from; i < items->count; i++)
    if (items->items[i]->kind != ITEM_LOAD && items->items[i]->kind != ITEM_ASSUME)
      return true;
  return false;
}

static void execute_one(executor *run, ir_stmt **statement) {
  execute_block(run, &(ir_block){statement, 1, 1});
}

/* Notes the test of an exit, and what the variables would be left with if it were taken. */
static void note_exit(loop_reading *reading, const ir_stmt *exit, int mark) {
  executor *run = reading->run;
  ir_expr *leaves = execute_expr(run, exit_test(run->ir, exit));
  reading->tests_last = !reading->go_on && has_work(&reading->loop->body, 0);
  reading->go_on = ir_and(run->ir, reading->go_on, ir_not(run->ir, leaves));
  reading->test_location = exit->location ? exit->location : run->location;
  if (!reading->tests_last)
    return;
  binding_list before = execute_undo(run, mark);
  for (int pass = 0; pass < 2; pass++) {
    list_each (change, before)
      execute_assign(run, change->var, change->value);
    if (pass == 0) {
      int items = reading->loop->body.count;
      ir_block assignments = without_break(exit_block(exit));
      execute_block(run, &assignments);
      reading->tests_last = reading->loop->body.count == items;
      reading->loop->body.count = items;
      reading->at_end = execute_undo(run, mark);
    }
  }
}

static void execute_iteration(loop_reading *reading) {
  executor *run = reading->run;
  const ir_block *body = &reading->source->body;
  bool counted = reading->source->kind == IR_FOR;
  int mark = run->trail.count;
  int items_at_exit = 0;
  for (int i = 0; i < body->count; i++) {
    if (counted || !exit_block(body->items[i])) {
      execute_one(run, &body->items[i]);
      continue;
    }
    note_exit(reading, body->items[i], mark);
    reading->last_exit = i;
    items_at_exit = reading->loop->body.count;
  }
  reading->tests_last &= reading->loop->body.count == items_at_exit;
  carried_solve(run, &reading->carried);
  binding_list changes = execute_undo(run, mark);
  if (counted)
    reading->at_end = changes;
}

/* An IR_FOR's test, as any other loop would have it. */
static void begin_counted(loop_reading *reading, ir_expr *upper) {
  executor *run = reading->run;
  ir_context *ir = run->ir;
  ir_expr *distance = ir_scale(ir, reading->carried.trip, reading->source->step);
  ir_expr *counter = ir_add(ir, reading->first, distance);
  execute_assign(run, reading->source->var, counter);
  reading->go_on = ir_lt(ir, counter, upper);
}

static void read_body(loop_reading *reading) {
  executor *run = reading->run;
  const ir_stmt *source = reading->source;
  reading->first = execute_expr(run, source->lower);
  ir_expr *upper = execute_expr(run, source->upper);
  ir_var *trip = ir_new_var(run->ir, "trip", ir_index());
  nest_set_role(run->nest, trip, (var_role){.counter_of = reading->loop});
  int mark = run->trail.count;
  run->loop = reading->loop;
  reading->carried = carried_begin(run, &source->body, ir_use(run->ir, trip));
  if (source->kind == IR_FOR)
    begin_counted(reading, upper);
  execute_iteration(reading);
  run->loop = reading->place.parent;
  execute_undo(run, mark);
}

static bool count_trips(loop_reading *reading) {
  executor *run = reading->run;
  ir_context *ir = run->ir;
  run->location = reading->test_location;
  if (!reading->go_on)
    return job_refuse(run->nest->job, run->location, "the loop has no test of its own",
                      "give it a counter and a bound");
  ir_rewriter forms = carried_closed_forms(run, &reading->carried);
  ir_expr *go_on = cells_settle(run->nest, ir_rewrite(&forms, reading->go_on));
  lifter lift = lifter_create(run->nest, &reading->place);
  reading->trips = trips_count(run, &reading->carried, go_on, &lift);
  if (!reading->trips)
    return false;
  if (reading->tests_last) {
    lift_assume(&lift, reading->trips, (interval){0, INT64_MAX});
    reading->trips = poly_canonical(ir, ir_offset(ir, reading->trips, 1));
  }
  lift_keep(&lift, execute_items(run));
  return true;
}

/* The statements up to the last exit, with nothing after the exit that is taken. */
static ir_block leaving_code(ir_context *ir, const loop_reading *reading, int from) {
  ir_block code = {0};
  ir_builder at = {ir, &code, reading->place.location};
  for (int i = from; i <= reading->last_exit; i++) {
    ir_stmt *statement = reading->source->body.items[i];
    if (!exit_block(statement)) {
      ir_append(&at, statement);
      continue;
    }
    bool last = i == reading->last_exit;
    ir_stmt *branch = ir_put_if(&at, last ? ir_truth(ir, true) : exit_test(ir, statement));
    branch->body = without_break(exit_block(statement));
    branch->otherwise = leaving_code(ir, reading, i + 1);
    break;
  }
  return code;
}

static void execute_leaving(const loop_reading *reading) {
  ir_block code = leaving_code(reading->run->ir, reading, 0);
  execute_block(reading->run, &code);
}

static bool is_worth_unrolling(const loop_reading *reading) {
  const ir_expr *trips = reading->trips;
  if (trips->op != IR_CONSTANT || trips->integer > MAX_UNROLLED_TRIPS || !reading->place.parent)
    return false;
  if (trips->integer == 1)
    return true;
  list_each (item, reading->loop->body)
    if ((*item)->kind == ITEM_LOOP)
      return false;
  return trips->integer * reading->loop->body.count <= MAX_UNROLLED_ITEMS;
}

static void unroll(const loop_reading *reading) {
  executor *run = reading->run;
  const ir_stmt *source = reading->source;
  for (int64_t trip = 0; trip < reading->trips->integer - reading->tests_last; trip++) {
    int mark = run->trail.count;
    if (source->kind == IR_FOR)
      execute_assign(run, source->var, ir_offset(run->ir, reading->first, trip * source->step));
    list_each (statement, source->body)
      if (source->kind == IR_FOR || !exit_block(*statement))
        execute_one(run, statement);
    /* Only carried values live on; a stale temporary would only get into the way of selects. */
    bool keep_all = source->kind == IR_FOR && trip + 1 == reading->trips->integer;
    binding_list changes = execute_undo(run, mark);
    list_each (change, changes)
      if (keep_all || execute_value(run, change->var))
        execute_assign(run, change->var, change->value);
  }
  execute_leaving(reading);
}

/* The variable that the user thinks of as the counter, if its step is a constant. */
static carried_value *find_counter(const loop_reading *reading) {
  if (reading->source->kind == IR_FOR)
    return NULL;
  list_each (value, reading->carried.values)
    if (value->step && value->step->op == IR_CONSTANT && value->var->type.kind != IR_POINTER &&
        ir_mentions(reading->go_on, value->symbol->var))
      return value;
  return NULL;
}

/* Has the guard see to it that the counter does not wrap while the body runs, so that all its
   uses there can rely on that. */
static void promise_counter(loop_reading *reading, carried_value *counter, ir_expr *first,
                            int64_t step) {
  ir_context *ir = reading->run->ir;
  ir_expr *value = poly_canonical(ir, ir_add(ir, first, ir_scale(ir, reading->carried.trip, step)));
  ir_type type = counter->var->type;
  if (!counter->no_wrap) {
    nest_item inside = reading->place;
    inside.parent = reading->loop;
    lifter lift = lifter_create(reading->run->nest, &inside);
    lift_assume(&lift, value, lift_range_of(type));
    lift_keep(&lift, &reading->loop->body);
  }
  counter->promised = ir_make(
      ir,
      &(ir_expr){
          .op = IR_CONVERT, .type = type, .operand_count = 1, .operands = &value, .no_wrap = true});
}

/* Counting from the user's own first value, not from 0, keeps triangular subscripts simple. */
static void choose_counter(loop_reading *reading) {
  executor *run = reading->run;
  ir_context *ir = run->ir;
  nest_loop *loop = reading->loop;
  const ir_stmt *source = reading->source;
  carried_value *counter = find_counter(reading);
  ir_expr *start = counter ? counter->first : reading->first;
  int64_t step =
      counter ? ir_integer(ir, ir_signed(counter->var->type.bits), counter->step->integer)->integer
              : source->step;
  lifter lift = lifter_create(run->nest, &reading->place);
  lift.in_exit_test = true;
  ir_expr *first = start ? lift_exact(&lift, cells_settle(run->nest, start)) : NULL;
  loop->lower = ir_number(ir, 0);
  if (first && nest_is_tame(run->nest, first)) {
    lift_keep(&lift, execute_items(run));
    if (step == 1 || step == -1)
      loop->lower = ir_scale(ir, first, step);
    if (counter)
      promise_counter(reading, counter, first, step);
  }
  const char *name = counter ? counter->var->name : source->var ? source->var->name : "trip";
  loop->counter = ir_new_var(ir, name, ir_index());
  loop->upper = poly_canonical(ir, ir_add(ir, loop->lower, reading->trips));
  nest_set_role(run->nest, loop->counter, (var_role){.counter_of = loop});
}

/* Rewrites symbols to their values at the start of the iteration with this number, which surely
   `runs` or may not. */
static ir_rewriter in_iteration(const loop_reading *reading, ir_expr *trip, bool runs) {
  ir_context *ir = reading->run->ir;
  ir_rewriter numbered = ir_rewriter_create(ir);
  ir_rewriter_bind(&numbered, reading->carried.trip->var, trip);
  ir_rewriter rewriter = ir_rewriter_create(ir);
  ir_rewriter_bind(&rewriter, reading->carried.trip->var, trip);
  list_each (value, reading->carried.values)
    ir_rewriter_bind(
        &rewriter, value->symbol->var,
        ir_rewrite(&numbered, runs && value->promised ? value->promised : value->closed));
  return rewriter;
}

/* What the last iteration computed from memory has to be kept there. Returns, for each of
   `at_end`, the local that holds it, or null. */
static ir_expr **keep_last_values(loop_reading *reading) {
  executor *run = reading->run;
  ir_expr **locals = arena_array(run->nest->job->memory, ir_expr *, reading->at_end.count);
  ir_rewriter forms = carried_closed_forms(run, &reading->carried);
  run->loop = reading->loop;
  for (int i = 0; i < reading->at_end.count; i++) {
    binding left = reading->at_end.items[i];
    list_each (value, reading->carried.values)
      if (value->next == left.value && !value->raised)
        locals[i] = value->local;
    if (locals[i] || !nest_facts(run->nest, ir_rewrite(&forms, left.value)).data)
      continue;
    locals[i] = carried_new_local(run, left.var, reading->place.parent);
    carried_store(run, locals[i], left.value);
  }
  run->loop = reading->place.parent;
  return locals;
}

static void assign_last_values(const loop_reading *reading, ir_expr **locals) {
  executor *run = reading->run;
  ir_rewriter last = in_iteration(reading, ir_offset(run->ir, reading->trips, -1), false);
  for (int i = 0; i < reading->at_end.count; i++) {
    binding left = reading->at_end.items[i];
    execute_assign(run, left.var,
                   locals[i] ? carried_load(run, locals[i], left.var)
                             : ir_rewrite(&last, left.value));
  }
}

static void assign_carried_values(const loop_reading *reading) {
  executor *run = reading->run;
  ir_rewriter after =
      in_iteration(reading, ir_max(run->ir, reading->trips, ir_number(run->ir, 0)), false);
  list_each (value, reading->carried.values)
    execute_assign(run, value->var,
                   value->local ? carried_reload(run, value) : ir_rewrite(&after, value->symbol));
}

static void finish_loop(loop_reading *reading) {
  executor *run = reading->run;
  ir_context *ir = run->ir;
  nest_loop *loop = reading->loop;
  choose_counter(reading);
  carried_spill(run, &reading->carried, loop);
  if (!reading->tests_last && reading->source->kind != IR_FOR)
    reading->at_end.count = 0;
  ir_expr **locals = keep_last_values(reading);
  ir_expr *trip = poly_canonical(ir, ir_sub(ir, ir_use(ir, loop->counter), loop->lower));
  ir_rewriter inside = in_iteration(reading, trip, true);
  nest_rewrite_items(run->nest, &inside, &loop->body);
  execute_add(run, ITEM_LOOP, NULL, NULL)->loop = loop;
  assign_last_values(reading, locals);
  if (reading->tests_last)
    return;
  assign_carried_values(reading);
  execute_leaving(reading);
}

void execute_loop(executor *run, const ir_stmt *statement) {
  pipeline_job *job = run->nest->job;
  nest_loop *loop = arena_new(job->memory, nest_loop);
  *loop = (nest_loop){
      .parent = run->loop, .depth = nest_depth(run->loop) + 1, .location = run->location};
  if (loop->depth > NEST_MAX_DEPTH) {
    job_refuse_size(job, "loops inside each other", NEST_MAX_DEPTH);
    return;
  }
  loop_reading reading = {.run = run,
                          .source = statement,
                          .place = execute_place(run),
                          .loop = loop,
                          .last_exit = -1,
                          .test_location = run->location};
  read_body(&reading);
  if (job_refused(job) || !count_trips(&reading)) {
    /* Its stores may show that a counter lives in memory, and that another try will do better. */
    execute_add(run, ITEM_LOOP, NULL, NULL)->loop = loop;
    return;
  }
  run->location = loop->location;
  if (is_worth_unrolling(&reading))
    unroll(&reading);
  else
    finish_loop(&reading);
}
