/* Ill-clocked networks: each is refused at its equation, with the words and a remedy. */

#include <streamclk.h>

// clang-format off
sclk_node void weave(sclk_stream int x, sclk_stream int y, sclk_out int z) {
  z = sclk_merge("(10)", x, y);
}

sclk_node void rates(sclk_stream int x, sclk_out int y) {
  y = x + sclk_when(x, "(10)"); /* { dg-error {rates differ: 'x' is on \(1\) but is needed on \(10\); they first differ at instant 2} } */
  /* { dg-note "1 per instant and are needed 1 per 2 instants" .-1 } */
}

sclk_node void rates_through_a_buffer(sclk_stream int x, sclk_out int y) {
  y = x + sclk_buffer(sclk_when(x, "(110)")); /* { dg-error {11: .*rates differ: .* is on \(110\), which is not adaptable to \(1\); a token is first missing at instant 3} } */
}

sclk_node void folded_away(sclk_stream int x, sclk_out int y) {
  int half = sclk_when(x, "(10)");
  y = x * 0 + (half - half); /* { dg-error "rates differ" } */
}

sclk_node void pinned_pair(sclk_stream int x sclk_clock("(00110001)"), sclk_out int y sclk_clock("(11001000)")) {
  y = sclk_buffer(x); /* { dg-error {7: .*'x' is on \(00110001\), which is not adaptable to \(11001000\); a token is first missing at instant 1} } */
  /* { dg-note "the reader must start 3 instants later: move its pin" .-1 } */
}

sclk_node void no_buffer(sclk_stream int x sclk_clock("(11001000)"), sclk_out int y sclk_clock("(00110001)")) {
  y = x; /* { dg-error {clocks differ: 'x' is on \(11001000\) but is needed on \(00110001\); they first differ at instant 1} } */
  /* { dg-note "put sclk_buffer round 'x'; it needs a buffer of size 2" .-1 } */
}

sclk_node void too_small(sclk_stream int x sclk_clock("(3001000)"), sclk_out int y sclk_clock("(0010003)")) {
  y = sclk_buffer(x, 2); /* { dg-error "needs size 3, more than its maximum of 2" } */
}

sclk_node void looks_ahead(sclk_stream int x, sclk_out int y) {
  y = x + sclk_when(x, "00(1)"); /* { dg-error {clocks differ: 'x' is on \(1\) but is needed on 00\(1\)} } */
  /* { dg-note "put sclk_buffer round 'x'; it needs a buffer of size 2" .-1 } */
}

sclk_node void misprinted_nat(sclk_out int o) {
  int b;
  o = sclk_merge("0(1)", 0, 1 + b);
  b = sclk_buffer(o); /* { dg-error {rates differ: 'o' is on \(1\), which is not adaptable to 1\(0\)} } */
}

sclk_node void tight_nat(sclk_out int o sclk_clock("(2)")) {
  int b;
  o = sclk_merge("1(0)", 0, 1 + b); /* { dg-error {the cycle o -> sclk_buffer -> b -> sclk_merge -> o has no loose buffer.*from \(2\) to 1\(2\)} } */
  b = sclk_buffer(o);
}

sclk_node void no_delay(sclk_stream int x, sclk_out int y) {
  int t = y + 1;
  y = x + t; /* { dg-error "the cycle y -> t -> y has no loose buffer, sclk_fby or sclk_delay" } */
}

sclk_node void empty_loop(sclk_stream int x, sclk_out int y) {
  y = x + sclk_buffer(y); /* { dg-error "deadlock: token 1 of 'y' depends on itself" } */
}

sclk_node void starved_loop(sclk_stream int x, sclk_out int y) {
  int before = sclk_fby(0, y);
  y = x + sclk_ungroup(sclk_window(before, 2, 2)); /* { dg-error "deadlock: token 1 of 'y' depends on itself" } */
}

sclk_node void through_a_call(sclk_stream int x, sclk_out int y) {
  weave(sclk_buffer(sclk_when(y, "(10)")), x, y); /* { dg-error "token 1 of 'y' depends on itself" } */
}

sclk_node void meets_data(sclk_stream int x, sclk_stream _Bool c, sclk_out int y) {
  y = x + sclk_when(x, c); /* { dg-error "clocks differ: the data-dependent clock of 'c' meets" } */
}

sclk_node void two_conditions(sclk_stream int x, sclk_stream _Bool c, sclk_out int y) {
  y = sclk_when(x, c) + sclk_when(x, !c); /* { dg-error "clock of not 'c' meets the data-dependent clock of 'c'" } */
}

sclk_node void buffers_data(sclk_stream int x, sclk_stream _Bool c, sclk_out int y) {
  y = sclk_buffer(sclk_when(x, c)); /* { dg-error "7: .*no buffer can cross the data-dependent clock of 'c'" } */
}

sclk_node void long_words(sclk_stream int x, sclk_out int y) {
  y = x + sclk_when(x, "([110]^500 0)"); /* { dg-error {\(110110110110110110110110\.\.\.\) \[1000 tokens every 1501 instants\]} } */
}

#pragma streamclk burst 1
sclk_node void boolean_only(sclk_stream int k, sclk_out int o) {
  weave(k, k, o); /* { dg-error {3: .*clocks differ: 'k' is on \(10\) but is needed on \(01\); they first differ at instant 1} } */
  /* { dg-note "buffer of size 1; or allow 2 tokens in an instant" .-1 } */
}

sclk_node void pins_are_not_limited(sclk_stream int x sclk_clock("({100})"), sclk_out int y) {
  y = sclk_ungroup(sclk_window(x, 200, 100));
}
#pragma streamclk burst 64

sclk_node void frame_sized_burst(sclk_stream int x, sclk_out int y) {
  y = sclk_when(x, "(1^100 0^100)") + sclk_when(x, "(0^100 1^100)"); /* { dg-error "clocks differ" } */
  /* { dg-note "buffer of size 100; or allow 200 tokens" .-1 } */
}

sclk_node void huge_buffer(sclk_stream double x, sclk_out double y) { /* { dg-error "the buffers of 'huge_buffer' are too large" } */
  y = sclk_delay(x, 1000000000, 0);
}

sclk_node void huge_period(sclk_stream int x, sclk_out int y) { /* { dg-error "the clocks of 'huge_period' are too large" } */
  y = sclk_when(sclk_when(x, "(1 0^99999999)"), "(1 0^99999999)");
}
