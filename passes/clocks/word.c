/* Builds words, brings them to their shortest form, reads and prints them. */
#include "passes/clocks/word.h"

#include <inttypes.h>
#include <limits.h>

static word_run run_before(const word_run *runs, int index) {
  return index > 0 ? runs[index - 1] : (word_run){0};
}

static int64_t run_length(const word_run *runs, int index) {
  return runs[index].end - run_before(runs, index).end;
}

word_builder word_begin(arena *memory) {
  return (word_builder){.memory = memory};
}

static void append_run(word_builder *builder, int64_t letter, int64_t count, bool may_join) {
  if (count == 0 || builder->too_large)
    return;
  word_run last = run_before(builder->runs.items, builder->runs.count);
  word_run run = {letter, count_add(last.end, count),
                  count_add(last.sum, count_mul(letter, count))};
  if (run.end > WORD_MAX_COUNT || run.sum > WORD_MAX_COUNT || builder->runs.count >= WORD_MAX_RUNS)
    builder->too_large = true;
  else if (may_join && builder->runs.count > 0 && last.letter == letter)
    list_last(builder->runs) = run;
  else
    list_push(builder->memory, builder->runs, run);
}

void word_append(word_builder *builder, int64_t letter, int64_t count) {
  append_run(builder, letter, count, true);
}

void word_append_repeated(word_builder *builder, const word_builder *part, int64_t times) {
  const word_run *runs = part->runs.items;
  if (times == 0 || (part->runs.count == 0 && !part->too_large))
    return;
  if (part->too_large || count_mul(part->runs.count - 1, times) > WORD_MAX_RUNS) {
    builder->too_large = true;
  } else if (part->runs.count == 1) {
    word_append(builder, runs[0].letter, count_mul(runs[0].end, times));
  } else {
    for (int64_t copy = 0; copy < times; copy++)
      for (int i = 0; i < part->runs.count; i++)
        word_append(builder, runs[i].letter, run_length(runs, i));
  }
}

int64_t word_built_length(const word_builder *builder) {
  return run_before(builder->runs.items, builder->runs.count).end;
}

