/* Builds what a kernel exports: its `sclk_kernel_info`, with the function that runs a batch. */

#include "plugin/gcc.h"

#include "plugin/byname/byname.h"
#include "plugin/streams/kernel.h"
#include "plugin/streams/streams.h"

/* SCLK_KERNEL_VERSION_, which is also part of each exported symbol. */
static const int format_version = 1;

char item_kind(tree type) {
  if (TREE_CODE(type) == BOOLEAN_TYPE)
    return 'b';
  if (INTEGRAL_TYPE_P(type))
    return TYPE_UNSIGNED(type) ? 'u' : 'i';
  if (SCALAR_FLOAT_TYPE_P(type))
    return 'f';
  if (COMPLEX_FLOAT_TYPE_P(type))
    return 'c';
  return POINTER_TYPE_P(type) ? 'p' : 'v';
}

tree passed_type(tree type) {
  return POINTER_TYPE_P(type) ? ptr_type_node : TYPE_MAIN_VARIANT(type);
}

static const char *exported_symbol(const kernel *k, const char *part) {
  return diagnostic_text("%s.sclk%d_%s.%s", k->shape.name, format_version, part, k->signature);
}

tree kernel_description(location_t where, kernel *k) {
  if (!k->description) {
    tree name = get_identifier(exported_symbol(k, "kernel"));
    k->description = front_keep(build_decl(DECL_SOURCE_LOCATION(k->decl), VAR_DECL, name,
                                           runtime_type(where, "sclk_kernel_info")));
    SET_DECL_ASSEMBLER_NAME(k->description, name);
    DECL_EXTERNAL(k->description) = TREE_PUBLIC(k->description) = 1;
    TREE_READONLY(k->description) = TREE_USED(k->description) = 1;
    DECL_ARTIFICIAL(k->description) = DECL_IGNORED_P(k->description) = 1;
  }
  return k->description;
}

tree kernel_exported_element(location_t where, kernel *k) {
  if (!k->exported_element) {
    auto_vec<tree> parameters;
    for (int i = 0; i < k->shape.parameter_count; i++) {
      bool is_plain = k->shape.parameters[i].role == STREAM_PLAIN;
      parameters.safe_push(
          front_parameter(where, k->shape.parameters[i].name,
                          is_plain ? passed_type(k->parameters[i].type) : ptr_type_node));
    }
    parameters.safe_push(front_parameter(where, "position", ptr_type_node));
    k->exported_element =
        front_declare_function(DECL_SOURCE_LOCATION(k->decl), k->shape.name,
                               exported_symbol(k, "element"), void_type_node, parameters, true);
  }
  return k->exported_element;
}

static tree call_element(const kernel *k, auto_vec<tree> &arguments) {
  tree parameter = DECL_ARGUMENTS(k->element);
  for (unsigned i = 0; i < arguments.length(); i++, parameter = DECL_CHAIN(parameter))
    arguments[i] = fold_convert(passed_type(TREE_TYPE(parameter)), arguments[i]);
  return build_call_expr_loc_array(DECL_SOURCE_LOCATION(k->decl), k->element,
                                   (int)arguments.length(), arguments.address());
}

static void export_element(kernel *k) {
  if (kernel_token_obstacle(k->decl) || (!TREE_PUBLIC(k->decl) && !k->exported_element))
    return;
  tree function = kernel_exported_element(DECL_SOURCE_LOCATION(k->decl), k);
  link_like(k->decl, function);
  auto_vec<tree> arguments;
  for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
    arguments.safe_push(parameter);
  front_define_function(function, call_element(k, arguments));
}

/* ---- The batch function */

struct batch_draft {
  tree function;
  tree slots;
  tree counter;
  tree body;
};

/* Reads VALUE once, before the loop. */
static tree hoisted(batch_draft *b, tree value) {
  tree variable = front_local(b->function, "slot", TREE_TYPE(value));
  append_to_statement_list(assignment(variable, value), &b->body);
  return variable;
}

static tree slot_address(batch_draft *b, int slot, int64_t step) {
  tree first = hoisted(b, item_at(ptr_type_node, b->slots, size_int(slot)));
  return fold_build_pointer_plus(first, size_binop(MULT_EXPR, b->counter, size_int(step)));
}

static tree advance(tree position, tree place) {
  tree item = item_at(uint64_type_node, position, place);
  return assignment(item, build2(PLUS_EXPR, uint64_type_node, unshare_expr(item),
                                 build_one_cst(uint64_type_node)));
}

/* GCC may then ignore what lies in memory, so a body that keeps any of its own there is left out.
 */
static bool has_independent_elements(const kernel *k) {
  bool independent = !k->shape.needs_position;
  each_part(&DECL_SAVED_TREE(k->element), [&](tree *part, int *) {
    bool is_local = VAR_P(*part) && auto_var_p(*part) && !DECL_HAS_VALUE_EXPR_P(*part);
    if (is_local && (TREE_ADDRESSABLE(*part) || AGGREGATE_TYPE_P(TREE_TYPE(*part))))
      independent = false;
    if (TREE_CODE(*part) == CALL_EXPR && !(call_expr_flags(*part) & ECF_CONST))
      independent = false;
  });
  return independent;
}

