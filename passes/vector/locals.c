/* Turns declared storage into variables where every access to it is at a constant offset, as it is
   for a struct, or for a small array once its loops are unrolled. */
#include "passes/vector/stages.h"

enum {
  MAX_FIELDS = 128
};

typedef struct {
  int64_t offset;
  ir_var *var;
} field;

typedef struct {
  LIST(field) fields;
  const ir_stmt *plan; /* the innermost planned loop that it is declared in */
  bool refused;
} local;

typedef struct {
  vectoriser *v;
  table locals; /* by the use of their storage */
} scalariser;

/* Addresses are in normal form, so the storage is the address itself or has a constant added. */
static local *local_at(scalariser *s, const ir_expr *address, int64_t *offset) {
  bool displaced = address->op == IR_ADD && address->operands[1]->op == IR_CONSTANT;
  *offset = displaced ? address->operands[1]->integer : 0;
  return table_get(&s->locals, displaced ? address->operands[0] : address);
}

/* The variable for an access, which is made if it is new; null if it has none. */
static ir_var *field_at(scalariser *s, const ir_expr *address, ir_type type) {
  int64_t offset;
  local *owner = local_at(s, address, &offset);
  if (!owner || owner->refused)
    return NULL;
  list_each (known, owner->fields) {
    if (known->offset == offset && ir_same_type(known->var->type, type))
      return known->var;
    owner->refused |= known->offset < offset + ir_type_bytes(type) &&
                      offset < known->offset + ir_type_bytes(known->var->type);
  }
  owner->refused |= owner->fields.count == MAX_FIELDS;
  list_push(s->v->memory, owner->fields, (field){offset, ir_new_var(s->v->ir, "field", type)});
  return NULL;
}

static void note_escape(scalariser *s, const ir_expr *e) {
  int64_t offset;
  local *owner = e ? local_at(s, e, &offset) : NULL;
  if (owner)
    owner->refused = true;
}

static void note_part(scalariser *s, const ir_expr *part) {
  int64_t offset;
  if (part->op == IR_LOAD)
    field_at(s, part->operands[0], part->type);
  else if (!local_at(s, part, &offset))
    for (int i = 0; i < part->operand_count; i++)
      note_escape(s, part->operands[i]);
}

/* A variable that a planned loop assigns is private to an iteration, so what is declared outside
   such a loop and stored in it must stay in memory. */
static void note_statements(scalariser *s, const ir_block *block, const ir_stmt *plan) {
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    int64_t offset;
    note_escape(s, statement->value);
    if (statement->kind == IR_DECLARE)
      local_at(s, ir_use(s->v->ir, statement->var), &offset)->plan = plan;
    local *target = statement->kind == IR_STORE ? local_at(s, statement->address, &offset) : NULL;
    if (target) {
      target->refused |= target->plan != plan;
      field_at(s, statement->address, statement->value->type);
    }
    bool planned = statement->plan.vector || statement->plan.copies > 1;
    note_statements(s, &statement->body, planned ? statement : plan);
    note_statements(s, &statement->otherwise, plan);
  }
}

static ir_block replace_stores(scalariser *s, ir_rewriter *loads, const ir_block *block) {
  ir_context *ir = s->v->ir;
  ir_block result = {0};
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    ir_builder at = {ir, &result, statement->location};
    const local *declared =
        statement->kind == IR_DECLARE ? table_get(&s->locals, ir_use(ir, statement->var)) : NULL;
    if (declared && !declared->refused) {
      list_each (own, declared->fields)
        ir_put_assign(&at, own->var, ir_undefined(ir, own->var->type));
      continue;
    }
    ir_var *target = statement->kind == IR_STORE
                         ? field_at(s, statement->address, statement->value->type)
                         : NULL;
    if (target) {
      ir_expr *value = ir_rewrite(loads, statement->value);
      ir_expr *guard = ir_rewrite(loads, statement->guard);
      ir_put_assign(&at, target, guard ? ir_select(ir, guard, value, ir_use(ir, target)) : value);
      continue;
    }
    ir_stmt *copy = put_rewritten(&at, loads, statement);
    copy->body = replace_stores(s, loads, &statement->body);
    copy->otherwise = replace_stores(s, loads, &statement->otherwise);
  }
  return result;
}

ir_block scalarise_locals(vectoriser *v, const ir_block *block) {
  ir_context *ir = v->ir;
  scalariser s = {v, table_create(v->memory)};
  ir_block all = ir_all_stmts(ir, block);
  list_each (statement, all)
    if ((*statement)->kind == IR_DECLARE)
      table_put(&s.locals, ir_use(ir, (*statement)->var), arena_new(v->memory, local));
  if (s.locals.count == 0)
    return *block;

  ir_expr_list parts = ir_block_parts(ir, block);
  list_each (part, parts)
    note_part(&s, *part);
  note_statements(&s, block, NULL);
  ir_rewriter loads = ir_rewriter_create(ir);
  list_each (part, parts) {
    ir_var *var = (*part)->op == IR_LOAD ? field_at(&s, (*part)->operands[0], (*part)->type) : NULL;
    if (var)
      table_put(&loads.done, *part, ir_use(ir, var));
  }
  return replace_stores(&s, &loads, block);
}
