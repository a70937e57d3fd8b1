/* Reads a node's statements as equations. Loops are unrolled and branches joined first, so that
   every stream has its wire before any equation, in whatever order, is read. */

#include "plugin/gcc.h"

#include "plugin/nodes/body.h"
#include "plugin/streams/kernel.h"

typedef LIST(equation *) equation_list;

struct body_collector {
  node_body *body;
  const scope *names;
  hash_set<tree> counters;
  hash_set<tree> assigned;
  equation_list *found;
  location_t where;
  equation_list *top; /* where `found` points outside all branches */
  int equation_count = 0;
  int loop_count = 0;
  int if_count = 0;
  int loop_depth = 0;
  int steps = 0;
  int branch_depth = 0;
};

static void collect(body_collector *c, tree statement);

static void bind(body_collector *c, tree decl, tree value, stream_variable *variable) {
  scope *inner = arena_new(streams_arena(), scope);
  *inner = {decl, value, variable, c->names};
  c->names = inner;
}

static stream_variable *declare_variable(body_collector *c, tree decl, tree type) {
  auto *variable = arena_new(streams_arena(), stream_variable);
  variable->decl = decl;
  variable->type = type;
  variable->branch = c->branch_depth;
  bind(c, decl, NULL_TREE, variable);
  return variable;
}

static equation *add_equation(body_collector *c, tree value, const place *target) {
  auto *added = arena_new(streams_arena(), equation);
  added->where = c->where;
  added->names = c->names;
  added->value = value;
  added->target = target ? *target : place{};
  added->order = c->equation_count++;
  added->loop = c->loop_depth > 0 ? c->loop_count : 0;
  list_push(streams_arena(), *c->found, added);
  return added;
}

/* Items that the initialiser leaves out are zero, as in C. */
static void initialise(body_collector *c, const place *part, tree value) {
  if (TREE_CODE(value) != CONSTRUCTOR || TREE_CODE(part->type) != ARRAY_TYPE ||
      (TREE_CONSTANT(value) && !c->assigned.contains(part->variable->decl))) {
    add_equation(c, value, part);
    return;
  }
  tree item_type = TREE_TYPE(part->type);
  unsigned next = 0;
  for (int64_t i = 0; i < tree_to_shwi(extent_of(part->type)); i++) {
    place item = {part->variable, part->offset + i * int_size_in_bytes(item_type), item_type};
    initialise(c, &item, initial_item(value, i, &next));
  }
}

static void set_counter(body_collector *c, tree counter, tree expression) {
  tree value = constant_value(c->names, expression);
  if (value)
    bind(c, counter, fold_convert(TREE_TYPE(counter), value), nullptr);
  else
    refuse_in(c->body, c->where,
              diagnostic_text("the counter '%s' is not a constant here", name_of(counter)),
              "a loop in a node stands for its unrolled equations; move other loops to a kernel");
}

static void collect_declaration(body_collector *c, tree decl) {
  if (TREE_CODE(decl) == FUNCTION_DECL && DECL_INITIAL(decl))
    refuse_in(c->body, DECL_SOURCE_LOCATION(decl), "a function cannot be defined inside a node",
              "define it above the node");
  /* GCC would do this only for a function that reaches the object file. */
  if (VAR_P(decl) && TREE_STATIC(decl))
    varpool_node::finalize_decl(decl);
  if (!VAR_P(decl) || is_global_var(decl))
    return;
  c->where = DECL_SOURCE_LOCATION(decl);
  if (c->counters.contains(decl)) {
    bind(c, decl, NULL_TREE, nullptr);
    if (DECL_INITIAL(decl))
      set_counter(c, decl, DECL_INITIAL(decl));
  } else if (const char *obstacle = token_obstacle(TREE_TYPE(decl))) {
    refuse_in(c->body, c->where, diagnostic_text("the stream '%s' %s", name_of(decl), obstacle),
              nullptr);
  } else if (front_has_word(decl, "stream") || front_has_word(decl, "memstream")) {
    refuse_in(c->body, c->where, diagnostic_text("'%s' needs no word in a node", name_of(decl)),
              "every local of a node is a stream: declare it with the type of one token");
  } else {
    place whole = {declare_variable(c, decl, TREE_TYPE(decl)), 0, TREE_TYPE(decl)};
    whole.variable->has_initialiser = DECL_INITIAL(decl);
    if (DECL_INITIAL(decl))
      initialise(c, &whole, DECL_INITIAL(decl));
  }
}

