/* The memory of a shared memstream or of a distributed connector.

   Every process maps addresses for the whole array, its *image*, so views, indices and fused code
   work as on one process. Only the pages that it touches are resident: its share, and what it has
   fetched. A run of rows has its home in the image; blocks that are dealt have theirs apart. */

#ifndef STREAMCLK_RUNTIME_SHARED_REGION_H
#define STREAMCLK_RUNTIME_SHARED_REGION_H

#include "runtime/shared/spans.h"

#pragma GCC visibility push(hidden)

typedef struct region region;
struct region {
  foreign_buffer buffer; /* first, so that each leads to the other */
  region *next;
  sclk_site site;
  uint64_t number; /* the same in every process */
  char *image;
  size_t bytes;
  size_t block; /* the bytes of a block that is dealt; or 0, and then process p holds */
  size_t *cuts; /* the bytes from cuts[p] up to cuts[p + 1] */
  char *home;
  size_t home_bytes;
  MPI_Win window;    /* on the home, if other processes may reach single elements */
  span pending;      /* covers the writes through that which may not have arrived */
  span_list fetched; /* the other processes' bytes that are resident here */
  span_list opened;  /* the pages that have been made writable for them */
};

/* ---- region.c */

/* Makes a region in which process p holds the rows from CUTS[p] up to CUTS[p + 1]. Returns null if
   there is not enough memory. */
region *sclk_new_region(const sclk_site *site, const size_t *cuts, size_t row_bytes);

/* The same for BYTES that are dealt in blocks. */
region *sclk_new_dealt_region(const sclk_site *site, size_t bytes, size_t block);

/* Gives the region its number. Every process does so for the same regions in the same order. */
void sclk_number_region(region *r);

/* The region that ADDRESS is in or just past, or null. */
region *sclk_region_at(const void *address);

/* Fills CUTS with an even split of ROWS. */
void sclk_cut_evenly(size_t rows, size_t *cuts);

static inline span share_of(const region *r, int process) {
  return r->block ? (span){0, 0} : (span){r->cuts[process], r->cuts[process + 1]};
}

/* A window starts this many bytes before its owner's home, because MPICH over UCX misplaces
   accesses to one that is not aligned. */
static inline size_t window_lead(const region *r, int owner) {
  return share_of(r, owner).lo % BUFFER_ALIGNMENT;
}

int sclk_owner_at(const region *r, size_t offset);

/* Where in its owner's home the byte at OFFSET is. */
size_t sclk_home_offset(const region *r, int owner, size_t offset);

/* The first stretch of BYTES that OWNER holds; empty if there is none. */
span sclk_first_held(const region *r, int owner, span bytes);

/* Copies what this process holds of BYTES between the image and its home. */
void sclk_move_own(region *r, span bytes, bool is_homeward);

/* Makes this process's writes arrive, and lets it see those that have arrived here. */
void sclk_complete_accesses(void);

void sclk_close_windows(void);

/* ---- pages.c */

/* Gives a region its image and its home. Returns false if there is not enough memory. */
bool sclk_map_image(region *r);
void sclk_unmap_image(region *r);

/* Outside the share, an image cannot be written until it is opened: BYTES, in order, or all. */
void sclk_open_bytes(const sclk_site *site, region *r, const span_list *bytes);
void sclk_open_image(const sclk_site *site, region *r);

/* Notes that BYTES of the image have been touched, and gives back what is not this process's own
   once that is much. */
void sclk_note_fetched(region *r, const span_list *bytes);

#pragma GCC visibility pop

#endif
