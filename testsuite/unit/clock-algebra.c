/* The operations on clock words, against known values and against brute force. */
#include "testsuite/unit/aux/words.h"

enum {
  TRIALS = 1500,
  HORIZON = 400
};

static word_fit fit_of(const char *written, const char *read) {
  return word_adapt(clock_of(written), clock_of(read));
}

static void words_have_one_shortest_form(void) {
  CHECK_STRING(spelled(clock_of("1(01)")), "(10)");
  CHECK_STRING(spelled(clock_of("0(103103)")), "0(103)");
  CHECK_STRING(spelled(clock_of("111(11)")), "(1)");
  CHECK_STRING(spelled(clock_of("(0110 0110)")), "(0110)");
  CHECK_STRING(spelled(clock_of("0^9598(1)")), "0^9598(1)");
  CHECK_STRING(spelled(clock_of("(1^50 0^3 {160})")), "(1^50 000{160})");
}

static void on_gives_the_published_values(void) {
  CHECK_STRING(spelled(clock_of("(101) on 0(10)")), "(001)");
  CHECK_STRING(spelled(clock_of("(101) on (011)")), "(001100101)");
  CHECK_STRING(spelled(clock_of("(103) on 0(10)")), "(002)");
  CHECK_STRING(spelled(clock_of("(2) on (10)")), "(1)");
  CHECK_STRING(spelled(clock_of("(2) on (01)")), "(1)");
}

static void buffers_have_the_published_sizes(void) {
  word_fit fit = fit_of("(11001000)", "(00110001)");
  CHECK(fit.verdict == FIT_ADAPTABLE && fit.size == 2 && !fit.tight_instant);
  fit = fit_of("(3001000)", "(0010003)");
  CHECK(fit.verdict == FIT_ADAPTABLE && fit.size == 3 && !fit.tight_instant);
  fit = fit_of("(1)", "0(1)");
  CHECK(fit.verdict == FIT_ADAPTABLE && !fit.tight_instant);
  fit = fit_of("(2)", "1(2)");
  CHECK(fit.verdict == FIT_ADAPTABLE && fit.size == 1 && fit.peak == 3 && fit.tight_instant);
}

static void safe_batching_is_not_monotone(void) {
  CHECK(!fit_of("(1) on (001)", "(1) on 0(001)").tight_instant);
  CHECK(fit_of("(2) on (001)", "(2) on 0(001)").tight_instant);
  CHECK(!fit_of("(3) on (001)", "(3) on 0(001)").tight_instant);
}

static void picture_in_picture_has_the_published_delay(void) {
  const word *small =
      clock_of("(10100100) on 0^3600(1) on (1^720 0^720 1^720 0^1440 1^720 0^1440 1^720)");
  const word *shown = clock_of("(0^1152000 [0^1200 1^720]^480)");
  CHECK_INT(word_least_delay(small, shown), 9598);
  CHECK_INT(word_adapt(small, word_delayed(memory, shown, 9598)).size, 192240);
  CHECK_INT(word_adapt(small, word_delayed(memory, shown, 9597)).verdict, FIT_STARVES);
}

static void long_runs_cost_nothing(void) {
  CHECK_STRING(spelled(clock_of("(1 0^999999) on (1 0^999999)")), "(10^999999999999)");
  CHECK_INT(fit_of("(1^1000000000 0^1000000000)", "(0^1000000000 1^1000000000)").size, 1000000000);
  CHECK_INT(fit_of("1^1000000000000(0)", "(1)").starved_instant, 1000000000001);
}

static void sum_letters(const char *source, int64_t *sums, int count) {
  sums[0] = 0;
  for (int i = 1; i <= count; i++)
    sums[i] = sums[i - 1] + letter_at(source, i);
}

