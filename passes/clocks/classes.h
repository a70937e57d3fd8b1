/* A clock system as the solver sees it. Clocks that must be equal form a class; classes joined by
   `on` form an island; islands joined by buffers form a part. For this folder only. */
#ifndef PASSES_CLOCKS_CLASSES_H
#define PASSES_CLOCKS_CLASSES_H

#include "passes/clocks/system.h"

/* `child = parent on w`; or, with no word, a buffer written on `parent` and read on `child`. */
typedef struct {
  int parent;
  int child;
  const word *w;
  int constraint;
} class_edge;

typedef struct {
  int_list edges; /* all that touch it */
  int island;
  bool is_root;  /* inference chooses it; every other class follows from a root by `on` */
  bool finite;   /* it stops */
  bool runs_dry; /* because its tokens do, and not only because no more are read */
  ratio rate;    /* unless finite; comparable within a part */
  int64_t burst;
} clock_class;

/* An island or a part. */
typedef struct {
  int_list classes;
  int_list roots;
  int_list edges;
  bool buffered; /* buffers are among its edges, as they are not for an island */
  bool pinned;   /* it holds the class of the instants */
} class_set;

typedef LIST(class_set) class_set_list;

typedef struct {
  arena *memory;
  int *class_of; /* for each clock */
  int instants;  /* the class of the system's own */
  LIST(clock_class) classes;
  LIST(class_edge) edges;
  class_set_list islands;
  class_set_list parts;
} class_graph;

/* Of the system's first `constraint_count` constraints. */
class_graph classes_build(arena *memory, const clock_system *system, int constraint_count);

/* Fills in `finite`, `runs_dry` and `rate`. It is a conflict if rates differ, or if a root would
   have to stop for no other reason than to keep pace with a part of itself. */
clock_verdict classes_find_rates(class_graph *graph);

/* Chooses a word for each root of the set, and stores it in `words` at the root's class. Each
   instant takes the least step that keeps all the set's edges true. If `loosely`, it prefers one
   that reads no buffer in the instant of the writing. */
clock_verdict classes_walk(const class_graph *graph, const class_set *set, bool loosely,
                           const word **words);

#endif
