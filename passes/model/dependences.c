/* Dependence analysis. */
#include "passes/model/dependences.h"
#include "passes/algebra/poly.h"
#include "passes/ir/build.h"
#include "passes/ir/walk.h"
#include "passes/nest/facts.h"

#include "passes/model/reductions.h"

#include <stdlib.h>

enum {
  DEPENDENCE_OPERATIONS = 3000000,
  MAX_DEPENDENCE_PIECES = 1500
};

/* The pairs in which `a` runs before `b` in the source. */
static isl_map *in_source_order(const model_statement *a, const model_statement *b,
                                isl_map *pairs) {
  int common = nest_common_depth(a->parent, b->parent);
  isl_map *ordered = isl_map_empty(isl_map_get_space(pairs));
  for (int d = 0; d < common; d++) {
    isl_map *later = isl_map_order_lt(isl_map_copy(pairs), isl_dim_in, d, isl_dim_out, d);
    ordered = isl_map_union(ordered, later);
    pairs = isl_map_equate(pairs, isl_dim_in, d, isl_dim_out, d);
  }
  if (a->number < b->number)
    return isl_map_union(ordered, pairs);
  isl_map_free(pairs);
  return ordered;
}

static isl_map *conflicts(isl_map *first, isl_map *second) {
  return isl_map_apply_range(isl_map_copy(first), isl_map_reverse(isl_map_copy(second)));
}

isl_map *dependences_between(const model_access *a, const model_access *b) {
  return in_source_order(a->statement, b->statement, conflicts(a->relation, b->relation));
}

/* Between instances that differ only in the dimensions `within`, a bit for each. */
static bool flows_within(const model_access *store, const model_access *load, unsigned within) {
  isl_map *pairs = dependences_between(store, load);
  for (int d = 0; d < load->statement->depth; d++)
    if (!(within >> d & 1))
      pairs = isl_map_equate(pairs, isl_dim_in, d, isl_dim_out, d);
  bool flows = isl_map_is_empty(pairs) != isl_bool_true;
  isl_map_free(pairs);
  return flows;
}

bool dependences_flow_along(const model_access *store, const model_access *load, int d) {
  return flows_within(store, load, 1U << d);
}

bool dependences_flow_nearby(const model_access *store, const model_access *load) {
  return flows_within(store, load, 3U << (load->statement->depth - 2));
}

/* All that one statement reads, or writes, in one array. */
typedef struct {
  const model_access *first;
  isl_map *elements;
} footprint;

typedef LIST(footprint) footprint_list;

static footprint_list footprints_in(loop_model *model, const model_array *array) {
  footprint_list all = {0};
  list_each (each, array->accesses) {
    const model_access *access = *each;
    footprint *same = NULL;
    list_each (known, all)
      if (known->first->statement == access->statement && known->first->writes == access->writes)
        same = known;
    if (same)
      same->elements = isl_map_union(same->elements, isl_map_copy(access->relation));
    else
      list_push(model->memory, all, (footprint){access, isl_map_copy(access->relation)});
  }
  list_each (each, all)
    each->elements = model_keep_map(model, isl_map_coalesce(each->elements));
  return all;
}

static void add_pairs(loop_model *model, dependence_list *all, dependence found) {
  if (isl_map_is_empty(found.pairs) != isl_bool_false) {
    isl_map_free(found.pairs);
    return;
  }
  list_each (each, *all) {
    dependence *known = *each;
    if (known->source == found.source && known->sink == found.sink && known->kind == found.kind &&
        known->update == found.update) {
      known->pairs = isl_map_union(known->pairs, found.pairs);
      return;
    }
  }
  list_push(model->memory, *all, arena_copy(model->memory, &found, sizeof found));
}

/* Whether the access steps through memory with the innermost loop, at least an item at a time. */
static bool steps_onwards(const loop_model *model, const model_access *access) {
  ir_var *counter = access->statement->parent->counter;
  int64_t step;
  return poly_steps_evenly(model->ir, access->offset, counter, &step) &&
         llabs(step) >= ir_type_bytes(access->type) && !access->follows_changing_data &&
         !nest_facts(model->nest, access->offset).data;
}

/* An array without subscripts counts as one place. But in `y[i * hop + j]`, whatever the windows
   share, no two iterations of one run of j meet. */
static bool walks_one_window(const loop_model *model, const model_statement *statement,
                             const model_array *array) {
  if (array->strides.count > 0 || array->is_scalar || array->has_rows || !statement->parent)
    return false;
  const model_access *first = NULL;
  list_each (access, statement->accesses) {
    if ((*access)->array != array)
      continue;
    first = first ? first : *access;
    if ((*access)->offset != first->offset || !steps_onwards(model, *access))
      return false;
  }
  return true;
}

static isl_map *in_different_runs(const model_statement *statement, isl_map *pairs) {
  isl_map *same_run = isl_map_copy(pairs);
  for (int d = 0; d + 1 < statement->depth; d++)
    same_run = isl_map_equate(same_run, isl_dim_in, d, isl_dim_out, d);
  return isl_map_subtract(pairs, same_run);
}

static void add_conflicts(loop_model *model, dependence_list *all, const footprint *a,
                          const footprint *b) {
  dependence found = {
      .source = a->first->statement,
      .sink = b->first->statement,
      .kind = a->first->writes ? DEPENDENCE_AFTER_WRITE : DEPENDENCE_AFTER_READ,
  };
  if (found.source == found.sink && reduction_of(a->first)) {
    if (a != b)
      return;
    found.kind = DEPENDENCE_REDUCTION;
    found.update = a->first;
  }
  found.pairs = in_source_order(found.source, found.sink, conflicts(a->elements, b->elements));
  if (found.source == found.sink && walks_one_window(model, found.source, a->first->array))
    found.pairs = in_different_runs(found.source, found.pairs);
  add_pairs(model, all, found);
}

dependence_list dependences_find(loop_model *model) {
  dependence_list all = {0};
  model_start_budget(model, DEPENDENCE_OPERATIONS);
  list_each (array, model->arrays) {
    footprint_list footprints =
        (*array)->written ? footprints_in(model, *array) : (footprint_list){0};
    list_each (a, footprints)
      list_each (b, footprints)
        if ((a->first->writes || b->first->writes) && !model_failed(model))
          add_conflicts(model, &all, a, b);
  }
  int pieces = 0;
  list_each (each, all) {
    (*each)->pairs = model_keep_map(model, isl_map_coalesce((*each)->pairs));
    pieces += isl_map_n_basic_map((*each)->pairs);
  }
  if (model_check_budget(model, "finding its dependences") && pieces > MAX_DEPENDENCE_PIECES)
    job_refuse_size(model->job, "different dependences", MAX_DEPENDENCE_PIECES);
  return all;
}

void dependences_print(text *out, const dependence_list *all) {
  static const char *const kinds[] = {
      [DEPENDENCE_AFTER_WRITE] = "after a write",
      [DEPENDENCE_AFTER_READ] = "after a read",
      [DEPENDENCE_REDUCTION] = "reduction",
  };
  list_each (each, *all) {
    text_add(out, "%s: ", kinds[(*each)->kind]);
    model_print_map(out, (*each)->pairs);
  }
}
