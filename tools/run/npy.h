/* NumPy's .npy format: a magic string, a version, the length of a header, the header, and the
   items. The header is a Python dictionary of the items' type, their order and the array's shape.
 */

#ifndef STREAMCLK_TOOLS_RUN_NPY_H
#define STREAMCLK_TOOLS_RUN_NPY_H

#include "tools/run/run.h"

#define NPY_MAGIC "\x93NUMPY"

enum {
  NPY_MAGIC_BYTES = 6,
  NPY_LONGEST_HEADER = 1 << 20
};

/* The type of a file's items. */
typedef struct stored_type {
  int kind;     /* one of SCLK_TYPE_... */
  bool is_text; /* bytes that are a string, and so stand for an array of char */
  bool is_swapped;
  size_t size;
  struct stored_member *members;
} stored_type;

typedef struct stored_member {
  struct stored_member *next;
  const char *name; /* in UTF-8 */
  size_t offset;
  shape shape;
  stored_type type;
} stored_member;

typedef struct {
  stored_type type;
  shape shape;
  bool is_fortran;
  size_t bytes; /* of all the items */
} npy_header;

/* ---- npy_read.c */

/* Reads TEXT, the header of a file of version MAJOR, which a null character follows. Returns what
   is wrong with it, or null. */
const char *npy_parse(const char *text, size_t length, int major, npy_header *header);

void npy_release(stored_type *type);

/* ---- npy_write.c */

/* All that comes before the items. Its length does not depend on the first extent. */
char *npy_preamble(const sclk_type *type, const shape *s, size_t *length);

/* ---- conversion.c */

/* Copies numbers of UNIT bytes each, from one place in a stored item to one in a wanted item. */
typedef struct {
  size_t from;
  size_t to;
  size_t bytes;
  size_t unit; /* 1 unless their bytes are to be reversed */
} move;

/* Puts members where C has them, and bytes in this machine's order. It never changes a value. */
typedef struct {
  size_t stored_size;
  size_t wanted_size;
  move *moves;
  size_t move_count;
} conversion;

/* Returns false if the types differ in more than that. A null WANTED takes anything. */
bool conversion_plan(conversion *c, const stored_type *stored, const sclk_type *wanted);
bool conversion_is_needed(const conversion *c);
void conversion_apply(const conversion *c, size_t count, char *to, const char *from);

/* As an sclk_type's name, but with no padding. */
const char *stored_type_name(const stored_type *type);

#endif
