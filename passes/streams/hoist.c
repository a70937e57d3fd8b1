/* Keeps a body from repeating its calls and loops: within one element, and from one element to the
   next. GCC does that for arithmetic, but knows too little about these. */
#include "passes/streams/evaluate.h"

static bool is_repeatable_call(const ir_expr *e) {
  return e->op == IR_CALL && e->operand_count > 0 && e->callee->effect == IR_EFFECT_NONE;
}

static bool is_loop(const ir_stmt *statement) {
  return statement->kind == IR_FOR || statement->kind == IR_LOOP;
}

/* The statement that assigns each variable; or the block, for one that several assign. */
static table find_assigners(ir_context *ir, const ir_block *code) {
  table assigners = table_create(ir_arena(ir));
  ir_block all = ir_all_stmts(ir, code);
  list_each (each, all)
    if ((*each)->var)
      table_put(&assigners, (*each)->var,
                table_get(&assigners, (*each)->var) ? (const void *)code : *each);
  return assigners;
}

/* ---- Within one element */

typedef struct {
  ir_rewriter renamed;
  table assigners;
  table results; /* of the calls that have surely been made */
} sharer;

static ir_block share_in(sharer *s, const ir_block *block) {
  ir_context *ir = s->renamed.ir;
  ir_block kept = {0};
  ir_expr_list made = {0};
  list_each (each, *block) {
    ir_stmt *copy = rewrite_head(&s->renamed, *each);
    if (is_loop(copy)) {
      copy->body = ir_rewrite_block(&s->renamed, &(*each)->body);
    } else if (copy->kind == IR_IF) {
      copy->body = share_in(s, &(*each)->body);
      copy->otherwise = share_in(s, &(*each)->otherwise);
    } else if (copy->kind == IR_ASSIGN && is_repeatable_call(copy->value) &&
               table_get(&s->assigners, copy->var) == *each) {
      ir_expr *earlier = table_get(&s->results, copy->value);
      if (earlier) {
        ir_rewriter_bind(&s->renamed, copy->var, earlier);
        continue;
      }
      table_put(&s->results, copy->value, ir_use(ir, copy->var));
      list_push(ir_arena(ir), made, copy->value);
    }
    list_push(ir_arena(ir), kept, copy);
  }
  list_each (call, made)
    table_put(&s->results, *call, NULL);
  return kept;
}

void share_calls(ir_context *ir, kernel_body *body) {
  sharer s = {ir_rewriter_create(ir), find_assigners(ir, &body->code), table_create(ir_arena(ir))};
  body->code = share_in(&s, &body->code);
  rewrite_cells(&s.renamed, body);
}

/* ---- From one element to the next

   A candidate is a statement at the top of the body, with all that it holds; or a math function's
   call in a branch, since that cannot fault. */

typedef struct {
  ir_stmt *statement;
  ir_var_list reads;
  ir_var_list writes;
  bool stays;
  bool is_wanted;
} candidate;

typedef struct {
  ir_context *ir;
  table assigners;
  table varying; /* variables */
  LIST(candidate) candidates;
} hoister;

static bool is_tied_to_element(const ir_expr *e) {
  return (e->op == IR_VARIABLE && e->var->storage_bytes > 0) ||
         (e->op == IR_CALL && e->callee->effect > IR_EFFECT_NONE);
}

static candidate describe(hoister *h, ir_stmt *statement) {
  arena *memory = ir_arena(h->ir);
  candidate c = {.statement = statement};
  ir_block alone = {&statement, 1, 1}, all = ir_all_stmts(h->ir, &alone);
  list_each (each, all) {
    c.stays |= (*each)->kind == IR_STORE || (*each)->kind == IR_DECLARE;
    c.is_wanted |= is_loop(*each);
    if ((*each)->var)
      list_push(memory, c.writes, (*each)->var);
  }
  ir_expr_list parts = ir_block_parts(h->ir, &alone);
  list_each (part, parts) {
    c.stays |= is_tied_to_element(*part);
    c.is_wanted |= is_repeatable_call(*part) && (*part)->callee->builtin == IR_BUILTIN_NONE;
    if ((*part)->op == IR_VARIABLE)
      list_push(memory, c.reads, (*part)->var);
  }
  return c;
}

