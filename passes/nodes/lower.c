/* From operations to stages, working back from the outputs. Chains of arithmetic share one loop. */
#include "passes/nodes/lowering.h"

#include "passes/nodes/signature.h"

#include <string.h>

enum {
  MAX_APPLICATIONS_IN_A_LOOP = 48
};

/* Whether `op` would miss the plain values of its own call by waiting for the inputs of `last`. */
static bool may_run_ahead(const lowering *l, const operation *op, const operation *last) {
  bool adjustable = false;
  list_each (operand, op->operands)
    adjustable |= wire_at(l, *operand)->adjustable;
  return adjustable &&
         memcmp(&l->inputs[l->loops.group_of[op->results.items[0]]],
                &l->inputs[l->loops.group_of[last->results.items[0]]], sizeof(input_set)) != 0;
}

/* The operation that computes an operand, if it can do so inside its user's loop; else null. */
static const operation *fusable_producer(const lowering *l, const operation *user, int operand) {
  int at = operand;
  while (l->uses[at] == 1 && at != network_origin(l->net, at))
    at = network_definition(l->net, at)->operands.items[0];
  const operation *op = network_definition(l->net, at);
  if (!user->function->is_arithmetic || !lower_is_private_result(l, at) ||
      !op->function->is_arithmetic || !op->function->returns_result)
    return NULL;
  /* A feedback loop takes in nothing that could have run as vectors. */
  int loop = l->loops.group_of[user->results.items[0]];
  return !l->loops.groups.items[loop].cyclic || l->loops.group_of[at] == loop ? op : NULL;
}

static void connect_applications(lowering *l, const pending_stage *pending) {
  stage *s = pending->of;
  LIST(const operation *) fused = {0};
  list_push(l->memory, fused, pending->op);
  for (int i = 0; i < fused.count; i++) {
    const operation *op = fused.items[i];
    application applied = {.function = op->function};
    for (int position = 0; position < op->operands.count; position++) {
      int operand = op->operands.items[position];
      token_source source = {FROM_UNIFORM, operand, wire_at(l, operand)->type};
      bool uniform = wire_at(l, operand)->uniform;
      const operation *producer = uniform ? NULL : fusable_producer(l, op, operand);
      if (producer && op->function->by_value[position] &&
          !may_run_ahead(l, producer, pending->op) && fused.count < MAX_APPLICATIONS_IN_A_LOOP) {
        source = (token_source){FROM_APPLICATION, fused.count, source.type};
        list_push(l->memory, fused, producer);
      } else if (!uniform) {
        view tokens = lower_view_of(l, operand, pending->sampled);
        source = (token_source){FROM_READER, s->readers.count, source.type};
        list_push(l->memory, s->readers,
                  op->function->may_scribble ? lower_copied(l, tokens, operand) : tokens);
      }
      list_push(l->memory, applied.operands, source);
    }
    list_push(l->memory, s->applications, applied);
  }
  const token_function *function = pending->op->function;
  s->clears = function->needs_clearing;
  s->flags |= function->calls_out ? STAGE_CALLS_OUT : 0;
  s->flags |= function->calls_out && !function->is_threadsafe ? STAGE_OWN_THREAD : 0;
  s->sequential = function->calls_out;
}

static void add_reader(lowering *l, stage *s, int of_wire) {
  view tokens = wire_at(l, of_wire)->uniform ? lower_view_of_constant(l, of_wire)
                                             : lower_view_of(l, of_wire, NULL);
  if (s->kind == STAGE_OUTPUT || (s->kind == STAGE_NODE && tokens.hop > 0))
    tokens = lower_contiguous(l, tokens, of_wire);
  list_push(l->memory, s->readers, tokens);
}

static void connect(lowering *l, const pending_stage *pending) {
  stage *s = pending->of;
  const operation *op = pending->op;
  if (op->kind == OP_APPLY) {
    connect_applications(l, pending);
  } else if (op->kind == OP_HOLD) {
    lower_set_copy_of(l, s, FROM_UNIFORM, op->operands.items[0], s->queues.items[0]->type);
  } else if (op->kind == OP_INPUT) {
    s->argument = op->count;
  } else if (op->kind == OP_DELAY) {
    word_builder first_only = word_begin(l->memory);
    word_append(&first_only, 1, 1);
    word_append(&first_only, 0, 1);
    s->w = word_finish(&first_only, 1);
    add_reader(l, s, op->operands.items[1]);
    add_reader(l, s, op->operands.items[0]);
    list_each (reader, s->readers) {
      *reader = lower_through_delay(l, *reader, op);
      reader->backlog = count_add(reader->backlog, reader->hop);
    }
  } else {
    s->w = op->w;
    s->import = op->kind == OP_IMPORT ? op : NULL;
    s->flags |= s->import && op->signature->calls_out ? STAGE_CALLS_OUT | STAGE_OWN_THREAD : 0;
    list_each (operand, op->operands)
      add_reader(l, s, *operand);
  }
}

