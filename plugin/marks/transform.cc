/* Chooses the regions of each function, and after a refusal the smaller ones inside it. All are
   read before any is spliced, so that a region can inline a function that has regions itself. */

#include "plugin/gcc.h"

#include "plugin/arguments.h"
#include "plugin/emit/emit.h"
#include "plugin/marks/attempt.h"
#include "plugin/marks/marks.h"
#include "plugin/marks/outcome.h"
#include "plugin/streams/regions.h"

/* The work on one function. */
struct plan {
  function *fn;
  nest_forest forest;
  auto_bitmap replaced;
  int siblings = 0; /* of the region that is being tried */
  auto_vec<splice_plan *> splices;
};

static void try_nests(plan *p, nest *const *nests, int count, int marks_tried);

static void note_marks_met(const nest *n) {
  list_each (each, n->marks)
    each->m->has_met_a_loop = true;
  list_each (inner, n->inner)
    note_marks_met(*inner);
}

static bool is_off(const nest *n) {
  list_each (each, n->marks)
    if (each->m->kind == MARK_OFF)
      return true;
  return false;
}

/* ---- Screening for `auto`, which sees every loop of a program */

static bool varies_in(const class loop *loop, tree t) {
  basic_block definition = TREE_CODE(t) == SSA_NAME ? gimple_bb(SSA_NAME_DEF_STMT(t)) : nullptr;
  return definition && flow_bb_inside_loop_p(loop, definition);
}

static bool steps_through_memory(gimple *, tree, tree reference, void *data) {
  const class loop *loop = (class loop *)data;
  for (; handled_component_p(reference); reference = TREE_OPERAND(reference, 0))
    if (TREE_CODE(reference) == ARRAY_REF && varies_in(loop, TREE_OPERAND(reference, 1)))
      return true;
  return TREE_CODE(reference) == MEM_REF && varies_in(loop, TREE_OPERAND(reference, 0));
}

static bool walks_an_array(class loop *loop) {
  basic_block *body = get_loop_body(loop);
  bool found = false;
  for (unsigned i = 0; i < loop->num_nodes && !found; i++)
    for (gimple_stmt_iterator at = gsi_start_bb(body[i]); !gsi_end_p(at) && !found; gsi_next(&at))
      found = is_gimple_call(gsi_stmt(at)) ||
              (is_gimple_assign(gsi_stmt(at)) &&
               walk_stmt_load_store_ops(gsi_stmt(at), loop, steps_through_memory,
                                        steps_through_memory));
  free(body);
  return found;
}

static bool holds_call(class loop *loop) {
  basic_block *body = get_loop_body(loop);
  bool found = false;
  for (unsigned i = 0; i < loop->num_nodes; i++)
    for (gimple_stmt_iterator at = gsi_start_bb(body[i]); !gsi_end_p(at); gsi_next(&at))
      found |= is_gimple_call(gsi_stmt(at));
  free(body);
  return found;
}

/* Of any one statement, up to REGION_LEAST_WORK. GCC has bounded the loops already, also by the
   tests round them and by the sizes of arrays, which the pipeline does not see. */
static HOST_WIDE_INT most_iterations(class loop *loop) {
  HOST_WIDE_INT repeats = get_max_loop_iterations_int(loop);
  if (repeats < 0 || repeats >= REGION_LEAST_WORK)
    return REGION_LEAST_WORK;
  HOST_WIDE_INT inside = 1;
  for (class loop *inner = loop->inner; inner; inner = inner->next) {
    HOST_WIDE_INT own = most_iterations(inner);
    inside = MAX(inside, own);
  }
  return MIN((repeats + 1) * inside, (HOST_WIDE_INT)REGION_LEAST_WORK);
}

/* Why an unmarked nest is not worth reading, or null. */
static const char *screen(const nest *n) {
  if (n->loop->simduid || n->loop->force_vectorize)
    return "it is an OpenMP loop";
  if (arguments.force)
    return nullptr;
  if (optimize_loop_nest_for_size_p(n->loop))
    return "it is optimised for size, or rarely runs";
  if (most_iterations(n->loop) < REGION_LEAST_WORK && !holds_call(n->loop))
    return "it has too few iterations to gain";
  return walks_an_array(n->loop) ? nullptr : "it walks through no array";
}

/* ---- Regions */

/* Returns how many of the COUNT NESTS the region took. */
static int try_region(plan *p, nest *const *nests, int count, int marks_tried) {
  attempt a = {nests, nests_bounds(&p->forest, nests, count), marks_tried, p->siblings,
               p->replaced};
  splice_plan *s = nullptr;
  region_verdict verdict = attempt_region(&a, &s);
  if (s) {
    p->splices.safe_push(s);
    for (basic_block block : s->blocks)
      bitmap_set_bit(p->replaced, block->index);
  }
  if (verdict != REGION_NOT_ANALYSED)
    return a.bounds.nest_count;
  int parts = a.bounds.nest_count > 1 ? a.bounds.nest_count : nests[0]->inner.count;
  p->siblings += nests[0]->marks.count > 0 ? parts - 1 : 0;
  if (a.bounds.nest_count > 1)
    try_nests(p, nests, parts, marks_tried + 1);
  else
    try_nests(p, nests[0]->inner.items, parts, nests[0]->marks.count);
  p->siblings = a.siblings;
  return a.bounds.nest_count;
}

