/* When one input runs ahead of another, queues fill and stages stall on tokens that they would
   later compute with other plain values. So an input is taken only as far as all that it determines
   has room.

   Once nothing can fire, each stage waits for one of its readers, and fires no more often than that
   reader allows. So the room in its queues is traced back along those readers to an input. */
#include "runtime/node/run.h"

typedef struct {
  const node_run *run;
  /* Null if every queue sets a limit. Otherwise it says which inputs are empty, and only a queue
     whose tokens wait for one of those does. */
  const bool *empty;
} pacer;

/* The reader without whose next token the stage cannot fire, unless a generator feeds it. */
static int64_t awaited_reader(const node_run *run, const plan_stage *s) {
  for (int side = 0; side < s->reader_count && !state_of(run, s)->finished; side++) {
    int64_t reader = s->first_reader + side;
    if (tokens_for(run, reader) == 0 && !comes_from_free_stage(run, reader) &&
        sclk_node_tokens_taken(run, s, reader, 1) > 0)
      return reader;
  }
  return PLAN_NONE;
}

static int64_t awaited_input(const node_run *run, int64_t reader);

static int64_t reader_of_parameter(const plan_stage *s, const node_run *inner, int64_t parameter) {
  int64_t reader = s->first_reader;
  for (int64_t i = 0; i < parameter; i++)
    reader += inner->parameters[i].role != PARAMETER_OUTPUT;
  return reader;
}

/* The awaited reader for one output of a node of another file. */
static int64_t awaited_reader_of_nested(const node_run *run, const plan_stage *s, int64_t queue) {
  node_run inner = open_nested(run, s);
  int64_t input = PLAN_NONE;
  for (int64_t i = 0, q = s->first_queue; i < inner.header->parameter_count; i++)
    if (inner.parameters[i].role == PARAMETER_OUTPUT && q++ == queue)
      input =
          awaited_input(&inner, awaited_reader(&inner, &inner.stages[inner.parameters[i].stage]));
  int64_t reader = reader_of_parameter(s, &inner, input);
  return input == PLAN_NONE || tokens_for(run, reader) > 0 ? PLAN_NONE : reader;
}

/* The parameter at the far end of what a reader waits for. No token depends on itself, so there is
   an end. */
static int64_t awaited_input(const node_run *run, int64_t reader) {
  while (reader != PLAN_NONE) {
    int64_t queue = run->readers[reader].queue;
    const plan_stage *s = &run->stages[run->queues[queue].writer];
    if (s->kind == STAGE_INPUT)
      return s->argument;
    reader =
        s->kind == STAGE_NODE ? awaited_reader_of_nested(run, s, queue) : awaited_reader(run, s);
  }
  return PLAN_NONE;
}

static bool waits_for_empty_input(const pacer *p, int64_t reader) {
  int64_t input = awaited_input(p->run, reader);
  return input != PLAN_NONE && p->empty[input];
}

static bool sets_a_limit(const pacer *p, int64_t queue, int64_t oldest) {
  const node_run *run = p->run;
  if (!p->empty)
    return true;
  for (int64_t r = run->queues[queue].first_reader; r != PLAN_NONE; r = run->readers[r].next) {
    const plan_stage *s = &run->stages[run->readers[r].stage];
    if (run->positions[r] == oldest && tokens_for(run, r) > 0 && s->kind != STAGE_NODE &&
        waits_for_empty_input(p, awaited_reader(run, s)))
      return true;
  }
  return false;
}

static int64_t room_for_firings(const pacer *p, const plan_stage *s) {
  const node_run *run = p->run;
  int64_t firings = MOST_AT_ONCE;
  for (int64_t q = s->first_queue; q < s->first_queue + s->queue_count; q++) {
    int64_t oldest = sclk_node_oldest(run, q);
    int64_t room = run->queues[q].limit - (run->queue_states[q].written - oldest);
    if (sets_a_limit(p, q, oldest))
      firings = smaller(firings, room / run->queues[q].step);
  }
  return firings;
}

/* Keeps a reader's writer from giving it more than that many tokens. Returns whether that lowers
   the limit of a stage that the pass has already seen. */
static bool limit_writer(const node_run *run, int64_t reader, int64_t tokens) {
  const plan_reader *r = &run->readers[reader];
  const plan_queue *q = &run->queues[r->queue];
  if (tokens >= MOST_AT_ONCE || run->positions[reader] == READER_GONE)
    return false;
  int64_t end = run->positions[reader] + tokens * r->hop + r->size - 1;
  int64_t firings = larger(end - run->queue_states[r->queue].written, 0) / q->step;
  if (firings >= run->stage_states[q->writer].wanted)
    return false;
  run->stage_states[q->writer].wanted = firings;
  return q->writer >= r->stage;
}

