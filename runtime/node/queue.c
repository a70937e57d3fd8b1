/* Queues are flat, so that every batch and window is one stretch of memory. When the end is
   reached, what is still unread moves back to the start. */
#include "runtime/node/run.h"

int64_t sclk_node_oldest(const node_run *run, int64_t queue) {
  int64_t oldest = run->queue_states[queue].written;
  for (int64_t r = run->queues[queue].first_reader; r != PLAN_NONE; r = run->readers[r].next)
    oldest = smaller(oldest, run->positions[r]);
  return oldest;
}

static void move_to_start(const node_run *run, int64_t queue, int64_t oldest) {
  char *bytes = run->state + run->queues[queue].offset;
  run->queue_states[queue].written -= oldest;
  memmove(bytes, bytes + oldest, (size_t)run->queue_states[queue].written);
  for (int64_t r = run->queues[queue].first_reader; r != PLAN_NONE; r = run->readers[r].next)
    if (run->positions[r] != READER_GONE)
      run->positions[r] -= oldest;
}

int64_t sclk_node_make_room(node_run *run, int64_t queue, int64_t firings) {
  const plan_queue *q = &run->queues[queue];
  const queue_state *now = &run->queue_states[queue];
  int64_t oldest = sclk_node_oldest(run, queue);
  int64_t room = q->limit - (now->written - oldest);
  if (now->written + smaller(room, firings * q->step) > q->capacity) {
    /* Another thread may go on reading the old copy if that is beyond all that can be written. */
    if (now->users == 0 || oldest >= q->limit)
      move_to_start(run, queue, oldest);
    else
      room = q->capacity - now->written;
  }
  if (firings * q->step <= room)
    return firings;
  run->blocked = true;
  return room / q->step;
}
