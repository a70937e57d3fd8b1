/* The free symbols of a graph's blocks, and whether its parameter list names just those. */
#include "passes/graphs/graphs.h"
#include "passes/support/table.h"
#include "passes/support/text.h"

#include <string.h>

/* A parameter of a block that the graph must supply. */
typedef struct {
  const flow_unit *block;
  const flow_parameter *parameter;
} demand;

typedef struct {
  LIST(demand) demands;
  demand firmest; /* the one whose role the graph's parameter must have */
} symbol;

typedef struct {
  flow_unit *graph;
  arena *memory;
  LIST(symbol *) symbols;
  table by_name;
  table exported;         /* every name that a member exports */
  const char *right_list; /* the remedy */
  bool is_right;
} survey;

static const char *spell(const survey *s, const flow_parameter *parameter) {
  return arena_format(s->memory, "%s%s", flow_word(s->graph, parameter), parameter->declaration);
}

static void note_demand(const survey *s, flow_message *message, demand d) {
  flow_add_note(
      s->graph->context, message, d.parameter->location,
      arena_format(s->memory, "'%s' declares it as '%s'", d.block->name, spell(s, d.parameter)));
}

static flow_message *complain(survey *s, ir_location where, const char *cause, const char *remedy) {
  s->is_right = false;
  return flow_complain(s->graph->context, where, cause, remedy);
}

/* ---- What the blocks ask for */

/* Whether a graph that declares GIVEN supplies WANTED. */
static bool supplies(const flow_parameter *given, const flow_parameter *wanted) {
  if (given->role == FLOW_PLAIN && wanted->role == FLOW_PLAIN) {
    bool both_arrays = given->type != given->pointer_type && wanted->type != wanted->pointer_type;
    return both_arrays ? given->type == wanted->type : given->pointer_type == wanted->pointer_type;
  }
  if (given->type != wanted->type)
    return false;
  if (given->role == wanted->role)
    return given->role != FLOW_ACCUMULATE || strcmp(given->operation, wanted->operation) == 0;
  return given->role == FLOW_INOUT ? !flow_is_written(wanted->role)
                                   : given->role == FLOW_STREAM && wanted->role == FLOW_PLAIN;
}

static void add_demand(survey *s, demand d) {
  symbol *known = table_get(&s->by_name, d.parameter->name);
  if (!known) {
    known = arena_new(s->memory, symbol);
    known->firmest = d;
    table_put(&s->by_name, d.parameter->name, known);
    list_push(s->memory, s->symbols, known);
  } else if (!supplies(known->firmest.parameter, d.parameter)) {
    if (!supplies(d.parameter, known->firmest.parameter)) {
      flow_message *message = complain(
          s, d.parameter->location,
          arena_format(s->memory, "'%s' declares '%s', but another block of '%s' disagrees",
                       d.block->name, spell(s, d.parameter), s->graph->name),
          "a name is one parameter of the graph: rename one, or give both one type and role; "
          "sclk_inout is both read and stored");
      note_demand(s, message, known->firmest);
      return;
    }
    known->firmest = d;
  }
  list_push(s->memory, known->demands, d);
}

static void find_symbols(survey *s) {
  list_each (block, s->graph->members) {
    list_each (parameter, (*block)->parameters) {
      if (parameter->role == FLOW_EXPORT)
        table_put(&s->exported, parameter->name, parameter);
      else if (!parameter->exporter && !(*block)->is_graph)
        add_demand(s, (demand){*block, parameter});
    }
  }
}

static const flow_parameter *export_of(const flow_unit *unit, const char *name) {
  const flow_parameter *parameter = flow_find_parameter(unit, name);
  return parameter && parameter->role == FLOW_EXPORT ? parameter : NULL;
}

/* The first output after SKIPPED, which may be null, that exports NAME. */
static flow_unit *output_exporting(const flow_unit *graph, const char *name,
                                   const flow_unit *skipped) {
  list_each (output, graph->predecessors)
    if (*output != skipped && export_of(*output, name))
      return *output;
  return NULL;
}

/* The first demand that the graph's parameter GIVEN does not meet, or null. */
static const demand *unmet_demand(const symbol *wanted, const flow_parameter *given) {
  if (flow_is_written(given->role) && given->role != wanted->firmest.parameter->role)
    return &wanted->firmest;
  list_each (d, wanted->demands)
    if (!supplies(given, d->parameter))
      return d;
  return NULL;
}

/* ---- The right list */

static const char *mended(const survey *s, const flow_parameter *given) {
  const symbol *wanted = table_get(&s->by_name, given->name);
  if (!wanted) {
    const flow_unit *output = output_exporting(s->graph, given->name, NULL);
    return output && flow_is_written(given->role) ? spell(s, export_of(output, given->name)) : NULL;
  }
  if (!unmet_demand(wanted, given))
    return spell(s, given);
  flow_parameter right = *wanted->firmest.parameter;
  if (right.role == FLOW_PLAIN && given->role == FLOW_STREAM)
    right.role = FLOW_STREAM;
  return spell(s, &right);
}

static const char *spell_right_list(const survey *s) {
  text list = text_create(s->memory);
  list_each (given, s->graph->parameters) {
    if (mended(s, given)) {
      text_separate(&list, ", ");
      text_add(&list, "%s", mended(s, given));
    }
  }
  list_each (wanted, s->symbols) {
    if (!flow_find_parameter(s->graph, (*wanted)->firmest.parameter->name)) {
      text_separate(&list, ", ");
      text_add(&list, "%s", spell(s, (*wanted)->firmest.parameter));
    }
  }
  return arena_format(s->memory, "the right list is: %s(%s)", s->graph->name,
                      list.length > 0 ? list.bytes : "void");
}

