/* The independent check of clocks. Sums are linear between the ends of runs, so it visits only
   those instants, from the start to the point where everything repeats. */
#include "passes/clocks/check.h"

/* A reader of one word that only moves forward. */
typedef struct {
  const word *w;
  int run;
  int64_t instants; /* before the period that it is in, less the prefix */
  int64_t tokens;   /* in them */
} tape;

static int64_t smaller(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static int64_t larger(int64_t a, int64_t b) {
  return a > b ? a : b;
}

static int64_t common_divisor(int64_t a, int64_t b) {
  return b == 0 ? a : common_divisor(b, a % b);
}

/* Moves to the run that holds the instant after `instant`, and returns the tokens up to that. */
static int64_t seek(tape *t, int64_t instant) {
  const word *w = t->w;
  int64_t past = instant - t->instants - w->prefix_length;
  if (past >= w->period_length) {
    t->instants += past / w->period_length * w->period_length;
    t->tokens += past / w->period_length * w->period_weight;
    t->run = w->prefix_runs;
  }
  while (t->instants + w->runs[t->run].end <= instant)
    t->run++;
  const word_run *run = &w->runs[t->run];
  return t->tokens + run->sum - (t->instants + run->end - instant) * run->letter;
}

static int64_t letter_of(const tape *t) {
  return t->w->runs[t->run].letter;
}

/* The last instant of the run that the tape is in. */
static int64_t end_of_run(const tape *t) {
  bool forever = t->run >= t->w->prefix_runs && t->w->period_length == 1;
  return forever ? INT64_MAX : t->instants + t->w->runs[t->run].end;
}

/* Whether `made` is `source on w`. Once all three are past their prefixes, it is enough to go on
   until they are back in the same phases. */
static bool composition_holds(const word *made, const word *source, const word *w) {
  if (made == source && w->run_count == 1 && w->runs[0].letter == 1)
    return true;
  tape result = {.w = made};
  tape outer = {.w = source};
  tape inner = {.w = w};
  int64_t rounds = w->period_weight == 0 ? 1 : w->period_length;
  rounds /= common_divisor(rounds, source->period_weight);
  int64_t period = source->period_length;
  if (made->period_weight > 0 && __builtin_mul_overflow(period, rounds, &period))
    return false;
  if (made->period_weight > 0 && period % made->period_length != 0)
    return false;

  int64_t last = INT64_MAX;
  for (int64_t instant = 0;;) {
    int64_t taken = seek(&outer, instant);
    if (seek(&result, instant) != seek(&inner, taken))
      return false;
    if (instant >= last)
      return true;
    if (last == INT64_MAX && instant >= larger(made->prefix_length, source->prefix_length) &&
        (taken >= w->prefix_length || source->period_weight == 0)) {
      if (source->period_weight == 0 || w->period_weight == 0 || made->period_weight == 0)
        return made->period_weight == 0 && (source->period_weight == 0 || w->period_weight == 0);
      last = instant + period;
    }
    int64_t next = smaller(smaller(end_of_run(&result), end_of_run(&outer)), last);
    bool whole_periods = taken >= w->prefix_length && letter_of(&outer) % w->period_length == 0;
    if (letter_of(&outer) > 0 && !whole_periods)
      next = smaller(next, instant + larger((end_of_run(&inner) - taken) / letter_of(&outer), 1));
    instant = next;
  }
}

static bool buffer_holds(const word *written, const word *read, const word_fit *claim) {
  int64_t rounds =
      read->period_length / common_divisor(read->period_length, written->period_length);
  int64_t period;
  if (__builtin_mul_overflow(written->period_length, rounds, &period))
    return false;
  if (rounds * written->period_weight != period / read->period_length * read->period_weight)
    return false;

  tape in = {.w = written};
  tape out = {.w = read};
  int64_t last = larger(written->prefix_length, read->prefix_length) + period;
  int64_t size = 0;
  bool loose = true;
  for (int64_t instant = 0; instant < last;) {
    int64_t held = seek(&in, instant) - seek(&out, instant);
    int64_t next = smaller(smaller(end_of_run(&in), end_of_run(&out)), last);
    int64_t slope = letter_of(&in) - letter_of(&out);
    int64_t held_after = held + slope * (next - instant);
    if (held_after < 0)
      return false;
    size = larger(size, held_after);
    loose &= smaller(held, held_after - slope) >= letter_of(&out);
    instant = next;
  }
  return size == claim->size && loose == (claim->tight_instant == 0);
}

int clocks_check(const clock_system *system, const clock_solution *solution) {
  for (int i = 0; i < system->constraints.count; i++) {
    const clock_constraint *constraint = &system->constraints.items[i];
    const word *made = solution->clocks[constraint->made];
    const word *source = solution->clocks[constraint->source];
    if (constraint->w ? !composition_holds(made, source, constraint->w)
                      : !buffer_holds(made, source, &solution->fits[i]))
      return i;
  }
  return -1;
}
