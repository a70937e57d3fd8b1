/* Matches each use with the equations that define it, item by item. A unit's equations are in the
   order of its text, so those in one branch, or in one case, are neighbours. */
#include "passes/graphs/graphs.h"
#include "passes/support/text.h"

#include <stdlib.h>

enum {
  MOST_VISITS = 1 << 24,
  MOST_NAMED_IN_CYCLE = 12
};

typedef struct {
  int_list definitions;
  int_list covered; /* the outermost branches in which every path defines it */
  int last_term;    /* of its sum; 0 for none, since the initialiser comes first */
} item;

typedef struct {
  flow_unit *unit;
  arena *memory;
  item **items; /* for each variable that something defines */
  int64_t visits;
} checker;

static const flow_equation *equation_at(const checker *c, int index) {
  return &c->unit->equations.items[index];
}

static flow_message *complain(const checker *c, ir_location where, const char *cause,
                              const char *remedy) {
  c->unit->has_failed = true;
  return flow_complain(c->unit->context, where, cause, remedy);
}

static void note(const checker *c, flow_message *message, ir_location where, const char *text) {
  flow_add_note(c->unit->context, message, where, text);
}

/* Returns the first of the items of PLACE, or null if the work has grown past all reason. */
static item *items_of(checker *c, flow_place place) {
  int total = c->unit->variables.items[place.variable].items;
  c->visits += place.count + (c->items[place.variable] ? 0 : total);
  if (c->visits > MOST_VISITS) {
    complain(c, c->unit->location,
             arena_format(c->memory, "'%s' uses too many items of arrays", c->unit->name),
             "pass large tables as pointers, or declare them static const");
    return NULL;
  }
  if (!c->items[place.variable])
    c->items[place.variable] = arena_array(c->memory, item, total);
  return c->items[place.variable] + place.first;
}

static const char *item_name(const checker *c, flow_place place, int index) {
  return flow_name(c->unit, (flow_place){place.variable, place.first + index, 1});
}

static void add_need(const checker *c, int user, int needed) {
  const int_list *known = &c->unit->needs.needs[user];
  if (known->count == 0 || list_last(*known) != needed)
    equations_add_need(&c->unit->needs, user, needed);
}

/* ---- Definitions */

static bool share_a_path(const checker *c, int a, int b) {
  return !flow_exclusive(c->unit, equation_at(c, a)->branch, equation_at(c, b)->branch);
}

static void refuse_twice(const checker *c, const char *name, flow_role role, int earlier,
                         int later) {
  const char *verb = "defined";
  const char *remedy =
      "give it one equation, or one in each branch of an 'if'; a 'for' may fold a local "
      "that has an initialiser, as in 's += e' or 'm = fmax(m, e)'";
  if (role == FLOW_ACCUMULATE) {
    verb = "contributed to";
    remedy = "combine the values in a local, and assign that once";
  } else if (role == FLOW_OUT || role == FLOW_INOUT) {
    verb = "stored";
    remedy = "store each location once, or once in each branch of one 'if'";
  }
  const flow_equation *first = equation_at(c, earlier), *second = equation_at(c, later);
  bool has_cases = first->branch != 0 || second->branch != 0;
  flow_message *message = complain(
      c, second->site,
      arena_format(c->memory, "'%s' is %s twice%s%s", name, verb, has_cases ? " on one path" : "",
                   c->unit->is_graph ? arena_format(c->memory, " in the graph '%s'", c->unit->name)
                                     : ""),
      remedy);
  if (second->site != second->location)
    note(c, message, second->location, "the call does so here");
  note(c, message, first->site,
       first->site == second->site && first->location == second->location
           ? arena_format(c->memory, "first %s here too, in an earlier turn or call", verb)
           : arena_format(c->memory, "first %s here", verb));
}

static void define(checker *c, int equation, flow_place place) {
  item *items = place.count > 0 ? items_of(c, place) : NULL;
  for (int i = 0; items && i < place.count; i++) {
    int_list *known = &items[i].definitions;
    if (known->count > 0 && list_last(*known) == equation)
      continue;
    if (known->count > 0 && share_a_path(c, list_last(*known), equation))
      refuse_twice(c, item_name(c, place, i), flow_role_at(c->unit, place), list_last(*known),
                   equation);
    else
      list_push(c->memory, *known, equation);
  }
}

/* Makes USER follow what defines the item on its own paths, and the terms so far. */
static void need_item(const checker *c, int user, const item *needed) {
  if (needed->last_term)
    add_need(c, user, needed->last_term);
  list_each (definition, needed->definitions)
    if (share_a_path(c, *definition, user))
      add_need(c, user, *definition);
}

static void add_term(checker *c, int equation, flow_place place) {
  item *items = items_of(c, place);
  for (int i = 0; items && i < place.count; i++) {
    need_item(c, equation, &items[i]);
    items[i].last_term = equation;
  }
}

