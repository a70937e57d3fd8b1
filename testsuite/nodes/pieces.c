/* Running piece by piece: progress, statuses, flushing, checkpoints and changed parameters. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2" } */

#include "aux/expect.h"
#include "testsuite/lib/bits.h"

enum {
  COUNT = 20000
};

sclk_kernel void dot(const float *h, sclk_stream float w[64], sclk_out float y) {
  y = 0;
  for (int k = 0; k < 64; k++)
    y += h[k] * w[k];
}

sclk_node void decimate(const float *h, sclk_stream float x, sclk_out float y) {
  dot(h, sclk_window(x, 64, 4), y);
}

static float taps[64], samples[COUNT], wanted[COUNT], got[COUNT];
static sclk_state(decimate) state;

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

static void pieces_of_any_size_give_the_same_tokens(size_t piece, size_t room) {
  size_t outputs = (COUNT - 64) / 4 + 1;
  sclk_reset(decimate, &state);
  sclk_port(const float) x = {samples, 0};
  sclk_port(float) y = {got, 0};
  for (int status = SCLK_NEED_INPUT; status != SCLK_DONE;) {
    size_t left = samples + COUNT - x.data;
    if (status == SCLK_NEED_INPUT)
      x.count = least(piece, left);
    else
      y.count = room;
    status = x.count == left ? sclk_flush(decimate, &state, taps, &x, &y)
                             : sclk_run(decimate, &state, taps, &x, &y);
    EXPECT(status == SCLK_NEED_ROOM ? y.count == 0 : x.count == 0);
  }
  EXPECT(y.data == got + outputs && memcmp(got, wanted, outputs * sizeof(float)) == 0);
}

static void a_copy_of_the_state_is_a_checkpoint(void) {
  sclk_reset(decimate, &state);
  sclk_port(float) x = {samples, 1001};
  sclk_port(float) y = {got, COUNT};
  EXPECT(sclk_run(decimate, &state, taps, &x, &y) == SCLK_NEED_INPUT);
  sclk_state(decimate) *copy = malloc(sizeof *copy);
  *copy = state;
  memset(&state, 0xff, sizeof state);
  x.count = COUNT - 1001;
  EXPECT(sclk_run(decimate, copy, taps, &x, &y) == SCLK_NEED_INPUT);
  EXPECT(memcmp(got, wanted, (y.data - got) * sizeof(float)) == 0 && y.data - got > 4900);
  free(copy);
}

sclk_node void tuned(int gain, sclk_stream int x, sclk_out int scaled, sclk_out int filled,
                     sclk_out int mixed) {
  scaled = sclk_fby(0, gain * x);
  filled = sclk_merge("(10)", x, gain);
  int phase = sclk_fby(0, phase + gain);
  mixed = x + phase;
}

static void a_parameter_applies_to_what_is_not_yet_determined(void) {
  int in[4] = {1, 1, 1, 1}, out[3][16];
  sclk_state(tuned) s;
  sclk_reset(tuned, &s);
  sclk_port(int) x = {in, 2}, a = {out[0], 16}, b = {out[1], 16}, c = {out[2], 16};
  EXPECT(sclk_run(tuned, &s, 10, &x, &a, &b, &c) == SCLK_NEED_INPUT);
  EXPECT(a.count == 13 && b.count == 12 && c.count == 14);
  x.count = 2;
  EXPECT(sclk_flush(tuned, &s, 200, &x, &a, &b, &c) == SCLK_DONE);
  EXPECT_TOKENS(out[0], 0, 10, 10, 200, 200);
  EXPECT_TOKENS(out[1], 1, 10, 1, 10, 1, 200, 1, 200);
  EXPECT_TOKENS(out[2], 1, 11, 211, 411);
}

static void it_does_so_token_by_token_too(void) {
  int in[3] = {1, 1, 1}, out[3][16];
  sclk_state(tuned) s;
  sclk_reset(tuned, &s);
  sclk_port(int) a = {out[0], 16}, b = {out[1], 16}, c = {out[2], 16};
  for (int i = 0, gain = 10; i < 3; i++, gain *= 10) {
    sclk_port(int) x = {in + i, 1};
    EXPECT(sclk_run(tuned, &s, gain, &x, &a, &b, &c) == SCLK_NEED_INPUT && x.count == 0);
  }
  EXPECT_TOKENS(out[0], 0, 10, 100, 1000);
  EXPECT_TOKENS(out[1], 1, 10, 1, 100, 1, 1000);
  EXPECT_TOKENS(out[2], 1, 101, 1101);
}

