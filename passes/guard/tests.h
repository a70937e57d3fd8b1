/* Writes a guard's tests. Shared by the files of this folder only. */
#ifndef PASSES_GUARD_TESTS_H
#define PASSES_GUARD_TESTS_H

#include "passes/guard/guard.h"
#include "passes/ir/walk.h"
#include "passes/model/bounds.h"

typedef struct {
  loop_model *model;
  ir_context *ir;
  region_outcome *outcome;
  ir_builder at;
  table intervals; /* as the tests so far have established them */
  table checked;   /* the expressions that are known not to overflow */
  ir_expr *held;   /* memory to free on the way out, if any */
} guard_writer;

/* tests.c */

/* For the body of a loop or branch; what it establishes does not hold afterwards. */
guard_writer guard_enter(const guard_writer *g, ir_stmt *statement);

void guard_fail_if(guard_writer *g, ir_expr *condition, const char *reason);

/* Returns `e` after tests that none of its index arithmetic overflows. */
ir_expr *guard_checked(guard_writer *g, ir_expr *e);

/* Tests that an index is at most `limit` either side of zero. */
void guard_limit(guard_writer *g, ir_expr *index, int64_t limit);

/* A number that two addresses share only if one can be read whenever the other can. */
ir_expr *guard_page_of(const guard_writer *g, ir_expr *address);

/* Allocates, and holds the memory until `guard_release`. */
ir_expr *guard_allocate(guard_writer *g, ir_expr *bytes);
void guard_release(guard_writer *g);

/* The iterations of an item's loop in which it may happen; `*exact` says if it then surely does. */
isl_set *guard_domain_of(guard_writer *g, const nest_item *item, bool *exact);

/* premises.c */

void guard_load_cells(guard_writer *g);
void guard_test_assumptions(guard_writer *g);

/* That no two subscripts of a written array mean one place. */
void guard_test_rows(guard_writer *g, const model_array *array);

/* requirements.c: those that load may only be tested once nothing overlaps. */
void guard_test_requirements(guard_writer *g, bool those_that_load);

/* extents.c */

/* The bytes from `start` to before `end`, as numbers; both are 0 if there are none. */
typedef struct {
  const char *name;
  ir_expr *base;
  bool written;
  const nest_cell *cell;
  ir_expr *start;
  ir_expr *end;
} extent;

typedef LIST(extent) extent_list;

extent extent_of_array(guard_writer *g, const model_array *array);
extent extent_of_cell(guard_writer *g, const nest_cell *cell);
extent extent_from_bounds(guard_writer *g, ir_expr *base, value_bounds bytes);

/* The first and last bytes that the access touches in `domain`. */
value_bounds extent_bytes(guard_writer *g, const model_access *access, isl_set *domain);

/* overlap.c: that nothing written overlaps anything else. */
void guard_test_overlaps(guard_writer *g);

/* tables.c: the same for the rows of tables, among themselves and with `others`. */
void guard_test_tables(guard_writer *g, const extent_list *others);

#endif
