/* Each call becomes the nest that it would be by itself. Calls that a connector joins become one
   nest if that needs no rings; otherwise the connector is a scratch array, which the scheduler
   treats as any other. A connector's contents are known from its writer to the end of that block,
   and may only be read there. */
#include "passes/streams/expand.h"

#include "passes/streams/entry.h"

enum {
  MOST_CALLS = 128
};

typedef struct {
  stream_step step;
  const ir_block *block; /* that it stands in */
} placed_call;

typedef struct {
  ir_context *ir;
  arena *memory;
  const calling_region *input;
  table invariants; /* from a variable to the constant, parameter or storage that it copies */
  LIST(placed_call) calls; /* in the order of the text */
  table call_at;           /* of each stand-in */
  table is_connector;      /* by address */
  table contents;          /* from a connector's address to the scratch array that holds it */
  region_refusal refusal;
} expansion;

static bool refuse(expansion *x, const stream_call *call, const char *cause, const char *remedy) {
  if (!x->refusal.cause)
    x->refusal = (region_refusal){call->location, cause, remedy};
  return false;
}

/* ---- Values */

static ir_expr *settled(const expansion *x, ir_expr *e) {
  ir_rewriter rewriter = {.ir = x->ir, .done = table_copy(&x->invariants)};
  return ir_rewrite(&rewriter, e);
}

/* An inlined function passes a connector or a constant size through variables of its own. */
static void find_invariants(expansion *x, const ir_block *all) {
  table assigned = table_create(x->memory), repeated = table_create(x->memory);
  list_each (each, *all)
    if ((*each)->kind == IR_ASSIGN)
      table_put(table_get(&assigned, (*each)->var) ? &repeated : &assigned, (*each)->var, *each);
  ir_rewriter copies = ir_rewriter_create(x->ir);
  list_each (each, *all) {
    const ir_stmt *statement = *each;
    if (statement->kind != IR_ASSIGN || table_get(&repeated, statement->var))
      continue;
    ir_expr *value = ir_rewrite(&copies, statement->value);
    if (value->op == IR_CONSTANT || (value->var && !table_get(&assigned, value->var))) {
      ir_rewriter_bind(&copies, statement->var, value);
      table_put(&x->invariants, ir_use(x->ir, statement->var), value);
    }
  }
}

static const call_stand_in *stand_in_at(const expansion *x, const ir_stmt *statement) {
  list_each (each, x->input->stand_ins)
    if (each->statement == statement)
      return each;
  return NULL;
}

static ir_expr *connector_address(const stream_step *step, int operand) {
  const stream_operand *given = &step->call->operands.items[operand];
  return given->is_connector ? step->values[given->base] : NULL;
}

static void add_call(expansion *x, const call_stand_in *stand_in, const ir_block *block) {
  const stream_call *call = stand_in->call;
  stream_step step = {.call = call, .values = arena_array(x->memory, ir_expr *, call->value_count)};
  for (int v = 0; v < call->value_count; v++)
    step.values[v] = settled(x, stand_in->statement->value->operands[v]);
  for (int i = 0; i < call->operands.count; i++)
    if (connector_address(&step, i))
      table_put(&x->is_connector, connector_address(&step, i), call);
  if (call->kind == STREAM_KERNEL)
    x->input->read_body(x->ir, &step);
  placed_call *placed = &x->calls.items[x->calls.count++];
  *placed = (placed_call){step, block};
  table_put(&x->call_at, stand_in->statement, placed);
}

static void find_calls(expansion *x, const ir_block *block) {
  list_each (statement, *block) {
    const call_stand_in *stand_in = stand_in_at(x, *statement);
    if (stand_in && stand_in->call)
      add_call(x, stand_in, block);
    find_calls(x, &(*statement)->body);
    find_calls(x, &(*statement)->otherwise);
  }
}

/* ---- Connectors */

static bool uses_connector(const stream_step *step, const ir_expr *address,
                           bool (*role_does)(stream_role)) {
  for (int i = 0; i < step->call->operands.count; i++)
    if (connector_address(step, i) == address && role_does(stream_operand_role(step->call, i)))
      return true;
  return false;
}

