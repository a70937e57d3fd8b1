/* Stores in lockstep. One that does not fill a vector waits for those to its neighbours, so that
   together they can be interleaved or transposed. None writes a byte that the loop would not. */
#include "passes/vector/lockstep.h"

#include <stdlib.h>

enum {
  /* Masked stores with wider gaps cost more than an item a lane. */
  MAX_MASKED_STRIDE = 4
};

static ir_expr *address_in_lane(lockstep *l, const waiting_store *member, int lane, int64_t items) {
  ir_expr *address = lane_of(l, member->statement->address, lane);
  int64_t bytes = items * (member->value->type.bits / 8);
  return linear_normal(&l->v->linear, ir_offset(l->ir, address, bytes));
}

static int by_offset(const void *a, const void *b) {
  int64_t first = ((const waiting_store *)a)->offset;
  int64_t second = ((const waiting_store *)b)->offset;
  return (first > second) - (first < second);
}

/* Which member's which lane goes to each item of the memory that a piece of the group spans. */
typedef struct {
  int64_t start;
  int64_t length;
  int filled;
  lane_source *items;
  lane_source *masks;
} layout;

/* Returns false if two lanes store to one item. */
static bool lay_out(lockstep *l, const store_group *group, const int64_t *offsets, int first,
                    ir_expr *mask, layout *plan) {
  const waiting_store *lowest = group->members.items;
  int64_t size = lowest->value->type.bits / 8;
  int lanes = piece_lanes(l->v, lowest->value->type);
  int64_t a = offsets[first];
  int64_t b = offsets[first + lanes - 1];
  plan->start = a < b ? a : b;
  plan->length = llabs(b - a) + (list_last(group->members).offset - lowest->offset) / size + 1;
  plan->filled = lanes * group->members.count;
  if (plan->length > (int64_t)plan->filled * MAX_MASKED_STRIDE)
    return false;
  plan->items = arena_array(l->v->memory, lane_source, plan->length + lanes);
  plan->masks = arena_array(l->v->memory, lane_source, plan->length + lanes);
  list_each (member, group->members)
    for (int lane = 0; lane < lanes; lane++) {
      int64_t item = offsets[first + lane] + (member->offset - lowest->offset) / size - plan->start;
      if (item < 0 || item >= plan->length || plan->items[item].vector)
        return false;
      plan->items[item] = (lane_source){extract(l->ir, member->value, first, lanes), lane};
      plan->masks[item] = (lane_source){mask ? extract(l->ir, mask, first, lanes) : NULL, lane};
    }
  return true;
}

/* The mask for the vector at item `start` of a layout. */
static ir_expr *mask_of_layout(lockstep *l, const layout *plan, int64_t start, ir_type type) {
  ir_expr **filled = arena_array(l->v->memory, ir_expr *, type.lanes);
  bool guarded = false;
  for (int i = 0; i < type.lanes; i++) {
    filled[i] = ir_truth(l->ir, plan->items[start + i].vector != NULL);
    guarded |= plan->masks[start + i].vector != NULL;
  }
  ir_expr *mask = join(l->ir, type, type.lanes, filled);
  return guarded ? ir_and(l->ir, pick_lanes(l->ir, type, plan->masks + start), mask) : mask;
}

static bool try_interleaving(lockstep *l, const ir_builder *at, const store_group *group,
                             const int64_t *offsets, ir_expr *mask) {
  const waiting_store *lowest = group->members.items;
  int lanes = piece_lanes(l->v, lowest->value->type);
  ir_type type = ir_with_lanes(lowest->value->type, lanes);
  if (!suits_shuffles(l, offsets, type, group->members.count))
    return false;
  /* Stores with gaps pay only where masks cost nothing, which is where bytes have them too. */
  bool allows_gaps = has_masks(l->v, ir_unsigned(8)) && lanes >= 8;
  layout *plans = arena_array(l->v->memory, layout, l->lanes / lanes);
  for (int i = 0; i < l->lanes / lanes; i++)
    if (!lay_out(l, group, offsets, i * lanes, mask, &plans[i]) ||
        (plans[i].length != plans[i].filled && !allows_gaps) || (mask && !has_masks(l->v, type)))
      return false;
  for (const layout *plan = plans; plan < plans + l->lanes / lanes; plan++)
    for (int64_t start = 0; start < plan->length; start += lanes) {
      ir_expr *guard = mask_of_layout(l, plan, start, mask_type(type.bits, lanes));
      put_store_as(at, address_in_lane(l, lowest, 0, plan->start + start),
                   pick_lanes(l->ir, type, plan->items + start), lowest->statement->access, guard);
    }
  return true;
}

