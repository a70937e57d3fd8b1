/* Dependence analysis. */
#include "passes/model/dependences.h"

#include "passes/model/reductions.h"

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
