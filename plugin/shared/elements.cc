/* Turns reads and writes of shared elements into calls. Also `#pragma upc`. */

#include "plugin/gcc.h"

#include "plugin/shared/shared.h"
#include "plugin/streams/storage.h"
#include "plugin/streams/streams.h"

static bool has_no_address(tree lvalue) {
  return TREE_CODE(lvalue) == BIT_FIELD_REF ||
         (TREE_CODE(lvalue) == COMPONENT_REF && DECL_BIT_FIELD_TYPE(TREE_OPERAND(lvalue, 1)));
}

/* ---- Functions that read or write one value of a type */

static tree build_mover(location_t where, tree type, bool writes) {
  auto_vec<tree> parameters;
  for (const char *name : {"site", "array", "item"})
    parameters.safe_push(front_parameter(where, name, ptr_type_node));
  parameters.safe_push(front_parameter(where, "is_strict", integer_type_node));
  if (writes)
    parameters.safe_push(front_parameter(where, "value", type));
  const char *symbol = unique_symbol(writes ? "sclk.write" : "sclk.read");
  tree function = front_declare_function(where, symbol, symbol, type, parameters, false);
  tree value = writes ? parameters.last() : front_local(function, "value", type);
  tree body = NULL_TREE;
  append_to_statement_list(runtime_call(where, writes ? "sclk_shared_write_" : "sclk_shared_read_",
                                        {parameters[0], parameters[1], parameters[2],
                                         address_of(value), TYPE_SIZE_UNIT(type), parameters[3]}),
                           &body);
  append_to_statement_list(front_return(function, value), &body);
  front_define_function(function, body);
  return function;
}

static tree mover_for(location_t where, tree type, bool writes) {
  static hash_map<tree, tree> *known[2];
  if (!known[writes])
    known[writes] = new hash_map<tree, tree>;
  tree &function = known[writes]->get_or_insert(type);
  if (!function)
    function = build_mover(where, type, writes);
  return function;
}

/* ---- Accesses */

struct shared_access {
  address_draft draft;
  tree lvalue;
  tree address;
  bool is_strict;
};

struct access_lowering {
  location_t where; /* of the nearest expression that has a location */
  bool is_strict;   /* by default */
  const shared_access *assigned;
  hash_set<tree> seen;
};

static void lower(access_lowering *l, tree *expression);

static void lower_subscripts(access_lowering *l, tree lvalue) {
  for (; handled_component_p(lvalue); lvalue = TREE_OPERAND(lvalue, 0))
    if (TREE_CODE(lvalue) == ARRAY_REF)
      lower(l, &TREE_OPERAND(lvalue, 1));
  if (INDIRECT_REF_P(lvalue))
    lower(l, &TREE_OPERAND(lvalue, 0));
}

static shared_access open_access(access_lowering *l, tree lvalue) {
  tree whole = shared_whole(lvalue);
  lower_subscripts(l, lvalue);
  shared_access a = {
      {l->where, describe_site(l->where), whole, 0, NULL_TREE}, lvalue, NULL_TREE, false};
  a.address = checked_address(&a.draft, lvalue);
  a.is_strict =
      front_has_word(whole, "strict") || (l->is_strict && !front_has_word(whole, "relaxed"));
  return a;
}

/* Writes VALUE, or if that is null reads. Either gives the value. */
static tree move(const shared_access *a, tree value) {
  location_t where = a->draft.where;
  tree type = TYPE_MAIN_VARIANT(TREE_TYPE(a->lvalue));
  if (!tree_fits_shwi_p(TYPE_SIZE_UNIT(type)))
    return refuse(where, "a shared element has no constant size", "use its members one by one");
  note_elements_reached(a->draft.whole);
  tree arguments[] = {fold_convert(ptr_type_node, a->draft.site), start_of_shared(a->draft.whole),
                      a->address, build_int_cst(integer_type_node, a->is_strict), value};
  return build_call_expr_loc_array(where, mover_for(where, type, value), value ? 5 : 4, arguments);
}