/* How many members from `index` on can be transposed together; 1 if none. */
static int run_at(lockstep *l, const store_group *group, int index) {
  const waiting_store *members = group->members.items + index;
  int size = members->value->type.bits / 8;
  int available = 1;
  while (index + available < group->members.count &&
         members[available].offset == members->offset + (int64_t)available * size)
    available++;
  int run = run_to_transpose(l, NULL, members->value->type, available);
  return run > 1 ? run : 1;
}

/* What each lane stores for the `run` members from `members` on. */
static ir_expr **rows_of(lockstep *l, const waiting_store *members, int run) {
  int lanes = piece_lanes(l->v, members->value->type);
  ir_expr **rows = arena_array(l->v->memory, ir_expr *, l->lanes);
  ir_expr **vectors = arena_array(l->v->memory, ir_expr *, run);
  for (int first = 0; first < l->lanes; first += lanes) {
    for (int i = 0; i < run; i++)
      vectors[i] = extract(l->ir, members[i].value, first, lanes);
    transpose_blocks(l->ir, vectors, run);
    for (int lane = 0; lane < lanes; lane++)
      rows[first + lane] = extract(l->ir, vectors[lane % run], lane / run * run, run);
  }
  return rows;
}

/* Lane after lane, which is the plain order and so right even where the lanes overlap. */
static void put_rows(lockstep *l, const ir_builder *at, const store_group *group) {
  int count = group->members.count;
  ir_expr ***rows = arena_array(l->v->memory, ir_expr **, count);
  for (int i = 0; i < count; i += run_at(l, group, i))
    rows[i] = rows_of(l, &group->members.items[i], run_at(l, group, i));
  for (int lane = 0; lane < l->lanes; lane++)
    for (int i = 0; i < count; i++) {
      const waiting_store *member = &group->members.items[i];
      if (rows[i])
        put_store_as(at, address_in_lane(l, member, lane, 0), rows[i][lane],
                     member->statement->access, NULL);
    }
}

static void put_group(lockstep *l, const ir_builder *at, store_group *group) {
  qsort(group->members.items, (size_t)group->members.count, sizeof(waiting_store), by_offset);
  const ir_stmt *store = group->members.items[0].statement;
  ir_type type = store->value->type;
  const int64_t *offsets = lane_offsets(l, store->address, type);
  bool transposes = run_to_transpose(l, offsets, type, run_at(l, group, 0)) > 1;
  ir_builder here = {at->ir, at->block, store->location};
  if (transposes || !try_interleaving(l, &here, group, offsets, NULL))
    put_rows(l, &here, group);
}

/* Everything is evaluated before the first lane stores. */
static void put_each_lane(lockstep *l, const ir_builder *at, const ir_stmt *store) {
  ir_context *ir = l->ir;
  bool whole = has_vector_form(store->value->type);
  ir_expr *values = whole ? put_named(at, "stored", widen(l, store->value)) : NULL;
  ir_expr *guard = widen_guard(l, store->guard, l->lane_bits);
  guard = guard ? put_named(at, "stores", guard) : NULL;
  bool masked = guard && guard->type.lanes > 1;
  bool indirect = ir_contains_op(store->address, IR_LOAD);
  ir_expr **items = arena_array(l->v->memory, ir_expr *, l->lanes);
  ir_expr **addresses = arena_array(l->v->memory, ir_expr *, l->lanes);
  for (int lane = 0; lane < l->lanes; lane++) {
    items[lane] = whole ? extract(ir, values, lane, 1)
                        : put_named(at, "stored", lane_of(l, store->value, lane));
    addresses[lane] = lane_address(l, store->address, lane);
    if (indirect)
      addresses[lane] = put_named(at, "address", addresses[lane]);
  }
  ir_builder taken = !guard ? *at : put_when(at, masked ? ir_unary(ir, IR_ANY_LANE, guard) : guard);
  for (int lane = 0; lane < l->lanes; lane++)
    put_store_as(&taken, addresses[lane], items[lane], store->access,
                 masked ? extract(ir, guard, lane, 1) : NULL);
  l->scattered |= masked;
}

static void put_guarded(lockstep *l, const ir_builder *at, const ir_stmt *store,
                        const int64_t *offsets) {
  ir_type type = store->value->type;
  if (offsets && has_masks(l->v, type)) {
    ir_block trial = {0};
    ir_builder aside = {l->ir, &trial, at->location};
    waiting_store member = {store, 0, put_named(&aside, "stored", widen(l, store->value))};
    store_group group = {.members = {&member, 1, 1}};
    ir_expr *mask = put_named(&aside, "stores", widen_mask(l, store->guard, type.bits));
    if (try_interleaving(l, &aside, &group, offsets, mask)) {
      put_all(at, trial);
      return;
    }
  }
  put_each_lane(l, at, store);
}

