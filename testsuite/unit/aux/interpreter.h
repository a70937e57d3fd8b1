/* Runs a function of the loop language, vectors included, on a flat memory whose addresses are
   offsets. It notes each byte that is touched, and each expression that the emitter could not take.
 */
#ifndef STREAMCLK_TESTSUITE_INTERPRETER_H
#define STREAMCLK_TESTSUITE_INTERPRETER_H

#include "passes/ir/machine.h"
#include "passes/ir/walk.h"

#include <math.h>
#include <string.h>

enum {
  FRAME_BYTES = 1 << 18,
  WAS_READ = 1,
  WAS_WRITTEN = 2
};

typedef struct {
  long statement; /* that it was evaluated for */
  uint64_t lanes[];
} lane_values;

typedef struct {
  const ir_isa *isa;
  unsigned char *bytes; /* the data, then the frame */
  unsigned char *marks; /* for each byte of the data */
  uint64_t data_bytes;
  uint64_t frame_used;
  table values;
  table variables;
  long statements;
  long vector_operations;
  bool domain_error;
  const char *fault;
} interpreter;

static void require(interpreter *run, bool condition, const char *fault) {
  if (!condition && !run->fault)
    run->fault = fault;
}

static uint64_t wrapped(ir_type type, uint64_t bits) {
  if (type.kind == IR_BOOL || type.kind == IR_VOID)
    return bits & 1;
  int spare = type.bits < 64 ? 64 - type.bits : 0;
  return type.kind == IR_SIGNED ? (uint64_t)((int64_t)(bits << spare) >> spare)
                                : bits << spare >> spare;
}

static double real_of(ir_type type, uint64_t bits) {
  float single;
  double wide;
  memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
  memcpy(&wide, &bits, sizeof wide);
  return type.bits == 32 ? single : wide;
}

static uint64_t bits_of(ir_type type, double real) {
  uint32_t single;
  uint64_t wide;
  real = isnan(real) ? NAN : real;
  memcpy(&single, &(float){(float)real}, sizeof single);
  memcpy(&wide, &real, sizeof wide);
  return type.bits == 32 ? single : wide;
}

static uint64_t converted(ir_type from, ir_type to, uint64_t a) {
  if (from.kind == IR_FLOAT) {
    double real = real_of(from, a);
    if (to.kind == IR_FLOAT)
      return bits_of(to, real);
    return to.kind == IR_BOOL ? real != 0 : fabs(real) < 0x1p62 ? (uint64_t)(int64_t)real : 0;
  }
  if (to.kind != IR_FLOAT)
    return to.kind == IR_BOOL ? a != 0 : a;
  if (to.bits == 32)
    return bits_of(to, from.kind == IR_SIGNED ? (float)(int64_t)a : (float)a);
  return bits_of(to, from.kind == IR_SIGNED ? (double)(int64_t)a : (double)a);
}

static uint64_t on_reals(interpreter *run, const ir_expr *e, double a, double b) {
  switch (e->op) {
  case IR_EQ:
  case IR_NE:
    return (a == b) == (e->op == IR_EQ);
  case IR_LT:
    return a < b;
  case IR_LE:
    return a <= b;
  case IR_NEG:
  case IR_ABS:
    return bits_of(e->type, e->op == IR_NEG ? -a : fabs(a));
  case IR_ADD:
  case IR_SUB:
    return bits_of(e->type, e->op == IR_ADD ? a + b : a - b);
  case IR_MUL:
  case IR_DIV:
    return bits_of(e->type, e->op == IR_MUL ? a * b : a / b);
  case IR_MIN:
  case IR_MAX:
    return bits_of(e->type, (e->op == IR_MIN ? a < b : a > b) ? a : b);
  default:
    if (e->callee->builtin != IR_BUILTIN_SQRT)
      return bits_of(e->type, floor(a));
    run->domain_error |= a < 0 && e->callee->effect == IR_EFFECT_ERRNO;
    return bits_of(e->type, sqrt(a));
  }
}

static uint64_t divided(interpreter *run, const ir_expr *e, uint64_t a, uint64_t b) {
  int64_t x = (int64_t)a;
  int64_t y = (int64_t)b;
  require(run, b != 0, "a division by zero");
  if (b == 0 || (e->type.kind == IR_SIGNED && y == -1))
    return e->op == IR_REM ? 0 : -a;
  if (e->type.kind != IR_SIGNED)
    return e->op == IR_REM ? a % b : a / b;
  return (uint64_t)(e->op == IR_REM ? x % y : x / y - (e->op == IR_FLOOR_DIV && x % y < 0));
}

