/* Pieces are dealt in one range for each thread, so that a thread meets the same data in each run
   of a loop. When its range is done it helps with the others. Pieces that go in turn are one range:
   each waits only for the piece before it, which some running thread has claimed. */
#include "passes/threads/team.h"

enum {
  LINE = 64,
  MOST_RANGES = 64, /* and members that go in turn */
  SPINS_BEFORE_YIELDING = 256
};

/* A team, in bytes. Each of its slots is a cache line. */
enum {
  TEAM_PIECES = 0,
  TEAM_THREADS = 8,
  TEAM_IN_TURN = 16,
  TEAM_ERRNO = 24,
  TEAM_CALLER_ERRNO = 32,
  TEAM_PRESENCE = 40,
  TEAM_MODES = LINE,
  TEAM_SLOTS = 4 * LINE,
  SLOT_NEXT = 0,    /* piece of the range that has this slot's number */
  SLOT_PROGRESS = 8 /* of the piece before the one that has its number, modulo the slots */
};

enum {
  SELF_TEAM = 0,
  SELF_MEMORY = 8,
  SELF_ALLOCATION = 16,
  SELF_RANGE = 24,
  SELF_RANGES_LEFT = 32,
  SELF_BEFORE = 40, /* the progress of the piece before its own; null between pieces */
  SELF_OWN = 48,
  SELF_ERRNO = 56,
  SELF_MODES = LINE
};

/* ---- Small tools */

static ir_expr *number_at(ir_context *ir, ir_expr *record, int64_t field) {
  return ir_load(ir, ir_index(), ir_offset(ir, record, field));
}

static ir_expr *pointer_at(ir_context *ir, ir_expr *record, int64_t field) {
  return ir_load(ir, ir_pointer(ir), ir_offset(ir, record, field));
}

static void put_field(const ir_builder *at, ir_expr *record, int64_t field, ir_expr *value) {
  ir_put_store(at, ir_offset(at->ir, record, field), value);
}

static ir_expr *null_pointer(ir_context *ir) {
  return ir_integer(ir, ir_pointer(ir), 0);
}

static ir_builder put_when(const ir_builder *at, ir_expr *condition) {
  return ir_build_body(at, ir_put_if(at, ir_convert(at->ir, ir_bool(), condition)));
}

/* Appends a call, and returns its result if it has one. */
static ir_expr *put_call(const ir_builder *at, ir_callee callee, ir_type result, int count,
                         ir_expr *const *arguments) {
  callee.effect = IR_EFFECT_ANY;
  ir_expr *call = ir_call(at->ir, result, ir_intern_callee(at->ir, &callee), count, arguments);
  if (result.kind != IR_VOID)
    return ir_put_let(at, "result", call);
  ir_put_eval(at, call);
  return NULL;
}

static ir_expr *put_builtin(const ir_builder *at, ir_builtin builtin, ir_type result, ir_expr *a,
                            ir_expr *b) {
  ir_callee callee = {.name = "team", .builtin = builtin};
  return put_call(at, callee, result, (a != NULL) + (b != NULL), (ir_expr *[]){a, b});
}

static ir_expr *put_question(const ir_builder *at, const char *name) {
  return ir_convert(at->ir, ir_index(),
                    put_call(at, (ir_callee){.name = name}, ir_signed(32), 0, NULL));
}

static ir_expr *put_errno_address(const ir_builder *at) {
  return put_call(at, (ir_callee){.name = "__errno_location"}, ir_pointer(at->ir), 0, NULL);
}

static ir_expr *put_acquire(const ir_builder *at, ir_expr *address) {
  return put_builtin(at, IR_BUILTIN_ACQUIRE, ir_index(), address, NULL);
}

static void put_release(const ir_builder *at, ir_expr *address, ir_expr *value) {
  put_builtin(at, IR_BUILTIN_RELEASE, ir_void(), address, value);
}

static ir_expr *put_increment(const ir_builder *at, ir_expr *address) {
  return put_builtin(at, IR_BUILTIN_FETCH_ADD, ir_index(), address, ir_number(at->ir, 1));
}

/* Writes the body of a common function, which has these parameters. */
typedef void body_writer(const ir_builder *at, ir_expr *const *parameters);

static ir_expr *put_common_call(const ir_builder *at, const char *name, body_writer *write,
                                ir_type result, int count, ir_expr *const *arguments) {
  ir_context *ir = at->ir;
  ir_function *function = ir_new_function(ir, name, result, 0);
  function->is_common = true;
  ir_expr **parameters = arena_array(ir_arena(ir), ir_expr *, count);
  for (int i = 0; i < count; i++)
    parameters[i] = ir_use(ir, ir_add_parameter(ir, function, "given", arguments[i]->type));
  ir_builder body = ir_build_function(ir, function);
  write(&body, parameters);
  return put_call(at, *ir_callee_of_function(ir, function), result, count, arguments);
}

