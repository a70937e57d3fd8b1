/* Chooses the loops whose stores go past the cache, so that their lines are not read first. That
   only pays for a few streams of whole lines: the CPU has few buffers to gather them in, and each
   line that a row fills in part costs as much as the next hundred gain. */
#include "passes/vector/lanes.h"

enum {
  MOST_STREAMS = 2,
  LEAST_ROW_BYTES = 16384
};

ir_expr *vector_row_may_bypass(ir_context *ir, ir_expr *bytes) {
  return ir_le(ir, ir_number(ir, LEAST_ROW_BYTES), bytes);
}

static bool fills_lines(vectoriser *v, variance *lanes, ir_var *counter, const ir_stmt *store,
                        int item_bytes) {
  int64_t stride;
  ir_type type = store->value->type;
  return !store->guard && has_vector_form(type) && ir_type_bytes(type) == item_bytes &&
         constant_stride(v, lanes, counter, store->address, &stride) && stride == item_bytes;
}

/* Empty unless all the stores of the body can go past the cache. */
static ir_expr_list find_streams(vectoriser *v, ir_var *counter, const ir_block *body,
                                 int item_bytes) {
  variance lanes = variance_of(v->ir, counter, body);
  block_facts facts = facts_of_block(v->ir, body);
  ir_expr_list found = {0}, none = {0};
  int stores = 0;
  ir_block all = ir_all_stmts(v->ir, body);
  list_each (each, all)
    stores += (*each)->kind == IR_STORE;
  list_each (each, *body)
    if ((*each)->kind == IR_STORE && fills_lines(v, &lanes, counter, *each, item_bytes) &&
        facts_is_invariant(&facts, (*each)->address))
      list_push(v->memory, found, (*each)->address);
  return found.count == stores && stores <= MOST_STREAMS && !facts.has_loops ? found : none;
}

static ir_expr *low_bits(ir_context *ir, ir_expr *bytes, int64_t multiple) {
  return ir_binary(ir, IR_AND, bytes, ir_number(ir, multiple - 1));
}

bool find_bypass(vectoriser *v, const ir_stmt *loop, const ir_block *body, int lanes, ir_expr *from,
                 ir_expr *to, bypass *found) {
  ir_context *ir = v->ir;
  int item_bytes = v->isa->vector_bytes / lanes;
  if (!loop->guard || ir_is_constant(loop->guard, 0) || v->is_fallback)
    return false;
  ir_expr_list streams = find_streams(v, loop->var, body, item_bytes);
  if (streams.count == 0)
    return false;
  int64_t line = v->machine->line_bytes;
  ir_expr *zero = ir_number(ir, 0), *first = NULL;
  found->wanted = ir_and(ir, loop->guard,
                         vector_row_may_bypass(ir, ir_scale(ir, ir_sub(ir, to, from), item_bytes)));
  list_each (stream, streams) {
    ir_expr *start = ir_convert(ir, ir_index(), ir_substitute(ir, *stream, loop->var, from));
    ir_expr *astray =
        first ? low_bits(ir, ir_sub(ir, start, first), line) : low_bits(ir, start, item_bytes);
    found->wanted = ir_and(ir, found->wanted, ir_eq(ir, astray, zero));
    first = first ? first : start;
  }
  found->head = ir_binary(ir, IR_FLOOR_DIV, low_bits(ir, ir_unary(ir, IR_NEG, first), line),
                          ir_number(ir, item_bytes));
  found->lanes = (int)(line / item_bytes);
  return !ir_is_constant(found->wanted, 0);
}

void mark_bypassing_stores(vectoriser *v, const ir_block *widened) {
  list_each (each, *widened)
    if ((*each)->kind == IR_STORE && !(*each)->guard &&
        ir_type_bytes((*each)->value->type) == v->machine->line_bytes)
      (*each)->access.bypasses_cache = true;
}
