/* Index arithmetic as polynomials. An atom is any part that is not a sum, product or constant.
   An address is a polynomial with one pointer among its atoms. */
#ifndef PASSES_ALGEBRA_POLY_H
#define PASSES_ALGEBRA_POLY_H

#include "passes/ir/ir.h"

enum {
  POLY_MAX_DEGREE = 6,
  POLY_MAX_TERMS = 200
};

typedef struct {
  int64_t coefficient;
  int degree;
  ir_expr *atoms[POLY_MAX_DEGREE]; /* by increasing id */
} poly_term;

/* Terms are non-zero and sorted, highest degree first. All zeros is the polynomial 0. */
typedef struct {
  LIST(poly_term) terms;
  bool too_large; /* a limit was passed, and the terms mean nothing */
} poly;

/* Of an index or a pointer. A part that would pass a limit stays an atom. */
poly poly_of(ir_context *ir, ir_expr *e);
poly poly_of_term(ir_context *ir, poly_term term);
poly poly_number(ir_context *ir, int64_t value);

/* Equal polynomials give the same expression. */
ir_expr *poly_expr(ir_context *ir, poly p);
ir_expr *poly_canonical(ir_context *ir, ir_expr *e);

/* `a + factor * b` */
poly poly_add(ir_context *ir, poly a, poly b, int64_t factor);
poly poly_mul(ir_context *ir, poly a, poly b);
poly poly_scale(ir_context *ir, poly p, int64_t factor);

/* Every coefficient must be a multiple of `divisor`. */
poly poly_divide(ir_context *ir, poly p, int64_t divisor);

int64_t poly_constant(poly p);
bool poly_is_constant(poly p);

/* The greatest common divisor of the coefficients; 0 for the polynomial 0. */
int64_t poly_content(poly p);

/* The pointer that an address is counted from, or null. */
ir_expr *poly_base(poly p);

bool poly_same_atoms(const poly_term *a, const poly_term *b);

/* Whether `term` has all the atoms of `divisor`; if so, `quotient` is `term` without them. */
bool poly_remove_atoms(const poly_term *term, const poly_term *divisor, poly_term *quotient);

/* Splits `p` into `*factor * atom + *rest`. */
void poly_split(ir_context *ir, poly p, ir_expr *atom, poly *factor, poly *rest);

/* Whether `e` changes by a constant with each step of `counter`; if so, that is `*step`. */
bool poly_steps_evenly(ir_context *ir, ir_expr *e, ir_var *counter, int64_t *step);

int64_t greatest_common_divisor(int64_t a, int64_t b);

/* Rounds down. The divisor is positive. */
int64_t floor_quotient(int64_t dividend, int64_t divisor);

#endif
