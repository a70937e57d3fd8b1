/* Runs a node piece by piece. A sweep fires each stage, in order, as often as its queues allow.
   Nothing here allocates, locks or calls the system. */
#include "runtime/node/run.h"

/* The values of a state's `started`, after 0. */
enum {
  RUNNING = 1,
  FLUSHED
};

static inline void copy_bytes(char *to, const char *from, int64_t bytes) {
  if (bytes == 4)
    memcpy(to, from, 4);
  else if (bytes == 8)
    memcpy(to, from, 8);
  else
    memmove(to, from, (size_t)bytes);
}

static inline bool fire_input(node_run *run, const plan_stage *s) {
  port *input = port_at(run, s->argument);
  if (input->count == 0)
    return false;
  int64_t step = run->queues[s->first_queue].step;
  int64_t tokens = room_in(input);
  /* What nothing will read any more is dropped. */
  if (!state_of(run, s)->finished) {
    void *place;
    tokens = open_queue(run, s->first_queue, tokens, &place);
    copy_bytes(place, input->data, tokens * step);
    commit_queue(run, s->first_queue, tokens, place);
  }
  input->data += tokens * step;
  input->count -= (size_t)tokens;
  run->blocked |= input->count > 0;
  return tokens > 0;
}

static inline bool fire_output(node_run *run, const plan_stage *s) {
  int64_t tokens = tokens_for(run, s->first_reader);
  if (tokens == 0)
    return false;
  port *output = port_at(run, s->argument);
  if (tokens > room_in(output)) {
    tokens = room_in(output);
    run->blocked = true;
    if (tokens == 0)
      return false;
  }
  int64_t bytes = tokens * run->readers[s->first_reader].size;
  copy_bytes(output->data, next_token(run, s->first_reader), bytes);
  take_tokens(run, s->first_reader, tokens);
  output->data += bytes;
  output->count -= (size_t)tokens;
  return true;
}

/* Runs a loop or a group for at most `firings`, and returns how many it made. */
static inline __attribute__((always_inline)) int64_t fire_batch(node_run *run, const plan_stage *s,
                                                                int64_t firings, void **pointers) {
  int64_t internal = s->kind == STAGE_GROUP ? READER_IN_GROUP : READER_OF_ITSELF;
  for (int64_t r = s->first_reader; r < s->first_reader + s->reader_count; r++)
    if (run->readers[r].tie != internal)
      firings = smaller(firings, tokens_for(run, r));
  void **places = pointers + s->reader_count;
  for (int64_t q = 0; q < s->queue_count && firings > 0; q++)
    firings = open_queue(run, s->first_queue + q, firings, &places[q]);
  if (firings <= 0)
    return 0;
  if (run->blocked)
    firings = round_batch(firings);
  for (int64_t r = 0; r < s->reader_count; r++)
    pointers[r] = next_token(run, s->first_reader + r);

  if (run->crew)
    sclk_node_crew_release(run, s);
  function_of(run, s)(pointers, run->arguments, firings);
  if (run->crew)
    sclk_node_crew_resume(run, s);

  for (int64_t r = s->first_reader; r < s->first_reader + s->reader_count; r++)
    take_tokens(run, r, firings);
  for (int64_t q = 0; q < s->queue_count; q++)
    commit_queue(run, s->first_queue + q, firings, places[q]);
  return firings;
}

static inline bool fire_loop(node_run *run, const plan_stage *s, int64_t most, void **pointers) {
  if (s->flags & STAGE_ON_DEMAND)
    most = smaller(most, state_of(run, s)->wanted);
  int64_t firings = fire_batch(run, s, most, pointers);
  if (s->flags & STAGE_ON_DEMAND)
    state_of(run, s)->wanted -= firings;
  if (s->flags & STAGE_IN_GROUP)
    state_of(run, s)->phase += firings;
  return firings > 0;
}

/* Fires the members of a group that lag behind the others. Returns whether all are then level. */
static bool level_members(node_run *run, const plan_stage *group, void **pointers, bool *moved) {
  const plan_stage *end = group + 1 + group->argument;
  int64_t least = PLAN_ENDLESS;
  int64_t lead = 0;
  for (const plan_stage *s = group + 1; s < end; s++) {
    least = smaller(least, state_of(run, s)->phase);
    lead = larger(lead, state_of(run, s)->phase);
    if (state_of(run, s)->finished)
      return false;
  }
  for (const plan_stage *s = group + 1; s < end; s++)
    state_of(run, s)->phase -= least;
  lead -= least;
  for (bool level = lead == 0, caught_up = false; !level; caught_up = false) {
    level = true;
    for (const plan_stage *s = group + 1; s < end; s++) {
      caught_up |= fire_loop(run, s, lead - state_of(run, s)->phase, pointers);
      level &= state_of(run, s)->phase == lead;
    }
    *moved |= caught_up;
    if (!caught_up)
      return false;
  }
  return true;
}

