/* Finds the places that can stay in a register through an innermost loop. */
#include "passes/codegen/writer.h"

static const plan_node *loop_round(const plan_node *node) {
  while (node && node->kind != PLAN_LOOP)
    node = node->parent;
  return node;
}

/* The elements that the access touches in one whole run of `loop`. */
static isl_set *touched_in(const code_writer *w, const plan_node *loop,
                           const model_access *access) {
  isl_set *instances =
      plan_restrict_all(w->model, loop->parent, access->statement, isl_set_copy(access->domain));
  return isl_set_apply(instances, isl_map_copy(access->relation));
}

bool access_is_exclusive(const code_writer *w, const plan_node *leaf, const model_access *access) {
  const plan_node *loop = loop_round(leaf);
  if (!loop || (w->has_no_loop && access->array->written))
    return false;
  if (!access->array->written || w->in_full_tile)
    return true;
  int d = row_entry_of(loop->row, access->statement)->counter;
  if (d < 0 || access_moves(access, d))
    return false;
  bool stored = false;
  list_each (other, access->statement->accesses)
    stored |= (*other)->writes && (*other)->address == access->address;
  list_each (each, access->array->accesses) {
    const model_access *other = *each;
    bool same = other->statement == access->statement && other->address == access->address;
    if (same || !statement_in(loop->statements, other->statement) || !(stored || other->writes))
      continue;
    isl_set *both = isl_set_intersect(touched_in(w, loop, access), touched_in(w, loop, other));
    bool apart = isl_set_is_empty(both) == isl_bool_true;
    isl_set_free(both);
    if (!apart)
      return false;
  }
  return true;
}