static void find_math_calls(hoister *h, const ir_block *block) {
  list_each (each, *block) {
    ir_stmt *statement = *each;
    if (statement->kind == IR_ASSIGN && is_repeatable_call(statement->value) &&
        statement->value->callee->is_math && table_get(&h->assigners, statement->var) == statement)
      list_push(ir_arena(h->ir), h->candidates, describe(h, statement));
    find_math_calls(h, &statement->body);
    find_math_calls(h, &statement->otherwise);
  }
}

static bool any_in(const table *set, const ir_var_list *vars) {
  list_each (var, *vars)
    if (table_get(set, *var))
      return true;
  return false;
}

static void put_each(table *set, const ir_var_list *vars, bool is_member) {
  list_each (var, *vars)
    table_put(set, *var, is_member ? *var : NULL);
}

/* A loop's variables are first assigned before it, so one pass may not be enough. */
static void find_those_that_stay(hoister *h) {
  for (bool changed = true; changed;) {
    changed = false;
    list_each (c, h->candidates) {
      if (c->stays || (!any_in(&h->varying, &c->reads) && !any_in(&h->varying, &c->writes)))
        continue;
      c->stays = changed = true;
      put_each(&h->varying, &c->writes, true);
    }
  }
}

/* Adds to `moved` the candidates that are worth moving, and those that they need. */
static void choose(hoister *h, table *moved) {
  table needed = table_create(ir_arena(h->ir));
  for (bool changed = true; changed;) {
    changed = false;
    for (int i = h->candidates.count; i-- > 0;) {
      const candidate *c = &h->candidates.items[i];
      if (c->stays || table_get(moved, c->statement) ||
          (!c->is_wanted && !any_in(&needed, &c->writes)))
        continue;
      table_put(moved, c->statement, c->statement);
      put_each(&needed, &c->reads, true);
      put_each(&needed, &c->writes, true);
      changed = true;
    }
  }
}

static ir_block take_out(ir_context *ir, const ir_block *block, const table *moved,
                         ir_block *once) {
  ir_block kept = {0};
  list_each (each, *block) {
    if (table_get(moved, *each)) {
      list_push(ir_arena(ir), *once, *each);
      continue;
    }
    ir_stmt *copy = arena_copy(ir_arena(ir), *each, sizeof(ir_stmt));
    copy->body = take_out(ir, &(*each)->body, moved, once);
    copy->otherwise = take_out(ir, &(*each)->otherwise, moved, once);
    list_push(ir_arena(ir), kept, copy);
  }
  return kept;
}

static hoister new_hoister(ir_context *ir, const kernel_body *body) {
  hoister h = {.ir = ir,
               .assigners = find_assigners(ir, &body->code),
               .varying = table_create(ir_arena(ir))};
  list_each (cell, body->cells)
    table_put(&h.varying, cell->before, cell->before);
  return h;
}

static void move_candidates(hoister *h, kernel_body *body) {
  list_each (c, h->candidates)
    if (c->stays)
      put_each(&h->varying, &c->writes, true);
  find_those_that_stay(h);
  table moved = table_create(ir_arena(h->ir));
  choose(h, &moved);
  body->code = take_out(h->ir, &body->code, &moved, &body->once);
}

/* What the calls in branches need from the top of the body can move with them, and nothing else. */
static void add_calls_in_branches(hoister *h, const kernel_body *body) {
  list_each (each, body->code) {
    candidate whole = describe(h, *each);
    if ((*each)->body.count + (*each)->otherwise.count == 0) {
      list_push(ir_arena(h->ir), h->candidates, whole);
      continue;
    }
    put_each(&h->varying, &whole.writes, true);
    int first = h->candidates.count;
    find_math_calls(h, &(ir_block){each, 1, 1});
    for (int i = first; i < h->candidates.count; i++)
      put_each(&h->varying, &h->candidates.items[i].writes, false);
  }
}

const kernel_body *body_hoist(ir_context *ir, const kernel_body *original) {
  kernel_body *body = arena_copy(ir_arena(ir), original, sizeof(kernel_body));
  hoister h = new_hoister(ir, body);
  list_each (each, body->code)
    list_push(ir_arena(ir), h.candidates, describe(&h, *each));
  move_candidates(&h, body);

  h = new_hoister(ir, body);
  add_calls_in_branches(&h, body);
  move_candidates(&h, body);
  return body;
}
