/* Copies one unit's equations into another: a subgraph into its caller, a block into a graph. */
#include "passes/graphs/unit.h"

typedef struct {
  flow_unit *unit;
  const flow_unit *callee;
  flow_place *places; /* for each of the callee's variables */
  int *branches;
  int first_region;
} copying;

static flow_place moved(const copying *c, flow_place place) {
  if (place.count == 0)
    return place;
  flow_place whole = c->places[place.variable];
  return (flow_place){whole.variable, whole.first + place.first, place.count};
}

static void copy_variables(copying *c, const flow_place *arguments) {
  for (int i = 0; i < c->callee->parameters.count; i++) {
    const flow_parameter *parameter = &c->callee->parameters.items[i];
    flow_place before = flow_for_reading(c->unit, arguments[i]);
    c->places[parameter->variable] = flow_is_written(parameter->role) ? arguments[i] : before;
    if (parameter->role == FLOW_INOUT)
      c->places[parameter->variable + 1] = before;
  }
  for (int i = 0; i < c->callee->variables.count; i++) {
    if (c->places[i].count > 0)
      continue;
    flow_variable variable = c->callee->variables.items[i];
    variable.pointer = moved(c, variable.pointer);
    c->places[i] = flow_whole(c->unit, flow_add_variable(c->unit, variable));
  }
}

static void copy_branches(copying *c) {
  for (int i = 2; i < c->callee->branches.count; i += 2) {
    const flow_branch *branch = &c->callee->branches.items[i];
    c->branches[i] = flow_add_case(c->unit, c->branches[branch->path[branch->depth - 1]],
                                   c->unit->equations.count + branch->test);
    c->branches[i + 1] = c->branches[i] ? c->branches[i] + 1 : 0;
  }
}

static void copy_regions(const copying *c, int parent, bool is_called) {
  arena *memory = c->unit->context->memory;
  list_each (original, c->callee->regions) {
    flow_region region = *original;
    region.is_called |= original->parent < 0 && is_called;
    region.parent = original->parent < 0 ? parent : c->first_region + original->parent;
    region.after = (int_list){0};
    list_each (earlier, original->after)
      list_push(memory, region.after, c->first_region + *earlier);
    list_push(memory, c->unit->regions, region);
  }
}

static void copy_equation(const copying *c, flow_equation equation, ir_location site) {
  arena *memory = c->unit->context->memory;
  equation.target = moved(c, equation.target);
  equation.branch = c->branches[equation.branch];
  equation.region += c->first_region;
  equation.site = site ? site : equation.site;
  equation.uses.capacity = equation.uses.count;
  if (equation.uses.count > 0)
    equation.uses.items =
        arena_copy(memory, equation.uses.items, sizeof(flow_use) * (size_t)equation.uses.count);
  list_each (use, equation.uses) {
    use->place = moved(c, use->place);
    use->loan = moved(c, use->loan);
  }
  list_push(memory, c->unit->equations, equation);
}

int flow_copy_into(flow_unit *unit, const flow_unit *callee, const flow_place *arguments,
                   int branch, int region, ir_location site) {
  arena *memory = unit->context->memory;
  if (callee->has_failed ||
      !flow_has_room(unit, callee->equations.count + 1, site ? site : unit->location)) {
    unit->has_failed = unit->has_gaps = true;
    return region;
  }
  copying c = {unit, callee, arena_array(memory, flow_place, callee->variables.count),
               arena_array(memory, int, callee->branches.count), unit->regions.count};
  c.branches[0] = branch;
  copy_variables(&c, arguments);
  copy_branches(&c);
  copy_regions(&c, region, site != 0);
  list_each (equation, callee->equations)
    copy_equation(&c, *equation, site);
  /* It computes nothing, but makes a call count towards the limit when its callee is empty. */
  if (callee->equations.count == 0)
    list_push(memory, unit->equations, (flow_equation){.kind = FLOW_MENTION});
  return c.first_region;
}
