/* Samples and merges. Whole periods of a short word go to the stage's own loop, long runs are
   copied at once, and the rest goes token by token. */
#include "runtime/node/run.h"

/* Fewer periods than this are not worth a call. */
enum {
  LEAST_PERIODS = 4
};

typedef struct {
  char *at;
  int64_t hop;
  int64_t left;
} feed;

/* A sample has one input, in [0]. A merge takes from [0] for a 1 and from [1] for a 0. */
typedef struct {
  bool merges;
  feed in[2];
  feed out;
} flow;

static inline void step_feed(feed *f, int64_t tokens) {
  f->at += tokens * f->hop;
  f->left -= tokens;
}

/* Returns false if the letter must wait for a token or for room. */
static inline __attribute__((always_inline)) bool follow_letter(flow *f, bool one, size_t size) {
  feed *from = &f->in[f->merges && !one];
  bool gives = f->merges || one;
  if (from->left == 0 || (gives && f->out.left == 0))
    return false;
  if (gives) {
    memcpy(f->out.at, from->at, size);
    step_feed(&f->out, 1);
  }
  step_feed(from, 1);
  return true;
}

/* The letters come from `truths` if that is not null. Returns how many were followed. */
static inline __attribute__((always_inline)) int64_t follow_sized(flow *shared, stretch letters,
                                                                  const feed *truths, size_t size) {
  flow f = *shared;
  int64_t done = 0;
  for (; done < letters.count; done++) {
    bool one = truths ? truths->at[done * truths->hop] != 0 : (letters.bits >> letters.phase) & 1;
    if (!follow_letter(&f, one, size))
      break;
    letters.phase = letters.phase + 1 == letters.length ? 0 : letters.phase + 1;
  }
  *shared = f;
  return done;
}

static int64_t follow_letters(flow *f, stretch letters, const feed *truths) {
  switch (f->out.hop) {
  case 1:
    return follow_sized(f, letters, truths, 1);
  case 2:
    return follow_sized(f, letters, truths, 2);
  case 4:
    return follow_sized(f, letters, truths, 4);
  case 8:
    return follow_sized(f, letters, truths, 8);
  default:
    return follow_sized(f, letters, truths, (size_t)f->out.hop);
  }
}

static int64_t follow_run(flow *f, stretch letters) {
  feed *from = &f->in[f->merges && !letters.bits];
  int64_t count = smaller(letters.count, from->left);
  if (f->merges || letters.bits) {
    if (from->hop != f->out.hop)
      return follow_letters(f, letters, NULL);
    count = smaller(count, f->out.left);
    memcpy(f->out.at, from->at, (size_t)(count * from->hop));
    step_feed(&f->out, count);
  }
  step_feed(from, count);
  return count;
}

static int64_t periods_that_fit(const flow *f, const plan_pattern *period) {
  if (!f->merges)
    return smaller(f->in[0].left / period->length, f->out.left / period->weight);
  int64_t periods = smaller(f->out.left / period->length, f->in[0].left / period->weight);
  return smaller(periods, f->in[1].left / (period->length - period->weight));
}

static void follow_periods(const node_run *run, const plan_stage *s, flow *f, int64_t periods) {
  const plan_pattern *period = sclk_node_period(run, s);
  void *pointers[] = {f->in[0].at, f->merges ? f->in[1].at : f->out.at, f->out.at};
  function_of(run, s)(pointers, run->arguments, periods);
  step_feed(&f->in[0], periods * (f->merges ? period->weight : period->length));
  if (f->merges)
    step_feed(&f->in[1], periods * (period->length - period->weight));
  step_feed(&f->out, periods * (f->merges ? period->length : period->weight));
}

static void follow_word(const node_run *run, const plan_stage *s, flow *f) {
  const plan_pattern *period = sclk_node_period(run, s);
  int64_t *phase = &state_of(run, s)->phase;
  for (bool stalled = false; !stalled;) {
    stretch letters = sclk_node_stretch(run, s, *phase);
    if (s->function != PLAN_NONE && *phase >= period->start && f->out.left >= LEAST_PERIODS) {
      int64_t periods = periods_that_fit(f, period);
      if (periods >= LEAST_PERIODS && *phase == period->start)
        follow_periods(run, s, f, periods);
      else if (periods > LEAST_PERIODS)
        letters.count = period->start + period->length - *phase;
    }
    int64_t done = letters.length == 1 ? follow_run(f, letters) : follow_letters(f, letters, NULL);
    stalled = done < letters.count;
    *phase += done;
    if (*phase >= period->start + period->length)
      *phase = period->start + (*phase - period->start) % period->length;
  }
}

static feed feed_of(const node_run *run, int64_t reader) {
  int64_t tokens = tokens_for(run, reader);
  return (feed){tokens > 0 ? next_token(run, reader) : run->state, run->readers[reader].hop,
                tokens};
}

bool sclk_node_select(node_run *run, const plan_stage *s) {
  flow f = {.merges = s->kind == STAGE_MERGE};
  int64_t most = tokens_for(run, s->first_reader);
  if (f.merges)
    most = smaller(most + tokens_for(run, s->first_reader + 1), MOST_AT_ONCE);
  if (s->flags & STAGE_ON_DEMAND)
    most = smaller(most, state_of(run, s)->wanted);
  if (most == 0)
    return false;

  void *place;
  int64_t room = open_queue(run, s->first_queue, most, &place);
  f.out = (feed){place, run->queues[s->first_queue].step, room};
  /* Only now, as making room may have moved tokens that the stage itself reads. */
  for (int side = 0; side <= f.merges; side++)
    f.in[side] = feed_of(run, s->first_reader + side);
  flow before = f;
  if (s->pattern != PLAN_NONE) {
    follow_word(run, s, &f);
  } else {
    int64_t condition = s->first_reader + s->reader_count - 1;
    feed truths = feed_of(run, condition);
    take_tokens(run, condition, follow_letters(&f, (stretch){.count = truths.left}, &truths));
  }

  for (int side = 0; side <= f.merges; side++)
    take_tokens(run, s->first_reader + side, before.in[side].left - f.in[side].left);
  commit_queue(run, s->first_queue, room - f.out.left, place);
  state_of(run, s)->wanted -= s->flags & STAGE_ON_DEMAND ? room - f.out.left : 0;
  return f.in[0].left != before.in[0].left || f.in[1].left != before.in[1].left;
}

int64_t sclk_node_known_zeros(const node_run *run, const plan_stage *s, int64_t letters) {
  feed truths = feed_of(run, s->first_reader + s->reader_count - 1);
  int64_t zeros = 0;
  for (int64_t i = 0; i < smaller(letters, truths.left); i++)
    zeros += truths.at[i * truths.hop] == 0;
  return zeros;
}

int64_t sclk_node_tokens_taken(const node_run *run, const plan_stage *s, int64_t reader,
                               int64_t firings) {
  int64_t side = reader - s->first_reader;
  if (s->kind != STAGE_MERGE || side == 2)
    return firings;
  int64_t ones;
  if (s->pattern != PLAN_NONE) {
    int64_t phase = state_of(run, s)->phase;
    ones = sclk_node_ones(run, s, phase + firings) - sclk_node_ones(run, s, phase);
  } else {
    firings = smaller(firings, tokens_for(run, s->first_reader + 2));
    ones = firings - sclk_node_known_zeros(run, s, firings);
  }
  return side == 0 ? ones : firings - ones;
}
