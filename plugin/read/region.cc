/* A region as a function of its own: what it takes from the code round it, and leaves there. */

#include "plugin/gcc.h"

#include "plugin/read/reader.h"

void region_note(reader *shared, tree declaration, ir_expr *e) {
  if (shared->region && declaration && e && DECL_P(declaration) && DECL_NAME(declaration))
    list_push(shared->memory, shared->region->declarations, read_binding{declaration, e->var});
}

static ir_expr *add_parameter(reader *shared, const char *name, ir_type type, tree stands_for) {
  ir_var *parameter = ir_add_parameter(shared->ir, shared->region->code, name, type);
  list_push(shared->memory, shared->region->parameters, read_binding{stands_for, parameter});
  return ir_use(shared->ir, parameter);
}

/* ---- Inputs */

static bool may_share_bytes(tree object) {
  if (!VAR_P(object) || !is_global_var(object))
    return !DECL_P(object) || TREE_CODE(object) == FUNCTION_DECL;
  varpool_node *node = varpool_node::get(object);
  bool renamed = DECL_ASSEMBLER_NAME_SET_P(object) &&
                 IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(object))[0] == '*';
  return DECL_WEAK(object) || renamed || (node && (node->alias || node->has_aliases_p()));
}

ir_expr *region_object(reader *shared, tree object) {
  if (ir_expr *known = (ir_expr *)table_get(&shared->objects, object))
    return known;
  ir_expr *address = add_parameter(shared, name_of(shared->memory, object), ir_pointer(shared->ir),
                                   build_fold_addr_expr(object));
  if (!may_share_bytes(object)) {
    address->var->is_object = true;
    address->var->object_bytes = MAX(int_size_in_bytes(TREE_TYPE(object)), 0);
  }
  table_put(&shared->objects, object, address);
  region_note(shared, object, address);
  return address;
}

static bool is_small_integer(tree t) {
  tree type = TREE_TYPE(t);
  return INTEGRAL_TYPE_P(type) && type_has_mode_precision_p(type) && TYPE_PRECISION(type) <= 64;
}

/* As in `for (int i = k + 1; ...)`, where k counts a loop round the region. */
static bool follows_outer_counter(gassign *definition) {
  tree source = gimple_assign_rhs1(definition);
  return gimple_assign_rhs_code(definition) == PLUS_EXPR && TREE_CODE(source) == SSA_NAME &&
         is_a<gphi *>(SSA_NAME_DEF_STMT(source));
}

/* GCC computes some subscripts' parts before the region, such as the bytes in a row of a
   variable-length array. Doing that again inside keeps their tie to the user's own variables. */
static bool is_worth_recomputing(const reader *shared, tree name) {
  gassign *definition = dyn_cast<gassign *>(SSA_NAME_DEF_STMT(name));
  if (!definition || (user_variable(name) && !follows_outer_counter(definition)) ||
      !is_small_integer(name) || bitmap_bit_p(shared->replaced, gimple_bb(definition)->index))
    return false;
  tree_code code = gimple_assign_rhs_code(definition);
  tree source = gimple_assign_rhs1(definition);
  if (TREE_CODE(source) != SSA_NAME || !is_small_integer(source) ||
      SSA_NAME_OCCURS_IN_ABNORMAL_PHI(source))
    return false;
  bool widens = CONVERT_EXPR_CODE_P(code) &&
                TYPE_PRECISION(TREE_TYPE(name)) >= TYPE_PRECISION(TREE_TYPE(source));
  bool is_affine = (code == PLUS_EXPR || code == MULT_EXPR) &&
                   TREE_CODE(gimple_assign_rhs2(definition)) == INTEGER_CST;
  tree factor = code == MULT_EXPR ? gimple_assign_rhs2(definition) : NULL_TREE;
  bool is_product = shared->hooks.opens_products && factor && TREE_CODE(factor) == SSA_NAME &&
                    !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(factor);
  return widens || is_affine || is_product;
}

static value recompute(frame *f, tree name) {
  ir_builder here = f->at;
  f->at = f->shared->prologue;
  value computed = operation_value(f, as_a<gassign *>(SSA_NAME_DEF_STMT(name)));
  computed = hold(f, name_of(f->shared->memory, name), computed);
  f->at = here;
  return computed;
}

static ir_expr *input_part(frame *f, tree name, tree part) {
  reader *shared = f->shared;
  const char *label = name_of(shared->memory, name);
  ir_expr *parameter = add_parameter(shared, label, read_memory_type(f->ir, TREE_TYPE(part)), part);
  if (POINTER_TYPE_P(TREE_TYPE(name)))
    region_note(shared, user_variable(name), parameter);
  return ir_convert(f->ir, read_type(f->ir, TREE_TYPE(part)), parameter);
}

