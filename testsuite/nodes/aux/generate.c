/* Writes random networks whose rates agree, each as a node and as a table for the interpreter.

   Usage: generate live|dead|bare SEED COUNT [NUMBER-TO-LEAVE-OUT...]

   Live and dead networks have a buffer wherever streams meet; in a dead one, some token depends on
   itself. Bare ones are live, but lack buffers at random. */
#include "testsuite/lib/bits.h"
#include "testsuite/nodes/aux/kahn.h"

/* A rate is in tokens per this many instants. */
enum {
  UNIT = 144,
  TRIAL_TOKENS = 40000
};

static uint64_t seed;
static kahn_op ops[MAX_WIRES];
static char words[MAX_WIRES][200];
static int rates[MAX_WIRES];
static int count;
static bool bare;

static int below(int bound) {
  return (int)(next_random(&seed) % (unsigned)bound);
}

static int common_divisor(int a, int b) {
  return b == 0 ? a : common_divisor(b, a % b);
}

static int add(kahn_kind kind, int a, int b, int n, int rate) {
  ops[count] = (kahn_op){kind, a, b, n, words[count]};
  words[count][0] = '\0';
  rates[count] = rate;
  return count++;
}

/* A sample or merge whose word has that share of ones. */
static int add_selection(kahn_kind kind, int a, int b, int ones, int letters) {
  int wire = add(kind, a, b, below(25) ? 1 : 600, kind == WHEN ? ones : letters);
  int divisor = common_divisor(ones, letters);
  int repeats = letters / divisor < 4 ? 1 + below(2) : 1;
  ones = ones / divisor * repeats;
  letters = letters / divisor * repeats;
  char *at = words[wire];
  for (int prefix = below(3) ? 0 : 1 + below(3); prefix > 0; prefix--)
    *at++ = (char)('0' + below(2));
  *at++ = '(';
  for (; letters > 0; letters--) {
    bool one = below(letters) < ones;
    ones -= one;
    *at++ = one ? '1' : '0';
  }
  memcpy(at, ")", 2);
  return wire;
}

static int at_rate(int wire, int rate) {
  if (rates[wire] == rate)
    return wire;
  return rates[wire] > rate ? add_selection(WHEN, wire, 0, rate, rates[wire])
                            : add_selection(MERGE, wire, -1, rates[wire], rate);
}

/* One that never stops. */
static int any_wire(int bound) {
  int wire = below(bound);
  return rates[wire] > 0 ? wire : any_wire(bound);
}

static int recent_wire(void) {
  return below(2) ? count - 1 : any_wire(count);
}

static int add_delay(int a, int least) {
  return add(DELAY, a, below(2), least + (below(15) ? below(3) : 40 + below(2) * 1500), rates[a]);
}

/* A few tokens of `b`, changed between two buffers, are put among the first of `a`. */
static void add_preamble(int a, int b) {
  static const char *const taking[] = {"11(0)", "101(0)", "0011(0)"};
  int few = add(WHEN, b, 0, 1, 0);
  strcpy(words[few], taking[below(3)]);
  few = add(SAME, add(MAP, add(SAME, few, 0, 0, 0), 0, 0, 0), 0, 0, 0);
  int merged = add(MERGE, few, a, 1, rates[a]);
  strcpy(words[merged], taking[below(3)]);
}

static void add_random_operation(void) {
  int a = recent_wire();
  int b = any_wire(count);
  int hop = 1 + below(3);
  int choice = below(13);
  if (choice < 3)
    add(ADD, a, at_rate(b, rates[a]), 0, rates[a]);
  else if (choice < 5 && rates[a] + rates[b] <= 4 * UNIT)
    add_selection(MERGE, a, b, rates[a], rates[a] + rates[b]);
  else if (choice == 5 && rates[a] % (12 * hop) == 0)
    add_selection(WHEN, a, 0, rates[a] / hop * (hop > 1 ? 1 + below(hop - 1) : 1), rates[a]);
  else if (choice == 6 && rates[a] % (12 * hop) == 0)
    add(WINDOW, a, hop, below(20) ? 1 + below(5) : 1200, rates[a] / hop);
  else if (choice == 7 && rates[a] <= 2 * UNIT)
    add(SPREAD, a, 0, 0, 2 * rates[a]);
  else if (choice == 8)
    add_delay(a, 1);
  else if (choice == 9)
    add(below(2) ? FBY : CHOOSE, a, 0, 0, rates[a]);
  else if (choice == 10)
    add_preamble(a, b);
  else
    add(MAP, a, 0, 0, rates[a]);
}

