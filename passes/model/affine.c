/* Index expressions as piecewise affine functions. Sets passed in stay the caller's. */
#include "passes/model/affine.h"

#include "passes/ir/build.h"
#include "passes/ir/walk.h"
#include "passes/nest/facts.h"

#include <isl/local_space.h>
#include <isl/val.h>

enum {
  MAX_PIECES = 4,
  MAX_VALUE_PIECES = 10,
  MAX_PARAMETERS = 40
};

static const interval safe_values = {-(INT64_C(1) << 58), INT64_C(1) << 58};

static const char *name_of(const ir_expr *e) {
  while (!e->var && e->op == IR_CONVERT)
    e = e->operands[0];
  return e->var ? e->var->name : "p";
}

isl_id *affine_id(const loop_model *model, ir_expr *e) {
  return isl_id_alloc(model->isl, arena_format(model->memory, "%s_%d", name_of(e), e->id), e);
}

ir_expr *affine_expr_of_id(isl_id *id) {
  ir_expr *e = isl_id_get_user(id);
  isl_id_free(id);
  return e;
}

isl_aff *affine_parameter(const loop_model *model, isl_set *domain, ir_expr *e) {
  isl_space *space = isl_space_add_param_id(isl_set_get_space(domain), affine_id(model, e));
  return isl_aff_param_on_domain_space_id(space, affine_id(model, e));
}

static bool add_parameter(loop_model *model, ir_expr *e) {
  list_each (known, model->parameters)
    if (*known == e)
      return true;
  if (model->parameters.count == MAX_PARAMETERS)
    return false;
  list_push(model->memory, model->parameters, e);
  interval range = interval_of(&model->intervals, e);
  range.low = range.low < -MODEL_PARAMETER_LIMIT ? -MODEL_PARAMETER_LIMIT : range.low;
  range.high = range.high > MODEL_PARAMETER_LIMIT ? MODEL_PARAMETER_LIMIT : range.high;
  interval_declare(&model->intervals, e, range);
  return true;
}

static isl_pw_aff *as_parameter(loop_model *model, isl_set *domain, ir_expr *e) {
  return add_parameter(model, e) ? isl_pw_aff_from_aff(affine_parameter(model, domain, e)) : NULL;
}

static isl_val *number(const loop_model *model, int64_t value) {
  return isl_val_int_from_si(model->isl, value);
}

static isl_pw_aff *constant(const loop_model *model, isl_set *domain, int64_t value) {
  isl_local_space *space = isl_local_space_from_space(isl_set_get_space(domain));
  return isl_pw_aff_from_aff(isl_aff_val_on_domain(space, number(model, value)));
}

/* Drops the pieces that `domain` rules out, and gives up if too many remain. */
static isl_pw_aff *simplified(isl_set *domain, isl_pw_aff *value) {
  if (value && isl_pw_aff_n_piece(value) > 1)
    value = isl_pw_aff_coalesce(isl_pw_aff_gist(value, isl_set_copy(domain)));
  return value && isl_pw_aff_n_piece(value) > MAX_VALUE_PIECES ? isl_pw_aff_free(value) : value;
}

static isl_pw_aff *quotient(loop_model *model, isl_set *domain, const ir_expr *e) {
  const ir_expr *divisor = e->operands[1];
  if (divisor->op != IR_CONSTANT || divisor->integer <= 0)
    return NULL;
  isl_pw_aff *dividend = affine_value(model, domain, e->operands[0]);
  if (!dividend)
    return NULL;
  if (e->op == IR_FLOOR_DIV)
    return isl_pw_aff_floor(isl_pw_aff_scale_down_val(dividend, number(model, divisor->integer)));
  isl_pw_aff *by = constant(model, domain, divisor->integer);
  return e->op == IR_DIV ? isl_pw_aff_tdiv_q(dividend, by) : isl_pw_aff_tdiv_r(dividend, by);
}

