/* Malformed clock words, with the caret inside the string, and malformed pragmas. */

#include <streamclk.h>

// clang-format off
#define LENGTH 4

sclk_node void words(sclk_stream int x, sclk_out int y) {
  int a = sclk_when(x, "(1x0)"); /* { dg-error {27: .*expected '\)' in this clock word} } */
  int b = sclk_when(x, "10"); /* { dg-error {27: .*expected '\(' in this clock word} } */
  int c = sclk_when(x, "1()"); /* { dg-error {27: .*the period of this clock word is empty} } */
  int d = sclk_when(x, "(1^{LENGTH})"); /* { dg-error {29: .*'LENGTH' is not an enum constant} } */
  int e = sclk_when(x, "(1) on " "ODD"); /* { dg-error {35: .*no clock is named 'ODD'} } */
  int f = sclk_when(x, "(12)"); /* { dg-error {24: .*the word \(12\) is not binary} } */
  int g = sclk_when(x, "([10]^999999999)"); /* { dg-error {26: .*this clock word is too large} } */
  const char *word = "(10)";
  y = sclk_merge(word, a + b + c, d + e + f + g); /* { dg-error "expected a clock word in a string literal" } */
}

sclk_node void pins(sclk_stream int x sclk_clock("(1^)"), /* { dg-error {54: .*expected an exponent} } */
                    sclk_stream int z sclk_clock("(0)"), /* { dg-error "null clock" } */
                    int gain sclk_clock("(1)"), /* { dg-error "'gain' is a plain parameter" } */
                    sclk_out int y) {
  y = gain * x + z;
}

int global sclk_clock("(1)"); /* { dg-error "only a node's streams have clocks" } */

#pragma streamclk clock BAD "(1 0^" /* { dg-error {35: .*expected an exponent} } */
#pragma streamclk clock "(10)" /* { dg-error "expected a name and a clock" } */
#pragma streamclk clock HALF "(10)"
#pragma streamclk clock HALF "1(01)"
#pragma streamclk clock HALF "(01)" /* { dg-error {the clock 'HALF' is already \(10\)} } */
#pragma streamclk burst 0 /* { dg-error "the burst must be an integer constant from 1" } */
#pragma streamclk burst many /* { dg-error "the burst must be an integer constant" } */
#pragma streamclk burst 2 * LENGTH

#pragma streamclk stream reads(p:0) /* { dg-error "a rate must be an integer constant" } */
#pragma streamclk stream reads(p) /* { dg-error "expected ':'" } */
#pragma streamclk stream quickly /* { dg-error "unknown clause" } */
#pragma streamclk stream /* { dg-error "names nothing to read or write" } */
#pragma streamclk stream reads(q:1) /* { dg-error "32: .*'q' is not a parameter of 'first'" } */
void first(const int *p);
#pragma streamclk stream writes(p:1) /* { dg-error "'p' is written, but points to const" } */
void second(const int *p);
#pragma streamclk stream reads(p:1) /* { dg-error "'p' is not a pointer to tokens" } */
void third(void *p);
#pragma streamclk stream reads(p:1) /* { dg-error "no function follows" } */
int variable;
