/* Whether what a connector holds is read later, and so has to be stored.

   A later call that overwrites it hides it, unless that call faults and the handler returns. */

#include "plugin/gcc.h"

#include "plugin/streams/lifetimes.h"
#include "plugin/streams/storage.h"

/* ---- Uses */

enum connector_use {
  USE_NONE,
  USE_READS,
  USE_WRITES,
  USE_ENDS
};

static connector_use use_in(gimple *statement, tree connector) {
  if (const stream_call *call = call_of_statement(statement)) {
    connector_use use = USE_NONE;
    for (int i = 0; i < call->operands.count && use != USE_READS; i++)
      if (variable_at(gimple_call_arg(statement, call->operands.items[i].base)) == connector)
        use = stream_role_reads(stream_operand_role(call, i)) ? USE_READS : USE_WRITES;
    return use;
  }
  if (is_gimple_call(statement) && !gimple_call_internal_p(statement))
    return passes_address(statement, connector) ? USE_READS : USE_NONE;
  return gimple_get_lhs(statement) == connector ? USE_ENDS : USE_NONE;
}

/* Whether its address is held anywhere, and so may be used out of sight. */
static bool address_is_held(tree connector) {
  auto is_it = [](gimple *, tree base, tree, void *wanted) {
    return get_base_address(base) == wanted;
  };
  basic_block block;
  FOR_EACH_BB_FN (block, cfun) {
    for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
      if (walk_stmt_load_store_addr_ops(at.phi(), connector, nullptr, nullptr, is_it))
        return true;
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      if (is_gimple_assign(gsi_stmt(at)) &&
          walk_stmt_load_store_addr_ops(gsi_stmt(at), connector, nullptr, nullptr, is_it))
        return true;
  }
  return false;
}

/* The connector at ADDRESS if all its uses are in sight, or else null. */
static tree local_connector(tree address) {
  tree connector = variable_at(address);
  return connector && is_connector(connector) && auto_var_p(connector) &&
                 !address_is_held(connector)
             ? connector
             : NULL_TREE;
}

bool is_read_from(basic_block block, tree address, bitmap passed) {
  tree connector = local_connector(address);
  auto_vec<basic_block> waiting;
  waiting.safe_push(block);
  while (connector && !waiting.is_empty()) {
    block = waiting.pop();
    if (block == EXIT_BLOCK_PTR_FOR_FN(cfun) || !bitmap_set_bit(passed, block->index))
      continue;
    connector_use use = USE_NONE;
    for (gimple_stmt_iterator at = gsi_start_bb(block);
         !gsi_end_p(at) && use != USE_READS && use != USE_ENDS; gsi_next(&at))
      use = use_in(gsi_stmt(at), connector);
    if (use == USE_READS)
      return true;
    for (unsigned i = 0; use != USE_ENDS && i < EDGE_COUNT(block->succs); i++)
      waiting.safe_push(EDGE_SUCC(block, i)->dest);
  }
  return !connector;
}

/* ---- Handlers */

static bool file_sets_handler() {
  return symtab_node::get_for_asmname(get_identifier("sclk_set_error_handler"));
}

static bool takes_function(const gcall *call) {
  for (unsigned i = 0; i < gimple_call_num_args(call); i++)
    if (FUNCTION_POINTER_TYPE_P(TREE_TYPE(gimple_call_arg(call, i))))
      return true;
  return false;
}

/* For a file that does not set one itself: whether the call may reach code that does. */
static bool may_set_handler(const gcall *call, hash_set<tree> *seen) {
  if (gimple_call_internal_p(call) || call_of_statement(call) ||
      (gimple_call_flags(call) & (ECF_CONST | ECF_PURE)))
    return false;
  tree callee = gimple_call_fndecl(call);
  if (!callee || takes_function(call))
    return true;
  if (seen->add(callee))
    return false;
  cgraph_node *node = cgraph_node::get(callee);
  if (!node || !node->has_gimple_body_p() || node->get_availability() <= AVAIL_INTERPOSABLE)
    return !fndecl_built_in_p(callee) && !DECL_IN_SYSTEM_HEADER(callee) &&
           strncmp(name_of(callee), "sclk_", strlen("sclk_")) != 0;
  for (cgraph_edge *edge = node->callees; edge; edge = edge->next_callee)
    if (!edge->call_stmt || may_set_handler(edge->call_stmt, seen))
      return true;
  return node->indirect_calls;
}

