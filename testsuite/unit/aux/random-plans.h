/* Seeded loop nests with legal plans for the vectoriser. Each iteration stores only to records of
   its own, and reads those and arrays that nothing writes. */
#ifndef STREAMCLK_TESTSUITE_RANDOM_PLANS_H
#define STREAMCLK_TESTSUITE_RANDOM_PLANS_H

#include "passes/ir/build.h"
#include "testsuite/lib/bits.h"

#include <string.h>

enum {
  INPUTS = 3,
  OUTPUTS = 2,
  ARRAY_BYTES = 1 << 16,
  /* After the arrays: a table of small numbers, then the results of reductions. */
  PLAN_DATA_BYTES = (INPUTS + OUTPUTS + 2) * ARRAY_BYTES,
  MAX_COLUMNS = 300, /* the vector loop's bound */
  MAX_ROWS = 5,
  MAX_PITCH = 12,
  MAX_TEMPORARIES = 8,
};

typedef struct {
  ir_expr *base;
  ir_type type;
  int fields; /* of an output's record; 0 for as many as the pitch says */
  bool reversed;
} plan_array;

typedef struct {
  ir_context *ir;
  uint64_t seed;
  plan_array arrays[INPUTS + OUTPUTS];
  ir_expr *memory, *columns, *rows, *pitch; /* parameters, after which comes the first column */
  ir_expr *i, *j, *k;
  ir_var *temporaries[MAX_TEMPORARIES];
  int temporary_count;
  ir_var *total;
  ir_op total_op;
  ir_type usual; /* most values have this type */
  int subscript_styles[2];
} planner;

static int pick(planner *p, int choices) {
  return (int)(next_random(&p->seed) % (uint32_t)choices);
}

static ir_type any_type(planner *p) {
  int bits = 8 << pick(p, 4);
  if (pick(p, 2))
    return ir_float(bits < 32 ? 32 : bits);
  return pick(p, 2) ? ir_signed(bits) : ir_unsigned(bits);
}

static ir_expr *small_number(planner *p, int least, int most) {
  return ir_number(p->ir, least + pick(p, most - least + 1));
}

static ir_expr *item(planner *p, int array, ir_expr *subscript) {
  const plan_array *a = &p->arrays[array];
  return ir_add(p->ir, a->base, ir_scale(p->ir, subscript, a->type.bits / 8));
}

static ir_expr *plan_load(planner *p, int array, ir_expr *address, ir_expr *guard) {
  ir_expr model = *ir_load(p->ir, p->arrays[array].type, address);
  model.access.alias_class = array + 1;
  model.guard = guard;
  return ir_make(p->ir, &model);
}

static ir_expr *wrapping_subscript(planner *p, ir_expr *near) {
  ir_context *ir = p->ir;
  ir_type type = pick(p, 2) ? ir_index() : pick(p, 2) ? ir_signed(32) : ir_unsigned(32);
  ir_expr *n = ir_convert(ir, type, p->columns);
  ir_expr *x = ir_offset(ir, ir_convert(ir, type, p->j), pick(p, 3) - 1);
  ir_expr *last = ir_offset(ir, n, -1);
  ir_expr *zero = ir_integer(ir, type, 0);
  ir_expr *choices[] = {
      ir_binary(ir, IR_REM, ir_add(ir, x, n), n),
      ir_max(ir, ir_min(ir, ir_convert(ir, type, near), last), zero),
      ir_select(ir, ir_lt(ir, x, n), ir_select(ir, ir_lt(ir, x, zero), last, x), zero),
      ir_binary(ir, IR_AND, x, ir_integer(ir, type, 63)),
  };
  ir_expr *subscript = ir_convert(ir, ir_index(), choices[pick(p, COUNT_OF(choices))]);
  return type.kind == IR_UNSIGNED
             ? ir_convert(ir, ir_index(), ir_convert(ir, ir_signed(32), subscript))
             : subscript;
}

