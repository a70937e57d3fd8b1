/* Tells passes/threads what a shared node's iterations keep for themselves, and where they wait. */
#include "passes/threads/threads.h"
#include "passes/codegen/writer.h"
#include "passes/model/reductions.h"
#include "passes/threads/estimate.h"

enum {
  LEAST_TIME_TILE = 8,
  /* Each tile of a product's rows packs the other operand anew. */
  LEAST_ROWS = 60
};

static bool is_written_in(const plan_node *node, const model_array *array) {
  list_each (access, array->accesses)
    if ((*access)->writes && statement_in(node->statements, (*access)->statement))
      return true;
  return false;
}

/* The update that the node's threads fold apart, if nothing else in it touches the array. */
static const model_access *lone_update(const plan_node *node, const model_array *array) {
  const model_access *update = NULL;
  list_each (each, node->folded)
    update = (*each)->array == array ? *each : update;
  list_each (access, array->accesses)
    if (update && statement_in(node->statements, (*access)->statement) &&
        (*access)->statement != update->statement)
      return NULL;
  return update;
}

/* Each thread has its own variables, so none can carry a value out of an iteration. */
static bool suits_storage(loop_model *model, const plan_node *node, const storage_plan *storage) {
  list_each (update, node->folded) {
    const scalar_home *home = table_get(&storage->homes, (*update)->array);
    if (!lone_update(node, (*update)->array) || !(node->reduces || home->variable))
      return false;
  }
  list_each (array, model->arrays) {
    const scalar_home *home = table_get(&storage->homes, *array);
    if (home && home->variable && is_written_in(node, *array) && !lone_update(node, *array) &&
        !storage_is_confined(model, node, *array))
      return false;
  }
  return true;
}

void threads_fit_storage(loop_model *model, plan_node *plan, const storage_plan *storage) {
  node_list nodes = plan_nodes(model, plan);
  list_each (node, nodes)
    if ((*node)->threads != IR_ALONE && !suits_storage(model, *node, storage))
      (*node)->threads = IR_ALONE;
}

static void add_private(const code_writer *w, ir_stmt *loop, ir_var *pointer) {
  ir_stmt clause = {.kind = IR_DECLARE, .var = pointer};
  list_each (buffer, w->storage->buffers)
    if ((*buffer)->pointer == pointer)
      clause.value = storage_buffer_bytes(w->model->ir, *buffer);
  threads_add_clause(w->model->ir, loop, clause);
}

static void add_fold(const code_writer *w, ir_stmt *loop, const model_access *update, ir_var *var) {
  ir_op op = reduction_of(update)->reduce_op;
  threads_add_clause(w->model->ir, loop,
                     (ir_stmt){.kind = IR_REDUCE,
                               .var = var,
                               .reduce_op = op,
                               .value = reduction_identity(w->model->ir, op, var->type)});
}

void write_sharing(const code_writer *w, const plan_node *node, ir_stmt *loop) {
  loop_model *model = w->model;
  if (node->threads == IR_ALONE || (node->reduces && w->gatherings.count == 0))
    return;
  loop->plan.threads = node->threads;
  table_put(w->shared_counters, node, loop->var);
  list_each (each, w->gatherings)
    add_fold(w, loop, each->store, each->partial);
  list_each (array, model->arrays) {
    const scalar_home *home = table_get(&w->storage->homes, *array);
    if (home && home->variable && !node->reduces && lone_update(node, *array))
      add_fold(w, loop, lone_update(node, *array), home->variable);
    else if (home && home->buffer && storage_is_confined(model, node, *array))
      add_private(w, loop, home->buffer->pointer);
  }
  node_list inside = plan_nodes(model, (plan_node *)node);
  list_each (pack, inside)
    list_each (operand, (*pack)->packed)
      add_private(w, loop, table_get(&w->storage->packs, operand->access));
}

