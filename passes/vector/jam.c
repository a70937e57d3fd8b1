/* Unroll and jam. The copies share each inner loop whose bounds are the same for all of them, and
   each such branch that holds a loop. Between those, one copy's statements follow another's. That
   order lies between lockstep and the plain one, so it is as legal as they are. */
#include "passes/vector/stages.h"

enum {
  /* From this many copies on, half as many get a turn at what is left over. */
  COPIES_WORTH_HALVING = 4
};

typedef struct {
  vectoriser *v;
  variance lanes;
  int count;
  ir_rewriter *copies;
  bool repeatable; /* two copies of one iteration do what one does */
} jammer;

static bool holds_loops(ir_context *ir, const ir_stmt *branch) {
  return facts_of_block(ir, &branch->body).has_loops ||
         facts_of_block(ir, &branch->otherwise).has_loops;
}

static bool is_shared(jammer *j, const ir_stmt *statement) {
  ir_context *ir = j->v->ir;
  if (statement->kind == IR_FOR)
    return !varies(&j->lanes, ir_use(ir, statement->var)) &&
           !facts_of_block(ir, &statement->body).leaves;
  return statement->kind == IR_IF && !varies(&j->lanes, statement->value) &&
         holds_loops(ir, statement);
}

/* A copy that repeats another then reads what that one read, and so stores what it stored. */
static bool is_repeatable(ir_context *ir, const ir_block *run) {
  ir_block all = ir_all_stmts(ir, run);
  list_each (statement, all)
    if ((*statement)->kind == IR_REDUCE)
      return false;
  return !facts_of_block(ir, run).has_effects && !reads_what_it_stores(ir, run);
}

/* `sum = sum + a + b` as `sum = sum + a; sum = sum + b`, into `terms`. False for another form. */
static bool split_sum(const ir_builder *terms, ir_var *sum, ir_expr *value) {
  if (value->op == IR_VARIABLE)
    return value->var == sum;
  if ((value->op != IR_ADD && value->op != IR_SUB) || value->type.kind != IR_FLOAT)
    return false;
  int old = value->op == IR_ADD && ir_mentions(value->operands[1], sum);
  if (ir_mentions(value->operands[1 - old], sum) || !split_sum(terms, sum, value->operands[old]))
    return false;
  ir_expr *sides[] = {value->operands[0], value->operands[1]};
  sides[old] = ir_use(terms->ir, sum);
  ir_put_assign(terms, sum, ir_binary(terms->ir, value->op, sides[0], sides[1]));
  return true;
}

/* The copies of a long sum take each term in turn, so that what they share of it is soon dead. */
static bool put_sum_by_terms(jammer *j, const ir_builder *at, const ir_block *run) {
  ir_block terms = {0};
  const ir_stmt *only = run->count == 1 ? run->items[0] : NULL;
  if (!only || only->kind != IR_ASSIGN ||
      !split_sum(&(ir_builder){at->ir, &terms, only->location}, only->var, only->value) ||
      terms.count < 2)
    return false;
  list_each (term, terms)
    for (int copy = 0; copy < j->count; copy++)
      put_rewritten(at, &j->copies[copy], *term);
  j->v->keeps_order = true;
  return true;
}

static void put_copies(jammer *j, const ir_builder *at, const ir_block *run) {
  j->repeatable = j->repeatable && is_repeatable(at->ir, run);
  if (put_sum_by_terms(j, at, run))
    return;
  for (int copy = 0; copy < j->count; copy++)
    put_all(at, ir_rewrite_block(&j->copies[copy], run));
}

static ir_block jam_block(jammer *j, const ir_block *block) {
  ir_block result = {0};
  ir_builder at = {j->v->ir, &result, 0};
  ir_block run = {0};
  list_each (statement, *block) {
    if (!is_shared(j, *statement)) {
      list_push(j->v->memory, run, *statement);
      continue;
    }
    put_copies(j, &at, &run);
    run.count = 0;
    ir_stmt *shared = put_rewritten(&at, &j->copies[0], *statement);
    shared->body = jam_block(j, &(*statement)->body);
    shared->otherwise = jam_block(j, &(*statement)->otherwise);
  }
  put_copies(j, &at, &run);
  return result;
}

static ir_rewriter copy_of_iteration(ir_context *ir, const ir_stmt *loop, const block_facts *facts,
                                     ir_expr *counter) {
  ir_rewriter rewriter = ir_rewriter_create(ir);
  ir_rewriter_bind(&rewriter, loop->var, counter);
  list_each (each, facts->privates) {
    ir_var *own = ir_new_var(ir, (*each)->name, (*each)->type);
    own->storage_bytes = (*each)->storage_bytes;
    ir_rewriter_bind(&rewriter, *each, ir_use(ir, own));
  }
  return rewriter;
}

