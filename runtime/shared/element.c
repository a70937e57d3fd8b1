/* Reads and writes single elements, wherever they are held. Any thread may do so. */

#include "runtime/shared/region.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  region *region;
  span bytes;
  int owner;
  size_t offset; /* in the owner's home */
} place;

void *sclk_shared_index_(const sclk_site *site, const char *name, int dimension, void *address,
                         ptrdiff_t index, ptrdiff_t extent, size_t stride) {
  if (index >= 0 && index < extent)
    return sclk_shared_member_(address, (size_t)index * stride);
  if (address)
    sclk_fault_(site, SCLK_ERROR_RANGE,
                "the index %td is out of range: dimension %d of '%s' has the extent %td", index,
                dimension, name, extent);
  return NULL;
}

void *sclk_shared_member_(void *address, size_t offset) {
  return address ? (char *)address + offset : NULL;
}

/* Returns false after a fault. A parameter's extents are taken on trust, so they may be wrong. */
static bool locate(const sclk_site *site, const void *array, const void *item, size_t size,
                   place *p) {
  if (!item)
    return false;
  p->region = sclk_region_at(array);
  size_t offset = p->region ? (uintptr_t)item - (uintptr_t)p->region->image : 0;
  if (!p->region || offset > p->region->bytes || size > p->region->bytes - offset) {
    sclk_fault_(site, SCLK_ERROR_RANGE, "an index is out of range: %s",
                p->region ? "the parameter's extents exceed those of its argument"
                          : "the parameter's argument is not a shared memstream");
    return false;
  }
  p->bytes = (span){offset, offset + size};
  p->owner = sclk_owner_at(p->region, offset);
  p->offset = sclk_home_offset(p->region, p->owner, offset);
  return true;
}

int sclk_shared_owner_(const sclk_site *site, const void *array, const void *item) {
  place p;
  return locate(site, array, item, 0, &p) ? p.owner : -1;
}

static MPI_Aint displacement_of(const place *p) {
  return (MPI_Aint)(window_lead(p->region, p->owner) + p->offset);
}

/* ---- Relaxed accesses. A process sees its own in order, though writes travel meanwhile. */

static void await_own_writes(const place *p) {
  region *r = p->region;
  if (is_empty(common_part(r->pending, p->bytes)))
    return;
  MPI_Win_flush_all(r->window);
  r->pending = (span){0, 0};
}

static void get(const place *p, void *value) {
  int size = (int)length_of(p->bytes);
  await_own_writes(p);
  MPI_Get(value, size, MPI_BYTE, p->owner, displacement_of(p), size, MPI_BYTE, p->region->window);
  MPI_Win_flush_local(p->owner, p->region->window);
}

static void put(const place *p, const void *value) {
  region *r = p->region;
  int size = (int)length_of(p->bytes);
  await_own_writes(p);
  MPI_Put(value, size, MPI_BYTE, p->owner, displacement_of(p), size, MPI_BYTE, r->window);
  MPI_Win_flush_local(p->owner, r->window);
  span before = is_empty(r->pending) ? p->bytes : r->pending;
  r->pending = (span){least(before.lo, p->bytes.lo), greatest(before.hi, p->bytes.hi)};
}

/* ---- Strict accesses, which are atomic in the widest words that fit */

static MPI_Datatype word_for(const place *p, int *count) {
  size_t size = length_of(p->bytes), both = size | (size_t)displacement_of(p) | sizeof(uint64_t);
  size_t word = both & -both;
  *count = (int)(size / word);
  if (word == sizeof(uint64_t))
    return MPI_UINT64_T;
  if (word == sizeof(uint32_t))
    return MPI_UINT32_T;
  return word == sizeof(uint16_t) ? MPI_UINT16_T : MPI_UINT8_T;
}

/* Writes WRITTEN, or if that is null reads into READ. */
static void access_strictly(const place *p, const void *written, void *read) {
  int count, has_message;
  MPI_Datatype word = word_for(p, &count);
  MPI_Aint offset = displacement_of(p);
  MPI_Win window = p->region->window;
  sclk_complete_accesses();
  if (written)
    MPI_Accumulate(written, count, word, p->owner, offset, count, word, MPI_REPLACE, window);
  else
    MPI_Get_accumulate(NULL, 0, word, read, count, word, p->owner, offset, count, word, MPI_NO_OP,
                       window);
  MPI_Win_flush(p->owner, window);
  /* A process that waits for a flag of its own must let MPI deliver the write to it. */
  MPI_Iprobe(MPI_ANY_SOURCE, 0, sclk_world.processes, &has_message, MPI_STATUS_IGNORE);
  sclk_complete_accesses();
}

/* ---- Either */

static void access_at_home(const place *p, const void *written, void *read) {
  char *item = p->region->home + p->offset;
  memcpy(written ? item : read, written ? written : item, length_of(p->bytes));
}

static void access_place(const sclk_site *site, const place *p, const void *written, void *read,
                         bool is_strict) {
  bool is_own = p->owner == sclk_world.me;
  if (is_own && !is_strict) {
    access_at_home(p, written, read);
    return;
  }
  if (!is_own && p->region->window == MPI_WIN_NULL) {
    sclk_join(site);
    sclk_fault_(site, SCLK_ERROR_PROCESS,
                "MPI has no one-sided access to process %d; with Open MPI 4 over TCP, pass "
                "'--mca osc pt2pt' to mpirun",
                p->owner);
    abort();
  }
  sclk_take_turn();
  if (p->region->window == MPI_WIN_NULL)
    access_at_home(p, written, read);
  else if (is_strict)
    access_strictly(p, written, read);
  else if (written)
    put(p, written);
  else
    get(p, read);
  sclk_end_turn();
}

void sclk_shared_read_(const sclk_site *site, const void *array, const void *item, void *value,
                       size_t size, bool is_strict) {
  place p;
  if (locate(site, array, item, size, &p))
    access_place(site, &p, NULL, value, is_strict);
  else
    memset(value, 0, size);
}

void sclk_shared_write_(const sclk_site *site, void *array, void *item, const void *value,
                        size_t size, bool is_strict) {
  place p;
  if (locate(site, array, item, size, &p))
    access_place(site, &p, value, NULL, is_strict);
}
