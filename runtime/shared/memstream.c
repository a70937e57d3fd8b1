/* Declarations of shared memstreams. */

#include "runtime/shared/region.h"

#include <stdarg.h>
#include <stdlib.h>

typedef struct {
  const sclk_site *site;
  bool dealt;
  ptrdiff_t block;
  size_t element_size;
  int rank;
  size_t shape[SCLK_MAX_RANK];
  size_t bytes;
} declaration;

/* Returns false after a fault. */
static bool check_declaration(declaration *d) {
  if (d->block < 0) {
    sclk_fault_(d->site, SCLK_ERROR_RANGE, "the size %td of a block is negative", d->block);
    return false;
  }
  return sclk_check_extents(d->site, d->element_size, d->rank, d->shape, &d->bytes);
}

static uint64_t signature_of(const declaration *d) {
  uint64_t signature = signed_with(d->element_size, d->dealt ? (uint64_t)d->block + 1 : 0);
  for (int i = 0; i < d->rank; i++)
    signature = signed_with(signature, d->shape[i]);
  return signature;
}

/* As in UPC, a block of 0 elements holds them all. */
static region *allocate(const declaration *d) {
  size_t count = (size_t)sclk_world.count, cuts[count + 1];
  size_t rows = d->rank > 0 ? d->shape[0] : 1;
  bool is_split = d->dealt && d->block > 0 && d->bytes > 0 && count > 1 &&
                  (size_t)d->block < d->bytes / d->element_size;
  if (is_split)
    return sclk_new_dealt_region(d->site, d->bytes, (size_t)d->block * d->element_size);
  sclk_cut_evenly(rows, cuts);
  for (size_t p = 1; d->dealt && p <= count; p++)
    cuts[p] = rows;
  return sclk_new_region(d->site, cuts, rows ? d->bytes / rows : 0);
}

/* Some MPIs have no windows on some networks. Calls need none, so that is only a fault when another
   process's element is wanted. */
static void open_window(region *r) {
  MPI_Comm processes = sclk_world.processes;
  size_t lead = window_lead(r, sclk_world.me);
  MPI_Comm_set_errhandler(processes, MPI_ERRORS_RETURN);
  int has_failed = MPI_Win_create(r->home - lead, (MPI_Aint)(lead + r->home_bytes), 1,
                                  MPI_INFO_NULL, processes, &r->window) != MPI_SUCCESS;
  MPI_Comm_set_errhandler(processes, MPI_ERRORS_ARE_FATAL);
  MPI_Allreduce(MPI_IN_PLACE, &has_failed, 1, MPI_INT, MPI_MAX, processes);
  if (has_failed)
    r->window = MPI_WIN_NULL;
  else
    MPI_Win_lock_all(MPI_MODE_NOCHECK, r->window);
}

static region *declare(declaration d, bool has_window, va_list extents) {
  const sclk_site *site = d.site;
  for (int i = 0; i < d.rank; i++)
    d.shape[i] = (size_t)va_arg(extents, ptrdiff_t);
  sclk_take_turn();
  if (!check_declaration(&d) ||
      !sclk_agree(&(step){site, STEP_DECLARE, signed_with(signature_of(&d), has_window), d.rank,
                          .shape = d.shape}))
    abort();
  region *r = allocate(&d);
  if (!r) {
    sclk_fault_(site, SCLK_ERROR_MEMORY, "out of memory for a shared memstream of %zu bytes",
                d.bytes);
    abort();
  }
  sclk_number_region(r);
  if (has_window && sclk_world.count > 1)
    open_window(r);
  sclk_end_turn();
  return r;
}

void *sclk_shared_declare_(const sclk_site *site, bool has_window, bool dealt, ptrdiff_t block,
                           size_t element_size, int rank, ...) {
  va_list extents;
  va_start(extents, rank);
  region *r =
      declare((declaration){site, dealt, block, element_size, .rank = rank}, has_window, extents);
  va_end(extents);
  return r->image;
}

void *sclk_shared_alloc_(const sclk_site *site, bool has_window, bool dealt, ptrdiff_t block,
                         size_t element_size, int rank, ...) {
  va_list extents;
  va_start(extents, rank);
  region *r =
      declare((declaration){site, dealt, block, element_size, .rank = rank}, has_window, extents);
  va_end(extents);
  sclk_open_image(site, r);
  return r->image;
}

ptrdiff_t sclk_shared_block_(const sclk_site *site, ptrdiff_t count, ptrdiff_t bytes,
                             size_t element_size) {
  size_t total;
  if (!sclk_check_extents(site, 1, 2, (size_t[]){(size_t)count, (size_t)bytes}, &total))
    abort();
  if (element_size == 0 || (size_t)bytes % element_size != 0) {
    sclk_fault_(site, SCLK_ERROR_RANGE, "a block of %td bytes is not made of elements of %zu bytes",
                bytes, element_size);
    abort();
  }
  return bytes / (ptrdiff_t)element_size;
}

void sclk_shared_settle_(const sclk_site *site, void *array) {
  region *r = sclk_region_at(array);
  span all = {0, r->bytes};
  sclk_move_own(r, all, true);
  sclk_note_fetched(r, &(span_list){&all, 1, 1});
  sclk_agree(&(step){site, .kind = STEP_BARRIER});
}
