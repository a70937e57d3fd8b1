/* The streams in a call's arguments, and the site that carries the call out. */

#ifndef STREAMCLK_PLUGIN_STREAMS_OPERAND_H
#define STREAMCLK_PLUGIN_STREAMS_OPERAND_H

#include "plugin/streams/trees.h"

/* A call that is being read. */
struct call_draft {
  location_t where;
  stream_call *call;
  auto_vec<tree> values;
};

void start_call(call_draft *draft, location_t where, stream_call_kind kind, const char *name);
stream_value add_value(call_draft *draft, tree value);

/* A stream that an argument names. */
struct operand {
  stream_operand stream;
  const char *what; /* the argument, for messages */
  tree item_type;
  int dimensions;      /* an array's, its element's included; a connector's element's */
  int own_item_rank;   /* those that its declaration and its views give to the element */
  bool keeps_elements; /* a call may not take its elements apart */
  bool is_view;
  bool is_bounded;
  int sliced_rank; /* the dimensions that a view has listed, or 0 */
};

/* ---- operand.cc. Each function that returns a truth value has reported an error if it is false.
 */

void operand_register();

bool is_view(tree expression);

/* Whether read_operand would take the argument as more than one plain element. */
bool is_stream(tree argument);

/* Reads an array, a connector, a view, or a single element: a one-element memstream, or if
   ANY_VARIABLE any lvalue. */
bool read_operand(call_draft *draft, tree argument, const char *what, bool any_variable,
                  operand *result);

/* The arguments of a view or an operator, taken one at a time. */
struct argument_reader {
  call_draft *draft;
  const char *callee;
  const char *usage;
  tree *next;
  tree *end;
};

argument_reader reader_for(call_draft *draft, const char *usage, vec<tree, va_gc> *arguments);
bool read_argument(argument_reader *reader, tree *argument);
bool read_number(argument_reader *reader, stream_value *number);
bool read_constant(argument_reader *reader, const char *what, int least, int most, int *constant);
bool read_mode(argument_reader *reader, stream_edge *edge);

/* Reads the pointer that follows if EDGE is a constant for the elements of SOURCE. */
bool read_edge_value(argument_reader *reader, const operand *source, stream_edge *edge);
bool read_end(argument_reader *reader);

/* ---- element.cc */

bool refuse_operand(const call_draft *draft, const operand *o, const char *cause,
                    const char *remedy);

bool check_writable(const call_draft *draft, const operand *o);

/* Refuses two outputs that plainly overlap. */
bool check_apart(const call_draft *draft, const stream_operand *a, const stream_operand *b);

bool check_item_type(const call_draft *draft, const operand *o, tree item_type);

/* Gives the last ITEM_RANK dimensions to the element. A single element stays at rank 0 only if
   MAY_BE_SINGLE. */
bool set_item_rank(call_draft *draft, operand *o, int item_rank, bool may_be_single);

/* Requires elements of TYPE. */
bool set_element_type(call_draft *draft, operand *o, tree type, bool may_be_single);

/* Requires RANK dimensions of elements. */
bool set_rank(call_draft *draft, operand *o, int rank);
bool set_connector_rank(call_draft *draft, operand *o, int rank);

/* ---- site.cc */

/* What a site's function has for building its body: the call's values, which are its parameters,
   and an `sclk_array *` for each operand that is a stream. */
struct site_frame {
  location_t where;
  tree function;
  tree site;
  auto_vec<tree> values;
  auto_vec<tree> arrays;
  tree body;
};

/* Starts a function with the result type RESULT, and in it describes the draft's operands. */
void open_site(const call_draft *draft, tree result, site_frame *frame);

/* Ends the function with LAST, whose value it returns if it has one. Returns the call of it. */
tree close_site(call_draft *draft, site_frame *frame, tree last);

/* The call that FUNCTION is the site of, or null. */
const stream_call *call_of_site(tree function);
bool any_sites();

tree edge_value(const site_frame *frame, const stream_edge *edge);

/* Returns the address of a new local array of TYPE that holds VALUES. */
tree local_array(site_frame *frame, tree type, const vec<tree> &values);

/* ---- shapes.cc */

/* Returns false, after an error, if the call is sure to fail. */
bool check_constant_shapes(const call_draft *draft);

/* The same for the calls of a function that has just been parsed, through its connectors. */
void check_connector_shapes(tree function);

/* ---- operators.cc and queries.cc */

void operators_register();
void queries_register();

#endif
