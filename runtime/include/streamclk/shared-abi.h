/* What compiled code and the library for shared streams agree on. Programs include
   <streamclk/shared.h> instead. As in <streamclk/abi.h>, a layout or a meaning never changes. */

#ifndef STREAMCLK_SHARED_ABI_H
#define STREAMCLK_SHARED_ABI_H

#include <streamclk/abi.h>

/* The name of a symbol that the library defines. */
#define SCLK_MPI_LIBRARY_                                                                          \
  "\"<streamclk/shared.h> needs its library: link with `pkg-config --libs streamclk-mpi`\""

/* ---- Processes */

int sclk_procs_(void) __attribute__((__pure__));
int sclk_myproc_(void) __attribute__((__pure__));
void sclk_barrier_(const char *file, int line);

/* ---- Memstreams. Each process sees one at an address of its own, laid out as a whole array, but
   holds only its share. sclk_buffer_free_ frees it. Extents and indices are ptrdiff_t. */

/* Blocks of BLOCK elements are dealt in turn if DEALT; otherwise each process gets a run of rows.
 * Single elements can only be read and written if it HAS_WINDOW. */
void *sclk_shared_declare_(const sclk_site *site, _Bool has_window, _Bool dealt, ptrdiff_t block,
                           size_t element_size, int rank, ...)
    __attribute__((__malloc__, __returns_nonnull__));

/* The same for one that has an initialiser: the whole array can be written until it is settled. */
void *sclk_shared_alloc_(const sclk_site *site, _Bool has_window, _Bool dealt, ptrdiff_t block,
                         size_t element_size, int rank, ...)
    __attribute__((__malloc__, __returns_nonnull__));

/* The number of elements in each of COUNT blocks of BYTES. Aborts unless that is whole. */
ptrdiff_t sclk_shared_block_(const sclk_site *site, ptrdiff_t count, ptrdiff_t bytes,
                             size_t element_size);

/* Says that every process has stored an initialiser in the whole array. */
void sclk_shared_settle_(const sclk_site *site, void *array);

/* These move SIZE bytes of ARRAY. An ITEM that is null reads as zeros, and is not written. */
void sclk_shared_read_(const sclk_site *site, const void *array, const void *item, void *value,
                       size_t size, _Bool is_strict);
void sclk_shared_write_(const sclk_site *site, void *array, void *item, const void *value,
                        size_t size, _Bool is_strict);

/* Each moves an ADDRESS that is not null. An index out of range is a fault, and gives null. */
void *sclk_shared_index_(const sclk_site *site, const char *name, int dimension, void *address,
                         ptrdiff_t index, ptrdiff_t extent, size_t stride);
void *sclk_shared_member_(void *address, size_t offset);

/* The process that holds ITEM; -1 if that is null. */
int sclk_shared_owner_(const sclk_site *site, const void *array, const void *item);

/* ---- Calls in their plain form. Each is its namesake in <streamclk/abi.h> if it is given nothing
   that is shared. */

void sclk_shared_call_(const sclk_site *site, const sclk_kernel_info *kernel,
                       void *const *arguments);
void sclk_shared_call_on_threads_(const sclk_site *site, const sclk_kernel_info *kernel,
                                  void *const *arguments, sclk_team_ *team);
void sclk_shared_operator_(const sclk_site *site, int op, sclk_array *destination,
                           sclk_array *source, sclk_array *other, const sclk_axis *axes);
void sclk_shared_scatter_(const sclk_site *site, sclk_array *base, sclk_array *offsets,
                          _Bool offsets_signed, sclk_array *values, const void *value,
                          sclk_fold *fold);
void sclk_shared_gather_(const sclk_site *site, sclk_array *destination, sclk_array *base,
                         sclk_array *offsets, _Bool offsets_signed, sclk_fold *fold,
                         const void *step);

/* ---- Fused calls. A thread describes one job at a time, starts it, and then runs the rows that it
   is given. Rows are positions in dimension 0. A job may be dropped before it has started. */

/* Row i reads WIDTH rows from `i / divisor * factor + offset` on, or if WIDTH is 0 the one row that
   lies `i % divisor` past that. The rows from FIRST up to END exist; LOW and HIGH are the modes. */
typedef struct sclk_row_map {
  ptrdiff_t divisor, factor, offset, width;
  ptrdiff_t first, end, low, high;
} sclk_row_map;

/* As sclk_connector_open_, but it also opens a connector that is distributed. */
void *sclk_shared_connector_open_(void *connector, int rank, ptrdiff_t *geometry);

/* The job runs on the defined part of GEOMETRY, whose rows are its node 0. */
void sclk_job_open_(const sclk_site *site, int call_count, int rank, const ptrdiff_t *geometry);

/* NUMBER stands for the job's calls. Fused code only runs if it is the same in every process. */
void sclk_job_sign_(size_t number);

/* The rows of node FROM, all links to which have been given, read those of node TO. */
void sclk_job_link_(int from, int to, const sclk_row_map *map);

/* An array whose rows are those of NODE. A LAYOUT is RANK extents, then RANK strides in bytes. */
void sclk_job_array_(int node, _Bool is_written, _Bool is_connector, void *data, size_t item_size,
                     int rank, const ptrdiff_t *layout);

/* A pointer that may lead anywhere in the array that it points into. */
void sclk_job_pointer_(const void *pointer);

/* The parameter with this NUMBER reduces all rows to the one element at DATA. */
void sclk_job_total_(const sclk_kernel_info *kernel, int number, _Bool is_ordered, void *data,
                     const ptrdiff_t *layout);

/* The job feeds COLLECTOR its rows and delivers its result; the caller still frees it. */
void sclk_job_collector_(const sclk_site *site, sclk_collector *collector);

/* As sclk_store_create_, for rows of node 0. It comes after all the above. */
sclk_store *sclk_job_store_(size_t element_size, int rank, const ptrdiff_t *geometry, _Bool zeroed);

/* Returns false if the calls must run in their plain form. */
_Bool sclk_job_start_(void);

/* Sets ROWS to the start and the end of the next rows to run. After the last, it finishes the job
   and returns false. */
_Bool sclk_job_next_(ptrdiff_t *rows);

/* Room for the values of those rows' COUNT runs, in order, each holding the identity. NUMBER counts
 * the calls of sclk_job_total_, from 0. */
void *sclk_job_runs_(int number, size_t count);

#endif
