/* Subgraphs: calls of blocks and graphs in a block. */

#include "plugin/gcc.h"

#include "plugin/graphs/block.h"
#include "plugin/spelling.h"

static tree variable_type(const flow_unit *unit, const flow_parameter *parameter) {
  return (tree)unit->variables.items[parameter->variable].type;
}

/* ---- While the block is parsed */

static bool check_callee(location_t where, tree callee) {
  const flow_unit *unit = unit_of(callee);
  const char *cause = nullptr, *remedy = nullptr;
  if (callee == current_function_decl) {
    cause = "calls itself";
    remedy = "a graph is finite: unroll the recursion with a 'for'";
  } else if (!unit) {
    cause = "is a kernel, or a graph whose blocks are not in this file";
    remedy = "a block calls blocks, graphs and ordinary functions; a header can hold a graph with "
             "its blocks";
  } else if (!unit->is_defined) {
    cause = "is not defined yet";
    remedy = "define it above its caller";
  } else if (!unit->is_graph && unit->predecessors.count > 0) {
    cause = "has predecessors, so its arguments cannot be positional";
    remedy = diagnostic_text("tie it with sclk_graph(%s), and call that graph", unit->name);
  }
  if (cause) {
    diagnose_error(where, diagnostic_text("'%s' %s", name_of(callee), cause), remedy);
    diagnose_note(DECL_SOURCE_LOCATION(callee), "declared here");
  }
  return !cause;
}

static tree checked_input(location_t where, tree type, tree argument) {
  if (TREE_CODE(type) == ARRAY_TYPE)
    type = build_pointer_type(c_build_qualified_type(TREE_TYPE(type), TYPE_QUAL_CONST));
  /* Nothing is written through it, so a difference in qualifiers is no concern. */
  return are_alike(type, TREE_TYPE(argument)) ? folded(argument)
                                              : converted_to(where, type, argument);
}

tree call_subgraph(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (!check_callee(where, callee))
    return error_mark_node;
  const flow_unit *unit = unit_of(callee);
  if (!check_count_of_arguments(where, callee, list_length(DECL_ARGUMENTS(callee)),
                                vec_safe_length(arguments)))
    return error_mark_node;
  auto_vec<tree> values;
  bool valid = true;
  for (int i = 0; !unit->has_failed && i < unit->parameters.count; i++) {
    const flow_parameter *parameter = &unit->parameters.items[i];
    values.safe_push(flow_is_written(parameter->role)
                         ? folded((*arguments)[i])
                         : checked_input(where, variable_type(unit, parameter), (*arguments)[i]));
    valid &= values.last() != error_mark_node;
  }
  if (!valid)
    return error_mark_node;
  TREE_USED(callee) = 1;
  tree call = build_call_array_loc(where, void_type_node, build_fold_addr_expr(callee),
                                   (int)values.length(), values.address());
  TREE_SIDE_EFFECTS(call) = 1;
  return call;
}

/* ---- When it is read */

struct binding {
  block_reader *reader;
  const flow_unit *callee;
  const flow_parameter *parameter;
  tree type;
  tree argument;
};

static flow_place refuse_argument(const binding *b, const char *cause, const char *remedy) {
  flow_context *context = b->callee->context;
  flow_message *message = flow_complain(
      context, b->reader->where,
      diagnostic_text("the argument for '%s%s' of '%s' %s", flow_word(b->callee, b->parameter),
                      b->parameter->declaration, b->callee->name, cause),
      remedy);
  flow_add_note(context, message, b->parameter->location, "the parameter is declared here");
  b->reader->unit->has_failed = b->reader->unit->has_gaps = true;
  return {};
}

/* Whether the argument is a part of a variable, with the parameter's own type. */
static bool find_argument(const binding *b, block_place *found) {
  if (TREE_CODE(b->type) == ARRAY_TYPE)
    return find_pointed_block_place(b->reader, b->argument, b->type, found);
  tree lvalue = b->argument;
  while ((CONVERT_EXPR_P(lvalue) || TREE_CODE(lvalue) == NON_LVALUE_EXPR) &&
         are_alike(TREE_TYPE(lvalue), TREE_TYPE(TREE_OPERAND(lvalue, 0))))
    lvalue = TREE_OPERAND(lvalue, 0);
  return find_block_place(b->reader, lvalue, found) && are_alike(found->type, b->type);
}

static flow_place bind_value(const binding *b, tree type) {
  block_place value = add_local(b->reader, b->parameter->name, type);
  add_block_equation(b->reader, FLOW_ARGUMENT, &value, b->argument);
  return value.place;
}

/* An array that lies elsewhere is read in place, so that no item is touched before it is needed. */
static flow_place bind_pointer(const binding *b) {
  block_place reach;
  int64_t offset = 0;
  tree given = TREE_TYPE(unconverted(b->argument));
  given = find_reach(b->reader, b->argument, &reach, &offset) ? reach.type
          : POINTER_TYPE_P(given)                             ? TREE_TYPE(given)
                                                              : void_type_node;
  if (array_rank(given) == array_rank(b->type) && int_size_in_bytes(given) >= 0 &&
      int_size_in_bytes(given) - offset < int_size_in_bytes(b->type))
    return refuse_argument(b, "is too short", "pass an array with that many items");
  flow_place pointer = bind_value(b, const_ptr_type_node);
  flow_variable pointed = b->callee->variables.items[b->parameter->variable];
  pointed.role = FLOW_POINTED;
  pointed.pointer = pointer;
  return flow_whole(b->reader->unit, flow_add_variable(b->reader->unit, pointed));
}

static bool accumulates_alike(const binding *b, flow_place place) {
  list_each (own, b->reader->unit->parameters)
    if (own->variable == place.variable)
      return own->role == FLOW_ACCUMULATE && strcmp(own->operation, b->parameter->operation) == 0;
  return false;
}

static flow_place bind_result(const binding *b) {
  block_place found;
  if (!find_argument(b, &found) || !flow_is_written(flow_role_at(b->reader->unit, found.place)))
    return refuse_argument(b, "is not something of that type that an equation can define",
                           diagnostic_text("pass a local, an export or an output of type '%s'",
                                           spell_declaration(b->type, "", nullptr)));
  flow_role role = b->parameter->role;
  if ((role == FLOW_INOUT && flow_role_at(b->reader->unit, found.place) != FLOW_INOUT) ||
      (role == FLOW_ACCUMULATE && !accumulates_alike(b, found.place)))
    return refuse_argument(b, "has another role",
                           diagnostic_text("pass a parameter that is declared %stoo",
                                           flow_word(b->callee, b->parameter)));
  return found.place;
}

static flow_place bind(const binding *b) {
  block_place found;
  if (flow_is_written(b->parameter->role))
    return bind_result(b);
  if (find_argument(b, &found))
    return found.place;
  return TREE_CODE(b->type) == ARRAY_TYPE ? bind_pointer(b) : bind_value(b, b->type);
}

void read_subgraph_call(block_reader *r, tree call) {
  const flow_unit *callee = unit_of(get_callee_fndecl(call));
  auto_vec<flow_place> arguments;
  bool valid = true;
  for (int i = 0; i < call_expr_nargs(call); i++) {
    const flow_parameter *parameter = &callee->parameters.items[i];
    binding b = {r, callee, parameter, variable_type(callee, parameter), CALL_EXPR_ARG(call, i)};
    arguments.safe_push(bind(&b));
    valid &= arguments.last().count > 0;
  }
  if (valid)
    flow_copy_into(r->unit, callee, arguments.address(), r->branch, r->region, r->where);
}
