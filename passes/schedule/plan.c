/* The nodes of a plan. */
#include "passes/schedule/plan.h"

#include "passes/ir/build.h"
#include "passes/model/affine.h"

enum {
  MANY_REGISTERS = 32,
  /* Times a long fold, half of a small second-level cache. CPUs with AVX-512 have twice that. */
  PACKED_ROW_BYTES = 1024,
  MOST_TRANSPOSED_ROWS = 16 /* more would only exhaust the registers, and GCC's allocator */
};

statement_set statement_bit(const model_statement *statement) {
  return (statement_set)1 << statement->number;
}

bool statement_in(statement_set set, const model_statement *statement) {
  return (set & statement_bit(statement)) != 0;
}

const model_statement *heaviest_statement(const loop_model *model, statement_set set) {
  const model_statement *best = NULL;
  list_each (each, model->statements) {
    const model_statement *other = *each;
    if (!statement_in(set, other))
      continue;
    if (!best || other->depth > best->depth ||
        (other->depth == best->depth &&
         other->operations + other->accesses.count > best->operations + best->accesses.count))
      best = other;
  }
  return best;
}

const row_entry *row_entry_of(const schedule_row *row, const model_statement *statement) {
  return &row->entries[statement->number];
}

static int64_t lanes_on(const ir_isa *isa, int64_t element_bytes) {
  return isa->vector_bytes > element_bytes ? isa->vector_bytes / element_bytes : 1;
}

int64_t plan_amount_on(plan_amount amount, const ir_isa *isa) {
  int64_t vectors = isa->vector_registers >= MANY_REGISTERS ? 4 : 2;
  switch (amount.kind) {
  case AMOUNT_LANES: {
    int64_t lanes = lanes_on(isa, amount.value);
    return lanes < MOST_TRANSPOSED_ROWS ? lanes : MOST_TRANSPOSED_ROWS;
  }
  case AMOUNT_BLOCK_ROWS:
    return BLOCK_ROWS;
  case AMOUNT_BLOCK_VECTORS:
    return vectors;
  case AMOUNT_BLOCK_WIDTH:
    return vectors * lanes_on(isa, amount.value);
  case AMOUNT_PACKED_WIDTH:
    return (isa->vector_bytes >= 64 ? 2 : 1) * PACKED_ROW_BYTES / amount.value;
  default:
    return amount.value;
  }
}

bool plan_in_lockstep(const plan_node *node) {
  return node->kind == PLAN_LOOP &&
         (node->vector || node->amount.kind != AMOUNT_FIXED || node->amount.value > 1);
}

bool plan_is_through_time(const plan_node *node) {
  while (node && !node->tiles_if)
    node = node->parent;
  return node != NULL;
}

plan_node *plan_add(const loop_model *model, plan_node *parent, plan_kind kind,
                    statement_set statements) {
  plan_node *node = arena_new(model->memory, plan_node);
  *node = (plan_node){.kind = kind, .parent = parent, .statements = statements};
  if (parent)
    list_push(model->memory, parent->children, node);
  return node;
}

static ir_var *row_variable(const loop_model *model, const plan_node *node, const char *suffix) {
  const model_statement *statement = heaviest_statement(model, node->statements);
  int d = row_entry_of(node->row, statement)->counter;
  const char *name = d >= 0 ? statement_loop(statement, d)->counter->name : "skewed";
  return ir_new_var(model->ir, arena_format(model->memory, "%s%s", name, suffix), ir_index());
}

plan_node *plan_add_loop(const loop_model *model, plan_node *parent, statement_set statements,
                         const schedule_row *row) {
  plan_node *node = plan_add(model, parent, PLAN_LOOP, statements);
  node->row = row;
  node->first = row_variable(model, node, "");
  return node;
}

plan_node *plan_add_tile(const loop_model *model, plan_node *parent, statement_set statements,
                         const schedule_row *row, plan_amount size) {
  plan_node *node = plan_add(model, parent, PLAN_TILE, statements);
  node->row = row;
  node->first = row_variable(model, node, "_first");
  node->end = row_variable(model, node, "_end");
  node->amount = size;
  return node;
}

static void add_nodes(const loop_model *model, plan_node *node, node_list *all) {
  list_push(model->memory, *all, node);
  list_each (child, node->children)
    add_nodes(model, *child, all);
}

node_list plan_nodes(const loop_model *model, plan_node *root) {
  node_list all = {0};
  add_nodes(model, root, &all);
  return all;
}

/* Where the row compares with the variable as `test` says. */
static isl_set *compared(const loop_model *model, isl_aff *row, ir_var *var, isl_set *instances,
                         isl_set *(*test)(isl_pw_aff *, isl_pw_aff *)) {
  isl_aff *parameter = affine_parameter(model, instances, ir_use(model->ir, var));
  return isl_set_intersect(
      instances, test(isl_pw_aff_from_aff(isl_aff_copy(row)), isl_pw_aff_from_aff(parameter)));
}

isl_set *plan_restrict(const loop_model *model, const plan_node *node,
                       const model_statement *statement, isl_set *instances) {
  if (!node->row)
    return instances;
  isl_aff *row = row_entry_of(node->row, statement)->value;
  if (node->kind == PLAN_LOOP)
    return compared(model, row, node->first, instances, isl_pw_aff_eq_set);
  instances = compared(model, row, node->first, instances, isl_pw_aff_ge_set);
  return compared(model, row, node->end, instances, isl_pw_aff_lt_set);
}

/* A piece says all that its whole would. */
static bool has_piece(const plan_node *inner, const plan_node *tile) {
  while (inner != tile && inner->whole != tile)
    inner = inner->parent;
  return inner != tile;
}

isl_set *plan_restrict_all(const loop_model *model, const plan_node *node,
                           const model_statement *statement, isl_set *instances) {
  const plan_node *leaf = node;
  for (; node; node = node->parent)
    if (!has_piece(leaf, node))
      instances = plan_restrict(model, node, statement, instances);
  return instances;
}

bool plan_keeps_order(const loop_model *model, plan_node *plan) {
  node_list nodes = plan_nodes(model, plan);
  list_each (leaf, nodes) {
    const model_statement *statement = (*leaf)->statement;
    if ((*leaf)->kind != PLAN_STATEMENT)
      continue;
    int d = statement->depth;
    for (const plan_node *node = (*leaf)->parent; node; node = node->parent)
      if (node->kind != PLAN_SEQUENCE &&
          (node->kind != PLAN_LOOP || row_entry_of(node->row, statement)->counter != --d ||
           (plan_in_lockstep(node) && d + 1 < statement->depth)))
        return false;
  }
  return true;
}