static uint64_t on_integers(interpreter *run, const ir_expr *e, uint64_t a, uint64_t b) {
  bool is_signed = e->operands[0]->type.kind == IR_SIGNED;
  bool less = is_signed ? (int64_t)a < (int64_t)b : a < b;
  int count = (int)(b % (uint64_t)e->type.bits);
  switch (e->op) {
  case IR_NEG:
  case IR_ABS:
    return e->op == IR_NEG || (is_signed && (int64_t)a < 0) ? -a : a;
  case IR_NOT:
    return ~a;
  case IR_ADD:
  case IR_SUB:
    return e->op == IR_ADD ? a + b : a - b;
  case IR_MUL:
    return a * b;
  case IR_MIN:
  case IR_MAX:
    return less == (e->op == IR_MIN) ? a : b;
  case IR_AND:
  case IR_OR:
    return e->op == IR_AND ? a & b : a | b;
  case IR_XOR:
    return a ^ b;
  case IR_SHL:
    return a << count;
  case IR_SHR:
    return is_signed ? (uint64_t)((int64_t)a >> count) : a >> count;
  case IR_EQ:
  case IR_NE:
    return (a == b) == (e->op == IR_EQ);
  case IR_LT:
  case IR_LE:
    return less || (a == b && e->op == IR_LE);
  default:
    return divided(run, e, a, b);
  }
}

static unsigned char *touch(interpreter *run, uint64_t address, ir_type type, int lane, int how) {
  uint64_t size = (uint64_t)type.bits / 8;
  address += size * (uint64_t)lane;
  if (address > run->data_bytes + run->frame_used - size) {
    require(run, false, "an access outside the memory");
    return run->bytes;
  }
  for (uint64_t i = address; i < address + size && i < run->data_bytes; i++)
    run->marks[i] |= (unsigned char)how;
  return run->bytes + address;
}

static lane_values *room_for(table *values, const void *key, ir_type type) {
  lane_values *room = table_get(values, key);
  if (!room) {
    room = arena_alloc(values->memory, sizeof(lane_values) + sizeof(uint64_t) * (size_t)type.lanes);
    table_put(values, key, room);
  }
  return room;
}

static uint64_t *variable_lanes(interpreter *run, const ir_var *var) {
  uint64_t *lanes = room_for(&run->variables, var, var->type)->lanes;
  if (var->storage_bytes > 0 && lanes[0] == 0) {
    lanes[0] = run->data_bytes + run->frame_used;
    run->frame_used += (uint64_t)var->storage_bytes;
    require(run, run->frame_used <= FRAME_BYTES, "too large a frame");
  }
  return lanes;
}

static void check_guard(interpreter *run, const ir_expr *guard, ir_type type, bool accesses) {
  if (guard && guard->type.lanes > 1)
    require(run,
            accesses && guard->type.lanes == type.lanes && guard->type.bits == type.bits &&
                run->isa->masked_lane_bits > 0 && type.bits >= run->isa->masked_lane_bits,
            "a mask that the machine lacks");
}

static void check_form(interpreter *run, const ir_expr *e) {
  ir_type type = e->type;
  require(run, type.lanes == 1 || type.bits * type.lanes <= 8 * run->isa->vector_bytes,
          "too long a vector");
  require(run, (type.lanes & (type.lanes - 1)) == 0, "an odd number of lanes");
  check_guard(run, e->guard, type, e->op == IR_LOAD);
  if (e->op >= IR_ADD && e->op <= IR_LE && e->operands[0]->type.kind != IR_POINTER)
    require(run, ir_same_type(e->operands[0]->type, e->operands[1]->type), "unlike operands");
  if (e->op == IR_SELECT && type.lanes > 1)
    require(run, e->operands[0]->type.bits == type.bits, "a select by the wrong mask");
  if (e->op == IR_VECTOR)
    require(run, e->operands[0]->type.lanes * e->operand_count == type.lanes, "missing lanes");
}

static const uint64_t *evaluate(interpreter *run, const ir_expr *e);

static uint64_t lane_value(interpreter *run, const ir_expr *e, int lane) {
  return evaluate(run, e)[e->type.lanes > 1 ? lane : 0];
}

static uint64_t moved_lane(interpreter *run, const ir_expr *e, int lane) {
  ir_expr *const *in = e->operands;
  int each = in[0]->type.lanes;
  uint64_t any = 0;
  switch (e->op) {
  case IR_SPLAT:
    return lane_value(run, in[0], 0);
  case IR_VECTOR:
    return lane_value(run, in[lane / each], lane % each);
  case IR_EXTRACT:
    return lane_value(run, in[0], (int)e->integer + lane);
  case IR_SHUFFLE:
    lane = (int)in[2]->operands[lane]->integer;
    return lane_value(run, in[lane / each], lane % each);
  default:
    for (int i = 0; i < each; i++)
      any |= lane_value(run, in[0], i);
    return any;
  }
}

