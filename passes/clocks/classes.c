/* Groups clocks into classes, islands and parts, and solves their rates. */
#include "passes/clocks/classes.h"

static int find_leader(int *leaders, int clock) {
  while (leaders[clock] != clock) {
    leaders[clock] = leaders[leaders[clock]];
    clock = leaders[clock];
  }
  return clock;
}

static bool is_equality(const clock_constraint *constraint) {
  return constraint->w && word_is_constant(constraint->w, 1);
}

static void merge_equal_clocks(class_graph *graph, const clock_system *system, int count) {
  int *leaders = arena_array(graph->memory, int, system->clock_count);
  for (int clock = 0; clock < system->clock_count; clock++)
    leaders[clock] = clock;
  for (int i = 0; i < count; i++) {
    const clock_constraint *constraint = &system->constraints.items[i];
    if (!is_equality(constraint))
      continue;
    int a = find_leader(leaders, constraint->made);
    int b = find_leader(leaders, constraint->source);
    leaders[a > b ? a : b] = a > b ? b : a;
  }

  graph->class_of = arena_array(graph->memory, int, system->clock_count);
  for (int clock = 0; clock < system->clock_count; clock++) {
    int leader = find_leader(leaders, clock);
    graph->class_of[clock] = leader == clock ? graph->classes.count : graph->class_of[leader];
    if (leader == clock)
      list_push(graph->memory, graph->classes, (clock_class){.burst = system->burst});
  }
  graph->instants = graph->class_of[system->instants];
}

static void add_edges(class_graph *graph, const clock_system *system, int count) {
  for (int i = 0; i < count; i++) {
    const clock_constraint *constraint = &system->constraints.items[i];
    if (is_equality(constraint))
      continue;
    int made = graph->class_of[constraint->made];
    int source = graph->class_of[constraint->source];
    list_push(graph->memory, graph->classes.items[made].edges, graph->edges.count);
    if (source != made)
      list_push(graph->memory, graph->classes.items[source].edges, graph->edges.count);
    class_edge edge = {source, made, constraint->w, i};
    list_push(graph->memory, graph->edges, edge.w ? edge : (class_edge){made, source, NULL, i});
  }
}

/* Roots are the classes with no parent, and one of each cycle of classes that has none. */
static void choose_roots(class_graph *graph) {
  equation_graph parents = equations_create(graph->memory, graph->classes.count);
  list_each (edge, graph->edges)
    if (edge->w && edge->child != graph->instants)
      equations_add_need(&parents, edge->child, edge->parent);
  equation_order order = equations_order(&parents);
  list_each (group, order.groups) {
    bool derived = false;
    list_each (member, group->members)
      list_each (parent, parents.needs[*member])
        derived |= order.group_of[*parent] != order.group_of[*member];
    graph->classes.items[list_last(group->members)].is_root = !derived;
  }
}

static int other_end(const class_edge *edge, int end) {
  return edge->parent == end ? edge->child : edge->parent;
}

static class_set collect_set(const class_graph *graph, int first, bool buffers, bool *seen) {
  class_set set = {.buffered = buffers};
  seen[first] = true;
  list_push(graph->memory, set.classes, first);
  for (int i = 0; i < set.classes.count; i++) {
    int member = set.classes.items[i];
    set.pinned |= member == graph->instants;
    if (graph->classes.items[member].is_root)
      list_push(graph->memory, set.roots, member);
    list_each (index, graph->classes.items[member].edges) {
      const class_edge *edge = &graph->edges.items[*index];
      if (!edge->w && !buffers)
        continue;
      if (edge->parent == member)
        list_push(graph->memory, set.edges, *index);
      int other = other_end(edge, member);
      if (!seen[other])
        list_push(graph->memory, set.classes, other);
      seen[other] = true;
    }
  }
  return set;
}

static class_set_list connected_sets(const class_graph *graph, bool buffers) {
  class_set_list sets = {0};
  bool *seen = arena_array(graph->memory, bool, graph->classes.count);
  for (int first = 0; first < graph->classes.count; first++)
    if (!seen[first])
      list_push(graph->memory, sets, collect_set(graph, first, buffers, seen));
  return sets;
}

/* A root must be free to keep up with the large letters that its island is given. */
static void widen_bursts(class_graph *graph, const class_set *island) {
  int64_t given = 1;
  list_each (index, island->edges)
    given = count_max(given, graph->edges.items[*index].w->largest_letter);
  list_each (root, island->roots)
    graph->classes.items[*root].burst = count_mul(graph->classes.items[*root].burst, given);
}

