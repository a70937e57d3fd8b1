/* Writes a graph's schedule as the body of its kernel. */

#include "plugin/gcc.h"

#include "plugin/graphs/block.h"

/* Where a variable lives. An array or a struct that is only used item by item is a set of scalars.
 */
struct home {
  tree parameter;
  int position; /* of that */
  bool is_used_whole;
  tree whole;
  tree *items;
};

struct body_writer : tree_copier {
  const flow_unit *graph;
  const flow_schedule *schedule;
  home *homes;
  tree prologue;
  hash_map<tree, const flow_use *> uses{}; /* of the equation in hand, by stand-in */
};

static tree lvalue_of(body_writer *w, flow_place place, tree type);

/* ---- Variables */

static tree array_at(tree pointer, tree type) {
  return build1(INDIRECT_REF, type, build1(NOP_EXPR, build_pointer_type(type), pointer));
}

static tree new_local(body_writer *w, flow_place place, tree type) {
  const flow_variable *variable = &w->graph->variables.items[place.variable];
  tree local = front_local(w->function, flow_name(w->graph, place), kept_type(type));
  DECL_SOURCE_LOCATION(local) = (location_t)variable->location;
  DECL_ARTIFICIAL(local) = DECL_IGNORED_P(local) = place.count != variable->items;
  tree initial = NULL_TREE;
  if (variable->role == FLOW_BEFORE)
    initial = lvalue_of(w, {place.variable - 1, place.first, place.count}, type);
  else if (w->schedule
               ->splits_cases) /* GCC could not see that it has a value wherever it is used. */
    initial = build_zero_cst(TREE_TYPE(local));
  if (initial)
    append_to_statement_list(assignment(local, initial), &w->prologue);
  return local;
}

static tree whole_of(body_writer *w, int number) {
  const flow_variable *variable = &w->graph->variables.items[number];
  tree type = (tree)variable->type;
  home *h = &w->homes[number];
  if (variable->role == FLOW_POINTED)
    return array_at(lvalue_of(w, variable->pointer, NULL_TREE), type);
  if (h->parameter)
    return TREE_CODE(type) == ARRAY_TYPE ? array_at(h->parameter, type) : h->parameter;
  if (!h->whole)
    h->whole = new_local(w, flow_whole(w->graph, number), type);
  return h->whole;
}

/* TYPE may be null for one item. */
static tree lvalue_of(body_writer *w, flow_place place, tree type) {
  const flow_variable *variable = &w->graph->variables.items[place.variable];
  home *h = &w->homes[place.variable];
  if (h->is_used_whole || h->parameter || variable->role == FLOW_POINTED)
    return part_of(whole_of(w, place.variable), place.first, type);
  if (!h->items)
    h->items = arena_array(streams_arena(), tree, variable->items);
  if (!h->items[place.first])
    h->items[place.first] = new_local(w, place, type ? type : const_ptr_type_node);
  return h->items[place.first];
}

static void find_homes(body_writer *w) {
  w->homes = arena_array(streams_arena(), home, w->graph->variables.count);
  int position = 0;
  for (tree decl = DECL_ARGUMENTS(w->function); decl; decl = DECL_CHAIN(decl), position++) {
    home *h = &w->homes[w->graph->parameters.items[position].variable];
    h->parameter = decl;
    h->position = position;
  }
  list_each (equation, w->graph->equations) {
    if (equation->target.count > 0 && AGGREGATE_TYPE_P(TREE_TYPE((tree)equation->value)))
      w->homes[equation->target.variable].is_used_whole = true;
    list_each (use, equation->uses)
      w->homes[use->place.variable].is_used_whole |=
          AGGREGATE_TYPE_P(TREE_TYPE((tree)use->stand_in));
  }
}

/* ---- Equations */

static const flow_use *use_for(body_writer *w, tree part) {
  const flow_use **use = DECL_P(part) ? w->uses.get(part) : nullptr;
  return use ? *use : nullptr;
}

/* What another equation defines may only be read. The check of a kernel's effects allows no more
   through an address that has been an integer, and GCC later sees through the conversions. */
static tree copy_of_address(body_writer *w, tree address) {
  tree object = TREE_OPERAND(address, 0);
  tree fresh = fold_convert(TREE_TYPE(address), address_of(copy_part(w, object)));
  const flow_use *use = use_for(w, base_of(object));
  if (!use || use->defines || w->graph->variables.items[use->place.variable].role == FLOW_STREAM)
    return fresh;
  return build1(NOP_EXPR, TREE_TYPE(address), build1(NOP_EXPR, pointer_sized_int_node, fresh));
}

static tree copy_specially(tree_copier *copier, tree part) {
  auto *w = static_cast<body_writer *>(copier);
  if (TREE_CODE(part) == ADDR_EXPR)
    return copy_of_address(w, part);
  const flow_use *use = use_for(w, part);
  if (!use)
    return NULL_TREE;
  if (use->has_neighbours)
    return index_constant(w->homes[use->place.variable].position);
  return lvalue_of(w, use->place, TREE_TYPE(part));
}

static void write_equation(body_writer *w, int index, tree *statements) {
  const flow_equation *equation = &w->graph->equations.items[index];
  if (!equation->value)
    return;
  w->uses.empty();
  list_each (use, equation->uses) {
    w->uses.put((tree)use->stand_in, use);
    tree type = (tree)use->loan_type;
    /* The function may leave some of it as it is. */
    if (use->defines && flow_role_at(w->graph, use->place) == FLOW_LOCAL)
      append_to_statement_list(assignment(lvalue_of(w, use->loan, type), build_zero_cst(type)),
                               statements);
  }
  tree statement = copy_afresh(w, (tree)equation->value);
  if (equation->target.count > 0)
    statement = assignment(lvalue_of(w, equation->target, TREE_TYPE(statement)), statement);
  protected_set_expr_location(statement, (location_t)equation->location);
  append_to_statement_list_force(statement, statements);
}

static tree write_steps(body_writer *w, const flow_steps *steps) {
  tree statements = alloc_stmt_list();
  list_each (step, *steps) {
    if (!step->is_case) {
      write_equation(w, step->equation, &statements);
      continue;
    }
    const flow_equation *test = &w->graph->equations.items[step->equation];
    tree if_true = write_steps(w, &step->sides[0]);
    append_to_statement_list_force(build3_loc((location_t)test->location, COND_EXPR, void_type_node,
                                              lvalue_of(w, test->target, boolean_type_node),
                                              if_true, write_steps(w, &step->sides[1])),
                                   &statements);
  }
  return statements;
}

tree write_graph_body(const flow_unit *graph, const flow_schedule *schedule, tree function) {
  body_writer w = {{function, copy_specially, nullptr}, graph, schedule, nullptr, NULL_TREE};
  find_homes(&w);
  tree used = write_steps(&w, &schedule->steps);
  /* Unused equations never run, but their neighbours count and their effects are checked. */
  tree unused = alloc_stmt_list();
  list_each (equation, schedule->unused)
    write_equation(&w, *equation, &unused);
  append_to_statement_list_force(used, &w.prologue);
  append_to_statement_list_force(when(boolean_false_node, unused), &w.prologue);
  return w.prologue;
}
