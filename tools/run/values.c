/* Items as text. A list gives their numbers in order, and its brackets mean nothing. */

#include "tools/run/run.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char separators[] = ", \t\n[]{}()";

/* Any number, in its first bytes. */
typedef union {
  int8_t i8;
  int16_t i16;
  int32_t i32;
  int64_t i64;
  uint8_t u8;
  uint16_t u16;
  uint32_t u32;
  uint64_t u64;
#ifdef __FLT16_MAX__
  _Float16 half;
#endif
  float single;
  double twice;
  long double extended;
} number;

/* Whether this program can turn it to and from text. */
static bool is_number(const sclk_type *type) {
#ifndef __FLT16_MAX__
  if (strcmp(type->name, "float16") == 0 || strcmp(type->name, "complex32") == 0)
    return false;
#endif
  return type->kind != SCLK_TYPE_BYTES;
}

static long double load_real(const char *data, size_t size) {
  number n;
  memcpy(&n, data, size);
#ifdef __FLT16_MAX__
  if (size == sizeof n.half)
    return n.half;
#endif
  return size == sizeof n.single ? n.single : size == sizeof n.twice ? n.twice : n.extended;
}

/* Rounds once, straight to SIZE. Returns where the number ends, or TEXT if it is none or too large.
 */
static const char *read_real(const char *text, char *data, size_t size) {
  number n;
  memset(&n, 0, sizeof n);
  char *end;
  errno = 0;
  long double exact = strtold(text, &end);
  bool is_finite = isfinite(exact) || errno == ERANGE;
  if (size == sizeof n.single)
    n.single = strtof(text, NULL);
  else if (size == sizeof n.twice)
    n.twice = strtod(text, NULL);
#ifdef __FLT16_MAX__
  else if (size == sizeof n.half)
    n.half = (_Float16)exact;
#endif
  else
    n.extended = exact;
  memcpy(data, &n, size);
  return is_finite && isinf(load_real(data, size)) ? text : end;
}

/* ---- Reading */

static bool is_imaginary_unit(const char *text) {
  return strcmp(text, "j") == 0 || strcmp(text, "i") == 0;
}

/* Reads 1, 2j or 1+2j into two parts of SIZE each, which start as zeros. */
static bool read_complex(const char *word, char *data, size_t size) {
  const char *end = read_real(word, data, size);
  if (end == word || !*end)
    return end != word;
  if (is_imaginary_unit(end)) {
    memcpy(data + size, data, size);
    memset(data, 0, size);
    return true;
  }
  return strchr("+-", *end) && is_imaginary_unit(read_real(end, data + size, size));
}

static bool read_integer(const char *word, const sclk_type *type, char *data) {
  bool is_negative = *word == '-';
  const char *digits = word + (is_negative || *word == '+');
  char *end;
  errno = 0;
  uint64_t magnitude = strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
  uint64_t most = UINT64_MAX >> (64 - 8 * type->size);
  if (type->kind == SCLK_TYPE_SIGNED)
    most = most / 2 + is_negative;
  else if (type->kind == SCLK_TYPE_POINTER || is_negative)
    most = 0;
  else if (type->kind == SCLK_TYPE_BOOL)
    most = 1;
  uint64_t bits = is_negative ? -magnitude : magnitude;
  number n = {.u64 = bits};
  if (type->size == sizeof n.u8)
    n.u8 = (uint8_t)bits;
  else if (type->size == sizeof n.u16)
    n.u16 = (uint16_t)bits;
  else if (type->size == sizeof n.u32)
    n.u32 = (uint32_t)bits;
  memcpy(data, &n, type->size);
  return *digits >= '0' && *digits <= '9' && !*end && errno == 0 && magnitude <= most;
}

static bool is_truth_word(const char *word) {
  return strcasecmp(word, "true") == 0 || strcasecmp(word, "false") == 0;
}

static bool read_number(const char *word, const sclk_type *type, char *data) {
  if (type->kind == SCLK_TYPE_COMPLEX)
    return read_complex(word, data, type->size / 2);
  if (type->kind == SCLK_TYPE_REAL)
    return !*read_real(word, data, type->size);
  if (type->kind == SCLK_TYPE_BOOL && is_truth_word(word))
    word = strcasecmp(word, "true") == 0 ? "1" : "0";
  return read_integer(word, type, data);
}

typedef struct {
  const request *request;
  const char *at;
} list_reader;

static bool has_more(list_reader *list) {
  list->at += strspn(list->at, separators);
  return *list->at;
}

