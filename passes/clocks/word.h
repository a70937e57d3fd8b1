/* Ultimately periodic words of token counts, kept as runs of equal letters.

   A word has its shortest prefix and period, so equal words have equal runs. Instants and tokens
   are numbered from 1. A null word stands for one that is past the limits below: every function
   that returns a word accepts null and passes it on. */
#ifndef PASSES_CLOCKS_WORD_H
#define PASSES_CLOCKS_WORD_H

#include "passes/clocks/number.h"
#include "passes/support/text.h"

#define WORD_MAX_RUNS (1 << 22)
/* Of the instants, and of the tokens, in the prefix and one period. */
#define WORD_MAX_COUNT (INT64_C(1) << 48)
/* Of the steps that one operation on words may take. */
#define WORD_MAX_WORK (INT64_C(1) << 25)

typedef struct {
  int64_t letter;
  int64_t end; /* the instants up to the end of this run */
  int64_t sum; /* the tokens in them */
} word_run;

typedef struct {
  const word_run *runs; /* those of the prefix, then those of the period */
  int run_count;
  int prefix_runs;
  int64_t prefix_length;
  int64_t prefix_weight;
  int64_t period_length;
  int64_t period_weight;
  int64_t largest_letter;
} word;

/* Building */

typedef struct {
  arena *memory;
  LIST(word_run) runs;
  bool too_large;
} word_builder;

word_builder word_begin(arena *memory);
void word_append(word_builder *builder, int64_t letter, int64_t count);
/* Appends all of `part`, `times` times. */
void word_append_repeated(word_builder *builder, const word_builder *part, int64_t times);
int64_t word_built_length(const word_builder *builder);
/* The period, which must not be empty, is all that follows the first `prefix_length` letters. */
const word *word_finish(const word_builder *builder, int64_t prefix_length);

/* `0^wait (letter 0^(every - 1))` */
const word *word_pulse(arena *memory, int64_t wait, int64_t letter, int64_t every);

/* Reading */

/* The tokens in the first `instants` instants. */
int64_t word_sum(const word *w, int64_t instants);
/* The instant that carries a token: 0 for token 0, and ENDLESS for one that never comes. */
int64_t word_date(const word *w, int64_t token);
/* The letters that are read before they add up to more than `tokens`. */
int64_t word_letters_within(const word *w, int64_t tokens);
ratio word_rate(const word *w);
bool word_equal(const word *a, const word *b);
/* Whether the word is `(letter)`. */
bool word_is_constant(const word *w, int64_t letter);

typedef struct {
  const word *w;
  int run;
  int64_t letter; /* the next one */
  int64_t left;   /* how often it comes in a row; ENDLESS in a period of one letter */
} word_cursor;

word_cursor word_cursor_at(const word *w, int64_t instants_before);
/* Moves past `count` letters, which is at most `left`. */
void word_cursor_skip(word_cursor *cursor, int64_t count);

/* Printing */

/* Spells the word as the parser reads it. */
void word_print(text *out, const word *w);
/* The same, but a long word is cut short and its lengths are given. */
const char *word_brief(arena *memory, const word *w);

#endif
