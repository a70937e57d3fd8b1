/* How a call by name ends. Its caller may be an interpreter, so a fault is returned and never
   aborts. */

#include "runtime/byname/byname.h"

static _Thread_local sclk_trap last_fault;

const char *sclk_last_fault(void) {
  return last_fault.message;
}

void sclk_keep_fault(const sclk_trap *trap) {
  last_fault = *trap;
}

bool sclk_check_info(sclk_trap *trap, const sclk_info *info) {
  if (!info)
    sclk_fault_(&trap->site, SCLK_ERROR_NAME,
                "the description is null; check sclk_lookup's result");
  else if (info->version > SCLK_INFO_VERSION)
    sclk_fault_(&trap->site, SCLK_ERROR_VERSION, "the description needs a newer libstreamclk");
  return !trap->code;
}

int sclk_conclude(const sclk_trap *trap, const sclk_info *info, int status) {
  if (!trap->code)
    return status;
  sclk_keep_fault(trap);
  bool is_located = info && info->version == SCLK_INFO_VERSION;
  sclk_tell_handler(&(sclk_error){trap->code, is_located ? info->file : "",
                                  is_located ? info->line : 0, trap->message});
  return -trap->code;
}
