/* The pages of an image, which starts BUFFER_ALIGNMENT bytes into its mapping, after its mark.

   Under strict overcommit, and against `ulimit -d`, every page that may be written counts as used.
   So only the share is writable at first, and other pages become so when a call needs them. */

#include "runtime/shared/region.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  /* Fetched pages stay for the next call up to this, or half the share if that is more. */
  KEPT_BYTES = 4 << 20,
  /* A process may only have so many mappings, and each stretch of writable pages is one. */
  MOST_STRETCHES = 256
};

static char *mapping_of(const region *r) {
  return r->image - BUFFER_ALIGNMENT;
}

/* The whole pages that cover some bytes of an image, counted from the start of its mapping. */
static span pages_round(span bytes) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  return (span){(BUFFER_ALIGNMENT + bytes.lo) / page * page,
                (BUFFER_ALIGNMENT + bytes.hi + page - 1) / page * page};
}

/* The address just past an image must not be the start of another. */
static span all_pages(const region *r) {
  return pages_round((span){0, r->bytes + 1});
}

static span page_of_mark(void) {
  return pages_round((span){0, 0});
}

/* A process that holds nothing still has a page for its window. */
static span own_pages(const region *r) {
  span share = share_of(r, sclk_world.me);
  return pages_round((span){share.lo, greatest(share.hi, share.lo + 1)});
}

static char *reserve(char *at, size_t bytes) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0);
  void *pages = mmap(at, bytes, PROT_READ, flags, -1, 0);
  return pages == MAP_FAILED ? NULL : pages;
}

/* Asks the system to promise the pages, so that it can refuse too many. */
static bool claim(const region *r, span pages) {
  size_t bytes = length_of(pages);
  char *start = mapping_of(r) + pages.lo;
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
  return mmap(start, bytes, PROT_READ | PROT_WRITE, flags, -1, 0) != MAP_FAILED;
}

static bool unprotect(const region *r, span pages) {
  return mprotect(mapping_of(r) + pages.lo, length_of(pages), PROT_READ | PROT_WRITE) == 0;
}

bool sclk_map_image(region *r) {
  char *mapping = reserve(NULL, all_pages(r).hi);
  if (!mapping)
    return false;
  r->image = mapping + BUFFER_ALIGNMENT;
  span pages = own_pages(r);
  if (!claim(r, pages) || (pages.lo > 0 && !claim(r, page_of_mark())))
    return false;
  /* Calls sweep all of the share, so large pages waste nothing. */
  madvise(mapping + pages.lo, length_of(pages), MADV_HUGEPAGE);
  ((foreign_mark *)r->image)[-1].owner = &r->buffer;
  r->home =
      r->block ? sclk_buffer_zeroed_(r->home_bytes) : r->image + share_of(r, sclk_world.me).lo;
  return r->home;
}

void sclk_unmap_image(region *r) {
  if (r->block)
    sclk_buffer_free_(r->home);
  if (r->image)
    munmap(mapping_of(r), all_pages(r).hi);
  free(r->opened.items);
  free(r->fetched.items);
}

/* ---- The other processes' pages */

static bool is_open(const region *r, span pages) {
  list_each (s, r->opened)
    if (lies_within(pages, *s))
      return true;
  return lies_within(pages, own_pages(r));
}

static void open_pages(const sclk_site *site, region *r, span pages) {
  if (is_open(r, pages))
    return;
  if (!unprotect(r, pages))
    sclk_required(site, NULL);
  sclk_add_span(site, &r->opened, pages);
  sclk_tidy_spans(&r->opened);
}

void sclk_open_bytes(const sclk_site *site, region *r, const span_list *bytes) {
  size_t bridged = bytes->count > MOST_STRETCHES ? r->bytes / MOST_STRETCHES : 0;
  for (size_t i = 0; i < bytes->count; i++) {
    span stretch = bytes->items[i];
    while (i + 1 < bytes->count && bytes->items[i + 1].lo <= stretch.hi + bridged)
      stretch.hi = bytes->items[++i].hi;
    open_pages(site, r, pages_round(stretch));
  }
}

void sclk_open_image(const sclk_site *site, region *r) {
  open_pages(site, r, all_pages(r));
}

/* An MPI that has pinned the pages watches for madvise, but perhaps not for mmap. */
static void give_back(const region *r, span pages) {
  if (is_empty(pages))
    return;
  madvise(mapping_of(r) + pages.lo, length_of(pages), MADV_DONTNEED);
  sclk_required(&r->site, reserve(mapping_of(r) + pages.lo, length_of(pages)));
}

void sclk_note_fetched(region *r, const span_list *bytes) {
  span share = share_of(r, sclk_world.me);
  list_each (s, *bytes) {
    sclk_add_span(&r->site, &r->fetched, common_part(*s, (span){0, share.lo}));
    sclk_add_span(&r->site, &r->fetched, common_part(*s, (span){share.hi, r->bytes}));
  }
  sclk_tidy_spans(&r->fetched);
  size_t resident = 0;
  list_each (s, r->fetched)
    resident += length_of(pages_round(*s));
  if (resident <= greatest(KEPT_BYTES, r->home_bytes / 2) && r->opened.count <= MOST_STRETCHES)
    return;
  span kept = own_pages(r);
  give_back(r, (span){page_of_mark().hi, kept.lo});
  give_back(r, (span){kept.hi, all_pages(r).hi});
  r->fetched.count = r->opened.count = 0;
}
