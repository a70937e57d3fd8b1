/* Infers the clocks of a network, and checks all that depends on them. */
#include "passes/nodes/clocking.h"

#include "passes/clocks/parse.h"

#include <inttypes.h>

/* Whether all that a result takes from an operand is from earlier instants. */
static bool reads_only_the_past(const network *net, const clocking *clocks, int index, int result,
                                int operand) {
  const operation *op = &net->operations.items[index];
  int64_t most = clocking_word(clocks, op->results.items[result])->largest_letter;
  switch (op->kind) {
  case OP_BUFFER:
    return clocking_fit(clocks, index)->tight_instant == 0;
  case OP_DELAY:
    return operand == 0 &&
           (op->elastic ? clocking_fit(clocks, index)->tight_instant == 0 : op->count >= most);
  default:
    return false;
  }
}

equation_graph clocking_same_instant(const network *net, const clocking *clocks) {
  equation_graph graph = equations_create(net->memory, net->wires.count);
  for (int index = 0; index < net->operations.count; index++) {
    const operation *op = &net->operations.items[index];
    for (int result = 0; result < op->results.count; result++)
      for (int operand = 0; operand < op->operands.count; operand++)
        if (!reads_only_the_past(net, clocks, index, result, operand))
          equations_add_need(&graph, op->results.items[result], op->operands.items[operand]);
  }
  return graph;
}

/* The flows between wires, with or without those through buffers. */
static equation_graph flows_of(const network *net, const clocking *clocks, bool buffers) {
  equation_graph graph = equations_create(net->memory, net->wires.count);
  list_each (flow, clocks->system.flows)
    if (buffers || flow->buffer < 0)
      equations_add_need(&graph, flow->to, flow->from);
  return graph;
}

static void mark_cycle_breakers(network *net, const clocking *clocks) {
  equation_graph flows = flows_of(net, clocks, true);
  equation_order order = equations_order(&flows);
  for (int index = 0; index < net->operations.count; index++) {
    operation *op = &net->operations.items[index];
    if (op->kind == OP_BUFFER && clocking_fit(clocks, index)->tight_instant == 0 &&
        order.group_of[op->operands.items[0]] == order.group_of[op->results.items[0]])
      op->breaks_cycle = true;
  }
}

static void check_buffer_sizes(network *net, const clocking *clocks) {
  for (int index = 0; index < net->operations.count; index++) {
    const operation *op = &net->operations.items[index];
    if (op->kind != OP_BUFFER || clocking_fit(clocks, index)->size <= op->count)
      continue;
    int64_t size = clocking_fit(clocks, index)->size;
    network_fail(
        net, op->location,
        arena_format(net->memory,
                     "the buffer from %s to %s needs size %" PRId64
                     ", more than its maximum of %" PRId64,
                     clocking_describe(net, clocks, op->operands.items[0]),
                     clocking_describe(net, clocks, op->results.items[0]), size, op->count),
        arena_format(net->memory, "raise the maximum to %" PRId64 ", or read it sooner", size));
  }
}

static void explain_failure(network *net, const clocking *clocks) {
  if (clocks->solution.verdict == CLOCKS_TOO_LARGE) {
    network_fail(net, net->location,
                 arena_format(net->memory, "the clocks of '%s' are too large", net->name),
                 clock_limits);
    return;
  }
  /* A loop that starves has no clocks either, and the deadlock is the clearer account of it. */
  if (!clocks->solution.rates_differ && !clocking_check_liveness(net, clocks, false))
    return;
  if (clocks->solution.verdict == CLOCKS_CYCLE)
    clocking_explain_cycle(net, clocks, &clocks->solution.cycle);
  else
    clocking_explain_conflict(net, clocks);
}

/* Marks the delays of every loop that has a buffer, and returns them. */
static int_list make_delays_elastic(network *net, const clocking *clocks) {
  equation_graph dependences = network_dependences(net);
  equation_order loops = equations_order(&dependences);
  bool *buffered = arena_array(net->memory, bool, loops.groups.count);
  list_each (op, net->operations)
    if (op->kind == OP_BUFFER)
      buffered[loops.group_of[op->results.items[0]]] = true;
  int_list marked = {0};
  for (int index = 0; index < net->operations.count; index++) {
    operation *op = &net->operations.items[index];
    if (op->kind != OP_DELAY || op->elastic || clocks->domain_of[op->results.items[0]] > 0 ||
        !buffered[loops.group_of[op->results.items[0]]])
      continue;
    op->elastic = true;
    list_push(net->memory, marked, index);
  }
  return marked;
}

/* A delay keeps its operand's clock, so its first tokens come only as the operand's do. A loop that
   gathers a frame needs them sooner, and gets a second try in which they may come at once. */
static void retry_with_elastic_delays(network *net, clocking *clocks) {
  int_list marked = make_delays_elastic(net, clocks);
  if (marked.count == 0)
    return;
  clocking retried = {0};
  clocking_constrain(net, &retried);
  if (clocking_find_domains(net, &retried)) {
    retried.solution = clocks_solve(net->memory, &retried.system);
    if (retried.solution.verdict == CLOCKS_SOLVED || retried.solution.verdict == CLOCKS_TOO_LARGE) {
      *clocks = retried;
      return;
    }
  }
  list_each (index, marked)
    net->operations.items[*index].elastic = false;
}

bool clocking_infer(network *net, clocking *clocks) {
  *clocks = (clocking){0};
  clocking_constrain(net, clocks);
  equation_graph unbuffered = flows_of(net, clocks, false);
  int_list cycle = equations_find_cycle(&unbuffered);
  if (cycle.count > 0) {
    clocking_explain_cycle(net, clocks, &cycle);
    return false;
  }
  if (!clocking_find_domains(net, clocks))
    return false;

  clocks->solution = clocks_solve(net->memory, &clocks->system);
  if (clocks->solution.verdict != CLOCKS_SOLVED)
    retry_with_elastic_delays(net, clocks);
  if (clocks->solution.verdict == CLOCKS_CONFLICT || clocks->solution.verdict == CLOCKS_CYCLE)
    clocks->solution = clocks_explain(net->memory, &clocks->system);
  if (clocks->solution.verdict != CLOCKS_SOLVED) {
    explain_failure(net, clocks);
    return false;
  }
  if (!clocking_check_liveness(net, clocks, true))
    return false;
  check_buffer_sizes(net, clocks);
  mark_cycle_breakers(net, clocks);
  return net->errors.count == 0;
}
