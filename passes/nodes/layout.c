/* Thickens each queue from what the clocks need to what a batch needs, and fills the tables. A
   larger queue can never cause a deadlock, so any thickness is safe. */
#include "passes/nodes/layout.h"

#include "passes/nodes/loops.h"
#include "passes/nodes/patterns.h"
#include "passes/nodes/signature.h"

#include <inttypes.h>
#include <string.h>

enum {
  BATCH_FIRINGS = 1024,
  BATCH_MAX_BYTES = 16 * 1024, /* for one queue */
  BATCH_BUDGET = 128 * 1024,   /* for all of them, unless that leaves less than the next */
  BATCH_MIN_BYTES = 256,
  QUEUE_ALIGNMENT = 64,      /* from the start of the state */
  STATE_LEAST_ALIGNMENT = 16 /* what malloc gives */
};

typedef struct {
  arena *memory;
  const network *net;
  node_layout layout;
  plan_header header;
  LIST(plan_stage) stages;
  LIST(plan_queue) queues;
  LIST(plan_reader) readers;
  LIST(plan_parameter) parameters;
  pattern_table patterns;
  LIST(const char *) function_keys;
  int64_t *batches; /* the bytes that each queue would like beyond its need */
} planner;

static int64_t function_of(planner *p, stage *s) {
  const char *key = loops_key(p->net, s);
  if (!key)
    return PLAN_NONE;
  for (int i = 0; i < p->function_keys.count; i++)
    if (strcmp(p->function_keys.items[i], key) == 0)
      return i + 1;
  list_push(p->memory, p->function_keys, key);
  list_push(p->memory, p->layout.functions, s);
  return p->function_keys.count;
}

static int64_t pattern_of(planner *p, const stage_list *sweep, const stage *s) {
  if (!s->w)
    return PLAN_NONE;
  for (int i = 0; i < s->index; i++)
    if (sweep->items[i]->w && word_equal(sweep->items[i]->w, s->w))
      return p->stages.items[i].pattern;
  return patterns_add(p->memory, &p->patterns, s->w);
}

static void add_queues(planner *p, const stage_list *sweep) {
  list_each (s, *sweep) {
    list_each (q, (*s)->queues) {
      int64_t step = (*q)->type.bytes;
      (*q)->index = p->queues.count;
      list_push(p->memory, p->queues,
                (plan_queue){(*s)->index, PLAN_NONE, 0, step, (*q)->head, step, 0, PLAN_NONE});
      p->layout.state_alignment = count_max(p->layout.state_alignment, (*q)->type.alignment);
    }
  }
  p->batches = arena_array(p->memory, int64_t, p->queues.count);
}

static void add_reader(planner *p, const stage *s, const view *reader) {
  plan_queue *q = &p->queues.items[reader->from->index];
  bool alone = q->first_reader == PLAN_NONE;
  q->port = alone && s->kind == STAGE_OUTPUT && reader->start == 0 && q->step % reader->size == 0
                ? s->argument
                : PLAN_NONE;
  list_push(p->memory, p->readers,
            (plan_reader){reader->from->index, s->index, q->first_reader, q->head + reader->start,
                          reader->size, reader->hop, reader->tie});
  q->first_reader = p->readers.count - 1;
  if (reader->from->constant)
    return;
  q->limit = count_max(q->limit, count_add(reader->backlog, q->step));
  int64_t *batch = &p->batches[reader->from->index];
  *batch = count_max(*batch, count_mul(BATCH_FIRINGS, count_max(reader->hop, q->step)));
  *batch = count_min(*batch, BATCH_MAX_BYTES);
}

static int flags_of_plan(const stage *s) {
  int flags = s->kind == STAGE_CONSTANT ? PLAN_HAS_CONSTANTS : 0;
  flags |= s->flags & STAGE_ON_DEMAND ? PLAN_HAS_GENERATORS : 0;
  return flags | (stage_is_source(s) ? PLAN_HAS_SOURCES : 0);
}

