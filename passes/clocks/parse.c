/* A recursive descent over this grammar. After the first mistake the input reads as ended.

     expression = factor {"on" factor}
     factor     = {"not"} (NAME | letters "(" letters ")")
     letters    = {(DIGIT | braces | "[" letters "]") ["^" (NUMBER | braces)]}
     braces     = "{" integer arithmetic as in C "}" */
#include "passes/clocks/parse.h"

#include "passes/clocks/algebra.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char clock_limits[] =
    "a clock's prefix and period may hold 2^48 instants, 2^48 tokens and "
    "2^22 changes of letter; use shorter periods, or ones that share factors";

static const char word_form[] = "write a word as prefix(period), with one digit for each instant, "
                                "such as \"0(10)\" or \"(1^50 {160})\"";

enum {
  MAX_NESTING = 64
};

typedef struct {
  arena *memory;
  const clock_scope *scope;
  const char *start;
  const char *at;
  const char *end;
  int nesting;
  int64_t work; /* the runs built so far, kept or not */
  parsed_clock result;
} parser;

static void fail(parser *p, const char *where, const char *cause, const char *remedy) {
  if (!p->result.cause)
    p->result = (parsed_clock){NULL, (size_t)(where - p->start), cause, remedy};
  p->at = p->end;
}

static void fail_too_large(parser *p, const char *where) {
  fail(p, where, "this clock word is too large", clock_limits);
}

/* The next character that is not a blank. */
static unsigned char peek(parser *p) {
  while (isspace((unsigned char)*p->at))
    p->at++;
  return (unsigned char)*p->at;
}

static bool accept(parser *p, const char *symbol) {
  peek(p);
  if (strncmp(p->at, symbol, strlen(symbol)) != 0)
    return false;
  p->at += strlen(symbol);
  return true;
}

static void expect(parser *p, const char *symbol) {
  if (!accept(p, symbol))
    fail(p, p->at, arena_format(p->memory, "expected '%s' in this clock word", symbol), word_form);
}

static bool starts_name(unsigned char c) {
  return isalpha(c) || c == '_' || c > 127;
}

static const char *read_name(parser *p) {
  const char *first = p->at;
  while (starts_name((unsigned char)*p->at) || isdigit((unsigned char)*p->at))
    p->at++;
  return arena_format(p->memory, "%.*s", (int)(p->at - first), first);
}

static bool accept_keyword(parser *p, const char *keyword) {
  peek(p);
  const char *first = p->at;
  if (strcmp(read_name(p), keyword) == 0)
    return true;
  p->at = first;
  return false;
}

static void nest(parser *p) {
  if (++p->nesting > MAX_NESTING)
    fail(p, p->at, "this clock word is nested too deeply", "nest it at most 64 deep");
}

/* Integer arithmetic */

static int64_t checked(parser *p, const char *where, int64_t value) {
  if (value >= -WORD_MAX_COUNT && value <= WORD_MAX_COUNT)
    return value;
  fail_too_large(p, where);
  return 0;
}

static int64_t read_number(parser *p, int base) {
  const char *first = p->at;
  char *after;
  int64_t value = strtoll(first, &after, base);
  p->at = after;
  return checked(p, first, value);
}

static int64_t read_arithmetic(parser *p, int tightness);

static int64_t read_constant(parser *p) {
  const char *first = p->at;
  const char *name = read_name(p);
  int64_t value = 0;
  if (!p->scope->find_constant || !p->scope->find_constant(name, &value))
    fail(p, first, arena_format(p->memory, "'%s' is not an enum constant", name),
         "macros do not expand in a string: declare the number with 'enum'");
  return checked(p, first, value);
}

static int64_t read_operand(parser *p) {
  int64_t value = 0;
  nest(p);
  if (accept(p, "-")) {
    value = -read_operand(p);
  } else if (accept(p, "+")) {
    value = read_operand(p);
  } else if (accept(p, "(")) {
    value = read_arithmetic(p, 0);
    expect(p, ")");
  } else if (isdigit(peek(p))) {
    value = read_number(p, 0);
  } else if (starts_name(peek(p))) {
    value = read_constant(p);
  } else {
    fail(p, p->at, "expected a number or an enum constant in this clock word", word_form);
  }
  p->nesting--;
  return value;
}

static int64_t apply(parser *p, const char *where, int64_t a, int64_t b) {
  int64_t product;
  switch (*where) {
  case '+':
    return a + b;
  case '-':
    return a - b;
  case '/':
  case '%':
    if (b != 0)
      return *where == '/' ? a / b : a % b;
    fail(p, where, "division by zero in this clock word", NULL);
    return 0;
  case '<':
  case '>':
    if (b < 0 || b > 62) {
      fail(p, where, "the shift count in this clock word is out of range", NULL);
      return 0;
    }
    if (*where == '>')
      return a >> b;
    return __builtin_mul_overflow(a, INT64_C(1) << b, &product) ? ENDLESS : product;
  default:
    return __builtin_mul_overflow(a, b, &product) ? ENDLESS : product;
  }
}

