/* Turns the body of a kernel into its element function. That takes each stream by a pointer to its
   element or window, then the position, and then the flags of those parameters that have them. */

#include "plugin/gcc.h"

#include "plugin/emit/emit.h"
#include "plugin/streams/kernel.h"
#include "plugin/streams/streams.h"

/* More pushes than this in a kernel's text are appended one by one. */
static const int most_bounded_pushes = 16;

static const int most_operations_at_leisure = 1500;

struct element_draft {
  kernel *k;
  tree body;
  tree prologue;
  tree epilogue;
  tree position;
  auto_vec<tree> slots;  /* for each of the kernel's parameters, the element function's */
  auto_vec<tree> values; /* and the element that the body sees */
  auto_vec<int> pushes_made;
};

static int parameter_in(tree pending) {
  return (int)tree_to_shwi(CALL_EXPR_ARG(pending, 0));
}

int64_t slot_elements(const kernel *k, int i) {
  const stream_parameter *p = &k->shape.parameters[i];
  int64_t count = p->role == STREAM_MOUT ? p->pushes : 1;
  for (int d = 0; d < p->neighbour_rank; d++)
    count *= p->window_hi[d] - p->window_lo[d] + 1;
  return count;
}

static bool repeats(tree part) {
  tree_code code = TREE_CODE(part);
  return code == FOR_STMT || code == WHILE_STMT || code == DO_STMT;
}

static int count_pushes(tree body, int i) {
  int count = 0;
  each_part(&body, [&](tree *part, int *) {
    count += is_call_of(*part, "sclk_push") && parameter_in(*part) == i;
  });
  return count;
}

/* Without a loop or a label, each push in the text runs at most once, and in the text's order. */
static int bound_on_pushes(tree body, int i) {
  bool bounded = true;
  each_part(&body, [&](tree *part, int *) {
    if (TREE_CODE(*part) == LABEL_EXPR || (repeats(*part) && count_pushes(*part, i) > 0))
      bounded = false;
  });
  int count = count_pushes(body, i);
  return bounded && count <= most_bounded_pushes ? count : 0;
}

static tree restricted_pointer(tree type) {
  return build_qualified_type(build_pointer_type(type), TYPE_QUAL_RESTRICT);
}

static tree flag_at(tree flags, int number) {
  return item_at(unsigned_char_type_node, flags, size_int(number));
}

/* The address of the neighbour at OFFSETS, or of the element itself if they are null. */
static tree window_element(const element_draft *e, int i, tree *offsets) {
  const stream_parameter *p = &e->k->shape.parameters[i];
  tree place = index_constant(0);
  for (int d = 0; d < p->neighbour_rank; d++) {
    tree width = index_constant(p->window_hi[d] - p->window_lo[d] + 1);
    tree within =
        fold_build2(MINUS_EXPR, ptrdiff_type_node, offsets ? offsets[d] : index_constant(0),
                    index_constant(p->window_lo[d]));
    place = fold_build2(PLUS_EXPR, ptrdiff_type_node,
                        fold_build2(MULT_EXPR, ptrdiff_type_node, place, width), within);
  }
  return TREE_OPERAND(item_at(e->k->parameters[i].type, e->slots[i], place), 0);
}

static void fill_items(element_draft *e, tree element, tree *statements, tree (*item)(tree, tree),
                       tree data) {
  tree item_type = strip_array_types(TREE_TYPE(element));
  if (item_type == TREE_TYPE(element)) {
    append_to_statement_list(assignment(element, item(element, data)), statements);
    return;
  }
  tree counter = front_local(e->k->element, "item", sizetype);
  tree target = item_at(item_type, address_of(element), counter);
  tree count = size_int(int_size_in_bytes(TREE_TYPE(element)) / int_size_in_bytes(item_type));
  append_to_statement_list(
      counted_loop(counter, count, assignment(target, item(unshare_expr(target), data))),
      statements);
}

