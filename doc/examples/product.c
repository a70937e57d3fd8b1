/* A matrix product as a textbook writes it, with one line added.

     gcc -O2 -fplugin=streamclk.so product.c -o product  */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* c += a b, where a is n by p and b is p by m. */
void product(int n, int m, int p, const double *a, const double *b, double *c) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

static double *new_matrix(int rows, int columns) {
  double *matrix = malloc(sizeof(double) * rows * columns);
  if (!matrix)
    abort();
  for (int i = 0; i < rows * columns; i++)
    matrix[i] = 1.0 / (1 + i % 97) - 0.05;
  return matrix;
}

/* A number that changes if any bit of the data does. */
static unsigned long long checksum(const void *data, size_t size) {
  unsigned long long sum = 0;
  for (size_t i = 0; i < size; i++)
    sum = sum * 31 + ((const unsigned char *)data)[i];
  return sum;
}

int main(void) {
  int n = 1000, m = 1100, p = 1200;
  double *a = new_matrix(n, p), *b = new_matrix(p, m), *c = new_matrix(n, m);

  clock_t start = clock();
  product(n, m, p, a, b, c);
  fprintf(stderr, "time: %f s\n", (double)(clock() - start) / CLOCKS_PER_SEC);

  printf("c[0] = %.17g, checksum %016llx\n", c[0], checksum(c, sizeof(double) * n * m));
  free(a);
  free(b);
  free(c);
  return 0;
}
