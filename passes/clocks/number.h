/* Counts and ratios that saturate: whatever would overflow is ENDLESS instead. */
#ifndef PASSES_CLOCKS_NUMBER_H
#define PASSES_CLOCKS_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* More than any count. Two of it can still be added. */
#define ENDLESS (INT64_MAX / 4)

static inline int64_t count_min(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t count_max(int64_t a, int64_t b) {
  return a > b ? a : b;
}

/* The operands of the functions below are not negative. */

static inline int64_t count_add(int64_t a, int64_t b) {
  return count_min(a + b, ENDLESS);
}

static inline int64_t count_mul(int64_t a, int64_t b) {
  int64_t product;
  return __builtin_mul_overflow(a, b, &product) ? ENDLESS : count_min(product, ENDLESS);
}

static inline int64_t count_divide_up(int64_t a, int64_t b) {
  return (a + b - 1) / b;
}

static inline int64_t count_gcd(int64_t a, int64_t b) {
  while (b != 0) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static inline int64_t count_lcm(int64_t a, int64_t b) {
  return a == 0 || b == 0 ? 0 : count_mul(a / count_gcd(a, b), b);
}

/* In lowest terms, with `per` positive. */
typedef struct {
  int64_t tokens;
  int64_t per;
} ratio;

static inline ratio ratio_of(int64_t tokens, int64_t per) {
  int64_t common = count_max(count_gcd(tokens, per), 1);
  return (ratio){tokens / common, per / common};
}

static inline ratio ratio_mul(ratio a, ratio b) {
  ratio first = ratio_of(a.tokens, b.per);
  ratio second = ratio_of(b.tokens, a.per);
  return (ratio){count_mul(first.tokens, second.tokens), count_mul(first.per, second.per)};
}

static inline ratio ratio_div(ratio a, ratio b) {
  return ratio_mul(a, (ratio){b.per, b.tokens});
}

static inline bool ratio_equal(ratio a, ratio b) {
  return a.tokens == b.tokens && a.per == b.per;
}

static inline bool ratio_less(ratio a, ratio b) {
  if (b.tokens == 0)
    return false;
  ratio quotient = ratio_div(a, b);
  return quotient.tokens < quotient.per;
}

static inline bool ratio_overflowed(ratio a) {
  return a.tokens >= ENDLESS || a.per >= ENDLESS;
}

#endif
