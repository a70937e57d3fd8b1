/* Decides which stages can share one function, as those of a node that is called many times do. */
#include "passes/nodes/loops.h"

#include <inttypes.h>

static void describe_type(text *key, token_type type) {
  text_add(key, "<%" PRId64 " %d>", type.bytes, (int)type.scalar.kind);
}

/* Only a constant or a parameter is recognised in another call of the same node. */
static void describe_uniform(text *key, const network *net, int of_wire) {
  int origin = network_origin(net, of_wire);
  const operation *op = network_definition(net, origin);
  if (op->kind == OP_APPLY && op->operands.count == 0 && op->results.count == 1)
    text_add(key, "c%p", op->function->host);
  else
    text_add(key, "u%d", origin);
}

static void describe_stage(text *key, const network *net, const stage *s) {
  list_each (reader, s->readers) {
    text_add(key, "r%" PRId64 " ", reader->hop);
    if (reader->tie == READER_OF_ITSELF)
      text_add(key, "of %d ", s->index);
  }
  list_each (q, s->queues)
    describe_type(key, (*q)->type);
  list_each (applied, s->applications) {
    text_add(key, "f%p", applied->function ? applied->function->host : NULL);
    list_each (source, applied->operands) {
      describe_type(key, source->type);
      if (source->kind == FROM_UNIFORM)
        describe_uniform(key, net, source->index);
      else
        text_add(key, "%d.%d", (int)source->kind, source->index);
    }
  }
}

const char *loops_key(const network *net, const stage *s) {
  if (s->kind == STAGE_NODE)
    return arena_format(net->memory, "node %p", s->import->host);
  if (s->kind == STAGE_GROUP)
    return arena_format(net->memory, "group %d", s->index);
  bool unrolls =
      s->w && s->w->period_length > 1 && s->w->period_length <= STAGE_MAX_UNROLLED_PERIOD;
  if (s->applications.count == 0 && (!unrolls || s->sequential))
    return NULL;
  text key = text_create(net->memory);
  text_add(&key, "%d %d ", (int)s->kind, s->sequential);
  if (s->w)
    for (int64_t i = 0; i < s->w->period_length; i++)
      text_add(&key, "%d", (int)word_cursor_at(s->w, s->w->prefix_length + i).letter);
  describe_stage(&key, net, s);
  return key.bytes;
}
