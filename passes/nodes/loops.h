/* The functions of a plan, in the loop language. Each has the form

     void stage(void *const *pointers, void *const *arguments, int64_t firings)

   where `pointers` holds the next token of each reader and then of each queue, and `arguments` the
   address of each of the node's plain parameters. */
#ifndef PASSES_NODES_LOOPS_H
#define PASSES_NODES_LOOPS_H

#include "passes/ir/build.h"
#include "passes/nodes/stages.h"
#include "passes/pipeline/region.h"

/* A text that two stages share exactly if they can share a function; null if a stage has none. */
const char *loops_key(const network *net, const stage *s);

typedef struct {
  const char *key;
  pipeline_settings settings; /* to rebuild it with */
  ir_function *rebuilt;       /* null until it has been tried */
  region_outcome outcome;
} library_entry;

/* The different loops of one node. It starts as all zeros. */
typedef struct {
  bool is_large; /* so that compile time matters more than knowing each constant */
  ir_var_list pool;
  LIST(library_entry *) entries;
} loop_library;

typedef struct {
  ir_context *ir;
  /* Appends the body of a token function and gives its result, or fills in the refusal and returns
     false. */
  bool (*expand)(const ir_builder *at, void *host, ir_expr *const *arguments, ir_expr **result,
                 region_refusal *refusal);
  const pipeline_settings *settings;
  loop_library *library;
  region_observer *observe; /* may be null */
} loop_tools;

/* The plain form, which calls the token functions. */
ir_function *loops_build_plain(ir_context *ir, const network *net, const stage *s);

/* Whether vectors could make the stage's function faster. */
bool loops_can_gain(const stage *s);

/* The form whose loop has been through the pipeline; null if the outcome is a refusal. */
ir_function *loops_build_fast(const loop_tools *tools, const network *net, const stage *s,
                              region_outcome *outcome);

#endif