static ir_expr *slot_of(ir_context *ir, ir_expr *team, ir_expr *number, int64_t field) {
  return ir_add(ir, team, ir_offset(ir, ir_scale(ir, number, LINE), TEAM_SLOTS + field));
}

static ir_expr *members_with_slots(ir_context *ir, ir_expr *team) {
  return ir_min(ir, number_at(ir, team, TEAM_THREADS), ir_number(ir, MOST_RANGES));
}

static ir_expr *goes_in_turn(ir_context *ir, ir_expr *team) {
  return ir_convert(ir, ir_bool(), number_at(ir, team, TEAM_IN_TURN));
}

static ir_expr *range_count(ir_context *ir, ir_expr *team) {
  return ir_select(ir, goes_in_turn(ir, team), ir_number(ir, 1), members_with_slots(ir, team));
}

static ir_expr *range_start(ir_context *ir, ir_expr *team, ir_expr *range) {
  return ir_binary(ir, IR_DIV, ir_mul(ir, number_at(ir, team, TEAM_PIECES), range),
                   range_count(ir, team));
}

/* ---- The caller */

static void write_size(const ir_builder *at, ir_expr *const *parameters) {
  (void)parameters;
  ir_expr *level = put_question(at, "omp_get_active_level");
  ir_builder nested =
      put_when(at, ir_le(at->ir, put_question(at, "omp_get_max_active_levels"), level));
  ir_put_return(&nested, ir_number(at->ir, 1));
  ir_put_return(at, put_question(at, "omp_get_max_threads"));
}

ir_expr *team_put_size(const ir_builder *at) {
  return put_common_call(at, "team_size", write_size, ir_index(), 0, NULL);
}

static void write_open(const ir_builder *at, ir_expr *const *parameters) {
  ir_context *ir = at->ir;
  ir_expr *team = parameters[0], *zero = ir_number(ir, 0);
  put_field(at, team, TEAM_PIECES, parameters[1]);
  put_field(at, team, TEAM_THREADS, parameters[2]);
  put_field(at, team, TEAM_IN_TURN, parameters[3]);
  put_field(at, team, TEAM_ERRNO, zero);
  put_field(at, team, TEAM_CALLER_ERRNO, ir_load(ir, ir_signed(32), put_errno_address(at)));
  put_builtin(at, IR_BUILTIN_SAVE_MODES, ir_void(), ir_offset(ir, team, TEAM_MODES), NULL);
  ir_stmt *loop = ir_put_for(at, "slot", zero, ir_offset(ir, members_with_slots(ir, team), 1));
  ir_builder each = ir_build_body(at, loop);
  ir_expr *slot = ir_use(ir, loop->var);
  ir_put_store(&each, slot_of(ir, team, slot, SLOT_NEXT), range_start(ir, team, slot));
  ir_put_store(
      &each, slot_of(ir, team, slot, SLOT_PROGRESS),
      ir_select(ir, ir_eq(ir, slot, zero), ir_number(ir, INT64_MAX), ir_number(ir, INT64_MIN)));
  /* This word shows a race detector the order that libgomp's own start and end ensure. */
  put_release(at, ir_offset(ir, team, TEAM_PRESENCE), zero);
}

static void write_close(const ir_builder *at, ir_expr *const *parameters) {
  ir_context *ir = at->ir;
  ir_expr *team = parameters[0];
  put_acquire(at, ir_offset(ir, team, TEAM_PRESENCE));
  ir_expr *failure = put_acquire(at, ir_offset(ir, team, TEAM_ERRNO));
  ir_expr *before = ir_load(ir, ir_signed(32), ir_offset(ir, team, TEAM_CALLER_ERRNO));
  ir_put_store(at, put_errno_address(at),
               ir_select(ir, ir_convert(ir, ir_bool(), failure),
                         ir_convert(ir, before->type, failure), before));
}

void team_put_run(const ir_builder *at, ir_expr *team, ir_function *member, ir_expr *pieces,
                  ir_expr *threads, bool in_turn) {
  ir_context *ir = at->ir;
  ir_expr *opening[] = {team, pieces, threads, ir_number(ir, in_turn)};
  put_common_call(at, "team_open", write_open, ir_void(), COUNT_OF(opening), opening);
  const ir_callee *callee = ir_callee_of_function(ir, member);
  ir_expr *address =
      ir_make(ir, &(ir_expr){.op = IR_FUNCTION_ADDRESS, .type = ir_pointer(ir), .callee = callee});
  /* It always asks for the usual team, since libgomp ends the threads that a smaller one leaves. */
  ir_expr *usual = ir_integer(ir, ir_unsigned(32), 0);
  ir_expr *start[] = {address, team, usual, usual};
  ir_stmt *branch = ir_put_if(at, ir_lt(ir, ir_number(ir, 1), threads));
  ir_builder several = ir_build_body(at, branch), alone = ir_build_otherwise(at, branch);
  put_call(&several, (ir_callee){.name = "GOMP_parallel"}, ir_void(), COUNT_OF(start), start);
  put_call(&alone, *callee, ir_void(), 1, &team);
  put_common_call(at, "team_close", write_close, ir_void(), 1, &team);
}

