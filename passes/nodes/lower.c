/* From operations to stages. Buffers, windows, delays, ungrouping and regular sampling become ways
   of reading a queue. Sampling moves above stateless functions, so that dropped tokens are never
   computed, and chains of arithmetic share one loop. */
#include "passes/nodes/stages.h"

#include "passes/nodes/signature.h"

enum {
  MAX_APPLICATIONS_IN_A_LOOP = 48,
  MAX_FOLDED_BYTES = 1 << 24 /* of a reader's start and hop */
};

/* The words that sample a wire, first to last. */
typedef struct sampling {
  const word *w;
  const struct sampling *then;
  ir_location location;
} sampling;

/* A stage whose readers are still to be found. */
typedef struct {
  stage *of;
  const operation *op;
  const sampling *sampled;
} pending_stage;

typedef struct {
  const network *net;
  const clocking *clocks;
  arena *memory;
  stage_list stages;
  LIST(pending_stage) pending;
  int *uses;       /* of each wire, by operations that matter */
  view *views;     /* of each wire, once known */
  bool *resolving; /* whether its view is being found */
  stage **closers; /* the copy that closes a cycle of views at it, if any */
  equation_order loops;
} lowering;

static const wire *wire_at(const lowering *l, int index) {
  return &l->net->wires.items[index];
}

static stage *add_stage(lowering *l, stage_kind kind, const char *name, ir_location location) {
  stage *added = arena_new(l->memory, stage);
  *added = (stage){.kind = kind, .name = name, .location = location, .index = l->stages.count};
  list_push(l->memory, l->stages, added);
  return added;
}

/* Gives a stage a queue for the tokens of a wire. */
static view add_queue(lowering *l, stage *writer, int of_wire) {
  queue *added = arena_new(l->memory, queue);
  *added = (queue){.writer = writer, .type = wire_at(l, of_wire)->type, .prefill = -1};
  list_push(l->memory, writer->queues, added);
  int64_t bytes = added->type.bytes;
  int64_t burst = clocking_word(l->clocks, of_wire)->largest_letter;
  return (view){added, 0, bytes, bytes, count_mul(burst, bytes), READER_APART};
}

static void set_copy_of(lowering *l, stage *s, source_kind kind, int index, token_type type) {
  application copy = {0};
  list_push(l->memory, copy.operands, (token_source){kind, index, type});
  list_push(l->memory, s->applications, copy);
}

static void read_as_copy(lowering *l, stage *s, view tokens, int of_wire) {
  list_push(l->memory, s->readers, tokens);
  set_copy_of(l, s, FROM_READER, 0, wire_at(l, of_wire)->type);
}

static view copied(lowering *l, view tokens, int of_wire) {
  stage *copy = add_stage(l, STAGE_LOOP, "a copy", wire_at(l, of_wire)->location);
  read_as_copy(l, copy, tokens, of_wire);
  return add_queue(l, copy, of_wire);
}

static view contiguous(lowering *l, view tokens, int of_wire) {
  return tokens.hop == tokens.size ? tokens : copied(l, tokens, of_wire);
}

static stage *add_fill(lowering *l, stage_kind kind, int uniform) {
  stage *fill = add_stage(l, kind, "a constant", wire_at(l, uniform)->location);
  set_copy_of(l, fill, FROM_UNIFORM, uniform, wire_at(l, uniform)->type);
  return fill;
}

static view view_of_constant(lowering *l, int uniform) {
  view tokens = add_queue(l, add_fill(l, STAGE_CONSTANT, uniform), uniform);
  tokens.from->constant = true;
  tokens.hop = 0;
  return tokens;
}

static view view_of(lowering *l, int of_wire, const sampling *sampled);

/* Whether a word is `0^a (1 0^b)`. */
static bool is_regular(const word *w) {
  return w->prefix_weight == 0 && w->period_weight == 1;
}

static view sample(lowering *l, view tokens, int of_wire, const sampling *by) {
  int64_t skipped = count_mul(word_date(by->w, 1) - 1, tokens.hop);
  int64_t hop = count_mul(by->w->period_length, tokens.hop);
  if (is_regular(by->w) && skipped <= MAX_FOLDED_BYTES - tokens.start && hop <= MAX_FOLDED_BYTES) {
    tokens.start += skipped;
    tokens.hop = hop;
    return tokens;
  }
  stage *s = add_stage(l, STAGE_SAMPLE, "sclk_when", by->location);
  s->w = by->w;
  list_push(l->memory, s->readers, tokens);
  return add_queue(l, s, of_wire);
}

static bool same_constant(const lowering *l, int a, int b) {
  const operation *first = network_definition(l->net, a);
  const operation *second = network_definition(l->net, b);
  return a == b || (first->kind == OP_APPLY && first->function == second->function &&
                    first->operands.count == 0);
}

