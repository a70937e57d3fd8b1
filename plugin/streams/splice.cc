/* Puts a call of fused code in front of the calls that it stands for. Those stay, with whatever
   lies between them, for when it declines. What lies between is also computed beforehand. */

#include "plugin/gcc.h"

#include "plugin/marks/trace.h"
#include "plugin/read/read.h"
#include "plugin/streams/runs.h"

struct early_copies {
  gimple_seq code;
  auto_vec<tree> originals;
  hash_map<tree, tree> copies;
};

static tree renamed(early_copies *early, tree value) {
  value = unshare_expr(value);
  each_use(&value, [&](tree *part, int *) {
    if (tree *copy = TREE_CODE(*part) == SSA_NAME ? early->copies.get(*part) : nullptr)
      *part = *copy;
  });
  return value;
}

static void copy_between(const chain_splice *s, early_copies *early) {
  for (gimple_stmt_iterator at = gsi_for_stmt(s->first); gsi_stmt(at) != s->last;
       gsi_next_nondebug(&at)) {
    if (call_of_statement(gsi_stmt(at)))
      continue;
    tree original = gimple_get_lhs(gsi_stmt(at));
    gimple *copy = gimple_copy(gsi_stmt(at));
    for (unsigned i = 1; i < gimple_num_ops(copy); i++)
      if (gimple_op(copy, i))
        gimple_set_op(copy, i, renamed(early, gimple_op(copy, i)));
    gimple_set_lhs(copy, make_ssa_name(TREE_TYPE(original)));
    gimple_seq_add_stmt_without_update(&early->code, copy);
    early->originals.safe_push(original);
    early->copies.put(original, gimple_get_lhs(copy));
  }
}

static tree argument_for(early_copies *early, tree value, tree type) {
  value = renamed(early, value);
  gimple_seq code = nullptr;
  if (read_passes_by_address(TREE_TYPE(value))) {
    tree copy = create_tmp_var(TYPE_MAIN_VARIANT(TREE_TYPE(value)), "sclk_value");
    TREE_ADDRESSABLE(copy) = 1;
    gimple_seq_add_stmt_without_update(&code, gimple_build_assign(copy, value));
    value = build_fold_addr_expr(copy);
  }
  value = gimple_convert(&code, type, value);
  gimple_seq_add_seq_without_update(&early->code, code);
  return value;
}

static void put_test(const chain_splice *s, early_copies *early) {
  auto_vec<tree> arguments;
  tree types = TYPE_ARG_TYPES(TREE_TYPE(s->entry));
  for (unsigned i = 0; i < s->values.length(); i++, types = TREE_CHAIN(types))
    arguments.safe_push(argument_for(early, s->values[i], TREE_VALUE(types)));
  gcall *call = gimple_build_call_vec(s->entry, arguments);
  tree verdict = make_ssa_name(TREE_TYPE(TREE_TYPE(s->entry)));
  gimple_call_set_lhs(call, verdict);
  gimple_set_location(call, gimple_location(s->first));
  gimple_seq code = nullptr;
  gimple_seq_add_stmt_without_update(&code, call);
  if (s->counters)
    trace_count(&code, s->counters, verdict);
  gimple_seq_add_stmt_without_update(
      &code,
      gimple_build_cond(NE_EXPR, verdict, build_zero_cst(TREE_TYPE(verdict)), nullptr, nullptr));
  gimple_seq_add_seq_without_update(&early->code, code);
}

struct pending_join {
  tree original;
  tree copy;
  edge plain;
  edge fused;
};

/* Later statements get a name's original or its copy, whichever was computed last. */
static void join_copy(const pending_join &join) {
  auto [original, copy, plain, fused] = join;
  auto_vec<gimple *> users;
  bool is_needed = false;
  imm_use_iterator uses;
  use_operand_p use;
  FOR_EACH_IMM_USE_FAST(use, uses, original) {
    if (gimple_bb(USE_STMT(use)) != plain->src && !users.contains(USE_STMT(use))) {
      users.safe_push(USE_STMT(use));
      is_needed |= !is_gimple_debug(USE_STMT(use));
    }
  }
  tree joined = is_needed ? copy_ssa_name(original) : copy;
  if (is_needed) {
    gphi *phi = create_phi_node(joined, plain->dest);
    add_phi_arg(phi, original, plain, UNKNOWN_LOCATION);
    add_phi_arg(phi, copy, fused, UNKNOWN_LOCATION);
  }
  for (gimple *user : users) {
    ssa_op_iter operands;
    FOR_EACH_PHI_OR_STMT_USE(use, user, operands, SSA_OP_USE) {
      if (USE_FROM_PTR(use) == original)
        SET_USE(use, joined);
    }
    update_stmt(user);
  }
}

static void splice_chain(const chain_splice *s, vec<pending_join> *joins) {
  early_copies early = {nullptr, {}, hash_map<tree, tree>()};
  copy_between(s, &early);
  put_test(s, &early);

  gimple_stmt_iterator before = gsi_for_stmt(s->first);
  gimple *test = gimple_seq_last_stmt(early.code);
  gsi_insert_seq_before(&before, early.code, GSI_SAME_STMT);
  edge declined = split_block(gimple_bb(test), test);
  edge plain = split_block(declined->dest, s->last);
  declined->flags = (declined->flags & ~EDGE_FALLTHRU) | EDGE_TRUE_VALUE;
  declined->probability = profile_probability::unlikely();
  declined->dest->count = declined->count();
  edge fused = make_edge(declined->src, plain->dest, EDGE_FALSE_VALUE);
  fused->probability = declined->probability.invert();
  for (tree original : early.originals)
    joins->safe_push({original, *early.copies.get(original), plain, fused});
}

void splice_chains(const vec<chain_splice *> &splices) {
  free_dominance_info(CDI_DOMINATORS);
  auto_vec<pending_join> joins;
  for (const chain_splice *s : splices)
    splice_chain(s, &joins);
  /* Only now is every use of a name in place. */
  for (const pending_join &join : joins)
    join_copy(join);
  mark_virtual_operands_for_renaming(cfun);
  update_ssa(TODO_update_ssa);
  free_numbers_of_iterations_estimates(cfun);
  free_dominance_info(CDI_DOMINATORS);
  cgraph_edge::rebuild_edges();
}
