/* The clocks of a network: its constraints, their solution, and what is wrong if there is none. */
#ifndef PASSES_NODES_CLOCKING_H
#define PASSES_NODES_CLOCKING_H

#include "passes/nodes/network.h"

/* A data-dependent clock. Its ticks are the instants of all the clocks that are tied to it. */
typedef struct {
  int clock;
  int condition; /* a wire, or -1 for a clock inside a node of another file */
  bool negated;
  int parent;       /* the clock that it samples: that of the condition as it was written */
  bool written_not; /* whether it ticks where that is false */
} data_clock;

/* The clock of wire i is clock i. A constraint's origin is an operation, or -1 for a pin. */
typedef struct {
  clock_system system;
  clock_solution solution;
  LIST(data_clock) data_clocks;
  int free_constraints; /* those before it only put the data-dependent clocks on `(1)` */
  int *domain_of;       /* for each clock: 0, or 1 more than the index of its data_clock */
  int *buffer_of;       /* for each buffer and elastic delay, its constraint */
} clocking;

/* Infers the clocks of a finished network. Returns false after adding to its errors. */
bool clocking_infer(network *net, clocking *clocks);

static inline const word *clocking_word(const clocking *clocks, int of_wire) {
  return clocks->solution.clocks[of_wire];
}

static inline const word_fit *clocking_fit(const clocking *clocks, int buffer_operation) {
  return &clocks->solution.fits[clocks->buffer_of[buffer_operation]];
}

/* A clock in words for people: "(10)", or "'c' on (10)" where it depends on data. */
const char *clocking_describe(const network *net, const clocking *clocks, int clock);

/* For each wire, the wires from which it may need a token of the same instant. */
equation_graph clocking_same_instant(const network *net, const clocking *clocks);

/* ---- The steps of clocking_infer */

/* constraints.c: fills in all but the solution and the domains. */
void clocking_constrain(const network *net, clocking *clocks);

/* domains.c: finds the domains, and fails where a data-dependent clock meets another. */
bool clocking_find_domains(network *net, clocking *clocks);

/* liveness.c: fails if a token depends on itself. Without clocks, it looks only so far. */
bool clocking_check_liveness(network *net, const clocking *clocks, bool solved);

/* mistakes.c: each adds an error. A cycle lists wires, each flowing into the next. */
void clocking_explain_conflict(network *net, const clocking *clocks);
void clocking_explain_cycle(network *net, const clocking *clocks, const int_list *cycle);
const char *clocking_spell_cycle(const network *net, const int_list *cycle, ir_location *location);

#endif