static isl_pw_aff *choice(loop_model *model, isl_set *domain, const ir_expr *e) {
  int first = e->op == IR_SELECT ? 1 : 0;
  isl_pw_aff *a = affine_value(model, domain, e->operands[first]);
  isl_pw_aff *b = a ? affine_value(model, domain, e->operands[first + 1]) : NULL;
  isl_set *holds = b && first == 1 ? affine_condition(model, domain, e->operands[0]) : NULL;
  if (!b || (first == 1 && !holds)) {
    isl_pw_aff_free(b);
    return isl_pw_aff_free(a);
  }
  if (holds)
    return isl_pw_aff_cond(isl_set_indicator_function(holds), a, b);
  return e->op == IR_MIN ? isl_pw_aff_min(a, b) : isl_pw_aff_max(a, b);
}

static isl_pw_aff *atom_value(loop_model *model, isl_set *domain, ir_expr *atom) {
  nest_loop *loop = nest_role(model->nest, atom).counter_of;
  if (loop) {
    isl_local_space *space = isl_local_space_from_space(isl_set_get_space(domain));
    return isl_pw_aff_var_on_domain(space, isl_dim_set, (unsigned)loop->depth - 1);
  }
  bool fixed = nest_is_fixed(model->nest, atom);
  isl_pw_aff *value = NULL;
  if (atom->op == IR_DIV || atom->op == IR_REM || atom->op == IR_FLOOR_DIV)
    value = simplified(domain, quotient(model, domain, atom));
  else if (!fixed && (atom->op == IR_MIN || atom->op == IR_MAX || atom->op == IR_SELECT))
    value = simplified(domain, choice(model, domain, atom));
  return !value && fixed ? as_parameter(model, domain, atom) : value;
}

/* The product of a term's atoms. */
static ir_expr *monomial(ir_context *ir, poly_term term) {
  term.coefficient = 1;
  return poly_expr(ir, poly_of_term(ir, term));
}

static isl_pw_aff *term_value(loop_model *model, isl_set *domain, const poly_term *term) {
  ir_expr *atoms = monomial(model->ir, *term);
  isl_pw_aff *value = NULL;
  if (term->degree == 0)
    value = constant(model, domain, 1);
  else if (term->degree == 1)
    value = atom_value(model, domain, atoms);
  else if (nest_is_fixed(model->nest, atoms))
    value = as_parameter(model, domain, atoms);
  interval range = interval_of(&model->intervals, atoms);
  if (!value || !interval_within(interval_scale(range, term->coefficient), safe_values))
    return isl_pw_aff_free(value);
  return isl_pw_aff_scale_val(value, number(model, term->coefficient));
}

isl_pw_aff *affine_value(loop_model *model, isl_set *domain, ir_expr *index) {
  if (nest_facts(model->nest, index).data || !ir_same_type(index->type, ir_index()))
    return NULL;
  poly p = poly_of(model->ir, index);
  isl_pw_aff *sum = constant(model, domain, 0);
  list_each (term, p.terms) {
    isl_pw_aff *value = sum ? term_value(model, domain, term) : NULL;
    sum = value ? simplified(domain, isl_pw_aff_add(sum, value)) : isl_pw_aff_free(sum);
  }
  return sum;
}

static isl_set *comparison(loop_model *model, isl_set *domain, const ir_expr *test) {
  isl_pw_aff *a = affine_value(model, domain, test->operands[0]);
  isl_pw_aff *b = a ? affine_value(model, domain, test->operands[1]) : NULL;
  if (!b) {
    isl_pw_aff_free(a);
    return NULL;
  }
  switch (test->op) {
  case IR_EQ:
    return isl_pw_aff_eq_set(a, b);
  case IR_NE:
    return isl_pw_aff_ne_set(a, b);
  case IR_LT:
    return isl_pw_aff_lt_set(a, b);
  default:
    return isl_pw_aff_le_set(a, b);
  }
}

static isl_set *connective(loop_model *model, isl_set *domain, const ir_expr *test) {
  isl_set *a = affine_condition(model, domain, test->operands[0]);
  if (!a)
    return NULL;
  if (test->op == IR_NOT)
    return isl_set_subtract(isl_set_copy(domain), a);
  isl_set *b = affine_condition(model, domain, test->operands[1]);
  if (!b)
    return isl_set_free(a);
  return test->op == IR_AND ? isl_set_intersect(a, b) : isl_set_union(a, b);
}

