/* Reads the statements of a block as equations: unrolls its loops, and notes its cases. */

#include "plugin/gcc.h"

#include "plugin/graphs/block.h"

static const size_t longest_label = 48;
static const char loop_remedy[] = "a loop in a block stands for its unrolled equations; move other "
                                  "loops to a function";

static void read_statements(block_reader *r, tree statements);

void refuse_in_block(block_reader *r, location_t where, const char *cause, const char *remedy) {
  flow_complain(r->unit->context, where, cause, remedy);
  r->unit->has_failed = r->unit->has_gaps = true;
}

block_place add_local(block_reader *r, const char *name, tree type) {
  type = kept_type(type);
  int variable = flow_add_variable(r->unit, {name, FLOW_LOCAL, items_in(type), type, r->where, {}});
  return {flow_whole(r->unit, variable), type};
}

/* ---- Declarations */

static void set_counter(block_reader *r, tree counter, tree expression) {
  block_name *name = r->names.get(counter);
  tree value = block_constant(r, expression);
  if (!name)
    refuse_in_block(r, r->where, diagnostic_text("'%s' is not a local", name_of(counter)),
                    "declare the counter in its 'for'");
  else if (!value)
    refuse_in_block(r, r->where,
                    diagnostic_text("the counter '%s' is not a constant here", name_of(counter)),
                    loop_remedy);
  if (name)
    name->constant = value ? fold_convert(TREE_TYPE(counter), value) : NULL_TREE;
}

static void initialise(block_reader *r, block_place part, tree value) {
  if (TREE_CODE(value) != CONSTRUCTOR || TREE_CODE(part.type) != ARRAY_TYPE) {
    add_block_equation(r, FLOW_DEFINITION, &part, value);
    return;
  }
  tree item_type = TREE_TYPE(part.type);
  block_place item = {{part.place.variable, part.place.first, items_in(item_type)}, item_type};
  unsigned next = 0;
  for (int64_t i = 0; i < tree_to_shwi(extent_of(part.type)); i++) {
    initialise(r, item, initial_item(value, i, &next));
    item.place.first += item.place.count;
  }
}

static const char *obstacle_to_local(tree decl) {
  tree type = TREE_TYPE(decl);
  if (front_has_word(decl, "stream") || front_has_word(decl, "memstream"))
    return "is a whole stream, but a block sees one element";
  if (!COMPLETE_TYPE_P(type) || variably_modified_type_p(kept_type(type), NULL_TREE))
    return "has no constant size";
  return items_in(type) > FLOW_MOST_ITEMS ? "has too many items" : nullptr;
}

static void declare_local(block_reader *r, tree decl) {
  block_place whole = add_local(r, name_of(front_keep(decl)), TREE_TYPE(decl));
  tree initial = DECL_INITIAL(decl);
  r->names.put(decl, {whole.place.variable, NULL_TREE, initial != NULL_TREE});
  if (!initial)
    return;
  bool is_table = AGGREGATE_TYPE_P(whole.type) && TREE_CONSTANT(initial);
  tree constant = r->assigned.contains(decl) ? NULL_TREE
                  : is_table                 ? initial
                                             : block_constant(r, initial);
  if (constant)
    add_block_equation(r, FLOW_ARGUMENT, &whole, initial);
  else
    initialise(r, whole, initial);
  r->names.get(decl)->constant = constant;
}

static void read_declaration(block_reader *r, tree decl) {
  r->where = DECL_SOURCE_LOCATION(decl);
  if (TREE_CODE(decl) == FUNCTION_DECL && DECL_INITIAL(decl) && DECL_CONTEXT(decl) == r->function)
    refuse_in_block(r, r->where, "a function cannot be defined inside a block",
                    "define it above the block");
  /* GCC would do this only for a function that reaches the object file. */
  if (VAR_P(decl) && TREE_STATIC(decl))
    varpool_node::finalize_decl(decl);
  if (!VAR_P(decl) || is_global_var(decl))
    return;
  if (r->counters.contains(decl)) {
    r->names.put(decl, {-1, NULL_TREE, false});
    if (DECL_INITIAL(decl))
      set_counter(r, decl, DECL_INITIAL(decl));
  } else if (const char *obstacle = obstacle_to_local(decl)) {
    refuse_in_block(r, r->where, diagnostic_text("the local '%s' %s", name_of(decl), obstacle),
                    "a local of a block is a scalar, a struct or an array of constant size");
  } else {
    declare_local(r, decl);
  }
}

