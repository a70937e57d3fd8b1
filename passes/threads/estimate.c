/* Each loop is taken to do in every iteration what it does in its middle one. */
#include "passes/threads/estimate.h"

#include "passes/threads/threads.h"

enum {
  SCALAR_WORK = 6,
  DIVISION_WORK = 6,
  CALL_WORK = 40 * SCALAR_WORK,
  LEAST_STEPS = 3,
  UNKNOWN_TRIPS = 32
};

typedef struct {
  ir_context *ir;
  ir_rewriter middle; /* a variable that cannot be known beforehand becomes undefined */
  table paced_steps;  /* by a wavefront's counter: the trips of the loop that waits for it */
  const ir_stmt *outermost;
  loop_estimate own;
  loop_estimate inner;
} estimator;

/* Where a block stands. */
typedef struct {
  const ir_stmt *loop;
  ir_expr *trips;
  bool in_vector;
} surroundings;

ir_expr *quotient_up(ir_context *ir, ir_expr *amount, ir_expr *divisor) {
  return ir_binary(ir, IR_FLOOR_DIV, ir_add(ir, amount, ir_offset(ir, divisor, -1)), divisor);
}

int64_t loop_grain(const ir_stmt *loop) {
  int64_t copies = loop->plan.copies > 1 ? loop->plan.copies : 1;
  return loop->plan.vector ? copies * VECTOR_GRAIN : copies;
}

static bool could_fault(const ir_expr *part) {
  bool divides = part->op == IR_DIV || part->op == IR_REM || part->op == IR_FLOOR_DIV;
  if (!divides)
    return part->op == IR_LOAD || part->op == IR_CALL;
  const ir_expr *divisor = part->operands[1];
  return part->op != IR_FLOOR_DIV && !(divisor->op == IR_CONSTANT && divisor->integer > 0);
}

/* The value in the middle iteration, or null. */
static ir_expr *known_value(estimator *e, ir_expr *value) {
  if (value->type.kind == IR_FLOAT || value->type.kind == IR_OPAQUE)
    return NULL;
  value = ir_rewrite(&e->middle, value);
  ir_expr_list parts = ir_parts(e->ir, value);
  list_each (part, parts)
    if ((*part)->op == IR_UNDEFINED || could_fault(*part))
      return NULL;
  return value;
}

static void bind(estimator *e, ir_var *var, ir_expr *value) {
  ir_rewriter_bind(&e->middle, var, value ? value : ir_undefined(e->ir, var->type));
}

static int64_t work_of_part(const ir_expr *part, bool in_vector) {
  bool on_data = part->operand_count > 0 && part->type.kind != IR_POINTER &&
                 !ir_same_type(part->type, ir_index());
  if (part->op == IR_CALL && part->callee->builtin == IR_BUILTIN_NONE)
    return part->callee->effect == IR_EFFECT_ANY ? 0 : CALL_WORK;
  bool is_slow =
      part->op == IR_DIV || (part->op == IR_CALL && part->callee->builtin == IR_BUILTIN_SQRT);
  int64_t work = !on_data && part->op != IR_LOAD ? 0 : is_slow ? DIVISION_WORK : 1;
  return in_vector ? work : work * SCALAR_WORK;
}

static ir_expr *work_of_block(estimator *e, const ir_block *block, surroundings around);

static void note_planned_loop(estimator *e, const ir_stmt *loop, ir_expr *trips, ir_expr *work) {
  ir_context *ir = e->ir;
  ir_expr *breadth = quotient_up(ir, trips, ir_number(ir, loop_grain(loop)));
  /* Each iteration of a wavefront starts a step or two after the one before it, so it has room for
     half as many threads as it has steps. */
  ir_expr *steps = table_get(&e->paced_steps, loop->var);
  if (steps)
    breadth = ir_select(ir, ir_lt(ir, steps, ir_number(ir, LEAST_STEPS)), ir_number(ir, 1),
                        ir_min(ir, breadth, ir_scale(ir, steps, EVEN_SHARE / 2)));
  if (loop == e->outermost) {
    e->own = (loop_estimate){work, breadth};
  } else if (e->inner.work) {
    ir_expr *is_more = ir_le(ir, e->inner.work, work);
    e->inner = (loop_estimate){ir_select(ir, is_more, work, e->inner.work),
                               ir_select(ir, is_more, breadth, e->inner.breadth)};
  } else {
    e->inner = (loop_estimate){work, breadth};
  }
}

