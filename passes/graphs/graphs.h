/* The stages of a flowgraph. Each adds what it has to say to the unit's context. */
#ifndef PASSES_GRAPHS_GRAPHS_H
#define PASSES_GRAPHS_GRAPHS_H

#include "passes/graphs/unit.h"

/* ---- definitions.c */

/* Finds what each equation needs. Reports what is defined twice, or not on every path, and cycles.
 */
void flow_check(flow_unit *unit);

/* ---- wiring.c */

/* Finds the predecessor that each of a block's imports comes from, once all of them are defined. */
void flow_link(flow_unit *block);

/* Gives a graph the equations of its outputs and of all their predecessors, and checks it. */
void flow_tie(flow_unit *graph);

/* ---- symbols.c */

/* Checks a graph's parameters against the free symbols and exports of its members. */
bool flow_check_parameters(flow_unit *graph);

/* ---- schedule.c */

typedef struct flow_step flow_step;
typedef LIST(flow_step) flow_steps;

/* An equation; or, if `is_case`, a choice by the value that its test has already been given. */
struct flow_step {
  int equation;
  bool is_case;
  flow_steps sides[2];
};

typedef struct {
  flow_steps steps;
  int_list used; /* both in an order that respects their needs */
  int_list unused;
  bool splits_cases; /* some case is entered more than once */
} flow_schedule;

flow_schedule flow_make_schedule(const flow_unit *graph);

/* ---- report.c, draw.c */

flow_notes flow_report(const flow_unit *graph, const flow_schedule *schedule);

/* The order of evaluation, for dump=equations. */
const char *flow_print(const flow_unit *graph, const flow_schedule *schedule);

/* In Graphviz's language. */
const char *flow_draw(const flow_unit *graph);

#endif
