/* The clock solver on known systems and on random ones, and the checker against it. */
#include "passes/clocks/check.h"
#include "testsuite/unit/aux/words.h"

enum {
  CLOCKS = 40,
  INSTANTS = 0
};

static clock_system constraints;
static clock_solution solution;

static void begin(int64_t burst) {
  constraints = (clock_system){.clock_count = CLOCKS, .instants = INSTANTS, .burst = burst};
}

static void on(int made, int source, const char *w) {
  list_push(memory, constraints.constraints, (clock_constraint){made, source, clock_of(w), 0});
}

static void flow(int from, int to) {
  list_push(memory, constraints.flows, (clock_flow){from, to, -1});
}

static int buffer(int written, int read) {
  int index = constraints.constraints.count;
  list_push(memory, constraints.constraints, (clock_constraint){written, read, NULL, 0});
  list_push(memory, constraints.flows, (clock_flow){written, read, index});
  return index;
}

static clock_verdict solve(void) {
  solution = clocks_solve(memory, &constraints);
  if (solution.verdict != CLOCKS_SOLVED)
    solution = clocks_explain(memory, &constraints);
  if (solution.verdict == CLOCKS_SOLVED)
    CHECK_INT(clocks_check(&constraints, &solution), -1);
  return solution.verdict;
}

static const char *solved(int clock) {
  return solve() == CLOCKS_SOLVED ? spelled(solution.clocks[clock]) : "none";
}

static const char *least_common(const char *p, const char *q, int64_t burst) {
  begin(burst);
  on(2, 1, p);
  on(2, 1, q);
  return solved(1);
}

static void equal_samplings_give_the_least_clock(void) {
  CHECK_STRING(least_common("(10)", "(01)", 64), "(2)");
  CHECK_STRING(least_common("(1100)", "(0011)", 64), "(4)");
  CHECK_STRING(least_common("(110)", "(101)", 64), "(12)");
  CHECK_STRING(least_common("(1)", "0(1)", 64), "none");
  CHECK_INT(solution.burst_needed, 0);
  CHECK_STRING(least_common("(10)", "(01)", 1), "none");
  CHECK_INT(solution.blamed, 1);
  CHECK_INT(solution.burst_needed, 2);
}

static void two_roots_interleave_as_their_ties_need(void) {
  begin(64);
  on(3, 1, "(010)");
  on(3, 2, "(100)");
  on(4, 1, "(101)");
  on(4, 2, "(011)");
  CHECK_STRING(solved(1), "(21)");

  begin(1);
  on(2, INSTANTS, "(10)");
  on(2, 1, "(10)");
  CHECK_STRING(solved(1), "(1)");
}

static void stutter_needs_one_cell(void) {
  begin(1);
  on(2, 1, "(10)");
  on(3, 1, "(01)");
  int held = buffer(2, 3);
  CHECK_STRING(solved(1), "(1)");
  CHECK_INT(solution.fits[held].size, 1);
}

static void counter(const char *first, const char *rest) {
  begin(64);
  on(2, 1, first);
  on(3, 1, rest);
  buffer(1, 3);
  flow(3, 1);
}

static void a_counter_needs_a_loose_buffer(void) {
  counter("1(0)", "0(1)");
  CHECK_STRING(solved(3), "0(1)");
  on(1, INSTANTS, "(2)");
  CHECK_INT(solve(), CLOCKS_CYCLE);
  CHECK_INT(solution.cycle.count, 2);
  counter("0(1)", "1(0)");
  CHECK_INT(solve(), CLOCKS_CONFLICT);
}

static void the_zigzag_is_delayed_by_three(void) {
  static const int order[9] = {0, 1, 3, 6, 4, 2, 5, 7, 8};
  begin(64);
  for (int i = 0; i < 9; i++) {
    on(10 + i, 1, arena_format(memory, "0^%d(1 0^8)", order[i]));
    on(20 + i, 2, arena_format(memory, "0^%d(1 0^8)", i));
    buffer(10 + i, 20 + i);
  }
  CHECK_STRING(solved(2), "000(1)");
}

