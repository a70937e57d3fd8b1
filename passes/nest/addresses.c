/* Once every loop is counted, addresses and bounds get their final, canonical form. */
#include "passes/ir/build.h"
#include "passes/nest/execute.h"
#include "passes/nest/facts.h"
#include "passes/nest/lift.h"

/* A table of rows is one array, so `a[0]` must not become a pointer apart from `a[i]`. Hides the
   loads of such rows from `settled`. */
static void keep_rows_in_tables(loop_nest *nest, const nest_items *all, table *settled) {
  table is_table = table_create(nest->job->memory);
  for (int pass = 0; pass < 2; pass++)
    list_each (each, *all) {
      nest_item *item = *each;
      if (item->kind != ITEM_LOAD || item->value->type.kind != IR_POINTER)
        continue;
      ir_expr *base = poly_base(poly_of(nest->ir, cells_settle(nest, item->address)));
      if (pass == 0 && nest_facts(nest, item->address).depth > 0)
        table_put(&is_table, base, base);
      if (pass == 1 && table_get(&is_table, base))
        table_put(settled, item->value, item->value);
    }
}

static ir_expr *settle_load(void *data, ir_expr *e) {
  return e->op == IR_VARIABLE ? cells_settle(data, e) : e;
}

void addresses_settle(loop_nest *nest) {
  nest_items all = nest_all_items(nest, &nest->body);
  ir_rewriter rewriter = ir_rewriter_create(nest->ir);
  rewriter.visit = settle_load;
  rewriter.data = nest;
  keep_rows_in_tables(nest, &all, &rewriter.done);
  list_each (each, all) {
    nest_item *item = *each;
    item->address = ir_rewrite(&rewriter, item->address);
    if (item->request)
      item->value = ir_rewrite(&rewriter, item->value);
    else if (item->kind == ITEM_ASSUME)
      item->value = cells_settle(nest, item->value);
    if (item->loop) {
      item->loop->lower = cells_settle(nest, item->loop->lower);
      item->loop->upper = cells_settle(nest, item->loop->upper);
    }
  }
}

static void resolve_loop(loop_nest *nest, lifter *lift, nest_loop *loop) {
  loop->lower = lift_modular(lift, loop->lower);
  loop->upper = lift_modular(lift, loop->upper);
  if (nest_facts(nest, loop->lower).data || nest_facts(nest, loop->upper).data)
    job_refuse(nest->job, loop->location, "the loop's bounds depend on data that the region reads",
               "mark this loop by itself, or compute its bounds from the outer counters");
  int64_t low = interval_of(&nest->intervals, loop->lower).low;
  int64_t high = interval_of(&nest->intervals, loop->upper).high;
  interval_declare(&nest->intervals, ir_use(nest->ir, loop->counter),
                   (interval){low, high > low ? high - 1 : low});
}

void addresses_resolve(loop_nest *nest) {
  nest_items all = nest_all_items(nest, &nest->body);

  nest->intervals = table_create(nest->job->memory);
  list_each (each, all) {
    nest_item *item = *each;
    lifter lift = lifter_create(nest, item);
    if (item->address)
      item->address = lift_modular(&lift, item->address);
    if (item->request)
      request_keep(nest, item);
    else if (item->kind == ITEM_ASSUME)
      lift_assume(&lift, lift_modular(&lift, item->value), item->range);
    if (item->loop)
      resolve_loop(nest, &lift, item->loop);
    lift_keep(&lift, &nest->assumptions);
  }
}
