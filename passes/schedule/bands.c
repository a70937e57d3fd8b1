/* Bands of permutable rows: from the source's own loops, and from isl's scheduler, which also
   skews loops, shifts them and sinks the statements of an imperfect nest into one band. */
#include "passes/schedule/planner.h"

#include <isl/constraint.h>
#include <isl/options.h>
#include <isl/schedule.h>
#include <isl/schedule_node.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <isl/val.h>

/* isl's own count of operations does not bound its scheduler's time, so sizes do. */
enum {
  ISL_MAX_DIMENSIONS = 36,
  ISL_MAX_PIECES = 160,
  ISL_MAX_COEFFICIENT = 8,
  ISL_MAX_FACTOR = 2,
  ISL_MAX_DISTANCE = 12,
  ISL_OPERATIONS = 150000,
  ISL_MAX_QUESTIONS = 16
};

static int common_depth(const plan_scope *scope) {
  const loop_model *model = scope->planner->model;
  nest_loop *common = heaviest_statement(model, scope->statements)->parent;
  list_each (statement, model->statements)
    if (statement_in(scope->statements, *statement))
      common = nest_ancestor(common, nest_common_depth(common, (*statement)->parent));
  return nest_depth(common);
}

static row_list source_band(const plan_scope *scope) {
  planner *p = scope->planner;
  dimension_set free_in_any = 0;
  list_each (statement, p->model->statements)
    if (statement_in(scope->statements, *statement))
      free_in_any |= scope_free(scope, *statement);
  row_list band = {0};
  int depth = common_depth(scope);
  for (int d = 0; d < depth && (p->effort != EFFORT_SOURCE_ORDER || band.count == 0); d++) {
    const schedule_row *row = row_of_source(p, d);
    if (has_dimension(free_in_any, d) &&
        !(row_all_signs(p, row, &scope->dependences) & SIGN_NEGATIVE))
      list_push(p->model->memory, band, row);
  }
  return band;
}

bool band_is_skewed(const plan_scope *scope, const row_list *band) {
  list_each (row, *band)
    list_each (statement, scope->planner->model->statements)
      if (statement_in(scope->statements, *statement) &&
          row_entry_of(*row, *statement)->counter == SEVERAL_COUNTERS)
        return true;
  return false;
}

/* The rows that still run over something. */
static row_list unused_rows(const plan_scope *scope, const row_list *rows) {
  const loop_model *model = scope->planner->model;
  row_list unused = {0};
  list_each (row, *rows) {
    bool moves = false;
    list_each (statement, model->statements)
      for (int d = 0; statement_in(scope->statements, *statement) && d < (*statement)->depth; d++)
        moves |= row_entry_of(*row, *statement)->coefficients[d] != 0 &&
                 has_dimension(scope_free(scope, *statement), d);
    if (moves)
      list_push(model->memory, unused, *row);
  }
  return unused;
}

row_list band_for_loops(const plan_scope *scope) {
  row_list source = source_band(scope);
  row_list found = unused_rows(scope, &scope->permutable);
  return found.count > source.count && !band_is_skewed(scope, &found) ? found : source;
}

static bool is_small_enough(const plan_scope *scope) {
  int dimensions = 0;
  int pieces = 0;
  list_each (statement, scope->planner->model->statements)
    dimensions += statement_in(scope->statements, *statement) ? (*statement)->depth : 0;
  list_each (d, scope->dependences)
    pieces += isl_map_n_basic_map((*d)->pairs);
  return dimensions <= ISL_MAX_DIMENSIONS && pieces <= ISL_MAX_PIECES;
}

static bool is_small(isl_val *number, int limit) {
  bool small = number && isl_val_cmp_si(number, limit) <= 0 && isl_val_cmp_si(number, -limit) >= 0;
  isl_val_free(number);
  return small;
}

static isl_stat keep_if_small(isl_constraint *constraint, void *data) {
  static const enum isl_dim_type sides[] = {isl_dim_in, isl_dim_out};
  isl_basic_map **kept = data;
  bool small = is_small(isl_constraint_get_constant_val(constraint), ISL_MAX_DISTANCE);
  for (int side = 0; side < COUNT_OF(sides); side++)
    for (int d = 0; d < isl_constraint_dim(constraint, sides[side]); d++)
      small &=
          is_small(isl_constraint_get_coefficient_val(constraint, sides[side], d), ISL_MAX_FACTOR);
  if (small)
    *kept = isl_basic_map_add_constraint(*kept, constraint);
  else
    isl_constraint_free(constraint);
  return isl_stat_ok;
}

static isl_stat add_simplified(isl_basic_map *piece, void *data) {
  isl_map **all = data;
  isl_basic_map *kept = isl_basic_map_universe(isl_basic_map_get_space(piece));
  isl_stat status = isl_basic_map_foreach_constraint(piece, keep_if_small, &kept);
  *all = isl_map_union(*all, isl_map_from_basic_map(kept));
  isl_basic_map_free(piece);
  return status;
}

