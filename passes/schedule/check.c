/* Verifies a finished plan against the dependences. It shares nothing with the planner: each
   dependence is walked down the tree until some node orders all of its pairs. */
#include "passes/model/reductions.h"
#include "passes/schedule/plan.h"

enum {
  CHECK_OPERATIONS = 3000000
};

typedef struct {
  loop_model *model;
  const dependence *dependence;
  const plan_node *full_tile; /* the branch whose first child is being walked, if any */
} checker;

static isl_map *compared(const checker *c, const plan_node *node, isl_map *pairs,
                         isl_map *(*test)(isl_pw_aff *, isl_pw_aff *)) {
  isl_aff *source = isl_aff_copy(row_entry_of(node->row, c->dependence->source)->value);
  isl_aff *sink = isl_aff_copy(row_entry_of(node->row, c->dependence->sink)->value);
  return isl_map_intersect(isl_map_copy(pairs),
                           test(isl_pw_aff_from_aff(source), isl_pw_aff_from_aff(sink)));
}

/* Takes pairs that the plan gets wrong, and says whether there are none that it can meet. */
static bool cannot_happen(const checker *c, isl_map *pairs) {
  isl_bool none = isl_map_is_empty(pairs);
  if (none == isl_bool_false && c->full_tile) {
    isl_set *tile = plan_restrict_all(c->model, c->full_tile, c->dependence->source,
                                      isl_set_copy(c->dependence->source->domain));
    pairs = isl_map_intersect_range(isl_map_intersect_domain(pairs, isl_set_copy(tile)), tile);
    isl_set *tiles = isl_map_params(isl_map_copy(pairs));
    none = isl_set_is_subset(tiles, c->full_tile->irregular);
    isl_set_free(tiles);
  }
  isl_map_free(pairs);
  return none == isl_bool_true;
}

static bool keeps(checker c, const plan_node *node, isl_map *pairs);

/* Lanes may update one place only if the loop gathers their contributions first. */
static bool may_share_update(const checker *c, const plan_node *loop, isl_map *pairs) {
  const model_access *update = c->dependence->update;
  int d = row_entry_of(loop->row, update->statement)->counter;
  if (loop->reduces && d >= 0 && reduction_can_gather(update, d))
    return true;
  return cannot_happen(c, compared(c, loop, pairs, isl_pw_aff_lt_map)) &&
         cannot_happen(c, compared(c, loop, pairs, isl_pw_aff_gt_map));
}

static bool never(const checker *c, const plan_node *node, isl_map *pairs,
                  isl_map *(*test)(isl_pw_aff *, isl_pw_aff *)) {
  return cannot_happen(c, compared(c, node, pairs, test));
}

/* The pace must be all that a tile of the wavefront runs, and go in order, which pieces do not. */
static bool has_sound_pace(const plan_node *wavefront) {
  const plan_node *node = wavefront->pace->parent;
  while (node && node != wavefront && node->kind == PLAN_SEQUENCE && node->children.count == 1)
    node = node->parent;
  return node == wavefront && wavefront->kind == PLAN_TILE && !wavefront->pace->whole;
}

static bool wavefront_keeps(const checker *c, const plan_node *node, isl_map *pairs) {
  const plan_node *pace = node->pace;
  if (!has_sound_pace(node) || !never(c, node, pairs, isl_pw_aff_gt_map))
    return false;
  if (pace->kind == PLAN_TILE)
    return never(c, pace, pairs, isl_pw_aff_gt_map);
  list_each (stage, pace->children) {
    bool has_source = statement_in((*stage)->statements, c->dependence->source);
    bool has_sink = statement_in((*stage)->statements, c->dependence->sink);
    if (has_source && (!has_sink || ((*stage)->statements & node->serial_stages)))
      return pace->kind == PLAN_SEQUENCE;
    if (has_sink)
      break;
  }
  return never(c, node, pairs, isl_pw_aff_lt_map);
}

/* Pairs in different iterations must wait for each other, or be updates that are folded apart. */
static bool threads_keep(const checker *c, const plan_node *node, isl_map *pairs) {
  list_each (update, node->folded)
    if (c->dependence->kind == DEPENDENCE_REDUCTION && *update == c->dependence->update)
      return true;
  if (node->threads == IR_WAVEFRONT)
    return wavefront_keeps(c, node, pairs);
  return never(c, node, pairs, isl_pw_aff_lt_map) && never(c, node, pairs, isl_pw_aff_gt_map);
}