/* ---- Assignments */

/* To C an array parameter is a pointer, which is what lets it be assigned whole. */
static bool find_whole_array(block_reader *r, tree lvalue, tree *value, block_place *target) {
  int64_t offset;
  if (TREE_CODE(lvalue) != PARM_DECL || !find_reach(r, lvalue, target, &offset))
    return false;
  tree pointer = unconverted(*value);
  block_place source;
  bool is_array = find_pointed_block_place(r, pointer, target->type, &source) ||
                  (POINTER_TYPE_P(TREE_TYPE(pointer)) &&
                   are_alike(TREE_TYPE(TREE_TYPE(pointer)), target->type));
  *value = build1(INDIRECT_REF, target->type,
                  build1(NOP_EXPR, build_pointer_type(target->type), pointer));
  return is_array;
}

static bool is_term(block_reader *r, tree lvalue, const flow_equation *equation) {
  const block_name *name = DECL_P(base_of(lvalue)) ? r->names.get(base_of(lvalue)) : nullptr;
  if (r->branch_of_loop < 0 || !name || !name->has_initialiser)
    return false;
  list_each (use, equation->uses)
    if (flow_same_place(use->place, equation->target))
      return true;
  return false;
}

static void read_assignment(block_reader *r, tree lvalue, tree value) {
  if (tree inner = unconverted(value); TREE_CODE(inner) == MODIFY_EXPR) {
    read_assignment(r, TREE_OPERAND(inner, 0), TREE_OPERAND(inner, 1));
    value = simplify_replace_tree(value, inner, TREE_OPERAND(inner, 0), nullptr, nullptr, false);
  }
  block_place target;
  int errors = r->unit->context->messages.count;
  if (r->counters.contains(lvalue)) {
    set_counter(r, lvalue, value);
  } else if (!find_block_place(r, lvalue, &target) &&
             !find_whole_array(r, lvalue, &value, &target)) {
    if (errors == r->unit->context->messages.count)
      refuse_in_block(r, r->where, "an equation cannot define this",
                      "define a local, an export or an output, whole or by items with constant "
                      "indices");
  } else if (!flow_is_written(flow_role_at(r->unit, target.place))) {
    refuse_in_block(r, r->where,
                    diagnostic_text("'%s' is an input, so no equation may define it",
                                    flow_name(r->unit, target.place)),
                    "give the new value a name of its own, or declare the parameter sclk_export, "
                    "sclk_out or sclk_inout");
  } else if (flow_equation *added = add_block_equation(r, FLOW_DEFINITION, &target, value)) {
    added->kind = is_term(r, lvalue, added) ? FLOW_TERM : FLOW_DEFINITION;
  }
}

/* ---- Loops */

static bool loop_goes_on(block_reader *r, tree loop, location_t where) {
  tree truth = FOR_COND(loop) ? block_constant(r, FOR_COND(loop)) : integer_one_node;
  if (!truth)
    refuse_in_block(r, where, "the bounds of this loop are not constant", loop_remedy);
  else if (!integer_zerop(truth) && ++r->turns > FLOW_MOST_EQUATIONS)
    refuse_in_block(r, DECL_SOURCE_LOCATION(r->function),
                    diagnostic_text("the loops of '%s' take more than %d turns", r->unit->name,
                                    FLOW_MOST_EQUATIONS),
                    loop_remedy);
  return truth && !integer_zerop(truth) && r->turns <= FLOW_MOST_EQUATIONS;
}

