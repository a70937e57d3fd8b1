/* Walks a graph in the order of its nested code, and translates statements, branches and loops. */

#include "plugin/gcc.h"

#include "plugin/read/reader.h"

/* ---- Statements */

static void read_object_copy(frame *f, tree target, tree source) {
  bool zeros = TREE_CODE(source) == CONSTRUCTOR;
  tree type = TREE_TYPE(target);
  if (!zeros && int_size_in_bytes(TREE_TYPE(source)) < int_size_in_bytes(type)) {
    /* A string may be shorter than the array that it fills. */
    copy_object(f, type, address_of(f, target), nullptr);
    type = TREE_TYPE(source);
  }
  ir_expr *from = zeros ? nullptr : address_of(f, source);
  copy_object(f, type, address_of(f, target), from);
}

void read_assignment(frame *f, gassign *statement) {
  tree target = gimple_assign_lhs(statement);
  tree source = gimple_assign_rhs1(statement);
  if (AGGREGATE_TYPE_P(TREE_TYPE(target))) {
    read_object_copy(f, target, source);
  } else if (gimple_assign_single_p(statement) && in_memory(source)) {
    const char *name = name_of(f->shared->memory, target);
    deliver(f, target, load(f, name, TREE_TYPE(source), address_of(f, source)));
    if (DECL_P(source) && TREE_CODE(target) == SSA_NAME && POINTER_TYPE_P(TREE_TYPE(target)))
      region_note(f->shared, source, variables_of(f, target).real);
  } else {
    deliver(f, target, operation_value(f, statement));
  }
}

static void read_statement(frame *f, gimple *statement) {
  enum gimple_code code = gimple_code(statement);
  if (code == GIMPLE_DEBUG || code == GIMPLE_LABEL || code == GIMPLE_PREDICT ||
      code == GIMPLE_NOP || gimple_clobber_p(statement))
    return;
  locate(f, gimple_location(statement));
  if (!check_statement(f, statement))
    return;
  if (code == GIMPLE_ASSIGN)
    read_assignment(f, as_a<gassign *>(statement));
  else if (code == GIMPLE_CALL)
    read_call_statement(f, as_a<gcall *>(statement));
  else if (code == GIMPLE_RETURN)
    read_return(f, as_a<greturn *>(statement));
  else if (code != GIMPLE_COND && code != GIMPLE_SWITCH)
    refuse_operation(f, GOTO_EXPR);
}

/* ---- Edges */

static bool is_phi_of(tree t, basic_block block) {
  return TREE_CODE(t) == SSA_NAME && is_a<gphi *>(SSA_NAME_DEF_STMT(t)) &&
         gimple_bb(SSA_NAME_DEF_STMT(t)) == block;
}

void read_edge_copies(frame *f, edge e) {
  if (e->dest->index == EXIT_BLOCK)
    return;
  /* The copies happen at once, so a PHI that feeds another is saved first. */
  auto_vec<std::pair<tree, value>> copies;
  for (gphi_iterator at = gsi_start_phis(e->dest); !gsi_end_p(at); gsi_next(&at)) {
    tree result = gimple_phi_result(at.phi());
    tree source = PHI_ARG_DEF_FROM_EDGE(at.phi(), e);
    if (virtual_operand_p(result) || source == result ||
        (e->dest == f->graph.end && !merges_exits(&f->graph, at.phi())))
      continue;
    value from = operand(f, source);
    if (is_phi_of(source, e->dest))
      from = hold(f, name_of(f->shared->memory, source), from);
    copies.safe_push({result, from});
  }
  for (const auto &copy : copies)
    assign(f, variables_of(f, copy.first), copy.second);
}

static void read_node(frame *f, flow_node *node);

static bool leaves_loop(const frame *f, const flow_node *node, edge e) {
  return !loop_holds(node->loop, graph_node(&f->graph, e->dest));
}

static void read_edge(frame *f, const flow_node *node, edge e) {
  flow_node *target = graph_node(&f->graph, e->dest);
  bool forward = target->order > node->order;
  read_edge_copies(f, e);
  if (forward && target->skippable)
    ir_put_assign(&f->at, target->reached, ir_truth(f->ir, true));
  if (leaves_loop(f, node, e))
    ir_put(&f->at, IR_BREAK);
  else if (forward && target->on_edge)
    read_node(f, target);
}

/* ---- Branches */

static ir_expr *case_matches(frame *f, tree index, tree label) {
  tree low = fold_convert(TREE_TYPE(index), CASE_LOW(label));
  if (!CASE_HIGH(label))
    return comparison(f, EQ_EXPR, index, low);
  ir_expr *above = comparison(f, GE_EXPR, index, low);
  tree high = fold_convert(TREE_TYPE(index), CASE_HIGH(label));
  return ir_and(f->ir, above, comparison(f, LE_EXPR, index, high));
}

