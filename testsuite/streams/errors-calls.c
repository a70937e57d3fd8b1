/* Wrong arguments to kernels, views and operators. */
#include <streamclk.h>

// clang-format off
sclk_kernel void scale(float a, sclk_stream float x, sclk_out float r) { r = a * x; }
sclk_kernel void sum(sclk_stream float x, sclk_reduce float r) { r += x; }
sclk_kernel void first(sclk_stream float v[3], sclk_out float r) { r = v[0]; }
sclk_kernel void keep(sclk_stream float x, sclk_mout float r) { r = x; sclk_push(r); }
sclk_kernel void fill(sclk_out float r, sclk_out float s) { r = s = 0; }
struct pair { int a, b; } pair;
typedef float triple[3];

void kernels(float *p, float open[], int n, float changing[n++]) {
  float x[4], y[4], total;
  const float fixed[4] = {0};
  double wide[4];
  sclk_memstream triple rows[4];
  sclk_stream float t[], u[];
  scale(1, x);                /* { dg-error "3: .*takes 3 arguments, but is given 2" } */
  scale(1, p, y);             /* { dg-error "argument 2 .'x'. of 'scale' is a pointer" } */
  scale(1, open, y);          /* { dg-error "shape is not known" } */
  scale(1, x, 2.0F);          /* { dg-error "single value, not a stream" } */
  scale(1, wide, y);          /* { dg-error "holds 'double', where 'float' is needed" } */
  scale(pair, x, y);          /* { dg-error "incompatible type for argument 1" } */
  scale(1, x, fixed);         /* { dg-error "is const, but is written" } */
  scale(1, rows, t);          /* { dg-error "elements of 1 dimensions, where 0" } */
  first(t, y);                /* { dg-error "elements of 0 dimensions, where 1" } */
  sum(x, &total);             /* { dg-error "nowhere to hold the result" } */
  register float held;
  sum(x, held);               /* { dg-error "is the register variable 'held'" } */
  sum(x, t);                  /* { dg-error "cannot hold a reduction" } */
  keep(x, y);                 /* { dg-error "length is not known" } */
  fill(t, u);                 /* { dg-error "nothing gives the call" } */
  fill(y, y);                 /* { dg-error "'y' is written twice" } */
  fill(t, t);                 /* { dg-error "written twice" } */
  scale(1, x, sclk_bounded(y, SCLK_EDGE)); /* { dg-error "only for inputs" } */
  scale(1, x, sclk_slice(t, 0, 4, 1));     /* { dg-error "only part of a connector" } */
  void *address = scale;      /* { dg-error "has no address" } */
  (void)address, (void)changing;
}

void views(float *p, void *raw, int mode) {
  float x[4], m[4][4];
  sclk_stream float t[];
  sclk_copy(t, sclk_view(p));                /* { dg-error "too few arguments to sclk_view" } */
  sclk_copy(t, sclk_view(raw, 4));           /* { dg-error "needs a pointer to its elements" } */
  sclk_copy(t, sclk_view(p, 1.5));           /* { dg-error "needs an integer" } */
  sclk_copy(t, sclk_slice(m, 0, 1, 1));      /* { dg-error "its view lists 1" } */
  sclk_copy(t, sclk_slice(x, 0, 1, 1, 0, 1, 1)); /* { dg-error "lists 2 dimensions" } */
  sclk_copy(t, sclk_soa(x));                 /* { dg-error "two dimensions or more" } */
  sclk_copy(t, sclk_bounded(x, mode));       /* { dg-error "a constant mode" } */
  sclk_copy(t, sclk_bounded(x, SCLK_CONSTANT, 0.0F)); /* { dg-error "pointer to a 'float'" } */
  raw = sclk_view(p, 4);                     /* { dg-error "a view is not a value" } */
}

void operators(int rank) {
  float x[4];
  int offsets[4];
  sclk_stream float t[];
  sclk_domain(t, x, rank, 0, 1);             /* { dg-error "rank, as a constant" } */
  sclk_domain(t, x, 2, 0, 1, 0, 1);          /* { dg-error "has rank 1, not 2" } */
  sclk_domain(t, x, 1, 0, 1, 2);             /* { dg-error "too many arguments" } */
  sclk_group(t, x, SCLK_HALO, 1, 2);         /* { dg-error "elements of 0 dimensions, where 1" } */
  sclk_copy(offsets, x);                     /* { dg-error "holds 'int'" } */
  sclk_scatter(t, offsets, x, SCLK_ADD);     /* { dg-error "is a connector" } */
  sclk_scatter(x, x, x, SCLK_ADD);           /* { dg-error "offsets .* have type 'float'" } */
  sclk_gather(t, x, offsets, SCLK_ADD);      /* { dg-error "SCLK_FETCH or SCLK_INC" } */
  (void)sclk_dim(x, 1);                      /* { dg-error "no dimension 1" } */
  (void)sclk_index(0);                       /* { dg-error "outside a kernel" } */
}

sclk_kernel void both(sclk_stream float x, sclk_reduce float a, sclk_reduce float b) { a += x; b *= x; }

void results(int n, float x[n], float m[2][n], float *p, int places[n]) {
  volatile float seen;
  _Atomic float shared;
  float r;
  sum(x, seen);               /* { dg-error "is volatile, but a call may touch 'seen'" } */
  sum(x, shared);             /* { dg-error "nowhere to hold the result" } */
  sum(x, p);                  /* { dg-error "is a pointer, but the result goes to a variable" } */
  both(x, r, r);              /* { dg-error "'r' is written twice" } */
  fill(m[0], m[0]);           /* { dg-error "written twice" } */
  fill(m[1], m[1]);           /* { dg-error "written twice" } */
  fill(x, sclk_view(x, n));   /* { dg-error "'x' is written twice" } */
  fill(sclk_slice(x, 0, n, 2), sclk_slice(x, 0, n, 2)); /* { dg-error "'x' is written twice" } */
  sclk_gather(x, x, places, SCLK_INC);                  /* { dg-error "'x' is written twice" } */
  fill(m[0], m[1]);
  fill(sclk_slice(x, 0, n, 2), sclk_slice(x, 1, n, 2));
  fill(sclk_strided(p, n, 2), sclk_strided(p + 1, n, 2));
}
