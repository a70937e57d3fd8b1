/* Finds the marks round each loop, and the bounds of regions. */

#include "plugin/gcc.h"

#include "plugin/marks/nests.h"
#include "plugin/read/read.h"
#include "plugin/streams/regions.h"

/* ---- Marks */

static tree inlined_scope(tree block) {
  while (block && TREE_CODE(block) == BLOCK && !inlined_function_outer_scope_p(block))
    block = BLOCK_SUPERCONTEXT(block);
  return block && TREE_CODE(block) == BLOCK ? block : NULL_TREE;
}

/* Innermost first: those of the statement's own function, then those round each inlined call. */
static void find_marks(gimple *statement, vec<mark_copy> *marks) {
  location_t where = gimple_location(statement);
  for (tree copy = inlined_scope(gimple_block(statement));;
       copy = inlined_scope(BLOCK_SUPERCONTEXT(copy))) {
    for (mark *m = mark_covering(where); m; m = m->outer)
      marks->safe_push({m, copy});
    if (!copy)
      return;
    where = BLOCK_SOURCE_LOCATION(copy);
  }
}

static gimple *last_located_statement(basic_block block) {
  gimple_stmt_iterator at = gsi_last_nondebug_bb(block);
  while (!gsi_end_p(at) && !gimple_has_location(gsi_stmt(at)))
    gsi_prev_nondebug(&at);
  return gsi_end_p(at) ? nullptr : gsi_stmt(at);
}

static bool is_marked(gimple *statement) {
  auto_vec<mark_copy, 8> marks;
  find_marks(statement, &marks);
  return !marks.is_empty();
}

bool nests_forbid_threads(gimple *statement) {
  auto_vec<mark_copy, 8> marks;
  find_marks(statement, &marks);
  for (const mark_copy &each : marks)
    if (each.m->clauses.no_threads)
      return true;
  return false;
}

bool nests_may_be_marked(function *fn) {
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      if (!is_gimple_debug(gsi_stmt(at)) && is_marked(gsi_stmt(at)))
        return true;
  return false;
}

/* ---- Calls as nests */

/* A function with marks of its own is rebuilt where it stands. */
static bool is_nest_call(gimple *statement) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  function *body = callee ? DECL_STRUCT_FUNCTION(callee) : nullptr;
  return body && body->cfg && number_of_loops(body) > 1 && !DECL_ARTIFICIAL(callee) &&
         !is_stream_call(statement) && !marks_of_function(callee) && !stmt_ends_bb_p(statement) &&
         is_marked(statement);
}

/* The last of the kernel calls that follow FIRST in its block under the same mark. They stay in one
   block, so that they can still be fused. */
static gimple *last_stream_call(gimple *first) {
  auto_vec<mark_copy, 8> own;
  find_marks(first, &own);
  gimple *last = first;
  for (gimple_stmt_iterator at = gsi_for_stmt(first); !gsi_end_p(at); gsi_next(&at)) {
    gimple *next = gsi_stmt(at);
    if (is_nest_call(next) || stmt_ends_bb_p(next))
      break;
    if (!is_stream_call(next))
      continue;
    auto_vec<mark_copy, 8> marks;
    find_marks(next, &marks);
    if (marks.is_empty() || !(marks[0] == own[0]))
      break;
    last = next;
  }
  return last;
}

/* Fills CALLS, by block. Each has a block before and after it in the same loop, so that
   no two regions share an edge. */
static void isolate_calls(hash_map<basic_block, gimple *> *calls) {
  auto_vec<std::pair<gimple *, gimple *>> found;
  basic_block block;
  FOR_EACH_BB_FN (block, cfun)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      gimple *first = gsi_stmt(at);
      bool on_streams = is_stream_call(first) && !stmt_ends_bb_p(first) && is_marked(first);
      if (on_streams)
        at = gsi_for_stmt(last_stream_call(first));
      if (on_streams || is_nest_call(first))
        found.safe_push({first, gsi_stmt(at)});
    }
  for (auto [call, last] : found) {
    gimple_stmt_iterator before = gsi_for_stmt(call);
    gsi_prev(&before);
    block = split_block(gimple_bb(call), gsi_stmt(before))->dest;
    split_block(block, last);
    calls->put(block, call);
  }
}

/* ---- The forest */

/* A loop has the marks that cover all of its own tests. TEST is one more of those. */
static void add_test(arena *memory, nest *n, gimple *test) {
  auto_vec<mark_copy, 8> marks;
  find_marks(test, &marks);
  marks.reverse();
  if (!n->where) {
    n->where = set_block(gimple_location(test), NULL_TREE);
    for (const mark_copy &each : marks)
      list_push(memory, n->marks, each);
  }
  int shared = 0;
  while (shared < MIN(n->marks.count, (int)marks.length()) &&
         n->marks.items[shared] == marks[shared])
    shared++;
  n->marks.count = shared;
}

static void add_tests_of(arena *memory, nest *n, basic_block block) {
  for (unsigned i = 0; i < EDGE_COUNT(block->succs); i++) {
    edge e = EDGE_SUCC(block, i);
    gimple *test = last_located_statement(block);
    if (test && !(e->flags & EDGE_COMPLEX) && !read_never_taken(e) && loop_exit_edge_p(n->loop, e))
      add_test(memory, n, test);
  }
}