/* The guard has shown that no call faults. */
static connector_future future_of(void *data, const stream_graph *done, ir_expr *address) {
  const expansion *x = data;
  const placed_call *from = (const placed_call *)list_last(done->stages)->step;
  for (const placed_call *next = from + 1; next < x->calls.items + x->calls.count; next++) {
    if (uses_connector(&next->step, address, stream_role_reads))
      return FUTURE_READ;
    if (next->block == from->block && uses_connector(&next->step, address, stream_role_writes))
      break;
  }
  return FUTURE_UNREAD;
}

/* The guard tests whatever may overlap. Connectors are distinct variables. */
static bool may_alias(void *data, ir_expr *a, ir_expr *b) {
  const expansion *x = data;
  bool are_objects = a->var && b->var && (a->var->is_object || a->var->storage_bytes > 0) &&
                     (b->var->is_object || b->var->storage_bytes > 0);
  return !are_objects && !table_get(&x->is_connector, a) && !table_get(&x->is_connector, b);
}

static bool check_connectors(expansion *x, const stream_step *step) {
  for (int i = 0; i < step->call->operands.count; i++) {
    const ir_expr *address = connector_address(step, i);
    if (address && !(address->var && (address->var->storage_bytes > 0 ||
                                      !x->input->outlives_region(x->input->data, address->var))))
      return refuse(x, step->call,
                    arena_format(x->memory, "the connector '%s' may be read after the region",
                                 step->call->operands.items[i].name),
                    "declare it inside the loop, or use a memstream");
  }
  return true;
}

static void forget_written(const expansion *x, const ir_stmt *statement, table *contents) {
  ir_block all = ir_all_stmts(x->ir, &(ir_block){(ir_stmt **)&statement, 1, 1});
  list_each (each, all) {
    const placed_call *placed = table_get(&x->call_at, *each);
    for (int i = 0; placed && i < placed->step.call->operands.count; i++) {
      const ir_expr *address = connector_address(&placed->step, i);
      if (address && uses_connector(&placed->step, address, stream_role_writes))
        table_put(contents, address, NULL);
    }
  }
}

static void add_known_connectors(const expansion *x, stream_graph *g, const stream_step *step) {
  g->step = step;
  for (int i = 0; i < step->call->operands.count; i++) {
    if (!connector_address(step, i))
      continue;
    connector *c = graph_connector(g, &step->call->operands.items[i]);
    if (!c->contents)
      c->contents = table_get(&x->contents, c->address);
  }
}

/* ---- One nest */

typedef struct {
  stream_graph graph;
  stream_oracle oracle;
  chain_plan plan;
  chain_writer writer;
} nest_attempt;

static bool refuse_call(expansion *x, const stream_call *call, const char *obstacle) {
  return refuse(x, call, arena_format(x->memory, "a call cannot become part of it: %s", obstacle),
                "mark the loops before and after that call");
}

static bool add_step(expansion *x, stream_graph *g, const stream_step *step) {
  if (step->call->sharing != STREAM_PRIVATE)
    return refuse_call(x, step->call, "all processes make it together");
  add_known_connectors(x, g, step);
  bool added = graph_add(g, step);
  list_each (c, g->connectors)
    if ((*c)->stored)
      return refuse(x, step->call,
                    arena_format(x->memory,
                                 "the connector '%s' comes from before the region, from a branch "
                                 "or from an earlier iteration",
                                 (*c)->name),
                    "use a memstream");
  if (!added)
    return refuse_call(x, step->call, g->obstacle);
  list_each (r, g->requirements)
    if (ir_is_constant(r->holds, 0))
      return refuse_call(x, step->call, r->cause);
  return true;
}

static bool check_nest(expansion *x, const chain_writer *w, const stream_call *call) {
  if (w->spools.count > 0 || w->checks.count > 0)
    return refuse_call(x, call,
                       "it pushes, scatters, gathers, or reduces by a function or by blocks");
  if (w->groups)
    return refuse(x, call,
                  arena_format(x->memory,
                               "'%s' has a floating-point sum or product, whose terms must keep "
                               "their order",
                               call->name),
                  "mark an inner loop round the other calls");
  list_each (store, w->stores) {
    const connector *c = store->connector;
    if (x->input->no_heap)
      return refuse(x, call, arena_format(x->memory, "the connector '%s' needs the heap", c->name),
                    "allow the heap, or use a memstream");
    if (!stage_fills_element(c->writer, c->port))
      return refuse_call(
          x, call,
          arena_format(x->memory, "'%s' writes part of each element of '%s'", call->name, c->name));
  }
  return true;
}

