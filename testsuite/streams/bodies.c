/* Bodies of many kinds give the plain form's bits when they are rebuilt, and are rebuilt. */
/* { dg-do run } */
/* { dg-options "-fopt-info-loop-optimized-missed" } */
#include <streamclk.h>

#include "testsuite/lib/bits.h"

#include <complex.h>
#include <math.h>

enum {
  N = 203
};

typedef struct {
  unsigned char red, green, blue;
} pixel;

typedef struct {
  double gain;
  int turns;
} settings;

static const short ramp[4] = {3, -1, 4, 1};

static sclk_kernel void escape(sclk_stream float c, sclk_out int turns) {
  float z = 0;
  for (turns = 0; turns < 50 && fabsf(z) < 2; turns++)
    z = z * z + c * 2;
}

static sclk_kernel void median(sclk_stream float x, sclk_out float r) {
  float v[5];
  for (int k = 0; k < 5; k++) {
    int place = k;
    for (; place > 0 && v[place - 1] > sclk_at(x, k - 2); place--)
      v[place] = v[place - 1];
    v[place] = sclk_at(x, k - 2);
  }
  r = v[2];
}

static sclk_kernel void choose(sclk_stream int i, sclk_stream int divisor, sclk_out int r) {
  switch (i & 3) {
  case 0:
    return;
  case 1:
    r = divisor ? i / divisor : ramp[i >> 2 & 3];
    break;
  default:
    for (int k = 0; k < 4; k++) {
      if (ramp[k] < i % 5)
        continue;
      r += ramp[k];
    }
  }
}

static sclk_kernel void brighten(const unsigned char *curve, sclk_stream pixel p,
                                 sclk_out pixel q) {
  q = p;
  q.green = curve[p.green];
}

static sclk_kernel void grey(sclk_stream pixel p, sclk_out short level, sclk_reduce int bright) {
  level = (short)((p.red + 2 * p.green + p.blue) / 4);
  bright += level > 100;
}

static sclk_kernel void iterate(settings s, _Bool negate, sclk_inout double x) {
  for (int turn = 0; turn < s.turns; turn++)
    for (int k = 0; k <= turn; k += 2)
      x = x * s.gain + k;
  x = negate ? -x : x;
}

static sclk_kernel void rotate(float complex by, sclk_stream float x, sclk_out float complex z) {
  z = by * x;
}

static sclk_kernel void widen(long double add, sclk_stream float complex z, sclk_out double r) {
  r = (double)(add + crealf(z) / cimagf(z));
}

static sclk_kernel void spread(sclk_stream double x, sclk_reduce double product,
                               sclk_accumulate(min) double least,
                               sclk_accumulate(-) float debt[2]) {
  product *= 1 + x / 64;
  least = x * sclk_random(1, 2);
  debt[1] = (float)x;
}

static float x[N], r[N];
static int whole[N], divisors[N], counts[N];
static double reals[N];
static pixel pixels[N];
static unsigned char curve[256];

static __attribute__((noipa)) void run(int n, settings s) {
  escape(sclk_view(x, n), sclk_view(counts, n));
  median(sclk_bounded(sclk_view(x, n), SCLK_EDGE), sclk_view(r, n));
  choose(sclk_view(whole, n), sclk_view(divisors, n), sclk_view(counts, n));
  print_hash("control", counts, sizeof counts);
  print_hash("median", r, sizeof r);

  sclk_stream pixel brighter[];
  short levels[N] = {0};
  int bright;
  brighten(curve, sclk_view(pixels, n), brighter);
  grey(brighter, sclk_view(levels, n), bright);
  print_hash("levels", levels, sizeof levels);

  sclk_stream float complex turned[];
  sclk_stream double wide[];
  double product, least = 0.5;
  float debt[2] = {-0.0F, 7};
  rotate(3 + 2 * I, sclk_view(x, n), turned);
  widen(0.1L, turned, wide);
  iterate(s, n % 2, wide);
  spread(wide, product, least, debt);
  sclk_copy(sclk_view(reals, n), wide);
  print_hash("reals", reals, sizeof reals);
  printf("%d %a %a %a %a\n", bright, product, least, debt[0], debt[1]);
}

int main(void) {
  fill_floats(x, N, 1);
  fill_ints(whole, N, 2);
  fill_ints(divisors, N, 3);
  fill_bytes(pixels, sizeof pixels, 4);
  fill_bytes(curve, sizeof curve, 5);
  for (int n = 0; n <= N; n += n < 2 ? 1 : 67)
    run(n, (settings){0.5, n % 7});
  return 0;
}

/* { dg-final { same-bits } } */
/* { dg-final { scan-compiler-not "left as written" } } */
/* { dg-final { scan-compiler "'brighten' and 'grey' fused into one loop; vectors" } } */
/* { dg-final { scan-compiler "'rotate', 'widen', 'iterate', 'spread' and 'sclk_copy' fused" } } */