static jammer jammer_of(vectoriser *v, const ir_stmt *loop, int count) {
  return (jammer){v, variance_of(v->ir, loop->var, &loop->body), count,
                  arena_array(v->memory, ir_rewriter, count), .repeatable = true};
}

static ir_block jammed_body(vectoriser *v, const ir_stmt *loop, const block_facts *facts,
                            int count) {
  jammer j = jammer_of(v, loop, count);
  ir_expr *first = ir_use(v->ir, loop->var);
  for (int copy = 0; copy < count; copy++)
    j.copies[copy] =
        copy_of_iteration(v->ir, loop, facts, ir_offset(v->ir, first, copy * loop->step));
  return jam_block(&j, &loop->body);
}

/* The copies that would pass the loop's end repeat its last iteration, so one version of the body
   serves any count. Returns false, and puts nothing, if that would change what it does. */
static bool put_padded(vectoriser *v, const ir_builder *at, const ir_stmt *loop,
                       const block_facts *facts, int count) {
  ir_context *ir = v->ir;
  jammer j = jammer_of(v, loop, count);
  ir_block body = {0};
  ir_builder turn = {ir, &body, at->location};
  ir_expr *first = ir_use(ir, loop->var);
  for (int copy = 0; copy < count; copy++) {
    ir_expr *own = ir_min(ir, ir_offset(ir, first, copy), ir_offset(ir, loop->upper, -1));
    j.copies[copy] =
        copy_of_iteration(ir, loop, facts, copy == 0 ? first : ir_put_let(&turn, "row", own));
  }
  put_all(&turn, jam_block(&j, &loop->body));
  if (!j.repeatable)
    return false;
  if (loop->plan.most_trips > 0 && loop->plan.most_trips <= count) {
    ir_builder once = put_when(at, ir_lt(ir, loop->lower, loop->upper));
    ir_put_assign(&once, loop->var, loop->lower);
    put_all(&once, body);
  } else {
    put_loop(at, loop->var, loop->lower, loop->upper, count)->body = body;
  }
  return true;
}

static bool suits_padding(vectoriser *v, const ir_stmt *loop, block_facts *facts) {
  int64_t span;
  return loop->plan.pads && loop->step == 1 && facts_is_invariant(facts, loop->upper) &&
         !linear_distance(&v->linear, loop->lower, loop->upper, &span);
}

/* Jamming would change the order in which floats reach a result that the copies share. */
static bool shares_float_reduction(ir_context *ir, const ir_stmt *loop, const block_facts *facts) {
  ir_block all = ir_all_stmts(ir, &loop->body);
  list_each (statement, all)
    if ((*statement)->kind == IR_REDUCE && !facts_is_private(facts, (*statement)->var) &&
        !ir_is_integer((*statement)->var->type))
      return true;
  return false;
}

void jam_copies(vectoriser *v, const ir_builder *at, ir_stmt *loop) {
  ir_context *ir = v->ir;
  int copies = loop->plan.copies;
  if (loop->plan.vector || copies <= 1) {
    ir_append(at, loop);
    return;
  }
  loop->plan.copies = 0;
  block_facts facts = facts_of_loop(ir, loop);
  if (facts.leaves || shares_float_reduction(ir, loop, &facts)) {
    ir_append(at, loop);
    return;
  }

  if (suits_padding(v, loop, &facts) && put_padded(v, at, loop, &facts, copies))
    return;

  int64_t span;
  bool fixed = linear_distance(&v->linear, loop->lower, loop->upper, &span) &&
               facts_is_invariant(&facts, loop->lower);
  ir_expr *from = fixed ? loop->lower : put_named(at, "from", loop->lower);
  ir_expr *to = fixed ? ir_offset(ir, from, span > 0 ? span : 0)
                      : put_named(at, "to", ir_max(ir, from, loop->upper));
  bool halves =
      copies >= COPIES_WORTH_HALVING && facts.has_loops && !v->is_fallback && !loop->plan.is_minor;
  int half = halves ? copies / 2 : 1;
  for (int count = copies; count > 1; count = count > half ? half : 1) {
    ir_expr *end = put_end_of_groups(v, at, from, to, count * loop->step);
    if (end != from)
      put_loop(at, loop->var, from, end, count * loop->step)->body =
          jammed_body(v, loop, &facts, count);
    from = end;
  }
  if (!linear_distance(&v->linear, from, to, &span) || span > 0)
    put_loop(at, loop->var, from, to, loop->step)->body = loop->body;
}
