/* Finds where the tokens of each wire are. Buffers, windows, delays, ungrouping and regular
   sampling become ways of reading a queue, and sampling moves above stateless functions, so that
   dropped tokens are never computed. */
#include "passes/nodes/lowering.h"

/* Of a reader's start and hop. */
enum {
  MAX_FOLDED_BYTES = 1 << 24
};

stage *lower_add_stage(lowering *l, stage_kind kind, const char *name, ir_location location) {
  stage *added = arena_new(l->memory, stage);
  *added = (stage){.kind = kind, .name = name, .location = location, .index = l->stages.count};
  list_push(l->memory, l->stages, added);
  return added;
}

view lower_add_queue(lowering *l, stage *writer, int of_wire) {
  queue *added = arena_new(l->memory, queue);
  *added = (queue){.writer = writer, .type = wire_at(l, of_wire)->type, .prefill = -1};
  list_push(l->memory, writer->queues, added);
  int64_t bytes = added->type.bytes;
  added->burst = count_mul(clocking_word(l->clocks, of_wire)->largest_letter, bytes);
  return (view){added, 0, bytes, bytes, added->burst, READER_APART};
}

void lower_set_copy_of(lowering *l, stage *s, source_kind kind, int index, token_type type) {
  application copy = {0};
  list_push(l->memory, copy.operands, (token_source){kind, index, type});
  list_push(l->memory, s->applications, copy);
}

static void read_as_copy(lowering *l, stage *s, view tokens, int of_wire) {
  list_push(l->memory, s->readers, tokens);
  lower_set_copy_of(l, s, FROM_READER, 0, wire_at(l, of_wire)->type);
}

view lower_copied(lowering *l, view tokens, int of_wire) {
  stage *copy = lower_add_stage(l, STAGE_LOOP, "a copy", wire_at(l, of_wire)->location);
  read_as_copy(l, copy, tokens, of_wire);
  return lower_add_queue(l, copy, of_wire);
}

view lower_contiguous(lowering *l, view tokens, int of_wire) {
  return tokens.hop == tokens.size ? tokens : lower_copied(l, tokens, of_wire);
}

stage *lower_add_fill(lowering *l, stage_kind kind, int uniform) {
  stage *fill = lower_add_stage(l, kind, "a constant", wire_at(l, uniform)->location);
  lower_set_copy_of(l, fill, FROM_UNIFORM, uniform, wire_at(l, uniform)->type);
  return fill;
}

view lower_view_of_constant(lowering *l, int uniform) {
  view tokens = lower_add_queue(l, lower_add_fill(l, STAGE_CONSTANT, uniform), uniform);
  tokens.from->constant = true;
  tokens.hop = 0;
  return tokens;
}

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
  stage *s = lower_add_stage(l, STAGE_SAMPLE, "sclk_when", by->location);
  s->w = by->w;
  list_push(l->memory, s->readers, tokens);
  return lower_add_queue(l, s, of_wire);
}

static bool same_constant(const lowering *l, int a, int b) {
  const operation *first = network_definition(l->net, a);
  const operation *second = network_definition(l->net, b);
  return a == b || (first->kind == OP_APPLY && first->function == second->function &&
                    first->operands.count == 0);
}

/* `count` copies of a uniform wire, then the tokens of `x`. */
static view delayed(lowering *l, int x, int64_t count, int uniform) {
  view tokens = lower_view_of(l, x, NULL);
  int value = network_origin(l->net, uniform);
  const queue *from = tokens.from;
  bool fits = tokens.hop == tokens.size && tokens.start <= 0 && tokens.start % tokens.size == 0 &&
              (from->prefill < 0 || same_constant(l, from->prefill, value));
  if (!fits)
    tokens = lower_copied(l, tokens, x);
  int64_t bytes = count_mul(count, tokens.size);
  tokens.start = -count_add(-tokens.start, bytes);
  tokens.backlog = count_add(tokens.backlog, bytes);
  tokens.from->prefill = value;
  tokens.from->head = count_max(tokens.from->head, -tokens.start);
  return tokens;
}

