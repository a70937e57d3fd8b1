/* Builds networks, and copies called nodes into their callers. */
#include "passes/nodes/network.h"

#include "passes/nodes/signature.h"

network *network_create(arena *memory, const char *name, ir_location location, int64_t burst) {
  network *net = arena_new(memory, network);
  *net = (network){.memory = memory, .name = name, .location = location, .burst = burst};
  network_add_wire(net, NULL, location, (token_type){0});
  return net;
}

void network_fail(network *net, ir_location location, const char *cause, const char *remedy) {
  list_push(net->memory, net->errors, (node_message){location, cause, remedy});
}

int network_add_wire(network *net, const char *name, ir_location location, token_type type) {
  wire added = {.name = name, .location = location, .type = type, .definition = -1};
  added.instants = NETWORK_INSTANTS;
  list_push(net->memory, net->wires, added);
  return net->wires.count - 1;
}

int_list network_wires(network *net, int first, int second) {
  int_list wires = {0};
  list_push(net->memory, wires, first);
  if (second >= 0)
    list_push(net->memory, wires, second);
  return wires;
}

operation operation_at(op_kind kind, ir_location location) {
  return (operation){.kind = kind, .location = location};
}

void network_add(network *net, const operation *op) {
  list_each (result, op->results)
    net->wires.items[*result].definition = net->operations.count;
  list_push(net->memory, net->operations, *op);
}

int network_add_value(network *net, operation op, token_type type) {
  int result = network_add_wire(net, NULL, op.location, type);
  net->wires.items[result].depth = op.depth;
  list_push(net->memory, op.results, result);
  network_add(net, &op);
  return result;
}

int network_add_parameter(network *net, node_role role, const char *name, ir_location location,
                          token_type type) {
  int added = network_add_wire(net, name, location, type);
  if (role != ROLE_OUTPUT)
    network_add(net, &(operation){.kind = role == ROLE_INPUT ? OP_INPUT : OP_PARAMETER,
                                  .location = location,
                                  .results = network_wires(net, added, -1),
                                  .count = net->parameters.count});
  list_push(net->memory, net->parameters, (node_parameter){role, added});
  return added;
}

static int_list shifted(network *net, const int_list *wires, int shift) {
  int_list copy = {0};
  list_each (original, *wires)
    list_push(net->memory, copy, *original + shift);
  return copy;
}

static void add_pass(network *net, ir_location location, int from, int to, bool plain) {
  network_add(net, &(operation){.kind = OP_PASS,
                                .location = location,
                                .operands = network_wires(net, from, -1),
                                .results = network_wires(net, to, -1),
                                .plain = plain});
}

void network_call(network *net, ir_location location, const network *callee, const int *arguments) {
  if (net->operations.count + callee->operations.count > NETWORK_MAX_OPERATIONS) {
    network_fail(net, location, "this network is too large",
                 "a node, with all that it calls, may hold 200000 operations");
    return;
  }
  int shift = net->wires.count;
  list_each (original, callee->wires) {
    wire copy = *original;
    copy.location = location;
    copy.depth++;
    copy.instants += shift;
    copy.uniform = false;
    if (copy.name && copy.depth == 1)
      copy.name = arena_format(net->memory, "%s.%s", callee->name, copy.name);
    list_push(net->memory, net->wires, copy);
  }
  list_each (original, callee->operations) {
    if (original->kind == OP_INPUT || original->kind == OP_PARAMETER)
      continue;
    operation copy = *original;
    copy.location = location;
    copy.depth++;
    copy.operands = shifted(net, &original->operands, shift);
    copy.results = shifted(net, &original->results, shift);
    network_add(net, &copy);
  }
  for (int i = 0; i < callee->parameters.count; i++) {
    node_parameter parameter = callee->parameters.items[i];
    if (parameter.role == ROLE_OUTPUT)
      add_pass(net, location, parameter.wire + shift, arguments[i], false);
    else
      add_pass(net, location, arguments[i], parameter.wire + shift, parameter.role != ROLE_INPUT);
  }
}

