/* Wraps a chain's nest in its entry: opens the connectors that it reads, tests what it requires,
   finds memory, and afterwards hands the new contents to the connectors that outlive it. */
#include "passes/streams/entry.h"

#include "passes/streams/shares.h"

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

static void start_writer(chain_writer *w, const chain_plan *plan) {
  *w = (chain_writer){.ir = plan->ir, .plan = plan, .alias_classes = CLASS_FIRST_FREE};
  w->ring_bytes = ir_number(plan->ir, 0);
  w->main = plan->phases.count > 0 ? plan->phases.items[0].founder : NULL;
}

static void start_nest(chain_writer *w, const stream_call *call) {
  w->nest = ir_new_function(w->ir, call->name, ir_void(), call->location);
  w->at = ir_build_function(w->ir, w->nest);
}

/* A nest that stores the greatest offset of a scatter or gather. */
static chain_writer *write_check(const chain_plan *plan, const ir_machine *machine) {
  ir_context *ir = plan->ir;
  chain_writer *w = arena_new(ir_arena(ir), chain_writer);
  start_writer(w, plan);
  w->has_threads = machine->has_threads;
  start_nest(w, w->main->step->call);
  ir_type type = ir_unsigned(w->main->transfer->source->item_type.bits);
  w->greatest_offset = ir_new_var(ir, "greatest", type);
  w->verdict = ir_use(ir, ir_new_var(ir, "verdict", ir_pointer(ir)));
  ir_put_assign(&w->at, w->greatest_offset, ir_integer(ir, type, 0));
  write_nest(w);
  ir_put_store(&w->at, w->verdict, ir_use(ir, w->greatest_offset));
  add_free_variables(ir, w->nest);
  share_loops(w);
  return w;
}

bool entry_write_nest(chain_writer *w, const chain_plan *plan, const ir_machine *machine) {
  start_writer(w, plan);
  w->cache_bytes = machine->l2_bytes;
  w->bypass_bytes = machine->bypass_bytes;
  w->has_threads = machine->has_threads;
  list_each (check, plan->checks) {
    chain_writer *written = write_check(*check, machine);
    list_push(ir_arena(w->ir), w->checks, written);
    w->obstacle = w->obstacle ? w->obstacle : written->obstacle;
  }
  if (!w->main)
    return plan_shares(w) && !w->obstacle;
  plan_stores(w);
  if (!plan_totals(w) || !plan_spools(w) || !plan_rings(w) || !plan_shares(w))
    return false;
  plan_bands(w);
  start_nest(w, first_call(w));
  write_nest(w);
  add_free_variables(w->ir, w->nest);
  share_loops(w);
  return !w->obstacle;
}

/* ---- Calls of the runtime */

ir_type size_type(const ir_context *ir) {
  return ir_signed(ir_pointer(ir).bits);
}

