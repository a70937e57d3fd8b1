/* Shared memstreams, as the rest of the plugin sees them.

   One is a memstream on the heap, whose memory the library for shared streams provides. When a
   function has been parsed, each access to an element of one becomes a call of that library, and
   the stream calls that may reach one are marked as collective. */

#ifndef STREAMCLK_PLUGIN_SHARED_SHARED_H
#define STREAMCLK_PLUGIN_SHARED_SHARED_H

#include "plugin/streams/operand.h"

/* ---- declare.cc */

void shared_register(const char *plugin);

bool is_shared(const_tree decl);

/* Whether it was declared with sclk_shared_by or allocated with sclk_all_alloc. */
bool is_dealt(const_tree decl);

/* Whether <streamclk/shared.h> has been included. */
bool shared_in_use();

/* The call that gives the memstream DECL its memory. */
tree shared_allocation(location_t where, tree decl, tree element_size, const vec<tree> &extents);

/* An MPI window takes milliseconds to make, so a memstream only gets one if its function reaches
   single elements of it, or passes it on. */
void note_elements_reached(tree decl);
void drop_unused_windows();

/* Reports that DECL has both sclk_shared and sclk_stream, and returns false. */
bool refuse_shared_stream(tree decl);

/* Returns false, after an error, unless both or neither are shared. */
bool check_sharing(location_t where, tree parameter, tree argument);

/* ---- addresses.cc */

/* The variable that POINTER leads into, if that is plain to see; or null. */
tree variable_reached(tree pointer);

/* The shared memstream that EXPRESSION is a part of, or null. */
tree shared_whole(tree expression);
tree start_of_shared(tree whole);

struct address_draft {
  location_t where;
  tree site;
  tree whole;
  int dimension;
  tree member; /* that the dimension belongs to, or null */
};

/* The address of LVALUE, which is part of the draft's whole. */
tree checked_address(address_draft *d, tree lvalue);

tree call_owner(location_t where, tree callee, vec<tree, va_gc> *arguments);

/* ---- elements.cc */

void elements_register(const char *plugin);

/* For the end of an ordinary function, once it is known that no address escapes. */
void lower_shared_accesses(tree function);

/* ---- calls.cc */

/* CALL is the runtime's call for the draft. Returns that, or its namesake for shared streams. */
tree shared_form_of(const call_draft *draft, tree call);

bool has_parameter(tree function, bool (*is_wanted)(const_tree));

/* Marks the collective calls of a function that has been parsed, and tells `report` of them. */
void mark_collective_calls(tree function);

/* Calls VISIT(tree *) on the body of FUNCTION, and on those of the functions nested in it. */
template <typename Visitor> void each_body(tree function, Visitor visit) {
  visit(&DECL_SAVED_TREE(function));
  cgraph_node *node = cgraph_node::get(function);
  for (node = node ? first_nested_function(node) : nullptr; node; node = next_nested_function(node))
    each_body(node->decl, visit);
}

#endif