/* `count` copies of a uniform wire, then the tokens of `x`. */
static view delayed(lowering *l, int x, int64_t count, int uniform) {
  view tokens = view_of(l, x, NULL);
  int value = network_origin(l->net, uniform);
  const queue *from = tokens.from;
  bool fits = tokens.hop == tokens.size && tokens.start <= 0 && tokens.start % tokens.size == 0 &&
              (from->prefill < 0 || same_constant(l, from->prefill, value));
  if (!fits)
    tokens = copied(l, tokens, x);
  int64_t bytes = count_mul(count, tokens.size);
  tokens.start = -count_add(-tokens.start, bytes);
  tokens.backlog = count_add(tokens.backlog, bytes);
  tokens.from->prefill = value;
  tokens.from->head = count_max(tokens.from->head, -tokens.start);
  return tokens;
}

static view windowed(lowering *l, const operation *op) {
  int x = op->operands.items[0];
  view tokens = contiguous(l, view_of(l, x, NULL), x);
  tokens.size = count_mul(tokens.size, op->count);
  tokens.hop = count_mul(tokens.hop, op->hop);
  tokens.backlog = count_add(tokens.backlog, tokens.size);
  return tokens;
}

static view ungrouped(lowering *l, const operation *op) {
  int x = op->operands.items[0];
  view tokens = contiguous(l, view_of(l, x, NULL), x);
  /* No item may show before the whole of its group has come. */
  if (tokens.from->type.bytes % tokens.size != 0 || tokens.start % tokens.size != 0)
    tokens = copied(l, tokens, x);
  tokens.size = tokens.hop = tokens.size / op->count;
  return tokens;
}

static view through_buffer(const lowering *l, view tokens, int result) {
  int64_t size = clocking_fit(l->clocks, wire_at(l, result)->definition)->size;
  tokens.backlog = count_add(tokens.backlog, count_mul(size, tokens.hop));
  return tokens;
}

static view through_delay(const lowering *l, view tokens, const operation *op) {
  return op->elastic ? through_buffer(l, tokens, op->results.items[0]) : tokens;
}

/* Whether a merge is a delay in all but name: `1^n(0)` over a constant and a stream. */
static bool merges_as_delay(const lowering *l, const operation *op) {
  return op->w && op->w->period_weight == 0 && op->w->prefix_weight == op->w->prefix_length &&
         op->w->prefix_length > 0 && wire_at(l, op->operands.items[0])->uniform &&
         !wire_at(l, op->operands.items[1])->uniform;
}

static stage_kind kind_of_stage(const operation *op) {
  switch (op->kind) {
  case OP_INPUT:
    return STAGE_INPUT;
  case OP_WHEN:
    return STAGE_SAMPLE;
  case OP_MERGE:
  case OP_DELAY:
    return STAGE_MERGE;
  case OP_IMPORT:
    return STAGE_NODE;
  default:
    return STAGE_LOOP;
  }
}

/* Makes the stage of an operation, and returns the view of one of its results. */
static view start_stage(lowering *l, const operation *op, int of_wire, const sampling *sampled) {
  stage *s = add_stage(l, kind_of_stage(op), operation_name(op), op->location);
  list_push(l->memory, l->pending, (pending_stage){s, op, sampled});
  view wanted = {0};
  list_each (result, op->results) {
    view tokens = add_queue(l, s, *result);
    if (!sampled)
      l->views[*result] = tokens;
    if (*result == of_wire)
      wanted = tokens;
  }
  return wanted;
}

static view resolve(lowering *l, int of_wire) {
  const operation *op = network_definition(l->net, of_wire);
  int x = op->operands.count > 0 ? op->operands.items[0] : -1;
  switch (op->kind) {
  case OP_SAME:
  case OP_PASS:
    return view_of(l, x, NULL);
  case OP_BUFFER:
    return through_buffer(l, view_of(l, x, NULL), of_wire);
  case OP_WINDOW:
    return windowed(l, op);
  case OP_UNGROUP:
    return ungrouped(l, op);
  case OP_WHEN:
    if (op->w)
      return view_of(l, x, &(sampling){op->w, NULL, op->location});
    break;
  case OP_DELAY:
    if (wire_at(l, op->operands.items[1])->uniform)
      return through_delay(l, delayed(l, x, op->count, op->operands.items[1]), op);
    break;
  case OP_MERGE:
    if (merges_as_delay(l, op))
      return delayed(l, op->operands.items[1], op->w->prefix_length, x);
    break;
  default:
    break;
  }
  return start_stage(l, op, of_wire, NULL);
}

