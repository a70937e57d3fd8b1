/* Kernels, graphs and nodes with every kind of parameter, for callers that know only their names.
 */
#include <streamclk.h>

#include <stdint.h>

struct body {
  int16_t id;
  double at[2];
  struct {
    uint8_t red, green;
  } colour;
};

typedef union {
  float real;
  uint32_t bits;
} word;

sclk_kernel void saxpy(float a, sclk_stream float x, sclk_stream float y, sclk_out float r) {
  r = a * x + y;
}

sclk_kernel void total(sclk_stream float x, sclk_reduce float sum) {
  sum += x;
}

sclk_kernel void highest(sclk_stream int x, sclk_accumulate(max) int top) {
  top = x;
}

static int later(int a, int b) {
  return a * 0 + b;
}

sclk_kernel void last(sclk_stream int x, sclk_reduce int r) {
  r = later(r, x);
}

sclk_kernel void slope(sclk_stream float x, sclk_out float r) {
  r = sclk_at(x, 0, 1) - sclk_at(x, -1, 0);
}

sclk_kernel void ramp(sclk_out int r) {
  r = (int)(10 * sclk_index(0) + sclk_index(1));
}

sclk_kernel void noise(sclk_out double r) {
  r = sclk_random(7, 0);
}

sclk_kernel void positive(sclk_stream int x, sclk_mout int kept) {
  kept = x;
  if (x > 0)
    sclk_push(kept);
}

sclk_kernel void bump(sclk_inout int n) {
  n++;
}

sclk_kernel void weigh(const float w[3], sclk_stream float v[3], sclk_out float r) {
  r = w[0] * v[0] + w[1] * v[1] + w[2] * v[2];
}

sclk_kernel void pick(const int *table, sclk_stream int i, sclk_out int r) {
  r = table[i];
}

sclk_kernel void corner(int n, size_t m, const int table[n][m], sclk_out int r) {
  r = table[n - 1][m - 1];
}

/* With an edge on just one of its inputs, it has both a border and a margin. */
sclk_kernel void mix(sclk_stream float x, sclk_stream float y, sclk_inout float r) {
  r += sclk_at(x, -2, 1) + sclk_at(x, 1, -3) * sclk_at(y, 0, -1) + (float)sclk_index(0);
}

sclk_kernel void shift(struct body by, sclk_stream struct body b, sclk_out struct body r) {
  r.id = b.id + by.id;
  r.at[0] = b.at[0] + by.at[0];
  r.at[1] = b.at[1] + by.at[1];
  r.colour.red = b.colour.green;
  r.colour.green = b.colour.red;
}

sclk_kernel void bits_of(sclk_stream word w, sclk_out uint32_t r) {
  r = w.bits;
}

/* More values than registers, of every width. */
sclk_kernel void scalars(_Bool b, int8_t i8, uint8_t u8, int16_t i16, uint16_t u16, int32_t i32,
                         uint32_t u32, int64_t i64, uint64_t u64, float f, double d, long double l,
                         _Complex float c, sclk_out double r[13]) {
  r[0] = b, r[1] = i8, r[2] = u8, r[3] = i16, r[4] = u16, r[5] = i32, r[6] = u32;
  r[7] = (double)i64, r[8] = (double)u64, r[9] = f, r[10] = d, r[11] = (double)l;
  r[12] = __real__ c - __imag__ c;
}

sclk_block void mean(sclk_stream float x, sclk_export float middle,
                     sclk_accumulate(max) float top) {
  top = middle;
  middle = (x + sclk_at(x, 0, 1)) / 2;
}

sclk_block sclk_preds(mean) void weighted(float middle, const float w[2], sclk_export float r) {
  r = w[0] * middle + w[1];
}

sclk_graph(weighted) void smooth(const float w[2], sclk_stream float x, sclk_export float r,
                                 sclk_accumulate(max) float top);

static sclk_kernel void pair_sum(const float *h, sclk_stream float w[2], sclk_out float y) {
  y = h[0] * w[0] + h[1] * w[1];
}

sclk_node void halve(const float *h, sclk_stream float x, sclk_out float y) {
  pair_sum(h, sclk_window(x, 2, 2), y);
}

sclk_node void count(int step, sclk_out int n) {
  n = sclk_fby(0, n + step);
}

/* `twice` goes on after `b` has ended. */
sclk_node void both(sclk_stream int a, sclk_stream int b, sclk_out int sum, sclk_out int twice) {
  sum = a + b;
  twice = 2 * a;
}

sclk_node void add(sclk_stream int a, sclk_stream int b, sclk_out int sum) {
  sum = a + b;
}

sclk_node void odd(sclk_stream int x, sclk_out int y) {
  _Bool keep = x & 1;
  y = sclk_when(x, keep);
}
