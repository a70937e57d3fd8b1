/* Compresses a word by folding each run of repeated neighbours into one item, pass after pass. */
#include "passes/nodes/patterns.h"

/* `copies` times a unit: some letters in `bits`, or else the items `first` onwards. */
typedef struct item {
  int64_t copies;
  int64_t length; /* of the unit */
  int64_t weight;
  uint64_t bits;
  const struct item *first;
  int count;
  uint64_t hash; /* of the unit */
} item;

typedef LIST(item) item_list;

/* The comparisons that one pass may spend, which bounds the length of the repeats that it seeks. */
#define PASS_BUDGET (INT64_C(1) << 23)

static bool same_items(const item *a, const item *b, int count) {
  for (int i = 0; i < count; i++)
    if (a[i].hash != b[i].hash || a[i].copies != b[i].copies || a[i].length != b[i].length ||
        a[i].bits != b[i].bits || a[i].count != b[i].count ||
        !same_items(a[i].first, b[i].first, a[i].count))
      return false;
  return true;
}

static item sequence_of(const item *first, int count, int64_t copies) {
  item joined = {.copies = copies, .first = first, .count = count};
  for (const item *part = first; part < first + count; part++) {
    joined.length += part->length * part->copies;
    joined.weight += part->weight * part->copies;
    joined.hash = (joined.hash + part->hash + (uint64_t)part->copies) * 0x9e3779b97f4a7c15U;
  }
  return joined;
}

static item_list fold_repeats(arena *memory, item_list items) {
  int64_t longest = count_max(PASS_BUDGET / count_max(items.count, 1), 8);
  item_list folded = {0};
  for (int at = 0; at < items.count;) {
    const item *here = &items.items[at];
    int left = items.count - at;
    int width = 1;
    while (width <= longest && 2 * width <= left && !same_items(here, here + width, width))
      width++;
    int covered = width;
    while (width <= longest && covered + width <= left && same_items(here, here + covered, width))
      covered += width;
    bool repeats = covered > width;
    list_push(memory, folded, repeats ? sequence_of(here, width, covered / width) : *here);
    at += repeats ? covered : 1;
  }
  return folded;
}

static item_list compress(arena *memory, const word *w, int first_run, int end_run) {
  item_list items = {0};
  for (int i = first_run; i < end_run; i++) {
    int64_t letter = w->runs[i].letter;
    int64_t copies = w->runs[i].end - (i > 0 ? w->runs[i - 1].end : 0);
    list_push(memory, items,
              (item){copies, 1, letter, (uint64_t)letter, NULL, 0, (uint64_t)letter});
  }
  for (int before = items.count + 1; items.count < before;) {
    before = items.count;
    items = fold_repeats(memory, items);
  }
  return items;
}

/* Appends a short item's letters to a unit of bits. */
static void pack(item *into, const item *part) {
  for (int64_t copy = 0; copy < part->copies; copy++) {
    for (int i = 0; i < part->count; i++)
      pack(into, &part->first[i]);
    if (part->count == 0) {
      into->bits |= part->bits << into->length;
      into->length += part->length;
      into->weight += part->weight;
    }
  }
}

static int64_t span_of(const item *part) {
  return count_mul(part->length, part->copies);
}

/* The children of a unit, with short neighbours packed together. */
static item_list packed_children(arena *memory, const item *unit) {
  item_list children = {0};
  for (int i = 0; i < unit->count;) {
    item leaf = {.copies = 1};
    while (i < unit->count && leaf.length + span_of(&unit->first[i]) <= PATTERN_MAX_BITS)
      pack(&leaf, &unit->first[i++]);
    list_push(memory, children, leaf.length > 0 ? leaf : unit->first[i++]);
  }
  return children;
}

static plan_pattern write_item(arena *memory, pattern_table *patterns, const item *part) {
  plan_pattern written = {.span = span_of(part), .length = part->length, .weight = part->weight};
  item_list children = packed_children(memory, part);
  if (children.count <= 1 && part->length <= PATTERN_MAX_BITS) {
    written.bits = (int64_t)(children.count ? children.items[0].bits : part->bits);
    return written;
  }
  written.first_child = patterns->count;
  written.child_count = children.count;
  for (int i = 0; i < children.count; i++)
    list_push(memory, *patterns, (plan_pattern){0});
  int64_t start = 0;
  int64_t ones = 0;
  for (int i = 0; i < children.count; i++) {
    plan_pattern child = write_item(memory, patterns, &children.items[i]);
    child.start = start;
    child.ones_before = ones;
    patterns->items[written.first_child + i] = child;
    start = count_add(start, child.span);
    ones = count_add(ones, count_mul(child.weight, children.items[i].copies));
  }
  return written;
}

int64_t patterns_add(arena *memory, pattern_table *patterns, const word *w) {
  item_list period = compress(memory, w, w->prefix_runs, w->run_count);
  item_list whole = compress(memory, w, 0, w->prefix_runs);
  list_push(memory, whole, sequence_of(period.items, period.count, ENDLESS));
  item root = {.copies = 1, .length = ENDLESS, .first = whole.items, .count = whole.count};
  plan_pattern written = write_item(memory, patterns, &root);
  list_push(memory, *patterns, written);
  return patterns->count - 1;
}
