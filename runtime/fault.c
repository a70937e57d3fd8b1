/* The error handler. */

#include "runtime/internal.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  void (*function)(const sclk_error *, void *);
  void *context;
} error_handler;

/* The lock keeps a handler with its context. It is held only to copy the two. */
static error_handler installed;
static atomic_flag installed_lock = ATOMIC_FLAG_INIT;
static atomic_bool is_installed;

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
  is_installed = handler != NULL;
  unlock();
}

bool sclk_tell_handler(const sclk_error *error) {
  lock();
  error_handler handler = installed;
  unlock();
  if (handler.function)
    handler.function(error, handler.context);
  return handler.function;
}

_Bool sclk_has_handler_(void) {
  return is_installed;
}

void sclk_fault_(const sclk_site *site, int code, const char *format, ...) {
  char message[sizeof((sclk_trap *)0)->message];
  va_list values;
  va_start(values, format);
  vsnprintf(message, sizeof message, format, values);
  va_end(values);

  if (site->line == SCLK_TRAP_LINE_) {
    sclk_trap *trap = (sclk_trap *)site;
    if (!trap->code) {
      trap->code = code;
      strcpy(trap->message, message);
    }
  } else if (!sclk_tell_handler(&(sclk_error){code, site->file, site->line, message})) {
    fprintf(stderr, "%s:%d: streamclk: %s\n", site->file, site->line, message);
    abort();
  }
}
