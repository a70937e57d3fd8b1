/* Runs each generated node on whole streams and in random pieces, against the interpreter. */
#include "testsuite/lib/bits.h"
#include "testsuite/nodes/aux/expect.h"
#include "testsuite/nodes/aux/kahn.h"

#define PARAMETERS                                                                                 \
  token gain, sclk_stream token x0, sclk_stream token x1, sclk_out token y0, sclk_out token y1

static inline token ends(const token *window, int size) {
  return 3 * window[0] + window[size - 1];
}

sclk_node void count_by(token gain, sclk_out token y) {
  y = sclk_merge("1(0)", 0, gain + sclk_buffer(y));
}

sclk_node void spread(sclk_stream token x, sclk_out token y) {
  token pair[2] = {x, ~x};
  y = sclk_ungroup(pair);
}

sclk_node void choose(sclk_stream token x, sclk_out token y) {
  _Bool odd = x % 2;
  token sum = sclk_when(x, odd) + sclk_fby(0, sum);
  y = sclk_merge(odd, sum, sclk_when(x, !odd));
}

enum {
  LONGEST_INPUT = 9000,
  CAP = 50000
};

typedef sclk_port(token) port;

typedef struct {
  const char *name;
  const kahn_op *ops;
  int count;
  void (*whole)(const port *ports);
  void (*reset)(void);
  int (*step)(bool last, port *ports);
} subject;

static uint64_t seed = 1;
static token streams[4][2 * CAP + 1];
static kahn_wire wires[MAX_WIRES];
static size_t lengths[4];
static bool endless[4];

static size_t random_size(size_t most) {
  return next_random(&seed) % (most + 1);
}

static void find_wanted_tokens(const subject *s) {
  for (size_t cap = CAP; cap <= 2 * CAP; cap += CAP) {
    interpret(s->ops, s->count, (token *[]){streams[0], streams[1]}, lengths, cap, wires);
    for (int i = 2; i < 4; i++) {
      endless[i] = wires[s->count - 4 + i].count != lengths[i];
      lengths[i] = cap == CAP ? wires[s->count - 4 + i].count : lengths[i];
    }
  }
}

static bool outputs_are_right(const subject *s) {
  bool right = true;
  for (int i = 2; i < 4; i++) {
    right &= memcmp(streams[i], wires[s->count - 4 + i].tokens, lengths[i] * sizeof(token)) == 0;
    memset(streams[i], 0xa5, lengths[i] * sizeof(token));
  }
  return right;
}

static void check_whole_streams(const subject *s) {
  port ports[4];
  for (int i = 0; i < 4; i++)
    ports[i] = (port){streams[i], lengths[i]};
  s->whole(ports);
  EXPECT(outputs_are_right(s));
  ports[2].count++;
  if (!endless[2])
    EXPECT_FAULT(SCLK_ERROR_SHAPE, "the inputs determine only", s->whole(ports));
}

static void check_pieces(const subject *s, size_t largest) {
  static token spill[LONGEST_INPUT];
  size_t done[4] = {0};
  s->reset();
  bool last = false;
  for (int status = SCLK_NEED_INPUT; status != SCLK_DONE && !failures;) {
    port ports[4], before[4];
    for (int i = 0; i < 4; i++) {
      size_t left = done[i] < lengths[i] ? lengths[i] - done[i] : 0;
      size_t piece = 1 + random_size(largest - 1);
      ports[i] =
          (port){streams[i] + (left ? done[i] : 0), (last && i < 2) || piece > left ? left : piece};
      if (i >= 2 && left == 0)
        ports[i] = (port){spill, piece};
      before[i] = ports[i];
    }
    status = s->step(last, ports);
    EXPECT(status != SCLK_NEED_INPUT || ports[0].count == 0 || ports[1].count == 0);
    EXPECT(status != SCLK_NEED_ROOM || ports[2].count == 0 || ports[3].count == 0);
    bool moved = false;
    for (int i = 0; i < 4; i++) {
      moved |= ports[i].count < before[i].count && done[i] < lengths[i];
      done[i] += before[i].count - ports[i].count;
    }
    last |= !moved;
    if ((endless[2] || endless[3]) && done[2] >= lengths[2] && done[3] >= lengths[3])
      break;
  }
  for (int i = 2; i < 4; i++)
    EXPECT(endless[i] ? done[i] >= lengths[i] : done[i] == lengths[i]);
  EXPECT(outputs_are_right(s));
}

