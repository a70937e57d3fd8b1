/* Parses the header of a .npy file: as much of Python's syntax as NumPy has ever written there. */

#include "tools/run/npy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
  DEEPEST_STRUCT = 32
};

static const char damaged[] = "has a damaged .npy header";
static const char too_large[] = "claims a size that no array can have";

typedef struct {
  const char *at;
  bool is_latin1;
  const char *problem; /* the first; after it nothing more is accepted */
} parser;

static bool refuse(parser *p, const char *problem) {
  if (!p->problem)
    p->problem = problem;
  return false;
}

static char peek(parser *p) {
  p->at += strspn(p->at, " \t\r\n");
  return p->problem ? '\0' : *p->at;
}

static bool accept(parser *p, const char *token) {
  if (!peek(p) || strncmp(p->at, token, strlen(token)) != 0)
    return false;
  p->at += strlen(token);
  return true;
}

static bool expect(parser *p, const char *token) {
  return accept(p, token) || refuse(p, damaged);
}

/* Goes on to the next part of a sequence, and returns false at its END. */
static bool has_next(parser *p, bool is_first, const char *end) {
  if (!is_first && !accept(p, ",")) {
    expect(p, end);
    return false;
  }
  return !accept(p, end) && !p->problem;
}

/* Returns it in UTF-8, for the caller to free. An escape only keeps a quote from ending it, since
   no name in C needs one. */
static char *read_string(parser *p) {
  accept(p, "u");
  char quote = peek(p);
  const char *end = quote == '\'' || quote == '"' ? p->at + 1 : "";
  while (*end && *end != quote)
    end += end[0] == '\\' && end[1] ? 2 : 1;
  if (!*end) {
    refuse(p, damaged);
    return allocate(1, 1);
  }
  char *text = allocate(2, (size_t)(end - p->at)), *to = text;
  for (p->at++; p->at < end; p->at++) {
    unsigned char c = (unsigned char)*p->at;
    if (c >= 0x80 && p->is_latin1) {
      *to++ = (char)(0xc0 | c >> 6);
      c = 0x80 | (c & 0x3f);
    }
    *to++ = iscntrl(c) ? '?' : (char)c;
  }
  p->at++;
  return text;
}

static void read_shape(parser *p, shape *s) {
  s->rank = 0;
  for (expect(p, "("); has_next(p, s->rank == 0, ")");) {
    if (!isdigit((unsigned char)peek(p))) {
      refuse(p, damaged);
    } else if (s->rank == SCLK_MAX_RANK) {
      refuse(p, "has more than 12 dimensions");
    } else {
      s->extents[s->rank++] = strtoull(p->at, (char **)&p->at, 10);
      accept(p, "L");
    }
  }
}

/* Sets *BYTES to the size of an array of TYPE. */
static bool measure(parser *p, const shape *s, const stored_type *type, size_t *bytes) {
  size_t count = count_items(s->rank, s->extents);
  return (count != SIZE_MAX && !__builtin_mul_overflow(count, type->size, bytes) &&
          *bytes <= PTRDIFF_MAX) ||
         refuse(p, too_large);
}

/* ---- Types */

static bool is_number_size(int kind, size_t size) {
  if (kind == SCLK_TYPE_BOOL)
    return size == 1;
  size_t part = kind == SCLK_TYPE_COMPLEX ? size / 2 : size;
  return size <= 32 && part > 0 && size % part == 0;
}

/* Such as "<f4". */
static void read_code(parser *p, const char *code, stored_type *type) {
  static const char letters[] = "VbiufcS";
  static const int kinds[] = {SCLK_TYPE_BYTES,    SCLK_TYPE_BOOL, SCLK_TYPE_SIGNED,
                              SCLK_TYPE_UNSIGNED, SCLK_TYPE_REAL, SCLK_TYPE_COMPLEX,
                              SCLK_TYPE_BYTES};
  type->is_swapped = *code == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<');
  code += *code && strchr("<>|=", *code);
  if (*code == 'O')
    refuse(p, "holds Python objects, not numbers; save an array of a numeric dtype");
  if (*code == 'U')
    refuse(p, "holds Unicode strings, not numbers; save an array of a numeric dtype");
  if (*code == 'M' || *code == 'm')
    refuse(p, "holds dates or times; save them with view('int64')");
  const char *letter = *code ? strchr(letters, *code) : NULL;
  if (!letter || !isdigit((unsigned char)code[1])) {
    refuse(p, "has a type that is not known");
    return;
  }
  char *end;
  type->size = strtoull(code + 1, &end, 10);
  type->kind = kinds[letter - letters];
  type->is_text = *letter == 'S';
  if (*end || (type->kind != SCLK_TYPE_BYTES && !is_number_size(type->kind, type->size)))
    refuse(p, "has a type that is not known");
}

