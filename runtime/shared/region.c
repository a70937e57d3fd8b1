/* Makes, finds and frees regions. */

#include "runtime/shared/region.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static region *regions;
static pthread_rwlock_t regions_lock = PTHREAD_RWLOCK_INITIALIZER;

/* ---- Layouts */

void sclk_cut_evenly(size_t rows, size_t *cuts) {
  size_t count = (size_t)sclk_world.count;
  for (size_t p = 0; p <= count; p++)
    cuts[p] = p * (rows / count) + least(p, rows % count);
}

int sclk_owner_at(const region *r, size_t offset) {
  if (r->block)
    return (int)(offset / r->block % (size_t)sclk_world.count);
  int lo = 0, hi = sclk_world.count - 1;
  while (lo < hi) {
    int middle = (lo + hi) / 2;
    if (offset < r->cuts[middle + 1])
      hi = middle;
    else
      lo = middle + 1;
  }
  return lo;
}

size_t sclk_home_offset(const region *r, int owner, size_t offset) {
  if (!r->block)
    return offset - r->cuts[owner];
  return offset / r->block / (size_t)sclk_world.count * r->block + offset % r->block;
}

span sclk_first_held(const region *r, int owner, span bytes) {
  if (!r->block)
    return common_part(bytes, share_of(r, owner));
  size_t count = (size_t)sclk_world.count, block = bytes.lo / r->block;
  block += ((size_t)owner + count - block % count) % count;
  return common_part(bytes, (span){block * r->block, (block + 1) * r->block});
}

void sclk_move_own(region *r, span bytes, bool is_homeward) {
  int me = sclk_world.me;
  for (span s; r->block && !is_empty(s = sclk_first_held(r, me, bytes)); bytes.lo = s.hi) {
    char *home = r->home + sclk_home_offset(r, me, s.lo), *image = r->image + s.lo;
    memcpy(is_homeward ? home : image, is_homeward ? image : home, length_of(s));
  }
}

/* ---- The list of regions */

static void enlist(region *r) {
  pthread_rwlock_wrlock(&regions_lock);
  r->next = regions;
  regions = r;
  pthread_rwlock_unlock(&regions_lock);
}

static void delist(region *r) {
  pthread_rwlock_wrlock(&regions_lock);
  region **link = &regions;
  while (*link && *link != r)
    link = &(*link)->next;
  if (*link)
    *link = r->next;
  pthread_rwlock_unlock(&regions_lock);
}

region *sclk_region_at(const void *address) {
  pthread_rwlock_rdlock(&regions_lock);
  region *r = regions;
  while (r && (uintptr_t)address - (uintptr_t)r->image > r->bytes)
    r = r->next;
  pthread_rwlock_unlock(&regions_lock);
  return r;
}

void sclk_number_region(region *r) {
  static uint64_t count;
  r->number = ++count;
}

void sclk_complete_accesses(void) {
  pthread_rwlock_rdlock(&regions_lock);
  for (region *r = regions; r; r = r->next) {
    if (r->window == MPI_WIN_NULL)
      continue;
    if (!is_empty(r->pending))
      MPI_Win_flush_all(r->window);
    r->pending = (span){0, 0};
    MPI_Win_sync(r->window);
  }
  pthread_rwlock_unlock(&regions_lock);
}

static void close_window(region *r) {
  if (r->window == MPI_WIN_NULL)
    return;
  MPI_Win_unlock_all(r->window);
  MPI_Win_free(&r->window);
}

void sclk_close_windows(void) {
  for (region *r = regions; r; r = r->next)
    close_window(r);
}

/* ---- A region's life */

static void release(foreign_buffer *buffer) {
  region *r = (region *)buffer;
  if (r->window != MPI_WIN_NULL && !sclk_world.has_ended) {
    sclk_take_turn();
    if (!sclk_agree(&(step){&r->site, STEP_FREE, .signature = r->number}))
      abort();
    close_window(r);
    sclk_end_turn();
  }
  delist(r);
  sclk_unmap_image(r);
  free(r->cuts);
  free(r);
}

/* Turns a connector's region into ordinary memory that every process has all of. */
static void complete(foreign_buffer *buffer, const sclk_site *site) {
  region *r = (region *)buffer;
  sclk_take_turn();
  if (!sclk_agree(&(step){site, STEP_COMPLETE, .signature = r->number}))
    abort();
  sclk_open_image(site, r);
  for (int p = 0; p < sclk_world.count; p++)
    sclk_broadcast(r->image + r->cuts[p], length_of(share_of(r, p)), p);
  sclk_end_turn();
  r->buffer.complete = NULL;
  delist(r);
}

static region *start_region(const sclk_site *site, size_t bytes) {
  region *r = sclk_required(site, calloc(1, sizeof *r));
  r->buffer = (foreign_buffer){release, complete};
  r->site = *site;
  r->bytes = bytes;
  r->window = MPI_WIN_NULL;
  return r;
}

static region *finish_region(region *r) {
  if (!sclk_map_image(r)) {
    release(&r->buffer);
    return NULL;
  }
  enlist(r);
  return r;
}

region *sclk_new_region(const sclk_site *site, const size_t *cuts, size_t row_bytes) {
  size_t count = (size_t)sclk_world.count;
  region *r = start_region(site, cuts[count] * row_bytes);
  r->cuts = sclk_required(site, calloc(count + 1, sizeof *r->cuts));
  for (size_t p = 0; p <= count; p++)
    r->cuts[p] = cuts[p] * row_bytes;
  r->home_bytes = length_of(share_of(r, sclk_world.me));
  return finish_region(r);
}

region *sclk_new_dealt_region(const sclk_site *site, size_t bytes, size_t block) {
  region *r = start_region(site, bytes);
  size_t count = (size_t)sclk_world.count, blocks = (bytes + block - 1) / block;
  r->block = block;
  r->home_bytes = (blocks + count - 1) / count * block;
  return finish_region(r);
}
