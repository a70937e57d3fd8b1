/* The windows through which a kernel reads neighbours: their rank and their extent. */

#include "plugin/gcc.h"

#include "plugin/streams/kernel.h"

static const int64_t farthest_offset = 1 << 20;
static const int64_t largest_window_bytes = 1 << 28;

bool find_neighbour_ranks(kernel *k, tree body) {
  bool found = false;
  each_part(&body, [&](tree *part, int *) {
    if (!is_call_of(*part, "sclk_at"))
      return;
    stream_parameter *p = &k->shape.parameters[tree_to_shwi(CALL_EXPR_ARG(*part, 0))];
    int rank = call_expr_nargs(*part) - 1;
    for (int i = 0; i < k->shape.parameter_count; i++) {
      int earlier = k->shape.parameters[i].neighbour_rank;
      if (earlier && earlier != rank) {
        diagnose_error(EXPR_LOCATION(*part),
                       diagnostic_text("sclk_at has %d offsets here, and %d before", rank, earlier),
                       "give one offset for each dimension of the streams");
        return;
      }
    }
    p->neighbour_rank = rank;
    found = true;
  });
  return found;
}

static bool find_window(const kernel_parameter *p, stream_parameter *shape) {
  int64_t bytes = int_size_in_bytes(p->type);
  for (int d = 0; d < shape->neighbour_rank; d++) {
    for (int n = d; n < p->neighbours.count; n += shape->neighbour_rank) {
      shape->window_lo[d] = MIN(shape->window_lo[d], p->neighbours.items[n]);
      shape->window_hi[d] = MAX(shape->window_hi[d], p->neighbours.items[n]);
    }
    if (shape->window_lo[d] < -farthest_offset || shape->window_hi[d] > farthest_offset ||
        __builtin_mul_overflow(bytes, shape->window_hi[d] - shape->window_lo[d] + 1, &bytes) ||
        bytes > largest_window_bytes)
      return false;
  }
  return true;
}

static void drop_repeats(kernel_parameter *p, const stream_parameter *shape) {
  int rank = shape->neighbour_rank, kept = 0;
  hash_set<int_hash<int64_t, -1>> seen;
  for (int n = 0; n < p->neighbours.count; n += rank) {
    int64_t place = 0;
    for (int d = 0; d < rank; d++)
      place = place * (shape->window_hi[d] - shape->window_lo[d] + 1) + p->neighbours.items[n + d] -
              shape->window_lo[d];
    if (!seen.add(place))
      for (int d = 0; d < rank; d++)
        p->neighbours.items[kept++] = p->neighbours.items[n + d];
  }
  p->neighbours.count = kept;
}

void finish_window(kernel_parameter *p, stream_parameter *shape) {
  for (int d = 0; d < shape->neighbour_rank; d++)
    list_push(streams_arena(), p->neighbours, 0);
  if (find_window(p, shape)) {
    drop_repeats(p, shape);
    return;
  }
  diagnose_error(DECL_SOURCE_LOCATION(p->decl),
                 diagnostic_text("the neighbours of '%s' lie too far apart", shape->name),
                 diagnostic_text("keep offsets within %ld and their box within %ld MiB, or pass "
                                 "slices of the array",
                                 (long)farthest_offset, (long)(largest_window_bytes >> 20)));
  shape->neighbour_rank = 0;
}
