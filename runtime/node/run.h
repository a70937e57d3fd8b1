/* One call of a node, as the files of this folder share it. */
#ifndef STREAMCLK_RUNTIME_NODE_RUN_H
#define STREAMCLK_RUNTIME_NODE_RUN_H

#include "runtime/node/plan.h"

#include <stdbool.h>
#include <streamclk.h>
#include <string.h>

/* The position of a reader that will never read again. */
#define READER_GONE PLAN_ENDLESS

/* The most firings or tokens that are counted at once, so that their bytes cannot overflow. */
#define MOST_AT_ONCE (INT64_C(1) << 30)

/* Any sclk_port. */
typedef struct __attribute__((may_alias)) {
  char *data;
  size_t count;
} port;

typedef void stage_function(void *const *pointers, void *const *arguments, int64_t firings);

typedef struct crew crew;

typedef struct {
  const plan_header *header;
  const plan_stage *stages;
  const plan_queue *queues;
  const plan_reader *readers;
  const plan_parameter *parameters;
  const void *const *functions;

  char *state;
  stage_state *stage_states;
  queue_state *queue_states;
  int64_t *positions;

  void *const *arguments;
  /* Null, or for each port whether this piece of it is the last: an input then ends, and a full
     output takes no more. */
  const bool *last_piece;
  crew *crew;   /* null on one thread */
  bool paced;   /* see pace.c */
  bool blocked; /* in this sweep, a stage was short of room */
} node_run;

static inline int64_t smaller(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
  return a > b ? a : b;
}

/* Fills in the plan's tables, and leaves the rest empty. */
static inline node_run open_plan(const sclk_node_info *node) {
  node_run run = {.header = (const plan_header *)node->plan, .functions = node->functions};
  run.stages = (const plan_stage *)(run.header + 1);
  run.queues = (const plan_queue *)(run.stages + run.header->stage_count);
  run.readers = (const plan_reader *)(run.queues + run.header->queue_count);
  run.parameters = (const plan_parameter *)(run.readers + run.header->reader_count);
  return run;
}

static inline void attach_state(node_run *run, void *state) {
  run->state = state;
  run->stage_states = (stage_state *)((state_header *)state + 1);
  run->queue_states = (queue_state *)(run->stage_states + run->header->stage_count);
  run->positions = (int64_t *)(run->queue_states + run->header->queue_count);
}

/* The node of another file that a stage runs, with its state. */
static inline node_run open_nested(const node_run *run, const plan_stage *s) {
  node_run inner = open_plan(run->functions[s->function]);
  attach_state(&inner, run->state + s->argument);
  return inner;
}

static inline const plan_pattern *patterns_of(const node_run *run) {
  return (const plan_pattern *)(run->parameters + run->header->parameter_count);
}

static inline stage_function *function_of(const node_run *run, const plan_stage *s) {
  return (stage_function *)run->functions[s->function];
}

static inline stage_state *state_of(const node_run *run, const plan_stage *s) {
  return &run->stage_states[s - run->stages];
}

static inline port *port_at(const node_run *run, int64_t parameter) {
  return run->arguments[parameter];
}

static inline int64_t room_in(const port *p) {
  return p->count < MOST_AT_ONCE ? (int64_t)p->count : MOST_AT_ONCE;
}

/* While more is sure to come, batches are rounded so that vector loops have no remainder. */
static inline int64_t round_batch(int64_t firings) {
  enum {
    MULTIPLE = 128
  };
  return firings > MULTIPLE ? firings - firings % MULTIPLE : firings;
}

static inline bool comes_from_free_stage(const node_run *run, int64_t reader) {
  return run->stages[run->queues[run->readers[reader].queue].writer].flags & STAGE_FREE;
}

/* The tokens that a reader could take now. */
static inline int64_t tokens_for(const node_run *run, int64_t reader) {
  const plan_reader *r = &run->readers[reader];
  int64_t spare = run->queue_states[r->queue].written - run->positions[reader] - r->size;
  if (spare < r->hop)
    return spare >= 0;
  return r->hop == 0 ? MOST_AT_ONCE : (int64_t)((uint32_t)spare / (uint32_t)r->hop) + 1;
}

static inline char *next_token(const node_run *run, int64_t reader) {
  return run->state + run->queues[run->readers[reader].queue].offset + run->positions[reader];
}

static inline void take_tokens(const node_run *run, int64_t reader, int64_t count) {
  run->positions[reader] =
      smaller(run->positions[reader] + count * run->readers[reader].hop, READER_GONE);
}

#pragma GCC visibility push(hidden)

/* ---- queue.c */

/* The position of the oldest byte that a reader still needs. */
int64_t sclk_node_oldest(const node_run *run, int64_t queue);

/* Makes room for up to `firings` at the end of a queue, and returns how many fit. */
int64_t sclk_node_make_room(node_run *run, int64_t queue, int64_t firings);

/* The output that a queue's next firing can be written straight to, or null. */
static inline port *direct_port(const node_run *run, int64_t queue) {
  const plan_queue *q = &run->queues[queue];
  if (q->port == PLAN_NONE || run->positions[q->first_reader] != run->queue_states[queue].written)
    return NULL;
  port *output = port_at(run, q->port);
  return room_in(output) * run->readers[q->first_reader].size >= q->step ? output : NULL;
}

