/* Finds the nodes of a finished plan whose iterations threads can share: because no dependence
   joins them, or because each can follow the one before it step by step, as a wavefront. */
#include "passes/ir/build.h"
#include "passes/model/reductions.h"
#include "passes/schedule/planner.h"
#include "passes/threads/estimate.h"

enum {
  /* Each costs a call in every run of it, and the sizes choose among them at run time. */
  MOST_NESTED = 3,
  /* A lighter innermost loop inside others is too short for a team to pay. */
  HEAVY_OPERATIONS = 40,
  HEAVY_CYCLES = 10,
  LEAST_CYCLES = 400000,
  /* Across narrower slabs of the same rows, each core's prefetching takes lines from the other. */
  LEAST_SLAB_BYTES = 4096
};

bool planner_has_threads(const planner *p) {
  return p->model->job->settings->machine.has_threads && !p->clauses->no_threads;
}

/* The one node that a node runs, past any sequences of one. */
static plan_node *only_child(const plan_node *node) {
  plan_node *child = node->children.items[0];
  return child->kind == PLAN_SEQUENCE && child->children.count == 1 ? only_child(child) : child;
}

static bool holds_a_loop(const plan_node *node) {
  list_each (child, node->children)
    if ((*child)->row || holds_a_loop(*child))
      return true;
  return false;
}

static bool is_worth_sharing(const loop_model *model, const plan_node *node, int shared_round_it) {
  bool is_nested = false, is_in_fixed_tile = false;
  for (const plan_node *outer = node->parent; outer; outer = outer->parent) {
    is_nested |= outer->row != NULL;
    is_in_fixed_tile |=
        outer->kind == PLAN_TILE && !outer->tiles_if && outer->amount.kind != AMOUNT_SLAB;
  }
  if (shared_round_it == MOST_NESTED ||
      (shared_round_it > 0 && is_in_fixed_tile && node->kind == PLAN_LOOP))
    return false;
  const model_statement *statement = heaviest_statement(model, node->statements);
  return !is_nested || holds_a_loop(node) || statement->calls > 0 ||
         statement->operations >= HEAVY_OPERATIONS;
}

/* ---- Independent iterations */

static bool has_tiles_by_vector_unit(const loop_model *model, plan_node *node) {
  while (node->parent)
    node = node->parent;
  node_list all = plan_nodes(model, node);
  list_each (each, all)
    if ((*each)->kind == PLAN_TILE && (*each)->amount.kind != AMOUNT_FIXED)
      return true;
  return false;
}

/* Whether each thread can fold its own part of an update, in a grouping that no CPU changes. */
static bool can_fold_apart(const loop_model *model, plan_node *node, const dependence *d) {
  if (d->kind != DEPENDENCE_REDUCTION ||
      (d->update->type.kind == IR_FLOAT && has_tiles_by_vector_unit(model, node)))
    return false;
  int counter = row_entry_of(node->row, d->source)->counter;
  if (node->reduces)
    return counter >= 0 && reduction_can_gather(d->update, counter);
  return d->update->array->is_scalar && !plan_in_lockstep(node);
}

static bool share_freely(planner *p, plan_node *node, const dependence_list *open) {
  access_list folded = {0};
  list_each (d, *open) {
    if (row_signs(p, node->row, *d) == 0)
      continue;
    if (!can_fold_apart(p->model, node, *d))
      return false;
    list_push(p->model->memory, folded, (model_access *)(*d)->update);
  }
  node->threads = IR_SHARED;
  node->folded = folded;
  return true;
}

/* ---- Wavefronts */

static bool only_goes_forwards(planner *p, const schedule_row *row, const dependence_list *open) {
  list_each (d, *open) {
    /* Updates that may be regrouped may also have been turned round. */
    dependence *ordered = arena_copy(p->model->memory, *d, sizeof **d);
    ordered->kind = DEPENDENCE_AFTER_WRITE;
    if (row_signs(p, row, (*d)->kind == DEPENDENCE_REDUCTION ? ordered : *d) & SIGN_NEGATIVE)
      return false;
  }
  return true;
}

