/* The buffers between phases. The nest is cut into tiles in every dimension but the first, along
   which it slides, so a buffer holds only the last few rows of one tile and its borders. A stream
   of rank 1 has no rows, and is cut into tiles alone. Cells lie apart, so that rows are dense. */
#include "passes/streams/writer.h"

enum {
  /* Long enough rows keep the hardware's prefetching going, and borders few. */
  WIDEST_TILE = 8192,
  WIDEST_TILE_OF_ONE_ROW = 1024,
  NARROWEST_TILE = 128,
  MIDDLE_TILE = 16,
  MOST_BYTES = 1 << 20,
  ROW_MULTIPLE = 16, /* in items */
  RING_ALIGNMENT = 64
};

const ring *find_ring(const chain_writer *w, const stage *s, const body_cell *cell) {
  list_each (r, w->rings)
    if (r->stage == s && r->cell == cell)
      return r;
  return NULL;
}

static const offset_box *range_of(const chain_writer *w, const stage *s) {
  return &w->plan->phases.items[w->plan->stages[s->number].phase].range;
}

static int first_cut(const chain_writer *w) {
  return w->main->rank > 1;
}

/* Along a row it is rounded up, so that a phase's vectors start where cache lines do. */
int64_t border_of(const chain_writer *w, const offset_box *range, int d) {
  int64_t multiple = d == w->main->rank - 1 ? ROW_MULTIPLE : 1;
  return (range->hi[d] - range->lo[d] + multiple - 1) / multiple * multiple;
}

ir_expr *ring_address(const chain_writer *w, const ring *r, const position *where) {
  ir_context *ir = w->ir;
  ir_expr *address = r->address;
  if (first_cut(w))
    address = ir_add(
        ir, address,
        ir_mul(ir, ir_binary(ir, IR_REM, where->at[0], ir_number(ir, r->rows)), r->stride[0]));
  for (int d = first_cut(w); d < w->main->rank; d++) {
    const offset_box *range = range_of(w, r->stage);
    ir_expr *first = ir_offset(ir, w->origin.at[d], range->hi[d] - border_of(w, range, d));
    address = ir_add(ir, address, ir_mul(ir, ir_sub(ir, where->at[d], first), r->stride[d]));
  }
  return address;
}

/* An odd multiple, so that rows do not compete for the same places in the cache. */
static ir_expr *padded_row(ir_context *ir, ir_expr *width) {
  return ir_binary(ir, IR_OR, ir_round_up(ir, width, ROW_MULTIPLE), ir_number(ir, ROW_MULTIPLE));
}

/* Sets the strides, and the addresses from `memory` on. Returns the bytes that they take. */
static ir_expr *lay_out(chain_writer *w, ir_expr *memory) {
  ir_context *ir = w->ir;
  int last = w->main->rank - 1;
  ir_expr *bytes = ir_number(ir, 0);
  list_each (r, w->rings) {
    const offset_box *range = range_of(w, r->stage);
    ir_expr *size = ir_number(ir, ir_type_bytes(r->cell->type));
    for (int d = last; d >= first_cut(w); d--) {
      ir_expr *width = w->tile[d] ? ir_number(ir, w->tile[d]) : w->main->shape[d];
      width = ir_offset(ir, width, border_of(w, range, d));
      r->stride[d] = size;
      size = ir_mul(ir, size, d == last ? padded_row(ir, width) : width);
    }
    if (first_cut(w)) {
      r->stride[0] = size;
      size = ir_scale(ir, size, r->rows);
    }
    r->address = ir_add(ir, memory, bytes);
    bytes = ir_add(ir, bytes, ir_round_up(ir, size, RING_ALIGNMENT));
  }
  return bytes;
}

static void find_rings(chain_writer *w) {
  list_each (entry, w->plan->graph->stages) {
    const stage *s = *entry;
    const stage_plan *placed = &w->plan->stages[s->number];
    if (placed->place != PLACE_IN_PHASE || placed->phase == 0)
      continue;
    int64_t rows = range_of(w, s)->hi[0] - placed->oldest_row + 1;
    list_each (cell, s->step->body->cells)
      if (cell->after && cell->slot < s->port_count && placed->is_buffered[cell->slot])
        list_push(
            ir_arena(w->ir), w->rings,
            (ring){.stage = s, .cell = cell, .rows = rows, .alias_class = w->alias_classes++});
  }
}

/* Whether the borders alone are too wide for sizes to be worked out safely. */
static bool has_vast_borders(const chain_writer *w) {
  list_each (p, w->plan->phases) {
    int64_t volume = 1;
    for (int d = 0; d < w->main->rank && volume <= MOST_BYTES; d++)
      volume *= p->range.hi[d] - p->range.lo[d] + (d > 0 ? MIDDLE_TILE : 1);
    if (volume > MOST_BYTES)
      return true;
  }
  return false;
}

static bool choose_tiles(chain_writer *w, ir_expr *memory) {
  int last = w->main->rank - 1;
  for (int d = first_cut(w); d < last; d++)
    w->tile[d] = MIDDLE_TILE;
  w->tile[last] = last > 0 ? WIDEST_TILE : WIDEST_TILE_OF_ONE_ROW;
  while (w->tile[last] > NARROWEST_TILE && lay_out(w, memory)->integer > w->cache_bytes / 2)
    w->tile[last] /= 2;
  if (lay_out(w, memory)->integer > MOST_BYTES)
    return false;
  /* A tile must not cut a run of a reduction, nor change the order of runs or of a spool. */
  for (int d = 0; d <= last && (w->groups || w->by_rows || w->spools.count > 0); d++)
    w->tile[d] = last == 0 ? REDUCTION_RUN : 0;
  return true;
}

bool plan_rings(chain_writer *w) {
  ir_context *ir = w->ir;
  w->ring_bytes = ir_number(ir, 0);
  if (w->plan->phases.count < 2)
    return true;
  find_rings(w);
  w->ring_memory = ir_new_var(ir, "rings", ir_pointer(ir));
  ir_expr *memory = ir_use(ir, w->ring_memory);
  if (has_vast_borders(w) || !choose_tiles(w, memory)) {
    w->obstacle = "the rows between the calls would not fit in the cache";
    return false;
  }
  w->ring_bytes = lay_out(w, memory);
  return true;
}
