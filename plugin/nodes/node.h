/* What the files of plugin/nodes share. */

#ifndef STREAMCLK_PLUGIN_NODES_NODE_H
#define STREAMCLK_PLUGIN_NODES_NODE_H

#include "plugin/equations/equations.h"
#include "plugin/streams/streams.h"

extern "C" {
#include "passes/nodes/node.h"
}

/* A parameter of anything that a node can call. */
struct port_declaration {
  const char *name;
  node_role role;
  tree type;     /* of one token, or of the plain value */
  int64_t frame; /* the tokens that a C function takes through it; 0 for all else */
};

typedef LIST(port_declaration) port_list;

struct declared_node {
  tree decl;
  port_list ports;
  const char *types;          /* spells the roles and types of the parameters */
  const char *signature_text; /* null until a generated prototype or the definition is seen */
  const node_signature *signature;
  location_t signed_at; /* by that prototype */
  compiled_node *compiled;
  bool failed;     /* an error has been given, so its uses are dropped without another */
  tree state_type; /* each of these once it is needed */
  tree info;
  tree unsigned_info; /* for callers that know only its parameters */
  tree functions;
};

/* ---- declarations.cc */

bool is_node(const_tree function);
declared_node *node_of(tree function);
const vec<declared_node *> &all_nodes();

/* Whether a node's body is being parsed. */
bool inside_node();

/* Says that the body being parsed cannot be compiled, for a reason that has been reported. */
void abandon_node_body();

/* ---- words.cc */

void words_register(const char *plugin);

/* The string literal that ARGUMENT is, or null. */
tree string_in(tree argument);

/* Reads a clock expression. Returns null after an error with its caret inside the string. */
const word *read_clock(location_t where, tree string);

/* The word of sclk_clock on DECL, or null. */
const word *pin_of(const_tree decl);

/* The value of the last `#pragma streamclk burst`. */
int64_t current_burst();

/* Reads the tokens of a pragma up to a ',' or ')' outside brackets, or its end, as an integer from
   1 to MOST. Returns 0 after an error. NEXT gets the token that ended it. */
int64_t read_pragma_number(const char *what, int64_t most, cpp_ttype *next);

/* ---- frames.cc */

/* A C function that `#pragma streamclk stream` has given rates. */
struct framed_function {
  tree decl;
  port_list ports;
  bool threadsafe;
};

void frames_register(const char *plugin);

/* ---- operators.cc */

/* Inside a node, an operator or a call on streams is parsed to a call of a function that exists
   only to carry this. Its arguments are converted, and arrays among them have not decayed. */
struct marker {
  op_kind kind; /* OP_APPLY for a call of a kernel or a C function, and OP_IMPORT for any node */
  tree type = NULL_TREE; /* of the result's tokens */
  bool is_fby = false;
  const word *w = nullptr;
  tree callee = NULL_TREE;
  const port_list *ports = nullptr;
  bool threadsafe = false;
};

void node_operators_register();
bool is_node_operator(const char *name);
const marker *marker_of(tree expression);

/* The marker for a call in a node's body, or error_mark_node. */
tree mark_call(location_t where, tree callee, const port_list *ports, bool threadsafe,
               vec<tree, va_gc> *arguments);

/* ---- types.cc */

/* Whether a value of TYPE travels in a variable of the loop language. */
bool is_scalar_token(tree type);
token_type token_type_of(tree type);

/* Why TYPE cannot be a token, or null. */
const char *token_obstacle(tree type);

/* Returns false, after an error, unless there is one of ARGUMENTS for each port, after SKIPPED. */
bool check_argument_count(location_t where, tree callee, const port_list *ports,
                          vec<tree, va_gc> *arguments, unsigned skipped);

/* ---- arrays.cc */

void node_arrays_register(const char *plugin);

/* ---- statements.cc */

/* Reads the body that has just been parsed. Returns null after an error. */
network *read_node_body(declared_node *node);

/* ---- calls.cc */

void node_calls_register();
tree call_node(location_t where, tree callee, vec<tree, va_gc> *arguments);

/* An `sclk_team_ *`. Threads come from GCC's OpenMP library, which only a program built for it
 * links. */
tree thread_team();

/* ---- tables.cc */

/* The address of the node's `sclk_node_info`, which may be in another file. */
tree node_info_address(location_t where, declared_node *node);

/* Defines that, with the plan. Until the pass, its table of functions holds the token functions. */
void define_node_tables(declared_node *node);

/* Gives the table of functions its final ENTRIES. */
void replace_node_functions(declared_node *node, const vec<tree> &entries);

/* ---- outputs.cc */

/* Gives the report, the dumps and the picture that the command asks for. */
void describe_node(const declared_node *node);

/* Writes the file of header=, if there is one. */
void write_node_header();

/* Whether WHERE is in that file, which this compilation is about to replace. */
bool is_in_node_header(location_t where);

#endif
