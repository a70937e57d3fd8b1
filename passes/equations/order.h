/* Puts unordered equations in order, and finds the cycles that prevent it. Equations are numbered
   from 0. No function here recurses, so a chain may be of any length. */
#ifndef PASSES_EQUATIONS_ORDER_H
#define PASSES_EQUATIONS_ORDER_H

#include "passes/support/arena.h"

#include <stdbool.h>

typedef LIST(int) int_list;

typedef struct {
  arena *memory;
  int count;
  int_list *needs; /* for each equation, those that it reads */
} equation_graph;

equation_graph equations_create(arena *memory, int count);
void equations_add_need(equation_graph *graph, int user, int needed);

/* Equations that all need one another, directly or not; or one that is in no cycle. */
typedef struct {
  int_list members;
  bool cyclic;
} equation_group;

typedef struct {
  LIST(equation_group) groups; /* each comes after all that it needs */
  int *group_of;
} equation_order;

/* Keeps the equations' own order where their needs allow it. */
equation_order equations_order(const equation_graph *graph);

/* Returns a shortest cycle through the first member of a cyclic group. Each equation in it is
   needed by the next, and the last by the first. */
int_list equations_cycle_in(const equation_graph *graph, const equation_order *order, int group);

/* Returns some cycle, in the same form, or an empty list. */
int_list equations_find_cycle(const equation_graph *graph);

#endif
