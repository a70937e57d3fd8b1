/* Flow along a channel, by the lattice Boltzmann method on a D2Q9 lattice. It checks the speeds
   against Poiseuille's parabola. Given the name of a file, it draws them there as a PGM picture. */

#include <math.h>
#include <stdio.h>
#include <streamclk.h>

enum {
  Q = 9,
  ROWS = 18, /* the first and the last are walls */
  COLUMNS = 32,
  STEPS = 1500
};

static const int cx[Q] = {0, 1, -1, 0, 0, 1, -1, 1, -1};
static const int cy[Q] = {0, 0, 0, 1, -1, 1, -1, -1, 1};
static const int opposite[Q] = {0, 2, 1, 4, 3, 6, 5, 8, 7};
static const double weight[Q] = {4.0 / 9,  1.0 / 9,  1.0 / 9,  1.0 / 9, 1.0 / 9,
                                 1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};

/* Each population arrives from the neighbour that it points away from. */
sclk_block void pull(sclk_stream double before[Q], sclk_export double f[Q]) {
  for (int q = 0; q < Q; q++)
    f[q] = sclk_at(before, -cy[q], -cx[q])[q];
}

sclk_block sclk_preds(pull) void moments(double f[Q], sclk_export double density,
                                         sclk_export double u[2]) {
  double mass = 0, flux[2] = {0};
  for (int q = 0; q < Q; q++) {
    mass += f[q];
    flux[0] += cx[q] * f[q];
    flux[1] += cy[q] * f[q];
  }
  density = mass;
  u[0] = flux[0] / mass;
  u[1] = flux[1] / mass;
}

sclk_block void equilibrium(double density, const double u[2], sclk_export double settled[Q]) {
  double square = u[0] * u[0] + u[1] * u[1];
  for (int q = 0; q < Q; q++) {
    double along = cx[q] * u[0] + cy[q] * u[1];
    settled[q] = weight[q] * density * (1 + 3 * along + 4.5 * along * along - 1.5 * square);
  }
}

/* A wall sends each population back. The fluid relaxes, and is pushed along the channel. */
sclk_block sclk_preds(pull, moments) void collide(double viscosity, double force, char wall,
                                                  double f[Q], double density, double u[2],
                                                  sclk_out double after[Q], sclk_out double speed) {
  double omega = 1 / (3 * viscosity + 0.5);
  if (wall) {
    for (int q = 0; q < Q; q++)
      after[q] = f[opposite[q]];
  } else {
    double settled[Q];
    equilibrium(density, u, settled);
    for (int q = 0; q < Q; q++)
      after[q] = f[q] + omega * (settled[q] - f[q]) + 3 * weight[q] * cx[q] * force;
    speed = u[0] + force / 2;
  }
}

sclk_graph(collide) static void step(double viscosity, double force, sclk_stream char wall,
                                     sclk_stream double before[Q], sclk_out double after[Q],
                                     sclk_out double speed);

static double lattice[2][Q][ROWS][COLUMNS], speed[ROWS][COLUMNS];
static char wall[ROWS][COLUMNS];

static int draw(const char *path, double fastest) {
  FILE *file = fopen(path, "wb");
  if (!file)
    return 0;
  fprintf(file, "P5 %d %d 255\n", COLUMNS, ROWS);
  for (int y = 0; y < ROWS; y++)
    for (int x = 0; x < COLUMNS; x++)
      putc((int)fmin(255, 255 * speed[y][x] / fastest), file);
  return fclose(file) == 0;
}

int main(int count, char **arguments) {
  const double viscosity = 1.0 / 6, force = 1e-5, width = ROWS - 2;
  for (int y = 0; y < ROWS; y++) {
    for (int x = 0; x < COLUMNS; x++) {
      wall[y][x] = y == 0 || y == ROWS - 1;
      for (int q = 0; q < Q; q++)
        lattice[0][q][y][x] = weight[q];
    }
  }
  for (int t = 0; t < STEPS; t++)
    step(viscosity, force, wall, sclk_bounded(sclk_soa(lattice[t % 2]), SCLK_PERIODIC),
         sclk_soa(lattice[(t + 1) % 2]), speed);

  /* The walls lie halfway between the cells. */
  double fastest = force * width * width / (8 * viscosity), error = 0;
  for (int y = 1; y < ROWS - 1; y++) {
    double expected = force * (y - 0.5) * (width - (y - 0.5)) / (2 * viscosity);
    error = fmax(error, fabs(speed[y][COLUMNS / 2] - expected) / fastest);
  }
  printf("speed in the middle %.6f; the profile is within %.2f%% of Poiseuille's\n",
         speed[ROWS / 2][0], 100 * error);
  if (count > 1 && !draw(arguments[1], fastest)) {
    perror(arguments[1]);
    return 1;
  }
  return !(error < 0.005);
}
