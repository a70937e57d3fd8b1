/* Tarjan's strongly connected components, with an explicit stack. */
#include "passes/equations/order.h"

equation_graph equations_create(arena *memory, int count) {
  return (equation_graph){memory, count, arena_array(memory, int_list, count)};
}

void equations_add_need(equation_graph *graph, int user, int needed) {
  list_push(graph->memory, graph->needs[user], needed);
}

typedef struct {
  int number; /* in order of first visit, from 1 */
  int lowest; /* the least number that it reaches among the unplaced */
  int next_need;
} visit;

typedef struct {
  const equation_graph *graph;
  equation_order order;
  visit *visits;
  int visited;
  int_list path;
  int_list unplaced;
} search;

static void enter(search *s, int equation) {
  s->visited++;
  s->visits[equation] = (visit){s->visited, s->visited, 0};
  list_push(s->graph->memory, s->path, equation);
  list_push(s->graph->memory, s->unplaced, equation);
}

static void place_group(search *s, int head) {
  equation_group group = {0};
  int member = -1;
  while (member != head) {
    member = s->unplaced.items[--s->unplaced.count];
    s->order.group_of[member] = s->order.groups.count;
    list_push(s->graph->memory, group.members, member);
  }
  group.cyclic = group.members.count > 1;
  list_each (needed, s->graph->needs[head])
    group.cyclic |= *needed == head;
  list_push(s->graph->memory, s->order.groups, group);
}

static void lower(visit *of, int number) {
  if (number < of->lowest)
    of->lowest = number;
}

static void advance(search *s) {
  int equation = list_last(s->path);
  visit *here = &s->visits[equation];
  const int_list *needs = &s->graph->needs[equation];
  if (here->next_need < needs->count) {
    int needed = needs->items[here->next_need++];
    if (!s->visits[needed].number)
      enter(s, needed);
    else if (s->order.group_of[needed] < 0)
      lower(here, s->visits[needed].number);
    return;
  }
  s->path.count--;
  if (here->lowest == here->number)
    place_group(s, equation);
  else
    lower(&s->visits[list_last(s->path)], here->lowest);
}

equation_order equations_order(const equation_graph *graph) {
  search s = {.graph = graph, .visits = arena_array(graph->memory, visit, graph->count)};
  s.order.group_of = arena_array(graph->memory, int, graph->count);
  for (int i = 0; i < graph->count; i++)
    s.order.group_of[i] = -1;
  for (int i = 0; i < graph->count; i++) {
    if (!s.visits[i].number)
      enter(&s, i);
    while (s.path.count > 0)
      advance(&s);
  }
  return s.order;
}

int_list equations_cycle_in(const equation_graph *graph, const equation_order *order, int group) {
  int start = graph->count;
  list_each (member, order->groups.items[group].members)
    start = *member < start ? *member : start;

  /* Search breadth first for the way back to the start. */
  int *user_of = arena_array(graph->memory, int, graph->count);
  bool *reached = arena_array(graph->memory, bool, graph->count);
  int_list queue = {0};
  list_push(graph->memory, queue, start);
  for (int i = 0; !reached[start]; i++) {
    int user = queue.items[i];
    list_each (needed, graph->needs[user]) {
      if (order->group_of[*needed] != group || reached[*needed])
        continue;
      reached[*needed] = true;
      user_of[*needed] = user;
      list_push(graph->memory, queue, *needed);
    }
  }

  int_list cycle = {0};
  for (int at = start; cycle.count == 0 || at != start; at = user_of[at])
    list_push(graph->memory, cycle, at);
  return cycle;
}

int_list equations_find_cycle(const equation_graph *graph) {
  equation_order order = equations_order(graph);
  for (int group = 0; group < order.groups.count; group++)
    if (order.groups.items[group].cyclic)
      return equations_cycle_in(graph, &order, group);
  return (int_list){0};
}