/* The caller frees it. */
static char *next_word(list_reader *list) {
  int length = (int)strcspn(list->at, separators);
  list->at += length;
  return formatted("%.*s", length, list->at - length);
}

static void read_item(list_reader *list, const sclk_type *type, char *data) {
  const sclk_parameter_info *p = list->request->parameter;
  for (const sclk_member *m = type->members; m < type->members + type->member_count; m++)
    for (size_t i = 0; i < count_items(m->rank, m->shape); i++)
      read_item(list, m->type, data + m->offset + i * m->type->size);
  if (type->kind == SCLK_TYPE_STRUCT)
    return;
  if (!is_number(type))
    fail_usage("%s cannot be written as a number, so give '%s' a file", type->name, p->name);
  if (!has_more(list))
    fail_usage("the values for '%s' end within a %s", p->name, p->type->name);
  char *word = next_word(list);
  if (!read_number(word, type, data))
    fail_usage("'%s', given for '%s', is not a value of type %s", word, p->name, type->name);
  free(word);
}

bool is_value_list(const char *text) {
  list_reader list = {NULL, text};
  if (!has_more(&list))
    return true;
  char *word = next_word(&list), *end;
  strtold(word, &end);
  if (end != word && (*end == '+' || *end == '-'))
    strtold(end, &end);
  bool is_value = is_truth_word(word) || (end != word && (!*end || is_imaginary_unit(end)));
  free(word);
  return is_value;
}

void *parse_values(const request *r, const char *text, size_t *count) {
  const sclk_type *type = r->parameter->type;
  if (!type)
    fail_usage("the type that '%s' points to is not known, so give it a file", r->parameter->name);
  *count = 1;
  char *data = allocate(1, type->size);
  if (strcmp(text, "0") == 0)
    return data;
  list_reader list = {r, text};
  for (*count = 0; has_more(&list); ++*count) {
    data = sclk_buffer_resize_(data, (*count + 1) * type->size);
    if (!data)
      fail("there is not enough memory for the values of '%s'", r->parameter->name);
    memset(data + *count * type->size, 0, type->size);
    read_item(&list, type, data + *count * type->size);
  }
  return data;
}

/* ---- Printing */

/* With the fewest digits that read back as the same number, but without an early exponent. */
static void print_real(FILE *to, const char *data, size_t size, const char *format) {
  long double value = load_real(data, size);
  char text[64], again[sizeof(number)];
  for (int digits = size < sizeof(float) ? 3 : 6; digits <= 40; digits++) {
    snprintf(text, sizeof text, format, digits, value);
    read_real(text, again, size);
    if (isnan(value) || load_real(again, size) == value)
      break;
  }
  fputs(text, to);
}

static void print_integer(FILE *to, const sclk_type *type, const char *data) {
  number n;
  memcpy(&n, data, type->size);
  size_t size = type->size;
  if (type->kind == SCLK_TYPE_SIGNED)
    fprintf(to, "%" PRId64, size == 1 ? n.i8 : size == 2 ? n.i16 : size == 4 ? n.i32 : n.i64);
  else
    fprintf(to, "%" PRIu64, size == 1 ? n.u8 : size == 2 ? n.u16 : size == 4 ? n.u32 : n.u64);
}

static void print_item(FILE *to, const sclk_type *type, const char *data) {
  if (type->kind == SCLK_TYPE_STRUCT) {
    for (const sclk_member *m = type->members; m < type->members + type->member_count; m++) {
      fputs(m == type->members ? "{" : ", ", to);
      print_values(to, m->type, m->rank, m->shape, data + m->offset);
    }
    fputc('}', to);
  } else if (!is_number(type)) {
    for (size_t i = 0; i < type->size; i++)
      fprintf(to, "\\x%02x", (unsigned char)data[i]);
  } else if (type->kind == SCLK_TYPE_COMPLEX) {
    print_real(to, data, type->size / 2, "%.*Lg");
    print_real(to, data + type->size / 2, type->size / 2, "%+.*Lg");
    fputc('j', to);
  } else if (type->kind == SCLK_TYPE_REAL) {
    print_real(to, data, type->size, "%.*Lg");
  } else {
    print_integer(to, type, data);
  }
}

void print_values(FILE *to, const sclk_type *type, int rank, const size_t *extents,
                  const char *data) {
  if (rank == 0) {
    print_item(to, type, data);
    return;
  }
  size_t step = count_items(rank - 1, extents + 1) * type->size;
  fputc('[', to);
  for (size_t i = 0; i < extents[0]; i++) {
    fputs(i ? ", " : "", to);
    print_values(to, type, rank - 1, extents + 1, data + i * step);
  }
  fputc(']', to);
}