static int stage_of(const plan_node *stages, const model_statement *statement) {
  int stage = 0;
  while (!statement_in(stages->children.items[stage]->statements, statement))
    stage++;
  return stage;
}

/* Tiles that each run several nests, as strips do, can keep pace nest by nest. */
static bool pace_by_stages(planner *p, plan_node *tile, const plan_node *stages,
                           const dependence_list *open) {
  statement_set serial = 0;
  list_each (d, *open) {
    int from = stage_of(stages, (*d)->source), to = stage_of(stages, (*d)->sink);
    if (from < to || row_signs(p, tile->row, *d) == 0)
      continue;
    if (from > to)
      return false;
    serial |= stages->children.items[to]->statements;
  }
  tile->serial_stages = serial;
  return !statement_in(serial, heaviest_statement(p->model, tile->statements));
}

/* The dependences that are left if the threads fold integers apart, such as a best score. */
static dependence_list without_folds(planner *p, plan_node *node, const dependence_list *all,
                                     access_list *folded) {
  dependence_list left = {0};
  list_each (d, *all)
    if (can_fold_apart(p->model, node, *d) && (*d)->update->type.kind != IR_FLOAT &&
        nest_depth((*d)->update->array->local->scope) == 0)
      list_push(p->model->memory, *folded, (model_access *)(*d)->update);
    else
      list_push(p->model->memory, left, *d);
  return left;
}

static bool share_as_wavefront(planner *p, plan_node *node, const dependence_list *all) {
  const plan_node *pace = only_child(node);
  if (node->kind != PLAN_TILE || pace->whole)
    return false;
  access_list folded = {0};
  dependence_list left = without_folds(p, node, all, &folded);
  const dependence_list *open = &left;
  if (!only_goes_forwards(p, node->row, open))
    return false;
  /* If nothing joins the tiles inside, it is better to share those. */
  bool keeps_pace =
      pace->kind == PLAN_TILE
          ? only_goes_forwards(p, pace->row, open) && row_all_signs(p, pace->row, open) != 0
          : pace->kind == PLAN_SEQUENCE && pace_by_stages(p, node, pace, open);
  if (keeps_pace) {
    node->threads = IR_WAVEFRONT;
    node->pace = pace;
    node->folded = folded;
  }
  return keeps_pace;
}

/* ---- Slabs */

static bool is_counter_of_all(const loop_model *model, const schedule_row *row, statement_set set) {
  list_each (statement, model->statements)
    if (statement_in(set, *statement) && row_entry_of(row, *statement)->counter < 0)
      return false;
  return true;
}

/* The first loop inside the node that could as well be round it, if no tile comes first. */
static const plan_node *independent_loop_in(planner *p, const plan_node *node,
                                            const dependence_list *open) {
  const model_statement *heaviest = heaviest_statement(p->model, node->statements);
  for (const plan_node *inner = node; inner->row || inner->kind == PLAN_SEQUENCE;) {
    if (inner->row && is_counter_of_all(p->model, inner->row, node->statements) &&
        row_all_signs(p, inner->row, open) == 0)
      return inner->kind == PLAN_LOOP ? inner : NULL;
    plan_node *const *child = inner->children.items;
    while (!statement_in((*child)->statements, heaviest))
      child++;
    inner = *child;
  }
  return NULL;
}

/* Whether the loop runs along the rows of something that it touches several rows of. */
static bool cuts_rows(const loop_model *model, const plan_node *loop, bool stores_only) {
  const model_statement *statement = heaviest_statement(model, loop->statements);
  int d = row_entry_of(loop->row, statement)->counter;
  list_each (each, statement->accesses) {
    const model_access *access = *each;
    if (d < 0 || (stores_only && !access->writes) || !access_moves(access, d) ||
        access_is_scattered(access, d))
      continue;
    for (int k = 0; k < statement->depth; k++)
      if (access_is_scattered(access, k) && !access->array->is_scalar)
        return true;
  }
  return false;
}