/* ---- The future of a connector's contents */

struct search_start {
  gimple_stmt_iterator at;
  bool may_have_handler; /* that was set after the call that the search began at */
};

struct future_search {
  tree connector;
  const risk_judge *judge;
  auto_vec<search_start> waiting;
  auto_bitmap seen;
};

static connector_future future_under(const future_search *s, gcall *writer, bool may_have_handler,
                                     bool follows_directly) {
  fault_risk risk = s->judge->risk_of(s->judge->data, writer, follows_directly);
  if (risk == RISK_NONE || (risk == RISK_OF_MEMORY && !file_sets_handler()))
    return FUTURE_UNREAD;
  return may_have_handler ? FUTURE_READ_AFTER_FAULT : FUTURE_READ_IF_HANDLED;
}

static connector_future search_block(future_search *s, search_start from, bool is_first) {
  for (gimple_stmt_iterator at = from.at; !gsi_end_p(at); gsi_next(&at)) {
    gcall *call = dyn_cast<gcall *>(gsi_stmt(at));
    connector_use use = use_in(gsi_stmt(at), s->connector);
    if (use == USE_WRITES)
      return future_under(s, call, from.may_have_handler, is_first);
    if (use != USE_NONE)
      return use == USE_READS ? FUTURE_READ : FUTURE_UNREAD;
    hash_set<tree> seen;
    from.may_have_handler = from.may_have_handler || (call && may_set_handler(call, &seen));
  }
  for (unsigned i = 0; i < EDGE_COUNT(from.at.bb->succs); i++) {
    basic_block next = EDGE_SUCC(from.at.bb, i)->dest;
    if (next != EXIT_BLOCK_PTR_FOR_FN(cfun) &&
        bitmap_set_bit(s->seen, 2 * next->index + from.may_have_handler))
      s->waiting.safe_push({gsi_start_bb(next), from.may_have_handler});
  }
  return FUTURE_UNREAD;
}

connector_future future_after(gcall *call, tree address, const risk_judge *judge) {
  future_search s;
  s.connector = local_connector(address);
  s.judge = judge;
  if (!s.connector)
    return FUTURE_READ;
  search_start first = {gsi_for_stmt(call), file_sets_handler()};
  gsi_next(&first.at);
  connector_future future = search_block(&s, first, true);
  while (future != FUTURE_READ && !s.waiting.is_empty()) {
    connector_future other = search_block(&s, s.waiting.pop(), false);
    future = MAX(future, other);
  }
  return future;
}

/* ---- Values */

void find_blocks_after(basic_block block, bitmap reached) {
  auto_vec<basic_block> waiting;
  waiting.safe_push(block);
  while (!waiting.is_empty()) {
    block = waiting.pop();
    for (unsigned i = 0; i < EDGE_COUNT(block->succs); i++)
      if (bitmap_set_bit(reached, EDGE_SUCC(block, i)->dest->index))
        waiting.safe_push(EDGE_SUCC(block, i)->dest);
  }
}

static bool keeps_value_within(tree value, const_bitmap blocks, int depth) {
  gimple *definition = TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
  if (!definition || !gimple_bb(definition) || !bitmap_bit_p(blocks, gimple_bb(definition)->index))
    return definition || is_gimple_min_invariant(value);
  if (depth == 0 || !is_gimple_assign(definition) || gimple_vuse(definition))
    return false;
  ssa_op_iter operands;
  tree operand;
  FOR_EACH_SSA_TREE_OPERAND(operand, definition, operands, SSA_OP_USE)
  if (!keeps_value_within(operand, blocks, depth - 1))
    return false;
  return true;
}

bool keeps_value(tree value, const_bitmap blocks) {
  const int deepest_expression = 8;
  return keeps_value_within(value, blocks, deepest_expression);
}
