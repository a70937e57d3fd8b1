/* Turns each operation of a network into constraints on clocks. */
#include "passes/nodes/clocking.h"

#include "passes/nodes/signature.h"

/* The solver blames the last constraint that it needs for a conflict, so those that a user is most
   likely to have got wrong come last. */
typedef enum {
  RANK_GIVEN, /* pins, called nodes, and results that follow from their operands */
  RANK_DEFINITION,
  RANK_OPERAND,
  RANK_BUFFER,
  RANK_COUNT
} rank;

typedef struct {
  const network *net;
  clocking *clocks;
  const word *always;
  int clock_count;
  LIST(clock_constraint) ranked[RANK_COUNT];
  int index; /* of the operation at hand */
} builder;

static int new_clock(builder *b) {
  return b->clock_count++;
}

/* A uniform wire takes any clock. */
static void constrain(builder *b, rank order, int made, int source, const word *w) {
  if (made < b->net->wires.count && b->net->wires.items[made].uniform)
    return;
  if (b->index >= 0 && b->net->operations.items[b->index].depth > 0)
    order = RANK_GIVEN;
  list_push(b->net->memory, b->ranked[order], (clock_constraint){made, source, w, b->index});
}

/* Looks through names and `!`, flipping `negated` for each of those. */
static int root_of_condition(const network *net, int condition, bool *negated) {
  for (int steps = 0; steps < net->wires.count; steps++) {
    condition = network_origin(net, condition);
    const operation *op = network_definition(net, condition);
    if (op->kind == OP_APPLY && op->function->is_negation)
      *negated = !*negated;
    else if (op->kind != OP_HOLD)
      break;
    condition = op->operands.items[0];
  }
  return condition;
}

static int add_data_clock(builder *b, data_clock added) {
  added.clock = new_clock(b);
  list_push(b->net->memory, b->clocks->data_clocks, added);
  return added.clock;
}

static int data_clock_of(builder *b, int condition, bool written_not) {
  bool negated = written_not;
  int root = root_of_condition(b->net, condition, &negated);
  list_each (known, b->clocks->data_clocks) {
    if (known->condition == root && known->negated == negated) {
      constrain(b, RANK_OPERAND, condition, known->parent, b->always);
      return known->clock;
    }
  }
  return add_data_clock(b, (data_clock){0, root, negated, condition, written_not});
}

static void constrain_when(builder *b, const operation *op) {
  int x = op->operands.items[0];
  int condition = operation_condition(op);
  if (condition < 0) {
    constrain(b, RANK_GIVEN, op->results.items[0], x, op->w);
    return;
  }
  constrain(b, RANK_GIVEN, op->results.items[0], data_clock_of(b, condition, false), b->always);
  constrain(b, RANK_OPERAND, x, condition, b->always);
}

static void constrain_merge(builder *b, const operation *op) {
  int result = op->results.items[0];
  int condition = operation_condition(op);
  if (condition >= 0)
    constrain(b, RANK_GIVEN, result, condition, b->always);
  for (int side = 0; side < 2; side++) {
    int operand = op->operands.items[side];
    if (condition >= 0)
      constrain(b, RANK_OPERAND, operand, data_clock_of(b, condition, side == 1), b->always);
    else
      constrain(b, RANK_OPERAND, operand, result, side ? word_not(b->net->memory, op->w) : op->w);
  }
}

/* Like `sclk_merge("1^n(0)", first, sclk_buffer(x))`. */
static void constrain_elastic_delay(builder *b, const operation *op) {
  const word *later = word_pulse(b->net->memory, op->count, 1, 1);
  const word *early = word_not(b->net->memory, later);
  int result = op->results.items[0];
  int first = op->operands.items[1];
  if (!b->net->wires.items[first].uniform) {
    int offered = new_clock(b);
    int taken = new_clock(b);
    constrain(b, RANK_GIVEN, first, op->operands.items[0], b->always);
    constrain(b, RANK_GIVEN, offered, first, early);
    constrain(b, RANK_GIVEN, taken, result, early);
    constrain(b, RANK_BUFFER, offered, taken, NULL);
  }
  int rest = new_clock(b);
  constrain(b, RANK_GIVEN, rest, result, later);
  constrain(b, RANK_BUFFER, op->operands.items[0], rest, NULL);
}