value region_input(frame *f, tree name) {
  if (is_errno_address(SSA_NAME_DEF_STMT(name)))
    refuse_errno(f);
  if (is_worth_recomputing(f->shared, name))
    return recompute(f, name);
  tree type = TREE_TYPE(name);
  if (!is_pair(type))
    return {input_part(f, name, name), nullptr};
  return {input_part(f, name, build1(REALPART_EXPR, TREE_TYPE(type), name)),
          input_part(f, name, build1(IMAGPART_EXPR, TREE_TYPE(type), name))};
}

/* ---- Outputs */

bool merges_exits(const flow_graph *graph, gphi *phi) {
  tree common = NULL_TREE;
  for (unsigned i = 0; i < gimple_phi_num_args(phi); i++) {
    if (!graph_holds(graph, gimple_phi_arg_edge(phi, i)->src))
      continue;
    if (common && common != gimple_phi_arg_def(phi, i))
      return true;
    common = gimple_phi_arg_def(phi, i);
  }
  return false;
}

static bool is_used_outside(const flow_graph *graph, tree name) {
  imm_use_iterator uses;
  use_operand_p use;
  FOR_EACH_IMM_USE_FAST(use, uses, name) {
    gimple *user = USE_STMT(use);
    bool is_merged = gimple_bb(user) == graph->end && is_a<gphi *>(user) &&
                     graph_holds(graph, EDGE_PRED(graph->end, PHI_ARG_INDEX_FROM_USE(use))->src) &&
                     merges_exits(graph, as_a<gphi *>(user));
    if (!is_gimple_debug(user) && !is_merged && !graph_holds(graph, gimple_bb(user)))
      return true;
  }
  return false;
}

static void add_output(frame *f, tree name) {
  value last = variables_of(f, name);
  tree type = is_pair(TREE_TYPE(name)) ? TREE_TYPE(TREE_TYPE(name)) : TREE_TYPE(name);
  for (ir_expr *part : {last.real, last.imaginary}) {
    if (!part)
      continue;
    ir_expr *output =
        add_parameter(f->shared, part->var->name, read_memory_type(f->ir, type), name);
    output->var->by_reference = true;
    assign(f, {output, nullptr}, {part, nullptr});
    region_note(f->shared, user_variable(name), output);
  }
}

static void add_outputs_of(frame *f, basic_block block) {
  bool is_after = block == f->graph.end;
  for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at)) {
    tree name = gimple_phi_result(at.phi());
    if (!virtual_operand_p(name) &&
        (is_after ? merges_exits(&f->graph, at.phi()) : is_used_outside(&f->graph, name)))
      add_output(f, name);
  }
  if (is_after)
    return;
  for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
    tree name = gimple_get_lhs(gsi_stmt(at));
    if (name && TREE_CODE(name) == SSA_NAME && is_used_outside(&f->graph, name))
      add_output(f, name);
  }
}

/* ---- The whole */

static void read_between(frame *f, edge entry, basic_block join) {
  f->graph = graph_build(f->shared->memory, entry->dest, join);
  if (f->graph.fault != GRAPH_SOUND) {
    refuse_graph(f);
    return;
  }
  place_locals(f, /*whole_function=*/false);
  read_edge_copies(f, entry);
  read_graph(f);
  list_each (node, f->graph.nodes) {
    if (!refused(f))
      add_outputs_of(f, (*node)->block);
    if ((*node)->block != join)
      list_push(f->shared->memory, f->shared->region->blocks, (*node)->block);
  }
}

region_reading read_region(ir_context *ir, const region_place *place, const read_hooks *hooks) {
  region_reading reading = {};
  reading.code = ir_new_function(ir, place->name, ir_void(), place->where);
  reader shared = {};
  shared.ir = ir;
  shared.memory = ir_arena(ir);
  shared.hooks = hooks ? *hooks : read_hooks{};
  shared.region = &reading;
  shared.replaced = place->replaced;
  shared.prologue = ir_build_function(ir, reading.code);
  shared.objects = table_create(shared.memory);

  ir_block body = {};
  ir_builder at = {ir, &body, place->where};
  frame f = frame_create(&shared, cfun, nullptr, &at);
  read_between(&f, place->entry, place->join);
  list_each (statement, body)
    ir_append(&shared.prologue, *statement);
  reading.refusal = shared.refusal;
  if (refused(&f))
    reading.code = nullptr;
  return reading;
}
