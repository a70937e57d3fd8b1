/* Bounds, row lengths and base pointers all loaded from matrix structs inside the nest. */
#include "testsuite/loops/samples/samples.h"

struct matrix {
  int rows, cols;
  double *data;
};

__attribute__((noinline)) void kernel(struct matrix *out, const struct matrix *l,
                                      const struct matrix *r) {
#pragma streamclk kernel
  for (int i = 0; i < out->rows; i++)
    for (int j = 0; j < out->cols; j++) {
      out->data[i * out->cols + j] = 0;
      for (int k = 0; k < l->cols; k++)
        out->data[i * out->cols + j] += l->data[i * l->cols + k] * r->data[k * r->cols + j];
    }
}

static void run(int n, int m, int k) {
  struct matrix l = {n, k, doubles(n * k)};
  struct matrix r = {k, m, doubles(k * m)};
  struct matrix out = {n, m, doubles(n * m)};
  kernel(&out, &l, &r);
  finish(out.data, sizeof(double) * n * m);
  free(l.data);
  free(r.data);
}

int main(void) {
  static const int sizes[][3] = {{0, 0, 0},      {3, 0, 5},     {3, 5, 0},   {0, 3, 5},
                                 {1, 1, 1},      {2, 3, 5},     {13, 7, 11}, {32, 64, 16},
                                 {67, 263, 131}, {271, 37, 293}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1], sizes[s][2]);
    printf("%d %d %d %016llx\n", sizes[s][0], sizes[s][1], sizes[s][2], (unsigned long long)hash);
  }
  return 0;
}
