/* Constraints as expressions. After an isl error these return harmless nonsense, and the stage
   that asked is refused. */
#include "passes/model/bounds.h"

#include "passes/ir/build.h"
#include "passes/model/affine.h"
#include "passes/nest/facts.h"

#include <isl/constraint.h>
#include <isl/val.h>

static int64_t take_number(loop_model *model, isl_val *value) {
  int64_t number = 0;
  if (value && isl_val_cmp_si(value, INT64_MAX / 4) < 0 && isl_val_cmp_si(value, INT64_MIN / 4) > 0)
    number = isl_val_get_num_si(value);
  else
    model_fail(model, "a number is too large");
  isl_val_free(value);
  return number;
}

static ir_expr *floor_expr(ir_context *ir, ir_expr *dividend, int64_t divisor) {
  return ir_binary(ir, IR_FLOOR_DIV, poly_canonical(ir, dividend),
                   ir_number(ir, divisor > 0 ? divisor : 1));
}

ir_expr *bounds_constant_part(loop_model *model, isl_aff *aff) {
  ir_context *ir = model->ir;
  isl_val *denominator = isl_aff_get_denominator_val(aff);
  isl_aff *whole = isl_aff_scale_val(isl_aff_copy(aff), isl_val_copy(denominator));
  isl_space *space = isl_aff_get_domain_space(whole);
  ir_expr *sum = ir_number(ir, take_number(model, isl_aff_get_constant_val(whole)));
  for (int i = 0; i < isl_aff_dim(whole, isl_dim_param); i++) {
    int64_t factor = take_number(model, isl_aff_get_coefficient_val(whole, isl_dim_param, i));
    if (factor == 0)
      continue;
    ir_expr *parameter = affine_expr_of_id(isl_space_get_dim_id(space, isl_dim_param, (unsigned)i));
    sum = parameter ? ir_add(ir, sum, ir_scale(ir, parameter, factor)) : sum;
  }
  for (int i = 0; i < isl_aff_dim(whole, isl_dim_div); i++) {
    int64_t factor = take_number(model, isl_aff_get_coefficient_val(whole, isl_dim_div, i));
    if (factor == 0)
      continue;
    isl_aff *quotient = isl_aff_get_div(whole, i);
    sum = ir_add(ir, sum, ir_scale(ir, bounds_constant_part(model, quotient), factor));
    isl_aff_free(quotient);
  }
  isl_space_free(space);
  isl_aff_free(whole);
  return floor_expr(ir, sum, take_number(model, denominator));
}

/* A constraint as `factor * dimension + rest >= 0`, or `== 0`. */
typedef struct {
  int64_t factor;
  ir_expr *rest;
  bool equality;
} linear_test;

typedef LIST(linear_test) test_list;

static test_list tests_of(loop_model *model, isl_basic_set *piece) {
  test_list tests = {0};
  isl_constraint_list *constraints = isl_basic_set_get_constraint_list(piece);
  for (int i = 0; i < isl_constraint_list_size(constraints); i++) {
    isl_constraint *constraint = isl_constraint_list_get_at(constraints, i);
    isl_aff *aff = isl_constraint_get_aff(constraint);
    linear_test test = {.rest = bounds_constant_part(model, aff),
                        .equality = isl_constraint_is_equality(constraint) == isl_bool_true};
    if (isl_aff_dim(aff, isl_dim_in) > 0)
      test.factor = take_number(model, isl_aff_get_coefficient_val(aff, isl_dim_in, 0));
    list_push(model->memory, tests, test);
    isl_aff_free(aff);
    isl_constraint_free(constraint);
  }
  isl_constraint_list_free(constraints);
  return tests;
}

