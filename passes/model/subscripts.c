/* Recovers rows and columns from flat byte offsets: `(i - 1) * m + j` is row i - 1, column j.
   Any choice of strides is right, since the subscripts always add up to the offset and the guard
   tests that no two of them meet. A good choice is one that passes that test. */
#include "passes/ir/build.h"
#include "passes/model/bounds.h"
#include "passes/model/parts.h"
#include "passes/model/sample.h"
#include "passes/nest/facts.h"

/* A constant is taken for a row length if it is at least this long, and this much above the
   next shorter one. */
enum {
  LEAST_ROW = 8,
  LEAST_ROW_RATIO = 4,
  SAMPLE_COUNT = 100,
  SAMPLE_ROW = 20000,
  MAX_RANK = 6
};

typedef struct {
  poly length; /* in elements */

  int uses;
  int depth; /* of the outermost counter that it multiplies */
} stride;

typedef LIST(stride) stride_list;
typedef LIST(poly) poly_list;

static int64_t element_bytes(loop_model *model, const model_array *array) {
  int64_t unit = 0;
  list_each (access, array->accesses) {
    unit = greatest_common_divisor(unit, ir_type_bytes((*access)->type));
    unit = greatest_common_divisor(unit, poly_content(poly_of(model->ir, (*access)->offset)));
  }
  return unit > 0 ? unit : 1;
}

static void count_use(loop_model *model, stride_list *strides, stride use) {
  list_each (known, *strides)
    if (poly_expr(model->ir, known->length) == poly_expr(model->ir, use.length)) {

      known->depth = use.depth < known->depth ? use.depth : known->depth;
      known->uses++;
      return;
    }
  list_push(model->memory, *strides, use);
}

/* Notes what each varying atom of `offset` is multiplied by. */
static void note_factors(loop_model *model, poly offset, stride_list *factors) {
  ir_context *ir = model->ir;
  for (int i = 0; i < offset.terms.count;) {
    poly_term fixed;
    poly_term varying;
    nest_split_term(model->nest, &offset.terms.items[i], &fixed, &varying);
    if (varying.degree != 1) {
      i++;
      continue;
    }
    poly factor;
    poly_split(ir, offset, varying.atoms[0], &factor, &offset);
    i = 0;
    if (!nest_is_fixed(model->nest, poly_expr(ir, factor)))
      continue;
    int64_t sign = factor.terms.items[0].coefficient < 0 ? -1 : 1;
    int64_t common = poly_is_constant(factor) ? 1 : poly_content(factor);
    int depth = nest_facts(model->nest, varying.atoms[0]).depth;
    count_use(model, factors, (stride){poly_divide(ir, factor, sign * common), 1, depth});
  }
}

/* Two lengths that can only be one row and a diagonal of it, or a small multiple. */
static bool are_rivals(const stride *a, const stride *b) {
  const poly_term *first = &a->length.terms.items[0];
  const poly_term *second = &b->length.terms.items[0];
  if (!poly_same_atoms(first, second))
    return false;
  return first->degree > 0 || (first->coefficient / LEAST_ROW_RATIO < second->coefficient &&
                               second->coefficient / LEAST_ROW_RATIO < first->coefficient);
}

static bool is_better(const stride *a, const stride *b) {
  return a->uses != b->uses ? a->uses > b->uses
                            : poly_constant(a->length) < poly_constant(b->length);
}

static bool is_longer(const stride *a, const stride *b) {
  const poly_term *first = &a->length.terms.items[0];
  const poly_term *second = &b->length.terms.items[0];
  if (first->degree != second->degree)
    return first->degree > second->degree;
  return first->degree == 0 ? first->coefficient > second->coefficient : a->depth < b->depth;
}

/* A row of n structs of three fields is 3n units long. Returns that 3. */
static int64_t common_multiple(const poly_list *offsets, poly length) {
  const poly_term *lead = &length.terms.items[0];
  int64_t common = 0;
  list_each (offset, *offsets)
    list_each (term, offset->terms) {
      poly_term rest;
      if (poly_remove_atoms(term, lead, &rest))
        common = greatest_common_divisor(common, term->coefficient);
    }
  return lead->degree > 0 && common > 0 && common % lead->coefficient == 0
             ? common / lead->coefficient
             : 1;
}

