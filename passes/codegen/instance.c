/* Writes a statement's body, with the new loops' variables for its counters, and with variables
   and buffers for its scalars. */
#include "passes/codegen/instance.h"
#include "passes/algebra/poly.h"

#include "passes/model/bounds.h"
#include "passes/model/reductions.h"

static ir_expr *counter_of(const instance *self, int d) {
  return ir_rewrite((ir_rewriter *)&self->rewriter,
                    ir_use(self->ir, statement_loop(self->statement, d)->counter));
}

void instance_bind_row(instance *self, const schedule_row *row, ir_expr *value) {
  const row_entry *entry = row_entry_of(row, self->statement);
  if (entry->counter < 0)
    return;
  ir_expr *unshifted = ir_sub(self->ir, value, bounds_constant_part(self->w->model, entry->value));
  ir_expr *counter = ir_scale(self->ir, unshifted, entry->coefficients[entry->counter]);
  ir_rewriter_bind(&self->rewriter, statement_loop(self->statement, entry->counter)->counter,
                   poly_canonical(self->ir, counter));
}

/* Where two loops name one counter, the outer one is the steadier. */
instance instance_at(const code_writer *w, const plan_node *node,
                     const model_statement *statement) {
  instance self = {w, w->model->ir, statement, node, ir_rewriter_create(w->model->ir)};
  for (; node; node = node->parent)
    if (node->kind == PLAN_LOOP)
      instance_bind_row(&self, node->row, ir_use(self.ir, node->first));
  return self;
}

static const model_access *access_at(const instance *self, const ir_expr *address, ir_type type) {
  list_each (access, self->statement->accesses)
    if ((*access)->address == address && ir_same_type((*access)->type, type))
      return *access;
  return NULL;
}

static const scalar_home *home_of(const instance *self, const model_access *access) {
  static const scalar_home none = {0};
  const scalar_home *home = table_get(&self->w->storage->homes, access->array);
  return home ? home : &none;
}

static ir_expr *address_in_buffer(const instance *self, const heap_buffer *buffer) {
  ir_context *ir = self->ir;
  ir_expr *position = ir_number(ir, 0);
  list_each (axis, buffer->axes)
    position = ir_add(ir, ir_mul(ir, position, axis->count),
                      ir_sub(ir, counter_of(self, axis->dimension), axis->first));
  return ir_add(ir, ir_use(ir, buffer->pointer), ir_scale(ir, position, buffer->item_bytes));
}

ir_expr *instance_address(instance *self, const model_access *access) {
  if (home_of(self, access)->buffer)
    return address_in_buffer(self, home_of(self, access)->buffer);
  return poly_canonical(self->ir, ir_rewrite(&self->rewriter, access->address));
}

static ir_access knowledge_of(const instance *self, const model_access *access) {

  ir_access known = {.alias_class = access->array->number + 1,
                     .exclusive = self->node->kind == PLAN_STATEMENT};
  list_each (each, self->statement->accesses) {
    const model_access *other = *each;
    if (other->address != access->address)
      continue;
    known.alias_class = other->array == access->array ? known.alias_class : 0;
    known.exclusive = known.exclusive && ir_same_type(other->type, access->type) &&
                      access_is_exclusive(self->w, self->node, other);
  }
  return known;
}

/* Only loops along diagonals ask, and those are the source's two innermost. */
static bool is_unchanged(const instance *self, const model_access *load, ir_access known) {
  const plan_node *outer = self->node;
  while (outer && !outer->diagonal)
    outer = outer->parent;
  if (!outer || self->node->kind != PLAN_STATEMENT || known.alias_class == 0 ||
      !load->array->written)
    return false;
  list_each (store, load->array->accesses)
    if ((*store)->writes && statement_in(outer->statements, (*store)->statement) &&
        dependences_flow_nearby(*store, load))
      return false;
  return true;
}

static ir_expr *load_through(instance *self, const model_access *access, ir_expr *guard) {
  if (home_of(self, access)->variable)
    return ir_use(self->ir, home_of(self, access)->variable);
  ir_expr *address = instance_address(self, access);
  ir_expr model = {.op = IR_LOAD, .type = access->type, .operand_count = 1, .operands = &address};
  model.guard = guard;
  model.access = knowledge_of(self, access);
  model.access.is_unchanged = is_unchanged(self, access, model.access);
  return ir_make(self->ir, &model);
}

