/* A call that faults leaves its connector as it was, even where fusion would not have stored it. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2" "-O2 -DSETS_HANDLER" } */
/* { dg-additional-sources "aux/handler.c" } */
#include <streamclk.h>

extern int fault_count;
void handle_faults(int wanted);

sclk_kernel void add(sclk_stream int x, sclk_stream int y, sclk_out int r) {
  r = x + y;
}

sclk_kernel void total(sclk_stream int x, sclk_reduce int sum) {
  sum += x;
}

static int x[6] = {1, 2, 3, 4, 5, 6};

__attribute__((noipa)) static int next_turn(int turns, const int *counts) {
  sclk_stream int t[];
  int all = 0;
  for (int turn = 0; turn < turns; turn++) {
    int sum;
    add(x, sclk_view(x, counts[turn]), t);
    total(t, sum);
    all += sum;
  }
  return all;
}

__attribute__((noipa)) static int handler_set_between(int five) {
  sclk_stream int t[];
  int first, second;
  add(x, x, t);
  total(t, first);
  handle_faults(1);
  add(x, sclk_view(x, five), t);
  total(t, second);
  return first + second;
}

__attribute__((noipa)) static int bad_offset(int place) {
  sclk_stream int t[];
  int first, second, places[1] = {place};
  add(x, x, t);
  total(t, first);
  __asm__ volatile("" ::: "memory");
  sclk_gather(t, x, places, SCLK_FETCH);
  total(t, second);
  return first + second;
}

int main(void) {
#ifdef SETS_HANDLER
  sclk_set_error_handler(NULL, NULL);
#endif
  int wrong = next_turn(2, (int[]){6, 6}) != 84;
  wrong |= handler_set_between(5) != 84;
  wrong |= next_turn(3, (int[]){6, 5, 6}) != 126;
  wrong |= bad_offset(6) != 84;
  return wrong || fault_count != 3;
}
