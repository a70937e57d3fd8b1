/* Removes unfinished files however the program ends, and explains the crashes that an input causes.
   No description says how much a kernel reads through a pointer, so such data lies between fences.
 */

#include "tools/run/run.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  FENCE_BYTES = 1 << 22
};

/* A file to remove, or a range of addresses and what to say of it. */
typedef struct note {
  struct note *next;
  const char *text;
  uintptr_t start;
  size_t bytes;
} note;

static note *_Atomic unfinished_files;
static note *_Atomic fences;
static const char *_Atomic blame;

static void add_note(note *_Atomic *list, note contents) {
  note *added = allocate(1, sizeof *added);
  *added = contents;
  added->next = *list;
  *list = added;
}

static void remove_files(void) {
  for (const note *file = unfinished_files; file; file = file->next)
    unlink(file->text);
}

static bool say(const char *text) {
  return write(STDERR_FILENO, text, strlen(text)) >= 0;
}

static void on_signal(int number, siginfo_t *details, void *context) {
  (void)context;
  remove_files();
  if (number == SIGSEGV || number == SIGBUS || number == SIGFPE) {
    const char *cause = blame;
    for (const note *fence = fences; fence; fence = fence->next)
      if ((uintptr_t)details->si_addr - fence->start < fence->bytes)
        cause = fence->text;
    if (cause && say("streamclk-run: ") && say(cause) && say("\n"))
      _exit(EXIT_FAILURE);
  }
  raise(number);
}

void signals_install(void) {
  static const int fatal[] = {SIGHUP,  SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU,
                              SIGSEGV, SIGBUS, SIGFPE,  SIGILL,  SIGABRT};
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESETHAND};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
    struct sigaction old;
    if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
      sigaction(fatal[i], &action, NULL);
  }
  signal(SIGXFSZ, SIG_IGN); /* The write fails instead, and is reported. */
  atexit(remove_files);
}

void remove_at_end(const char *path) {
  add_note(&unfinished_files, (note){.text = path});
}

void blame_crashes_on(const char *message) {
  blame = message;
}

void *fenced_copy(const void *data, size_t bytes, const char *message) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t open_bytes = (bytes + page - 1) / page * page;
  size_t all_bytes = open_bytes + 2 * (size_t)FENCE_BYTES;
  char *start = mmap(NULL, all_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start + FENCE_BYTES, open_bytes, PROT_READ | PROT_WRITE) != 0)
    fail("there is no memory for %zu bytes: %s", bytes, strerror(errno));
  add_note(&fences, (note){.text = message, (uintptr_t)start, all_bytes});
  return memcpy(start + FENCE_BYTES + open_bytes - bytes, data, bytes);
}
