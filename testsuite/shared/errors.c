/* Each misuse of a shared memstream is an error with a remedy. This needs no MPI. */
#include <streamclk/shared.h>

sclk_shared sclk_memstream int
    everywhere[4]; /* { dg-error "all processes must come to its declaration" } */
/* { dg-note "declare it at block scope" .-1 } */

struct holder {
  sclk_shared int member; /* { dg-error "'member' cannot be shared" } */
};

/* { dg-error "'x' is a stream, which cannot be declared shared" .+1 } */
sclk_kernel void copy(sclk_stream sclk_shared int x, sclk_out int r);

sclk_kernel void scratch(sclk_stream int x, sclk_out int r) {
  sclk_shared int mine; /* { dg-error "'mine' cannot be shared, as it belongs to 'scratch'" } */
  r = x;
}

sclk_node void pass(sclk_stream int x, sclk_out int y) {
  y = x;
}

void takes_shared(sclk_shared sclk_memstream int a[4]);
void takes_private(sclk_memstream int a[4]);
void takes_one(sclk_memstream int a);
void takes_pointer(int *p);
void takes_shared_pointer(sclk_shared int *p); /* { dg-error "is a shared pointer" } */

void declarations(double size) {
  static sclk_shared int kept[4];             /* { dg-error "all processes must come" } */
  sclk_shared sclk_stream int t[];            /* { dg-error "its size is not known" } */
  sclk_stream sclk_shared int u[];            /* { dg-error "cannot be declared shared" } */
  sclk_shared_by(size) int a[4];              /* { dg-error "block size that is not a count" } */
  sclk_shared_by(-1) int b[4];                /* { dg-error "block size that is not a count" } */
  sclk_shared int c[] = {1, 2};               /* { dg-error "its size is not known" } */
  sclk_shared _Atomic int d;                  /* { dg-error "cannot be _Atomic" } */
  sclk_shared sclk_shared_by(2) int e[4];     /* { dg-error "shared twice" } */
  sclk_strict sclk_relaxed sclk_shared int f; /* { dg-error "both strict and relaxed" } */
  sclk_strict int g;                          /* { dg-error "but is not shared" } */
  sclk_memstream int h[SCLK_ANY] =
      sclk_all_alloc(1, 4);                        /* { dg-error "only initialises a shared" } */
  sclk_shared int i[SCLK_ANY] = sclk_all_alloc(4); /* { dg-error "takes two integers" } */
}

void uses(void) {
  sclk_shared sclk_memstream int a[4];
  sclk_memstream int own[4];
  /* { dg-error "no memory" .+2 } { dg-note "nothing can point into another shared" .+2 }
     { dg-error "an address within" .+1 } */
  sclk_shared int *p = a;
  takes_private(a);    /* { dg-error "'a' is not shared, but its argument is" } */
  takes_one(a[1]);     /* { dg-error "'a' is not shared, but its argument is" } */
  takes_shared(own);   /* { dg-error "'a' is shared, but its argument is not" } */
  takes_pointer(a);    /* { dg-error "an address within the memstream 'a' is taken" } */
  pass(a, own);        /* { dg-error "a node runs on one process" } */
  sclk_owner(own, 0);  /* { dg-error "is not a shared memstream" } */
  sclk_owner(a, 0, 0); /* { dg-error "more indices than there are dimensions" } */
}

void bits(void) {
  sclk_shared struct { int low : 4; } s;
  s.low = 1; /* { dg-error "a bit-field of a shared element" } */
}

void jumps(int skips) {
  if (skips)
    goto end; /* { dg-error "this jump passes the declaration of 'x'" } */
  sclk_shared int x;
end:;
}