isl_set *affine_condition(loop_model *model, isl_set *domain, ir_expr *condition) {
  ir_op op = condition->op;
  isl_set *holds = NULL;
  if (op == IR_CONSTANT)
    return condition->integer ? isl_set_copy(domain) : isl_set_empty(isl_set_get_space(domain));
  if (nest_facts(model->nest, condition).data)
    return NULL;
  if (op >= IR_EQ && op <= IR_LE)
    holds = comparison(model, domain, condition);
  else if (op == IR_NOT || op == IR_AND || op == IR_OR)
    holds = connective(model, domain, condition);
  if (!holds && op != IR_NOT && nest_is_fixed(model->nest, condition)) {
    isl_pw_aff *flag = as_parameter(model, domain, ir_convert(model->ir, ir_index(), condition));
    holds = flag ? isl_pw_aff_pos_set(flag) : NULL;
  }
  if (!holds)
    return NULL;
  holds = isl_set_coalesce(isl_set_intersect(holds, isl_set_copy(domain)));
  return holds && isl_set_n_basic_set(holds) > MAX_PIECES ? isl_set_free(holds) : holds;
}

/* Quotients that mix counters cost isl much, and seldom narrow what is touched. */
static bool is_costly_test(loop_model *model, ir_expr *test) {
  ir_expr_list parts = ir_parts(model->ir, test);
  int counters = 0;
  bool divides = false;
  list_each (part, parts) {
    counters += nest_role(model->nest, *part).counter_of != NULL;
    divides |= (*part)->op >= IR_DIV && (*part)->op <= IR_FLOOR_DIV;
  }
  return divides && counters > 1;
}

isl_set *affine_restrict(loop_model *model, isl_set *domain, ir_expr *guard, bool *exact) {
  isl_set *result = isl_set_copy(domain);
  ir_expr_list parts = nest_conjuncts(model->nest, guard);
  *exact = true;
  list_each (part, parts) {
    isl_set *narrower =
        is_costly_test(model, *part) ? NULL : affine_condition(model, result, *part);
    *exact &= narrower != NULL;
    if (narrower) {
      isl_set_free(result);
      result = narrower;
    }
  }
  return result;
}

static isl_map *between(isl_pw_aff *low, isl_pw_aff *high) {
  isl_map *from = isl_map_from_pw_aff(low);
  isl_space *values = isl_space_range(isl_map_get_space(from));
  from = isl_map_apply_range(from, isl_map_lex_le(isl_space_copy(values)));
  return isl_map_intersect(from,
                           isl_map_apply_range(isl_map_from_pw_aff(high), isl_map_lex_ge(values)));
}

/* A remainder lies between zero and its divisor, on the side of its dividend. */
static isl_map *remainder_bounds(loop_model *model, isl_set *domain, const ir_expr *e) {
  ir_context *ir = model->ir;
  isl_pw_aff *most = affine_value(model, domain, ir_offset(ir, e->operands[1], -1));
  if (!most)
    return NULL;
  isl_set *negative = affine_condition(model, domain, ir_lt(ir, e->operands[0], ir_number(ir, 0)));
  bool never = negative ? isl_set_is_empty(negative) == isl_bool_true
                        : interval_of(&model->intervals, e->operands[0]).low >= 0;
  isl_set_free(negative);
  return between(never ? constant(model, domain, 0) : isl_pw_aff_neg(isl_pw_aff_copy(most)), most);
}

static isl_map *atom_bounds(loop_model *model, isl_set *domain, ir_expr *atom) {
  if (atom->op == IR_SELECT)
    return isl_map_union(affine_relation(model, domain, atom->operands[1]),
                         affine_relation(model, domain, atom->operands[2]));
  isl_map *bounds = atom->op == IR_REM ? remainder_bounds(model, domain, atom) : NULL;
  interval range = interval_of(&model->intervals, atom);
  if (!bounds && interval_within(range, safe_values))
    bounds = between(constant(model, domain, range.low), constant(model, domain, range.high));
  return bounds;
}

