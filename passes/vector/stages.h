/* The stages of the vectoriser, and what they share. None changes a statement that it is given. */
#ifndef PASSES_VECTOR_STAGES_H
#define PASSES_VECTOR_STAGES_H

#include "passes/ir/build.h"
#include "passes/vector/facts.h"
#include "passes/vector/linear.h"
#include "passes/vector/vector.h"

typedef struct {
  ir_context *ir;
  arena *memory;
  const ir_machine *machine;
  const ir_isa *isa;
  linear_cache linear;
  /* Wider units have copies of their own, so this one seldom runs, and its size matters more. */
  bool is_fallback;
  bool in_cache;
  bool keeps_order;          /* as ir_function has it */
  int own_alias_class;       /* for storage of our own making */
  const ir_stmt *outer_loop; /* the nearest IR_FOR round the loop that a stage is given, or null */
  vector_outcome outcome;
} vectoriser;

/* Appends what takes the place of a loop, whose body has had the same treatment. */
typedef void loop_stage(vectoriser *v, const ir_builder *at, ir_stmt *loop);

/* A copy of the block with the stage applied to each IR_FOR, innermost first. */
ir_block apply_to_loops(vectoriser *v, const ir_block *block, loop_stage *stage);

/* Appends a copy of a statement without its blocks. */
ir_stmt *put_copy(const ir_builder *at, const ir_stmt *statement);
/* The same, with its expressions rewritten and its variable renamed. */
ir_stmt *put_rewritten(const ir_builder *at, ir_rewriter *rewriter, const ir_stmt *statement);
void put_all(const ir_builder *at, ir_block block);

/* `e` if it is a constant or a variable, else a new variable that holds it. */
ir_expr *put_named(const ir_builder *at, const char *name, ir_expr *e);

ir_stmt *put_loop(const ir_builder *at, ir_var *counter, ir_expr *lower, ir_expr *upper,
                  int64_t step);

/* Where whole groups of `size` end, counting from `from` up to `to`, which is no less. */
ir_expr *put_end_of_groups(vectoriser *v, const ir_builder *at, ir_expr *from, ir_expr *to,
                           int64_t size);

/* A builder for what runs only if `condition` holds; with no branch if it always does. */
ir_builder put_when(const ir_builder *at, ir_expr *condition);

/* promote.c: keeps exclusive locations in variables through a loop. */
void promote_locations(vectoriser *v, const ir_builder *at, ir_stmt *loop);

/* promote.c: the body of a vector loop, with one store for each location that has several. */
ir_block merge_stores(vectoriser *v, ir_var *counter, const ir_block *body);

/* cover.c: whether each run of the body, whose facts are given, stores to the address. */
bool stores_on_every_path(block_facts *facts, const ir_block *body, const ir_expr *address);

/* locals.c: replaces declared storage that is only used at constant offsets by variables. */
ir_block scalarise_locals(vectoriser *v, const ir_block *block);

/* unroll.c: unrolls short loops with constant bounds. */
void unroll_short_loop(vectoriser *v, const ir_builder *at, ir_stmt *loop);

/* unroll.c: in the body of a vector loop, unrolls inner loops that walk along what is scattered
   across the lanes, so that each lane's neighbours can be loaded together. */
ir_block unroll_along_rows(vectoriser *v, ir_var *counter, const ir_block *body);

/* diagonals.c: carries out the slope of a loop that has one. */
void vectorise_diagonals(vectoriser *v, const ir_builder *at, ir_stmt *loop);

/* recurrence.c: a scalar loop with what each iteration stores for the next in a variable. Returns
   false, and puts nothing, if there is no such thing. */
bool put_scalar_recurrence(vectoriser *v, const ir_builder *at, const ir_stmt *loop);

/* jam.c: carries out the copies of a loop that is no vector loop. */
void jam_copies(vectoriser *v, const ir_builder *at, ir_stmt *loop);

/* narrow.c: the same block, with integer arithmetic in 8 or 16 bits where that is exact. */
ir_block narrow_arithmetic(vectoriser *v, ir_var *counter, const ir_block *body);
bool has_narrow_data(vectoriser *v, const ir_block *body);

/* edges.c: the part of a loop where its clamps, wraps and tests of the counter all go one way. */
typedef struct {
  ir_block body;
  /* These can be evaluated before the loop. The bounds may lie outside its own, or be null. */
  ir_expr *start;
  ir_expr *end;
  ir_expr *exists;
  /* The body divides the counter, plus `phase`, by numbers that go into this one. */
  int64_t period;
  ir_expr *phase;
  /* A subscript that goes round a ring has an interior in each lap. These assignments select the
     lap that iteration `cursor` is in, for the bounds and the body. */
  ir_var *cursor;
  ir_block laps;
} loop_interior;

/* Returns false if the body would be the same. */
bool find_interior(vectoriser *v, const ir_stmt *loop, loop_interior *interior);

/* align.c: how many iterations after `from` the body's main access starts a whole aligned vector of
   `lanes`. Null if it has no such access. */
ir_expr *iterations_to_alignment(vectoriser *v, ir_var *counter, const ir_block *body,
                                 ir_expr *from, int lanes);

/* prefetch.c: a stream of accesses that is worth fetching early. */
typedef struct {
  ir_expr *address;
  ir_expr *stem; /* of the address, written on the counters */
  int64_t offset;
  int64_t stride;
  ir_expr *ahead;  /* in bytes */
  ir_expr *wanted; /* false if the array may well be in the cache */

} prefetch;

typedef LIST(prefetch) prefetch_list;

/* For a version of the loop's body, over that range. */
prefetch_list find_prefetches(vectoriser *v, const ir_stmt *loop, const ir_block *body,
                              ir_expr *from, ir_expr *to);

/* For the iterations from `first` on. */
void put_prefetches(vectoriser *v, const ir_builder *at, prefetch_list streams, ir_var *counter,
                    ir_expr *first, int lanes);

/* bypass.c: how a range of a loop can store past the cache. */
typedef struct {
  ir_expr *wanted;
  ir_expr *head; /* the iterations before the first whole line */
  int lanes;     /* that fill a line */
} bypass;

bool find_bypass(vectoriser *v, const ir_stmt *loop, const ir_block *body, int lanes, ir_expr *from,
                 ir_expr *to, bypass *found);
void mark_bypassing_stores(vectoriser *v, const ir_block *widened);

/* loop.c: carries out the plan of a vector loop, with vectors of any length. */
void vectorise_loop(vectoriser *v, const ir_builder *at, ir_stmt *loop);

/* split.c: splits each vector that is longer than the machine's. */
ir_block split_long_vectors(vectoriser *v, const ir_block *block);

/* skip.c: the same block, with branches round costly values that are not always needed. */
ir_block skip_unneeded_work(vectoriser *v, const ir_block *block);

enum {
  /* Work that costs more is skipped when no lane needs it. */
  COST_WORTH_A_BRANCH = 24
};

/* cost.c: roughly the instructions that one operation takes, without its operands. */
int64_t operation_cost(const vectoriser *v, const ir_expr *e);

/* cost.c: roughly the instructions that a run of the block takes. */
int64_t block_cost(const vectoriser *v, const ir_block *block);

/* cost.c: roughly the instructions that it is made of. */
int64_t block_size(const vectoriser *v, const ir_block *block);

#endif