static int64_t slab_grain(const loop_model *model, const plan_node *loop) {
  int bytes = statement_element_bytes(heaviest_statement(model, loop->statements));
  return cuts_rows(model, loop, false) ? LEAST_SLAB_BYTES / bytes : loop->vector ? VECTOR_GRAIN : 1;
}

/* Gives each thread one slab of an inner loop, for the whole of the node's run. On one thread that
   leaves the order as it was. */
static bool share_in_slabs(planner *p, plan_node *node, const dependence_list *open) {
  list_each (d, *open)
    if ((*d)->kind == DEPENDENCE_REDUCTION && (*d)->update->type.kind == IR_FLOAT)
      return false;
  const plan_node *loop = independent_loop_in(p, node, open);
  if (!loop)
    return false;
  plan_node *slab = plan_add_tile(p->model, NULL, node->statements, loop->row,
                                  (plan_amount){AMOUNT_SLAB, slab_grain(p->model, loop)});
  slab->threads = IR_SHARED;
  slab->parent = node->parent;
  list_each (child, node->parent->children)
    *child = *child == node ? slab : *child;
  list_push(p->model->memory, slab->children, node);
  node->parent = slab;
  return true;
}

static bool is_in_slab_of(const plan_node *node) {
  for (const plan_node *outer = node->parent; outer; outer = outer->parent)
    if (outer->amount.kind == AMOUNT_SLAB && outer->row == node->row)
      return true;
  return false;
}

/* ---- The plan */

static bool share_somehow(planner *p, plan_node *node, const dependence_list *open,
                          int shared_round_it) {
  if (!node->row || !is_worth_sharing(p->model, node, shared_round_it) || is_in_slab_of(node))
    return false;
  if (node->vector && holds_a_loop(node) && cuts_rows(p->model, node, true))
    return shared_round_it == 0 && share_in_slabs(p, node, open);
  return share_freely(p, node, open) || share_as_wavefront(p, node, open) ||
         (shared_round_it == 0 && share_in_slabs(p, node, open));
}

static void share_node(plan_scope scope, plan_node *node, int shared_round_it) {
  planner *p = scope.planner;
  if ((node->kind != PLAN_SEQUENCE && !node->row) || node->whole)
    return;
  shared_round_it += share_somehow(p, node, &scope.dependences, shared_round_it);
  if (plan_in_lockstep(node))
    return;
  if (node->kind == PLAN_LOOP)
    scope.dependences = row_leaves_open(p, node->row, &scope.dependences);
  list_each (child, node->children)
    share_node(scope_narrow(&scope, (*child)->statements), *child, shared_round_it);
}

void plan_threads(const plan_scope *scope) {
  if (!planner_has_threads(scope->planner) || model_failed(scope->planner->model))
    return;
  model_start_budget(scope->planner->model, PLAN_OPERATIONS);
  share_node(*scope, scope->parent, 0);
}

/* ---- Gain */

static bool is_shared(const plan_node *node) {
  while (node && node->threads == IR_ALONE)
    node = node->parent;
  return node != NULL;
}

ir_expr *schedule_threads_pay_if(loop_model *model, plan_node *plan, bool has_other_gain) {
  ir_expr *pays = ir_truth(model->ir, false);
  node_list nodes = plan_nodes(model, plan);
  list_each (node, nodes) {
    const model_statement *statement = (*node)->statement;
    if (!statement || !is_shared(*node))
      continue;
    /* Light loops that are too short for their vectors would lose more than threads could win. */
    double cycles = cost_as_scalar(statement, statement->depth - 1, false);
    bool may_pay = !has_other_gain || cycles >= HEAVY_CYCLES;
    list_each (access, statement->accesses)
      may_pay &= (*access)->array->extent != EXTENT_INSPECTED;
    if (may_pay)
      pays =
          ir_or(model->ir, pays,
                statement_has_instances(model, statement, ~0U, (int64_t)(LEAST_CYCLES / cycles)));
  }
  return pays;
}
