/* Groups items into statements. Straight code is cut into stretches in which all loads can come
   before all stores; a stretch is cut further wherever its stores have nothing in common. A value
   that crosses a cut is computed again if that is cheap and safe, and else goes through a local. */
#include "passes/ir/build.h"
#include "passes/nest/execute.h"
#include "passes/nest/facts.h"

/* Beyond this many statements, isl's time matters more than the freedom to part them. */
enum {
  FINE_STATEMENTS = 12,
  MAX_REPEATED_OPERATIONS = 4
};

typedef struct {
  int number; /* in the order of the text */
  nest_loop *parent;
  nest_items spills;
  nest_items actions;
} stretch;

typedef struct {
  loop_nest *nest;
  ir_context *ir;
  arena *memory;
  LIST(stretch *) stretches;
  nest_items stores;
  table stretch_of; /* of each load's variable, and then of any expression */
  table spill_of;   /* the local of each expression that has one */
} former;

static stretch *new_stretch(former *f, nest_loop *parent) {
  stretch *fresh = arena_new(f->memory, stretch);
  *fresh = (stretch){.number = f->stretches.count, .parent = parent};
  list_push(f->memory, f->stretches, fresh);
  return fresh;
}

static bool overlaps_any(former *f, const nest_item *item, const nest_items *others) {
  list_each (other, *others)
    if (items_may_overlap(f->nest, item, *other))
      return true;
  return false;
}

static void cut_into_stretches(former *f, const nest_items *items, nest_loop *parent) {
  stretch *current = NULL;
  list_each (each, *items) {
    nest_item *item = *each;
    if (item->kind == ITEM_LOOP) {
      cut_into_stretches(f, &item->loop->body, item->loop);
      current = NULL;
      continue;
    }
    bool reads_fresh = current && item->kind == ITEM_LOAD && !item->sees_no_store &&
                       overlaps_any(f, item, &current->actions);
    if (!current || reads_fresh)
      current = new_stretch(f, parent);
    if (item->kind == ITEM_LOAD || item->kind == ITEM_CALL)
      table_put(&f->stretch_of, item->value, current);
    else
      list_push(f->memory, current->actions, item);
    if (item->kind == ITEM_STORE)
      list_push(f->memory, f->stores, item);
  }
}

/* The first stretch in which all that `e` loads is known; null if it loads nothing. */
static stretch *home_of(former *f, const ir_expr *e) {
  if (!e || !nest_facts(f->nest, e).data)
    return NULL;
  stretch *home = table_get(&f->stretch_of, e);
  if (home)
    return home;
  for (int i = -1; i < e->operand_count; i++) {
    stretch *other = home_of(f, i < 0 ? e->guard : e->operands[i]);
    if (other && (!home || other->number > home->number))
      home = other;
  }
  table_put(&f->stretch_of, e, home);
  return home;
}

/* Counts down `*budget` by the operations of `e`; false if any cannot be repeated. */
static bool can_repeat(former *f, ir_expr *e, int *budget) {
  if (!home_of(f, e))
    return true;
  const nest_item *load = nest_role(f->nest, e).result_of;
  if (load) {
    int own_budget = 2 * MAX_REPEATED_OPERATIONS;
    return !load->call && load_is_never_stored(f->nest, load, &f->stores) &&
           can_repeat(f, load->address, &own_budget) && can_repeat(f, load->guard, &own_budget);
  }
  if (e->op == IR_CALL || e->op == IR_DIV || e->op == IR_REM || --*budget < 0)
    return false;
  for (int i = 0; i < e->operand_count; i++)
    if (!can_repeat(f, e->operands[i], budget))
      return false;
  return true;
}

static ir_expr *spill(former *f, ir_expr *e, stretch *home) {
  ir_type stored = nest_stored_type(e->type);
  ir_expr *local = table_get(&f->spill_of, e);
  if (!local) {
    local =
        nest_new_local(f->nest, e->var ? e->var->name : "t", ir_type_bytes(stored), home->parent);
    table_put(&f->spill_of, e, local);
    nest_item *store = arena_new(f->memory, nest_item);
    *store = (nest_item){.kind = ITEM_STORE, .parent = home->parent, .address = local};
    store->location = home->parent ? home->parent->location : 0;
    store->value = ir_convert(f->ir, stored, e);
    list_push(f->memory, home->spills, store);
  }
  return ir_convert(f->ir, e->type, ir_load(f->ir, stored, local));
}

/* Whether `e` is better kept from its home than computed again in a later stretch. */
static bool should_spill(former *f, ir_expr *e, const stretch *home) {
  int budget = MAX_REPEATED_OPERATIONS;
  if (can_repeat(f, e, &budget))
    return false;
  /* Addresses stay in sight, and so do the parts of a guard that only test counters. */
  bool transparent = e->type.kind == IR_POINTER || (e->type.kind == IR_BOOL && e->op == IR_AND) ||
                     (ir_same_type(e->type, ir_index()) && e->no_wrap);
  if (nest_role(f->nest, e).result_of)
    return true;
  /* A counter of the same depth may belong to a later loop. */
  ir_expr_list parts = ir_parts(f->ir, e);
  list_each (part, parts) {
    nest_loop *loop = nest_role(f->nest, *part).counter_of;
    if (loop && nest_ancestor(home->parent, loop->depth) != loop)
      return false;
  }
  return !transparent;
}

