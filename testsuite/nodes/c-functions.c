/* C functions that join a network by their rates: frames, state, sources and sinks. */
/* { dg-do run } */
/* { dg-plugin-args "report" } */
/* { dg-variants "-O0" "-O2 -fopenmp" } */

#include "aux/expect.h"

#include <pthread.h>

#define FRAME 4
enum {
  CODE = 1
};

struct codec {
  int frames;
  pthread_t caller;
};

#pragma streamclk stream reads(pcm : FRAME) writes(bits : CODE + 1)
void encode(struct codec *state, const short *pcm, unsigned char *bits);

// clang-format off
sclk_node void sender(struct codec *c, sclk_stream short x, sclk_out unsigned char y) { /* { dg-note {x on \(1\), y on \(0002\)} } */
  encode(c, x, y);
}
// clang-format on

void encode(struct codec *state, const short *pcm, unsigned char *bits) {
  EXPECT(pthread_equal(pthread_self(), state->caller));
  bits[0] = (unsigned char)state->frames++;
  bits[1] = (unsigned char)(pcm[0] + pcm[1] + pcm[2] + pcm[3]);
}

#pragma streamclk stream writes(frame : 3)
static int count_up(int *next, int *frame) {
  for (int i = 0; i < 3; i++)
    frame[i] = (*next)++;
  return 0;
}

#pragma streamclk stream reads(pair : 2)
static void add_up(long *sum, const int *pair) {
  *sum += pair[0] + pair[1];
}

#pragma streamclk stream reads(a : 2, b : 3) writes(sum : 1, difference : 1) threadsafe
static void combine(int *a, const int *b, int *sum, int *difference) {
  *sum = a[0] + a[1] + b[2];
  *difference = a[0] - b[0];
  a[0] = a[1] = -1;
}

sclk_node void source(int *next, sclk_out int y) {
  int counted;
  count_up(next, counted);
  y = 2 * counted;
}

sclk_node void mix(int *next, sclk_stream int x, sclk_out int y) {
  int counted;
  count_up(next, counted);
  y = x + sclk_buffer(counted);
}

sclk_node void sink(long *sum, sclk_stream int x) {
  add_up(sum, x * x);
}

sclk_node void join(sclk_stream int x, sclk_stream int y, sclk_out int s, sclk_out int d,
                    sclk_out int unchanged) {
  combine(x, y, s, d);
  unchanged = x;
}

sclk_node void busy(struct codec *c, sclk_stream int x, sclk_out int y) {
  int coded;
  encode(c, x % 3, coded);
  y = coded + 1;
}

sclk_kernel void ends(sclk_stream int w[3000], sclk_out int y) {
  y = w[0] + w[2999];
}

sclk_node void blocks(int *next, sclk_stream int x, sclk_out int y) {
  int counted;
  count_up(next, counted);
  ends(sclk_window(x + sclk_buffer(counted), 3000, 3000), y);
}

sclk_node void late(int *next, sclk_stream int x, sclk_stream int other, sclk_out int y) {
  int counted;
  count_up(next, counted);
  y = sclk_buffer(x + sclk_buffer(counted)) + other;
}

sclk_node void gated(int *next, sclk_stream _Bool open, sclk_out int y) {
  int counted;
  count_up(next, counted);
  y = sclk_when(sclk_buffer(counted), open);
}

static int many[40000], results[20000];

static void a_source_is_called_only_for_what_an_output_needs(void) {
  int next = 0;
  sclk_stream int y[];
  blocks(&next, sclk_view(many, 8999), y);
  EXPECT_STREAM(int, y, 2999, 8999);
  EXPECT(next == 6000);

  static sclk_state(blocks) s;
  sclk_reset(blocks, &s);
  sclk_port(int) out = {results, 100};
  next = 0;
  for (int given = 7; given < 9000; given += 7) {
    sclk_port(int) x = {many, 7};
    EXPECT(sclk_run(blocks, &s, &next, &x, &out) == SCLK_NEED_INPUT && x.count == 0);
    EXPECT(next == given / 3000 * 3000);
  }

  static sclk_state(late) t;
  sclk_reset(late, &t);
  sclk_port(int) x = {many, 40000}, other = {many, 5};
  next = 0;
  EXPECT(sclk_run(late, &t, &next, &x, &other, &out) == SCLK_NEED_INPUT && next == 6);
  EXPECT(sclk_flush(late, &t, &next, &x, &other, &out) == SCLK_DONE && next == 6);

  _Bool open[50] = {[4] = 1};
  next = 0;
  gated(&next, open, y);
  EXPECT_STREAM(int, y, 4);
  EXPECT(next == 6);
}

int main(void) {
  a_source_is_called_only_for_what_an_output_needs();
  struct codec c = {0, pthread_self()};
  short pcm[11] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  sclk_stream unsigned char bits[];
  sender(&c, pcm, bits);
  EXPECT_STREAM(unsigned char, bits, 0, 10, 1, 26);
  unsigned char direct[2];
  encode(&c, pcm, direct);
  EXPECT(c.frames == 3 && direct[1] == 10);

  int next = 0, seven[7];
  source(&next, seven);
  EXPECT_TOKENS(seven, 0, 2, 4, 6, 8, 10, 12);
  EXPECT(next == 9);
  next = 0;
  mix(&next, many, seven);
  EXPECT(next == 9 && seven[6] == 6);
  next = 0;
  sclk_stream int a[], b[], same[];
  mix(&next, sclk_slice(many, 0, 5, 1), a);
  EXPECT(next == 6 && sclk_count(a) == 5);

  int x[7] = {1, 2, 3, 4, 5, 6, 7};
  long sum = 0;
  sink(&sum, x);
  EXPECT(sum == 91);
  join(x, x, a, b, same);
  EXPECT_STREAM(int, a, 6, 13);
  EXPECT_STREAM(int, b, 0, -1);
  EXPECT_STREAM(int, same, 1, 2, 3, 4, 5, 6, 7);

  c.frames = 0;
  busy(&c, many, results);
  EXPECT(c.frames == 10000 && results[19998] == 9999 % 256 + 1);
  return failures;
}
