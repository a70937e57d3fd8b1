/* The loops of the current function as the marks see them, and the regions that they form. GCC's
   loops must have preheaders and simple latches. */

#ifndef STREAMCLK_PLUGIN_MARKS_NESTS_H
#define STREAMCLK_PLUGIN_MARKS_NESTS_H

#include "plugin/marks/mark.h"

/* A mark in one copy of its code: `copy` is the scope of an inlined call, or null. */
struct mark_copy {
  mark *m;
  tree copy;

  bool operator==(const mark_copy &other) const {
    return m == other.m && copy == other.copy;
  }
};

struct nest;
typedef LIST(nest *) nest_list;

/* A loop, a marked call of a function whose loops the reader can inline, or straight code from one
   marked kernel call to another. */
struct nest {
  class loop *loop;  /* null for a call */
  basic_block first; /* the loop's header, or a block that holds the call alone */
  location_t where;
  LIST(mark_copy) marks; /* all that cover the loop, outermost first */
  bool is_stream_calls;
  nest_list inner; /* in the order of the code */
};

struct nest_forest {
  nest_list outermost;
  int *order; /* of each basic block, by its index, in reverse post-order */
};

/* Whether a mark covers any statement of FN, which need not be current. */
bool nests_may_be_marked(function *fn);

/* Whether a mark round STATEMENT has the clause threads(off). */
bool nests_forbid_threads(gimple *statement);

/* Gives each call that is a nest a block of its own. */
nest_forest nests_find(arena *memory);

/* Code with one way in, and one block to which all its ways out lead. */
struct region_bounds {
  edge entry;
  basic_block join; /* null if even the first loop has no such block */
  int nest_count;
  location_t stray_exit; /* without a join: where the first loop is left for somewhere else */
};

/* The bounds of as many of the COUNT sibling NESTS as form a region with the code between them. */
region_bounds nests_bounds(const nest_forest *forest, nest *const *nests, int count);

#endif