static void start_with(element_draft *e, tree element, tree value) {
  fill_items(
      e, element, &e->prologue, [](tree, tree given) { return given; }, value);
}

/* Returns the variable that takes the place of parameter I in the body. */
static tree stand_in(element_draft *e, int i) {
  const kernel_parameter *p = &e->k->parameters[i];
  tree variable = front_local(e->k->element, name_of(p->decl), TREE_TYPE(p->decl));
  DECL_SOURCE_LOCATION(variable) = DECL_SOURCE_LOCATION(p->decl);
  DECL_ARTIFICIAL(variable) = DECL_IGNORED_P(variable) = 0;
  set_note(variable, "sclk role", index_constant(e->k->shape.parameters[i].role));
  if (TREE_CODE(p->type) == ARRAY_TYPE) {
    DECL_INITIAL(variable) = fold_convert(TREE_TYPE(variable), address_of(e->values[i]));
    append_to_statement_list_force(build1(DECL_EXPR, void_type_node, variable), &e->prologue);
  } else {
    SET_DECL_VALUE_EXPR(variable, e->values[i]);
    DECL_HAS_VALUE_EXPR_P(variable) = 1;
    TREE_ADDRESSABLE(variable) = TREE_ADDRESSABLE(p->decl);
  }
  return variable;
}

static tree new_flags(const kernel_parameter *p) {
  return front_parameter(DECL_SOURCE_LOCATION(p->decl), "sclk_flags",
                         restricted_pointer(unsigned_char_type_node));
}

/* Sets FLAG wherever the body may assign VARIABLE. */
static void flag_assignments(tree *body, tree variable, tree flag) {
  hash_set<tree> done;
  each_use(body, [&](tree *part, int *) {
    tree_code code = TREE_CODE(*part);
    bool may_assign = code == MODIFY_EXPR || code == ADDR_EXPR ||
                      (code >= PREDECREMENT_EXPR && code <= POSTINCREMENT_EXPR);
    if (may_assign && base_of(TREE_OPERAND(*part, 0)) == variable && !done.add(*part))
      *part = build2(COMPOUND_EXPR, TREE_TYPE(*part),
                     assignment(unshare_expr(flag), integer_one_node), *part);
  });
}

static void prepare_reduction(element_draft *e, int i, tree variable) {
  kernel_parameter *p = &e->k->parameters[i];
  const stream_parameter *shape = &e->k->shape.parameters[i];
  tree flags = new_flags(p);
  if (shape->role == STREAM_REDUCE)
    rewrite_reduction(e->k, i, &e->body, variable, flag_at(flags, 0));
  tree item_type = TYPE_MAIN_VARIANT(strip_array_types(p->type));
  if (shape->fold == STREAM_FOLD_FUNCTION || shape->fold == STREAM_FOLD_NONE) {
    p->flags = flags;
    start_with(e, flag_at(flags, 0), integer_zero_node);
    start_with(e, e->values[i], build_zero_cst(item_type));
    if (shape->role == STREAM_ACCUMULATE)
      flag_assignments(&e->body, p->decl, flag_at(flags, 0));
  } else if (p->subtracts) {
    start_with(e, e->values[i], build_zero_cst(item_type));
    fill_items(
        e, e->values[i], &e->epilogue,
        [](tree item, tree) {
          tree type = TREE_TYPE(item);
          type = INTEGRAL_TYPE_P(type) ? unsigned_type_for(type) : type;
          return build1(NEGATE_EXPR, type, fold_convert(type, item));
        },
        NULL_TREE);
  } else {
    start_with(e, e->values[i], fold_identity(shape->fold, item_type));
  }
}

static void prepare_pushes(element_draft *e, int i) {
  kernel_parameter *p = &e->k->parameters[i];
  int pushes = e->k->shape.parameters[i].pushes = bound_on_pushes(e->body, i);
  e->values[i] = front_local(e->k->element, "pushed", p->type);
  append_to_statement_list(assignment(e->values[i], build_zero_cst(p->type)), &e->prologue);
  if (pushes)
    p->flags = new_flags(p);
  for (int n = 0; n < pushes; n++)
    start_with(e, flag_at(p->flags, n), integer_zero_node);
}

