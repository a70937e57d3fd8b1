/* What a block may hold. */
/* { dg-do run } */
/* { dg-variants "-O0 -g" "-O2 -g" "-O1 -fsanitize=undefined -fsanitize-undefined-trap-on-error" } */

#include <math.h>
#include <streamclk.h>

#include "../streams/aux/expect.h"

enum {
  N = 19
};

static const int opposite[4] = {2, 3, 0, 1};
static const double weights[4] = {0.5, 0.25, 2, 4};

/* ---- Loops, sums, tables and items */

sclk_block void loops(sclk_stream double f[4], sclk_out double g[4], sclk_out double r[5]) {
  static const int shift[2] = {3, 1};
  const int reversed[4] = {3, 2, 1, 0};
  double total = 0, positive = 1, moment[2] = {0}, prefix[4], greatest = f[0];
  int count = 0, q;
  r[0] = total; /* the whole sum, although its terms come later */
  for (q = 0; q < 4; q++) {
    int other = opposite[reversed[q]];
    g[other] = prefix[q] * weights[q];
    prefix[q] = q == 0 ? f[0] : prefix[q - 1] + f[q];
    total += f[q];
    greatest = fmax(greatest, f[q]);
    if (f[q] > 2) {
      positive += f[q];
      count++;
    }
    if (q == 1)
      continue;
    for (int d = 0; d < 100; d += 1) {
      if (d == 2)
        break;
      moment[d] -= f[q] * shift[d];
    }
  }
  r[1] = positive;
  r[2] = moment[0] + 100 * moment[1];
  r[3] = count;
  r[4] = greatest;
}

sclk_graph(loops) static void run_loops(sclk_stream double f[4], sclk_out double g[4],
                                        sclk_out double r[5]);

static void check_loops(void) {
  double f[N][4], g[N][4], r[N][5];
  for (int i = 0; i < N; i++)
    for (int q = 0; q < 4; q++)
      f[i][q] = (i * 7 + q * 3) % 5;
  run_loops(f, g, r);
  for (int i = 0; i < N; i++) {
    double sum = 0, positive = 1, count = 0, greatest = 0;
    for (int q = 0; q < 4; q++) {
      sum += f[i][q];
      positive += f[i][q] > 2 ? f[i][q] : 0;
      count += f[i][q] > 2;
      greatest = fmax(greatest, f[i][q]);
      EXPECT(g[i][opposite[3 - q]] == sum * weights[q]);
    }
    EXPECT(r[i][0] == sum && r[i][1] == positive && r[i][2] == -103 * (sum - f[i][1]));
    EXPECT(r[i][3] == count && r[i][4] == greatest);
  }
}

/* ---- Structs, pointers and C functions */

typedef struct {
  char tag;
  double at[2];
} point;

#define LARGER(a, b)                                                                               \
  __extension__({                                                                                  \
    __typeof__(a) first = (a), second = (b);                                                       \
    first > second ? first : second;                                                               \
  })

static double norm(point p) {
  return p.at[0] * p.at[0] + p.at[1] * p.at[1] + p.tag;
}

static void powers(double x, double result[3]) {
  result[0] = 1;
  for (int i = 1; i < 3; i++)
    result[i] = result[i - 1] * x;
}

static double add_up(double *items, int count) {
  return count == 0 ? 0 : items[0] + add_up(items + 1, count - 1);
}

sclk_block void mixed(double x, int k, int n, const double table[n][n], sclk_out point p,
                      sclk_out double r[7], sclk_out double whole[3]) {
  double t[3], a, b;
  int exponent;
  point own;
  r[0] = add_up(t, 3);
  r[1] = t[k % 3];
  r[2] = exponent;
  r[3] = frexp(x, &exponent);
  r[4] = norm(own) + p.at[1];
  r[5] = LARGER(a, table[k][n - 1]);
  r[6] = ((const double[]){x, b})[k % 2];
  powers(x, t);
  whole = t;
  a = b = x + 1;
  p = own;
  own.at[1] = own.at[0] + 1;
  own.at[0] = x;
  own.tag = 3;
}

sclk_graph(mixed) void run_mixed(sclk_stream double x, sclk_stream int k, int n,
                                 const double table[n][n], sclk_out point p, sclk_out double r[7],
                                 sclk_out double whole[3]);