/* At least these pairs, at any sizes. Parameters slow isl's scheduler, large numbers can make it
   run for minutes, and rows that rest on either are seldom of use. */
static isl_map *simplified(isl_map *pairs) {
  pairs = isl_map_project_out_all_params(isl_map_remove_divs(isl_map_copy(pairs)));
  pairs = isl_map_remove_divs(pairs);
  isl_map *all = isl_map_empty(isl_map_get_space(pairs));
  isl_map_foreach_basic_map(pairs, add_simplified, &all);
  isl_map_free(pairs);
  return isl_map_coalesce(all);
}

/* The planner itself looks after locality and vectors, so isl is only told what is legal, and
   then finds the deepest band with the smallest coefficients. */
static isl_schedule *ask_isl(const plan_scope *scope) {
  isl_ctx *isl = scope->planner->model->isl;
  isl_union_set *instances = isl_union_set_empty_ctx(isl);
  isl_union_map *order = isl_union_map_empty_ctx(isl);
  list_each (statement, scope->planner->model->statements)
    if (statement_in(scope->statements, *statement))
      instances = isl_union_set_add_set(instances, isl_set_universe(isl_space_drop_all_params(
                                                       isl_set_get_space((*statement)->domain))));
  list_each (d, scope->dependences)
    if ((*d)->kind != DEPENDENCE_REDUCTION)
      order = isl_union_map_add_map(order, simplified((*d)->pairs));
  isl_options_set_schedule_whole_component(isl, 1);
  isl_options_set_schedule_max_coefficient(isl, ISL_MAX_COEFFICIENT);

  isl_options_set_schedule_treat_coalescing(isl, 0);
  isl_schedule_constraints *constraints = isl_schedule_constraints_on_domain(instances);
  return isl_schedule_constraints_compute_schedule(
      isl_schedule_constraints_set_validity(constraints, order));
}

static isl_stat keep_piece(isl_set *where, isl_aff *value, void *kept) {
  isl_aff_free(*(isl_aff **)kept);
  *(isl_aff **)kept = value;
  isl_set_free(where);
  return isl_stat_ok;
}

/* Takes one member of a band. Null if it lacks a statement. */
static const schedule_row *read_row(const plan_scope *scope, isl_union_pw_aff *member) {
  isl_aff *values[NEST_MAX_STATEMENTS] = {0};
  bool complete = true;
  list_each (statement, scope->planner->model->statements) {
    if (!statement_in(scope->statements, *statement))
      continue;
    isl_space *space = isl_space_drop_all_params(isl_set_get_space((*statement)->domain));
    space = isl_space_add_dims(isl_space_from_domain(space), isl_dim_out, 1);
    isl_pw_aff *value = isl_union_pw_aff_extract_pw_aff(member, space);
    isl_pw_aff_foreach_piece(value, keep_piece, &values[(*statement)->number]);
    complete &= isl_pw_aff_n_piece(value) == 1;
    isl_pw_aff_free(value);
  }
  isl_union_pw_aff_free(member);
  schedule_row *row = row_create(scope->planner, values);
  row->from_isl = true;
  return complete ? row : NULL;
}

row_list band_from_isl(const plan_scope *scope) {
  planner *p = scope->planner;
  row_list band = {0};
  bool is_nest = __builtin_popcount(scope_free(scope, scope_heaviest(scope))) > 1;
  if (p->effort != EFFORT_FULL || !is_nest || !is_small_enough(scope) || model_failed(p->model) ||
      p->questions++ >= ISL_MAX_QUESTIONS)
    return band;
  /* That isl finds nothing within its own budget is no failure of the plan. */
  model_start_budget(p->model, ISL_OPERATIONS);
  isl_schedule *schedule = ask_isl(scope);
  model_start_budget(p->model, PLAN_OPERATIONS);
  if (!schedule)
    return band;
  isl_schedule_node *top = isl_schedule_node_child(isl_schedule_get_root(schedule), 0);
  if (isl_schedule_node_get_type(top) == isl_schedule_node_band) {
    isl_multi_union_pw_aff *members = isl_schedule_node_band_get_partial_schedule(top);
    for (int i = 0; i < isl_multi_union_pw_aff_size(members); i++) {
      const schedule_row *row = read_row(scope, isl_multi_union_pw_aff_get_at(members, i));
      if (row && !(row_all_signs(p, row, &scope->dependences) & SIGN_NEGATIVE))
        list_push(p->model->memory, band, row);
    }
    isl_multi_union_pw_aff_free(members);
  }
  isl_schedule_node_free(top);
  isl_schedule_free(schedule);
  return unused_rows(scope, &band);
}