static void limit_stages(const pacer *p, int64_t output_tokens);

static bool limit_through_nested(const pacer *p, const plan_stage *s) {
  node_run inner = open_nested(p->run, s);
  int64_t count = inner.header->parameter_count;
  bool empty[count + 1];
  for (int64_t i = 0; i < count && p->empty; i++) {
    int64_t reader = reader_of_parameter(s, &inner, i);
    empty[i] = inner.parameters[i].role == PARAMETER_INPUT && tokens_for(p->run, reader) == 0 &&
               waits_for_empty_input(p, reader);
  }
  limit_stages(&(pacer){&inner, p->empty ? empty : NULL}, state_of(p->run, s)->wanted);
  bool again = false;
  for (int64_t i = 0; i < count; i++)
    if (inner.parameters[i].role == PARAMETER_INPUT)
      again |= limit_writer(p->run, reader_of_parameter(s, &inner, i),
                            inner.stage_states[inner.parameters[i].stage].wanted);
  return again;
}

static bool pass_limit_back(const pacer *p, const plan_stage *s) {
  if (s->kind == STAGE_NODE)
    return limit_through_nested(p, s);
  int64_t reader = s->kind == STAGE_GROUP ? PLAN_NONE : awaited_reader(p->run, s);
  int64_t firings = state_of(p->run, s)->wanted;
  return reader != PLAN_NONE && firings < MOST_AT_ONCE &&
         limit_writer(p->run, reader, sclk_node_tokens_taken(p->run, s, reader, firings + 1) - 1);
}

/* Leaves in each stage's `wanted` how often it may fire. */
static void limit_stages(const pacer *p, int64_t output_tokens) {
  const plan_stage *first = p->run->stages + p->run->header->first_running;
  const plan_stage *end = p->run->stages + p->run->header->stage_count;
  for (const plan_stage *s = first; s < end; s++)
    state_of(p->run, s)->wanted = state_of(p->run, s)->finished ? MOST_AT_ONCE
                                  : s->kind == STAGE_OUTPUT     ? output_tokens
                                                                : room_for_firings(p, s);
  for (bool again = true; again;) {
    again = false;
    for (const plan_stage *s = end; s-- > first;)
      again |= pass_limit_back(p, s);
  }
}

/* Runs the node on as much of each input as the limits allow, up to `most` tokens. Returns whether
   it took any. */
static bool take_inputs(node_run *run, int64_t most) {
  int64_t count = run->header->parameter_count;
  size_t kept[count + 1];
  size_t offered[count + 1];
  for (int64_t i = 0; i < count; i++) {
    kept[i] = offered[i] = 0;
    if (run->parameters[i].role != PARAMETER_INPUT)
      continue;
    port *input = port_at(run, i);
    int64_t tokens = smaller(most, run->stage_states[run->parameters[i].stage].wanted);
    offered[i] = (size_t)smaller(room_in(input), round_batch(tokens));
    kept[i] = input->count - offered[i];
    input->count = offered[i];
  }
  while (sclk_node_advance(run))
    continue;
  bool took = false;
  for (int64_t i = count; i-- > 0;) {
    if (run->parameters[i].role == PARAMETER_INPUT) {
      took |= port_at(run, i)->count < offered[i];
      port_at(run, i)->count += kept[i];
    }
  }
  return took;
}

void sclk_node_pace(node_run *run) {
  bool empty[run->header->parameter_count + 1];
  take_inputs(run, 0);
  for (;;) {
    bool some_empty = false;
    bool all_empty = true;
    for (int64_t i = 0; i < run->header->parameter_count; i++) {
      bool is_input = run->parameters[i].role == PARAMETER_INPUT;
      empty[i] = is_input && port_at(run, i)->count == 0;
      some_empty |= empty[i];
      all_empty &= empty[i] || !is_input;
    }
    if (all_empty)
      return;
    limit_stages(&(pacer){run, NULL}, MOST_AT_ONCE);
    if (take_inputs(run, MOST_AT_ONCE) || sclk_node_retire(run))
      continue;
    if (sclk_node_has_full_output(run, true))
      return;
    /* One token may determine more than a queue can hold, and must still be taken. */
    limit_stages(&(pacer){run, empty}, MOST_AT_ONCE);
    if (take_inputs(run, 1))
      continue;
    while (!some_empty && sclk_node_advance(run))
      continue;
    return;
  }
}
