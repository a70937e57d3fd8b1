/* Wraps a chain's nest in its entry: opens the connectors that it reads, tests what it requires,
   finds memory, and afterwards hands the new contents to the connectors that outlive it. */
#include "passes/streams/entry.h"

#include <string.h>

enum {
  MOST_RING_BYTES_ON_STACK = 16 << 10
};

/* Makes a parameter of each variable that the function uses and never assigns. */
static void add_free_variables(ir_context *ir, ir_function *function) {
  table assigned = table_create(ir_arena(ir));
  ir_block statements = ir_all_stmts(ir, &function->body);
  list_each (statement, statements)
    if ((*statement)->var)
      table_put(&assigned, (*statement)->var, *statement);
  ir_expr_list parts = ir_block_parts(ir, &function->body);
  list_each (part, parts)
    if ((*part)->op == IR_VARIABLE && (*part)->var->storage_bytes == 0 &&
        !table_get(&assigned, (*part)->var))
      list_push(ir_arena(ir), function->parameters, (*part)->var);
}

static const stream_call *first_call(const chain_writer *w) {
  return w->plan->graph->stages.items[0]->step->call;
}

/* ---- The nest */

static void plan_stores(chain_writer *w) {
  ir_context *ir = w->ir;
  list_each (entry, w->plan->graph->connectors) {
    const connector *c = *entry;
    if (!c->writer || !w->plan->stages[c->writer->number].is_stored[c->port])
      continue;
    flow *memory = flow_like(ir, FLOW_MEMORY, c->contents);
    memory->address = ir_use(ir, ir_new_var(ir, c->name, ir_pointer(ir)));
    flow_make_dense(ir, memory);
    ir_expr *store = ir_use(ir, ir_new_var(ir, "store", ir_pointer(ir)));
    list_push(ir_arena(ir), w->stores, (new_store){c, store, memory});
  }
}

bool entry_write_nest(chain_writer *w, const chain_plan *plan, const ir_machine *machine) {
  ir_context *ir = plan->ir;
  *w = (chain_writer){
      .ir = ir, .plan = plan, .cache_bytes = machine->l2_bytes, .alias_classes = CLASS_FIRST_FREE};
  w->ring_bytes = ir_number(ir, 0);
  if (plan->phases.count == 0)
    return true;
  w->main = plan->phases.items[0].founder;
  plan_stores(w);
  if (!plan_totals(w) || !plan_rings(w))
    return false;
  w->nest = ir_new_function(ir, first_call(w)->name, ir_void(), first_call(w)->location);
  w->at = ir_build_function(ir, w->nest);
  write_nest(w);
  add_free_variables(ir, w->nest);
  return !w->obstacle;
}

/* ---- Calls of the runtime */

static ir_type size_type(const ir_context *ir) {
  return ir_signed(ir_pointer(ir).bits);
}

static ir_expr *runtime_call(ir_context *ir, ir_type result, const char *name, int count,
                             ir_expr *const *arguments) {
  ir_callee callee = {.name = name, .effect = IR_EFFECT_ANY};
  return ir_call(ir, result, ir_intern_callee(ir, &callee), count, arguments);
}

static void put_release(const ir_builder *at, const char *name, ir_expr *pointer) {
  ir_put_eval(at, runtime_call(at->ir, ir_void(), name, 1, &pointer));
}

static ir_expr *is_null(ir_context *ir, ir_expr *pointer) {
  return ir_eq(ir, pointer, ir_integer(ir, pointer->type, 0));
}

static ir_expr *new_geometry(ir_context *ir, const flow *f) {
  return ir_use(ir, ir_new_storage(ir, "geometry", 3LL * f->rank * ir_type_bytes(size_type(ir))));
}

/* Number `i` of a geometry: the extents, the margins before, then those after. */
static ir_expr *geometry_number(const flow *f, int i) {
  ir_expr *const *parts[] = {f->shape, f->before, f->after};
  return parts[i / f->rank][i % f->rank];
}

static ir_expr *geometry_address(ir_context *ir, ir_expr *geometry, int i) {
  return ir_offset(ir, geometry, (int64_t)i * ir_type_bytes(size_type(ir)));
}

/* ---- The entry */

/* Returns where to undo what has been done, if `fails` holds; put_return then ends that. */
static ir_builder put_guard(const chain_writer *w, ir_expr *fails) {
  return ir_build_body(&w->at, ir_put_if(&w->at, fails));
}

static void put_return(const ir_builder *at, region_outcome *outcome, const char *cause) {
  int number = 0;
  while (number < outcome->guards.count && strcmp(outcome->guards.items[number], cause) != 0)
    number++;
  if (number == outcome->guards.count)
    list_push(ir_arena(at->ir), outcome->guards, cause);
  ir_put_return(at, ir_integer(at->ir, ir_signed(32), number + 1));
}