static bool fire_group(node_run *run, const plan_stage *group, int64_t most, void **pointers) {
  bool moved = false;
  if (!level_members(run, group, pointers, &moved))
    return moved;
  const plan_stage *end = group + 1 + group->argument;
  bool on_demand = group->flags & STAGE_ON_DEMAND;
  for (const plan_stage *s = group + 1; s < end && on_demand; s++)
    most = smaller(most, state_of(run, s)->wanted);
  int64_t firings = fire_batch(run, group, most, pointers);
  for (const plan_stage *s = group + 1; s < end && on_demand; s++)
    state_of(run, s)->wanted -= firings;
  return moved || firings > 0;
}

static inline bool fire(node_run *run, const plan_stage *s, void **pointers) {
  int64_t most = run->crew ? sclk_node_crew_allows(run, s) : MOST_AT_ONCE;
  if (s->kind == STAGE_INPUT)
    return fire_input(run, s);
  if (most == 0 || state_of(run, s)->finished)
    return false;
  if (s->kind == STAGE_LOOP)
    return fire_loop(run, s, most, pointers);
  if (s->kind == STAGE_OUTPUT)
    return fire_output(run, s);
  if (s->kind == STAGE_GROUP)
    return fire_group(run, s, most, pointers);
  return s->kind == STAGE_NODE ? sclk_node_fire_nested(run, s) : sclk_node_select(run, s);
}

static bool sweep(node_run *run) {
  void *pointers[run->header->most_pointers + 1];
  const plan_stage *end = run->stages + run->header->stage_count;
  const plan_stage *last_moved = NULL;
  bool moved = false;
  run->blocked = false;
  for (const plan_stage *s = run->stages + run->header->first_running; s < end; s++) {
    if (fire(run, s, pointers)) {
      last_moved = s;
      moved = true;
    }
    if (s->cycle_start != PLAN_NONE && last_moved && last_moved >= run->stages + s->cycle_start) {
      if (s->cycle_shortcut != PLAN_NONE && run->functions[s->cycle_shortcut] && !run->crew)
        ((plan_shortcut *)run->functions[s->cycle_shortcut])(run->state, run->arguments);
      last_moved = NULL;
      s = run->stages + s->cycle_start - 1;
    }
  }
  return moved;
}

bool sclk_node_has_full_output(const node_run *run, bool pending) {
  for (int64_t i = 0; i < run->header->parameter_count; i++) {
    if (run->parameters[i].role != PARAMETER_OUTPUT || port_at(run, i)->count > 0)
      continue;
    const plan_stage *s = &run->stages[run->parameters[i].stage];
    if (!state_of(run, s)->finished && (!pending || tokens_for(run, s->first_reader) > 0))
      return true;
  }
  return false;
}

bool sclk_node_advance(node_run *run) {
  bool exact = run->header->flags & PLAN_HAS_SOURCES;
  bool generates = run->header->flags & PLAN_HAS_GENERATORS;
  if (generates)
    sclk_node_demand(run, DEMAND_NEEDED);
  bool moved = sweep(run);
  if (!run->blocked && !generates && !run->last_piece)
    return false;
  if (sclk_node_retire(run) || moved)
    return true;
  /* A stage that no output needs just now may still hold up a queue that one does. */
  return exact && run->blocked && !sclk_node_has_full_output(run, false) &&
         sclk_node_must_proceed(run) && sclk_node_demand(run, DEMAND_EAGER) && sweep(run);
}

void sclk_node_clear(const node_run *run) {
  memset(run->state, 0, (size_t)((char *)run->positions - run->state));
  ((state_header *)run->state)->stamp = run->header->stamp;
  for (int64_t r = 0; r < run->header->reader_count; r++)
    run->positions[r] = run->readers[r].start;
  for (const plan_stage *s = run->stages; s < run->stages + run->header->stage_count; s++) {
    if (s->kind != STAGE_NODE)
      continue;
    node_run inner = open_nested(run, s);
    sclk_node_clear(&inner);
  }
}