/* In `a[i] += x`, the read uses the address that the write has checked. */
static tree lower_read(access_lowering *l, tree lvalue) {
  if (l->assigned && (l->assigned->lvalue == lvalue ||
                      (!DECL_P(lvalue) && operand_equal_p(l->assigned->lvalue, lvalue, 0))))
    return move(l->assigned, NULL_TREE);
  shared_access a = open_access(l, lvalue);
  return move(&a, NULL_TREE);
}

static tree stepped(tree change, tree old) {
  tree type = TREE_TYPE(old), step = TREE_OPERAND(change, 1);
  bool adds = TREE_CODE(change) == PREINCREMENT_EXPR || TREE_CODE(change) == POSTINCREMENT_EXPR;
  tree wrapping = INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type) ? unsigned_type_for(type) : type;
  return fold_convert(type, build2(adds ? PLUS_EXPR : MINUS_EXPR, wrapping,
                                   fold_convert(wrapping, old), fold_convert(wrapping, step)));
}

static tree lower_write(access_lowering *l, tree change) {
  tree lvalue = TREE_OPERAND(change, 0);
  if (has_no_address(lvalue))
    return refuse(l->where, "a bit-field of a shared element cannot be written by itself",
                  "copy the element to a variable, change that, and assign it back");
  shared_access a = open_access(l, lvalue);
  a.address = save_expr(a.address);
  tree result;
  if (TREE_CODE(change) == MODIFY_EXPR) {
    const shared_access *outer = l->assigned;
    bool may_change_index =
        TREE_SIDE_EFFECTS(TREE_OPERAND(change, 1)) && !TREE_SIDE_EFFECTS(lvalue);
    l->assigned = may_change_index ? nullptr : &a;
    lower(l, &TREE_OPERAND(change, 1));
    l->assigned = outer;
    result = move(&a, TREE_OPERAND(change, 1));
  } else {
    tree old = save_expr(move(&a, NULL_TREE));
    result = move(&a, stepped(change, old));
    if (TREE_CODE(change) == POSTINCREMENT_EXPR || TREE_CODE(change) == POSTDECREMENT_EXPR)
      result = build2(COMPOUND_EXPR, TREE_TYPE(old), result, old);
  }
  return build2_loc(l->where, COMPOUND_EXPR, TREE_TYPE(result), a.address, result);
}

static bool is_change(tree expression) {
  tree_code code = TREE_CODE(expression);
  return code == MODIFY_EXPR || code == PREINCREMENT_EXPR || code == PREDECREMENT_EXPR ||
         code == POSTINCREMENT_EXPR || code == POSTDECREMENT_EXPR;
}

/* Only the plugin takes addresses, for calls that are given part of a memstream. */
static tree lower_address(access_lowering *l, tree address) {
  tree lvalue = TREE_OPERAND(address, 0);
  if (DECL_P(lvalue))
    return address;
  return build1(NOP_EXPR, TREE_TYPE(address), open_access(l, lvalue).address);
}

/* Returns what stands for EXPRESSION, or null if only its parts can change. */
static tree lowered(access_lowering *l, tree expression) {
  if (is_change(expression) && shared_whole(TREE_OPERAND(expression, 0)))
    return lower_write(l, expression);
  if (TREE_CODE(expression) == ADDR_EXPR && shared_whole(TREE_OPERAND(expression, 0)))
    return lower_address(l, expression);
  if (!shared_whole(expression) || has_no_address(expression))
    return NULL_TREE;
  if (TREE_CODE(TREE_TYPE(expression)) != ARRAY_TYPE)
    return lower_read(l, expression);
  lower_subscripts(l, expression); /* as the operand of sizeof */
  return expression;
}

static void lower_declaration(access_lowering *l, tree decl) {
  if (tree ordering = note_on(decl, "sclk strict"))
    l->is_strict = integer_onep(ordering);
  else if (VAR_P(decl) && !is_global_var(decl))
    lower(l, &DECL_INITIAL(decl));
}

