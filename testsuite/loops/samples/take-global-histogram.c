/* Global bounds and arrays: a weighted histogram is filled indirectly, summed up, then read
 * indirectly. */
#include "testsuite/loops/samples/samples.h"

int height, width;
uint8_t level[300][600];
float weight[300][600], rank_of[300][600], bins[256];

__attribute__((noinline)) void kernel(void) {
#pragma streamclk kernel
  {
    for (int v = 0; v < 256; v++)
      bins[v] = 0;
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++)
        bins[level[y][x]] += weight[y][x];
    for (int v = 1; v < 256; v++)
      bins[v] += bins[v - 1];
    for (int x = 0; x < width; x++)
      for (int y = 0; y < height; y++)
        rank_of[y][x] = bins[level[y][x]] - weight[y][x];
  }
}

static void run(int n, int m) {
  height = n;
  width = m;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) {
      level[y][x] = (uint8_t)(rnd() % (x % 2 ? 256 : 3));
      weight[y][x] = (float)real();
    }
  kernel();
  mix(bins, sizeof bins);
  mix(rank_of, sizeof rank_of);
}

int main(void) {
  static const int sizes[][2] = {{0, 0},   {0, 5},    {5, 0},     {1, 1},    {7, 13},
                                 {37, 31}, {64, 128}, {263, 521}, {300, 600}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1]);
    printf("%d %d %016llx\n", sizes[s][0], sizes[s][1], (unsigned long long)hash);
  }
  return 0;
}
