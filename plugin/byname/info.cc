/* Builds the `sclk_info` that a kernel, a graph or a node exports. */

#include "plugin/gcc.h"

#include "plugin/byname/offer.h"
#include "plugin/nodes/node.h"
#include "plugin/streams/kernel.h"
#include "plugin/streams/storage.h"

/* The members of an `sclk_parameter_info`. Null is zero. */
struct parameter_facts {
  const char *name;
  int role;
  int flags;
  tree type; /* an array of the items, if it has dimensions */
  tree bounds;
  int neighbour_rank;
  size_t neighbour_count;
  tree neighbours;
  const char *operation;
  tree identity;
  const word *clock;
};

/* Those of an `sclk_info` that its declaration does not give. */
struct info_facts {
  int kind;
  auto_vec<tree> parameters{};
  int64_t state_size = 0;
  tree code = NULL_TREE;
  tree entry = NULL_TREE;
  int dense_rank = 0;
  uint64_t types = 0;
};

const char *info_symbol(tree function) {
  return diagnostic_text("%s.sclk%d_info", name_of(function), SCLK_INFO_VERSION);
}

tree file_constant(location_t where) {
  const char *file = expand_location(where).file;
  return string_constant(file ? remap_macro_filename(file) : "");
}

/* The position among PARAMETERS of the one that EXTENT is, or -1. */
static tree bound_position(tree extent, const vec<tree> &parameters) {
  while (extent && (TREE_CODE(extent) == SAVE_EXPR || unconverted(extent) != extent))
    extent = TREE_OPERAND(extent, 0);
  for (unsigned i = 0; extent && TREE_CODE(extent) == PARM_DECL && i < parameters.length(); i++)
    if (DECL_NAME(parameters[i]) == DECL_NAME(extent) &&
        type_kind(TREE_TYPE(extent)) != SCLK_TYPE_BYTES)
      return index_constant(i);
  return index_constant(-1);
}

static tree describe_bounds(tree parameter, tree type, const vec<tree> &earlier) {
  auto_vec<tree> positions;
  positions.safe_push(bound_position(outer_bound(parameter), earlier));
  for (tree level = TREE_TYPE(type); TREE_CODE(level) == ARRAY_TYPE; level = TREE_TYPE(level))
    positions.safe_push(bound_position(extent_of(level), earlier));
  return constant_array(DECL_SOURCE_LOCATION(parameter), integer_type_node, positions);
}

static parameter_facts plain_facts(const char *name, tree parameter, tree type,
                                   const vec<tree> &earlier) {
  parameter_facts facts = {};
  facts.name = name;
  facts.flags = is_passed_by_value(type) ? SCLK_BY_VALUE_ : 0;
  facts.type = type;
  if (!POINTER_TYPE_P(type))
    return facts;
  facts.role = SCLK_PARAMETER_POINTER;
  facts.type = declared_type(parameter);
  facts.bounds = describe_bounds(parameter, type, earlier);
  if (TYPE_READONLY(strip_array_types(TREE_TYPE(type))))
    facts.flags |= SCLK_READ_ONLY;
  return facts;
}

static tree describe_parameter(location_t where, const parameter_facts &p) {
  tree type = p.type;
  int rank = array_rank(type);
  tree shape = describe_shape(where, type);
  if (p.role == SCLK_PARAMETER_POINTER && POINTER_TYPE_P(type)) {
    type = TREE_TYPE(type);
    rank = 1 + array_rank(type);
    shape = describe_shape(where, type, /*behind_pointer=*/true);
  }
  return aggregate(runtime_type(where, "sclk_parameter_info"),
                   {string_constant(p.name), index_constant(p.role), index_constant(p.flags),
                    describe_type(where, strip_array_types(type)), index_constant(rank), shape,
                    p.bounds, index_constant(p.neighbour_rank), size_int(p.neighbour_count),
                    p.neighbours, p.operation ? string_constant(p.operation) : NULL_TREE,
                    p.identity,
                    p.clock ? string_constant(word_brief(streams_arena(), p.clock)) : NULL_TREE,
                    build_int_cst(uint64_type_node, p.clock ? p.clock->period_weight : 0),
                    build_int_cst(uint64_type_node, p.clock ? p.clock->period_length : 0)});
}

