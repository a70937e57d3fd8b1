/* Constructors of vector expressions, and networks of shuffles. */
#include "passes/vector/lanes.h"

#include <stdlib.h>
#include <string.h>

bool has_vector_form(ir_type type) {
  bool number = ir_is_integer(type) || type.kind == IR_FLOAT || type.kind == IR_POINTER;
  return number && (type.bits == 8 || type.bits == 16 || type.bits == 32 || type.bits == 64);
}

int piece_lanes(const vectoriser *v, ir_type type) {
  if (type.lanes == 1 || v->isa->vector_bytes == 0)
    return 1;
  int native = v->isa->vector_bytes * 8 / type.bits;
  int power_of_two = type.lanes & -type.lanes;
  return power_of_two < native ? power_of_two : native;
}

bool has_masks(const vectoriser *v, ir_type type) {
  return v->isa->masked_lane_bits > 0 && type.bits >= v->isa->masked_lane_bits;
}

bool constant_stride(vectoriser *v, variance *lanes, ir_var *counter, ir_expr *e, int64_t *stride) {
  if (!linear_accepts(e->type))
    return false;
  ir_expr *use = ir_use(v->ir, counter);
  linear_sum sum = linear_of(&v->linear, e);
  list_each (term, sum.terms)
    if (term->factor != use && varies(lanes, term->factor))
      return false;
  *stride = linear_coefficient(sum, use);
  return !varies(lanes, sum.base) && *stride > INT32_MIN && *stride < INT32_MAX;
}

bool are_separate_fields(vectoriser *v, variance *lanes, ir_var *counter, ir_expr *a,
                         ir_type a_type, ir_expr *b, ir_type b_type) {
  int64_t distance;
  int64_t stride;
  if (!linear_distance(&v->linear, a, b, &distance) ||
      !constant_stride(v, lanes, counter, a, &stride) || stride == 0)
    return false;
  stride = llabs(stride);
  int64_t ahead = (distance % stride + stride) % stride;
  return ahead >= ir_type_bytes(a_type) && ahead + ir_type_bytes(b_type) <= stride;
}

ir_type mask_type(int bits, int lanes) {
  return ir_with_lanes((ir_type){.kind = IR_BOOL, .bits = bits}, lanes);
}

ir_expr *splat(ir_context *ir, ir_type type, ir_expr *scalar) {
  if (scalar->op == IR_UNDEFINED)
    return ir_undefined(ir, type);
  return type.lanes == 1 ? scalar : ir_operation(ir, IR_SPLAT, type, 1, &scalar);
}

ir_expr *ramp(ir_context *ir, ir_type type, int64_t step) {
  ir_expr **lanes = arena_array(ir_arena(ir), ir_expr *, type.lanes);
  for (int lane = 0; lane < type.lanes; lane++)
    lanes[lane] = ir_integer(ir, ir_with_lanes(type, 1), lane * step);
  return join(ir, type, type.lanes, lanes);
}

ir_expr *extract(ir_context *ir, ir_expr *vector, int first, int lanes) {
  if (lanes == vector->type.lanes)
    return vector;
  ir_expr model = {.op = IR_EXTRACT,
                   .type = ir_with_lanes(vector->type, lanes),
                   .operand_count = 1,
                   .operands = &vector,
                   .integer = first};
  return ir_make(ir, &model);
}

ir_expr *join(ir_context *ir, ir_type type, int count, ir_expr *const *parts) {
  if (count == 1)
    return parts[0];
  bool one_scalar = count == type.lanes;
  for (int i = 1; i < count; i++)
    one_scalar &= parts[i] == parts[0];
  return one_scalar ? splat(ir, type, parts[0]) : ir_operation(ir, IR_VECTOR, type, count, parts);
}

ir_expr *load_as(ir_context *ir, ir_type type, ir_expr *address, ir_access access, ir_expr *guard) {
  ir_expr model = {.op = IR_LOAD,
                   .type = type,
                   .operand_count = 1,
                   .operands = &address,
                   .guard = guard,
                   .access.alias_class = access.alias_class};
  return ir_make(ir, &model);
}