/* The row lengths among the factors, longest first, and then 1. */
static stride_list choose_strides(loop_model *model, const poly_list *offsets,
                                  const stride_list *factors, bool constants) {
  stride_list chosen = {0};
  list_each (factor, *factors) {
    bool wanted = !poly_is_constant(factor->length) ||
                  (constants && poly_constant(factor->length) >= LEAST_ROW);
    list_each (other, *factors)
      wanted &= other == factor || !are_rivals(factor, other) || is_better(factor, other) ||
                (other > factor && !is_better(other, factor));
    if (!wanted || chosen.count == MAX_RANK - 1)
      continue;
    list_push(model->memory, chosen, *factor);
    for (int i = chosen.count - 1; i > 0 && is_longer(factor, &chosen.items[i - 1]); i--) {
      chosen.items[i] = chosen.items[i - 1];
      chosen.items[i - 1] = *factor;
    }
  }
  list_each (each, chosen)
    each->length = poly_scale(model->ir, each->length, common_multiple(offsets, each->length));
  list_push(model->memory, chosen, (stride){.length = poly_number(model->ir, 1)});
  return chosen;
}

/* The multiples of `length` in `*rest`, taken out of it. */
static poly take_multiples(ir_context *ir, poly *rest, poly length) {
  const poly_term *lead = &length.terms.items[0];
  poly quotient = {0};
  list_each (term, rest->terms) {
    poly_term part;
    if (!poly_remove_atoms(term, lead, &part) || (lead->degree == 0 && term->degree == 0))
      continue;
    int64_t half = lead->degree == 0 ? lead->coefficient / 2 : 0;
    part.coefficient =
        (part.coefficient + (part.coefficient < 0 ? -half : half)) / lead->coefficient;
    quotient = poly_add(ir, quotient, poly_of_term(ir, part), 1);
  }
  *rest = poly_add(ir, *rest, poly_mul(ir, quotient, length), -1);
  return quotient;
}

static bool has_multiple_of(poly offset, const stride *length) {
  list_each (term, offset.terms) {
    poly_term rest;
    if (poly_remove_atoms(term, &length->length.terms.items[0], &rest))
      return true;
  }
  return false;
}

/* Whether one access steps by both, which two names for one row length never do. */
static bool are_used_together(loop_model *model, const model_array *array, const stride *a,
                              const stride *b) {
  list_each (access, array->accesses) {
    poly offset = poly_of(model->ir, (*access)->offset);
    if (has_multiple_of(offset, a) && has_multiple_of(offset, b))
      return true;
  }
  return false;
}

/* Sizes at which a subscript that is not itself a row length stays well inside its row. */
static sample sample_for(loop_model *model, const model_array *array, const stride_list *strides) {
  int64_t count = SAMPLE_COUNT;
  list_each (each, *strides)
    if (poly_is_constant(each->length) && poly_constant(each->length) >= LEAST_ROW &&
        poly_constant(each->length) / 2 < count)
      count = poly_constant(each->length) / 2;
  sample at = sample_create(model->nest, count);
  int64_t inner = 1;
  for (int k = strides->count - 2; k >= 0; k--) {
    const stride *each = &strides->items[k];
    const poly_term *lead = &each->length.terms.items[0];
    /* A plane's size may be a parameter of its own, as that of a variable-length array is. */
    bool is_plane = lead->degree == 1 && inner > 1 && inner < INT64_MAX / 64 / SAMPLE_ROW &&
                    are_used_together(model, array, each, each + 1);
    inner = is_plane ? inner * 2 * SAMPLE_ROW : SAMPLE_ROW;
    for (int i = 0; i < lead->degree; i++)
      if (!table_get(&at.values, lead->atoms[i]))
        sample_set(&at, lead->atoms[i], inner);
    inner = sample_value(&at, poly_expr(model->ir, each->length));
  }
  return at;
}

/* `i * m + m - 1 - j` divides into row i + 1 and column -1 - j. Carries whole rows to or from
   each subscript until it lies in its row. */
static void carry_rows(loop_model *model, const stride_list *strides, sample *at, poly *digits) {
  ir_context *ir = model->ir;
  for (int k = strides->count - 1; k > 0; k--) {
    poly rest = strides->items[k - 1].length;
    poly width =
        k + 1 == strides->count ? rest : take_multiples(ir, &rest, strides->items[k].length);
    if (poly_is_constant(rest) && poly_is_constant(strides->items[k].length) &&
        k + 1 < strides->count) {
      int64_t inner = poly_constant(strides->items[k].length);
      width = poly_add(ir, width, poly_number(ir, poly_constant(rest) / inner), 1);
      rest = poly_number(ir, poly_constant(rest) % inner);
    }
    ir_expr *digit = poly_expr(ir, digits[k]);
    bool divides = k + 1 == strides->count || rest.terms.count == 0;
    int64_t room = divides && !width.too_large ? sample_value(at, poly_expr(ir, width)) : 0;
    if (room <= 0 || nest_facts(model->nest, digit).data)
      continue;
    int64_t carry = floor_quotient(sample_value(at, digit), room);
    digits[k] = poly_add(ir, digits[k], width, -carry);
    digits[k - 1] = poly_add(ir, digits[k - 1], poly_number(ir, carry), 1);
  }
}