/* ---- Members */

static void put_allocation(const ir_builder *at, ir_expr *self, ir_expr *bytes) {
  ir_context *ir = at->ir;
  ir_type word = ir_unsigned(ir_pointer(ir).bits);
  ir_expr *size = ir_convert(ir, word, ir_offset(ir, bytes, LINE));
  ir_expr *memory = put_builtin(at, IR_BUILTIN_MALLOC, ir_pointer(ir), size, NULL);
  ir_builder failed = put_when(at, ir_eq(ir, memory, null_pointer(ir)));
  ir_put_return(&failed, ir_number(ir, 0));
  ir_expr *past_line =
      ir_binary(ir, IR_AND, ir_convert(ir, word, memory), ir_integer(ir, word, LINE - 1));
  put_field(at, self, SELF_ALLOCATION, memory);
  put_field(
      at, self, SELF_MEMORY,
      ir_add(ir, memory, ir_sub(ir, ir_number(ir, LINE), ir_convert(ir, ir_index(), past_line))));
}

static void write_join(const ir_builder *at, ir_expr *const *parameters) {
  ir_context *ir = at->ir;
  ir_expr *team = parameters[0], *self = parameters[1], *bytes = parameters[2];
  ir_expr *zero = ir_number(ir, 0), *one = ir_number(ir, 1);
  ir_expr *number = ir_select(ir, ir_lt(ir, one, number_at(ir, team, TEAM_THREADS)),
                              put_question(at, "omp_get_thread_num"), zero);
  ir_builder spare = put_when(
      at, ir_and(ir, goes_in_turn(ir, team), ir_le(ir, members_with_slots(ir, team), number)));
  ir_put_return(&spare, zero);
  put_field(at, self, SELF_TEAM, team);
  put_field(at, self, SELF_MEMORY, null_pointer(ir));
  put_field(at, self, SELF_ALLOCATION, null_pointer(ir));
  put_field(at, self, SELF_BEFORE, null_pointer(ir));
  put_field(at, self, SELF_RANGE, ir_binary(ir, IR_REM, number, range_count(ir, team)));
  put_field(at, self, SELF_RANGES_LEFT, range_count(ir, team));
  ir_expr *error = put_errno_address(at);
  put_field(at, self, SELF_ERRNO, ir_load(ir, ir_signed(32), error));
  ir_builder needy = put_when(at, ir_and(ir, ir_lt(ir, zero, number), ir_lt(ir, zero, bytes)));
  put_allocation(&needy, self, bytes);
  ir_put_store(at, error, ir_integer(ir, ir_signed(32), 0));
  put_builtin(at, IR_BUILTIN_SAVE_MODES, ir_void(), ir_offset(ir, self, SELF_MODES), NULL);
  put_builtin(at, IR_BUILTIN_LOAD_MODES, ir_void(), ir_offset(ir, team, TEAM_MODES), NULL);
  ir_put_return(at, one);
}

void team_put_arrival(const ir_builder *at, ir_expr *team) {
  put_acquire(at, ir_offset(at->ir, team, TEAM_PRESENCE));
}

ir_expr *team_put_join(const ir_builder *at, ir_expr *team, ir_expr *self, ir_expr *bytes) {
  ir_expr *arguments[] = {team, self, bytes};
  return ir_convert(
      at->ir, ir_bool(),
      put_common_call(at, "team_join", write_join, ir_index(), COUNT_OF(arguments), arguments));
}

ir_expr *team_memory(ir_context *ir, ir_expr *self) {
  return pointer_at(ir, self, SELF_MEMORY);
}

static void write_leave(const ir_builder *at, ir_expr *const *parameters) {
  ir_context *ir = at->ir;
  ir_expr *self = parameters[0], *team = ir_put_let(at, "team", pointer_at(ir, self, SELF_TEAM));
  put_builtin(at, IR_BUILTIN_LOAD_MODES, ir_void(), ir_offset(ir, self, SELF_MODES), NULL);
  ir_expr *error = put_errno_address(at);
  ir_expr *failure = ir_convert(ir, ir_index(), ir_load(ir, ir_signed(32), error));
  ir_builder failed = put_when(at, failure);
  put_release(&failed, ir_offset(ir, team, TEAM_ERRNO), failure);
  put_builtin(at, IR_BUILTIN_FREE, ir_void(), pointer_at(ir, self, SELF_ALLOCATION), NULL);
  ir_put_store(at, error, ir_load(ir, ir_signed(32), ir_offset(ir, self, SELF_ERRNO)));
  put_increment(at, ir_offset(ir, team, TEAM_PRESENCE));
}

