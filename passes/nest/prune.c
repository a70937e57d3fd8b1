/* Dead loads, stores to locals that nobody reads, and loops with nothing left in them. */
#include "passes/ir/build.h"
#include "passes/nest/execute.h"
#include "passes/nest/facts.h"

typedef struct {
  loop_nest *nest;
  table seen;    /* the parts of all that is needed, which include its loads' variables */
  table is_read; /* locals */
  table is_live; /* items */
} liveness;

static void need(liveness *live, ir_expr *e) {
  ir_expr_list fresh = {0};
  ir_collect(e, &live->seen, &fresh);
}

static void note_read(liveness *live, ir_expr *address) {
  ir_expr_list parts = ir_parts(live->nest->ir, address);
  list_each (part, parts)
    if (nest_role(live->nest, *part).local)
      table_put(&live->is_read, *part, *part);
}

static bool is_needed(liveness *live, const nest_item *item) {
  if (item->guard && ir_is_constant(item->guard, 0))
    return false;
  if (item->kind == ITEM_LOAD || item->kind == ITEM_CALL)
    return table_get(&live->seen, item->value) != NULL;
  if (item->kind != ITEM_STORE)
    return item->kind == ITEM_EFFECT;
  ir_expr *base = poly_base(poly_of(live->nest->ir, item->address));
  return !nest_role(live->nest, base).local || table_get(&live->is_read, base);
}

static bool mark_needed(liveness *live, const nest_items *all) {
  bool changed = false;
  for (int i = all->count - 1; i >= 0; i--) {
    nest_item *item = all->items[i];
    if (table_get(&live->is_live, item) || !is_needed(live, item))
      continue;
    table_put(&live->is_live, item, item);
    need(live, item->guard);
    need(live, item->address);
    need(live, item->value);
    need(live, item->call);
    if (item->kind == ITEM_LOAD)
      note_read(live, item->address);
    changed = true;
  }
  return changed;
}

static void sweep(const liveness *live, nest_items *items) {
  int kept = 0;
  list_each (item, *items) {
    nest_loop *loop = (*item)->loop;
    if (loop)
      sweep(live, &loop->body);
    if (loop ? loop->body.count > 0 : table_get(&live->is_live, *item) != NULL)
      items->items[kept++] = *item;
  }
  items->count = kept;
}

/* A load that never happens may still be named, where its value does not matter. */
static void forget_impossible_loads(loop_nest *nest, const nest_items *all) {
  ir_rewriter rewriter = ir_rewriter_create(nest->ir);
  list_each (each, *all) {
    const nest_item *item = *each;
    if ((item->kind == ITEM_LOAD || item->call) && item->guard && ir_is_constant(item->guard, 0))
      ir_rewriter_bind(&rewriter, item->value->var, ir_undefined(nest->ir, item->value->type));
  }
  if (rewriter.done.count > 0)
    nest_rewrite_items(nest, &rewriter, &nest->body);
}

void prune_items(loop_nest *nest) {
  arena *memory = nest->job->memory;
  liveness live = {nest, table_create(memory), table_create(memory), table_create(memory)};
  nest_items all = nest_all_items(nest, &nest->body);
  forget_impossible_loads(nest, &all);
  list_each (result, nest->results)
    note_read(&live, result->value);
  while (mark_needed(&live, &all))
    continue;
  sweep(&live, &nest->body);
}
