/* Reads the parameters of a block or a graph. */

#include "plugin/gcc.h"

#include "plugin/graphs/block.h"
#include "plugin/spelling.h"
#include "plugin/streams/kernel.h"
#include "plugin/streams/storage.h"

static int type_number(tree type) {
  static vec<tree> known;
  for (unsigned i = 0; i < known.length(); i++)
    if (are_alike(known[i], type))
      return (int)i;
  known.safe_push(front_keep(type));
  return (int)known.length() - 1;
}

tree kept_type(tree type) {
  if (POINTER_TYPE_P(type) && variably_modified_type_p(type, NULL_TREE))
    return const_ptr_type_node;
  return front_keep(TYPE_MAIN_VARIANT(type));
}

static bool refuse_parameter(tree parameter, const char *cause, const char *remedy) {
  diagnose_error(DECL_SOURCE_LOCATION(parameter),
                 diagnostic_text("'%s' %s", name_of(parameter), cause), remedy);
  return false;
}

static flow_role flow_role_of(tree parameter) {
  switch (role_of(parameter)) {
  case STREAM_IN:
    return FLOW_STREAM;
  case STREAM_OUT:
    return front_has_word(parameter, "export") ? FLOW_EXPORT : FLOW_OUT;
  case STREAM_INOUT:
    return FLOW_INOUT;
  case STREAM_ACCUMULATE:
    return FLOW_ACCUMULATE;
  default:
    return FLOW_PLAIN;
  }
}

static bool check_parameter(tree decl) {
  kernel_parameter read = {};
  stream_parameter shape = {};
  read.decl = decl;
  if (is_hidden_parameter(decl) || !read_kernel_parameter(&read, &shape))
    return false;
  if (!DECL_NAME(decl))
    return refuse_parameter(decl, "cannot be wired", "blocks are wired by name: give it one");
  if (shape.role == STREAM_MOUT || shape.role == STREAM_REDUCE)
    return refuse_parameter(decl, "has a role that equations cannot give a value",
                            "use sclk_accumulate for a reduction; to push, store a flag and a "
                            "value, and follow the graph with a kernel");
  if (items_in(read.type) > FLOW_MOST_ITEMS)
    return refuse_parameter(decl, diagnostic_text("has more than %d items", FLOW_MOST_ITEMS),
                            "pass it by a plain pointer");
  return true;
}

static void add_parameter(flow_unit *unit, tree decl) {
  tree declared = declared_type(decl);
  bool is_sized = int_size_in_bytes(declared) > 0 && items_in(declared) <= FLOW_MOST_ITEMS;
  tree type = is_sized ? declared : TREE_TYPE(decl);
  flow_parameter parameter = {};
  parameter.name = name_of(front_keep(decl));
  parameter.role = flow_role_of(decl);
  parameter.type = type_number(type);
  parameter.pointer_type = type_number(TREE_TYPE(decl));
  parameter.declaration =
      arena_string(streams_arena(), spell_declaration(declared, parameter.name, nullptr));
  parameter.location = DECL_SOURCE_LOCATION(decl);
  if (tree operation = front_word_argument(decl, "accumulate", 0))
    parameter.operation = TREE_STRING_POINTER(operation);
  /* A graph's plain array is a pointer, as a kernel's is. */
  if (unit->is_graph && parameter.role == FLOW_PLAIN)
    type = TREE_TYPE(decl);
  flow_add_parameter(
      unit, parameter,
      {parameter.name, parameter.role, items_in(type), kept_type(type), parameter.location, {}});
}

bool read_parameters(flow_unit *unit, tree function) {
  bool valid = true;
  for (tree decl = DECL_ARGUMENTS(function); decl; decl = DECL_CHAIN(decl)) {
    if (check_parameter(decl))
      add_parameter(unit, decl);
    else
      valid = false;
  }
  return valid;
}
