/* Spreads a whole-stream call over threads. Every thread sweeps the same network under one lock,
   and lets go of it while a stage's function runs. No stage belongs to a thread, so any number of
   them gives the same tokens, and none can wait for one that never came. */
#include "runtime/node/run.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

enum {
  LEAST_INPUT_BYTES = 1024,     /* below this, starting threads costs more than it can gain */
  MOST_BATCH_BYTES = 64 * 1024, /* long beside a wake-up, and still within a core's cache */
  BATCHES_IN_A_QUEUE = 4,
  BATCHES_OF_CAPACITY = 9, /* over twice that, so that bytes can move back while they are read */
  MOST_EXTRA_BYTES = 64 << 20
};

struct crew {
  const node_run *shared;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  pthread_t caller;
  fenv_t modes;
  int64_t batch_bytes;
  int working; /* threads that are inside a stage's function */
  bool done;
};

static const plan_stage *end_of_members(const plan_stage *s) {
  return s + 1 + (s->kind == STAGE_GROUP ? s->argument : 0);
}

/* A group and its members are one piece of work. */
static const plan_stage *head_of(const plan_stage *s) {
  while (s->flags & STAGE_IN_GROUP)
    s--;
  return s;
}

int64_t sclk_node_crew_allows(const node_run *run, const plan_stage *s) {
  bool is_caller = pthread_equal(pthread_self(), run->crew->caller);
  if (state_of(run, s)->busy || ((s->flags & STAGE_OWN_THREAD) && !is_caller))
    return 0;
  int64_t widest = 1;
  for (int64_t q = s->first_queue; q < s->first_queue + s->queue_count; q++)
    widest = larger(widest, run->queues[q].step);
  for (int64_t r = s->first_reader; r < s->first_reader + s->reader_count; r++)
    widest = larger(widest, run->readers[r].hop);
  return larger(run->crew->batch_bytes / widest, 1);
}

static void mark_busy(const node_run *run, const plan_stage *s, int change) {
  for (const plan_stage *member = head_of(s); member < end_of_members(head_of(s)); member++)
    state_of(run, member)->busy += change;
  for (int64_t q = s->first_queue; q < s->first_queue + s->queue_count; q++)
    run->queue_states[q].users += change;
  for (int64_t r = s->first_reader; r < s->first_reader + s->reader_count; r++)
    run->queue_states[run->readers[r].queue].users += change;
  run->crew->working += change;
}

void sclk_node_crew_release(const node_run *run, const plan_stage *s) {
  mark_busy(run, s, 1);
  pthread_cond_signal(&run->crew->changed);
  pthread_mutex_unlock(&run->crew->lock);
}

void sclk_node_crew_resume(const node_run *run, const plan_stage *s) {
  pthread_mutex_lock(&run->crew->lock);
  mark_busy(run, s, -1);
}

/* Only the caller can fire every stage, so only it can tell that the work is done. */
static void work(void *data) {
  crew *all = data;
  pthread_mutex_lock(&all->lock);
  node_run run = *all->shared;
  bool is_caller = pthread_equal(pthread_self(), all->caller);
  fenv_t own_modes;
  fegetenv(&own_modes);
  fesetenv(&all->modes);
  while (!all->done) {
    if (sclk_node_advance(&run))
      pthread_cond_broadcast(&all->changed);
    else if (is_caller && all->working == 0)
      all->done = true;
    else
      pthread_cond_wait(&all->changed, &all->lock);
  }
  pthread_cond_broadcast(&all->changed);
  pthread_mutex_unlock(&all->lock);
  fesetenv(&own_modes);
}

static bool has_parallel_work(const node_run *run) {
  int loops = 0;
  bool shareable = false;
  for (int64_t i = run->header->first_running; i < run->header->stage_count; i++) {
    const plan_stage *s = &run->stages[i];
    if (s->kind == STAGE_GROUP || (s->kind == STAGE_LOOP && !(s->flags & STAGE_IN_GROUP))) {
      loops++;
      shareable |= !(s->flags & STAGE_OWN_THREAD);
    }
  }
  return loops > 1 && shareable;
}

/* Moves each queue to the end of the state, with room for several batches. Returns the new size. */
static int64_t thicken(const node_run *run, plan_queue *queues, int64_t batch_bytes) {
  int64_t size = run->header->state_bytes;
  for (int64_t q = 0; q < run->header->queue_count; q++) {
    queues[q] = run->queues[q];
    queues[q].offset = size;
    queues[q].limit += BATCHES_IN_A_QUEUE * batch_bytes;
    queues[q].capacity += BATCHES_OF_CAPACITY * batch_bytes;
    size += (queues[q].capacity + 63) / 64 * 64;
  }
  return size;
}

static void run_team(node_run *run, sclk_team_ *team, int64_t batch_bytes) {
  crew all = {
      .shared = run, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
  /* Taking the lock here and at the end shows a race detector the order that the team's own start
     and end ensure. */
  pthread_mutex_lock(&all.lock);
  all.caller = pthread_self();
  fegetenv(&all.modes);
  all.batch_bytes = batch_bytes;
  run->crew = &all;
  pthread_mutex_unlock(&all.lock);
  team(work, &all, 0, 0);
  pthread_mutex_lock(&all.lock);
  run->crew = NULL;
  pthread_mutex_unlock(&all.lock);
  pthread_cond_destroy(&all.changed);
  pthread_mutex_destroy(&all.lock);
}

bool sclk_node_run_crew(node_run *run, sclk_team_ *team, int64_t input_bytes) {
  if (input_bytes < LEAST_INPUT_BYTES || !has_parallel_work(run))
    return false;
  int64_t batch_bytes = smaller(input_bytes / 16, MOST_BATCH_BYTES);
  batch_bytes =
      smaller(batch_bytes, MOST_EXTRA_BYTES / BATCHES_OF_CAPACITY / run->header->queue_count);
  plan_queue *queues = malloc((size_t)run->header->queue_count * sizeof(plan_queue));
  void *state = queues ? sclk_buffer_alloc_((size_t)thicken(run, queues, batch_bytes)) : NULL;
  if (state) {
    node_run threaded = *run;
    threaded.queues = queues;
    attach_state(&threaded, state);
    sclk_node_clear(&threaded);
    sclk_node_prepare(&threaded);
    run_team(&threaded, team, batch_bytes);
  }
  sclk_buffer_free_(state);
  free(queues);
  return state != NULL;
}
