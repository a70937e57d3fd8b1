/* Within straight code: a load of what was just stored or loaded takes that value, and two stores
   to one place become one. Accesses with different bases count as apart, which the run-time guard
   makes true. */
#include "passes/ir/build.h"
#include "passes/nest/execute.h"
#include "passes/nest/facts.h"

/* How far back to look; beyond that, items just stay as they are. */
enum {
  MAX_DISTANCE = 400
};

/* Rows count as one array with the other rows of their table, and a choice as either array. */
static bool bases_may_meet(loop_nest *nest, ir_expr *first, ir_expr *second) {
  ir_expr *a = poly_base(poly_of(nest->ir, first));
  ir_expr *b = poly_base(poly_of(nest->ir, second));
  if (a == b)
    return true;
  if (a->op == IR_SELECT)
    return bases_may_meet(nest, a->operands[1], b) || bases_may_meet(nest, a->operands[2], b);
  if (b->op == IR_SELECT)
    return bases_may_meet(nest, b, a);
  ir_expr *a_table = nest_loaded_from(nest, a);
  ir_expr *b_table = nest_loaded_from(nest, b);
  return a_table && b_table && bases_may_meet(nest, a_table, b_table);
}

/* An address as a sum of a constant and the rest, which is how canonical addresses end. */
static ir_expr *without_constant(ir_context *ir, ir_expr *address, int64_t *constant) {
  *constant = 0;
  if (address->op != IR_ADD)
    return address;
  ir_expr *offset = address->operands[1];
  if (offset->op == IR_CONSTANT) {
    *constant = offset->integer;
    return address->operands[0];
  }
  if (offset->op != IR_ADD || offset->operands[1]->op != IR_CONSTANT)
    return address;
  *constant = offset->operands[1]->integer;
  return ir_add(ir, address->operands[0], offset->operands[0]);
}

static ir_expr *leading_pointer(ir_expr *address) {
  return address->op == IR_ADD ? address->operands[0] : address;
}

static bool items_may_share_array(loop_nest *nest, const nest_item *a, const nest_item *b) {
  return bases_may_meet(nest, leading_pointer(a->address), leading_pointer(b->address));
}

bool load_is_never_stored(loop_nest *nest, const nest_item *load, const nest_items *stores) {
  list_each (store, *stores)
    if (items_may_share_array(nest, *store, load))
      return false;
  return true;
}

bool items_may_overlap(loop_nest *nest, const nest_item *a, const nest_item *b) {
  if (!a->address || !b->address)
    return false;
  int64_t a_start;
  int64_t b_start;
  if (without_constant(nest->ir, a->address, &a_start) !=
      without_constant(nest->ir, b->address, &b_start))
    return items_may_share_array(nest, a, b);
  uint64_t distance = (uint64_t)b_start - (uint64_t)a_start;
  return distance < (uint64_t)ir_type_bytes(a->value->type) ||
         0 - distance < (uint64_t)ir_type_bytes(b->value->type);
}

static bool same_place(const nest_item *a, const nest_item *b) {
  return a->address == b->address && ir_same_type(a->value->type, b->value->type);
}

/* The part of `guard` that `known` leaves open. */
static ir_expr *guard_beyond(loop_nest *nest, ir_expr *guard, ir_expr *known) {
  ir_expr *rest = ir_truth(nest->ir, true);
  ir_expr_list parts = nest_conjuncts(nest, guard);
  list_each (part, parts)
    if (!nest_implies(nest, known, *part))
      rest = ir_and(nest->ir, rest, *part);
  return rest;
}

/* What `load` gets from the first `end` items before it, or null if something unknown may be in
   the way. `*needs_memory` says whether the load itself is part of that. */
static ir_expr *value_before(loop_nest *nest, ir_rewriter *forwarded, const nest_items *before,
                             const nest_item *load, int end, bool *needs_memory) {
  for (int i = end - 1; i >= 0; i--) {
    const nest_item *item = before->items[i];
    if (item->kind == ITEM_LOOP)
      break;
    if (i < before->count - MAX_DISTANCE)
      return NULL;
    if (!items_may_overlap(nest, item, load))
      continue;
    if (same_place(item, load) && nest_implies(nest, load->guard, item->guard))
      return item->kind == ITEM_LOAD ? ir_rewrite(forwarded, item->value) : item->value;
    if (item->kind == ITEM_STORE && !same_place(item, load))
      return NULL;
    if (item->kind != ITEM_STORE)
      continue;
    ir_expr *older = value_before(nest, forwarded, before, load, i, needs_memory);
    ir_expr *stored = guard_beyond(nest, item->guard, load->guard);
    return older ? ir_select(nest->ir, stored, item->value, older) : NULL;
  }
  *needs_memory = true;
  return load->value;
}

/* Folds the latest store to the same place into `store`, if nothing between them could tell. */
static void absorb_earlier_store(loop_nest *nest, nest_items *before, nest_item *store) {
  for (int i = before->count - 1; i >= 0 && i >= before->count - MAX_DISTANCE; i--) {
    nest_item *item = before->items[i];
    if (item->kind == ITEM_LOOP)
      return;
    if (!items_may_overlap(nest, item, store) || item->sees_no_store)
      continue;
    if (item->kind != ITEM_STORE || !same_place(item, store))
      return;
    ir_expr *guard = nest_either(nest, item->guard, store->guard);
    ir_expr *overwritten = guard_beyond(nest, store->guard, guard);
    store->value = ir_select(nest->ir, overwritten, store->value, item->value);
    store->guard = guard;
    before->count--;
    for (int j = i; j < before->count; j++)
      before->items[j] = before->items[j + 1];
    return;
  }
}

static void forward_block(loop_nest *nest, ir_rewriter *forwarded, nest_items *items) {
  nest_items kept = {0};
  list_each (each, *items) {
    nest_item *item = *each;
    item->guard = ir_rewrite(forwarded, item->guard);
    item->address =
        item->address ? poly_canonical(nest->ir, ir_rewrite(forwarded, item->address)) : NULL;
    item->call = ir_rewrite(forwarded, item->call);
    if (item->kind != ITEM_LOAD)
      item->value = ir_rewrite(forwarded, item->value);
    if (item->kind == ITEM_LOOP)
      forward_block(nest, forwarded, &item->loop->body);
    if (item->kind == ITEM_STORE)
      absorb_earlier_store(nest, &kept, item);
    if (item->kind == ITEM_LOAD) {
      bool needs_memory = false;
      ir_expr *value = value_before(nest, forwarded, &kept, item, kept.count, &needs_memory);
      if (value)
        ir_rewriter_bind(forwarded, item->value->var, value);
      if (value && !needs_memory)
        continue;
      item->sees_no_store = value != NULL;
    }
    list_push(nest->job->memory, kept, item);
  }
  *items = kept;
}

void forward_stores(loop_nest *nest) {
  ir_rewriter forwarded = ir_rewriter_create(nest->ir);
  forward_block(nest, &forwarded, &nest->body);
  nest_rewrite_items(nest, &forwarded, &nest->assumptions);
}
