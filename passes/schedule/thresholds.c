/* From what sizes on a plan is faster than the original. */
#include "passes/ir/build.h"
#include "passes/ir/walk.h"
#include "passes/model/bounds.h"
#include "passes/nest/facts.h"
#include "passes/schedule/placement.h"

/* The guard and the call cost tens of cycles, and short vector loops spend their time in
   remainders. GCC may vectorise an innermost loop just as well, so that needs the most. */
enum {
  LEAST_WORK = REGION_LEAST_WORK,
  LEAST_PACKED_WORK = 1536,
  LEAST_TABLE_WORK = 16384,
  LEAST_WORK_A_ROW = 64, /* for each table of rows, which the guard has to sort */
  LEAST_TRIPS_INNERMOST = 32,
  LEAST_TRIPS_OUTER = 16,
  LEAST_TRIPS_IN_TRIANGLE = 32,
  LEAST_TRIPS_IN_BLOCK = 8,
  LEAST_TRIPS_PACKED = 12,
  LEAST_TRIPS_ON_DIAGONALS = 64,
  LEAST_TRIPS_BETWEEN_DIAGONALS = 256,
  LEAST_TRIPS_FOR_FULL_TILES = 96,
  /* In a band, or where the original does not wait for each term of a sum. */
  LEAST_TRIPS_FOR_RARE_FULL_TILES = 160,
  LEAST_THIN_RESULTS = 32,
  LEAST_THIN_TERMS = 64,
  LEAST_TRIPS_REGROUPED = 256,
  MOST_COUNTED_TRIPS = 1 << 20,
};

/* Against loops that GCC vectorises too. */
enum {
  LEAST_BYTES_AGAINST_VECTORS = 1 << 20,
  LEAST_WORK_A_ROW_AGAINST_VECTORS = 1024,
  LEAST_ROW_BYTES_AGAINST_VECTORS = 768,
  HEAVY_OPERATIONS = 10,
  LEAST_ROW_BYTES_FOR_WIDTH = 512,
  LEAST_LANES_AGAINST_DOT_PRODUCTS = 32,
  LONGEST_DOT_PRODUCT_TO_BEAT = 47,
};

/* Whether both ends of the loop move with the loops round it. */
static bool is_band(const loop_model *model, const nest_loop *loop) {
  return !nest_is_fixed(model->nest, loop->lower) && !nest_is_fixed(model->nest, loop->upper);
}

/* Of the loop's longest run. */
static ir_expr *statement_trips(loop_model *model, const model_statement *statement, int d) {
  ir_context *ir = model->ir;
  const nest_loop *loop = statement_loop(statement, d);
  ir_expr *counter = ir_use(ir, loop->counter);
  value_bounds bounds = {0};
  if (is_band(model, loop))
    bounds = bounds_of_index(model, statement->domain, ir_sub(ir, counter, loop->lower));
  if (!bounds.low)
    bounds = bounds_of_index(model, statement->domain, counter);
  ir_expr *most = ir_number(ir, MOST_COUNTED_TRIPS);
  return bounds.low ? ir_min(ir, bounds_count(ir, bounds), most) : most;
}

ir_expr *statement_has_instances(loop_model *model, const model_statement *statement,
                                 dimension_set along, int64_t count) {
  ir_context *ir = model->ir;
  ir_expr *enough = ir_number(ir, count);
  ir_expr *found = ir_number(ir, 1);
  for (int d = 0; d < statement->depth; d++)
    if (has_dimension(along, d))
      found = ir_mul(ir, ir_min(ir, found, enough), statement_trips(model, statement, d));
  return ir_le(ir, enough, found);
}

static int least_trips_for_full_tiles(const loop_model *model, const placement *where) {
  const model_statement *statement = where->statement;
  if (statement_couplings(statement, where->vector, where->inside) > 1)
    return LEAST_TRIPS_BETWEEN_DIAGONALS;
  bool is_easy = where->rival == RIVAL_SCALAR &&
                 statement_is_chained(statement, statement->depth - 1) &&
                 !is_band(model, statement->parent);
  return is_easy ? LEAST_TRIPS_FOR_FULL_TILES : LEAST_TRIPS_FOR_RARE_FULL_TILES;
}