static uint64_t compute_lane(interpreter *run, const ir_expr *e, int lane) {
  const uint64_t garbage = 0x4141414141414141;
  if (e->op == IR_CONSTANT)
    return e->type.kind == IR_FLOAT ? bits_of(e->type, e->real) : (uint64_t)e->integer;
  if (e->op == IR_UNDEFINED || (e->guard && !lane_value(run, e->guard, lane)))
    return garbage;
  if (e->op == IR_VARIABLE)
    return variable_lanes(run, e->var)[lane];
  if (e->op >= IR_SPLAT)
    return moved_lane(run, e, lane);
  ir_type from = e->operands[0]->type;
  uint64_t a = lane_value(run, e->operands[0], lane);
  uint64_t b = e->operand_count > 1 ? lane_value(run, e->operands[1], lane) : 0;
  switch (e->op) {
  case IR_LOAD:
    memcpy(&b, touch(run, a, e->type, lane, WAS_READ), (size_t)e->type.bits / 8);
    return b;
  case IR_SELECT:
    return a ? b : lane_value(run, e->operands[2], lane);
  case IR_BITCAST:
    return a;
  case IR_CALL:
    return e->callee->builtin == IR_BUILTIN_PREFETCH ? 0 : on_reals(run, e, real_of(from, a), 0);
  case IR_CONVERT:
    return converted(from, e->type, a);
  default:
    return from.kind == IR_FLOAT ? on_reals(run, e, real_of(from, a), real_of(from, b))
                                 : on_integers(run, e, a, b);
  }
}

static const uint64_t *evaluate(interpreter *run, const ir_expr *e) {
  lane_values *value = room_for(&run->values, e, e->type);
  if (value->statement == run->statements)
    return value->lanes;
  if (value->statement == 0)
    check_form(run, e);
  value->statement = run->statements;
  run->vector_operations += e->type.lanes > 1;
  for (int i = 0; i < e->operand_count && !(e->op == IR_SHUFFLE && i == 2); i++)
    evaluate(run, e->operands[i]);
  for (int lane = 0; lane < e->type.lanes; lane++)
    value->lanes[lane] = wrapped(e->type, compute_lane(run, e, lane));
  return value->lanes;
}

static void run_store(interpreter *run, const ir_stmt *store) {
  ir_type type = store->value->type;
  const uint64_t *value = evaluate(run, store->value);
  uint64_t address = lane_value(run, store->address, 0);
  check_guard(run, store->guard, type, true);
  for (int lane = 0; lane < type.lanes; lane++)
    if (!store->guard || lane_value(run, store->guard, lane))
      memcpy(touch(run, address, type, lane, WAS_WRITTEN), &value[lane], (size_t)type.bits / 8);
}

static void run_assignment(interpreter *run, const ir_stmt *statement) {
  ir_type type = statement->var->type;
  uint64_t *target = variable_lanes(run, statement->var);
  const uint64_t *value = evaluate(run, statement->value);
  require(run, ir_same_type(type, statement->value->type), "an assignment of another type");
  if (statement->kind == IR_ASSIGN) {
    memcpy(target, value, sizeof(uint64_t) * (size_t)type.lanes);
  } else if (!statement->guard || lane_value(run, statement->guard, 0)) {
    ir_expr step = {
        .op = statement->reduce_op, .type = type, .operands = (ir_expr *[]){statement->value}};
    *target = wrapped(type, type.kind == IR_FLOAT ? on_reals(run, &step, real_of(type, *target),
                                                             real_of(type, *value))
                                                  : on_integers(run, &step, *target, *value));
  }
}

/* Returns false after a break. */
static bool run_block(interpreter *run, const ir_block *block);

static void run_for(interpreter *run, const ir_stmt *loop) {
  int64_t upper = (int64_t)lane_value(run, loop->upper, 0);
  for (int64_t i = (int64_t)lane_value(run, loop->lower, 0); i < upper; i += loop->step) {
    *variable_lanes(run, loop->var) = (uint64_t)i;
    if (!run_block(run, &loop->body))
      return;
  }
}

static bool run_block(interpreter *run, const ir_block *block) {
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    ir_stmt_kind kind = statement->kind;
    run->statements++;
    if (kind == IR_BREAK || run->fault)
      return false;
    if (kind == IR_ASSIGN || kind == IR_REDUCE)
      run_assignment(run, statement);
    else if (kind == IR_STORE)
      run_store(run, statement);
    else if (kind == IR_EVAL)
      evaluate(run, statement->value);
    else if (kind == IR_FOR)
      run_for(run, statement);
    else if (kind == IR_LOOP)
      while (run_block(run, &statement->body))
        continue;
    else if (kind == IR_IF &&
             !run_block(run, lane_value(run, statement->value, 0) ? &statement->body
                                                                  : &statement->otherwise))
      return false;
  }
  return true;
}

/* Runs the function on a copy of the data. All that the result points to lies in `memory`. */
static interpreter interpret(arena *memory, const ir_function *function, const ir_isa *isa,
                             const int64_t *arguments, const unsigned char *data, size_t size) {
  interpreter run = {.isa = isa,
                     .bytes = arena_alloc(memory, size + FRAME_BYTES),
                     .marks = arena_alloc(memory, size),
                     .data_bytes = size,
                     .values = table_create(memory),
                     .variables = table_create(memory)};
  memcpy(run.bytes, data, size);
  list_each (parameter, function->parameters)
    *variable_lanes(&run, *parameter) = (uint64_t)*arguments++;
  run_block(&run, &function->body);
  return run;
}

#endif