static bool has_effects(const operation *op) {
  return op->kind == OP_APPLY ? op->function->calls_out
                              : op->kind == OP_IMPORT && op->signature->calls_out;
}

static void use(lowering *l, int of_wire, bool *matters, int_list *reached) {
  l->uses[of_wire]++;
  int definition = wire_at(l, of_wire)->definition;
  if (!matters[definition])
    list_push(l->memory, *reached, definition);
  matters[definition] = true;
}

static void count_uses(lowering *l) {
  const network *net = l->net;
  bool *matters = arena_array(l->memory, bool, net->operations.count);
  int_list reached = {0};
  for (int i = 0; i < net->operations.count; i++) {
    matters[i] = has_effects(&net->operations.items[i]);
    if (matters[i])
      list_push(l->memory, reached, i);
  }
  list_each (parameter, net->parameters)
    if (parameter->role == ROLE_OUTPUT)
      use(l, parameter->wire, matters, &reached);
  for (int i = 0; i < reached.count; i++)
    list_each (operand, net->operations.items[reached.items[i]].operands)
      use(l, *operand, matters, &reached);
}

static void find_inputs(lowering *l, const equation_graph *dependences) {
  l->inputs = arena_array(l->memory, input_set, l->loops.groups.count);
  for (int i = 0; i < l->net->parameters.count; i++) {
    const node_parameter *parameter = &l->net->parameters.items[i];
    if (parameter->role == ROLE_INPUT)
      l->inputs[l->loops.group_of[parameter->wire]].bits[i / 64] |= UINT64_C(1) << i % 64;
  }
  for (int group = 0; group < l->loops.groups.count; group++)
    list_each (member, l->loops.groups.items[group].members)
      list_each (needed, dependences->needs[*member])
        for (int i = 0; i < COUNT_OF(l->inputs->bits); i++)
          l->inputs[group].bits[i] |= l->inputs[l->loops.group_of[*needed]].bits[i];
}

static void add_output(lowering *l, int parameter) {
  int of_wire = l->net->parameters.items[parameter].wire;
  stage *output =
      lower_add_stage(l, STAGE_OUTPUT, wire_at(l, of_wire)->name, wire_at(l, of_wire)->location);
  output->argument = parameter;
  if (wire_at(l, of_wire)->uniform)
    list_push(l->memory, output->readers,
              lower_add_queue(l, lower_add_fill(l, STAGE_LOOP, of_wire), of_wire));
  else
    add_reader(l, output, of_wire);
}

static void add_prefills(lowering *l) {
  for (int i = 0, count = l->stages.count; i < count; i++) {
    list_each (q, l->stages.items[i]->queues) {
      if ((*q)->prefill < 0)
        continue;
      stage *fill = lower_add_fill(l, STAGE_PREFILL, (*q)->prefill);
      fill->argument = (*q)->head / wire_at(l, (*q)->prefill)->type.bytes;
      fill->filled = *q;
    }
  }
}

stage_list stages_lower(const network *net, const clocking *clocks) {
  arena *memory = net->memory;
  lowering l = {.net = net, .clocks = clocks, .memory = memory};
  l.uses = arena_array(memory, int, net->wires.count);
  l.views = arena_array(memory, view, net->wires.count);
  l.resolving = arena_array(memory, bool, net->wires.count);
  l.closers = arena_array(memory, stage *, net->wires.count);
  equation_graph dependences = network_dependences(net);
  l.loops = equations_order(&dependences);
  find_inputs(&l, &dependences);
  count_uses(&l);

  list_each (op, net->operations)
    if (op->kind == OP_INPUT || has_effects(op))
      lower_start_stage(&l, op, -1, NULL);
  for (int i = 0; i < net->parameters.count; i++)
    if (net->parameters.items[i].role == ROLE_OUTPUT)
      add_output(&l, i);
  for (int i = 0; i < l.pending.count; i++) {
    pending_stage pending = l.pending.items[i];
    connect(&l, &pending);
  }
  add_prefills(&l);
  return l.stages;
}