static void add_stages(planner *p, const stage_list *sweep) {
  int64_t queues = 0;
  list_each (entry, *sweep) {
    stage *s = *entry;
    plan_stage added = {s->kind,
                        s->flags,
                        function_of(p, s),
                        s->argument,
                        pattern_of(p, sweep, s),
                        p->readers.count,
                        s->readers.count,
                        s->filled ? s->filled->index : queues,
                        s->queues.count,
                        s->cycle_start ? s->cycle_start->index : PLAN_NONE,
                        PLAN_NONE};
    list_each (member, s->members) {
      added.reader_count += (*member)->readers.count;
      added.queue_count += (*member)->queues.count;
    }
    list_each (reader, s->readers)
      add_reader(p, s, reader);
    queues += s->queues.count;
    list_push(p->memory, p->stages, added);
    p->header.flags |= flags_of_plan(s);
    p->header.first_running += s->kind < STAGE_INPUT;
    p->header.most_pointers =
        count_max(p->header.most_pointers, added.reader_count + added.queue_count);
  }
}

/* Whether a feedback loop has a stage that goes token by token, and not in a loop of its own. */
static bool needs_cycle_shortcut(const stage_list *sweep, int first, int last) {
  for (int i = first; i <= last; i++)
    if (sweep->items[i]->sequential && !sweep->items[i]->in_lockstep)
      return true;
  return false;
}

static void add_cycles(planner *p, const stage_list *sweep) {
  list_each (s, *sweep) {
    const stage *first = (*s)->cycle_start;
    if (!first || !needs_cycle_shortcut(sweep, first->index, (*s)->index))
      continue;
    list_push(p->memory, p->layout.cycles, *s);
    p->stages.items[(*s)->index].cycle_shortcut =
        p->layout.functions.count + p->layout.cycles.count;
  }
}

static void add_parameters(planner *p, const stage_list *sweep) {
  static const parameter_role roles[] = {[ROLE_VALUE] = PARAMETER_VALUE,
                                         [ROLE_POINTER] = PARAMETER_POINTER,
                                         [ROLE_INPUT] = PARAMETER_INPUT,
                                         [ROLE_OUTPUT] = PARAMETER_OUTPUT};
  list_each (parameter, p->net->parameters)
    list_push(p->memory, p->parameters,
              (plan_parameter){roles[parameter->role],
                               p->net->wires.items[parameter->wire].type.bytes, PLAN_NONE});
  int inputs = 0;
  list_each (s, *sweep) {
    inputs += (*s)->kind == STAGE_INPUT;
    if ((*s)->kind == STAGE_INPUT || (*s)->kind == STAGE_OUTPUT)
      p->parameters.items[(*s)->argument].stage = (*s)->index;
  }
  p->layout.paces_inputs = inputs > 1 && network_has_plain_parameters(p->net);
  p->header.flags |= p->layout.paces_inputs ? PLAN_PACES_INPUTS : 0;
}

/* Returns the offset of that many new bytes. */
static int64_t reserve(planner *p, int64_t bytes) {
  int64_t alignment = count_max(QUEUE_ALIGNMENT, p->layout.state_alignment);
  int64_t offset = count_mul(count_divide_up(p->layout.state_bytes, alignment), alignment);
  p->layout.state_bytes = count_add(offset, bytes);
  return offset;
}

static void place_state(planner *p, const stage_list *sweep) {
  int64_t wished = 0;
  for (int i = 0; i < p->queues.count; i++)
    wished += p->batches[i];
  int64_t shrink = 1;
  while (wished / shrink > BATCH_BUDGET)
    shrink *= 2;
  list_each (s, *sweep)
    if ((*s)->import)
      p->layout.state_alignment =
          count_max(p->layout.state_alignment, (*s)->import->signature->state_alignment);

  p->layout.state_bytes =
      (int64_t)(sizeof(state_header) + (size_t)p->stages.count * sizeof(stage_state) +
                (size_t)p->queues.count * sizeof(queue_state) +
                (size_t)p->readers.count * sizeof(int64_t));
  for (int i = 0; i < p->queues.count; i++) {
    plan_queue *q = &p->queues.items[i];
    int64_t need = q->limit;
    int64_t batch = count_max(p->batches[i] / shrink, count_min(p->batches[i], BATCH_MIN_BYTES));
    q->limit = count_add(need, batch);
    q->capacity = count_add(q->limit, need / 4);
    q->offset = reserve(p, q->capacity);
  }
  list_each (s, *sweep)
    if ((*s)->import)
      p->stages.items[(*s)->index].argument = reserve(p, (*s)->import->signature->state_bytes);
  p->layout.state_bytes = reserve(p, 0);
}

