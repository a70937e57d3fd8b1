/* Writes the code of a planned chain. Shared by the files that do so. */
#ifndef PASSES_STREAMS_WRITER_H
#define PASSES_STREAMS_WRITER_H

#include "passes/ir/walk.h"
#include "passes/streams/plan.h"

enum {
  /* The grouping of reductions, which runtime/reduce.c describes and follows too. */
  REDUCTION_LANES = 32,
  REDUCTION_RUN = 4096
};

/* Alias classes. Rings and partial results take the numbers after these. */
enum {
  CLASS_IN_STEP = 1, /* arrays that are written, and those that may be one of them */
  CLASS_READ_ONLY,
  CLASS_NEW_STORE,
  CLASS_FIRST_FREE
};

typedef struct {
  ir_expr *at[STREAM_MAX_RANK];
} position;

/* A stage's body, as it has been put in for one position. */
typedef struct {
  const stage *stage;
  position where;
  ir_expr **after; /* for each of the body's cells */
  ir_expr **is_stored;
} instance;

/* The last rows of one cell of a stage's output, within the current tile. */
typedef struct {
  const stage *stage;
  const body_cell *cell;
  int64_t rows;
  ir_expr *address;
  ir_expr *stride[STREAM_MAX_RANK];
  int alias_class;
} ring;

/* One item of a reduction. */
typedef struct {
  const stage *stage;
  const body_cell *cell;
  stream_fold fold;
  ir_type item_type;
  ir_type type; /* that it is folded in */
  ir_var *total;
  ir_var *run;   /* the value of the current run, */
  ir_var *lanes; /* and its partial results, if the grouping matters */
  /* In a collective chain: the elements that get each run's value if the grouping matters, and
     otherwise the total. */
  ir_expr *log;
  int alias_class;
} total;

/* What the vector loop leaves, for one stretch of a row, of one slot of a kernel or one operand of
   a scatter or gather. */
typedef struct {
  const stage *stage;
  int slot;
  int64_t element_bytes;
  ir_var *storage;
  int alias_class;
} spool;

/* The runtime's state for a kernel's port that is spooled. */
typedef struct {
  const stage *stage;
  int port;
  ir_var *state;
} collector;

/* A connector that outlives the calls. */
typedef struct {
  const connector *connector;
  ir_expr *store;
  const flow *memory;
} new_store;

/* Where the contribution of an element to a reduction goes. */
typedef struct {
  ir_expr *lane; /* to this partial result, */
  bool in_order; /* or else to the run, or else to the total in any order */
} contribution;

typedef struct chain_writer {
  ir_context *ir;
  const chain_plan *plan;
  int64_t cache_bytes; /* that the rings should stay within */
  const stage *main;   /* gives the main phase its domain */
  ir_function *nest;   /* null if nothing outlives the calls */
  ir_expr *rows[2];    /* in a collective chain, the start and end of its part of dimension 0 */
  LIST(new_store) stores;
  LIST(ring) rings;
  LIST(total) totals;
  LIST(spool) spools; /* with any, the main phase must run in row-major order */
  LIST(collector) collectors;
  int64_t stretch;                    /* the elements that a spool holds, */
  ir_expr *stretch_start;             /* and the column of the first */
  LIST(struct chain_writer *) checks; /* for the plan's checks */
  ir_var *greatest_offset;            /* in one of those, as an unsigned number, */
  ir_expr *verdict;                   /* and the address that it is stored at */
  ir_function *finished;              /* the pipeline's form of its nest */
  bool groups;                        /* whether some reduction's grouping matters */
  bool by_rows;                       /* whether some reduction has a result for each row */
  int64_t tile[STREAM_MAX_RANK];      /* 0 for a dimension that is not cut */
  position origin;                    /* of the current tile */
  ir_expr *ring_bytes;
  ir_var *ring_memory;
  int alias_classes;
  bool has_threads;
  int64_t bypass_bytes; /* the machine's */
  ir_expr *bypasses;    /* where the main loop's stores may bypass the cache; null for nowhere */
  ir_block independent_loops; /* that threads could share, outermost first */

  ir_builder at;
  int phase;
  LIST(instance) instances; /* in the loop body that is being written */
  table loaded;             /* its loads, each to the variable that holds it */
  const char *obstacle;
} chain_writer;