static bool is_left_to(checker *c, int equation, flow_place place) {
  item *items = items_of(c, place);
  for (int i = 0; items && i < place.count; i++)
    list_each (other, items[i].definitions)
      if (*other != equation && share_a_path(c, *other, equation))
        return false;
  return items != NULL;
}

/* A function defines what it is lent, unless another equation has. */
static void settle_loans(checker *c, int equation) {
  list_each (use, equation_at(c, equation)->uses) {
    if (use->loan.count == 0 || use->defines)
      continue;
    use->defines = is_left_to(c, equation, use->loan);
    if (!use->defines)
      use->loan = (flow_place){0};
    item *items = use->defines ? items_of(c, use->loan) : NULL;
    for (int i = 0; items && i < use->loan.count; i++)
      if (items[i].definitions.count == 0 || list_last(items[i].definitions) != equation)
        list_push(c->memory, items[i].definitions, equation);
  }
}

static void find_definitions(checker *c) {
  int count = c->unit->equations.count;
  for (int i = 0; i < count; i++) {
    const flow_equation *equation = equation_at(c, i);
    (equation->kind == FLOW_TERM ? add_term : define)(c, i, equation->target);
    list_each (use, equation->uses)
      if (use->defines)
        define(c, i, use->loan);
  }
  for (int i = 0; i < count; i++)
    if (equation_at(c, i)->kind == FLOW_CALL)
      settle_loans(c, i);
  for (int i = 0; i < count; i++)
    settle_loans(c, i);
}

/* ---- Every path */

static int compare_numbers(const void *a, const void *b) {
  return *(const int *)a - *(const int *)b;
}

static void find_cover(const checker *c, item *it) {
  if (it->covered.count > 0 || it->definitions.count == 0)
    return;
  qsort(it->definitions.items, (size_t)it->definitions.count, sizeof(int), compare_numbers);
  list_each (definition, it->definitions) {
    int branch = equation_at(c, *definition)->branch;
    while (it->covered.count > 0 && list_last(it->covered) == (branch ^ 1)) {
      const flow_branch *side = &c->unit->branches.items[branch];
      branch = side->path[side->depth - 1];
      it->covered.count--;
    }
    list_push(c->memory, it->covered, branch);
  }
}

static void refuse_undefined(const checker *c, const char *name, flow_role role, ir_location use) {
  const char *remedy = role == FLOW_LOCAL || role == FLOW_EXPORT
                           ? "give it one; to import it, make it a plain parameter of the block"
                           : "a block reads only what it stores itself: export the value, or "
                             "declare it sclk_inout to read the old one";
  complain(c, use, arena_format(c->memory, "no equation defines '%s'", name), remedy);
}

static void refuse_one_sided(const checker *c, const char *name, flow_role role, const item *it,
                             int side, ir_location use) {
  const flow_equation *test = equation_at(c, c->unit->branches.items[side].test);
  flow_message *message = complain(
      c, test->site,
      arena_format(c->memory, "%s'%s' is not defined in every branch: not if this is %s",
                   role == FLOW_EXPORT ? "the export " : "", name, side % 2 ? "true" : "false"),
      arena_format(c->memory, "define '%s' in all the branches, a final 'else' included", name));
  list_each (definition, it->definitions) {
    if (flow_encloses(c->unit, side, equation_at(c, *definition)->branch)) {
      note(c, message, equation_at(c, *definition)->site, "this branch defines it");
      break;
    }
  }
  note(c, message, use, role == FLOW_EXPORT ? "it is needed here" : "it is used here");
}

/* Returns false, after an error, unless item INDEX of PLACE has a value throughout BRANCH. */
static bool check_defined(const checker *c, flow_place place, int index, item *it, int branch,
                          ir_location use) {
  find_cover(c, it);
  int nearest = 0;
  list_each (covered, it->covered) {
    if (flow_encloses(c->unit, *covered, branch))
      return true;
    if (!nearest || !flow_exclusive(c->unit, *covered, branch))
      nearest = *covered;
  }
  flow_role role = flow_role_at(c->unit, place);
  if (c->unit->has_gaps)
    return false;
  if (nearest)
    refuse_one_sided(c, item_name(c, place, index), role, it, nearest, use);
  else
    refuse_undefined(c, item_name(c, place, index), role, use);
  return false;
}

static void check_exports(checker *c) {
  list_each (parameter, c->unit->parameters) {
    flow_place whole = flow_whole(c->unit, parameter->variable);
    item *items = parameter->role == FLOW_EXPORT ? items_of(c, whole) : NULL;
    for (int i = 0; items && i < whole.count; i++)
      if (!check_defined(c, whole, i, &items[i], 0, parameter->location))
        break;
  }
}

/* ---- Uses */

