/* A node as its equations say it: operations joined by wires. The front end builds one with the
   functions below; node.h compiles it. Wires and operations are numbered from 0. */
#ifndef PASSES_NODES_NETWORK_H
#define PASSES_NODES_NETWORK_H

#include "passes/clocks/system.h"
#include "passes/ir/ir.h"

#define NETWORK_MAX_OPERATIONS 200000
#define NETWORK_MAX_PARAMETERS 256
#define NETWORK_MAX_STATE_BYTES (INT64_C(1) << 30)

typedef struct {
  int64_t bytes;
  int64_t alignment;
  ir_type scalar; /* IR_VOID unless it is a plain number or pointer */
} token_type;

/* Computes one token of each result. It takes its operands, then the addresses of its results. */
typedef struct {
  const char *name;
  void *host;
  const bool *by_value; /* for each operand; the others are passed by address */
  bool returns_result;  /* rather than taking its address */
  bool is_arithmetic;   /* an expression on no arrays, which may share a loop with its like */
  bool is_negation;     /* `!` of a truth value */
  bool holds_address;   /* its result may point into an operand */
  bool calls_out;       /* a function of the user's that must see every frame, in order */
  bool is_threadsafe;   /* of those */
  bool may_scribble;    /* it may change its operands */
  bool needs_clearing;  /* it may leave part of a result unassigned */
} token_function;

typedef struct {
  const char *name; /* null for the value of an expression */
  ir_location location;
  token_type type;
  int definition;  /* an operation, or -1 */
  int depth;       /* of the calls that it came in through */
  const word *pin; /* or null */
  int instants;    /* the wire whose clock is the instants of the node that it belongs to */
  bool borrowed;   /* it may point into a value that lasts only for a batch */
  bool uniform;    /* a constant or a plain parameter, or computed from such: it has no clock */
  bool adjustable; /* it is uniform, and depends on a plain parameter */
} wire;

typedef enum {
  OP_INPUT,     /* parameter `count` */
  OP_PARAMETER, /* plain parameter `count` */
  OP_SAME,      /* a variable's definition */
  OP_PASS,      /* binds a parameter of a called node */
  OP_HOLD,      /* the stream of a uniform value */
  OP_APPLY,     /* `function` */
  OP_WHEN,      /* x and, unless there is a word, a condition */
  OP_MERGE,     /* a, b and, unless there is a word, a condition */
  OP_BUFFER,    /* `count` is the most that it may hold, or ENDLESS */
  OP_DELAY,     /* x, and what gives its first `count` tokens */
  OP_WINDOW,    /* of `count` tokens, `hop` apart */
  OP_UNGROUP,   /* into `count` tokens */
  OP_IMPORT,    /* a node of another file: its inputs and plain parameters, in order */
} op_kind;

typedef struct node_signature node_signature;

typedef struct {
  op_kind kind;
  ir_location location;
  int depth;
  int_list operands;
  int_list results;
  const word *w;
  int64_t count;
  int64_t hop;
  const token_function *function;
  const node_signature *signature;
  void *host;   /* the plugin's name for an imported node */
  bool implied; /* the user did not write it: it frames the tokens of a C function */
  bool plain;   /* the last operand of this delay or binding must be uniform */
  /* A buffer that is loose in its own node, where it breaks a cycle. A caller may step that node
     many times in an instant, but the steps still come one after another. */
  bool breaks_cycle;
  /* A delay whose result has a clock of its own, so that a loop can use its first tokens early. */
  bool elastic;
} operation;

typedef enum {
  ROLE_VALUE,
  ROLE_POINTER,
  ROLE_INPUT,
  ROLE_OUTPUT,
} node_role;

typedef struct {
  node_role role;
  int wire;
} node_parameter;

typedef struct {
  ir_location location;
  const char *cause;
  const char *remedy; /* may be null */
} node_message;

typedef LIST(node_message) node_messages;

typedef struct {
  arena *memory;
  const char *name;
  ir_location location;
  int64_t burst;
  LIST(wire) wires;
  LIST(operation) operations;
  LIST(node_parameter) parameters;
  node_messages errors;
} network;

/* Wire 0 of every network carries nothing: its clock is the node's instants. */
enum {
  NETWORK_INSTANTS = 0
};

network *network_create(arena *memory, const char *name, ir_location location, int64_t burst);

void network_fail(network *net, ir_location location, const char *cause, const char *remedy);

/* Returns a wire that is not yet defined. */
int network_add_wire(network *net, const char *name, ir_location location, token_type type);

/* Adds the next parameter and returns its wire, which is defined unless it is an output. */
int network_add_parameter(network *net, node_role role, const char *name, ir_location location,
                          token_type type);

/* An operation with nothing else filled in. */
operation operation_at(op_kind kind, ir_location location);

/* Adds an operation, which defines its results. */
void network_add(network *net, const operation *op);

/* Adds an operation with one more result, a new wire of that type, and returns the wire. */
int network_add_value(network *net, operation op, token_type type);

/* A list of one or two wires; a negative one is left out. */
int_list network_wires(network *net, int first, int second);

/* Copies in all of a compiled node. `arguments` has a wire for each of its parameters; those of
   its outputs become defined. */
void network_call(network *net, ir_location location, const network *callee, const int *arguments);

static inline const operation *network_definition(const network *net, int of_wire) {
  return &net->operations.items[net->wires.items[of_wire].definition];
}

bool network_has_plain_parameters(const network *net);

/* Follows definitions that only rename a wire. */
int network_origin(const network *net, int of_wire);

/* Whether a wire is uniform, and an expression over plain parameters. */
bool network_is_computed_from_parameters(const network *net, int of_wire);

/* Whether a merge in it follows a condition that depends on data. */
bool network_merges_by_data(const network *net);

/* The wire as a message names it: "'x'", or "the result of sclk_when". */
const char *network_describe(const network *net, int of_wire);

/* What the user wrote for it: "sclk_when", or a function's name. */
const char *operation_name(const operation *op);

/* The condition of a `when` or `merge` that depends on data, or -1. */
int operation_condition(const operation *op);

/* For each wire, those that it is computed from. */
equation_graph network_dependences(const network *net);

/* Ends the building: finds the uniform wires, and makes streams of those that must be streams. */
void network_finish(network *net);

#endif