static int least_trips(const loop_model *model, const placement *where, int d) {
  const model_statement *statement = where->statement;
  bool in_block = d == where->jammed || has_dimension(where->inside, d);
  bool in_triangle = statement_couples(statement, d, ~0U);
  if (where->in_full_tile && (d == where->vector || in_block))
    return in_triangle ? least_trips_for_full_tiles(model, where) : LEAST_TRIPS_OUTER;
  if (where->on_diagonals && d == statement->depth - 1)
    return LEAST_TRIPS_ON_DIAGONALS;
  if (where->on_diagonals)
    return d == statement->depth - 2 ? LEAST_TRIPS_OUTER : 0;
  if (where->is_packed &&
      (d == where->vector || (d == where->jammed && where->rival != RIVAL_SCALAR)))
    return LEAST_TRIPS_PACKED;
  if (d == where->vector && where->regrouped)
    return LEAST_TRIPS_REGROUPED;
  if (d == where->vector)
    return d == statement->depth - 1 ? LEAST_TRIPS_INNERMOST
           : in_triangle             ? LEAST_TRIPS_IN_TRIANGLE
                                     : LEAST_TRIPS_OUTER;
  bool transposed = false;
  list_each (access, statement->accesses)
    transposed |= in_block && where->vector >= 0 && access_is_scattered(*access, where->vector) &&
                  !access_is_scattered(*access, d) && access_moves(*access, d);
  if (transposed && (where->jammed == NO_COUNTER || where->inside == 0))
    return LEAST_TRIPS_OUTER;
  return in_block && where->jammed != NO_COUNTER ? LEAST_TRIPS_IN_BLOCK : 0;
}

static int count_tables(const loop_model *model) {
  int tables = 0;
  list_each (array, model->arrays)
    tables += (*array)->has_rows;
  return model->job->input->clauses.noalias ? 0 : tables;
}

static ir_expr *pays_for_rows(loop_model *model, const model_statement *statement, int work) {
  ir_expr *pays = statement_has_instances(model, statement, ~0U, LEAST_TABLE_WORK);
  list_each (access, statement->accesses) {
    if (!(*access)->row)
      continue;
    dimension_set within_row = 0;
    for (int d = 0; d < statement->depth; d++)
      if (!ir_mentions((*access)->row, statement_loop(statement, d)->counter))
        within_row |= 1U << d;
    pays = ir_and(model->ir, pays, statement_has_instances(model, statement, within_row, work));
  }
  return pays;
}

static ir_expr *has_wider_unit(const loop_model *model) {
  const ir_machine *machine = &model->job->settings->machine;
  if (machine->isa_count == 1)
    return ir_truth(model->ir, false);
  const ir_isa *next = machine->isas[machine->isa_count - 2];
  /* A call ahead of the original loop would make its function save registers on every run. */
  ir_expr test = {.op = IR_CPU_HAS, .type = ir_bool(), .symbol = next, .integer = 1};
  return ir_make(model->ir, &test);
}

static bool walks_upwards(const placement *where) {
  list_each (access, where->statement->accesses)
    if ((*access)->steps[where->vector] < 0)
      return false;
  return true;
}

/* GCC holds back since long vectors lose on light bodies and short rows. */
static ir_expr *has_wider_vectors(loop_model *model, const placement *where) {
  const model_statement *statement = where->statement;
  bool is_heavy = statement->operations >= HEAVY_OPERATIONS || where->rival == RIVAL_UNROLLED;
  if (!model->job->settings->machine.gcc_holds_back || !is_heavy || !walks_upwards(where))
    return has_wider_unit(model);
  /* Narrower items are mostly widened before they are computed with. */
  int lane_bytes = statement_element_bytes(statement) > 4 ? 8 : 4;
  return statement_has_instances(model, statement, 1U << where->vector,
                                 LEAST_ROW_BYTES_FOR_WIDTH / lane_bytes);
}

/* Whether prefetches help: the data is beyond the cache, in rows that are not short. */
static ir_expr *streams_far(loop_model *model, const placement *where) {
  const model_statement *statement = where->statement;
  int bytes = statement_element_bytes(statement);
  dimension_set moving = ~statement_folds_along(statement);
  return ir_and(
      model->ir,
      statement_has_instances(model, statement, moving, LEAST_BYTES_AGAINST_VECTORS / bytes),
      statement_has_instances(model, statement, 1U << where->vector,
                              LEAST_ROW_BYTES_AGAINST_VECTORS / bytes));
}

