/* Induction variables, swapped pointers, toggles and accumulators. */
#include "passes/nest/carried.h"

#include "passes/ir/build.h"
#include "passes/nest/facts.h"

enum {
  MAX_PERIOD = 4,
  MAX_STEP_DEPTH = 40,
  MAX_FLAG_DEPTH = 8
};

static void carry(executor *run, carried_set *set, ir_var *var) {
  ir_expr *first = var ? execute_value(run, var) : NULL;
  if (!first || (first->var && first->var->id > set->trip->var->id))
    return;
  ir_var *symbol = ir_new_var(run->ir, var->name, var->type);
  nest_set_role(run->nest, symbol, (var_role){.carried = true});
  carried_value value = {.var = var, .first = first, .symbol = ir_use(run->ir, symbol)};
  list_push(run->nest->job->memory, set->values, value);
  execute_assign(run, var, value.symbol);
}

carried_set carried_begin(executor *run, const ir_block *body, ir_expr *trip) {
  carried_set set = {.trip = trip};
  ir_block all = ir_all_stmts(run->ir, body);
  list_each (statement, all)
    if ((*statement)->kind == IR_ASSIGN || (*statement)->kind == IR_REDUCE)
      carry(run, &set, (*statement)->var);
  list_each (cell, run->nest->cells) {
    carry(run, &set, (*cell)->variable);
    carry(run, &set, (*cell)->assigned);
  }
  return set;
}

bool carried_is_invariant(const executor *run, const carried_set *set, const ir_expr *e) {
  return nest_facts(run->nest, e).newest < set->trip->var->id;
}

ir_rewriter carried_closed_forms(const executor *run, const carried_set *set) {
  ir_rewriter rewriter = ir_rewriter_create(run->ir);
  list_each (value, set->values)
    if (value->closed)
      ir_rewriter_bind(&rewriter, value->symbol->var, value->closed);
  return rewriter;
}

static ir_type step_type(const carried_value *value) {
  return value->var->type.kind == IR_POINTER ? ir_index() : value->var->type;
}

static ir_expr *add_step(ir_context *ir, const carried_value *value, ir_op op, ir_expr *a,
                         ir_expr *b) {
  return value->no_wrap ? ir_binary_no_wrap(ir, op, a, b) : ir_binary(ir, op, a, b);
}

/* What `e` adds to the value's symbol, or null if it does something else. */
static ir_expr *find_step(ir_context *ir, carried_value *value, ir_expr *e, int depth) {
  if (e == value->symbol)
    return ir_integer(ir, step_type(value), 0);
  bool same_kind = (e->type.kind == IR_POINTER) == (value->var->type.kind == IR_POINTER);
  bool wide_enough = e->type.bits >= value->var->type.bits && e->type.kind != IR_FLOAT;
  if (depth > MAX_STEP_DEPTH || !same_kind || !wide_enough)
    return NULL;
  value->no_wrap &= e->no_wrap && e->op != IR_CONVERT;
  if (e->op == IR_CONVERT)
    return find_step(ir, value, e->operands[0], depth + 1);
  if (e->op != IR_ADD && e->op != IR_SUB)
    return NULL;
  int side = e->op == IR_ADD && !ir_mentions(e->operands[0], value->symbol->var) ? 1 : 0;
  ir_expr *inner = find_step(ir, value, e->operands[side], depth + 1);
  if (!inner || e->operands[1 - side]->type.kind == IR_POINTER)
    return NULL;
  return add_step(ir, value, e->op, inner, ir_convert(ir, step_type(value), e->operands[1 - side]));
}

static ir_expr *trip_as(ir_context *ir, const carried_value *value, ir_expr *trip) {
  ir_expr model = {.op = IR_CONVERT, .type = step_type(value), .operand_count = 1};
  model.operands = &trip;
  model.no_wrap = value->no_wrap;
  return ir_make(ir, &model);
}

static ir_expr *as_progression(executor *run, const carried_set *set, carried_value *value,
                               ir_expr *next) {
  ir_context *ir = run->ir;
  ir_type type = value->var->type;
  if (!(ir_is_integer(type) || type.kind == IR_POINTER) || type.bits > 64)
    return NULL;
  value->no_wrap = true;
  ir_expr *step = find_step(ir, value, next, 0);
  if (step && nest_facts(run->nest, step).depth < nest_facts(run->nest, set->trip).depth)
    step = cells_settle(run->nest, step);
  if (!step || !carried_is_invariant(run, set, step))
    return NULL;
  value->step = step;
  ir_expr *distance = add_step(ir, value, IR_MUL, trip_as(ir, value, set->trip), step);
  return add_step(ir, value, IR_ADD, value->first, distance);
}

