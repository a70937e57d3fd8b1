/* Contraction and expansion of scalars, and room for packing. */
#include "passes/codegen/storage.h"

#include "passes/ir/build.h"
#include "passes/model/affine.h"
#include "passes/model/bounds.h"

static statement_set users_of(const model_array *array) {
  statement_set users = 0;
  list_each (access, array->accesses)
    users |= statement_bit((*access)->statement);
  return users;
}

/* The one child that runs all the users, or null. */
static const plan_node *child_with(const plan_node *node, statement_set users) {
  const plan_node *found = NULL;
  list_each (child, node->children) {
    if (((*child)->statements & users) && found)
      return NULL;
    found = (*child)->statements & users ? *child : found;
  }
  return found;
}

/* Whether the row has one value for all the uses of one iteration's scalar. */
static bool keeps_uses_together(loop_model *model, const schedule_row *row,
                                const model_array *array) {
  const model_statement *first = array->accesses.items[0]->statement;
  const row_entry *reference = row_entry_of(row, first);
  int own = nest_depth(array->local->scope);
  list_each (access, array->accesses) {
    const row_entry *entry = row_entry_of(row, (*access)->statement);
    for (int d = 0; d < NEST_MAX_DEPTH; d++)
      if (entry->coefficients[d] != (d < own ? reference->coefficients[d] : 0))
        return false;
    if (bounds_constant_part(model, entry->value) != bounds_constant_part(model, reference->value))
      return false;
  }
  return true;
}

/* The dimensions whose iterations use the scalar one after the other; and `*in_turn`, those that
   do so even if lanes and copies get no variable of their own. */
static unsigned separated_dimensions(loop_model *model, const plan_node *node,
                                     const model_array *array, unsigned *in_turn) {
  statement_set users = users_of(array);
  unsigned separated = 0;
  bool lockstep = false;
  for (; node && node->kind != PLAN_STATEMENT; node = child_with(node, users)) {
    if (node->row && !keeps_uses_together(model, node->row, array))
      break;
    int d = node->kind == PLAN_LOOP
                ? row_entry_of(node->row, array->accesses.items[0]->statement)->counter
                : NO_COUNTER;
    lockstep |= plan_in_lockstep(node);
    separated |= d >= 0 ? 1U << d : 0;
    *in_turn = lockstep ? *in_turn : separated;
  }
  return separated;
}

bool storage_is_confined(loop_model *model, const plan_node *node, const model_array *array) {
  if (users_of(array) & ~node->statements)
    return false;
  for (; node; node = node->parent)
    if (node->row && !keeps_uses_together(model, node->row, array))
      return false;
  return true;
}

ir_expr *storage_buffer_bytes(ir_context *ir, const heap_buffer *buffer) {
  ir_expr *bytes = ir_number(ir, buffer->item_bytes);
  list_each (axis, buffer->axes)
    bytes = ir_mul(ir, bytes, axis->count);
  return bytes;
}

static int vector_dimension(const loop_model *model, plan_node *plan, const model_array *array) {
  const model_statement *heaviest = heaviest_statement(model, users_of(array));
  node_list nodes = plan_nodes(model, plan);
  list_each (node, nodes)
    if ((*node)->vector && statement_in((*node)->statements, heaviest))
      return row_entry_of((*node)->row, heaviest)->counter;
  return NO_COUNTER;
}

static heap_buffer *add_buffer(loop_model *model, storage_plan *storage, const char *name,
                               int64_t item_bytes) {
  heap_buffer *buffer = arena_new(model->memory, heap_buffer);
  buffer->pointer = ir_new_var(model->ir, name, ir_pointer(model->ir));
  buffer->item_bytes = item_bytes;
  list_push(model->memory, storage->buffers, buffer);
  return buffer;
}

/* The innermost tile of fixed size that holds all uses of an iteration's scalar, and whose row is
   just the counter of dimension d; or null. */
static const plan_node *tile_along(loop_model *model, const plan_node *node,
                                   const model_array *array, int d) {
  const plan_node *tile = NULL;
  for (; node && node->kind != PLAN_STATEMENT; node = child_with(node, users_of(array))) {
    if (node->row && !keeps_uses_together(model, node->row, array))
      break;
    if (node->kind != PLAN_TILE || node->amount.kind != AMOUNT_FIXED || node->tiles_if ||
        node->whole)
      continue;
    const row_entry *entry = row_entry_of(node->row, array->accesses.items[0]->statement);
    if (entry->counter == d && entry->coefficients[d] == 1 &&
        ir_is_constant(bounds_constant_part(model, entry->value), 0))
      tile = node;
  }
  return tile;
}