static ir_expr *input_subscript(planner *p) {
  ir_context *ir = p->ir;
  ir_expr *along = ir_add(ir, p->k, small_number(p, -2, 3));
  ir_expr *near = ir_add(ir, p->j, along);
  ir_expr *table = ir_offset(ir, p->memory, (int64_t)(INPUTS + OUTPUTS) * ARRAY_BYTES);
  switch (pick(p, 3) ? p->subscript_styles[pick(p, 2)] : 0) {
  case 1:
    return ir_add(ir, p->i, along);
  case 2:
    return ir_sub(ir, p->columns, near);
  case 3:
    return ir_add(ir, ir_scale(ir, p->j, 2 + p->subscript_styles[0] % 3), along);
  case 4:
    return ir_add(ir, ir_mul(ir, p->j, p->pitch), along);
  case 5:
    return ir_binary(ir, pick(p, 2) ? IR_DIV : IR_FLOOR_DIV, near, ir_number(ir, 2 << pick(p, 2)));
  case 6:
    return ir_convert(ir, ir_index(), ir_load(ir, ir_unsigned(8), ir_add(ir, table, p->j)));
  case 7:
  case 8:
    return wrapping_subscript(p, near);
  case 9:
    return ir_add(ir, ir_scale(ir, p->j, 8), along);
  default:
    return ir_add(ir, ir_mul(ir, p->i, p->columns), near);
  }
}

static ir_expr *output_item(planner *p, int array, int field) {
  ir_context *ir = p->ir;
  const plan_array *a = &p->arrays[array];
  ir_expr *column = a->reversed ? ir_sub(ir, p->columns, p->j) : p->j;
  if (a->fields == 0)
    return item(p, array, ir_offset(ir, ir_mul(ir, column, p->pitch), field));
  ir_expr *record = ir_add(ir, ir_scale(ir, p->i, MAX_COLUMNS + 2), column);
  return item(p, array, ir_offset(ir, ir_scale(ir, record, a->fields), field % a->fields));
}

/* Floats are brought into range first, since C leaves the rest undefined. */
static ir_expr *as_type(planner *p, ir_type type, ir_expr *value) {
  if (value->type.kind == IR_FLOAT && type.kind != IR_FLOAT)
    value = ir_max(p->ir, ir_min(p->ir, value, ir_real(p->ir, value->type, 100)),
                   ir_real(p->ir, value->type, 0));
  return ir_convert(p->ir, type, value);
}

static ir_expr *any_value(planner *p, ir_type type, int depth);

static ir_expr *any_condition(planner *p, int depth) {
  ir_context *ir = p->ir;
  ir_op op = (ir_op)(IR_EQ + pick(p, 4));
  ir_type type = pick(p, 4) ? p->usual : any_type(p);
  switch (pick(p, 8)) {
  case 0:
    return ir_binary(ir, op, small_number(p, 0, 3), ir_add(ir, p->j, p->k));
  case 1:
    return ir_binary(ir, op, p->j, ir_sub(ir, p->columns, small_number(p, 0, 3)));
  case 2:
    return ir_binary(ir, op, p->i, small_number(p, 0, 2));
  case 3:
    return ir_binary(ir, pick(p, 2) ? IR_AND : IR_OR, ir_not(ir, any_condition(p, 0)),
                     any_condition(p, 0));
  default:
    return ir_binary(ir, pick(p, 4) ? IR_LT : op, any_value(p, type, depth), any_value(p, type, 0));
  }
}

static ir_expr *any_leaf(planner *p, ir_type type) {
  ir_context *ir = p->ir;
  int input = pick(p, INPUTS);
  int output = INPUTS + pick(p, OUTPUTS);
  switch (pick(p, 14)) {
  case 0:
    return as_type(p, type, small_number(p, 0, 9));
  case 1:
    return as_type(p, type, pick(p, 2) ? ir_convert(ir, ir_signed(32), p->j) : p->pitch);
  case 2:
    return as_type(p, type, plan_load(p, output, output_item(p, output, pick(p, 4)), NULL));
  case 3:
  case 4:
  case 5:
    if (p->temporary_count > 0)
      return as_type(p, type, ir_use(ir, p->temporaries[pick(p, p->temporary_count)]));
    return any_leaf(p, type);
  default:
    return as_type(p, type, plan_load(p, input, item(p, input, input_subscript(p)), NULL));
  }
}

