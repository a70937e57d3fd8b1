/* The watchdog is the process's virtual timer, which GCC does not use. */
#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier) */

#include "passes/model/watchdog.h"

#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

static isl_ctx *volatile watched;
static struct sigaction previous_action;

static void on_timer(int signal_number) {
  (void)signal_number;
  isl_ctx_abort(watched); /* only sets a flag */
}

void watchdog_start(isl_ctx *isl, int milliseconds) {
  watched = isl;
  struct sigaction action = {.sa_handler = on_timer, .sa_flags = SA_RESTART};
  sigaction(SIGVTALRM, &action, &previous_action);
  struct itimerval timer = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000L}};
  setitimer(ITIMER_VIRTUAL, &timer, NULL);
}

bool watchdog_stop(void) {
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
  sigaction(SIGVTALRM, &previous_action, NULL);
  return isl_ctx_aborted(watched) > 0;
}
