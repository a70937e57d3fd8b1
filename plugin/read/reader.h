/* What the files of this folder share. A refusal is sticky: the first one stays, the functions
   here go on with undefined values, and the walk stops after the statement. */

#ifndef STREAMCLK_PLUGIN_READ_READER_H
#define STREAMCLK_PLUGIN_READ_READER_H

#include "plugin/read/graph.h"

/* A value in variables. Only a float or double complex number has an imaginary part. */
struct value {
  ir_expr *real;
  ir_expr *imaginary;
};

/* One whole translation. */
struct reader {
  ir_context *ir;
  arena *memory;
  read_hooks hooks;
  region_refusal refusal;
  int statement_count;
  region_reading *region; /* null when a function is read */
  const_bitmap replaced;  /* of a region: see region_place */
  ir_builder prologue;    /* of a region: what is computed from its parameters alone */
  table objects;          /* of a region: the parameter that holds each object's address */
};

/* The translation of a region, or of one call of a function. */
struct frame {
  reader *shared;
  ir_context *ir;
  function *source;
  frame *caller;
  flow_graph graph;
  ir_builder at;
  table names;  /* the value of each SSA name */
  table locals; /* the storage of each declaration that has some */
  table scopes; /* for a loop's header, the list of storage that lives for one iteration */
  value result; /* the variables that a return assigns, or the address that it copies to */
};

/* ---- refusals.cc */

/* Refuses the construct at the frame's location. */
void refuse(frame *f, const char *cause, const char *remedy);
bool refused(const frame *f);
void refuse_graph(frame *f);
void refuse_call(frame *f, gcall *call);
void refuse_errno(frame *f);
void refuse_size(frame *f);
void refuse_operation(frame *f, tree_code code);

/* Refuses a type that variables cannot hold. */
void check_type(frame *f, tree type);

/* Refuses a statement that nothing can be made of. Returns whether it may be translated. */
bool check_statement(frame *f, gimple *statement);

bool is_errno_address(gimple *statement);

/* ---- names.cc */

/* What the user would call an SSA name, an object or a reference to memory. */
const char *name_of(arena *memory, tree t);

/* The user's variable that an SSA name is a value of, or null. */
tree user_variable(tree name);

/* ---- types.cc */

/* Whether values of TYPE have a real and an imaginary part. */
bool is_pair(tree type);

/* The type of each part of a value of TYPE. */
ir_type part_type(ir_context *ir, tree type);

/* A constant of any scalar type. */
value constant_value(ir_context *ir, tree constant);

/* An operation that the loop language lacks, as a call. */
ir_expr *host_operation(ir_context *ir, tree_code code, tree type, int count,
                        ir_expr *const *operands);

/* ---- values.cc */

frame frame_create(reader *shared, function *source, frame *caller, const ir_builder *at);
void locate(frame *f, location_t where);
value new_variables(frame *f, const char *name, tree type);
void assign(frame *f, value variables, value from);

/* Assigns FROM to new variables and returns those. */
value hold(frame *f, const char *name, value from);

/* The variables of an SSA name that the frame's own code defines. */
value variables_of(frame *f, tree name);

/* The value of an SSA name, a constant or an address. */
value operand(frame *f, tree t);

/* The same, where it is not complex, or as one opaque value if it is. */
ir_expr *whole_operand(frame *f, tree t);

/* ---- operations.cc */

/* The value that an assignment computes from operands that are not in memory. */
value operation_value(frame *f, gassign *statement);
ir_expr *comparison(frame *f, tree_code code, tree a, tree b);
ir_expr *as_index(frame *f, tree t);

/* Applies an operation that the loop language lacks to whole OPERANDS. */
ir_expr *opaque_operation(frame *f, tree_code code, tree type, int count, const tree *operands);

/* ---- complex.cc */

ir_expr *pair_join(frame *f, tree type, value pair);
value pair_split(frame *f, tree type, ir_expr *whole);

/* An assignment whose result is a pair. */
value pair_operation(frame *f, gassign *statement);

/* ---- memory.cc */

/* Whether T, an operand of a statement, is in memory. */
bool in_memory(tree t);
ir_expr *address_of(frame *f, tree reference);
ir_expr *advance(frame *f, ir_expr *address, ir_expr *bytes);
value load(frame *f, const char *name, tree type, ir_expr *address);
void store(frame *f, tree type, ir_expr *address, value from);

/* Gives TARGET, an SSA name or a scalar in memory, a value. */
void deliver(frame *f, tree target, value from);

/* The value of an operand, or of a scalar in memory. */
value fetch(frame *f, tree source);

/* ---- locals.cc */

ir_expr *new_storage(frame *f, const char *name, tree type);

/* Gives storage to the locals in memory that do not outlive the frame. */
void place_locals(frame *f, bool whole_function);

/* Starts the life of those that live for one iteration of HEADER's loop. */
void declare_locals(frame *f, const flow_node *header);

/* ---- copies.cc */

/* Copies a struct or array. A null FROM stands for zeros. */
void copy_object(frame *f, tree type, ir_expr *to, ir_expr *from);

/* Translates a call of memcpy or memset. */
void read_block_call(frame *f, gcall *call);

/* ---- calls.cc */

void read_call_statement(frame *f, gcall *call);
void read_return(frame *f, greturn *statement);

/* ---- flow.cc */

/* Translates the frame's graph. */
void read_graph(frame *f);
void read_assignment(frame *f, gassign *statement);

/* Assigns the PHIs at the end of E. */
void read_edge_copies(frame *f, edge e);

/* ---- region.cc */

/* The value of an SSA name that is defined before the region. */
value region_input(frame *f, tree name);
ir_expr *region_object(reader *shared, tree object);

/* Records that the variable used by E stands for DECLARATION, if that is the user's. */
void region_note(reader *shared, tree declaration, ir_expr *e);

/* Whether PHI, in the block after the graph, depends on the way out of it. */
bool merges_exits(const flow_graph *graph, gphi *phi);

#endif