static bool find_target(body_collector *c, tree lvalue, place *target) {
  if (find_place(c->names, lvalue, target))
    return true;
  const char *remedy =
      "define a local or an output of the node, whole or by items with constant indices";
  if (DECL_P(base_of(lvalue)) && is_global_var(base_of(lvalue)))
    remedy = "a node keeps no variables: use a local, whose previous token is sclk_fby(0, local)";
  else if (TREE_CODE(lvalue) == COMPONENT_REF)
    remedy = "define a struct whole, with a compound literal: y = (struct pair){a, b}";
  refuse_in(c->body, location_or(lvalue, c->where), "an equation cannot define this", remedy);
  return false;
}

tree array_behind(const scope *names, tree pointer) {
  pointer = unconverted(pointer);
  const scope *bound = TREE_CODE(pointer) == PARM_DECL ? look_up(names, pointer) : nullptr;
  tree type = bound                                ? bound->variable->type
              : POINTER_TYPE_P(TREE_TYPE(pointer)) ? TREE_TYPE(TREE_TYPE(pointer))
                                                   : NULL_TREE;
  return type && TREE_CODE(type) == ARRAY_TYPE ? type : NULL_TREE;
}

/* To C, an array parameter is a pointer, which is what lets it be assigned whole. */
static void collect_array_assignment(body_collector *c, tree parameter, tree value) {
  stream_variable *variable = look_up(c->names, parameter)->variable;
  tree given = array_behind(c->names, value);
  place whole = {variable, 0, variable->type};
  if (given && same_type(given, whole.type))
    add_equation(c, build1(INDIRECT_REF, whole.type, value), &whole);
  else
    refuse_in(c->body, c->where,
              diagnostic_text("'%s' needs tokens of type '%s'", name_of(parameter),
                              type_text(whole.type)),
              "assign it a stream of such arrays, or define it item by item");
}

static void collect_assignment(body_collector *c, tree statement) {
  tree lvalue = TREE_OPERAND(statement, 0);
  tree value = TREE_OPERAND(statement, 1);
  if (TREE_CODE(value) == MODIFY_EXPR) {
    collect_assignment(c, value);
    value = TREE_OPERAND(value, 0);
  }
  place target;
  if (c->counters.contains(lvalue))
    set_counter(c, lvalue, value);
  else if (TREE_CODE(lvalue) == PARM_DECL &&
           TREE_CODE(look_up(c->names, lvalue)->variable->type) == ARRAY_TYPE)
    collect_array_assignment(c, lvalue, value);
  else if (find_target(c, lvalue, &target))
    add_equation(c, value, &target)->written = lvalue;
}

static void collect_loop(body_collector *c, tree loop) {
  location_t where = c->where;
  collect(c, FOR_INIT_STMT(loop));
  c->loop_count += c->loop_depth++ == 0;
  for (const scope *before = c->names; !c->body->failed;) {
    tree goes_on = FOR_COND(loop) ? constant_value(c->names, FOR_COND(loop)) : NULL_TREE;
    if (!goes_on)
      refuse_in(c->body, where, "the bounds of this loop are not constant",
                "a loop in a node stands for its unrolled equations; move other loops to a kernel");
    else if (++c->steps > NETWORK_MAX_OPERATIONS)
      refuse_in(c->body, where, "this network is too large", "a node may hold 200000 operations");
    if (c->body->failed || integer_zerop(goes_on))
      break;
    collect(c, FOR_BODY(loop));
    collect(c, FOR_EXPR(loop));
    /* Only the newest values of the counters are kept, so that looking a name up stays quick. */
    const scope *stepped = c->names;
    c->names = before;
    for (; stepped != before; stepped = stepped->outer)
      if (stepped->value && look_up(c->names, stepped->decl) == look_up(before, stepped->decl))
        bind(c, stepped->decl, stepped->value, nullptr);
  }
  c->loop_depth--;
}

static equation_list collect_branch(body_collector *c, tree branch) {
  equation_list inner = {};
  equation_list *outer = c->found;
  c->found = &inner;
  c->branch_depth++;
  const scope *before = c->names;
  collect(c, branch);
  for (; c->names != before; c->names = c->names->outer)
    if (c->names->value && look_up(before, c->names->decl) && !c->body->failed)
      refuse_in(c->body, c->where,
                diagnostic_text("the counter '%s' is changed in a branch", name_of(c->names->decl)),
                "give a loop in a branch a counter of its own");
  equation_list visible = {};
  list_each (e, inner) {
    stream_variable *variable = (*e)->target.variable;
    if (variable && variable->branch == c->branch_depth && !variable->inlined &&
        TREE_CODE(variable->type) != ARRAY_TYPE && !pin_of(variable->decl))
      variable->inlined = *e;
    else
      list_push(streams_arena(), visible, *e);
  }
  c->branch_depth--;
  c->found = outer;
  return visible;
}