static nest *add_nest(arena *memory, nest_forest *forest, nest *outer, basic_block first) {
  nest *n = arena_new(memory, nest);
  n->first = first;
  list_push(memory, *(outer ? &outer->inner : &forest->outermost), n);
  return n;
}

nest_forest nests_find(arena *memory) {
  hash_map<basic_block, gimple *> calls;
  isolate_calls(&calls);
  nest_forest forest = {{}, arena_array(memory, int, last_basic_block_for_fn(cfun))};
  int *blocks = arena_array(memory, int, n_basic_blocks_for_fn(cfun));
  int block_count = pre_and_rev_post_order_compute(nullptr, blocks, false);
  nest **by_number = arena_array(memory, nest *, number_of_loops(cfun));
  for (int i = 0; i < block_count; i++) {
    basic_block block = BASIC_BLOCK_FOR_FN(cfun, blocks[i]);
    class loop *loop = block->loop_father;
    forest.order[block->index] = i;
    if (block == loop->header) {
      by_number[loop->num] = add_nest(memory, &forest, by_number[loop_outer(loop)->num], block);
      by_number[loop->num]->loop = loop;
    }
    if (gimple **call = calls.get(block)) {
      nest *n = add_nest(memory, &forest, by_number[loop->num], block);
      n->is_stream_calls = is_stream_call(*call);
      add_test(memory, n, *call);
    }
    if (loop_outer(loop))
      add_tests_of(memory, by_number[loop->num], block);
  }
  /* A loop that only its inner loops leave, or nothing does. */
  for (unsigned i = 0; i < number_of_loops(cfun); i++) {
    nest *n = by_number[i];
    if (gimple *first = n && !n->where ? last_located_statement(n->loop->header) : nullptr)
      add_test(memory, n, first);
  }
  return forest;
}

/* ---- Bounds */

/* A set of blocks that grows forwards from a loop. */
struct growth {
  auto_bitmap taken;
  auto_vec<edge> exits;
};

/* A block that never goes on is left to the reader, which names the call in it. */
static void take_blocks(growth *g, const basic_block *blocks, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    bitmap_set_bit(g->taken, blocks[i]->index);
  for (unsigned i = g->exits.length(); i > 0; i--)
    if (bitmap_bit_p(g->taken, g->exits[i - 1]->dest->index))
      g->exits.ordered_remove(i - 1);
  for (unsigned i = 0; i < count; i++)
    for (unsigned k = 0; k < EDGE_COUNT(blocks[i]->succs); k++) {
      edge e = EDGE_SUCC(blocks[i], k);
      bool goes_on = EDGE_COUNT(e->dest->succs) > 0 || e->dest->index == EXIT_BLOCK;
      if (goes_on && !(e->flags & EDGE_COMPLEX) && !bitmap_bit_p(g->taken, e->dest->index))
        g->exits.safe_push(e);
    }
}

static void take_nest(growth *g, const nest *n) {
  if (!n->loop) {
    take_blocks(g, &n->first, 1);
    return;
  }
  basic_block *body = get_loop_body(n->loop);
  take_blocks(g, body, n->loop->num_nodes);
  free(body);
}

static basic_block common_target(const growth *g) {
  for (edge e : g->exits)
    if (e->dest != g->exits[0]->dest)
      return nullptr;
  return g->exits.is_empty() ? nullptr : g->exits[0]->dest;
}

static basic_block earliest_target(const nest_forest *forest, const growth *g) {
  basic_block earliest = nullptr;
  for (edge e : g->exits)
    if (!earliest || forest->order[e->dest->index] < forest->order[earliest->index])
      earliest = e->dest;
  return earliest;
}

static bool may_take(growth *g, basic_block block, const class loop *around) {
  if (block->loop_father != around || block == around->latch ||
      find_edge(block, EXIT_BLOCK_PTR_FOR_FN(cfun)))
    return false;
  for (unsigned i = 0; i < EDGE_COUNT(block->preds); i++)
    if (!bitmap_bit_p(g->taken, EDGE_PRED(block, i)->src->index))
      return false;
  return true;
}

region_bounds nests_bounds(const nest_forest *forest, nest *const *nests, int count) {
  class loop *loop = nests[0]->loop;
  edge entry = loop ? loop_preheader_edge(loop) : single_pred_edge(nests[0]->first);
  region_bounds bounds = {entry, nullptr, 1, nests[0]->where};
  growth g;
  take_nest(&g, nests[0]);
  for (edge e : g.exits)
    if (gimple *test = last_located_statement(e->src))
      if (e->src != nests[0]->first)
        bounds.stray_exit = set_block(gimple_location(test), NULL_TREE);

  for (int taken = 1;;) {
    if (common_target(&g) && (!bounds.join || taken > bounds.nest_count)) {
      bounds.join = common_target(&g);
      bounds.nest_count = taken;
    }
    basic_block next = earliest_target(forest, &g);
    if (!next || (bounds.join && bounds.nest_count == count))
      return bounds;
    if (taken < count && next == nests[taken]->first)
      take_nest(&g, nests[taken++]);
    else if (may_take(&g, next, entry->src->loop_father))
      take_blocks(&g, &next, 1);
    else
      return bounds;
  }
}
