/* The elements that each access touches, and how the guard can find an array's extent. */
#include "passes/ir/build.h"
#include "passes/ir/walk.h"
#include "passes/model/affine.h"
#include "passes/model/parts.h"
#include "passes/nest/facts.h"

#include <isl/local_space.h>

/* A subscript that data can move by this much at most, such as a byte, is just taken to do so. */
enum {
  NARROW_RANGE = 256
};

static bool is_narrow(loop_model *model, ir_expr *atom) {
  interval range = interval_of(&model->intervals, atom);
  bool below_divisor = atom->op == IR_REM && nest_is_fixed(model->nest, atom->operands[1]);
  return below_divisor || (double)range.high - (double)range.low < NARROW_RANGE;
}

static bool is_predictable(loop_model *model, ir_expr *index) {
  poly p = poly_of(model->ir, index);
  list_each (term, p.terms) {
    poly_term fixed;
    poly_term varying;
    nest_split_term(model->nest, term, &fixed, &varying);
    ir_expr *part = poly_expr(model->ir, poly_of_term(model->ir, varying));
    if (!nest_is_tame(model->nest, part) && !is_narrow(model, part))
      return false;
  }
  return true;
}

static bool is_predictable_access(loop_model *model, const model_access *access) {
  return is_predictable(model, access->offset) &&
         (!access->row || nest_is_tame(model->nest, access->row));
}

/* Whether `e` can be computed before the loops run: from memory that they leave alone, at places
   that are themselves known. */
static bool can_compute_early(loop_model *model, const model_statement *statement, ir_expr *e) {
  ir_expr_list parts = ir_parts(model->ir, e);
  list_each (part, parts) {
    if ((*part)->op == IR_CALL)
      return false;
    if ((*part)->op != IR_LOAD)
      continue;
    list_each (source, statement->accesses)
      if ((*source)->address == (*part)->operands[0] &&
          ((*source)->array->written || (*source)->array->local || (*source)->row ||
           !is_predictable_access(model, *source)))
        return false;
  }
  return true;
}

static bool prepare_inspection(loop_model *model, model_access *access) {
  access->inspected = true;
  if (can_compute_early(model, access->statement, access->guard))
    access->inspected_if = access->guard;
  return !access->row && can_compute_early(model, access->statement, access->address);
}

/* Whether the region touches none of the user's memory but this array, which so needs no extent. */
static bool stands_alone(const loop_model *model, const model_array *array) {
  list_each (other, model->arrays)
    if (*other != array && !(*other)->local)
      return false;
  return !array->has_rows && model->nest->cells.count == 0;
}

static array_extent extent_of(loop_model *model, const model_array *array) {
  bool predictable = true;
  const model_access *opaque = NULL;
  list_each (access, array->accesses) {
    if (is_predictable_access(model, *access))
      continue;
    predictable = false;
    opaque = prepare_inspection(model, *access) ? opaque : *access;
  }
  const ir_var *base = array->has_rows ? NULL : array->base->var;
  bool indirect = false;
  list_each (access, array->accesses)
    indirect |= nest_facts(model->nest, (*access)->offset).data;
  if (array->local || ((indirect || !predictable) && base && base->object_bytes > 0))
    return EXTENT_OBJECT;
  if (predictable)
    return EXTENT_COMPUTED;
  if (model->job->input->clauses.noalias || (opaque && stands_alone(model, array)))
    return EXTENT_UNKNOWN;
  if (opaque)
    job_refuse(model->job, opaque->location,
               arena_format(model->memory,
                            "which elements of '%s' are touched is only known as the loop runs, so "
                            "no test beforehand can rule out an overlap",
                            array->name),
               "add the noalias clause if the arrays never overlap");
  return EXTENT_INSPECTED;
}

static isl_map *add_subscript(loop_model *model, isl_map *relation, const model_access *access,
                              ir_expr *subscript) {
  return isl_map_flat_range_product(relation, affine_relation(model, access->domain, subscript));
}

/* An access wider than the array's unit touches the units that follow too. */
static isl_map *widen(isl_map *relation, int units) {
  isl_space *elements = isl_space_range(isl_map_get_space(relation));
  int last = isl_space_dim(elements, isl_dim_set) - 1;
  isl_set *distances = isl_set_universe(elements);
  for (int d = 0; d <= last; d++) {
    distances = isl_set_lower_bound_si(distances, isl_dim_set, (unsigned)d, 0);
    distances =
        isl_set_upper_bound_si(distances, isl_dim_set, (unsigned)d, d == last ? units - 1 : 0);
  }
  return isl_map_apply_range(relation, isl_set_translation(distances));
}

static isl_map *relation_of(loop_model *model, const model_access *access) {
  ir_context *ir = model->ir;
  const model_array *array = access->array;
  isl_map *relation = isl_map_from_domain(isl_set_copy(access->domain));
  if (array->is_scalar)
    for (int d = 0; d < nest_depth(array->local->scope); d++)
      relation = add_subscript(model, relation, access,
                               ir_use(ir, statement_loop(access->statement, d)->counter));
  if (array->has_rows)
    relation = add_subscript(model, relation, access, access->row);
  list_each (subscript, access->subscripts)
    relation = add_subscript(model, relation, access, *subscript);
  int64_t unit = array->strides.count > 0 ? list_last(array->strides)->integer : 0;
  if (unit > 0 && ir_type_bytes(access->type) > unit)
    relation = widen(relation, (int)(ir_type_bytes(access->type) / unit));
  const char *name = arena_format(model->memory, "%s_%d", array->name, array->number);
  return isl_map_coalesce(isl_map_set_tuple_name(relation, isl_dim_out, name));
}

static void check_rows(loop_model *model, const model_array *array) {
  list_each (other, model->arrays)
    if ((*other)->base == array->base && !(*other)->has_rows && (*other)->written)
      job_refuse(
          model->job, (*other)->accesses.items[0]->location,
          arena_format(model->memory,
                       "the loop changes '%s', which holds the pointers to rows that it uses",
                       array->name),
          "mark only the loops inside that leave the pointers alone");
}

void relations_build(loop_model *model, model_array *array) {
  if (array->has_rows)
    check_rows(model, array);
  array->extent = extent_of(model, array);
  /* What is never written has no dependences. */
  if (!array->written)
    return;
  if (!array->is_scalar)
    subscripts_recover(model, array);
  list_each (access, array->accesses)
    (*access)->relation = model_keep_map(model, relation_of(model, *access));
}
