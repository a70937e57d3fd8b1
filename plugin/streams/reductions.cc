/* Recognises how a kernel folds into an sclk_reduce parameter. GCC has already simplified each
   statement, so `r += -x` arrives as `r = r - x`, and an integer `?:` as a minimum or a maximum. */

#include "plugin/gcc.h"

#include "plugin/streams/kernel.h"

struct reduction {
  kernel *k;
  kernel_parameter *parameter;
  stream_parameter *shape;
  tree variable;
  tree flag;
  int loop_depth;
  bool is_repeated; /* some element may fold in more than one value */
  bool is_refused;
  auto_vec<tree *> extremes; /* statements `r = e` that stand for `r = min(r, e)` or the like */
  int update_count;
};

bool combines(tree function, tree type) {
  if (TREE_CODE(function) != FUNCTION_DECL || TREE_CODE(type) == ARRAY_TYPE)
    return false;
  tree arguments = TYPE_ARG_TYPES(TREE_TYPE(function));
  return same_type(TREE_TYPE(TREE_TYPE(function)), type) && list_length(arguments) == 3 &&
         same_type(TREE_VALUE(arguments), type) &&
         same_type(TREE_VALUE(TREE_CHAIN(arguments)), type);
}

static bool mentions(const reduction *r, tree expression) {
  return find_part(expression, r->parameter->decl);
}

static bool same_text(tree a, tree b) {
  return operand_equal_p(unconverted(a), unconverted(b), OEP_LEXICOGRAPHIC);
}

/* Whether LVALUE is the parameter, or one of its items by subscripts that are free of it. */
static bool is_target(const reduction *r, tree lvalue) {
  if (TREE_CODE(r->parameter->type) != ARRAY_TYPE)
    return lvalue == r->parameter->decl;
  for (; TREE_CODE(lvalue) == ARRAY_REF; lvalue = TREE_OPERAND(lvalue, 0))
    if (mentions(r, TREE_OPERAND(lvalue, 1)))
      return false;
  if (!INDIRECT_REF_P(lvalue))
    return false;
  tree pointer = unconverted(TREE_OPERAND(lvalue, 0));
  for (; TREE_CODE(pointer) == POINTER_PLUS_EXPR; pointer = unconverted(TREE_OPERAND(pointer, 0)))
    if (mentions(r, TREE_OPERAND(pointer, 1)))
      return false;
  return pointer == r->parameter->decl;
}

/* ---- r = r op e */

static stream_fold fold_of_operator(tree expression) {
  switch (TREE_CODE(expression)) {
  case PLUS_EXPR:
  case MINUS_EXPR:
    return STREAM_FOLD_ADD;
  case MULT_EXPR:
    return STREAM_FOLD_MUL;
  case MIN_EXPR:
    return STREAM_FOLD_MIN;
  case MAX_EXPR:
    return STREAM_FOLD_MAX;
  case BIT_AND_EXPR:
  case TRUTH_AND_EXPR:
    return STREAM_FOLD_AND;
  case BIT_IOR_EXPR:
  case TRUTH_OR_EXPR:
    return STREAM_FOLD_OR;
  case BIT_XOR_EXPR:
  case TRUTH_XOR_EXPR:
    return STREAM_FOLD_XOR;
  default:
    return STREAM_FOLD_NONE;
  }
}

/* Whether EXPRESSION is TARGET, joined by FOLD alone to terms that are free of it. */
static bool folds_into(const reduction *r, tree expression, tree target, stream_fold fold) {
  for (; CONVERT_EXPR_P(expression) || TREE_CODE(expression) == NON_LVALUE_EXPR;
       expression = TREE_OPERAND(expression, 0))
    if (int_size_in_bytes(TREE_TYPE(expression)) < int_size_in_bytes(TREE_TYPE(target)))
      return false;
  if (same_text(expression, target))
    return true;
  if (fold_of_operator(expression) != fold)
    return false;
  tree left = TREE_OPERAND(expression, 0), right = TREE_OPERAND(expression, 1);
  if (!mentions(r, right))
    return folds_into(r, left, target, fold);
  return TREE_CODE(expression) != MINUS_EXPR && !mentions(r, left) &&
         folds_into(r, right, target, fold);
}

