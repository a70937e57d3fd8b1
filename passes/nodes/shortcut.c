/* Token by token, reading the plan costs more than the work. So this writes a sweep out
   as code, with the plan's numbers in it. Every firing leaves the state whole, so the code simply
   stops at anything unusual, and the runtime carries on from there. */
#include "passes/nodes/shortcut.h"

#include "passes/nodes/writer.h"

#include <stddef.h>

enum {
  MOST_STAGES = 32,
  MOST_GENERATED = 4,
  LONGEST_PIECE = 4
};

typedef struct {
  writer w;
  ir_context *ir;
  const compiled_node *node;
  ir_expr *state;
  ir_expr **ports; /* for each parameter that is one */
  ir_var *moved;   /* whether a stage of the feedback loop at hand has fired */
} shortcut;

static ir_expr *in_state(const shortcut *c, size_t offset) {
  return ir_offset(c->ir, c->state, (int64_t)offset);
}

static size_t after_stages(int count) {
  return sizeof(state_header) + (size_t)count * sizeof(stage_state);
}

static ir_expr *phase_of(const shortcut *c, const stage *s) {
  return in_state(c, after_stages(s->index) + offsetof(stage_state, phase));
}

/* The address of a queue's `written`. */
static ir_expr *end_of(const shortcut *c, int queue_index) {
  return in_state(c,
                  after_stages(c->node->sweep.count) + (size_t)queue_index * sizeof(queue_state));
}

static ir_expr *position_of(const shortcut *c, const stage *s, int reader) {
  int64_t index = c->node->layout.stages[s->index].first_reader + reader;
  return ir_offset(c->ir, end_of(c, c->node->layout.queue_count), index * (int64_t)sizeof(int64_t));
}

static ir_expr *number_at(const shortcut *c, ir_expr *address) {
  return ir_load(c->ir, ir_index(), address);
}

static void add_to(const ir_builder *at, ir_type type, ir_expr *address, int64_t amount) {
  ir_put_store(at, address, ir_offset(at->ir, ir_load(at->ir, type, address), amount));
}

static ir_type count_type(const shortcut *c) {
  return ir_unsigned(ir_pointer(c->ir).bits);
}

static ir_expr *count_address(const shortcut *c, int64_t parameter) {
  return ir_offset(c->ir, c->ports[parameter], ir_type_bytes(ir_pointer(c->ir)));
}

static ir_expr *holds_fewer(const shortcut *c, int64_t parameter, int64_t tokens) {
  return ir_lt(c->ir, ir_load(c->ir, count_type(c), count_address(c, parameter)),
               ir_integer(c->ir, count_type(c), tokens));
}

/* Returns the place of the port's next tokens, and moves past them. */
static ir_expr *use_port(const shortcut *c, const ir_builder *at, int64_t parameter,
                         int64_t bytes) {
  const network *net = c->node->net;
  int64_t size = net->wires.items[net->parameters.items[parameter].wire].type.bytes;
  ir_expr *place = ir_put_let(at, "data", ir_load(c->ir, ir_pointer(c->ir), c->ports[parameter]));
  ir_put_store(at, c->ports[parameter], ir_offset(c->ir, place, bytes));
  add_to(at, count_type(c), count_address(c, parameter), -bytes / size);
  return place;
}

static void stop_if(const ir_builder *at, ir_expr *condition) {
  ir_builder then = ir_build_body(at, ir_put_if(at, condition));
  ir_put_return(&then, ir_integer(at->ir, ir_signed(32), 0));
}

static ir_expr *lacks_token(const shortcut *c, const stage *s, int reader) {
  const view *tokens = &s->readers.items[reader];
  if (tokens->from->constant)
    return ir_truth(c->ir, false);
  return ir_lt(c->ir, number_at(c, end_of(c, tokens->from->index)),
               ir_offset(c->ir, number_at(c, position_of(c, s, reader)), tokens->size));
}

static ir_expr *in_queue(const shortcut *c, const queue *q, ir_expr *position) {
  return ir_add(c->ir, in_state(c, (size_t)c->node->layout.queues[q->index].offset), position);
}

/* Returns the place of a reader's token, and moves past it. */
static ir_expr *take_token(shortcut *c, const ir_builder *at, const stage *s, int reader) {
  const view *tokens = &s->readers.items[reader];
  if (tokens->from->constant)
    return writer_uniform(
        &c->w, tokens->from->writer->applications.items[0].operands.items[0].index, false);
  ir_expr *position = ir_put_let(at, "position", number_at(c, position_of(c, s, reader)));
  ir_put_store(at, position_of(c, s, reader), ir_offset(c->ir, position, tokens->hop));
  return ir_put_let(at, "in", in_queue(c, tokens->from, position));
}