static void picture_in_picture_is_solved(void) {
  begin(64);
  on(3, 1, "(10100100) on 0^3600(1) on (1^720 0^720 1^720 0^1440 1^720 0^1440 1^720)");
  on(4, 2, "(0^1152000 [0^1200 1^720]^480)");
  on(5, 2, "not (0^1152000 [0^1200 1^720]^480)");
  on(5, 6, "not (0^1152000 [0^1200 1^720]^480)");
  int held = buffer(3, 4);
  CHECK_STRING(solved(2), "0^9598(1)");
  CHECK_INT(solution.fits[held].size, 192240);
}

static const int rates[5][2] = {{1, 1}, {2, 3}, {2, 7}, {8, 7}, {5, 1}};

static void cd_to_dat_has_the_published_repetitions(void) {
  static const int repetitions[6] = {147, 147, 98, 28, 32, 160};
  begin(64);
  for (int i = 0; i < 5; i++) {
    on(10 + i, 1 + i, arena_format(memory, "(%d)", rates[i][0]));
    on(20 + i, 2 + i, arena_format(memory, "(%d)", rates[i][1]));
    buffer(10 + i, 20 + i);
  }
  CHECK_INT(solve(), CLOCKS_SOLVED);
  for (int i = 0; i < 6; i++)
    CHECK(ratio_equal(word_rate(solution.clocks[1 + i]), ratio_of(repetitions[i], 160)));
}

/* One firing an instant, always of the last stage that can fire, holds the fewest tokens. */
static void cd_to_dat_can_run_in_32_cells(void) {
  word_builder firings[6];
  int held[5] = {0};
  for (int i = 0; i < 6; i++)
    firings[i] = word_begin(memory);
  for (int instant = 0; instant < 147 + 147 + 98 + 28 + 32 + 160; instant++) {
    int fired = 5;
    while (fired > 0 && held[fired - 1] < rates[fired - 1][1])
      fired--;
    if (fired > 0)
      held[fired - 1] -= rates[fired - 1][1];
    if (fired < 5)
      held[fired] += rates[fired][0];
    for (int i = 0; i < 6; i++)
      word_append(&firings[i], i == fired, 1);
  }
  int64_t total_peak = 0;
  for (int i = 0; i < 5; i++) {
    const word *written =
        word_on(memory, word_finish(&firings[i], 0), word_pulse(memory, 0, rates[i][0], 1));
    const word *read =
        word_on(memory, word_finish(&firings[i + 1], 0), word_pulse(memory, 0, rates[i][1], 1));
    CHECK_INT(word_adapt(written, read).verdict, FIT_ADAPTABLE);
    total_peak += word_adapt(written, read).peak;
  }
  CHECK_INT(total_peak, 32);
}

static void ping_pong(const char *x, const char *y) {
  begin(1);
  on(3, 1, "(01)");
  on(4, 2, "(10)");
  on(5, 2, "(01)");
  on(6, 1, "00(10)");
  buffer(3, 4);
  buffer(5, 6);
  flow(4, 5);
  flow(6, 3);
  if (x)
    on(1, INSTANTS, x);
  if (y)
    on(2, INSTANTS, y);
}

static void ping_pong_needs_uneven_clocks(void) {
  ping_pong("(110)", "0(110)");
  CHECK_INT(solve(), CLOCKS_SOLVED);
  ping_pong(NULL, NULL);
  CHECK_INT(solve(), CLOCKS_SOLVED);
  ping_pong("(110)", NULL);
  CHECK_INT(solve(), CLOCKS_SOLVED);
  for (int delay = 0; delay < 5; delay++) {
    ping_pong("(1)", arena_format(memory, "0^%d(1)", delay));
    CHECK(solve() != CLOCKS_SOLVED);
  }
}

static void a_free_writer_keeps_up_with_a_pinned_reader(void) {
  begin(64);
  on(2, INSTANTS, "(3001000)");
  buffer(1, 2);
  CHECK_INT(solve(), CLOCKS_SOLVED);
}

