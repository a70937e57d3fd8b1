/* Loop distribution. Statements stay together if dependences run both ways between them, if a
   scalar that has no room for more than one iteration joins them, or if they were neighbours and
   want the same loop innermost. */
#include "passes/schedule/planner.h"

/* For each statement, those that must not run before it. */
typedef struct {
  statement_set after[NEST_MAX_STATEMENTS];
} precedence;

static bool scalar_is_open(const plan_scope *scope, const model_array *array) {
  if (!array->is_scalar)
    return false;
  dimension_set own = (1U << nest_depth(array->local->scope)) - 1;
  own &= scope->expanding ? ~scope->planner->expanded[array->number] : ~0U;
  list_each (access, array->accesses)
    if (statement_in(scope->statements, (*access)->statement) &&
        (scope_free(scope, (*access)->statement) & own))
      return true;
  return false;
}

bool scope_has_open_scalar(const plan_scope *scope) {
  list_each (array, scope->planner->model->arrays)
    if (scalar_is_open(scope, *array))
      return true;
  return false;
}

static void tie_users(const plan_scope *scope, const model_array *array, precedence *graph) {
  statement_set users = 0;
  list_each (access, array->accesses)
    users |= statement_bit((*access)->statement) & scope->statements;
  list_each (access, array->accesses)
    if (statement_in(users, (*access)->statement))
      graph->after[(*access)->statement->number] |= users;
}

static precedence precedence_of(const plan_scope *scope) {
  const loop_model *model = scope->planner->model;
  precedence graph = {0};
  list_each (d, scope->dependences)
    graph.after[(*d)->source->number] |= statement_bit((*d)->sink);
  list_each (array, model->arrays)
    if (scalar_is_open(scope, *array))
      tie_users(scope, *array, &graph);
  list_each (via, model->statements)
    for (int s = 0; s < model->statements.count; s++)
      if (statement_in(graph.after[s], *via))
        graph.after[s] |= graph.after[(*via)->number];
  return graph;
}

/* The first cycle in the text that nothing else in `left` must precede. */
static statement_set next_cycle(const loop_model *model, const precedence *graph,
                                statement_set left) {
  list_each (first, model->statements) {
    statement_set before = statement_bit(*first);
    list_each (other, model->statements)
      if (statement_in(left, *other) && statement_in(graph->after[(*other)->number], *first))
        before |= statement_bit(*other);
    if (statement_in(left, *first) &&
        (before & ~(graph->after[(*first)->number] | statement_bit(*first))) == 0)
      return before;
  }
  return left;
}

static bool are_neighbours(const loop_model *model, statement_set both) {
  const model_statement *heaviest = heaviest_statement(model, both);
  list_each (statement, model->statements)
    if (statement_in(both, *statement) && ((*statement)->parent != heaviest->parent ||
                                           (*statement)->condition != heaviest->condition))
      return false;
  return true;
}

static loop_shape shape_of(const plan_scope *scope, statement_set statements) {
  plan_scope narrow = scope_narrow(scope, statements);
  row_list band = band_for_loops(&narrow);
  return shape_choose(&narrow, &band);
}

static bool have_same_loops(const loop_shape *a, const loop_shape *b) {
  return a->innermost == b->innermost && a->vector == b->vector && a->inside == b->inside &&
         a->jammed == NO_COUNTER && b->jammed == NO_COUNTER;
}

static bool should_merge(const plan_scope *scope, statement_set first, statement_set second) {
  const planner *p = scope->planner;
  statement_set both = first | second;
  if (p->clauses->fusion == FUSE_MIN || !are_neighbours(p->model, both) ||
      scope_free(scope, heaviest_statement(p->model, both)) == 0)
    return false;
  plan_scope merged = scope_narrow(scope, both);
  if (band_for_loops(&merged).count == 0)
    return false;
  loop_shape shapes[] = {shape_of(scope, first), shape_of(scope, second), shape_of(scope, both)};
  return p->clauses->fusion == FUSE_MAX ||
         (have_same_loops(&shapes[0], &shapes[2]) && have_same_loops(&shapes[1], &shapes[2]));
}

cluster_list clusters_find(const plan_scope *scope) {
  const loop_model *model = scope->planner->model;
  precedence graph = precedence_of(scope);
  cluster_list clusters = {0};
  for (statement_set left = scope->statements; left != 0;) {
    statement_set cycle = next_cycle(model, &graph, left);
    left &= ~cycle;
    if (clusters.count > 0 && should_merge(scope, list_last(clusters), cycle))
      list_last(clusters) |= cycle;
    else
      list_push(model->memory, clusters, cycle);
  }
  return clusters;
}
