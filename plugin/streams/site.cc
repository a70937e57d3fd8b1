/* Builds the site of a call: a function that takes the call's values, describes its streams and
   hands them to the runtime. To GCC's early passes the call stays one opaque statement. */

#include "plugin/gcc.h"

#include "plugin/shared/shared.h"
#include "plugin/streams/operand.h"
#include "plugin/streams/streams.h"

static hash_map<tree, const stream_call *> *calls_by_site;

const stream_call *call_of_site(tree function) {
  const stream_call **call = calls_by_site && function ? calls_by_site->get(function) : nullptr;
  return call ? *call : nullptr;
}

bool any_sites() {
  return calls_by_site;
}

tree describe_site(location_t where) {
  expanded_location place = expand_location(where);
  tree file = string_constant(place.file ? remap_macro_filename(place.file) : "");
  return constant_address(
      where, aggregate(runtime_type(where, "sclk_site"), {file, index_constant(place.line)}));
}

/* ---- Descriptions of streams */

static void add_call(site_frame *frame, const char *name, std::initializer_list<tree> arguments,
                     const vec<tree> &more = vNULL) {
  append_to_statement_list(runtime_call(frame->where, name, arguments, more), &frame->body);
}

tree edge_value(const site_frame *frame, const stream_edge *edge) {
  return edge->mode == STREAM_CONSTANT ? frame->values[edge->constant] : null_pointer_node;
}

static void describe_view(site_frame *frame, tree array, const stream_view *view) {
  tree dimension = index_constant(view->dimension);
  const vec<tree> &values = frame->values;
  switch (view->kind) {
  case STREAM_STRIDE:
    add_call(frame, "sclk_array_stride_", {array, dimension, values[view->numbers[0]]});
    break;
  case STREAM_SLICE:
    add_call(frame, "sclk_array_slice_",
             {array, dimension, values[view->numbers[0]], values[view->numbers[1]],
              values[view->numbers[2]]});
    break;
  case STREAM_SOA:
    add_call(frame, "sclk_array_soa_", {array, index_constant(view->dimension + 1)});
    break;
  case STREAM_BOUND:
    add_call(frame, "sclk_array_bound_",
             {array, dimension, index_constant(view->edge.mode), edge_value(frame, &view->edge),
              index_constant(view->edge.one_item)});
    break;
  }
}

static void describe_stream(site_frame *frame, tree array, const stream_operand *stream,
                            bool trimmed) {
  auto_vec<tree> extents, item_shape;
  for (int d = 0; d < stream->extent_count; d++)
    extents.safe_push(frame->values[stream->extents[d]]);
  add_call(frame, stream->is_connector ? "sclk_array_connector_" : "sclk_array_dense_",
           {array, frame->values[stream->base], size_int(stream->item_bytes),
            index_constant(stream->extent_count)},
           extents);
  if (stream->connector_rank)
    add_call(frame, "sclk_array_rank_", {array, index_constant(stream->connector_rank)});
  list_each (view, stream->views) {
    describe_view(frame, array, view);
  }
  for (int d = 0; d < stream->item_rank; d++)
    item_shape.safe_push(index_constant(stream->item_shape[d]));
  if (stream->item_rank || (stream->is_connector && stream->extent_count))
    add_call(frame, "sclk_array_element_", {array, index_constant(stream->item_rank)}, item_shape);
  if (stream->is_connector && trimmed)
    add_call(frame, "sclk_array_trim_", {array});
}

/* ---- Sites */

void open_site(const call_draft *draft, tree result, site_frame *frame) {
  location_t where = draft->where;
  const stream_call *call = draft->call;
  for (tree value : draft->values)
    frame->values.safe_push(front_parameter(where, "value", TYPE_MAIN_VARIANT(TREE_TYPE(value))));
  frame->where = where;
  frame->function = front_declare_function(where, call->name, unique_symbol("sclk.site"), result,
                                           frame->values, false);
  frame->site = describe_site(where);
  draft->call->host_site = front_keep(unshare_expr(frame->site));
  frame->body = NULL_TREE;
  for (int i = 0; i < call->operands.count; i++) {
    tree array = NULL_TREE;
    if (stream_operand_role(call, i) != STREAM_PLAIN) {
      array = address_of(front_local(frame->function, "array", runtime_type(where, "sclk_array")));
      describe_stream(frame, array, &call->operands.items[i], call->kind != STREAM_KERNEL);
    }
    frame->arrays.safe_push(array);
  }
}

tree local_array(site_frame *frame, tree type, const vec<tree> &values) {
  tree array_type = build_array_type_nelts(type, values.length());
  tree array = front_local(frame->function, "list", array_type);
  append_to_statement_list(assignment(array, aggregate(array_type, values)), &frame->body);
  return address_of(array);
}

tree close_site(call_draft *draft, site_frame *frame, tree last) {
  tree function = frame->function;
  bool is_query = !VOID_TYPE_P(TREE_TYPE(TREE_TYPE(function)));
  append_to_statement_list(is_query ? front_return(function, last) : shared_form_of(draft, last),
                           &frame->body);
  DECL_UNINLINABLE(function) = 1;
  for (const char *attribute : {"noinline", "noclone", "no_icf", "noipa"})
    DECL_ATTRIBUTES(function) =
        tree_cons(get_identifier(attribute), NULL_TREE, DECL_ATTRIBUTES(function));
  front_define_function(function, frame->body);
  if (!is_query) {
    if (!calls_by_site)
      calls_by_site = new hash_map<tree, const stream_call *>;
    calls_by_site->put(function, draft->call);
  }
  return build_call_expr_loc_array(draft->where, function, (int)draft->values.length(),
                                   draft->values.address());
}

tree describe_argument(location_t where, tree argument, tree element_type, bool is_output,
                       const char *what) {
  call_draft draft;
  start_call(&draft, where, STREAM_COPY, what);
  operand o;
  if (!read_operand(&draft, argument, what, false, &o) ||
      (is_output && !check_writable(&draft, &o)) ||
      !set_element_type(&draft, &o, element_type, false))
    return error_mark_node;
  if (is_shared(variable_reached(draft.values[o.stream.base])))
    return refuse(where, diagnostic_text("%s is shared, but a node runs on one process", what),
                  "copy between it and a plain array with sclk_copy");
  site_frame frame;
  frame.where = where;
  frame.body = NULL_TREE;
  frame.values.safe_splice(draft.values);
  tree array = address_of(
      front_hidden_variable(where, "array", runtime_type(where, "sclk_array"), NULL_TREE));
  describe_stream(&frame, array, &o.stream, true);
  return build2(COMPOUND_EXPR, TREE_TYPE(array), frame.body, array);
}