/* Pairs in different lanes must be on different diagonals, in their order. */
static bool diagonals_keep(const checker *c, const plan_node *loop, isl_map *pairs) {
  isl_map *apart = compared(c, loop, pairs, isl_pw_aff_lt_map);
  bool kept = never(c, &(plan_node){.row = loop->diagonal}, apart, isl_pw_aff_ge_map);
  isl_map_free(apart);
  return kept;
}

static bool row_keeps(checker c, const plan_node *node, isl_map *pairs) {
  if (node->threads != IR_ALONE && !threads_keep(&c, node, pairs))
    return false;
  bool ordered = c.dependence->kind != DEPENDENCE_REDUCTION;
  bool lockstep = plan_in_lockstep(node);
  if (ordered ? !cannot_happen(&c, compared(&c, node, pairs, isl_pw_aff_gt_map))
              : lockstep && !may_share_update(&c, node, pairs))
    return false;
  if (ordered && node->diagonal && !diagonals_keep(&c, node, pairs))
    return false;
  /* Pairs in different iterations may still meet in one tile, or in lockstep. */
  bool separates = node->kind == PLAN_LOOP && !(lockstep && ordered && !node->diagonal);
  isl_map *left = separates ? compared(&c, node, pairs, isl_pw_aff_eq_map) : isl_map_copy(pairs);
  bool kept = keeps(c, node->children.items[0], left);
  isl_map_free(left);
  return kept;
}

static bool sequence_keeps(checker c, const plan_node *node, isl_map *pairs) {
  list_each (child, node->children) {
    bool has_source = statement_in((*child)->statements, c.dependence->source);
    bool has_sink = statement_in((*child)->statements, c.dependence->sink);
    if (has_source)
      return !has_sink || keeps(c, *child, pairs);
    if (has_sink)
      return cannot_happen(&c, isl_map_copy(pairs));
  }
  return false;
}

static bool branch_keeps(checker c, const plan_node *node, isl_map *pairs) {
  const plan_node *full = node->children.items[0];
  if (!keeps(c, node->children.items[1], pairs))
    return false;
  c.full_tile = node;
  return !statement_in(full->statements, c.dependence->source) ||
         !statement_in(full->statements, c.dependence->sink) || keeps(c, full, pairs);
}

/* A packed copy goes stale if the tile writes what was copied. */
static bool pack_keeps(checker c, const plan_node *node, isl_map *pairs) {
  list_each (operand, node->packed) {
    const model_access *load = operand->access;
    list_each (store, load->statement->accesses)
      if ((*store)->writes && (*store)->array == load->array &&
          !cannot_happen(&c, dependences_between(*store, load)))
        return false;
  }
  return keeps(c, node->children.items[0], pairs);
}

static bool keeps(checker c, const plan_node *node, isl_map *pairs) {
  if (isl_map_plain_is_empty(pairs) == isl_bool_true)
    return true;
  switch (node->kind) {
  case PLAN_SEQUENCE:
    return sequence_keeps(c, node, pairs);
  case PLAN_BRANCH:
    return branch_keeps(c, node, pairs);
  case PLAN_PACK:
    return pack_keeps(c, node, pairs);
  case PLAN_STATEMENT:
    /* Instances that get here together run in lockstep, all loads before any store. */
    return c.dependence->kind != DEPENDENCE_AFTER_WRITE || cannot_happen(&c, isl_map_copy(pairs));
  default:
    return row_keeps(c, node, pairs);
  }
}

static bool has_loop_for(const plan_node *leaf, int d) {
  for (const plan_node *node = leaf; node; node = node->parent)
    if (node->kind == PLAN_LOOP && row_entry_of(node->row, leaf->statement)->counter == d)
      return true;
  return false;
}

/* Each statement is in exactly one child, and ends up with a loop for each of its counters. */
static bool is_complete(const plan_node *node) {
  if (node->kind == PLAN_STATEMENT) {
    for (int d = 0; d < node->statement->depth; d++)
      if (!has_loop_for(node, d))
        return false;
    return node->statements == statement_bit(node->statement);
  }
  statement_set covered = 0;
  list_each (child, node->children) {
    if (!is_complete(*child) || (node->kind != PLAN_BRANCH && (covered & (*child)->statements)))
      return false;
    covered |= (*child)->statements;
  }
  return covered == node->statements;
}

bool plan_check(loop_model *model, const plan_node *root, const dependence_list *dependences) {
  model_start_budget(model, CHECK_OPERATIONS);
  list_each (statement, model->statements)
    if (!statement_in(root->statements, *statement))
      return false;
  if (!is_complete(root))
    return false;
  list_each (each, *dependences)
    if (!keeps((checker){model, *each, NULL}, root, (*each)->pairs))
      return false;
  return !model_failed(model);
}
