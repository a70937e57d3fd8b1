/* sclk_dim and sclk_count. For an array they are its own extents, so they may be constants. */

#include "plugin/gcc.h"

#include "plugin/streams/operand.h"

static bool read_subject(argument_reader *reader, operand *o) {
  tree argument;
  if (!read_argument(reader, &argument) ||
      !read_operand(reader->draft, argument, diagnostic_text("the argument of %s", reader->callee),
                    false, o))
    return false;
  int item_rank = o->own_item_rank;
  if (o->sliced_rank && !o->stream.is_connector)
    item_rank = MAX(item_rank, o->dimensions - o->sliced_rank);
  return set_item_rank(reader->draft, o, item_rank, false);
}

static bool is_plain_array(const operand *o) {
  return !o->is_view && !o->stream.is_connector;
}

static tree extent(const call_draft *draft, const operand *o, int d) {
  return fold_convert(size_type_node, draft->values[o->stream.extents[d]]);
}

static tree call_count(location_t where, tree, vec<tree, va_gc> *arguments) {
  call_draft draft;
  start_call(&draft, where, STREAM_COPY, "sclk_count");
  argument_reader reader = reader_for(&draft, "stream", arguments);
  operand o;
  if (!read_subject(&reader, &o) || !read_end(&reader))
    return error_mark_node;
  if (is_plain_array(&o)) {
    tree count = extent(&draft, &o, 0);
    for (int d = 1; d < o.dimensions - o.stream.item_rank; d++)
      count = fold_build2(MULT_EXPR, size_type_node, count, extent(&draft, &o, d));
    return count;
  }
  list_push(streams_arena(), draft.call->operands, o.stream);
  site_frame frame;
  open_site(&draft, size_type_node, &frame);
  return close_site(&draft, &frame,
                    runtime_call(where, "sclk_array_size_", {frame.site, frame.arrays[0]}));
}

static tree call_dim(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  bool from_innermost = id_equal(DECL_NAME(callee), "sclk_inner_dim_");
  call_draft draft;
  start_call(&draft, where, STREAM_COPY, from_innermost ? "dim" : "sclk_dim");
  argument_reader reader = reader_for(&draft, "stream, dimension", arguments);
  operand o;
  stream_value dimension;
  if (!read_subject(&reader, &o) || !read_number(&reader, &dimension) || !read_end(&reader))
    return error_mark_node;
  int rank = o.stream.is_connector ? STREAM_MAX_RANK : o.dimensions - o.stream.item_rank;
  if (tree_fits_shwi_p(draft.values[dimension])) {
    HOST_WIDE_INT d = tree_to_shwi(draft.values[dimension]);
    if (d < 0 || d >= rank)
      return refuse(where, diagnostic_text("'%s' has no dimension %ld", o.stream.name, (long)d),
                    "dimensions are numbered from 0, and an element's own do not count");
    if (is_plain_array(&o))
      return extent(&draft, &o, (int)(from_innermost ? rank - 1 - d : d));
  }
  list_push(streams_arena(), draft.call->operands, o.stream);
  site_frame frame;
  open_site(&draft, size_type_node, &frame);
  return close_site(&draft, &frame,
                    runtime_call(where, "sclk_array_dim_",
                                 {frame.site, frame.arrays[0], frame.values[dimension],
                                  index_constant(from_innermost)}));
}

void queries_register() {
  front_add_intrinsic("sclk_count", call_count);
  front_add_intrinsic("sclk_dim", call_dim);
  front_add_intrinsic("sclk_inner_dim_", call_dim);
}
