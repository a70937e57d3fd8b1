/* The planner builds a plan from the outside in. At each level it parts the statements into
   clusters, finds loops that may be permuted, and places tiles or one loop. Shared by the files
   of this folder only. */
#ifndef PASSES_SCHEDULE_PLANNER_H
#define PASSES_SCHEDULE_PLANNER_H

#include "passes/schedule/schedule.h"

enum {
  PLAN_OPERATIONS = 1500000, /* isl's budget between two questions to its scheduler */
  MANY_ROW_BYTES = 240 * 8,  /* a column of a tall tile */
  FEW_ROWS = 96              /* of a tile that can be partial */
};

/* A bit for each of a statement's dimensions. */
typedef unsigned dimension_set;

typedef struct {
  loop_model *model;
  schedule_effort effort;
  const region_clauses *clauses;
  const schedule_row *source_rows[NEST_MAX_DEPTH];
  table signs; /* of each dependence along each row */
  /* By array number: the dimensions in which a scalar may get an element for each iteration. */
  dimension_set *expanded;
  /* By statement number: the dimensions of the expansions that are allowed for its sake. */
  dimension_set wanted[NEST_MAX_STATEMENTS];
  int questions; /* to isl's scheduler */
  bool stuck;
} planner;

/* What is still to be planned under `parent`. */
typedef struct {
  planner *planner;
  plan_node *parent;
  statement_set statements;
  dependence_list dependences; /* among those, as far as the loops round them leave them open */
  row_list permutable;         /* rows that an outer level found and has not used up */
  bool tiled;
  bool in_vector;
  bool expanding; /* the scalars that may be expanded now are */
} plan_scope;

/* planner.c */

void plan_statements(const plan_scope *scope);

/* Places a loop, and returns the scope inside it. */
plan_scope scope_enter_loop(const plan_scope *scope, const schedule_row *row);
plan_scope scope_enter_tile(const plan_scope *scope, const schedule_row *row, plan_amount size);

/* The same place with fewer statements. */
plan_scope scope_narrow(const plan_scope *scope, statement_set statements);

/* The dimensions that no loop round the scope runs over yet. */
dimension_set scope_free(const plan_scope *scope, const model_statement *statement);

/* The statement with the most of those. */
const model_statement *scope_heaviest(const plan_scope *scope);

bool has_dimension(dimension_set set, int d);

/* rows.c */

enum {
  SIGN_POSITIVE = 1,
  SIGN_NEGATIVE = 2
};

const schedule_row *row_of_source(planner *p, int d);

/* A row with an entry for each statement that has a non-null value. It takes those. */
schedule_row *row_create(const planner *p, isl_aff **values);
const schedule_row *row_reversed(const planner *p, const schedule_row *row);

/* The signs that the distances along the row can have, of one dependence or of any. */
unsigned row_signs(planner *p, const schedule_row *row, const dependence *d);
unsigned row_all_signs(planner *p, const schedule_row *row, const dependence_list *all);

/* The pairs with no distance along the row. */
dependence_list row_leaves_open(planner *p, const schedule_row *row, const dependence_list *all);

/* The row of `rows` that is the statement's dimension d, or null. */
const schedule_row *row_for(const row_list *rows, const model_statement *statement, int d);

/* bands.c: a band is a list of rows along which no dependence runs backwards. */

/* The best band that loops can be made of. */
row_list band_for_loops(const plan_scope *scope);

/* isl's outermost band, which may be skewed; empty if it has none within its budget. */
row_list band_from_isl(const plan_scope *scope);

bool band_is_skewed(const plan_scope *scope, const row_list *band);

/* clusters.c */

typedef LIST(statement_set) cluster_list;

/* Statements that must, or had better, share their next loop; in an order that they can run in. */
cluster_list clusters_find(const plan_scope *scope);

/* Whether statements share a scalar that is not to be expanded, and whose iterations are told
   apart by loops that the scope has yet to place. */
bool scope_has_open_scalar(const plan_scope *scope);

/* shape.c: the inner loops of a cluster's heaviest statement. */

