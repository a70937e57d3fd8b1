/* The function that libffi calls. It hands its arguments to the runtime, as a call's site does. In
   a shared library, a kernel's entry also holds an ordinary call on dense arrays, which the pass
   turns into vector code. */

#include "plugin/gcc.h"

#include "plugin/byname/offer.h"
#include "plugin/marks/outcome.h"
#include "plugin/nodes/node.h"
#include "plugin/streams/kernel.h"
#include "plugin/streams/operand.h"

struct entry_draft {
  site_frame frame; /* its values are the entry's parameters after the first two */
  tree extents;
};

bool is_passed_by_value(tree type) {
  int kind = type_kind(type);
  if (kind == SCLK_TYPE_REAL)
    return is_scalar_token(type);
  return kind != SCLK_TYPE_COMPLEX && kind != SCLK_TYPE_STRUCT && kind != SCLK_TYPE_BYTES;
}

static void add_parameter(entry_draft *e, const char *name, tree type, bool by_value) {
  e->frame.values.safe_push(
      front_parameter(e->frame.where, name, by_value ? passed_type(type) : ptr_type_node));
}

static void declare_entry(entry_draft *e, tree function) {
  site_frame *frame = &e->frame;
  frame->site = front_parameter(frame->where, "site", ptr_type_node);
  e->extents = front_parameter(frame->where, "extents", ptr_type_node);
  auto_vec<tree> parameters;
  parameters.safe_push(frame->site);
  parameters.safe_push(e->extents);
  parameters.safe_splice(frame->values);
  const char *symbol = unique_symbol(diagnostic_text("%s.entry", name_of(function)));
  frame->function = front_declare_function(frame->where, name_of(function), symbol, void_type_node,
                                           parameters, false);
  frame->body = NULL_TREE;
}

/* The address of a copy, so that the parameter itself can stay in a register. */
static tree address_of_value(entry_draft *e, tree parameter) {
  tree copy = front_local(e->frame.function, "value", TREE_TYPE(parameter));
  append_to_statement_list(assignment(copy, parameter), &e->frame.body);
  return address_of(copy);
}

/* ---- Kernels */

int dense_rank(const kernel *k) {
  if (!flag_shlib || DECL_VISIBILITY(k->decl) == VISIBILITY_HIDDEN || !outcome_wanted_in(k->decl))
    return 0;
  int rank = 1, neighbour_rank = 0, item_rank = 0;
  for (int i = 0; i < k->shape.parameter_count; i++) {
    const stream_parameter *p = &k->shape.parameters[i];
    tree item = strip_array_types(k->parameters[i].type);
    if (p->role == STREAM_MOUT || k->parameters[i].flags || TYPE_VOLATILE(item) ||
        TYPE_ATOMIC(item) || variably_modified_type_p(passed_type(item), NULL_TREE) ||
        (neighbour_rank && p->neighbour_rank && neighbour_rank != p->neighbour_rank))
      return 0;
    if (stream_role_reduces(p->role))
      rank = 2;
    neighbour_rank = MAX(neighbour_rank, p->neighbour_rank);
    item_rank = MAX(item_rank, array_rank(k->parameters[i].type));
  }
  if (neighbour_rank)
    rank = neighbour_rank;
  else if (k->shape.needs_position)
    rank = MAX(k->shape.least_rank, 1);
  return rank >= k->shape.least_rank && rank + item_rank <= STREAM_MAX_RANK ? rank : 0;
}

/* What the user would pass for a stream: `sclk_view(data, extents...)`, or a reduction's lvalue. */
static tree dense_stream(location_t where, tree array, tree type, bool reduces,
                         const vec<tree> &extents) {
  tree data = item_at(ptr_type_node, array, size_zero_node);
  if (reduces)
    return item_at(type, data, size_zero_node);
  auto_vec<tree> arguments;
  arguments.safe_push(fold_convert(build_pointer_type(type), data));
  arguments.safe_splice(extents);
  return build_call_array_loc(where, ptr_type_node,
                              build_fold_addr_expr(front_lookup(where, "sclk_view")),
                              (int)arguments.length(), arguments.address());
}