/* How many of the COUNT NESTS, from the first, lie under the first one's next untried mark. */
static int count_under_one_mark(nest *const *nests, int count, int marks_tried) {
  if (nests[0]->marks.count <= marks_tried)
    return 1;
  const mark_copy &wanted = nests[0]->marks.items[marks_tried];
  int taken = 1;
  while (taken < count && nests[taken]->marks.count > marks_tried &&
         nests[taken]->marks.items[marks_tried] == wanted && !is_off(nests[taken]))
    taken++;
  return taken;
}

static void try_unmarked_nest(plan *p, nest *const *n) {
  if (!arguments.automatic) {
    try_nests(p, (*n)->inner.items, (*n)->inner.count, 0);
  } else if (const char *cause = screen(*n)) {
    region_refusal refusal = {0, cause, nullptr};
    outcome_left((*n)->where, &refusal);
    try_nests(p, (*n)->inner.items, (*n)->inner.count, 0);
  } else {
    try_region(p, n, 1, 0);
  }
}

static void try_nests(plan *p, nest *const *nests, int count, int marks_tried) {
  for (int i = 0, taken; i < count; i += taken) {
    taken = 1;
    /* Calls that are left over from a region are fused as any others are. */
    if (is_off(nests[i]) || (nests[i]->is_stream_calls && nests[i]->marks.count <= marks_tried))
      continue;
    if (nests[i]->marks.count == 0)
      try_unmarked_nest(p, nests + i);
    else
      taken = try_region(p, nests + i, count_under_one_mark(nests + i, count - i, marks_tried),
                         marks_tried);
  }
}

/* ---- Functions */

static void remark_on_idle_marks(tree function) {
  const vec<mark *> *marks = marks_of_function(function);
  for (unsigned i = 0; marks && i < marks->length(); i++) {
    const mark *m = (*marks)[i];
    region_refusal refusal = {};
    if (m->holds_openmp)
      refusal = {0, "OpenMP has taken a loop of the region",
                 "remove '#pragma omp': under -fopenmp, marked loops use threads"};
    else if (!m->has_met_a_loop)
      refusal = {0, "the region has no loop, or GCC has removed it", nullptr};
    if (refusal.cause && m->kind != MARK_OFF)
      outcome_left(m->where, &refusal);
  }
}

static plan *plan_function(function *fn) {
  plan *p = new plan;
  p->fn = fn;
  arena *memory = arena_create();
  push_cfun(fn);
  loop_optimizer_init(LOOPS_NORMAL);
  p->forest = nests_find(memory);
  list_each (n, p->forest.outermost)
    note_marks_met(*n);
  try_nests(p, p->forest.outermost.items, p->forest.outermost.count, 0);
  loop_optimizer_finalize();
  free_dominance_info(CDI_DOMINATORS);
  pop_cfun();
  arena_destroy(memory);
  return p;
}

static void carry_out(plan *p) {
  if (!p->splices.is_empty()) {
    push_cfun(p->fn);
    splice_all(p->splices);
    pop_cfun();
    emit_align_loops(p->fn->decl);
  }
  for (splice_plan *s : p->splices)
    delete s;
  delete p;
}

/* GCC has not yet removed the functions that it inlined at every call. */
static bool is_live(cgraph_node *node) {
  return node->callers || node->referred_to_p() ||
         !node->can_remove_if_no_direct_calls_and_refs_p();
}

static bool is_candidate(cgraph_node *node) {
  function *fn = DECL_STRUCT_FUNCTION(node->decl);
  return fn && fn->cfg && gimple_in_ssa_p(fn) && !node->offloadable &&
         outcome_wanted_in(node->decl) && is_live(node);
}

void marks_transform_file(bool stream_callers) {
  if (!marks_exist() && !arguments.automatic)
    return;
  auto_vec<tree> functions;
  cgraph_node *node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node)
    if (is_candidate(node))
      functions.safe_push(node->decl);
  functions.reverse();

  hash_set<tree> callers;
  find_stream_callers(&callers);
  auto_vec<plan *> plans;
  for (tree function : functions) {
    if (callers.contains(function) != stream_callers)
      continue;
    struct function *fn = DECL_STRUCT_FUNCTION(function);
    if ((arguments.automatic && number_of_loops(fn) > 1) ||
        (marks_exist() && nests_may_be_marked(fn)))
      plans.safe_push(plan_function(fn));
  }
  /* Only now, since GCC may have moved a function's loops into another. */
  for (tree function : functions)
    if (!stream_callers)
      remark_on_idle_marks(function);
  for (plan *p : plans)
    carry_out(p);
}