/* Loads are looked up by the address that the model knows, so they go first. */
ir_expr *instance_translate(instance *self, ir_expr *e) {
  ir_expr_list parts = ir_parts(self->ir, e);
  list_each (each, parts) {
    ir_expr *load = *each;
    if (load->op != IR_LOAD || table_get(&self->rewriter.done, load))
      continue;
    const model_access *access = access_at(self, load->operands[0], load->type);
    ir_expr *guard = ir_rewrite(&self->rewriter, load->guard);
    table_put(&self->rewriter.done, load, load_through(self, access, guard));
  }
  return ir_rewrite(&self->rewriter, e);
}

static void store_through(instance *self, const ir_builder *at, const model_access *access,
                          ir_expr *address, model_action action) {
  ir_var *variable = home_of(self, access)->variable;
  if (variable) {
    ir_expr *old = ir_use(self->ir, variable);
    ir_put_assign(at, variable,
                  action.guard ? ir_select(self->ir, action.guard, action.value, old)
                               : action.value);
    return;
  }
  ir_stmt *store = ir_put_store(at, address, action.value);
  store->guard = action.guard;
  store->access = knowledge_of(self, access);
}

static ir_var *partial_of(const code_writer *w, const model_action *action) {
  list_each (each, w->gatherings)
    if (each->action == action)
      return each->partial;
  return NULL;
}

/* With several actions, whatever an earlier one could change is evaluated first. */
static ir_expr *prepare(instance *self, const ir_builder *at, ir_expr *original,
                        ir_expr *translated) {
  if (!translated || self->statement->actions.count == 1)
    return translated;
  bool is_value = translated->type.kind != IR_BOOL && translated->type.kind != IR_POINTER;
  return is_value || statement_reads_changing(self->w->model, self->statement, original)
             ? ir_put_let(at, "value", translated)
             : translated;
}

static model_action prepare_action(instance *self, ir_builder *at, const model_action *action) {
  model_action ready = *action;
  at->location = action->location;
  ir_expr *value = partial_of(self->w, action) ? action->contribution : action->value;
  ready.guard = prepare(self, at, action->guard, instance_translate(self, action->guard));
  ready.value = prepare(self, at, value, instance_translate(self, value));
  const model_access *access = access_at(self, action->address, action->value->type);
  if (access && !home_of(self, access)->variable) {
    instance_translate(self, action->address);
    ready.address = prepare(self, at, action->address, instance_address(self, access));
  }
  return ready;
}

void write_instance(const code_writer *w, const plan_node *leaf) {
  const model_statement *statement = leaf->statement;
  instance self = instance_at(w, leaf, statement);
  instance_use_packs(&self);
  ir_builder at = w->at;
  model_action *ready = arena_array(w->model->memory, model_action, statement->actions.count);
  for (int i = 0; i < statement->actions.count; i++)
    ready[i] = prepare_action(&self, &at, &statement->actions.items[i]);
  for (int i = 0; i < statement->actions.count; i++) {
    const model_action *action = &statement->actions.items[i];
    at.location = action->location;
    if (partial_of(w, action)) {
      ir_stmt *reduce = ir_put_assign(&at, partial_of(w, action), ready[i].value);
      reduce->kind = IR_REDUCE;
      reduce->reduce_op = action->reduce_op;
      reduce->guard = ready[i].guard;
    } else if (action->address) {
      store_through(&self, &at, access_at(&self, action->address, action->value->type),
                    ready[i].address, ready[i]);
    } else if (statement->actions.count == 1 && ready[i].value->op == IR_CALL) {
      ir_put_eval(&at, ready[i].value);
    }
  }
}

/* Whether a store is an update whose place the loop does not move. */
static bool is_gathered(const plan_node *loop, const model_access *store) {
  int d = row_entry_of(loop->row, store->statement)->counter;
  return d >= 0 && reduction_can_gather(store, d);
}

void write_gathering_start(code_writer *w, const plan_node *loop) {
  ir_context *ir = w->model->ir;
  list_each (statement, w->model->statements)
    list_each (store, (*statement)->accesses) {
      if (!statement_in(loop->statements, *statement) || !is_gathered(loop, *store))
        continue;
      const model_action *action = reduction_of(*store);
      ir_expr *start =
          ir_put_let(&w->at, "partial", reduction_identity(ir, action->reduce_op, (*store)->type));
      list_push(w->model->memory, w->gatherings, (gathering){action, *store, start->var});
    }
}

void write_gathering_end(const code_writer *w, const plan_node *loop) {
  ir_context *ir = w->model->ir;
  list_each (each, w->gatherings) {
    instance self = instance_at(w, loop->parent, each->store->statement);
    instance_translate(&self, each->store->address);
    ir_expr *old = load_through(&self, each->store, NULL);
    model_action combined = {
        .value = ir_binary(ir, each->action->reduce_op, ir_use(ir, each->partial), old)};
    store_through(&self, &w->at, each->store, instance_address(&self, each->store), combined);
  }
}