bool network_has_plain_parameters(const network *net) {
  list_each (parameter, net->parameters)
    if (parameter->role == ROLE_VALUE || parameter->role == ROLE_POINTER)
      return true;
  return false;
}

static bool only_renames(const operation *op) {
  return op->kind == OP_SAME || op->kind == OP_PASS;
}

int network_origin(const network *net, int of_wire) {
  /* The bound ends the search in a cycle of names, which is reported elsewhere. */
  for (int steps = 0; steps < net->wires.count; steps++) {
    if (net->wires.items[of_wire].definition < 0 || !only_renames(network_definition(net, of_wire)))
      break;
    of_wire = network_definition(net, of_wire)->operands.items[0];
  }
  return of_wire;
}

bool network_is_computed_from_parameters(const network *net, int of_wire) {
  return net->wires.items[of_wire].adjustable &&
         network_definition(net, network_origin(net, of_wire))->kind == OP_APPLY;
}

const char *operation_name(const operation *op) {
  switch (op->kind) {
  case OP_APPLY:
    return op->function->name;
  case OP_WHEN:
    return "sclk_when";
  case OP_MERGE:
    return "sclk_merge";
  case OP_BUFFER:
    return op->implied ? "a frame's buffer" : "sclk_buffer";
  case OP_DELAY:
    return op->plain ? "sclk_delay" : "sclk_fby";
  case OP_WINDOW:
    return op->implied ? "framing" : "sclk_window";
  case OP_UNGROUP:
    return op->implied ? "unframing" : "sclk_ungroup";
  case OP_IMPORT:
    return op->signature->name;
  case OP_HOLD:
    return "a constant";
  case OP_INPUT:
    return "an input";
  default:
    return "a call";
  }
}

const char *network_describe(const network *net, int of_wire) {
  const wire *w = &net->wires.items[of_wire];
  if (w->name)
    return arena_format(net->memory, "'%s'", w->name);
  if (w->definition < 0)
    return "the called node's instants";
  return arena_format(net->memory, "the result of %s",
                      operation_name(network_definition(net, of_wire)));
}

int operation_condition(const operation *op) {
  return (op->kind == OP_WHEN || op->kind == OP_MERGE) && !op->w ? list_last(op->operands) : -1;
}

bool network_merges_by_data(const network *net) {
  list_each (op, net->operations)
    if (op->kind == OP_MERGE && !op->w)
      return true;
  return false;
}

equation_graph network_dependences(const network *net) {
  equation_graph graph = equations_create(net->memory, net->wires.count);
  list_each (op, net->operations)
    list_each (result, op->results)
      list_each (operand, op->operands)
        equations_add_need(&graph, *result, *operand);
  return graph;
}

static bool gives_uniform(const network *net, const operation *op) {
  if (op->kind == OP_PARAMETER)
    return true;
  if (!only_renames(op) && (op->kind != OP_APPLY || op->function->calls_out))
    return false;
  list_each (operand, op->operands)
    if (!net->wires.items[*operand].uniform)
      return false;
  list_each (result, op->results)
    if (net->wires.items[*result].pin)
      return false;
  return true;
}

static void find_uniform_wires(network *net) {
  equation_graph graph = equations_create(net->memory, net->operations.count);
  for (int i = 0; i < net->operations.count; i++)
    list_each (operand, net->operations.items[i].operands)
      equations_add_need(&graph, i, net->wires.items[*operand].definition);
  equation_order order = equations_order(&graph);
  list_each (group, order.groups) {
    const operation *op = &net->operations.items[group->members.items[0]];
    bool uniform = !group->cyclic && gives_uniform(net, op);
    bool borrows = op->kind == OP_APPLY && op->function->holds_address;
    bool adjustable = op->kind == OP_PARAMETER;
    list_each (operand, op->operands) {
      borrows |= net->wires.items[*operand].borrowed;
      adjustable |= net->wires.items[*operand].adjustable;
    }
    list_each (result, op->results) {
      wire *made = &net->wires.items[*result];
      made->uniform = uniform;
      made->adjustable = uniform && adjustable;
      made->borrowed = borrows && made->type.scalar.kind == IR_POINTER;
    }
  }
}