/* A queue that leads straight to an output is known to be empty, so it is passed by. */
static void stop_unless_room(const shortcut *c, const ir_builder *at, const queue *q) {
  const plan_queue *planned = &c->node->layout.queues[q->index];
  const network *net = c->node->net;
  if (planned->port == PLAN_NONE) {
    stop_if(at, ir_lt(c->ir, ir_number(c->ir, planned->limit - planned->step),
                      number_at(c, end_of(c, q->index))));
    return;
  }
  int64_t size = net->wires.items[net->parameters.items[planned->port].wire].type.bytes;
  stop_if(at, holds_fewer(c, planned->port, planned->step / size));
}

/* Returns the place for a firing's token, and moves past it. */
static ir_expr *give_token(const shortcut *c, const ir_builder *at, const queue *q) {
  const plan_queue *planned = &c->node->layout.queues[q->index];
  if (planned->port != PLAN_NONE)
    return use_port(c, at, planned->port, planned->step);
  ir_expr *end = ir_put_let(at, "end", number_at(c, end_of(c, q->index)));
  ir_put_store(at, end_of(c, q->index), ir_offset(c->ir, end, planned->step));
  return ir_put_let(at, "out", in_queue(c, q, end));
}

/* The firings that it takes to write a stage that no input feeds, with all that it needs in turn.
   More than `most` if it is not a plain chain of loops. */
static int cost_of_generating(const stage *s, int most) {
  if (s->kind != STAGE_LOOP || !(s->flags & STAGE_FREE) || (s->flags & STAGE_CALLS_OUT))
    return most + 1;
  int cost = 1;
  list_each (reader, s->readers)
    if (cost <= most && reader->tie != READER_OF_ITSELF)
      cost += cost_of_generating(reader->from->writer, most - cost);
  return cost;
}

static bool can_generate(const stage *s) {
  return cost_of_generating(s, MOST_GENERATED) <= MOST_GENERATED;
}

static bool is_generated(const view *reader) {
  return reader->tie != READER_OF_ITSELF && can_generate(reader->from->writer);
}

static void write_loop(shortcut *c, const ir_builder *at, const stage *s, bool demands);

/* Leaves the stage's loop unless the reader has a token, or can have one made. */
static void need_token(shortcut *c, const ir_builder *at, const stage *s, int reader,
                       bool demands) {
  if (!demands || !is_generated(&s->readers.items[reader])) {
    ir_put_break_if(at, lacks_token(c, s, reader));
    return;
  }
  ir_builder again = ir_build_body(at, ir_put(at, IR_LOOP));
  ir_put_break_if(&again, ir_not(c->ir, lacks_token(c, s, reader)));
  write_loop(c, &again, s->readers.items[reader].from->writer, true);
}

/* If it `demands`, tokens that need no input are made for it, once it has all the others. */
static void write_loop(shortcut *c, const ir_builder *at, const stage *s, bool demands) {
  arena *memory = ir_arena(c->ir);
  for (int generated = 0; generated < 2; generated++)
    for (int reader = 0; reader < s->readers.count; reader++)
      if (is_generated(&s->readers.items[reader]) == generated)
        need_token(c, at, s, reader, demands);
  list_each (q, s->queues)
    stop_unless_room(c, at, *q);
  firing f = {s, arena_array(memory, ir_expr *, s->readers.count), at};
  for (int reader = 0; reader < s->readers.count; reader++)
    f.pointers[reader] = take_token(c, at, s, reader);
  c->w.written.count = 0;
  list_each (q, s->queues) {
    written_queue out = {.of = *q, .pointer = give_token(c, at, *q), .depth = -1};
    list_push(memory, c->w.written, out);
    if (s->clears)
      writer_clear(at, out.pointer, ir_number(c->ir, (*q)->type.bytes));
  }
  writer_fire(&c->w, &f);
  if (s->flags & STAGE_IN_GROUP)
    add_to(at, ir_index(), phase_of(c, s), 1);
}

static int64_t letters_of(const word *w) {
  return w->prefix_length + w->period_length;
}

