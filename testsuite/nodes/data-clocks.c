/* Clocks that depend on data. */
/* { dg-do run } */
/* { dg-plugin-args "report" } */
/* { dg-variants "-O0" "-O2" } */

#include "aux/expect.h"

sclk_node void accumulate(sclk_stream int x, sclk_out int sum) {
  sum = x + sclk_fby(0, sum);
}

sclk_node void stutter(sclk_stream int k, sclk_out int o) {
  o = sclk_merge("(10)", k, sclk_buffer(k));
}

// clang-format off
sclk_node void split(sclk_stream int x, sclk_out int y, sclk_out int even) { /* { dg-note {y on \(1\), even on not 'odd'} } */
  _Bool odd = x % 2;
  int sum;
  accumulate(sclk_when(x, odd), sum);
  even = sclk_when(x, !odd);
  y = sclk_merge(odd, sum, -even);
}
// clang-format on

sclk_node void hold(sclk_stream _Bool take, sclk_stream int x, sclk_out int y) {
  y = sclk_merge(take, sclk_when(x, take), sclk_when(sclk_fby(0, y), !take));
}

sclk_node void large(int limit, sclk_stream int x, sclk_out int twice, sclk_out int clipped) {
  stutter(sclk_when(x, x > limit), twice);
  clipped = sclk_merge(x > limit, limit, sclk_when(x, !(x > limit)));
}

sclk_node void gate(_Bool open, sclk_stream int x, sclk_out int y) {
  y = sclk_merge(open, 10 * sclk_when(x, open), 0);
}

sclk_node void stuff(int factor, sclk_stream int x, sclk_out int y) {
  int phase = sclk_fby(0, phase + 1 >= factor ? 0 : phase + 1);
  y = sclk_merge(phase == 0, x, 0);
}

static void a_condition_that_no_input_feeds_does_not_run_ahead(size_t piece) {
  static int in[2000], out[9000];
  static sclk_state(stuff) s;
  sclk_reset(stuff, &s);
  sclk_port(int) y = {out, 9000};
  for (size_t done = 0; done < 2000; done += piece) {
    sclk_port(int) x = {in + done, piece};
    EXPECT(sclk_run(stuff, &s, done < 1000 ? 4 : 2, &x, &y) == SCLK_NEED_INPUT);
  }
  EXPECT(y.data - out == 6000);
  sclk_stream int all[];
  stuff(7, in, all);
  EXPECT(sclk_count(all) == 14000);
}

struct pair {
  int first, second;
};

sclk_node void fallback(const struct pair *table, sclk_stream struct pair x, sclk_out int y) {
  struct pair before = sclk_fby(0, x);
  _Bool missing = before.first < 0;
  y = sclk_merge(missing, table->first, sclk_when(before.second, !missing));
}

static void a_plain_value_is_computed_only_if_it_is_chosen(void) {
  struct pair x[2] = {{1, 2}, {-1, 3}}, table = {9, 9};
  sclk_stream int y[];
  fallback(NULL, sclk_view(x, 1), y);
  EXPECT_STREAM(int, y, 0, 2);
  fallback(&table, x, y);
  EXPECT_STREAM(int, y, 0, 2, 9);
}

int main(void) {
  a_condition_that_no_input_feeds_does_not_run_ahead(1);
  a_condition_that_no_input_feeds_does_not_run_ahead(100);
  a_plain_value_is_computed_only_if_it_is_chosen();
  int x[6] = {1, 2, 3, 4, 6, 7};
  sclk_stream int a[], b[];
  split(x, a, b);
  EXPECT_STREAM(int, a, 1, -2, 4, -4, -6, 11);
  EXPECT_STREAM(int, b, 2, 4, 6);

  _Bool take[6] = {0, 1, 0, 0, 1, 0};
  hold(take, x, a);
  EXPECT_STREAM(int, a, 0, 2, 2, 2, 6, 6);

  large(4, x, a, b);
  EXPECT_STREAM(int, a, 6, 6, 7, 7);
  EXPECT_STREAM(int, b, 1, 2, 3, 4, 4, 4);

  int gated[6];
  gate(1, x, gated);
  EXPECT_TOKENS(gated, 10, 20, 30, 40, 60, 70);
  return failures;
}