static isl_map *term_relation(loop_model *model, isl_set *domain, const poly_term *term) {
  isl_pw_aff *value = term_value(model, domain, term);
  if (value)
    return isl_map_from_pw_aff(value);
  isl_map *bounds = atom_bounds(model, domain, monomial(model->ir, *term));
  if (!bounds)
    return isl_map_add_dims(isl_map_from_domain(isl_set_copy(domain)), isl_dim_out, 1);
  isl_local_space *values = isl_local_space_from_space(isl_space_range(isl_map_get_space(bounds)));
  isl_aff *scale = isl_aff_scale_val(isl_aff_var_on_domain(values, isl_dim_set, 0),
                                     number(model, term->coefficient));
  return isl_map_apply_range(bounds, isl_map_from_aff(scale));
}

isl_map *affine_relation(loop_model *model, isl_set *domain, ir_expr *index) {
  isl_pw_aff *value = affine_value(model, domain, index);
  isl_map *sum = isl_map_from_pw_aff(value ? value : constant(model, domain, 0));
  sum = isl_map_intersect_domain(sum, isl_set_copy(domain));
  if (value)
    return sum;
  poly p = poly_of(model->ir, index);
  list_each (term, p.terms) {
    isl_map *part = term_relation(model, domain, term);
    part = isl_map_align_params(part, isl_map_get_space(sum));
    sum = isl_map_align_params(sum, isl_map_get_space(part));
    sum = isl_map_coalesce(isl_map_sum(sum, part));
    if (sum && isl_map_n_basic_map(sum) > MAX_PIECES)
      sum = isl_map_from_basic_map(isl_map_simple_hull(sum));
  }
  return sum;
}

/* `counter` compared with a bound, where a minimum or maximum just adds constraints. */
static isl_set *within_bound(loop_model *model, isl_set *domain, ir_expr *margin) {
  ir_context *ir = model->ir;
  poly p = poly_of(ir, margin);
  list_each (term, p.terms) {
    ir_expr *atom = term->atoms[0];
    if (term->degree != 1 || atom->op != (term->coefficient > 0 ? IR_MIN : IR_MAX))
      continue;
    ir_expr *rest = poly_expr(ir, poly_add(ir, p, poly_of_term(ir, *term), -1));
    isl_set *sides[2];
    for (int i = 0; i < 2; i++) {
      ir_expr *side = ir_add(ir, rest, ir_scale(ir, atom->operands[i], term->coefficient));
      sides[i] = within_bound(model, domain, side);
    }
    if (sides[0] && sides[1])
      return isl_set_intersect(sides[0], sides[1]);
    isl_set_free(sides[0]);
    isl_set_free(sides[1]);
  }
  return affine_condition(model, domain, ir_le(ir, ir_number(ir, 0), margin));
}

isl_set *affine_iterations(loop_model *model, nest_loop *loop) {
  if (!loop)
    return model_keep_set(model, isl_set_universe(isl_space_set_alloc(model->isl, 0, 0)));
  isl_set *known = table_get(&model->iterations, loop);
  isl_set *outer = known ? NULL : affine_iterations(model, loop->parent);
  if (!outer)
    return known;
  ir_context *ir = model->ir;
  ir_expr *counter = ir_use(ir, loop->counter);
  isl_set *space = model_keep_set(model, isl_set_add_dims(isl_set_copy(outer), isl_dim_set, 1));
  /* The counter lies between its bounds, which are shown below to be safe. */
  interval_declare(&model->intervals, counter, (interval){0, 0});
  isl_set *from =
      model_keep_set(model, within_bound(model, space, ir_sub(ir, counter, loop->lower)));
  ir_expr *room = ir_offset(ir, ir_sub(ir, loop->upper, counter), -1);
  isl_set *iterations = from ? model_keep_set(model, within_bound(model, from, room)) : NULL;
  if (!iterations) {
    if (model_check_budget(model, "reading its bounds"))
      job_refuse(model->job, loop->location,
                 "the loop's bounds are not a linear function of the outer counters",
                 "mark this loop by itself");
    return NULL;
  }
  interval_declare(&model->intervals, counter,
                   (interval){interval_of(&model->intervals, loop->lower).low,
                              interval_of(&model->intervals, loop->upper).high});
  table_put(&model->iterations, loop, iterations);
  return iterations;
}