static ir_expr *switch_takes(frame *f, gswitch *choice, edge e) {
  bool is_default = gimple_switch_default_bb(f->source, choice) == e->dest;
  ir_expr *listed = ir_truth(f->ir, false);
  for (unsigned i = 1; i < gimple_switch_num_labels(choice); i++)
    if ((gimple_switch_label_bb(f->source, choice, i) == e->dest) != is_default)
      listed = ir_or(f->ir, listed,
                     case_matches(f, gimple_switch_index(choice), gimple_switch_label(choice, i)));
  return is_default ? ir_not(f->ir, listed) : listed;
}

/* The condition under which a block with several ways out takes E. */
static ir_expr *edge_condition(frame *f, edge e) {
  gimple *last = gsi_stmt(gsi_last_nondebug_bb(e->src));
  locate(f, gimple_location(last));
  if (gswitch *choice = dyn_cast<gswitch *>(last))
    return switch_takes(f, choice, e);
  ir_expr *holds =
      comparison(f, gimple_cond_code(last), gimple_cond_lhs(last), gimple_cond_rhs(last));
  return e->flags & EDGE_TRUE_VALUE ? holds : ir_not(f->ir, holds);
}

/* Exits come first, since what follows them needs no `else`. */
static void read_branch(frame *f, const flow_node *node) {
  auto_vec<edge> edges;
  for (bool exits : {true, false})
    list_each (e, node->edges)
      if (leaves_loop(f, node, *e) == exits)
        edges.safe_push(*e);

  ir_block *block = f->at.block;
  for (unsigned i = 0; i + 1 < edges.length() && !refused(f); i++) {
    ir_stmt *branch = ir_put_if(&f->at, edge_condition(f, edges[i]));
    ir_builder rest = leaves_loop(f, node, edges[i]) ? f->at : ir_build_otherwise(&f->at, branch);
    f->at = ir_build_body(&f->at, branch);
    read_edge(f, node, edges[i]);
    f->at = rest;
  }
  if (!edges.is_empty() && !refused(f))
    read_edge(f, node, edges.last());
  f->at.block = block;
}

/* ---- Nodes */

static void clear_flags(frame *f, const flow_node_list *followers) {
  list_each (follower, *followers)
    if ((*follower)->skippable)
      (*follower)->reached = ir_put_let(&f->at, "reached", ir_truth(f->ir, false))->var;
}

static void read_followers(frame *f, const flow_node_list *followers) {
  ir_block *block = f->at.block;
  list_each (follower, *followers) {
    if ((*follower)->skippable)
      f->at = ir_build_body(&f->at, ir_put_if(&f->at, ir_use(f->ir, (*follower)->reached)));
    read_node(f, *follower);
    f->at.block = block;
  }
}

static void read_block(frame *f, const flow_node *node) {
  for (gimple_stmt_iterator at = gsi_start_bb(node->block); !gsi_end_p(at); gsi_next(&at))
    if (!refused(f))
      read_statement(f, gsi_stmt(at));
  if (node->edges.count == 0)
    refuse(f, "control never goes on from here", "make the check before or after the loops");
  clear_flags(f, &node->after_branch);
  read_branch(f, node);
  read_followers(f, &node->after_branch);
}

/* Places the loop at its test: at the top, or else at the bottom. */
static void locate_loop(frame *f, const flow_node *header) {
  const flow_node *tested = header;
  if (header->edges.count < 2 || (!leaves_loop(f, header, header->edges.items[0]) &&
                                  !leaves_loop(f, header, header->edges.items[1]))) {
    tested = header->latches.items[0];
    if (tested->edges.count == 1 && tested != header)
      tested = tested->dominator;
  }
  gimple_stmt_iterator last = gsi_last_nondebug_bb(tested->block);
  if (!gsi_end_p(last))
    locate(f, gimple_location(gsi_stmt(last)));
}

static void note_carried_variables(frame *f, basic_block header) {
  for (gphi_iterator at = gsi_start_phis(header); !gsi_end_p(at); gsi_next(&at)) {
    tree name = gimple_phi_result(at.phi());
    if (virtual_operand_p(name))
      continue;
    /* GCC splits a small array into scalars, which remember where they came from. */
    tree declaration = SSA_NAME_VAR(name);
    if (declaration && VAR_P(declaration) && DECL_HAS_DEBUG_EXPR_P(declaration))
      declaration = get_base_address(DECL_DEBUG_EXPR(declaration));
    value variables = variables_of(f, name);
    region_note(f->shared, declaration, variables.real);
    region_note(f->shared, declaration, variables.imaginary);
  }
}

static void read_loop(frame *f, const flow_node *header) {
  locate_loop(f, header);
  note_carried_variables(f, header->block);
  clear_flags(f, &header->after_loop);
  ir_builder outer = f->at;
  f->at = ir_build_body(&outer, ir_put(&outer, IR_LOOP));
  declare_locals(f, header);
  read_block(f, header);
  f->at = outer;
  read_followers(f, &header->after_loop);
}

static void read_node(frame *f, flow_node *node) {
  if (refused(f) || node->block == f->graph.end)
    return;
  if (is_header(node))
    read_loop(f, node);
  else
    read_block(f, node);
}

void read_graph(frame *f) {
  read_node(f, f->graph.nodes.items[0]);
}
