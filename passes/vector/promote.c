/* Register promotion. A location that a loop reaches through one invariant address and no other
   is loaded before the loop, lives in a variable, and is stored after it. */
#include "passes/vector/stages.h"

typedef struct {
  ir_expr *address;
  ir_type type;
  ir_access access;
  bool refused;
  bool always_touched; /* by every iteration, so that it can be loaded */
  bool stored;
  bool always_stored;
  ir_var *value;
  ir_var *dirty; /* whether it has been stored, unless that is certain */
} location;

typedef struct {
  vectoriser *v;
  block_facts facts;
  table by_address;
  LIST(location *) locations;
} promoter;

typedef enum {
  IN_EVERY_ITERATION,
  IN_BRANCH,
  IN_INNER_LOOP
} position;

static void note_access(promoter *p, ir_expr *address, ir_type type, ir_access access, bool stores,
                        position where) {
  if (!facts_is_invariant(&p->facts, address))
    return;
  location *found = table_get(&p->by_address, address);
  if (!found) {
    found = arena_new(p->v->memory, location);
    *found = (location){.address = address, .type = type, .access.alias_class = access.alias_class};
    table_put(&p->by_address, address, found);
    list_push(p->v->memory, p->locations, found);
  }
  found->refused |= !access.exclusive || where == IN_INNER_LOOP || !ir_same_type(type, found->type);
  found->always_touched |= where == IN_EVERY_ITERATION;
  found->stored |= stores;
  found->always_stored |= stores && where == IN_EVERY_ITERATION;
}

static position behind(position where, const ir_expr *guard) {
  return guard && where == IN_EVERY_ITERATION ? IN_BRANCH : where;
}

static void note_block(promoter *p, const ir_block *block, position where) {
  ir_expr_list parts = direct_parts(p->v->ir, block);
  list_each (part, parts)
    if ((*part)->op == IR_LOAD)
      note_access(p, (*part)->operands[0], (*part)->type, (*part)->access, false,
                  behind(where, (*part)->guard));
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    if (statement->kind == IR_STORE)
      note_access(p, statement->address, statement->value->type, statement->access, true,
                  behind(where, statement->guard));
    position inner = statement->kind == IR_IF ? behind(where, statement->value) : IN_INNER_LOOP;
    note_block(p, &statement->body, inner);
    note_block(p, &statement->otherwise, inner);
  }
}

static location *promoted(const promoter *p, const ir_expr *address) {
  location *found = table_get(&p->by_address, address);
  return found && found->value ? found : NULL;
}

/* A copy of the block that uses the variables. */
static ir_block replace_stores(promoter *p, ir_rewriter *loads, const ir_block *block) {
  ir_context *ir = p->v->ir;
  ir_block result = {0};
  list_each (each, *block) {
    ir_builder at = {ir, &result, (*each)->location};
    location *place = (*each)->kind == IR_STORE ? promoted(p, (*each)->address) : NULL;
    ir_stmt *statement = put_rewritten(&at, loads, *each);
    statement->body = replace_stores(p, loads, &(*each)->body);
    statement->otherwise = replace_stores(p, loads, &(*each)->otherwise);
    if (!place)
      continue;
    result.count--;
    ir_expr *guard = statement->guard ? ir_put_let(&at, "stores", statement->guard) : NULL;
    ir_expr *old = ir_use(ir, place->value);
    ir_put_assign(&at, place->value,
                  guard ? ir_select(ir, guard, statement->value, old) : statement->value);
    if (place->dirty)
      ir_put_assign(&at, place->dirty,
                    guard ? ir_or(ir, ir_use(ir, place->dirty), guard) : ir_truth(ir, true));
  }
  return result;
}

static void put_first_load(const ir_builder *at, location *place) {
  ir_context *ir = at->ir;
  ir_expr model = *ir_load(ir, place->type, place->address);
  model.access = place->access;
  ir_put_assign(at, place->value, ir_make(ir, &model));
  if (place->stored && !place->always_stored) {
    place->dirty = ir_new_var(ir, "dirty", ir_bool());
    ir_put_assign(at, place->dirty, ir_truth(ir, false));
  }
}

static void put_last_store(const ir_builder *at, const location *place) {
  ir_stmt *store = ir_put_store(at, place->address, ir_use(at->ir, place->value));
  store->access = place->access;
  store->guard = place->dirty ? ir_use(at->ir, place->dirty) : NULL;
}

/* Gives a variable to each location that can have one, and returns whether any can. */
static bool choose_locations(promoter *p, const ir_stmt *loop) {
  /* A variable that carries a value from one iteration to the next would not be private. */
  bool in_lockstep = loop->plan.vector || loop->plan.copies > 1;
  bool any = false;
  list_each (each, p->locations) {
    location *place = *each;
    if (place->refused || !place->always_touched || (place->stored && in_lockstep))
      continue;
    place->value = ir_new_var(p->v->ir, "kept", place->type);
    any = true;
  }
  return any;
}

void promote_locations(vectoriser *v, const ir_builder *at, ir_stmt *loop) {
  ir_context *ir = v->ir;
  promoter p = {.v = v, .facts = facts_of_loop(ir, loop), .by_address = table_create(v->memory)};
  if (!p.facts.leaves && !p.facts.has_effects)
    note_block(&p, &loop->body, IN_EVERY_ITERATION);
  if (!choose_locations(&p, loop)) {
    ir_append(at, loop);
    return;
  }

  ir_rewriter loads = ir_rewriter_create(ir);
  ir_expr_list parts = ir_block_parts(ir, &loop->body);
  list_each (part, parts) {
    location *place = (*part)->op == IR_LOAD ? promoted(&p, (*part)->operands[0]) : NULL;
    if (place)
      table_put(&loads.done, *part, ir_use(ir, place->value));
  }

  ir_builder entered = put_when(at, ir_lt(ir, loop->lower, loop->upper));
  list_each (place, p.locations)
    if ((*place)->value)
      put_first_load(&entered, *place);
  put_copy(&entered, loop)->body = replace_stores(&p, &loads, &loop->body);
  list_each (place, p.locations)
    if ((*place)->value && (*place)->stored)
      put_last_store(&entered, *place);
}
