/* Counts the tokens that finite inputs determine, without computing any. Counts start endless and
   are lowered until they agree. As no token depends on itself, a feedback loop then gives all that
   its inputs allow. */
#include "runtime/node/run.h"

#include <stdlib.h>

typedef struct {
  node_run plan;
  int64_t *bytes; /* that each queue gets, its head included */
  bool lowered;
} census;

static int64_t tokens_of(const census *c, int64_t reader) {
  const plan_reader *r = &c->plan.readers[reader];
  if (c->bytes[r->queue] >= PLAN_ENDLESS)
    return PLAN_ENDLESS;
  int64_t spare = c->bytes[r->queue] - r->start - r->size;
  return spare < 0 ? 0 : spare / r->hop + 1;
}

static void give(census *c, int64_t queue, int64_t firings) {
  const plan_queue *q = &c->plan.queues[queue];
  int64_t bytes = firings >= PLAN_ENDLESS / q->step ? PLAN_ENDLESS : q->head + firings * q->step;
  c->lowered |= bytes < c->bytes[queue];
  c->bytes[queue] = smaller(c->bytes[queue], bytes);
}

static bool merge_can_fire(const census *c, const plan_stage *s, int64_t firings) {
  int64_t ones = sclk_node_ones(&c->plan, s, firings);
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
      give(c, queue++, tokens[i]);
  return true;
}

static void count_stage(census *c, const plan_stage *s, int64_t *tokens) {
  int64_t firings = s->kind == STAGE_INPUT ? tokens[s->argument] : PLAN_ENDLESS;
  for (int64_t r = s->first_reader; r < s->first_reader + s->reader_count; r++)
    firings = smaller(firings, tokens_of(c, r));
  if (s->kind == STAGE_MERGE)
    firings = count_merge(c, s);
  if (s->kind == STAGE_SAMPLE && s->pattern != PLAN_NONE)
    firings = sclk_node_ones(&c->plan, s, firings);
  if (s->kind == STAGE_OUTPUT)
    tokens[s->argument] = firings;
  for (int64_t q = s->first_queue; q < s->first_queue + s->queue_count; q++)
    give(c, q, firings);
}

bool sclk_node_count(const sclk_node_info *node, int64_t *tokens) {
  census c = {open_plan(node), NULL, true};
  const plan_header *header = c.plan.header;
  c.bytes = malloc((size_t)(header->queue_count + 1) * sizeof(int64_t));
  bool counted = c.bytes != NULL;
  for (int64_t q = 0; counted && q < header->queue_count; q++)
    c.bytes[q] = PLAN_ENDLESS;
  for (int64_t pass = 0; counted && c.lowered && pass <= header->stage_count; pass++) {
    c.lowered = false;
    for (int64_t i = header->first_running; counted && i < header->stage_count; i++) {
      const plan_stage *s = &c.plan.stages[i];
      if (s->kind == STAGE_NODE)
        counted = count_nested(&c, s);
      else if (s->kind != STAGE_GROUP)
        count_stage(&c, s, tokens);
    }
  }
  free(c.bytes);
  return counted;
}
