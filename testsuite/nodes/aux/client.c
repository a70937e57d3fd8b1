/* Uses the nodes of library.c through their generated prototypes. */
#include "library.h"
#include "testsuite/nodes/aux/expect.h"

struct gain {
  int factor;
};

static sclk_node void loop(const struct gain *gain, sclk_stream int x, sclk_out int y) {
  int back, steps;
  echo(gain, y, back);
  ramp(2 * gain->factor, steps);
  y = x + back + steps;
}

static sclk_node void both(sclk_stream int x, sclk_out int sum, sclk_out int odd) {
  uint8_t pair[2] = {x, 1};
  int kept;
  split(pair, sum, kept);
  through(kept, odd);
}

#ifdef CYCLE
static sclk_node void cycle(sclk_out int y) {
  through(y, y);
}
#endif

static sclk_node void relay(int gain, sclk_stream int x, sclk_stream int y, sclk_out int z) {
  blend(gain, x + 1, y, z);
}

static int many[10000], results[10000];

static void an_input_that_runs_ahead_keeps_its_parameter(void) {
  static sclk_state(relay) s;
  sclk_reset(relay, &s);
  sclk_port(int) x = {many, 10000}, y = {many, 0}, z = {results, 10000};
  EXPECT(sclk_run(relay, &s, 2, &x, &y, &z) == SCLK_NEED_INPUT);
  long early = x.data - many, wrong = 0;
  y.count = 10000;
  EXPECT(sclk_run(relay, &s, 3, &x, &y, &z) == SCLK_NEED_INPUT && z.count == 0);
  for (int i = 0; i < 10000; i++)
    wrong += results[i] != (i < early ? 2 : 3);
  EXPECT(early > 0 && wrong == 0);
}

int main(void) {
  an_input_that_runs_ahead_keeps_its_parameter();
  struct gain ten = {10};
  int x[5] = {1, 2, 3, 4, 5}, y[5];
  echo(&ten, x, y);
  EXPECT_TOKENS(y, 10, 10, 10, 20, 30);
  sclk_stream int a[], b[];
  loop(&ten, x, a);
  EXPECT_STREAM(int, a, 11, 32, 153, 384, 1615);
  both(x, a, b);
  EXPECT_STREAM(int, a, 2, 4, 6);
  EXPECT_STREAM(int, b, 2, 4, 6);

  struct gain none = {0};
  for (int i = 0; i < 10000; i++)
    many[i] = i;
  static sclk_state(loop) s;
  sclk_reset(loop, &s);
  sclk_port(int) in = {many, 7000}, out = {results, 100};
  EXPECT(sclk_run(loop, &s, &none, &in, &out) == SCLK_NEED_ROOM);
  in.count += 3000;
  out.count += 9900;
  EXPECT(sclk_flush(loop, &s, &none, &in, &out) == SCLK_DONE);
  EXPECT(memcmp(many, results, sizeof many) == 0);

  sclk_state(ramp) counter;
  sclk_reset(ramp, &counter);
  sclk_port(int) five = {y, 5};
  EXPECT(sclk_run(ramp, &counter, 3, &five) == SCLK_NEED_ROOM);
  EXPECT_TOKENS(y, 0, 3, 6, 9, 12);
  return failures;
}
