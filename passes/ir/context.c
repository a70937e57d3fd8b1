/* Contexts, and the sharing of expressions and callees that look alike. */
#include "passes/ir/context.h"

#include "passes/ir/build.h"

#include <string.h>

enum {
  FIRST_EXPR_CAPACITY = 256
};

ir_context *ir_context_create(int pointer_bits) {
  arena *memory = arena_create();
  ir_context *ir = arena_new(memory, ir_context);
  ir->memory = memory;
  ir->pointer_bits = pointer_bits;
  return ir;
}

void ir_context_destroy(ir_context *ir) {
  arena_destroy(ir->memory);
}

arena *ir_arena(const ir_context *ir) {
  return ir->memory;
}

/* Constants are compared by their bits, which tells -0 from +0 and lets a NaN equal itself. */
static uint64_t real_bits(const ir_expr *e) {
  uint64_t bits;
  memcpy(&bits, &e->real, sizeof bits);
  return bits;
}

static uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ (hash >> 29);
}

static uint64_t hash_expr(const ir_expr *e) {
  uint64_t hash = mix(e->op, (uint64_t)e->type.bits);
  hash = mix(hash, (uint64_t)e->integer);
  hash = mix(hash, real_bits(e));
  hash = mix(hash, (uintptr_t)e->var ^ (uintptr_t)e->callee ^ (uintptr_t)e->guard);
  for (int i = 0; i < e->operand_count; i++)
    hash = mix(hash, (uint64_t)e->operands[i]->id);
  return hash;
}

static bool same_access(ir_access a, ir_access b) {
  return a.alias_class == b.alias_class && a.exclusive == b.exclusive &&
         a.is_unchanged == b.is_unchanged && a.always_readable == b.always_readable;
}

static bool same_expr(const ir_expr *a, const ir_expr *b) {
  if (a->op != b->op || !ir_same_type(a->type, b->type) || a->operand_count != b->operand_count)
    return false;
  for (int i = 0; i < a->operand_count; i++)
    if (a->operands[i] != b->operands[i])
      return false;
  return a->guard == b->guard && a->integer == b->integer && real_bits(a) == real_bits(b) &&
         a->var == b->var && a->callee == b->callee && a->symbol == b->symbol &&
         same_access(a->access, b->access) && a->no_wrap == b->no_wrap;
}

static ir_expr **find_slot(const ir_context *ir, const ir_expr *e) {
  for (uint64_t at = hash_expr(e);; at++) {
    ir_expr **slot = &ir->exprs[at & (ir->expr_capacity - 1)];
    if (!*slot || same_expr(*slot, e))
      return slot;
  }
}

static void grow_exprs(ir_context *ir) {
  ir_expr **old = ir->exprs;
  size_t old_capacity = ir->expr_capacity;
  ir->expr_capacity = old_capacity == 0 ? FIRST_EXPR_CAPACITY : 2 * old_capacity;
  ir->exprs = arena_array(ir->memory, ir_expr *, ir->expr_capacity);
  for (size_t i = 0; i < old_capacity; i++)
    if (old[i])
      *find_slot(ir, old[i]) = old[i];
}

ir_expr *ir_intern(ir_context *ir, const ir_expr *model) {
  if (2 * ir->expr_count >= ir->expr_capacity)
    grow_exprs(ir);
  ir_expr **slot = find_slot(ir, model);
  if (!*slot) {
    ir_expr *e = arena_copy(ir->memory, model, sizeof(ir_expr));
    e->operands =
        arena_copy(ir->memory, model->operands, sizeof(ir_expr *) * (size_t)model->operand_count);
    e->id = (int)ir->expr_count++;
    *slot = e;
  }
  return *slot;
}

static bool same_callee(const ir_callee *a, const ir_callee *b) {
  return a->function == b->function && a->host == b->host && a->builtin == b->builtin &&
         a->is_math == b->is_math && a->effect == b->effect && strcmp(a->name, b->name) == 0;
}

const ir_callee *ir_intern_callee(ir_context *ir, const ir_callee *model) {
  list_each (known, ir->callees)
    if (same_callee(*known, model))
      return *known;
  ir_callee *callee = arena_copy(ir->memory, model, sizeof(ir_callee));
  callee->name = arena_string(ir->memory, model->name);
  list_push(ir->memory, ir->callees, callee);
  return callee;
}
