/* The count for limit=, and the remarks and report notes on regions. */

#include "plugin/gcc.h"

#include "plugin/arguments.h"
#include "plugin/diagnostics.h"
#include "plugin/marks/outcome.h"

static long rebuilt_count;

bool outcome_wanted_in(tree function) {
  return !arguments.disable && opt_for_fn(function, optimize) &&
         !opt_for_fn(function, optimize_debug);
}

bool outcome_within_limit(location_t where) {
  if (arguments.limit < 0 || rebuilt_count < arguments.limit)
    return true;
  region_refusal refusal = {0, diagnostic_text("limit=%ld is reached", arguments.limit), nullptr};
  outcome_left(where, &refusal);
  return false;
}

void outcome_rebuilt(location_t where, const char *summary, const char *schedule) {
  rebuilt_count++;
  remark_optimized(where, diagnostic_text("rebuilt: %s", summary));
  if (!arguments.report)
    return;
  size_t length = schedule ? strlen(schedule) : 0;
  if (length > 0 && schedule[length - 1] == '\n')
    length--;
  diagnose_note(where, diagnostic_text("streamclk: rebuilt: %s%s%.*s", summary, length ? "\n" : "",
                                       (int)length, length ? schedule : ""));
}

location_t outcome_refusal_place(location_t where, const region_refusal *refusal) {
  location_t place = expansion_point_location_if_in_system_header((location_t)refusal->location);
  return place > BUILTINS_LOCATION && !in_system_header_at(place) ? place : where;
}

void outcome_left(location_t where, const region_refusal *refusal) {
  where = outcome_refusal_place(where, refusal);
  const char *text = diagnostic_text("left as written: %s", refusal->cause);
  if (refusal->remedy)
    text = diagnostic_text("%s; %s", text, refusal->remedy);
  remark_missed(where, text);
  if (arguments.report)
    diagnose_note(where, diagnostic_text("streamclk: %s", text));
}