static view windowed(lowering *l, const operation *op) {
  int x = op->operands.items[0];
  view tokens = lower_contiguous(l, lower_view_of(l, x, NULL), x);
  tokens.size = count_mul(tokens.size, op->count);
  tokens.hop = count_mul(tokens.hop, op->hop);
  tokens.backlog = count_add(tokens.backlog, tokens.size);
  return tokens;
}

static view ungrouped(lowering *l, const operation *op) {
  int x = op->operands.items[0];
  view tokens = lower_contiguous(l, lower_view_of(l, x, NULL), x);
  /* No item may show before the whole of its group has come. */
  if (tokens.from->type.bytes % tokens.size != 0 || tokens.start % tokens.size != 0)
    tokens = lower_copied(l, tokens, x);
  tokens.size = tokens.hop = tokens.size / op->count;
  return tokens;
}

static view through_buffer(const lowering *l, view tokens, int result) {
  int64_t size = clocking_fit(l->clocks, wire_at(l, result)->definition)->size;
  tokens.backlog = count_add(tokens.backlog, count_mul(size, tokens.hop));
  return tokens;
}

view lower_through_delay(const lowering *l, view tokens, const operation *op) {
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

view lower_start_stage(lowering *l, const operation *op, int of_wire, const sampling *sampled) {
  stage *s = lower_add_stage(l, kind_of_stage(op), operation_name(op), op->location);
  list_push(l->memory, l->pending, (pending_stage){s, op, sampled});
  view wanted = {0};
  list_each (result, op->results) {
    view tokens = lower_add_queue(l, s, *result);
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
    return lower_view_of(l, x, NULL);
  case OP_BUFFER:
    return through_buffer(l, lower_view_of(l, x, NULL), of_wire);
  case OP_WINDOW:
    return windowed(l, op);
  case OP_UNGROUP:
    return ungrouped(l, op);
  case OP_WHEN:
    if (op->w)
      return lower_view_of(l, x, &(sampling){op->w, NULL, op->location});
    break;
  case OP_DELAY:
    if (wire_at(l, op->operands.items[1])->uniform)
      return lower_through_delay(l, delayed(l, x, op->count, op->operands.items[1]), op);
    break;
  case OP_MERGE:
    if (merges_as_delay(l, op))
      return delayed(l, op->operands.items[1], op->w->prefix_length, x);
    break;
  default:
    break;
  }
  return lower_start_stage(l, op, of_wire, NULL);
}

static view whole_view_of(lowering *l, int of_wire) {
  if (l->views[of_wire].from)
    return l->views[of_wire];
  if (l->resolving[of_wire]) {
    /* A cycle with no stage on it gets a copy, which reads what the outer call finds. */
    l->closers[of_wire] = lower_add_stage(l, STAGE_LOOP, "a copy", wire_at(l, of_wire)->location);
    return l->views[of_wire] = lower_add_queue(l, l->closers[of_wire], of_wire);
  }
  l->resolving[of_wire] = true;
  view tokens = resolve(l, of_wire);
  if (l->closers[of_wire])
    read_as_copy(l, l->closers[of_wire], tokens, of_wire);
  else
    l->views[of_wire] = tokens;
  return l->views[of_wire];
}

bool lower_is_private_result(const lowering *l, int of_wire) {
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

view lower_view_of(lowering *l, int of_wire, const sampling *sampled) {
  const operation *op = network_definition(l->net, of_wire);
  if (sampled && l->uses[of_wire] == 1) {
    if (op->kind == OP_SAME || op->kind == OP_PASS)
      return lower_view_of(l, op->operands.items[0], sampled);
    if (op->kind == OP_BUFFER)
      return through_buffer(l, lower_view_of(l, op->operands.items[0], sampled), of_wire);
    if (op->kind == OP_WHEN && op->w)
      return lower_view_of(l, op->operands.items[0], &(sampling){op->w, sampled, op->location});
    if (lower_is_private_result(l, of_wire))
      return lower_start_stage(l, op, of_wire, keep_sampling(l, sampled));
  }
  view tokens = whole_view_of(l, of_wire);
  for (; sampled; sampled = sampled->then)
    tokens = sample(l, tokens, of_wire, sampled);
  return tokens;
}
