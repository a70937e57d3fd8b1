/* Runs a kernel or a graph: loads its inputs whole, calls it once, and writes its outputs. */

#include "tools/run/files.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const command *command;
  sclk_argument *arguments;
  input **inputs;     /* for each parameter; null unless it is a stream that is read */
  shape stream_shape; /* the command's, or else that of the first .npy file */
} kernel_run;

static void set_array(sclk_argument *argument, const request *r, void *data, const shape *s) {
  *argument = (sclk_argument){data, r->parameter->type->name, .rank = s->rank};
  memcpy(argument->shape, s->extents, sizeof argument->shape);
}

/* ---- Inputs */

static const shape *commanded_shape(const kernel_run *run, const request *r) {
  if (r->own_shape.rank != NO_SHAPE)
    return &r->own_shape;
  bool takes_common = !is_reduction(r->parameter) && run->command->common_shape.rank != NO_SHAPE;
  return takes_common ? &run->command->common_shape : NULL;
}

static shape shape_of_npy(const kernel_run *run, const input *in) {
  const shape *commanded = commanded_shape(run, in->request);
  shape wanted = commanded ? with_element(in->request, commanded) : in->shape;
  if (wanted.rank != in->shape.rank ||
      memcmp(wanted.extents, in->shape.extents, (size_t)wanted.rank * sizeof(size_t)) != 0)
    fail("%s: has shape %s, but --shape says %s", in->name,
         shape_text(in->shape.rank, in->shape.extents), shape_text(wanted.rank, wanted.extents));
  return wanted;
}

static shape shape_of_raw(const kernel_run *run, const input *in, size_t bytes) {
  const request *r = in->request;
  input_check_length(in, bytes);
  size_t count = bytes / element_bytes(r->parameter);
  const shape *s = commanded_shape(run, r);
  if (s && count_items(s->rank, s->extents) != count)
    fail("%s: has %zu elements, but the shape %s has %zu", in->name, count,
         shape_text(s->rank, s->extents), count_items(s->rank, s->extents));
  if (!s && is_reduction(r->parameter))
    return with_element(r, &(shape){count != 1, {count}});
  const shape *others = &run->stream_shape;
  if (!s && others->rank != NO_SHAPE && count_items(others->rank, others->extents) == count)
    s = others;
  return with_element(r, s ? s : &(shape){1, {count}});
}

static void set_edge(sclk_argument *argument, const request *r) {
  static const char *const modes[] = {[SCLK_HALO] = "halo",
                                      [SCLK_PERIODIC] = "periodic",
                                      [SCLK_EDGE] = "edge",
                                      [SCLK_MIRROR] = "mirror"};
  while (argument->edge < SCLK_CONSTANT && strcmp(r->edge, modes[argument->edge]) != 0)
    argument->edge++;
  if (argument->edge != SCLK_CONSTANT)
    return;
  size_t count = 0;
  if (is_value_list(r->edge))
    argument->edge_value = parse_values(r, r->edge, &count);
  if (count != 1)
    fail_usage("'%s' is not an edge; write periodic, edge, mirror or one value", r->edge);
}

static void find_stream_shape(kernel_run *run, const input *in) {
  const sclk_parameter_info *p = in->request->parameter;
  if (run->stream_shape.rank == NO_SHAPE && in->shape.rank != NO_SHAPE && !is_reduction(p)) {
    run->stream_shape = in->shape;
    run->stream_shape.rank -= p->rank;
  }
}

static void describe_stream(const kernel_run *run, const input *in, sclk_argument *argument) {
  shape s =
      in->shape.rank == NO_SHAPE ? shape_of_raw(run, in, in->loaded_bytes) : shape_of_npy(run, in);
  set_array(argument, in->request, in->loaded, &s);
  if (in->request->edge)
    set_edge(argument, in->request);
}

/* Reads from whichever inputs are ready, since one program may feed several pipes. Returns false
   once all have ended. */
static bool load_more(input **inputs, int count) {
  struct pollfd waits[count];
  bool is_wanted = false, is_ready = false;
  for (int i = 0; i < count; i++) {
    bool is_open = inputs[i] && !inputs[i]->has_ended;
    waits[i] = (struct pollfd){is_open ? inputs[i]->fd : -1, POLLIN, 0};
    is_wanted |= is_open;
    is_ready |= is_open && input_is_ready(inputs[i]);
  }
  wait_for_files(waits, count, is_wanted && !is_ready);
  for (int i = 0; i < count; i++) {
    input *in = inputs[i];
    if (in && !in->has_ended && (waits[i].revents || input_is_ready(in)))
      (in->has_started ? input_load_more : input_start)(in);
  }
  return is_wanted;
}

