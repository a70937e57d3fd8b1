/* Reads a parameter's items from a list of values, a .npy file or a raw one, which may be a pipe.
 */

#include "tools/run/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  START_BYTES = 256, /* enough to tell text from raw items */
  STAGING_BYTES = 1 << 16,
  LONGEST_READ = 1 << 24 /* so that progress shows */
};

static const uint64_t unknown = UINT64_MAX;

static size_t least(uint64_t a, uint64_t b) {
  return (size_t)(a < b ? a : b);
}

size_t element_bytes(const sclk_parameter_info *p) {
  if (!p->type)
    return 1;
  return is_plain(p) ? p->type->size : p->type->size * count_items(p->rank, p->shape);
}

/* ---- Bytes */

static void wait_for(const input *in) {
  wait_for_files(&(struct pollfd){in->fd, POLLIN, 0}, 1, true);
}

/* Returns 0 at the end. */
static size_t read_some(const input *in, char *to, size_t room) {
  for (;;) {
    ssize_t got = read(in->fd, to, least(room, LONGEST_READ));
    if (got >= 0)
      return (size_t)got;
    if (errno == EAGAIN)
      wait_for(in);
    else if (errno != EINTR)
      fail("%s: %s", in->name, strerror(errno));
  }
}

static void read_header_bytes(const input *in, void *to, size_t count) {
  for (size_t done = 0, got; done < count; done += got)
    if (!(got = read_some(in, (char *)to + done, count - done)))
      fail("%s: is truncated within its .npy header", in->name);
}

