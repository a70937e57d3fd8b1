/* Bounds, row lengths and pointers that the loops load from globals and structs, and counters
   that live in globals. */
#include "passes/ir/build.h"
#include "passes/nest/execute.h"
#include "passes/nest/facts.h"

nest_cell *cells_find(const loop_nest *nest, const ir_expr *address, ir_type type) {
  list_each (cell, nest->cells)
    if ((*cell)->address == address && ir_same_type((*cell)->value->type, type))
      return *cell;
  return NULL;
}

static nest_cell *cell_at(loop_nest *nest, ir_expr *address, ir_type type, const char *name) {
  nest_cell *cell = cells_find(nest, address, type);
  if (cell)
    return cell;
  cell = arena_new(nest->job->memory, nest_cell);
  cell->address = address;
  cell->value = ir_new_var(nest->ir, name, type);
  list_push(nest->job->memory, nest->cells, cell);
  return cell;
}

/* The canonical address of an item that always touches the same integer or pointer, or null. */
static ir_expr *fixed_address(loop_nest *nest, const nest_item *item, ir_expr *address) {
  ir_type type = item->value->type;
  if (!(ir_is_integer(type) || type.kind == IR_POINTER) || !nest_is_fixed(nest, address))
    return NULL;
  return poly_canonical(nest->ir, address);
}

static ir_expr *settle_part(void *data, ir_expr *e) {
  loop_nest *nest = data;
  const nest_item *load = nest_role(nest, e).result_of;
  if (!load || !load->address || nest_facts(nest, load->address).depth > 0)
    return e;
  ir_expr *address = fixed_address(nest, load, cells_settle(nest, load->address));
  return address ? ir_use(nest->ir, cell_at(nest, address, e->type, e->var->name)->value) : e;
}

ir_expr *cells_settle(loop_nest *nest, ir_expr *e) {
  if (!nest_facts(nest, e).data)
    return e;
  ir_rewriter rewriter = ir_rewriter_create(nest->ir);
  rewriter.visit = settle_part;
  rewriter.data = nest;
  return ir_rewrite(&rewriter, e);
}

void cells_promote(executor *run) {
  list_each (known, run->promoted) {
    nest_cell *cell =
        cell_at(run->nest, (*known)->address, (*known)->value->type, (*known)->value->name);
    cell->variable = ir_new_var(run->ir, cell->value->name, cell->value->type);
    cell->assigned = ir_new_var(run->ir, "assigned", ir_bool());
    execute_assign(run, cell->variable, ir_use(run->ir, cell->value));
    execute_assign(run, cell->assigned, ir_truth(run->ir, false));
  }
}

static nest_cell *cell_of(loop_nest *nest, const nest_item *item) {
  ir_expr *address = item->address ? fixed_address(nest, item, item->address) : NULL;
  return address ? cells_find(nest, address, item->value->type) : NULL;
}

bool cells_find_stored(executor *run) {
  loop_nest *nest = run->nest;
  nest_items all = nest_all_items(nest, &nest->body);
  int known = run->promoted.count;
  list_each (item, all) {
    nest_cell *cell = (*item)->kind == ITEM_STORE ? cell_of(nest, *item) : NULL;
    /* Its first value is read whether or not the original does, so it must be readable. */
    if (!cell || cell->variable || !nest_object_of(nest, cell->address))
      continue;
    cell->variable = cell->value;
    list_push(nest->job->memory, run->promoted, cell);
  }
  return run->promoted.count > known;
}

void cells_gather_loads(loop_nest *nest) {
  nest_items all = nest_all_items(nest, &nest->body);
  ir_rewriter rewriter = ir_rewriter_create(nest->ir);
  list_each (each, all) {
    nest_item *item = *each;
    item->address = ir_rewrite(&rewriter, item->address);
    nest_cell *cell = cell_of(nest, item);
    if (cell && item->kind == ITEM_STORE)
      job_refuse(nest->job, item->location,
                 arena_format(nest->job->memory,
                              "a bound or an address is loaded from '%s', which the loop changes",
                              cell->value->name),
                 "keep it in a local variable while the loop runs");
    if (cell && item->kind == ITEM_LOAD) {
      list_push(nest->job->memory, cell->loads, item);
      ir_rewriter_bind(&rewriter, item->value->var, ir_use(nest->ir, cell->value));
    }
  }
  nest_rewrite_items(nest, &rewriter, &nest->body);
}
