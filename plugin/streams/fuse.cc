/* The pass's work on streams: translates each run of calls, has passes/streams fuse it, and says
   what came of that. */

#include "plugin/gcc.h"

#include "plugin/arguments.h"
#include "plugin/emit/emit.h"
#include "plugin/marks/nests.h"
#include "plugin/marks/outcome.h"
#include "plugin/marks/trace.h"
#include "plugin/read/read.h"
#include "plugin/streams/kernel.h"
#include "plugin/streams/operand.h"
#include "plugin/streams/lifetimes.h"
#include "plugin/streams/streams.h"

extern "C" {
#include "passes/streams/chain.h"
}

/* The calls of one function. Equal values are one variable throughout. */
struct translation {
  ir_context *ir;
  auto_vec<read_binding> bindings;
  const vec<call_run *> *runs;
  const call_run *run;
  const stream_step *steps; /* of that run */
};

static ir_expr *translate_value(translation *t, tree value) {
  ir_context *ir = t->ir;
  value = canonical_value(value);
  bool by_address = read_passes_by_address(TREE_TYPE(value));
  ir_type type = by_address ? ir_pointer(ir) : read_type(ir, TREE_TYPE(value));
  if (TREE_CODE(value) == INTEGER_CST && type.kind != IR_OPAQUE)
    return ir_integer(ir, type, (int64_t)TREE_INT_CST_LOW(value));
  for (const read_binding &known : t->bindings)
    if (!by_address && operand_equal_p(known.value, value, 0) &&
        ir_same_type(known.var->type, type))
      return ir_use(ir, known.var);
  const char *name = get_name(value);
  ir_var *var = ir_new_var(ir, name ? name : "value", type);
  t->bindings.safe_push({value, var});
  return ir_use(ir, var);
}

static tree value_of(const translation *t, const ir_var *var) {
  for (const read_binding &known : t->bindings)
    if (known.var == var)
      return known.value;
  return NULL_TREE;
}

/* ---- What the passes ask */

static tree pointer_of(const translation *t, const ir_expr *e) {
  return e->op == IR_VARIABLE ? value_of(t, e->var) : NULL_TREE;
}

static bool may_alias(void *data, ir_expr *a, ir_expr *b) {
  tree first = pointer_of((translation *)data, a), second = pointer_of((translation *)data, b);
  if (!first || !second)
    return true;
  /* What is not a pointer is passed as the address of a copy. */
  return POINTER_TYPE_P(TREE_TYPE(first)) && POINTER_TYPE_P(TREE_TYPE(second)) &&
         may_point_into_one_object(first, second);
}

/* A later call, as seen from a chain that has just run. */
struct outlook {
  translation *t;
  const stream_graph *done;
  auto_bitmap blocks_after;
  hash_map<tree, ir_expr *> changed;
};

static ir_expr *later_value(outlook *o, tree value, bool follows_directly) {
  ir_context *ir = o->t->ir;
  ir_expr *now = translate_value(o->t, value);
  if (now->type.kind == IR_POINTER)
    return ir_integer(ir, now->type, 1); /* any that is not null */
  if (follows_directly || keeps_value(value, o->blocks_after))
    return now;
  ir_expr *&later = o->changed.get_or_insert(value);
  return later = later ? later : ir_use(ir, ir_new_var(ir, "later", now->type));
}

static stream_step later_step(outlook *o, gcall *statement, bool follows_directly) {
  stream_step step = {};
  const stream_call *call = step.call = call_of_statement(statement);
  step.values = arena_array(ir_arena(o->t->ir), ir_expr *, call->value_count);
  for (int v = 0; v < call->value_count; v++)
    step.values[v] = later_value(o, gimple_call_arg(statement, v), follows_directly);
  list_each (operand, call->operands)
    if (operand->is_connector)
      step.values[operand->base] = translate_value(o->t, gimple_call_arg(statement, operand->base));
  if (call->kind == STREAM_KERNEL && !kernel_of_call(call)->element)
    step.obstacle = "its neighbours are not known";
  return step;
}

static fault_risk risk_of(void *data, gcall *later, bool follows_directly) {
  outlook *o = (outlook *)data;
  for (const call_run *run : *o->t->runs) {
    if (!run->calls.contains(later))
      continue;
    auto_vec<stream_step> steps;
    for (unsigned i = 0; i == 0 || run->calls[i - 1] != later; i++)
      steps.safe_push(later_step(o, run->calls[i], follows_directly));
    fault_risk risk = risk_of_fault(o->done, steps.address(), (int)steps.length());
    bool is_next_turn = run == o->t->run && !follows_directly;
    return risk == RISK_NONE && !is_next_turn ? RISK_OF_MEMORY : risk;
  }
  return RISK_OF_SHAPE;
}

