/* Calls a node on whole streams: one last piece for every port, from the initial state. */
#include "runtime/node/run.h"

enum {
  FIRST_GUESS_TOKENS = 1024,
  MOST_BYTES_WITHOUT_INPUT = 256 << 20 /* after which a stream is taken to be endless */
};

typedef struct {
  sclk_array *array;
  port piece;
  char *scratch; /* where the tokens are if not in the array itself */
  size_t length; /* of the piece at the start */
  bool grows;    /* a connector whose length only running can tell */
} stream;

typedef struct {
  const sclk_site *site;
  const sclk_node_info *node;
  node_run run;
  void *const *given;
  stream *streams; /* for each parameter; without an array for a plain one */
} whole_call;

static bool is_output(const whole_call *call, int64_t i) {
  return call->run.parameters[i].role == PARAMETER_OUTPUT;
}

static bool out_of_memory(const whole_call *call) {
  sclk_fault_(call->site, SCLK_ERROR_MEMORY, "there is not enough memory to run '%s'",
              call->node->name);
  return false;
}

static void report_shortfall(const whole_call *call, int64_t i, size_t determined) {
  sclk_fault_(call->site, SCLK_ERROR_SHAPE,
              "argument %d of '%s' holds %zu tokens, but the inputs determine only %zu", (int)i + 1,
              call->node->name, call->streams[i].length, determined);
}

static bool report_endless(const whole_call *call, int64_t i) {
  sclk_fault_(call->site, SCLK_ERROR_OVERFLOW,
              "argument %d of '%s' is a connector, but its stream is endless", (int)i + 1,
              call->node->name);
  return false;
}

static bool merges_by_data(const node_run *plan) {
  for (const plan_stage *s = plan->stages; s < plan->stages + plan->header->stage_count; s++) {
    if (s->kind == STAGE_MERGE && s->pattern == PLAN_NONE && !(s->flags & STAGE_FREE))
      return true;
    node_run inner = s->kind == STAGE_NODE ? open_plan(plan->functions[s->function]) : *plan;
    if (s->kind == STAGE_NODE && merges_by_data(&inner))
      return true;
  }
  return false;
}

/* Finds the length of every stream, and faults before anything is written if they do not fit. */
static bool measure(whole_call *call) {
  int64_t count = call->run.header->parameter_count;
  int64_t tokens[count + 1];
  for (int64_t i = 0; i < count; i++) {
    stream *s = &call->streams[i];
    if (s->array && !sclk_array_check_(call->site, s->array))
      return false;
    if (s->array && !(is_output(call, i) && s->array->connector))
      s->length = sclk_array_count_(s->array);
    tokens[i] = (int64_t)s->length;
  }
  if (!sclk_node_count(call->node, tokens))
    return out_of_memory(call);
  for (int64_t i = 0; i < count; i++) {
    stream *s = &call->streams[i];
    if (!s->array || !is_output(call, i))
      continue;
    s->grows = s->array->connector && tokens[i] >= PLAN_ENDLESS / call->run.parameters[i].bytes;
    if (s->grows && !merges_by_data(&call->run))
      return report_endless(call, i);
    if (s->array->connector) {
      s->length = s->grows ? FIRST_GUESS_TOKENS : (size_t)tokens[i];
    } else if ((uint64_t)tokens[i] < s->length) {
      report_shortfall(call, i, (size_t)tokens[i]);
      return false;
    }
  }
  return true;
}

/* Whether writing an output in place could change what the call has yet to read. */
static bool is_read_too(const whole_call *call, int64_t output) {
  const stream *s = &call->streams[output];
  uintptr_t start = (uintptr_t)s->array->data;
  for (int64_t i = 0; i < call->run.header->parameter_count; i++) {
    int64_t role = call->run.parameters[i].role;
    if (role == PARAMETER_INPUT && sclk_arrays_overlap_(call->streams[i].array, s->array))
      return true;
    if (role == PARAMETER_POINTER && (uintptr_t) * (void *const *)call->given[i] - start <
                                         s->length * (size_t)call->run.parameters[output].bytes)
      return true;
  }
  return false;
}

static bool open_stream(whole_call *call, int64_t i) {
  stream *s = &call->streams[i];
  s->piece = (port){s->array->data, s->length};
  bool in_place = is_output(call, i) ? !s->array->connector && sclk_array_is_dense_(s->array) &&
                                           !is_read_too(call, i)
                                     : sclk_array_is_dense_(s->array);
  if (in_place)
    return true;
  size_t bytes;
  if (!__builtin_mul_overflow(s->length, call->run.parameters[i].bytes, &bytes))
    s->scratch = s->piece.data = sclk_buffer_alloc_(bytes);
  if (!s->scratch)
    return out_of_memory(call);
  if (!is_output(call, i))
    sclk_array_read_(s->array, s->scratch);
  return true;
}