void put_store_as(const ir_builder *at, ir_expr *address, ir_expr *value, ir_access access,
                  ir_expr *guard) {
  if (guard && ir_is_constant(guard, 0))
    return;
  ir_stmt *store = ir_put_store(at, address, value);
  store->access.alias_class = access.alias_class;
  store->access.bypasses_cache = access.bypasses_cache;
  store->guard = guard && ir_is_constant(guard, 1) ? NULL : guard;
}

static ir_expr *shuffle(ir_context *ir, ir_expr *a, ir_expr *b, const int *positions) {
  int lanes = a->type.lanes;
  ir_expr **numbers = arena_array(ir_arena(ir), ir_expr *, lanes);
  bool identity = true;
  for (int i = 0; i < lanes; i++) {
    numbers[i] = ir_integer(ir, ir_unsigned(a->type.bits), positions[i]);
    identity &= positions[i] == i;
  }
  if (identity)
    return a;
  ir_type order_type = ir_with_lanes(ir_unsigned(a->type.bits), lanes);
  ir_expr *order = ir_operation(ir, IR_VECTOR, order_type, lanes, numbers);
  return ir_operation(ir, IR_SHUFFLE, a->type, 3, (ir_expr *[]){a, b, order});
}

/* Moves all that comes from `a` or `b` to its place in one vector, which becomes its source. */
static ir_expr *merge_sources(ir_context *ir, ir_expr *a, ir_expr *b, lane_source *sources) {
  int lanes = a->type.lanes;
  int *positions = arena_array(ir_arena(ir), int, lanes);
  for (int i = 0; i < lanes; i++) {
    const lane_source *source = &sources[i];
    positions[i] = source->vector == a   ? source->lane
                   : source->vector == b ? lanes + source->lane
                                         : i;
  }
  ir_expr *merged = shuffle(ir, a, b, positions);
  for (int i = 0; i < lanes; i++)
    if (sources[i].vector == a || sources[i].vector == b)
      sources[i] = (lane_source){merged, i};
  return merged;
}

ir_expr *pick_lanes(ir_context *ir, ir_type type, lane_source *sources) {
  ir_expr_list queue = {0};
  for (int i = 0; i < type.lanes; i++) {
    bool known = !sources[i].vector;
    list_each (vector, queue)
      known |= *vector == sources[i].vector;
    if (!known)
      list_push(ir_arena(ir), queue, sources[i].vector);
  }
  if (queue.count == 0)
    return ir_undefined(ir, type);
  if (queue.count == 1)
    return merge_sources(ir, queue.items[0], queue.items[0], sources);
  for (int next = 0; next + 1 < queue.count; next += 2) {
    ir_expr *merged = merge_sources(ir, queue.items[next], queue.items[next + 1], sources);
    list_push(ir_arena(ir), queue, merged);
  }
  return list_last(queue);
}

/* Shuffles are cheapest within 16 bytes. Only the widest units have cheap ones across those. */
int transposed_run(const vectoriser *v, int size) {
  return (v->isa->vector_bytes >= 64 && size >= 4 ? 32 : 16) / size;
}

/* Within each block, the lanes of `a` and `b` in turn, starting at lane `first` of the block. */
static ir_expr *interleave(ir_context *ir, ir_expr *a, ir_expr *b, int block, int first) {
  int lanes = a->type.lanes;
  int *positions = arena_array(ir_arena(ir), int, lanes);
  for (int i = 0; i < lanes; i++)
    positions[i] = i % 2 * lanes + i / block * block + first + i % block / 2;
  return shuffle(ir, a, b, positions);
}

void transpose_blocks(ir_context *ir, ir_expr **rows, int count) {
  ir_expr **next = arena_array(ir_arena(ir), ir_expr *, count);
  int half = count / 2;
  for (int round = 1; round < count; round *= 2) {
    for (int i = 0; i < count; i++)
      next[i] = interleave(ir, rows[i / 2], rows[half + i / 2], count, i % 2 * half);
    memcpy(rows, next, sizeof(ir_expr *) * (size_t)count);
  }
}
