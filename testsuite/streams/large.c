/* Shapes of more than 2^32 elements, made of little memory by a stride of 0 and by sparse pages. */
/* { dg-do run } */
/* { dg-require x86_64 } */
#include "aux/expect.h"

#include <stdint.h>
#include <sys/mman.h>

sclk_kernel void survey(sclk_stream uint8_t x, sclk_reduce uint64_t sum, sclk_reduce size_t last) {
  sum += x;
  last = sclk_index(0) > last ? sclk_index(0) : last;
}

sclk_kernel void next(sclk_stream uint8_t x, sclk_out uint8_t r) {
  r = x + 1;
}

int main(void) {
  size_t count = ((size_t)1 << 32) + 100;
  uint8_t three = 3;
  uint64_t sum;
  size_t last;
  survey(sclk_strided(&three, count, 0), sum, last);
  EXPECT(sum == 3 * count && last == count - 1);

  size_t width = (size_t)1 << 31;
  uint8_t(*rows)[width] = mmap(NULL, 3 * width, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (rows == MAP_FAILED)
    return failures;
  rows[2][width - 1] = 7;
  next(sclk_slice(sclk_view(rows[0], 3, width), 0, 3, 1, width - 40, width, 1),
       sclk_slice(sclk_view(rows[0], 3, width), 0, 3, 1, 0, 40, 1));
  sclk_gather(sclk_view(&three, 1), sclk_view(rows[0], 3 * width), ((size_t[]){2 * width + 39}),
              SCLK_FETCH);
  EXPECT(rows[2][38] == 1 && three == 8);
  return failures;
}