static void append_numbers(planner *p, const void *table, int count, size_t item_size) {
  const int64_t *numbers = table;
  for (size_t i = 0; i < (size_t)count * item_size / sizeof(int64_t); i++)
    list_push(p->memory, p->layout.numbers, numbers[i]);
}

/* A hash of the state's layout alone, so that a state passes between builds with other flags. */
static int64_t stamp_of(const planner *p) {
  uint64_t hash = (uint64_t)p->layout.state_bytes;
  list_each (reader, p->readers) {
    int64_t numbers[] = {reader->stage, reader->start, reader->size, reader->hop,
                         p->queues.items[reader->queue].offset};
    for (int i = 0; i < COUNT_OF(numbers); i++)
      hash = (hash ^ (uint64_t)numbers[i]) * 0x100000001b3U;
  }
  return (int64_t)(hash | 1);
}

static void write_numbers(planner *p) {
  p->layout.stages = p->stages.items;
  p->layout.queues = p->queues.items;
  p->layout.queue_count = p->queues.count;
  p->header.version = PLAN_VERSION;
  p->header.stamp = stamp_of(p);
  p->header.state_bytes = p->layout.state_bytes;
  p->header.state_alignment = p->layout.state_alignment;
  p->header.stage_count = p->stages.count;
  p->header.queue_count = p->queues.count;
  p->header.reader_count = p->readers.count;
  p->header.parameter_count = p->parameters.count;
  p->header.pattern_count = p->patterns.count;
  append_numbers(p, &p->header, 1, sizeof(plan_header));
  append_numbers(p, p->stages.items, p->stages.count, sizeof(plan_stage));
  append_numbers(p, p->queues.items, p->queues.count, sizeof(plan_queue));
  append_numbers(p, p->readers.items, p->readers.count, sizeof(plan_reader));
  append_numbers(p, p->parameters.items, p->parameters.count, sizeof(plan_parameter));
  append_numbers(p, p->patterns.items, p->patterns.count, sizeof(plan_pattern));
}

node_layout layout_plan(const network *net, const stage_list *sweep) {
  planner p = {.memory = net->memory, .net = net};
  p.layout.state_alignment = STATE_LEAST_ALIGNMENT;
  add_queues(&p, sweep);
  add_stages(&p, sweep);
  add_cycles(&p, sweep);
  add_parameters(&p, sweep);
  place_state(&p, sweep);
  if (p.layout.state_bytes > NETWORK_MAX_STATE_BYTES)
    p.layout.state_bytes = ENDLESS;
  else
    write_numbers(&p);
  return p.layout;
}

const char *layout_print(arena *memory, const stage_list *sweep, const node_layout *layout) {
  static const char *const kinds[] = {"prefill", "constant", "input", "output", "loop",
                                      "group",   "sample",   "merge", "node"};
  text out = text_create(memory);
  list_each (entry, *sweep) {
    const stage *s = *entry;
    text_add(&out, "%s%s%s: %s %s\n", kinds[s->kind], s->sequential ? ", token by token" : "",
             s->flags & STAGE_ON_DEMAND ? ", on demand" : "", s->name,
             s->w ? word_brief(memory, s->w) : "");
    list_each (reader, s->readers)
      text_add(&out, "  reads q%d: %" PRId64 " bytes at %" PRId64 " + %" PRId64 " i\n",
               reader->from->index, reader->size, reader->start, reader->hop);
    list_each (q, s->queues)
      text_add(&out, "  writes q%d: %" PRId64 " bytes a firing, holding up to %" PRId64 "\n",
               (*q)->index, (*q)->type.bytes, layout->queues[(*q)->index].limit);
  }
  return out.bytes;
}