void sclk_node_prepare(node_run *run) {
  state_header *state = (state_header *)run->state;
  for (const plan_stage *s = run->stages; s < run->stages + run->header->first_running; s++) {
    if (s->kind == STAGE_PREFILL && state->started)
      continue;
    const plan_queue *q = &run->queues[s->first_queue];
    void *place = run->state + q->offset;
    function_of(run, s)(&place, run->arguments, s->kind == STAGE_PREFILL ? s->argument : 1);
    run->queue_states[s->first_queue].written = s->kind == STAGE_PREFILL ? q->head : q->step;
  }
  state->started = larger(state->started, RUNNING);
}

int sclk_node_settle(node_run *run) {
  if (!((state_header *)run->state)->started || (run->header->flags & PLAN_HAS_CONSTANTS))
    sclk_node_prepare(run);
  if (run->paced)
    sclk_node_pace(run);
  else
    while (sclk_node_advance(run))
      continue;
  if (run->blocked && sclk_node_has_full_output(run, true))
    return SCLK_NEED_ROOM;
  if ((run->header->flags & PLAN_HAS_GENERATORS) && sclk_node_has_full_output(run, false) &&
      sclk_node_demand(run, DEMAND_PROBE))
    return SCLK_NEED_ROOM;
  return run->last_piece ? SCLK_DONE : SCLK_NEED_INPUT;
}

bool sclk_node_supported(const sclk_site *site, const sclk_node_info *node) {
  node_run run = open_plan(node);
  if (run.header->version != PLAN_VERSION) {
    sclk_fault_(site, SCLK_ERROR_VERSION,
                "node '%s' was built by a later release; link with that release's library",
                node->name);
    return false;
  }
  for (const plan_stage *s = run.stages; s < run.stages + run.header->stage_count; s++)
    if (s->kind == STAGE_NODE && !sclk_node_supported(site, run.functions[s->function]))
      return false;
  return true;
}

void sclk_node_reset_(const sclk_site *site, const sclk_node_info *node, void *state) {
  if (!sclk_node_supported(site, node))
    return;
  node_run run = open_plan(node);
  attach_state(&run, state);
  sclk_node_clear(&run);
}

static bool is_given_tokens(const node_run *run) {
  for (int64_t i = 0; i < run->header->parameter_count; i++)
    if (run->parameters[i].role == PARAMETER_INPUT && port_at(run, i)->count > 0)
      return true;
  return false;
}

__attribute__((noinline)) int sclk_node_run_piece(const sclk_site *site, const sclk_node_info *node,
                                                  void *state, void *const *arguments,
                                                  const bool *last_piece) {
  node_run run = open_plan(node);
  const state_header *now = state;
  if (now->stamp != run.header->stamp) {
    sclk_fault_(site, SCLK_ERROR_STATE, "this state of '%s' has not been through sclk_reset",
                node->name);
    return SCLK_DONE;
  }
  attach_state(&run, state);
  run.arguments = arguments;
  run.last_piece = last_piece;
  if (now->started == FLUSHED && is_given_tokens(&run)) {
    sclk_fault_(site, SCLK_ERROR_STATE,
                "the inputs of '%s' ended with sclk_flush; sclk_reset starts new ones", node->name);
    return SCLK_DONE;
  }
  run.paced = run.header->flags & PLAN_PACES_INPUTS;
  for (int64_t i = 0; last_piece && i < run.header->parameter_count; i++)
    run.paced &= !last_piece[i] || run.parameters[i].role != PARAMETER_INPUT;
  return sclk_node_settle(&run);
}

int sclk_node_run_(const sclk_site *site, const sclk_node_info *node, void *state,
                   void *const *arguments) {
  const state_header *now = state;
  if (now->stamp == ((const plan_header *)node->plan)->stamp && now->started == RUNNING &&
      node->functions[0] && ((plan_shortcut *)node->functions[0])(state, arguments))
    return SCLK_NEED_INPUT;
  return sclk_node_run_piece(site, node, state, arguments, NULL);
}

int sclk_node_flush_(const sclk_site *site, const sclk_node_info *node, void *state,
                     void *const *arguments) {
  if (!sclk_node_supported(site, node))
    return SCLK_DONE;
  node_run plan = open_plan(node);
  bool last_piece[plan.header->parameter_count + 1];
  for (int64_t i = 0; i < plan.header->parameter_count; i++)
    last_piece[i] = plan.parameters[i].role == PARAMETER_INPUT;
  int status = sclk_node_run_piece(site, node, state, arguments, last_piece);
  if (status == SCLK_DONE)
    ((state_header *)state)->started = FLUSHED;
  return status;
}
