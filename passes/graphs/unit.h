/* A block or a graph, as one flat set of equations: loops are unrolled, and the equations of what
   it calls or ties are copied in. What an equation computes is known to the plugin alone; here it
   only reads some places and defines others. Equal names are equal pointers. */
#ifndef PASSES_GRAPHS_UNIT_H
#define PASSES_GRAPHS_UNIT_H

#include "passes/equations/order.h"
#include "passes/graphs/messages.h"

enum {
  FLOW_MOST_EQUATIONS = 100000,
  FLOW_MOST_ITEMS = 1 << 20, /* of one variable */
  FLOW_DEEPEST_CASE = 1000
};

/* ---- Variables */

typedef enum {
  FLOW_LOCAL,
  FLOW_EXPORT,
  FLOW_OUT,
  FLOW_INOUT,
  FLOW_ACCUMULATE,
  /* No equation defines the rest. */
  FLOW_PLAIN,
  FLOW_STREAM,
  FLOW_BEFORE,  /* what the FLOW_INOUT variable before this one held when the call began */
  FLOW_POINTED, /* an array that a pointer leads to */
} flow_role;

/* Some consecutive items of a variable. An item is a scalar, or a value that is not taken apart. */
typedef struct {
  int variable;
  int first;
  int count; /* 0 for no place */
} flow_place;

typedef struct {
  const char *name;
  flow_role role;
  int items;
  void *type; /* the plugin's */
  ir_location location;
  flow_place pointer; /* for FLOW_POINTED */
} flow_variable;

/* ---- Equations */

typedef struct {
  flow_place place;
  void *stand_in; /* for the place, in the plugin's expression */
  ir_location location;
  bool has_neighbours; /* it is the stream of an sclk_at */
  flow_place loan;     /* the part of it that a function points to, and may write */
  void *loan_type;
  bool defines; /* the loan, since no other equation does */
} flow_use;

typedef enum {
  FLOW_ADDITIONS,
  FLOW_MULTIPLICATIONS,
  FLOW_DIVISIONS,
  FLOW_COMPARISONS,
  FLOW_CALLS,
  FLOW_OTHER_OPERATIONS,
  FLOW_OPERATION_KINDS
} flow_operation;

typedef enum {
  FLOW_DEFINITION,
  FLOW_ARGUMENT, /* its target is the value that a call passes */
  FLOW_TERM,     /* of a sum: where it reads its own target, that is the sum so far */
  FLOW_TEST,     /* its target is the condition of a case */
  FLOW_CALL,     /* of a C function, which defines what is lent to it */
  FLOW_MENTION,  /* of a neighbour, in text that constants rule out */
} flow_equation_kind;

typedef struct {
  flow_equation_kind kind;
  flow_place target;
  LIST(flow_use) uses;
  void *value; /* the plugin's expression */
  int operations[FLOW_OPERATION_KINDS];
  bool uses_position;
  int branch;
  int region;
  ir_location location;
  ir_location site; /* the same, or the call that brought it into its block */
} flow_equation;

/* Branch 0 is always taken. The two sides of a case are an even branch and the next. */
typedef struct {
  int test; /* an equation */
  int depth;
  const int *path; /* the branch round it at each depth, from 0 to itself */
} flow_branch;

/* Where equations were written, for pictures. Region 0 is the whole unit. */
typedef enum {
  FLOW_REGION_BLOCK,
  FLOW_REGION_GRAPH,
  FLOW_REGION_CASES,
  FLOW_REGION_TEST,
  FLOW_REGION_BRANCH,
} flow_region_kind;

typedef struct {
  flow_region_kind kind;
  const char *label;
  int parent;
  bool is_called;
  int_list after; /* for a block, its predecessors; for a branch or a test, the test before it */
  bool if_true;   /* whether that test holds */
} flow_region;

/* ---- Units */

typedef struct flow_unit flow_unit;

typedef struct {
  const char *name;
  flow_role role;
  int variable;
  int type;                /* equal types have equal numbers */
  int pointer_type;        /* the same for what it decays to */
  const char *operation;   /* of an accumulator */
  const char *declaration; /* "double g[2]" */
  ir_location location;
  flow_unit *exporter; /* the predecessor that it comes from, once the unit is linked */
} flow_parameter;

struct flow_unit {
  flow_context *context;
  const char *name;
  ir_location location;
  bool is_graph;
  bool is_defined;
  bool is_linked;
  bool has_gaps; /* some of its text could not be read, so a missing equation is no news */
  bool has_unknown_wiring;        /* its parameters or predecessors are in error */
  bool has_failed;                /* that has been reported */
  LIST(flow_unit *) predecessors; /* of a graph: its outputs */
  LIST(flow_unit *) members;      /* of a graph: all that it ties, each after its predecessors */
  LIST(flow_parameter) parameters;
  LIST(flow_variable) variables;
  LIST(flow_equation) equations;
  LIST(flow_branch) branches;
  LIST(flow_region) regions;
  equation_graph needs; /* once it is checked */
};

flow_unit *flow_create(flow_context *context, const char *name, bool is_graph);

/* Each returns the number of what it adds. */
int flow_add_variable(flow_unit *unit, flow_variable variable);
int flow_add_region(flow_unit *unit, flow_region_kind kind, const char *label, int parent);

/* Adds a case inside BRANCH, and returns its true side; or 0, after an error, if it is too deep. */
int flow_add_case(flow_unit *unit, int branch, int test);

/* Adds the variable too, and for FLOW_INOUT its FLOW_BEFORE. */
void flow_add_parameter(flow_unit *unit, flow_parameter parameter, flow_variable variable);

/* Returns false, after an error, if the unit cannot take COUNT more equations. */
bool flow_has_room(flow_unit *unit, int count, ir_location where);

/* Copies CALLEE into BRANCH and REGION of UNIT, with one of ARGUMENTS for each parameter. SITE is
   the call, or 0. Returns the region of the copy. */
int flow_copy_into(flow_unit *unit, const flow_unit *callee, const flow_place *arguments,
                   int branch, int region, ir_location site);

flow_place flow_whole(const flow_unit *unit, int variable);
bool flow_same_place(flow_place a, flow_place b);

/* What reading PLACE means: for an sclk_inout parameter, its value before the call. */
flow_place flow_for_reading(const flow_unit *unit, flow_place place);

flow_role flow_role_at(const flow_unit *unit, flow_place place);

/* "t[2]" */
const char *flow_name(const flow_unit *unit, flow_place place);

bool flow_is_written(flow_role role);

/* Whether an equation for it is a result of its unit. */
bool flow_is_result(flow_role role);

/* The word that declares it, with a blank after that: "sclk_accumulate(max) ", or "". */
const char *flow_word(const flow_unit *unit, const flow_parameter *parameter);

const flow_parameter *flow_find_parameter(const flow_unit *unit, const char *name);

bool flow_encloses(const flow_unit *unit, int outer, int inner);

/* Whether no element takes both branches. */
bool flow_exclusive(const flow_unit *unit, int a, int b);

#endif
