/* Registers the pragmas and the attribute, and follows the parser to the function that a pragma at
   file scope marks. */

#include "plugin/gcc.h"

#include "plugin/diagnostics.h"
#include "plugin/marks/mark.h"
#include "plugin/marks/marks.h"

/* The innermost of the marks at file scope that wait for a function definition. */
static mark *waiting;

/* GCC has no event for the start of a function that is defined in its class. */
static vec<mark *> marks_in_classes;

/* Of the C++ front end. */
extern bool at_class_scope_p() __attribute__((weak));

static bool in_function_body() {
  return current_function_decl && cfun && building_stmt_list_p();
}

static void handle_mark(mark_kind kind) {
  mark *m = mark_create(kind, input_location);
  if (kind == MARK_KERNEL || kind == MARK_OFF)
    clauses_parse(m);
  if (in_function_body()) {
    extents_mark_statement(m);
  } else if (kind == MARK_SCOP || kind == MARK_END_SCOP) {
    diagnose_error(m->where, "'#pragma scop' and '#pragma endscop' belong inside a function",
                   "put '#pragma streamclk kernel' before a function to mark all of it");
  } else if (!compiling_c() && at_class_scope_p()) {
    marks_in_classes.safe_push(m);
  } else {
    m->outer = waiting;
    waiting = m;
  }
}

template <mark_kind kind> static void handle_pragma(cpp_reader *) {
  handle_mark(kind);
}

/* ---- Marks on functions */

static void give_up_waiting(void * = nullptr, void * = nullptr) {
  if (waiting)
    report_nothing_to_mark(waiting);
  waiting = nullptr;
}

static void on_function_start(void *function, void *) {
  if (waiting)
    extents_mark_function(waiting, (tree)function);
  waiting = nullptr;
}

static void on_declaration(void *declaration, void *) {
  if (TREE_CODE((tree)declaration) != PARM_DECL)
    give_up_waiting();
}

static bool precedes(location_t a, location_t b) {
  return linemap_compare_locations(line_table, a, b) > 0;
}

static bool is_next_member(const mark *m, tree function) {
  location_t start = DECL_SOURCE_LOCATION(function);
  tree owner = DECL_CONTEXT(function);
  if (!owner || !RECORD_OR_UNION_TYPE_P(owner) || !precedes(m->where, start) ||
      !precedes(DECL_SOURCE_LOCATION(TYPE_STUB_DECL(owner)), m->where))
    return false;
  for (tree member = TYPE_FIELDS(owner); member; member = DECL_CHAIN(member))
    if (precedes(m->where, DECL_SOURCE_LOCATION(member)) &&
        precedes(DECL_SOURCE_LOCATION(member), start))
      return false;
  return true;
}

static void on_function_end(void *event_data, void *) {
  tree function = (tree)event_data;
  for (mark *m : marks_in_classes)
    if (is_next_member(m, function))
      extents_mark_function(m, function);
  if (lookup_attribute("streamclk_kernel", DECL_ATTRIBUTES(function)))
    extents_mark_function(mark_create(MARK_ATTRIBUTE, DECL_SOURCE_LOCATION(function)), function);
  if (marks_exist())
    extents_find(function);
}

static tree handle_attribute(tree *node, tree, tree, int, bool *drop) {
  if (TREE_CODE(*node) != FUNCTION_DECL) {
    diagnose_error(DECL_SOURCE_LOCATION(*node), "only a function can be 'streamclk_kernel'",
                   "put '#pragma streamclk kernel' before a loop or block to mark it");
    *drop = true;
  }
  return NULL_TREE;
}

static void register_attributes(void *, void *) {
  static const attribute_spec kernel = {"streamclk_kernel", 0,      0, true, false, false, false,
                                        handle_attribute,   nullptr};
  register_attribute(&kernel);
}

/* ---- Pragmas */

static void (*next_unknown_pragma)(cpp_reader *, location_t);

/* GCC would ignore a misspelt pragma without a word. */
static void on_unknown_pragma(cpp_reader *reader, location_t where) {
  const cpp_token *space = cpp_peek_token(reader, 0);
  if (space->type == CPP_NAME &&
      strcmp((const char *)NODE_NAME(space->val.node.node), "streamclk") == 0)
    diagnose_error(space->src_loc, "unknown pragma",
                   compiling_c() ? "'#pragma streamclk' goes on with kernel, off, clock, burst or "
                                   "stream"
                                 : "in C++, '#pragma streamclk' goes on with kernel or off");
  else if (next_unknown_pragma)
    next_unknown_pragma(reader, where);
}

static void register_pragmas(void *, void *) {
  /* With these options GCC drops the pragmas that expand macros, instead of copying them. */
  if (flag_preprocess_only && cpp_get_options(parse_in)->directives_only)
    return;
  c_register_pragma_with_expansion("streamclk", "kernel", handle_pragma<MARK_KERNEL>);
  c_register_pragma("streamclk", "off", handle_pragma<MARK_OFF>);
  c_register_pragma(nullptr, "scop", handle_pragma<MARK_SCOP>);
  c_register_pragma(nullptr, "endscop", handle_pragma<MARK_END_SCOP>);
  if (!flag_preprocess_only) {
    next_unknown_pragma = cpp_get_callbacks(parse_in)->def_pragma;
    cpp_get_callbacks(parse_in)->def_pragma = on_unknown_pragma;
  }
}

void marks_register(const char *plugin) {
  if (!compiling_c_family())
    return;
  register_callback(plugin, PLUGIN_PRAGMAS, register_pragmas, nullptr);
  register_callback(plugin, PLUGIN_ATTRIBUTES, register_attributes, nullptr);
  register_callback(plugin, PLUGIN_START_PARSE_FUNCTION, on_function_start, nullptr);
  register_callback(plugin, PLUGIN_FINISH_DECL, on_declaration, nullptr);
  register_callback(plugin, PLUGIN_PRE_GENERICIZE, on_function_end, nullptr);
  register_callback(plugin, PLUGIN_FINISH_UNIT, give_up_waiting, nullptr);
}