static tree build_batch(const kernel *k) {
  location_t where = DECL_SOURCE_LOCATION(k->decl);
  auto_vec<tree> parameters;
  parameters.safe_push(front_parameter(where, "count", size_type_node));
  parameters.safe_push(front_parameter(where, "slots", ptr_type_node));
  parameters.safe_push(front_parameter(where, "position", ptr_type_node));
  parameters.safe_push(front_parameter(where, "rank", integer_type_node));
  const char *symbol = unique_symbol(diagnostic_text("%s.batch", k->shape.name));
  tree function = front_declare_function(where, symbol, symbol, void_type_node, parameters, false);
  batch_draft b = {function, parameters[1], front_local(function, "element", sizetype), NULL_TREE};

  int count = k->shape.parameter_count;
  auto_vec<tree> arguments;
  for (int i = 0; i < count; i++) {
    tree type = k->parameters[i].type;
    if (k->shape.parameters[i].role == STREAM_PLAIN)
      arguments.safe_push(
          hoisted(&b, item_at(passed_type(type), slot_address(&b, i, 0), size_zero_node)));
    else
      arguments.safe_push(slot_address(&b, i, slot_elements(k, i) * int_size_in_bytes(type)));
  }
  arguments.safe_push(parameters[2]);
  for (int i = 0; i < count; i++)
    if (k->parameters[i].flags)
      arguments.safe_push(slot_address(&b, count + i, slot_elements(k, i)));

  tree turn = NULL_TREE;
  append_to_statement_list(call_element(k, arguments), &turn);
  if (k->shape.needs_position)
    for (tree place : {size_zero_node, parameters[3]})
      append_to_statement_list(advance(parameters[2], place), &turn);
  append_to_statement_list(
      counted_loop(b.counter, parameters[0], turn, has_independent_elements(k)), &b.body);
  front_define_function(function, b.body);
  return function;
}

/* ---- The description */

static tree filled_element(location_t where, tree item, int64_t items) {
  auto_vec<tree> copies;
  for (int64_t i = 0; i < items; i++)
    copies.safe_push(item);
  return constant_array(where, TREE_TYPE(item), copies);
}

static tree describe_parameter(location_t where, const kernel_parameter *p,
                               const stream_parameter *shape) {
  tree item_type = TYPE_MAIN_VARIANT(strip_array_types(p->type));
  int64_t item_size = int_size_in_bytes(item_type);
  auto_vec<tree> item_shape, neighbours;
  for (tree level = p->type; TREE_CODE(level) == ARRAY_TYPE; level = TREE_TYPE(level))
    item_shape.safe_push(extent_of(level));
  list_each (offset, p->neighbours) {
    neighbours.safe_push(index_constant(*offset));
  }
  tree fold = NULL_TREE, identity = NULL_TREE, empty = NULL_TREE;
  if (shape->fold) {
    int64_t items = int_size_in_bytes(p->type) / item_size;
    fold = fold_function(where, item_type, items, shape->fold, p->function);
    if (!p->function)
      empty = identity = filled_element(where, fold_identity(shape->fold, item_type), items);
    if (shape->fold == STREAM_FOLD_ADD)
      empty = filled_element(where, build_zero_cst(item_type), items);
  }
  return aggregate(runtime_type(where, "sclk_parameter"),
                   {string_constant(shape->name), index_constant(shape->role),
                    index_constant(item_kind(item_type)), size_int(item_size),
                    index_constant(item_shape.length()),
                    constant_array(where, ptrdiff_type_node, item_shape),
                    index_constant(shape->neighbour_rank),
                    size_int(p->neighbours.count / MAX(shape->neighbour_rank, 1)),
                    constant_array(where, ptrdiff_type_node, neighbours), size_int(shape->pushes),
                    fold, identity, empty});
}

void export_kernel(kernel *k) {
  if (seen_error())
    return;
  location_t where = DECL_SOURCE_LOCATION(k->decl);
  auto_vec<tree> parameters;
  for (int i = 0; i < k->shape.parameter_count; i++) {
    const kernel_parameter *p = &k->parameters[i];
    parameters.safe_push(describe_parameter(where, p, &k->shape.parameters[i]));
    if (p->function && TREE_CODE(p->type) != ARRAY_TYPE)
      k->shape.parameters[i].host_fold_in_order = fold_in_order(where, p->type, p->function);
  }
  tree description = kernel_description(where, k);
  DECL_INITIAL(description) =
      aggregate(TREE_TYPE(description),
                {index_constant(format_version), string_constant(k->shape.name),
                 index_constant(k->shape.parameter_count),
                 constant_array(where, runtime_type(where, "sclk_parameter"), parameters),
                 index_constant(k->shape.least_rank), index_constant(k->shape.needs_position),
                 build_fold_addr_expr(build_batch(k))});
  DECL_EXTERNAL(description) = 0;
  TREE_STATIC(description) = 1;
  link_like(k->decl, description);
  varpool_node::finalize_decl(description);
  export_element(k);
  offer_kernel(k);
}