ir_expr *bounds_condition(loop_model *model, isl_set *set) {
  ir_context *ir = model->ir;
  set = isl_set_compute_divs(isl_set_from_params(set));
  isl_basic_set_list *pieces = isl_set_get_basic_set_list(set);
  ir_expr *any = ir_truth(ir, false);
  for (int i = 0; i < isl_basic_set_list_size(pieces); i++) {
    isl_basic_set *piece = isl_basic_set_list_get_at(pieces, i);
    test_list tests = tests_of(model, piece);
    ir_expr *all = ir_truth(ir, true);
    list_each (test, tests)
      all = ir_and(ir, all,
                   ir_binary(ir, test->equality ? IR_EQ : IR_LE, ir_number(ir, 0), test->rest));
    any = ir_or(ir, any, all);
    isl_basic_set_free(piece);
  }
  isl_basic_set_list_free(pieces);
  isl_set_free(set);
  return any;
}

static void tighten(ir_context *ir, value_bounds *bounds, int64_t factor, ir_expr *rest) {
  if (factor > 0) {
    ir_expr *low = floor_expr(ir, ir_sub(ir, ir_number(ir, factor - 1), rest), factor);
    bounds->low = bounds->low ? ir_max(ir, bounds->low, low) : low;
  } else if (factor < 0) {
    ir_expr *high = floor_expr(ir, rest, -factor);
    bounds->high = bounds->high ? ir_min(ir, bounds->high, high) : high;
  }
}

value_bounds bounds_of_piece(loop_model *model, isl_basic_set *values) {
  value_bounds bounds = {0};
  test_list tests = tests_of(model, values);
  list_each (test, tests) {
    tighten(model->ir, &bounds, test->factor, test->rest);
    if (test->equality)
      tighten(model->ir, &bounds, -test->factor, ir_scale(model->ir, test->rest, -1));
  }
  return bounds.low && bounds.high ? bounds : (value_bounds){0};
}

static value_bounds where_it_exists(ir_context *ir, ir_expr *exists, ir_expr *low, ir_expr *high) {
  ir_expr *zero = ir_number(ir, 0);
  return (value_bounds){exists, ir_select(ir, exists, low, zero),
                        ir_select(ir, exists, high, zero)};
}

/* Without the select that makes it 0 where it does not exist. */
static ir_expr *bare(const value_bounds *bounds, ir_expr *end) {
  bool wrapped = end->op == IR_SELECT && end->operands[0] == bounds->exists;
  return wrapped ? end->operands[1] : end;
}

/* The lesser or greater of two, decided now if they differ by a constant. */
static ir_expr *extreme(ir_context *ir, ir_op op, ir_expr *a, ir_expr *b) {
  poly difference = poly_of(ir, ir_sub(ir, a, b));
  if (!poly_is_constant(difference))
    return ir_binary(ir, op, a, b);
  return (poly_constant(difference) < 0) == (op == IR_MIN) ? a : b;
}

ir_expr *bounds_count(ir_context *ir, value_bounds bounds) {
  return ir_offset(ir, ir_sub(ir, bare(&bounds, bounds.high), bare(&bounds, bounds.low)), 1);
}

value_bounds bounds_join(ir_context *ir, value_bounds a, value_bounds b) {
  if (!a.low || !b.low)
    return (value_bounds){0};
  ir_expr *low = extreme(ir, IR_MIN, bare(&a, a.low), bare(&b, b.low));
  ir_expr *high = extreme(ir, IR_MAX, bare(&a, a.high), bare(&b, b.high));
  if (a.exists == b.exists)
    return where_it_exists(ir, a.exists, low, high);
  return (value_bounds){
      ir_or(ir, a.exists, b.exists),
      ir_select(ir, a.exists, ir_select(ir, b.exists, low, a.low), b.low),
      ir_select(ir, a.exists, ir_select(ir, b.exists, high, a.high), b.high),
  };
}

