/* A statement's domain. Its tests of counters are lifted to index arithmetic, and those that
   guard all of it and only cut a convex piece off its loops become part of the domain. */
#include "passes/ir/build.h"
#include "passes/ir/walk.h"
#include "passes/model/affine.h"
#include "passes/model/parts.h"
#include "passes/nest/facts.h"
#include "passes/nest/lift.h"

enum {
  MAX_STATEMENTS_TO_SPLIT = 4
};

typedef struct {
  loop_model *model;
  isl_set *domain;
  nest_item place;
} statement_context;

static bool never_holds(const statement_context *context, ir_expr *condition) {
  isl_set *holds = affine_condition(context->model, context->domain, condition);
  bool never = holds && isl_set_is_empty(holds) == isl_bool_true;
  isl_set_free(holds);
  return never;
}

/* A test may wrap on purpose, and assuming otherwise would send every run to the original loop.
   So only the sign of a size is taken on trust. */
static bool is_harmless(const statement_context *context, const nest_item *assumption) {
  loop_model *model = context->model;
  ir_context *ir = model->ir;
  ir_expr *value = assumption->value;
  if (value->op == IR_CONVERT && value->type.bits == value->operands[0]->type.bits &&
      nest_is_fixed(model->nest, value))
    return true;
  interval range = assumption->range;
  interval known = interval_of(&model->nest->intervals, value);
  return (known.low >= range.low ||
          never_holds(context, ir_lt(ir, value, ir_number(ir, range.low)))) &&
         (known.high <= range.high ||
          never_holds(context, ir_lt(ir, ir_number(ir, range.high), value)));
}

static ir_expr *lift_test(void *data, ir_expr *e) {
  const statement_context *context = data;
  loop_nest *nest = context->model->nest;
  if (e->op < IR_EQ || e->op > IR_LE)
    return e;
  lifter lift = lifter_create(nest, &context->place);
  ir_expr *lifted = lift_condition(&lift, e);
  list_each (assumption, lift.assumptions)
    if (!is_harmless(context, *assumption))
      return e;
  list_each (assumption, lift.assumptions)
    if (nest_is_fixed(nest, (*assumption)->value))
      list_push(nest->job->memory, nest->assumptions, *assumption);
  return lifted;
}

static ir_rewriter lifting_rewriter(statement_context *context) {
  ir_rewriter rewriter = ir_rewriter_create(context->model->ir);
  rewriter.visit = lift_test;
  rewriter.data = context;
  return rewriter;
}

ir_expr *model_lift_tests(loop_model *model, const nest_item *place, ir_expr *e) {
  statement_context context = {model,
                               affine_iterations(model, place->parent),
                               {.location = place->location, .parent = place->parent}};
  ir_rewriter lifting = lifting_rewriter(&context);
  return ir_rewrite(&lifting, e);
}

static void rewrite_actions(model_statement *statement, ir_rewriter *rewriter) {
  list_each (action, statement->actions) {
    action->guard = ir_rewrite(rewriter, action->guard);
    action->address = ir_rewrite(rewriter, action->address);
    action->value = ir_rewrite(rewriter, action->value);
    if (action->guard && ir_is_constant(action->guard, 1))
      action->guard = NULL;
  }
}

static bool guards_all(const loop_model *model, const model_statement *statement, ir_expr *test) {
  list_each (action, statement->actions)
    if (!nest_implies(model->nest, action->guard, test))
      return false;
  return true;
}

static bool is_no_harder(isl_set *narrower, isl_set *domain) {
  return isl_set_n_basic_set(narrower) <= isl_set_n_basic_set(domain) &&
         isl_set_involves_locals(narrower) <= isl_set_involves_locals(domain);
}

static void move_guards_to_domain(loop_model *model, model_statement *statement) {
  ir_context *ir = model->ir;
  ir_rewriter known = ir_rewriter_create(ir);
  ir_expr_list tests = nest_conjuncts(model->nest, statement->actions.items[0].guard);
  list_each (test, tests) {
    bool periodic = ir_contains_op(*test, IR_REM) && !nest_is_fixed(model->nest, *test);
    if (periodic || !guards_all(model, statement, *test))
      continue;
    isl_set *narrower = model_keep_set(model, affine_condition(model, statement->domain, *test));
    if (!narrower || !is_no_harder(narrower, statement->domain))
      continue;
    statement->domain = narrower;
    statement->condition = ir_and(ir, statement->condition, *test);
    table_put(&known.done, *test, ir_truth(ir, true));
    table_put(&known.done, ir_not(ir, *test), ir_truth(ir, false));
  }
  rewrite_actions(statement, &known);
}

static bool can_hold(loop_model *model, const model_statement *statement, ir_expr *condition) {
  isl_set *holds = model_keep_set(model, affine_condition(model, statement->domain, condition));
  return holds && is_no_harder(holds, statement->domain) &&
         isl_set_is_empty(holds) == isl_bool_false;
}

/* An index that is zero in the one iteration of the innermost loop in which `store` hits the
   place that `load` reads in all of them, and that goes up with the counter; or null. */
static ir_expr *pivot_between(loop_model *model, const model_statement *statement, ir_expr *store,
                              ir_expr *load) {
  ir_context *ir = model->ir;
  ir_var *counter = statement->parent->counter;
  poly distance = poly_add(ir, poly_of(ir, store), poly_of(ir, load), -1);
  if (ir_mentions(load, counter) || distance.too_large ||
      poly_base(poly_of(ir, store)) != poly_base(poly_of(ir, load)))
    return NULL;
  poly step;
  poly rest;
  poly_split(ir, distance, ir_use(ir, counter), &step, &rest);
  int64_t bytes = poly_is_constant(step) ? poly_constant(step) : 0;
  if (bytes == 0 || poly_content(rest) % bytes != 0)
    return NULL;
  ir_expr *pivot = poly_expr(ir, poly_divide(ir, distance, bytes));
  ir_expr *zero = ir_number(ir, 0);
  return can_hold(model, statement, ir_eq(ir, pivot, zero)) &&
                 can_hold(model, statement, ir_lt(ir, zero, pivot))
             ? pivot
             : NULL;
}

