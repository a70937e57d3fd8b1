/* Orders stages so that one sweep carries a batch from the inputs to the outputs, and gives each
   tight feedback loop a single token-by-token loop of its own. */
#include "passes/nodes/stages.h"

#include "passes/nodes/signature.h"

#include <stdlib.h>

/* A loop that holds this many tokens runs in batches of that size, as any other stages do. */
enum {
  LONG_DELAY = 32
};

/* How many firings of its writer a reader's tokens lie in the past; negative for the future. */
static int64_t delay_of(const view *reader) {
  int64_t step = reader->from->type.bytes;
  int64_t end = reader->start + reader->size;
  return end > step ? -1 : (step - end) / step;
}

static bool is_short(const view *reader) {
  return delay_of(reader) < LONG_DELAY || reader->hop != reader->from->type.bytes;
}

/* The order by those readers whose delay is below `bound`, or uneven. */
static equation_order order_by(arena *memory, const stage_list *stages, int64_t bound) {
  equation_graph graph = equations_create(memory, stages->count);
  list_each (s, *stages)
    list_each (reader, (*s)->readers)
      if (delay_of(reader) < bound || (bound == LONG_DELAY && is_short(reader)))
        equations_add_need(&graph, (*s)->index, reader->from->writer->index);
  return equations_order(&graph);
}

static bool has_endless_output(const stage *s) {
  if (s->import)
    list_each (port, s->import->signature->ports)
      if (port->endless)
        return true;
  return false;
}

static void mark_free_stages(const stage_list *stages, const equation_order *loops) {
  list_each (loop, loops->groups) {
    bool is_free = true;
    bool fed = false;
    list_each (member, loop->members) {
      is_free &= stages->items[*member]->kind != STAGE_INPUT;
      list_each (reader, stages->items[*member]->readers) {
        const stage *writer = reader->from->writer;
        if (reader->from->constant || loops->group_of[writer->index] == loops->group_of[*member])
          continue;
        fed = true;
        is_free &= (writer->flags & STAGE_FREE) != 0;
      }
    }
    list_each (member, loop->members) {
      stage *s = stages->items[*member];
      if (is_free && s->kind > STAGE_INPUT)
        s->flags |= STAGE_FREE | (!fed || has_endless_output(s) ? STAGE_ON_DEMAND : 0);
    }
  }
}

static bool reads_within(const view *reader, const equation_order *tight, const stage *s) {
  return is_short(reader) &&
         tight->group_of[reader->from->writer->index] == tight->group_of[s->index];
}

/* Whether every member takes one token a firing from the others, and never a later one. */
static bool runs_in_lockstep(const stage_list *members, const equation_order *tight) {
  list_each (s, *members) {
    if ((*s)->kind != STAGE_LOOP || ((*s)->flags & STAGE_CALLS_OUT))
      return false;
    list_each (reader, (*s)->readers)
      if (reads_within(reader, tight, *s) &&
          (reader->hop != reader->from->type.bytes || delay_of(reader) < 0))
        return false;
  }
  return true;
}

static void add_tight_loop(arena *memory, stage_list *sweep, const stage_list *members,
                           const equation_order *tight) {
  bool lockstep = runs_in_lockstep(members, tight);
  list_each (s, *members) {
    (*s)->sequential = true;
    (*s)->in_lockstep = lockstep;
    list_each (reader, (*s)->readers)
      if (lockstep && reads_within(reader, tight, *s))
        reader->tie = members->count == 1 ? READER_OF_ITSELF : READER_IN_GROUP;
  }
  if (!lockstep || members->count == 1)
    return;
  stage *group = arena_new(memory, stage);
  *group = (stage){.kind = STAGE_GROUP, .name = "a feedback loop", .sequential = true};
  group->flags = members->items[0]->flags & (STAGE_FREE | STAGE_ON_DEMAND);
  group->location = members->items[0]->location;
  group->argument = members->count;
  group->in_lockstep = true;
  list_each (s, *members) {
    group->clears |= (*s)->clears;
    (*s)->flags |= STAGE_IN_GROUP;
    list_push(memory, group->members, *s);
  }
  list_push(memory, *sweep, group);
}

typedef struct {
  int keys[4];
  stage *s;
} sort_entry;

static int compare_entries(const void *first, const void *second) {
  const sort_entry *a = first;
  const sort_entry *b = second;
  for (int i = 0; i < COUNT_OF(a->keys); i++)
    if (a->keys[i] != b->keys[i])
      return a->keys[i] - b->keys[i];
  return a->s->index - b->s->index;
}

/* Whether a sweep gains by going round these stages until they stall. */
static bool needs_rounds(const stage_list *sweep, int first) {
  list_each (reader, sweep->items[first]->readers)
    if (reader->from->writer == sweep->items[first] && reader->tie != READER_OF_ITSELF)
      return true;
  return sweep->count - first > 1;
}

stage_list stages_arrange(arena *memory, const stage_list *stages) {
  equation_order loops = order_by(memory, stages, ENDLESS);
  equation_order tight = order_by(memory, stages, LONG_DELAY);
  equation_order instant = order_by(memory, stages, 1);
  mark_free_stages(stages, &loops);

  sort_entry *sorted = arena_array(memory, sort_entry, stages->count + 1);
  for (int i = 0; i < stages->count; i++) {
    stage *s = stages->items[i];
    int early = s->kind <= STAGE_INPUT ? (int)s->kind : STAGE_INPUT + 1;
    sorted[i] = (sort_entry){{early, loops.group_of[i], tight.group_of[i], instant.group_of[i]}, s};
  }
  qsort(sorted, (size_t)stages->count, sizeof(sort_entry), compare_entries);

  stage_list sweep = {0};
  for (int i = 0, loop_start = 0; i < stages->count;) {
    const equation_group *group = &tight.groups.items[sorted[i].keys[2]];
    stage_list members = {0};
    for (; members.count < group->members.count; i++)
      list_push(memory, members, sorted[i].s);
    if (group->cyclic)
      add_tight_loop(memory, &sweep, &members, &tight);
    list_each (s, members)
      list_push(memory, sweep, *s);
    if (i == stages->count || sorted[i].keys[1] != sorted[i - 1].keys[1]) {
      if (sweep.count > loop_start && needs_rounds(&sweep, loop_start))
        list_last(sweep)->cycle_start = sweep.items[loop_start];
      loop_start = sweep.count;
    }
  }
  for (int i = 0; i < sweep.count; i++)
    sweep.items[i]->index = i;
  return sweep;
}
