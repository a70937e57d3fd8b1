/* Loads in lockstep. By how the lanes' addresses lie, a load is one item for all lanes, one vector,
   shuffled out of the vectors that span it, a column of transposed rows, or an item a lane. */
#include "passes/vector/lockstep.h"

#include <stdlib.h>

int width_index(int bits) {
  return __builtin_ctz((unsigned)bits / 8);
}

ir_expr *lane_address(lockstep *l, ir_expr *address, int lane) {
  return linear_normal(&l->v->linear, lane_of(l, address, lane));
}

int64_t *lane_offsets(lockstep *l, ir_expr *address, ir_type type) {
  int64_t size = type.bits / 8;
  int64_t stride;
  bool even = constant_stride(l->v, &l->variance, l->counter, address, &stride);
  if (!even && !l->periodic)
    return NULL;
  int64_t *offsets = arena_array(l->v->memory, int64_t, l->lanes);
  for (int lane = 1; lane < l->lanes; lane++) {
    int64_t bytes = even ? stride * lane : 0;
    if (!even &&
        !linear_distance(&l->v->linear, lane_of(l, address, 0), lane_of(l, address, lane), &bytes))
      return NULL;
    if (bytes % size != 0 || bytes / lane > INT32_MAX || bytes / lane < INT32_MIN)
      return NULL;
    offsets[lane] = bytes / size;
  }
  return offsets;
}

static bool steps_by(const lockstep *l, const int64_t *offsets, int64_t stride) {
  for (int lane = 0; lane < l->lanes; lane++)
    if (offsets[lane] != lane * stride)
      return false;
  return true;
}

bool is_consecutive(const lockstep *l, const int64_t *offsets) {
  return offsets && steps_by(l, offsets, 1);
}

static int64_t longest_step(const lockstep *l, const int64_t *offsets) {
  int64_t longest = 0;
  for (int lane = 1; lane < l->lanes; lane++)
    if (llabs(offsets[lane] - offsets[lane - 1]) > longest)
      longest = llabs(offsets[lane] - offsets[lane - 1]);
  return longest;
}

static int lanes_in_piece(const lockstep *l, ir_type type) {
  return piece_lanes(l->v, ir_with_lanes(type, l->lanes));
}

bool suits_shuffles(const lockstep *l, const int64_t *offsets, ir_type type, int members) {
  if (!offsets)
    return false;
  int64_t step = longest_step(l, offsets);
  if (type.bits < l->v->isa->shuffled_lane_bits)
    return step == 2 || (step == 1 && type.bits > 8);
  int lanes = lanes_in_piece(l, type);
  return step <= 2 || (step <= MAX_SHUFFLED_STRIDE && step <= (members > 1 ? lanes : lanes / 2));
}

int run_to_transpose(const lockstep *l, const int64_t *offsets, ir_type type, int available) {
  int size = type.bits / 8;
  int run = transposed_run(l->v, size);
  while (run > available || run > lanes_in_piece(l, type))
    run /= 2;
  if (run * size < 8)
    return 0;
  if (!suits_shuffles(l, offsets, type, available))
    return run;
  /* The widest units take any lanes from two vectors in one step. */
  int64_t shuffled = l->v->isa->vector_bytes >= 64 ? 4 : 2;
  return run < transposed_run(l->v, size) || longest_step(l, offsets) <= shuffled ? 0 : run;
}

static void insert_offset(arena *memory, offset_list *list, int64_t offset) {
  list_each (known, *list)
    if (*known == offset)
      return;
  list_push(memory, *list, offset);
  for (int i = list->count - 1; i > 0 && list->items[i - 1] > offset; i--) {
    list->items[i] = list->items[i - 1];
    list->items[i - 1] = offset;
  }
}

void find_neighbours(lockstep *l, const ir_block *block) {
  ir_expr_list parts = direct_parts(l->ir, block);
  list_each (part, parts) {
    ir_expr *load = *part;
    if (load->op != IR_LOAD || load->guard || !has_vector_form(load->type) ||
        !facts_is_invariant(&l->scope->facts, load->operands[0]))
      continue;
    int64_t offset;
    ir_expr *stem = linear_stem(&l->v->linear, load->operands[0], &offset);
    table *groups = &l->scope->neighbours[width_index(load->type.bits)];
    if (!table_get(groups, stem))
      table_put(groups, stem, arena_new(l->v->memory, offset_list));
    insert_offset(l->v->memory, table_get(groups, stem), offset);
  }
}

/* The items that each lane also loads in this block, as offsets from this load's. */
static offset_list neighbours_of(lockstep *l, ir_expr *load) {
  int64_t size = load->type.bits / 8;
  int64_t own;
  ir_expr *stem = linear_stem(&l->v->linear, load->operands[0], &own);
  const offset_list *group = table_get(&l->scope->neighbours[width_index(load->type.bits)], stem);
  offset_list neighbours = {0};
  insert_offset(l->v->memory, &neighbours, 0);
  if (group && !load->guard)
    list_each (offset, *group)
      if ((*offset - own) % size == 0)
        insert_offset(l->v->memory, &neighbours, (*offset - own) / size);
  return neighbours;
}

