/* The state of one call of a kernel in its plain form, which works on any streams. */

#ifndef STREAMCLK_RUNTIME_CALL_H
#define STREAMCLK_RUNTIME_CALL_H

#include "runtime/internal.h"

#pragma GCC visibility push(hidden)

static inline bool role_reads(const sclk_parameter *p) {
  return p->role == SCLK_ROLE_IN_ || p->role == SCLK_ROLE_INOUT_;
}

static inline bool role_writes(const sclk_parameter *p) {
  return p->role == SCLK_ROLE_OUT_ || p->role == SCLK_ROLE_INOUT_;
}

static inline bool role_reduces(const sclk_parameter *p) {
  return p->role == SCLK_ROLE_REDUCE_ || p->role == SCLK_ROLE_ACCUMULATE_;
}

static inline bool role_pushes(const sclk_parameter *p) {
  return p->role == SCLK_ROLE_MOUT_;
}

static inline bool is_pointer(const sclk_parameter *p) {
  return p->role == SCLK_ROLE_PLAIN_ && p->kind == 'p';
}

/* Whether the call gives the connector A new contents, element for element. */
static inline bool makes_connector(const sclk_parameter *p, const sclk_array *a) {
  return p->role == SCLK_ROLE_OUT_ && a->connector;
}

/* The elements that a call runs on: those of SHAPE from LO up to HI. */
typedef struct {
  int rank;
  size_t shape[SCLK_MAX_RANK];
  size_t lo[SCLK_MAX_RANK];
  size_t hi[SCLK_MAX_RANK];
  size_t after[SCLK_MAX_RANK]; /* the margin past HI, which may be wider than the shape */
  bool empty;
} call_domain;

/* ---- Shapes: call_domain.c */

/* The box round an element and its neighbours, as offsets from it. Both ends are included. */
typedef struct {
  ptrdiff_t lo[SCLK_MAX_RANK];
  ptrdiff_t hi[SCLK_MAX_RANK];
  size_t count;
} window;

void sclk_find_window(const sclk_parameter *parameter, window *box);

/* Checks the arguments against each other and finds the domain. Returns false after a fault. */
bool sclk_find_domain(const sclk_site *site, const sclk_kernel_info *kernel, void *const *arguments,
                      call_domain *domain);

/* ---- Neighbours: neighbours.c */

/* Fills the windows of COUNT elements of A that lie along a row from INDEX on. */
void sclk_gather_windows(const sclk_parameter *parameter, const sclk_array *a, const size_t *index,
                         size_t count, char *windows);

/* ---- Pushes: push.c */

struct sclk_sink {
  char *data;
  size_t element_size;
  size_t count;
  size_t capacity;
  bool failed;
};

/* Appends those of COUNT elements whose flag is 1. */
void sclk_append_flagged(sclk_sink *sink, size_t count, const char *elements,
                         const unsigned char *flags);

/* Whether all that was pushed has been kept; if not, that is a fault. */
bool sclk_sink_check(const sclk_site *site, const sclk_kernel_info *kernel,
                     const sclk_parameter *parameter, const sclk_sink *sink);

/* ---- Reductions: reduce.c */

enum {
  RUN_LENGTH = 4096
};

typedef struct {
  const sclk_parameter *parameter;
  const sclk_array *result;
  const call_domain *domain;
  size_t element_size;
  size_t block_count;
  size_t block[SCLK_MAX_RANK]; /* the extents of one block */
  char *lanes;                 /* the current run's partial results; the first ends as its value */
  char *totals;                /* one for each block */
  bool *has_total;
  bool has_run_value;
  size_t run_length;
  size_t run_done;
  /* If not null, two sinks that get each run's value and its block, in place of the totals. */
  sclk_sink *log;
  sclk_fold_in_order *fold_in_order; /* a quicker way to apply a function, or null */
} reducer;

/* The memory that a reducer needs. */
size_t sclk_reducer_bytes(const sclk_array *result);
void sclk_reducer_start(reducer *r, const sclk_parameter *parameter, const sclk_array *result,
                        const call_domain *domain, char *memory);

/* The same, but TOTALS, unless null, is the dense result itself, and MEMORY needs no room for it.
 */
void sclk_reducer_start_at(reducer *r, const sclk_parameter *parameter, const sclk_array *result,
                           const call_domain *domain, char *memory, char *totals);

/* Takes the contributions of COUNT elements along a row from INDEX on. Elements must come in
   row-major order. FLAGS is for reductions by a function. */
void sclk_reducer_add(reducer *r, const size_t *index, size_t count, const char *values,
                      const unsigned char *flags);

/* Folds the VALUE of a run into the total of its BLOCK, or logs it. */
void sclk_reducer_add_run(const reducer *r, size_t block, const char *value);

/* Whether every block has a result; if not, that is a fault. */
bool sclk_reducer_check(const sclk_site *site, const sclk_kernel_info *kernel, const reducer *r);
void sclk_reducer_finish(const reducer *r);

/* ---- Collectors: collect.c */

struct sclk_collector {
  const sclk_kernel_info *kernel;
  const sclk_parameter *parameter;
  call_domain domain;
  size_t index[SCLK_MAX_RANK]; /* of the next element */
  sclk_array result;
  sclk_sink sink;
  reducer reduction;
  void *heap;
};

/* ---- Part of a call: call.c */

/* Whether the argument may show the call what it has written to OUTPUT. */
bool sclk_sees_writes(const sclk_parameter *parameter, const void *argument,
                      const sclk_array *output);

/* Runs the elements of PART, which starts and ends between runs. Each output is an array that the
   call does not see. Parameter i pushes to LOGS[2 * i], or has its reducer's log there. Returns
   false after a fault. */
bool sclk_call_part(const sclk_site *site, const sclk_kernel_info *kernel, void *const *arguments,
                    const call_domain *part, sclk_sink *logs);
bool sclk_call_part_on_threads(const sclk_site *site, const sclk_kernel_info *kernel,
                               void *const *arguments, const call_domain *part, sclk_sink *logs,
                               sclk_team_ *team);

/* ---- Threads: team.c */

/* Where a parameter's elements go; each is null if it does not apply. */
typedef struct {
  const sclk_array *array;
  const reducer *reduction;
  sclk_sink *sink;
} team_port;

typedef struct {
  const sclk_site *site;
  const sclk_kernel_info *kernel;
  void *const *arguments;
  const team_port *ports;
  const call_domain *domain;
  int dimension; /* that is cut, */
  size_t grain;  /* at multiples of this */
  size_t trial;
  int64_t started;
} team_call;

typedef enum {
  TEAM_DECLINED,
  TEAM_FINISHED,
  TEAM_FAULTED
} team_outcome;

/* Nothing tells what an element costs, so the caller first runs this much of the call's dimension
   by itself, against the clock. Returns 0 if the call is too small to share. */
size_t sclk_team_trial(team_call *call);

/* Runs the domain, which now starts after the trial, unless that would not pay. */
team_outcome sclk_team_finish(const team_call *call, sclk_team_ *team);

#pragma GCC visibility pop

#endif