typedef ir_expr *pivot_test(loop_model *model, const model_statement *statement, ir_expr *store,
                            ir_expr *load);

static ir_expr *first_pivot(loop_model *model, const model_statement *statement, pivot_test *test) {
  const model_action *action = statement->actions.items;
  ir_expr_list parts = ir_parts(model->ir, action->value);
  list_each (part, parts) {
    ir_expr *pivot = (*part)->op == IR_LOAD
                         ? test(model, statement, action->address, (*part)->operands[0])
                         : NULL;
    if (pivot)
      return pivot;
  }
  return NULL;
}

/* In `d[i][j] = min(d[i][j], d[i][k] + d[k][j])` only iteration k of j disturbs the others. Those
   before it, and those after it, are independent once they are statements of their own. */
static ir_expr *find_pivot(loop_model *model, const model_statement *statement) {
  const model_action *action = statement->actions.items;
  if (!statement->parent || statement->actions.count > 1 || !action->address ||
      model->nest->statements.count > MAX_STATEMENTS_TO_SPLIT)
    return NULL;
  return first_pivot(model, statement, pivot_between);
}

/* The same for the loop round the innermost, in which only iteration k of i disturbs the others.
   Its step is a row, so the pivot can only be a difference of counters. */
static ir_expr *row_pivot_between(loop_model *model, const model_statement *statement,
                                  ir_expr *store, ir_expr *load) {
  ir_context *ir = model->ir;
  const nest_loop *rows = statement->parent->parent;
  poly distance = poly_add(ir, poly_of(ir, store), poly_of(ir, load), -1);
  poly step;
  poly rest;
  poly_split(ir, distance, ir_use(ir, rows->counter), &step, &rest);
  for (const nest_loop *outer = rows->parent; outer && step.terms.count > 0;
       outer = outer->parent) {
    ir_expr *pivot = ir_sub(ir, ir_use(ir, rows->counter), ir_use(ir, outer->counter));
    poly left = poly_add(ir, distance, poly_mul(ir, step, poly_of(ir, pivot)), -1);
    if (!left.too_large && left.terms.count == 0 &&
        can_hold(model, statement, ir_eq(ir, pivot, ir_number(ir, 0))))
      return pivot;
  }
  return NULL;
}

/* Only threads gain from rows that are independent. */
static ir_expr *find_row_pivot(loop_model *model, const model_statement *statement) {
  if (!model->job->settings->machine.has_threads || statement->depth < 3 ||
      model->nest->statements.count > 1)
    return NULL;
  return first_pivot(model, statement, row_pivot_between);
}

/* Adds the instances for which `condition` holds, if there are any, as a statement. */
static void add_part(loop_model *model, const model_statement *whole, ir_expr *condition) {
  isl_set *domain =
      condition ? affine_condition(model, whole->domain, condition) : isl_set_copy(whole->domain);
  const char *name = arena_format(model->memory, "S%d", model->statements.count);
  if (!domain)
    model_fail(model, "a statement cannot be split");
  model_statement *statement = arena_copy(model->memory, whole, sizeof *whole);
  statement->number = model->statements.count;
  statement->domain = model_keep_set(model, isl_set_set_tuple_name(domain, name));
  statement->condition = ir_and(model->ir, whole->condition, condition);
  if (isl_set_is_empty(statement->domain) == isl_bool_false)
    list_push(model->memory, model->statements, statement);
}

/* Adds those of the `rows` before, at and after the pivot, as three statements. */
static void add_parts(loop_model *model, const model_statement *whole, ir_expr *rows,
                      ir_expr *pivot) {
  ir_context *ir = model->ir;
  ir_expr *zero = ir_number(ir, 0);
  add_part(model, whole, ir_and(ir, rows, ir_lt(ir, pivot, zero)));
  add_part(model, whole, ir_and(ir, rows, ir_eq(ir, pivot, zero)));
  add_part(model, whole, ir_and(ir, rows, ir_lt(ir, zero, pivot)));
}

void statement_add(loop_model *model, const nest_statement *source) {
  model_statement *statement = arena_new(model->memory, model_statement);
  *statement = (model_statement){.parent = source->parent,
                                 .depth = nest_depth(source->parent),
                                 .location = source->location,
                                 .domain = affine_iterations(model, source->parent)};
  if (!statement->domain)
    return;
  list_each (each, source->actions) {
    const nest_item *item = *each;
    model_action action = {.guard = item->guard,
                           .address = item->address,
                           .value = item->value,
                           .location = item->location};
    list_push(model->memory, statement->actions, action);
  }
  statement_context context = {
      model, statement->domain, {.location = source->location, .parent = source->parent}};
  ir_rewriter lifting = lifting_rewriter(&context);
  rewrite_actions(statement, &lifting);
  move_guards_to_domain(model, statement);
  ir_expr *pivot = find_pivot(model, statement);
  ir_expr *row = pivot ? find_row_pivot(model, statement) : NULL;
  ir_expr *zero = ir_number(model->ir, 0);
  if (row) {
    add_parts(model, statement, ir_lt(model->ir, row, zero), pivot);
    add_part(model, statement, ir_eq(model->ir, row, zero));
    add_parts(model, statement, ir_lt(model->ir, zero, row), pivot);
  } else if (pivot) {
    add_parts(model, statement, NULL, pivot);
  } else {
    add_part(model, statement, NULL);
  }
}
