/* What the files of plugin/byname share. */

#ifndef STREAMCLK_PLUGIN_BYNAME_OFFER_H
#define STREAMCLK_PLUGIN_BYNAME_OFFER_H

#include "plugin/byname/byname.h"
#include "plugin/streams/trees.h"

/* For its constants. Its layouts are the target's, and come from the program's own copy. */
#include "runtime/include/streamclk/byname.h"

/* The symbol of FUNCTION's description. */
const char *info_symbol(tree function);

/* The file of WHERE, as __FILE__ would give it. */
tree file_constant(location_t where);

/* ---- types.cc */

/* One of SCLK_TYPE_..., leaving aside whether a struct can be spelled. */
int type_kind(tree type);

/* The address of the `sclk_type` of ITEM_TYPE, or null if it has no constant size. */
tree describe_type(location_t where, tree item_type);

/* The address of the extents of TYPE's array levels, with 0 for an unknown one; or null. If
   BEHIND_POINTER, an unknown one comes first. */
tree describe_shape(location_t where, tree type, bool behind_pointer = false);

/* ---- entry.cc */

/* Whether the entry takes a plain value of TYPE itself, rather than its address. */
bool is_passed_by_value(tree type);

/* The rank at which the kernel's entry has vector code of its own, or 0. */
int dense_rank(const kernel *k);

/* Each returns the address of a new function, as `entry_` in <streamclk/byname.h> describes it. */
tree build_kernel_entry(kernel *k);
tree build_node_entry(declared_node *node);

/* ---- agreement.cc */

/* A hash of all that a prototype and a definition must share. */
uint64_t hash_of_types(const kernel *k);
uint64_t hash_of_types(const declared_node *node);

#endif