/* ---- elements.c */

/* Appends the work of a phase for one position. */
void write_phase(chain_writer *w, int phase, const position *where, contribution to);

/* The address of the piece at `offset` within an element. */
ir_expr *piece_address(chain_writer *w, const flow *memory, const position *where, int64_t offset,
                       ir_type type);

/* Stores a piece of a port's element, if that goes to an array or to a new store. An array gets
   it only where `guard`, which may be null, holds. */
void write_piece(chain_writer *w, const stage *s, int port, const position *where, int64_t offset,
                 ir_expr *value, ir_expr *guard);

/* The pieces in which whole elements are moved. If there are too many, that is an obstacle. */
ir_type piece_type(const flow *f);
bool has_few_pieces(chain_writer *w, const flow *f);

/* Where an offset leads in the table of a FLOW_GATHERED. */
position place_in_base(ir_context *ir, const flow *gathered, ir_expr *offset);

ir_expr *load_in_class(ir_context *ir, ir_type type, ir_expr *address, int alias_class);
ir_stmt *store_in_class(const ir_builder *at, ir_expr *address, ir_expr *value, int alias_class);

/* ---- indices.c */

/* Where an index lies past an edge that holds a constant. */
typedef struct {
  ir_expr *is_past;
  const flow_edge *edge;
} crossing;

typedef LIST(crossing) crossings;

/* The source's index for item `j` of element `i`. Adds the constants that may stand for it. */
ir_expr *map_index(ir_context *ir, const flow_axis *axis, ir_expr *i, int64_t j,
                   crossings *constants);

/* ---- rings.c */

/* Chooses the tiles and lays out the rings. Returns false if they would be too large. */
bool plan_rings(chain_writer *w);

/* How much wider than a tile the ring of a phase is, in dimension `d`. */
int64_t border_of(const chain_writer *w, const offset_box *range, int d);

const ring *find_ring(const chain_writer *w, const stage *s, const body_cell *cell);
ir_expr *ring_address(const chain_writer *w, const ring *r, const position *where);

/* ---- totals.c */

bool plan_totals(chain_writer *w);
const stage_port *port_of(const total *t);

/* These two act on the reductions that have a result for each row, or on the others. */
void start_totals(chain_writer *w, bool per_row);
void finish_totals(chain_writer *w, bool per_row, const position *row);

void contribute(chain_writer *w, const total *t, ir_expr *value, contribution to);
void start_run(chain_writer *w);
void start_lanes(chain_writer *w);
void fold_lanes(chain_writer *w);
void finish_run(chain_writer *w, const position *start);

/* ---- spools.c */

/* Whether it changes the base of a scatter or gather. */
bool stage_is_ordered(const stage *s);

bool plan_spools(chain_writer *w);

/* Stores a piece of a slot, if that has a spool. */
void spool_piece(chain_writer *w, const stage *s, int slot, const position *where, int64_t offset,
                 ir_expr *value);

/* Takes the stretch of the row at `where` that ends at the column `end`. */
void drain_spools(chain_writer *w, const position *where, ir_expr *end);

/* ---- entry.c */

ir_type size_type(const ir_context *ir);
ir_expr *runtime_call(ir_context *ir, ir_type result, const char *name, int count,
                      ir_expr *const *arguments);

/* ---- threads.c */

/* Cuts a nest that slides down its rings into bands of rows, if it may have threads. */
void plan_bands(chain_writer *w);

/* Plans the finished nest's independent loops for threads. */
void share_loops(chain_writer *w);

/* ---- nest.c */

void write_nest(chain_writer *w);

#endif
