/* Recognises `x = x op e` in its usual spellings. Integers may always be regrouped, since the
   result is the same; floating point only where the user asks. */
#include "passes/model/reductions.h"

#include "passes/algebra/poly.h"
#include "passes/ir/build.h"
#include "passes/ir/walk.h"
#include "passes/model/parts.h"

#include <math.h>

enum {
  MAX_FORM_DEPTH = 64
};

typedef struct {
  ir_context *ir;
  ir_expr *address;
  ir_type type;
  ir_op op;
} update_form;

ir_expr *reduction_identity(ir_context *ir, ir_op op, ir_type type) {
  if (type.kind == IR_FLOAT)
    return ir_real(ir, type,
                   op == IR_ADD   ? -0.0
                   : op == IR_MUL ? 1
                   : op == IR_MIN ? INFINITY
                                  : -INFINITY);
  int64_t greatest = type.kind == IR_SIGNED ? (int64_t)(UINT64_MAX >> (65 - type.bits)) : -1;
  switch (op) {
  case IR_MUL:
    return ir_integer(ir, type, 1);
  case IR_AND:
    return ir_integer(ir, type, -1);
  case IR_MIN:
    return ir_integer(ir, type, greatest);
  case IR_MAX:
    return ir_integer(ir, type, ~greatest);
  default:
    return ir_integer(ir, type, 0);
  }
}

const model_action *reduction_of(const model_access *access) {
  list_each (action, access->statement->actions)
    if (action->contribution && action->address == access->address)
      return action;
  return NULL;
}

bool reduction_can_gather(const model_access *access, int d) {
  /* The user's memory must not be written if no iteration would have. */
  return access->writes && reduction_of(access) && !access_moves(access, d) &&
         (access->array->is_scalar || !access->guard);
}

static bool reads_it(const update_form *form, ir_expr *e) {
  ir_expr_list parts = ir_parts(form->ir, e);
  list_each (part, parts)
    if ((*part)->op == IR_LOAD && (*part)->operands[0] == form->address)
      return true;
  return false;
}

/* The operation that `e` applies to its two sides, with minima and maxima in any spelling. */
static bool as_operation(const ir_expr *e, ir_op *op, ir_expr **sides) {
  ir_expr *const *operands = e->operands;
  *op = e->op;
  if (e->op == IR_CALL &&
      (e->callee->builtin == IR_BUILTIN_FMIN || e->callee->builtin == IR_BUILTIN_FMAX))
    *op = e->callee->builtin == IR_BUILTIN_FMIN ? IR_MIN : IR_MAX;
  if (e->op == IR_SELECT && (operands[0]->op == IR_LT || operands[0]->op == IR_LE)) {
    ir_expr *const *compared = operands[0]->operands;
    operands++;
    if (compared[0] == operands[0] && compared[1] == operands[1])
      *op = IR_MIN;
    else if (compared[0] == operands[1] && compared[1] == operands[0])
      *op = IR_MAX;
  }
  if (*op < IR_ADD || *op > IR_XOR)
    return false;
  sides[0] = operands[0];
  sides[1] = operands[1];
  return true;
}

/* Minima and maxima pass over NaNs. */
static ir_expr *as_operand(const update_form *form, ir_expr *e, bool negated) {
  ir_context *ir = form->ir;
  e = ir_convert(ir, form->type, e);
  if (form->type.kind == IR_FLOAT && (form->op == IR_MIN || form->op == IR_MAX))
    return ir_select(ir, ir_eq(ir, e, e), e, reduction_identity(ir, form->op, form->type));
  return negated ? ir_unary(ir, IR_NEG, e) : e;
}