/* What a regular file has yet to give. */
static uint64_t bytes_left(const input *in) {
  struct stat status;
  off_t position = lseek(in->fd, 0, SEEK_CUR);
  bool is_known = fstat(in->fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                  position >= 0 && position <= status.st_size;
  return is_known ? (uint64_t)(status.st_size - position) : unknown;
}

uint64_t input_size(const input *in) {
  uint64_t left = bytes_left(in);
  return in->pending_bytes + (left == unknown ? 0 : left);
}

bool input_is_ready(const input *in) {
  return in->pending_bytes > 0 || in->done == in->total;
}

static _Noreturn void fail_truncated(const input *in, uint64_t found) {
  fail("%s: is truncated: it has %" PRIu64 " of the %" PRIu64 " bytes of its items", in->name,
       found, in->total);
}

static size_t read_stored(input *in, char *to, size_t room) {
  size_t got = 0;
  room = least(room, in->total - in->done);
  if (in->pending_bytes > 0) {
    got = least(room, in->pending_bytes);
    memcpy(to, in->pending, got);
    in->pending += got;
    in->pending_bytes -= got;
  } else if (room > 0) {
    got = read_some(in, to, room);
  }
  in->done += got;
  if (got == 0 && in->total != unknown && in->done < in->total)
    fail_truncated(in, in->done);
  in->has_ended = got == 0 || in->done == in->total;
  progress_add(got);
  return got;
}

/* ---- Items */

static size_t read_converted(input *in, char *to, size_t room) {
  const conversion *c = &in->conversion;
  size_t most = least(room / c->wanted_size, STAGING_BYTES / c->stored_size + 1) * c->stored_size;
  in->staged_bytes += read_stored(in, in->staging + in->staged_bytes, most - in->staged_bytes);
  size_t count = in->staged_bytes / c->stored_size;
  conversion_apply(c, count, to, in->staging);
  in->staged_bytes %= c->stored_size;
  memmove(in->staging, in->staging + count * c->stored_size, in->staged_bytes);
  return count * c->wanted_size;
}

size_t input_read(input *in, char *to, size_t room) {
  size_t got = in->staging ? read_converted(in, to, room) : read_stored(in, to, room);
  const sclk_type *type = in->request->parameter->type;
  /* A _Bool of any other value would be neither true nor false. */
  for (size_t i = 0; type && type->kind == SCLK_TYPE_BOOL && i < got; i++)
    to[i] = (char)(to[i] != 0);
  return got;
}

/* A header is believed only as far as the items have come, or the file's size bears it out. */
void input_load_more(input *in) {
  size_t item = in->staging ? in->conversion.wanted_size : 1;
  if (in->capacity - in->loaded_bytes < item) {
    size_t expected = in->capacity > 0 ? in->capacity : input_size(in);
    in->capacity += (expected > 0 ? expected : STAGING_BYTES) + item;
    if (!(in->loaded = sclk_buffer_resize_(in->loaded, in->capacity)))
      fail("%s: is too large for the memory", in->name);
  }
  in->loaded_bytes +=
      input_read(in, in->loaded + in->loaded_bytes, in->capacity - in->loaded_bytes);
}

char *input_load(input *in, size_t *bytes) {
  while (!in->has_ended)
    input_load_more(in);
  *bytes = in->loaded_bytes;
  return in->loaded;
}

void input_check_length(const input *in, uint64_t bytes) {
  const sclk_parameter_info *p = in->request->parameter;
  size_t size = element_bytes(p);
  if (size == 0 || bytes % size == 0)
    return;
  const char *extents = is_plain(p) ? "" : extents_text(p->rank, p->shape);
  fail("%s: ends within an element: its %" PRIu64 " bytes are not a whole number of %s%s, which "
       "has %zu",
       in->name, bytes, p->type->name, extents, size);
}

static void hold_in_memory(input *in, const char *data, size_t bytes) {
  in->fd = -1;
  in->pending = data;
  in->total = in->pending_bytes = bytes;
  in->done = 0;
  in->staging = in->loaded = NULL;
  in->loaded_bytes = in->capacity = 0;
  in->has_ended = false;
}

/* ---- .npy files */

static npy_header read_header(const input *in) {
  unsigned char version[2], length_bytes[4] = {0};
  read_header_bytes(in, version, sizeof version);
  if (version[0] < 1 || version[0] > 3 || version[1] != 0)
    fail("%s: has the .npy version %d.%d, but only 1.0, 2.0 and 3.0 are known", in->name,
         version[0], version[1]);
  read_header_bytes(in, length_bytes, version[0] == 1 ? 2 : 4);
  size_t length = 0;
  for (int i = 3; i >= 0; i--)
    length = length << 8 | length_bytes[i];
  if (length > NPY_LONGEST_HEADER)
    fail("%s: has a .npy header of %zu bytes, which is more than 1 MiB", in->name, length);
  char *text = allocate(length + 1, 1);
  read_header_bytes(in, text, length);
  npy_header header;
  const char *problem = npy_parse(text, length, version[0], &header);
  if (problem)
    fail("%s: %s", in->name, problem);
  return header;
}

static void check_element_shape(const input *in) {
  const sclk_parameter_info *p = in->request->parameter;
  const shape *s = &in->shape;
  bool fits = s->rank >= p->rank;
  for (int d = 1; fits && d <= p->rank; d++)
    fits = s->extents[s->rank - d] == p->shape[p->rank - d];
  if (!fits && !is_plain(p))
    fail("%s: has shape %s, which does not end in the %s of each element of '%s'", in->name,
         s->rank ? extents_text(s->rank, s->extents) : "()", extents_text(p->rank, p->shape),
         p->name);
}

static void put_in_row_major_order(input *in) {
  size_t bytes;
  sclk_array stored = {input_load(in, &bytes), in->conversion.wanted_size, .rank = in->shape.rank};
  size_t stride = stored.item_size;
  for (int d = 0; d < stored.rank; d++) {
    stored.shape[d] = in->shape.extents[d];
    stored.stride[d] = (ptrdiff_t)stride;
    stride *= stored.shape[d];
  }
  char *rows = allocate(bytes, 1);
  sclk_array_read_(&stored, rows);
  sclk_global_free(stored.data);
  hold_in_memory(in, rows, bytes);
}

static void start_npy(input *in) {
  const request *r = in->request;
  npy_header header = read_header(in);
  if (!conversion_plan(&in->conversion, &header.type, r->parameter->type))
    fail("%s: holds %s, but '%s' of '%s' takes %s; save it with that dtype", in->name,
         stored_type_name(&header.type), r->parameter->name, r->info->name,
         r->parameter->type ? r->parameter->type->name : "bytes in this machine's order");
  in->shape = header.shape;
  in->total = header.bytes;
  check_element_shape(in);
  uint64_t left = bytes_left(in);
  if (left < in->total)
    fail_truncated(in, left);
  if (left != unknown && left > in->total)
    fprintf(stderr,
            "streamclk-run: %s: warning: the %" PRIu64 " bytes after its array are ignored\n",
            in->name, left - in->total);
  if (conversion_is_needed(&in->conversion))
    in->staging = allocate(STAGING_BYTES + header.type.size, 1);
  if (header.is_fortran && in->shape.rank > 1)
    put_in_row_major_order(in);
  npy_release(&header.type);
}

/* ---- Starting */

/* A pipe's first bytes are waited for only while they could be the magic string. If they could be
   text, those that have come behind them are read too. */
static size_t read_start(const input *in, char *start) {
  size_t length = 0, got;
  do {
    got = read_some(in, start + length, NPY_MAGIC_BYTES - length);
    length += got;
  } while (got > 0 && length < NPY_MAGIC_BYTES && memcmp(start, NPY_MAGIC, length) == 0);
  struct pollfd more = {in->fd, POLLIN, 0};
  wait_for_files(&more, 1, false);
  if (more.revents && could_be_written_numbers(start))
    length += read_some(in, start + length, START_BYTES - length);
  return length;
}

void input_start(input *in) {
  if (in->has_started)
    return;
  in->has_started = true;
  wait_for(in);
  file_format format = format_of(in->request, in->name);
  if (format == FORMAT_RAW)
    return;
  char *start = allocate(START_BYTES + 1, 1);
  size_t length = read_start(in, start);
  bool could_be_npy = length <= NPY_MAGIC_BYTES && memcmp(start, NPY_MAGIC, length) == 0;
  if (could_be_npy && length == NPY_MAGIC_BYTES) {
    start_npy(in);
    return;
  }
  refuse_foreign_start(in->request, in->name, start, length);
  if (format == FORMAT_NPY)
    fail("%s: %s", in->name,
         length == 0    ? "is empty, and so not a .npy file"
         : could_be_npy ? "is truncated within its .npy header"
                        : "is not a .npy file; add --raw if it holds raw items");
  in->pending = start;
  in->pending_bytes = length;
}

static bool holds_pointer(const sclk_type *type) {
  for (size_t i = 0; i < type->member_count; i++)
    if (holds_pointer(type->members[i].type))
      return true;
  return type->kind == SCLK_TYPE_POINTER;
}

input *input_open(const request *r) {
  const sclk_parameter_info *p = r->parameter;
  input *in = allocate(1, sizeof *in);
  *in = (input){r, r->source, .shape.rank = NO_SHAPE, .total = unknown};
  if (is_value_list(r->source)) {
    size_t count;
    const char *values = parse_values(r, r->source, &count);
    hold_in_memory(in, values, count * p->type->size);
    in->name = formatted("%s=%s", p->name, r->source);
    in->has_started = true;
  } else if (p->type && holds_pointer(p->type)) {
    fail_usage("'%s' holds a pointer, which a file cannot give; list its values, with 0 for that",
               p->name);
  } else if (strcmp(r->source, "-") == 0) {
    in->name = "standard input";
  } else if ((in->fd = open(r->source, O_RDONLY | O_NONBLOCK)) < 0) {
    fail("%s: %s%s", r->source, strerror(errno),
         is_plain(p) && errno == ENOENT ? ", and it is not a number either" : "");
  }
  return in;
}
