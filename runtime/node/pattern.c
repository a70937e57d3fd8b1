/* Reads the binary words of a plan. */
#include "runtime/node/run.h"

const plan_pattern *sclk_node_period(const node_run *run, const plan_stage *s) {
  const plan_pattern *root = &patterns_of(run)[s->pattern];
  return &patterns_of(run)[root->first_child + root->child_count - 1];
}

/* The child that holds a letter of the unit. */
static const plan_pattern *child_at(const node_run *run, const plan_pattern *part, int64_t letter) {
  const plan_pattern *children = &patterns_of(run)[part->first_child];
  int64_t low = 0;
  for (int64_t high = part->child_count - 1; low < high;) {
    int64_t middle = (low + high + 1) / 2;
    if (children[middle].start <= letter)
      low = middle;
    else
      high = middle - 1;
  }
  return &children[low];
}

static int64_t within_unit(const plan_pattern *part, int64_t position) {
  return position < part->length ? position : position % part->length;
}

stretch sclk_node_stretch(const node_run *run, const plan_stage *s, int64_t position) {
  const plan_pattern *part = &patterns_of(run)[s->pattern];
  while (part->child_count > 0) {
    position = within_unit(part, position);
    part = child_at(run, part, position);
    position -= part->start;
  }
  return (stretch){part->bits, part->length, within_unit(part, position), part->span - position};
}

int64_t sclk_node_ones(const node_run *run, const plan_stage *s, int64_t letters) {
  if (letters >= PLAN_ENDLESS) {
    const plan_pattern *period = sclk_node_period(run, s);
    return period->weight > 0 ? PLAN_ENDLESS : period->ones_before;
  }
  int64_t ones = 0;
  for (const plan_pattern *part = &patterns_of(run)[s->pattern];;) {
    if (letters >= part->length) {
      ones += letters / part->length * part->weight;
      letters %= part->length;
    }
    if (part->child_count == 0)
      return ones + __builtin_popcountll((uint64_t)part->bits & ((UINT64_C(1) << letters) - 1));
    part = child_at(run, part, letters);
    letters -= part->start;
    ones += part->ones_before;
  }
}