ir_expr *load_items(lockstep *l, const ir_expr *load, int lane, int64_t offset, int count,
                    ir_expr *guard) {
  ir_expr *address = lane_of(l, load->operands[0], lane);
  address = linear_normal(&l->v->linear, ir_offset(l->ir, address, offset * (load->type.bits / 8)));
  return load_as(l->ir, ir_with_lanes(load->type, count), address, load->access, guard);
}

/* Each lane loads `run` items from `start` on, and this load is one column of those. */
static ir_expr *load_transposed(lockstep *l, const ir_expr *load, int64_t start, int run) {
  int lanes = lanes_in_piece(l, load->type);
  ir_expr **pieces = arena_array(l->v->memory, ir_expr *, l->lanes / lanes);
  ir_expr **rows = arena_array(l->v->memory, ir_expr *, run);
  ir_expr **blocks = arena_array(l->v->memory, ir_expr *, lanes / run);
  for (int first = 0; first < l->lanes; first += lanes) {
    for (int row = 0; row < run; row++) {
      for (int block = 0; block < lanes / run; block++)
        blocks[block] = load_items(l, load, first + block * run + row, start, run, NULL);
      rows[row] = join(l->ir, ir_with_lanes(load->type, lanes), lanes / run, blocks);
    }
    transpose_blocks(l->ir, rows, run);
    pieces[first / lanes] = rows[-start];
  }
  return join(l->ir, ir_with_lanes(load->type, l->lanes), l->lanes / lanes, pieces);
}

/* Null unless the load is in a long enough run of neighbours. */
static ir_expr *try_transposing(lockstep *l, const ir_expr *load, const int64_t *offsets,
                                offset_list neighbours) {
  int own = 0;
  while (neighbours.items[own] != 0)
    own++;
  int before = 0;
  int after = 0;
  while (before < own && neighbours.items[own - before - 1] == -before - 1)
    before++;
  while (own + after + 1 < neighbours.count && neighbours.items[own + after + 1] == after + 1)
    after++;
  int run = run_to_transpose(l, offsets, load->type, before + 1 + after);
  if (run < 2)
    return NULL;
  int start = -(before % run);
  return load_transposed(l, load, start + run - 1 > after ? after - run + 1 : start, run);
}

/* The items that one step of the counter reads, among them this load's at 0. */
typedef struct {
  int64_t lowest;
  int64_t highest;
  int count;
} record;

static record record_of(offset_list neighbours, int64_t step) {
  record own = {0};
  int64_t start = -(-neighbours.items[0] % step);
  list_each (offset, neighbours)
    if (*offset >= start && *offset < start + step) {
      own.lowest = own.count++ == 0 ? *offset : own.lowest;
      own.highest = *offset;
    }
  return own;
}

/* Of the vector at item `start`, the lanes that the piece's guarded lanes read. */
static ir_expr *mask_of_span(lockstep *l, ir_expr *mask, const int64_t *offsets, int64_t start) {
  int lanes = mask->type.lanes;
  lane_source *sources = arena_array(l->v->memory, lane_source, lanes);
  for (int i = 0; i < lanes; i++)
    sources[i] = (lane_source){ir_integer(l->ir, mask->type, 0), i};
  for (int lane = 0; lane < lanes; lane++)
    if (offsets[lane] >= start && offsets[lane] < start + lanes)
      sources[offsets[lane] - start] = (lane_source){mask, lane};
  return pick_lanes(l->ir, mask->type, sources);
}

/* One piece of a load, whose lanes are at `offsets`. Without a mask, no vector reaches past the
   first or last item that is read anyway. */
static ir_expr *load_piece(lockstep *l, const ir_expr *load, const int64_t *offsets, record own,
                           ir_expr *guard) {
  int lanes = lanes_in_piece(l, load->type);
  ir_type type = ir_with_lanes(load->type, lanes);
  bool masked = guard && guard->type.lanes > 1;
  int64_t low = offsets[0];
  int64_t high = offsets[0];
  for (int lane = 1; lane < lanes; lane++) {
    low = offsets[lane] < low ? offsets[lane] : low;
    high = offsets[lane] > high ? offsets[lane] : high;
  }
  low += own.lowest;
  high += own.highest;
  int length = lanes;
  while (!masked && length > 1 && length > high - low + 1)
    length /= 2;

  lane_source *sources = arena_array(l->v->memory, lane_source, lanes);
  ir_expr **repeats = arena_array(l->v->memory, ir_expr *, lanes / length);
  for (int lane = 0; lane < lanes; lane++) {
    int64_t start = low + (offsets[lane] - low) / length * length;
    if (!masked && start + length - 1 > high)
      start = high - length + 1;
    ir_expr *own_guard = masked ? mask_of_span(l, guard, offsets, start) : guard;
    for (int i = 0; i < lanes / length; i++)
      repeats[i] = load_items(l, load, 0, start, length, own_guard);
    sources[lane] =
        (lane_source){join(l->ir, type, lanes / length, repeats), (int)(offsets[lane] - start)};
  }
  return pick_lanes(l->ir, type, sources);
}