/* ---- Names that are exported elsewhere */

/* Members come after their predecessors, so one pass finds all that depend on BLOCK. */
static table dependents_of(const survey *s, const flow_unit *block) {
  table found = table_create(s->memory);
  table_put(&found, block, block);
  list_each (unit, s->graph->members)
    list_each (predecessor, (*unit)->predecessors)
      if (table_get(&found, *predecessor))
        table_put(&found, *unit, *unit);
  return found;
}

/* A member that exports what D asks for, and that could be made a predecessor of its block. */
static const flow_unit *overlooked_exporter(const survey *s, demand d) {
  if (d.parameter->role != FLOW_PLAIN || !table_get(&s->exported, d.parameter->name))
    return NULL;
  table dependents = dependents_of(s, d.block);
  for (int i = s->graph->members.count; i-- > 0;) {
    const flow_unit *unit = s->graph->members.items[i];
    if (!table_get(&dependents, unit) && export_of(unit, d.parameter->name))
      return unit;
  }
  return NULL;
}

/* Returns whether there was anything to say. */
static bool check_overlooked(survey *s, demand d, bool is_listed) {
  const flow_unit *exporter = overlooked_exporter(s, d);
  if (!exporter)
    return false;
  flow_context *context = s->graph->context;
  const char *name = d.parameter->name;
  const char *cause =
      is_listed ? arena_format(s->memory, "'%s' takes '%s' from the graph '%s', not from '%s'",
                               d.block->name, name, s->graph->name, exporter->name)
                : arena_format(s->memory,
                               "'%s' imports '%s', but '%s' is not a direct predecessor, and the "
                               "graph '%s' has no such parameter",
                               d.block->name, name, exporter->name, s->graph->name);
  flow_message *message = flow_complain(
      context, d.parameter->location, cause,
      arena_format(s->memory, "to import it, add '%s' to the sclk_preds of '%s'%s", exporter->name,
                   d.block->name, is_listed ? "; otherwise rename one of the two" : ""));
  message->is_warning = is_listed;
  s->is_right &= is_listed;
  flow_add_note(context, message, export_of(exporter, name)->location,
                arena_format(s->memory, "'%s' exports it here", exporter->name));
  if (!is_listed)
    flow_add_note(context, message, s->graph->location,
                  arena_format(s->memory, "if it is meant to be a parameter, %s", s->right_list));
  return true;
}

/* ---- The graph's own list */

static void check_symbol(survey *s, const symbol *wanted) {
  const char *name = wanted->firmest.parameter->name;
  bool is_listed = flow_find_parameter(s->graph, name) != NULL;
  bool is_explained = true;
  list_each (d, wanted->demands)
    is_explained &= check_overlooked(s, *d, is_listed);
  if (is_listed || is_explained)
    return;
  flow_message *message = complain(
      s, s->graph->location,
      arena_format(s->memory, "the graph '%s' is missing the parameter '%s'", s->graph->name, name),
      arena_format(s->memory, "add '%s'%s; %s", name,
                   wanted->firmest.parameter->role == FLOW_PLAIN
                       ? ", with sclk_stream before it if it differs from element to element"
                       : "",
                   s->right_list));
  note_demand(s, message, wanted->firmest);
}

static void refuse_mistyped(survey *s, const flow_parameter *given, demand d) {
  flow_message *message =
      complain(s, given->location,
               arena_format(s->memory, "the graph's parameter '%s' has the wrong %s",
                            spell(s, given), given->type == d.parameter->type ? "role" : "type"),
               s->right_list);
  note_demand(s, message, d);
}

static void refuse_unused(survey *s, const flow_parameter *given) {
  const char *cause = given->role == FLOW_EXPORT ? "no output block exports it"
                                                 : "no block takes it from the graph";
  flow_message *message =
      complain(s, given->location,
               arena_format(s->memory, "the parameter '%s' is unused: %s", given->name, cause),
               s->right_list);
  const flow_parameter *export = table_get(&s->exported, given->name);
  if (export)
    flow_add_note(s->graph->context, message, export->location,
                  "this export of that name reaches only its block's successors");
}

static void check_export(survey *s, flow_parameter *given) {
  flow_unit *output = given->exporter = output_exporting(s->graph, given->name, NULL);
  if (!output || !flow_is_written(given->role)) {
    refuse_unused(s, given);
    return;
  }
  demand export = {output, export_of(output, given->name)};
  const flow_unit *other = output_exporting(s->graph, given->name, output);
  if (other) {
    flow_message *message =
        complain(s, given->location,
                 arena_format(s->memory, "two outputs of '%s' export '%s': '%s' and '%s'",
                              s->graph->name, given->name, output->name, other->name),
                 "rename one of them");
    note_demand(s, message, export);
    note_demand(s, message, (demand){other, export_of(other, given->name)});
  } else if (!supplies(given, export.parameter)) {
    refuse_mistyped(s, given, export);
  }
}

bool flow_check_parameters(flow_unit *graph) {
  arena *memory = graph->context->memory;
  survey s = {graph, memory, {0}, table_create(memory), table_create(memory), NULL, true};
  find_symbols(&s);
  s.right_list = spell_right_list(&s);
  list_each (wanted, s.symbols)
    check_symbol(&s, *wanted);
  list_each (given, graph->parameters) {
    const symbol *wanted = table_get(&s.by_name, given->name);
    if (!wanted)
      check_export(&s, given);
    else if (unmet_demand(wanted, given))
      refuse_mistyped(&s, given, *unmet_demand(wanted, given));
  }
  return s.is_right;
}
