/* Moves bytes between their owners' homes and the images of the processes that use them. */

#include "runtime/shared/job.h"

#include <stdlib.h>
#include <string.h>

/* GCC takes MPICH's MPI_STATUSES_IGNORE for an array of no length. */
#pragma GCC diagnostic ignored "-Wstringop-overflow"

enum {
  /* Up to this many spans of one share go straight from memory to memory, a message each. */
  MOST_DIRECT_SPANS = 8
};

static void post(const job *j, exchange *x, char *data, size_t bytes, int peer, bool is_incoming) {
  for (size_t done = 0; done < bytes; done += LARGEST_MESSAGE) {
    int size = (int)least(bytes - done, LARGEST_MESSAGE);
    MPI_Request *request = grow(j->site, x->requests);
    if (is_incoming)
      MPI_Irecv(data + done, size, MPI_BYTE, peer, 0, sclk_world.processes, request);
    else
      MPI_Isend(data + done, size, MPI_BYTE, peer, 0, sclk_world.processes, request);
  }
}

/* Copies what the parcel's owner holds of its bytes, to or from its packed form if it has one.
   Returns how many those are. */
static size_t copy_parcel(const parcel *p) {
  const region *r = p->region;
  size_t done = 0;
  list_each (listed, p->bytes) {
    span rest = *listed;
    for (span s; !is_empty(s = sclk_first_held(r, p->owner, rest)); rest.lo = s.hi) {
      char *own = p->is_home ? r->home + sclk_home_offset(r, p->owner, s.lo) : r->image + s.lo;
      if (p->packed && p->is_incoming)
        memcpy(own, p->packed + done, length_of(s));
      else if (p->packed)
        memcpy(p->packed + done, own, length_of(s));
      done += length_of(s);
    }
  }
  return done;
}

static void post_packed(const job *j, exchange *x, parcel model, int peer) {
  size_t bytes = copy_parcel(&model);
  if (bytes == 0)
    return;
  parcel *p = grow(j->site, x->parcels);
  *p = model;
  p->packed = sclk_required(j->site, malloc(bytes));
  p->bytes = (span_list){0};
  list_each (s, model.bytes)
    sclk_add_span(j->site, &p->bytes, *s);
  if (!p->is_incoming)
    copy_parcel(p);
  post(j, x, p->packed, bytes, peer, p->is_incoming);
}

static bool goes_directly(const job_region *used, int owner) {
  size_t count = 0;
  list_each (s, used->bytes)
    count += !is_empty(common_part(*s, share_of(used->region, owner)));
  return !used->region->block && count <= MOST_DIRECT_SPANS;
}

/* This process's side of moving what OWNER holds of the bytes that USER uses. */
static void post_pair(const job *j, exchange *x, const job_region *used, int user, int owner,
                      bool is_homeward) {
  region *r = used->region;
  bool is_home = owner == sclk_world.me, is_incoming = is_home == is_homeward;
  int peer = is_home ? user : owner;
  if (!goes_directly(used, owner)) {
    post_packed(j, x, (parcel){r, owner, is_home, used->bytes, NULL, is_incoming}, peer);
    return;
  }
  list_each (listed, used->bytes) {
    span s = common_part(*listed, share_of(r, owner));
    post(j, x, r->image + s.lo, length_of(s), peer, is_incoming);
  }
}

static void find_used(job *j, int user, bool is_homeward) {
  if (is_homeward)
    sclk_find_stray_writes(j, sclk_rows_for(j, user), user);
  else
    sclk_find_reads(j, sclk_rows_for(j, user));
}

static void post_as_user(const job *j, exchange *x, const job_region *used, bool is_homeward) {
  region *r = used->region;
  int owner = 0;
  list_each (s, used->bytes) {
    sclk_move_own(r, *s, is_homeward);
    int first = r->block ? 0 : sclk_owner_at(r, s->lo);
    int last = r->block ? sclk_world.count - 1 : sclk_owner_at(r, s->hi - 1);
    for (owner = first > owner ? first : owner; owner <= last; owner++)
      if (owner != sclk_world.me)
        post_pair(j, x, used, sclk_world.me, owner, is_homeward);
  }
}

static bool touches_own_share(job *j, int first_user, int end_user) {
  sclk_find_reads(j, sclk_rows_between(j, first_user, end_user));
  list_each (used, j->regions)
    list_each (s, used->bytes)
      if (!is_empty(sclk_first_held(used->region, sclk_world.me, *s)))
        return true;
  return false;
}

/* Most processes use nothing of this one's, and are ruled out by halves. */
static void post_as_owner(job *j, exchange *x, int first_user, int end_user, bool is_homeward) {
  if (end_user - first_user == 1) {
    find_used(j, first_user, is_homeward);
    list_each (used, j->regions)
      post_pair(j, x, used, first_user, sclk_world.me, is_homeward);
  } else if (first_user < end_user && touches_own_share(j, first_user, end_user)) {
    int middle = (first_user + end_user) / 2;
    post_as_owner(j, x, first_user, middle, is_homeward);
    post_as_owner(j, x, middle, end_user, is_homeward);
  }
}

void sclk_post_exchange(job *j, exchange *x, bool is_homeward) {
  find_used(j, sclk_world.me, is_homeward);
  list_each (used, j->regions)
    post_as_user(j, x, used, is_homeward);
  post_as_owner(j, x, 0, sclk_world.me, is_homeward);
  post_as_owner(j, x, sclk_world.me + 1, sclk_world.count, is_homeward);
}

bool sclk_finish_exchange(exchange *x, bool waits) {
  int count = (int)x->requests.count, is_done = true;
  if (count > 0 && waits)
    MPI_Waitall(count, x->requests.items, MPI_STATUSES_IGNORE);
  else if (count > 0)
    MPI_Testall(count, x->requests.items, &is_done, MPI_STATUSES_IGNORE);
  if (!is_done)
    return false;
  list_each (p, x->parcels) {
    if (p->is_incoming)
      copy_parcel(p);
    free(p->packed);
    free(p->bytes.items);
  }
  free(x->requests.items);
  free(x->parcels.items);
  *x = (exchange){0};
  return true;
}

void sclk_spread_rows(const job *j, const sclk_array *a) {
  for (int p = 0; p < sclk_world.count; p++) {
    sclk_array rows = sclk_rows_of(a, sclk_rows_for(j, p));
    size_t bytes = sclk_array_count_(&rows) * sclk_element_size(&rows);
    if (bytes == 0 || sclk_array_is_dense_(&rows)) {
      sclk_broadcast(rows.data, bytes, p);
      continue;
    }
    void *packed = sclk_required(j->site, malloc(bytes));
    if (p == sclk_world.me)
      sclk_array_read_(&rows, packed);
    sclk_broadcast(packed, bytes, p);
    sclk_array_write_(&rows, packed);
    free(packed);
  }
}
