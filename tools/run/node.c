/* Runs a node piece by piece, with one buffer for each stream. It waits on all of them at once, so
   one program may feed or drain several in any order that the node itself allows. */

#include "tools/run/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

enum {
  BUFFER_BYTES = 1 << 17, /* stays in a core's cache */
  PIPE_BYTES = 1 << 20
};

static const uint64_t unlimited = UINT64_MAX;

/* A stream. The bytes from START to END have come from one side, and not yet gone to the other. */
typedef struct {
  input *in;
  output *out;
  sclk_argument *piece;
  size_t token_bytes;
  char *buffer;
  size_t capacity;
  size_t start;
  size_t end;
  uint64_t bytes;       /* so far */
  uint64_t limit;       /* of an output's tokens */
  size_t longest_write; /* that is sure not to hold up the other streams */
} channel;

typedef struct {
  const command *command;
  sclk_argument *arguments;
  channel *channels;
  int channel_count;
  bool has_input;
} node_run;

/* ---- Opening */

static channel *add_channel(node_run *run, const request *r, sclk_argument *piece) {
  channel *ch = &run->channels[run->channel_count++];
  ch->piece = piece;
  ch->token_bytes = element_bytes(r->parameter);
  size_t tokens = BUFFER_BYTES / ch->token_bytes;
  ch->capacity = (tokens < 2 ? 2 : tokens) * ch->token_bytes;
  ch->buffer = allocate(ch->capacity, 1);
  shape s = with_element(r, &(shape){.rank = 1});
  *piece = (sclk_argument){.type = r->parameter->type->name, .rank = s.rank};
  memcpy(piece->shape, s.extents, sizeof piece->shape);
  return ch;
}

/* Returns whether it is a pipe. A wider one lets its two ends run longer without switching. */
static bool widen_pipe(int fd) {
  int size = fcntl(fd, F_GETPIPE_SZ);
  if (size > 0 && size < PIPE_BYTES)
    fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
  return size > 0;
}

static void open_input(node_run *run, const request *r, sclk_argument *piece) {
  channel *ch = add_channel(run, r, piece);
  ch->in = input_open(r);
  run->has_input = true;
  widen_pipe(ch->in->fd);
  if (input_size(ch->in) > 0)
    input_start(ch->in);
}

static void open_output(node_run *run, const request *r, sclk_argument *piece, bool is_alone) {
  const char *name = r->parameter->name;
  const shape *s = r->own_shape.rank == NO_SHAPE ? &run->command->common_shape : &r->own_shape;
  channel *ch = add_channel(run, r, piece);
  ch->limit = s->rank == NO_SHAPE ? unlimited : count_items(s->rank, s->extents);
  ch->out = output_open(r, false);
  if (ch->limit == unlimited && ch->out->temporary && (r->parameter->flags & SCLK_ENDLESS))
    fail_usage("%s: would never end; add --shape=%s=LENGTH, or write to a pipe", ch->out->name,
               name);
  if (ch->limit == unlimited && !ch->out->temporary && ch->out->is_npy)
    fail_usage(
        "%s: a .npy header needs the length first; add --shape=%s=LENGTH, or write raw items",
        ch->out->name, name);
  shape whole = with_element(r, ch->limit == unlimited ? &(shape){.rank = 1} : s);
  output_set_shape(ch->out, &whole, false);
  /* The descriptor may be shared with other programs, so it is left to block. */
  ch->longest_write = widen_pipe(ch->out->fd) && !is_alone ? PIPE_BUF : SIZE_MAX;
}

static void open_channels(node_run *run) {
  const request *requests = run->command->requests;
  int count = run->command->info->parameter_count, output_count = 0;
  for (int i = 0; i < count; i++) {
    if (is_plain(requests[i].parameter))
      run->arguments[i] = load_plain(&requests[i]);
    else if (requests[i].source)
      open_input(run, &requests[i], &run->arguments[i]);
    else
      output_count++;
  }
  for (int i = 0; i < count; i++)
    if (requests[i].destination)
      open_output(run, &requests[i], &run->arguments[i], output_count == 1);
}

/* Progress counts the inputs; or if there are none, the outputs. */
static void start_progress(const node_run *run) {
  uint64_t total = 0;
  bool is_known = true;
  for (const channel *ch = run->channels; ch < run->channels + run->channel_count; ch++) {
    if (ch->out && run->has_input)
      continue;
    uint64_t size = ch->in                   ? input_size(ch->in)
                    : ch->limit == unlimited ? 0
                                             : ch->limit * ch->token_bytes;
    is_known &= size > 0;
    total += size;
  }
  progress_stage(run->has_input ? "reading" : "writing", is_known ? total : 0);
}

/* ---- The node's side of the buffers */

