/* Register promotion. A location that a block reaches through one invariant address and no other
   is loaded before it, lives in a variable, and is stored after it. The block is a whole loop, or
   else one iteration of a vector loop that stores to the location several times. */
#include "passes/vector/lanes.h"

typedef struct {
  ir_expr *address;
  ir_type type;
  ir_access access;
  bool refused;
  bool shared;         /* the scheduler does not vouch that it is exclusive */
  bool always_touched; /* on every path, so that it can be loaded */
  bool loaded;
  int stores;
  ir_var *value;
  ir_var *dirty; /* whether it has been stored, unless that is certain */
} location;

typedef struct {
  vectoriser *v;
  const ir_block *body;
  block_facts facts;
  table by_address;
  LIST(location *) locations;
} promoter;

typedef enum {
  ON_EVERY_PATH,
  IN_BRANCH,
  IN_INNER_LOOP
} position;

static void note_access(promoter *p, ir_expr *address, ir_type type, ir_access access, bool stores,
                        position where) {
  location *found = table_get(&p->by_address, address);
  if (!found) {
    found = arena_new(p->v->memory, location);
    *found = (location){.address = address, .type = type, .access.alias_class = access.alias_class};
    found->refused = !facts_is_invariant(&p->facts, address);
    table_put(&p->by_address, address, found);
    list_push(p->v->memory, p->locations, found);
  }
  if (access.alias_class != found->access.alias_class)
    found->access.alias_class = 0;
  found->refused |= where == IN_INNER_LOOP || !ir_same_type(type, found->type);
  found->shared |= !access.exclusive;
  found->always_touched |= where == ON_EVERY_PATH;
  found->loaded |= !stores;
  found->stores += stores;
}

static position behind(position where, const ir_expr *guard) {
  return guard && where == ON_EVERY_PATH ? IN_BRANCH : where;
}

static void note_block(promoter *p, const ir_block *block, position where) {
  ir_expr_list parts = direct_parts(p->v->ir, block);
  list_each (each, parts) {
    ir_expr *part = *each;
    if (part->op == IR_LOAD)
      note_access(p, part->operands[0], part->type, part->access, false,
                  behind(where, part->guard));
    p->facts.has_effects |= part->op == IR_CALL && part->callee->effect == IR_EFFECT_READS;
  }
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

static promoter survey(vectoriser *v, const ir_block *body, block_facts facts) {
  promoter p = {.v = v, .body = body, .facts = facts, .by_address = table_create(v->memory)};
  note_block(&p, body, ON_EVERY_PATH);
  if (p.facts.leaves || p.facts.has_effects)
    p.locations.count = 0;
  return p;
}

/* Gives the location a variable if it can be loaded, or need not be. */
static bool promote(promoter *p, location *place) {
  bool certain = place->stores > 0 && stores_on_every_path(&p->facts, p->body, place->address);
  if (place->loaded && !place->always_touched && !(certain && !p->v->machine->exact_loads))
    return false;
  place->value = ir_new_var(p->v->ir, "kept", place->type);
  if (place->stores > 0 && !certain)
    place->dirty = ir_new_var(p->v->ir, "dirty", ir_bool());
  return true;
}

static location *promoted(const promoter *p, const ir_expr *address) {
  location *found = table_get(&p->by_address, address);
  return found && found->value ? found : NULL;
}

static void put_assignment(const ir_builder *at, const location *place, ir_expr *value,
                           ir_expr *guard) {
  ir_context *ir = at->ir;
  guard = guard && place->dirty ? put_named(at, "stores", guard) : guard;
  ir_put_assign(at, place->value,
                guard ? ir_select(ir, guard, value, ir_use(ir, place->value)) : value);
  if (place->dirty)
    ir_put_assign(at, place->dirty,
                  guard ? ir_or(ir, ir_use(ir, place->dirty), guard) : ir_truth(ir, true));
}

static ir_block replace_stores(promoter *p, ir_rewriter *loads, const ir_block *block) {
  ir_block result = {0};
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    ir_builder at = {p->v->ir, &result, statement->location};
    const location *place = statement->kind == IR_STORE ? promoted(p, statement->address) : NULL;
    if (place) {
      put_assignment(&at, place, ir_rewrite(loads, statement->value),
                     ir_rewrite(loads, statement->guard));
      continue;
    }
    ir_stmt *copy = put_rewritten(&at, loads, statement);
    copy->body = replace_stores(p, loads, &statement->body);
    copy->otherwise = replace_stores(p, loads, &statement->otherwise);
  }
  return result;
}