/* In a clause that lists variables, a name is not a read. */
static void lower_clauses(access_lowering *l, tree clause) {
  for (; clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    omp_clause_code code = OMP_CLAUSE_CODE(clause);
    if (code > OMP_CLAUSE__SCANTEMP_ && omp_clause_num_ops[code] > 0)
      lower(l, &OMP_CLAUSE_OPERAND(clause, 0));
    else if (code <= OMP_CLAUSE__SCANTEMP_ && code != OMP_CLAUSE_SHARED &&
             OMP_CLAUSE_DECL(clause) && shared_whole(OMP_CLAUSE_DECL(clause)))
      refuse(OMP_CLAUSE_LOCATION(clause), "a shared memstream cannot have a copy for each thread",
             "use a plain variable in this clause, and assign it afterwards");
  }
}

/* Returns whether the parts of EXPRESSION have been dealt with. */
static bool lower_statement(access_lowering *l, tree statement) {
  if (TREE_CODE(statement) == BIND_EXPR) {
    bool is_strict = l->is_strict;
    lower(l, &BIND_EXPR_BODY(statement));
    l->is_strict = is_strict;
  } else if (TREE_CODE(statement) == DECL_EXPR) {
    lower_declaration(l, DECL_EXPR_DECL(statement));
  } else if (TREE_CODE(statement) == OMP_CLAUSE) {
    lower_clauses(l, statement);
  } else {
    return TYPE_P(statement);
  }
  return true;
}

static void lower(access_lowering *l, tree *expression) {
  auto step = [](tree *part, int *descend, void *data) -> tree {
    access_lowering *l = (access_lowering *)data;
    l->where = location_or(*part, l->where);
    if (EXPR_P(*part) && l->seen.contains(*part)) {
      *descend = 0;
    } else if (tree replacement = lowered(l, *part)) {
      *part = replacement;
      l->seen.add(replacement);
      *descend = 0;
    } else {
      if (EXPR_P(*part))
        l->seen.add(*part);
      *descend = !lower_statement(l, *part);
    }
    return NULL_TREE;
  };
  walk_tree(expression, step, l, nullptr);
}

static void note_passed(tree *part, int *) {
  tree callee = TREE_CODE(*part) == CALL_EXPR ? get_callee_fndecl(*part) : NULL_TREE;
  if (!callee || !has_parameter(callee, is_shared))
    return;
  for (int i = 0; i < call_expr_nargs(*part); i++)
    if (tree variable = variable_reached(CALL_EXPR_ARG(*part, i)))
      note_elements_reached(variable);
}

static bool file_is_strict;

void lower_shared_accesses(tree function) {
  if (!shared_in_use())
    return;
  mark_collective_calls(function);
  each_body(function, [&](tree *body) {
    each_part(body, note_passed);
    access_lowering l;
    l.where = DECL_SOURCE_LOCATION(function);
    l.is_strict = file_is_strict;
    l.assigned = nullptr;
    lower(&l, body);
  });
  drop_unused_windows();
}

/* ---- #pragma upc. In a function it holds to the end of its block, which a declaration marks. */

template <bool is_strict> static void handle_pragma(cpp_reader *) {
  tree token;
  location_t where;
  if (pragma_lex(&token, &where) != CPP_EOF)
    diagnose_error(where, "the pragma should end here",
                   "write '#pragma upc strict' or '#pragma upc relaxed'");
  if (!current_function_decl)
    file_is_strict = is_strict;
  else if (shared_in_use())
    set_note(front_hidden_variable(where, "upc", char_type_node, NULL_TREE), "sclk strict",
             is_strict ? integer_one_node : integer_zero_node);
}

static void register_pragmas(void *, void *) {
  c_register_pragma("upc", "strict", handle_pragma<true>);
  c_register_pragma("upc", "relaxed", handle_pragma<false>);
}

void elements_register(const char *plugin) {
  register_callback(plugin, PLUGIN_PRAGMAS, register_pragmas, nullptr);
}