ir_expr *runtime_call(ir_context *ir, ir_type result, const char *name, int count,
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

static ir_expr *new_numbers(ir_context *ir, int count) {
  return ir_use(ir, ir_new_storage(ir, "numbers", (int64_t)count * ir_type_bytes(size_type(ir))));
}

static ir_expr *number_address(ir_context *ir, ir_expr *numbers, int i) {
  return ir_offset(ir, numbers, (int64_t)i * ir_type_bytes(size_type(ir)));
}

ir_expr *put_numbers(const ir_builder *at, ir_expr *const *numbers, int count) {
  ir_context *ir = at->ir;
  ir_expr *array = new_numbers(ir, count);
  for (int i = 0; i < count; i++)
    ir_put_store(at, number_address(ir, array, i), ir_convert(ir, size_type(ir), numbers[i]));
  return array;
}

ir_expr *put_geometry(const ir_builder *at, int rank, ir_expr *const *shape, ir_expr *const *before,
                      ir_expr *const *after) {
  ir_expr *numbers[3 * STREAM_MAX_RANK];
  for (int d = 0; d < rank; d++) {
    numbers[d] = shape[d];
    numbers[rank + d] = before[d];
    numbers[2 * rank + d] = after[d];
  }
  return put_numbers(at, numbers, 3 * rank);
}

/* Number `i` of a geometry: the extents, the margins before, then those after. */
static ir_expr *geometry_number(const flow *f, int i) {
  ir_expr *const *parts[] = {f->shape, f->before, f->after};
  return parts[i / f->rank][i % f->rank];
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
  ir_expr *geometry = new_numbers(ir, 3 * f->rank);
  ir_expr *arguments[] = {c->address, ir_integer(ir, ir_signed(32), f->rank), geometry};
  const char *opener = w->rows[0] ? "sclk_shared_connector_open_" : "sclk_connector_open_";
  ir_put_assign(&w->at, f->address->var,
                runtime_call(ir, ir_pointer(ir), opener, COUNT_OF(arguments), arguments));
  ir_builder failed = put_guard(w, is_null(ir, f->address));
  put_return(&failed, outcome,
             arena_format(ir_arena(ir), "'%s' is not of rank %d", c->name, f->rank));
  for (int i = 0; i < 3 * f->rank; i++)
    ir_put_assign(
        &w->at, geometry_number(f, i)->var,
        ir_convert(ir, ir_index(), ir_load(ir, size_type(ir), number_address(ir, geometry, i))));
}

static void create_store(chain_writer *w, const new_store *store) {
  ir_context *ir = w->ir;
  const connector *c = store->connector;
  const flow *f = c->contents;
  ir_expr *geometry = put_geometry(&w->at, f->rank, f->shape, f->before, f->after);
  ir_expr *arguments[] = {ir_integer(ir, size_type(ir), flow_element_bytes(f)),
                          ir_integer(ir, ir_signed(32), f->rank), geometry,
                          ir_truth(ir, !stage_fills_element(c->writer, c->port))};
  const char *maker = w->rows[0] ? "sclk_job_store_" : "sclk_store_create_";
  ir_put_assign(&w->at, store->store->var,
                runtime_call(ir, ir_pointer(ir), maker, COUNT_OF(arguments), arguments));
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
  list_each (c, w->collectors)
    lacks = ir_or(ir, lacks,
                  is_null(ir, w->rows[0] ? ir_use(ir, c->state) : open_collector(&w->at, c)));
  if (rings_are_on_heap(w)) {
    ir_expr *bytes = ir_convert(ir, size_type(ir), w->ring_bytes);
    ir_put_assign(&w->at, w->ring_memory,
                  runtime_call(ir, ir_pointer(ir), "sclk_buffer_alloc_", 1, &bytes));
    lacks = ir_or(ir, lacks, is_null(ir, ir_use(ir, w->ring_memory)));
  } else if (w->rings.count > 0) {
    ir_put_assign(&w->at, w->ring_memory,
                  ir_use(ir, ir_new_storage(ir, "rings", w->ring_bytes->integer)));
  }
  if (w->rows[0])
    lacks = start_job(w, lacks);
  if (ir_is_constant(lacks, 0))
    return;
  ir_builder failed = put_guard(w, lacks);
  list_each (store, w->stores)
    put_release(&failed, "sclk_store_free_", store->store);
  if (rings_are_on_heap(w))
    put_release(&failed, "sclk_buffer_free_", ir_use(ir, w->ring_memory));
  drop_collectors(&failed, w);
  put_return(&failed, outcome,
             w->rows[0]
                 ? "memory is short, a connector is not distributed, or another process declined"
                 : "there is not enough memory");
}

/* `finished` is the pipeline's form of `nest`. */
static void call_nest(const ir_builder *at, const ir_function *nest, ir_function *finished) {
  ir_context *ir = at->ir;
  ir_expr_list arguments = {0};
  list_each (parameter, nest->parameters)
    list_push(ir_arena(ir), arguments, ir_use(ir, *parameter));
  ir_put_eval(at, ir_call(ir, ir_void(), ir_callee_of_function(ir, finished), arguments.count,
                          arguments.items));
}

/* A negative offset counts as a large one. Narrow offsets may all fit, and then are not read. */
static void run_check(chain_writer *w, const chain_writer *check, region_outcome *outcome) {
  ir_context *ir = w->ir;
  const flow *transfer = check->main->transfer;
  ir_type type = transfer->source->item_type;
  ir_expr *limit = flow_count(ir, transfer->table), *may_fail = ir_truth(ir, true);
  if (type.bits < 64 && type.kind == IR_SIGNED)
    limit = ir_min(ir, limit, ir_number(ir, (int64_t)1 << (type.bits - 1)));
  else if (type.bits < 64)
    may_fail = ir_lt(ir, limit, ir_number(ir, (int64_t)1 << type.bits));
  if (ir_is_constant(may_fail, 0))
    return;
  ir_builder at = put_guard(w, may_fail);
  ir_put_assign(&at, check->verdict->var,
                ir_use(ir, ir_new_storage(ir, "verdict", sizeof(int64_t))));
  call_nest(&at, check->nest, check->finished);
  ir_expr *greatest = ir_load(ir, check->greatest_offset->type, check->verdict);
  ir_expr *fails =
      ir_le(ir, ir_convert(ir, ir_unsigned(64), limit), ir_convert(ir, ir_unsigned(64), greatest));
  ir_builder failed = ir_build_body(&at, ir_put_if(&at, fails));
  put_return(&failed, outcome,
             arena_format(ir_arena(ir), "an offset lies outside '%s'", transfer->table->name));
}

/* What a stage does alike for all its elements, it does here, if it has any. */
static void run_once(const ir_builder *outer, const stage *s) {
  ir_context *ir = outer->ir;
  if (!s->step->body || s->step->body->once.count == 0)
    return;
  ir_expr *has_elements = ir_truth(ir, true);
  for (int d = 0; d < s->rank; d++)
    has_elements =
        ir_and(ir, has_elements, ir_lt(ir, s->before[d], ir_sub(ir, s->shape[d], s->after[d])));
  ir_builder at = ir_build_body(outer, ir_put_if(outer, has_elements));
  list_each (statement, s->step->body->once)
    ir_append(&at, *statement);
}

static void run_nest(chain_writer *w, ir_function *finished) {
  ir_context *ir = w->ir;
  ir_builder at = w->rows[0] ? loop_over_rows(w) : w->at;
  /* What a pointer leads to in a shared memstream is only here once the job has given rows. */
  list_each (s, w->plan->graph->stages)
    if (w->rows[0])
      run_once(&at, *s);
  call_nest(&at, w->nest, finished);
  if (rings_are_on_heap(w))
    put_release(&w->at, "sclk_buffer_free_", ir_use(ir, w->ring_memory));
  list_each (store, w->stores) {
    ir_expr *replacement[] = {store->connector->address, store->store};
    ir_put_eval(&w->at, runtime_call(ir, ir_void(), "sclk_connector_replace_",
                                     COUNT_OF(replacement), replacement));
  }
  if (w->rows[0])
    drop_collectors(&w->at, w); /* The job has delivered them. */
  else
    close_collectors(w);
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
  list_each (s, g->stages)
    if (!w->rows[0])
      run_once(&w->at, *s);
  list_each (check, w->checks)
    run_check(w, *check, outcome);
  if (w->rows[0])
    describe_job(w);
  find_memory(w, outcome);
  if (finished)
    run_nest(w, finished);
  ir_put_return(&w->at, ir_integer(ir, ir_signed(32), 0));
  add_free_variables(ir, outcome->entry);
}
