/* Declares and defines new functions, and hands them to GCC's call graph. */

#include "plugin/emit/emitter.h"

ir_context *emit_new_context() {
  return ir_context_create(POINTER_SIZE);
}

static location_t location_of(const ir_function *function, tree parent) {
  if (function->location)
    return LOCATION_LOCUS((location_t)function->location);
  return parent ? DECL_SOURCE_LOCATION(parent) : BUILTINS_LOCATION;
}

/* NAME.sclk.N, numbered in order of creation. No name of the user's can look like that. */
static tree unique_name(ir_context *ir, const char *name) {
  char *plain = arena_format(ir_arena(ir), "%s%s", ISIDST(name[0]) ? "" : "_", name);
  for (char *letter = plain; *letter; letter++)
    if (!ISIDNUM(*letter) && *letter != '.')
      *letter = '_';
  return clone_function_name_numbered(plain, "sclk");
}

static tree declare(ir_context *ir, const ir_function *function, tree parent) {
  auto_vec<tree> parameters;
  list_each (parameter, function->parameters)
    parameters.safe_push((*parameter)->by_reference ? ptr_type_node
                                                    : emit_type((*parameter)->type));
  tree type = build_function_type_array(emit_type(function->result), (int)parameters.length(),
                                        parameters.address());
  tree name = unique_name(ir, function->name);
  tree decl = build_decl(location_of(function, parent), FUNCTION_DECL, name, type);
  SET_DECL_ASSEMBLER_NAME(decl, name);
  DECL_ARTIFICIAL(decl) = 1;
  DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(decl) = 1;
  return decl;
}

static void declare_parameters(const ir_function *function, tree decl) {
  location_t location = DECL_SOURCE_LOCATION(decl);
  tree result = build_decl(location, RESULT_DECL, NULL_TREE, TREE_TYPE(TREE_TYPE(decl)));
  DECL_ARTIFICIAL(result) = 1;
  DECL_IGNORED_P(result) = 1;
  DECL_CONTEXT(result) = decl;
  DECL_RESULT(decl) = result;

  tree *link = &DECL_ARGUMENTS(decl);
  tree types = TYPE_ARG_TYPES(TREE_TYPE(decl));
  list_each (var, function->parameters) {
    tree type = TREE_VALUE(types);
    tree parameter = build_decl(location, PARM_DECL, get_identifier((*var)->name), type);
    DECL_ARG_TYPE(parameter) = type;
    DECL_ARTIFICIAL(parameter) = 1;
    DECL_CONTEXT(parameter) = decl;
    TREE_USED(parameter) = 1;
    TREE_NO_WARNING(parameter) = 1;
    *link = parameter;
    link = &DECL_CHAIN(parameter);
    types = TREE_CHAIN(types);
  }
}

/* Directly, or by way of a variable. */
static table find_shared_vectors(ir_context *ir, arena *memory, const ir_function *function) {
  table used = table_create(memory);
  table shared = table_create(memory);
  ir_expr_list parts = ir_block_parts(ir, &function->body);
  list_each (part, parts)
    for (int i = 0; i < (*part)->operand_count; i++) {
      ir_expr *operand = (*part)->operands[i];
      if (operand->type.lanes > 1)
        table_put(table_get(&used, operand) ? &shared : &used, operand, operand);
    }
  ir_block all = ir_all_stmts(ir, &function->body);
  list_each (each, all)
    if ((*each)->kind == IR_ASSIGN && table_get(&shared, ir_use(ir, (*each)->var)))
      table_put(&shared, (*each)->value, (*each)->value);
  return shared;
}

static gimple_seq translate(ir_context *ir, const ir_function *function, tree decl) {
  emitter out = {};
  out.ir = ir;
  out.memory = arena_create();
  out.function = function;
  out.location = DECL_SOURCE_LOCATION(decl);
  out.variables = table_create(out.memory);
  out.references = table_create(out.memory);
  out.externals = table_create(out.memory);
  out.shared_vectors = find_shared_vectors(ir, out.memory, function);
  out.values = table_create(out.memory);

  /* The context gathers the locals, and makes them those of the outermost block. */
  push_gimplify_context(true);
  put_function_body(&out);
  gbind *bind = gimple_build_bind(NULL_TREE, out.body, DECL_INITIAL(decl));
  pop_gimplify_context(bind);
  arena_destroy(out.memory);
  return gimple_seq_alloc_with_stmt(bind);
}

static void hand_over(tree decl) {
  if (symtab->state == PARSING) {
    cgraph_node::finalize_function(decl, true);
    return;
  }
  /* Inlining refers to a description of the function that GCC only writes when parsing ends. */
  DECL_IGNORED_P(decl) = !DECL_UNINLINABLE(decl);
  cgraph_node::add_new_function(decl, false);
  /* Its callers are known before GCC next looks for unreachable functions. */
  cgraph_node *node = cgraph_node::get(decl);
  node->force_output = false;
  node->externally_visible = TREE_PUBLIC(decl);
}

static void define(ir_context *ir, const ir_function *function, tree parent) {
  tree decl = (tree)function->host;
  TREE_STATIC(decl) = 1;
  TREE_USED(decl) = 1;
  TREE_NOTHROW(decl) = 1;
  TREE_NO_WARNING(decl) = 1;
  DECL_EXTERNAL(decl) = 0;
  DECL_INITIAL(decl) = make_node(BLOCK);
  BLOCK_SUPERCONTEXT(DECL_INITIAL(decl)) = decl;
  declare_parameters(function, decl);
  set_function_options(ir, function, decl, parent);

  /* From here on the function's own target decides which types and instructions exist. */
  tree outer = current_function_decl;
  current_function_decl = cfun ? cfun->decl : NULL_TREE;
  push_struct_function(decl);
  current_function_decl = decl;
  struct function *state = DECL_STRUCT_FUNCTION(decl);
  state->function_start_locus = DECL_SOURCE_LOCATION(decl);
  state->function_end_locus = DECL_SOURCE_LOCATION(decl);
  /* Without markers for statements, a breakpoint can go wherever the line changes. */
  state->debug_nonbind_markers = false;
  state->last_clique = ALIAS_CLIQUE;
  state->curr_properties = PROP_gimple_any;
  init_tree_ssa(state);
  gimple_set_body(decl, translate(ir, function, decl));
  pop_cfun();
  current_function_decl = outer;
  hand_over(decl);
}

/* These are only made within the pass, when GCC collects no garbage. */
static tree declare_common(ir_context *ir, const ir_function *function) {
  static hash_map<tree, tree> *by_name = new hash_map<tree, tree>;
  tree &decl = by_name->get_or_insert(get_identifier(function->name));
  if (!decl)
    decl = declare(ir, function, NULL_TREE);
  return decl;
}

tree emit_function(ir_context *ir, ir_function *function, tree parent) {
  ir_function_list reached = ir_reachable_functions(ir, function);
  list_each (each, reached)
    if (!(*each)->host)
      (*each)->host = (*each)->is_common ? declare_common(ir, *each) : declare(ir, *each, parent);
  list_each (each, reached)
    if (!DECL_INITIAL((tree)(*each)->host))
      define(ir, *each, (*each)->is_common ? NULL_TREE : parent);
  return (tree)function->host;
}