/* Finds the place for up to `firings` of a queue's writer, and returns how many fit there. */
static inline int64_t open_queue(node_run *run, int64_t queue, int64_t firings, void **place) {
  const plan_queue *q = &run->queues[queue];
  const port *output = direct_port(run, queue);
  if (output) {
    int64_t bytes = room_in(output) * run->readers[q->first_reader].size;
    *place = output->data;
    if (firings * q->step <= bytes)
      return firings;
    run->blocked = true;
    return bytes / q->step;
  }
  if (run->queue_states[queue].written + firings * q->step > q->limit)
    firings = sclk_node_make_room(run, queue, firings);
  *place = run->state + q->offset + run->queue_states[queue].written;
  return firings;
}

/* Hands on what was written at the place that open_queue gave. */
static inline void commit_queue(const node_run *run, int64_t queue, int64_t firings, void *place) {
  const plan_queue *q = &run->queues[queue];
  int64_t bytes = firings * q->step;
  if (place == run->state + q->offset + run->queue_states[queue].written) {
    run->queue_states[queue].written += bytes;
    return;
  }
  port *output = port_at(run, q->port);
  int64_t size = run->readers[q->first_reader].size;
  output->data += bytes;
  output->count -= (size_t)(size == q->step ? firings : bytes / size);
}

/* ---- pattern.c */

/* Some letters of a word: `count` of them, which go round the `length` low bits of `bits`. */
typedef struct {
  int64_t bits;
  int64_t length;
  int64_t phase;
  int64_t count;
} stretch;

/* The last part of the stage's word. */
const plan_pattern *sclk_node_period(const node_run *run, const plan_stage *s);
stretch sclk_node_stretch(const node_run *run, const plan_stage *s, int64_t position);
/* The ones in the first `letters` letters, which may be endless. */
int64_t sclk_node_ones(const node_run *run, const plan_stage *s, int64_t letters);

/* ---- select.c */

bool sclk_node_select(node_run *run, const plan_stage *s);

/* The tokens that the next `firings` of a stage take from one of its readers. For a merge, that is
   as far as its condition is known. */
int64_t sclk_node_tokens_taken(const node_run *run, const plan_stage *s, int64_t reader,
                               int64_t firings);

/* How many of a stage's next `letters` conditions are known to be false. */
int64_t sclk_node_known_zeros(const node_run *run, const plan_stage *s, int64_t letters);

/* ---- demand.c */

typedef enum {
  DEMAND_EAGER,  /* all that the inputs determine is wanted */
  DEMAND_NEEDED, /* with a source, only what leads to a sink or to a token that has room */
  DEMAND_PROBE,  /* the same, and a token beyond a full output */
} demand_kind;

/* Sets each stage's `wanted`. Returns whether any stage that runs on demand is wanted. */
bool sclk_node_demand(node_run *run, demand_kind kind);

/* Whether a stall cannot be put down to an empty input. */
bool sclk_node_must_proceed(const node_run *run);

/* ---- pace.c */

/* Runs until nothing can proceed, but leaves in its port what an input has too early. */
void sclk_node_pace(node_run *run);

/* ---- retire.c */

void sclk_node_finish(const node_run *run, const plan_stage *s);

/* Finishes the stages that can never fire again or that nothing needs, so that they hold up no
   queue. Returns whether there were any. */
bool sclk_node_retire(const node_run *run);

/* ---- sweep.c */

/* Gives a state its first contents. */
void sclk_node_clear(const node_run *run);
/* Starts a call: fills the delays, if it is the first, and computes the constants. */
void sclk_node_prepare(node_run *run);
/* Fires each stage once, or goes round its loop. Returns whether there may be more to do. */
bool sclk_node_advance(node_run *run);
/* Whether some output that is still open has no room; if `pending`, for a token that is ready. */
bool sclk_node_has_full_output(const node_run *run, bool pending);
/* Runs until nothing can proceed, and returns what sclk_run or sclk_flush would. */
int sclk_node_settle(node_run *run);
/* Checks the state, and settles. */
int sclk_node_run_piece(const sclk_site *site, const sclk_node_info *node, void *state,
                        void *const *arguments, const bool *last_piece);
/* Reports a plan that this library cannot follow. */
bool sclk_node_supported(const sclk_site *site, const sclk_node_info *node);

/* ---- nested.c */

bool sclk_node_fire_nested(node_run *run, const plan_stage *s);

/* ---- count.c */

/* For each parameter, `tokens` holds the length of an input and gets that of an output: what the
   inputs determine, or a bound on it under a data-dependent clock. False if memory ran out. */
bool sclk_node_count(const sclk_node_info *node, int64_t *tokens);

/* Leaves in each stage's `wanted` a bound on how often the inputs at hand let it fire. */
void sclk_node_foresee(const node_run *run);

/* ---- crew.c */

/* Whether this thread may fire the stage now, and how many firings it should take at most. */
int64_t sclk_node_crew_allows(const node_run *run, const plan_stage *s);
/* Between these two, other threads may fire other stages. */
void sclk_node_crew_release(const node_run *run, const plan_stage *s);
void sclk_node_crew_resume(const node_run *run, const plan_stage *s);

/* Runs a whole call on a team of threads, with queues thickened for `input_bytes`. Returns false,
   having done nothing, if that cannot gain or there is no memory for it. */
bool sclk_node_run_crew(node_run *run, sclk_team_ *team, int64_t input_bytes);

#pragma GCC visibility pop

#endif
