/* The steps of compiling a node, and the signature that it shows to other files. */
#include "passes/nodes/node.h"

#include "passes/clocks/check.h"

static bool operation_is_endless(const operation *op, int result, const bool *endless) {
  const int *operands = op->operands.items;
  if (op->kind == OP_INPUT)
    return false;
  if (op->kind == OP_DELAY)
    return endless[operands[0]];
  if (op->kind == OP_WHEN && op->w)
    return endless[operands[0]] && op->w->period_weight > 0;
  if (op->kind == OP_MERGE && op->w)
    return (endless[operands[0]] || op->w->period_weight == 0) &&
           (endless[operands[1]] || op->w->period_weight == op->w->period_length);
  if (op->kind == OP_MERGE)
    return endless[operands[2]] && (endless[operands[0]] || endless[operands[1]]);
  if (op->kind == OP_IMPORT && signature_result(op->signature, result)->endless)
    return true;
  list_each (operand, op->operands)
    if (!endless[*operand])
      return false;
  return true;
}

/* For each wire, whether finite inputs may determine endless tokens on it. */
static const bool *find_endless_wires(const network *net) {
  bool *endless = arena_array(net->memory, bool, net->wires.count);
  for (int i = 0; i < net->wires.count; i++)
    endless[i] = true;
  for (bool changed = true; changed;) {
    changed = false;
    list_each (op, net->operations) {
      for (int result = 0; result < op->results.count; result++) {
        bool *known = &endless[op->results.items[result]];
        if (*known && !operation_is_endless(op, result, endless)) {
          *known = false;
          changed = true;
        }
      }
    }
  }
  return endless;
}

static int_list inputs_waited_for(const network *net, const equation_graph *same_instant,
                                  int output) {
  bool *reached = arena_array(net->memory, bool, net->wires.count);
  int_list frontier = {0};
  list_push(net->memory, frontier, output);
  while (frontier.count > 0) {
    int at = frontier.items[--frontier.count];
    if (reached[at])
      continue;
    reached[at] = true;
    list_each (needed, same_instant->needs[at])
      list_push(net->memory, frontier, *needed);
  }
  int_list inputs = {0};
  for (int i = 0; i < net->parameters.count; i++)
    if (net->parameters.items[i].role == ROLE_INPUT && reached[net->parameters.items[i].wire])
      list_push(net->memory, inputs, i);
  return inputs;
}

static node_signature signature_of(const compiled_node *node) {
  const network *net = node->net;
  node_signature signature = {.name = net->name,
                              .state_bytes = node->layout.state_bytes,
                              .state_alignment = node->layout.state_alignment};
  list_each (s, node->sweep)
    signature.calls_out |= ((*s)->flags & STAGE_CALLS_OUT) != 0;
  const bool *endless = find_endless_wires(net);
  equation_graph same_instant = clocking_same_instant(net, &node->clocks);
  list_each (parameter, net->parameters) {
    signature_port port = {.role = ROLE_VALUE};
    if (parameter->role == ROLE_INPUT || parameter->role == ROLE_OUTPUT)
      port = (signature_port){.role = parameter->role,
                              .clock = clocking_word(&node->clocks, parameter->wire),
                              .domain = node->clocks.domain_of[parameter->wire],
                              .endless = endless[parameter->wire]};
    if (parameter->role == ROLE_OUTPUT)
      port.waits = inputs_waited_for(net, &same_instant, parameter->wire);
    list_push(net->memory, signature.ports, port);
  }
  return signature;
}

compiled_node *node_compile(network *net) {
  compiled_node *node = arena_new(net->memory, compiled_node);
  node->net = net;
  network_finish(net);
  if (net->errors.count > 0 || !clocking_infer(net, &node->clocks))
    return NULL;
  stage_list stages = stages_lower(net, &node->clocks);
  node->sweep = stages_arrange(net->memory, &stages);
  stages_hold_waiting_tokens(net, &node->sweep);
  node->layout = layout_plan(net, &node->sweep);
  if (node->layout.state_bytes >= ENDLESS) {
    network_fail(net, net->location,
                 arena_format(net->memory, "the buffers of '%s' are too large", net->name),
                 "a node's state may hold 1 GiB; shorten its delays, windows and periods");
    return NULL;
  }
  node->signature = signature_of(node);
  return node;
}

node_message node_verify(const compiled_node *node) {
  const network *net = node->net;
  int broken = clocks_check(&node->clocks.system, &node->clocks.solution);
  if (broken < 0)
    return (node_message){0};
  const clock_constraint *constraint = &node->clocks.system.constraints.items[broken];
  return (node_message){
      constraint->origin >= 0 ? net->operations.items[constraint->origin].location : net->location,
      arena_format(net->memory, "internal error: the inferred clocks %s and %s fail their check",
                   clocking_describe(net, &node->clocks, constraint->made),
                   clocking_describe(net, &node->clocks, constraint->source)),
      "please report this; pinning the two clocks may avoid it"};
}
