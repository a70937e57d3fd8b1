/* A clocked network as it will run: stages that fire in batches, joined by queues. This is the
   compiler's form of runtime/node/plan.h, which explains the terms. Clocks decide only how large
   the queues must be; the tokens follow from the stages alone. */
#ifndef PASSES_NODES_STAGES_H
#define PASSES_NODES_STAGES_H

#include "passes/nodes/clocking.h"
#include "runtime/node/plan.h"

typedef struct stage stage;

typedef struct {
  stage *writer;
  token_type type; /* of what one firing writes */
  int prefill;     /* the uniform wire that gives its delayed tokens, or -1 */
  int64_t head;    /* their bytes */
  int64_t burst;   /* the most bytes that an instant writes */
  bool constant;
  int index; /* in the plan */
} queue;

/* The tokens of a wire, as a reader finds them in a queue. */
typedef struct {
  queue *from;
  int64_t start; /* from the first byte that is written, so negative within the head */
  int64_t size;
  int64_t hop;
  int64_t backlog; /* the most bytes that the clocks leave unread in any instant */
  reader_tie tie;
} view;

typedef enum {
  FROM_READER,      /* `index` counts the stage's readers */
  FROM_APPLICATION, /* a later entry of the stage's applications */
  FROM_UNIFORM,     /* a wire */
} source_kind;

typedef struct {
  source_kind kind;
  int index;
  token_type type;
} token_source;

typedef struct {
  const token_function *function; /* null copies the one operand */
  LIST(token_source) operands;
} application;

struct stage {
  stage_kind kind;
  int flags;
  const char *name;
  ir_location location;
  LIST(view) readers;
  LIST(queue *) queues;
  /* The first writes the queues. Each of the others computes an operand of an earlier one. */
  LIST(application) applications;
  const word *w;
  int64_t argument;
  const operation *import;
  queue *filled;         /* by a prefill */
  LIST(stage *) members; /* of a group, which has no readers or queues of its own */
  stage *cycle_start;
  bool clears;      /* its tokens start as zeros */
  bool sequential;  /* its batches are too short for vectors */
  bool in_lockstep; /* with the rest of its tight feedback loop, in one function */
  int index;
};

typedef LIST(stage *) stage_list;

/* lower.c: makes the stages that the outputs and the calls of the user's functions need. */
stage_list stages_lower(const network *net, const clocking *clocks);

/* arrange.c: returns them in the order of a sweep, with groups added and flags set. */
stage_list stages_arrange(arena *memory, const stage_list *stages);

/* waiting.c: adds to the readers' backlogs what the clocks do not show. */
void stages_hold_waiting_tokens(const network *net, const stage_list *sweep);

static inline bool stage_is_source(const stage *s) {
  return (s->flags & STAGE_FREE) && (s->flags & STAGE_CALLS_OUT);
}

/* The longest period of a word for which a stage gets a loop over whole periods. */
enum {
  STAGE_MAX_UNROLLED_PERIOD = 32
};

#endif
