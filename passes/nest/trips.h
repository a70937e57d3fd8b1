/* How many times a loop's test lets it go on. */
#ifndef PASSES_NEST_TRIPS_H
#define PASSES_NEST_TRIPS_H

#include "passes/nest/carried.h"
#include "passes/nest/lift.h"

/* `go_on` is the test in iteration `set->trip`. Returns an index that, unless it is negative, is
   the first iteration in which the test fails; or null after a refusal. What that assumes is
   added to `lift`, which stands outside the loop. */
ir_expr *trips_count(executor *run, const carried_set *set, ir_expr *go_on, lifter *lift);

#endif
