/* Puts the equations that a graph's results need in order, under their cases. A case stays in one
   piece unless something outside it must come between two of its equations. */
#include "passes/graphs/graphs.h"

typedef struct {
  const flow_unit *graph;
  arena *memory;
  flow_schedule result;
  /* For the level in hand: the part that each equation belongs to, and each case. A number counts
     only where its stamp is that level's. */
  int *part_of, *stamp_of;
  int *part_of_case, *stamp_of_case;
  int stamp;
} scheduler;

static bool gives_result(const flow_unit *graph, const flow_equation *equation) {
  list_each (use, equation->uses)
    if (use->defines && flow_is_result(flow_role_at(graph, use->place)))
      return true;
  return equation->target.count > 0 && flow_is_result(flow_role_at(graph, equation->target));
}

static void find_used(scheduler *s) {
  const flow_unit *graph = s->graph;
  equation_order order = equations_order(&graph->needs);
  bool *is_used = arena_array(s->memory, bool, graph->equations.count);
  for (int i = order.groups.count; i-- > 0;) {
    int equation = order.groups.items[i].members.items[0];
    is_used[equation] |= gives_result(graph, &graph->equations.items[equation]);
    list_each (needed, graph->needs.needs[equation])
      is_used[*needed] |= is_used[equation];
  }
  list_each (group, order.groups) {
    int equation = group->members.items[0];
    int_list *list = is_used[equation] ? &s->result.used : &s->result.unused;
    list_push(s->memory, *list, equation);
  }
}

/* The branch just below DEPTH that EQUATION is in, or 0. */
static int side_of(const scheduler *s, int equation, int depth) {
  const flow_branch *branch = &s->graph->branches.items[s->graph->equations.items[equation].branch];
  return branch->depth > depth ? branch->path[depth + 1] : 0;
}

static flow_steps schedule_level(scheduler *s, const int_list *equations, int depth);

/* EQUATIONS are one that stands by itself, or some of one case. */
static void add_step(scheduler *s, flow_steps *steps, const int_list *equations, int depth) {
  int side = side_of(s, equations->items[0], depth);
  flow_step step = {.equation = side ? s->graph->branches.items[side].test : equations->items[0],
                    .is_case = side != 0};
  int_list sides[2] = {{0}, {0}};
  list_each (equation, *equations)
    list_push(s->memory, sides[side_of(s, *equation, depth) % 2], *equation);
  for (int i = 0; i < 2 && step.is_case; i++)
    step.sides[i] = schedule_level(s, &sides[i], depth + 1);
  list_push(s->memory, *steps, step);
}

/* For parts that need one another: keeps the equations' order, and enters a case for each run. */
static void add_runs(scheduler *s, flow_steps *steps, const int_list *equations, int depth) {
  int_list run = {0};
  for (int i = 0; i < equations->count; i++) {
    list_push(s->memory, run, equations->items[i]);
    int side = side_of(s, equations->items[i], depth);
    if (side && i + 1 < equations->count &&
        side_of(s, equations->items[i + 1], depth) / 2 == side / 2)
      continue;
    add_step(s, steps, &run, depth);
    run = (int_list){0};
  }
}

/* Makes each case one part, and each other equation. Returns what the parts need of each other. */
static equation_graph find_parts(scheduler *s, const int_list *equations, int depth) {
  int count = 0;
  s->stamp++;
  list_each (equation, *equations) {
    int of_case = side_of(s, *equation, depth) / 2;
    if (!of_case || s->stamp_of_case[of_case] != s->stamp)
      s->part_of_case[of_case] = count++;
    s->part_of[*equation] = s->part_of_case[of_case];
    s->stamp_of[*equation] = s->stamp_of_case[of_case] = s->stamp;
  }
  equation_graph parts = equations_create(s->memory, count);
  list_each (equation, *equations)
    list_each (needed, s->graph->needs.needs[*equation])
      if (s->stamp_of[*needed] == s->stamp && s->part_of[*needed] != s->part_of[*equation])
        equations_add_need(&parts, s->part_of[*equation], s->part_of[*needed]);
  return parts;
}

/* EQUATIONS lie in one branch of that DEPTH, and come in an order that respects their needs. */
static flow_steps schedule_level(scheduler *s, const int_list *equations, int depth) {
  equation_graph parts = find_parts(s, equations, depth);
  equation_order order = equations_order(&parts);
  int_list *groups = arena_array(s->memory, int_list, order.groups.count);
  list_each (equation, *equations)
    list_push(s->memory, groups[order.group_of[s->part_of[*equation]]], *equation);
  flow_steps steps = {0};
  for (int i = 0; i < order.groups.count; i++) {
    s->result.splits_cases |= order.groups.items[i].cyclic;
    add_runs(s, &steps, &groups[i], depth);
  }
  return steps;
}

flow_schedule flow_make_schedule(const flow_unit *graph) {
  arena *memory = graph->context->memory;
  scheduler s = {.graph = graph,
                 .memory = memory,
                 .part_of = arena_array(memory, int, graph->equations.count),
                 .stamp_of = arena_array(memory, int, graph->equations.count),
                 .part_of_case = arena_array(memory, int, graph->branches.count),
                 .stamp_of_case = arena_array(memory, int, graph->branches.count)};
  find_used(&s);
  s.result.steps = schedule_level(&s, &s.result.used, 0);
  return s.result;
}