static ir_expr *any_float_operation(planner *p, ir_expr *a, ir_expr *b) {
  static const ir_op ops[] = {IR_ADD, IR_SUB, IR_MUL, IR_MIN, IR_MAX};
  ir_callee root = {.name = "sqrt", .builtin = IR_BUILTIN_SQRT, .effect = IR_EFFECT_ERRNO};
  ir_expr *zero = ir_real(p->ir, a->type, 0);
  switch (pick(p, 12)) {
  case 0:
    return ir_max(p->ir, ir_call(p->ir, a->type, ir_intern_callee(p->ir, &root), 1, &a), zero);
  case 1:
    return ir_call(p->ir, a->type, ir_callee_of_builtin(p->ir, IR_BUILTIN_FLOOR), 1, &a);
  case 2:
    return ir_unary(p->ir, pick(p, 2) ? IR_ABS : IR_NEG, a);
  default:
    return ir_binary(p->ir, ops[pick(p, COUNT_OF(ops))], a, b);
  }
}

static ir_expr *any_integer_operation(planner *p, ir_expr *a, ir_expr *b) {
  static const ir_op ops[] = {IR_ADD, IR_ADD, IR_SUB, IR_MUL, IR_MIN,
                              IR_MAX, IR_AND, IR_OR,  IR_XOR};
  ir_context *ir = p->ir;
  ir_op division = pick(p, 2) ? IR_DIV : IR_REM;
  ir_expr *constant = ir_integer(ir, a->type, 1 + pick(p, 7));
  ir_expr *positive = ir_lt(ir, ir_integer(ir, b->type, 0), b);
  switch (pick(p, 12)) {
  case 0:
    return ir_select(ir, positive, ir_guarded(ir, ir_binary(ir, division, a, b), positive), a);
  case 1:
    return ir_binary(ir, pick(p, 2) ? division : IR_SHL, a, constant);
  case 2:
    return ir_binary(ir, IR_SHR, a, pick(p, 4) ? constant : ir_binary(ir, IR_AND, b, constant));
  case 3:
    return ir_unary(ir, (ir_op)(IR_NEG + pick(p, 3)), a);
  default:
    return ir_binary(ir, ops[pick(p, COUNT_OF(ops))], a, b);
  }
}

static ir_expr *costly(planner *p, ir_expr *a) {
  for (int i = 0; i < 4; i++)
    a = ir_add(p->ir, a, ir_binary(p->ir, IR_DIV, a, as_type(p, a->type, small_number(p, 2, 7))));
  return a;
}

static ir_expr *any_value(planner *p, ir_type type, int depth) {
  ir_context *ir = p->ir;
  int style = depth == 0 ? 0 : pick(p, 11);
  if (style == 0)
    return any_leaf(p, type);
  if (pick(p, 16) == 0)
    return as_type(p, type, as_type(p, any_type(p), any_value(p, type, depth - 1)));
  if (style == 1 || (type.bits < 32 && style < 7))
    return as_type(p, type, any_value(p, type.bits < 32 ? ir_signed(32) : any_type(p), depth));
  ir_expr *a = any_value(p, type, depth - 1);
  if (style == 2) {
    int input = pick(p, INPUTS);
    ir_expr *condition = any_condition(p, depth - 1);
    ir_expr *load = plan_load(p, input, item(p, input, input_subscript(p)), condition);
    return ir_select(ir, condition, as_type(p, type, load), a);
  }
  ir_expr *b = any_value(p, type, depth - 1);
  if (style == 10)
    return ir_select(ir, any_condition(p, 0), costly(p, a), pick(p, 2) ? b : ir_add(ir, a, b));
  if (style == 3)
    return ir_select(ir, any_condition(p, depth - 1), a, b);
  return type.kind == IR_FLOAT ? any_float_operation(p, a, b) : any_integer_operation(p, a, b);
}

