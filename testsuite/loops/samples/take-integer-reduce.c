/* Integer sum, count, minimum and maximum under reduction clauses, none starting from its identity.
 */
#include "testsuite/loops/samples/samples.h"

__attribute__((noinline)) void kernel(int n, int m, const int *a, long long out[4]) {
  long long total = 17;
  int above = 3, least = 90000, most = -90000;
#pragma streamclk kernel reduction(+ : total, above) reduction(min : least) reduction(max : most)
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      int v = a[i * m + j];
      total += (long long)v * (i - j);
      if (v > 1000)
        above++;
      if (v < least)
        least = v;
      most = v > most ? v : most;
    }
  out[0] = total;
  out[1] = above;
  out[2] = least;
  out[3] = most;
}

static void run(int n, int m) {
  int *a = ints(n * m, -1000000, 1000000);
  long long out[4];
  kernel(n, m, a, out);
  mix(out, sizeof out);
  free(a);
}

int main(void) {
  static const int sizes[][2] = {{0, 0},  {0, 5},   {5, 0},    {1, 1},      {2, 3},
                                 {7, 13}, {37, 31}, {64, 128}, {263, 1031}, {523, 269}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1]);
    printf("%d %d %016llx\n", sizes[s][0], sizes[s][1], (unsigned long long)hash);
  }
  return 0;
}