/* The headers of regular files are all checked before any is loaded. */
static void load_inputs(kernel_run *run) {
  const request *requests = run->command->requests;
  int count = run->command->info->parameter_count;
  uint64_t total = 0;
  for (int i = 0; i < count; i++) {
    if (is_plain(requests[i].parameter))
      run->arguments[i] = load_plain(&requests[i]);
    else if (requests[i].source)
      run->inputs[i] = input_open(&requests[i]);
    if (run->inputs[i] && input_size(run->inputs[i]) > 0) {
      input_start(run->inputs[i]);
      total += input_size(run->inputs[i]);
    }
  }
  progress_stage("reading", total);
  while (load_more(run->inputs, count))
    continue;
  for (int i = 0; i < count; i++)
    if (run->inputs[i])
      find_stream_shape(run, run->inputs[i]);
  for (int i = 0; i < count; i++)
    if (run->inputs[i])
      describe_stream(run, run->inputs[i], &run->arguments[i]);
}

/* ---- Outputs */

static bool reads_stream(const sclk_info *info) {
  for (int i = 0; i < info->parameter_count; i++)
    if (info->parameters[i].role == SCLK_PARAMETER_STREAM ||
        info->parameters[i].role == SCLK_PARAMETER_INOUT)
      return true;
  return false;
}

static void prepare_output(const kernel_run *run, const request *r, sclk_argument *argument) {
  const sclk_parameter_info *p = r->parameter;
  const shape *commanded = p->role == SCLK_PARAMETER_MOUT ? NULL : commanded_shape(run, r);
  if (p->role == SCLK_PARAMETER_ACCUMULATE && !p->identity)
    fail_usage("'%s' accumulates by a function; add %s=VALUE for it to start from", p->name,
               p->name);
  if (!commanded && p->role == SCLK_PARAMETER_OUT && !reads_stream(r->info))
    fail_usage("'%s' has no input to give '%s' a shape; add one, such as --shape=480x640",
               r->info->name, p->name);
  argument->rank = SCLK_NEW;
  if (!commanded)
    return;
  shape s = with_element(r, commanded);
  size_t count = count_items(s.rank, s.extents);
  char *data = allocate(count, p->type->size);
  for (size_t i = 0; p->identity && i < count; i++)
    memcpy(data + i * p->type->size, p->identity, p->type->size);
  set_array(argument, r, data, &s);
}

static void write_output(const output *out, const sclk_argument *argument) {
  shape s = {.rank = argument->rank};
  memcpy(s.extents, argument->shape, sizeof s.extents);
  size_t bytes = count_items(s.rank, s.extents) * out->request->parameter->type->size;
  output_set_shape(out, &s, false);
  progress_stage(formatted("writing %s", out->name), bytes);
  output_write_all(out, argument->data, bytes);
}

static void print_reduction(const sclk_parameter_info *p, const sclk_argument *argument) {
  FILE *to = outputs_use_stdout() ? stderr : stdout;
  progress_stop();
  fprintf(to, "%s = ", p->name);
  print_values(to, p->type, argument->rank, argument->shape, argument->data);
  fputc('\n', to);
}

/* ---- The call */

void run_kernel(const command *c) {
  int count = c->info->parameter_count;
  kernel_run run = {c, allocate((size_t)count, sizeof *run.arguments),
                    allocate((size_t)count, sizeof *run.inputs), c->common_shape};
  load_inputs(&run);
  output **outputs = allocate((size_t)count, sizeof *outputs);
  for (int i = 0; i < count; i++) {
    const request *r = &c->requests[i];
    if (!r->source)
      prepare_output(&run, r, &run.arguments[i]);
    if (r->destination)
      outputs[i] =
          output_open(r, r->source == r->destination && run.inputs[i]->shape.rank != NO_SHAPE);
  }
  progress_stage("computing", 0);
  if (sclk_invoke(c->info, run.arguments) != 0)
    fail_call(c, run.arguments);
  for (int i = 0; i < count; i++)
    if (outputs[i])
      write_output(outputs[i], &run.arguments[i]);
  for (int i = 0; i < count; i++)
    if (!outputs[i] && is_reduction(&c->info->parameters[i]))
      print_reduction(&c->info->parameters[i], &run.arguments[i]);
  flush_stdout();
  outputs_commit();
}
