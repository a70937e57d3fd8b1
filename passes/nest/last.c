/* A variable that a loop only assigns is left with its value from the last iteration. The stores of
   all the others would tie the iterations into one order for nothing. */
#include "passes/ir/build.h"
#include "passes/nest/execute.h"
#include "passes/nest/facts.h"

static bool is_read_in(const nest_items *all, const ir_expr *local, nest_loop *loop) {
  list_each (item, *all)
    if ((*item)->kind == ITEM_LOAD && (*item)->address == local &&
        nest_ancestor((*item)->parent, loop->depth) == loop)
      return true;
  return false;
}

/* Whether the store happens in the loop's last iteration if it does in any. */
static bool is_steady_in(const nest_item *store, ir_expr *guard, const nest_loop *loop) {
  for (const nest_loop *inner = store->parent; inner != loop; inner = inner->parent)
    if (ir_mentions(inner->lower, loop->counter) || ir_mentions(inner->upper, loop->counter))
      return false;
  return !ir_mentions(guard, loop->counter);
}

void keep_last_stores(loop_nest *nest) {
  ir_context *ir = nest->ir;
  nest_items all = nest_all_items(nest, &nest->body);
  list_each (each, all) {
    nest_item *store = *each;
    const nest_local *local =
        store->kind == ITEM_STORE ? nest_role(nest, store->address).local : NULL;
    ir_expr *guard = store->guard;
    if (!local || !local->origin || (guard && nest_facts(nest, guard).data))
      continue;
    for (nest_loop *loop = store->parent; loop != local->scope; loop = loop->parent) {
      if (is_read_in(&all, store->address, loop) || !is_steady_in(store, guard, loop))
        break;
      ir_expr *last = poly_canonical(ir, ir_offset(ir, loop->upper, -1));
      store->guard = ir_and(ir, store->guard, ir_eq(ir, ir_use(ir, loop->counter), last));
      store->is_rare = true;
    }
  }
}