static stream_fold arithmetic_fold(const reduction *r, tree target, tree value) {
  value = unconverted(value);
  if (TREE_CODE(TREE_TYPE(target)) == BOOLEAN_TYPE && TREE_CODE(value) == NE_EXPR &&
      integer_zerop(TREE_OPERAND(value, 1)))
    value = unconverted(TREE_OPERAND(value, 0));
  stream_fold fold = fold_of_operator(value);
  return fold && folds_into(r, value, target, fold) ? fold : STREAM_FOLD_NONE;
}

/* ---- Minimum and maximum */

/* If CONDITION compares TARGET with CANDIDATE, returns the fold that takes the candidate when the
   condition is TAKEN_WHEN. */
static stream_fold compared_fold(tree condition, bool taken_when, tree target, tree candidate) {
  condition = unconverted(condition);
  tree_code code = TREE_CODE(condition);
  if (code == TRUTH_NOT_EXPR)
    return compared_fold(TREE_OPERAND(condition, 0), !taken_when, target, candidate);
  bool greater = code == GT_EXPR || code == GE_EXPR || code == UNGT_EXPR || code == UNGE_EXPR;
  if (!greater && code != LT_EXPR && code != LE_EXPR && code != UNLT_EXPR && code != UNLE_EXPR)
    return STREAM_FOLD_NONE;
  tree left = TREE_OPERAND(condition, 0), right = TREE_OPERAND(condition, 1);
  bool candidate_first = same_text(left, candidate) && same_text(right, target);
  if (!candidate_first && !(same_text(left, target) && same_text(right, candidate)))
    return STREAM_FOLD_NONE;
  return (greater == candidate_first) == taken_when ? STREAM_FOLD_MAX : STREAM_FOLD_MIN;
}

static stream_fold library_fold(tree call) {
  for (const char *name : {"fmin", "fminf", "fminl", "__builtin_fmin", "__builtin_fminf"})
    if (is_call_of(call, name))
      return STREAM_FOLD_MIN;
  for (const char *name : {"fmax", "fmaxf", "fmaxl", "__builtin_fmax", "__builtin_fmaxf"})
    if (is_call_of(call, name))
      return STREAM_FOLD_MAX;
  return STREAM_FOLD_NONE;
}

/* If VALUE is the least or the greatest of TARGET and something else, sets *CANDIDATE to that. */
static stream_fold extreme_fold(tree target, tree value, tree *candidate) {
  value = unconverted(value);
  bool is_choice = TREE_CODE(value) == COND_EXPR;
  if (!is_choice && !(library_fold(value) && call_expr_nargs(value) == 2))
    return STREAM_FOLD_NONE;
  tree first = is_choice ? TREE_OPERAND(value, 1) : CALL_EXPR_ARG(value, 0);
  tree second = is_choice ? TREE_OPERAND(value, 2) : CALL_EXPR_ARG(value, 1);
  bool target_second = same_text(second, target);
  if (!target_second && !same_text(first, target))
    return STREAM_FOLD_NONE;
  *candidate = target_second ? first : second;
  return is_choice ? compared_fold(TREE_OPERAND(value, 0), target_second, target, *candidate)
                   : library_fold(value);
}

/* ---- Rewriting */

static bool accept(reduction *r, tree statement, stream_fold fold, tree function) {
  if (!function && !fold_applies(fold, strip_array_types(r->parameter->type)))
    return false;
  if (r->shape->fold && (r->shape->fold != fold || r->parameter->function != function)) {
    diagnose_error(location_or(statement, DECL_SOURCE_LOCATION(r->parameter->decl)),
                   diagnostic_text("'%s' is reduced with two different operations", r->shape->name),
                   "use one, or give each its own sclk_reduce or sclk_accumulate parameter");
    r->is_refused = true;
  }
  r->shape->fold = fold;
  r->parameter->function = function;
  r->is_repeated |= r->loop_depth > 0 || r->update_count > 0;
  r->update_count++;
  return true;
}

static void use_variable(const reduction *r, tree *code) {
  replace_uses(code, r->parameter->decl, r->variable);
}