static bool must_be_plain(const operation *op, int position) {
  if (op->kind == OP_IMPORT)
    return signature_operand(op->signature, position)->role != ROLE_INPUT;
  return op->plain && position == op->operands.count - 1;
}

static bool must_be_stream(const network *net, const operation *op, int position) {
  switch (op->kind) {
  case OP_APPLY:
  case OP_HOLD:
    return false;
  case OP_SAME:
  case OP_PASS:
    return !net->wires.items[op->results.items[0]].uniform;
  case OP_MERGE: /* a value that could fault is computed only if a condition chooses it */
    return position == 2 ||
           (!op->w && network_is_computed_from_parameters(net, op->operands.items[position]));
  case OP_DELAY:
    return position == 0;
  default:
    return !must_be_plain(op, position);
  }
}

/* All uses of a value as a condition share one stream, in `conditions`, and so one clock. */
static int hold(network *net, int index, int position, int *conditions) {
  const operation *user = &net->operations.items[index];
  int value = user->operands.items[position];
  bool is_condition = operation_condition(user) >= 0 && position == user->operands.count - 1;
  int *shared = &conditions[network_origin(net, value)];
  if (is_condition && *shared)
    return *shared;
  operation op = {.kind = OP_HOLD, .location = user->location, .depth = user->depth};
  op.operands = network_wires(net, value, -1);
  int held = network_add_value(net, op, net->wires.items[value].type);
  if (is_condition)
    *shared = held;
  return held;
}

static void check_uniformity(network *net, const operation *op) {
  for (int position = 0; position < op->operands.count; position++) {
    int operand = op->operands.items[position];
    if (must_be_plain(op, position) && !net->wires.items[operand].uniform)
      network_fail(net, op->location,
                   arena_format(net->memory, "%s is a stream, but a constant is needed here",
                                network_describe(net, operand)),
                   op->kind == OP_DELAY ? "use sclk_fby to start with a token of another stream"
                                        : "declare the parameter that takes it sclk_stream");
  }
}

/* Such an address is good only inside the loop that uses it. */
static bool keeps_address(const network *net, const operation *op) {
  list_each (result, op->results) {
    const wire *made = &net->wires.items[*result];
    bool holds = made->borrowed || (op->kind == OP_APPLY && op->function->holds_address);
    if (holds && !made->uniform)
      return true;
  }
  list_each (operand, op->operands)
    if (op->kind == OP_IMPORT && net->wires.items[*operand].borrowed)
      return true;
  list_each (parameter, net->parameters)
    if (net->wires.items[parameter->wire].borrowed)
      return op == network_definition(net, parameter->wire);
  return false;
}

void network_finish(network *net) {
  find_uniform_wires(net);
  int *conditions = arena_array(net->memory, int, net->wires.count);
  for (int index = 0, count = net->operations.count; index < count; index++) {
    check_uniformity(net, &net->operations.items[index]);
    if (net->errors.count == 0 && keeps_address(net, &net->operations.items[index]))
      network_fail(net, net->operations.items[index].location,
                   "the address of a node's local or parameter cannot be kept",
                   "pass the token itself, or make a table 'static const'");
    for (int position = 0; position < net->operations.items[index].operands.count; position++) {
      const operation *op = &net->operations.items[index];
      int *operand = &op->operands.items[position];
      if (net->wires.items[*operand].uniform && must_be_stream(net, op, position))
        *operand = hold(net, index, position, conditions);
    }
  }
}
