/* The examples of the Brook specification (v0.2), in its own spelling as far as C allows. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2" } */
#include "aux/expect.h"

#include <streamclk/brook.h>

typedef float mytype[3][2];
typedef char string[5];

void kernel foo(stream float s, reduce float max) {
  max = max > s ? max : s;
}

kernel void both(stream float a, out float b, out float c) {
  b = a + 1;
  c = a * 2;
}

kernel void bar(const float *gain, stream float b, out float d) {
  d = *gain * b;
}

kernel void twice(stream float a, mout float b) {
  b = a;
  push(b);
  push(b);
}

static size_t function(memstream float arg1[3][2], unsigned n, unsigned m,
                       memstream float arg2[n][m], memstream float arg3[SCLK_ANY][SCLK_ANY],
                       memstream float arg4[SCLK_ANY][SCLK_ANY]) {
  arg1[2][1] = arg2[n - 1][m - 1] = 7;
  reshape(arg4, 4, 10);
  return dim(arg3, 0) + dim(arg4, 0);
}

static void declarations(unsigned n, unsigned m) {
  memstream float val, a[4][5][9];
  memstream mytype c[304];
  memstream char *daytab[13];
  memstream char(*pointer)[13];
  memstream string stringtable[3];
  EXPECT(sclk_count(val) == 1 && sclk_count(a) == 4 * 5 * 9 && sclk_count(c) == 304);
  EXPECT(sclk_count(daytab) == 13 && sclk_count(pointer) == 1 && sclk_count(stringtable) == 3);

  memstream float as[3][2] = {{0}}, bs[n][m];
  memstream float cs[SCLK_ANY][SCLK_ANY] = alloc_memstream(sizeof(float), 8, 5);
  as[1][1] = 4.3F;
  float b = as[1][1];
  EXPECT(function(as, n, m, bs, bs, cs) == m + 10 && b == 4.3F);
  EXPECT(as[2][1] == 7 && bs[n - 1][m - 1] == 7 && dim(cs, 0) == 5 && dim(cs, 1) == 8);
  reshape(cs, 4, 10);
  EXPECT(dim(cs, 0) == 10);
}

static void consistency(void) {
  memstream float a[1024], c[1024], d[1024], max;
  stream float b[];
  float *gain = streamGlobalAlloc(sizeof(float));
  *gain = 3;
  for (int i = 0; i < 1024; i++)
    a[i] = (float)i;
  both(a, b, c);
  a[435] = 3.2F;
  float x = c[342];
  bar(gain, b, d);
  foo(b, max);
  EXPECT(x == 684 && d[435] == 1308 && max == 1024);
  twice(a, b);
  EXPECT(dim(b, 0) == 2048);
  streamGlobalFree(gain);
}

static void operators(void) {
  static memstream float image[100][100];
  memstream float s[4] = {1, 2, 3, 4}, line[40], bins[2] = {0, 0};
  memstream int offsets[4] = {0, 1, 1, 1};
  stream float t[], four[][4];
  const float zero = 0;
  image[5][1] = 6;
  streamDomain(t, image, 2, 5, 100, 1, 90);
  EXPECT(dim(t, 1) == 95 && dim(t, 0) == 89);
  EXPECT_STREAM(float, sclk_slice(t, 0, 1, 1, 0, 2, 1), 6, 0);
  streamGroup(four, s, STREAM_BOUNDS_PERIODIC, 1, 4);
  streamFlatten(t, four);
  EXPECT_STREAM(float, t, 1, 2, 3, 4);
  streamGroup(four, sclk_slice(s, 0, 3, 1), STREAM_GROUP_CLAMP, 1, 4, &zero);
  EXPECT_STREAM(float, four, 1, 2, 3, 0);
  streamStencil(four, s, STREAM_BOUNDS_HALO, 1, -1, 2);
  EXPECT_STREAM(float, four, 1, 2, 3, 4);
  streamGroupExt(four, s, 1, 0, STREAM_BOUNDS_PERIODIC, 3, STREAM_BOUNDS_PERIODIC);
  EXPECT_STREAM(float, four, 1, 2, 3, 4);
  streamStencilExt(four, s, 1, 0, STREAM_BOUNDS_PERIODIC, 3, STREAM_BOUNDS_PERIODIC);
  EXPECT_STREAM(float, four, 1, 2, 3, 4, 2, 3, 4, 1, 3, 4, 1, 2, 4, 1, 2, 3);
  for (int i = 0; i < 40; i++)
    line[i] = (float)i;
  streamStride(t, line, 1, 3, 16);
  EXPECT_STREAM(float, t, 0, 1, 2, 19, 20, 21, 38, 39);
  streamReplicate(t, s, 1, 3);
  EXPECT_STREAM(float, t, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4);
  streamRepeat(t, s, 1, 3);
  EXPECT_STREAM(float, t, 1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4);
  StreamScatterOp(bins, offsets, s, SCLK_ADD);
  StreamGatherOp(t, bins, offsets, SCLK_FETCH);
  StreamMerge(t, t, s);
  StreamCat(t, t, bins);
  EXPECT_STREAM(float, t, 1, 1, 9, 2, 9, 3, 9, 4, 1, 9);
}

#include <streamclk/brook-end.h>

int main(void) {
  int stream = 2, out = 3;
  declarations((unsigned)stream, (unsigned)out);
  consistency();
  operators();
  return failures;
}