static size_t input_left(const whole_call *call) {
  size_t tokens = 0;
  for (int64_t i = 0; i < call->run.header->parameter_count; i++)
    tokens += call->run.parameters[i].role == PARAMETER_INPUT ? call->streams[i].piece.count : 0;
  return tokens;
}

static bool double_room(whole_call *call, int64_t i, bool took_input) {
  stream *s = &call->streams[i];
  size_t bytes = s->length * (size_t)call->run.parameters[i].bytes;
  if (!took_input && bytes >= MOST_BYTES_WITHOUT_INPUT)
    return report_endless(call, i);
  char *larger_scratch = sclk_buffer_resize_(s->scratch, 2 * bytes);
  if (!larger_scratch)
    return out_of_memory(call);
  s->scratch = larger_scratch;
  s->piece = (port){s->scratch + bytes, s->length};
  s->length *= 2;
  return true;
}

static bool run_to_the_end(whole_call *call, node_run *run) {
  for (bool grew = true; grew;) {
    size_t before = input_left(call);
    grew = false;
    if (sclk_node_settle(run) != SCLK_NEED_ROOM)
      break;
    for (int64_t i = 0; i < run->header->parameter_count; i++) {
      if (!call->streams[i].grows || call->streams[i].piece.count > 0)
        continue;
      if (!double_room(call, i, input_left(call) < before))
        return false;
      grew = true;
    }
  }
  return true;
}

static bool compute(whole_call *call, sclk_team_ *team) {
  int64_t count = call->run.header->parameter_count;
  void *arguments[count + 1];
  bool last_piece[count + 1];
  int64_t longest = 0;
  for (int64_t i = 0; i < count; i++) {
    stream *s = &call->streams[i];
    arguments[i] = s->array ? &s->piece : call->given[i];
    last_piece[i] = !s->grows;
    team = s->grows ? NULL : team;
    longest = larger(longest, (int64_t)s->length * call->run.parameters[i].bytes);
  }
  node_run run = call->run;
  run.arguments = arguments;
  run.last_piece = last_piece;
  if (team && sclk_node_run_crew(&run, team, longest))
    return true;
  void *state = sclk_buffer_alloc_((size_t)run.header->state_bytes);
  if (!state)
    return out_of_memory(call);
  attach_state(&run, state);
  sclk_node_clear(&run);
  bool ended = run_to_the_end(call, &run);
  sclk_buffer_free_(state);
  return ended;
}

/* Only under a data-dependent clock can an array turn out to be too long. */
static void deliver(whole_call *call) {
  int64_t count = call->run.header->parameter_count;
  for (int64_t i = 0; i < count; i++) {
    const stream *s = &call->streams[i];
    if (is_output(call, i) && !s->array->connector && s->piece.count > 0) {
      report_shortfall(call, i, s->length - s->piece.count);
      return;
    }
  }
  for (int64_t i = 0; i < count; i++) {
    stream *s = &call->streams[i];
    if (is_output(call, i) && s->array->connector) {
      sclk_connector_adopt_(call->site, s->array, s->scratch, s->length - s->piece.count);
      s->scratch = NULL;
    } else if (is_output(call, i) && s->scratch) {
      sclk_array_write_(s->array, s->scratch);
    }
  }
}

void sclk_node_call_(const sclk_site *site, const sclk_node_info *node, void *const *arguments,
                     sclk_team_ *team) {
  if (!sclk_node_supported(site, node))
    return;
  node_run plan = open_plan(node);
  int64_t count = plan.header->parameter_count;
  stream streams[count + 1];
  for (int64_t i = 0; i < count; i++)
    streams[i] =
        (stream){.array = plan.parameters[i].role >= PARAMETER_INPUT ? arguments[i] : NULL};
  whole_call call = {site, node, plan, arguments, streams};

  bool ready = measure(&call);
  for (int64_t i = 0; ready && i < count; i++)
    ready = !streams[i].array || open_stream(&call, i);
  if (ready && compute(&call, team))
    deliver(&call);
  for (int64_t i = 0; i < count; i++)
    sclk_buffer_free_(streams[i].scratch);
}