/* What `e` combines the old value with, or null if it does anything else to it. */
static ir_expr *contribution_in(const update_form *form, ir_expr *e, int depth) {
  ir_context *ir = form->ir;
  ir_expr *identity = reduction_identity(ir, form->op, form->type);
  bool ring = ir_is_integer(form->type) && form->op != IR_MIN && form->op != IR_MAX;
  bool wider = ring && ir_is_integer(e->type) && e->type.bits >= form->type.bits;
  if (depth > MAX_FORM_DEPTH || !(wider || ir_same_type(e->type, form->type)))
    return NULL;
  if (e->op == IR_LOAD)
    return e->operands[0] == form->address && ir_same_type(e->type, form->type) ? identity : NULL;
  if (e->op == IR_CONVERT)
    return contribution_in(form, e->operands[0], depth + 1);
  if (e->op == IR_SELECT && !reads_it(form, e->operands[0])) {
    ir_expr *yes = contribution_in(form, e->operands[1], 2 * depth + 1);
    ir_expr *no = yes ? contribution_in(form, e->operands[2], 2 * depth + 1) : NULL;
    return no ? ir_select(ir, e->operands[0], yes, no) : NULL;
  }
  ir_op op;
  ir_expr *sides[2];
  if (!as_operation(e, &op, sides) || (op == IR_SUB ? IR_ADD : op) != form->op)
    return NULL;
  int old = op == IR_SUB || reads_it(form, sides[0]) ? 0 : 1;
  ir_expr *inner =
      reads_it(form, sides[1 - old]) ? NULL : contribution_in(form, sides[old], depth + 1);
  ir_expr *operand = as_operand(form, sides[1 - old], op == IR_SUB);
  return !inner ? NULL : inner == identity ? operand : ir_binary(ir, form->op, inner, operand);
}

static bool could_regroup(const loop_model *model, const model_access *store, ir_op op) {
  /* Updates that overlap in part do not commute. */
  poly offset = poly_of(model->ir, store->offset);
  offset = poly_add(model->ir, offset, poly_number(model->ir, poly_constant(offset)), -1);
  if (poly_content(offset) % ir_type_bytes(store->type) != 0)
    return false;
  return store->type.kind == IR_FLOAT ? op <= IR_MAX
                                      : ir_is_integer(store->type) && store->type.bits <= 64;
}

/* The variable that a clause would name for the array. A pointer in memory goes by its address. */
static const ir_var *variable_of(const loop_model *model, const model_array *array) {
  if (array->local)
    return array->local->origin;
  list_each (cell, model->nest->cells)
    if ((*cell)->value == array->base->var)
      return (*cell)->address->var && (*cell)->address->var->is_object ? (*cell)->address->var
                                                                       : NULL;
  return array->base->var;
}

static bool may_regroup(const loop_model *model, const model_access *store, ir_op op) {
  if (ir_is_integer(store->type))
    return true;
  const ir_var *named = variable_of(model, store->array);
  list_each (clause, model->job->input->clauses.reductions)
    if (clause->op == op && (!clause->var || clause->var == named))
      return true;
  return model->job->settings->may_reassociate && (op == IR_ADD || op == IR_MUL);
}

/* The rest of the statement must not see the old value, which regrouping changes. */
static bool is_only_use(const update_form *form, const model_access *store,
                        const model_action *update) {
  int stores = 0;
  list_each (access, store->statement->accesses) {
    if ((*access)->array == store->array && (*access)->address != store->address)
      return false;
    stores += (*access)->writes && (*access)->address == store->address;
  }
  list_each (action, store->statement->actions)
    if (reads_it(form, action->guard) || reads_it(form, action->address) ||
        (action != update && reads_it(form, action->value)))
      return false;
  return stores == 1;
}

static void find_update(loop_model *model, const model_access *store, model_action *action) {
  static const ir_op operations[] = {IR_ADD, IR_MUL, IR_MIN, IR_MAX, IR_AND, IR_OR, IR_XOR};
  for (int i = 0; i < COUNT_OF(operations) && !action->contribution; i++) {
    update_form form = {model->ir, store->address, store->type, operations[i]};
    if (!could_regroup(model, store, form.op) || !is_only_use(&form, store, action))
      continue;
    action->reduce_op = form.op;
    action->contribution = contribution_in(&form, action->value, 0);
  }
  if (!action->contribution || may_regroup(model, store, action->reduce_op))
    return;
  action->contribution = NULL;
  int innermost = store->statement->depth - 1;
  if (innermost >= 0 && !access_moves(store, innermost)) {
    ir_op op = action->reduce_op;
    const char *symbol = op == IR_ADD ? "+" : op == IR_MUL ? "*" : op == IR_MIN ? "min" : "max";
    model->helpful_clause =
        arena_format(model->memory, "reduction(%s:%s)", symbol, store->array->name);
  }
}

void updates_find(loop_model *model, model_statement *statement) {
  list_each (action, statement->actions)
    list_each (access, statement->accesses)
      if ((*access)->writes && (*access)->address == action->address)
        find_update(model, *access, action);
}
