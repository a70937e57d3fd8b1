/* Clocks size a queue for stages that fire exactly on time. Two kinds of stage do not, and the
   tokens that wait because of them need room too:

   - one that is ahead through a delay fires as soon as it can, so that its tokens get the plain
     values of the call that determines them;
   - one that takes from a source waits until an output needs its tokens. */
#include "passes/nodes/stages.h"

enum {
  LEAST_EXTRA_BYTES = 128, /* any batch has room for this */
  MOST_EXTRA_BYTES = 16 << 20
};

static void add_backlog(view *reader, int64_t bytes) {
  if (bytes > LEAST_EXTRA_BYTES && bytes <= MOST_EXTRA_BYTES)
    reader->backlog = count_add(reader->backlog, bytes);
}

/* `firings` has an entry for each stage. */
static int64_t bytes_written(const int64_t *firings, const view *reader) {
  return count_mul(firings[reader->from->writer->index], reader->from->type.bytes);
}

static int64_t tokens_given(const int64_t *firings, const view *reader) {
  int64_t bytes = bytes_written(firings, reader);
  if (bytes >= ENDLESS || reader->from->constant)
    return ENDLESS;
  int64_t spare = bytes - reader->start - reader->size;
  return spare < 0 ? 0 : spare / reader->hop + 1;
}

static int64_t firings_without_input(arena *memory, const int64_t *firings, const stage *s) {
  if (s->kind == STAGE_MERGE && s->w)
    return count_min(
        word_letters_within(s->w, tokens_given(firings, &s->readers.items[0])),
        word_letters_within(word_not(memory, s->w), tokens_given(firings, &s->readers.items[1])));
  int64_t most = s->kind == STAGE_INPUT || s->kind == STAGE_NODE ? 0 : ENDLESS;
  list_each (reader, s->readers)
    most = count_min(most, tokens_given(firings, reader));
  return s->w && most < ENDLESS ? word_sum(s->w, most) : most;
}

static int64_t tokens_taken(const stage *s, const view *reader, int64_t firings) {
  if (s->kind != STAGE_MERGE || !s->w)
    return firings;
  int64_t ones = word_sum(s->w, firings);
  return reader == s->readers.items ? ones : firings - ones;
}

static void hold_early_tokens(arena *memory, const stage_list *sweep) {
  int64_t *firings = arena_array(memory, int64_t, sweep->count);
  for (int i = 0; i < sweep->count; i++)
    firings[i] = ENDLESS;
  bool lowered = true;
  for (int pass = 0; lowered && pass <= sweep->count; pass++) {
    lowered = false;
    list_each (s, *sweep) {
      int64_t most = firings_without_input(memory, firings, *s);
      lowered |= most < firings[(*s)->index];
      firings[(*s)->index] = most;
    }
  }
  list_each (s, *sweep) {
    if ((*s)->readers.count < 2 || firings[(*s)->index] >= ENDLESS)
      continue;
    list_each (reader, (*s)->readers) {
      int64_t taken = count_mul(tokens_taken(*s, reader, firings[(*s)->index]), reader->hop);
      add_backlog(reader, bytes_written(firings, reader) - taken);
    }
  }
}

/* For each stage, whether a source leads to it. */
static const bool *find_stages_after_sources(arena *memory, const stage_list *sweep) {
  bool *after = arena_array(memory, bool, sweep->count);
  for (bool grew = true; grew;) {
    grew = false;
    list_each (s, *sweep) {
      bool reached = stage_is_source(*s);
      list_each (reader, (*s)->readers)
        reached |= after[reader->from->writer->index];
      grew |= reached && !after[(*s)->index];
      after[(*s)->index] = reached;
    }
  }
  return after;
}

/* A bound on the letters in a row that hold no more than that many ones. */
static int64_t letters_for_ones(const word *w, int64_t ones) {
  int64_t periods = w->period_weight > 0 ? ones / w->period_weight + 1 : 0;
  return count_add(w->prefix_length, count_mul(periods, w->period_length));
}

static void hold_tokens_for_sources(arena *memory, const stage_list *sweep) {
  const bool *after_source = find_stages_after_sources(memory, sweep);
  /* For each stage, the most firings that could be made while no output needs any of them. */
  int64_t *lag = arena_array(memory, int64_t, sweep->count);
  for (int i = sweep->count; i-- > 0;) {
    stage *s = sweep->items[i];
    int64_t tokens = s->kind == STAGE_SAMPLE && s->w ? letters_for_ones(s->w, lag[i]) : lag[i];
    list_each (reader, s->readers) {
      const stage *writer = reader->from->writer;
      int64_t waiting = count_mul(tokens, reader->hop);
      int64_t bytes = count_add(count_add(waiting, reader->hop), reader->backlog);
      lag[writer->index] = count_max(lag[writer->index], bytes / reader->from->type.bytes);
      if (after_source[i] && s->readers.count > 1 && !(writer->flags & STAGE_FREE))
        add_backlog(reader, waiting);
    }
  }
}

void stages_hold_waiting_tokens(const network *net, const stage_list *sweep) {
  hold_tokens_for_sources(net->memory, sweep);
  if (network_has_plain_parameters(net))
    hold_early_tokens(net->memory, sweep);
}