static ir_expr *work_of_loop(estimator *e, const ir_stmt *loop, bool in_vector) {
  ir_context *ir = e->ir;
  ir_expr *lower = loop->kind == IR_FOR ? known_value(e, loop->lower) : NULL;
  ir_expr *upper = lower ? known_value(e, loop->upper) : NULL;
  ir_expr *trips = ir_number(ir, UNKNOWN_TRIPS), *middle = NULL;
  if (upper) {
    ir_expr *span = ir_max(ir, ir_sub(ir, upper, lower), ir_number(ir, 0));
    trips = quotient_up(ir, span, ir_number(ir, loop->step));
    /* Rounding down passes over a last tile, which may be all but empty. */
    ir_expr *half = ir_binary(ir, IR_FLOOR_DIV, ir_offset(ir, trips, -1), ir_number(ir, 2));
    middle = ir_add(ir, lower, ir_scale(ir, half, loop->step));
  }
  if (loop->var)
    bind(e, loop->var, middle);
  surroundings inside = {loop, trips, in_vector || loop->plan.vector};
  ir_expr *work = ir_mul(ir, trips, work_of_block(e, &loop->body, inside));
  if (loop->plan.threads != IR_ALONE)
    note_planned_loop(e, loop, trips, work);
  return work;
}

static void note_wait(estimator *e, const ir_expr *call, surroundings around) {
  bool waits = call->op == IR_CALL && call->callee->builtin == IR_BUILTIN_AWAIT;
  if (waits && around.loop && around.loop->var != call->operands[0]->var)
    table_put(&e->paced_steps, call->operands[0]->var, around.trips);
}

static ir_expr *work_of_block(estimator *e, const ir_block *block, surroundings around) {
  ir_context *ir = e->ir;
  table seen = table_create(ir_arena(ir));
  ir_expr_list parts = {0};
  ir_expr *work = ir_number(ir, 0);
  int64_t own = 0;
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    ir_collect(statement->value, &seen, &parts);
    if (statement->kind == IR_FOR || statement->kind == IR_LOOP) {
      work = ir_add(ir, work, work_of_loop(e, statement, around.in_vector));
    } else if (statement->kind == IR_IF) {
      ir_expr *taken = work_of_block(e, &statement->body, around);
      /* Of a tile's two forms, the second is the usual one. */
      if (statement->otherwise.count > 0)
        taken = work_of_block(e, &statement->otherwise, around);
      work = ir_add(ir, work, taken);
    } else if (statement->kind == IR_ASSIGN) {
      bind(e, statement->var, known_value(e, statement->value));
    } else if (statement->kind == IR_EVAL) {
      note_wait(e, statement->value, around);
    } else {
      own += around.in_vector ? 1 : SCALAR_WORK;
    }
  }
  list_each (part, parts)
    own += work_of_part(*part, around.in_vector);
  return ir_offset(ir, work, own);
}

static estimator new_estimator(ir_context *ir, const ir_block *block) {
  estimator e = {
      .ir = ir, .middle = ir_rewriter_create(ir), .paced_steps = table_create(ir_arena(ir))};
  ir_block all = ir_all_stmts(ir, block);
  list_each (statement, all)
    if ((*statement)->var && (*statement)->kind != IR_DECLARE)
      bind(&e, (*statement)->var, NULL);
  table_put(&e.middle.done, threads_at_hand(ir), ir_number(ir, 1));
  return e;
}

loop_estimate estimate_loop(ir_context *ir, ir_stmt *loop, loop_estimate *inner) {
  estimator e = new_estimator(ir, &loop->body);
  e.outermost = loop;
  work_of_loop(&e, loop, false);
  *inner = e.inner;
  return e.own;
}

ir_expr *estimate_work(ir_context *ir, const ir_block *block) {
  estimator e = new_estimator(ir, block);
  return work_of_block(&e, block, (surroundings){0});
}
