/* The polyhedral model of a nest: each statement's instances, and the array elements that they
   touch, as isl sets and maps. Any fixed expression can be a parameter of those. */
#ifndef PASSES_MODEL_MODEL_H
#define PASSES_MODEL_MODEL_H

#include "passes/nest/nest.h"

#include <isl/aff.h>
#include <isl/ctx.h>
#include <isl/id.h>
#include <isl/map.h>
#include <isl/set.h>
#include <isl/space.h>

typedef struct model_access model_access;
typedef LIST(model_access *) access_list;

/* How the bytes that an array's accesses touch are found at run time. */
typedef enum {
  EXTENT_COMPUTED,  /* from the loop bounds */
  EXTENT_OBJECT,    /* it is a declared object or a local, and an access may be anywhere in it */
  EXTENT_INSPECTED, /* by running through its subscripts first */
  EXTENT_UNKNOWN,   /* not at all, under the noalias clause, or if nothing else is touched */
} array_extent;

/* Memory that the run-time guard shows to be apart from every other array, if either is written.
   An element is at `base` plus the sum of subscripts times strides. */
typedef struct model_array model_array;
struct model_array {
  int number;
  const char *name;
  ir_expr *base; /* for rows, that of their table */
  /* Rows: the first subscript counts pointers `row_step` bytes apart from `base + row_offset`. */
  bool has_rows;
  int64_t row_offset;
  int64_t row_step;
  nest_local *local;
  /* A local, or a part of one, that is only ever read and written whole. Its subscripts are the
     counters of its scope, so each iteration has its own. */
  bool is_scalar;
  bool written;
  array_extent extent;
  ir_expr_list strides; /* in bytes, outermost first; none if all accesses count as one place */
  access_list accesses;
};

typedef struct model_statement model_statement;

/* An address that chooses between arrays is one access for each. */
struct model_access {
  model_statement *statement;
  model_array *array;
  bool writes;
  ir_expr *address; /* as the statement has it */
  ir_type type;
  ir_location location;
  ir_expr *guard;
  ir_expr *row; /* which of its table's pointers it goes through, if the array has rows */
  bool row_always_read;
  ir_expr *offset; /* in bytes, from the base or from the row's start */
  /* Only running through the loops shows where it goes; they should skip where `inspected_if`
   * fails. */
  bool inspected;
  ir_expr *inspected_if;
  ir_expr_list subscripts;
  bool follows_changing_data; /* its address does */
  isl_set *domain;            /* at least the instances that do it */
  isl_map *relation;          /* from those to at least the elements touched */
  /* The bytes that the address moves by for a step of each counter, at typical sizes. */
  double steps[NEST_MAX_DEPTH];
};

/* A store, or an effect if it has no address. */
typedef struct {
  ir_expr *guard;
  ir_expr *address;
  ir_expr *value;
  ir_location location;
  /* If `contribution` is set, `value` is what the address held `reduce_op` that, and such
     updates may be regrouped. */
  ir_op reduce_op;
  ir_expr *contribution;
} model_action;

struct model_statement {
  int number;
  nest_loop *parent;
  int depth;
  ir_location location;
  isl_set *domain;    /* exactly */
  ir_expr *condition; /* the part of the domain that its loops do not give */
  LIST(model_action) actions;
  access_list accesses;
  int operations; /* on data, roughly */
  int calls;      /* of those, the ones that have no vector form */
};

typedef struct {
  void *object;
  void (*release)(void *object);
} kept_object;

typedef struct {
  pipeline_job *job;
  ir_context *ir;
  arena *memory;
  loop_nest *nest;
  isl_ctx *isl;
  LIST(kept_object) kept;
  ir_expr_list parameters; /* the guard must bound each by MODEL_PARAMETER_LIMIT */
  table intervals;         /* with that bound known */
  table iterations;        /* of each loop */
  table bounds;            /* found so far: see bounds.c */
  LIST(model_statement *) statements;
  LIST(model_array *) arrays;
  const char *helpful_clause; /* one that would let an innermost loop be regrouped, if any */
} loop_model;

/* With parameters this small, no bound or subscript in the model can overflow. */
#define MODEL_PARAMETER_LIMIT (INT64_C(1) << 40)

/* The model is there to be destroyed even after a refusal, and destroying it may refuse. Only
   one may exist at a time. */
loop_model *model_build(loop_nest *nest);
void model_destroy(loop_model *model);

/* Hands an object over to the model, which frees it when it is destroyed. */
isl_set *model_keep_set(loop_model *model, isl_set *set);
isl_map *model_keep_map(loop_model *model, isl_map *map);
isl_aff *model_keep_aff(loop_model *model, isl_aff *aff);

/* Gives isl a fresh budget of operations for one stage, and forgets its errors. */
void model_start_budget(loop_model *model, unsigned long operations);

/* Whether isl has run out of that budget, or failed otherwise, since. */
bool model_failed(const loop_model *model);

/* Ends the stage as an error in isl would. */
void model_fail(loop_model *model, const char *cause);

/* Refuses the region if so, naming the `work` that failed. Returns whether all is well. */
bool model_check_budget(loop_model *model, const char *work);

/* Whether the place that the access means can depend on its statement's dimension d. */
bool access_moves(const model_access *access, int d);

/* Whether `e`, a part of the statement, loads anything that the region writes. */
bool statement_reads_changing(const loop_model *model, const model_statement *statement,
                              ir_expr *e);

/* The loop that gives a statement its dimension `d`, counted from 0. */
nest_loop *statement_loop(const model_statement *statement, int d);

/* `e` with its tests of counters in index arithmetic, where that is exact in `place`'s loops. */
ir_expr *model_lift_tests(loop_model *model, const nest_item *place, ir_expr *e);

/* Whether, at run time, two different subscripts of the array can mean one place. Null if that
   cannot be told. */
ir_expr *subscripts_overrun(loop_model *model, const model_array *array);

void model_print(text *out, const loop_model *model);
void model_print_map(text *out, isl_map *map);

#endif