/* The gain changes with each piece, and first one input and then the other runs far ahead. */
static void check_changing_gain(const subject *s, size_t largest) {
  token *inputs[] = {streams[0], streams[1]};
  size_t taken[2] = {0, 0};
  interpret(s->ops, s->count, inputs, (size_t[]){LONGEST_INPUT, LONGEST_INPUT}, 2 * CAP, wires);
  for (int i = 0; i < s->count; i++)
    if (wires[i].count == 2 * CAP)
      return; /* an endless stream is computed only as it is needed */
  interpret(s->ops, s->count, inputs, taken, 2 * CAP, wires);
  port ports[4] = {{streams[0], 0}, {streams[1], 0}, {streams[2], 2 * CAP}, {streams[3], 2 * CAP}};
  s->reset();
  for (size_t round = 0, rounds = 3 * LONGEST_INPUT / largest; round < rounds; round++) {
    for (int i = 0; i < 2; i++) {
      size_t piece = 3 * round / rounds == (size_t)i ? 0 : random_size(largest);
      ports[i].count = piece < LONGEST_INPUT - taken[i] ? piece : LONGEST_INPUT - taken[i];
    }
    EXPECT(s->step(false, ports) == SCLK_NEED_INPUT && (!ports[0].count || !ports[1].count));
    for (int i = 0; i < 2; i++)
      taken[i] = (size_t)(ports[i].data - streams[i]);
    interpret_more(s->ops, s->count, inputs, taken, 2 * CAP, wires);
    for (int i = 2; i < 4 && !failures; i++) {
      lengths[i] = (size_t)(ports[i].data - streams[i]);
      EXPECT(lengths[i] == wires[s->count - 4 + i].count);
    }
    current_gain++;
  }
  current_gain = GAIN;
  EXPECT(outputs_are_right(s));
}

static void check_network(const subject *s) {
  for (size_t longest = 9; longest <= LONGEST_INPUT; longest *= 1000) {
    for (int i = 0; i < 2; i++) {
      lengths[i] = random_size(longest);
      fill_bytes(streams[i], lengths[i] * sizeof(token), ++seed);
    }
    find_wanted_tokens(s);
    check_whole_streams(s);
    for (size_t largest = 1; largest < LONGEST_INPUT; largest *= 70)
      check_pieces(s, largest);
  }
  fill_bytes(streams[0], LONGEST_INPUT * sizeof(token), ++seed);
  fill_bytes(streams[1], LONGEST_INPUT * sizeof(token), ++seed);
  for (size_t largest = 4; largest < LONGEST_INPUT; largest *= 500)
    check_changing_gain(s, largest);
  printf("%s %s\n", s->name, failures ? "differs" : "agrees");
  if (failures)
    exit(1);
}

#define VIEW(i) sclk_view(p[i].data, p[i].count)

#define CHECK_NETWORK(node, ...)                                                                   \
  static sclk_state(node) node##_state;                                                            \
  static void node##_whole(const port *p) {                                                        \
    node(GAIN, VIEW(0), VIEW(1), VIEW(2), VIEW(3));                                                \
  }                                                                                                \
  static void node##_reset(void) {                                                                 \
    sclk_reset(node, &node##_state);                                                               \
  }                                                                                                \
  static int node##_step(bool last, port *p) {                                                     \
    return last ? sclk_flush(node, &node##_state, current_gain, p, p + 1, p + 2, p + 3)            \
                : sclk_run(node, &node##_state, current_gain, p, p + 1, p + 2, p + 3);             \
  }                                                                                                \
  __attribute__((constructor)) static void node##_check(void) {                                    \
    static const kahn_op ops[] = {__VA_ARGS__};                                                    \
    check_network(&(subject){#node, ops, LENGTH(ops), node##_whole, node##_reset, node##_step});   \
  }

int main(void) {
  return failures;
}
