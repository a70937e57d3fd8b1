/* Checks each descriptor against its parameter, as the compiler would check a direct call. */

#include "runtime/byname/byname.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool sclk_refuse_argument(const binding *b, int code, const char *format, ...) {
  char cause[sizeof b->trap->message];
  va_list values;
  va_start(values, format);
  vsnprintf(cause, sizeof cause, format, values);
  va_end(values);
  sclk_fault_(&b->trap->site, code, "argument %d ('%s') of '%s' %s",
              (int)(b->parameter - b->info->parameters) + 1, b->parameter->name, b->info->name,
              cause);
  return false;
}

static shape_text given_shape(const binding *b) {
  return sclk_shape_text(b->given->rank, b->given->shape);
}

static bool check_type(const binding *b) {
  const sclk_type *type = b->parameter->type;
  const char *given = b->given->type;
  if (!given)
    return sclk_refuse_argument(b, SCLK_ERROR_TYPE, "has no type, where %s is needed", type->name);
  if (strcmp(given, type->name) == 0 ||
      (type->kind == SCLK_TYPE_BYTES && sclk_size_of_type(given) == type->size))
    return true;
  return sclk_refuse_argument(b, SCLK_ERROR_TYPE, "holds %.180s, where %.180s is needed", given,
                              type->name);
}

/* ---- Memory */

static bool take_strides(binding *b) {
  sclk_array *a = &b->array;
  sclk_make_dense(a);
  for (int d = 0; b->given->strides && d < a->rank && sclk_array_count_(a) > 0; d++) {
    ptrdiff_t stride = b->given->strides[d], reach;
    if (a->shape[d] == 1)
      continue;
    if (__builtin_mul_overflow(stride, a->shape[d] - 1, &reach) ||
        reach > PTRDIFF_MAX / SCLK_MAX_RANK || reach < PTRDIFF_MIN / SCLK_MAX_RANK)
      return sclk_refuse_argument(b, SCLK_ERROR_OVERFLOW,
                                  "has the stride %td, which overflows an address", stride);
    if (stride == 0 && is_written(b->parameter))
      return sclk_refuse_argument(b, SCLK_ERROR_RANGE, "is written, but has a stride of 0");
    a->stride[d] = stride;
  }
  return true;
}

static bool check_alignment(const binding *b) {
  uintptr_t bits = (uintptr_t)b->array.data;
  for (int d = 0; d < b->array.rank; d++)
    bits |= b->array.shape[d] > 1 ? (uintptr_t)b->array.stride[d] : 0;
  size_t alignment = b->parameter->type->alignment;
  return bits % alignment == 0 || sclk_array_count_(&b->array) == 0 ||
         sclk_refuse_argument(b, SCLK_ERROR_RANGE, "has items that are not aligned to %zu bytes",
                              alignment);
}

/* Describes the memory, with every dimension outside the element. */
static bool bind_items(binding *b) {
  const sclk_argument *given = b->given;
  if (!check_type(b))
    return false;
  if (given->rank < 0 || given->rank > SCLK_MAX_RANK)
    return sclk_refuse_argument(b, SCLK_ERROR_SHAPE, "has rank %d, which is not from 0 to %d",
                                given->rank, SCLK_MAX_RANK);
  sclk_array *a = &b->array;
  *a = (sclk_array){given->data, b->parameter->type->size, .rank = given->rank};
  memcpy(a->shape, given->shape, (size_t)a->rank * sizeof *a->shape);
  size_t bytes;
  if (!sclk_shape_bytes(a->item_size, a->rank, a->shape, &bytes))
    return sclk_refuse_argument(b, SCLK_ERROR_OVERFLOW, "has the shape %s, whose size overflows",
                                given_shape(b).text);
  if (!a->data && sclk_array_count_(a) > 0)
    return sclk_refuse_argument(b, SCLK_ERROR_RANGE, "is a null pointer");
  return take_strides(b) && check_alignment(b);
}

