/* Marks work in C++: in templates, member functions and lambdas, and on range loops. */
/* { dg-do run } */
/* { dg-plugin-args "force trace isa=none" } */

#include "testsuite/loops/aux/drive.h"

template <typename T> struct span {
  T *first;
  int count;

  T *begin() const {
    return first;
  }
  T *end() const {
    return first + count;
  }
  T &operator[](int i) const {
    return first[i];
  }

#pragma streamclk kernel
  __attribute__((noinline)) void negate() {
    for (int i = 0; i < count; i++)
      first[i] = -first[i];
  }
};

template <typename T> NEST(outer_product, T) {
  span<T> left = {a, n}, right = {b, m};
#pragma streamclk kernel
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      c[i * m + j] = left[i] * right[j];
  left.negate();
}

NEST(range_and_lambda, int) {
  int sum = 0;
  auto twice = [&](int x) { return 2 * x + m; };
#pragma streamclk kernel reduction(+ : sum)
  {
    for (int &x : span<int>{a, n})
      x = twice(x);
    for (int x : span<int>{a, m})
      sum += x;
  }
  c[0] = sum;
}

int main() {
  DRIVE_FLOATS(outer_product<float>);
  DRIVE_DOUBLES(outer_product<double>);
  DRIVE_INTS(range_and_lambda);
}

/* { dg-final { scan-stderr-times {runs: [1-9][0-9]* rebuilt} 5 } } */
/* { dg-final { same-bits } } */
