/* A dozen guards with %, / and != on counters and parameters split the domain into very many
 * pieces: must compile promptly. */
#include "testsuite/loops/samples/samples.h"

__attribute__((noinline)) void kernel(int n, int m, int p, int q, int r, int s, unsigned *a) {
#pragma streamclk kernel
  for (int t = 0; t < 6; t++)
    for (int i = 1; i < n; i++)
      for (int j = 1; j < m; j++) {
        unsigned *c = &a[i * m + j];
        if ((i + 2 * j + p) % 7 == 3)
          *c += c[-1];
        if ((3 * i - j + t) % 11 < -2)
          *c ^= c[-m];
        if (i / 5 != (j + q) / 3)
          *c = *c * 3 + 1;
        if ((i - r) % 13 > (j - s) % 5)
          *c -= c[-m - 1];
        if (i != p && j != q && i + j != r && i - j != s)
          *c += 7;
        if ((i + t) / 4 % 3 == 1 || (j - t) / 6 % 4 == 2)
          *c ^= *c >> 3;
        if ((5 * i + 7 * j + q) % 17 > 8 && t != r)
          *c += c[-m] >> 1;
        if ((i + p) / 9 + (j + s) / 8 > t + r)
          *c = ~*c;
        if (((i + j) & 3) == (t & 3))
          *c += (unsigned)i;
        if ((p - i) / 2 < (q - j) / 7 || (i + s) % 19 == 0)
          *c -= (unsigned)j;
        if ((i % 6 + j % 10 + t) % 4 == 1)
          *c *= 5;
        if (2 * i + r != 3 * j && (j + p + q) % 23 != t)
          *c ^= c[-1] << 1;
      }
}

static void run(int n, int m) {
  unsigned *a = (unsigned *)ints(n * m, 0, 999999);
  kernel(n, m, 3, 8, 2, 5, a);
  kernel(n, m, -n, m / 2, n / 3, -17, a);
  finish(a, sizeof *a * n * m);
}

int main(void) {
  static const int sizes[][2] = {{0, 0}, {1, 1}, {2, 3}, {7, 13}, {37, 31}, {131, 67}, {67, 263}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1]);
    printf("%d %d %016llx\n", sizes[s][0], sizes[s][1], (unsigned long long)hash);
  }
  return 0;
}