static bool same_target(const equation *a, const equation *b) {
  return a->target.variable && a->target.variable == b->target.variable &&
         a->target.offset == b->target.offset && same_type(a->target.type, b->target.type);
}

static void join_branches(body_collector *c, tree condition, const equation *if_true,
                          const equation *if_false) {
  equation *either = add_equation(c, condition, &if_true->target);
  either->written = if_true->written;
  either->cases = c->if_count;
  either->if_true = if_true;
  either->if_false = if_false;
}

static bool defines_same(const equation_list *equations, const equation *e) {
  list_each (other, *equations)
    if (same_target(*other, e))
      return true;
  return false;
}

/* Adds to OTHER what goes without saying: a zero for each stream that belongs to the branch ONE,
   and for a sum that only that adds to, the sum so far. */
static void add_defaults(const body_collector *c, const equation_list *one, equation_list *other) {
  list_each (e, *one) {
    const stream_variable *variable = (*e)->target.variable;
    bool belongs = variable->is_zero_elsewhere || variable->branch > c->branch_depth;
    if (!belongs && (!(*e)->written || !looks_like_term(*e) || defines_same(other, *e)))
      continue;
    auto *implied = (equation *)arena_copy(streams_arena(), *e, sizeof(equation));
    implied->value = belongs ? build_zero_cst(implied->target.type) : implied->written;
    implied->if_true = implied->if_false = nullptr;
    list_push(streams_arena(), *other, implied);
  }
}

static void collect_cases(body_collector *c, tree statement) {
  location_t where = c->where;
  if (tree known = constant_value(c->names, COND_EXPR_COND(statement))) {
    collect(c, integer_zerop(known) ? COND_EXPR_ELSE(statement) : COND_EXPR_THEN(statement));
    return;
  }
  int errors_before = errorcount;
  equation_list if_true = collect_branch(c, COND_EXPR_THEN(statement));
  equation_list if_false = collect_branch(c, COND_EXPR_ELSE(statement));
  c->where = where;
  c->if_count++;
  equation_list own_false = if_false;
  add_defaults(c, &if_true, &if_false);
  add_defaults(c, &own_false, &if_true);
  int paired = 0;
  list_each (first, if_true) {
    list_each (second, if_false) {
      if (!same_target(*first, *second))
        continue;
      join_branches(c, COND_EXPR_COND(statement), *first, *second);
      paired++;
    }
  }
  if ((paired != if_true.count || paired != if_false.count) && errorcount == errors_before)
    refuse_in(c->body, where, "the branches of this 'if' do not assign the same streams",
              "assign each stream in both, or define it outside the 'if'");
}

/* A new local for a call in a branch, which gives it VALUE unless that is null. */
static tree local_for_call(body_collector *c, const char *name, tree type, tree value) {
  tree decl = build_decl(c->where, VAR_DECL, get_identifier(name), type);
  place whole = {declare_variable(c, decl, type), 0, type};
  whole.variable->branch = 0;
  whole.variable->is_zero_elsewhere = value;
  if (value)
    add_equation(c, value, &whole);
  return decl;
}

/* The call moves out of the branch, and is made on the tokens for which that is taken. */
static void collect_call_in_branch(body_collector *c, tree statement) {
  const marker *m = marker_of(statement);
  if (!is_kernel(m->callee)) {
    refuse_in(c->body, c->where,
              diagnostic_text("'%s' has state or rates, so it cannot be called in a branch",
                              name_of(m->callee)),
              "call it outside the 'if' on sclk_when(x, condition), and join its results with "
              "sclk_merge");
    return;
  }
  tree call = copy_node(statement);
  for (int i = 0; i < m->ports->count; i++) {
    const port_declaration *port = &m->ports->items[i];
    tree &argument = CALL_EXPR_ARG(call, i);
    place target;
    if (port->role == ROLE_INPUT && !AGGREGATE_TYPE_P(TREE_TYPE(argument))) {
      argument = local_for_call(c, port->name, TREE_TYPE(argument), argument);
    } else if (port->role == ROLE_OUTPUT && find_target(c, argument, &target)) {
      argument = local_for_call(c, port->name, target.type, NULL_TREE);
      add_equation(c, argument, &target);
    }
  }
  tree taken = local_for_call(c, "the branch", boolean_type_node, boolean_true_node);
  equation_list *branch = c->found;
  c->found = c->top;
  add_equation(c, call, nullptr)->taken = taken;
  c->found = branch;
}

