/* The pairs of statement instances that touch one element, one of them writing. Every such pair
   is listed, not just the nearest, so that none relies on another to be kept in order. */
#ifndef PASSES_MODEL_DEPENDENCES_H
#define PASSES_MODEL_DEPENDENCES_H

#include "passes/model/model.h"

typedef enum {
  DEPENDENCE_AFTER_WRITE, /* the earlier instance writes */
  DEPENDENCE_AFTER_READ,  /* it only reads, so the two may run in lockstep */
  DEPENDENCE_REDUCTION,   /* both are one regroupable update: any order, but not at once */
} dependence_kind;

typedef struct {
  const model_statement *source;
  const model_statement *sink;
  dependence_kind kind;
  const model_access *update; /* the store of a reduction */
  isl_map *pairs;             /* from earlier instances to later ones */
} dependence;

typedef LIST(dependence *) dependence_list;

dependence_list dependences_find(loop_model *model);

/* The pairs in which an instance of `a` touches an element before one of `b` does. */
isl_map *dependences_between(const model_access *a, const model_access *b);

/* Whether a load can read what a store in the same loop has stored earlier: in one run of the loop
   over d, or in one run of the two innermost loops. */
bool dependences_flow_along(const model_access *store, const model_access *load, int d);
bool dependences_flow_nearby(const model_access *store, const model_access *load);

void dependences_print(text *out, const dependence_list *all);

#endif