static void put_any_statements(planner *p, const ir_builder *at, int depth);

static void put_any_stores(planner *p, const ir_builder *at) {
  int array = INPUTS + pick(p, OUTPUTS);
  int first = pick(p, 2) ? 0 : pick(p, 4);
  int count = pick(p, 2) ? 1 : p->arrays[array].fields > 0 ? p->arrays[array].fields : 4;
  ir_expr *guard = pick(p, 6) ? NULL : any_condition(p, 1);
  for (int i = 0; i < count; i++) {
    ir_stmt *store = ir_put_store(at, output_item(p, array, (first + i) % 4),
                                  any_value(p, p->arrays[array].type, count > 1 ? 1 : 2));
    store->access.alias_class = array + 1;
    store->guard = guard;
  }
}

/* Folds along an inner loop, into a temporary or into an exclusive item of an output. */
static void put_any_inner_loop(planner *p, const ir_builder *at) {
  ir_context *ir = p->ir;
  ir_expr *none = p->k;
  ir_stmt *loop =
      ir_put_for(at, "k", small_number(p, 0, 1), pick(p, 3) ? p->pitch : small_number(p, 0, 5));
  ir_builder body = ir_build_body(at, loop);
  p->k = ir_use(ir, loop->var);
  int input = pick(p, INPUTS);
  ir_expr *term = plan_load(p, input, item(p, input, input_subscript(p)), NULL);
  if (p->temporary_count > 0 && pick(p, 2)) {
    ir_var *sum = p->temporaries[pick(p, p->temporary_count)];
    ir_put_assign(&body, sum, ir_add(ir, ir_use(ir, sum), as_type(p, sum->type, term)));
    if (pick(p, 2))
      put_any_statements(p, &body, 0);
  } else {
    ir_expr *address = output_item(p, INPUTS, 0);
    ir_expr model = *plan_load(p, INPUTS, address, NULL);
    model.access.exclusive = true;
    ir_expr *sum = ir_add(ir, ir_make(ir, &model), as_type(p, model.type, term));
    ir_stmt *store = ir_put_store(&body, address, sum);
    store->access = model.access;
    store->guard = pick(p, 4) ? NULL : ir_lt(ir, ir_make(ir, &model), sum);
  }
  p->k = none;
}

/* Counts a temporary down by steps that differ between lanes, until it is small. */
static void put_any_while_loop(planner *p, const ir_builder *at) {
  ir_context *ir = p->ir;
  ir_type type = ir_signed(32);
  ir_expr *left =
      ir_put_let(at, "left", ir_binary(ir, IR_AND, any_leaf(p, type), ir_integer(ir, type, 7)));
  ir_stmt *loop =
      pick(p, 2) ? ir_put(at, IR_LOOP) : ir_put_for(at, "k", ir_number(ir, 0), p->pitch);
  ir_builder body = ir_build_body(at, loop);
  ir_put_break_if(&body, ir_le(ir, left, ir_integer(ir, type, 0)));
  ir_put_assign(&body, left->var, ir_offset(ir, left, -2));
  if (pick(p, 2)) {
    ir_builder arm = ir_build_body(&body, ir_put_if(&body, any_condition(p, 0)));
    ir_put_break_if(&arm, any_condition(p, 0));
    put_any_statements(p, &arm, 0);
  }
  if (p->temporary_count > 0)
    ir_put_assign(&body, p->temporaries[0], any_value(p, p->temporaries[0]->type, 1));
}

