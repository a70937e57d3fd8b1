/* `#pragma streamclk stream`, which lets a node call the C function that follows it. */

#include "plugin/gcc.h"

#include "plugin/nodes/node.h"

static const int64_t largest_frame = 1 << 28;
static const char usage[] =
    "write '#pragma streamclk stream reads(p:160) writes(q:33)', and 'threadsafe' if it is";

struct declared_rate {
  const char *name;
  location_t where;
  node_role role;
  int64_t frame;
};

/* The pragma that waits for its function. */
static struct {
  location_t where;
  LIST(declared_rate) rates;
  bool threadsafe;
  tree definition; /* that has begun since */
} waiting;

static vec<framed_function *> framed_functions;

static bool expect(cpp_ttype wanted, tree *value, location_t *where) {
  if (pragma_lex(value, where) == wanted)
    return true;
  diagnose_error(*where,
                 diagnostic_text("expected %s in this pragma",
                                 wanted == CPP_NAME
                                     ? "a parameter's name"
                                     : diagnostic_text("'%s'", cpp_type2name(wanted, 0))),
                 usage);
  return false;
}

static bool read_rates(node_role role) {
  tree name, symbol;
  location_t name_at, symbol_at;
  if (!expect(CPP_OPEN_PAREN, &symbol, &symbol_at))
    return false;
  for (cpp_ttype next = CPP_COMMA; next != CPP_CLOSE_PAREN;) {
    if (next == CPP_EOF)
      diagnose_error(name_at, "expected ')' in this pragma", usage);
    if (next == CPP_EOF || !expect(CPP_NAME, &name, &name_at) ||
        !expect(CPP_COLON, &symbol, &symbol_at))
      return false;
    declared_rate rate = {arena_string(streams_arena(), IDENTIFIER_POINTER(name)), name_at, role,
                          read_pragma_number("a rate", largest_frame, &next)};
    if (!rate.frame)
      return false;
    list_push(streams_arena(), waiting.rates, rate);
  }
  return true;
}

static bool read_clauses() {
  tree clause;
  location_t where;
  for (cpp_ttype type; (type = pragma_lex(&clause, &where)) != CPP_EOF;) {
    bool is_name = type == CPP_NAME;
    if (is_name && id_equal(clause, "threadsafe")) {
      waiting.threadsafe = true;
    } else if (is_name && (id_equal(clause, "reads") || id_equal(clause, "writes"))) {
      if (!read_rates(id_equal(clause, "reads") ? ROLE_INPUT : ROLE_OUTPUT))
        return false;
    } else if (type != CPP_COMMA) {
      diagnose_error(where, "unknown clause of '#pragma streamclk stream'", usage);
      return false;
    }
  }
  if (waiting.rates.count == 0)
    diagnose_error(waiting.where, "'#pragma streamclk stream' names nothing to read or write",
                   usage);
  return waiting.rates.count > 0;
}

static void give_up_waiting() {
  if (waiting.where)
    diagnose_error(waiting.where, "no function follows '#pragma streamclk stream'",
                   "put it just before the function's declaration or definition");
  waiting = {};
}

static void handle_stream(cpp_reader *) {
  give_up_waiting();
  waiting.where = input_location;
  if (!read_clauses())
    waiting = {};
}

static tree call_framed(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (!inside_node())
    return front_plain_call(where, callee, arguments);
  for (unsigned i = framed_functions.length(); i-- > 0;)
    if (framed_functions[i]->decl == callee)
      return mark_call(where, callee, &framed_functions[i]->ports, framed_functions[i]->threadsafe,
                       arguments);
  abandon_node_body();
  return error_mark_node;
}

static const char *give_rate(port_declaration *port, const declared_rate *rate) {
  if (port->frame)
    return "has two rates";
  if (!POINTER_TYPE_P(port->type) || token_obstacle(TREE_TYPE(port->type)))
    return "is not a pointer to tokens of a known size";
  if (rate->role == ROLE_OUTPUT && TYPE_READONLY(strip_array_types(TREE_TYPE(port->type))))
    return "is written, but points to const";
  *port = {port->name, rate->role, TREE_TYPE(port->type), rate->frame};
  return nullptr;
}

static bool give_rates(framed_function *framed) {
  list_each (rate, waiting.rates) {
    const char *problem = diagnostic_text("is not a parameter of '%s'", name_of(framed->decl));
    list_each (port, framed->ports)
      if (strcmp(port->name, rate->name) == 0)
        problem = give_rate(port, rate);
    if (problem) {
      diagnose_error(
          rate->where, diagnostic_text("'%s' %s", rate->name, problem),
          "give one rate to each pointer that the function reads or writes a frame through");
      return false;
    }
  }
  return true;
}

static void attach_rates(tree function) {
  auto *framed = arena_new(streams_arena(), framed_function);
  *framed = {front_keep(function), {}, waiting.threadsafe};
  for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
    list_push(streams_arena(), framed->ports,
              port_declaration{arena_string(streams_arena(), name_of(parameter)), ROLE_VALUE,
                               front_keep(TREE_TYPE(parameter)), 0});
  if (is_kernel(function) || is_node(function) || stdarg_p(TREE_TYPE(function))) {
    diagnose_error(waiting.where, diagnostic_text("'%s' cannot be given rates", name_of(function)),
                   "the pragma is for ordinary functions with a fixed list of parameters");
  } else {
    if (give_rates(framed))
      framed_functions.safe_push(framed);
    front_hook_calls(function, call_framed);
  }
  waiting = {};
}

static void on_declaration(void *data, void *) {
  tree decl = (tree)data;
  if (!waiting.where || waiting.definition || TREE_CODE(decl) == PARM_DECL)
    return;
  if (TREE_CODE(decl) == FUNCTION_DECL)
    attach_rates(decl);
  give_up_waiting();
}

static void on_definition_start(void *data, void *) {
  if (waiting.where && !waiting.definition)
    waiting.definition = (tree)data;
}

static void on_definition_end(void *data, void *) {
  if (waiting.definition && !decl_function_context((tree)data))
    attach_rates((tree)data);
}

static void register_pragma(void *, void *) {
  if (!flag_preprocess_only || !cpp_get_options(parse_in)->directives_only)
    c_register_pragma_with_expansion("streamclk", "stream", handle_stream);
}

void frames_register(const char *plugin) {
  register_callback(plugin, PLUGIN_PRAGMAS, register_pragma, nullptr);
  register_callback(plugin, PLUGIN_FINISH_DECL, on_declaration, nullptr);
  register_callback(plugin, PLUGIN_START_PARSE_FUNCTION, on_definition_start, nullptr);
  register_callback(plugin, PLUGIN_PRE_GENERICIZE, on_definition_end, nullptr);
  front_after_parsing(give_up_waiting);
}
