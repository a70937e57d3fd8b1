/* Runs random planned loops before and after the vectoriser, for several kinds of machine, and
   compares what they store, touch and fail at. `vectoriser FIRST COUNT` tries other seeds. */
#include "passes/ir/print.h"
#include "passes/vector/vector.h"
#include "testsuite/lib/check.h"
#include "testsuite/unit/aux/interpreter.h"
#include "testsuite/unit/aux/random-plans.h"

#include <stdlib.h>

static const ir_isa units[] = {{"none", 0, 0, 0, NULL, 0},
                               {"narrow", 16, 16, 0, NULL, 32},
                               {"middle", 32, 16, 32, NULL, 0},
                               {"wide", 64, 32, 8, NULL, 0}};

enum {
  UNITS = COUNT_OF(units),
  /* A load may read this far from what the plain loop touches, but only between such bytes. */
  LONGEST_GAP = 64,
  TOTAL_BYTES = 8,
};

static int first_seed = 0;
static int seed_count = 120;

static bool is_near_touched(const unsigned char *marks, int at, int direction) {
  for (int distance = 1; distance <= LONGEST_GAP; distance++)
    if (marks[at + direction * distance])
      return true;
  return false;
}

static const char *stray_access(const interpreter *plain, const interpreter *run, bool exact) {
  if (memcmp(plain->marks, run->marks, PLAN_DATA_BYTES) == 0)
    return NULL;
  for (int at = LONGEST_GAP; at < PLAN_DATA_BYTES - LONGEST_GAP; at++) {
    if ((plain->marks[at] ^ run->marks[at]) & WAS_WRITTEN)
      return "other bytes are written";
    if (run->marks[at] && !plain->marks[at] &&
        (exact || !is_near_touched(plain->marks, at, -1) || !is_near_touched(plain->marks, at, 1)))
      return "other bytes are read";
  }
  return NULL;
}

/* Floats are regrouped, so their total is compared with that of the machine without vectors. */
static const char *difference(const planner *p, const interpreter *plain, const interpreter *scalar,
                              const interpreter *run, bool exact) {
  const interpreter *grouped = p->usual.kind == IR_FLOAT ? scalar : plain;
  size_t total = PLAN_DATA_BYTES - TOTAL_BYTES;
  if (run->fault)
    return run->fault;
  if (memcmp(plain->bytes, run->bytes, total) != 0)
    return "the arrays differ";
  if (memcmp(grouped->bytes + total, run->bytes + total, TOTAL_BYTES) != 0)
    return "the totals differ";
  if (run->domain_error && !plain->domain_error)
    return "errno is set";
  return stray_access(plain, run, exact);
}

static void show(ir_context *ir, const ir_function *function) {
  text listing = text_create(ir_arena(ir));
  ir_print_function(&listing, function);
  puts(listing.bytes);
}

/* Returns whether the widest machine ran any vector operation. */
static bool try_seed(int seed) {
  static unsigned char data[PLAN_DATA_BYTES];
  ir_context *ir = ir_context_create(64);
  planner p;
  ir_function *plain = random_plan(&p, ir, (uint64_t)seed);
  fill_plan_data(&p, data, (uint64_t)seed);
  ir_machine machine = {.line_bytes = 64, .exact_loads = seed % 4 == 0};
  ir_function rebuilt[UNITS];
  for (int unit = 0; unit < UNITS; unit++) {
    rebuilt[unit] = *plain;
    vectorise_function(ir, &rebuilt[unit], &machine, &units[unit], seed % 2 == 0);
  }

  bool vectorised = false;
  int sizes[] = {pick(&p, 3), 3 + pick(&p, 30), MAX_COLUMNS - pick(&p, 230)};
  for (int size = 0; size < COUNT_OF(sizes); size++) {
    int64_t arguments[] = {0, sizes[size], 1 + pick(&p, MAX_ROWS), 4 + pick(&p, MAX_PITCH - 3),
                           pick(&p, 3)};
    arena *memory = arena_create();
    interpreter before = interpret(memory, plain, &units[0], arguments, data, sizeof data);
    interpreter after[UNITS];
    CHECK(!before.fault);
    for (int unit = 0; unit < UNITS; unit++) {
      after[unit] = interpret(memory, &rebuilt[unit], &units[unit], arguments, data, sizeof data);
      const char *fault = difference(&p, &before, &after[0], &after[unit], machine.exact_loads);
      if (CHECK(!fault))
        continue;
      printf("seed %d, %s vectors, %d columns: %s\n", seed, units[unit].name, sizes[size], fault);
      if (seed_count == 1) {
        show(ir, plain);
        show(ir, &rebuilt[unit]);
      }
    }
    vectorised |= after[UNITS - 1].vector_operations > 0;
    arena_destroy(memory);
  }
  ir_context_destroy(ir);
  return vectorised;
}

static void random_loops_keep_their_meaning(void) {
  int vectorised = 0;
  for (int seed = first_seed; seed < first_seed + seed_count; seed++)
    vectorised += try_seed(seed);
  printf("%d of %d loops ran as vectors\n", vectorised, seed_count);
  CHECK(vectorised >= seed_count * 3 / 4);
}

/* Stores that waited for their neighbours once slipped past a loop that lanes leave early. */
static void waiting_stores_precede_inner_loops(void) {
  ir_context *ir = ir_context_create(64);
  ir_function *plain = ir_new_function(ir, "overwrite", ir_void(), 0);
  ir_expr *memory = ir_use(ir, ir_add_parameter(ir, plain, "memory", ir_pointer(ir)));
  ir_builder top = ir_build_function(ir, plain);
  ir_stmt *loop = ir_put_for(&top, "j", ir_number(ir, 0), ir_number(ir, 16));
  loop->plan.vector = true;
  ir_builder body = ir_build_body(&top, loop);
  ir_expr *record = ir_add(ir, memory, ir_scale(ir, ir_use(ir, loop->var), 8));
  ir_put_store(&body, record, ir_integer(ir, ir_signed(32), 1));
  ir_put_store(&body, ir_offset(ir, record, 4), ir_integer(ir, ir_signed(32), 2));
  ir_builder inner = ir_build_body(&body, ir_put(&body, IR_LOOP));
  ir_put_store(&inner, record, ir_integer(ir, ir_signed(32), 3));
  ir_put(&inner, IR_BREAK);

  const ir_isa *wide = &units[UNITS - 1];
  CHECK_INT(vectorise_function(ir, plain, &(ir_machine){0}, wide, false).lanes, 16);
  unsigned char data[128] = {0};
  interpreter run = interpret(ir_arena(ir), plain, wide, (int64_t[]){0}, data, sizeof data);
  CHECK_INT(run.bytes[120], 3);
  CHECK_INT(run.bytes[124], 2);
  ir_context_destroy(ir);
}

int main(int argc, char **argv) {
  if (argc == 3) {
    first_seed = atoi(argv[1]);
    seed_count = atoi(argv[2]);
  }
  RUN(random_loops_keep_their_meaning);
  RUN(waiting_stores_precede_inner_loops);
  return check_status();
}