/* C would read the sum so far there, and someone who expects that must be told. */
static void warn_of_unfinished_sums(block_reader *r, int first) {
  const flow_unit *unit = r->unit;
  hash_set<int_hash<int64_t, -1>> continued;
  auto key = [](flow_place place) { return (int64_t)place.variable << 32 | place.first; };
  for (int i = unit->equations.count; i-- > first;) {
    const flow_equation *equation = &unit->equations.items[i];
    bool is_term = equation->kind == FLOW_TERM;
    list_each (use, equation->uses) {
      if (!continued.contains(key(use->place)) ||
          (is_term && flow_same_place(use->place, equation->target)))
        continue;
      flow_complain(unit->context, equation->site,
                    diagnostic_text("'%s' is the whole sum here, not the sum so far",
                                    flow_name(unit, use->place)),
                    "read it outside its loop, or write partial sums as 'p[i] = p[i - 1] + x[i]'")
          ->is_warning = true;
    }
    if (is_term)
      continued.add(key(equation->target));
  }
}

static void read_loop(block_reader *r, tree loop) {
  location_t where = r->where;
  read_statements(r, FOR_INIT_STMT(loop));
  int outer = r->branch_of_loop, first = r->unit->equations.count;
  r->branch_of_loop = r->branch;
  for (bool breaks = false; !breaks && loop_goes_on(r, loop, where);) {
    read_statements(r, FOR_BODY(loop));
    breaks = r->jump == BREAK_STMT;
    r->jump = ERROR_MARK;
    if (!breaks)
      read_statements(r, FOR_EXPR(loop));
  }
  r->branch_of_loop = outer;
  if (outer < 0)
    warn_of_unfinished_sums(r, first);
}

static void read_jump(block_reader *r, tree statement) {
  if (r->branch == r->branch_of_loop)
    r->jump = TREE_CODE(statement);
  else
    refuse_in_block(r, r->where, "whether this jump is taken is not constant",
                    "put the equations that it would skip under 'if'");
}

/* ---- Cases */

static const char *label_for(tree condition) {
  char *printed = print_generic_expr_to_str(unconverted(condition));
  const char *label = arena_format(streams_arena(), "%.*s%s", (int)longest_label, printed,
                                   strlen(printed) > longest_label ? "..." : "");
  free(printed);
  return label;
}

static int add_region_after(block_reader *r, flow_region_kind kind, const char *label, int parent,
                            int test, bool if_true) {
  int added = flow_add_region(r->unit, kind, label, parent);
  flow_region *region = &r->unit->regions.items[added];
  region->if_true = if_true;
  if (test >= 0)
    list_push(streams_arena(), region->after, test);
  return added;
}

/* The counters that exist outside a branch must leave it as they came. */
static void read_branch(block_reader *r, tree statements, int branch, int region) {
  auto_vec<std::pair<tree, tree>> counters;
  for (tree counter : r->counters)
    if (const block_name *name = r->names.get(counter))
      counters.safe_push({counter, name->constant});
  r->branch = branch;
  r->region = region;
  read_statements(r, statements);
  for (auto before : counters)
    if (r->names.get(before.first)->constant != before.second)
      r->names.get(before.first)->constant = NULL_TREE;
}

/* The 'if' that STATEMENTS consist of, if its condition is not constant. */
static tree only_case(block_reader *r, tree statements) {
  tree only = NULL_TREE;
  int count = 0;
  location_t where = r->where;
  each_statement(statements, &where, [&](tree statement) { only = statement, count++; });
  return count == 1 && TREE_CODE(only) == COND_EXPR && !block_constant(r, COND_EXPR_COND(only))
             ? only
             : NULL_TREE;
}