static ir_expr *as_cycle(ir_context *ir, ir_expr *trip, ir_expr *const *values, int period) {
  ir_expr *phase = ir_binary(ir, IR_REM, trip, ir_number(ir, period));
  ir_expr *form = values[period - 1];
  for (int i = period - 2; i >= 0; i--)
    form = ir_select(ir, ir_eq(ir, phase, ir_number(ir, i)), values[i], form);
  return form;
}

/* Variables that hand their values round, as swapped buffers do. */
static ir_expr *as_rotation(executor *run, const carried_set *set, const carried_value *value) {
  ir_expr *values[MAX_PERIOD];
  const carried_value *holder = value;
  for (int period = 1; period <= MAX_PERIOD; period++) {
    values[period - 1] = holder->first;
    const carried_value *source = NULL;
    list_each (other, set->values)
      if (other->symbol == holder->next)
        source = other;
    if (source == value)
      return as_cycle(run->ir, set->trip, values, period);
    if (!source)
      return NULL;
    holder = source;
  }
  return NULL;
}

/* `k - x` and `x ^ k` undo themselves. */
static ir_expr *as_toggle(executor *run, const carried_set *set, const carried_value *value) {
  ir_expr *next = value->next;
  if (!ir_is_integer(next->type) || (next->op != IR_SUB && next->op != IR_XOR))
    return NULL;
  int side = next->op == IR_SUB ? 1 : 0;
  if (next->operands[side] != value->symbol || next->operands[1 - side]->op != IR_CONSTANT)
    return NULL;
  ir_expr *values[] = {value->first,
                       ir_substitute(run->ir, next, value->symbol->var, value->first)};
  return as_cycle(run->ir, set->trip, values, 2);
}

static bool depends_only_on_trip(const executor *run, const carried_set *set, const ir_expr *e) {
  return nest_facts(run->nest, e).newest <= set->trip->var->id && !nest_facts(run->nest, e).data;
}

/* A value that the previous iteration computed afresh, perhaps under an invariant condition. */
static ir_expr *as_previous(executor *run, const carried_set *set, const carried_value *value,
                            ir_expr *next) {
  ir_context *ir = run->ir;
  ir_expr *assigned = ir_lt(ir, ir_number(ir, 0), set->trip);
  if (next->op == IR_SELECT && next->operands[2] == value->symbol &&
      carried_is_invariant(run, set, next->operands[0])) {
    assigned = ir_and(ir, assigned, next->operands[0]);
    next = next->operands[1];
  }
  if (!depends_only_on_trip(run, set, next))
    return NULL;
  ir_expr *previous = ir_substitute(ir, next, set->trip->var, ir_offset(ir, set->trip, -1));
  return ir_select(ir, assigned, previous, value->first);
}

static ir_expr *find_closed_form(executor *run, const carried_set *set, carried_value *value,
                                 ir_expr *next) {
  ir_expr *form = as_rotation(run, set, value);
  if (!form)
    form = as_progression(run, set, value, next);
  if (!form)
    form = as_toggle(run, set, value);
  if (!form)
    form = as_ring_position(run, set, value, next);
  return form ? form : as_previous(run, set, value, next);
}

void carried_solve(executor *run, carried_set *set) {
  list_each (value, set->values)
    value->next = execute_value(run, value->var);
  for (bool progress = true; progress;) {
    progress = false;
    ir_rewriter known = carried_closed_forms(run, set);
    list_each (value, set->values) {
      if (value->closed)
        continue;
      value->closed = find_closed_form(run, set, value, ir_rewrite(&known, value->next));
      progress |= value->closed != NULL;
    }
  }
}

ir_expr *carried_new_local(executor *run, const ir_var *var, nest_loop *scope) {
  ir_expr *local =
      nest_new_local(run->nest, var->name, ir_type_bytes(nest_stored_type(var->type)), scope);
  nest_role(run->nest, local).local->origin = var;
  return local;
}

void carried_store(executor *run, ir_expr *local, ir_expr *value) {
  execute_add(run, ITEM_STORE, local, ir_convert(run->ir, nest_stored_type(value->type), value));
}

