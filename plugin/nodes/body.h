/* A node's body while it is being read: its variables, its equations, and the network so far. */

#ifndef STREAMCLK_PLUGIN_NODES_BODY_H
#define STREAMCLK_PLUGIN_NODES_BODY_H

#include "plugin/nodes/node.h"

/* The bytes of a variable that one equation defines. */
struct stream_piece {
  int64_t offset;
  tree type;
  int wire;
  location_t where;
};

struct equation;

struct sum_term {
  const equation *added;
  int before; /* the wire of the terms before it */
};

struct stream_variable {
  tree decl;
  tree type;
  const port_declaration *port; /* if it is a parameter */
  int port_wire;
  bool has_initialiser;
  /* A local of one branch of an `if` has no wire: its value is computed where it is used, so that
     it is computed only if the branch is taken. */
  int branch;
  const equation *inlined;
  bool being_inlined;
  bool is_zero_elsewhere; /* than in the one branch that defines it */
  LIST(stream_piece) pieces;
  LIST(sum_term) terms;
  bool warned_of;
};

/* What the names in an equation mean, innermost first. An unrolled loop gives its counter a value,
   and each of its turns has its own locals. */
struct scope {
  tree decl;
  tree value;
  stream_variable *variable;
  const scope *outer;
};

/* A constant part of a variable. */
struct place {
  stream_variable *variable;
  int64_t offset;
  tree type;
};

struct equation {
  location_t where;
  const scope *names;
  tree value; /* an expression; a condition if there are branches; or a call with no target */
  const equation *if_true;
  const equation *if_false;
  place target;
  tree written;    /* the target as an assignment spells it, or null */
  int wire;        /* that it defines */
  int order;       /* in the unrolled text */
  int loop;        /* numbers the outermost one round it from 1; or 0 */
  int cases;       /* numbers the `if` that it comes from; or 0 */
  bool is_operand; /* it stands for an operand of a stream operator */
  int *outputs;    /* of a call: for each port that it writes, the wire */
  tree taken;      /* of a call in a branch: the local that says for which tokens it is made */
};

/* An expression whose wire is known, so that writing it again gives the same one. */
struct known_wire {
  tree expression;
  const scope *names;
  int_list operands;
  int wire;
};

struct node_body {
  declared_node *node;
  network *net;
  LIST(known_wire) markers;
  LIST(known_wire) conditions;
  bool failed;
};

/* Gives an error, and returns the wire of the instants, which stands in for what is missing. */
int refuse_in(node_body *body, location_t where, const char *cause, const char *remedy);

/* ---- places.cc */

const scope *look_up(const scope *names, const_tree decl);

/* The value of an expression over constants and counters, or null. */
tree constant_value(const scope *names, tree expression);

/* Whether LVALUE is a variable of the node, or a constant part of an array of it. */
bool find_place(const scope *names, tree lvalue, place *found);

/* "t[2]" */
const char *place_name(const place *part);

/* Returns the wire that an equation at WHERE is to define. */
int define_place(node_body *body, location_t where, const place *part);

/* Returns a piece that holds all of PART, put together from smaller ones if need be. */
stream_piece piece_holding(node_body *body, location_t where, const place *part);

/* Defines an output's own wire, unless one equation has. */
void complete_output(node_body *body, stream_variable *output);

/* ---- statements.cc */

/* The type of the array that an expression has decayed from, or null. */
tree array_behind(const scope *names, tree pointer);

/* ---- sums.cc */

/* Whether E has the form of a term: in a loop, it computes a local with an initialiser from that.
 */
bool looks_like_term(const equation *e);

/* If E is one more term of a sum, it takes over the piece that the terms so far define. */
bool continue_sum(node_body *body, equation *e);

/* The wire that PART means to an equation in the loop that sums it, or -1 for its finished value.
 */
int sum_so_far(node_body *body, const equation *reader, const place *part);

/* ---- values.cc */

/* The wire of EXPRESSION, converted to TYPE. */
int wire_of(node_body *body, const equation *in, tree expression, tree type);

/* The wire of a marker's call, or of the array that it points to. */
int wire_of_marker(node_body *body, const equation *in, tree call);

/* Adds the operations of an equation. */
void read_equation(node_body *body, const equation *e);

/* ---- expressions.cc */

/* Adds a token function for the value of E, or for EXPRESSION in it if that is not null. */
int apply_expression(node_body *body, const equation *e, tree expression, tree type);

/* Reports token functions that reach beyond their operands. For the end of the file. */
void check_token_functions();

/* ---- functions.cc */

/* Each adds a function that does no more than its name says. */
int apply_conversion(node_body *body, location_t where, int operand, tree from, tree to);
int apply_negation(node_body *body, location_t where, int operand);
int apply_assembly(node_body *body, location_t where, const vec<stream_piece> &pieces, tree type);

/* The token function that calls a kernel or a C function. It takes the ports that are not outputs,
   then the others. */
const token_function *function_for_call(location_t where, const marker *call);

/* The type of what it takes for a port: a whole frame, if the port has frames. */
tree operand_type(const port_declaration *port);

#endif
