/* Polynomials over index expressions. */
#include "passes/algebra/poly.h"

#include "passes/ir/build.h"
#include "passes/ir/walk.h"
#include "passes/support/table.h"

static const poly too_large = {.too_large = true};

int64_t greatest_common_divisor(int64_t a, int64_t b) {
  while (b != 0) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a < 0 ? -a : a;
}

int64_t floor_quotient(int64_t dividend, int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0);
}

static int compare_atoms(const poly_term *a, const poly_term *b) {
  if (a->degree != b->degree)
    return b->degree - a->degree;
  for (int i = 0; i < a->degree; i++)
    if (a->atoms[i] != b->atoms[i])
      return a->atoms[i]->id - b->atoms[i]->id;
  return 0;
}

bool poly_same_atoms(const poly_term *a, const poly_term *b) {
  return compare_atoms(a, b) == 0;
}

poly poly_of_term(ir_context *ir, poly_term term) {
  poly p = {0};
  if (term.coefficient == INT64_MIN)
    return too_large;
  if (term.coefficient != 0) {
    p.terms.items = arena_copy(ir_arena(ir), &term, sizeof term);
    p.terms.count = p.terms.capacity = 1;
  }
  return p;
}

poly poly_number(ir_context *ir, int64_t value) {
  return poly_of_term(ir, (poly_term){.coefficient = value});
}

poly poly_add(ir_context *ir, poly a, poly b, int64_t factor) {
  int most = a.terms.count + b.terms.count;
  if (a.too_large || b.too_large || most > POLY_MAX_TERMS)
    return too_large;
  poly sum = {.terms = {arena_array(ir_arena(ir), poly_term, most), 0, most}};
  for (int i = 0, j = 0; i < a.terms.count || j < b.terms.count;) {
    int order = i == a.terms.count   ? 1
                : j == b.terms.count ? -1
                                     : compare_atoms(&a.terms.items[i], &b.terms.items[j]);
    poly_term term = order <= 0 ? a.terms.items[i] : b.terms.items[j];
    int64_t left = order <= 0 ? a.terms.items[i++].coefficient : 0;
    int64_t right = order >= 0 ? b.terms.items[j++].coefficient : 0;
    if (__builtin_mul_overflow(right, factor, &right) ||
        __builtin_add_overflow(left, right, &term.coefficient) || term.coefficient == INT64_MIN)
      return too_large;
    if (term.coefficient != 0)
      sum.terms.items[sum.terms.count++] = term;
  }
  return sum;
}

poly poly_scale(ir_context *ir, poly p, int64_t factor) {
  return poly_add(ir, (poly){0}, p, factor);
}

poly poly_divide(ir_context *ir, poly p, int64_t divisor) {
  poly quotient = poly_scale(ir, p, 1);
  list_each (term, quotient.terms)
    term->coefficient /= divisor;
  return quotient;
}

static poly multiply_terms(ir_context *ir, const poly_term *a, const poly_term *b) {
  poly_term product = {0};
  if (a->degree + b->degree > POLY_MAX_DEGREE ||
      __builtin_mul_overflow(a->coefficient, b->coefficient, &product.coefficient))
    return too_large;
  for (int i = 0, j = 0; i < a->degree || j < b->degree;) {
    bool from_a = j == b->degree || (i < a->degree && a->atoms[i]->id <= b->atoms[j]->id);
    product.atoms[product.degree++] = from_a ? a->atoms[i++] : b->atoms[j++];
  }
  return poly_of_term(ir, product);
}

poly poly_mul(ir_context *ir, poly a, poly b) {
  if (a.too_large || b.too_large || a.terms.count * b.terms.count > POLY_MAX_TERMS)
    return too_large;
  poly product = {0};
  list_each (left, a.terms)
    list_each (right, b.terms)
      product = poly_add(ir, product, multiply_terms(ir, left, right), 1);
  return product;
}

static poly read_poly(ir_context *ir, table *known, ir_expr *e);

