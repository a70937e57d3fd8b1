/* What a kernel may not be or do, and the nearby things that it may. */
#include <streamclk.h>

#include <math.h>
#include <string.h>

// clang-format off
float counter, x4[4];
static const float table[2] = {1, 2};
float unknown(float);
float promised(float) __attribute__((const));
static float later(float v);
static void put(float *to, const float *from) { *to = *from; }
static void spoil(const float *p) { put((float *)p, p); }
sclk_kernel void copy(sclk_stream float x, sclk_out float r) { r = x; }
static float calls_kernel(float v) { copy(x4, x4); return v; }

sclk_kernel void allowed(const float *p, sclk_stream float x, sclk_out float r, sclk_out float v[2]) {
  static const int local_table[1] = {1};
  struct { const float *from; float sum; } state = {p, 0}, *s = &state;
  float scratch;
  int exponent;
  put(&scratch, p);
  put(v + 1, &x);
  s->sum = *s->from;
  memcpy(&r, &scratch, sizeof r);
  r += sqrtf(x) + frexpf(x, &exponent) + promised(x) + table[local_table[0]] + s->sum;
}

sclk_kernel void effects(float a, float *p, float (*f)(float), sclk_stream float x,
                         sclk_stream float v[2], sclk_out float r) {
  static int calls;
  float *alias = p + 1;
  r = counter;              /* { dg-error "uses the global 'counter'" } */
  calls++;                  /* { dg-error "uses the static 'calls'" } */
  p[1] = x;                 /* { dg-error "writes through a pointer" } */
  *alias = x;               /* { dg-error "writes through a pointer" } */
  x = 1;                    /* { dg-error "assigns to its input 'x'" } */
  a += 1;                   /* { dg-error "assigns to its input 'a'" } */
  v[1] = 1;                 /* { dg-error "assigns to an input" } */
  r = unknown(x);           /* { dg-error "calls 'unknown'" } */
  r = f(x);                 /* { dg-error "through a pointer" } */
  r = later(x);             /* { dg-error "uses the global 'counter', through 'later'" } */
  spoil(p);                 /* { dg-error "writes through a pointer.*through 'put'" } */
  copy(x4, x4);             /* { dg-error "a kernel may not call 'copy'" } */
}

sclk_kernel void nested(sclk_stream float x, sclk_out float r) {
  r = calls_kernel(x);      /* { dg-error "calls 'copy', which works on streams, through" } */
}

static float later(float v) { return v + counter; }

sclk_kernel void neighbours(int n, sclk_stream float x, sclk_out float r) {
  r = sclk_at(x, n);        /* { dg-error "not constant" } */
  r = sclk_at(x, 0, 1);     /* { dg-error "2 offsets here, and 1 before" } */
  r = sclk_at(r, 1);        /* { dg-error "sclk_stream parameter only" } */
  sclk_push(r);             /* { dg-error "takes an sclk_mout parameter" } */
}

sclk_kernel void open_loop(int n, sclk_stream float x, sclk_out float r) {
  for (int k = 0; k < n; k++)
    r = sclk_at(x, k);      /* { dg-error "not constant" } */
}

sclk_kernel void reductions(sclk_stream float x, sclk_reduce float a, sclk_reduce float b,
                            sclk_reduce float c, sclk_reduce float d, sclk_reduce int e,
                            sclk_reduce float f, sclk_out float r) {
  a = 2 * a + x;            /* { dg-error "this use of 'a' is not a reduction" } */
  b = x;                    /* { dg-error "this use of 'b' is not a reduction" } */
  c += x;
  r = c;                    /* { dg-error "this use of 'c' is not a reduction" } */
  d += x;
  d *= x;                   /* { dg-error "two different operations" } */
  e += x;                   /* { dg-error "this use of 'e' is not a reduction" } */
  f = x - f;                /* { dg-error "this use of 'f' is not a reduction" } */
}

sclk_kernel float valued(sclk_stream float x);                       /* { dg-error "cannot return a value" } */
sclk_kernel void no_streams(float a);                                /* { dg-error "no stream to run over" } */
sclk_kernel void whole(sclk_stream float x[], sclk_out float r);     /* { dg-error "one element at a time" } */
sclk_kernel void sized(int n, sclk_stream float x[n]);               /* { dg-error "no constant size" } */
sclk_kernel void two(sclk_stream sclk_out float x);                  /* { dg-error "more than one role" } */
sclk_kernel void bits(sclk_stream float x, sclk_accumulate(&) float r); /* { dg-error "'&' cannot combine" } */
sclk_kernel void changed(sclk_stream float x, sclk_out float r);
sclk_kernel void changed(sclk_stream float x, sclk_inout float r) { r += x; } /* { dg-error "other roles" } */
