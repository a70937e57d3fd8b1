/* Turns `original` into `if (entry(inputs, &outputs) != 0) original else take the outputs`. */

#include "plugin/gcc.h"

#include "plugin/marks/splice.h"
#include "plugin/marks/trace.h"

static void append(basic_block block, location_t where, gimple_seq code) {
  for (gimple_stmt_iterator at = gsi_start(code); !gsi_end_p(at); gsi_next(&at))
    gimple_set_location(gsi_stmt(at), where);
  gimple_stmt_iterator end = gsi_last_bb(block);
  gsi_insert_seq_after(&end, code, GSI_CONTINUE_LINKING);
}

static tree put_value(gimple_seq *code, tree expression) {
  tree name = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(expression)));
  gimple_seq_add_stmt(code, gimple_build_assign(name, expression));
  return name;
}

/* ---- The call */

static tree input_argument(gimple_seq *code, tree value, tree type) {
  value = unshare_expr(value);
  if (TREE_CODE(value) == ADDR_EXPR) {
    mark_addressable(TREE_OPERAND(value, 0));
    recompute_tree_invariant_for_addr_expr(value);
  }
  if (!is_gimple_val(value))
    value = put_value(code, value);
  return gimple_convert(code, type, value);
}

/* A complex output is two parameters, which share one variable. */
static tree output_argument(const splice_plan *s, unsigned i, vec<tree> *outputs) {
  tree type = TYPE_MAIN_VARIANT(TREE_TYPE(s->values[i]));
  if (i > 0 && s->by_reference[i - 1] && s->values[i - 1] == s->values[i]) {
    outputs->safe_push(NULL_TREE);
    return build_fold_addr_expr(build1(IMAGPART_EXPR, TREE_TYPE(type), (*outputs)[i - 1]));
  }
  tree variable = create_tmp_var(type, "sclk_output");
  TREE_ADDRESSABLE(variable) = 1;
  TREE_NO_WARNING(variable) = 1;
  outputs->safe_push(variable);
  return build_fold_addr_expr(variable);
}

/* Returns the verdict. OUTPUTS gets an item for each parameter: its variable, or null. */
static tree put_call(gimple_seq *code, const splice_plan *s, vec<tree> *outputs) {
  auto_vec<tree> arguments;
  tree parameter = TYPE_ARG_TYPES(TREE_TYPE(s->function));
  for (unsigned i = 0; i < s->values.length(); i++, parameter = TREE_CHAIN(parameter)) {
    if (s->by_reference[i]) {
      arguments.safe_push(output_argument(s, i, outputs));
    } else {
      arguments.safe_push(input_argument(code, s->values[i], TREE_VALUE(parameter)));
      outputs->safe_push(NULL_TREE);
    }
  }
  gcall *call = gimple_build_call_vec(s->function, arguments);
  tree verdict = make_ssa_name(TREE_TYPE(TREE_TYPE(s->function)));
  gimple_call_set_lhs(call, verdict);
  call->no_warning = true; /* It passes values that the original may never read. */
  gimple_seq_add_stmt(code, call);
  return verdict;
}

/* ---- After the call */

/* Debug statements must not keep a value alive, so they lose those that only the original has. */
static void reset_debug_uses(const_bitmap inside, tree name) {
  imm_use_iterator uses;
  gimple *user;
  FOR_EACH_IMM_USE_STMT(user, uses, name)
  if (gimple_debug_bind_p(user) && !bitmap_bit_p(inside, gimple_bb(user)->index)) {
    gimple_debug_bind_reset_value(user);
    update_stmt(user);
  }
}

static void forget_inner_values(const splice_plan *s, const_bitmap inside) {
  auto_vec<tree> names;
  for (basic_block block : s->blocks) {
    for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
      names.safe_push(gimple_phi_result(at.phi()));
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      names.safe_push(gimple_get_lhs(gsi_stmt(at)));
  }
  for (tree name : names)
    if (name && TREE_CODE(name) == SSA_NAME && !s->values.contains(name))
      reset_debug_uses(inside, name);
}

static edge first_exit(const splice_plan *s, const_bitmap inside) {
  unsigned i = 0;
  while (!bitmap_bit_p(inside, EDGE_PRED(s->join, i)->src->index))
    i++;
  return EDGE_PRED(s->join, i);
}

/* Each output is a new definition of its name, or a new argument of its PHI. */
static void take_outputs(const splice_plan *s, const vec<tree> &outputs, edge done,
                         edge original_exit) {
  for (unsigned i = 0; i < outputs.length(); i++) {
    if (!outputs[i])
      continue;
    gimple_seq code = nullptr;
    tree loaded = put_value(&code, outputs[i]);
    gimple *definition = SSA_NAME_DEF_STMT(s->values[i]);
    if (gimple_bb(definition) == s->join) {
      append(done->src, s->where, code);
      add_phi_arg(as_a<gphi *>(definition), loaded, done, UNKNOWN_LOCATION);
    } else {
      gassign *copy = gimple_build_assign(make_ssa_name(TREE_TYPE(loaded)), loaded);
      tree placeholder = gimple_assign_lhs(copy);
      gimple_seq_add_stmt(&code, copy);
      append(done->src, s->where, code);
      create_new_def_for(s->values[i], copy, gimple_assign_lhs_ptr(copy));
      release_ssa_name(placeholder);
    }
  }
  for (gphi_iterator at = gsi_start_phis(s->join); !gsi_end_p(at); gsi_next(&at))
    if (!PHI_ARG_DEF_FROM_EDGE(at.phi(), done))
      add_phi_arg(at.phi(), unshare_expr(PHI_ARG_DEF_FROM_EDGE(at.phi(), original_exit)), done,
                  UNKNOWN_LOCATION);
}

static void splice_one(const splice_plan *s) {
  auto_bitmap inside;
  for (basic_block block : s->blocks)
    bitmap_set_bit(inside, block->index);
  forget_inner_values(s, inside);

  gimple_seq code = nullptr;
  auto_vec<tree> outputs;
  tree verdict = put_call(&code, s, &outputs);
  if (s->counters)
    trace_count(&code, s->counters, verdict);
  gimple_seq_add_stmt(&code, gimple_build_cond(NE_EXPR, verdict, build_zero_cst(TREE_TYPE(verdict)),
                                               NULL_TREE, NULL_TREE));
  basic_block test = split_edge(s->entry);
  append(test, s->where, code);

  /* The original serves small sizes, so GCC must not take it for cold. */
  edge declined = single_succ_edge(test);
  declined->flags = (declined->flags & ~EDGE_FALLTHRU) | EDGE_TRUE_VALUE;
  declined->probability = profile_probability::even();
  basic_block rebuilt = create_empty_bb(test);
  add_bb_to_loop(rebuilt, test->loop_father);
  edge accepted = make_edge(test, rebuilt, EDGE_FALSE_VALUE);
  accepted->probability = profile_probability::even();
  rebuilt->count = accepted->count();
  take_outputs(s, outputs, make_single_succ_edge(rebuilt, s->join, EDGE_FALLTHRU),
               first_exit(s, inside));
}

void splice_all(const vec<splice_plan *> &splices) {
  for (const splice_plan *s : splices)
    splice_one(s);
  mark_virtual_operands_for_renaming(cfun);
  update_ssa(TODO_update_ssa);
  free_numbers_of_iterations_estimates(cfun);
  free_dominance_info(CDI_DOMINATORS);
  cgraph_edge::rebuild_edges();
}
