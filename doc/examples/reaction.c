/* Gray and Scott's reaction and diffusion of two substances, which grows spots from a seed. */

#include <math.h>
#include <stdio.h>
#include <streamclk.h>

enum {
  ROWS = 32,
  COLUMNS = 56,
  STEPS = 2000
};

/* A subgraph, which is used once for each substance. */
sclk_block void spread(double rate, sclk_stream float c, sclk_export double inflow) {
  inflow =
      rate * (sclk_at(c, -1, 0) + sclk_at(c, 1, 0) + sclk_at(c, 0, -1) + sclk_at(c, 0, 1) - 4 * c);
}

sclk_block void diffusion(sclk_stream float u, sclk_stream float v, sclk_export double u_in,
                          sclk_export double v_in) {
  spread(0.16, u, u_in);
  spread(0.08, v, v_in);
}

sclk_block void reaction(double feed, double kill, float u, float v, sclk_export double u_made,
                         sclk_export double v_made) {
  double eaten = u * v * v;
  u_made = feed * (1 - u) - eaten;
  v_made = eaten - (feed + kill) * v;
}

sclk_block sclk_preds(diffusion, reaction) void advance(float u, float v, double u_in, double v_in,
                                                        double u_made, double v_made,
                                                        sclk_out float next_u,
                                                        sclk_out float next_v,
                                                        sclk_accumulate(max) double change) {
  next_u = u + u_in + u_made;
  next_v = v + v_in + v_made;
  change = fabs(v_in + v_made);
}

sclk_graph(advance) static void step(double feed, double kill, sclk_stream float u,
                                     sclk_stream float v, sclk_out float next_u,
                                     sclk_out float next_v, sclk_accumulate(max) double change);

static float u[2][ROWS][COLUMNS], v[2][ROWS][COLUMNS];

int main(void) {
  for (int y = 0; y < ROWS; y++) {
    for (int x = 0; x < COLUMNS; x++) {
      int is_seed = y >= 12 && y < 20 && x >= 22 && x < 33;
      u[0][y][x] = is_seed ? 0.5F : 1;
      v[0][y][x] = is_seed ? 0.25F : 1e-6F;
    }
  }
  double change = 0;
  for (int t = 0; t < STEPS; t++) {
    int now = t % 2, next = 1 - now;
    change = 0;
    step(0.035, 0.062, sclk_bounded(u[now], SCLK_PERIODIC), sclk_bounded(v[now], SCLK_PERIODIC),
         u[next], v[next], change);
  }
  for (int y = 0; y < ROWS; y += 2) {
    for (int x = 0; x < COLUMNS; x++)
      putchar(" .:o#"[(int)fmin(4, 12 * v[STEPS % 2][y][x])]);
    putchar('\n');
  }
  printf("the last step changed v by at most %.6f\n", change);
  return 0;
}