static void export_info(tree function, const info_facts &facts) {
  location_t where = DECL_SOURCE_LOCATION(function);
  tree parameters =
      constant_array(where, runtime_type(where, "sclk_parameter_info"), facts.parameters);
  tree value =
      aggregate(runtime_type(where, "sclk_info"),
                {index_constant(SCLK_INFO_VERSION), index_constant(facts.kind),
                 string_constant(name_of(function)), file_constant(where),
                 index_constant(LOCATION_LINE(where)), index_constant(facts.parameters.length()),
                 parameters, size_int(facts.state_size), facts.code, facts.entry,
                 index_constant(facts.dense_rank), build_int_cstu(uint64_type_node, facts.types)});
  link_like(function, front_constant(where, info_symbol(function), value, true));
}

/* ---- Kernels and graphs */

static void add_reduction(location_t where, const kernel_parameter *p, stream_fold fold,
                          parameter_facts *facts) {
  static const char *const operators[] = {nullptr, "+", "*", "min", "max", "&", "|", "^"};
  if (p->function) {
    facts->operation = name_of(p->function);
    return;
  }
  tree item = TYPE_MAIN_VARIANT(strip_array_types(p->type));
  facts->operation = p->subtracts ? "-" : operators[fold];
  facts->identity = constant_address(where, fold == STREAM_FOLD_ADD ? build_zero_cst(item)
                                                                    : fold_identity(fold, item));
}

static parameter_facts kernel_facts(location_t where, const kernel_parameter *p,
                                    const stream_parameter *shape, const vec<tree> &earlier) {
  if (shape->role == STREAM_PLAIN)
    return plain_facts(shape->name, p->decl, p->type, earlier);
  parameter_facts facts = {};
  facts.name = shape->name;
  facts.role = shape->role;
  facts.type = p->type;
  auto_vec<tree> offsets;
  list_each (offset, p->neighbours)
    offsets.safe_push(index_constant(*offset));
  facts.neighbour_rank = shape->neighbour_rank;
  facts.neighbour_count = offsets.length() / MAX(shape->neighbour_rank, 1);
  facts.neighbours = constant_array(where, ptrdiff_type_node, offsets);
  if (shape->fold)
    add_reduction(where, p, shape->fold, &facts);
  return facts;
}

void offer_kernel(kernel *k) {
  if (!TREE_PUBLIC(k->decl))
    return;
  location_t where = DECL_SOURCE_LOCATION(k->decl);
  info_facts facts = {front_has_word(k->decl, "graph") ? SCLK_IS_GRAPH : SCLK_IS_KERNEL};
  auto_vec<tree> earlier;
  for (int i = 0; i < k->shape.parameter_count; i++) {
    facts.parameters.safe_push(describe_parameter(
        where, kernel_facts(where, &k->parameters[i], &k->shape.parameters[i], earlier)));
    earlier.safe_push(k->parameters[i].decl);
  }
  facts.code = address_of(kernel_description(where, k));
  facts.entry = build_kernel_entry(k);
  facts.dense_rank = dense_rank(k);
  facts.types = hash_of_types(k);
  export_info(k->decl, facts);
}

/* ---- Nodes */

static parameter_facts port_facts(const port_declaration *port, const signature_port *timing,
                                  tree parameter, const vec<tree> &earlier) {
  if (timing->role == ROLE_VALUE)
    return plain_facts(port->name, parameter, port->type, earlier);
  parameter_facts facts = {};
  facts.name = port->name;
  facts.role = port->role == ROLE_INPUT ? SCLK_PARAMETER_STREAM : SCLK_PARAMETER_OUT;
  facts.flags = (timing->endless ? SCLK_ENDLESS : 0) | (timing->domain ? SCLK_DATA_CLOCK : 0);
  facts.type = port->type;
  facts.clock = timing->clock;
  return facts;
}

void offer_node(declared_node *node) {
  if (!TREE_PUBLIC(node->decl) || seen_error())
    return;
  location_t where = DECL_SOURCE_LOCATION(node->decl);
  info_facts facts = {SCLK_IS_NODE};
  tree parameter = DECL_ARGUMENTS(node->decl);
  auto_vec<tree> earlier;
  for (int i = 0; i < node->ports.count; i++, parameter = DECL_CHAIN(parameter)) {
    facts.parameters.safe_push(describe_parameter(
        where,
        port_facts(&node->ports.items[i], &node->signature->ports.items[i], parameter, earlier)));
    earlier.safe_push(parameter);
  }
  facts.state_size = node->signature->state_bytes;
  facts.code = node_info_address(where, node);
  facts.entry = build_node_entry(node);
  facts.types = hash_of_types(node);
  export_info(node->decl, facts);
}