static void constrain_import(builder *b, const operation *op) {
  int_list bases = {0};
  list_push(b->net->memory, bases, new_clock(b));
  int operands = 0;
  int results = 0;
  list_each (port, op->signature->ports) {
    bool output = port->role == ROLE_OUTPUT;
    int bound = output ? op->results.items[results++] : op->operands.items[operands++];
    while (bases.count <= port->domain)
      list_push(b->net->memory, bases,
                add_data_clock(b, (data_clock){.condition = -1, .parent = bases.items[0]}));
    if (port->clock)
      constrain(b, output ? RANK_GIVEN : RANK_OPERAND, bound, bases.items[port->domain],
                port->clock);
  }
}

static void constrain_operation(builder *b, const operation *op) {
  arena *memory = b->net->memory;
  int result = op->results.count > 0 ? op->results.items[0] : new_clock(b);
  if (op->elastic) {
    constrain_elastic_delay(b, op);
    return;
  }
  switch (op->kind) {
  case OP_WHEN:
    constrain_when(b, op);
    break;
  case OP_MERGE:
    constrain_merge(b, op);
    break;
  case OP_BUFFER:
    constrain(b, RANK_BUFFER, op->operands.items[0], result, NULL);
    break;
  case OP_WINDOW:
    constrain(b, RANK_GIVEN, result, op->operands.items[0],
              word_pulse(memory, op->count - 1, 1, op->hop));
    break;
  case OP_UNGROUP:
    constrain(b, RANK_GIVEN, result, op->operands.items[0], word_pulse(memory, 0, op->count, 1));
    break;
  case OP_IMPORT:
    constrain_import(b, op);
    break;
  default:
    for (int i = 1; i < op->results.count; i++)
      constrain(b, RANK_GIVEN, op->results.items[i], result, b->always);
    list_each (operand, op->operands)
      constrain(b, op->kind == OP_SAME ? RANK_DEFINITION : RANK_OPERAND, *operand, result,
                b->always);
  }
}

static bool reads_in_same_instant(const operation *op, int result, int operand) {
  if (op->kind == OP_IMPORT)
    return signature_waits(op->signature, result, operand);
  return op->kind == OP_DELAY ? operand == 1 : !op->breaks_cycle;
}

static void add_flows(builder *b, int index) {
  const operation *op = &b->net->operations.items[index];
  int buffer = op->kind == OP_BUFFER ? b->clocks->buffer_of[index] : -1;
  for (int result = 0; result < op->results.count; result++)
    for (int operand = 0; operand < op->operands.count; operand++)
      if (reads_in_same_instant(op, result, operand))
        list_push(b->net->memory, b->clocks->system.flows,
                  (clock_flow){op->operands.items[operand], op->results.items[result], buffer});
}

void clocking_constrain(const network *net, clocking *clocks) {
  builder b = {.net = net, .clocks = clocks, .always = word_pulse(net->memory, 0, 1, 1)};
  b.clock_count = net->wires.count;
  b.index = -1;
  for (int i = 0; i < net->wires.count; i++)
    if (net->wires.items[i].pin)
      constrain(&b, RANK_GIVEN, i, net->wires.items[i].instants, net->wires.items[i].pin);
  for (b.index = 0; b.index < net->operations.count; b.index++)
    constrain_operation(&b, &net->operations.items[b.index]);

  clock_system *system = &clocks->system;
  *system = (clock_system){b.clock_count, NETWORK_INSTANTS, net->burst, {0}, {0}};
  list_each (ticks, clocks->data_clocks)
    list_push(net->memory, system->constraints,
              (clock_constraint){ticks->clock, NETWORK_INSTANTS, b.always, -1});
  clocks->free_constraints = system->constraints.count;
  clocks->buffer_of = arena_array(net->memory, int, net->operations.count);
  for (int order = 0; order < RANK_COUNT; order++) {
    list_each (constraint, b.ranked[order]) {
      if (!constraint->w)
        clocks->buffer_of[constraint->origin] = system->constraints.count;
      list_push(net->memory, system->constraints, *constraint);
    }
  }
  for (int index = 0; index < net->operations.count; index++)
    add_flows(&b, index);
}