static ir_expr *next_letter(const shortcut *c, const ir_builder *at, const stage *s) {
  ir_context *ir = c->ir;
  if (!s->w) {
    int last = s->readers.count - 1;
    ir_put_break_if(at, lacks_token(c, s, last));
    ir_expr *place =
        in_queue(c, s->readers.items[last].from, number_at(c, position_of(c, s, last)));
    return ir_convert(ir, ir_bool(), ir_load(ir, ir_unsigned(8), place));
  }
  int64_t bits = 0;
  for (int64_t i = 0; i < letters_of(s->w); i++)
    bits |= word_cursor_at(s->w, i).letter << i;
  ir_expr *rest = ir_binary(ir, IR_SHR, ir_number(ir, bits), number_at(c, phase_of(c, s)));
  return ir_convert(ir, ir_bool(), ir_binary(ir, IR_AND, rest, ir_number(ir, 1)));
}

static void write_selection(shortcut *c, const ir_builder *at, const stage *s) {
  ir_context *ir = c->ir;
  const queue *q = s->queues.items[0];
  /* A merge that has finished may still have a constant to give. */
  ir_expr *finished = in_state(c, after_stages(s->index) + offsetof(stage_state, finished));
  ir_put_break_if(at, ir_convert(ir, ir_bool(), ir_load(ir, ir_signed(32), finished)));
  ir_stmt *branch = ir_put_if(at, next_letter(c, at, s));
  ir_builder sides[2] = {ir_build_body(at, branch), ir_build_otherwise(at, branch)};
  for (int side = 0; side < 2; side++) {
    int reader = s->kind == STAGE_MERGE ? side : 0;
    need_token(c, &sides[side], s, reader, s->w != NULL);
    if (reader == side)
      stop_unless_room(c, &sides[side], q);
    ir_expr *from = take_token(c, &sides[side], s, reader);
    if (reader == side)
      writer_move(&sides[side], give_token(c, &sides[side], q), from, q->type);
  }
  if (!s->w) {
    take_token(c, at, s, s->readers.count - 1);
    return;
  }
  ir_expr *next = ir_offset(ir, number_at(c, phase_of(c, s)), 1);
  ir_put_store(at, phase_of(c, s),
               ir_select(ir, ir_eq(ir, next, ir_number(ir, letters_of(s->w))),
                         ir_number(ir, s->w->prefix_length), next));
}

static bool is_passed_by(const shortcut *c, const stage *output) {
  return c->node->layout.queues[output->readers.items[0].from->index].port != PLAN_NONE;
}

/* Fires the stage until it lacks a token. */
static void write_stage(shortcut *c, const ir_builder *around, const stage *s) {
  if (s->kind < STAGE_INPUT || s->kind == STAGE_GROUP || (s->flags & STAGE_ON_DEMAND) ||
      (s->kind == STAGE_OUTPUT && is_passed_by(c, s)))
    return;
  ir_builder at = ir_build_body(around, ir_put(around, IR_LOOP));
  if (s->kind == STAGE_INPUT) {
    const queue *q = s->queues.items[0];
    ir_put_break_if(&at, holds_fewer(c, s->argument, 1));
    stop_unless_room(c, &at, q);
    ir_expr *from = use_port(c, &at, s->argument, q->type.bytes);
    writer_move(&at, give_token(c, &at, q), from, q->type);
  } else if (s->kind == STAGE_OUTPUT) {
    const network *net = c->node->net;
    token_type type = net->wires.items[net->parameters.items[s->argument].wire].type;
    ir_put_break_if(&at, lacks_token(c, s, 0));
    stop_if(&at, holds_fewer(c, s->argument, 1));
    ir_expr *from = take_token(c, &at, s, 0);
    writer_move(&at, use_port(c, &at, s->argument, type.bytes), from, type);
  } else if (s->kind == STAGE_LOOP) {
    write_loop(c, &at, s, !(s->flags & STAGE_FREE));
  } else {
    write_selection(c, &at, s);
  }
  ir_put_assign(&at, c->moved, ir_truth(c->ir, true));
}

/* Writes the stages from `first` to the end of its feedback loop, and returns the next. */
static int write_component(shortcut *c, const ir_builder *at, int first) {
  const stage_list *sweep = &c->node->sweep;
  int last = first;
  while (last < sweep->count && sweep->items[last]->cycle_start != sweep->items[first])
    last++;
  if (last == sweep->count) {
    write_stage(c, at, sweep->items[first]);
    return first + 1;
  }
  ir_builder round = ir_build_body(at, ir_put(at, IR_LOOP));
  ir_put_assign(&round, c->moved, ir_truth(c->ir, false));
  for (int i = first; i <= last; i++)
    write_stage(c, &round, sweep->items[i]);
  ir_put_break_if(&round, ir_not(c->ir, ir_use(c->ir, c->moved)));
  return last + 1;
}

