/* Finds the loops of a node that differ only in the values that they are given, as those of a
   filter bank do, so that they can be compiled once. */
#include "passes/ir/walk.h"
#include "passes/nodes/writer.h"

#include <inttypes.h>
#include <string.h>

/* GCC takes about 50 ms over a loop with its copies for wider vectors, and half that without. */
enum {
  MOST_WITH_COPIES = 32,
  MOST_REBUILT = 80
};

typedef struct {
  writer *w;
  table varying;  /* variables that change within the batch, or that lead into a stream */
  table lifted;   /* the variable that stands for each value */
  bool has_loops; /* whose counters need their constants */
  bool has_calls; /* which GCC may replace if it knows an argument, as in pow(x, 2) */
} lifter;

static bool is_fixed(const lifter *l, const ir_expr *e) {
  if (e->op == IR_VARIABLE)
    return !table_get(&l->varying, e->var) && e->var->storage_bytes == 0;
  return e->op == IR_ADD && e->operands[1]->op == IR_CONSTANT && is_fixed(l, e->operands[0]);
}

static ir_expr *lift(lifter *l, ir_expr *e) {
  if (!table_get(&l->lifted, e))
    table_put(&l->lifted, e, ir_put_let(&l->w->outer, "given", e));
  return table_get(&l->lifted, e);
}

static ir_expr *lift_constants(void *data, ir_expr *e) {
  lifter *l = data;
  if (e->op == IR_CONSTANT && e->type.kind == IR_FLOAT && !l->has_calls)
    return lift(l, e);
  if (e->op == IR_ADD && e->type.kind == IR_POINTER && is_fixed(l, e))
    return lift(l, e);
  bool is_plain = e->op == IR_ADD || e->op == IR_MUL || e->op == IR_XOR;
  if (!is_plain || l->has_loops || !ir_is_integer(e->type) || e->type.bits > 32 ||
      e->operands[1]->op != IR_CONSTANT)
    return e;
  return ir_binary(l->w->ir, e->op, e->operands[0], lift(l, e->operands[1]));
}

void alike_lift_constants(writer *w, ir_stmt *loop, const ir_expr_list *streams) {
  arena *memory = ir_arena(w->ir);
  lifter l = {.w = w, .varying = table_create(memory), .lifted = table_create(memory)};
  table assigned_again = table_create(memory);
  ir_block statements = ir_all_stmts(w->ir, &loop->body);
  list_each (s, statements) {
    l.has_loops |= (*s)->kind == IR_LOOP || (*s)->kind == IR_FOR;
    if ((*s)->var)
      table_put(table_get(&l.varying, (*s)->var) ? &assigned_again : &l.varying, (*s)->var, *s);
  }
  ir_expr_list parts = ir_block_parts(w->ir, &loop->body);
  list_each (part, parts)
    l.has_calls |= (*part)->op == IR_CALL && (*part)->operand_count > 0;
  list_each (stream, *streams)
    table_put(&l.varying, (*stream)->var, *stream);

  ir_rewriter rewriter = ir_rewriter_create(w->ir);
  rewriter.visit = lift_constants;
  rewriter.data = &l;
  ir_block kept = {0};
  list_each (each, loop->body) {
    const ir_stmt *s = *each;
    bool may_move = s->kind == IR_ASSIGN && s->var->type.kind == IR_POINTER &&
                    !table_get(&assigned_again, s->var);
    ir_expr *value = may_move ? ir_rewrite(&rewriter, s->value) : NULL;
    if (value && is_fixed(&l, value))
      ir_rewriter_bind(&rewriter, s->var, value);
    else
      list_push(memory, kept, *each);
  }
  loop->body = ir_rewrite_block(&rewriter, &kept);
}

/* ---- Keys */

typedef struct {
  ir_context *ir;
  ir_var_list *pool;
  table taken; /* from the pool */
  ir_rewriter renamed;
  text key;
} speller;

/* The first variable of the pool that is like this one and stands for no other. */
static void rename_variable(speller *s, ir_var *var) {
  if (!var || table_get(&s->renamed.done, ir_use(s->ir, var)))
    return;
  int at = 0;
  for (; at < s->pool->count; at++) {
    const ir_var *spare = s->pool->items[at];
    if (!table_get(&s->taken, spare) && ir_same_type(spare->type, var->type) &&
        spare->storage_bytes == var->storage_bytes)
      break;
  }
  if (at == s->pool->count)
    list_push(ir_arena(s->ir), *s->pool,
              var->storage_bytes > 0 ? ir_new_storage(s->ir, "v", var->storage_bytes)
                                     : ir_new_var(s->ir, "v", var->type));
  table_put(&s->taken, s->pool->items[at], var);
  ir_rewriter_bind(&s->renamed, var, ir_use(s->ir, s->pool->items[at]));
}

static void spell_expr(speller *s, ir_expr *e) {
  text_add(&s->key, "%d ", e ? ir_rewrite(&s->renamed, e)->id : -1);
}

static void spell_block(speller *s, const ir_block *block) {
  text_add(&s->key, "{");
  list_each (each, *block) {
    const ir_stmt *at = *each;
    text_add(&s->key, "%d %d %" PRId64 " %d %d %d: ", (int)at->kind, (int)at->reduce_op, at->step,
             at->access.alias_class, at->access.exclusive, at->access.always_readable);
    ir_expr *parts[] = {at->var ? ir_use(s->ir, at->var) : NULL,
                        at->value,
                        at->address,
                        at->guard,
                        at->lower,
                        at->upper};
    for (int i = 0; i < COUNT_OF(parts); i++)
      spell_expr(s, parts[i]);
    spell_block(s, &at->body);
    spell_block(s, &at->otherwise);
  }
  text_add(&s->key, "}");
}

/* Equal expressions are one object, so once the variables are renamed their numbers spell them. */
static const char *key_of(ir_context *ir, ir_var_list *pool, const ir_function *function) {
  speller s = {ir, pool, table_create(ir_arena(ir)), ir_rewriter_create(ir),
               text_create(ir_arena(ir))};
  list_each (parameter, function->parameters) {
    rename_variable(&s, *parameter);
    spell_expr(&s, ir_use(ir, *parameter));
  }
  ir_block statements = ir_all_stmts(ir, &function->body);
  list_each (statement, statements)
    rename_variable(&s, (*statement)->var);
  ir_expr_list parts = ir_block_parts(ir, &function->body);
  list_each (part, parts)
    rename_variable(&s, (*part)->var);
  spell_block(&s, &function->body);
  return s.key.bytes;
}

library_entry *alike_find(const loop_tools *tools, const ir_function *function) {
  loop_library *library = tools->library;
  const char *key = key_of(tools->ir, &library->pool, function);
  list_each (known, library->entries)
    if (strcmp((*known)->key, key) == 0)
      return *known;
  library_entry *added = arena_new(ir_arena(tools->ir), library_entry);
  *added = (library_entry){.key = key, .settings = *tools->settings};
  list_push(ir_arena(tools->ir), library->entries, added);
  ir_machine *machine = &added->settings.machine;
  if (library->entries.count > MOST_WITH_COPIES) {
    machine->isas[0] = machine->isas[machine->isa_count - 1];
    machine->isa_count = 1;
  }
  return added;
}

bool alike_is_full(const loop_library *library) {
  return library->entries.count > MOST_REBUILT;
}
