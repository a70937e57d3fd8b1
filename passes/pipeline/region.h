/* What the pipeline is asked to do, and what it answers. */
#ifndef PASSES_PIPELINE_REGION_H
#define PASSES_PIPELINE_REGION_H

#include "passes/ir/machine.h"

/* What holds for a whole compilation. */
typedef struct {
  ir_machine machine;
  bool force;           /* rebuild whatever can be analysed, at every size */
  bool may_reassociate; /* as if every reduction had its clause */
  bool gcc_vectorises;  /* loops of unknown length, if they are left as written */
  int siblings; /* the other regions that one mark fell into, which share its compile time */
  /* If set, it is given each stage's result when `dump_stage` is that stage's name or "all". */
  void (*dump)(const char *stage, const char *region, const char *listing);
  const char *dump_stage;
} pipeline_settings;

/* A permission to regroup. `var` is a scalar by-reference parameter, or a pointer parameter to
   the memory that is reduced into. Null stands for every reduction by `op` in the region. */
typedef struct {
  ir_op op;
  ir_var *var;
} region_reduction;

typedef enum {
  FUSE_BY_COST,
  FUSE_MAX,
  FUSE_MIN
} region_fusion;

enum {
  REGION_MAX_TILE_SIZES = 8,
  REGION_LEAST_WORK = 1024 /* no fewer iterations can gain */
};

/* All zeros leaves everything to the cost model. */
typedef struct {
  LIST(region_reduction) reductions;
  bool noalias; /* distinct pointers, and the rows of a table of pointers, do not overlap */
  int64_t tile_sizes[REGION_MAX_TILE_SIZES];
  int tile_size_count;
  region_fusion fusion;
  bool no_tiles;
  bool no_vectors;
  bool no_threads;
  bool no_heap;
} region_clauses;

typedef struct region_outcome region_outcome;

/* Appends code that takes note of what a rebuilt region's entry has returned. */
typedef void region_observer(ir_context *ir, ir_function *caller, const region_outcome *outcome,
                             ir_expr *verdict);

typedef struct {
  /* Scalar code with no result and no IR_RETURN. What it reads from outside are its parameters;
     variables that it leaves behind are parameters by reference. */
  ir_function *code;
  region_clauses clauses;
  /* The code is ours, not the user's: as plain code it is no faster at any size, so the cost model
     need not show a gain. */
  bool generated;
  /* Its loops carry plans (see vector.h), so only another order is a gain. */
  bool planned;
  /* It has kernel calls, which are vector code even if it stays as written. */
  bool holds_calls;
  /* Of a planned region, on its parameters: where the plans are the better form. May be null. */
  ir_expr *keeps_plans;
  region_observer *observe; /* for pipeline_optimise; may be null */
} region;

typedef enum {
  REGION_REBUILT,
  REGION_NOT_ANALYSED, /* a construct or a limit is in the way */
  REGION_NO_GAIN,
} region_verdict;

typedef struct {
  ir_location location; /* of the construct; 0 for the region as a whole */
  const char *cause;
  const char *remedy; /* may be null */
} region_refusal;

struct region_outcome {
  region_verdict verdict;
  region_refusal refusal; /* unless rebuilt */
  bool
      timed_out; /* which deserves a warning under any mark, since the clock has shaped the build */

  /* Takes the parameters of the region's code and returns a signed 32-bit number: 0 when it has
     done the work, or, having changed nothing, the number of the guard that failed. */
  ir_function *entry;
  LIST(const char *) guards; /* why guard 1, 2, ... fails, such as "'a' and 'b' overlap" */

  const char *summary;  /* one line: order, tiles, vector width, guards */
  const char *schedule; /* the loop structure, in several lines */
  bool vectorised;
  bool threaded;
};

#endif