/* Whether the plan has anything that GCC's own vector loop lacks. */
static ir_expr *beats_vectors(loop_model *model, const placement *where) {
  bool folds_in_registers = where->inside != 0 && where->rival == RIVAL_VECTORS;
  if (where->rival == RIVAL_SCALAR || folds_in_registers || where->jammed != NO_COUNTER)
    return ir_truth(model->ir, true);
  ir_expr *is_wider = has_wider_vectors(model, where);
  /* Unrolled loops wait for arithmetic, not for memory. */
  if (!where->tiled_if && where->rival == RIVAL_UNROLLED)
    return is_wider;
  return ir_or(model->ir, is_wider, where->tiled_if ? where->tiled_if : streams_far(model, where));
}

static ir_expr *has_trips(loop_model *model, const placement *where, int d, int64_t least) {
  return ir_le(model->ir, ir_number(model->ir, least), statement_trips(model, where->statement, d));
}

static ir_expr *has_enough_trips(loop_model *model, const placement *where) {
  ir_expr *enough = ir_truth(model->ir, true);
  for (int d = 0; d < where->statement->depth; d++) {
    int least = least_trips(model, where, d);
    if (least > 0)
      enough = ir_and(model->ir, enough, has_trips(model, where, d, least));
  }
  return enough;
}

/* Many long sums beat the original's, which run in turn, however much of each block is idle. */
static ir_expr *is_thin_product(loop_model *model, const placement *where) {
  const model_statement *statement = where->statement;
  int fold = statement->depth - 1;
  if (!where->is_packed || where->in_full_tile || where->jammed == NO_COUNTER ||
      !statement_is_chained(statement, fold))
    return ir_truth(model->ir, false);
  dimension_set results = 1U << where->vector | 1U << where->jammed;
  return ir_and(model->ir, has_trips(model, where, fold, LEAST_THIN_TERMS),
                statement_has_instances(model, statement, results, LEAST_THIN_RESULTS));
}

/* GCC has an instruction for two terms of a narrow dot product, which a long one gains most from.
 */
static ir_expr *beats_dot_products(loop_model *model, const placement *where) {
  ir_context *ir = model->ir;
  if (!rival_has_dot_product(model, where->statement) || where->vector == NO_COUNTER)
    return ir_truth(ir, true);
  if (where->is_packed)
    return has_trips(model, where, where->vector, LEAST_LANES_AGAINST_DOT_PRODUCTS);
  int fold = where->statement->depth - 1;
  return ir_not(ir, has_trips(model, where, fold, LONGEST_DOT_PRODUCT_TO_BEAT + 1));
}

static ir_expr *placement_pays_if(loop_model *model, const placement *where) {
  ir_context *ir = model->ir;
  const model_statement *statement = where->statement;

  ir_expr *pays =
      ir_and(ir, beats_vectors(model, where),
             statement_has_instances(model, statement, ~0U,
                                     where->is_packed ? LEAST_PACKED_WORK : LEAST_WORK));
  int work_a_row =
      where->rival == RIVAL_SCALAR ? LEAST_WORK_A_ROW : LEAST_WORK_A_ROW_AGAINST_VECTORS;
  if (count_tables(model) > 0)
    pays = ir_and(ir, pays, pays_for_rows(model, statement, work_a_row * count_tables(model)));
  ir_expr *fills = ir_or(ir, has_enough_trips(model, where), is_thin_product(model, where));
  return ir_and(ir, ir_and(ir, pays, fills), beats_dot_products(model, where));
}

gain_test schedule_pays_if(loop_model *model, plan_node *plan) {
  placement_list all = deepest_placements(model, plan);
  gain_test test = {ir_truth(model->ir, false), "it has too few iterations to gain"};
  bool has_rival = false;
  list_each (where, all) {
    has_rival |= where->rival != RIVAL_SCALAR || rival_has_dot_product(model, where->statement);
    if (has_rival)
      test.otherwise = "it has too few iterations to gain on GCC's own vectors";
    if (placement_gains(where))
      test.holds = ir_or(model->ir, test.holds, placement_pays_if(model, where));
  }
  if (has_rival && ir_is_constant(test.holds, 0))
    test.otherwise = "GCC's own vectors are likely to be as fast";
  return test;
}
