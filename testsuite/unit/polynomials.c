/* Polynomials and intervals, against direct evaluation of seeded random expressions. */
#include "passes/algebra/interval.h"
#include "passes/algebra/poly.h"
#include "passes/ir/build.h"
#include "passes/ir/walk.h"
#include "testsuite/lib/check.h"

enum {
  VARIABLES = 3,
  TRIALS = 2000,
  DEPTH = 4
};

static uint64_t seed = 1;

static int random_below(int limit) {
  seed = seed * UINT64_C(6364136223846793005) + 1;
  return (int)((seed >> 33) % (uint64_t)limit);
}

static ir_expr *random_index(ir_context *ir, ir_var **vars, int depth) {
  static const ir_op operations[] = {IR_ADD, IR_SUB, IR_MUL, IR_MIN,
                                     IR_MAX, IR_DIV, IR_REM, IR_FLOOR_DIV};
  if (depth == 0)
    return random_below(3) ? ir_use(ir, vars[random_below(VARIABLES)])
                           : ir_number(ir, random_below(19) - 9);
  ir_op op = operations[random_below(COUNT_OF(operations))];
  ir_expr *left = random_index(ir, vars, depth - 1);
  bool divides = op >= IR_DIV && op <= IR_FLOOR_DIV;
  return ir_binary(ir, op, left,
                   divides ? ir_number(ir, 1 + random_below(7))
                           : random_index(ir, vars, depth - 1));
}

static void keep_their_value(void) {
  ir_context *ir = ir_context_create(64);
  ir_var *vars[VARIABLES];
  for (int v = 0; v < VARIABLES; v++)
    vars[v] = ir_new_var(ir, "x", ir_index());
  for (int trial = 0; trial < TRIALS; trial++) {
    ir_rewriter values = ir_rewriter_create(ir);
    table known = table_create(ir_arena(ir));
    for (int v = 0; v < VARIABLES; v++) {
      int value = random_below(21) - 10;
      ir_rewriter_bind(&values, vars[v], ir_number(ir, value));
      interval_declare(&known, ir_use(ir, vars[v]),
                       (interval){value - random_below(3), value + random_below(3)});
    }
    ir_expr *e = random_index(ir, vars, DEPTH);
    const ir_expr *value = ir_rewrite(&values, e);
    CHECK(value->op == IR_CONSTANT);
    CHECK(ir_rewrite(&values, poly_canonical(ir, e)) == value);
    CHECK(interval_within((interval){value->integer, value->integer}, interval_of(&known, e)));
  }
  ir_context_destroy(ir);
}

static void equal_ones_are_one_expression(void) {
  ir_context *ir = ir_context_create(64);
  ir_expr *x = ir_use(ir, ir_new_var(ir, "x", ir_index()));
  ir_expr *y = ir_use(ir, ir_new_var(ir, "y", ir_index()));
  ir_expr *product = ir_mul(ir, ir_add(ir, x, y), ir_sub(ir, x, y));
  ir_expr *squares = ir_sub(ir, ir_mul(ir, x, x), ir_mul(ir, y, y));
  CHECK(poly_canonical(ir, product) == poly_canonical(ir, squares));
  ir_context_destroy(ir);
}

static void overflow_is_not_wrapped(void) {
  ir_context *ir = ir_context_create(64);
  ir_expr *x = ir_use(ir, ir_new_var(ir, "x", ir_index()));
  ir_expr *huge = ir_scale(ir, ir_scale(ir, x, INT64_C(1) << 40), INT64_C(1) << 40);
  CHECK(poly_canonical(ir, huge) == huge);
  table known = table_create(ir_arena(ir));
  interval_declare(&known, x, (interval){1, 2});
  CHECK(interval_is_everything(interval_of(&known, huge)));
  ir_context_destroy(ir);
}

int main(void) {
  RUN(keep_their_value);
  RUN(equal_ones_are_one_expression);
  RUN(overflow_is_not_wrapped);
  return check_status();
}
