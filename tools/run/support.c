/* Messages, waiting, memory and shapes. */

#include "tools/run/run.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void complain(const char *format, va_list values) {
  progress_stop();
  fputs("streamclk-run: ", stderr);
  vfprintf(stderr, format, values);
  fputc('\n', stderr);
}

void fail(const char *format, ...) {
  va_list values;
  va_start(values, format);
  complain(format, values);
  va_end(values);
  exit(EXIT_FAILURE);
}

void fail_usage(const char *format, ...) {
  va_list values;
  va_start(values, format);
  complain(format, values);
  va_end(values);
  exit(EXIT_USAGE);
}

void flush_stdout(void) {
  if (fflush(stdout) != 0 || ferror(stdout))
    fail("standard output: cannot be written: %s", strerror(errno));
}

void wait_for_files(struct pollfd *files, int count, bool blocks) {
  while (poll(files, (nfds_t)count, blocks ? -1 : 0) < 0)
    if (errno != EINTR)
      fail("cannot wait for the files: %s", strerror(errno));
}

void *allocate(size_t count, size_t size) {
  size_t bytes;
  void *memory = __builtin_mul_overflow(count, size, &bytes) ? NULL : sclk_buffer_zeroed_(bytes);
  if (!memory)
    fail("there is not enough memory for %zu items of %zu bytes", count, size);
  return memory;
}

char *formatted(const char *format, ...) {
  char *text;
  va_list values;
  va_start(values, format);
  int length = vasprintf(&text, format, values);
  va_end(values);
  if (length < 0)
    fail("there is not enough memory");
  return text;
}

size_t count_items(int rank, const size_t *extents) {
  size_t count = 1;
  bool is_empty = false;
  for (int d = 0; d < rank; d++) {
    is_empty |= extents[d] == 0;
    if (extents[d] && (__builtin_mul_overflow(count, extents[d], &count) || count > PTRDIFF_MAX))
      return SIZE_MAX;
  }
  return is_empty ? 0 : count;
}

const char *extents_text(int rank, const size_t *extents) {
  const char *text = "";
  for (int d = 0; d < rank; d++)
    text = formatted("%s[%zu]", text, extents[d]);
  return text;
}

const char *shape_text(int rank, const size_t *extents) {
  return rank > 0 ? extents_text(rank, extents) : "one value";
}

shape with_element(const request *r, const shape *outer) {
  const sclk_parameter_info *p = r->parameter;
  shape whole = *outer;
  if (whole.rank + p->rank > SCLK_MAX_RANK)
    fail_usage("'%s' would have more than %d dimensions", p->name, SCLK_MAX_RANK);
  for (int d = 0; d < p->rank; d++)
    whole.extents[whole.rank++] = p->shape[d];
  return whole;
}

bool is_plain(const sclk_parameter_info *p) {
  return p->role == SCLK_PARAMETER_VALUE || p->role == SCLK_PARAMETER_POINTER;
}

bool is_reduction(const sclk_parameter_info *p) {
  return p->role == SCLK_PARAMETER_REDUCE || p->role == SCLK_PARAMETER_ACCUMULATE;
}
