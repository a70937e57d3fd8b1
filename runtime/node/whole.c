/* Calls a node on whole streams: one last piece for every port, from the initial state. */
#include "runtime/node/run.h"

typedef struct {
  sclk_array *array;
  port piece;
  char *scratch; /* where the tokens are if not in the array itself */
  size_t length; /* of the piece at the start */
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
    if (s->array->connector && tokens[i] >= PLAN_ENDLESS / call->run.parameters[i].bytes) {
      sclk_fault_(call->site, SCLK_ERROR_OVERFLOW,
                  "argument %d of '%s' is a connector, but its stream is endless", (int)i + 1,
                  call->node->name);
      return false;
    }
    if (s->array->connector) {
      s->length = (size_t)tokens[i];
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

static bool compute(whole_call *call, sclk_team_ *team) {
  int64_t count = call->run.header->parameter_count;
  void *arguments[count + 1];
  bool last_piece[count + 1];
  int64_t longest = 0;
  for (int64_t i = 0; i < count; i++) {
    stream *s = &call->streams[i];
    arguments[i] = s->array ? &s->piece : call->given[i];
    last_piece[i] = true;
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
  sclk_node_settle(&run);
  sclk_buffer_free_(state);
  return true;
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
