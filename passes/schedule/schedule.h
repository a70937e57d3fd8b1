/* Chooses the order in which a model's instances run. */
#ifndef PASSES_SCHEDULE_SCHEDULE_H
#define PASSES_SCHEDULE_SCHEDULE_H

#include "passes/schedule/plan.h"

/* Each is tried if the one before runs out of budget, or fails its check. */
typedef enum {
  EFFORT_FULL,
  EFFORT_UNTILED,      /* the source's loops in any order, without isl's scheduler */
  EFFORT_SOURCE_ORDER, /* only distribution, and vectors for innermost loops */
  EFFORT_COUNT,
} schedule_effort;

/* Returns null if that effort leads to no plan. */
plan_node *schedule_plan(loop_model *model, const dependence_list *dependences,
                         schedule_effort effort);

/* gain.c: whether the plan is likely to beat the loops as they are written. */
bool schedule_gains(loop_model *model, plan_node *plan);

typedef struct {
  ir_expr *holds;
  const char *otherwise; /* why the original is taken */
} gain_test;

/* The condition on the sizes under which it is. */
gain_test schedule_pays_if(loop_model *model, plan_node *plan);

/* threads.c: the condition on the sizes under which its threads make it so. */
ir_expr *schedule_threads_pay_if(loop_model *model, plan_node *plan, bool has_other_gain);

#endif
