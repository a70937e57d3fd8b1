/* Guarded reads of an array that touches an inaccessible page, first at its end and then at its
 * start. */
#include "testsuite/loops/samples/samples.h"

#include <sys/mman.h>
#include <unistd.h>

__attribute__((noinline)) void kernel(int n, int m, const int *wanted, const float *v, float *out) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m + 20; j++) {
      float s = out[i * (m + 20) + j];
      if (j < m)
        s += v[j];
      if (j > 0 && j <= m)
        s -= 0.5f * v[j - 1];
      if (wanted[j])
        s *= v[j - 10];
      out[i * (m + 20) + j] = s;
    }
}

static void run(int n, int m) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), inner = (m * sizeof(float) / page + 1) * page;
  char *map = mmap(NULL, inner + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (map == MAP_FAILED || mprotect(map + page, inner, PROT_READ | PROT_WRITE))
    abort();
  int *wanted = ints(m + 20, 0, 2);
  for (int j = 0; j < 10; j++)
    wanted[j] = wanted[m + 10 + j] = 0;
  float *out = floats(n * (m + 20));
  for (int side = 0; side < 2; side++) {
    float *v = side ? (float *)(map + page) : (float *)(map + page + inner) - m;
    for (int j = 0; j < m; j++)
      v[j] = (float)real();
    kernel(n, m, wanted, v, out);
  }
  finish(out, sizeof *out * n * (m + 20));
  free(wanted);
  munmap(map, inner + 2 * page);
}

int main(void) {
  static const int sizes[][2] = {{0, 0}, {1, 1}, {2, 3}, {7, 13}, {3, 1021}, {5, 1024}, {37, 1031}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1]);
    printf("%d %d %016llx\n", sizes[s][0], sizes[s][1], (unsigned long long)hash);
  }
  return 0;
}