/* The first run that ends after `instants`, which one does. */
static int run_after(const word_run *runs, int count, int64_t instants) {
  int low = 0;
  for (int high = count - 1; low < high;) {
    int middle = low + (high - low) / 2;
    if (runs[middle].end > instants)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

/* How many letters just before `end` equal those `shift` later. */
static int64_t matching_suffix(const word_builder *raw, int64_t end, int64_t shift) {
  if (end == 0)
    return 0;
  const word_run *runs = raw->runs.items;
  int early = run_after(runs, raw->runs.count, end - 1);
  int late = run_after(runs, raw->runs.count, end + shift - 1);
  int64_t at = end;
  while (at > 0 && runs[early].letter == runs[late].letter) {
    int64_t early_start = run_before(runs, early).end;
    int64_t late_start = run_before(runs, late).end - shift;
    at = count_max(early_start, late_start);
    early -= at == early_start;
    late -= at == late_start;
  }
  return end - at;
}

static int64_t shortest_period(const word_builder *raw, int64_t prefix_length) {
  const word_run *runs = raw->runs.items;
  int first = run_after(runs, raw->runs.count, prefix_length);
  int changes = raw->runs.count - 1 - first + (runs[first].letter != list_last(raw->runs).letter);
  if (changes == 0)
    return 1;

  /* The number of repeats divides both the length and the changes of letter round the period. */
  int64_t length = word_built_length(raw) - prefix_length;
  int64_t repeats = count_gcd(length, changes);
  for (int64_t factor = 2; repeats > 1; factor++) {
    for (; repeats % factor == 0; repeats /= factor) {
      int64_t shift = length / factor;
      if (matching_suffix(raw, prefix_length + length - shift, shift) >= length - shift)
        length = shift;
    }
  }
  return length;
}

/* Copies the letters from `start` to `end`, beginning a new run. */
static void copy_letters(word_builder *to, const word_builder *raw, int64_t start, int64_t end) {
  const word_run *runs = raw->runs.items;
  for (int i = run_after(runs, raw->runs.count, start); start < end; i++) {
    int64_t stop = count_min(runs[i].end, end);
    append_run(to, runs[i].letter, stop - start, false);
    start = stop;
  }
}

const word *word_finish(const word_builder *builder, int64_t prefix_length) {
  if (builder->too_large)
    return NULL;
  word *w = arena_new(builder->memory, word);
  w->period_length = shortest_period(builder, prefix_length);
  w->prefix_length = prefix_length - matching_suffix(builder, prefix_length, w->period_length);

  int64_t length = w->prefix_length + w->period_length;
  word_builder shortest = word_begin(builder->memory);
  shortest.runs.capacity = run_after(builder->runs.items, builder->runs.count, length - 1) + 2;
  shortest.runs.items = arena_array(builder->memory, word_run, shortest.runs.capacity);
  copy_letters(&shortest, builder, 0, w->prefix_length);
  w->prefix_runs = shortest.runs.count;
  copy_letters(&shortest, builder, w->prefix_length, length);
  if (shortest.too_large)
    return NULL;

  w->runs = shortest.runs.items;
  w->run_count = shortest.runs.count;
  w->prefix_weight = run_before(w->runs, w->prefix_runs).sum;
  w->period_weight = run_before(w->runs, w->run_count).sum - w->prefix_weight;
  list_each (run, shortest.runs)
    w->largest_letter = count_max(w->largest_letter, run->letter);
  return w;
}

const word *word_pulse(arena *memory, int64_t wait, int64_t letter, int64_t every) {
  word_builder builder = word_begin(memory);
  word_append(&builder, 0, wait);
  word_append(&builder, letter, 1);
  word_append(&builder, 0, every - 1);
  return word_finish(&builder, wait);
}

/* Takes whole periods off a position, and returns their number. */
static int64_t remove_periods(const word *w, int64_t *instants) {
  if (*instants < w->prefix_length + w->period_length)
    return 0;
  int64_t periods = (*instants - w->prefix_length) / w->period_length;
  *instants -= periods * w->period_length;
  return periods;
}

int64_t word_sum(const word *w, int64_t instants) {
  if (instants >= ENDLESS)
    return w->period_weight > 0 ? ENDLESS : w->prefix_weight;
  int64_t periods = remove_periods(w, &instants);
  const word_run *run = &w->runs[run_after(w->runs, w->run_count, instants)];
  int64_t within = run->sum - (run->end - instants) * run->letter;
  return count_add(within, count_mul(periods, w->period_weight));
}

int64_t word_date(const word *w, int64_t token) {
  if (token == 0)
    return 0;
  int64_t periods = 0;
  if (token > w->prefix_weight) {
    if (w->period_weight == 0 || token >= ENDLESS)
      return ENDLESS;
    periods = (token - w->prefix_weight - 1) / w->period_weight;
    token -= periods * w->period_weight;
  }
  int low = 0;
  for (int high = w->run_count - 1; low < high;) {
    int middle = low + (high - low) / 2;
    if (w->runs[middle].sum >= token)
      high = middle;
    else
      low = middle + 1;
  }
  const word_run *run = &w->runs[low];
  int64_t within = run->end - (run->sum - token) / run->letter;
  return count_add(within, count_mul(periods, w->period_length));
}

int64_t word_letters_within(const word *w, int64_t tokens) {
  int64_t date = tokens >= ENDLESS ? ENDLESS : word_date(w, tokens + 1);
  return date >= ENDLESS ? ENDLESS : date - 1;
}

ratio word_rate(const word *w) {
  return ratio_of(w->period_weight, w->period_length);
}

bool word_equal(const word *a, const word *b) {
  if (a == b)
    return true;
  if (a->run_count != b->run_count || a->prefix_runs != b->prefix_runs)
    return false;
  for (int i = 0; i < a->run_count; i++)
    if (a->runs[i].letter != b->runs[i].letter || a->runs[i].end != b->runs[i].end)
      return false;
  return true;
}

bool word_is_constant(const word *w, int64_t letter) {
  return w->run_count == 1 && w->runs[0].letter == letter;
}

static void enter_run(word_cursor *cursor, int run, int64_t left) {
  const word *w = cursor->w;
  cursor->run = run;
  cursor->letter = w->runs[run].letter;
  cursor->left = run == w->prefix_runs && w->period_length == 1 ? ENDLESS : left;
}

word_cursor word_cursor_at(const word *w, int64_t instants_before) {
  remove_periods(w, &instants_before);
  int run = run_after(w->runs, w->run_count, instants_before);
  word_cursor cursor = {.w = w};
  enter_run(&cursor, run, w->runs[run].end - instants_before);
  return cursor;
}

void word_cursor_skip(word_cursor *cursor, int64_t count) {
  if (cursor->left >= ENDLESS)
    return;
  cursor->left -= count;
  if (cursor->left == 0) {
    int next = cursor->run + 1 < cursor->w->run_count ? cursor->run + 1 : cursor->w->prefix_runs;
    enter_run(cursor, next, run_length(cursor->w->runs, next));
  }
}

enum {
  LONGEST_SPELLED_RUN = 8,
  BRIEF_RUNS = 16
};

/* Prints runs `first` to `end`, but no more than `most`. */
static void print_runs(text *out, const word *w, int first, int end, int most) {
  for (int i = first; i < end; i++) {
    if (i - first == most) {
      text_add(out, "...");
      return;
    }
    int64_t letter = w->runs[i].letter;
    int64_t length = run_length(w->runs, i);
    bool as_power = length > (letter > 9 ? 1 : LONGEST_SPELLED_RUN);
    for (int64_t copy = 0; copy < (as_power ? 1 : length); copy++)
      text_add(out, letter > 9 ? "{%" PRId64 "}" : "%" PRId64, letter);
    if (as_power)
      text_add(out, "^%" PRId64 "%s", length, i + 1 < end ? " " : "");
  }
}

static void print_at_most(text *out, const word *w, int runs) {
  print_runs(out, w, 0, w->prefix_runs, runs);
  text_add(out, "(");
  print_runs(out, w, w->prefix_runs, w->run_count, runs);
  text_add(out, ")");
}

void word_print(text *out, const word *w) {
  print_at_most(out, w, INT_MAX);
}

const char *word_brief(arena *memory, const word *w) {
  text out = text_create(memory);
  print_at_most(&out, w, BRIEF_RUNS);
  if (w->prefix_runs > BRIEF_RUNS || w->run_count - w->prefix_runs > BRIEF_RUNS)
    text_add(&out, " [%" PRId64 " tokens every %" PRId64 " instants]", w->period_weight,
             w->period_length);
  return out.bytes;
}
