/* What the front end records about marks, for the pass. A mark changes no code. It is tied to the
   locations of the statements that it covers, which last through optimisation and inlining. */

#ifndef STREAMCLK_PLUGIN_MARKS_MARK_H
#define STREAMCLK_PLUGIN_MARKS_MARK_H

#include "plugin/gcc.h"

extern "C" {
#include "passes/pipeline/region.h"
}

enum mark_kind {
  MARK_KERNEL, /* #pragma streamclk kernel, whose refusals are warnings */
  MARK_ATTRIBUTE,
  MARK_SCOP,
  MARK_END_SCOP,
  MARK_OFF,
};

/* A variable of a reduction clause. */
struct named_reduction {
  ir_op op;
  const char *name;
  location_t where;
  bool is_known;       /* it has been seen to name a variable */
  location_t declared; /* of a local variable, to tell it from others of its name; else 0 */
};

struct mark {
  mark_kind kind;
  location_t where;
  region_clauses clauses; /* but for the reductions */
  LIST(named_reduction) reductions;
  bool require;

  mark *outer;         /* the mark round it in its function, or null */
  bool is_placed;      /* what it covers has been found, or an error given */
  bool holds_openmp;   /* it covers an OpenMP construct, which is no part of it */
  bool has_met_a_loop; /* in the pass */
};

/* ---- mark.cc */

/* The memory of all marks, which lasts until the compiler ends. */
arena *marks_memory();
mark *mark_create(mark_kind kind, location_t where);
bool marks_exist();

/* Records that M is the innermost mark round the code at WHERE. */
void mark_cover(mark *m, location_t where);

/* The innermost mark round the code at WHERE, or null. */
mark *mark_covering(location_t where);

/* The marks that are written in or on FUNCTION. */
void mark_add_to_function(mark *m, tree function);
const vec<mark *> *marks_of_function(tree function);

/* ---- clauses.cc */

/* Reads the rest of a pragma's line into M, with errors for what is wrong. */
void clauses_parse(mark *m);

/* ---- extents.cc */

/* Has M apply to the statement that is parsed next. */
void extents_mark_statement(mark *m);

/* Has M, and the marks round it, apply to the whole of FUNCTION. */
void extents_mark_function(mark *m, tree function);

/* Finds what each mark in FUNCTION covers, while its body still has the shape of the source. */
void extents_find(tree function);

void report_nothing_to_mark(const mark *m);

#endif
