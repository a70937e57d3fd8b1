/* A plain interpreter of Kahn networks. It knows nothing of clocks or buffers: every wire keeps all
   its tokens, and each operation makes its next one whenever that is determined. */
#ifndef TESTSUITE_NODES_AUX_KAHN_H
#define TESTSUITE_NODES_AUX_KAHN_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned long long token;

enum {
  MAX_WIRES = 80,
  GAIN = 5
};

static token current_gain = GAIN;

typedef enum {
  INPUT,   /* number a */
  COUNTER, /* 0, GAIN, 2 * GAIN, ... */
  SAME,    /* a */
  MAP,     /* current_gain * a + 1 */
  ADD,     /* 3 * a + b */
  WHEN,    /* a, by the word */
  MERGE,   /* a and b, by the word; b is current_gain if it is -1 */
  DELAY,   /* n times b, then a */
  FBY,     /* the first of a + 1, then a */
  WINDOW,  /* first * 3 + last, of windows of n tokens, b apart */
  SPREAD,  /* a, then its complement */
  CHOOSE,  /* for an odd a the sum of those so far, else a */
} kahn_kind;

/* Operation i defines wire i. Each letter of its word stands for n. */
typedef struct {
  kahn_kind kind;
  int a, b, n;
  const char *word;
} kahn_op;

typedef struct {
  token *tokens;
  size_t count;
  size_t taken[2];
  token sum;
} kahn_wire;

static inline bool letter_of(const kahn_op *op, size_t position) {
  size_t prefix = (size_t)(strchr(op->word, '(') - op->word);
  size_t period = strlen(op->word) - prefix - 2;
  size_t index = position / (size_t)op->n;
  return op->word[index < prefix ? index : prefix + 1 + (index - prefix) % period] == '1';
}

static inline bool token_at(const kahn_wire *from, size_t index, token *value) {
  if (index < from->count)
    *value = from->tokens[index];
  return index < from->count;
}

static inline bool next_selected(const kahn_op *op, kahn_wire *wires, kahn_wire *w, token *value) {
  if (op->kind == WHEN) {
    while (token_at(&wires[op->a], w->taken[0], value))
      if (letter_of(op, w->taken[0]++))
        return true;
    return false;
  }
  int side = !letter_of(op, w->count);
  *value = current_gain;
  bool ready = (side && op->b < 0) || token_at(&wires[side ? op->b : op->a], w->taken[side], value);
  w->taken[side] += ready;
  return ready;
}

static inline bool next_token(const kahn_op *op, kahn_wire *wires, kahn_wire *w, token *value) {
  size_t i = w->count;
  const kahn_wire *a = &wires[op->a];
  token first = 0, second = 0;
  bool ready = true;
  switch (op->kind) {
  case INPUT:
    return false;
  case WHEN:
  case MERGE:
    return next_selected(op, wires, w, value);
  case COUNTER:
    *value = i * GAIN;
    return true;
  case DELAY:
    *value = (token)op->b;
    return i < (size_t)op->n || token_at(a, i - (size_t)op->n, value);
  case FBY:
    ready = token_at(a, i > 0 ? i - 1 : 0, &first);
    *value = first + (i == 0);
    return ready;
  case ADD:
  case WINDOW:
    ready = op->kind == ADD
                ? token_at(a, i, &first) && token_at(&wires[op->b], i, &second)
                : token_at(a, i * op->b, &first) && token_at(a, i * op->b + op->n - 1, &second);
    *value = 3 * first + second;
    return ready;
  case SPREAD:
    ready = token_at(a, i / 2, &first);
    *value = i % 2 ? ~first : first;
    return ready;
  default:
    ready = token_at(a, i, &first);
    w->sum += first % 2 ? first : 0;
    *value = op->kind == MAP                   ? current_gain * first + 1
             : op->kind == CHOOSE && first % 2 ? w->sum
                                               : first;
    return ready;
  }
}

/* Adds every token that the inputs now determine, up to `cap` on a wire. */
static inline void interpret_more(const kahn_op *ops, int count, token *const inputs[2],
                                  const size_t lengths[2], size_t cap, kahn_wire *wires) {
  for (int i = 0; i < count; i++)
    for (; ops[i].kind == INPUT && wires[i].count < lengths[ops[i].a]; wires[i].count++)
      wires[i].tokens[wires[i].count] = inputs[ops[i].a][wires[i].count];
  for (bool moved = true; moved;) {
    moved = false;
    for (int i = 0; i < count; i++)
      for (kahn_wire *w = &wires[i];
           w->count < cap && next_token(&ops[i], wires, w, &w->tokens[w->count]); w->count++)
        moved = true;
  }
}

static inline void interpret(const kahn_op *ops, int count, token *const inputs[2],
                             const size_t lengths[2], size_t cap, kahn_wire *wires) {
  for (int i = 0; i < count; i++)
    wires[i] = (kahn_wire){.tokens = realloc(wires[i].tokens, cap * sizeof(token))};
  interpret_more(ops, count, inputs, lengths, cap, wires);
}

#endif
