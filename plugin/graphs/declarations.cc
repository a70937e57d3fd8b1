/* The words sclk_block, sclk_preds and sclk_graph, and the life of what they declare. */

#include "plugin/gcc.h"

#include "plugin/arguments.h"
#include "plugin/files.h"
#include "plugin/graphs/block.h"
#include "plugin/graphs/graphs.h"
#include "plugin/streams/kernel.h"

static flow_context context;
static hash_map<tree, flow_unit *> *units;
static vec<tree> blocks;
static front_call_handler next_interceptor;

/* Of the declaration being parsed. */
static vec<tree> recent_parameters;
static tree pending_outputs; /* a TREE_LIST; error_mark_node if sclk_graph was refused */
static int errors_before_body;

flow_unit *unit_of(tree function) {
  flow_unit **known = units->get(function);
  return known ? *known : nullptr;
}

static flow_unit *new_unit(tree function, bool is_graph) {
  flow_unit *unit = flow_create(&context, name_of(front_keep(function)), is_graph);
  unit->location = DECL_SOURCE_LOCATION(function);
  units->put(function, unit);
  return unit;
}

static void print_messages() {
  list_each (message, context.messages) {
    auto_diagnostic_group group;
    location_t where = (location_t)message->location;
    if (!message->is_warning)
      diagnose_error(where, message->cause, nullptr);
    else if (!diagnose_warning(where, message->cause, nullptr))
      continue;
    list_each (note, message->notes)
      diagnose_note((location_t)note->location, note->text);
    diagnose_note(where, message->remedy);
  }
  context.messages.count = 0;
}

static bool refuse_declaration(tree decl, const char *cause, const char *remedy) {
  diagnose_error(DECL_SOURCE_LOCATION(decl), diagnostic_text("'%s' %s", name_of(decl), cause),
                 remedy);
  return false;
}

/* ---- Words */

static tree function_in(tree argument) {
  tree named = unconverted(TREE_VALUE(argument));
  return TREE_CODE(named) == ADDR_EXPR ? TREE_OPERAND(named, 0) : named;
}

/* Returns false, after an error, unless all of ARGUMENTS are blocks or graphs. */
static bool add_predecessors(flow_unit *unit, tree arguments, const char *word) {
  bool valid = true;
  for (; arguments; arguments = TREE_CHAIN(arguments)) {
    tree function = function_in(arguments);
    flow_unit *predecessor = unit_of(function);
    bool is_known = !predecessor;
    list_each (earlier, unit->predecessors)
      is_known |= *earlier == predecessor;
    if (!is_known)
      list_push(context.memory, unit->predecessors, predecessor);
    valid &= predecessor != nullptr;
    if (predecessor || error_operand_p(function))
      continue;
    diagnose_error((location_t)unit->location,
                   diagnostic_text("%s names '%s', which is not a block or a graph of this file",
                                   word, DECL_P(function) ? name_of(function) : "an expression"),
                   "declare it with sclk_block or sclk_graph, above or in a header");
    if (DECL_P(function))
      diagnose_note(DECL_SOURCE_LOCATION(function), "declared here");
  }
  return valid;
}

static tree call_block(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (is_block(current_function_decl))
    return call_subgraph(where, callee, arguments);
  return refuse(where, diagnostic_text("the block '%s' is called outside a block", name_of(callee)),
                diagnostic_text("tie it into a kernel with 'sclk_graph(%s) void NAME(...);', and "
                                "call that",
                                name_of(callee)));
}

static tree intercept_kernel(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (is_block(current_function_decl))
    return call_subgraph(where, callee, arguments);
  return next_interceptor ? next_interceptor(where, callee, arguments) : NULL_TREE;
}

static bool apply_block(tree decl, tree) {
  if (TREE_CODE(decl) != FUNCTION_DECL || current_function_decl || is_kernel(decl) ||
      front_has_word(decl, "node"))
    return refuse_declaration(
        decl, "cannot be a block",
        "a block is a function at file scope, and not a kernel or a node too");
  tree earlier = lookup_name(DECL_NAME(decl));
  if (!VOID_TYPE_P(TREE_TYPE(TREE_TYPE(decl))) || stdarg_p(TREE_TYPE(decl)))
    refuse_declaration(decl, "is a block, which cannot return a value or take '...'",
                       "make it void, and give it sclk_export parameters");
  else if (earlier && TREE_CODE(earlier) == FUNCTION_DECL && !is_block(earlier) &&
           !DECL_IS_UNDECLARED_BUILTIN(earlier))
    refuse_declaration(decl, "was declared before as something else",
                       "put sclk_block on every declaration");
  front_hook_calls(decl, call_block);
  return true;
}

