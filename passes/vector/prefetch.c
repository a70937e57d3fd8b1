/* Chooses what a vector loop prefetches. The CPU follows a stream only within a page, and only
   after it has missed a few times, so it serves the short rows of a tile badly. Each stream is
   fetched a row ahead, or a fixed distance ahead if its rows are long. */
#include "passes/vector/lanes.h"

#include <stdlib.h>

enum {
  MAX_STREAMS = 48,
  /* A row of each of more would not stay in the first cache until it is used. */
  MANY_STREAMS = 16,
  LONGEST_SHORT_ROW = 8192, /* in bytes */
  DISTANCE = 2048,
  /* Accesses that are closer together belong to one stream. */
  NEAR = 1024,
};

typedef struct {
  vectoriser *v;
  const ir_stmt *loop;
  variance lanes;
  block_facts facts;
  ir_rewriter spelled; /* writes out the variables that the outer loop's body assigns */
  prefetch_list found;
} stream_finder;

static void note_access(stream_finder *f, ir_expr *address) {
  vectoriser *v = f->v;
  int64_t stride;
  if (!constant_stride(v, &f->lanes, f->loop->var, address, &stride) || stride <= 0 ||
      stride > v->machine->line_bytes || !facts_is_invariant(&f->facts, address))
    return;
  ir_expr *spelled = ir_rewrite(&f->spelled, address);
  const ir_expr *base = linear_of(&v->linear, spelled).base;
  int64_t offset;
  ir_expr *stem = linear_stem(&v->linear, spelled, &offset);
  if (base && base->op == IR_VARIABLE && base->var->storage_bytes > 0)
    return;
  list_each (known, f->found)
    if (known->stem == stem && llabs(known->offset - offset) < NEAR)
      return;
  list_push(v->memory, f->found,
            (prefetch){.address = address, .stem = stem, .offset = offset, .stride = stride});
}

static void note_block(stream_finder *f, const ir_block *block, bool in_branch) {
  ir_expr_list parts = direct_parts(f->v->ir, block);
  list_each (load, parts)
    if ((*load)->op == IR_LOAD && !(in_branch && could_fault(f->v->ir, (*load)->operands[0])))
      note_access(f, (*load)->operands[0]);
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    if (statement->kind == IR_STORE && !(in_branch && could_fault(f->v->ir, statement->address)))
      note_access(f, statement->address);
    if (statement->kind == IR_IF)
      note_block(f, &statement->body, true);
  }
}

/* Binds each variable that is assigned once, before the loop, and can be computed again safely. */
static void spell_out(stream_finder *f, const ir_stmt *outer) {
  ir_context *ir = f->v->ir;
  ir_block all = ir_all_stmts(ir, &outer->body);
  table last = table_create(f->v->memory);
  list_each (each, all)
    if ((*each)->var)
      table_put(&last, (*each)->var, table_get(&last, (*each)->var) ? outer : *each);
  list_each (each, all) {
    const ir_stmt *statement = *each;
    if (statement->kind == IR_ASSIGN && table_get(&last, statement->var) == statement &&
        !facts_is_private(&f->facts, statement->var))
      ir_rewriter_bind(&f->spelled, statement->var, ir_rewrite(&f->spelled, statement->value));
  }
}

/* Whether the address moves on with the outer loop, rather than staying or going round a ring, and
   can be computed for an iteration that may never come. */
static bool moves_on(ir_context *ir, ir_expr *stem, ir_var *counter) {
  ir_expr_list parts = ir_parts(ir, stem);
  list_each (each, parts) {
    ir_expr *part = *each;
    bool wraps = part->op == IR_REM || part->op == IR_AND || part->op == IR_FLOOR_DIV;
    if (wraps && ir_mentions(part, counter))
      return false;
  }
  return ir_mentions(stem, counter) && !could_fault(ir, stem);
}

/* How far the next row of the stream is; null if that row need not be fetched. */
static ir_expr *next_row(stream_finder *f, const ir_stmt *outer, const prefetch *stream) {
  ir_context *ir = f->v->ir;
  if (!moves_on(ir, stream->stem, outer->var))
    return NULL;
  ir_expr *later = ir_offset(ir, ir_use(ir, outer->var), outer->step);
  int64_t offset;
  ir_expr *next =
      linear_stem(&f->v->linear, ir_substitute(ir, stream->stem, outer->var, later), &offset);
  list_each (other, f->found)
    if (other->stem == next && llabs(other->offset - stream->offset - offset) < NEAR)
      return NULL;
  linear_sum step =
      linear_add(ir, linear_of(&f->v->linear, next), -1, linear_of(&f->v->linear, stream->stem));
  if (step.base != linear_of(&f->v->linear, stream->stem).base)
    return NULL;
  step.base = NULL;
  step.constant += offset;
  return linear_expr(ir, step);
}

/* All that is known of an array's size is how far into it the row ends. */
static ir_expr *is_in_large_array(stream_finder *f, const prefetch *stream, ir_expr *to) {
  vectoriser *v = f->v;
  linear_sum end = linear_of(&v->linear, ir_substitute(v->ir, stream->stem, f->loop->var, to));
  end.base = NULL;
  return ir_lt(v->ir, ir_number(v->ir, v->machine->l2_bytes / 2), linear_expr(v->ir, end));
}

prefetch_list find_prefetches(vectoriser *v, const ir_stmt *loop, const ir_block *body,
                              ir_expr *from, ir_expr *to) {
  ir_context *ir = v->ir;
  stream_finder f = {.v = v,
                     .loop = loop,
                     .lanes = variance_of(ir, loop->var, body),
                     .facts = facts_of_block(ir, body),
                     .spelled = ir_rewriter_create(ir)};
  prefetch_list chosen = {0};
  const ir_stmt *outer = v->outer_loop;
  if (f.facts.has_loops || v->is_fallback || v->machine->line_bytes == 0)
    return chosen;
  if (outer)
    spell_out(&f, outer);
  note_block(&f, body, false);

  list_each (stream, f.found) {
    ir_expr *row = outer ? next_row(&f, outer, stream) : ir_number(ir, DISTANCE);
    if (!row || chosen.count == MAX_STREAMS)
      continue;
    ir_expr *is_short =
        ir_le(ir, ir_sub(ir, to, from), ir_number(ir, LONGEST_SHORT_ROW / stream->stride));
    stream->ahead = ir_select(ir, is_short, row, ir_number(ir, DISTANCE));
    stream->wanted = is_in_large_array(&f, stream, to);

    list_push(v->memory, chosen, *stream);
  }
  if (chosen.count > MANY_STREAMS)
    list_each (stream, chosen)
      stream->ahead = ir_number(ir, v->machine->l1_bytes / 2 / chosen.count);
  return chosen;
}

void put_prefetches(vectoriser *v, const ir_builder *at, prefetch_list streams, ir_var *counter,
                    ir_expr *first, int lanes) {
  ir_context *ir = v->ir;
  list_each (stream, streams) {
    ir_expr *address =
        ir_add(ir, ir_substitute(ir, stream->address, counter, first), stream->ahead);
    int64_t bytes = lanes * stream->stride;
    for (int64_t done = 0; done < bytes; done += v->machine->line_bytes) {
      ir_expr *line = linear_normal(&v->linear, ir_offset(ir, address, done));
      ir_put_eval(at,
                  ir_call(ir, ir_void(), ir_callee_of_builtin(ir, IR_BUILTIN_PREFETCH), 1, &line));
    }
  }
}