static void put_local_array(planner *p, const ir_builder *at) {
  ir_context *ir = p->ir;
  int size = p->usual.bits / 8;
  ir_expr *local = ir_use(ir, ir_new_storage(ir, "local", INT64_C(2) * size));
  ir_put_declare(at, local->var);
  for (int64_t i = 0; i < 2; i++)
    ir_put_store(at, ir_offset(ir, local, i * size), any_value(p, p->usual, 1));
  ir_expr *second = pick(p, 2) ? any_condition(p, 0) : ir_truth(ir, true);
  ir_expr *chosen = ir_scale(ir, ir_convert(ir, ir_index(), second), size);
  p->temporaries[p->temporary_count++] =
      ir_put_let(at, "t", ir_load(ir, p->usual, ir_add(ir, local, chosen)))->var;
}

static void put_any_statement(planner *p, const ir_builder *at, int depth) {
  int style = pick(p, 16);
  bool has_room = p->temporary_count < MAX_TEMPORARIES;
  if (style < 3 && has_room) {
    ir_expr *value = any_value(p, pick(p, 3) ? p->usual : ir_signed(32), 2);
    p->temporaries[p->temporary_count++] = ir_put_let(at, "t", value)->var;
  } else if (style < 5 && p->temporary_count > 0) {
    ir_var *var = p->temporaries[pick(p, p->temporary_count)];
    ir_put_assign(at, var, any_value(p, var->type, 1));
  } else if (style < 7 && depth > 0) {
    ir_stmt *branch = ir_put_if(at, any_condition(p, 1));
    put_any_statements(p, &(ir_builder){p->ir, &branch->body, 0}, depth - 1);
    if (pick(p, 2))
      put_any_statements(p, &(ir_builder){p->ir, &branch->otherwise, 0}, depth - 1);
  } else if (style < 9 && depth > 0) {
    put_any_inner_loop(p, at);
  } else if (style < 11 && p->total) {
    ir_stmt *step = ir_put_assign(at, p->total, any_value(p, p->total->type, 1));
    step->kind = IR_REDUCE;
    step->reduce_op = p->total_op;
    step->guard = pick(p, 4) ? NULL : any_condition(p, 0);
  } else if (style == 12 && depth > 0) {
    put_any_while_loop(p, at);
  } else if (style == 11 && has_room && pick(p, 2)) {
    put_local_array(p, at);
  } else {
    put_any_stores(p, at);
  }
}

static void put_any_statements(planner *p, const ir_builder *at, int depth) {
  int visible = p->temporary_count;
  for (int left = pick(p, depth + 2); left > 0; left--)
    put_any_statement(p, at, depth);
  if (depth == 2 || pick(p, 2))
    put_any_stores(p, at);
  p->temporary_count = visible;
}

static void plan_arrays(planner *p, const ir_builder *at, bool has_rows) {
  bool mixed = pick(p, 3) == 0;
  for (int array = 0; array < INPUTS + OUTPUTS; array++) {
    plan_array *a = &p->arrays[array];
    a->base = ir_put_let(at, "array", ir_offset(p->ir, p->memory, array * ARRAY_BYTES + 512));
    a->type = mixed ? any_type(p) : p->usual;
    a->fields = pick(p, 2) ? 1 : pick(p, 5);
    a->fields += a->fields == 0 && has_rows;
    a->reversed = pick(p, 8) == 0;
  }
}

/* A local of the whole function, which keeps what the last iteration stores to it. */
static ir_expr *put_last_value(planner *p, const ir_builder *at) {
  ir_var *storage = ir_new_storage(p->ir, "last", 8);
  ir_put_declare(at, storage);
  ir_put_store(at, ir_use(p->ir, storage), as_type(p, p->usual, p->pitch));
  return ir_use(p->ir, storage);
}