static bool apply_graph(tree decl, tree outputs) {
  if (TREE_CODE(decl) != FUNCTION_DECL)
    return false; /* The word "kernel" comes with it, and has said so. */
  if (current_function_decl)
    return refuse_declaration(decl, "is a graph inside a function", "declare it at file scope");
  if (!outputs)
    refuse_declaration(decl, "is a graph with no output block",
                       "list its last blocks in sclk_graph(...); one that is defined in another "
                       "file is declared with sclk_kernel");
  pending_outputs = outputs ? front_keep(outputs) : error_mark_node;
  return true;
}

static void refuse_stray_predecessors(tree decl) {
  if (front_has_word(decl, "preds") && !is_block(decl))
    refuse_declaration(decl, "has sclk_preds, but is not a block",
                       "add sclk_block; to give a graph predecessors, call it from a block");
}

/* ---- Blocks */

static flow_unit *declare_block(tree decl) {
  front_hook_calls(decl, call_block);
  TREE_USED(decl) = 1;
  if (!unit_of(decl))
    blocks.safe_push(decl);
  return unit_of(decl) ? unit_of(decl) : new_unit(decl, false);
}

static void define_block(tree decl) {
  flow_unit *block = declare_block(decl);
  if (block->is_defined)
    return;
  bool is_parsed = errorcount == errors_before_body;
  block->location = DECL_SOURCE_LOCATION(decl);
  block->is_defined = true;
  block->has_unknown_wiring = !read_parameters(block, decl);
  bool has_parameters = !block->has_unknown_wiring;
  for (tree list = front_all_word_arguments(decl, "preds"); list; list = TREE_CHAIN(list))
    block->has_unknown_wiring |= !add_predecessors(block, TREE_VALUE(list), "sclk_preds");
  block->has_failed = block->has_unknown_wiring || !is_parsed;
  flow_link(block);
  if (has_parameters && is_parsed) {
    read_block(block, decl);
    flow_check(block);
  }
  print_messages();
}

/* ---- Graphs */

/* After an earlier declaration of DECL, GCC keeps that one's parameters. */
static void take_recent_parameters(tree decl) {
  int count = list_length(DECL_ARGUMENTS(decl));
  for (tree first : recent_parameters)
    if (list_length(first) == count && tree_last(first) == recent_parameters.last())
      DECL_ARGUMENTS(decl) = first;
  for (tree parameter = DECL_ARGUMENTS(decl); parameter; parameter = DECL_CHAIN(parameter))
    DECL_CONTEXT(parameter) = decl;
}

static bool is_in_header(location_t where) {
  const line_map_ordinary *map = nullptr;
  linemap_resolve_location(line_table, where, LRK_MACRO_EXPANSION_POINT, &map);
  return map && !MAIN_FILE_P(map);
}

static void describe_graph(const flow_unit *graph, const flow_schedule *schedule) {
  if (dump_requested("equations"))
    dump_stage("equations", graph->name, flow_print(graph, schedule));
  if (arguments.report) {
    flow_notes notes = flow_report(graph, schedule);
    list_each (note, notes)
      diagnose_note((location_t)note->location, diagnostic_text("streamclk: %s", note->text));
  }
  if (arguments.dot_folder)
    write_picture((location_t)graph->location, graph->name, flow_draw(graph));
}

static void define_as_kernel(const flow_unit *graph, const flow_schedule *schedule, tree decl) {
  for (tree parameter = DECL_ARGUMENTS(decl); parameter; parameter = DECL_CHAIN(parameter))
    if (variably_modified_type_p(TREE_TYPE(parameter), NULL_TREE))
      TREE_TYPE(parameter) = kept_type(TREE_TYPE(parameter));
  /* Every file that includes the header defines it. */
  DECL_WEAK(decl) |= TREE_PUBLIC(decl) && is_in_header(input_location);
  tree body = write_graph_body(graph, schedule, decl);
  tree scope = DECL_INITIAL(decl);
  DECL_SAVED_TREE(decl) = build3(BIND_EXPR, void_type_node, BLOCK_VARS(scope), body, scope);
  TREE_SIDE_EFFECTS(DECL_SAVED_TREE(decl)) = 1;
  define_kernel(decl);
}

