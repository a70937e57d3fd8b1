/* Wires blocks together by the names of their parameters. A graph that stands as a predecessor
   only passes on its exports: its blocks join the rest, so each is still evaluated once. */
#include "passes/graphs/graphs.h"
#include "passes/support/table.h"
#include "passes/support/text.h"

/* ---- A block and its predecessors */

static void refuse_two_exporters(flow_unit *block, const flow_unit *first, const flow_unit *second,
                                 const char *name) {
  flow_context *context = block->context;
  flow_message *message = flow_complain(
      context, block->location,
      arena_format(context->memory, "two predecessors of '%s' export '%s': '%s' and '%s'",
                   block->name, name, first->name, second->name),
      arena_format(context->memory, "rename one '%s', or remove a predecessor", name));
  const flow_unit *exporters[] = {first, second};
  for (int i = 0; i < COUNT_OF(exporters); i++)
    flow_add_note(context, message, flow_find_parameter(exporters[i], name)->location,
                  arena_format(context->memory, "'%s' exports it here", exporters[i]->name));
  block->has_failed = true;
}

static void check_import(flow_unit *block, const flow_parameter *import) {
  flow_context *context = block->context;
  const flow_parameter *export = flow_find_parameter(import->exporter, import->name);
  if (export->type == import->type)
    return;
  flow_message *message = flow_complain(
      context, import->location,
      arena_format(context->memory, "'%s' imports '%s', but '%s' exports '%s'", block->name,
                   import->declaration, import->exporter->name, export->declaration),
      "give the two one type");
  flow_add_note(context, message, export->location, "exported here");
  block->has_failed = true;
}

static void warn_of_ignored_export(const flow_unit *block, const flow_parameter *stream,
                                   const flow_unit *exporter) {
  flow_context *context = block->context;
  flow_message *message = flow_complain(
      context, stream->location,
      arena_format(context->memory, "the stream '%s' is the graph's, not the export of '%s'",
                   stream->name, exporter->name),
      "to import it, drop sclk_stream; an export has no neighbours. Otherwise rename one of the "
      "two");
  message->is_warning = true;
  flow_add_note(context, message, flow_find_parameter(exporter, stream->name)->location,
                "exported here");
}

void flow_link(flow_unit *block) {
  if (block->is_linked || !block->is_defined || block->is_graph)
    return;
  list_each (predecessor, block->predecessors)
    if (!(*predecessor)->is_defined)
      return;
  block->is_linked = true;
  table exporters = table_create(block->context->memory);
  list_each (predecessor, block->predecessors) {
    list_each (export, (*predecessor)->parameters) {
      if (export->role != FLOW_EXPORT)
        continue;
      if (table_get(&exporters, export->name))
        refuse_two_exporters(block, table_get(&exporters, export->name), *predecessor,
                             export->name);
      else
        table_put(&exporters, export->name, *predecessor);
    }
  }
  list_each (import, block->parameters) {
    import->exporter = import->role == FLOW_PLAIN ? table_get(&exporters, import->name) : NULL;
    if (import->exporter)
      check_import(block, import);
    else if (import->role == FLOW_STREAM && table_get(&exporters, import->name))
      warn_of_ignored_export(block, import, table_get(&exporters, import->name));
  }
}

/* ---- The members of a graph */

typedef struct member {
  flow_unit *unit;
  int number;
  const struct member *owner; /* the graph through which it was first reached */
  int region;                 /* 0 until it has one */
} member;

typedef struct {
  flow_unit *graph;
  arena *memory;
  LIST(member *) reached; /* the graph first */
  table members;          /* by unit */
  table exports;          /* the place of each, by the block's parameter */
} tying;

static member *member_for(const tying *t, const flow_unit *unit) {
  return table_get(&t->members, unit);
}

static void reach(tying *t, flow_unit *unit, const member *owner) {
  if (member_for(t, unit))
    return;
  member *added = arena_new(t->memory, member);
  *added = (member){unit, t->reached.count, owner, 0};
  list_push(t->memory, t->reached, added);
  table_put(&t->members, unit, added);
}

static bool refuse_undefined(flow_unit *graph, const flow_unit *block) {
  flow_context *context = graph->context;
  flow_message *message = flow_complain(
      context, graph->location,
      arena_format(context->memory, "the block '%s' is not defined yet", block->name),
      arena_format(context->memory, "define '%s' above the graph, or in a header", block->name));
  flow_add_note(context, message, block->location, "declared here");
  return false;
}

static bool reach_all(tying *t) {
  bool all_defined = true;
  reach(t, t->graph, NULL);
  for (int i = 0; i < t->reached.count; i++) {
    const member *next = t->reached.items[i];
    if (!next->unit->is_defined)
      all_defined = refuse_undefined(t->graph, next->unit);
    else if (next->unit->has_unknown_wiring ||
             (i > 0 && next->unit->is_graph && !next->unit->is_linked))
      all_defined = false; /* It has had its own errors. */
    list_each (predecessor, next->unit->predecessors)
      reach(t, *predecessor, next->unit->is_graph ? next : next->owner);
  }
  return all_defined;
}