static void prepare_parameter(element_draft *e, int i) {
  const kernel_parameter *p = &e->k->parameters[i];
  stream_role role = e->k->shape.parameters[i].role;
  if (role == STREAM_MOUT)
    prepare_pushes(e, i);
  else
    e->values[i] = build1(INDIRECT_REF, p->type, window_element(e, i, nullptr));
  tree variable = stand_in(e, i);
  if (stream_role_reduces(role))
    prepare_reduction(e, i, variable);
  replace_uses(&e->body, p->decl, variable);
}

static tree push(element_draft *e, tree pending) {
  int i = parameter_in(pending);
  const kernel_parameter *p = &e->k->parameters[i];
  if (!p->flags)
    return runtime_call(EXPR_LOCATION(pending), "sclk_append_",
                        {e->slots[i], address_of(e->values[i])});
  int number = e->pushes_made[i]++;
  return build2(COMPOUND_EXPR, void_type_node,
                assignment(item_at(p->type, e->slots[i], size_int(number)), e->values[i]),
                assignment(flag_at(p->flags, number), integer_one_node));
}

static tree index_in(element_draft *e, tree dimension) {
  if (tree_fits_shwi_p(dimension))
    e->k->shape.least_rank = MAX(e->k->shape.least_rank, (int)tree_to_shwi(dimension) + 1);
  tree within = fold_build2(MIN_EXPR, size_type_node, dimension,
                            build_int_cst(size_type_node, STREAM_MAX_RANK - 1));
  tree place = fold_build2(PLUS_EXPR, size_type_node, within, build_one_cst(size_type_node));
  return fold_convert(size_type_node, item_at(uint64_type_node, e->position, place));
}

/* Returns what stands for PART, if that is a pending call; otherwise null. */
static tree resolve_pending(element_draft *e, tree part) {
  if (is_call_of(part, "sclk_push"))
    return push(e, part);
  if (is_call_of(part, "sclk_at")) {
    int i = parameter_in(part);
    bool valid = call_expr_nargs(part) - 1 == e->k->shape.parameters[i].neighbour_rank;
    return window_element(e, i, valid ? CALL_EXPR_ARGP(part) + 1 : nullptr);
  }
  bool is_index = is_call_of(part, "sclk_index");
  if (!is_index && !is_call_of(part, "sclk_random"))
    return NULL_TREE;
  e->k->shape.needs_position = true;
  if (is_index)
    return index_in(e, CALL_EXPR_ARG(part, 0));
  return runtime_call(EXPR_LOCATION(part), "sclk_philox_",
                      {CALL_EXPR_ARG(part, 0), CALL_EXPR_ARG(part, 1),
                       item_at(uint64_type_node, e->position, size_zero_node)});
}

static void resolve_pending_calls(element_draft *e, tree *root) {
  each_use(root, [&](tree *part, int *descend) {
    if (TREE_CODE(*part) != CALL_EXPR)
      return;
    for (int i = 0; i < call_expr_nargs(*part); i++)
      resolve_pending_calls(e, &CALL_EXPR_ARG(*part, i));
    if (tree resolved = resolve_pending(e, *part))
      *part = resolved;
    *descend = 0;
  });
}

static void adopt_block(tree block, tree from, tree to) {
  for (tree decl = BLOCK_VARS(block); decl; decl = DECL_CHAIN(decl)) {
    if (TREE_CODE(decl) == FUNCTION_DECL && DECL_CONTEXT(decl) == from && DECL_INITIAL(decl))
      diagnose_error(DECL_SOURCE_LOCATION(decl), "a kernel may not hold a nested function",
                     "define it above the kernel");
    else if (DECL_CONTEXT(decl) == from)
      DECL_CONTEXT(decl) = to;
  }
  for (tree inner = BLOCK_SUBBLOCKS(block); inner; inner = BLOCK_CHAIN(inner))
    adopt_block(inner, from, to);
}

