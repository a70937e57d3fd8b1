/* A network with a fork, a feedback loop and C functions, on whole streams and then in pieces,
   which never use threads. Prints whether more than one thread took part. */
#include "testsuite/lib/bits.h"
#include "testsuite/nodes/aux/expect.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>

typedef struct {
  pthread_t caller;
  _Atomic int elsewhere;
  int frames;
} observer;

#pragma streamclk stream reads(x : 64) writes(y : 64) threadsafe
static void reverse(observer *seen, const float *x, float *y) {
  seen->elsewhere |= !pthread_equal(pthread_self(), seen->caller);
  for (int i = 0; i < 64; i++)
    y[i] = x[63 - i] / 3;
  if (!seen->elsewhere)
    sched_yield();
}

#pragma streamclk stream reads(x : 2) writes(y : 2)
static void number(observer *seen, const float *x, float *y) {
  EXPECT(pthread_equal(pthread_self(), seen->caller));
  y[0] = x[0] + (float)(seen->frames++ % 7);
  y[1] = x[1];
}

static sclk_kernel void blur(sclk_stream float w[5], sclk_out float y) {
  for (int k = 0; k < 5; k++)
    y += w[k] / 5;
}

static sclk_node void network(observer *seen, sclk_stream float x, sclk_out float y) {
  float blurred, reversed, numbered;
  blur(sclk_window(sclk_delay(x, 4, 0), 5, 1), blurred);
  reverse(seen, blurred, reversed);
  number(seen, x, numbered);
  float low = 0.5f * sclk_fby(0, y);
  y = low + sclk_buffer(reversed) + sclk_buffer(numbered) + 0.1f * sclk_fby(0, low);
}

enum {
  COUNT = 1 << 19
};

static float samples[COUNT], threaded[COUNT], serial[COUNT];

int main(void) {
  fill_floats(samples, COUNT, 1);
  fesetround(FE_UPWARD);
  static observer seen;
  seen.caller = pthread_self();
  network(&seen, samples, threaded);
  puts(seen.elsewhere ? "shared" : "alone");

  static sclk_state(network) state;
  sclk_reset(network, &state);
  sclk_port(float) x = {samples, COUNT}, y = {serial, COUNT};
  seen.frames = 0;
  seen.elsewhere = 1;
  EXPECT(sclk_flush(network, &state, &seen, &x, &y) == SCLK_DONE);
  EXPECT(memcmp(threaded, serial, sizeof serial) == 0);
  return failures;
}