static void no_clock_is_chosen_to_stop(void) {
  begin(64);
  on(2, 1, "1(0)");
  buffer(2, 1);
  CHECK_INT(solve(), CLOCKS_CONFLICT);
}

static void a_buffer_passes_on_that_a_word_stops(void) {
  begin(64);
  on(3, 2, "01(0)");
  buffer(1, 3);
  buffer(3, 4);
  CHECK_STRING(solved(1), "01(0)");
  CHECK_STRING(solved(4), "01(0)");
}

static void a_free_writer_runs_ahead_of_a_pinned_reader(void) {
  begin(1);
  on(2, INSTANTS, "(0^9 7 0^60)");
  buffer(1, 2);
  CHECK_INT(solve(), CLOCKS_SOLVED);
  on(3, INSTANTS, "7(0^9 1)");
  buffer(1, 3);
  CHECK_INT(solve(), CLOCKS_CONFLICT);
}

/* Every system here has the solution that it was made from. */
static void random_systems_with_a_solution_are_solved(void) {
  for (int trial = 0; trial < 1000; trial++) {
    begin(1000);
    const word *secret[CLOCKS];
    int count = 1;
    for (; count < 4; count++)
      do
        secret[count] = clock_of(random_word(1));
      while (secret[count]->period_weight == 0);
    for (; count < 14; count++) {
      const char *w = random_word(1);
      int source = 1 + random_below(count - 1);
      secret[count] = word_on(memory, secret[source], clock_of(w));
      if (secret[count]->period_weight == 0)
        count--;
      else
        on(count, source, w);
    }
    for (int a = 1; a < count; a++)
      for (int b = 1; b < count; b++) {
        if (a < b && word_equal(secret[a], secret[b]))
          on(a, b, "(1)");
        else if (a != b && word_adapt(secret[a], secret[b]).verdict == FIT_ADAPTABLE)
          list_push(memory, constraints.constraints, (clock_constraint){a, b, NULL, 0});
      }
    if (!CHECK_INT(solve(), CLOCKS_SOLVED))
      printf("  trial %d\n", trial);
  }
}

static void the_checker_agrees_with_the_algebra(void) {
  for (int trial = 0; trial < 20000; trial++) {
    const word *clocks[2] = {clock_of(random_word(2)), clock_of(random_word(2))};
    word_fit fit = word_adapt(clocks[0], clocks[1]);
    solution = (clock_solution){.clocks = clocks, .fits = &fit};
    begin(1);
    buffer(0, 1);
    CHECK_INT(clocks_check(&constraints, &solution) < 0, fit.verdict == FIT_ADAPTABLE);
    fit.size++;
    CHECK_INT(clocks_check(&constraints, &solution), 0);

    const char *w = random_word(1 + trial % 2);
    const word *right = word_on(memory, clocks[1], clock_of(w));
    clocks[0] = trial % 3 ? clocks[0] : right;
    begin(1);
    on(0, 1, w);
    if (!CHECK_INT(clocks_check(&constraints, &solution) < 0, word_equal(clocks[0], right)))
      printf("  %s = %s on %s\n", spelled(clocks[0]), spelled(clocks[1]), w);
  }
}

int main(void) {
  memory = arena_create();
  RUN(equal_samplings_give_the_least_clock);
  RUN(two_roots_interleave_as_their_ties_need);
  RUN(stutter_needs_one_cell);
  RUN(a_counter_needs_a_loose_buffer);
  RUN(the_zigzag_is_delayed_by_three);
  RUN(picture_in_picture_is_solved);
  RUN(cd_to_dat_has_the_published_repetitions);
  RUN(cd_to_dat_can_run_in_32_cells);
  RUN(ping_pong_needs_uneven_clocks);
  RUN(a_free_writer_keeps_up_with_a_pinned_reader);
  RUN(no_clock_is_chosen_to_stop);
  RUN(a_buffer_passes_on_that_a_word_stops);
  RUN(a_free_writer_runs_ahead_of_a_pinned_reader);
  RUN(random_systems_with_a_solution_are_solved);
  RUN(the_checker_agrees_with_the_algebra);
  arena_destroy(memory);
  return check_status();
}
