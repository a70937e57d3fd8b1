/* When streams end, some stages can never fire again. Left in place they would keep their queues
   full, and hold back tokens that the other stages have yet to make. */
#include "runtime/node/run.h"

void sclk_node_finish(const node_run *run, const plan_stage *s) {
  state_of(run, s)->finished = true;
  for (int64_t r = s->first_reader; r < s->first_reader + s->reader_count; r++)
    run->positions[r] = READER_GONE;
  for (int64_t q = s->first_queue; q < s->first_queue + s->queue_count; q++)
    run->queue_states[q].ended = true;
}

static bool has_run_dry(const node_run *run, int64_t reader) {
  return run->queue_states[run->readers[reader].queue].ended && tokens_for(run, reader) == 0;
}

/* Whether all that is left of the stage's word is that letter. */
static bool is_left_with(const node_run *run, const plan_stage *s, int letter) {
  if (s->pattern == PLAN_NONE)
    return false;
  const plan_pattern *period = sclk_node_period(run, s);
  return state_of(run, s)->phase >= period->start && period->length == 1 &&
         period->weight == letter;
}

static bool is_exhausted(const node_run *run, const plan_stage *s) {
  if (s->kind == STAGE_NODE)
    return false;
  bool is_port = s->kind == STAGE_INPUT || s->kind == STAGE_OUTPUT;
  if (is_port && run->last_piece && run->last_piece[s->argument] &&
      port_at(run, s->argument)->count == 0)
    return true;
  if (s->kind == STAGE_SAMPLE && is_left_with(run, s, 0))
    return true;
  for (int64_t r = s->first_reader; r < s->first_reader + s->reader_count; r++)
    if (has_run_dry(run, r) && sclk_node_tokens_taken(run, s, r, 1) > 0)
      return true;
  return false;
}

static bool drop_unused_side(const node_run *run, const plan_stage *s) {
  for (int side = 0; side < 2; side++) {
    if (is_left_with(run, s, side) && run->positions[s->first_reader + side] != READER_GONE) {
      run->positions[s->first_reader + side] = READER_GONE;
      return true;
    }
  }
  return false;
}

static bool is_running(const node_run *run, const plan_stage *s) {
  return s->kind != STAGE_GROUP && !state_of(run, s)->finished;
}

/* Leaves `wanted` non-zero in the stages that lead to an output or to a call of the user's. */
static void mark_needed(const node_run *run, const plan_stage *first, const plan_stage *end) {
  for (const plan_stage *s = first; s < end; s++)
    state_of(run, s)->wanted = s->kind == STAGE_OUTPUT || (s->flags & STAGE_CALLS_OUT);
  for (bool again = true; again;) {
    again = false;
    for (const plan_stage *s = end; s-- > first;) {
      if (!is_running(run, s) || !state_of(run, s)->wanted)
        continue;
      for (int64_t r = s->first_reader; r < s->first_reader + s->reader_count; r++) {
        const plan_stage *writer = &run->stages[run->queues[run->readers[r].queue].writer];
        if (run->positions[r] == READER_GONE || state_of(run, writer)->wanted)
          continue;
        state_of(run, writer)->wanted = 1;
        again |= writer > s;
      }
    }
  }
}

bool sclk_node_retire(const node_run *run) {
  const plan_stage *first = run->stages + run->header->first_running;
  const plan_stage *end = run->stages + run->header->stage_count;
  bool changed = false;
  for (const plan_stage *s = first; s < end; s++) {
    if (!is_running(run, s) || state_of(run, s)->busy)
      continue;
    if (is_exhausted(run, s))
      sclk_node_finish(run, s);
    changed |= state_of(run, s)->finished || (s->kind == STAGE_MERGE && drop_unused_side(run, s));
  }
  if (!changed && !run->crew)
    return false;

  mark_needed(run, first, end);
  for (const plan_stage *s = first; s < end; s++) {
    if (is_running(run, s) && !state_of(run, s)->wanted && !state_of(run, s)->busy) {
      sclk_node_finish(run, s);
      changed = true;
    }
    state_of(run, s)->wanted = 0;
  }
  return changed;
}
