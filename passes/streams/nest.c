/* Writes the loops of a planned chain. Each innermost loop is planned as a vector loop: elements do
   not depend on each other, and the guard has ruled out overlap. */
#include "passes/streams/shares.h"
#include "passes/vector/vector.h"

enum {
  /* The elements of a row that one phase does before the next takes its turn. With
     little arithmetic, memory sets the pace, and shorter turns keep it busy. */
  STRETCH = 512,
  LIGHT_STRETCH = 128,
  MOST_LIGHT_COST = 20
};

/* The positions from `lo` up to `hi`. */
typedef struct {
  position lo;
  position hi;
} area;

static area domain_of(ir_context *ir, const stage *s) {
  area domain = {0};
  for (int d = 0; d < s->rank; d++) {
    domain.lo.at[d] = s->before[d];
    domain.hi.at[d] = ir_sub(ir, s->shape[d], s->after[d]);
  }
  return domain;
}

static area area_to_run(const chain_writer *w) {
  area a = domain_of(w->ir, w->main);
  if (w->rows[0]) {
    a.lo.at[0] = w->rows[0];
    a.hi.at[0] = w->rows[1];
  }
  return a;
}

/* Opens a loop, and goes on writing inside it. Returns its counter. */
static ir_expr *open_loop(chain_writer *w, const char *name, ir_expr *lo, ir_expr *hi, int64_t step,
                          bool is_vector) {
  ir_stmt *loop = ir_put_for(&w->at, name, lo, hi);
  loop->step = step;
  loop->plan.vector = is_vector;
  w->at = ir_build_body(&w->at, loop);
  return ir_use(w->ir, loop->var);
}

/* The same for a loop whose iterations threads could share, if it `is_independent`. */
static ir_expr *open_outer_loop(chain_writer *w, bool is_independent, const char *name, ir_expr *lo,
                                ir_expr *hi, int64_t step, bool is_vector) {
  const ir_block *block = w->at.block;
  ir_expr *counter = open_loop(w, name, lo, hi, step, is_vector);
  if (is_independent)
    list_push(ir_arena(w->ir), w->independent_loops, list_last(*block));
  return counter;
}

/* Whether no loop is open yet. A loop along a row is only shared if it is the outermost. */
static bool is_outermost(const chain_writer *w) {
  return w->at.block == &w->nest->body;
}

static void open_if(chain_writer *w, ir_expr *condition) {
  w->at = ir_build_body(&w->at, ir_put_if(&w->at, condition));
}

/* ---- Rows */

static void write_run(chain_writer *w, position where, ir_expr *lo, ir_expr *hi) {
  ir_context *ir = w->ir;
  ir_builder outer = w->at;
  ir_expr **column = &where.at[w->main->rank - 1];
  ir_expr *whole = ir_binary(ir, IR_AND, ir_sub(ir, hi, lo), ir_number(ir, -REDUCTION_LANES));
  ir_expr *rest = ir_add(ir, lo, whole);
  start_run(w);

  open_if(w, ir_lt(ir, lo, rest));
  ir_builder with_lanes = w->at;
  start_lanes(w);
  ir_expr *group = open_loop(w, "group", lo, rest, REDUCTION_LANES, false);
  ir_expr *lane = open_loop(w, "lane", ir_number(ir, 0), ir_number(ir, REDUCTION_LANES), 1, true);
  *column = ir_add(ir, group, lane);
  write_phase(w, 0, &where, (contribution){.lane = lane});
  w->at = with_lanes;
  fold_lanes(w);

  w->at = outer;
  *column = open_loop(w, "column", rest, hi, 1, false);
  write_phase(w, 0, &where, (contribution){.in_order = true});
  w->at = outer;
  *column = lo;
  finish_run(w, &where);
}