static tree call_on_dense_arrays(entry_draft *e, kernel *k) {
  location_t where = e->frame.where;
  tree statements = NULL_TREE;
  auto_vec<tree> extents;
  for (int d = 0; d < dense_rank(k); d++) {
    extents.safe_push(front_local(e->frame.function, "extent", ptrdiff_type_node));
    append_to_statement_list(
        assignment(extents[d], item_at(ptrdiff_type_node, e->extents, size_int(d))), &statements);
  }
  call_draft draft;
  start_call(&draft, where, STREAM_KERNEL, k->shape.name);
  draft.call->kernel = &k->shape;
  for (int i = 0; i < k->shape.parameter_count; i++) {
    const stream_parameter *p = &k->shape.parameters[i];
    tree type = k->parameters[i].type, value = e->frame.values[i];
    bool reduces = stream_role_reduces(p->role);
    operand o = {};
    if (p->role == STREAM_PLAIN) {
      o.stream.base = add_value(&draft, is_passed_by_value(type)
                                            ? value
                                            : item_at(passed_type(type), value, size_zero_node));
    } else {
      tree stream = dense_stream(where, value, type, reduces, extents);
      if (!read_operand(&draft, stream, p->name, reduces, &o) ||
          !set_element_type(&draft, &o, type, reduces))
        return NULL_TREE;
      o.stream.name = p->name;
    }
    list_push(streams_arena(), draft.call->operands, o.stream);
  }
  append_to_statement_list(build_kernel_site(&draft, k), &statements);
  return statements;
}

static bool takes_value(const kernel *k, int i) {
  return k->shape.parameters[i].role == STREAM_PLAIN && is_passed_by_value(k->parameters[i].type);
}

tree build_kernel_entry(kernel *k) {
  entry_draft e;
  site_frame *frame = &e.frame;
  location_t where = frame->where = DECL_SOURCE_LOCATION(k->decl);
  for (int i = 0; i < k->shape.parameter_count; i++)
    add_parameter(&e, k->shape.parameters[i].name, k->parameters[i].type, takes_value(k, i));
  declare_entry(&e, k->decl);
  auto_vec<tree> addresses;
  for (int i = 0; i < k->shape.parameter_count; i++)
    addresses.safe_push(takes_value(k, i) ? address_of_value(&e, frame->values[i])
                                          : frame->values[i]);
  tree list = local_array(frame, ptr_type_node, addresses);
  tree description = address_of(kernel_description(where, k));
  append_to_statement_list(runtime_call(where, "sclk_call_", {frame->site, description, list}),
                           &frame->body);
  if (tree dense = dense_rank(k) ? call_on_dense_arrays(&e, k) : NULL_TREE) {
    tree is_dense = build2(NE_EXPR, boolean_type_node, e.extents, null_pointer_node);
    frame->body = build3(COND_EXPR, void_type_node, is_dense, dense, frame->body);
  }
  front_define_function(frame->function, frame->body);
  return build_fold_addr_expr(frame->function);
}

/* ---- Nodes */

static bool takes_value(const port_declaration *port) {
  return port->role != ROLE_INPUT && port->role != ROLE_OUTPUT && is_passed_by_value(port->type);
}

tree build_node_entry(declared_node *node) {
  entry_draft e;
  site_frame *frame = &e.frame;
  location_t where = frame->where = DECL_SOURCE_LOCATION(node->decl);
  list_each (port, node->ports)
    add_parameter(&e, port->name, port->type, takes_value(port));
  declare_entry(&e, node->decl);
  auto_vec<tree> addresses;
  list_each (port, node->ports) {
    tree value = frame->values[addresses.length()];
    addresses.safe_push(takes_value(port) ? address_of_value(&e, value) : value);
  }
  tree list =
      addresses.is_empty() ? null_pointer_node : local_array(frame, ptr_type_node, addresses);
  append_to_statement_list(
      runtime_call(where, "sclk_node_call_",
                   {frame->site, node_info_address(where, node), list, thread_team()}),
      &frame->body);
  front_define_function(frame->function, frame->body);
  return build_fold_addr_expr(frame->function);
}
