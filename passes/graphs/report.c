/* A graph in words: its report, and its order of evaluation. */
#include "passes/graphs/graphs.h"
#include "passes/support/text.h"

static void add_count(text *out, int count, const char *noun) {
  text_separate(out, ", ");
  text_add(out, "%d %s%s", count, noun, count == 1 ? "" : "s");
}

/* ---- Blocks */

static void add_clause(text *out, const char *verb, const text *names, const char *source) {
  if (names->length == 0)
    return;
  text_separate(out, "; ");
  text_add(out, "%s %s%s%s", verb, names->bytes, source ? " from " : "", source ? source : "");
}

/* Lists the parameters that come from EXPORTER, or from none, with a role from LEAST to MOST. */
static text list_names(const flow_unit *unit, flow_role least, flow_role most,
                       const flow_unit *exporter) {
  text names = text_create(unit->context->memory);
  list_each (parameter, unit->parameters) {
    if (parameter->role < least || parameter->role > most ||
        (parameter->role != FLOW_EXPORT && parameter->exporter != exporter))
      continue;
    text_separate(&names, ", ");
    text_add(&names, "%s", parameter->name);
  }
  return names;
}

static const char *describe_member(const flow_unit *unit) {
  static const struct {
    const char *verb;
    flow_role least, most;
  } results[] = {{"exports", FLOW_EXPORT, FLOW_EXPORT},
                 {"stores", FLOW_OUT, FLOW_INOUT},
                 {"accumulates", FLOW_ACCUMULATE, FLOW_ACCUMULATE}};
  arena *memory = unit->context->memory;
  text out = text_create(memory);
  list_each (predecessor, unit->predecessors) {
    text names = list_names(unit, FLOW_PLAIN, FLOW_PLAIN, *predecessor);
    add_clause(&out, "imports", &names, (*predecessor)->name);
  }
  text free_names = list_names(unit, FLOW_PLAIN, FLOW_STREAM, NULL);
  add_clause(&out, "takes", &free_names, "the graph");
  for (int i = 0; i < COUNT_OF(results); i++) {
    text names = list_names(unit, results[i].least, results[i].most, NULL);
    add_clause(&out, results[i].verb, &names, NULL);
  }
  return arena_format(memory, "%s '%s' %s", unit->is_graph ? "subgraph" : "block", unit->name,
                      out.length > 0 ? out.bytes : "has no parameters");
}

/* ---- Operations */

static bool reads_element(const flow_unit *graph, const flow_equation *equation) {
  list_each (use, equation->uses) {
    flow_place place = use->place;
    while (flow_role_at(graph, place) == FLOW_POINTED)
      place = graph->variables.items[place.variable].pointer;
    if (flow_role_at(graph, place) == FLOW_STREAM || flow_role_at(graph, place) == FLOW_BEFORE)
      return true;
  }
  return equation->uses_position;
}

static bool *find_varying(const flow_unit *graph, const int_list *ordered) {
  bool *varies = arena_array(graph->context->memory, bool, graph->equations.count);
  list_each (equation, *ordered) {
    varies[*equation] = reads_element(graph, &graph->equations.items[*equation]);
    list_each (needed, graph->needs.needs[*equation])
      varies[*equation] |= varies[*needed];
  }
  return varies;
}

static const char *describe_operations(const flow_unit *graph, const int *counts) {
  static const char *const nouns[] = {"addition",   "multiplication", "division",
                                      "comparison", "call",           "other operation"};
  text out = text_create(graph->context->memory);
  for (int kind = 0; kind < FLOW_OPERATION_KINDS; kind++)
    if (counts[kind] > 0)
      add_count(&out, counts[kind], nouns[kind]);
  return out.length > 0 ? out.bytes : "none";
}

static int count_equations(const flow_unit *graph, const int_list *equations) {
  int count = 0;
  list_each (equation, *equations) {
    flow_equation_kind kind = graph->equations.items[*equation].kind;
    count += kind != FLOW_MENTION && kind != FLOW_TEST && kind != FLOW_ARGUMENT;
  }
  return count;
}

static const char *describe_size(const flow_unit *graph, const flow_schedule *schedule) {
  int blocks = 0, unused = count_equations(graph, &schedule->unused);
  list_each (unit, graph->members)
    blocks += !(*unit)->is_graph;
  text out = text_create(graph->context->memory);
  add_count(&out, blocks, "block");
  add_count(&out, graph->branches.count / 2 - 1, "condition");
  add_count(&out, count_equations(graph, &schedule->used) + unused, "equation");
  return arena_format(graph->context->memory, "graph '%s': %s, %d unused", graph->name, out.bytes,
                      unused);
}

flow_notes flow_report(const flow_unit *graph, const flow_schedule *schedule) {
  arena *memory = graph->context->memory;
  flow_notes notes = {0};
  list_push(memory, notes, (flow_note){graph->location, describe_size(graph, schedule)});
  list_each (unit, graph->members)
    list_push(memory, notes, (flow_note){(*unit)->location, describe_member(*unit)});

  const bool *varies = find_varying(graph, &schedule->used);
  int counts[2][FLOW_OPERATION_KINDS] = {{0}};
  list_each (equation, schedule->used)
    for (int kind = 0; kind < FLOW_OPERATION_KINDS; kind++)
      counts[varies[*equation]][kind] += graph->equations.items[*equation].operations[kind];
  const char *totals = arena_format(
      memory, "graph '%s': operations for each element: %s; the same for all elements: %s",
      graph->name, describe_operations(graph, counts[1]), describe_operations(graph, counts[0]));
  list_push(memory, notes, (flow_note){graph->location, totals});
  return notes;
}

/* ---- The order */

static void print_equation(text *out, const flow_unit *graph, int index) {
  const flow_equation *equation = &graph->equations.items[index];
  text uses = text_create(graph->context->memory);
  list_each (use, equation->uses) {
    text_separate(&uses, ", ");
    text_add(&uses, "%s%s", use->defines ? "&" : "", flow_name(graph, use->place));
  }
  if (equation->kind == FLOW_TEST)
    text_add(out, "condition %d <- ", index);
  else if (equation->target.count > 0)
    text_add(out, "%s <- ", flow_name(graph, equation->target));
  text_add(out, "(%s)\n", uses.bytes);
}

static void print_steps(text *out, const flow_unit *graph, const flow_steps *steps, int depth) {
  list_each (step, *steps) {
    text_indent(out, depth);
    if (!step->is_case) {
      print_equation(out, graph, step->equation);
      continue;
    }
    text_add(out, "if condition %d\n", step->equation);
    print_steps(out, graph, &step->sides[0], depth + 1);
    text_indent(out, depth);
    text_add(out, "else\n");
    print_steps(out, graph, &step->sides[1], depth + 1);
  }
}

const char *flow_print(const flow_unit *graph, const flow_schedule *schedule) {
  text out = text_create(graph->context->memory);
  print_steps(&out, graph, &schedule->steps, 0);
  return out.bytes;
}