/* A function of the memory, the columns, the rows, the pitch (4 or more) and the first column. */
static ir_function *random_plan(planner *p, ir_context *ir, uint64_t seed) {
  *p = (planner){.ir = ir, .seed = seed * 7919 + 1};
  ir_function *function = ir_new_function(ir, "plan", ir_void(), 0);
  p->memory = ir_use(ir, ir_add_parameter(ir, function, "memory", ir_pointer(ir)));
  p->columns = ir_use(ir, ir_add_parameter(ir, function, "columns", ir_index()));
  p->rows = ir_use(ir, ir_add_parameter(ir, function, "rows", ir_index()));
  p->pitch = ir_use(ir, ir_add_parameter(ir, function, "pitch", ir_index()));
  ir_expr *first = ir_use(ir, ir_add_parameter(ir, function, "first", ir_index()));
  p->usual = any_type(p);
  p->i = p->k = ir_number(ir, 0);
  for (int i = 0; i < 2; i++)
    p->subscript_styles[i] = pick(p, 12);

  ir_builder top = ir_build_function(ir, function);
  ir_builder at = top;
  bool has_rows = pick(p, 3) == 0;
  plan_arrays(p, &top, has_rows);
  if (pick(p, 3) == 0) {
    static const ir_op ops[] = {IR_ADD, IR_ADD, IR_MIN, IR_MAX, IR_XOR, IR_AND, IR_MUL};
    p->total = ir_put_let(&top, "total", as_type(p, p->usual, small_number(p, 1, 5)))->var;
    p->total_op = ops[pick(p, p->usual.kind == IR_FLOAT ? 4 : COUNT_OF(ops))];
  }
  ir_expr *last = !has_rows && pick(p, 6) == 0 ? put_last_value(p, &top) : NULL;
  if (has_rows) {
    ir_stmt *rows = ir_put_for(&top, "i", ir_number(ir, 0), p->rows);
    rows->plan.copies = pick(p, 5);
    p->i = ir_use(ir, rows->var);
    at = ir_build_body(&top, rows);
  }
  ir_expr *upper = pick(p, 8) ? p->columns : ir_min(ir, p->columns, small_number(p, 0, 40));
  bool fixed = pick(p, 10) == 0;
  if (fixed)
    at = ir_build_body(&at, ir_put_if(&at, ir_lt(ir, ir_number(ir, 40), p->columns)));
  ir_stmt *columns = ir_put_for(&at, "j", fixed ? small_number(p, 0, 1) : first,
                                fixed ? small_number(p, 0, 40) : upper);
  columns->plan = (ir_loop_plan){.vector = true, .copies = pick(p, 2) ? 0 : pick(p, 5)};
  columns->step = pick(p, 12) ? 1 : 2;
  p->j = ir_use(ir, columns->var);
  put_any_statements(p, &(ir_builder){ir, &columns->body, 0}, 2);
  if (last) {
    ir_builder body = ir_build_body(&at, columns);
    ir_stmt *store = ir_put_store(&body, last, any_value(p, p->usual, 1));
    store->access.alias_class = INPUTS + OUTPUTS + 1;
    store->guard = pick(p, 2) ? any_condition(p, 0) : NULL;
    ir_put_store(&top, ir_offset(ir, p->memory, PLAN_DATA_BYTES - 16), ir_load(ir, p->usual, last));
  }
  if (p->total)
    ir_put_store(&top, ir_offset(ir, p->memory, PLAN_DATA_BYTES - 8), ir_use(ir, p->total));
  return function;
}

static void fill_plan_data(const planner *p, unsigned char *data, uint64_t seed) {
  fill_bytes(data, PLAN_DATA_BYTES, seed);
  for (size_t array = 0; array < INPUTS + OUTPUTS; array++) {
    ir_type type = p->arrays[array].type;
    void *items = data + array * ARRAY_BYTES;
    if (type.kind == IR_FLOAT && type.bits == 32)
      fill_floats(items, ARRAY_BYTES / sizeof(float), seed + array);
    else if (type.kind == IR_FLOAT)
      fill_doubles(items, ARRAY_BYTES / sizeof(double), seed + array);
  }
}

#endif
