/* A cluster of bodies under gravity, by leapfrog steps. Each body reads all the others through a
   pointer, and vectors run across bodies, so each sum of forces keeps its order.

     gcc -O2 -fplugin=streamclk.so n-body.c -o n-body -lstreamclk -lm  */

#include <streamclk.h>

#include <math.h>
#include <stdio.h>

enum {
  BODIES = 256,
  STEPS = 100
};

static const float mass = 1.0F / BODIES, softening = 0.01F;

typedef struct {
  float x, y, z;
} vector;

static float softened_square(vector a, vector b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z) +
         softening;
}

sclk_kernel void scatter_in_cube(sclk_out vector place) {
  place = (vector){(float)sclk_random(1, 0), (float)sclk_random(1, 1), (float)sclk_random(1, 2)};
}

sclk_kernel void attract(const vector *others, sclk_stream vector place, sclk_out vector pull) {
  pull = (vector){0, 0, 0};
  for (int j = 0; j < BODIES; j++) {
    float square = softened_square(others[j], place);
    float strength = mass / (square * sqrtf(square));
    pull.x += strength * (others[j].x - place.x);
    pull.y += strength * (others[j].y - place.y);
    pull.z += strength * (others[j].z - place.z);
  }
}

sclk_kernel void advance(float time, sclk_stream vector rate, sclk_inout vector v) {
  v.x += time * rate.x;
  v.y += time * rate.y;
  v.z += time * rate.z;
}

sclk_kernel void measure(const vector *others, sclk_stream vector place, sclk_stream vector speed,
                         sclk_reduce double energy) {
  energy += mass * (speed.x * speed.x + speed.y * speed.y + speed.z * speed.z) / 2;
  for (size_t j = 0; j < BODIES; j++)
    if (j != sclk_index(0))
      energy += -mass * mass / sqrtf(softened_square(others[j], place)) / 2;
}

int main(void) {
  static vector places[BODIES], speeds[BODIES];
  const float step = 0.004F;
  double before, after;
  scatter_in_cube(places);
  measure(places, places, speeds, before);
  for (int i = 0; i < STEPS; i++) {
    sclk_stream vector pulls[];
    advance(step / 2, speeds, places);
    attract(places, places, pulls);
    advance(step, pulls, speeds);
    advance(step / 2, speeds, places);
  }
  measure(places, places, speeds, after);
  printf("the energy went from %.6f to %.6f\n", before, after);
  return fabs(after - before) > 1e-3;
}
