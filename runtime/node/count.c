/* Counts the tokens that finite inputs determine, without computing any. Counts start endless and
   are lowered until they agree. As no token depends on itself, a feedback loop then gives all that
   its inputs allow. */
#include "runtime/node/run.h"

#include <stdlib.h>

/* With a state it counts on from there, and keeps the counts in the stages' `wanted`. */
typedef struct {
  node_run plan;
  int64_t *firings; /* without a state: of each queue's writer */
  int64_t *tokens;  /* and of each parameter */
  bool lowered;
} census;

static int64_t *firings_into(const census *c, int64_t queue) {
  return c->plan.state ? &c->plan.stage_states[c->plan.queues[queue].writer].wanted
                       : &c->firings[queue];
}

static int64_t tokens_of(const census *c, int64_t reader) {
  const plan_reader *r = &c->plan.readers[reader];
  const plan_queue *q = &c->plan.queues[r->queue];
  int64_t firings = *firings_into(c, r->queue);
  if (r->hop == 0 || firings >= PLAN_ENDLESS / q->step)
    return PLAN_ENDLESS;
  int64_t unread = c->plan.state
                       ? c->plan.queue_states[r->queue].written - c->plan.positions[reader]
                       : q->head - r->start;
  int64_t spare = unread + firings * q->step - r->size;
  return spare < 0 ? 0 : spare / r->hop + 1;
}

static void lower(census *c, int64_t *count, int64_t most) {
  c->lowered |= most < *count;
  *count = smaller(*count, most);
}

/* In the next letters of the stage's word. */
static int64_t ones_in(const census *c, const plan_stage *s, int64_t letters) {
  int64_t phase = c->plan.state ? state_of(&c->plan, s)->phase : 0;
  int64_t ones = sclk_node_ones(&c->plan, s, phase + letters);
  return ones >= PLAN_ENDLESS ? ones : ones - sclk_node_ones(&c->plan, s, phase);
}

static bool merge_can_fire(const census *c, const plan_stage *s, int64_t firings) {
  int64_t ones = ones_in(c, s, firings);
  return ones <= tokens_of(c, s->first_reader) &&
         firings - ones <= tokens_of(c, s->first_reader + 1);
}

static int64_t count_merge(const census *c, const plan_stage *s) {
  if (s->pattern == PLAN_NONE)
    return smaller(tokens_of(c, s->first_reader) + tokens_of(c, s->first_reader + 1),
                   tokens_of(c, s->first_reader + 2));
  int64_t low = 0;
  int64_t high = 1;
  for (; merge_can_fire(c, s, high); high *= 2) {
    if (high >= PLAN_ENDLESS / 2)
      return PLAN_ENDLESS;
    low = high;
  }
  while (low + 1 < high) {
    int64_t middle = low + (high - low) / 2;
    if (merge_can_fire(c, s, middle))
      low = middle;
    else
      high = middle;
  }
  return low;
}

static bool count_nested(census *c, const plan_stage *s) {
  const sclk_node_info *node = c->plan.functions[s->function];
  node_run inner = open_plan(node);
  int64_t tokens[inner.header->parameter_count + 1];
  for (int64_t i = 0, reader = s->first_reader; i < inner.header->parameter_count; i++)
    if (inner.parameters[i].role != PARAMETER_OUTPUT)
      tokens[i] = tokens_of(c, reader++);
  if (!sclk_node_count(node, tokens))
    return false;
  for (int64_t i = 0, queue = s->first_queue; i < inner.header->parameter_count; i++)
    if (inner.parameters[i].role == PARAMETER_OUTPUT)
      lower(c, firings_into(c, queue++), tokens[i]);
  return true;
}

static int64_t count_sample(const census *c, const plan_stage *s, int64_t letters) {
  if (s->pattern != PLAN_NONE)
    return ones_in(c, s, letters);
  bool some_known = c->plan.state && letters < PLAN_ENDLESS;
  return letters - (some_known ? sclk_node_known_zeros(&c->plan, s, letters) : 0);
}

static void count_stage(census *c, const plan_stage *s) {
  const node_run *run = &c->plan;
  int64_t firings = PLAN_ENDLESS;
  if (s->kind == STAGE_INPUT)
    firings = run->state ? room_in(port_at(run, s->argument)) : c->tokens[s->argument];
  for (int64_t r = s->first_reader; r < s->first_reader + s->reader_count; r++)
    firings = smaller(firings, tokens_of(c, r));
  if (s->kind == STAGE_MERGE)
    firings = count_merge(c, s);
  if (s->kind == STAGE_SAMPLE)
    firings = count_sample(c, s, firings);

  if (run->state)
    lower(c, &state_of(run, s)->wanted, state_of(run, s)->finished ? 0 : firings);
  else if (s->kind == STAGE_OUTPUT)
    c->tokens[s->argument] = firings;
  for (int64_t q = s->first_queue; q < s->first_queue + s->queue_count && !run->state; q++)
    lower(c, firings_into(c, q), firings);
}

/* Returns false if memory ran out. With a state, a node of another file is taken to be endless. */
static bool count_all(census *c) {
  const plan_header *header = c->plan.header;
  c->lowered = true;
  for (int64_t pass = 0; c->lowered && pass <= header->stage_count; pass++) {
    c->lowered = false;
    for (int64_t i = header->first_running; i < header->stage_count; i++) {
      const plan_stage *s = &c->plan.stages[i];
      if (s->kind != STAGE_NODE && s->kind != STAGE_GROUP)
        count_stage(c, s);
      else if (s->kind == STAGE_NODE && !c->plan.state && !count_nested(c, s))
        return false;
    }
  }
  return true;
}

bool sclk_node_count(const sclk_node_info *node, int64_t *tokens) {
  census c = {.plan = open_plan(node), .tokens = tokens};
  c.firings = malloc((size_t)(c.plan.header->queue_count + 1) * sizeof(int64_t));
  if (!c.firings)
    return false;
  for (int64_t q = 0; q < c.plan.header->queue_count; q++)
    c.firings[q] = PLAN_ENDLESS;
  bool counted = count_all(&c);
  free(c.firings);
  return counted;
}

void sclk_node_foresee(const node_run *run) {
  for (int64_t i = 0; i < run->header->stage_count; i++)
    run->stage_states[i].wanted = PLAN_ENDLESS;
  count_all(&(census){.plan = *run});
}
