/* Each operation walks its words piece by piece, where a piece ends with a run of either. */
#include "passes/clocks/algebra.h"

/* Appends the first `length` letters of `a on b`. */
static void append_composed(word_builder *out, const word *a, const word *b, int64_t length) {
  word_cursor outer = word_cursor_at(a, 0);
  word_cursor inner = word_cursor_at(b, 0);
  int64_t taken = 0;
  for (int64_t work = 0; length > 0 && !out->too_large; work++) {
    int64_t step = outer.letter;
    int64_t count = count_min(outer.left, length);
    int64_t letter = count_mul(step, inner.letter);
    if (step > inner.left) {
      bool whole_periods = taken >= b->prefix_length && step % b->period_length == 0;
      count = whole_periods ? count : 1;
      letter = word_sum(b, count_add(taken, step)) - word_sum(b, taken);
      taken = count_add(taken, count_mul(step, count));
      inner = word_cursor_at(b, taken);
    } else if (step > 0) {
      count = count_min(count, inner.left / step);
      taken = count_add(taken, step * count);
      word_cursor_skip(&inner, step * count);
    }
    word_append(out, letter, count);
    word_cursor_skip(&outer, count);
    length -= count;
    out->too_large |= work > WORD_MAX_WORK || taken >= ENDLESS;
  }
}

const word *word_on(arena *memory, const word *a, const word *b) {
  if (!a || !b)
    return NULL;
  if (word_is_constant(a, 1))
    return b;
  if (word_is_constant(b, 1))
    return a;
  int64_t prefix = a->prefix_length;
  int64_t period = 1;
  if (a->period_weight > 0) {
    prefix = count_max(prefix, word_date(a, b->prefix_length));
    int64_t rounds = b->period_length / count_gcd(a->period_weight, b->period_length);
    period = b->period_weight > 0 ? count_mul(a->period_length, rounds) : 1;
  }
  if (count_add(prefix, period) > WORD_MAX_COUNT)
    return NULL;
  word_builder out = word_begin(memory);
  append_composed(&out, a, b, prefix + period);
  return word_finish(&out, prefix);
}

/* `w` after `wait` zeros, with its letters flipped if asked. */
static const word *copy_of(arena *memory, const word *w, int64_t wait, bool flip) {
  if (!w)
    return NULL;
  word_builder out = word_begin(memory);
  word_append(&out, 0, wait);
  int64_t start = 0;
  for (const word_run *run = w->runs; run < w->runs + w->run_count; run++) {
    word_append(&out, flip ? 1 - run->letter : run->letter, run->end - start);
    start = run->end;
  }
  return word_finish(&out, count_add(wait, w->prefix_length));
}

const word *word_not(arena *memory, const word *w) {
  return copy_of(memory, w, 0, true);
}

const word *word_delayed(arena *memory, const word *w, int64_t instants) {
  return instants == 0 ? w : copy_of(memory, w, instants, false);
}

const word *word_regular(arena *memory, ratio rate) {
  int64_t base = rate.tokens / rate.per;
  int64_t extra = rate.tokens % rate.per;
  if (count_mul(extra, rate.per) >= ENDLESS || count_min(extra, rate.per - extra) > WORD_MAX_RUNS)
    return NULL;
  if (extra == 0)
    return word_pulse(memory, 0, base, 1);

  /* After i instants, ceil(i * extra / per) of the extra tokens have come. */
  word_builder out = word_begin(memory);
  for (int64_t done = 0, given = 0; done < rate.per && !out.too_large;) {
    int64_t plain = count_min(given * rate.per / extra, rate.per) - done;
    if (plain == 0) {
      int64_t raised = count_divide_up((done + 1) * extra - given * rate.per, rate.per - extra);
      word_append(&out, base + 1, raised);
      given += raised;
      done += raised;
    } else {
      word_append(&out, base, plain);
      done += plain;
    }
  }
  return word_finish(&out, 0);
}

/* The instants after which two words repeat together. */
static int64_t joint_horizon(const word *a, const word *b) {
  return count_add(count_max(a->prefix_length, b->prefix_length),
                   count_lcm(a->period_length, b->period_length));
}

/* A buffer as it is after `instants` instants. */
typedef struct {
  word_fit fit;
  int64_t instants;
  int64_t held;
} buffer_walk;

