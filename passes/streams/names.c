/* Gives a variable to each deep expression that several statements of a large body use. Evaluation
   leaves arithmetic as expressions, so each branch would otherwise hold, and compute again, all
   that leads up to it. */
#include "passes/streams/evaluate.h"

enum {
  SMALL_BODY_PARTS = 100,
  LEAST_DEPTH = 6
};

/* A statement, or the end of the body. */
typedef struct site {
  struct site *parent;
  const ir_block *block;
  int depth;
  int index;
  ir_expr_list named; /* just before it, users first */
} site;

typedef struct {
  site *first; /* the earliest that comes before, or holds, every use */
  bool is_shared;
  int depth;
} usage;

typedef struct {
  ir_context *ir;
  table seen;
  ir_expr_list parts;
  table usages;
  table sites;
  ir_rewriter renamed;
} namer;

static usage *usage_of(namer *n, const ir_expr *e) {
  if (!table_get(&n->usages, e))
    table_put(&n->usages, e, arena_new(ir_arena(n->ir), usage));
  return table_get(&n->usages, e);
}

static site *common_site(site *a, site *b) {
  while (a->block != b->block)
    if (a->depth > b->depth)
      a = a->parent;
    else
      b = b->parent;
  return a->index < b->index ? a : b;
}

static void note_use(namer *n, ir_expr *e, site *at) {
  if (!e)
    return;
  ir_collect(e, &n->seen, &n->parts);
  usage *u = usage_of(n, e);
  u->is_shared |= u->first && u->first != at;
  u->first = u->first ? common_site(u->first, at) : at;
}

static site *new_site(const namer *n, site *parent, const ir_block *block, int index) {
  site added = {parent, block, parent ? parent->depth + 1 : 0, index, {0}};
  return arena_copy(ir_arena(n->ir), &added, sizeof added);
}

static void note_block(namer *n, const ir_block *block, site *parent) {
  for (int i = 0; i < block->count; i++) {
    const ir_stmt *statement = block->items[i];
    site *at = new_site(n, parent, block, i);
    table_put(&n->sites, statement, at);
    ir_expr *exprs[IR_STMT_MAX_EXPRS];
    for (int k = ir_stmt_exprs(statement, exprs); k-- > 0;)
      note_use(n, exprs[k], at);
    note_block(n, &statement->body, at);
    note_block(n, &statement->otherwise, at);
  }
}

/* What can fault is a statement's whole value, and stays where it is. */
static bool may_move(const ir_expr *e) {
  return e->op != IR_LOAD && e->op != IR_CALL && e->type.kind != IR_POINTER &&
         ((e->op != IR_DIV && e->op != IR_REM) || e->type.kind == IR_FLOAT);
}

static void choose_names(namer *n) {
  list_each (part, n->parts)
    for (int k = 0; k < (*part)->operand_count; k++)
      if (usage_of(n, (*part)->operands[k])->depth >= usage_of(n, *part)->depth)
        usage_of(n, *part)->depth = usage_of(n, (*part)->operands[k])->depth + 1;
  for (int i = n->parts.count; i-- > 0;) {
    ir_expr *e = n->parts.items[i];
    usage *u = usage_of(n, e);
    if (u->is_shared && u->depth >= LEAST_DEPTH && may_move(e))
      list_push(ir_arena(n->ir), u->first->named, e);
    note_use(n, e->guard, u->first);
    for (int k = 0; k < e->operand_count; k++)
      note_use(n, e->operands[k], u->first);
  }
}

static void put_names(namer *n, const ir_builder *at, const site *before) {
  for (int i = before->named.count; i-- > 0;) {
    ir_expr *e = before->named.items[i];
    table_put(&n->renamed.done, e, ir_put_let(at, "shared", ir_rewrite(&n->renamed, e)));
  }
}

static ir_block rewrite_block(namer *n, const ir_block *block) {
  ir_block result = {0};
  list_each (each, *block) {
    ir_builder at = {n->ir, &result, (*each)->location};
    put_names(n, &at, table_get(&n->sites, *each));
    ir_stmt *copy = rewrite_head(&n->renamed, *each);
    copy->body = rewrite_block(n, &(*each)->body);
    copy->otherwise = rewrite_block(n, &(*each)->otherwise);
    ir_append(&at, copy);
  }
  return result;
}

ir_stmt *rewrite_head(ir_rewriter *rewriter, const ir_stmt *statement) {
  ir_stmt head = *statement, *alone = &head;
  head.body = head.otherwise = (ir_block){0};
  return ir_rewrite_block(rewriter, &(ir_block){&alone, 1, 1}).items[0];
}

void rewrite_cells(ir_rewriter *rewriter, kernel_body *body) {
  list_each (cell, body->cells) {
    cell->after = ir_rewrite(rewriter, cell->after);
    cell->is_stored = ir_rewrite(rewriter, cell->is_stored);
  }
}

void name_shared_values(ir_context *ir, kernel_body *body) {
  arena *memory = ir_arena(ir);
  namer n = {ir,
             table_create(memory),
             {0},
             table_create(memory),
             table_create(memory),
             ir_rewriter_create(ir)};
  note_block(&n, &body->code, NULL);
  site *end = new_site(&n, NULL, &body->code, body->code.count);
  list_each (cell, body->cells) {
    note_use(&n, cell->after, end);
    note_use(&n, cell->is_stored, end);
  }
  if (n.parts.count <= SMALL_BODY_PARTS)
    return;
  choose_names(&n);
  body->code = rewrite_block(&n, &body->code);
  put_names(&n, &(ir_builder){ir, &body->code, 0}, end);
  rewrite_cells(&n.renamed, body);
}
