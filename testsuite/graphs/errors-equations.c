/* Mistakes within one block. All those in a file are reported. */

#include <math.h>
#include <streamclk.h>

sclk_block void cycles(double x, sclk_export double y, sclk_out double r,
                       sclk_accumulate(+) double sum) {
  double a, b, c;
  a = y + x; /* { dg-error "form a cycle: a -> b -> y -> a" } */
  b = a * 2; /* { dg-note "b needs a here" } */
  y = b - 1; /* { dg-note "y needs b here" } */
  r = r + 1; /* { dg-error "cycle: r -> r" } { dg-note "declare it sclk_inout" } */
  sum += x;  /* { dg-error "cycle: sum -> sum" } { dg-note "contribution with '='" } */
  if (c > 0) /* { dg-error "cycle: the condition -> c -> the condition" } */
    c = 1;
  else
    c = x;
}

sclk_block void twice(double x, sclk_out double g[2], sclk_accumulate(max) double top) {
  double t = x; /* { dg-note "first defined here" } */
  t += 1;       /* { dg-error "'t' is defined twice" } */
  g[1] = t;     /* { dg-note "first stored here" } */
  if (x > 0)
    g[1] = 2; /* { dg-error {'g\[1\]' is stored twice on one path} } */
  for (int i = 0; i < 3; i++)
    top = i; /* { dg-error "'top' is contributed to twice" } { dg-note "an earlier turn" } */
}

sclk_block void branches(double x, sclk_export double y, /* { dg-note "it is needed here" } */
                         sclk_export double z,   /* { dg-error "no equation defines 'z'" } */
                         sclk_export int k[2]) { /* { dg-error {no equation defines 'k\[1\]'} } */
  double t;
  if (x < 0)
    y = 1;
  else if (x > 1) /* { dg-error "the export 'y' is not defined in every branch.* false" } */
    y = 2;        /* { dg-note "this branch defines it" } */
  if (x == 5)     /* { dg-error "'t' is not defined in every branch.* true" } */
    ;
  else
    t = 1;
  k[0] = t + 1; /* { dg-note "it is used here" } */
}

sclk_block void statements(double x, int n, const double *table, sclk_stream double u,
                           sclk_out double g[4], sclk_out double other) {
  double t[n];                /* { dg-error "the local 't' has no constant size" } */
  x = 1;                      /* { dg-error "'x' is an input" } */
  g[n] = 1;                   /* { dg-error "an equation cannot define this" } */
  g[4] = 1;                   /* { dg-error "this index is outside 'g'" } */
  g[0] = other++;             /* { dg-error "'other' is changed inside an expression" } */
  for (int i = 0; i < n; i++) /* { dg-error "the bounds of this loop are not constant" } */
    g[1] = table[i];
  for (int i = 0; i < 1; i++)
    if (u > 0)
      break;    /* { dg-error "whether this jump is taken is not constant" } */
  while (u > 0) /* { dg-error "this statement is not an equation" } */
    g[2] = 0;
  return; /* { dg-error "this statement is not an equation" } */
}

sclk_block void running(double x, sclk_out double p[3]) {
  double s = 0;
  for (int i = 0; i < 3; i++) {
    s += x;
    p[i] = s; /* { dg-warning "'s' is the whole sum here, not the sum so far" } */
  }
}

sclk_block void reads_output(sclk_out double f, sclk_out double g) {
  g = f + 1; /* { dg-error "no equation defines 'f'" } { dg-note "export the value" } */
}

sclk_block void
roles(sclk_reduce double r,            /* { dg-error "'r' has a role that equations cannot" } */
      sclk_export sclk_out double e) { /* { dg-error "more than one role" } */
}

sclk_block void endless(sclk_out int r) { /* { dg-error "take more than 100000 turns" } */
  for (int i = 0; i >= 0; i += 0)
    ;
}

/* ---- Calls */

sclk_block void half(sclk_stream double u, sclk_export double h) {
  h = sclk_at(u, 1) / 2; /* { dg-note "they are read here" } { dg-note "the call does so here" } */
}

sclk_block void count(const int w[3], sclk_accumulate(+) int n) {
  n = w[2];
}

sclk_block sclk_preds(half) void follower(double h, sclk_out double r) {
  r = h;
}

sclk_kernel void kernel(sclk_stream double x, sclk_out double r);

sclk_block void arguments(sclk_stream double u, sclk_out double r, sclk_accumulate(max) int n) {
  double a, b;
  float f;
  int w[2] = {1, 2};
  half(u + 1, a); /* { dg-error "neighbours are read of 'u', which is not a whole input" } */
  half(u, b);     /* { dg-note "first defined here" } */
  half(u, b);     /* { dg-error "'b' is defined twice" } */
  half(u, f);  /* { dg-error "argument for 'sclk_export double h' of 'half' is not something" } */
  count(w, n); /* { dg-error "is too short" } { dg-error "has another role" } */
}

sclk_block void callees(sclk_stream double u, sclk_out double r) {
  half(u);        /* { dg-error "'half' takes 2 arguments, but is given 1" } */
  follower(u, r); /* { dg-error "'follower' has predecessors" } */
  kernel(u, r);   /* { dg-error "'kernel' is a kernel, or a graph whose blocks are not in" } */
  callees(u, r);  /* { dg-error "'callees' calls itself" } */
}

void outside(double u[4], double r[4]) {
  half(u, r); /* { dg-error "the block 'half' is called outside a block" } */
}

/* ---- Effects */

double mutable;

static double clears(double *items) {
  return items[0] = 0;
}

sclk_block void effects(double x, sclk_out double r[2]) {
  double t[1] = {x};
  r[0] = x * mutable; /* { dg-error "the graph 'affected' uses the global 'mutable'" } */
  r[1] = clears(t);   /* { dg-error "writes through a pointer .* has an equation already" } */
}

sclk_graph(effects) void affected(double x, sclk_out double r[2]);