/* Whether the rows are long, and all that they store to arrays is more than the cache will keep. */
static ir_expr *outgrows_cache(const chain_writer *w, ir_expr *lo, ir_expr *hi) {
  ir_context *ir = w->ir;
  if (!w->bypass_bytes || w->plan->phases.count > 1 || w->spools.count > 0 || w->stores.count > 0)
    return NULL;
  int64_t bytes = 0, widest = 0;
  list_each (s, w->plan->graph->stages)
    for (const stage_port *port = (*s)->ports; port < (*s)->ports + (*s)->port_count; port++) {
      if (port->role == STREAM_INOUT)
        return NULL;
      int64_t own = port->role == STREAM_OUT && port->memory ? flow_element_bytes(port->memory) : 0;
      bytes += own;
      widest = own > widest ? own : widest;
    }
  ir_expr *total = ir_number(ir, bytes);
  for (int d = 0; d < w->main->rank; d++)
    total = ir_mul(ir, total, w->main->shape[d]);
  ir_expr *outgrows = ir_and(ir, ir_le(ir, ir_number(ir, w->bypass_bytes), total),
                             vector_row_may_bypass(ir, ir_scale(ir, ir_sub(ir, hi, lo), widest)));
  return ir_is_constant(outgrows, 0) ? NULL : outgrows;
}

static void write_columns(chain_writer *w, int number, position where, ir_expr *lo, ir_expr *hi) {
  ir_builder outer = w->at;
  where.at[w->main->rank - 1] = open_outer_loop(w, is_outermost(w), "column", lo, hi, 1, true);
  list_last(*outer.block)->guard = w->bypasses = outgrows_cache(w, lo, hi);
  write_phase(w, number, &where, (contribution){0});
  w->at = outer;
}

static void write_row(chain_writer *w, int number, position where, ir_expr *lo, ir_expr *hi) {
  ir_builder outer = w->at;
  if (number == 0)
    start_totals(w, true);
  if (number == 0 && (w->groups || w->spools.count > 0)) {
    ir_expr *start = w->stretch_start =
        open_outer_loop(w, is_outermost(w), "run", lo, hi, w->stretch, false);
    ir_expr *end = ir_min(w->ir, ir_offset(w->ir, start, w->stretch), hi);
    if (w->groups)
      write_run(w, where, start, end);
    else
      write_columns(w, 0, where, start, end);
    drain_spools(w, &where, end);
  } else {
    write_columns(w, number, where, lo, hi);
  }
  w->at = outer;
  if (number == 0)
    finish_totals(w, true, &where);
}

/* Runs a phase on an area, whose dimensions before `first` are those of `where`. */
static void write_area(chain_writer *w, int number, position where, const area *a, int first) {
  ir_builder outer = w->at;
  int last = w->main->rank - 1;
  for (int d = first; d < last; d++)
    where.at[d] =
        open_outer_loop(w, w->plan->phases.count == 1, "row", a->lo.at[d], a->hi.at[d], 1, false);
  write_row(w, number, where, a->lo.at[last], a->hi.at[last]);
  w->at = outer;
}

/* ---- One phase */

static bool is_one_row(const chain_writer *w) {
  bool one_row = !w->groups && !w->by_rows;
  list_each (c, w->collectors)
    one_row &= c->stage->ports[c->port].role == STREAM_MOUT;
  list_each (s, w->plan->graph->stages)
    if (w->plan->stages[(*s)->number].place != PLACE_NOWHERE)
      one_row &= (*s)->is_linear;
  return one_row;
}

static void write_single_phase(chain_writer *w) {
  ir_context *ir = w->ir;
  area domain = area_to_run(w);
  if (!is_one_row(w)) {
    write_area(w, 0, domain.lo, &domain, 0);
    return;
  }
  ir_expr *lo = domain.lo.at[0], *hi = domain.hi.at[0];
  for (int d = 1; d < w->main->rank; d++) {
    lo = ir_mul(ir, lo, w->main->shape[d]);
    hi = ir_mul(ir, hi, w->main->shape[d]);
  }
  write_row(w, 0, domain_of(ir, w->main).lo, lo, hi);
}

/* ---- Several phases */

