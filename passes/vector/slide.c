/* A vector as long as a cache line straddles two unless it is aligned, and then takes twice as long
   to load. So a stencil's neighbours along a row are shuffled out of the aligned vectors. */
#include "passes/vector/lockstep.h"

enum {
  NARROWEST_BITS = 32,
  /* Shuffles take their turns from arithmetic, so with more of that they cost more than loads. */
  MOST_OPERATIONS_A_LOAD = 4
};

static bool is_arithmetic(const ir_expr *e) {
  return e->operand_count > 0 && e->op != IR_LOAD && !linear_accepts(e->type);
}

static bool waits_for_loads(lockstep *l, const ir_block *block) {
  ir_expr_list parts = direct_parts(l->ir, block);
  int loads = 0;
  int operations = 0;
  list_each (part, parts) {
    if (!varies(&l->variance, *part))
      continue;
    loads += (*part)->op == IR_LOAD;
    operations += is_arithmetic(*part);
  }
  return operations < MOST_OPERATIONS_A_LOAD * loads;
}

void find_slides(lockstep *l, const ir_block *block) {
  l->scope->slides =
      l->v->isa->vector_bytes >= l->v->machine->line_bytes && waits_for_loads(l, block);
  list_each (store, *block)
    if ((*store)->kind == IR_STORE && varies(&l->variance, (*store)->address)) {
      linear_stem(&l->v->linear, (*store)->address, &l->scope->aligned_offset);
      return;
    }
}

/* Items, counted from a load's first, all of which its block reads. */
typedef struct {
  int64_t first;
  int64_t end;
  int64_t aligned; /* one that is thought to start a line, at or before `first` */
} window;

static window window_of(lockstep *l, const ir_expr *load, offset_list neighbours, int lanes) {
  window w = {0};
  for (int i = neighbours.count - 1; i >= 0; i--)
    if (neighbours.items[i] < w.first && w.first - neighbours.items[i] < lanes)
      w.first = neighbours.items[i];
  list_each (offset, neighbours)
    if (*offset > w.end && *offset - w.end < lanes)
      w.end = *offset;
  w.end += l->lanes;
  int64_t own;
  linear_stem(&l->v->linear, load->operands[0], &own);
  int64_t aligned = (l->scope->aligned_offset - own) / (load->type.bits / 8);
  w.aligned = w.first - ((w.first - aligned) & (lanes - 1));
  return w;
}

/* The start of the vector that an item is taken from: an aligned one, except at the ends. */
static int64_t source_of(window w, int64_t item, int lanes) {
  int64_t start = item - (item - w.aligned) % lanes;
  return start < w.first ? w.first : start + lanes > w.end ? w.end - lanes : start;
}

static ir_expr *slide_piece(lockstep *l, const ir_expr *load, window w, int first, int lanes) {
  if (first == w.first || first + lanes == w.end)
    return load_items(l, load, 0, first, lanes, NULL);
  lane_source *sources = arena_array(l->v->memory, lane_source, lanes);
  for (int lane = 0; lane < lanes; lane++) {
    int64_t start = source_of(w, first + lane, lanes);
    sources[lane] =
        (lane_source){load_items(l, load, 0, start, lanes, NULL), (int)(first + lane - start)};
  }
  return pick_lanes(l->ir, ir_with_lanes(load->type, lanes), sources);
}

ir_expr *try_sliding(lockstep *l, const ir_expr *load, offset_list neighbours) {
  ir_type type = ir_with_lanes(load->type, l->lanes);
  int lanes = piece_lanes(l->v, type);
  if (!l->scope->slides || load->type.bits < NARROWEST_BITS ||
      lanes * ir_type_bytes(load->type) < l->v->machine->line_bytes)
    return NULL;
  window w = window_of(l, load, neighbours, lanes);
  if (w.end - w.first == l->lanes)
    return NULL;
  l->slid = true;
  ir_expr **pieces = arena_array(l->v->memory, ir_expr *, l->lanes / lanes);
  for (int first = 0; first < l->lanes; first += lanes)
    pieces[first / lanes] = slide_piece(l, load, w, first, lanes);
  return join(l->ir, type, l->lanes / lanes, pieces);
}