/* CASES is the region of a whole chain of 'else if', and EARLIER that of the test before this. */
static void read_case(block_reader *r, tree statement, int cases, int earlier) {
  r->where = location_or(statement, r->where);
  int test = r->region = add_region_after(r, FLOW_REGION_TEST, "", cases, earlier, false);
  block_place truth = add_local(r, "condition", boolean_type_node);
  tree condition = COND_EXPR_COND(statement);
  if (!truth_value_p(TREE_CODE(condition)))
    condition = build2(NE_EXPR, boolean_type_node, condition, build_zero_cst(TREE_TYPE(condition)));
  flow_equation *added = add_block_equation(r, FLOW_TEST, &truth, condition);
  int side = added ? flow_add_case(r->unit, r->branch, r->unit->equations.count - 1) : 0;
  if (!side)
    return;
  r->unit->regions.items[test].label = label_for((tree)added->value);
  read_branch(r, COND_EXPR_THEN(statement), side,
              add_region_after(r, FLOW_REGION_BRANCH, "then", cases, test, true));
  tree otherwise = COND_EXPR_ELSE(statement);
  r->branch = side + 1;
  if (tree next = only_case(r, otherwise))
    read_case(r, next, cases, test);
  else if (otherwise && !IS_EMPTY_STMT(otherwise))
    read_branch(r, otherwise, side + 1,
                add_region_after(r, FLOW_REGION_BRANCH, "else", cases, test, false));
}

static void read_cases(block_reader *r, tree statement) {
  if (tree truth = block_constant(r, COND_EXPR_COND(statement))) {
    mention_neighbours(r, COND_EXPR_COND(statement));
    mention_neighbours(r, TREE_OPERAND(statement, integer_zerop(truth) ? 1 : 2));
    read_statements(r, TREE_OPERAND(statement, integer_zerop(truth) ? 2 : 1));
    return;
  }
  int branch = r->branch, region = r->region;
  read_case(r, statement, flow_add_region(r->unit, FLOW_REGION_CASES, "cases", region), -1);
  r->branch = branch;
  r->region = region;
}

/* ---- Statements */

static void read_statement(block_reader *r, tree statement) {
  tree_code code = TREE_CODE(statement);
  tree callee = code == CALL_EXPR ? get_callee_fndecl(statement) : NULL_TREE;
  if (r->jump != ERROR_MARK)
    mention_neighbours(r, statement);
  else if (code == DECL_EXPR)
    read_declaration(r, DECL_EXPR_DECL(statement));
  else if (code == MODIFY_EXPR)
    read_assignment(r, TREE_OPERAND(statement, 0), TREE_OPERAND(statement, 1));
  else if (is_step(code))
    read_assignment(r, TREE_OPERAND(statement, 0), value_after_step(statement));
  else if (code == FOR_STMT)
    read_loop(r, statement);
  else if (code == BREAK_STMT || code == CONTINUE_STMT)
    read_jump(r, statement);
  else if (code == COND_EXPR)
    read_cases(r, statement);
  else if (callee && unit_of(callee))
    read_subgraph_call(r, statement);
  else if (code == CALL_EXPR)
    add_block_equation(r, FLOW_CALL, nullptr, statement);
  else if (code != PREDICT_EXPR &&
           (TREE_SIDE_EFFECTS(statement) || VOID_TYPE_P(TREE_TYPE(statement))))
    refuse_in_block(r, r->where, "this statement is not an equation",
                    "a block holds declarations, assignments, calls, 'if' and 'for' with constant "
                    "bounds; move other statements to a function");
}

static void read_statements(block_reader *r, tree statements) {
  each_statement(statements, &r->where, [&](tree statement) { read_statement(r, statement); });
}

void read_block(flow_unit *unit, tree function) {
  block_reader r = {unit, function, DECL_SOURCE_LOCATION(function)};
  const flow_parameter *parameter = unit->parameters.items;
  for (tree decl = DECL_ARGUMENTS(function); decl; decl = DECL_CHAIN(decl), parameter++)
    r.names.put(decl, {parameter->variable, NULL_TREE, false});
  find_assigned(DECL_SAVED_TREE(function), &r.counters, &r.assigned);
  read_statements(&r, DECL_SAVED_TREE(function));
}
