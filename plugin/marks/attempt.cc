/* Takes one region through the reader, the pipeline and the emitter, with the clauses of all the
   marks that touch it. */

#include "plugin/gcc.h"

#include "plugin/arguments.h"
#include "plugin/diagnostics.h"
#include "plugin/emit/emit.h"
#include "plugin/marks/attempt.h"
#include "plugin/marks/outcome.h"
#include "plugin/marks/trace.h"
#include "plugin/read/read.h"
#include "plugin/streams/regions.h"

/* ---- Clauses */

/* Outer marks come before inner ones. */
static void collect_marks(const nest *n, vec<mark *> *marks) {
  list_each (each, n->marks)
    if (!marks->contains(each->m))
      marks->safe_push(each->m);
  list_each (inner, n->inner)
    collect_marks(*inner, marks);
}

static bool is_named(const named_reduction *reduction, tree declaration) {
  tree origin = DECL_ORIGIN(declaration);
  return id_equal(DECL_NAME(declaration), reduction->name) &&
         (!reduction->declared || reduction->declared == DECL_SOURCE_LOCATION(origin));
}

static void add_clauses(arena *memory, region_clauses *all, const mark *m,
                        const region_reading *reading) {
  const region_clauses *own = &m->clauses;
  all->noalias |= own->noalias;
  all->no_tiles |= own->no_tiles;
  all->no_vectors |= own->no_vectors;
  all->no_threads |= own->no_threads;
  all->no_heap |= own->no_heap;
  if (own->fusion != FUSE_BY_COST)
    all->fusion = own->fusion;
  if (own->tile_size_count > 0) {
    all->tile_size_count = own->tile_size_count;
    memcpy(all->tile_sizes, own->tile_sizes, sizeof own->tile_sizes);
  }
  list_each (reduction, m->reductions)
    list_each (binding, reading->declarations)
      if (is_named(reduction, binding->value))
        list_push(memory, all->reductions, region_reduction{reduction->op, binding->var});
}

static bool may_allocate() {
#ifdef TARGET_GENERAL_REGS_ONLY
  if (TARGET_GENERAL_REGS_ONLY)
    return false;
#endif
  return flag_hosted;
}

static region_clauses clauses_of(arena *memory, const attempt *a, const vec<mark *> &marks,
                                 const region_reading *reading) {
  region_clauses clauses = {};
  for (const mark *m : marks)
    add_clauses(memory, &clauses, m, reading);
  clauses.no_heap |= !may_allocate();
  if (a->nests[0]->marks.count == 0) {
    /* Nobody asked for this region, so no promise about a loop inside it holds for all of it. */
    clauses.noalias = false;
    clauses.no_heap |= !arguments.auto_heap;
    clauses.no_threads |= !arguments.auto_threads;
  }
  return clauses;
}

/* ---- Refusals */

static const mark *first_of_kind(const vec<mark *> *marks, mark_kind kind) {
  for (unsigned i = 0; marks && i < marks->length(); i++)
    if ((*marks)[i]->kind == kind)
      return (*marks)[i];
  return nullptr;
}

static bool may_inline(void *, tree function) {
  return !first_of_kind(marks_of_function(function), MARK_OFF);
}

/* The `kernel` pragma that asks for this very region, or null. */
static const mark *asking_pragma(const attempt *a) {
  const nest *first = a->nests[0];
  int end = a->bounds.nest_count == 1 ? first->marks.count : a->marks_tried + 1;
  for (int i = a->marks_tried; i < end; i++)
    if (first->marks.items[i].m->kind == MARK_KERNEL)
      return first->marks.items[i].m;
  return nullptr;
}

static void warn_of_refusal(const attempt *a, const vec<mark *> &marks,
                            const region_refusal *refusal) {
  const mark *pragma = asking_pragma(a);
  if (!pragma)
    return;
  bool required = false;
  for (const mark *m : marks)
    required |= m->require;
  location_t where = outcome_refusal_place(a->nests[0]->where, refusal);
  const char *cause = diagnostic_text("the marked region is left as written: %s", refusal->cause);
  auto_diagnostic_group group;
  if (required)
    diagnose_error(where, cause, refusal->remedy);
  else if (arguments.quiet || !diagnose_warning(where, cause, refusal->remedy))
    return;
  diagnose_note(pragma->where, "the region is marked here");
}

static region_refusal obstacle_of(const attempt *a) {
  if (cfun->has_nonlocal_label)
    return {0, "its function is the target of a non-local 'goto'",
            "move the loops into a function of their own"};
  if (!a->bounds.join)
    return {a->bounds.stray_exit, "the loop never ends, or a jump leaves it for another place",
            "let the loop run to its end, and record the condition in a variable"};
  return {};
}