/* Returns null after a refusal. */
static nest_attempt *try_nest(expansion *x, const placed_call *calls, int count) {
  nest_attempt *a = arena_new(x->memory, nest_attempt);
  const stream_call *call = calls->step.call;
  a->graph = graph_create(x->ir, NULL);
  a->oracle = (stream_oracle){.data = x, .future_of = future_of, .may_alias = may_alias};
  for (int i = 0; i < count; i++)
    if (!add_step(x, &a->graph, &calls[i].step))
      return NULL;
  /* The model finds dependences by rows, so an array must not be one long row in some nests. */
  list_each (s, a->graph.stages)
    (*s)->is_linear = false;
  if (!plan_chain(&a->plan, &a->graph, &a->oracle, false))
    refuse_call(x, call, a->plan.obstacle);
  else if (a->plan.phases.count > 1)
    refuse_call(x, call, "it needs rings of rows");
  else if (!entry_write_nest(&a->writer, &a->plan, x->input->machine))
    refuse_call(x, call, a->writer.obstacle);
  else if (check_nest(x, &a->writer, call))
    return a;
  return NULL;
}

static ir_expr *request(ir_context *ir, ir_builtin what, const char *text, ir_type result,
                        ir_expr *operand) {
  ir_callee callee = {.name = text, .builtin = what, .effect = IR_EFFECT_ANY};
  return ir_call(ir, result, ir_intern_callee(ir, &callee), 1, &operand);
}

static void put_requirement(const ir_builder *at, ir_expr *holds, const char *cause) {
  ir_put_eval(at, request(at->ir, IR_BUILTIN_REQUIRE, cause, ir_void(), holds));
}

static void put_scratch(expansion *x, const ir_builder *at, const new_store *store) {
  ir_context *ir = x->ir;
  const flow *contents = store->connector->contents;
  flow *kept = flow_copy(ir, store->memory);
  for (int d = 0; d < kept->rank; d++) {
    kept->before[d] = contents->before[d];
    kept->after[d] = contents->after[d];
    kept->is_linear &= ir_is_constant(ir_add(ir, kept->before[d], kept->after[d]), 0);
  }
  ir_expr *bytes = ir_scale(ir, flow_count(ir, kept), flow_element_bytes(kept));
  ir_put_assign(at, kept->address->var,
                request(ir, IR_BUILTIN_SCRATCH, store->connector->name, ir_pointer(ir), bytes));
  table_put(&x->contents, store->connector->address, kept);
}

static void put_nest(expansion *x, ir_builder at, const nest_attempt *a) {
  list_each (r, a->graph.requirements) {
    at.location = r->location;
    put_requirement(&at, r->holds, r->cause);
  }
  list_each (c, a->graph.connectors)
    if ((*c)->writer)
      table_put(&x->contents, (*c)->address, NULL);
  list_each (store, a->writer.stores)
    put_scratch(x, &at, store);
  if (a->writer.nest)
    list_each (statement, a->writer.nest->body)
      ir_append(&at, *statement);
}

/* ---- Runs of calls */

static bool passes_connector(const stream_step *writer, const stream_step *reader) {
  for (int i = 0; i < writer->call->operands.count; i++) {
    const ir_expr *address = connector_address(writer, i);
    if (address && uses_connector(writer, address, stream_role_writes) &&
        uses_connector(reader, address, stream_role_reads))
      return true;
  }
  return false;
}

/* Only a connector makes one nest worth having; the scheduler can fuse other calls itself. */
static bool ends_with_reader(const placed_call *calls, int count) {
  for (int i = 0; i + 1 < count; i++)
    if (passes_connector(&calls[i].step, &calls[count - 1].step))
      return true;
  return count == 1;
}

static void put_calls(expansion *x, const ir_builder *at, const placed_call *calls, int count) {
  for (int taken; count > 0 && !x->refusal.cause; calls += taken, count -= taken) {
    const nest_attempt *a = NULL;
    for (taken = count; taken > 0; taken--) {
      x->refusal.cause = NULL;
      if (ends_with_reader(calls, taken) && (a = try_nest(x, calls, taken)))
        break;
    }
    if (a)
      put_nest(x, *at, a);
  }
}

