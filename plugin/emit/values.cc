/* Remembers the value of each expression that has been evaluated, so that a shared one is
   evaluated once. A value is forgotten, with all that was computed from it, when a variable or
   memory that it read changes, and at the end of the block that computed it. */

#include "plugin/emit/emitter.h"

struct known_value {
  const ir_expr *expression;
  tree value; /* null while unknown */
  known_value_list users;
};

static known_value *entry_of(emitter *out, const ir_expr *e) {
  known_value *entry = (known_value *)table_get(&out->values, e);
  if (!entry) {
    entry = arena_new(out->memory, known_value);
    entry->expression = e;
    table_put(&out->values, e, entry);
  }
  return entry;
}

static void add_user(emitter *out, const ir_expr *used, known_value *user) {
  known_value *entry = entry_of(out, used);
  list_push(out->memory, entry->users, user);
}

static bool reads_memory(const ir_expr *e) {
  return e->op == IR_LOAD || (e->op == IR_CALL && e->callee->effect == IR_EFFECT_READS);
}

/* Evaluation may look through an operand, which then has no value of its own. Changes must still
   reach the user by way of it. */
static void note_dependences(emitter *out, known_value *entry) {
  const ir_expr *e = entry->expression;
  if (reads_memory(e))
    list_push(out->memory, out->readers, entry);
  for (int i = e->guard ? -1 : 0; i < e->operand_count; i++) {
    const ir_expr *part = i < 0 ? e->guard : e->operands[i];
    known_value *used = entry_of(out, part);
    if (!used->value)
      note_dependences(out, used);
    add_user(out, part, entry);
  }
}

tree value_of(emitter *out, ir_expr *e) {
  if (e->op == IR_CALL && e->callee->effect == IR_EFFECT_ANY)
    return evaluate(out, e);
  known_value *entry = entry_of(out, e);
  if (!entry->value) {
    location_t around = out->location;
    out->location = e->location ? LOCATION_LOCUS((location_t)e->location) : around;
    entry->value = evaluate(out, e);
    out->location = around;
    note_dependences(out, entry);
    list_push(out->memory, out->learned, entry);
  }
  return entry->value;
}

static void forget(known_value *entry) {
  known_value_list users = entry->users;
  entry->value = NULL_TREE;
  entry->users.count = 0;
  list_each (user, users)
    forget(*user);
}

void forget_variable(emitter *out, ir_var *var) {
  forget(entry_of(out, ir_use(out->ir, var)));
}

void forget_memory(emitter *out, int alias_class) {
  int kept = 0;
  list_each (reader, out->readers) {
    int other = (*reader)->expression->access.alias_class;
    if (alias_class == 0 || other == 0 || other == alias_class)
      forget(*reader);
    else
      out->readers.items[kept++] = *reader;
  }
  out->readers.count = kept;
}

void forget_since(emitter *out, int mark) {
  while (out->learned.count > mark)
    forget(out->learned.items[--out->learned.count]);
}
