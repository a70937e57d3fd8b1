/* Declarations of memstreams and connectors, and the shapes of arrays. */

#ifndef STREAMCLK_PLUGIN_STREAMS_STORAGE_H
#define STREAMCLK_PLUGIN_STREAMS_STORAGE_H

#include "plugin/streams/trees.h"

/* ---- storage.cc */

void storage_register(const char *plugin);

/* A connector has the type "pointer to its element". A variable holds the address of its store,
   and a parameter the address of such a variable. */
bool is_connector(const_tree decl);
tree connector_address(tree decl);

bool is_memstream(const_tree decl);

/* Does to DECL what sclk_memstream does, and marks it as having that word. */
bool declare_memstream(tree decl);
void add_memstream_word(tree decl);

/* Makes DECL stand for `*pointer`, where that is a new variable that gets the memory. */
void move_to_heap(tree decl);

/* Reports that DECL, by name, and then CAUSE. Returns false. */
bool refuse_declaration(tree decl, const char *cause, const char *remedy);

/* For a memstream parameter that is not an array: the hidden parameter that points to it. */
tree referenced_by(const_tree parameter);

/* Adds a parameter that the user does not see, just before OWNER, which is being declared. */
tree add_hidden_parameter(tree owner, const char *purpose, tree type);
bool is_hidden_parameter(const_tree parameter);

/* Frees POINTER with the runtime's function RELEASE when the scope of DECL is left. */
void free_at_scope_exit(tree decl, tree pointer, const char *release);

/* If CLEANUP is such a statement, the name of its DECL; otherwise null. */
const char *freed_by(tree cleanup);

/* ---- dynamic.cc */

void dynamic_register(const char *plugin);

/* If DECL was declared with SCLK_ANY, gives it a dynamic shape and returns true. */
bool declare_if_dynamic(tree decl);
void declare_dynamic(tree decl, int rank);

/* The dynamic memstream whose initialiser is being parsed, which the caller gives memory; or null.
 */
tree take_awaiting_alloc();

/* The statements that give DECL its EXTENTS. A null CAPACITY is their product. */
tree set_dynamic_shape(tree decl, const vec<tree> &extents, tree capacity);

/* The number of dimensions that a dynamic memstream has; 0 for anything else. */
int dynamic_rank(const_tree decl);
tree dynamic_outer_extent(const_tree decl);
tree dynamic_capacity(const_tree decl);

/* Appends the values of the hidden variables of a dynamic memstream with these EXTENTS. */
void dynamic_state(const vec<tree> &extents, tree element_type, tree capacity, vec<tree> *values);

/* ---- bounds.cc */

void bounds_register(const char *plugin);

/* Whether the parameter was declared as an array with `[]` first. */
bool has_open_bound(const_tree parameter);

/* An array parameter's outer bound as it was written, or null. */
tree outer_bound(const_tree parameter);

/* Makes GCC forget that the parameter was declared as an array. */
void forget_bounds(tree parameter);

/* An array that an argument names. */
struct named_array {
  tree pointer;  /* to its start */
  tree row_type; /* what that points to */
  tree extent;   /* the number of rows, a ptrdiff_t */
  tree type;     /* of the whole, unless it is a parameter or dynamic */
  tree decl;     /* the variable that it is or is part of, if any */
};

/* Finds the array that ARGUMENT, folded or not, has decayed from. */
bool find_array(tree argument, named_array *array);

/* ---- passing.cc */

void passing_register(const char *plugin);

/* Says that a parameter of the function being declared is a connector or a memstream. */
void note_stream_parameter();

/* Kernels and their like give the words on their parameters a meaning of their own. */
bool has_roles(tree function);

/* ---- openmp.cc */

/* Whether PART is a clause that shares a variable, or that check_data_sharing refuses. */
bool is_sharing_clause(tree part);

/* Reports the connectors and memstreams that OpenMP would have to copy, and cannot. */
void check_data_sharing(tree function);

/* ---- escapes.cc */

/* Parameters and dynamic memstreams are pointers underneath. */
bool is_pointer_memstream(tree decl);

/* Reports each misuse of a memstream, a connector, a view or a kernel's name in the body of a
   function, or in the initialiser of a variable. */
void check_escapes(tree decl);

#endif
