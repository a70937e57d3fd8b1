/* What fuses, what becomes of each connector, and why one is stored. */
/* { dg-plugin-args "report" } */
/* { dg-options "-fopt-info-loop-optimized" } */
#include <streamclk.h>

#include <math.h>

// clang-format off
sclk_kernel void scale(float a, sclk_stream float x, sclk_out float r) { r = a * x; }
sclk_kernel void peak(sclk_stream float s, sclk_reduce float m) { m = m > s ? m : s; }
sclk_kernel void slow(sclk_stream float x, sclk_out float r) { r = sinf(x) + expf(x); }
sclk_kernel void down(sclk_stream float x, sclk_out float r) { r = sclk_at(x, -1, 0) * x + sclk_at(x, 1, 0); }
sclk_kernel void pair(sclk_stream float v[2], sclk_out float r) { r = v[0] - v[1]; }
sclk_kernel void look_up(const float *table, sclk_stream int i, sclk_out float r) { r = table[i]; }
sclk_kernel void taps(const float *h, sclk_stream float x, sclk_out float r) {
  r = 0;
  for (int k = 0; k < 40; k++)
    r += h[k] * sclk_at(x, k);
}
sclk_kernel void elsewhere(sclk_stream float x, sclk_out float r);
void unknown(void);
struct image { int n; float gain, *data; };
// clang-format on

float registers(int n, int m, float x[n][m]) {
  sclk_stream float first[];
  scale(2, x, first);
  sclk_stream float second[];
  float top = 0;
  scale((float)n, first, second);
  peak(second, top);
  return top;
}
/* { dg-final { scan-compiler "27:3: optimized: streamclk: rebuilt: 'scale', 'scale' and 'peak' fused into one loop; vectors" } } */
/* { dg-final { scan-compiler "'first' from 'scale' stays in registers" } } */
/* { dg-final { scan-compiler "'second' from 'scale' stays in registers" } } */

void loads_between(const struct image *in, const struct image *out) {
  for (int turn = 0; turn < in->n; turn++) {
    sclk_stream float loaded[];
    scale(in->gain, sclk_view(in->data, in->n), loaded);
    scale(out->gain, loaded, sclk_view(out->data, out->n));
  }
}
/* { dg-final { scan-compiler "'loaded' from 'scale' stays in registers" } } */

void stencils(int n, int m, float x[n][m], float y[n][m]) {
  sclk_stream float rows[], around[];
  slow(x, rows);
  down(sclk_bounded(rows, SCLK_MIRROR), y);
  unknown();
  slow(x, around);
  down(sclk_bounded(around, SCLK_PERIODIC), y);
}
/* { dg-final { scan-compiler "'rows' from 'slow' is kept in 3 rows of a tile" } } */
/* { dg-final { scan-compiler "'around' from 'slow' is stored, because 'around' is read from afar through sclk_at" } } */

void operators(int n, const float *h, float x[2 * n], float y[n]) {
  sclk_stream float filtered[], padded[], pairs[][2];
  taps(h, sclk_bounded(x, SCLK_EDGE), filtered);
  sclk_copy(padded, filtered);
  sclk_group(pairs, padded, SCLK_HALO, 1, 2);
  pair(pairs, y);
}
/* { dg-final { scan-compiler "'filtered' from 'taps' is computed where it is read" } } */
/* { dg-final { scan-compiler "'pairs' from 'sclk_group' is an index map" } } */

void transposed(int n, float *x, float y[n][n]) {
  scale(2, sclk_strided(x, n, 1, n, n), y);
}
/* { dg-final { scan-compiler "'scale' as one loop; order.*tiles" } } */

void stored(int n, const float *table, int i[n], float x[n], float y[n]) {
  sclk_stream float held[], sent[], found[];
  scale(2, x, held);
  unknown();
  scale(2, held, sent);
  elsewhere(sent, y);
  look_up(table, i, found);
  scale(2, found, y);
}
/* { dg-final { scan-compiler "'held' from 'scale' is stored, because it is read at or after another statement" } } */
/* { dg-final { scan-compiler "'sent' from 'scale' is stored, because 'elsewhere' runs apart, because its body is in another file" } } */
/* { dg-final { scan-compiler "'found' from 'look_up' is stored, because 'look_up' may read 'y'.*'restrict'" } } */

void same_shapes_each_turn(int n, float *x, float *y, float limits[n]) {
  sclk_stream float reused[];
  for (int turn = 0; turn < 100; turn++) {
    scale(2, sclk_slice(sclk_view(x, n + 1), 1, n + 1, 1), reused);
    scale(limits[turn], reused, sclk_view(y, n));
    unknown();
    float *old = x;
    x = y;
    y = old;
  }
}
/* { dg-final { scan-compiler "'reused' from 'scale' stays in registers" } } */

void other_shapes_each_turn(int n, float x[n], float y[n]) {
  sclk_stream float trusted[], doubted[];
  for (int end = 1; end < 100; end++) {
    scale(2, sclk_slice(x, 0, end, 1), trusted);
    scale(2, trusted, sclk_view(y, end));
  }
  for (int end = 1; end < 100; end++) {
    scale(2, sclk_slice(x, 0, end, 1), doubted);
    scale(2, doubted, sclk_view(y, end));
    unknown();
  }
}
/* { dg-final { scan-compiler "'trusted' from 'scale' stays in registers" } } */
/* { dg-final { scan-compiler "'doubted' from 'scale' is stored, because a later call that overwrites 'doubted' may fault" } } */

void planes(int n, int m, float x[2][n][m], float y[n][m]) {
  sclk_stream float both[];
  slow(x, both);
  pair(sclk_soa(both), y);
}
/* { dg-final { scan-compiler "'both' from 'slow' is computed where it is read" } } */