static view whole_view_of(lowering *l, int of_wire) {
  if (l->views[of_wire].from)
    return l->views[of_wire];
  if (l->resolving[of_wire]) {
    /* A cycle with no stage on it gets a copy, which reads what the outer call finds. */
    l->closers[of_wire] = add_stage(l, STAGE_LOOP, "a copy", wire_at(l, of_wire)->location);
    return l->views[of_wire] = add_queue(l, l->closers[of_wire], of_wire);
  }
  l->resolving[of_wire] = true;
  view tokens = resolve(l, of_wire);
  if (l->closers[of_wire])
    read_as_copy(l, l->closers[of_wire], tokens, of_wire);
  else
    l->views[of_wire] = tokens;
  return l->views[of_wire];
}

/* Whether a wire's one user is all that its stateless function is computed for. */
static bool is_private_result(const lowering *l, int of_wire) {
  const operation *op = network_definition(l->net, of_wire);
  int uses = 0;
  list_each (result, op->results)
    uses += l->uses[*result];
  return op->kind == OP_APPLY && !op->function->calls_out && uses == 1;
}

static const sampling *keep_sampling(lowering *l, const sampling *sampled) {
  if (!sampled)
    return NULL;
  sampling *kept = arena_copy(l->memory, sampled, sizeof(sampling));
  kept->then = keep_sampling(l, sampled->then);
  return kept;
}

static view view_of(lowering *l, int of_wire, const sampling *sampled) {
  const operation *op = network_definition(l->net, of_wire);
  if (sampled && l->uses[of_wire] == 1) {
    if (op->kind == OP_SAME || op->kind == OP_PASS)
      return view_of(l, op->operands.items[0], sampled);
    if (op->kind == OP_BUFFER)
      return through_buffer(l, view_of(l, op->operands.items[0], sampled), of_wire);
    if (op->kind == OP_WHEN && op->w)
      return view_of(l, op->operands.items[0], &(sampling){op->w, sampled, op->location});
    if (is_private_result(l, of_wire))
      return start_stage(l, op, of_wire, keep_sampling(l, sampled));
  }
  view tokens = whole_view_of(l, of_wire);
  for (; sampled; sampled = sampled->then)
    tokens = sample(l, tokens, of_wire, sampled);
  return tokens;
}

/* The operation that computes an operand, if it can do so inside its user's loop; else null. */
static const operation *fusable_producer(const lowering *l, const operation *user, int operand) {
  int at = operand;
  while (l->uses[at] == 1 && at != network_origin(l->net, at))
    at = network_definition(l->net, at)->operands.items[0];
  const operation *op = network_definition(l->net, at);
  if (!user->function->is_arithmetic || !is_private_result(l, at) || !op->function->is_arithmetic ||
      !op->function->returns_result)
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
          fused.count < MAX_APPLICATIONS_IN_A_LOOP) {
        source = (token_source){FROM_APPLICATION, fused.count, source.type};
        list_push(l->memory, fused, producer);
      } else if (!uniform) {
        view tokens = view_of(l, operand, pending->sampled);
        source = (token_source){FROM_READER, s->readers.count, source.type};
        list_push(l->memory, s->readers,
                  op->function->may_scribble ? copied(l, tokens, operand) : tokens);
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
  view tokens =
      wire_at(l, of_wire)->uniform ? view_of_constant(l, of_wire) : view_of(l, of_wire, NULL);
  if (s->kind == STAGE_OUTPUT || (s->kind == STAGE_NODE && tokens.hop > 0))
    tokens = contiguous(l, tokens, of_wire);
  list_push(l->memory, s->readers, tokens);
}

static void connect(lowering *l, const pending_stage *pending) {
  stage *s = pending->of;
  const operation *op = pending->op;
  if (op->kind == OP_APPLY) {
    connect_applications(l, pending);
  } else if (op->kind == OP_HOLD) {
    set_copy_of(l, s, FROM_UNIFORM, op->operands.items[0], s->queues.items[0]->type);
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
      *reader = through_delay(l, *reader, op);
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

static void add_output(lowering *l, int parameter) {
  int of_wire = l->net->parameters.items[parameter].wire;
  stage *output =
      add_stage(l, STAGE_OUTPUT, wire_at(l, of_wire)->name, wire_at(l, of_wire)->location);
  output->argument = parameter;
  if (wire_at(l, of_wire)->uniform)
    list_push(l->memory, output->readers, add_queue(l, add_fill(l, STAGE_LOOP, of_wire), of_wire));
  else
    add_reader(l, output, of_wire);
}

static void add_prefills(lowering *l) {
  for (int i = 0, count = l->stages.count; i < count; i++) {
    list_each (q, l->stages.items[i]->queues) {
      if ((*q)->prefill < 0)
        continue;
      stage *fill = add_fill(l, STAGE_PREFILL, (*q)->prefill);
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
  count_uses(&l);

  list_each (op, net->operations)
    if (op->kind == OP_INPUT || has_effects(op))
      start_stage(&l, op, -1, NULL);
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
