/* Building units, and small questions about them. */
#include "passes/graphs/unit.h"

#include <string.h>

flow_unit *flow_create(flow_context *context, const char *name, bool is_graph) {
  static const int no_path[] = {0};
  flow_unit *unit = arena_new(context->memory, flow_unit);
  unit->context = context;
  unit->name = name;
  unit->is_graph = is_graph;
  /* The second is never used. It makes the true side of every case even. */
  for (int i = 0; i < 2; i++)
    list_push(context->memory, unit->branches, (flow_branch){-1, 0, no_path});
  flow_add_region(unit, is_graph ? FLOW_REGION_GRAPH : FLOW_REGION_BLOCK, name, -1);
  return unit;
}

int flow_add_variable(flow_unit *unit, flow_variable variable) {
  list_push(unit->context->memory, unit->variables, variable);
  return unit->variables.count - 1;
}

int flow_add_region(flow_unit *unit, flow_region_kind kind, const char *label, int parent) {
  list_push(unit->context->memory, unit->regions,
            (flow_region){.kind = kind, .label = label, .parent = parent});
  return unit->regions.count - 1;
}

static void refuse_size(flow_unit *unit, ir_location where, const char *excess) {
  flow_complain(unit->context, where,
                arena_format(unit->context->memory, "'%s' %s", unit->name, excess),
                "split it into graphs that are called in turn, or move a long loop to a function");
  unit->has_failed = unit->has_gaps = true;
}

int flow_add_case(flow_unit *unit, int branch, int test) {
  arena *memory = unit->context->memory;
  flow_branch outer = unit->branches.items[branch];
  if (outer.depth == FLOW_DEEPEST_CASE) {
    refuse_size(unit, unit->location,
                arena_format(memory, "nests cases more than %d deep", FLOW_DEEPEST_CASE));
    return 0;
  }
  for (int side = 0; side < 2; side++) {
    int *path = arena_array(memory, int, outer.depth + 2);
    memcpy(path, outer.path, sizeof(int) * (size_t)(outer.depth + 1));
    path[outer.depth + 1] = unit->branches.count;
    list_push(memory, unit->branches, (flow_branch){test, outer.depth + 1, path});
  }
  return unit->branches.count - 2;
}

void flow_add_parameter(flow_unit *unit, flow_parameter parameter, flow_variable variable) {
  parameter.variable = flow_add_variable(unit, variable);
  list_push(unit->context->memory, unit->parameters, parameter);
  if (variable.role == FLOW_INOUT) {
    variable.role = FLOW_BEFORE;
    flow_add_variable(unit, variable);
  }
}

bool flow_has_room(flow_unit *unit, int count, ir_location where) {
  if (unit->equations.count + count <= FLOW_MOST_EQUATIONS)
    return true;
  refuse_size(
      unit, where,
      arena_format(unit->context->memory, "has more than %d equations", FLOW_MOST_EQUATIONS));
  return false;
}

/* ---- Places */

flow_place flow_whole(const flow_unit *unit, int variable) {
  return (flow_place){variable, 0, unit->variables.items[variable].items};
}

bool flow_same_place(flow_place a, flow_place b) {
  return a.variable == b.variable && a.first == b.first && a.count == b.count;
}

flow_role flow_role_at(const flow_unit *unit, flow_place place) {
  return unit->variables.items[place.variable].role;
}

flow_place flow_for_reading(const flow_unit *unit, flow_place place) {
  place.variable += flow_role_at(unit, place) == FLOW_INOUT;
  return place;
}

const char *flow_name(const flow_unit *unit, flow_place place) {
  const flow_variable *variable = &unit->variables.items[place.variable];
  return arena_format(unit->context->memory, "%s%s", variable->name,
                      unit->context->spell_part(variable->type, place.first, place.count));
}

bool flow_is_written(flow_role role) {
  return role < FLOW_PLAIN;
}

bool flow_is_result(flow_role role) {
  return flow_is_written(role) && role != FLOW_LOCAL;
}

/* ---- Parameters */

const char *flow_word(const flow_unit *unit, const flow_parameter *parameter) {
  static const char *const words[] = {[FLOW_EXPORT] = "sclk_export ",
                                      [FLOW_OUT] = "sclk_out ",
                                      [FLOW_INOUT] = "sclk_inout ",
                                      [FLOW_PLAIN] = "",
                                      [FLOW_STREAM] = "sclk_stream "};
  if (parameter->role == FLOW_ACCUMULATE)
    return arena_format(unit->context->memory, "sclk_accumulate(%s) ", parameter->operation);
  return words[parameter->role];
}

const flow_parameter *flow_find_parameter(const flow_unit *unit, const char *name) {
  list_each (parameter, unit->parameters)
    if (parameter->name == name)
      return parameter;
  return NULL;
}

/* ---- Branches */

bool flow_encloses(const flow_unit *unit, int outer, int inner) {
  const flow_branch *branches = unit->branches.items;
  return branches[outer].depth <= branches[inner].depth &&
         branches[inner].path[branches[outer].depth] == outer;
}

bool flow_exclusive(const flow_unit *unit, int a, int b) {
  if (flow_encloses(unit, a, b) || flow_encloses(unit, b, a))
    return false;
  const flow_branch *first = &unit->branches.items[a], *second = &unit->branches.items[b];
  int shared = 0, parted = first->depth < second->depth ? first->depth : second->depth;
  while (parted - shared > 1) {
    int middle = (shared + parted) / 2;
    if (first->path[middle] == second->path[middle])
      shared = middle;
    else
      parted = middle;
  }
  return (first->path[parted] ^ 1) == second->path[parted];
}
