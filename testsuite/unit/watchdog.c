/* The backstop stops isl when its time is up, and not before. */
#include "passes/model/watchdog.h"
#include "testsuite/lib/check.h"

#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>

/* Keeps isl busy until it fails, or for this many rounds. */
static bool is_stopped(int milliseconds, long rounds) {
  isl_ctx *isl = isl_ctx_alloc();
  isl_options_set_on_error(isl, ISL_ON_ERROR_CONTINUE);
  watchdog_start(isl, milliseconds);
  for (long round = 0; round < rounds && isl_ctx_last_error(isl) == isl_error_none; round++)
    isl_set_free(isl_set_universe(isl_space_set_alloc(isl, 0, 1)));
  bool stopped = watchdog_stop();
  CHECK(stopped == (isl_ctx_last_error(isl) != isl_error_none));
  isl_ctx_free(isl);
  return stopped;
}

static void stops_long_work_only(void) {
  CHECK(is_stopped(10, 1000000000));
  CHECK(!is_stopped(WATCHDOG_SECONDS * 1000, 10));
}

int main(void) {
  RUN(stops_long_work_only);
  return check_status();
}
