/* Finds the runs of stream calls that may fuse, and answers what fusing them needs to know. */

#include "plugin/gcc.h"

#include "plugin/streams/kernel.h"
#include "plugin/streams/operand.h"
#include "plugin/streams/runs.h"
#include "plugin/streams/storage.h"

const stream_call *call_of_statement(const gimple *statement) {
  return is_gimple_call(statement) ? call_of_site(gimple_call_fndecl(statement)) : nullptr;
}

tree canonical_value(tree value) {
  if (TREE_CODE(value) != ADDR_EXPR)
    return value;
  poly_int64 offset;
  tree base = get_addr_base_and_unit_offset(TREE_OPERAND(value, 0), &offset);
  return base && DECL_P(base) && known_eq(offset, 0) ? build_fold_addr_expr(base) : value;
}

tree variable_at(tree value) {
  tree base = TREE_CODE(value) == ADDR_EXPR ? get_base_address(TREE_OPERAND(value, 0)) : NULL_TREE;
  return base && DECL_P(base) ? base : NULL_TREE;
}

bool may_point_into_one_object(tree a, tree b) {
  if (variable_at(a) && variable_at(b))
    return compare_base_decls(variable_at(a), variable_at(b)) != 0;
  return ptr_derefs_may_alias_p(a, b);
}

bool passes_address(const gimple *call, tree variable) {
  for (unsigned i = 0; i < gimple_call_num_args(call); i++)
    if (variable_at(gimple_call_arg(call, i)) == variable)
      return true;
  return false;
}

/* ---- What may lie between calls */

static bool may_point_into(tree pointer, tree reference) {
  tree base = get_base_address(reference);
  if (DECL_P(base))
    return may_be_aliased(base) && may_point_into_one_object(pointer, build_fold_addr_expr(base));
  return TREE_CODE(base) != MEM_REF || may_point_into_one_object(pointer, TREE_OPERAND(base, 0));
}

static bool may_write(const gcall *statement, tree reference) {
  const stream_call *call = call_of_statement(statement);
  for (int i = 0; i < call->operands.count; i++) {
    const stream_operand *o = &call->operands.items[i];
    stream_role role = stream_operand_role(call, i);
    bool writes =
        stream_role_writes(role) || stream_role_reduces(role) || call->kind == STREAM_GATHER;
    if (!writes)
      continue;
    tree type = o->is_connector ? ptr_type_node : (tree)o->host_type;
    if (alias_sets_conflict_p(get_alias_set(type), get_alias_set(reference)) &&
        may_point_into(gimple_call_arg(statement, o->base), reference))
      return true;
  }
  return false;
}

static bool run_may_write(const call_run *run, tree reference) {
  for (gcall *call : run->calls)
    if (may_write(call, reference))
      return true;
  return false;
}

static bool reaches_deeply(const stream_call *call) {
  for (int i = 0; call->kind == STREAM_KERNEL && i < call->kernel->parameter_count; i++) {
    tree type = kernel_of_call(call)->parameters[i].type;
    if (contains_pointer(POINTER_TYPE_P(type) ? TREE_TYPE(type) : type))
      return true;
  }
  return false;
}

static bool run_may_touch(const call_run *run, tree variable) {
  for (gcall *call : run->calls) {
    if (!is_connector(variable) && reaches_deeply(call_of_statement(call)))
      return true;
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
      tree value = gimple_call_arg(call, i);
      if (POINTER_TYPE_P(TREE_TYPE(value)) ? may_point_into(value, variable)
                                           : get_base_address(value) == variable)
        return true;
    }
  }
  return false;
}

static bool is_operand_later(gimple *statement, tree variable) {
  for (gimple_stmt_iterator at = gsi_for_stmt(statement); !gsi_end_p(at); gsi_next(&at))
    if (call_of_statement(gsi_stmt(at)) && passes_address(gsi_stmt(at), variable))
      return true;
  return false;
}

