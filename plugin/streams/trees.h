/* Small tools for reading and building the C front end's trees. */

#ifndef STREAMCLK_PLUGIN_STREAMS_TREES_H
#define STREAMCLK_PLUGIN_STREAMS_TREES_H

#include "plugin/gcc.h"

#include "plugin/diagnostics.h"
#include "plugin/front/front.h"

extern "C" {
#include "passes/streams/call.h"
}

/* Memory that lasts as long as the compiler. */
arena *streams_arena();

/* Reports an error, and returns error_mark_node. */
tree refuse(location_t where, const char *cause, const char *remedy);

/* ---- Reading */

const char *name_of(const_tree decl);
const char *type_text(tree type);
location_t location_or(tree expression, location_t fallback);

/* Strips conversions of every kind. */
tree unconverted(tree expression);

/* Whether the two types are compatible, qualifiers aside. */
bool same_type(tree a, tree b);

/* The number of array levels of TYPE, and of those that come from a typedef. */
int array_rank(tree type);
int typedef_rank(tree type);

/* Strips LEVELS array levels. */
tree inner_type(tree type, int levels);

/* The outer extent of an array type as a ptrdiff_t, or null if it has none. */
tree extent_of(tree array_type);

bool contains_pointer(tree type);

/* The variable that an lvalue is or is part of, or else the dereference that it is part of. */
tree base_of(tree lvalue);

/* Whether EXPRESSION is a call of the header's function NAME. */
bool is_call_of(tree expression, const char *name);

/* The first part of EXPRESSION that is WANTED, or null. */
tree find_part(tree expression, tree wanted);

/* What an ARRAY_REF or COMPONENT_REF reads from the constant TABLE at KEY, an index or a field; or
   null. Either may be null. */
tree constant_item(tree reference, tree table, tree key);

/* Notes that the plugin keeps on a declaration, under a KEY that no program can spell. */
tree note_on(const_tree decl, const char *key);
void set_note(tree decl, const char *key, tree value);

/* Calls VISIT(tree *part, int *descend) on each distinct part of *ROOT, as walk_tree does. */
template <typename Visitor> void each_part(tree *root, Visitor visit) {
  auto step = [](tree *part, int *descend, void *data) -> tree {
    (*(Visitor *)data)(part, descend);
    return NULL_TREE;
  };
  walk_tree_without_duplicates(root, step, &visit);
}

/* The same, but a part is visited at each place where it occurs, so that VISIT may replace it. */
template <typename Visitor> void each_use(tree *root, Visitor visit) {
  hash_set<tree> seen;
  auto guarded = [&](tree *part, int *descend) {
    visit(part, descend);
    if (*part && EXPR_P(*part) && seen.add(*part))
      *descend = 0;
  };
  auto step = [](tree *part, int *descend, void *data) -> tree {
    (*(decltype(guarded) *)data)(part, descend);
    return NULL_TREE;
  };
  walk_tree(root, step, &guarded, nullptr);
}

/* Puts a copy of REPLACEMENT in the place of each use of DECL in *ROOT. */
void replace_uses(tree *root, tree decl, tree replacement);

/* ---- Building */

/* An argument of a hooked call, folded as GCC would before using it. */
tree folded(tree argument);

tree index_constant(HOST_WIDE_INT value);
tree address_of(tree lvalue);
tree assignment(tree target, tree value);
tree when(tree condition, tree statement);

/* `((TYPE *)pointer)[index]` */
tree item_at(tree type, tree pointer, tree index);

/* `for (counter = 0; counter < count; counter++) body`. If its turns are INDEPENDENT, GCC is asked
   to vectorise it at any level of optimisation. */
tree counted_loop(tree counter, tree count, tree body, bool independent = false);

/* A call of the header's function NAME. Arguments are converted, but not checked. */
tree runtime_call(location_t where, const char *name, std::initializer_list<tree> arguments,
                  const vec<tree> &more = vNULL);

tree runtime_type(location_t where, const char *name);

/* A struct or array of TYPE from its members' values, in order. Null is zero. */
tree aggregate(tree type, const vec<tree> &values);
tree aggregate(tree type, std::initializer_list<tree> values);

/* The address of a new read-only copy of VALUE. */
tree constant_address(location_t where, tree value);

/* The same for an array of ITEMS; null if there are none. */
tree constant_array(location_t where, tree item_type, const vec<tree> &items);

/* Gives DECL the linkage of FUNCTION. An inline one may be defined in many files. */
void link_like(tree function, tree decl);

tree string_constant(const char *text);

/* A name for the object file that no other has. */
const char *unique_symbol(const char *stem);

/* Returns POINTER, marked as one that the plugin itself takes from a memstream or a connector. */
tree taken(tree pointer);
bool is_taken(const_tree expression);

#endif