class_graph classes_build(arena *memory, const clock_system *system, int constraint_count) {
  class_graph graph = {.memory = memory};
  merge_equal_clocks(&graph, system, constraint_count);
  add_edges(&graph, system, constraint_count);
  choose_roots(&graph);
  graph.islands = connected_sets(&graph, false);
  graph.parts = connected_sets(&graph, true);
  for (int island = 0; island < graph.islands.count; island++) {
    list_each (member, graph.islands.items[island].classes)
      graph.classes.items[*member].island = island;
    widen_bursts(&graph, &graph.islands.items[island]);
  }
  graph.classes.items[graph.instants].burst = 1;
  return graph;
}

static bool has_rate(const class_edge *edge) {
  return !edge->w || edge->w->period_weight > 0;
}

/* For each class, those that stop if it does. A buffer's reader always stops with its writer, and
   with `backwards` the writer stops with the reader. */
static equation_graph find_followers(const class_graph *graph, bool backwards) {
  equation_graph followers = equations_create(graph->memory, graph->classes.count);
  list_each (edge, graph->edges) {
    equations_add_need(&followers, edge->parent, edge->child);
    if (edge->w ? has_rate(edge) : backwards)
      equations_add_need(&followers, edge->child, edge->parent);
  }
  return followers;
}

/* For each class, whether it follows one that a word stops. */
static const bool *find_stopping(const class_graph *graph, const equation_graph *followers) {
  bool *stops = arena_array(graph->memory, bool, graph->classes.count);
  int_list reached = {0};
  list_each (edge, graph->edges)
    if (!has_rate(edge))
      list_push(graph->memory, reached, edge->child);
  while (reached.count > 0) {
    int member = reached.items[--reached.count];
    if (stops[member])
      continue;
    stops[member] = true;
    list_each (follower, followers->needs[member])
      list_push(graph->memory, reached, *follower);
  }
  return stops;
}

/* Returns false if the instants would stop, or a root would stop itself. */
static bool mark_finite(class_graph *graph) {
  equation_graph followers = find_followers(graph, true);
  equation_graph readers = find_followers(graph, false);
  const bool *finite = find_stopping(graph, &followers);
  const bool *runs_dry = find_stopping(graph, &readers);
  equation_order order = equations_order(&followers);
  bool *stops_itself = arena_array(graph->memory, bool, order.groups.count);
  list_each (edge, graph->edges)
    if (!has_rate(edge) && order.group_of[edge->parent] == order.group_of[edge->child])
      stops_itself[order.group_of[edge->child]] = true;
  for (int i = 0; i < graph->classes.count; i++) {
    clock_class *member = &graph->classes.items[i];
    member->finite = finite[i];
    member->runs_dry = runs_dry[i];
    if (member->is_root && stops_itself[order.group_of[i]])
      return false;
  }
  return !finite[graph->instants];
}

/* Gives rates to all that `first` determines, so that the instants, or else the fastest root,
   have rate 1. */
static clock_verdict spread_rate(class_graph *graph, int first) {
  clock_class *classes = graph->classes.items;
  int_list reached = {0};
  ratio unit = classes[first].rate = (ratio){1, 1};
  list_push(graph->memory, reached, first);
  for (int i = 0; i < reached.count; i++) {
    int member = reached.items[i];
    if (first != graph->instants && classes[member].is_root &&
        ratio_less(unit, classes[member].rate))
      unit = classes[member].rate;
    list_each (index, classes[member].edges) {
      const class_edge *edge = &graph->edges.items[*index];
      if (!has_rate(edge))
        continue;
      ratio factor = edge->w ? word_rate(edge->w) : (ratio){1, 1};
      ratio rate = edge->parent == member ? ratio_mul(classes[member].rate, factor)
                                          : ratio_div(classes[member].rate, factor);
      clock_class *other = &classes[other_end(edge, member)];
      if (ratio_overflowed(rate))
        return CLOCKS_TOO_LARGE;
      if (other->rate.per == 0)
        list_push(graph->memory, reached, other_end(edge, member));
      else if (!ratio_equal(other->rate, rate))
        return CLOCKS_CONFLICT;
      other->rate = rate;
    }
  }
  list_each (member, reached) {
    classes[*member].rate = ratio_div(classes[*member].rate, unit);
    if (ratio_overflowed(classes[*member].rate))
      return CLOCKS_TOO_LARGE;
  }
  return CLOCKS_SOLVED;
}

clock_verdict classes_find_rates(class_graph *graph) {
  if (!mark_finite(graph))
    return CLOCKS_CONFLICT;
  clock_verdict verdict = spread_rate(graph, graph->instants);
  for (int i = 0; i < graph->classes.count && verdict == CLOCKS_SOLVED; i++) {
    const clock_class *member = &graph->classes.items[i];
    if (member->is_root && !member->finite && member->rate.per == 0)
      verdict = spread_rate(graph, i);
  }
  return verdict;
}
