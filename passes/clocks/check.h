/* Checks finished clocks straight from the definitions. It calls nothing that the solver calls,
   and reads a word only as its list of runs, so that one mistake cannot fool both. */
#ifndef PASSES_CLOCKS_CHECK_H
#define PASSES_CLOCKS_CHECK_H

#include "passes/clocks/system.h"

/* Returns the index of a constraint that the solution breaks, or of a buffer whose size or
   looseness it misstates; -1 if there is none. */
int clocks_check(const clock_system *system, const clock_solution *solution);

#endif