static connector_future future_of(void *data, const stream_graph *done, ir_expr *address) {
  outlook o;
  o.t = (translation *)data;
  o.done = done;
  tree pointer = pointer_of(o.t, address);
  gcall *last = o.t->run->calls[list_last(done->stages)->step - o.t->steps];
  find_blocks_after(gimple_bb(last), o.blocks_after);
  risk_judge judge = {&o, risk_of};
  return pointer ? future_after(last, pointer, &judge) : FUTURE_READ;
}

static ir_expr *read_constant(ir_context *ir, const ir_expr *address, int64_t offset,
                              ir_type type) {
  tree host = address->op == IR_CALL && address->operand_count == 0 ? (tree)address->callee->host
                                                                    : NULL_TREE;
  if (!host || TREE_CODE(host) != ADDR_EXPR)
    return nullptr;
  return read_constant_item(ir, TREE_OPERAND(host, 0), offset, type);
}

/* ---- Steps */

static const char *obstacle_in_signature(const kernel *k) {
  if (!k->element)
    return "its body is in another file";
  for (int i = 0; i < k->shape.parameter_count; i++) {
    const stream_parameter *p = &k->shape.parameters[i];
    if (p->role == STREAM_MOUT && !p->pushes)
      return "it pushes in a loop";
    if (stream_role_reduces(p->role) && !p->fold)
      return "it leaves a reduction alone";
  }
  return nullptr;
}

const kernel_body *prepare_kernel(ir_context *ir, const kernel *k, ir_expr *const *plain,
                                  ir_location where, const char **obstacle) {
  *obstacle = obstacle_in_signature(k);
  if (*obstacle)
    return nullptr;
  int count = k->shape.parameter_count;
  ir_var_list slots = {};
  auto_vec<ir_expr *> arguments;
  for (int i = 0; i <= count; i++) {
    const stream_parameter *p = i < count ? &k->shape.parameters[i] : nullptr;
    ir_var *slot = nullptr;
    if (!p || p->role != STREAM_PLAIN)
      slot = ir_new_var(ir, p ? p->name : "sclk_index", ir_pointer(ir));
    list_push(ir_arena(ir), slots, slot);
    arguments.safe_push(slot ? ir_use(ir, slot) : plain[i]);
  }
  for (int i = 0; i < count; i++) {
    ir_var *flags = k->parameters[i].flags ? ir_new_var(ir, "flags", ir_pointer(ir)) : nullptr;
    list_push(ir_arena(ir), slots, flags);
    if (flags)
      arguments.safe_push(ir_use(ir, flags));
  }
  ir_block code = {};
  ir_builder at = {ir, &code, where};
  region_refusal refusal = {};
  if (read_function(&at, k->element, arguments.address(), nullptr, nullptr, &refusal))
    return body_prepare(ir, &code, &slots, read_constant, front_has_word(k->decl, "graph"),
                        obstacle);
  *obstacle = arena_format(ir_arena(ir), "of its body: %s", refusal.cause);
  return nullptr;
}

void read_kernel_body(ir_context *ir, stream_step *step) {
  const stream_call *call = step->call;
  auto_vec<ir_expr *> plain;
  list_each (operand, call->operands)
    plain.safe_push(step->values[operand->base]);
  step->body =
      prepare_kernel(ir, kernel_of_call(call), plain.address(), call->location, &step->obstacle);
}

static stream_step *translate_run(translation *t, const call_run *run) {
  arena *memory = ir_arena(t->ir);
  stream_step *steps = arena_array(memory, stream_step, run->calls.length());
  for (unsigned i = 0; i < run->calls.length(); i++) {
    stream_step *step = &steps[i];
    step->call = call_of_statement(run->calls[i]);
    step->values = arena_array(memory, ir_expr *, step->call->value_count);
    for (int v = 0; v < step->call->value_count; v++)
      step->values[v] = translate_value(t, gimple_call_arg(run->calls[i], v));
    if (step->call->kind == STREAM_KERNEL)
      read_kernel_body(t->ir, step);
    if (step->body)
      step->body = body_hoist(t->ir, step->body);
  }
  return steps;
}

/* ---- Chains */