/* Null unless the load suits shuffles, and the gaps between its items may be read. */
static ir_expr *try_shuffling(lockstep *l, const ir_expr *load, const int64_t *offsets,
                              offset_list neighbours) {
  if (!offsets)
    return NULL;
  int64_t step = longest_step(l, offsets);
  bool even = steps_by(l, offsets, offsets[1]);
  record own = record_of(neighbours, even && step > 1 ? step : 1);
  bool masked = varies(&l->variance, load->guard);
  if (!suits_shuffles(l, offsets, load->type, own.count) ||
      (masked ? !even || !has_masks(l->v, load->type)
              : l->v->machine->exact_loads && (own.count < step || (!even && step > 1))))
    return NULL;
  int lanes = lanes_in_piece(l, load->type);
  ir_expr *guard = widen_guard(l, load->guard, load->type.bits);
  ir_expr **pieces = arena_array(l->v->memory, ir_expr *, l->lanes / lanes);
  for (int first = 0; first < l->lanes; first += lanes)
    pieces[first / lanes] = load_piece(l, load, offsets + first, own,
                                       masked ? extract(l->ir, guard, first, lanes) : guard);
  return join(l->ir, ir_with_lanes(load->type, l->lanes), l->lanes / lanes, pieces);
}

static ir_expr *load_each_lane(lockstep *l, const ir_expr *load) {
  ir_expr **items = arena_array(l->v->memory, ir_expr *, l->lanes);
  for (int lane = 0; lane < l->lanes; lane++)
    items[lane] = load_items(l, load, lane, 0, 1, lane_of(l, load->guard, lane));
  l->scattered |= varies(&l->variance, load->guard);
  return join(l->ir, ir_with_lanes(load->type, l->lanes), l->lanes, items);
}

ir_expr *widen_load(lockstep *l, ir_expr *load) {
  const int64_t *offsets = lane_offsets(l, load->operands[0], load->type);
  if (offsets && steps_by(l, offsets, 0))
    return splat(l->ir, ir_with_lanes(load->type, l->lanes),
                 load_items(l, load, 0, 0, 1, any_lane_of(l, load->guard)));
  bool masked = varies(&l->variance, load->guard);
  offset_list neighbours = neighbours_of(l, load);
  if (is_consecutive(l, offsets) && (!masked || has_masks(l->v, load->type))) {
    ir_expr *slid = try_sliding(l, load, neighbours);
    return slid ? slid
                : load_items(l, load, 0, 0, l->lanes, widen_guard(l, load->guard, load->type.bits));
  }
  ir_expr *vector = try_transposing(l, load, offsets, neighbours);
  if (!vector)
    vector = try_shuffling(l, load, offsets, neighbours);
  return vector ? vector : load_each_lane(l, load);
}

static bool lacks_masks(lockstep *l, ir_expr *load) {
  return load->op == IR_LOAD && has_vector_form(load->type) && !has_masks(l->v, load->type) &&
         varies(&l->variance, load->guard) && ir_contains_op(load->guard, IR_LOAD) &&
         is_consecutive(l, lane_offsets(l, load->operands[0], load->type));
}

/* A whole vector cannot fault if some lane is wanted and it lies in one page. */
static void put_unmasked(lockstep *l, const ir_builder *at, ir_expr *load, ir_var *loaded) {
  ir_context *ir = l->ir;
  int64_t page = l->v->machine->page_bytes;
  ir_expr *address = ir_convert(ir, ir_index(), lane_address(l, load->operands[0], 0));
  ir_expr *offset = ir_binary(ir, IR_AND, address, ir_number(ir, page - 1));
  ir_put_assign(at, loaded, ir_undefined(ir, loaded->type));
  ir_builder wanted = put_when(at, any_lane_of(l, load->guard));
  ir_stmt *branch =
      ir_put_if(&wanted, ir_le(ir, offset, ir_number(ir, page - ir_type_bytes(loaded->type))));
  ir_builder within = ir_build_body(at, branch);
  ir_builder across = ir_build_otherwise(at, branch);
  ir_put_assign(&within, loaded, load_items(l, load, 0, 0, l->lanes, NULL));
  ir_put_assign(&across, loaded, load_each_lane(l, load));
}

void put_unmasked_loads(lockstep *l, const ir_builder *at, ir_stmt *statement) {
  if (l->v->machine->page_bytes == 0 || has_masks(l->v, ir_unsigned(8)) || l->v->is_fallback)
    return;
  ir_expr_list parts = direct_parts(l->ir, &(ir_block){&statement, 1, 1});
  list_each (load, parts) {
    if (!lacks_masks(l, *load))
      continue;
    /* Earlier statements' vectors are reused, so they must find it in the same variable. */
    ir_expr *loaded = table_get(&l->scope->vectors, *load);
    if (!loaded)
      loaded = ir_use(l->ir, ir_new_var(l->ir, "loaded", ir_with_lanes((*load)->type, l->lanes)));
    put_unmasked(l, at, *load, loaded->var);
    table_put(&l->scope->vectors, *load, loaded);
  }
}