/* Of a value that changes by `slope` each instant, the first instant at which it is negative. */
static int64_t first_negative(int64_t at_first_instant, int64_t slope) {
  if (at_first_instant < 0)
    return 1;
  return slope < 0 ? at_first_instant / -slope + 2 : ENDLESS;
}

static void walk_piece(buffer_walk *walk, int64_t in, int64_t out, int64_t count) {
  int64_t slope = in - out;
  int64_t tight = first_negative(walk->held - out, slope);
  if (!walk->fit.tight_instant && tight <= count && tight < ENDLESS)
    walk->fit.tight_instant = walk->instants + tight;
  int64_t starved = first_negative(walk->held + slope, slope);
  if (starved <= count && starved < ENDLESS) {
    walk->fit.verdict = FIT_STARVES;
    walk->fit.starved_instant = walk->instants + starved;
    return;
  }
  int64_t first = walk->held + slope;
  walk->held =
      slope > 0 ? count_add(walk->held, count_mul(slope, count)) : first + slope * (count - 1);
  walk->instants = count_add(walk->instants, count);
  walk->fit.size = count_max(walk->fit.size, count_max(first, walk->held));
  walk->fit.peak = count_max(walk->fit.peak, count_max(first, walk->held) + out);
}

word_fit word_adapt(const word *written, const word *read) {
  if (!written || !read)
    return (word_fit){.verdict = FIT_TOO_LARGE};
  bool slower = ratio_less(word_rate(written), word_rate(read));
  bool faster = ratio_less(word_rate(read), word_rate(written));
  int64_t horizon = slower ? ENDLESS : joint_horizon(written, read);
  word_cursor in = word_cursor_at(written, 0);
  word_cursor out = word_cursor_at(read, 0);
  buffer_walk walk = {0};
  for (int64_t work = 0; walk.instants < horizon && work < WORD_MAX_WORK; work++) {
    int64_t count = count_min(count_min(in.left, out.left), horizon - walk.instants);
    walk_piece(&walk, in.letter, out.letter, count);
    if (walk.fit.verdict == FIT_STARVES)
      return walk.fit;
    word_cursor_skip(&in, count);
    word_cursor_skip(&out, count);
  }
  if (slower || faster)
    walk.fit.verdict = slower ? FIT_STARVES : FIT_OVERFLOWS;
  else if (walk.instants < horizon || horizon >= ENDLESS || walk.fit.peak >= ENDLESS)
    walk.fit.verdict = FIT_TOO_LARGE;
  return walk.fit;
}

int64_t word_first_difference(const word *a, const word *b) {
  word_cursor first = word_cursor_at(a, 0);
  word_cursor second = word_cursor_at(b, 0);
  int64_t horizon = joint_horizon(a, b);
  for (int64_t work = 0, instants = 0; instants < horizon && work < WORD_MAX_WORK; work++) {
    if (first.letter != second.letter)
      return instants + 1;
    int64_t count = count_min(first.left, second.left);
    word_cursor_skip(&first, count);
    word_cursor_skip(&second, count);
    instants = count_add(instants, count);
  }
  return 0;
}

int64_t word_least_delay(const word *written, const word *read) {
  int64_t tokens = read->prefix_weight;
  if (read->period_weight > 0)
    tokens = count_add(count_max(written->prefix_weight, read->prefix_weight),
                       count_lcm(written->period_weight, read->period_weight));
  int64_t horizon = word_date(read, tokens);
  int64_t delay = -ENDLESS;
  word_cursor reader = word_cursor_at(read, 0);
  int64_t taken = 0;
  for (int64_t work = 0, instant = 0; instant < horizon; work++) {
    int64_t count = count_min(reader.left, horizon - instant);
    if (reader.letter > 0) {
      /* While the last token of each instant stays in one run of the writer, the delay that it
         needs only rises or only falls. */
      int64_t date = word_date(written, count_add(taken, reader.letter));
      if (date >= ENDLESS || horizon >= ENDLESS || work > WORD_MAX_WORK / 4)
        return ENDLESS;
      int64_t run_end = count_add(date - 1, word_cursor_at(written, date - 1).left);
      count = count_min(count, (word_sum(written, run_end) - taken) / reader.letter);
      taken += count * reader.letter;
      delay = count_max(delay, date - (instant + 1));
      if (count > 1)
        delay = count_max(delay, word_date(written, taken) - (instant + count));
    }
    word_cursor_skip(&reader, count);
    instant += count;
  }
  return delay;
}