static void collect_one(body_collector *c, tree statement) {
  tree_code code = TREE_CODE(statement);
  if (code == DECL_EXPR) {
    collect_declaration(c, DECL_EXPR_DECL(statement));
  } else if (code == MODIFY_EXPR) {
    collect_assignment(c, statement);
  } else if (is_step(code) && c->counters.contains(TREE_OPERAND(statement, 0))) {
    set_counter(c, TREE_OPERAND(statement, 0), value_after_step(statement));
  } else if (code == FOR_STMT) {
    collect_loop(c, statement);
  } else if (code == COND_EXPR && VOID_TYPE_P(TREE_TYPE(statement))) {
    collect_cases(c, statement);
  } else if (marker_of(statement) && marker_of(statement)->ports && c->branch_depth > 0) {
    collect_call_in_branch(c, statement);
  } else if (marker_of(statement) && marker_of(statement)->ports) {
    add_equation(c, statement, nullptr);
  } else if (code == CALL_EXPR && !marker_of(statement)) {
    refuse_in(c->body, c->where, "this call is not an equation",
              "assign its result, or give the function rates with '#pragma streamclk stream'");
  } else {
    refuse_in(c->body, c->where, "this statement is not an equation",
              "a node holds declarations, assignments, calls, 'if' and 'for' with constant "
              "bounds; move other statements to a kernel");
  }
}

static void collect(body_collector *c, tree statement) {
  each_statement(statement, &c->where, [&](tree one) { collect_one(c, one); });
}

/* ---- Giving each target its wire */

static void define_outputs(body_collector *c, equation *call) {
  const port_list *ports = marker_of(call->value)->ports;
  call->outputs = arena_array(streams_arena(), int, ports->count);
  c->names = call->names;
  c->where = call->where;
  for (int i = 0; i < ports->count; i++) {
    place target;
    if (ports->items[i].role == ROLE_OUTPUT &&
        find_target(c, CALL_EXPR_ARG(call->value, i), &target))
      call->outputs[i] = define_place(c->body, call->where, &target);
  }
}

static void declare_parameters(body_collector *c, declared_node *node) {
  const port_declaration *port = node->ports.items;
  for (tree decl = DECL_ARGUMENTS(node->decl); decl; decl = DECL_CHAIN(decl), port++) {
    stream_variable *variable = declare_variable(c, decl, port->type);
    location_t where = DECL_SOURCE_LOCATION(decl);
    variable->port = port;
    variable->port_wire = network_add_parameter(c->body->net, port->role, port->name, where,
                                                token_type_of(port->type));
    c->body->net->wires.items[variable->port_wire].pin = pin_of(decl);
    if (port->role != ROLE_OUTPUT)
      list_push(streams_arena(), variable->pieces,
                stream_piece{0, port->type, variable->port_wire, where});
  }
}

network *read_node_body(declared_node *node) {
  location_t where = DECL_SOURCE_LOCATION(node->decl);
  node_body body = {};
  body.node = node;
  body.net = network_create(streams_arena(), arena_string(streams_arena(), name_of(node->decl)),
                            where, current_burst());
  equation_list equations = {};
  body_collector c = {&body,      nullptr, hash_set<tree>(), hash_set<tree>(),
                      &equations, where,   &equations};
  declare_parameters(&c, node);
  const scope *parameters = c.names;
  find_assigned(DECL_SAVED_TREE(node->decl), &c.counters, &c.assigned);
  collect(&c, DECL_SAVED_TREE(node->decl));

  list_each (e, equations) {
    if (!(*e)->target.variable)
      define_outputs(&c, *e);
    else if (!continue_sum(&body, *e))
      (*e)->wire = define_place(&body, (*e)->where, &(*e)->target);
  }
  if (body.failed)
    return nullptr;
  list_each (e, equations)
    if (body.net->errors.count == 0)
      read_equation(&body, *e);
  for (const scope *name = parameters; name; name = name->outer)
    if (name->variable->port->role == ROLE_OUTPUT)
      complete_output(&body, name->variable);
  return body.failed ? nullptr : body.net;
}
