/* sclk_random is Philox 4x32-10 on the seed, the draw's number and the position. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2" } */
#include "aux/expect.h"

#include <stdint.h>

sclk_kernel void draw(uint64_t seed, uint64_t n, sclk_out double r) {
  r = sclk_random(seed, n);
}

/* The double that two result words make. */
static double from_words(uint32_t first, uint32_t second) {
  return (double)((uint64_t)(first >> 5) << 26 | second >> 6) / 0x1p53;
}

int main(void) {
  /* The known answers that come with Random123. */
  EXPECT(sclk_philox_(0, 0, 0) == from_words(0x6627e8d5, 0xe169c58d));
  EXPECT(sclk_philox_(UINT64_MAX, UINT64_MAX, UINT64_MAX) == from_words(0x408f276d, 0x41c83b0e));
  EXPECT(sclk_philox_(0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88) ==
         from_words(0xd16cfe09, 0x94fdcceb));

  static double line[5000], narrow[3][5], wide[4][70];
  draw(42, 7, line);
  double mean = 0;
  for (int i = 0; i < 5000; i++) {
    EXPECT(line[i] == sclk_philox_(42, 7, (uint64_t)i) && line[i] >= 0 && line[i] < 1);
    mean += line[i] / 5000;
  }
  EXPECT(mean > 0.48 && mean < 0.52);
  draw(42, 7, narrow);
  draw(42, 7, wide);
  EXPECT(narrow[2][4] == wide[2][4] && narrow[1][0] != narrow[0][1]);
  return failures;
}
