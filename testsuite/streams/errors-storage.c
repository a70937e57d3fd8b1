/* Misuses of memstreams and connectors. */
#include <streamclk.h>

// clang-format off
void take(float *p);
void fixed(sclk_memstream float a[3][2]);
void any(sclk_memstream float a[SCLK_ANY][SCLK_ANY]);
void pass(sclk_stream float t[]);
void ordinary(sclk_out float r);                /* { dg-error "is not a kernel" } */
sclk_memstream float *give(void);               /* { dg-error "cannot return a memstream" } */
sclk_memstream float global[4];
float *leak = &global[1];                       /* { dg-error "memstream 'global' is taken" } */

float *escapes(int n, sclk_memstream float given[n]) {
  sclk_memstream float as[13][32], sized[n], one;
  sclk_memstream float b[SCLK_ANY] = sclk_alloc(sizeof(float), 4);
  float *p = &(as[3][5]);                       /* { dg-error "memstream 'as' is taken" } */
  one = ***(&as + 5);                           /* { dg-error "memstream 'as' is taken" } */
  p = sized + 1;                                /* { dg-error "memstream 'sized' is taken" } */
  take(as[2]);                                  /* { dg-error "memstream 'as' is taken" } */
  take(&one);                                   /* { dg-error "memstream 'one' is taken" } */
  take(b);                                      /* { dg-error "memstream 'b' is taken" } */
  sclk_copy(b, sclk_view(&as[1][0], 4));        /* { dg-error "memstream 'as' is taken" } */
  *p = given[1] + b[2] + sized[0] + one;
  return &given[1];                             /* { dg-error "memstream 'given' is taken" } */
}

void connectors(float x[4]) {
  sclk_stream float t[], u[];
  sclk_stream int whole[];
  sclk_stream float sized[4];                   /* { dg-error "takes its shape from its producer" } */
  x[0] = t[1];                                  /* { dg-error "'t' cannot be indexed" } */
  take(u);                                      /* { dg-error "'u' is used as a value" } */
  pass(x);                                      /* { dg-error "its argument is not" } */
  pass(whole);                                  /* { dg-error "has elements of type 'float'" } */
}

void shapes(int n) {
  sclk_memstream float sized[n][2], wide[3][3], line[6];
  sclk_memstream float a[SCLK_ANY][SCLK_ANY] = sclk_alloc(sizeof(float), 3, 2);
  sclk_memstream float bare[SCLK_ANY];          /* { dg-error "but no memory" } */
  sclk_memstream float mixed[SCLK_ANY][3];      /* { dg-error "mixes SCLK_ANY" } */
  sclk_memstream float few[SCLK_ANY] = sclk_alloc(sizeof(float));     /* { dg-error "given 0 extents" } */
  sclk_memstream float wrong[SCLK_ANY] = sclk_alloc(sizeof(char), 1); /* { dg-error "size of an element" } */
  float plain[SCLK_ANY];                        /* { dg-error "not an extent of a memstream" } */
  take(sclk_alloc(sizeof(float), 1));           /* { dg-error "only initialises" } */
  fixed(sized);                                 /* { dg-error "one that is not constant" } */
  fixed(a);                                     /* { dg-error "one that is not constant" } */
  fixed(wide);                                  /* { dg-error "its argument has 3" } */
  any(line);                                    /* { dg-error "has 2 dimensions" } */
  sclk_reshape(wide, 1, 9);                     /* { dg-error "only a memstream of dynamic shape" } */
  sclk_reshape(a, 6);                           /* { dg-error "given 1 extents" } */
}

void jumps(int n) {
  if (n)
    goto inside;                                /* { dg-error "passes the declaration of 't'" } */
  sclk_stream float t[];
inside:
  switch (n) {
  case 0:;
    sclk_memstream float large[100000];
  case 1:                                       /* { dg-error "passes the declaration of 'large'" } */
    break;
  }
}