static bool writes_an_array(const stream_call *call) {
  for (int i = 0; i < call->operands.count; i++) {
    stream_role role = stream_operand_role(call, i);
    if ((stream_role_writes(role) || stream_role_reduces(role)) &&
        !call->operands.items[i].is_connector)
      return true;
  }
  return false;
}

/* Whether the calls may as well come after the statement. */
static bool may_wait_for(const expansion *x, const placed_call *calls, int count,
                         const ir_stmt *statement) {
  if (statement->kind == IR_STORE)
    return table_get(&x->is_connector, settled(x, statement->address)) != NULL;
  if (statement->kind != IR_ASSIGN)
    return false;
  bool reads =
      ir_contains_op(statement->value, IR_LOAD) || ir_contains_op(statement->value, IR_CALL);
  for (int i = 0; i < count; i++) {
    const stream_step *step = &calls[i].step;
    if (reads && writes_an_array(step->call))
      return false;
    for (int v = 0; v < step->call->value_count; v++)
      if (step->values[v]->var == statement->var)
        return false;
  }
  return true;
}

/* A connector that the region declares stays empty. Any other must have been. */
static void put_end_of_scope(const expansion *x, const ir_builder *at, const ir_block *all,
                             ir_expr *contents) {
  list_each (each, *all) {
    const ir_stmt *load = *each;
    if (load->kind != IR_ASSIGN || load->var != contents->var || load->value->op != IR_LOAD)
      continue;
    const ir_var *owner = settled(x, load->value->operands[0])->var;
    if (owner && owner->storage_bytes > 0)
      return;
  }
  put_requirement(at, ir_eq(x->ir, contents, ir_integer(x->ir, contents->type, 0)),
                  "a connector that ends inside it was written before it");
}

static ir_block expand_block(expansion *x, const ir_block *block, const ir_block *all);

static void expand_inside(expansion *x, ir_stmt *statement, const ir_block *all) {
  if (statement->body.count + statement->otherwise.count == 0)
    return;
  table before = x->contents, after = table_copy(&before);
  forget_written(x, statement, &after);
  x->contents = table_copy(statement->kind == IR_IF ? &before : &after);
  statement->body = expand_block(x, &statement->body, all);
  x->contents = before;
  statement->otherwise = expand_block(x, &statement->otherwise, all);
  x->contents = after;
}

static ir_block expand_block(expansion *x, const ir_block *block, const ir_block *all) {
  ir_block result = {0};
  ir_builder at = {x->ir, &result, 0};
  const placed_call *waiting = NULL;
  int count = 0;
  list_each (each, *block) {
    ir_stmt *statement = *each;
    const placed_call *call = table_get(&x->call_at, statement);
    if (call) {
      waiting = count++ == 0 ? call : waiting;
      continue;
    }
    if (!may_wait_for(x, waiting, count, statement)) {
      put_calls(x, &at, waiting, count);
      count = 0;
    }
    at.location = statement->location;
    if (stand_in_at(x, statement)) {
      put_end_of_scope(x, &at, all, statement->value->operands[0]);
    } else {
      expand_inside(x, statement, all);
      ir_append(&at, statement);
    }
  }
  put_calls(x, &at, waiting, count);
  return result;
}

region_refusal expand_calls(ir_context *ir, const calling_region *input) {
  arena *memory = ir_arena(ir);
  if (input->stand_ins.count > MOST_CALLS)
    return (region_refusal){0, arena_format(memory, "it has more than %d calls", MOST_CALLS),
                            "mark smaller parts of it"};
  expansion x = {.ir = ir,
                 .memory = memory,
                 .input = input,
                 .invariants = table_create(memory),
                 .calls.items = arena_array(memory, placed_call, input->stand_ins.count),
                 .call_at = table_create(memory),
                 .is_connector = table_create(memory),
                 .contents = table_create(memory)};
  ir_block all = ir_all_stmts(ir, &input->code->body);
  find_invariants(&x, &all);
  find_calls(&x, &input->code->body);
  list_each (call, x.calls)
    if (!check_connectors(&x, &call->step))
      return x.refusal;
  input->code->body = expand_block(&x, &input->code->body, &all);
  return x.refusal;
}
