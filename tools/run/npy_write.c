/* Writes the header of a .npy file, in the oldest version that can hold it. */

#include "tools/run/npy.h"

#include <stdlib.h>
#include <string.h>

enum {
  ALIGNMENT = 64,
  WIDEST_EXTENT = 20
};

static void write_shape(FILE *to, int rank, const size_t *extents) {
  fputc('(', to);
  for (int d = 0; d < rank; d++)
    fprintf(to, "%s%zu", d ? ", " : "", extents[d]);
  fputs(rank == 1 ? ",)" : ")", to);
}

static void write_type(FILE *to, const sclk_type *type);

static void write_padding(FILE *to, size_t bytes) {
  if (bytes > 0)
    fprintf(to, "('', '|V%zu'), ", bytes);
}

static void write_struct(FILE *to, const sclk_type *type) {
  size_t end = 0;
  fputc('[', to);
  for (const sclk_member *m = type->members; m < type->members + type->member_count; m++) {
    write_padding(to, m->offset - end);
    fprintf(to, "('%s', ", m->name);
    write_type(to, m->type);
    if (m->rank > 0) {
      fputs(", ", to);
      write_shape(to, m->rank, m->shape);
    }
    fputs("), ", to);
    end = m->offset + count_items(m->rank, m->shape) * m->type->size;
  }
  write_padding(to, type->size - end);
  fputc(']', to);
}

static void write_type(FILE *to, const sclk_type *type) {
  static const char letters[] = {
      [SCLK_TYPE_BYTES] = 'V',    [SCLK_TYPE_BOOL] = 'b', [SCLK_TYPE_SIGNED] = 'i',
      [SCLK_TYPE_UNSIGNED] = 'u', [SCLK_TYPE_REAL] = 'f', [SCLK_TYPE_COMPLEX] = 'c',
      [SCLK_TYPE_POINTER] = 'u'};
  if (type->kind == SCLK_TYPE_STRUCT) {
    write_struct(to, type);
    return;
  }
  char letter = letters[type->kind];
  char order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';
  fprintf(to, "'%c%c%zu'", letter == 'V' || type->size == 1 ? '|' : order, letter, type->size);
}

static char *dictionary(const sclk_type *type, const shape *s) {
  char *text;
  size_t length;
  FILE *to = open_memstream(&text, &length);
  if (to) {
    fputs("{'descr': ", to);
    write_type(to, type);
    fputs(", 'fortran_order': False, 'shape': ", to);
    write_shape(to, s->rank, s->extents);
    fputs(", }", to);
  }
  if (!to || fclose(to) != 0)
    fail("there is not enough memory for a .npy header");
  return text;
}

static int version_for(const char *text, size_t room) {
  for (const char *at = text; *at; at++)
    if ((unsigned char)*at >= 0x80)
      return 3;
  return room + ALIGNMENT > UINT16_MAX ? 2 : 1;
}

char *npy_preamble(const sclk_type *type, const shape *s, size_t *length) {
  char *text = dictionary(type, s);
  int digits = s->rank > 0 ? snprintf(NULL, 0, "%zu", s->extents[0]) : 0;
  size_t room = strlen(text) + (size_t)(WIDEST_EXTENT - digits) + 1;
  int major = version_for(text, room);
  size_t length_bytes = major == 1 ? 2 : 4;
  size_t start = NPY_MAGIC_BYTES + 2 + length_bytes;
  *length = (start + room + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;

  char *preamble = allocate(*length + 1, 1);
  strcpy(preamble, NPY_MAGIC);
  preamble[NPY_MAGIC_BYTES] = (char)major;
  for (size_t i = 0; i < length_bytes; i++)
    preamble[start - length_bytes + i] = (char)((*length - start) >> 8 * i);
  sprintf(preamble + start, "%-*s\n", (int)(*length - start - 1), text);
  free(text);
  return preamble;
}
