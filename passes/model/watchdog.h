/* A backstop for isl's budget of operations, which does not bound its time on every input. No
   ordinary build meets it, so builds stay reproducible. */
#ifndef PASSES_MODEL_WATCHDOG_H
#define PASSES_MODEL_WATCHDOG_H

#include <isl/ctx.h>
#include <stdbool.h>

enum {
  WATCHDOG_SECONDS = 60
};

/* After that much processor time, every operation in `isl` fails. One can run at a time. */
void watchdog_start(isl_ctx *isl, int milliseconds);

/* Returns whether the time ran out. */
bool watchdog_stop(void);

#endif