value_bounds bounds_of_set(loop_model *model, isl_set *values) {
  ir_context *ir = model->ir;
  values = isl_set_coalesce(isl_set_remove_divs(values));
  isl_basic_set_list *pieces = isl_set_get_basic_set_list(values);
  value_bounds all = {ir_truth(ir, false), ir_number(ir, 0), ir_number(ir, 0)};
  for (int i = 0; i < isl_basic_set_list_size(pieces); i++) {
    isl_basic_set *piece = isl_basic_set_remove_redundancies(isl_basic_set_list_get_at(pieces, i));
    value_bounds bounds = bounds_of_piece(model, piece);
    isl_basic_set *possible = isl_basic_set_remove_divs(isl_basic_set_params(piece));
    ir_expr *exists = bounds_condition(model, isl_set_from_basic_set(possible));
    if (bounds.low)
      bounds = where_it_exists(ir, exists, bounds.low, bounds.high);
    all = bounds_join(ir, all, bounds);
  }
  isl_basic_set_list_free(pieces);
  isl_set_free(values);
  return all;
}

/* An index as a fixed part plus, for each group, a fixed factor times an affine sum. */
typedef struct {
  ir_expr *factor;
  poly sum;
  bool is_quotient;
} term_group;

typedef struct {
  LIST(term_group) groups;
  poly fixed;
} grouping;

static void add_to_group(loop_model *model, grouping *all, poly factor, poly_term varying) {
  ir_context *ir = model->ir;
  varying.coefficient = poly_content(factor) * (factor.terms.items[0].coefficient < 0 ? -1 : 1);
  ir_expr *key = poly_expr(ir, poly_divide(ir, factor, varying.coefficient));
  int at = 0;
  while (at < all->groups.count && all->groups.items[at].factor != key)
    at++;
  if (at == all->groups.count)
    list_push(model->memory, all->groups, (term_group){.factor = key});
  all->groups.items[at].sum = poly_add(ir, all->groups.items[at].sum, poly_of_term(ir, varying), 1);
}

/* With `whole_factors`, `(m - 1) * i + j` is read as rows of m - 1; else as `m * i + (j - i)`. */
static grouping group_terms(loop_model *model, poly p, bool whole_factors) {
  ir_context *ir = model->ir;
  grouping all = {0};
  while (p.terms.count > 0) {
    poly_term first = p.terms.items[0];
    poly_term fixed;
    poly_term varying;
    nest_split_term(model->nest, &first, &fixed, &varying);
    poly factor = {0};
    poly rest = {0};
    if (whole_factors && varying.degree == 1)
      poly_split(ir, p, varying.atoms[0], &factor, &rest);
    if (factor.terms.count == 0 || !nest_is_fixed(model->nest, poly_expr(ir, factor))) {
      factor = poly_of_term(ir, fixed);
      rest = p;
      rest.terms.items++;
      rest.terms.count--;
    }
    if (varying.degree == 0)
      all.fixed = poly_add(ir, all.fixed, factor, 1);
    else
      add_to_group(model, &all, factor, varying);
    p = rest;
  }
  return all;
}

/* Stencils ask for the same sums over the same domain again and again. */
static value_bounds bounds_of_sum(loop_model *model, isl_set *domain, ir_expr *sum) {
  table *of_domain = table_get(&model->bounds, domain);
  if (!of_domain) {
    of_domain = arena_new(model->memory, table);
    *of_domain = table_create(model->memory);
    table_put(&model->bounds, model_keep_set(model, isl_set_copy(domain)), of_domain);
  }
  value_bounds *known = table_get(of_domain, sum);
  if (known)
    return *known;
  value_bounds bounds = bounds_of_set(model, isl_map_range(affine_relation(model, domain, sum)));
  if (!model_failed(model))
    table_put(of_domain, sum, arena_copy(model->memory, &bounds, sizeof bounds));
  return bounds;
}

/* A quotient that isl cannot express still rises with its dividend. */
static bool is_steep_quotient(loop_model *model, isl_set *domain, ir_expr *e) {
  if ((e->op != IR_DIV && e->op != IR_FLOOR_DIV) || !nest_is_tame(model->nest, e) ||
      interval_of(&model->intervals, e->operands[1]).low < 1)
    return false;
  isl_pw_aff *value = affine_value(model, domain, e);
  isl_pw_aff_free(value);
  return !value;
}