static bool accept_extreme(reduction *r, tree *statement, stream_fold fold, tree target,
                           tree candidate) {
  if (!fold || mentions(r, candidate) || !accept(r, *statement, fold, NULL_TREE))
    return false;
  location_t where = EXPR_LOCATION(*statement);
  *statement = assignment(target, folded(convert(TREE_TYPE(target), candidate)));
  SET_EXPR_LOCATION(*statement, where);
  use_variable(r, statement);
  r->extremes.safe_push(statement);
  return true;
}

/* The first value is taken as it is: `flag ? r = f(r, x) : r = x`. */
static bool accept_function(reduction *r, tree *statement) {
  tree call = unconverted(TREE_OPERAND(*statement, 1));
  tree function = TREE_CODE(call) == CALL_EXPR ? get_callee_fndecl(call) : NULL_TREE;
  if (!function || !combines(function, r->parameter->type) ||
      unconverted(CALL_EXPR_ARG(call, 0)) != r->parameter->decl)
    return false;
  tree input = unconverted(CALL_EXPR_ARG(call, 1));
  /* An earlier parameter has already been replaced by the variable that stands for it. */
  tree role = note_on(input, "sclk role");
  bool is_input = role ? tree_to_shwi(role) == STREAM_IN
                       : TREE_CODE(input) == PARM_DECL && role_of(input) == STREAM_IN;
  if (!is_input || !same_type(TREE_TYPE(input), r->parameter->type) ||
      !accept(r, *statement, STREAM_FOLD_FUNCTION, function))
    return false;
  use_variable(r, statement);
  tree first = build2(COMPOUND_EXPR, void_type_node, assignment(r->variable, input),
                      assignment(unshare_expr(r->flag), integer_one_node));
  tree has_value =
      build2(NE_EXPR, boolean_type_node, unshare_expr(r->flag), build_zero_cst(TREE_TYPE(r->flag)));
  *statement = build3(COND_EXPR, void_type_node, has_value, *statement, first);
  return true;
}

static void rewrite_assignment(reduction *r, tree *statement) {
  tree target = TREE_OPERAND(*statement, 0), value = TREE_OPERAND(*statement, 1);
  if (!is_target(r, target))
    return;
  tree candidate = NULL_TREE;
  stream_fold fold = extreme_fold(target, value, &candidate);
  if (accept_extreme(r, statement, fold, target, candidate) || accept_function(r, statement))
    return;
  bool counts = TREE_CODE(*statement) != MODIFY_EXPR;
  fold = counts ? STREAM_FOLD_ADD : arithmetic_fold(r, target, value);
  if (fold && accept(r, *statement, fold, NULL_TREE))
    use_variable(r, statement);
}

/* The one statement that CODE consists of, or null. */
static tree only_statement(tree code) {
  if (code && TREE_CODE(code) == BIND_EXPR && !BIND_EXPR_VARS(code))
    return only_statement(BIND_EXPR_BODY(code));
  if (!code || TREE_CODE(code) != STATEMENT_LIST)
    return code;
  tree only = NULL_TREE;
  for (tree_stmt_iterator at = tsi_start(code); !tsi_end_p(at); tsi_next(&at)) {
    if (TREE_CODE(tsi_stmt(at)) == DEBUG_BEGIN_STMT)
      continue;
    if (only)
      return NULL_TREE;
    only = tsi_stmt(at);
  }
  return only_statement(only);
}

/* `if (e > r) r = e;`, perhaps with another condition first. */
static bool rewrite_guarded(reduction *r, tree *statement) {
  tree condition = COND_EXPR_COND(*statement), otherwise = COND_EXPR_ELSE(*statement);
  tree update = only_statement(COND_EXPR_THEN(*statement));
  if (!update || TREE_CODE(update) != MODIFY_EXPR || !is_target(r, TREE_OPERAND(update, 0)) ||
      (otherwise && TREE_SIDE_EFFECTS(otherwise)))
    return false;
  tree target = TREE_OPERAND(update, 0), candidate = TREE_OPERAND(update, 1);
  if (TREE_CODE(condition) == TRUTH_ANDIF_EXPR || TREE_CODE(condition) == TRUTH_AND_EXPR) {
    bool left_compares = mentions(r, TREE_OPERAND(condition, 0));
    COND_EXPR_COND(*statement) = TREE_OPERAND(condition, left_compares);
    COND_EXPR_THEN(*statement) = when(TREE_OPERAND(condition, !left_compares), update);
    return rewrite_guarded(r, &COND_EXPR_THEN(*statement));
  }
  return accept_extreme(r, statement, compared_fold(condition, true, target, candidate), target,
                        candidate);
}

