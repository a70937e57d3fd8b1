/* Keeps each data-dependent clock apart from every other clock. The clocks that constraints tie to
   one form its domain, and the solver then treats its ticks as instants. */
#include "passes/nodes/clocking.h"

typedef struct {
  const clocking *clocks;
  int *leaders;
  int *domain; /* of each leader */
} partition;

static int leader_of(const partition *p, int clock) {
  while (p->leaders[clock] != clock)
    clock = p->leaders[clock] = p->leaders[p->leaders[clock]];
  return clock;
}

static int domain_of(const partition *p, int clock) {
  return p->domain[leader_of(p, clock)];
}

/* Whether the set of `leader` is, or lies above, the clock that `domain` samples. */
static bool is_sampled_by(const partition *p, int leader, int domain) {
  while (domain > 0) {
    int parent = leader_of(p, p->clocks->data_clocks.items[domain - 1].parent);
    if (parent == leader)
      return true;
    domain = p->domain[parent];
  }
  return false;
}

static bool join(partition *p, int first, int second) {
  int a = leader_of(p, first);
  int b = leader_of(p, second);
  if (a == b)
    return true;
  int instants = leader_of(p, NETWORK_INSTANTS);
  int domain = p->domain[a] + p->domain[b];
  if (domain > 0 && ((p->domain[a] && p->domain[b]) || a == instants || b == instants ||
                     is_sampled_by(p, a, domain) || is_sampled_by(p, b, domain)))
    return false;
  p->leaders[b] = a;
  p->domain[a] = domain;
  return true;
}

static const char *name_of_domain(const network *net, const clocking *clocks, int domain) {
  const data_clock *ticks = &clocks->data_clocks.items[domain - 1];
  if (ticks->condition < 0)
    return "a condition inside a called node";
  int shown = ticks->parent;
  bool negated = ticks->written_not;
  const operation *op = network_definition(net, shown);
  if (op->kind == OP_HOLD || (op->kind == OP_APPLY && op->function->is_negation)) {
    shown = op->operands.items[0];
    negated ^= op->kind == OP_APPLY;
  }
  return arena_format(net->memory, "%s%s", negated ? "not " : "", network_describe(net, shown));
}

const char *clocking_describe(const network *net, const clocking *clocks, int clock) {
  const char *letters = word_brief(net->memory, clocking_word(clocks, clock));
  if (clocks->domain_of[clock] == 0)
    return letters;
  const char *ticks = name_of_domain(net, clocks, clocks->domain_of[clock]);
  return word_is_constant(clocking_word(clocks, clock), 1)
             ? ticks
             : arena_format(net->memory, "%s on %s", ticks, letters);
}

static const char *describe_side(const network *net, const clocking *clocks, int domain) {
  if (domain == 0)
    return "a clock that does not depend on it";
  return arena_format(net->memory, "the data-dependent clock of %s",
                      name_of_domain(net, clocks, domain));
}

static void refuse(network *net, const partition *p, const clock_constraint *constraint) {
  ir_location location = constraint->origin >= 0
                             ? net->operations.items[constraint->origin].location
                             : net->wires.items[constraint->made].location;
  int made = domain_of(p, constraint->made);
  int source = domain_of(p, constraint->source);
  const char *first = describe_side(net, p->clocks, made ? made : source);
  const char *cause = constraint->w ? arena_format(net->memory, "clocks differ: %s meets %s", first,
                                                   describe_side(net, p->clocks, made ? source : 0))
                                    : arena_format(net->memory, "no buffer can cross %s", first);
  network_fail(net, location, cause,
               "a data-dependent clock matches only itself: sample the other operand by the same "
               "condition, or return to the first clock with sclk_merge");
}

bool clocking_find_domains(network *net, clocking *clocks) {
  const clock_system *system = &clocks->system;
  partition p = {clocks, arena_array(net->memory, int, system->clock_count),
                 arena_array(net->memory, int, system->clock_count)};
  for (int clock = 0; clock < system->clock_count; clock++)
    p.leaders[clock] = clock;
  for (int i = 0; i < clocks->data_clocks.count; i++)
    p.domain[clocks->data_clocks.items[i].clock] = i + 1;

  for (int i = clocks->free_constraints; i < system->constraints.count; i++) {
    const clock_constraint *constraint = &system->constraints.items[i];
    if (!join(&p, constraint->made, constraint->source)) {
      refuse(net, &p, constraint);
      return false;
    }
  }
  /* Only a called node, which sees the ticks as its instants, may buffer within a domain. */
  for (int i = 0; i < net->operations.count; i++) {
    const operation *op = &net->operations.items[i];
    if (op->kind == OP_BUFFER && op->depth == 0 && !op->implied &&
        domain_of(&p, op->results.items[0]) > 0) {
      refuse(net, &p, &system->constraints.items[clocks->buffer_of[i]]);
      return false;
    }
  }
  clocks->domain_of = arena_array(net->memory, int, system->clock_count);
  for (int clock = 0; clock < system->clock_count; clock++)
    clocks->domain_of[clock] = domain_of(&p, clock);
  return true;
}