typedef struct {
  const model_statement *statement;
  int innermost; /* the dimension for the vector loop, or else for the innermost one */
  bool vector;
  dimension_set inside; /* loops inside the vector loop */
  int jammed;           /* the loop round it that runs in lockstep, or NO_COUNTER */
  plan_amount jammed_copies;
  plan_amount vector_copies;
  double cost; /* in cycles for an instance, roughly */
} loop_shape;

loop_shape shape_choose(const plan_scope *scope, const row_list *band);

/* Whether instances along `row` may run in lockstep, with no loop inside. If so, `*reduces` says
   whether that regroups an update. */
bool shape_allows_lockstep(planner *p, const schedule_row *row, const dependence_list *open,
                           bool *reduces);

/* Whether the bounds of any of the dimensions `inner` go with the dimension `outer`; and how many
 * do. */
bool statement_couples(const model_statement *statement, int outer, dimension_set inner);
int statement_couplings(const model_statement *statement, int outer, dimension_set inner);

/* cost.c */

/* How many elements the access moves by along dimension d, up or down. */
double access_stride(const model_access *access, int d);
bool access_is_scattered(const model_access *access, int d);

/* The dimensions along which every store stays in one place. */
dimension_set statement_folds_along(const model_statement *statement);

/* Whether some load moves along `moving` and not along `still`. */
bool statement_reuses(const model_statement *statement, int moving, int still);

/* Whether a floating-point value that it stores is loaded again by the next iterations along d. */
bool statement_recurs(const model_statement *statement, int d);

int statement_element_bytes(const model_statement *statement);
double cost_as_scalar(const model_statement *statement, int d, bool chained);
double cost_as_vector(const model_statement *statement, int d, dimension_set inside);

/* With the scattered accesses transposed in registers. */
double cost_as_transposition(const model_statement *statement, int d);

/* blocks.c: the loops of a statement that folds into one place. */
typedef struct {
  const model_statement *statement;
  const model_access *store;
  int across; /* the vector loop */
  int along;  /* the fold */
  int rows;   /* the jammed loop, or NO_COUNTER */
} block_form;

/* `across` is NO_COUNTER if it has no such form. */
block_form block_form_of(const model_statement *statement, dimension_set free_set);

/* expansion.c: decides which scalars may get an element for each iteration. */
void expansions_allow(const plan_scope *scope);

/* operands.c: gives a PLAN_PACK the operands that move along both its tiles and not along the
   dimension `still`. If `only_awkward`, it leaves those that can be read as they lie. */
void pack_operands(const loop_model *model, plan_node *pack, int still, bool only_awkward);

/* thresholds.c: the condition that a box round the statement's instances, in these dimensions, has
   at least `count` of them. */
ir_expr *statement_has_instances(loop_model *model, const model_statement *statement,
                                 dimension_set along, int64_t count);

/* threads.c */

bool planner_has_threads(const planner *p);

/* Says which nodes of the finished plan under the scope's parent threads may share. */
void plan_threads(const plan_scope *scope);

/* Each of these plans the whole scope and returns true, or does nothing. */

/* blocks.c: tiles for products and their like, with register blocks and packing. */
bool plan_as_blocks(const plan_scope *scope, const row_list *band);

/* expansion.c: places the loops and tiles that keep expansions small, and plans the rest. */
bool plan_round_expansion(const plan_scope *scope);

/* tiles.c: other tiles for one cluster. */
bool plan_as_tiles(const plan_scope *scope, const row_list *band, const row_list *skewed);

/* wavefront.c: diagonals, for a recurrence that has no vector loop. */
bool plan_as_wavefront(const plan_scope *scope, const row_list *band);

/* tiles.c: tiles for a recurrence along both its loops, so that threads can form a wavefront, or a
 * sum inside it meets its columns again while they are in the cache. */
bool plan_as_recurrence_tiles(const plan_scope *scope, const row_list *band);

/* strips.c: runs clusters that share data strip by strip. Returns how many, from `first`. */
int plan_as_strips(const plan_scope *scope, const cluster_list *clusters, int first);

#endif