static void rewrite_statement(reduction *r, tree *statement);

static void rewrite_parts(reduction *r, tree statement, int first, bool is_loop) {
  r->loop_depth += is_loop;
  for (int i = first; i < TREE_OPERAND_LENGTH(statement); i++)
    rewrite_statement(r, &TREE_OPERAND(statement, i));
  r->loop_depth -= is_loop;
}

/* Rewrites the updates whose own value nothing uses. */
static void rewrite_statement(reduction *r, tree *statement) {
  if (!*statement || error_operand_p(*statement))
    return;
  switch (TREE_CODE(*statement)) {
  case STATEMENT_LIST:
    for (tree_stmt_iterator at = tsi_start(*statement); !tsi_end_p(at); tsi_next(&at))
      rewrite_statement(r, tsi_stmt_ptr(at));
    break;
  case BIND_EXPR:
    rewrite_statement(r, &BIND_EXPR_BODY(*statement));
    break;
  case COND_EXPR:
    if (!mentions(r, COND_EXPR_COND(*statement)) || !rewrite_guarded(r, statement))
      rewrite_parts(r, *statement, 1, false);
    break;
  case FOR_STMT:
    r->loop_depth++;
    rewrite_statement(r, &FOR_BODY(*statement));
    rewrite_statement(r, &FOR_EXPR(*statement));
    r->loop_depth--;
    break;
  case WHILE_STMT:
  case DO_STMT:
    rewrite_parts(r, *statement, 1, true);
    break;
  case SWITCH_STMT:
    rewrite_statement(r, &SWITCH_STMT_BODY(*statement));
    break;
  case COMPOUND_EXPR:
  case TRY_FINALLY_EXPR:
  case NOP_EXPR:
  case CONVERT_EXPR:
    rewrite_parts(r, *statement, 0, false);
    break;
  case LABEL_EXPR:
    r->is_repeated = true;
    break;
  case MODIFY_EXPR:
  case PREINCREMENT_EXPR:
  case POSTINCREMENT_EXPR:
    rewrite_assignment(r, statement);
    break;
  default:
    break;
  }
}

/* A lone candidate is the element's contribution as it is. Several have to be folded. */
static void fold_extremes(const reduction *r) {
  for (tree *statement : r->extremes) {
    tree target = stabilize_reference(TREE_OPERAND(*statement, 0));
    tree value = front_local(r->k->element, "candidate", TYPE_MAIN_VARIANT(TREE_TYPE(target)));
    *statement =
        build2(COMPOUND_EXPR, void_type_node, assignment(value, TREE_OPERAND(*statement, 1)),
               assignment(target, fold_expression(r->shape->fold, target, value)));
  }
}

static location_t place_of_use(tree body, tree decl) {
  location_t where = DECL_SOURCE_LOCATION(decl);
  bool found = false;
  each_part(&body, [&](tree *part, int *descend) {
    if (found || !find_part(*part, decl))
      *descend = 0;
    else if (*part == decl)
      found = true;
    else
      where = location_or(*part, where);
  });
  return where;
}

void rewrite_reduction(kernel *k, int i, tree *body, tree variable, tree flag) {
  reduction r = {k, &k->parameters[i], &k->shape.parameters[i], variable, flag, 0, false, false, {},
                 0};
  rewrite_statement(&r, body);
  if (r.is_repeated && !r.is_refused)
    fold_extremes(&r);
  const char *remedy =
      "with e of r's type, write 'r += e' (or * & | ^), a min or max of r and e, or 'r = f(r, x)'; "
      "for anything else use sclk_accumulate";
  if (mentions(&r, *body))
    diagnose_error(place_of_use(*body, r.parameter->decl),
                   diagnostic_text("this use of '%s' is not a reduction", r.shape->name), remedy);
  else if (!r.shape->fold && !seen_error())
    diagnose_error(DECL_SOURCE_LOCATION(r.parameter->decl),
                   diagnostic_text("the kernel never folds anything into '%s'", r.shape->name),
                   remedy);
}
