/* Local arrays in the body of a vector loop. Each item becomes a row with a place for every lane,
   so that a subscript that is the same in all lanes reaches one whole vector. */
#include "passes/vector/lockstep.h"

enum {
  MAX_PRIVATE_BYTES = 32768
};

typedef struct {
  vectoriser *v;
  ir_expr *own;
  ir_expr *shared;
  ir_expr *lane;
  int lanes;
  int item_bytes; /* of every access so far; 0 before the first */
  bool mixed;
} spreader;

static ir_expr *spread_address(spreader *s, ir_expr *address, ir_type type) {
  ir_context *ir = s->v->ir;
  linear_sum sum = linear_of(&s->v->linear, address);
  if (sum.base != s->own)
    return address;
  int bytes = ir_type_bytes(type);
  s->mixed |= (s->item_bytes != 0 && s->item_bytes != bytes) || sum.constant % bytes != 0;
  list_each (term, sum.terms)
    s->mixed |= term->coefficient % bytes != 0;
  s->item_bytes = bytes;
  linear_sum place = linear_add(ir, (linear_sum){.base = s->shared}, s->lanes, sum);
  return linear_expr(ir, linear_add(ir, place, bytes, linear_of(&s->v->linear, s->lane)));
}

static ir_expr *spread_load(void *data, ir_expr *e) {
  spreader *s = data;
  if (e->op != IR_LOAD)
    return e;
  return load_as(s->v->ir, e->type, spread_address(s, e->operands[0], e->type), e->access,
                 e->guard);
}

static bool spread_storage(vectoriser *v, ir_block *body, ir_var *storage, ir_expr *lane,
                           int lanes) {
  ir_context *ir = v->ir;
  if (storage->storage_bytes > MAX_PRIVATE_BYTES / lanes)
    return false;
  ir_var *shared = ir_new_storage(ir, storage->name, storage->storage_bytes * lanes);
  spreader s = {v, ir_use(ir, storage), ir_use(ir, shared), lane, lanes, 0, false};
  ir_rewriter rewriter = ir_rewriter_create(ir);
  rewriter.visit = spread_load;
  rewriter.data = &s;
  *body = ir_rewrite_block(&rewriter, body);
  ir_block all = ir_all_stmts(ir, body);
  list_each (store, all)
    if ((*store)->kind == IR_STORE)
      (*store)->address = spread_address(&s, (*store)->address, (*store)->value->type);
  ir_expr_list parts = ir_block_parts(ir, body);
  list_each (part, parts)
    if (*part == s.own)
      return false;
  return !s.mixed;
}

bool privatise_storage(vectoriser *v, ir_block *body, ir_expr *lane, int lanes) {
  block_facts facts = facts_of_block(v->ir, body);
  list_each (var, facts.privates)
    if ((*var)->storage_bytes > 0 && !spread_storage(v, body, *var, lane, lanes))
      return false;
  return true;
}