static void an_output_that_is_just_full_needs_no_room(void) {
  int in[2] = {1, 1}, out[3][4];
  sclk_state(tuned) s;
  sclk_reset(tuned, &s);
  sclk_port(int) x = {in, 2}, a = {out[0], 3}, b = {out[1], 4}, c = {out[2], 1};
  EXPECT(sclk_run(tuned, &s, 1, &x, &a, &b, &c) == SCLK_NEED_ROOM);
  c.count = 1;
  EXPECT(sclk_run(tuned, &s, 1, &x, &a, &b, &c) == SCLK_NEED_INPUT);
  EXPECT(sclk_flush(tuned, &s, 1, &x, &a, &b, &c) == SCLK_DONE);
  EXPECT(sclk_flush(tuned, &s, 1, &x, &a, &b, &c) == SCLK_DONE);
  x.count = 1;
  EXPECT_FAULT(SCLK_ERROR_STATE, "ended with sclk_flush", sclk_run(tuned, &s, 1, &x, &a, &b, &c));
}

sclk_node void uneven(sclk_stream float x, sclk_stream float y, sclk_out float all,
                      sclk_out float sum) {
  all = 2 * x;
  sum = x + y;
}

static void a_short_input_holds_up_only_what_needs_it(void) {
  static sclk_state(uneven) s;
  sclk_reset(uneven, &s);
  sclk_port(const float) x = {samples, COUNT}, y = {samples, 5};
  sclk_port(float) all = {got, COUNT}, sum = {wanted, COUNT};
  EXPECT(sclk_run(uneven, &s, &x, &y, &all, &sum) == SCLK_NEED_INPUT && x.count > 0);
  EXPECT(sclk_flush(uneven, &s, &x, &y, &all, &sum) == SCLK_DONE);
  EXPECT(all.count == 0 && sum.count == COUNT - 5 && got[COUNT - 1] == 2 * samples[COUNT - 1]);
}

sclk_node void lopsided(int gain, sclk_stream int x, sclk_stream int y, sclk_out int sum) {
  int scaled = gain * x;
  sum = scaled + y;
}

static void an_input_that_runs_ahead_keeps_its_parameter(size_t piece) {
  static int ones[COUNT], zeros[COUNT], sums[COUNT];
  for (int i = 0; i < COUNT; i++)
    ones[i] = 1;
  static sclk_state(lopsided) s;
  sclk_reset(lopsided, &s);
  sclk_port(int) x = {ones, 0}, y = {zeros, 0}, sum = {sums, COUNT};
  while (x.count == 0) {
    x.count = piece;
    EXPECT(sclk_run(lopsided, &s, 2, &x, &y, &sum) == SCLK_NEED_INPUT);
  }
  long early = x.data - ones, wrong = 0;
  x.count = COUNT - early;
  y.count = COUNT;
  EXPECT(sclk_run(lopsided, &s, 3, &x, &y, &sum) == SCLK_NEED_INPUT && sum.count == 0);
  for (int i = 0; i < COUNT; i++)
    wrong += sums[i] != (i < early ? 2 : 3);
  EXPECT(early >= 1000 && wrong == 0);
}

sclk_node void counting(sclk_out int all, sclk_out int few) {
  all = sclk_fby(0, all + 1);
  few = sclk_when(all, "0101(0)");
}

static void a_source_always_needs_room(void) {
  int out[2][4];
  sclk_state(counting) s;
  sclk_reset(counting, &s);
  sclk_port(int) few = {out[1], 4};
  for (int round = 0; round < 3000; round++) {
    sclk_port(int) all = {out[0], 3};
    EXPECT(sclk_run(counting, &s, &all, &few) == SCLK_NEED_ROOM);
    EXPECT(all.count == 0 && out[0][2] == 3 * round + 2);
  }
  EXPECT(few.count == 2);
  EXPECT_TOKENS(out[1], 1, 3);
}

int main(void) {
  fill_floats(taps, 64, 1);
  fill_floats(samples, COUNT, 2);
  for (int i = 0; 4 * i + 64 <= COUNT; i++)
    for (int k = 0; k < 64; k++)
      wanted[i] += taps[k] * samples[4 * i + k];
  size_t sizes[] = {1, 3, 64, 4096, COUNT};
  for (size_t i = 0; i < LENGTH(sizes); i++)
    for (size_t j = 0; j < LENGTH(sizes); j++)
      pieces_of_any_size_give_the_same_tokens(sizes[i], sizes[j]);
  a_copy_of_the_state_is_a_checkpoint();
  a_parameter_applies_to_what_is_not_yet_determined();
  it_does_so_token_by_token_too();
  an_output_that_is_just_full_needs_no_room();
  a_short_input_holds_up_only_what_needs_it();
  an_input_that_runs_ahead_keeps_its_parameter(1);
  an_input_that_runs_ahead_keeps_its_parameter(COUNT);
  a_source_always_needs_room();
  return failures;
}