static bool can_join(lockstep *l, const store_group *group, const ir_stmt *store) {
  const waiting_store *first = group->members.items;
  int64_t size = first->value->type.bits / 8;
  int64_t offset;
  if (store->guard || !has_vector_form(store->value->type) || store->value->type.bits != 8 * size ||
      store->access.alias_class != first->statement->access.alias_class ||
      linear_stem(&l->v->linear, store->address, &offset) != group->stem)
    return false;
  int64_t stride = 0;
  bool even = constant_stride(l->v, &l->variance, l->counter, group->stem, &stride);
  /* Within one record, so that no lane's store comes between two of another lane's. */
  list_each (member, group->members)
    if (member->offset == offset || (member->offset - offset) % size != 0 ||
        (even && llabs(member->offset - offset) >= llabs(stride)))
      return false;
  return true;
}

static void enqueue(lockstep *l, const ir_builder *at, store_queue *queue, const ir_stmt *store) {
  waiting_store member = {store, 0, ir_put_let(at, "stored", widen(l, store->value))};
  ir_expr *stem = linear_stem(&l->v->linear, store->address, &member.offset);
  list_each (group, *queue)
    if (can_join(l, group, store)) {
      member.value = ir_bitcast(l->ir, group->members.items[0].value->type, member.value);
      list_push(l->v->memory, group->members, member);
      return;
    }
  store_group group = {.stem = stem};
  list_push(l->v->memory, group.members, member);
  list_push(l->v->memory, *queue, group);
}

/* A store whose guard reads what it would overwrite, as in a search for the best, soon dies out. */
static bool is_rare(ir_context *ir, const ir_stmt *store) {
  ir_expr_list parts = ir_parts(ir, store->guard);
  list_each (part, parts)
    if ((*part)->op == IR_LOAD && (*part)->operands[0] == store->address)
      return true;
  return false;
}

/* Where masks are vectors, a masked store can take ten times as long as another, even of no lane.
 */
static void put_consecutive(lockstep *l, const ir_builder *at, const ir_stmt *store) {
  ir_expr *value = widen(l, store->value);
  ir_expr *guard = widen_guard(l, store->guard, value->type.bits);
  ir_builder taken = *at;
  if (guard && guard->type.lanes > 1 && !has_masks(l->v, ir_unsigned(8)) && is_rare(l->ir, store)) {
    guard = put_named(at, "stores", guard);
    taken = put_when(at, ir_unary(l->ir, IR_ANY_LANE, guard));
  }
  put_store_as(&taken, lane_address(l, store->address, 0), value, store->access, guard);
}

void put_lockstep_store(lockstep *l, const ir_builder *at, store_queue *queue,
                        const ir_stmt *store) {
  ir_type type = store->value->type;
  if (!varies(&l->variance, store->address) && !varies(&l->variance, store->value)) {
    put_store_as(at, store->address, store->value, store->access, any_lane_of(l, store->guard));
    return;
  }
  const int64_t *offsets = has_vector_form(type) ? lane_offsets(l, store->address, type) : NULL;
  bool masked = varies(&l->variance, store->guard);
  if (is_consecutive(l, offsets) && (!masked || has_masks(l->v, type)))
    put_consecutive(l, at, store);
  else if (store->guard)
    put_guarded(l, at, store, offsets);
  else if (has_vector_form(type) && facts_is_invariant(&l->scope->facts, store->address))
    enqueue(l, at, queue, store);
  else
    put_each_lane(l, at, store);
}

/* Whether an access could touch, in any lane, what the group stores in any lane. */
static bool may_touch(lockstep *l, const store_group *group, ir_expr *address, ir_type type,
                      ir_access access) {
  if (!may_alias(access, group->members.items[0].statement->access))
    return false;
  list_each (member, group->members)
    if (!are_separate_fields(l->v, &l->variance, l->counter, member->statement->address,
                             member->statement->value->type, address, type))
      return true;
  return false;
}

static bool must_precede(lockstep *l, const store_group *group, const ir_stmt *next,
                         ir_expr_list parts) {
  if (!next || next->kind == IR_BREAK || next->body.count > 0 || next->otherwise.count > 0)
    return true;
  list_each (each, parts) {
    const ir_expr *part = *each;
    if (part->op == IR_CALL && part->callee->effect >= IR_EFFECT_READS)
      return true;
    if (part->op == IR_LOAD && may_touch(l, group, part->operands[0], part->type, part->access))
      return true;
  }
  return next->kind == IR_STORE && !can_join(l, group, next) &&
         may_touch(l, group, next->address, next->value->type, next->access);
}

void flush_stores(lockstep *l, const ir_builder *at, store_queue *queue, const ir_stmt *next) {
  if (queue->count == 0)
    return;
  ir_stmt *alone = (ir_stmt *)next;
  ir_expr_list parts = direct_parts(l->ir, &(ir_block){&alone, next != NULL, 1});
  int kept = 0;
  list_each (group, *queue)
    if (must_precede(l, group, next, parts))
      put_group(l, at, group);
    else
      queue->items[kept++] = *group;
  queue->count = kept;
}