static ir_block with_variables(promoter *p) {
  ir_context *ir = p->v->ir;
  ir_rewriter loads = ir_rewriter_create(ir);
  ir_expr_list parts = ir_block_parts(ir, p->body);
  list_each (part, parts) {
    const location *place = (*part)->op == IR_LOAD ? promoted(p, (*part)->operands[0]) : NULL;
    if (place)
      table_put(&loads.done, *part, ir_use(ir, place->value));
  }
  return replace_stores(p, &loads, p->body);
}

static void put_loads(const promoter *p, const ir_builder *at) {
  ir_context *ir = at->ir;
  list_each (each, p->locations) {
    const location *place = *each;
    if (place->value)
      ir_put_assign(at, place->value,
                    place->loaded ? load_as(ir, place->type, place->address, place->access, NULL)
                                  : ir_undefined(ir, place->type));
    if (place->dirty)
      ir_put_assign(at, place->dirty, ir_truth(ir, false));
  }
}

static void put_stores(const promoter *p, const ir_builder *at) {
  list_each (each, p->locations) {
    const location *place = *each;
    if (place->value && place->stores > 0)
      put_store_as(at, place->address, ir_use(at->ir, place->value), place->access,
                   place->dirty ? ir_use(at->ir, place->dirty) : NULL);
  }
}

void promote_locations(vectoriser *v, const ir_builder *at, ir_stmt *loop) {
  promoter p = survey(v, &loop->body, facts_of_loop(v->ir, loop));
  /* A variable that carries a value from one iteration to the next would not be private. */
  bool in_lockstep = loop->plan.vector || loop->plan.copies > 1;
  bool any = false;
  list_each (place, p.locations)
    if (!(*place)->refused && !(*place)->shared && !((*place)->stores > 0 && in_lockstep))
      any |= promote(&p, *place);
  if (!any) {
    ir_append(at, loop);
    return;
  }
  ir_builder entered = put_when(at, ir_lt(v->ir, loop->lower, loop->upper));
  put_loads(&p, &entered);
  put_copy(&entered, loop)->body = with_variables(&p);
  put_stores(&p, &entered);
}

/* Whether no other address in the block reaches the location, in this iteration or another. */
static bool is_alone(promoter *p, ir_var *counter, const location *place) {
  variance lanes = variance_of(p->v->ir, counter, &(ir_block){0});
  list_each (each, p->locations) {
    const location *other = *each;
    if (other != place && may_alias(other->access, place->access) &&
        (other->refused || !are_separate_fields(p->v, &lanes, counter, place->address, place->type,
                                                other->address, other->type)))
      return false;
  }
  return true;
}

ir_block merge_stores(vectoriser *v, ir_var *counter, const ir_block *body) {
  promoter p = survey(v, body, facts_of_block(v->ir, body));
  bool any = false;
  list_each (each, p.locations) {
    location *place = *each;
    if (place->stores > 1 && !place->refused && (!place->shared || is_alone(&p, counter, place)))
      any |= promote(&p, place);
  }
  if (!any)
    return *body;
  ir_block result = {0};
  ir_builder at = {v->ir, &result, body->items[0]->location};
  put_loads(&p, &at);
  put_all(&at, with_variables(&p));
  put_stores(&p, &at);
  return result;
}
