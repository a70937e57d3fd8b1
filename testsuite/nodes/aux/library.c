/* Nodes for callers in another file. */
#include <stdint.h>
#include <streamclk.h>

struct gain {
  int factor;
};

#ifndef DELAY
#define DELAY 2
#endif

sclk_node void echo(const struct gain *gain, sclk_stream int x, sclk_out int y) {
  y = gain->factor * sclk_delay(x, DELAY, 1);
}

sclk_node void split(sclk_stream uint8_t x[2], sclk_out int sum, sclk_out int odd) {
  sum = sclk_when(x[0] + x[1], "(10)");
  odd = sclk_when(x[0], x[0] % 2);
}

sclk_node void through(sclk_stream int x, sclk_out int y) {
  y = x + 1;
}

sclk_node void blend(int gain, sclk_stream int x, sclk_stream int y, sclk_out int z) {
  int scaled = gain * x;
  z = scaled + y;
}

sclk_node void ramp(int step, sclk_out int y) {
  y = sclk_fby(0, y + step);
}