/* The local that STATEMENT gives a constant value, or brings to life for a sanitizer; or null. */
static tree initialised_variable(gimple *statement) {
  tree variable = NULL_TREE;
  if (gimple_call_internal_p(statement, IFN_ASAN_MARK)) {
    if (!integer_zerop(gimple_call_arg(statement, 0))) /* 0 ends its life */
      variable = variable_at(gimple_call_arg(statement, 1));
  } else if (gimple_assign_single_p(statement) && gimple_store_p(statement) &&
             !gimple_clobber_p(statement) && !gimple_has_volatile_ops(statement) &&
             TREE_CONSTANT(gimple_assign_rhs1(statement))) {
    poly_int64 offset;
    variable = get_addr_base_and_unit_offset(gimple_assign_lhs(statement), &offset);
  }
  return variable && auto_var_p(variable) ? variable : NULL_TREE;
}

struct run_finder {
  vec<call_run *> *runs;
  call_run *run;                   /* that the next call may join, or null */
  auto_vec<gimple *> initialisers; /* since its last call; they move if another joins */
  auto_vec<tree> loaded;           /* the variables that are read between its calls */
};

static void end_run(run_finder *f, const char *why) {
  if (f->run)
    f->run->end = why;
  f->run = nullptr;
  f->initialisers.truncate(0);
  f->loaded.truncate(0);
}

static bool may_lie_between(run_finder *f, gimple *statement) {
  if (tree variable = initialised_variable(statement)) {
    f->initialisers.safe_push(statement);
    return is_operand_later(statement, variable) && !run_may_touch(f->run, variable) &&
           !f->loaded.contains(variable);
  }
  tree result = gimple_get_lhs(statement);
  if (!result || TREE_CODE(result) != SSA_NAME || SSA_NAME_OCCURS_IN_ABNORMAL_PHI(result) ||
      gimple_has_side_effects(statement) || stmt_ends_bb_p(statement))
    return false;
  if (!gimple_vuse(statement))
    return true;
  if (!gimple_assign_load_p(statement))
    return false;
  f->loaded.safe_push(get_base_address(gimple_assign_rhs1(statement)));
  return !run_may_write(f->run, gimple_assign_rhs1(statement));
}

static void add_call(run_finder *f, gcall *call) {
  stream_sharing sharing = call_of_statement(call)->sharing;
  if (f->run &&
      (sharing == STREAM_REPLICATED || sharing != call_of_statement(f->run->calls[0])->sharing))
    end_run(f, "only one of two calls is shared out among the processes");
  for (unsigned i = 0; f->run && i < gimple_call_num_args(call); i++) {
    tree value = gimple_call_arg(call, i);
    if (is_gimple_reg_type(TREE_TYPE(value)))
      continue;
    f->loaded.safe_push(get_base_address(value));
    if (run_may_write(f->run, value))
      end_run(f, "the next call takes a struct that these may write");
  }
  if (!f->run) {
    f->run = new call_run;
    f->runs->safe_push(f->run);
  }
  for (gimple *statement : f->initialisers) {
    gimple_stmt_iterator from = gsi_for_stmt(statement), to = gsi_for_stmt(f->run->calls[0]);
    gsi_move_before(&from, &to);
  }
  f->initialisers.truncate(0);
  f->run->calls.safe_push(call);
}

void find_runs(basic_block block, vec<call_run *> *runs) {
  run_finder f = {runs, nullptr, {}, {}};
  for (gimple_stmt_iterator at = gsi_start_nondebug_bb(block); !gsi_end_p(at);
       gsi_next_nondebug(&at)) {
    gimple *statement = gsi_stmt(at);
    if (call_of_statement(statement) && !stmt_ends_bb_p(statement))
      add_call(&f, as_a<gcall *>(statement));
    else if (f.run && !is_gimple_assign(statement) && !is_gimple_call(statement))
      end_run(&f, "it is read after a branch, in a loop or by the caller");
    else if (f.run && !may_lie_between(&f, statement))
      end_run(&f,
              arena_format(streams_arena(), "it is read at or after another statement, on line %d",
                           LOCATION_LINE(gimple_location(statement))));
  }
  end_run(&f, "it is read after a branch, in a loop or by the caller");
}