static void make_network(void) {
  static const int first_rates[] = {UNIT, UNIT, UNIT / 2, UNIT / 3};
  count = 0;
  add(INPUT, 0, 0, 0, UNIT);
  add(INPUT, 1, 0, 0, first_rates[below(4)]);
  if (below(4) == 0)
    add(COUNTER, 0, 0, 0, UNIT);
  int first_loop = count;
  for (int loops = below(3); loops > 0; loops--)
    add(SAME, 0, 0, 0, first_rates[below(4)]);
  int end_of_loops = count;
  for (int steps = 2 + below(9); steps > 0; steps--)
    add_random_operation();
  for (int loop = first_loop; loop < end_of_loops; loop++) {
    int back = at_rate(count - 1 - (rates[count - 2] > 0 && below(2)), rates[loop]);
    ops[loop].a = below(5) ? add_delay(back, 1 + below(2) * 8) : back;
  }
  int last = count;
  add(SAME, last - 1, 0, 0, UNIT);
  add(SAME, below(last), 0, 0, 0);
}

/* With ample input, a live network fills every wire that no word stops. A token that is late, but
   not dead, still comes when the input is longer. */
static bool is_live(void) {
  static token input[4 * TRIAL_TOKENS];
  static kahn_wire wires[MAX_WIRES];
  size_t before[MAX_WIRES];
  for (size_t length = TRIAL_TOKENS; length <= 4 * TRIAL_TOKENS; length *= 4) {
    for (int i = 0; i < count; i++)
      before[i] = wires[i].count;
    interpret(ops, count, (token *[]){input, input}, (size_t[]){length, length}, length, wires);
  }
  for (int i = 0; i < count; i++)
    if (rates[i] > 0 && wires[i].count == before[i])
      return false;
  return true;
}

static const char *buffered(int wire) {
  static char texts[2][32];
  static int turn;
  turn = !turn;
  snprintf(texts[turn], sizeof texts[turn], bare && below(2) ? "w%d" : "sclk_buffer(w%d)", wire);
  return texts[turn];
}

static const char *spelled(const kahn_op *op) {
  static char text[2000];
  char *at = text;
  for (const char *c = op->word; *c; c++)
    at += sprintf(at, op->n > 1 && *c >= '0' ? "%c^%d " : "%c", *c, op->n);
  return text;
}

static void print_equation(int i) {
  const kahn_op *op = &ops[i];
  static const char *const calls[] = {
      [COUNTER] = "count_by(gain, ", [SPREAD] = "spread(w%d, ", [CHOOSE] = "choose(w%d, "};
  if (op->kind == COUNTER || op->kind == SPREAD || op->kind == CHOOSE) {
    printf(calls[op->kind], op->a);
    printf("w%d);\n", i);
    return;
  }
  printf("w%d = ", i);
  if (op->kind == INPUT)
    printf("x%d;\n", op->a);
  else if (op->kind == SAME)
    printf("%s;\n", buffered(op->a));
  else if (op->kind == MAP)
    printf("gain * w%d + 1;\n", op->a);
  else if (op->kind == ADD)
    printf("3 * %s + %s;\n", buffered(op->a), buffered(op->b));
  else if (op->kind == WHEN)
    printf("sclk_when(w%d, \"%s\");\n", op->a, spelled(op));
  else if (op->kind == MERGE)
    printf("sclk_merge(\"%s\", %s, %s);\n", spelled(op), buffered(op->a),
           op->b < 0 ? "gain" : buffered(op->b));
  else if (op->kind == DELAY)
    printf("sclk_delay(w%d, %d, %d);\n", op->a, op->n, op->b);
  else if (op->kind == FBY)
    printf("sclk_fby(w%d + 1, w%d);\n", op->a, op->a);
  else
    printf("ends(sclk_window(w%d, %d, %d), %d);\n", op->a, op->n, op->b, op->n);
}

static void print_network(int number) {
  printf("sclk_node void net%d(PARAMETERS) {\n", number);
  for (int i = 0; i < count; i++)
    printf("  token w%d;\n", i);
  for (int i = 0, start = below(count); i < count; i++) {
    printf("  ");
    print_equation((start + i) % count);
  }
  printf("  y0 = w%d;\n  y1 = w%d;\n}\nCHECK_NETWORK(net%d", count - 2, count - 1, number);
  for (const kahn_op *op = ops; op < ops + count; op++)
    printf(", {%d, %d, %d, %d, \"%s\"}", op->kind, op->a, op->b, op->n, op->word);
  printf(")\n\n");
}

int main(int argc, char **argv) {
  bool dead = strcmp(argv[1], "dead") == 0;
  bare = strcmp(argv[1], "bare") == 0;
  printf("#include \"testsuite/nodes/aux/harness.h\"\n\n");
  for (int number = 0; number < atoi(argv[3]); number++) {
    seed = (uint64_t)atoi(argv[2]) * 100000 + (uint64_t)number;
    bool wanted = true;
    for (int i = 4; i < argc; i++)
      wanted &= atoi(argv[i]) != number;
    if (!wanted)
      continue;
    do
      make_network();
    while (is_live() == dead);
    print_network(number);
  }
  return 0;
}
