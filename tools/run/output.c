/* Writes a parameter's items. A regular file is written under another name and renamed at the end,
   so that a failure leaves it as it was. */

#include "tools/run/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  LONGEST_WRITE = 1 << 24 /* so that progress shows */
};

static output *outputs;

static _Noreturn void fail_to_write(const output *out) {
  fail("%s: cannot be written: %s", out->name, strerror(errno));
}

/* ---- Opening */

/* The open file that PATH stands for, or -1. A shell may have opened it to be appended to. */
static int inherited_descriptor(const char *path) {
  int fd, length = 0;
  if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
    return STDOUT_FILENO;
  if (strcmp(path, "/dev/stderr") == 0)
    return STDERR_FILENO;
  if (sscanf(path, "/dev/fd/%9d%n", &fd, &length) == 1 ||
      sscanf(path, "/proc/self/fd/%9d%n", &fd, &length) == 1)
    return path[length] ? -1 : fd;
  return -1;
}

static const char *resolved(const output *out, const char *path) {
  const char *real = realpath(path, NULL);
  if (!real)
    fail_to_write(out);
  return real;
}

static mode_t mode_of_new_file(void) {
  mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

/* OLD is null if there is no such file yet. A link is followed, and stays a link. */
static void open_temporary(output *out, const struct stat *old) {
  const char *path = out->name;
  struct stat link;
  if (old ? access(path, W_OK) != 0 : errno != ENOENT || path[strlen(path) - 1] == '/')
    fail_to_write(out);
  if (!old && lstat(path, &link) == 0)
    fail("%s: is a link to a file that does not exist", path);
  out->target = old ? resolved(out, path)
                    : formatted("%s/%s", resolved(out, dirname(formatted("%s", path))),
                                basename(formatted("%s", path)));
  char *temporary = formatted("%s/.streamclk-run-XXXXXX", dirname(formatted("%s", out->target)));
  out->fd = mkstemp(temporary);
  if (out->fd < 0)
    fail_to_write(out);
  remove_at_end(out->temporary = temporary);
  /* Either may be refused, by a user's rights or by the file system, and neither is essential. */
  if (old && fchown(out->fd, old->st_uid, old->st_gid) != 0)
    errno = 0;
  fchmod(out->fd, old ? old->st_mode & 0777 : mode_of_new_file());
}

static void open_destination(output *out) {
  struct stat old;
  out->fd = inherited_descriptor(out->name);
  out->is_standard = out->fd == STDOUT_FILENO;
  if (out->is_standard)
    out->name = "standard output";
  if (out->fd >= 0)
    return;
  if (stat(out->name, &old) != 0)
    open_temporary(out, NULL);
  else if (S_ISREG(old.st_mode))
    open_temporary(out, &old);
  else if ((out->fd = open(out->name, O_WRONLY)) < 0)
    fail_to_write(out);
}

output *output_open(const request *r, bool was_npy) {
  output *out = allocate(1, sizeof *out);
  *out = (output){outputs, r, .name = r->destination};
  out->is_npy = was_npy || format_of(r, r->destination) == FORMAT_NPY;
  open_destination(out);
  out->is_text = out->is_standard && isatty(out->fd);
  if (out->is_text)
    progress_stop();
  for (const output *other = outputs; other; other = other->next)
    if (other->fd == out->fd ||
        (out->target && other->target && !strcmp(out->target, other->target)))
      fail_usage("%s: is given for both '%s' and '%s'", out->name, other->request->parameter->name,
                 r->parameter->name);
  return outputs = out;
}

bool outputs_use_stdout(void) {
  for (const output *out = outputs; out; out = out->next)
    if (out->is_standard && !out->is_text)
      return true;
  return false;
}

/* ---- Writing */

static size_t print_elements(const output *out, const char *data, size_t bytes) {
  const sclk_parameter_info *p = out->request->parameter;
  for (size_t done = 0; done < bytes; done += element_bytes(p)) {
    print_values(stdout, p->type, p->rank, p->shape, data + done);
    putchar('\n');
  }
  return bytes;
}

size_t output_write(const output *out, const char *data, size_t bytes) {
  if (out->is_text)
    return print_elements(out, data, bytes);
  ssize_t taken = write(out->fd, data, bytes < LONGEST_WRITE ? bytes : LONGEST_WRITE);
  if (taken < 0 && errno != EAGAIN && errno != EINTR)
    fail_to_write(out);
  return taken < 0 ? 0 : (size_t)taken;
}

void output_write_all(const output *out, const char *data, size_t bytes) {
  for (size_t done = 0, taken; done < bytes; done += taken) {
    taken = output_write(out, data + done, bytes - done);
    progress_add(taken);
    if (taken == 0)
      wait_for_files(&(struct pollfd){out->fd, POLLOUT, 0}, 1, true);
  }
}

void output_set_shape(const output *out, const shape *s, bool again) {
  if (!out->is_npy || out->is_text)
    return;
  size_t length;
  const char *preamble = npy_preamble(out->request->parameter->type, s, &length);
  if (again && lseek(out->fd, 0, SEEK_SET) != 0)
    fail_to_write(out);
  output_write_all(out, preamble, length);
}

/* Some file systems report that they are full only when a file is flushed or closed. */
void outputs_commit(void) {
  for (const output *out = outputs; out; out = out->next) {
    bool replaces = out->temporary && access(out->target, F_OK) == 0;
    if ((replaces && fsync(out->fd) != 0 && errno != EINVAL) ||
        (out->temporary && close(out->fd) != 0))
      fail_to_write(out);
  }
  for (const output *out = outputs; out; out = out->next)
    if (out->temporary && rename(out->temporary, out->target) != 0)
      fail_to_write(out);
}
