/* One line on the terminal, which a thread of its own redraws, since a kernel's call is silent. */

#include "tools/run/run.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
  TICKS_PER_SECOND = 4
};

static struct {
  pthread_mutex_t lock;
  const char *name;
  const char *stage;
  uint64_t total;
  atomic_size_t done;
  int width; /* of what is on the screen */
  bool is_stopped;
} progress = {PTHREAD_MUTEX_INITIALIZER, .stage = "starting"};

static int columns(void) {
  struct winsize window;
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1 ? window.ws_col : 80;
}

static void draw(long seconds) {
  char amount[64] = "", line[512];
  double done = (double)progress.done, total = (double)progress.total;
  if (total > 0)
    snprintf(amount, sizeof amount, "%.0f%% of %.1f MB, ", done < total ? 100 * done / total : 100,
             total / 1e6);
  else if (done > 0)
    snprintf(amount, sizeof amount, "%.1f MB, ", done / 1e6);
  snprintf(line, sizeof line, "%s: %s, %s%ld s", progress.name, progress.stage, amount, seconds);
  int most = columns() - 1;
  int width = (int)strlen(line) > progress.width ? (int)strlen(line) : progress.width;
  progress.width = width < most ? width : most;
  fprintf(stderr, "\r%-*.*s", progress.width, progress.width, line);
}

static void *keep_drawing(void *unused) {
  for (long ticks = 1;; ticks++) {
    usleep(1000000 / TICKS_PER_SECOND);
    pthread_mutex_lock(&progress.lock);
    if (!progress.is_stopped && ticks >= TICKS_PER_SECOND)
      draw(ticks / TICKS_PER_SECOND);
    pthread_mutex_unlock(&progress.lock);
  }
  return unused;
}

void progress_start(const char *name) {
  pthread_t thread;
  progress.name = name;
  if (isatty(STDERR_FILENO))
    pthread_create(&thread, NULL, keep_drawing, NULL);
}

void progress_stage(const char *stage, uint64_t total) {
  pthread_mutex_lock(&progress.lock);
  progress.stage = stage;
  progress.total = total;
  progress.done = 0;
  pthread_mutex_unlock(&progress.lock);
}

void progress_add(size_t bytes) {
  progress.done += bytes;
}

void progress_stop(void) {
  pthread_mutex_lock(&progress.lock);
  if (progress.width > 0)
    fprintf(stderr, "\r%*s\r", progress.width, "");
  progress.width = 0;
  progress.is_stopped = true;
  pthread_mutex_unlock(&progress.lock);
}