static void sums_dates_and_on_match_brute_force(void) {
  static int64_t outer[HORIZON + 1], inner[3 * HORIZON + 1];
  for (int trial = 0; trial < TRIALS; trial++) {
    const char *a = random_word(1 + trial % 3);
    const char *b = random_word(1 + trial / 3 % 3);
    sum_letters(a, outer, HORIZON);
    sum_letters(b, inner, 3 * HORIZON);
    const word *first = clock_of(a);
    const word *composed = word_on(memory, first, clock_of(b));
    bool agrees = word_equal(composed, clock_of(spelled(composed)));
    for (int i = 1; i <= HORIZON; i++) {
      agrees &= word_sum(first, i) == outer[i] && word_sum(composed, i) == inner[outer[i]];
      agrees &= outer[i] == outer[i - 1] || word_date(first, outer[i]) == i;
    }
    if (!CHECK(agrees))
      printf("  %s on %s\n", a, b);
  }
}

static word_fit brute_force_fit(const char *a, const char *b) {
  word_fit fit = {0};
  int64_t held = 0;
  for (int i = 1; i <= 20 * HORIZON; i++) {
    if (!fit.tight_instant && held < letter_at(b, i))
      fit.tight_instant = i;
    fit.peak = count_max(fit.peak, held + letter_at(a, i));
    held += letter_at(a, i) - letter_at(b, i);
    if (held < 0)
      return (word_fit){.verdict = FIT_STARVES, .starved_instant = i};
    if (held > fit.size && i > HORIZON)
      return (word_fit){.verdict = FIT_OVERFLOWS};
    fit.size = count_max(fit.size, held);
  }
  return fit;
}

static void adaptability_matches_brute_force(void) {
  int adaptable = 0;
  for (int trial = 0; trial < 2 * TRIALS; trial++) {
    const char *a = random_word(1 + trial % 3);
    const char *b = random_word(1 + trial % 3);
    word_fit got = fit_of(a, b);
    word_fit want = brute_force_fit(a, b);
    bool agrees = got.verdict == want.verdict && got.starved_instant == want.starved_instant;
    if (want.verdict == FIT_ADAPTABLE) {
      agrees &= got.size == want.size && got.peak == want.peak;
      agrees &= got.tight_instant == want.tight_instant;
      adaptable++;
    }
    if (!CHECK(agrees))
      printf("  %s <: %s\n", a, b);
  }
  CHECK(adaptable > 100);
}

static void the_least_delay_is_least(void) {
  enum {
    HEAD_START = 50
  };
  for (int found = 0; found < TRIALS / 3;) {
    const word *a = word_delayed(memory, clock_of(random_word(3)), HEAD_START);
    const word *b = clock_of(random_word(3));
    if (a->period_weight == 0 || !ratio_equal(word_rate(a), word_rate(b)))
      continue;
    found++;
    int64_t delay = word_least_delay(a, b);
    CHECK_INT(word_adapt(a, word_delayed(memory, b, delay)).verdict, FIT_ADAPTABLE);
    CHECK_INT(word_adapt(a, word_delayed(memory, b, delay - 1)).verdict, FIT_STARVES);
  }
}

static void regular_words_are_evenly_spaced(void) {
  for (int tokens = 1; tokens < 30; tokens++)
    for (int per = 1; per < 30; per++) {
      const word *w = word_regular(memory, ratio_of(tokens, per));
      for (int64_t i = 0; i <= per; i++)
        CHECK_INT(word_sum(w, i), count_divide_up(i * tokens, per));
    }
}

int main(void) {
  memory = arena_create();
  RUN(words_have_one_shortest_form);
  RUN(on_gives_the_published_values);
  RUN(buffers_have_the_published_sizes);
  RUN(safe_batching_is_not_monotone);
  RUN(picture_in_picture_has_the_published_delay);
  RUN(long_runs_cost_nothing);
  RUN(sums_dates_and_on_match_brute_force);
  RUN(adaptability_matches_brute_force);
  RUN(the_least_delay_is_least);
  RUN(regular_words_are_evenly_spaced);
  arena_destroy(memory);
  return check_status();
}