static void open_connector(chain_writer *w, const connector *c, region_outcome *outcome) {
  ir_context *ir = w->ir;
  const flow *f = c->stored;
  ir_expr *geometry = new_geometry(ir, f);
  ir_expr *arguments[] = {c->address, ir_integer(ir, ir_signed(32), f->rank), geometry};
  ir_put_assign(
      &w->at, f->address->var,
      runtime_call(ir, ir_pointer(ir), "sclk_connector_open_", COUNT_OF(arguments), arguments));
  ir_builder failed = put_guard(w, is_null(ir, f->address));
  put_return(&failed, outcome,
             arena_format(ir_arena(ir), "'%s' is not of rank %d", c->name, f->rank));
  for (int i = 0; i < 3 * f->rank; i++)
    ir_put_assign(
        &w->at, geometry_number(f, i)->var,
        ir_convert(ir, ir_index(), ir_load(ir, size_type(ir), geometry_address(ir, geometry, i))));
}

static void create_store(chain_writer *w, const new_store *store) {
  ir_context *ir = w->ir;
  const connector *c = store->connector;
  const flow *f = c->contents;
  ir_expr *geometry = new_geometry(ir, f);
  for (int i = 0; i < 3 * f->rank; i++)
    ir_put_store(&w->at, geometry_address(ir, geometry, i),
                 ir_convert(ir, size_type(ir), geometry_number(f, i)));
  ir_expr *arguments[] = {ir_integer(ir, size_type(ir), flow_element_bytes(f)),
                          ir_integer(ir, ir_signed(32), f->rank), geometry,
                          ir_truth(ir, !stage_fills_element(c->writer, c->port))};
  ir_put_assign(
      &w->at, store->store->var,
      runtime_call(ir, ir_pointer(ir), "sclk_store_create_", COUNT_OF(arguments), arguments));
  ir_put_assign(&w->at, store->memory->address->var,
                runtime_call(ir, ir_pointer(ir), "sclk_store_data_", 1, &store->store));
}

static bool rings_are_on_heap(const chain_writer *w) {
  return w->ring_bytes->op != IR_CONSTANT || w->ring_bytes->integer > MOST_RING_BYTES_ON_STACK;
}

static void find_memory(chain_writer *w, region_outcome *outcome) {
  ir_context *ir = w->ir;
  ir_expr *lacks = ir_truth(ir, false);
  list_each (store, w->stores) {
    create_store(w, store);
    lacks = ir_or(ir, lacks, is_null(ir, store->store));
  }
  if (rings_are_on_heap(w)) {
    ir_expr *bytes = ir_convert(ir, size_type(ir), w->ring_bytes);
    ir_put_assign(&w->at, w->ring_memory,
                  runtime_call(ir, ir_pointer(ir), "sclk_buffer_alloc_", 1, &bytes));
    lacks = ir_or(ir, lacks, is_null(ir, ir_use(ir, w->ring_memory)));
  } else if (w->rings.count > 0) {
    ir_put_assign(&w->at, w->ring_memory,
                  ir_use(ir, ir_new_storage(ir, "rings", w->ring_bytes->integer)));
  }
  if (ir_is_constant(lacks, 0))
    return;
  ir_builder failed = put_guard(w, lacks);
  list_each (store, w->stores)
    put_release(&failed, "sclk_store_free_", store->store);
  if (rings_are_on_heap(w))
    put_release(&failed, "sclk_buffer_free_", ir_use(ir, w->ring_memory));
  put_return(&failed, outcome, "there is not enough memory");
}

static void run_nest(chain_writer *w, ir_function *finished) {
  ir_context *ir = w->ir;
  ir_expr_list arguments = {0};
  list_each (parameter, w->nest->parameters)
    list_push(ir_arena(ir), arguments, ir_use(ir, *parameter));
  ir_put_eval(&w->at, ir_call(ir, ir_void(), ir_callee_of_function(ir, finished), arguments.count,
                              arguments.items));
  if (rings_are_on_heap(w))
    put_release(&w->at, "sclk_buffer_free_", ir_use(ir, w->ring_memory));
  list_each (store, w->stores) {
    ir_expr *replacement[] = {store->connector->address, store->store};
    ir_put_eval(&w->at, runtime_call(ir, ir_void(), "sclk_connector_replace_",
                                     COUNT_OF(replacement), replacement));
  }
}

void entry_write(chain_writer *w, ir_function *finished, region_outcome *outcome) {
  ir_context *ir = w->ir;
  const stream_graph *g = w->plan->graph;
  outcome->entry = ir_new_function(ir, first_call(w)->name, ir_signed(32), first_call(w)->location);
  w->at = ir_build_function(ir, outcome->entry);
  list_each (c, g->connectors)
    if ((*c)->stored)
      open_connector(w, *c, outcome);
  list_each (r, g->requirements) {
    ir_builder failed = put_guard(w, ir_not(ir, r->holds));
    put_return(&failed, outcome, r->cause);
  }
  find_memory(w, outcome);
  if (finished)
    run_nest(w, finished);
  ir_put_return(&w->at, ir_integer(ir, ir_signed(32), 0));
  add_free_variables(ir, outcome->entry);
}
