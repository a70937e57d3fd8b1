/* Mistakes in a node's declaration and equations, and in calls of nodes. */

#include <streamclk.h>

// clang-format off
int counter;
int unknown(int);
sclk_kernel void sum3(sclk_stream int w[3], sclk_out int y) { y = w[0] + w[1] + w[2]; }
sclk_kernel void largest(sclk_stream int x, sclk_reduce int m) { m = m > x ? m : x; }
sclk_node void copy(int gain, sclk_stream int x, sclk_out int y) { y = gain * x; }
sclk_node void endless(sclk_out int y) { y = 1; }
sclk_node void elsewhere(sclk_stream int x, sclk_out int y);

sclk_node int returns(sclk_out int y); /* { dg-error "cannot return a value" } */
sclk_node void roles(sclk_inout int x); /* { dg-error "'x' has a role that a node's parameter cannot have" } */
sclk_node void sizes(int n, sclk_stream int x[n]); /* { dg-error "'x' has no constant size" } */

sclk_node void definitions(int gain, sclk_stream int x, sclk_out int y) {
  int t[2];
  y = x; /* { dg-note "first defined here" } */
  y = gain; /* { dg-error "'y' is defined twice" } */
  x = 1; /* { dg-error "'x' is an input" } */
  t[2] = x; /* { dg-error "outside 't'" } */
  t[x] = x; /* { dg-error "an equation cannot define this" } */
  counter = x; /* { dg-error "an equation cannot define this" } */
}

sclk_node void missing(sclk_stream int x, sclk_out int y, sclk_out int z) { /* { dg-error "no equation defines 'z'" } */
  int t[3], u;
  t[0] = x++; /* { dg-error "'x' is changed inside an expression" } */
  t[1] = t[2]; /* { dg-error {no equation defines 't\[2\]'} } */
  y = u; /* { dg-error "no equation defines 'u'" } */
}

sclk_node void statements(int n, sclk_stream int x, sclk_out int y) {
  while (x) /* { dg-error "this statement is not an equation" } */
    ;
  unknown(x); /* { dg-error "this call is not an equation" } */
  if (x > 0) /* { dg-error "do not assign the same streams" } */
    y = n;
}

sclk_node void loops(int n, sclk_stream int x, sclk_out int y) {
  int s = 0;
  for (int k = 0; k < n; k++) /* { dg-error "the bounds of this loop are not constant" } */
    s += x;
  y = s;
}

sclk_node void counters(sclk_stream int x, sclk_out int y) {
  int k, s = 0;
  y = k * s; /* { dg-error "the counter 'k' has no value here" } */
  for (k = 0; k < 2; k++)
    s += x;
}

sclk_node void operands(int n, sclk_stream int x, sclk_out int y) {
  int a, b, c;
  sum3(sclk_window(x, 4, 1), a); /* { dg-error {takes tokens of type 'int\[3\]', but is given 'int\[4\]'} } */
  sum3(sclk_window(x, n, 1), b); /* { dg-error "a window's size must be an integer constant" } */
  largest(x, c); /* { dg-error "cannot apply the kernel 'largest' token by token" } */
  y = sclk_ungroup(x); /* { dg-error "sclk_ungroup needs a stream of arrays" } */
  y = sclk_fby(x); /* { dg-error "wrong number of arguments" } */
  copy(x, y); /* { dg-error "'copy' takes 3 arguments, but is given 2" } */
  operands(n, x, y); /* { dg-error "calls itself" } */
  elsewhere(x, y); /* { dg-error "the clocks of 'elsewhere' are not known here" } */
}

sclk_node void constants(int n, sclk_stream int x, sclk_out int y) {
  y = sclk_delay(x, n, 0); /* { dg-error "a delay's length must be an integer constant" } */
}

sclk_node void streams_for_constants(sclk_stream int x, sclk_out int y) {
  int t = sclk_delay(x, 2, x); /* { dg-error "'x' is a stream, but a constant is needed here" } */
  copy(x, t, y); /* { dg-error "'x' is a stream, but a constant is needed here" } */
}

sclk_node void arrays(sclk_stream int x, sclk_out int y[3]) {
  y = sclk_window(x, 2, 1); /* { dg-error {'y' needs tokens of type 'int\[3\]'} } */
}

sclk_node void addresses(sclk_stream int x, sclk_out int y) {
  const int table[2] = {1, 2};
  y = *sclk_fby(&table[1], &table[0] + x); /* { dg-error "the address of a node's local or parameter cannot be kept" } */
}

sclk_node void effects(sclk_stream int x, sclk_out int y) {
  int t = x + counter; /* { dg-error "the node 'effects' uses the global 'counter'" } */
  y = unknown(t); /* { dg-error "calls 'unknown', whose effects are not known" } */
}

void calls(int x[4], float f[4]) {
  sclk_stream int t[];
  counter = sclk_buffer(counter); /* { dg-error "sclk_buffer is used outside a node" } */
  copy(1, x); /* { dg-error "'copy' takes 3 arguments" } */
  copy(1, f, x); /* { dg-error "argument 2 .'x'. of 'copy'" } */
  endless(t); /* { dg-error "is a connector, but its stream is endless" } */

  sclk_state(copy) s;
  sclk_state(endless) other;
  sclk_state(elsewhere) unknown_size; /* { dg-error "the state of 'elsewhere' is not known here" } */
  sclk_port(const int) in = {x, 4};
  sclk_port(float) wrong = {f, 4};
  sclk_reset(copy, &other); /* { dg-error "not a pointer to a state of 'copy'" } */
  sclk_reset(unknown, &s); /* { dg-error "expected the name of a node" } */
  sclk_run(copy, &s, 1, &in, &in); /* { dg-error "the argument for 'y' of 'copy' is not a pointer to a port of 'int'" } */
  sclk_flush(copy, &s, 1, &in, &wrong); /* { dg-error "not a pointer to a port of 'int'" } */
}

void *address(void) {
  return (void *)copy; /* { dg-error "the node 'copy' has no address" } */
}

sclk_node void other_length(sclk_stream int x, sclk_out int y) {
  int w[4] = sclk_window(x, 3, 1); /* { dg-error {'w' needs tokens of type 'int ?\[4\]'} } */
  y = w[0];
}

sclk_node void own_initialiser(sclk_stream int x, sclk_out int y) {
  int w[2] = sclk_window(x + w[0], 2, 1); /* { dg-error "'w' is used in its own initialiser" } */
  y = w[0];
}

sclk_node void not_a_sum(sclk_stream int x, sclk_out int y) {
  int v = x;
  for (int i = 0; i < 1; i++)
    v = sclk_fby(0, v); /* { dg-error "'v' is defined twice" } */
  y = v;
}

sclk_node void same(sclk_stream int x, sclk_out int y) {
  y = x;
}

sclk_node void node_in_a_branch(sclk_stream int x, sclk_out int y) {
  if (x)
    same(x, y); /* { dg-error "'same' has state or rates, so it cannot be called in a branch" } */
  else
    y = 0;
}

sclk_node void slips(sclk_stream int x, sclk_out int y, sclk_out int z) {
  y = sclk_when(x, (10));   /* { dg-error "neither a clock word nor a truth value" } */
  z = sclk_when("(10)", x); /* { dg-error "a clock word stands where a stream belongs" } */
}

sclk_node void window_as_number(sclk_stream int x, sclk_out long y) {
  y = (long)sclk_window(x, 3, 1); /* { dg-error "a stream of arrays is used as a stream of numbers" } */
}
