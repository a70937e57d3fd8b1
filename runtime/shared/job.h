/* A job is one collective call, or one fused chain of them. Its rows are shared out among the
   processes. Each fetches what its rows read into the images, runs them, and sends home what it has
   written of the others' shares. Every process can work out what every other needs, so nothing is
   asked for. */

#ifndef STREAMCLK_RUNTIME_SHARED_JOB_H
#define STREAMCLK_RUNTIME_SHARED_JOB_H

#include "runtime/call.h"
#include "runtime/shared/region.h"

#pragma GCC visibility push(hidden)

/* Nodes are sets of rows. */
enum {
  NODE_EVERY_ROW = -2, /* all of an array, whatever rows a process runs */
  NODE_NO_ROW = -1,    /* nothing need be fetched, and all is written */
  NODE_DOMAIN = 0      /* the rows that a process runs */
};

typedef struct {
  int from;
  int to;
  sclk_row_map map;
} job_link;

typedef struct {
  sclk_array view;
  region *region; /* null for an array that each process has a copy of */
  int node;
  bool is_written;
  bool needs_shadow; /* it is written only after all has been read */
  char *shadow;
} job_array;

/* A region that the job uses. */
typedef struct {
  region *region;
  span_list bytes;
} job_region;

/* A process's rows in order. The interior needs nothing from the others, and runs first. */
enum {
  PART_LOW,
  PART_INTERIOR,
  PART_HIGH,
  PART_COUNT
};

/* Bytes on their way between two processes. */
typedef struct {
  region *region;
  int owner;
  bool is_home; /* this process's end is the home, not the image */
  span_list bytes;
  char *packed;
  bool is_incoming;
} parcel;

typedef struct {
  GROWING(MPI_Request) requests;
  GROWING(parcel) parcels;
} exchange;

typedef struct {
  const sclk_site *site;
  const char *callee; /* null if fused */
  int rank;
  size_t shape[SCLK_MAX_RANK];
  span domain;
  uint64_t signature;
  bool is_fused;
  bool has_turn;
  bool is_replicated; /* every process runs all the rows */
  GROWING(job_link) links;
  GROWING(job_array) arrays;
  GROWING(size_t) blocks; /* at rank 1, the lengths of those whose runs may not be cut */

  GROWING(job_region) regions;
  GROWING(region *) new_regions; /* of the connectors that it makes */
  GROWING(span_list) nodes;
  size_t *cuts; /* process p has the rows from cuts[p] up to cuts[p + 1] */
  exchange halos;
  span parts[PART_COUNT]; /* what is left of each */
  size_t interior_step;
  int part; /* of the rows that are being run */
} job;

/* ---- job.c */

void sclk_open_job(job *j, const sclk_site *site, int rank, const size_t *shape, span domain);
void sclk_name_job(job *j, const char *callee);
void sclk_close_job(job *j);

/* Adds to what must be the same in every process. */
void sclk_sign(job *j, uint64_t number);
void sclk_sign_bytes(job *j, const void *bytes, size_t count);

void sclk_link_nodes(job *j, int from, int to, const sclk_row_map *map);

/* The result lasts until another array is added. */
job_array *sclk_use_array(job *j, const sclk_array *view, int node, bool is_written);
void sclk_use_pointer(job *j, const void *pointer);
void sclk_use_result(job *j, const sclk_parameter *reduction, const sclk_array *result,
                     bool is_ordered);

/* Whether the grouping may show. Integers give one result in any. */
static inline bool may_be_ordered(const sclk_parameter *reduction) {
  char kind = reduction->kind;
  return !reduction->identity || (kind != 'i' && kind != 'u' && kind != 'b');
}

/* Whether the job uses anything shared; and whether its rows are shared out. */
static inline bool is_collective(const job *j) {
  return j->regions.count > 0;
}
bool sclk_is_distributed(const job *j);

/* Returns the next contents of a connector with the job's rows, after all else has been added; or
   null. */
sclk_store *sclk_add_store(job *j, size_t element_size, int rank, const ptrdiff_t *geometry,
                           bool zeroed);

/* Agrees with the other processes, and sets the halos off. Returns false if the job must not run.
 */
bool sclk_start_job(job *j);

/* For a process that has had a fault instead of starting. */
void sclk_withdraw(const sclk_site *site);

/* Returns false if no rows are left. */
bool sclk_next_rows(job *j, span *rows);

/* The array to write in place of A, for the rows that have just been given. */
sclk_array sclk_target_of(job *j, job_array *a);

/* Takes the rows that have been written to where they belong. */
void sclk_deliver_rows(job *j);

/* Keeps each process's part of the results that all have written whole, and waits for the others.
   Returns false if any has faulted. */
bool sclk_end_job(job *j, bool has_faulted);

/* ---- partition.c */

/* Chooses the cuts, unless that has been done. */
void sclk_cut_job(job *j);

/* The nearest row, not after ROW, at which no run of a reduction is cut. */
size_t sclk_between_runs(const job *j, size_t row);

span sclk_rows_between(const job *j, int first_process, int end_process);

static inline span sclk_rows_for(const job *j, int process) {
  return sclk_rows_between(j, process, process + 1);
}

/* Sets the bytes of each of the job's regions to those that ROWS read; to those and the results
   that they are reduced to; or to those that they write outside the share of PROCESS. */
void sclk_find_reads(job *j, span rows);
void sclk_find_touched(job *j, span rows);
void sclk_find_stray_writes(job *j, span rows, int process);

/* As many of this process's rows as are quickly found to need nothing from the others. */
span sclk_find_interior(job *j);

/* ---- exchange.c */

/* Sets off what the processes read, or what they have written, of each other's shares. */
void sclk_post_exchange(job *j, exchange *x, bool is_homeward);

/* Returns whether everything has arrived and left. Then the exchange is empty. */
bool sclk_finish_exchange(exchange *x, bool waits);

/* Gives every process the rows that the others have written of an array that is not shared. */
void sclk_spread_rows(const job *j, const sclk_array *a);

/* ---- collection.c */

/* What a process's rows have pushed to one parameter, or contributed to it. */
typedef struct {
  const sclk_site *site;
  const sclk_kernel_info *kernel;
  const sclk_parameter *parameter;
  const sclk_array *argument;
  const call_domain *domain;
  const sclk_sink *logs[PART_COUNT]; /* as sclk_call_part leaves them */
  bool is_ordered;
} collection;

/* Joins all processes' collections in row-major order. It writes a reduction's result, and leaves
   pushes in PUSHED, to be committed after the job. A process that is not sound any more takes part,
   but reports no further fault. Returns whether this one still is. */
bool sclk_collect_all(const job *j, const collection *c, bool is_sound, target *pushed);

#pragma GCC visibility pop

#endif
