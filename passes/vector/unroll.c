/* Plain unrolling, which keeps the order of everything and so needs no plan. */
#include "passes/vector/recurrence.h"

enum {
  MAX_UNROLLED_TRIPS = 16,
  MAX_UNROLLED_SIZE = 200,
  MAX_ROW_RUN = 16,
};

static void put_iteration(vectoriser *v, const ir_builder *at, const ir_stmt *loop,
                          ir_expr *counter) {
  ir_rewriter rewriter = ir_rewriter_create(v->ir);
  ir_rewriter_bind(&rewriter, loop->var, counter);
  put_all(at, ir_rewrite_block(&rewriter, &loop->body));
}

/* Whether the loop is innermost, has no plan and runs to its end. */
static bool can_unroll(vectoriser *v, const ir_stmt *loop) {
  block_facts facts = facts_of_loop(v->ir, loop);
  return !loop->plan.vector && loop->plan.copies <= 1 && !facts.leaves && !facts.has_loops &&
         facts_is_invariant(&facts, loop->lower) && facts_is_invariant(&facts, loop->upper);
}

void unroll_short_loop(vectoriser *v, const ir_builder *at, ir_stmt *loop) {
  int64_t span;
  bool short_enough = linear_distance(&v->linear, loop->lower, loop->upper, &span) &&
                      span / loop->step <= MAX_UNROLLED_TRIPS &&
                      span / loop->step * block_size(v, &loop->body) <= MAX_UNROLLED_SIZE;
  if (!short_enough || !can_unroll(v, loop)) {
    ir_append(at, loop);
    return;
  }
  for (int64_t done = 0; done < span; done += loop->step)
    put_iteration(v, at, loop, ir_offset(v->ir, loop->lower, done));
}

/* How many iterations of `inner` should run together for the sake of one access; 1 if it gains
   nothing. */
static int wanted_run(vectoriser *v, variance *lanes, ir_var *counter, const ir_stmt *inner,
                      ir_expr *address, ir_type type) {
  int size = ir_type_bytes(type);
  linear_sum sum = linear_of(&v->linear, address);
  int64_t along = linear_coefficient(sum, ir_use(v->ir, inner->var));
  if (!has_vector_form(type) || !varies(lanes, address) || (along != size && along != -size))
    return 1;
  int64_t across;
  if (!constant_stride(v, lanes, counter, address, &across))
    return transposed_run(v, size);
  int64_t items = (across < 0 ? -across : across) / size;
  if (items <= 1)
    return 1;
  return items <= MAX_SHUFFLED_STRIDE ? (int)items : transposed_run(v, size);
}

static int longest_wanted_run(vectoriser *v, variance *lanes, ir_var *counter,
                              const ir_stmt *inner) {
  int longest = 1;
  ir_expr_list parts = direct_parts(v->ir, &inner->body);
  list_each (part, parts)
    if ((*part)->op == IR_LOAD && !(*part)->guard) {
      int run = wanted_run(v, lanes, counter, inner, (*part)->operands[0], (*part)->type);
      longest = run > longest ? run : longest;
    }
  list_each (store, inner->body)
    if ((*store)->kind == IR_STORE && !(*store)->guard) {
      int run = wanted_run(v, lanes, counter, inner, (*store)->address, (*store)->value->type);
      longest = run > longest ? run : longest;
    }
  return longest < MAX_ROW_RUN ? longest : MAX_ROW_RUN;
}

static void put_unrolled(vectoriser *v, const ir_builder *at, const ir_stmt *loop, int run) {
  ir_context *ir = v->ir;
  ir_expr *upper = ir_max(ir, loop->lower, loop->upper);
  ir_expr *end = put_end_of_groups(v, at, loop->lower, upper, run);
  ir_builder whole = ir_build_body(at, put_loop(at, loop->var, loop->lower, end, run));
  for (int i = 0; i < run; i++)
    put_iteration(v, &whole, loop, ir_offset(ir, ir_use(ir, loop->var), i));
  if (end != upper)
    put_loop(at, loop->var, end, upper, 1)->body = loop->body;
}

/* The steps that make no whole run go first, so that the runs have results to look back on. */
static bool put_recurrence(vectoriser *v, const ir_builder *at, ir_var *counter,
                           const ir_stmt *loop) {
  ir_context *ir = v->ir;
  recurrence r;
  if (!recurrence_find(v, counter, loop->var, &loop->body, RECURRENCE_ALONG_ROWS, &r) ||
      r.run * block_size(v, &loop->body) > 2 * MAX_UNROLLED_SIZE)
    return false;
  ir_expr *least = ir_offset(ir, loop->lower, r.depth);
  ir_expr *odd = ir_binary(ir, IR_AND, ir_sub(ir, loop->upper, least), ir_number(ir, r.run - 1));
  ir_expr *start = put_named(at, "start", ir_min(ir, ir_add(ir, least, odd), loop->upper));
  put_loop(at, loop->var, loop->lower, start, 1)->body = loop->body;
  ir_builder runs = put_when(at, ir_lt(ir, start, loop->upper));
  recurrence_put_steps(&r, &runs, start, loop->upper);
  return true;
}

static ir_block unroll_inside(vectoriser *v, variance *lanes, ir_var *counter,
                              const ir_block *block) {
  ir_block result = {0};
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    ir_builder at = {v->ir, &result, statement->location};
    int run = 1;
    if (statement->kind == IR_FOR && statement->step == 1 && can_unroll(v, statement))
      run = longest_wanted_run(v, lanes, counter, statement);
    if (run > 1 && !varies(lanes, ir_use(v->ir, statement->var)) &&
        put_recurrence(v, &at, counter, statement))
      continue;
    if (run > 1 && run * block_size(v, &statement->body) <= 2 * MAX_UNROLLED_SIZE) {
      put_unrolled(v, &at, statement, run);
      continue;
    }
    ir_stmt *copy = put_copy(&at, statement);
    copy->body = unroll_inside(v, lanes, counter, &statement->body);
    copy->otherwise = unroll_inside(v, lanes, counter, &statement->otherwise);
  }
  return result;
}

ir_block unroll_along_rows(vectoriser *v, ir_var *counter, const ir_block *body) {
  variance lanes = variance_of(v->ir, counter, body);
  ir_block unrolled = unroll_inside(v, &lanes, counter, body);
  return linear_normalise_addresses(&v->linear, &unrolled);
}