/* `e` as it is written in `user`: with loads in place of their variables. */
static ir_expr *spell_out(former *f, table *done, const stretch *user, ir_expr *e) {
  stretch *home = home_of(f, e);
  if (!home)
    return e;
  ir_expr *result = table_get(done, e);
  if (result)
    return result;
  const nest_item *load = nest_role(f->nest, e).result_of;
  if (home != user && should_spill(f, e, home)) {
    result = spill(f, e, home);
  } else if (load && load->call) {
    result = ir_guarded(f->ir, spell_out(f, done, user, load->call),
                        spell_out(f, done, user, load->guard));
  } else if (load) {
    ir_expr *address = poly_canonical(f->ir, spell_out(f, done, user, load->address));
    result =
        ir_guarded(f->ir, ir_load(f->ir, e->type, address), spell_out(f, done, user, load->guard));
  } else {
    ir_expr model = *e;
    model.guard = spell_out(f, done, user, e->guard);
    model.operands = arena_array(f->memory, ir_expr *, e->operand_count);
    for (int i = 0; i < e->operand_count; i++)
      model.operands[i] = spell_out(f, done, user, e->operands[i]);
    result = ir_make(f->ir, &model);
  }
  table_put(done, e, result);
  return result;
}

/* Later stretches go first, since they add spills to earlier ones. */
static void spell_out_stretch(former *f, stretch *s) {
  table done = table_create(f->memory);
  nest_items all = s->spills;
  list_each (action, s->actions)
    list_push(f->memory, all, *action);
  list_each (each, all) {
    nest_item *action = *each;
    action->guard = spell_out(f, &done, s, action->guard);
    action->value = spell_out(f, &done, s, action->value);
    if (action->address)
      action->address = poly_canonical(f->ir, spell_out(f, &done, s, action->address));
  }
  s->actions = all;
}

static bool is_costly_to_share(former *f, const ir_expr *part) {
  bool computes = part->op != IR_LOAD && part->op != IR_CONVERT && part->type.kind != IR_POINTER &&
                  !ir_same_type(part->type, ir_index());
  return computes && nest_facts(f->nest, part).data;
}

/* The first action of the stretch that action `last` must be in one statement with. */
static int first_partner(former *f, const stretch *s, int last, table *first_user) {
  nest_item *action = s->actions.items[last];
  table seen = table_create(f->memory);
  ir_expr_list parts = {0};
  ir_collect(action->guard, &seen, &parts);
  ir_collect(action->address, &seen, &parts);
  ir_collect(action->value, &seen, &parts);
  int first = last;
  list_each (part, parts) {
    nest_item **user = table_get(first_user, *part);
    if (!user)
      table_put(first_user, *part, &s->actions.items[last]);
    else if (!action->is_rare && is_costly_to_share(f, *part) && user - s->actions.items < first)
      first = (int)(user - s->actions.items);
    if ((*part)->op != IR_LOAD)
      continue;
    nest_item load = {.address = (*part)->operands[0], .value = *part};
    for (int i = 0; i < first; i++)
      if (items_may_overlap(f->nest, s->actions.items[i], &load))
        first = i;
  }
  return first;
}

static void add_statement(former *f, const stretch *s, int from, int to) {
  nest_statement *statement = arena_new(f->memory, nest_statement);
  statement->parent = s->parent;
  for (int i = from; i < to; i++)
    list_push(f->memory, statement->actions, s->actions.items[i]);
  statement->location = list_last(statement->actions)->location;
  list_push(f->memory, f->nest->statements, statement);
}

static void split_stretch(former *f, const stretch *s) {
  table first_user = table_create(f->memory);
  LIST(int) starts = {0};
  for (int i = 0; i < s->actions.count; i++) {
    int first = first_partner(f, s, i, &first_user);
    while (starts.count > 0 && list_last(starts) > first)
      starts.count--;
    if (first == i)
      list_push(f->memory, starts, i);
  }
  for (int i = 0; i < starts.count; i++)
    add_statement(f, s, starts.items[i],
                  i + 1 < starts.count ? starts.items[i + 1] : s->actions.count);
}

void statements_form(loop_nest *nest) {
  arena *memory = nest->job->memory;
  former f = {.nest = nest, .ir = nest->ir, .memory = memory};
  f.stretch_of = table_create(memory);
  f.spill_of = table_create(memory);
  cut_into_stretches(&f, &nest->body, NULL);
  for (int i = f.stretches.count - 1; i >= 0; i--)
    spell_out_stretch(&f, f.stretches.items[i]);
  list_each (s, f.stretches)
    split_stretch(&f, *s);
  if (nest->statements.count > FINE_STATEMENTS) {
    nest->statements.count = 0;
    list_each (s, f.stretches)
      if ((*s)->actions.count > 0)
        add_statement(&f, *s, 0, (*s)->actions.count);
  }
  if (nest->statements.count > NEST_MAX_STATEMENTS)
    job_refuse_size(nest->job, "separate statements", NEST_MAX_STATEMENTS);
}