static void check_neighbours(const checker *c, const flow_equation *equation, const flow_use *use) {
  if (flow_role_at(c->unit, use->place) == FLOW_STREAM &&
      flow_same_place(use->place, flow_whole(c->unit, use->place.variable)))
    return;
  flow_message *message = complain(
      c, equation->site,
      arena_format(c->memory, "neighbours are read of '%s', which is not a whole input stream",
                   flow_name(c->unit, use->place)),
      "only an sclk_stream parameter has neighbours; to read those of a result, call two graphs "
      "in turn");
  if (equation->site != equation->location)
    note(c, message, use->location, "they are read here");
}

static void resolve_use(checker *c, int user, const flow_use *use) {
  const flow_equation *equation = equation_at(c, user);
  flow_place place = use->place;
  if (use->has_neighbours)
    check_neighbours(c, equation, use);
  while (flow_role_at(c->unit, place) == FLOW_POINTED)
    place = c->unit->variables.items[place.variable].pointer;
  if (use->defines || !flow_is_written(flow_role_at(c->unit, place)) ||
      (equation->kind == FLOW_TERM && flow_same_place(place, equation->target)))
    return;
  item *items = items_of(c, place);
  ir_location where = equation->site == equation->location ? use->location : equation->site;
  for (int i = 0; items && i < place.count; i++) {
    if (!check_defined(c, place, i, &items[i], equation->branch, where))
      break;
    need_item(c, user, &items[i]);
  }
}

static void resolve_uses(checker *c, int user) {
  const flow_equation *equation = equation_at(c, user);
  if (equation->branch)
    add_need(c, user, c->unit->branches.items[equation->branch].test);
  bool defines = false;
  list_each (use, equation->uses) {
    resolve_use(c, user, use);
    defines |= use->defines;
  }
  if (equation->kind == FLOW_CALL && !defines)
    complain(c, equation->site, "this call defines nothing, so it is not an equation",
             "assign its result, or pass it the address of something that has no other equation");
}

/* ---- Cycles */

static const char *equation_name(const checker *c, const flow_equation *equation) {
  if (equation->kind == FLOW_TEST)
    return "the condition";
  list_each (use, equation->uses)
    if (equation->target.count == 0 && use->defines)
      return flow_name(c->unit, use->loan);
  return flow_name(c->unit, equation->target);
}

static const char *remedy_for_cycle(const checker *c, const flow_equation *first, int length) {
  flow_role role = flow_role_at(c->unit, first->target);
  if (length > 1 || first->target.count == 0)
    return "equations hold all at once, in no order: give the old and the new value a name each";
  if (role == FLOW_ACCUMULATE)
    return "assign this element's contribution with '='; the graph combines them";
  return role == FLOW_OUT ? "declare it sclk_inout, to read the value that it had before the call"
                          : "give the new value a name of its own; a sum is a local with an "
                            "initialiser, and '+=' in a 'for'";
}

static void refuse_cycle(const checker *c, const int_list *cycle) {
  const flow_equation *first = equation_at(c, cycle->items[0]);
  text names = text_create(c->memory);
  for (int i = 0; i < cycle->count && i <= MOST_NAMED_IN_CYCLE; i++)
    text_add(&names, "%s -> ",
             i < MOST_NAMED_IN_CYCLE ? equation_name(c, equation_at(c, cycle->items[i])) : "...");
  flow_message *message = complain(c, first->site,
                                   arena_format(c->memory, "these equations form a cycle: %s%s",
                                                names.bytes, equation_name(c, first)),
                                   remedy_for_cycle(c, first, cycle->count));
  for (int i = 1; i < cycle->count && i < MOST_NAMED_IN_CYCLE; i++) {
    const flow_equation *user = equation_at(c, cycle->items[i]);
    note(c, message, user->location,
         arena_format(c->memory, "%s needs %s here", equation_name(c, user),
                      equation_name(c, equation_at(c, cycle->items[i - 1]))));
  }
}

static void find_cycles(const checker *c) {
  enum {
    MOST_REPORTED = 100
  };
  equation_order order = equations_order(&c->unit->needs);
  for (int group = 0, reported = 0; group < order.groups.count && reported < MOST_REPORTED;
       group++) {
    if (!order.groups.items[group].cyclic)
      continue;
    int_list cycle = equations_cycle_in(&c->unit->needs, &order, group);
    refuse_cycle(c, &cycle);
    reported++;
  }
}

void flow_check(flow_unit *unit) {
  arena *memory = unit->context->memory;
  checker c = {unit, memory, arena_array(memory, item *, unit->variables.count), 0};
  unit->needs = equations_create(memory, unit->equations.count);
  find_definitions(&c);
  for (int i = 0; i < unit->equations.count; i++)
    resolve_uses(&c, i);
  check_exports(&c);
  find_cycles(&c);
}
