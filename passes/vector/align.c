/* Chooses the access that a vector loop is aligned to. A misaligned vector as long as a cache line
   always touches two. Stores suffer more from that than loads, and arrays from one allocator are
   often aligned alike. */
#include "passes/vector/lanes.h"

typedef struct {
  vectoriser *v;
  ir_var *counter;
  variance lanes;
  block_facts facts;
  int item_bytes;
} aligner;

static bool can_align(aligner *a, ir_expr *address, ir_type type) {
  int64_t stride;
  if (!has_vector_form(type) || ir_type_bytes(type) != a->item_bytes ||
      !constant_stride(a->v, &a->lanes, a->counter, address, &stride) || stride != a->item_bytes)
    return false;
  return facts_is_invariant(&a->facts, address);
}

static ir_expr *main_address(aligner *a, const ir_block *body) {
  list_each (store, *body)
    if ((*store)->kind == IR_STORE && can_align(a, (*store)->address, (*store)->value->type))
      return (*store)->address;
  ir_expr_list parts = direct_parts(a->v->ir, body);
  list_each (load, parts)
    if ((*load)->op == IR_LOAD && can_align(a, (*load)->operands[0], (*load)->type))
      return (*load)->operands[0];
  return NULL;
}

ir_expr *iterations_to_alignment(vectoriser *v, ir_var *counter, const ir_block *body,
                                 ir_expr *from, int lanes) {
  ir_context *ir = v->ir;
  aligner a = {v, counter, variance_of(ir, counter, body), facts_of_block(ir, body),
               v->isa->vector_bytes / lanes};
  ir_expr *address = a.facts.has_loops ? NULL : main_address(&a, body);
  if (!address)
    return NULL;
  ir_expr *first = ir_convert(ir, ir_index(), ir_substitute(ir, address, counter, from));
  ir_expr *bytes =
      ir_binary(ir, IR_AND, ir_unary(ir, IR_NEG, first), ir_number(ir, v->isa->vector_bytes - 1));
  return ir_binary(ir, IR_FLOOR_DIV, bytes, ir_number(ir, a.item_bytes));
}