void team_put_leave(const ir_builder *at, ir_expr *self) {
  put_common_call(at, "team_leave", write_leave, ir_void(), 1, &self);
}

/* ---- Pieces */

/* The thread that it waits for may need this very core. */
static void write_await(const ir_builder *at, ir_expr *const *parameters) {
  ir_context *ir = at->ir;
  ir_expr *before = ir_put_let(at, "before", pointer_at(ir, parameters[0], SELF_BEFORE));
  ir_expr *spins = ir_put_let(at, "spins", ir_number(ir, 0));
  ir_builder loop = ir_build_body(at, ir_put(at, IR_LOOP));
  ir_put_break_if(&loop, ir_le(ir, parameters[1], put_acquire(&loop, before)));
  ir_put_assign(&loop, spins->var, ir_offset(ir, spins, 1));
  ir_stmt *branch = ir_put_if(&loop, ir_lt(ir, spins, ir_number(ir, SPINS_BEFORE_YIELDING)));
  ir_builder briefly = ir_build_body(&loop, branch), at_length = ir_build_otherwise(&loop, branch);
  put_builtin(&briefly, IR_BUILTIN_PAUSE, ir_void(), NULL, NULL);
  put_question(&at_length, "sched_yield");
}

void team_put_await(const ir_builder *at, ir_expr *self, ir_expr *number) {
  put_common_call(at, "team_await", write_await, ir_void(), 2, (ir_expr *[]){self, number});
}

void team_put_await_turn(const ir_builder *at, ir_expr *self) {
  team_put_await(at, self, ir_number(at->ir, INT64_MAX));
}

void team_put_pass(const ir_builder *at, ir_expr *self, ir_expr *number) {
  put_release(at, pointer_at(at->ir, self, SELF_OWN), number);
}

/* Pieces end in order, so with one slot more than members, a slot is clear before its next use. */
static void put_end_of_turn(const ir_builder *at, ir_expr *self) {
  ir_context *ir = at->ir;
  ir_builder ending = put_when(at, pointer_at(ir, self, SELF_BEFORE));
  team_put_await_turn(&ending, self);
  put_release(&ending, pointer_at(ir, self, SELF_BEFORE), ir_number(ir, INT64_MIN));
  team_put_pass(&ending, self, ir_number(ir, INT64_MAX));
}

static void put_start_of_turn(const ir_builder *at, ir_expr *team, ir_expr *self, ir_expr *piece) {
  ir_context *ir = at->ir;
  ir_builder starting = put_when(at, goes_in_turn(ir, team));
  ir_expr *slots = ir_offset(ir, members_with_slots(ir, team), 1);
  put_field(&starting, self, SELF_BEFORE,
            slot_of(ir, team, ir_binary(ir, IR_REM, piece, slots), SLOT_PROGRESS));
  put_field(
      &starting, self, SELF_OWN,
      slot_of(ir, team, ir_binary(ir, IR_REM, ir_offset(ir, piece, 1), slots), SLOT_PROGRESS));
}

static void write_claim(const ir_builder *at, ir_expr *const *parameters) {
  ir_context *ir = at->ir;
  ir_expr *self = parameters[0], *team = ir_put_let(at, "team", pointer_at(ir, self, SELF_TEAM));
  put_end_of_turn(at, self);
  ir_builder loop = ir_build_body(at, ir_put(at, IR_LOOP));
  ir_expr *left = ir_put_let(&loop, "left", number_at(ir, self, SELF_RANGES_LEFT));
  ir_put_break_if(&loop, ir_eq(ir, left, ir_number(ir, 0)));
  ir_expr *range = ir_put_let(&loop, "range", number_at(ir, self, SELF_RANGE));
  ir_expr *next_range = ir_offset(ir, range, 1);
  ir_expr *piece = put_increment(&loop, slot_of(ir, team, range, SLOT_NEXT));
  ir_builder found = put_when(&loop, ir_lt(ir, piece, range_start(ir, team, next_range)));
  put_start_of_turn(&found, team, self, piece);
  ir_put_return(&found, piece);
  put_field(&loop, self, SELF_RANGE, ir_binary(ir, IR_REM, next_range, range_count(ir, team)));
  put_field(&loop, self, SELF_RANGES_LEFT, ir_offset(ir, left, -1));
  ir_put_return(at, ir_number(ir, -1));
}

ir_expr *team_put_claim(const ir_builder *at, ir_expr *self) {
  return put_common_call(at, "team_claim", write_claim, ir_index(), 1, &self);
}
