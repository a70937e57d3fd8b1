/* Shapes and ranges that are wrong whatever happens at run time. */
#include <streamclk.h>

// clang-format off
sclk_kernel void add(sclk_stream float x, sclk_stream float y, sclk_out float r) { r = x + y; }
sclk_kernel void sum(sclk_stream float x, sclk_reduce float r) { r += x; }
sclk_kernel void first(sclk_stream float v[3], sclk_out float r) { r = v[0]; }
sclk_kernel void above(sclk_stream float x, sclk_out float r) { r = sclk_at(x, -1, 0); }
sclk_kernel void column(sclk_out size_t r) { r = sclk_index(1); }

void shapes(int n, float sized[n][5], float *p) {
  float a[4], b[5], m[4][4], thirds[3][1];
  size_t places[3];
  sclk_stream float t[], pairs[][2];
  add(a, b, t);                             /* { dg-error {'a' is \[4\], 'b' is \[5\]} } */
  add(a, a, m);                             /* { dg-error "shapes differ in the call of 'add'" } */
  add(m, sized, t);                         /* { dg-error {'sized' is \[\*\]\[5\]} } */
  add(a, sclk_slice(b, 0, 5, 2), t);        /* { dg-error {'b' is \[3\]} } */
  add(a, sclk_slice(b, 2, 6, 1), t);        /* { dg-error "a slice lies outside 'b'" } */
  add(a, sclk_slice(b, 0, 4, 0), t);        /* { dg-error "is not positive" } */
  add(t, sclk_view(p, -1), t);              /* { dg-error "negative extent" } */
  first(m, a);                              /* { dg-error "do not have the extent 3" } */
  first(pairs, a);                          /* { dg-error "another shape than the parameter" } */
  sum(m, thirds);                           /* { dg-error "does not divide" } */
  above(a, t);                              /* { dg-error "uses 2 dimensions, but 'a' has 1" } */
  column(places);                           /* { dg-error "uses 2 dimensions" } */
  sclk_copy(a, b);                          /* { dg-error "shapes differ in the call of 'sclk_copy'" } */
  sclk_domain(t, a, 1, 1, 5);               /* { dg-error "the range lies outside the source" } */
  sclk_group(pairs, a, SCLK_HALO, 1, 3);    /* { dg-error "another shape than the windows" } */
  sclk_replicate(b, a, 1, 2);               /* { dg-error {'the result' is \[8\]} } */
  sclk_take_skip(t, a, 1, 0, 1);            /* { dg-error "at least one element" } */
  sclk_interleave(t, a, b);                 /* { dg-error "shapes differ" } */
  sclk_scatter(m, places, a, SCLK_ADD);     /* { dg-error "shapes differ" } */
}

void too_large(void) {
  float a[6], m[2][3];
  add(sclk_view(m[0], 6), a, a);
  sclk_copy(sclk_view(a, 3, 3), m);         /* { dg-error "a view of 36 bytes, but 'a' has only 24" } */
}

void refill(sclk_stream float t[]);

void through_connectors(int n, float sized[n][5]) {
  float a[4], b[5], m[4][4], halves[2][1];
  sclk_stream float t[], u[], planes[], rows[], pairs[][2];
  add(a, a, t);
  add(t, b, u);                             /* { dg-error {'t' is \[4\], 'b' is \[5\]} } */
  sclk_group(pairs, t, SCLK_HALO, 1, 2);
  sclk_flatten(b, pairs);                   /* { dg-error {'the result' is \[4\], 'b' is \[5\]} } */
  above(t, u);                              /* { dg-error "uses 2 dimensions, but 't' has 1" } */
  sclk_domain(u, t, 2, 0, 1, 0, 1);         /* { dg-error "'t' has rank 1, not 2" } */
  first(sclk_soa(t), u);                    /* { dg-error "two dimensions or more, but 't' has one" } */
  above(m, planes);
  first(sclk_soa(planes), a);               /* A margin leaves three rows. */
  sclk_copy(m, planes);                     /* { dg-error {'the result' is \[3\]\[4\]} } */
  sclk_copy(rows, sized);
  add(rows, m, u);                          /* { dg-error {'rows' is \[\*\]\[5\]} } */
  for (int i = 0; i < n; i++)
    if (i > 2)
      sclk_copy(b, t);                      /* { dg-error "shapes differ" } */
  /* None of these is sure to fail. */
  for (int i = 0; i < n; i++) {
    if (i > 0)
      sclk_copy(b, t);
    sclk_copy(t, b);
  }
  add(a, a, t);
  refill(t);
  sclk_copy(b, t);
  sum(t, halves);
  add(a, a, t);
  add(b, sclk_view(b, n), t);
  sclk_copy(a, t);
  add(a, a, t);
again:
  sclk_copy(b, t);
  if (n--)
    goto again;
}
