/* A schedule, as a tree of the loops that will be written. */
#ifndef PASSES_SCHEDULE_PLAN_H
#define PASSES_SCHEDULE_PLAN_H

#include "passes/model/dependences.h"

/* A bit for each statement, by its number. */
typedef uint64_t statement_set;

enum {
  NO_COUNTER = -1,
  SEVERAL_COUNTERS = -2
};

typedef struct {
  isl_aff *value; /* null if the row does not cover the statement */
  int64_t coefficients[NEST_MAX_DEPTH];
  int counter; /* the dimension that it is plus or minus, apart from a fixed shift */
} row_entry;

/* One dimension of a schedule: an affine function for each statement. */
typedef struct {
  row_entry *entries; /* by statement number */
  bool from_isl;
} schedule_row;

typedef LIST(const schedule_row *) row_list;

/* A block's sums take 24 of 32 registers or 12 of 16, which leaves enough for its operands. */
enum {
  BLOCK_ROWS = 6
};

/* A number that may depend on the vector unit. */
typedef struct {
  enum {
    AMOUNT_FIXED,         /* `value` */
    AMOUNT_LANES,         /* elements of `value` bytes in one vector, up to 16 */
    AMOUNT_BLOCK_ROWS,    /* the rows of a register block */
    AMOUNT_BLOCK_VECTORS, /* the vectors in each of those */
    AMOUNT_BLOCK_WIDTH,   /* elements of `value` bytes in each of those */
    AMOUNT_PACKED_WIDTH,  /* the same in a row of a box's packed operand */
    AMOUNT_SLAB,          /* a tile for each thread, of at least `value` */
  } kind;
  int64_t value;
} plan_amount;

typedef enum {
  PLAN_SEQUENCE,
  PLAN_LOOP, /* over the values of `row`; each counter needs one whose row is just that */
  PLAN_TILE, /* over ranges of `amount` values of `row` */
  /* The second child if the parameters are in `irregular`. Else the first, for a tile that is a
     full box of one statement's instances, none of which reads what another writes but for the
     element that it updates. */
  PLAN_BRANCH,
  /* Copies the `packed` values in the tiles of `across` and `along` to buffers, a row of the
     first for each value of the second, and has the child read those. */
  PLAN_PACK,
  PLAN_STATEMENT,
} plan_kind;

typedef struct {
  const model_access *access;
  ir_expr *value; /* the load, or all that the statement makes of it and of fixed values alone */
} packed_operand;

typedef struct plan_node plan_node;
struct plan_node {
  plan_kind kind;
  plan_node *parent;
  LIST(plan_node *) children;
  statement_set statements;

  const schedule_row *row;
  ir_var *first; /* a loop's counter, or the first value in a tile */
  ir_var *end;   /* the value after a tile's last */
  /* A tile's size; or how many iterations of a loop, or vectors of them, run in lockstep. */
  plan_amount amount;
  ir_expr *tiles_if; /* if set and false at run time, there is just one tile */
  /* Two such tiles, one inside the other and round a branch, are pieces of the tiles `whole`: they
     are halved while they are irregular, down to `least` values. */
  const plan_node *whole;
  int64_t least;
  bool vector;
  bool reduces; /* a vector loop regroups the updates whose address it does not move */
  /* Its lanes are at one value of this row, which adds the counter of the loop inside. */
  const schedule_row *diagonal;

  /* Threads share its iterations, and each folds its own part of the `folded` updates. In a
     wavefront each tile stays behind the one before it along `pace`: the next tile inside, or a
     sequence. There a child waits for earlier children only, or if serial for itself too. */
  ir_sharing threads;
  access_list folded;
  const plan_node *pace;
  statement_set serial_stages;

  isl_set *irregular;
  LIST(packed_operand) packed;
  const plan_node *across;
  const plan_node *along;
  const plan_node *panel; /* `across`, or a tile inside it, each of which is packed by itself */
  const model_statement *statement;
};

typedef LIST(plan_node *) node_list;

statement_set statement_bit(const model_statement *statement);
bool statement_in(statement_set set, const model_statement *statement);

/* The deepest statement, and of those the one that does most. */
const model_statement *heaviest_statement(const loop_model *model, statement_set set);

const row_entry *row_entry_of(const schedule_row *row, const model_statement *statement);
int64_t plan_amount_on(plan_amount amount, const ir_isa *isa);
bool plan_in_lockstep(const plan_node *node);

/* Whether it runs the source's own loops in their order, with at most the innermost in lockstep. */
bool plan_keeps_order(const loop_model *model, plan_node *plan);

/* Whether the node lies in a tile through time. */
bool plan_is_through_time(const plan_node *node);

/* Adds a node as the last child of `parent`, if there is one. */
plan_node *plan_add(const loop_model *model, plan_node *parent, plan_kind kind,
                    statement_set statements);
plan_node *plan_add_loop(const loop_model *model, plan_node *parent, statement_set statements,
                         const schedule_row *row);
plan_node *plan_add_tile(const loop_model *model, plan_node *parent, statement_set statements,
                         const schedule_row *row, plan_amount size);

/* Every node, parents first. */
node_list plan_nodes(const loop_model *model, plan_node *root);

/* Takes instances of `statement`, and returns those in the current iteration or tile of `node`,
   whose variables become parameters. */
isl_set *plan_restrict(const loop_model *model, const plan_node *node,
                       const model_statement *statement, isl_set *instances);

/* The same for `node` and all round it. */
isl_set *plan_restrict_all(const loop_model *model, const plan_node *node,
                           const model_statement *statement, isl_set *instances);

/* describe.c */

/* The source's counters that the row is made of, such as "2t+i". */
const char *plan_row_name(const loop_model *model, const schedule_row *row, statement_set set);

void plan_print(text *out, const loop_model *model, const plan_node *root, const ir_isa *isa);

/* One line on what happens to the statement that does most. */
void plan_summarise(text *out, const loop_model *model, plan_node *root, const ir_isa *isa);

/* check.c: whether the plan runs every statement, and keeps every dependence. */
bool plan_check(loop_model *model, const plan_node *root, const dependence_list *dependences);

#endif
