/* Finds the edges in a grey picture: smooths it, takes its gradient, and keeps the strong ones.
   The five calls become one pass over the picture, with a few rows between them.

     gcc -O2 -fplugin=streamclk.so edges.c -o edges -lstreamclk -lm
     ./edges photo.pgm edges.pgm

   With no arguments it draws the edges of a disc as text.  */

#include <streamclk.h>

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

sclk_kernel void to_unit(int white, sclk_stream unsigned char level, sclk_out float v) {
  v = (float)level / (float)white;
}

sclk_kernel void smooth_across(sclk_stream float v, sclk_out float r) {
  r = (sclk_at(v, 0, -1) + 2 * v + sclk_at(v, 0, 1)) / 4;
}

sclk_kernel void smooth_down(sclk_stream float v, sclk_out float r) {
  r = (sclk_at(v, -1, 0) + 2 * v + sclk_at(v, 1, 0)) / 4;
}

sclk_kernel void slope(sclk_stream float v, sclk_out float r) {
  float dx = sclk_at(v, 0, 1) - sclk_at(v, 0, -1), dy = sclk_at(v, 1, 0) - sclk_at(v, -1, 0);
  r = sqrtf(dx * dx + dy * dy);
}

sclk_kernel void keep_strong(float least, sclk_stream float v, sclk_out unsigned char level) {
  level = v < least ? 0 : v < 1 ? (unsigned char)(255 * v) : 255;
}

static void find_edges(int rows, int columns, int white, unsigned char picture[rows][columns],
                       unsigned char edges[rows][columns]) {
  sclk_stream float t[];
  to_unit(white, picture, t);
  smooth_across(sclk_bounded(t, SCLK_MIRROR), t);
  smooth_down(sclk_bounded(t, SCLK_MIRROR), t);
  slope(sclk_bounded(t, SCLK_EDGE), t);
  keep_strong(0.3F, t, edges);
}

/* ---- Binary PGM files with one byte for each pixel */

static _Noreturn void fail(const char *path, const char *problem) {
  fprintf(stderr, "edges: %s: %s\n", path, problem);
  exit(1);
}

/* Reads a number of the header and the blank after it. Returns 0 if there is none. */
static int read_number(FILE *file) {
  int c = getc(file), number = 0;
  for (int in_comment = 0; c != EOF && (in_comment || c == '#' || isspace(c)); c = getc(file))
    in_comment = c == '#' || (in_comment && c != '\n');
  for (; isdigit(c) && number < 100000; c = getc(file))
    number = 10 * number + c - '0';
  return isspace(c) ? number : 0;
}

static void convert(const char *input_path, const char *output_path) {
  FILE *input = fopen(input_path, "rb");
  if (!input)
    fail(input_path, "cannot be opened");
  int is_pgm = getc(input) == 'P' && getc(input) == '5';
  int columns = read_number(input), rows = read_number(input), white = read_number(input);
  if (!is_pgm || columns == 0 || rows == 0 || white == 0 || white > 255)
    fail(input_path, "is not a binary PGM file of 8 bits");
  size_t count = (size_t)rows * (size_t)columns;
  void *picture = malloc(count), *edges = malloc(count);
  if (!picture || !edges || fread(picture, 1, count, input) != count)
    fail(input_path, "is cut short, or too large");
  fclose(input);

  find_edges(rows, columns, white, picture, edges);

  FILE *output = fopen(output_path, "wb");
  if (!output || fprintf(output, "P5\n%d %d\n255\n", columns, rows) < 0 ||
      fwrite(edges, 1, count, output) != count || fclose(output) != 0)
    fail(output_path, "cannot be written");
  free(picture);
  free(edges);
}

static void draw_disc(void) {
  unsigned char picture[19][41], edges[19][41];
  for (int i = 0; i < 19; i++)
    for (int j = 0; j < 41; j++)
      picture[i][j] = 4 * (i - 9) * (i - 9) + (j - 20) * (j - 20) < 200 ? 230 : 20;
  find_edges(19, 41, 255, picture, edges);
  for (int i = 0; i < 19; i++) {
    for (int j = 0; j < 41; j++)
      putchar(" .+#"[edges[i][j] / 64]);
    putchar('\n');
  }
}

int main(int argc, char **argv) {
  if (argc == 1)
    draw_disc();
  else if (argc == 3)
    convert(argv[1], argv[2]);
  else
    fail("usage", "edges [INPUT.pgm OUTPUT.pgm]");
  return 0;
}