static void refuse_cycle(const tying *t, const int_list *cycle) {
  flow_context *context = t->graph->context;
  const flow_unit *first = t->reached.items[cycle->items[0]]->unit;
  text names = text_create(t->memory);
  list_each (number, *cycle)
    text_add(&names, "%s -> ", t->reached.items[*number]->unit->name);
  flow_message *message = flow_complain(
      context, first->location,
      arena_format(t->memory, "these blocks form a cycle: %s%s", names.bytes, first->name),
      "remove one of them from an sclk_preds, or split a block in two");
  for (int i = 1; i < cycle->count; i++) {
    const flow_unit *block = t->reached.items[cycle->items[i]]->unit;
    flow_add_note(context, message, block->location,
                  arena_format(t->memory, "'%s' follows '%s'", block->name,
                               t->reached.items[cycle->items[i - 1]]->unit->name));
  }
}

static bool order_members(tying *t) {
  equation_graph follows = equations_create(t->memory, t->reached.count);
  list_each (user, t->reached)
    list_each (predecessor, (*user)->unit->predecessors)
      equations_add_need(&follows, (*user)->number, member_for(t, *predecessor)->number);
  int_list cycle = equations_find_cycle(&follows);
  if (cycle.count > 0) {
    refuse_cycle(t, &cycle);
    return false;
  }
  equation_order order = equations_order(&follows);
  list_each (group, order.groups) {
    flow_unit *unit = t->reached.items[group->members.items[0]]->unit;
    if (unit == t->graph)
      continue;
    flow_link(unit);
    list_push(t->memory, t->graph->members, unit);
  }
  return true;
}

/* ---- Their equations */

/* The block's parameter that an export of UNIT comes from. */
static const flow_parameter *origin_of(const flow_unit *unit, const char *name) {
  while (unit->is_graph)
    unit = flow_find_parameter(unit, name)->exporter;
  return flow_find_parameter(unit, name);
}

static flow_place add_variable_like(flow_unit *graph, const flow_unit *block,
                                    const flow_parameter *parameter, flow_role role,
                                    flow_place pointer) {
  flow_variable variable = block->variables.items[parameter->variable];
  variable.role = role;
  variable.pointer = pointer;
  return flow_whole(graph, flow_add_variable(graph, variable));
}

static void set_export(tying *t, const flow_parameter *export, flow_place place) {
  table_put(&t->exports, export, arena_copy(t->memory, &place, sizeof place));
}

static flow_place argument_for(tying *t, const flow_unit *block, const flow_parameter *parameter) {
  flow_unit *graph = t->graph;
  if (parameter->role == FLOW_EXPORT && !table_get(&t->exports, parameter))
    set_export(t, parameter,
               add_variable_like(graph, block, parameter, FLOW_LOCAL, (flow_place){0}));
  if (parameter->role == FLOW_EXPORT || parameter->exporter)
    return *(flow_place *)table_get(
        &t->exports, origin_of(parameter->exporter ? parameter->exporter : block, parameter->name));
  const flow_parameter *own = flow_find_parameter(graph, parameter->name);
  flow_place place = flow_whole(graph, own->variable);
  bool is_pointed = own->role == FLOW_PLAIN && parameter->type != parameter->pointer_type;
  return is_pointed ? add_variable_like(graph, block, parameter, FLOW_POINTED, place) : place;
}

/* Members were reached after their owners, so each owner's region is there first. */
static void add_graph_regions(const tying *t) {
  list_each (next, t->reached)
    if ((*next)->owner && (*next)->unit->is_graph)
      (*next)->region =
          flow_add_region(t->graph, FLOW_REGION_GRAPH, (*next)->unit->name, (*next)->owner->region);
}

static void add_equations(tying *t, const flow_unit *unit) {
  member *added = member_for(t, unit);
  if (!unit->is_graph) {
    flow_place *arguments = arena_array(t->memory, flow_place, unit->parameters.count);
    for (int i = 0; i < unit->parameters.count; i++)
      arguments[i] = argument_for(t, unit, &unit->parameters.items[i]);
    added->region = flow_copy_into(t->graph, unit, arguments, 0, added->owner->region, 0);
  }
  list_each (predecessor, unit->predecessors)
    list_push(t->memory, t->graph->regions.items[added->region].after,
              member_for(t, *predecessor)->region);
}

void flow_tie(flow_unit *graph) {
  arena *memory = graph->context->memory;
  tying t = {graph, memory, {0}, table_create(memory), table_create(memory)};
  graph->is_linked = reach_all(&t) && order_members(&t) && flow_check_parameters(graph);
  if (!graph->is_linked) {
    graph->has_failed = true;
    return;
  }
  list_each (parameter, graph->parameters)
    if (parameter->role == FLOW_EXPORT)
      set_export(&t, origin_of(graph, parameter->name), flow_whole(graph, parameter->variable));
  add_graph_regions(&t);
  list_each (unit, graph->members) {
    graph->has_failed |= (*unit)->has_failed;
    add_equations(&t, *unit);
  }
  list_each (output, graph->predecessors)
    list_push(memory, graph->regions.items[0].after, member_for(&t, *output)->region);
  flow_check(graph);
}
