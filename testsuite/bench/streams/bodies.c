/* The forces between all pairs of 4,096 bodies. */

#include "testsuite/bench/bench.h"

typedef struct {
  float x, y, z, mass;
} body;

typedef struct {
  float x, y, z;
} force;

static inline force pull_on(body self, int n, const body *others) {
  force sum = {0, 0, 0};
  for (int j = 0; j < n; j++) {
    float dx = others[j].x - self.x, dy = others[j].y - self.y, dz = others[j].z - self.z;
    float square = dx * dx + dy * dy + dz * dz + 0.01F;
    float strength = others[j].mass / (square * sqrtf(square));
    sum.x += strength * dx;
    sum.y += strength * dy;
    sum.z += strength * dz;
  }
  return sum;
}

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_kernel void attract(int n, const body *others, sclk_stream body self, sclk_out force f) {
  f = pull_on(self, n, others);
}

BENCH_KERNEL void forces(int n, const body bodies[n], force result[n]) {
  attract(n, bodies, bodies, result);
}
#else
BENCH_KERNEL void forces(int n, const body bodies[restrict n], force result[restrict n]) {
  for (int i = 0; i < n; i++)
    result[i] = pull_on(bodies[i], n, bodies);
}
#endif

int main(void) {
  int n = bench_size(37, 1296, 4096);
  body *bodies = bench_floats(4 * (size_t)n, BENCH_INPUT);
  force *result = bench_floats(3 * (size_t)n, BENCH_OUTPUT);
  while (bench_repeat())
    forces(n, bodies, result);
  bench_work((double)n * n, "pair");
  return bench_report();
}
