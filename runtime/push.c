/* The growing buffer behind an sclk_mout parameter. */

#include "runtime/call.h"

#include <string.h>

/* Returns whether there is room for MORE elements. Once there is not, the sink stays failed. */
static bool reserve(sclk_sink *sink, size_t more) {
  if (sink->failed || more <= sink->capacity - sink->count)
    return !sink->failed;
  size_t capacity = greatest(sink->count + more, 2 * sink->capacity);
  size_t bytes;
  char *data = NULL;
  if (sclk_shape_bytes(sink->element_size, 1, &capacity, &bytes))
    data = sclk_buffer_resize_(sink->data, bytes);
  if (data) {
    sink->data = data;
    sink->capacity = capacity;
  }
  sink->failed = !data;
  return data;
}

void sclk_append_(sclk_sink *sink, const void *element) {
  if (reserve(sink, 1))
    memcpy(sink->data + sink->count++ * sink->element_size, element, sink->element_size);
}

/* Copies every element and then keeps it or not, because a branch on the flag is often
   mispredicted. Inlined with a constant SIZE, each copy is one load and one store. */
static inline size_t compact(size_t size, size_t count, char *to, const char *elements,
                             const unsigned char *flags) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    memcpy(to + kept * size, elements + i * size, size);
    kept += flags[i];
  }
  return kept;
}

void sclk_append_flagged(sclk_sink *sink, size_t count, const char *elements,
                         const unsigned char *flags) {
  if (!reserve(sink, count))
    return;
  size_t size = sink->element_size;
  char *to = sink->data + sink->count * size;
  if (size == sizeof(uint32_t))
    sink->count += compact(sizeof(uint32_t), count, to, elements, flags);
  else if (size == sizeof(uint64_t))
    sink->count += compact(sizeof(uint64_t), count, to, elements, flags);
  else
    sink->count += compact(size, count, to, elements, flags);
}

bool sclk_sink_check(const sclk_site *site, const sclk_kernel_info *kernel,
                     const sclk_parameter *parameter, const sclk_sink *sink) {
  if (sink->failed)
    sclk_fault_(site, SCLK_ERROR_MEMORY, "out of memory after '%s' pushed %zu elements to '%s'",
                kernel->name, sink->count, parameter->name);
  return !sink->failed;
}