/* Where a phase is needed for a tile, and defined. */
static area area_of_phase(const chain_writer *w, int number, const area *tile) {
  if (number == 0)
    return *tile;
  ir_context *ir = w->ir;
  const phase *p = &w->plan->phases.items[number];
  area a = domain_of(ir, p->founder);
  for (int d = 0; d < w->main->rank; d++) {
    a.lo.at[d] = ir_max(ir, ir_offset(ir, tile->lo.at[d], p->range.lo[d]), a.lo.at[d]);
    a.hi.at[d] = ir_min(ir, ir_offset(ir, tile->hi.at[d], p->range.hi[d]), a.hi.at[d]);
  }
  return a;
}

/* Opens a loop along dimension `d` of the tile, which starts early enough for every phase. */
static ir_expr *open_sweep(chain_writer *w, const char *name, const area *tile, int d,
                           int64_t step) {
  int64_t lead = 0;
  list_each (p, w->plan->phases)
    if (border_of(w, &p->range, d) > lead)
      lead = border_of(w, &p->range, d);
  return open_loop(w, name, ir_offset(w->ir, tile->lo.at[d], -lead), tile->hi.at[d], step, false);
}

static bool is_light(const chain_writer *w) {
  int cost = 0;
  list_each (s, w->plan->graph->stages)
    cost += (*s)->step->body ? (*s)->step->body->cost : 0;
  return cost <= MOST_LIGHT_COST;
}

/* In each turn, each phase does the furthest row that the main phase's row needs of it. Where they
   may, the phases take turns along the row too: then memory is read and written at the same time,
   rather than by turns. */
static void slide_down(chain_writer *w, const area *tile) {
  ir_context *ir = w->ir;
  int64_t length = is_light(w) ? LIGHT_STRETCH : STRETCH;
  bool in_stretches = w->main->rank == 2 && w->tile[1] > length;
  ir_expr *turn = open_sweep(w, "row", tile, 0, 1);
  ir_expr *stretch = in_stretches ? open_sweep(w, "stretch", tile, 1, length) : NULL;
  ir_builder outer = w->at;
  for (int number = w->plan->phases.count; number-- > 0;) {
    const offset_box *range = &w->plan->phases.items[number].range;
    area a = area_of_phase(w, number, tile);
    if (stretch) {
      a.lo.at[1] = ir_max(ir, ir_offset(ir, stretch, range->hi[1]), a.lo.at[1]);
      a.hi.at[1] = ir_min(ir, ir_offset(ir, stretch, range->hi[1] + length), a.hi.at[1]);
    }
    position where = {{ir_offset(ir, turn, range->hi[0])}};
    open_if(w, ir_and(ir, ir_le(ir, a.lo.at[0], where.at[0]), ir_lt(ir, where.at[0], a.hi.at[0])));
    write_area(w, number, where, &a, 1);
    w->at = outer;
  }
}

static void write_tiles(chain_writer *w) {
  ir_context *ir = w->ir;
  area tile = area_to_run(w);
  for (int d = 0; d < w->main->rank; d++) {
    if (!w->tile[d])
      continue;
    tile.lo.at[d] =
        open_outer_loop(w, true, "tile", tile.lo.at[d], tile.hi.at[d], w->tile[d], false);
    tile.hi.at[d] = ir_min(ir, ir_offset(ir, tile.lo.at[d], w->tile[d]), tile.hi.at[d]);
  }
  w->origin = tile.lo;
  if (w->main->rank > 1) {
    slide_down(w, &tile);
    return;
  }
  for (int number = w->plan->phases.count; number-- > 0;) {
    area a = area_of_phase(w, number, &tile);
    write_area(w, number, a.lo, &a, 0);
  }
}

void write_nest(chain_writer *w) {
  ir_builder outer = w->at;
  start_totals(w, false);
  if (w->plan->phases.count == 1)
    write_single_phase(w);
  else
    write_tiles(w);
  w->at = outer;
  finish_totals(w, false, NULL);
}
