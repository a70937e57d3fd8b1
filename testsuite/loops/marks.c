/* Each kind of mark makes one region of just the loops that it covers. */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-plugin-args "force isa=none" } */
/* { dg-variants "" "-g" "-std=gnu89" } */

// clang-format off
#define CLEAR(p) for (i = 0; i < n; i++) (p)[i] *= 2
#define KERNEL _Pragma("streamclk kernel")
#define SCOP(code) _Pragma("scop") code; _Pragma("endscop")

void loop(int n, float *a, float *b) {
  int i;
  CLEAR(b); /* { dg-bogus "rebuilt" } */
#pragma streamclk kernel
  for (i = 0; i < n; i++) /* { dg-optimized "rebuilt" } */
    a[i] += 1;
  CLEAR(b); /* { dg-bogus "rebuilt" } */
}

void block(int n, float *a, float *b) {
  int i;
#pragma streamclk kernel
  {
    CLEAR(a); /* { dg-optimized "rebuilt" } */
    CLEAR(b); /* { dg-bogus "rebuilt" } */
  }
  CLEAR(b); /* { dg-bogus "rebuilt" } */
}

void scop(int n, float *a, float *b) {
  int i;
#pragma scop
  CLEAR(a); /* { dg-optimized "rebuilt" } */
  CLEAR(b); /* { dg-bogus "rebuilt" } */
#pragma endscop
  CLEAR(b); /* { dg-bogus "rebuilt" } */
}

#pragma streamclk kernel
void function(int n, float *a) {
  int i;
  CLEAR(a); /* { dg-optimized "rebuilt" } */
}

__attribute__((streamclk_kernel)) void attribute(int n, float *a);
void attribute(int n, float *a) {
  int i;
  CLEAR(a); /* { dg-optimized "rebuilt" } */
}

void from_macros(int n, float *a, float *b) {
  int i;
  KERNEL CLEAR(a); /* { dg-optimized "rebuilt" } */
  SCOP(CLEAR(b)); /* { dg-optimized "rebuilt" } */
}

void after_a_label(int n, float *a) {
  int i = 0;
#pragma streamclk kernel
start:
  while (i < n) /* { dg-optimized "rebuilt" } */
    a[i++] += 1;
  if (a[0] < 0)
    a[0] = 0;
}

void inside_another_loop(int n, float *a, int (*more)(void)) {
  int i;
  while (more()) {
#pragma streamclk kernel
    CLEAR(a); /* { dg-optimized "rebuilt" } */
  }
}

void in_both_branches(int n, float *a, float *b) {
  int i;
#pragma streamclk kernel
  {
    if (a[0] > 0)
      CLEAR(a); /* { dg-optimized "rebuilt" } */
    else
      CLEAR(b); /* { dg-optimized "rebuilt" } */
  }
}

#pragma streamclk kernel
void partly_off(int n, float *a, float *b) {
  int i;
  CLEAR(a); /* { dg-optimized "rebuilt" } */
#pragma streamclk off
  CLEAR(b); /* { dg-bogus "rebuilt" } */
}

#pragma streamclk off
void wholly_off(int n, float *a) {
  int i;
#pragma streamclk kernel
  CLEAR(a); /* { dg-bogus "rebuilt" } */
}

static __inline__ __attribute__((always_inline)) void inlined(int n, float *a) {
  int i;
#pragma streamclk kernel
  CLEAR(a);
}

void inlines_twice(int n, float *a, float *b) {
  inlined(n, a);
  inlined(n, b);
}

__attribute__((noinline)) static void stage(int n, float *a) {
  int i;
  CLEAR(a);
}

#pragma streamclk kernel
void loops_in_callees(int n, float *a, float *b) {
  stage(n, a); /* { dg-optimized "rebuilt" } */
  stage(n, b); /* { dg-bogus "rebuilt" } */
}

/* { dg-final { scan-compiler-times "streamclk: rebuilt" 15 } } */
