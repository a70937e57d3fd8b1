/* A stage that no input feeds could run for ever, and would use old parameters or call a source too
   often if it ran ahead. So the need for its tokens is traced back from the outputs. The need may
   be understated, as long as it is not zero: the next sweep asks again. */
#include "runtime/node/run.h"

/* How many of that many firings the node's inputs allow. */
static int64_t firings_allowed(const node_run *run, const plan_stage *s, int64_t firings) {
  for (int64_t r = s->first_reader; r < s->first_reader + s->reader_count; r++) {
    int64_t tokens = tokens_for(run, r);
    if (s->kind == STAGE_NODE || comes_from_free_stage(run, r) ||
        sclk_node_tokens_taken(run, s, r, firings) <= tokens)
      continue;
    int64_t low = tokens;
    while (s->kind == STAGE_MERGE && low + 1 < firings) {
      int64_t middle = low + (firings - low) / 2;
      if (sclk_node_tokens_taken(run, s, r, middle) <= tokens)
        low = middle;
      else
        firings = middle;
    }
    firings = low;
  }
  return firings;
}

/* The conditions that a merge is sure to look at, if those that it knows do not stop it. */
static int64_t conditions_needed(const node_run *run, const plan_stage *s) {
  int64_t known = tokens_for(run, s->first_reader + 2);
  int64_t spare = MOST_AT_ONCE;
  for (int64_t r = s->first_reader; r < s->first_reader + 2; r++)
    if (!comes_from_free_stage(run, r))
      spare = smaller(spare, tokens_for(run, r) - sclk_node_tokens_taken(run, s, r, known));
  return spare < 0 ? known : known + spare + 1;
}

/* Returns whether a stage that the pass has already seen is now wanted more. */
static bool want(const node_run *run, const plan_stage *asker, int64_t stage, int64_t firings) {
  if (firings <= run->stage_states[stage].wanted)
    return false;
  run->stage_states[stage].wanted = smaller(firings, MOST_AT_ONCE);
  return &run->stages[stage] >= asker && firings <= MOST_AT_ONCE;
}

/* A generator that has no room needs the slower members of its loop to move on. */
static bool want_room(const node_run *run, const plan_stage *s) {
  bool again = false;
  for (int64_t q = s->first_queue; q < s->first_queue + s->queue_count; q++) {
    const plan_queue *queue = &run->queues[q];
    int64_t oldest = sclk_node_oldest(run, q);
    if (run->queue_states[q].written - oldest + queue->step <= queue->limit)
      continue;
    for (int64_t r = queue->first_reader; r != PLAN_NONE; r = run->readers[r].next)
      if (run->positions[r] == oldest &&
          (run->stages[run->readers[r].stage].flags & STAGE_ON_DEMAND))
        again |= want(run, s, run->readers[r].stage, 1);
  }
  return again;
}

static bool pass_demand_back(const node_run *run, const plan_stage *s) {
  int64_t wanted = state_of(run, s)->wanted;
  int64_t allowed = firings_allowed(run, s, wanted);
  if (s->kind == STAGE_MERGE && s->pattern == PLAN_NONE)
    allowed = smaller(allowed, conditions_needed(run, s));
  bool again = (s->flags & STAGE_ON_DEMAND) && want_room(run, s);
  for (int64_t r = s->first_reader; r < s->first_reader + s->reader_count; r++) {
    const plan_reader *reader = &run->readers[r];
    const plan_queue *queue = &run->queues[reader->queue];
    int64_t tokens =
        sclk_node_tokens_taken(run, s, r, comes_from_free_stage(run, r) ? allowed : wanted);
    if (tokens == 0 || run->positions[r] == READER_GONE)
      continue;
    int64_t missing = run->positions[r] +
                      smaller(tokens - 1, PLAN_ENDLESS / larger(reader->hop, 1)) * reader->hop +
                      reader->size - run->queue_states[reader->queue].written;
    if (missing > 0)
      again |= want(run, s, queue->writer, (missing + queue->step - 1) / queue->step);
  }
  return again;
}

static bool is_an_end(const plan_stage *s) {
  return s->kind == STAGE_OUTPUT || (s->queue_count == 0 && !(s->flags & STAGE_FREE));
}

static int64_t wanted_for_itself(const node_run *run, const plan_stage *s, demand_kind kind,
                                 bool exact) {
  int64_t most = exact ? smaller(state_of(run, s)->wanted, MOST_AT_ONCE) : MOST_AT_ONCE;
  if (s->kind == STAGE_OUTPUT)
    return smaller(most, larger(room_in(port_at(run, s->argument)), kind == DEMAND_PROBE));
  return (exact ? is_an_end(s) : !(s->flags & STAGE_FREE)) ? most : 0;
}

bool sclk_node_must_proceed(const node_run *run) {
  sclk_node_foresee(run);
  bool lacks_input = false;
  for (int64_t i = run->header->first_running; i < run->header->stage_count; i++) {
    const plan_stage *s = &run->stages[i];
    if (is_an_end(s) && state_of(run, s)->wanted > 0)
      return true;
    lacks_input |= s->kind == STAGE_INPUT && !state_of(run, s)->finished &&
                   port_at(run, s->argument)->count == 0;
  }
  return !lacks_input;
}

bool sclk_node_demand(node_run *run, demand_kind kind) {
  const plan_stage *first = run->stages + run->header->first_running;
  const plan_stage *end = run->stages + run->header->stage_count;
  bool exact = kind != DEMAND_EAGER && (run->header->flags & PLAN_HAS_SOURCES);
  if (exact)
    sclk_node_foresee(run);
  for (const plan_stage *s = first; s < end; s++)
    state_of(run, s)->wanted = wanted_for_itself(run, s, kind, exact);
  bool generating = false;
  for (bool again = true; again;) {
    again = false;
    for (const plan_stage *s = end; s-- > first;) {
      if (state_of(run, s)->finished || state_of(run, s)->wanted == 0 || s->kind == STAGE_GROUP)
        continue;
      generating |= (s->flags & STAGE_ON_DEMAND) != 0;
      again |= pass_demand_back(run, s);
    }
  }
  return generating;
}
