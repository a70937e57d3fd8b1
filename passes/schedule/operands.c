/* Chooses what a register block packs. Work that is done on one operand alone, such as scaling it,
   is done once as it is packed, rather than for each result that it reaches. */
#include "passes/ir/walk.h"
#include "passes/nest/facts.h"
#include "passes/schedule/planner.h"

enum {
  MAX_PACKED = 2
};

static bool can_pack(const plan_node *pack, const model_access *load, int still) {
  const model_statement *statement = load->statement;
  if (load->writes || load->guard || load->array->is_scalar || load->type.kind == IR_POINTER ||
      load->type.kind == IR_OPAQUE || access_moves(load, still) ||
      !access_moves(load, row_entry_of(pack->across->row, statement)->counter) ||
      !access_moves(load, row_entry_of(pack->along->row, statement)->counter))
    return false;
  return !ir_contains_op(load->address, IR_SELECT);
}

/* The one part of the statement that has `e` for an operand, or null. */
static ir_expr *only_user(const model_statement *statement, ir_expr_list parts, const ir_expr *e) {
  list_each (action, statement->actions)
    if (action->value == e)
      return NULL;
  ir_expr *user = NULL;
  list_each (part, parts)
    for (int i = 0; i < (*part)->operand_count; i++) {
      if ((*part)->operands[i] != e || *part == user)
        continue;
      if (user)
        return NULL;
      user = *part;
    }
  return user;
}

static bool needs_only(const loop_model *model, const ir_expr *user, const ir_expr *e) {
  bool is_arithmetic = user->op == IR_NEG || user->op == IR_ABS || user->op == IR_CONVERT ||
                       (user->op >= IR_ADD && user->op <= IR_MUL) ||
                       (user->op == IR_DIV && user->type.kind == IR_FLOAT);
  if (!is_arithmetic || user->guard || (user->type.kind != IR_FLOAT && !ir_is_integer(user->type)))
    return false;
  for (int i = 0; i < user->operand_count; i++)
    if (user->operands[i] != e && !nest_is_fixed(model->nest, user->operands[i]))
      return false;
  return true;
}

/* Null unless the statement has just one load for the access. */
static ir_expr *lone_value(const loop_model *model, const model_access *access) {
  const model_statement *statement = access->statement;
  table seen = table_create(model->memory);
  ir_expr_list parts = {0};
  list_each (action, statement->actions) {
    ir_collect(action->guard, &seen, &parts);
    ir_collect(action->address, &seen, &parts);
    ir_collect(action->value, &seen, &parts);
  }
  ir_expr *value = NULL;
  int loads = 0;
  list_each (part, parts)
    if ((*part)->op == IR_LOAD && (*part)->operands[0] == access->address) {
      value = *part;
      loads++;
    }
  if (loads != 1)
    return NULL;
  int widest = statement_element_bytes(statement);
  for (ir_expr *user; (user = only_user(statement, parts, value)); value = user)
    if (!needs_only(model, user, value) || ir_type_bytes(user->type) > widest)
      break;
  return value;
}

void pack_operands(const loop_model *model, plan_node *pack, int still, bool only_awkward) {
  const model_statement *statement = heaviest_statement(model, pack->statements);
  int across = row_entry_of(pack->across->row, statement)->counter;
  int most = model->job->input->clauses.no_heap ? 1 : MAX_PACKED;
  list_each (load, statement->accesses) {
    ir_expr *value = can_pack(pack, *load, still) ? lone_value(model, *load) : NULL;
    if (value && pack->packed.count < most &&
        (!only_awkward || value->op != IR_LOAD || access_is_scattered(*load, across)))
      list_push(model->memory, pack->packed, (packed_operand){*load, value});
  }
}
