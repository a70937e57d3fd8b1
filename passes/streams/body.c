/* Prepares a kernel's body: evaluates it, drops what nothing needs, and checks what is left. */
#include "passes/streams/evaluate.h"

enum {
  /* Loops are unrolled this far as a matter of course, and further only to find neighbours. */
  USUAL_TURNS = 32,
  MOST_TURNS = 512,
  CALL_COST = 20,
  LOOP_COST = 200
};

/* ---- Dead code */

typedef struct {
  ir_context *ir;
  table needed; /* expressions */
  ir_expr_list order;
} liveness;

static bool is_needed(const liveness *live, ir_var *var) {
  return table_get(&live->needed, ir_use(live->ir, var)) != NULL;
}

static void need_exprs(liveness *live, const ir_stmt *statement) {
  ir_expr *exprs[IR_STMT_MAX_EXPRS];
  for (int i = ir_stmt_exprs(statement, exprs); i-- > 0;)
    ir_collect(exprs[i], &live->needed, &live->order);
}

/* Returns the statements that matter, given what is known to be needed, and adds to that. */
static ir_block keep_needed(liveness *live, const ir_block *block) {
  arena *memory = ir_arena(live->ir);
  ir_block kept = {arena_array(memory, ir_stmt *, block->count + 1), 0, 0};
  kept.items += block->count;
  for (int i = block->count; i-- > 0;) {
    ir_stmt statement = *block->items[i];
    statement.body = keep_needed(live, &statement.body);
    statement.otherwise = keep_needed(live, &statement.otherwise);
    bool matters = true;
    if (statement.kind == IR_ASSIGN)
      matters =
          is_needed(live, statement.var) ||
          (statement.value->op == IR_CALL && statement.value->callee->effect == IR_EFFECT_ANY);
    else if (statement.kind == IR_IF || statement.kind == IR_FOR)
      matters = statement.body.count + statement.otherwise.count > 0;
    if (!matters)
      continue;
    need_exprs(live, &statement);
    *--kept.items = arena_copy(memory, &statement, sizeof statement);
    kept.capacity = ++kept.count;
  }
  return kept;
}

static void drop_dead_code(liveness *live, kernel_body *body) {
  list_each (cell, body->cells) {
    ir_collect(cell->after, &live->needed, &live->order);
    ir_collect(cell->is_stored, &live->needed, &live->order);
  }
  ir_block all = body->code;
  for (int known = -1; known < live->order.count;) {
    known = live->order.count;
    body->code = keep_needed(live, &all);
  }
  list_each (cell, body->cells)
    cell->is_read = is_needed(live, cell->before);
}

/* ---- The body */

static int slot_number(const ir_var_list *slots, const ir_var *object) {
  for (int slot = 0; slot < slots->count; slot++)
    if (slots->items[slot] == object)
      return slot;
  return -1;
}

static void take_cells(const evaluator *e, const ir_var_list *slots, kernel_body *body) {
  list_each (cell, e->cells) {
    int slot = slot_number(slots, cell->object);
    ir_expr *after = evaluated_value(e, cell->var);
    ir_expr *is_stored = after && cell->is_stored ? evaluated_value(e, cell->is_stored) : NULL;
    if (is_stored && ir_is_constant(is_stored, 1))
      is_stored = NULL;
    if (slot >= 0)
      list_push(
          ir_arena(e->ir), body->cells,
          (body_cell){slot, cell->offset, cell->var->type, cell->var, false, after, is_stored});
  }
}

/* A slot, or a local array that was taken apart, whose address the code still uses. */
static ir_var *find_escape(const evaluator *e, const ir_var_list *slots, const liveness *live) {
  list_each (part, live->order) {
    ir_var *var = (*part)->op == IR_VARIABLE ? (*part)->var : NULL;
    if (var &&
        (var->storage_bytes > 0 ? !table_get(e->in_memory, var) : slot_number(slots, var) >= 0))
      return var;
  }
  return e->clash;
}

static int cost_of(ir_context *ir, const kernel_body *body, const liveness *live) {
  int cost = 0;
  list_each (part, live->order)
    cost += (*part)->op == IR_CALL ? CALL_COST : (*part)->operand_count > 0;
  list_each (cell, body->cells)
    cost += cell->is_read;
  ir_block statements = ir_all_stmts(ir, &body->code);
  list_each (statement, statements)
    if ((*statement)->kind == IR_FOR || (*statement)->kind == IR_LOOP)
      cost += LOOP_COST;
  return cost;
}

static evaluator new_evaluator(ir_context *ir, const ir_var_list *slots, kernel_body *body) {
  arena *memory = ir_arena(ir);
  evaluator e = {.ir = ir,
                 .slots = table_create(memory),
                 .at = {ir, &body->code, 0},
                 .values = table_create(memory),
                 .ranges = table_create(memory)};
  list_each (slot, *slots)
    if (*slot)
      table_put(&e.slots, *slot, *slot);
  return e;
}

kernel_body *body_prepare(ir_context *ir, const ir_block *code, const ir_var_list *slots,
                          constant_reader *read_constant, bool exact_stores,
                          const char **obstacle) {
  arena *memory = ir_arena(ir);
  table in_memory = table_create(memory);
  for (int most_turns = USUAL_TURNS;;) {
    kernel_body *body = arena_new(memory, kernel_body);
    evaluator e = new_evaluator(ir, slots, body);
    e.read_constant = read_constant;
    e.exact_stores = exact_stores;
    e.in_memory = &in_memory;
    e.most_turns = most_turns;
    if (!evaluate_function(&e, code)) {
      *obstacle = "its body is too large to unroll";
      return NULL;
    }
    take_cells(&e, slots, body);
    liveness live = {ir, table_create(memory), {0}};
    drop_dead_code(&live, body);
    ir_var *escape = find_escape(&e, slots, &live);
    if (!escape) {
      body->cost = cost_of(ir, body, &live);
      find_reaches(ir, &e.ranges, body);
      share_calls(ir, body);
      name_shared_values(ir, body);
      return body;
    }
    if (escape->storage_bytes > 0) {
      table_put(&in_memory, escape, escape);
    } else if (most_turns < MOST_TURNS) {
      most_turns = MOST_TURNS;
      in_memory = table_create(memory);
    } else {
      *obstacle = arena_format(memory, "it does not reach the items of '%s' at constant subscripts",
                               escape->name);
      return NULL;
    }
  }
}