/* ---- The attempt */

static splice_plan *plan_splice(ir_context *ir, const attempt *a, const region_reading *reading,
                                const region_outcome *outcome) {
  splice_plan *s = new splice_plan;
  s->where = a->nests[0]->where;
  s->entry = a->bounds.entry;
  s->join = a->bounds.join;
  list_each (block, reading->blocks)
    s->blocks.safe_push(*block);
  s->function = emit_function(ir, outcome->entry, current_function_decl);
  list_each (parameter, reading->parameters) {
    s->values.safe_push(parameter->value);
    s->by_reference.safe_push(parameter->var->by_reference);
  }
  s->counters = arguments.trace ? trace_add_region(s->where, outcome) : NULL_TREE;
  return s;
}

static region_outcome run_pipeline(ir_context *ir, const attempt *a, const vec<mark *> &marks,
                                   region_reading *reading, bool *holds_calls) {
  region_outcome refused = {};
  refused.verdict = REGION_NOT_ANALYSED;
  refused.refusal = obstacle_of(a);
  if (refused.refusal.cause)
    return refused;
  read_hooks hooks = {};
  hooks.may_inline = may_inline;
  calling_region calls = {};
  region_calls_claim(&calls, &hooks);
  region_place place = {function_name(cfun), a->nests[0]->where, a->bounds.entry, a->bounds.join,
                        a->replaced};
  *reading = read_region(ir, &place, &hooks);
  refused.refusal = reading->refusal;
  if (!reading->code)
    return refused;

  region input = {};
  input.code = reading->code;
  input.clauses = clauses_of(ir_arena(ir), a, marks, reading);
  input.holds_calls = *holds_calls = calls.stand_ins.count > 0;
  ir_machine machine = emit_machine(current_function_decl);
  if (input.holds_calls) {
    calls.machine = &machine;
    calls.no_heap = input.clauses.no_heap;
    refused.refusal = region_calls_expand(ir, &calls, reading, a->bounds.join);
    if (refused.refusal.cause)
      return refused;
  }
  machine.has_threads = emit_has_threads() && !input.clauses.no_threads;
  pipeline_settings settings = arguments_pipeline_settings(&machine);
  settings.siblings = a->siblings;
  settings.may_reassociate = flag_associative_math;
  settings.gcc_vectorises =
      flag_tree_loop_vectorize && flag_vect_cost_model != VECT_COST_MODEL_VERY_CHEAP;
  return pipeline_rebuild(ir, &input, &settings);
}

static void dump_time(location_t where, bool rebuilt, clock_t spent) {
  if (!dump_requested("time"))
    return;
  expanded_location place = expand_location(where);
  dump_stage("time", function_name(cfun),
             diagnostic_text("%s:%d: %s in %.2f ms", place.file ? place.file : "", place.line,
                             rebuilt ? "rebuilt" : "left as written",
                             1000.0 * (double)spent / CLOCKS_PER_SEC));
}

region_verdict attempt_region(const attempt *a, splice_plan **result) {
  location_t where = a->nests[0]->where;
  auto_vec<mark *> marks;
  for (int i = 0; i < a->bounds.nest_count; i++)
    collect_marks(a->nests[i], &marks);
  if (const mark *off = first_of_kind(&marks, MARK_OFF)) {
    region_refusal refusal = {off->where, "a loop inside is marked 'off'", nullptr};
    outcome_left(where, &refusal);
    return REGION_NOT_ANALYSED;
  }
  if (!outcome_within_limit(where))
    return REGION_NO_GAIN;

  clock_t start = clock();
  ir_context *ir = emit_new_context();
  region_reading reading = {};
  bool holds_calls = false;
  region_outcome outcome = run_pipeline(ir, a, marks, &reading, &holds_calls);
  if (outcome.verdict == REGION_REBUILT) {
    *result = plan_splice(ir, a, &reading, &outcome);
    outcome_rebuilt(where, outcome.summary, outcome.schedule);
  } else {
    outcome_left(where, &outcome.refusal);
  }
  if (outcome.timed_out && !asking_pragma(a))
    diagnose_warning(where, outcome.refusal.cause, outcome.refusal.remedy);
  else if (outcome.verdict == REGION_NOT_ANALYSED)
    warn_of_refusal(a, marks, &outcome.refusal);
  ir_context_destroy(ir);
  dump_time(where, outcome.verdict == REGION_REBUILT, clock() - start);
  /* The plain loops between calls may gain by themselves. */
  return holds_calls && outcome.verdict == REGION_NO_GAIN ? REGION_NOT_ANALYSED : outcome.verdict;
}