static bool is_linear(loop_model *model, poly p) {
  list_each (term, p.terms) {
    poly_term fixed;
    poly_term varying;
    nest_split_term(model->nest, term, &fixed, &varying);
    if (varying.degree > 0 && term->degree > 1)
      return false;
  }
  return !p.too_large;
}

static bool split_offset(loop_model *model, model_access *access, const stride_list *strides,
                         int64_t unit, sample *at) {
  ir_context *ir = model->ir;
  poly rest = poly_divide(ir, poly_of(ir, access->offset), unit);
  poly digits[MAX_RANK];
  for (int k = 0; k + 1 < strides->count; k++)
    digits[k] = take_multiples(ir, &rest, strides->items[k].length);
  digits[strides->count - 1] = rest;
  for (int k = 0; k < strides->count; k++)
    if (!is_linear(model, digits[k]))
      return false;
  carry_rows(model, strides, at, digits);
  access->subscripts.count = 0;
  for (int k = 0; k < strides->count; k++) {
    if (digits[k].too_large)
      return false;
    list_push(model->memory, access->subscripts, poly_expr(ir, digits[k]));
  }
  return true;
}

static value_bounds subscript_bounds(loop_model *model, const model_array *array, int k) {
  value_bounds all = {0};
  list_each (access, array->accesses) {
    value_bounds own = bounds_of_index(model, (*access)->domain, (*access)->subscripts.items[k]);
    all = access == array->accesses.items ? own : bounds_join(model->ir, all, own);
  }
  return all;
}

static ir_expr *magnitude(ir_context *ir, ir_expr *index) {
  return ir_max(ir, index, ir_unary(ir, IR_NEG, index));
}

ir_expr *subscripts_overrun(loop_model *model, const model_array *array) {
  ir_context *ir = model->ir;
  int widest = 0;
  list_each (access, array->accesses)
    widest = ir_type_bytes((*access)->type) > widest ? ir_type_bytes((*access)->type) : widest;
  ir_expr *span = ir_number(ir, widest);
  ir_expr *overruns = ir_truth(ir, false);
  for (int k = array->strides.count - 1; k > 0; k--) {
    value_bounds bounds = subscript_bounds(model, array, k);
    if (!bounds.low)
      return NULL;
    ir_expr *steps = ir_sub(ir, bounds.high, bounds.low);
    span = ir_add(ir, span, ir_mul(ir, magnitude(ir, array->strides.items[k]), steps));
    ir_expr *too_long = ir_lt(ir, magnitude(ir, array->strides.items[k - 1]), span);
    overruns = ir_or(ir, overruns, ir_and(ir, bounds.exists, too_long));
  }
  return overruns;
}

static bool try_strides(loop_model *model, model_array *array, const stride_list *strides,
                        int64_t unit) {
  sample at = sample_for(model, array, strides);
  list_each (access, array->accesses)
    if (!split_offset(model, *access, strides, unit, &at))
      return false;

  list_each (each, *strides)
    list_push(model->memory, array->strides,
              poly_expr(model->ir, poly_scale(model->ir, each->length, unit)));
  /* A sliding window runs past its rows at any size, and the guard would always fail. */
  ir_expr *overruns = subscripts_overrun(model, array);
  return overruns && !sample_value(&at, overruns);
}

void subscripts_recover(loop_model *model, model_array *array) {
  int64_t unit = element_bytes(model, array);
  poly_list offsets = {0};
  stride_list factors = {0};
  list_each (access, array->accesses) {
    list_push(model->memory, offsets,
              poly_divide(model->ir, poly_of(model->ir, (*access)->offset), unit));
    note_factors(model, list_last(offsets), &factors);
  }
  /* With one factor there are no columns to tell from rows. */
  for (int constants = factors.count > 1; constants >= 0; constants--) {
    stride_list strides = choose_strides(model, &offsets, &factors, constants);
    if (try_strides(model, array, &strides, unit))
      return;
    array->strides.count = 0;
  }
  list_each (access, array->accesses)
    (*access)->subscripts.count = 0;
}
