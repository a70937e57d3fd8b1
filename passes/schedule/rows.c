/* Rows, and the distances of dependences along them. */
#include "passes/schedule/planner.h"

#include <isl/local_space.h>
#include <isl/val.h>

static row_entry entry_of(loop_model *model, const model_statement *statement, isl_aff *value) {
  row_entry entry = {.value = model_keep_aff(model, value), .counter = NO_COUNTER};
  for (int d = 0; d < statement->depth; d++) {
    isl_val *coefficient = isl_aff_get_coefficient_val(value, isl_dim_in, d);
    int64_t factor = coefficient ? isl_val_get_num_si(coefficient) : 0;
    isl_val_free(coefficient);
    entry.coefficients[d] = factor;
    if (factor != 0)
      entry.counter =
          entry.counter == NO_COUNTER && (factor == 1 || factor == -1) ? d : SEVERAL_COUNTERS;
  }
  if (isl_aff_involves_locals(value) != isl_bool_false)
    entry.counter = SEVERAL_COUNTERS;
  return entry;
}

schedule_row *row_create(const planner *p, isl_aff **values) {
  loop_model *model = p->model;
  schedule_row *row = arena_new(model->memory, schedule_row);
  row->entries = arena_array(model->memory, row_entry, model->statements.count);
  for (int s = 0; s < model->statements.count; s++)
    row->entries[s] = values[s] ? entry_of(model, model->statements.items[s], values[s])
                                : (row_entry){.counter = NO_COUNTER};
  return row;
}

const schedule_row *row_of_source(planner *p, int d) {
  if (p->source_rows[d])
    return p->source_rows[d];
  isl_aff *values[NEST_MAX_STATEMENTS] = {0};
  list_each (statement, p->model->statements)
    if (d < (*statement)->depth) {
      isl_local_space *space = isl_local_space_from_space(isl_set_get_space((*statement)->domain));
      values[(*statement)->number] = isl_aff_var_on_domain(space, isl_dim_set, (unsigned)d);
    }
  p->source_rows[d] = row_create(p, values);
  return p->source_rows[d];
}

const schedule_row *row_reversed(const planner *p, const schedule_row *row) {
  isl_aff *values[NEST_MAX_STATEMENTS] = {0};
  for (int s = 0; s < p->model->statements.count; s++)
    if (row->entries[s].value)
      values[s] = isl_aff_neg(isl_aff_copy(row->entries[s].value));
  return row_create(p, values);
}

static isl_map *pairs_where(const schedule_row *row, const dependence *d,
                            isl_map *(*test)(isl_pw_aff *, isl_pw_aff *)) {
  isl_pw_aff *source = isl_pw_aff_from_aff(isl_aff_copy(row_entry_of(row, d->source)->value));
  isl_pw_aff *sink = isl_pw_aff_from_aff(isl_aff_copy(row_entry_of(row, d->sink)->value));
  return isl_map_intersect(isl_map_copy(d->pairs), test(source, sink));
}

static bool has_any(isl_map *pairs) {
  bool any = isl_map_is_empty(pairs) != isl_bool_true;
  isl_map_free(pairs);
  return any;
}

typedef struct {
  const schedule_row *row;
  unsigned signs;
} known_signs;

typedef LIST(known_signs) signs_list;

unsigned row_signs(planner *p, const schedule_row *row, const dependence *d) {
  signs_list *known = table_get(&p->signs, d);
  if (!known) {
    known = arena_new(p->model->memory, signs_list);
    table_put(&p->signs, d, known);
  }
  list_each (each, *known)
    if (each->row == row)
      return each->signs;
  unsigned signs = (has_any(pairs_where(row, d, isl_pw_aff_lt_map)) ? SIGN_POSITIVE : 0) |
                   (has_any(pairs_where(row, d, isl_pw_aff_gt_map)) ? SIGN_NEGATIVE : 0);
  /* Regroupable updates have no order, but they do have a distance. */
  if (d->kind == DEPENDENCE_REDUCTION && signs != 0)
    signs = SIGN_POSITIVE;
  list_push(p->model->memory, *known, (known_signs){row, signs});
  return signs;
}

unsigned row_all_signs(planner *p, const schedule_row *row, const dependence_list *all) {
  unsigned signs = 0;
  list_each (d, *all)
    signs |= row_signs(p, row, *d);
  return signs;
}

dependence_list row_leaves_open(planner *p, const schedule_row *row, const dependence_list *all) {
  loop_model *model = p->model;
  dependence_list open = {0};
  list_each (each, *all) {
    dependence *d = *each;
    if (row_signs(p, row, d) != 0) {
      d = arena_copy(model->memory, d, sizeof *d);
      d->pairs = model_keep_map(model, pairs_where(row, d, isl_pw_aff_eq_map));
    }
    if (d == *each || isl_map_is_empty(d->pairs) != isl_bool_true)
      list_push(model->memory, open, d);
  }
  return open;
}

const schedule_row *row_for(const row_list *rows, const model_statement *statement, int d) {
  list_each (row, *rows)
    if (row_entry_of(*row, statement)->counter == d)
      return *row;
  return NULL;
}