/* Without one it can still be a subgraph. */
static bool has_stream(const flow_unit *graph) {
  list_each (parameter, graph->parameters)
    if (parameter->role != FLOW_PLAIN && parameter->role != FLOW_ACCUMULATE)
      return true;
  return false;
}

static void define_graph(tree decl, tree outputs) {
  if (DECL_INITIAL(decl) && !unit_of(decl)) {
    refuse_declaration(decl, "already has a body", "give the graph another name");
    return;
  }
  if (unit_of(decl)) {
    diagnose_error(input_location,
                   diagnostic_text("the graph '%s' is defined twice", name_of(decl)),
                   "keep one sclk_graph; declare it elsewhere with sclk_kernel");
    diagnose_note((location_t)unit_of(decl)->location, "first defined here");
    return;
  }
  take_recent_parameters(decl);
  /* A body marks it as defined, for GCC. */
  DECL_INITIAL(decl) = make_node(BLOCK);
  BLOCK_SUPERCONTEXT(DECL_INITIAL(decl)) = decl;
  TREE_USED(DECL_INITIAL(decl)) = TREE_USED(decl) = 1;
  bool has_signature = kernel_is_valid(decl);
  flow_unit *graph = new_unit(decl, true);
  graph->is_defined = true;
  graph->has_failed = graph->has_unknown_wiring = outputs == error_mark_node || !has_signature ||
                                                  !read_parameters(graph, decl) ||
                                                  !add_predecessors(graph, outputs, "sclk_graph");
  if (!graph->has_failed)
    flow_tie(graph);
  print_messages();
  if (graph->has_failed)
    return;
  flow_schedule schedule = flow_make_schedule(graph);
  describe_graph(graph, &schedule);
  if (has_stream(graph))
    define_as_kernel(graph, &schedule, decl);
}

/* ---- Events */

static void finish_declaration(void *data, void *) {
  tree decl = (tree)data;
  if (TREE_CODE(decl) == PARM_DECL) {
    recent_parameters.safe_push(front_keep(decl));
    return;
  }
  refuse_stray_predecessors(decl);
  if (is_block(decl))
    declare_block(decl);
  else if (pending_outputs && is_kernel(decl) && !current_function_decl)
    define_graph(decl, pending_outputs);
  pending_outputs = NULL_TREE;
  recent_parameters.truncate(0);
}

static void start_definition(void *, void *) {
  recent_parameters.truncate(0);
  errors_before_body = errorcount;
}

static void finish_definition(void *data, void *) {
  tree decl = (tree)data;
  pending_outputs = NULL_TREE;
  if (front_has_word(decl, "graph"))
    refuse_declaration(decl, "is a graph, whose body comes from its blocks",
                       "end it with ';', and put these equations in a block");
  refuse_stray_predecessors(decl);
  if (!is_block(decl))
    return;
  define_block(decl);
  DECL_SAVED_TREE(decl) = build_empty_stmt(DECL_SOURCE_LOCATION(decl));
}

/* A block's own function never reaches the object file. */
static void finish_file() {
  for (tree block : blocks) {
    flow_link(unit_of(block));
    if (cgraph_node *symbol = seen_error() ? nullptr : cgraph_node::get(block))
      symbol->remove();
  }
  print_messages();
}

void graphs_register(const char *plugin) {
  if (!compiling_c())
    return;
  context.memory = streams_arena();
  context.spell_part = spell_part;
  units = new hash_map<tree, flow_unit *>;
  front_add_word("block", apply_block);
  front_add_word("preds", nullptr);
  front_add_word("graph", apply_graph);
  next_interceptor = kernel_call_interceptor;
  kernel_call_interceptor = intercept_kernel;
  register_callback(plugin, PLUGIN_FINISH_DECL, finish_declaration, nullptr);
  register_callback(plugin, PLUGIN_START_PARSE_FUNCTION, start_definition, nullptr);
  register_callback(plugin, PLUGIN_PRE_GENERICIZE, finish_definition, nullptr);
  front_after_parsing(finish_file);
}
