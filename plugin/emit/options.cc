/* The options and attributes of a new function: its parent's, with its own vector unit, and
   without those of GCC's optimisations that would redo or undo ours. */

#include "plugin/emit/emitter.h"

static const int most_operations_at_leisure = 2000;

static void add_attribute(tree decl, const char *name, tree value) {
  DECL_ATTRIBUTES(decl) = tree_cons(get_identifier(name), value, DECL_ATTRIBUTES(decl));
}

static void inherit_attributes(tree decl, tree parent) {
  static const char *const inherited[] = {"target",
                                          "optimize",
                                          "no_stack_protector",
                                          "stack_protect",
                                          "no_profile_instrument_function",
                                          "no_split_stack",
                                          "no_sanitize_coverage"};
  for (const char *name : inherited)
    if (tree attribute = lookup_attribute(name, DECL_ATTRIBUTES(parent)))
      add_attribute(decl, name, TREE_VALUE(attribute));
  DECL_FUNCTION_SPECIFIC_TARGET(decl) = DECL_FUNCTION_SPECIFIC_TARGET(parent);
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(decl) = DECL_FUNCTION_SPECIFIC_OPTIMIZATION(parent);
}

/* Our code forms addresses that it does not use, which is no fault of the user's. */
static void limit_sanitizers(tree decl, tree parent) {
  unsigned long off = SANITIZE_UNDEFINED | SANITIZE_UNDEFINED_NONDEFAULT;
  if (tree own = parent ? lookup_attribute("no_sanitize", DECL_ATTRIBUTES(parent)) : NULL_TREE)
    off |= tree_to_uhwi(TREE_VALUE(own));
  if (flag_sanitize & off)
    add_attribute(decl, "no_sanitize", build_int_cstu(unsigned_type_node, off));
}

static void add_vector_unit(tree decl, const char *units) {
  tree text = build_string((int)strlen(units) + 1, units);
  TREE_TYPE(text) = build_array_type_nelts(char_type_node, strlen(units) + 1);
  tree arguments = build_tree_list(NULL_TREE, text);
  bool valid = targetm.target_option.valid_attribute_p(decl, NULL_TREE, arguments, 0);
  gcc_assert(valid);
  add_attribute(decl, "target", arguments);
}

static void leave_loops_alone(gcc_options *options) {
  options->x_flag_tree_loop_vectorize = 0;
  options->x_flag_tree_slp_vectorize = 0;
  options->x_flag_tree_loop_if_convert = 0;
  options->x_flag_tree_loop_distribution = 0;
  options->x_flag_tree_loop_distribute_patterns = 0;
  options->x_flag_unroll_loops = 0;
  options->x_flag_unroll_all_loops = 0;
  options->x_flag_unroll_jam = 0;
  options->x_flag_peel_loops = 0;
  options->x_flag_cunroll_grow_size = 0;
  options->x_flag_split_loops = 0;
  options->x_flag_split_paths = 0;
  options->x_flag_unswitch_loops = 0;
  options->x_flag_loop_interchange = 0;
  options->x_flag_predictive_commoning = 0;
  options->x_flag_version_loops_for_strides = 0;
  options->x_flag_loop_nest_optimize = 0;
  options->x_flag_graphite_identity = 0;
  options->x_flag_tree_parallelize_loops = 1;
  /* These take GCC a sixth of its time, and find nothing in our loops. */
  options->x_flag_thread_jumps = 0;
  options->x_flag_tree_bit_ccp = 0;
  /* Each copy for a vector unit must group its sums as the others do. */
  options->x_flag_associative_math = 0;
  /* Vectors of integers are divided as doubles, which must be exact. */
  options->x_flag_reciprocal_math = 0;
  options->x_flag_trapv = 0;
  /* GCC may rewrite an address as null plus an index, and later take that for a null access. */
  options->x_flag_delete_null_pointer_checks = 0;
  /* Some tunings break up chains of fused multiply-adds, which a register tile interleaves. */
  options->x_param_avoid_fma_max_bits = 0;
}

/* Without trapping math, GCC takes `(double)(int)x` for `trunc(x)`, which keeps a zero's sign. */
static bool converts_both_ways(ir_context *ir, const ir_function *function) {
  bool to_integer = false, to_float = false;
  ir_expr_list parts = ir_block_parts(ir, &function->body);
  list_each (each, parts) {
    const ir_expr *e = *each;
    if (e->op != IR_CONVERT)
      continue;
    to_integer |= ir_is_integer(e->type) && e->operands[0]->type.kind == IR_FLOAT;
    to_float |= e->type.kind == IR_FLOAT && ir_is_integer(e->operands[0]->type);
  }
  return to_integer && to_float;
}

static void suit_vectors(ir_context *ir, const ir_function *function, gcc_options *options) {
  /* Lanes compute what is not used anyway, and GCC has no vector rounding otherwise. */
  if (!converts_both_ways(ir, function))
    options->x_flag_trapping_math = 0;
  /* Without these it leaves the upper halves of registers dirty, which slows the caller's code. */
  options->x_flag_expensive_optimizations = 1;
  options->x_optimize_size = 0;
}

