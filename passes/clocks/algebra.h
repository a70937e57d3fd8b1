/* The operations on clock words. Their cost grows with the runs, not with the instants. */
#ifndef PASSES_CLOCKS_ALGEBRA_H
#define PASSES_CLOCKS_ALGEBRA_H

#include "passes/clocks/word.h"

/* The word whose sum after i instants is that of `b` after as many as `a` has tokens by then. */
const word *word_on(arena *memory, const word *a, const word *b);

/* Of a binary word. */
const word *word_not(arena *memory, const word *w);

/* `w`, starting that many instants later. */
const word *word_delayed(arena *memory, const word *w, int64_t instants);

/* The most evenly spaced word of a positive rate, with a token in its first instant. */
const word *word_regular(arena *memory, ratio rate);

typedef enum {
  FIT_ADAPTABLE,
  FIT_STARVES,   /* a token is read before it is written */
  FIT_OVERFLOWS, /* tokens are written and never read */
  FIT_TOO_LARGE,
} fit_verdict;

/* What a buffer between two clocks does. */
typedef struct {
  fit_verdict verdict;
  int64_t starved_instant; /* the first at which a token is missing; 0 if too far off to find */
  int64_t size;            /* the most tokens held between instants */
  int64_t peak;            /* the most held when each instant writes before it reads */
  int64_t tight_instant;   /* the first that reads a token of its own; 0 for a loose buffer */
} word_fit;

word_fit word_adapt(const word *written, const word *read);

/* The first instant at which two words differ; 0 if they do not, or if it is too far off. */
int64_t word_first_difference(const word *a, const word *b);

/* The least delay of `read`, perhaps negative, that makes `written` adaptable to it. The two have
   one rate. Returns ENDLESS if there is none or the search is too large. */
int64_t word_least_delay(const word *written, const word *read);

#endif