static value_bounds bounds_of_quotient(loop_model *model, isl_set *domain, const ir_expr *e) {
  value_bounds bounds = bounds_of_index(model, domain, e->operands[0]);
  if (bounds.low) {
    bounds.low = ir_binary(model->ir, e->op, bare(&bounds, bounds.low), e->operands[1]);
    bounds.high = ir_binary(model->ir, e->op, bare(&bounds, bounds.high), e->operands[1]);
  }
  return bounds;
}

/* Gives each such quotient a group of its own. */
static grouping with_quotients_apart(loop_model *model, isl_set *domain, const grouping *all) {
  grouping apart = {.fixed = all->fixed};
  list_each (group, all->groups) {
    term_group rest = *group;
    list_each (term, group->sum.terms) {
      if (term->degree != 1 || !is_steep_quotient(model, domain, term->atoms[0]))
        continue;
      term_group own = {ir_scale(model->ir, group->factor, term->coefficient),
                        poly_of(model->ir, term->atoms[0]), .is_quotient = true};
      list_push(model->memory, apart.groups, own);
      rest.sum = poly_add(model->ir, rest.sum, poly_of_term(model->ir, *term), -1);
    }
    if (rest.sum.terms.count > 0)
      list_push(model->memory, apart.groups, rest);
  }
  return apart;
}

/* Bounds that leave out `exists`. */
static value_bounds bounds_of_groups(loop_model *model, isl_set *domain, const grouping *all) {
  ir_context *ir = model->ir;
  value_bounds bounds = {.low = ir_number(ir, 0), .high = ir_number(ir, 0)};
  grouping apart = with_quotients_apart(model, domain, all);
  list_each (group, apart.groups) {
    int64_t content = poly_content(group->sum);
    ir_expr *sum = poly_expr(ir, poly_divide(ir, group->sum, content));
    value_bounds part = group->is_quotient ? bounds_of_quotient(model, domain, sum)
                                           : bounds_of_sum(model, domain, sum);
    if (!part.low)
      return part;
    ir_expr *factor = ir_scale(ir, group->factor, content);
    ir_expr *from = ir_mul(ir, bare(&part, part.low), factor);
    ir_expr *to = ir_mul(ir, bare(&part, part.high), factor);
    bool positive = factor->op == IR_CONSTANT && factor->integer > 0;
    bounds.low = ir_add(ir, bounds.low, positive ? from : ir_min(ir, from, to));
    bounds.high = ir_add(ir, bounds.high, positive ? to : ir_max(ir, from, to));
  }
  ir_expr *start = poly_expr(ir, all->fixed);
  return (value_bounds){.low = ir_add(ir, bounds.low, start),
                        .high = ir_add(ir, bounds.high, start)};
}

static bool has_compound_factor(const grouping *all) {
  list_each (group, all->groups)
    if (group->factor->op == IR_ADD)
      return true;
  return false;
}

value_bounds bounds_of_index(loop_model *model, isl_set *domain, ir_expr *index) {
  ir_context *ir = model->ir;
  ir_expr *exists = bounds_of_sum(model, domain, ir_number(ir, 0)).exists;
  grouping rows = group_terms(model, poly_of(ir, index), true);
  value_bounds bounds = bounds_of_groups(model, domain, &rows);
  if (!exists || !bounds.low)
    return (value_bounds){0};
  /* Either reading may be the tighter one. */
  if (has_compound_factor(&rows)) {
    grouping products = group_terms(model, poly_of(ir, index), false);
    value_bounds other = bounds_of_groups(model, domain, &products);
    bounds.low = other.low ? ir_max(ir, bounds.low, other.low) : bounds.low;
    bounds.high = other.low ? ir_min(ir, bounds.high, other.high) : bounds.high;
  }
  return where_it_exists(ir, exists, bounds.low, bounds.high);
}
