/* Turns the body of a vector loop into code for several of its iterations at once. */
#ifndef PASSES_VECTOR_LOCKSTEP_H
#define PASSES_VECTOR_LOCKSTEP_H

#include "passes/vector/lanes.h"
#include "passes/vector/reduce.h"

/* predicate.c: replaces each branch that differs between lanes by guards and selects. Such a
   branch that is still there afterwards is to be taken if any lane takes it. Returns false if the
   body holds something that cannot run in lockstep. */
bool predicate_body(vectoriser *v, ir_var *counter, const ir_block *body, ir_block *result);

/* predicate.c: a body from above, for iterations of which only those where `exists` holds are
   real. The first one always is. */
ir_block predicate_tail(vectoriser *v, ir_var *counter, const ir_block *body, ir_expr *exists);

/* storage.c: gives each of `lanes` iterations, which `lane` numbers, its own share of the storage
   that the body declares. Returns false if it cannot tell all that touches it. */
bool privatise_storage(vectoriser *v, ir_block *body, ir_expr *lane, int lanes);

/* widen.c: the bits of the widest lanes that the body computes with. */
int widest_lane_bits(vectoriser *v, ir_var *counter, const ir_block *body);

/* A square root that may have failed in some lane, after which it must still set errno. */
typedef struct {
  ir_expr *call;
  ir_var *failed;
} root_check;

/* Loads in one block whose addresses differ by constants, in increasing order. */
typedef LIST(int64_t) offset_list;

/* What holds for one block. */
typedef struct {
  table vectors;
  table masks[4];      /* for lanes of 8, 16, 32 and 64 bits */
  table scalars;       /* an array with an expression for each lane */
  table neighbours[4]; /* by size of item, the stem of an address to its offset_list */
  block_facts facts;
  bool slides;            /* whether neighbours are better shuffled than loaded */
  int64_t aligned_offset; /* from their stems, of the addresses that are likely to be aligned */
} lockstep_scope;

typedef struct {
  vectoriser *v;
  ir_context *ir;
  ir_var *counter;
  ir_expr *first; /* the counter's value in the first lane */
  bool periodic;  /* whether `first` shows that quotients of the counter repeat */
  int lanes;
  int lane_bits;
  reduction_set *reductions;

  variance variance;
  table variables; /* each that varies to its vector, or to an array of scalars */
  table pure;      /* answers of is_of_counter */
  lockstep_scope *scope;
  root_check root;
  bool scattered; /* whether something is guarded lane by lane */
  bool slid;      /* whether a load had neighbours to share vectors with */
} lockstep;

/* lockstep.c: the predicated body for all lanes. The fields before `variance` are set. */
ir_block lockstep_body(lockstep *l, const ir_block *body);

/* widen.c */

/* Each lane's value of a number or pointer. */
ir_expr *widen(lockstep *l, ir_expr *e);
/* Each lane's value of a truth value, to select lanes of `bits`. Null stays null. */
ir_expr *widen_mask(lockstep *l, ir_expr *e, int bits);
/* A guard for lanes of `bits`: null, one truth value if it is uniform, or else a mask. */
ir_expr *widen_guard(lockstep *l, ir_expr *guard, int bits);
ir_expr *any_lane_of(lockstep *l, ir_expr *condition);
/* One lane's value of anything. Null stays null. */
ir_expr *lane_of(lockstep *l, ir_expr *e, int lane);
/* The vector that holds a variable, or the scalar for `lane` if its type has no vectors. */
ir_var *lockstep_variable(lockstep *l, ir_var *var, int lane);

/* load.c */

/* The position of a table for lanes of `bits` among those of a scope. */
int width_index(int bits);
/* If the lanes' addresses are a constant number of items from the first's, returns those. */
int64_t *lane_offsets(lockstep *l, ir_expr *address, ir_type type);
bool is_consecutive(const lockstep *l, const int64_t *offsets);
/* Whether whole vectors and shuffles are the way to reach items at those offsets. */
bool suits_shuffles(const lockstep *l, const int64_t *offsets, ir_type type, int members);
/* How many of `available` neighbouring items of each lane to transpose at once; below 2 for none.
 */
int run_to_transpose(const lockstep *l, const int64_t *offsets, ir_type type, int available);
ir_expr *lane_address(lockstep *l, ir_expr *address, int lane);
void find_neighbours(lockstep *l, const ir_block *block);
/* `count` items from `offset` items after the one that a lane loads. */
ir_expr *load_items(lockstep *l, const ir_expr *load, int lane, int64_t offset, int count,
                    ir_expr *guard);
ir_expr *widen_load(lockstep *l, ir_expr *load);
/* Before a statement, makes those of its guarded loads that need branches of their own. */
void put_unmasked_loads(lockstep *l, const ir_builder *at, ir_stmt *statement);

/* slide.c */

void find_slides(lockstep *l, const ir_block *block);
/* A load of consecutive items, out of the vectors that it shares with its neighbours; or null. */
ir_expr *try_sliding(lockstep *l, const ir_expr *load, offset_list neighbours);

/* store.c */

/* A store whose value has been computed, but which waits for its neighbours. */
typedef struct {
  const ir_stmt *statement;
  int64_t offset; /* of its address from the stem, in bytes */
  ir_expr *value;
} waiting_store;

typedef struct {
  ir_expr *stem;
  LIST(waiting_store) members;
} store_group;

typedef LIST(store_group) store_queue;

/* Makes the store, or adds it to the queue. */
void put_lockstep_store(lockstep *l, const ir_builder *at, store_queue *queue,
                        const ir_stmt *store);
/* Makes the waiting stores that `next` must come after; all of them if that is null. */
void flush_stores(lockstep *l, const ir_builder *at, store_queue *queue, const ir_stmt *next);

#endif