/* Reads operands joined by operators that bind at least as tightly as `tightness`. */
static int64_t read_arithmetic(parser *p, int tightness) {
  static const struct {
    const char *symbol;
    int tightness;
  } operators[] = {{"<<", 0}, {">>", 0}, {"+", 1}, {"-", 1}, {"*", 2}, {"/", 2}, {"%", 2}};

  int64_t value = read_operand(p);
  for (int i = 0; i < COUNT_OF(operators); i++) {
    if (operators[i].tightness < tightness || !accept(p, operators[i].symbol))
      continue;
    const char *where = p->at - strlen(operators[i].symbol);
    int64_t right = read_arithmetic(p, operators[i].tightness + 1);
    value = checked(p, where, apply(p, where, value, right));
    i = -1;
  }
  return value;
}

/* Reads what follows an opening brace. */
static int64_t read_braces(parser *p) {
  const char *first = p->at;
  int64_t value = read_arithmetic(p, 0);
  expect(p, "}");
  if (value >= 0)
    return value;
  fail(p, first, "a letter or exponent of a clock word cannot be negative", NULL);
  return 0;
}

/* Words */

static int64_t read_exponent(parser *p) {
  if (!accept(p, "^"))
    return 1;
  if (accept(p, "{"))
    return read_braces(p);
  if (isdigit(peek(p)))
    return read_number(p, 10);
  fail(p, p->at, "expected an exponent after '^' in this clock word", word_form);
  return 0;
}

static void read_letters(parser *p, word_builder *out);

static void read_group(parser *p, word_builder *out) {
  word_builder group = word_begin(p->memory);
  nest(p);
  if (peek(p) == ']')
    fail(p, p->at, "this group of a clock word is empty", word_form);
  read_letters(p, &group);
  p->nesting--;
  expect(p, "]");
  word_append_repeated(out, &group, read_exponent(p));
  p->work += group.runs.count;
}

static void read_letters(parser *p, word_builder *out) {
  for (;;) {
    unsigned char next = peek(p);
    const char *first = p->at;
    if (next != '[' && next != '{' && !isdigit(next))
      return;
    p->at++;
    if (next == '[') {
      read_group(p, out);
    } else {
      int64_t letter = next == '{' ? read_braces(p) : next - '0';
      word_append(out, letter, read_exponent(p));
    }
    if (out->too_large || p->work > 2 * (int64_t)WORD_MAX_RUNS)
      fail_too_large(p, first);
  }
}

static const word *read_word(parser *p) {
  word_builder out = word_begin(p->memory);
  read_letters(p, &out);
  int64_t prefix_length = word_built_length(&out);
  expect(p, "(");
  read_letters(p, &out);
  if (peek(p) == ')' && word_built_length(&out) == prefix_length)
    fail(p, p->at, "the period of this clock word is empty", word_form);
  expect(p, ")");
  return p->result.cause ? NULL : word_finish(&out, prefix_length);
}

static const word *read_named_clock(parser *p) {
  const char *first = p->at;
  const char *name = read_name(p);
  const word *w = p->scope->find_clock ? p->scope->find_clock(name) : NULL;
  if (!w)
    fail(p, first, arena_format(p->memory, "no clock is named '%s'", name),
         "name it first, with '#pragma streamclk clock NAME \"word\"'");
  return w;
}

static const word *read_factor(parser *p) {
  peek(p);
  const char *first = p->at;
  int flips = 0;
  while (accept_keyword(p, "not"))
    flips++;
  const word *w = starts_name(peek(p)) ? read_named_clock(p) : read_word(p);
  if (w && flips > 0 && w->largest_letter > 1) {
    fail(p, first, "'not' needs a word of zeros and ones", NULL);
    return NULL;
  }
  return flips % 2 == 1 ? word_not(p->memory, w) : w;
}

parsed_clock clock_parse(arena *memory, const char *source, size_t length,
                         const clock_scope *scope) {
  parser p = {memory, scope, source, source, source + length, 0, 0, {0}};
  const word *w = read_factor(&p);
  while (w && p.work <= 4 * (int64_t)WORD_MAX_RUNS && accept_keyword(&p, "on")) {
    w = word_on(memory, w, read_factor(&p));
    p.work += w ? w->run_count : 0;
  }
  if (!w || p.work > 4 * (int64_t)WORD_MAX_RUNS)
    fail_too_large(&p, source);
  peek(&p);
  if (p.at != p.end)
    fail(&p, p.at, "expected 'on' or the end of this clock word", word_form);
  if (!p.result.cause)
    p.result.w = w;
  return p.result;
}