static void read_type(parser *p, stored_type *type, int depth);

/* A name may come after a title, in a pair. */
static const char *read_member_name(parser *p) {
  if (!accept(p, "("))
    return read_string(p);
  sclk_global_free(read_string(p));
  expect(p, ",");
  const char *name = read_string(p);
  expect(p, ")");
  return name;
}

static stored_member *read_member(parser *p, int depth) {
  stored_member *member = allocate(1, sizeof *member);
  expect(p, "(");
  member->name = read_member_name(p);
  expect(p, ",");
  read_type(p, &member->type, depth);
  if (has_next(p, false, ")")) {
    read_shape(p, &member->shape);
    if (has_next(p, false, ")"))
      refuse(p, damaged);
  }
  return member;
}

static void release_member(stored_member *member) {
  npy_release(&member->type);
  sclk_global_free((char *)member->name);
  sclk_global_free(member);
}

/* Padding is written as members with no name. */
static void read_struct(parser *p, stored_type *type, int depth) {
  type->kind = SCLK_TYPE_STRUCT;
  stored_member **link = &type->members;
  for (bool is_first = true; has_next(p, is_first, "]"); is_first = false) {
    stored_member *member = read_member(p, depth);
    size_t bytes = 0;
    member->offset = type->size;
    if (measure(p, &member->shape, &member->type, &bytes) && (type->size += bytes) > PTRDIFF_MAX)
      refuse(p, too_large);
    if (*member->name) {
      *link = member;
      link = &member->next;
    } else {
      release_member(member);
    }
  }
}

static void read_type(parser *p, stored_type *type, int depth) {
  if (depth > DEEPEST_STRUCT) {
    refuse(p, "has structs that are nested more than 32 deep");
  } else if (accept(p, "[")) {
    read_struct(p, type, depth + 1);
  } else {
    char *code = read_string(p);
    read_code(p, code, type);
    sclk_global_free(code);
  }
}

void npy_release(stored_type *type) {
  while (type->members) {
    stored_member *member = type->members;
    type->members = member->next;
    release_member(member);
  }
}

/* ---- The dictionary */

enum {
  KEY_DESCR,
  KEY_ORDER,
  KEY_SHAPE,
  KEY_COUNT
};

static int read_key(parser *p) {
  static const char *const keys[] = {"descr", "fortran_order", "shape"};
  char *text = read_string(p);
  int key = 0;
  while (key < KEY_COUNT && strcmp(text, keys[key]) != 0)
    key++;
  sclk_global_free(text);
  expect(p, ":");
  return key;
}

const char *npy_parse(const char *text, size_t length, int major, npy_header *header) {
  parser p = {text, major < 3, NULL};
  *header = (npy_header){0};
  unsigned seen = 0;
  for (expect(&p, "{"); has_next(&p, seen == 0, "}");) {
    int key = read_key(&p);
    if (key == KEY_COUNT || (seen & 1U << key))
      refuse(&p, damaged);
    else if (key == KEY_DESCR)
      read_type(&p, &header->type, 0);
    else if (key == KEY_SHAPE)
      read_shape(&p, &header->shape);
    else if (!(header->is_fortran = accept(&p, "True")))
      expect(&p, "False");
    seen |= 1U << key;
  }
  if (peek(&p) || p.at != text + length || seen != (1U << KEY_COUNT) - 1)
    refuse(&p, damaged);
  if (header->type.size == 0)
    refuse(&p, "has items of no size");
  measure(&p, &header->shape, &header->type, &header->bytes);
  return p.problem;
}