/* Whether the array ends in these COUNT extents, of which 0 is any. */
static bool check_ending(const binding *b, int count, const size_t *extents) {
  bool fits = b->array.rank >= count;
  for (int d = 0; fits && d < count; d++)
    fits = !extents[d] || extents[d] == b->array.shape[b->array.rank - count + d];
  return fits || sclk_refuse_argument(b, SCLK_ERROR_SHAPE, "has shape %s, which does not end in %s",
                                      given_shape(b).text, sclk_shape_text(count, extents).text);
}

/* ---- Plain parameters */

static bool bind_value(binding *b) {
  if (!bind_items(b))
    return false;
  return sclk_array_count_(&b->array) == 1 ||
         sclk_refuse_argument(b, SCLK_ERROR_SHAPE, "has shape %s, where one value is needed",
                              given_shape(b).text);
}

/* The value of an integer parameter that has been bound; 0 if it is negative, or no such value. */
static size_t count_in(const binding *b) {
  if (b->parameter->role != SCLK_PARAMETER_VALUE)
    return 0;
  const void *data = b->array.data;
  size_t size = b->parameter->type->size;
  uint64_t value = size == 1   ? *(const uint8_t *)data
                   : size == 2 ? *(const uint16_t *)data
                   : size == 4 ? *(const uint32_t *)data
                               : *(const uint64_t *)data;
  bool is_negative = b->parameter->type->kind == SCLK_TYPE_SIGNED && value >> (8 * size - 1);
  return is_negative ? 0 : (size_t)value;
}

/* Puts the pointer's declared extents, with 0 for an unknown one, in EXTENTS. Returns their
 * product. */
static size_t find_declared_extents(const binding *b, size_t *extents) {
  const sclk_parameter_info *p = b->parameter;
  const binding *first = b - (p - b->info->parameters);
  size_t count = 1;
  for (int d = 0; d < p->rank; d++) {
    extents[d] = p->bounds[d] < 0 ? p->shape[d] : count_in(first + p->bounds[d]);
    if (__builtin_mul_overflow(count, extents[d], &count))
      count = SIZE_MAX;
  }
  return count;
}

static bool bind_pointer(binding *b) {
  const sclk_parameter_info *p = b->parameter;
  b->array = (sclk_array){.data = b->given->data};
  if (!p->type)
    return true;
  size_t extents[p->rank];
  size_t declared = find_declared_extents(b, extents);
  if (!bind_items(b) || (b->array.rank > 1 && !check_ending(b, p->rank - 1, extents + 1)))
    return false;
  if (!sclk_array_is_dense_(&b->array))
    return sclk_refuse_argument(b, SCLK_ERROR_SHAPE,
                                "is for a pointer, so it must be in row-major order with no gaps");
  return sclk_array_count_(&b->array) >= declared ||
         sclk_refuse_argument(b, SCLK_ERROR_SHAPE, "has %zu items, but is declared with %zu",
                              sclk_array_count_(&b->array), declared);
}

/* ---- Streams */

/* Makes a single element a stream of one. */
static void add_unit_dimension(sclk_array *a) {
  memmove(a->shape + 1, a->shape, (size_t)a->item_rank * sizeof *a->shape);
  memmove(a->stride + 1, a->stride, (size_t)a->item_rank * sizeof *a->stride);
  a->rank = 1;
  a->shape[0] = 1;
  a->stride[0] = (ptrdiff_t)sclk_element_size(a);
}

bool sclk_bind_array(binding *b) {
  sclk_array *a = &b->array;
  if (!bind_items(b) || !check_ending(b, b->parameter->rank, b->parameter->shape))
    return false;
  a->item_rank = b->parameter->rank;
  a->rank -= a->item_rank;
  if (a->rank == 0 && !is_reduced(b->parameter))
    add_unit_dimension(a);
  return true;
}

