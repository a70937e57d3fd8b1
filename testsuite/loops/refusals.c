/* A region that cannot be read gets a warning at the construct, with a remedy. */
/* { dg-plugin-args "force isa=none" } */
/* { dg-options "-fopt-info-loop-optimized-missed" } */

// clang-format off
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdlib.h>

#define MARKED_LOOP _Pragma("streamclk kernel") for (int i = 0; i < n; i++)

void external(int);
struct flags { unsigned low : 3, high : 5; };
typedef float four __attribute__((vector_size(16)));

static void logs(int i) {
  external(i); /* { dg-warning "call of 'external' may have side effects" } */
}

void accesses(int n, int *a, volatile int *port, _Atomic int *count, struct flags *f, four *v) {
  MARKED_LOOP
    a[i] = *port; /* { dg-warning "12: .*'volatile' access" } */
  /* { dg-note "work on a copy" .-1 } */
  MARKED_LOOP
    *count += a[i]; /* { dg-warning "atomic operation" } */
  MARKED_LOOP
    f[i].high = a[i]; /* { dg-warning "bit-field" } */
  MARKED_LOOP
    v[i] += v[i]; /* { dg-warning "vector types" } */
}

void calls(int n, double *a, void (*callback)(int)) {
  MARKED_LOOP
    logs(i);
  MARKED_LOOP
    callback(i); /* { dg-warning "call through a pointer" } */
  MARKED_LOOP
    __asm__("" : "+m"(a[i])); /* { dg-warning "'asm' statement" } */
  MARKED_LOOP
    a[i] = lgamma(a[i]); /* { dg-warning "call of 'lgamma'" } */
  MARKED_LOOP
    a[i] = log(a[i]) + errno; /* { dg-warning "'errno' is used" } */
  MARKED_LOOP {
    double scratch[i + 1]; /* { dg-warning "the shape of .scratch. changes" } */
    scratch[i / 2] = 1;
    a[i] = scratch[i / 3];
  }
}

void aborts(int n, int *a) {
  MARKED_LOOP
    for (int j = 0; j < n; j++)
      if (a[i * n + j]++ < 0)
        abort(); /* { dg-warning "call of 'abort' ends the loops early" } */
}

int returns(int n, int *a) {
  MARKED_LOOP
    for (int j = 0; j < n; j++)
      if (a[i * n + j]++ < 0) /* { dg-warning "leaves several loops" } */
        return i;
  return -1;
}

void leaves_the_loop_round_it(int n, int *a) {
  for (;; external(0)) {
    MARKED_LOOP
      if (a[i]++ < 0) /* { dg-warning "jump leaves it" } */
        return;
  }
}

void jumps_in(int n, int *a) {
  MARKED_LOOP {
    if (a[i] & 1)
      goto middle;
    do {
      a[i] /= 3; /* { dg-warning "enters a loop in its middle" } */
middle:
      a[i + 1] += a[i];
    } while (a[i] > 9);
  }
}

void sets_a_jump(int n, int *a, jmp_buf place) {
  setjmp(place);
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    external(a[i]); /* { dg-warning "may jump back to the function's 'setjmp'" } */
}

__attribute__((optimize("trapv"))) void traps(int n, int *a) {
  MARKED_LOOP
    a[i] += 1; /* { dg-warning "-ftrapv" } */
}

void inner_nests_are_tried(int n, float *a, float *b) {
#pragma streamclk kernel /* { dg-note "marked here" } */
  for (int t = 0; t < n; t++) {
    for (int i = 0; i < n; i++) /* { dg-optimized "rebuilt" } */
      a[i] += b[i];
    external(t); /* { dg-warning "call of 'external'" } */
    for (int i = 0; i < n; i++) /* { dg-optimized "rebuilt" } */
      b[i] -= a[i];
  }
}

void other_marks_only_remark(int n) {
#pragma scop
  for (int i = 0; i < n; i++)
    external(i); /* { dg-missed "left as written: the call of 'external'" } */
#pragma endscop
}

void required(int n) {
#pragma streamclk kernel require
  for (int i = 0; i < n; i++)
    external(i); /* { dg-error "call of 'external'" } */
}

static void split_by_gcc(int n, float *a, float *b) {
  if (n < 3)
    return;
#pragma streamclk kernel /* { dg-bogus "has no loop" } */
  for (int j = 0; j < n; j++) /* { dg-optimized "rebuilt" } */
    for (int i = 0; i < n; i++)
      a[i * n + j] += b[i * n + j] / b[i] + b[j];
}

void (*split_pointer)(int, float *, float *) = split_by_gcc;

void no_loop(int *a) {
#pragma streamclk kernel /* { dg-missed "has no loop" } */
  { a[0] = 1; }
}
