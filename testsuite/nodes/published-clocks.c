/* The clocks and buffer sizes of well-known networks, and the tokens of the largest. */
/* { dg-do run } */
/* { dg-plugin-args "report" } */

#include "aux/expect.h"

// clang-format off
sclk_node void boolean(sclk_stream int x sclk_clock("(11001000)"), sclk_out int y sclk_clock("(00110001)")) {
  y = sclk_buffer(x, 2); /* { dg-note "buffer size 2, .*, loose" } */
}

sclk_node void integer(sclk_stream int x sclk_clock("(3001000)"), sclk_out int y sclk_clock("(0010003)")) {
  y = sclk_buffer(x); /* { dg-note "buffer size 3, .*, loose" } */
}

sclk_node void tight(sclk_stream int x sclk_clock("(2)"), sclk_out int y sclk_clock("1(2)")) {
  y = sclk_buffer(x); /* { dg-note {buffer size 1, from \(2\) to 1\(2\)$} } */
}

sclk_node void least(sclk_stream int x, sclk_out int y) { /* { dg-note {x on \(12\)} } */
  y = sclk_when(x, "(110)") + sclk_when(x, "(101)");
}

sclk_node void zigzag(sclk_stream int x, sclk_out int y) { /* { dg-note {y on 000\(1\)} } */
  int at0 = sclk_buffer(sclk_when(x, "(100000000)")), at1 = sclk_buffer(sclk_when(x, "(010000000)"));
  int at2 = sclk_buffer(sclk_when(x, "(001000000)")), at3 = sclk_buffer(sclk_when(x, "(000100000)"));
  int at4 = sclk_buffer(sclk_when(x, "(000010000)")), at5 = sclk_buffer(sclk_when(x, "(000001000)"));
  int at6 = sclk_buffer(sclk_when(x, "(000000100)")), at7 = sclk_buffer(sclk_when(x, "(000000010)"));
  int at8 = sclk_buffer(sclk_when(x, "(000000001)"));
  int last = sclk_merge("(1000)", at2, sclk_merge("(100)", at5, sclk_merge("(10)", at7, at8)));
  int middle = sclk_merge("(100000)", at6, sclk_merge("(10000)", at4, last));
  y = sclk_merge("(1 0^8)", at0, sclk_merge("(1 0^7)", at1, sclk_merge("(1 0^6)", at3, middle)));
}

#pragma streamclk clock LINES "0^3600(1) on (1^720 0^720 1^720 0^1440 1^720 0^1440 1^720)"
#pragma streamclk clock INSET "(0^1152000 [0^1200 1^720]^480)"

sclk_node void inset(sclk_stream int second, sclk_stream int first, sclk_out int shown) { /* { dg-note {shown on 0\^9598\(1\)} } */
  int small = sclk_when(second, "(10100100) on LINES");
  shown = sclk_merge("INSET", sclk_buffer(small), sclk_when(first, "not INSET")); /* { dg-note "buffer size 192240," } */
}
// clang-format on

enum {
  PIXELS = 1920 * 1080
};

static int first[2 * PIXELS], second[3 * PIXELS], shown[2 * PIXELS];

static bool is_kept(long position, long *narrowed) {
  if (position % 8 != 0 && position % 8 != 2 && position % 8 != 5)
    return false;
  long line = (*narrowed)++ / 720 - 5;
  return line >= 0 && (line % 9 == 0 || line % 9 == 2 || line % 9 == 5 || line % 9 == 8);
}

int main(void) {
  int block[9] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  zigzag(block, block);
  EXPECT_TOKENS(block, 0, 1, 3, 6, 4, 2, 5, 7, 8);

  for (int i = 0; i < 3 * PIXELS; i++)
    second[i] = i + 1;
  inset(second, first, shown);
  long wrong = 0, next = 0, narrowed = 0;
  for (int i = 0; i < 2 * PIXELS; i++) {
    bool inside = i % PIXELS / 1920 >= 600 && i % 1920 >= 1200;
    while (inside && !is_kept(next++, &narrowed))
      continue;
    wrong += shown[i] != (inside ? next : 0);
  }
  EXPECT(wrong == 0);
  return failures;
}