static void check_mixed(void) {
  double x[N], r[N][7], whole[N][3], table[N][N];
  int k[N];
  point p[N];
  for (int i = 0; i < N; i++) {
    x[i] = k[i] = i;
    table[i][N - 1] = N - i;
  }
  run_mixed(x, k, N, table, p, r, whole);
  for (int i = 0; i < N; i++) {
    int exponent;
    EXPECT(r[i][0] == 1 + i + i * i && r[i][1] == pow(i, i % 3) && whole[i][2] == i * i);
    EXPECT(r[i][3] == frexp(i, &exponent) && r[i][2] == exponent);
    EXPECT(p[i].tag == 3 && p[i].at[0] == i && r[i][4] == norm(p[i]) + i + 1);
    EXPECT(r[i][5] == fmax(i + 1, N - i) && r[i][6] == i + i % 2);
  }
}

static void halve(double x, double *half) {
  *half = x / 2;
}

sclk_block void by_items(double x, sclk_out double r[3]) {
  int e[2];
  double t[3], fractions = frexp(x, &e[0]) + frexp(2 * x, &e[1]);
  r[0] = add_up(&t[0], 3) + 100 * (e[0] + e[1]) + fractions;
  for (int i = 0; i < 3; i++)
    halve(x + i, &t[i]);
  for (int i = 1; i < 3; i++)
    halve(t[i], &r[i]);
}

sclk_graph(by_items) void run_items(double x, sclk_out double r[3]);

static void check_items(void) {
  double r[1][3];
  run_items(4, r);
  EXPECT(r[0][0] == 708.5 && r[0][1] == 1.25 && r[0][2] == 1.5);
}

/* ---- Roles */

static int later(int a, int b) {
  return b ? b : a;
}

sclk_block void swap(sclk_inout int pair[2], sclk_inout int total, sclk_export int step,
                     sclk_accumulate(-) int debt[2], sclk_accumulate(later) int last) {
  pair[0] = pair[1];
  pair[1] = pair[0];
  total += step;
  step = pair[0] + 1;
  debt[1] = 2;
  if (pair[0] < 5)
    last = pair[0];
}

/* It follows the block that stores `total`, and still reads the old value. */
sclk_block sclk_preds(swap) void watch(int total, int step, sclk_out int seen) {
  int unused = 1 / (step - step * (total == 7));
  (void)unused;
  seen = total;
}

sclk_graph(watch) void run_roles(sclk_inout int pair[2], sclk_inout int total, sclk_out int seen,
                                 sclk_accumulate(-) int debt[2], sclk_accumulate(later) int last);

static void check_roles(void) {
  int pair[N][2], total[N], seen[N], debt[2] = {1, 1}, last = -1;
  for (int i = 0; i < N; i++) {
    pair[i][0] = i;
    pair[i][1] = -i;
    total[i] = 7;
  }
  run_roles(pair, total, seen, debt, last);
  for (int i = 0; i < N; i++)
    EXPECT(pair[i][0] == -i && pair[i][1] == i && total[i] == 8 + i && seen[i] == 7);
  EXPECT(debt[0] == 1 && debt[1] == 1 - 2 * N && last == 4);
}

/* ---- Cases that other equations must come between */

sclk_block void tangled(sclk_stream int x, sclk_out int r, sclk_out int odd) {
  int a, b, c, d;
  if (x % 2) {
    a = x;
    b = c * 2;
    d = b + 1;
    odd = 100 / (x % 2);
  } else {
    b = d + c;
    d = 5;
    a = -x;
  }
  c = a + 1;
  r = b * 100 + d;
}

sclk_graph(tangled) void run_tangled(sclk_stream int x, sclk_out int r, sclk_out int odd);

static void check_tangled(void) {
  int x[N], r[N], odd[N];
  for (int i = 0; i < N; i++)
    x[i] = odd[i] = i;
  run_tangled(x, r, odd);
  for (int i = 0; i < N; i++) {
    EXPECT(r[i] == (i % 2 ? (i + 1) * 202 + 1 : (6 - i) * 100 + 5));
    EXPECT(odd[i] == (i % 2 ? 100 : i));
  }
}

int main(void) {
  check_loops();
  check_mixed();
  check_items();
  check_roles();
  check_tangled();
  return failures;
}