static poly read_operation(ir_context *ir, table *known, ir_expr *e) {
  if (e->op == IR_CONSTANT && e->type.kind != IR_POINTER)
    return poly_number(ir, e->integer);
  if (e->op == IR_NEG)
    return poly_scale(ir, read_poly(ir, known, e->operands[0]), -1);
  bool arithmetic = e->op == IR_ADD || e->op == IR_SUB || e->op == IR_MUL;
  if (!arithmetic || e->operands[1]->type.kind == IR_POINTER)
    return too_large;
  poly a = read_poly(ir, known, e->operands[0]);
  poly b = read_poly(ir, known, e->operands[1]);
  return e->op == IR_MUL ? poly_mul(ir, a, b) : poly_add(ir, a, b, e->op == IR_ADD ? 1 : -1);
}

static poly read_poly(ir_context *ir, table *known, ir_expr *e) {
  const poly *seen = table_get(known, e);
  if (seen)
    return *seen;
  poly p = read_operation(ir, known, e);
  if (p.too_large)
    p = poly_of_term(ir, (poly_term){.coefficient = 1, .degree = 1, .atoms = {e}});
  table_put(known, e, arena_copy(known->memory, &p, sizeof p));
  return p;
}

poly poly_of(ir_context *ir, ir_expr *e) {
  arena *scratch = arena_create();
  table known = table_create(scratch);
  poly p = read_poly(ir, &known, e);
  arena_destroy(scratch);
  return p;
}

ir_expr *poly_base(poly p) {
  list_each (term, p.terms)
    if (term->degree == 1 && term->atoms[0]->type.kind == IR_POINTER)
      return term->atoms[0];
  return NULL;
}

static ir_expr *term_expr(ir_context *ir, const poly_term *term) {
  ir_expr *product = ir_number(ir, 1);
  for (int i = 0; i < term->degree; i++)
    product = ir_binary_no_wrap(ir, IR_MUL, product, term->atoms[i]);
  return ir_binary_no_wrap(ir, IR_MUL, product, ir_number(ir, term->coefficient));
}

ir_expr *poly_expr(ir_context *ir, poly p) {
  ir_expr *base = poly_base(p);
  ir_expr *sum = ir_number(ir, 0);
  list_each (term, p.terms)
    if (term->degree != 1 || term->atoms[0] != base)
      sum = ir_binary_no_wrap(ir, IR_ADD, sum, term_expr(ir, term));
  return base ? ir_add(ir, base, sum) : sum;
}

ir_expr *poly_canonical(ir_context *ir, ir_expr *e) {
  return poly_expr(ir, poly_of(ir, e));
}

int64_t poly_constant(poly p) {
  return p.terms.count > 0 && list_last(p.terms).degree == 0 ? list_last(p.terms).coefficient : 0;
}

bool poly_is_constant(poly p) {
  return !p.too_large && (p.terms.count == 0 || p.terms.items[0].degree == 0);
}

int64_t poly_content(poly p) {
  int64_t content = 0;
  list_each (term, p.terms)
    content = greatest_common_divisor(content, term->coefficient);
  return content;
}

bool poly_remove_atoms(const poly_term *term, const poly_term *divisor, poly_term *quotient) {
  *quotient = (poly_term){.coefficient = term->coefficient};
  int matched = 0;
  for (int i = 0; i < term->degree; i++) {
    if (matched < divisor->degree && term->atoms[i] == divisor->atoms[matched])
      matched++;
    else
      quotient->atoms[quotient->degree++] = term->atoms[i];
  }
  return matched == divisor->degree;
}

void poly_split(ir_context *ir, poly p, ir_expr *atom, poly *factor, poly *rest) {
  const poly_term divisor = {.degree = 1, .atoms = {atom}};
  *factor = *rest = (poly){0};
  list_each (term, p.terms) {
    poly_term quotient;
    if (poly_remove_atoms(term, &divisor, &quotient))
      *factor = poly_add(ir, *factor, poly_of_term(ir, quotient), 1);
    else
      *rest = poly_add(ir, *rest, poly_of_term(ir, *term), 1);
  }
}

bool poly_steps_evenly(ir_context *ir, ir_expr *e, ir_var *counter, int64_t *step) {
  poly factor;
  poly rest;
  poly_split(ir, poly_of(ir, e), ir_use(ir, counter), &factor, &rest);
  *step = poly_constant(factor);
  return poly_is_constant(factor) && !ir_mentions(poly_expr(ir, rest), counter);
}