static void read_options(tree decl, gcc_options *options, gcc_options *given) {
  tree own = DECL_FUNCTION_SPECIFIC_OPTIMIZATION(decl);
  *options = global_options;
  *given = global_options_set;
  cl_optimization_restore(options, given, TREE_OPTIMIZATION(own ? own : optimization_default_node));
}

void emit_hurry(tree decl) {
  gcc_options options, given;
  read_options(decl, &options, &given);
  options.x_flag_tree_pre = 0;
  options.x_flag_code_hoisting = 0;
  options.x_flag_tree_vrp = 0;
  options.x_flag_tree_dom = 0;
  options.x_flag_thread_jumps = 0;
  options.x_flag_tree_reassoc = 0;
  options.x_flag_tree_slp_vectorize = 0;
  options.x_flag_tree_builtin_call_dce = 0;
  options.x_flag_gcse = 0;
  options.x_flag_gcse_after_reload = 0;
  options.x_flag_rerun_cse_after_loop = 0;
  options.x_flag_cse_follow_jumps = 0;
  options.x_flag_forward_propagate = 0;
  options.x_flag_dse = 0;
  options.x_flag_crossjumping = 0;
  options.x_flag_move_loop_invariants = 0;
  options.x_flag_schedule_insns = 0;
  options.x_flag_schedule_insns_after_reload = 0;
  options.x_flag_lra_remat = 0;
  options.x_flag_ira_region = IRA_REGION_ONE;
  options.x_flag_var_tracking_assignments = 0;
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(decl) = build_optimization_node(&options, &given);
}

/* A short loop that straddles two lines of code can take half as long again, and the guard in
   front of it would decide that by chance. */
void emit_align_loops(tree decl) {
  gcc_options options, given;
  read_options(decl, &options, &given);
  if (!loop_alignment() || !options.x_flag_align_loops || given.x_str_align_loops)
    return;
  options.x_str_align_loops = given.x_str_align_loops = loop_alignment();
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(decl) = build_optimization_node(&options, &given);
}

static void set_optimisations(ir_context *ir, const ir_function *function, tree decl, tree parent,
                              bool vectors) {
  gcc_options options, given;
  read_options(decl, &options, &given);
  leave_loops_alone(&options);
  /* Or some targets would set it again by their own rules. Unrolling must not count as given: on
     x86, GCC 13 and 14 would then unroll every later loop of the file. */
  given.x_flag_cunroll_grow_size = 1;
  if (vectors)
    suit_vectors(ir, function, &options);
  if (function->keeps_order)
    options.x_flag_tree_ter = 0;
  if (vectors && function->interleaves)
    options.x_flag_schedule_insns = options.x_flag_sched_pressure = 1;
  if (isa_attribute(function->isa) && !has_fused_multiply_add(parent))
    options.x_flag_fp_contract_mode = FP_CONTRACT_OFF;
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(decl) = build_optimization_node(&options, &given);
}

static bool has_loops(ir_context *ir, const ir_block *block) {
  ir_block all = ir_all_stmts(ir, block);
  list_each (statement, all)
    if ((*statement)->kind == IR_FOR || (*statement)->kind == IR_LOOP)
      return true;
  return false;
}

/* Many small loops take GCC no longer than their sum, and still gain from all that it does. */
static bool has_huge_loop(ir_context *ir, const ir_function *function) {
  ir_block all = ir_all_stmts(ir, &function->body);
  list_each (loop, all) {
    if ((*loop)->kind != IR_FOR || has_loops(ir, &(*loop)->body))
      continue;
    int operations = 0;
    ir_expr_list parts = ir_block_parts(ir, &(*loop)->body);
    list_each (part, parts)
      operations += (*part)->operand_count > 0 && (*part)->type.kind != IR_POINTER &&
                    !ir_same_type((*part)->type, ir_index());
    if (operations > most_operations_at_leisure)
      return true;
  }
  return false;
}

void set_function_options(ir_context *ir, const ir_function *function, tree decl, tree parent) {
  if (parent)
    inherit_attributes(decl, parent);
  limit_sanitizers(decl, parent);
  const char *units = isa_attribute(function->isa);
  if (units)
    add_vector_unit(decl, units);
  /* Straight scalar code keeps its parent's options, so that it can be inlined there. */
  bool vectors = ir_has_vectors(ir, &function->body);
  if (units || vectors || function->is_never_inlined || has_loops(ir, &function->body)) {
    set_optimisations(ir, function, decl, parent, vectors);
    if (has_huge_loop(ir, function))
      emit_hurry(decl);
    DECL_UNINLINABLE(decl) = 1;
    for (const char *name : {"noinline", "noclone", "no_icf", "noipa"})
      add_attribute(decl, name, NULL_TREE);
  }
}
