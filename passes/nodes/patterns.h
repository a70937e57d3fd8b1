/* Binary words as the trees that a plan holds. Repeats are found again in the finished word, so the
   size of a tree follows the word's structure and not its period. */
#ifndef PASSES_NODES_PATTERNS_H
#define PASSES_NODES_PATTERNS_H

#include "passes/clocks/word.h"
#include "runtime/node/plan.h"

typedef LIST(plan_pattern) pattern_table;

/* Appends the tree of a word and returns the index of its root. */
int64_t patterns_add(arena *memory, pattern_table *patterns, const word *w);

#endif