static chain_splice *emit_chain(const translation *t, unsigned first, const fused_chain *chain) {
  const region_outcome *outcome = &chain->outcome;
  chain_splice *s = new chain_splice;
  s->first = t->run->calls[first];
  s->last = t->run->calls[first + chain->step_count - 1];
  s->entry = emit_function(t->ir, outcome->entry, current_function_decl);
  list_each (parameter, outcome->entry->parameters)
    s->values.safe_push(value_of(t, *parameter));
  location_t where = gimple_location(s->first);
  s->counters = arguments.trace ? trace_add_region(where, outcome) : NULL_TREE;
  outcome_rebuilt(where, outcome->summary, outcome->schedule);
  return s;
}

static void note_fate(const stream_call *call, bool is_fused) {
  if (call->kind != STREAM_KERNEL)
    return;
  kernel_of_call(call)->is_fused |= is_fused;
  kernel_of_call(call)->runs_apart |= !is_fused;
}

static void fuse_run(translation *t, const call_run *run, chain_settings settings,
                     vec<chain_splice *> *splices) {
  t->run = run;
  t->steps = translate_run(t, run);
  int phases_made = 0;
  settings.phases_made = &phases_made;
  settings.end_of_run = run->end;
  pipeline_settings pipeline = *settings.pipeline;
  settings.pipeline = &pipeline;
  pipeline.machine.has_threads = emit_has_threads();
  for (gcall *call : run->calls)
    pipeline.machine.has_threads &= !nests_forbid_threads(call);
  for (gcall *call : run->calls)
    if (pipeline.machine.has_threads)
      give_site_a_team(gimple_call_fndecl(call));
  for (unsigned first = 0; first < run->calls.length();) {
    location_t where = gimple_location(run->calls[first]);
    if (!outcome_within_limit(where))
      return;
    fused_chain chain =
        chain_fuse(t->ir, t->steps + first, (int)(run->calls.length() - first), &settings);
    if (chain.outcome.verdict == REGION_REBUILT) {
      dump_stage("streams", function_name(cfun), chain.listing);
      splices->safe_push(emit_chain(t, first, &chain));
    } else {
      outcome_left(where, &chain.outcome.refusal);
    }
    for (int i = 0; i < chain.step_count; i++)
      note_fate(t->steps[first++].call, chain.outcome.verdict == REGION_REBUILT);
  }
}

static void fuse_function(function *fn) {
  push_cfun(fn);
  auto_vec<call_run *> runs;
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    find_runs(block, &runs);

  translation t = {emit_new_context(), {}, &runs, nullptr, nullptr};
  ir_machine machine = emit_machine(fn->decl);
  pipeline_settings pipeline = arguments_pipeline_settings(&machine);
  table rank_hints = table_create(ir_arena(t.ir));
  chain_settings settings = {&pipeline, {&t, future_of, may_alias}, &rank_hints, nullptr, nullptr};
  auto_vec<chain_splice *> splices;
  for (const call_run *run : runs)
    fuse_run(&t, run, settings, &splices);
  splice_chains(splices);

  for (chain_splice *s : splices)
    delete s;
  for (call_run *run : runs)
    delete run;
  ir_context_destroy(t.ir);
  pop_cfun();
}

static bool is_candidate(cgraph_node *node) {
  function *fn = DECL_STRUCT_FUNCTION(node->decl);
  /* GCC has not yet removed the functions that it inlined at every call. */
  bool is_live =
      node->callers || node->referred_to_p() || !node->can_remove_if_no_direct_calls_and_refs_p();
  if (!is_live || !fn || !fn->cfg || !gimple_in_ssa_p(fn) || !outcome_wanted_in(node->decl))
    return false;
  for (cgraph_edge *edge = node->callees; edge; edge = edge->next_callee)
    if (call_of_site(edge->callee->decl))
      return true;
  return false;
}

/* Lets GCC drop what was only kept for this pass. */
static void release_kernel(const kernel *k) {
  if (!k->element)
    return;
  if (cgraph_node *element = cgraph_node::get(k->element))
    element->force_output = false;
  for (int i = 0; i < k->shape.parameter_count; i++)
    if (tree address = (tree)k->shape.parameters[i].host_fold_in_order)
      if (cgraph_node *fold = cgraph_node::get(TREE_OPERAND(address, 0)))
        fold->force_output = false;
}

void streams_transform() {
  auto_vec<function *> functions;
  cgraph_node *node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node)
    if (any_sites() && is_candidate(node))
      functions.safe_push(DECL_STRUCT_FUNCTION(node->decl));
  functions.reverse();
  for (function *fn : functions)
    fuse_function(fn);
  rebuild_batches();
  for (const kernel *k : all_kernels())
    release_kernel(k);
}
