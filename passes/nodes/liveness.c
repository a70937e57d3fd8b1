/* Finds tokens that depend on themselves. Each feedback loop is given all that it needs from
   outside, and its token counters run until they have covered the clocks' period, or stall. */
#include "passes/nodes/clocking.h"

#include "passes/nodes/signature.h"

#include <inttypes.h>

#define LIVENESS_MAX_WORK (INT64_C(1) << 26)
#define LIVENESS_GLANCE (INT64_C(1) << 18)

typedef struct {
  network *net;
  const clocking *clocks;
  int64_t *counts;       /* of each wire */
  const word **negation; /* of each merge's word, once needed */
} counters;

/* How far a result can get, and the operand that stops it; -1 if it has no more tokens. */
typedef struct {
  int64_t tokens;
  int waits_for;
} reach;

static void limit(reach *r, int64_t tokens, int operand) {
  if (tokens < r->tokens)
    *r = (reach){tokens, operand};
}

static int64_t tokens_through_import(const operation *op, int result, int position, int64_t had) {
  const signature_port *input = signature_operand(op->signature, position);
  const signature_port *output = signature_result(op->signature, result);
  if (!input->clock)
    return ENDLESS;
  int64_t instants = word_letters_within(input->clock, had);
  return word_sum(output->clock,
                  count_add(instants, !signature_waits(op->signature, result, position)));
}

/* The tokens of a result that one operand allows. A condition is taken to let every token by. */
static int64_t tokens_through(counters *c, int of_wire, int position) {
  const operation *op = network_definition(c->net, of_wire);
  int64_t had = c->counts[op->operands.items[position]];
  switch (had >= ENDLESS ? OP_SAME : op->kind) {
  case OP_WHEN:
    return op->w ? word_sum(op->w, had) : had;
  case OP_MERGE:
    if (op->w && position == 1 && !c->negation[of_wire])
      c->negation[of_wire] = word_not(c->net->memory, op->w);
    return op->w ? word_letters_within(position ? c->negation[of_wire] : op->w, had) : had;
  case OP_DELAY:
    return position == 0 ? count_add(had, op->count) : had > 0 ? ENDLESS : 0;
  case OP_WINDOW:
    return had < op->count ? 0 : (had - op->count) / op->hop + 1;
  case OP_UNGROUP:
    return count_mul(had, op->count);
  case OP_IMPORT: {
    int result = 0;
    while (op->results.items[result] != of_wire)
      result++;
    return tokens_through_import(op, result, position, had);
  }
  default:
    return had;
  }
}

static reach reach_of(counters *c, int of_wire) {
  const operation *op = network_definition(c->net, of_wire);
  reach r = {op->kind == OP_WHEN && op->w ? word_sum(op->w, ENDLESS) : ENDLESS, -1};
  for (int position = 0; position < op->operands.count; position++)
    limit(&r, tokens_through(c, of_wire, position), op->operands.items[position]);
  return r;
}

/* After a stall, fails if the wires wait for one another in a ring. */
static bool check_stall(counters *c, const int_list *loop) {
  network *net = c->net;
  equation_graph waits = equations_create(net->memory, net->wires.count);
  list_each (member, *loop) {
    int operand = reach_of(c, *member).waits_for;
    if (operand >= 0)
      equations_add_need(&waits, *member, operand);
  }
  int_list cycle = equations_find_cycle(&waits);
  if (cycle.count == 0)
    return true;
  int shown = cycle.items[0];
  list_each (member, cycle)
    if (!net->wires.items[shown].name && net->wires.items[*member].name)
      shown = *member;
  ir_location location;
  const char *path = clocking_spell_cycle(net, &cycle, &location);
  network_fail(net, location,
               arena_format(net->memory,
                            "deadlock: token %" PRId64
                            " of %s depends on itself, through the cycle %s",
                            c->counts[shown] + 1, network_describe(net, shown), path),
               "give the cycle more tokens to start with, by sclk_fby or sclk_delay");
  return false;
}

/* The instants after which the clocks of a loop have all repeated. */
static int64_t horizon_of(const clocking *clocks, const int_list *loop) {
  int64_t prefix = 0;
  int64_t period = 1;
  list_each (member, *loop) {
    prefix = count_max(prefix, clocking_word(clocks, *member)->prefix_length);
    period = count_lcm(period, clocking_word(clocks, *member)->period_length);
  }
  return count_add(prefix, period);
}

/* The same for the words inside the loop, whose phases a clock need not show. */
static int64_t extend_horizon(const counters *c, const int_list *loop, int64_t horizon) {
  int64_t rounds = 1;
  int64_t prefix = 0;
  list_each (member, *loop) {
    const operation *op = network_definition(c->net, *member);
    const word *clock =
        clocking_word(c->clocks, op->kind == OP_WHEN ? op->operands.items[0] : *member);
    if (clock->period_weight == 0)
      continue;
    prefix =
        count_max(prefix, word_date(clock, op->w ? op->w->prefix_length : op->count % ENDLESS));
    int64_t length = op->w ? op->w->period_length : op->kind == OP_WINDOW ? op->hop : 1;
    rounds = count_lcm(
        rounds, count_mul(clock->period_length, length / count_gcd(length, clock->period_weight)));
  }
  return count_add(count_add(horizon, prefix), rounds);
}

static bool run_loop(counters *c, const int_list *loop, bool solved) {
  int64_t horizon = solved ? extend_horizon(c, loop, horizon_of(c->clocks, loop)) : ENDLESS;
  list_each (member, *loop)
    c->counts[*member] = 0;
  for (int64_t work = 0; work < (solved ? LIVENESS_MAX_WORK : LIVENESS_GLANCE);) {
    bool moved = false;
    bool covered = solved;
    list_each (member, *loop) {
      int64_t tokens = reach_of(c, *member).tokens;
      moved |= tokens > c->counts[*member];
      c->counts[*member] = tokens;
      covered = covered && tokens >= word_sum(clocking_word(c->clocks, *member), horizon);
      work++;
    }
    if (covered || !moved)
      return covered || check_stall(c, loop);
  }
  if (solved)
    network_fail(c->net, c->net->wires.items[loop->items[0]].location,
                 "the period of this feedback loop is too large to check for deadlock",
                 "use shorter words in the loop, or a longer delay");
  return !solved;
}

bool clocking_check_liveness(network *net, const clocking *clocks, bool solved) {
  equation_graph graph = solved ? clocking_same_instant(net, clocks) : network_dependences(net);
  equation_order order = equations_order(&graph);
  counters c = {net, clocks, arena_array(net->memory, int64_t, net->wires.count),
                arena_array(net->memory, const word *, net->wires.count)};
  for (int i = 0; i < net->wires.count; i++)
    c.counts[i] = ENDLESS;
  list_each (group, order.groups) {
    if (group->cyclic && !run_loop(&c, &group->members, solved))
      return false;
    list_each (member, group->members)
      c.counts[*member] = ENDLESS;
  }
  return true;
}
