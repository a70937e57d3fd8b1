/* Shares the rest of a plain call among threads. Each piece lists its pushes and its runs' values,
   and the caller takes those in order, so no team changes a bit. */

#include "runtime/call.h"

#include <fenv.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum {
  LEAST_ELEMENTS = 256,
  TRIAL_SHARE = 32,
  LEAST_NANOSECONDS = 60000, /* long beside waking a team */
  PIECE_NANOSECONDS = 20000,
  MOST_PIECES = 1024
};

typedef struct {
  const team_call *call;
  fenv_t modes;
  size_t length; /* of a piece */
  size_t piece_count;
  atomic_size_t next;
  sclk_sink *logs; /* for each piece, as sclk_call_part takes them */
} team_job;

static size_t rounded_up(size_t amount, size_t multiple) {
  return (amount + multiple - 1) / multiple * multiple;
}

static int64_t nanoseconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

size_t sclk_team_trial(team_call *call) {
  const call_domain *domain = call->domain;
  size_t elements = 1;
  for (int d = domain->rank; d-- > 0;) {
    elements *= domain->hi[d] - domain->lo[d];
    call->dimension = domain->hi[d] - domain->lo[d] > 1 ? d : call->dimension;
  }
  call->grain = 1;
  for (int i = 0; i < call->kernel->parameter_count && call->dimension == domain->rank - 1; i++) {
    if (call->ports[i].reduction && call->ports[i].reduction->block_count > 1)
      return 0;
    call->grain = call->ports[i].reduction ? RUN_LENGTH : call->grain;
  }
  size_t extent = domain->hi[call->dimension] - domain->lo[call->dimension];
  call->trial = rounded_up(extent / TRIAL_SHARE + 1, call->grain);
  if (elements < LEAST_ELEMENTS || call->trial + call->grain >= extent)
    return 0;
  call->started = nanoseconds();
  return call->trial;
}

static sclk_sink *logs_of(const team_job *job, size_t piece, int port) {
  return job->logs + 2 * (piece * (size_t)job->call->kernel->parameter_count + (size_t)port);
}

static void work(void *data) {
  team_job *job = data;
  const team_call *call = job->call;
  int d = call->dimension, count = call->kernel->parameter_count;
  void *arguments[count];
  sclk_array arrays[count]; /* A part may rewrite their strides. */
  for (int i = 0; i < count; i++) {
    if (call->ports[i].array)
      arrays[i] = *call->ports[i].array;
    arguments[i] = call->ports[i].array ? &arrays[i] : call->arguments[i];
  }
  fenv_t own;
  fegetenv(&own);
  fesetenv(&job->modes);
  for (size_t piece; (piece = atomic_fetch_add(&job->next, 1)) < job->piece_count;) {
    call_domain part = *call->domain;
    part.lo[d] += piece * job->length;
    part.hi[d] = least(part.hi[d], part.lo[d] + job->length);
    sclk_call_part(call->site, call->kernel, arguments, &part, logs_of(job, piece, 0));
  }
  fesetenv(&own);
}

/* Returns false if a reduction's log could not be kept. */
static bool take_log(const team_port *port, const sclk_sink *log) {
  const size_t *blocks = (const size_t *)log[1].data;
  bool is_whole = !log[0].failed && !log[1].failed;
  for (size_t i = 0; is_whole && i < log[0].count; i++) {
    const char *element = log[0].data + i * log[0].element_size;
    if (port->reduction)
      sclk_reducer_add_run(port->reduction, blocks ? blocks[i] : 0, element);
    else
      sclk_append_(port->sink, element);
  }
  sclk_buffer_free_(log[0].data);
  sclk_buffer_free_(log[1].data);
  return is_whole;
}

static void start_logs(const team_job *job) {
  for (size_t piece = 0; piece < job->piece_count; piece++)
    for (int i = 0; i < job->call->kernel->parameter_count; i++) {
      const team_port *port = &job->call->ports[i];
      sclk_sink *log = logs_of(job, piece, i);
      if (port->reduction || port->sink)
        log[0].element_size = port->sink ? port->sink->element_size : port->reduction->element_size;
      log[1].element_size = sizeof(size_t);
    }
}

team_outcome sclk_team_finish(const team_call *call, sclk_team_ *team) {
  size_t extent = call->domain->hi[call->dimension] - call->domain->lo[call->dimension];
  double expected = (double)(nanoseconds() - call->started) * (double)extent / (double)call->trial;
  if (expected < LEAST_NANOSECONDS)
    return TEAM_DECLINED;
  size_t pieces = least((size_t)(expected / PIECE_NANOSECONDS), MOST_PIECES);
  team_job job = {.call = call, .length = rounded_up(extent / pieces + 1, call->grain)};
  job.piece_count = rounded_up(extent, job.length) / job.length;
  int count = call->kernel->parameter_count;
  job.logs = calloc(2 * job.piece_count * (size_t)count, sizeof *job.logs);
  if (!job.logs)
    return TEAM_DECLINED;
  start_logs(&job);
  fegetenv(&job.modes);
  team(work, &job, 0, 0);
  bool is_whole = true;
  for (size_t piece = 0; piece < job.piece_count; piece++)
    for (int i = 0; i < count; i++)
      is_whole &= take_log(&call->ports[i], logs_of(&job, piece, i));
  free(job.logs);
  if (!is_whole)
    sclk_fault_(call->site, SCLK_ERROR_MEMORY,
                "out of memory for the results of the threads of '%s'", call->kernel->name);
  return is_whole ? TEAM_FINISHED : TEAM_FAULTED;
}
