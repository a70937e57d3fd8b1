/* Fires a node of another file: one call of it, with its ports on this node's queues. */
#include "runtime/node/run.h"

static bool has_readers(const node_run *run, int64_t queue) {
  for (int64_t r = run->queues[queue].first_reader; r != PLAN_NONE; r = run->readers[r].next)
    if (run->positions[r] != READER_GONE)
      return true;
  return false;
}

/* One parameter of the inner node. */
typedef struct {
  int64_t index; /* of its reader or queue */
  port now;
  port before;
} binding;

static binding bind_output(node_run *run, const plan_stage *s, int64_t queue, bool *last) {
  int64_t most = s->flags & STAGE_ON_DEMAND ? larger(state_of(run, s)->wanted, 0) : MOST_AT_ONCE;
  void *place;
  *last = !has_readers(run, queue);
  int64_t room = open_queue(run, queue, *last ? 0 : most, &place);
  port output = {place, (size_t)room};
  return (binding){queue, output, output};
}

static binding bind_input(const node_run *run, int64_t reader, bool *last) {
  int64_t tokens = tokens_for(run, reader);
  port input = {tokens > 0 ? next_token(run, reader) : NULL, (size_t)tokens};
  *last = run->queue_states[run->readers[reader].queue].ended;
  return (binding){reader, input, input};
}

/* Returns whether the output gave tokens, or ended. */
static bool collect_output(const node_run *run, const binding *output, bool ended) {
  int64_t tokens = (int64_t)(output->before.count - output->now.count);
  commit_queue(run, output->index, tokens, output->before.data);
  bool changed = tokens > 0 || ended != run->queue_states[output->index].ended;
  run->queue_states[output->index].ended = ended;
  return changed;
}

bool sclk_node_fire_nested(node_run *run, const plan_stage *s) {
  node_run inner = open_nested(run, s);
  int64_t count = inner.header->parameter_count;
  binding bindings[count + 1];
  void *arguments[count + 1];
  bool last_piece[count + 1];
  for (int64_t i = 0, queue = s->first_queue; i < count; i++)
    if (inner.parameters[i].role == PARAMETER_OUTPUT)
      bindings[i] = bind_output(run, s, queue++, &last_piece[i]);
  for (int64_t i = 0, reader = s->first_reader; i < count; i++) {
    if (inner.parameters[i].role != PARAMETER_OUTPUT)
      bindings[i] = bind_input(run, reader++, &last_piece[i]);
    bool is_port = inner.parameters[i].role >= PARAMETER_INPUT;
    arguments[i] = is_port ? (void *)&bindings[i].now : bindings[i].now.data;
  }
  inner.arguments = arguments;
  inner.last_piece = last_piece;
  sclk_node_settle(&inner);

  bool moved = false;
  int64_t most_given = 0;
  for (int64_t i = 0; i < count; i++) {
    int64_t tokens = (int64_t)(bindings[i].before.count - bindings[i].now.count);
    if (inner.parameters[i].role == PARAMETER_OUTPUT) {
      moved |=
          collect_output(run, &bindings[i], inner.stage_states[inner.parameters[i].stage].finished);
      most_given = larger(most_given, tokens);
    } else {
      take_tokens(run, bindings[i].index, tokens);
      moved |= tokens > 0;
    }
  }
  state_of(run, s)->wanted -= s->flags & STAGE_ON_DEMAND ? most_given : 0;
  return moved;
}