static bool bind_edge(binding *b) {
  const sclk_argument *given = b->given;
  if (given->edge == SCLK_HALO)
    return true;
  if (b->parameter->role != SCLK_PARAMETER_STREAM || b->info->kind == SCLK_IS_NODE)
    return sclk_refuse_argument(b, SCLK_ERROR_RANGE, "has an edge, but is not a kernel's input");
  if (given->edge < SCLK_HALO || given->edge > SCLK_CONSTANT)
    return sclk_refuse_argument(b, SCLK_ERROR_RANGE, "has the edge %d, which is no mode",
                                given->edge);
  if (given->edge == SCLK_CONSTANT && !given->edge_value)
    return sclk_refuse_argument(b, SCLK_ERROR_RANGE, "has the edge SCLK_CONSTANT, but no value");
  sclk_array_bound_(&b->array, -1, given->edge,
                    given->edge == SCLK_CONSTANT ? given->edge_value : NULL, true);
  return true;
}

static bool bind_new(binding *b) {
  const sclk_parameter_info *p = b->parameter;
  if (!is_written(p) || p->role == SCLK_PARAMETER_INOUT)
    return sclk_refuse_argument(b, SCLK_ERROR_SHAPE, "is read, so it cannot be SCLK_NEW");
  if (p->role == SCLK_PARAMETER_ACCUMULATE && !p->identity)
    return sclk_refuse_argument(b, SCLK_ERROR_SHAPE,
                                "accumulates by a function, so it needs a value to start from");
  if (p->flags & SCLK_ENDLESS)
    return sclk_refuse_argument(b, SCLK_ERROR_SHAPE, "is endless, so it needs a length");
  if (b->given->type && !check_type(b))
    return false;
  b->array = (sclk_array){
      .item_size = p->type->size, .rank = 1, .item_rank = p->rank, .connector = &b->connector};
  for (int d = 0; d < p->rank; d++)
    b->array.shape[1 + d] = p->shape[d];
  sclk_make_dense(&b->array);
  return true;
}

static bool bind(binding *b) {
  if (b->given->rank == SCLK_NEW)
    return bind_new(b);
  switch (b->parameter->role) {
  case SCLK_PARAMETER_VALUE:
    return bind_value(b);
  case SCLK_PARAMETER_POINTER:
    return bind_pointer(b);
  case SCLK_PARAMETER_MOUT:
    return sclk_refuse_argument(b, SCLK_ERROR_SHAPE, "is pushed to, so its rank must be SCLK_NEW");
  default:
    return sclk_bind_array(b);
  }
}

/* Views of one array may well be apart, so only outputs that start at one place are refused. */
static bool check_apart(const binding *b, const binding *first) {
  if (!is_written(b->parameter) || sclk_array_count_(&b->array) == 0)
    return true;
  for (const binding *other = first; other < b; other++)
    if (is_written(other->parameter) && other->array.data == b->array.data &&
        sclk_array_count_(&other->array) > 0)
      return sclk_refuse_argument(b, SCLK_ERROR_RANGE, "is written, and so is '%s' at that address",
                                  other->parameter->name);
  return true;
}

bool sclk_bind_arguments(sclk_trap *trap, const sclk_info *info, sclk_argument *arguments,
                         binding *bindings, void **addresses) {
  for (int i = 0; i < info->parameter_count; i++) {
    binding *b = &bindings[i];
    b->info = info;
    b->parameter = &info->parameters[i];
    b->given = &arguments[i];
    b->trap = trap;
    b->connector = NULL;
    if (!bind(b) || !bind_edge(b) || !check_apart(b, bindings))
      return false;
    if (b->parameter->role == SCLK_PARAMETER_VALUE)
      addresses[i] = b->array.data;
    else if (b->parameter->role == SCLK_PARAMETER_POINTER)
      addresses[i] = &b->array.data;
    else
      addresses[i] = &b->array;
  }
  return true;
}