static ir_expr *size_for(ir_context *ir, ir_expr *span, ir_expr *tiles, int64_t multiple) {
  ir_expr *room = ir_scale(ir, tiles, multiple);
  return ir_scale(ir, quotient_up(ir, ir_max(ir, span, ir_number(ir, 1)), room), multiple);
}

static bool regroups_floats(const loop_model *model) {
  list_each (statement, model->statements)
    list_each (action, (*statement)->actions)
      if (action->contribution && action->value->type.kind == IR_FLOAT)
        return true;
  return false;
}

/* Each thread gets as many tiles, all of one height, unless that would show in a grouping. */
static ir_expr *write_even_tile_size(const code_writer *w, const plan_node *tile, ir_expr *span,
                                     int64_t multiple, int64_t least) {
  ir_context *ir = w->model->ir;
  if (regroups_floats(w->model))
    return ir_number(ir, tile->amount.value);
  ir_expr *threads = ir_put_let(&w->at, "threads", threads_at_hand(ir));
  ir_expr *rounds = size_for(ir, span, ir_scale(ir, threads, tile->amount.value), 1);
  ir_expr *size =
      ir_max(ir, size_for(ir, span, ir_mul(ir, rounds, threads), multiple), ir_number(ir, least));
  return ir_min(ir, size, ir_number(ir, tile->amount.value));
}

static bool is_tall(const plan_node *tile) {
  return tile->amount.kind == AMOUNT_FIXED && !tile->tiles_if &&
         tile->amount.value >= 2 * LEAST_ROWS && tile->amount.value % BLOCK_ROWS == 0;
}

ir_expr *write_shared_tile_size(const code_writer *w, const plan_node *tile, ir_expr *span) {
  ir_context *ir = w->model->ir;
  if (tile->amount.kind == AMOUNT_SLAB) {
    ir_expr *threads = tile->threads == IR_ALONE
                           ? ir_number(ir, 1)
                           : ir_put_let(&w->at, "threads", threads_at_hand(ir));
    ir_expr *most = ir_binary(ir, IR_FLOOR_DIV, span, ir_number(ir, tile->amount.value));
    if (!w->model->job->settings->force)
      threads = ir_max(ir, ir_min(ir, threads, most), ir_number(ir, 1));
    return size_for(ir, span, threads, tile->amount.value < VECTOR_GRAIN ? 1 : VECTOR_GRAIN);
  }
  ir_expr *size = writer_tile_size(w, tile);
  if (tile->threads == IR_SHARED && is_tall(tile))
    return write_even_tile_size(w, tile, span, BLOCK_ROWS, LEAST_ROWS);
  /* Tiles of time are the best to share, since their data crosses between cores least often. */
  if (tile->threads != IR_WAVEFRONT || !tile->tiles_if || plan_is_through_time(tile->parent))
    return size;
  return ir_select(ir, tile->tiles_if, write_even_tile_size(w, tile, span, 1, LEAST_TIME_TILE),
                   size);
}

void write_pace(const code_writer *w, const plan_node *pace, ir_builtin what, ir_expr *number) {
  for (const plan_node *node = pace->parent; node; node = node->parent)
    if (node->threads == IR_WAVEFRONT && node->pace == pace)
      threads_put_pace(&w->at, what, table_get(w->shared_counters, node), number);
}

void write_stage_start(const code_writer *w, const plan_node *stages, int stage) {
  const plan_node *tile = stages->parent;
  while (tile && tile->pace != stages)
    tile = tile->parent;
  if (!tile)
    return;
  ir_expr *begun = ir_number(w->model->ir, stage);
  if (stage > 0) {
    write_pace(w, stages, IR_BUILTIN_AWAIT, begun);
    write_pace(w, stages, IR_BUILTIN_PASS, begun);
  }
  if (tile->serial_stages & stages->children.items[stage]->statements)
    write_pace(w, stages, IR_BUILTIN_AWAIT, ir_offset(w->model->ir, begun, 1));
}