static void offer_piece(const channel *ch) {
  sclk_argument *piece = ch->piece;
  if (ch->in) {
    piece->data = ch->buffer + ch->start;
    piece->shape[0] = (ch->end - ch->start) / ch->token_bytes;
    piece->is_last = ch->in->has_ended;
    return;
  }
  uint64_t left = ch->limit - ch->bytes / ch->token_bytes;
  size_t room = (ch->capacity - ch->end) / ch->token_bytes;
  piece->data = ch->buffer + ch->end;
  piece->is_last = left <= room;
  piece->shape[0] = piece->is_last ? (size_t)left : room;
}

static void take_back_piece(channel *ch) {
  size_t reached = (size_t)((char *)ch->piece->data - ch->buffer);
  if (ch->in) {
    ch->start = reached;
  } else {
    ch->bytes += reached - ch->end;
    ch->end = reached;
  }
}

static int compute(node_run *run, void *state) {
  for (int i = 0; i < run->channel_count; i++)
    offer_piece(&run->channels[i]);
  int status = sclk_invoke_piece(run->command->info, state, run->arguments);
  if (status < 0)
    fail_call(run->command, run->arguments);
  for (int i = 0; i < run->channel_count; i++)
    take_back_piece(&run->channels[i]);
  return status;
}

/* ---- The files' side */

static void fill(channel *ch) {
  memmove(ch->buffer, ch->buffer + ch->start, ch->end - ch->start);
  ch->end -= ch->start;
  ch->start = 0;
  if (!ch->in->has_started) {
    input_start(ch->in);
    return;
  }
  size_t got = input_read(ch->in, ch->buffer + ch->end, ch->capacity - ch->end);
  ch->end += got;
  ch->bytes += got;
  if (ch->in->has_ended)
    input_check_length(ch->in, ch->bytes);
}

static void drain(const node_run *run, channel *ch) {
  size_t bytes = ch->end - ch->start;
  size_t taken = output_write(ch->out, ch->buffer + ch->start,
                              bytes < ch->longest_write ? bytes : ch->longest_write);
  progress_add(run->has_input ? 0 : taken);
  ch->start += taken;
  if (ch->start == ch->end)
    ch->start = ch->end = 0;
}

static bool wants_transfer(const channel *ch, bool is_running) {
  if (ch->out)
    return ch->start < ch->end;
  return is_running && !ch->in->has_ended && ch->end - ch->start <= ch->capacity / 2;
}

/* Waits until some file can give or take bytes, and moves them. Returns false if none needs to. */
static bool transfer(node_run *run, bool is_running) {
  struct pollfd waits[run->channel_count + 1];
  bool is_wanted = false, is_ready = false;
  for (int i = 0; i < run->channel_count; i++) {
    const channel *ch = &run->channels[i];
    waits[i] = (struct pollfd){.fd = -1};
    if (!wants_transfer(ch, is_running))
      continue;
    waits[i] =
        ch->in ? (struct pollfd){ch->in->fd, POLLIN, 0} : (struct pollfd){ch->out->fd, POLLOUT, 0};
    is_wanted = true;
    is_ready |= ch->in && input_is_ready(ch->in);
  }
  wait_for_files(waits, run->channel_count, is_wanted && !is_ready);
  for (int i = run->channel_count - 1; i >= 0; i--) {
    channel *ch = &run->channels[i];
    if (ch->out && waits[i].revents)
      drain(run, ch);
    else if (ch->in && wants_transfer(ch, is_running) &&
             (waits[i].revents || input_is_ready(ch->in)))
      fill(ch);
  }
  return is_wanted;
}

static void close_output(const channel *ch) {
  uint64_t tokens = ch->bytes / ch->token_bytes;
  const request *r = ch->out->request;
  if (ch->limit == unlimited) {
    shape whole = with_element(r, &(shape){1, {(size_t)tokens}});
    output_set_shape(ch->out, &whole, true);
  } else if (tokens < ch->limit) {
    fail("%s: is to have %" PRIu64 " tokens of '%s', but the inputs determine only %" PRIu64,
         ch->out->name, ch->limit, r->parameter->name, tokens);
  }
}

void run_node(const command *c) {
  size_t count = (size_t)c->info->parameter_count;
  node_run run = {c, allocate(count, sizeof *run.arguments),
                  .channels = allocate(count, sizeof *run.channels)};
  open_channels(&run);
  start_progress(&run);
  void *state = allocate(c->info->state_size, 1);
  if (sclk_invoke_reset(c->info, state) != 0)
    fail_call(c, run.arguments);
  while (compute(&run, state) != SCLK_DONE)
    if (!transfer(&run, true))
      fail("'%s' has stopped, although it has input and room", c->info->name);
  while (transfer(&run, false))
    continue;
  for (int i = 0; i < run.channel_count; i++)
    if (run.channels[i].out)
      close_output(&run.channels[i]);
  outputs_commit();
}
