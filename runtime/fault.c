/* The error handler. */

#include <streamclk.h>

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  void (*function)(const sclk_error *, void *);
  void *context;
} error_handler;

/* The lock keeps a handler with its context. It is held only to copy the two. */
static error_handler installed;
static atomic_flag installed_lock = ATOMIC_FLAG_INIT;

static void lock(void) {
  while (atomic_flag_test_and_set_explicit(&installed_lock, memory_order_acquire))
    continue;
}

static void unlock(void) {
  atomic_flag_clear_explicit(&installed_lock, memory_order_release);
}

void sclk_set_error_handler(void (*handler)(const sclk_error *, void *), void *context) {
  lock();
  installed = (error_handler){handler, context};
  unlock();
}

void sclk_fault_(const sclk_site *site, int code, const char *format, ...) {
  char message[512];
  va_list values;
  va_start(values, format);
  vsnprintf(message, sizeof message, format, values);
  va_end(values);

  lock();
  error_handler handler = installed;
  unlock();
  if (!handler.function) {
    fprintf(stderr, "%s:%d: streamclk: %s\n", site->file, site->line, message);
    abort();
  }
  sclk_error error = {code, site->file, site->line, message};
  handler.function(&error, handler.context);
}