static bool can_be_written(const stage *s) {
  if (s->flags & STAGE_FREE)
    return can_generate(s);
  list_each (reader, s->readers)
    if (is_generated(reader) && s->kind != STAGE_LOOP && !s->w)
      return false;
  if (s->kind == STAGE_NODE)
    return false;
  return !s->w || (letters_of(s->w) <= PATTERN_MAX_BITS &&
                   (s->kind != STAGE_SAMPLE || s->w->period_weight > 0));
}

static void check_ports(shortcut *c, const stage *s) {
  if (s->kind == STAGE_INPUT || s->kind == STAGE_OUTPUT)
    c->ports[s->argument] = writer_load_pointer(&c->w, c->w.arguments, s->argument, "port");
  if (s->kind == STAGE_INPUT)
    stop_if(&c->w.outer, ir_not(c->ir, holds_fewer(c, s->argument, LONGEST_PIECE + 1)));
  if (s->kind == STAGE_OUTPUT && is_passed_by(c, s))
    stop_if(&c->w.outer, ir_not(c->ir, lacks_token(c, s, 0)));
}

/* An input that has run well ahead of another is left to the runtime, which paces it. */
static void check_leads(const shortcut *c, const stage *s) {
  for (int reader = 0; reader < s->readers.count && s->readers.count > 1; reader++) {
    const view *tokens = &s->readers.items[reader];
    if (tokens->from->constant || tokens->tie != READER_APART)
      continue;
    int64_t limit = c->node->layout.queues[tokens->from->index].limit;
    int64_t most = (limit + tokens->backlog) / 2 - tokens->from->burst;
    ir_expr *unread = ir_sub(c->ir, number_at(c, end_of(c, tokens->from->index)),
                             number_at(c, position_of(c, s, reader)));
    stop_if(&c->w.outer, ir_lt(c->ir, ir_number(c->ir, most), unread));
  }
}

/* A shortcut computes all plain values first, even those that a condition would have passed by. */
static bool could_fault_early(const compiled_node *node) {
  const network *net = node->net;
  list_each (op, net->operations) {
    if (op->results.count == 0 || node->clocks.domain_of[op->results.items[0]] == 0)
      continue;
    list_each (operand, op->operands)
      if (network_is_computed_from_parameters(net, *operand))
        return true;
  }
  return false;
}

/* For the stages from `first` to before `end`. */
static ir_function *build(ir_context *ir, const compiled_node *node, int first, int end) {
  for (int i = first; i < end; i++)
    if (end - first > MOST_STAGES || !can_be_written(node->sweep.items[i]))
      return NULL;
  if (could_fault_early(node))
    return NULL;
  const network *net = node->net;
  const char *name = arena_format(ir_arena(ir), "%s.shortcut", net->name);
  ir_function *function = ir_new_function(ir, name, ir_signed(32), net->location);
  shortcut c = {.w = {.ir = ir, .net = net, .firing = ir_number(ir, 0)}, .ir = ir, .node = node};
  c.state = ir_use(ir, ir_add_parameter(ir, function, "state", ir_pointer(ir)));
  writer_start(&c.w, function, ir_add_parameter(ir, function, "arguments", ir_pointer(ir)));
  c.ports = arena_array(ir_arena(ir), ir_expr *, net->parameters.count);
  c.moved = ir_new_var(ir, "moved", ir_bool());
  for (int i = first; i < end; i++) {
    check_ports(&c, node->sweep.items[i]);
    if (first == 0 && node->layout.paces_inputs)
      check_leads(&c, node->sweep.items[i]);
  }

  /* The firings add their uniform values to the function as they go, so they are appended last. */
  ir_block sweep = {0};
  ir_builder at = {ir, &sweep, net->location};
  for (int next = first; next < end;)
    next = write_component(&c, &at, next);
  /* As in a sweep, what was generated for one stage goes through all that read it. */
  for (int i = first; i < end; i++)
    if (node->sweep.items[i]->flags & STAGE_FREE)
      write_stage(&c, &at, node->sweep.items[i]);
  list_each (statement, sweep)
    ir_append(&c.w.outer, *statement);
  ir_put_return(&c.w.outer, ir_integer(ir, ir_signed(32), 1));
  return function;
}

ir_function *shortcut_build(ir_context *ir, const compiled_node *node) {
  list_each (port, node->signature.ports)
    if (port->endless)
      return NULL;
  return build(ir, node, 0, node->sweep.count);
}

ir_function *shortcut_build_for_cycle(ir_context *ir, const compiled_node *node,
                                      const stage *last) {
  return build(ir, node, last->cycle_start->index, last->index + 1);
}