static bool add_axis(loop_model *model, const plan_node *plan, heap_buffer *buffer,
                     const model_array *array, int d) {
  ir_context *ir = model->ir;
  nest_loop *scope = array->local->scope;
  ir_expr *counter = ir_use(ir, nest_ancestor(scope, d + 1)->counter);
  value_bounds bounds = bounds_of_index(model, affine_iterations(model, scope), counter);
  if (!bounds.low)
    return false;
  ir_expr *count =
      ir_max(ir, ir_offset(ir, ir_sub(ir, bounds.high, bounds.low), 1), ir_number(ir, 1));
  storage_axis axis = {d, bounds.low, count};
  const plan_node *tile = tile_along(model, plan, array, d);
  if (tile)
    axis = (storage_axis){d, ir_max(ir, ir_use(ir, tile->first), bounds.low),
                          ir_min(ir, count, ir_number(ir, tile->amount.value))};
  list_push(model->memory, buffer->axes, axis);
  return true;
}

static bool house_scalar(loop_model *model, plan_node *plan, storage_plan *storage,
                         const model_array *array) {
  scalar_home *home = arena_new(model->memory, scalar_home);
  table_put(&storage->homes, array, home);
  ir_type type = array->accesses.items[0]->type;
  int own = nest_depth(array->local->scope);
  unsigned in_turn = 0;
  if (separated_dimensions(model, plan, array, &in_turn) == (1U << own) - 1) {
    home->variable = ir_new_var(model->ir, array->name, type);
    return true;
  }
  heap_buffer *buffer = add_buffer(model, storage, array->name, ir_type_bytes(type));
  home->buffer = buffer;
  int last = vector_dimension(model, plan, array);
  bool bounded = true;
  for (int pass = 0; pass < 2; pass++)
    for (int d = 0; d < own; d++)
      if (!(in_turn >> d & 1) && (d == last) == (pass == 1))
        bounded &= add_axis(model, plan, buffer, array, d);
  return bounded && !model->job->input->clauses.no_heap;
}

/* With one to spare, the panels' rows do not all compete for one set of the cache. */
int64_t storage_spare_rows(const plan_node *pack) {
  return pack->panel != pack->across;
}

static void house_packs(loop_model *model, storage_plan *storage, const plan_node *pack) {
  const ir_machine *machine = &model->job->settings->machine;
  int64_t items = 0;
  for (int i = 0; i < machine->isa_count; i++) {
    const ir_isa *isa = machine->isas[i];
    int64_t rows = plan_amount_on(pack->along->amount, isa) + storage_spare_rows(pack);
    int64_t here = plan_amount_on(pack->across->amount, isa) * rows;
    items = here > items ? here : items;
  }
  list_each (operand, pack->packed) {
    int64_t bytes = items * ir_type_bytes(operand->value->type);
    ir_var *pointer = model->job->input->clauses.no_heap
                          ? ir_new_storage(model->ir, "packed", bytes)
                          : add_buffer(model, storage, "packed", bytes)->pointer;
    table_put(&storage->packs, operand->access, pointer);
  }
}

static void house_scratch(loop_model *model, storage_plan *storage, const nest_item *request) {
  ir_context *ir = model->ir;
  heap_buffer *buffer = add_buffer(model, storage, request->request, 1);
  buffer->pointer = request->scratch;
  list_push(model->memory, buffer->axes,
            (storage_axis){.count = ir_max(ir, request->value, ir_number(ir, 0))});
}

bool storage_assign(loop_model *model, plan_node *plan, storage_plan *storage) {
  *storage =
      (storage_plan){.homes = table_create(model->memory), .packs = table_create(model->memory)};
  list_each (array, model->arrays)
    if ((*array)->is_scalar && !house_scalar(model, plan, storage, *array))
      return false;
  node_list nodes = plan_nodes(model, plan);
  list_each (node, nodes)
    if ((*node)->kind == PLAN_PACK)
      house_packs(model, storage, *node);
  list_each (request, model->nest->requests)
    if ((*request)->scratch && !ir_is_constant((*request)->value, 0))
      house_scratch(model, storage, *request);
  return true;
}