ir_expr *carried_load(executor *run, ir_expr *local, const ir_var *var) {
  return ir_convert(run->ir, var->type,
                    execute_load(run, var->name, nest_stored_type(var->type), local));
}

static void remove_item(nest_items *items, int position) {
  items->count--;
  for (int i = position; i < items->count; i++)
    items->items[i] = items->items[i + 1];
}

/* A sum over two loops needs one local, not one for each loop with copies between them. Returns
   the inner loop's local if the value only passes through it, having dropped the copy in. */
static ir_expr *adopt_inner_local(executor *run, const carried_value *value, nest_loop *loop) {
  const nest_item *load = nest_role(run->nest, value->next).result_of;
  nest_local *local = load && load->address ? nest_role(run->nest, load->address).local : NULL;
  if (!local || local->scope != loop || load->parent != loop || load->guard != run->guard)
    return NULL;
  int copy_in = -1;
  int uses = 0;
  for (int i = 0; i < loop->body.count; i++) {
    const nest_item *item = loop->body.items[i];
    uses += item->address == load->address;
    if (uses == 1 && item->address == load->address && item->kind == ITEM_STORE &&
        item->value == value->symbol && item->guard == run->guard)
      copy_in = i;
  }
  if (copy_in < 0 || !local->origin)
    return NULL;
  remove_item(&loop->body, copy_in);
  local->scope = run->loop;
  return load->address;
}

/* For a flag such as `if (...) changed = 1`, whether `e` raises it; else null. */
static ir_expr *raises_flag(const executor *run, carried_value *value, ir_expr *e, int depth) {
  if (e == value->symbol)
    return ir_truth(run->ir, false);
  if (e->op == IR_CONSTANT && (!value->raised || value->raised == e)) {
    value->raised = e;
    return ir_truth(run->ir, true);
  }
  if (e->op != IR_SELECT || depth > MAX_FLAG_DEPTH)
    return NULL;
  ir_expr *yes = raises_flag(run, value, e->operands[1], depth + 1);
  ir_expr *no = yes ? raises_flag(run, value, e->operands[2], depth + 1) : NULL;
  return no ? ir_select(run->ir, e->operands[0], yes, no) : NULL;
}

/* Whether any iteration raises a flag is an integer reduction, and so free of order. */
static bool spill_as_flag(executor *run, carried_value *value, nest_loop *loop) {
  ir_context *ir = run->ir;
  ir_expr *raises = raises_flag(run, value, value->next, 0);
  if (!raises || !value->raised) {
    value->raised = NULL;
    return false;
  }
  nest_loop *outer = run->loop;
  ir_var *flag = ir_new_var(ir, value->var->name, ir_signed(32));
  value->local = carried_new_local(run, flag, outer);
  carried_store(run, value->local, ir_integer(ir, flag->type, 0));
  run->loop = loop;
  ir_expr *before = carried_load(run, value->local, flag);
  carried_store(run, value->local,
                ir_binary(ir, IR_OR, before, ir_convert(ir, flag->type, raises)));
  run->loop = outer;
  return true;
}

static void spill_as_it_is(executor *run, carried_value *value, nest_loop *loop) {
  nest_loop *outer = run->loop;
  ir_expr *adopted = adopt_inner_local(run, value, loop);
  value->local = adopted ? adopted : carried_new_local(run, value->var, outer);
  nest_role(run->nest, value->local).local->is_carried = true;
  carried_store(run, value->local, value->first);
  run->loop = loop;
  if (!adopted)
    carried_store(run, value->local, value->next);
  run->loop = outer;
}

ir_expr *carried_reload(executor *run, const carried_value *value) {
  if (!value->raised)
    return carried_load(run, value->local, value->var);
  ir_expr *flag = carried_load(run, value->local, nest_role(run->nest, value->local).local->origin);
  return ir_select(run->ir, ir_convert(run->ir, ir_bool(), flag), value->raised, value->first);
}

void carried_spill(executor *run, carried_set *set, nest_loop *loop) {
  nest_loop *outer = run->loop;
  nest_items starts = {0};
  list_each (value, set->values) {
    if (value->closed)
      continue;
    if (!spill_as_flag(run, value, loop))
      spill_as_it_is(run, value, loop);
    run->loop = loop;
    value->closed = carried_reload(run, value);
    list_push(run->nest->job->memory, starts, list_last(loop->body));
    loop->body.count--;
    run->loop = outer;
  }
  list_each (item, loop->body)
    list_push(run->nest->job->memory, starts, *item);
  loop->body = starts;
}
