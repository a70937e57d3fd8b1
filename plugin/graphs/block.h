/* What the files of plugin/graphs share. */

#ifndef STREAMCLK_PLUGIN_GRAPHS_BLOCK_H
#define STREAMCLK_PLUGIN_GRAPHS_BLOCK_H

#include "plugin/equations/equations.h"
#include "plugin/streams/streams.h"

extern "C" {
#include "passes/graphs/graphs.h"
}

/* ---- declarations.cc */

/* The block or graph that FUNCTION declares, or null. */
flow_unit *unit_of(tree function);

/* ---- items.cc. An item is a scalar, a union, or a struct with bit-fields. */

/* The number of items in TYPE; anything above FLOW_MOST_ITEMS stands for all that is. */
int items_in(tree type);

/* The number of the item at which a part of PART_TYPE lies OFFSET bytes into TYPE; or -1. */
int item_at_offset(tree type, int64_t offset, tree part_type);

/* The part of the lvalue WHOLE that starts at item FIRST and has PART_TYPE; the item if that is
   null. */
tree part_of(tree whole, int first, tree part_type);

const char *spell_part(void *type, int first, int count);

/* Whether two types are the same but for qualifiers and lengths that vary, behind pointers too. */
bool are_alike(tree a, tree b);

/* ---- parameters.cc */

/* Gives UNIT the parameters of FUNCTION. Returns false after an error. */
bool read_parameters(flow_unit *unit, tree function);

/* The type in which a variable that is declared with TYPE is kept. */
tree kept_type(tree type);

/* ---- A block's body, while it is being read */

struct block_name {
  int variable;  /* -1 for the counter of a loop */
  tree constant; /* its value, if that is known */
  bool has_initialiser;
};

struct block_reader {
  flow_unit *unit;
  tree function;
  location_t where;
  hash_map<tree, block_name> names{};
  hash_set<tree> counters{};
  hash_set<tree> assigned{};
  int branch = 0;
  int region = 0;
  int branch_of_loop = -1;     /* that the innermost loop stands in, if there is one */
  tree_code jump = ERROR_MARK; /* BREAK_STMT or CONTINUE_STMT, until its loop has seen it */
  int turns = 0;
};

/* A constant part of a variable. */
struct block_place {
  flow_place place;
  tree type;
};

/* ---- statements.cc */

/* Reads the body of FUNCTION, which has just been parsed, into UNIT. */
void read_block(flow_unit *unit, tree function);

/* Reports an error that leaves part of the block unread. */
void refuse_in_block(block_reader *r, location_t where, const char *cause, const char *remedy);

/* Adds a local that no name refers to. */
block_place add_local(block_reader *r, const char *name, tree type);

/* ---- places.cc */

tree block_constant(block_reader *r, tree expression);

/* Whether LVALUE is a constant part of a variable. An index outside it is an error. */
bool find_block_place(block_reader *r, tree lvalue, block_place *found);

/* Whether POINTER is the address of a part of TYPE. */
bool find_pointed_block_place(block_reader *r, tree pointer, tree type, block_place *found);

/* Whether POINTER is a constant address in a variable. If so, finds all that it may reach, and how
   many bytes into that it points. */
bool find_reach(block_reader *r, tree pointer, block_place *reach, int64_t *offset);

/* ---- expressions.cc */

/* Adds the equation that gives VALUE to TARGET, which is null for a call or a mention. The result
   lasts until the next is added, and is null if there is no room. */
flow_equation *add_block_equation(block_reader *r, flow_equation_kind kind,
                                  const block_place *target, tree value);

/* Notes the neighbours in CODE, which constants rule out. They still count towards the margin. */
void mention_neighbours(block_reader *r, tree code);

/* ---- calls.cc */

/* Checks a call of a block or a graph in a block, and leaves it pending. */
tree call_subgraph(location_t where, tree callee, vec<tree, va_gc> *arguments);

/* Adds the equations of such a call. */
void read_subgraph_call(block_reader *r, tree call);

/* ---- body.cc */

/* Writes the statements of the kernel FUNCTION, whose parameters are those of GRAPH. */
tree write_graph_body(const flow_unit *graph, const flow_schedule *schedule, tree function);

#endif