/* Makes the locals and labels of the kernel those of the element function. */
static void adopt_locals(element_draft *e) {
  tree from = e->k->decl, to = e->k->element;
  each_part(&e->body, [&](tree *part, int *) {
    if (DECL_P(*part) && DECL_CONTEXT(*part) == from && TREE_CODE(*part) != FUNCTION_DECL)
      DECL_CONTEXT(*part) = to;
  });
  if (TREE_CODE(DECL_INITIAL(from)) == BLOCK) {
    adopt_block(DECL_INITIAL(from), from, to);
    BLOCK_SUPERCONTEXT(DECL_INITIAL(from)) = to;
  }
  DECL_INITIAL(from) = make_node(BLOCK);
  BLOCK_SUPERCONTEXT(DECL_INITIAL(from)) = from;
}

/* The element function takes over the plain parameters themselves, since types may refer to them.
   The kernel's declaration is left with copies. */
static void take_parameters(element_draft *e) {
  kernel *k = e->k;
  DECL_ARGUMENTS(k->decl) = copy_list(DECL_ARGUMENTS(k->decl));
  for (int i = 0; i < k->shape.parameter_count; i++) {
    const kernel_parameter *p = &k->parameters[i];
    tree slot = p->decl;
    if (k->shape.parameters[i].role != STREAM_PLAIN)
      slot = front_parameter(DECL_SOURCE_LOCATION(p->decl),
                             diagnostic_text("sclk_%s", name_of(p->decl)),
                             restricted_pointer(strip_array_types(p->type)));
    e->slots.safe_push(slot);
    e->values.safe_push(NULL_TREE);
    e->pushes_made.safe_push(0);
  }
}

static bool is_huge(tree body) {
  int operations = 0;
  each_part(&body, [&](tree *part, int *) {
    operations += BINARY_CLASS_P(*part) || TREE_CODE(*part) == CALL_EXPR;
  });
  return operations > most_operations_at_leisure;
}

void build_element(kernel *k) {
  location_t where = DECL_SOURCE_LOCATION(k->decl);
  element_draft e = {k, DECL_SAVED_TREE(k->decl), NULL_TREE, NULL_TREE, NULL_TREE, {}, {}, {}};
  find_neighbours(k, e.body);
  take_parameters(&e);
  e.position = front_parameter(where, "sclk_position", restricted_pointer(uint64_type_node));
  k->element = front_declare_function(where, k->shape.name,
                                      unique_symbol(diagnostic_text("%s.element", k->shape.name)),
                                      void_type_node, vNULL, false);
  DECL_ARTIFICIAL(k->element) = 0;
  DECL_DECLARED_INLINE_P(k->element) = 1;
  DECL_NO_INLINE_WARNING_P(k->element) = 1;
  adopt_locals(&e);
  for (int i = 0; i < k->shape.parameter_count; i++)
    if (k->shape.parameters[i].role != STREAM_PLAIN)
      prepare_parameter(&e, i);
  resolve_pending_calls(&e, &e.body);

  auto_vec<tree> parameters;
  parameters.safe_splice(e.slots);
  parameters.safe_push(e.position);
  for (int i = 0; i < k->shape.parameter_count; i++)
    if (k->parameters[i].flags)
      parameters.safe_push(k->parameters[i].flags);
  front_set_parameters(k->element, parameters);
  tree body = e.epilogue ? build2(TRY_FINALLY_EXPR, void_type_node, e.body, e.epilogue) : e.body;
  append_to_statement_list_force(body, &e.prologue);
  if (is_huge(e.prologue)) {
    DECL_UNINLINABLE(k->element) = 1;
    emit_hurry(k->element);
  }
  front_define_function(k->element, e.prologue);
  /* The pass reads it, so it has to outlive being inlined at every call. */
  cgraph_node::get(k->element)->force_output = true;
}
