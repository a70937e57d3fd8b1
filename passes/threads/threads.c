/* Replaces each planned loop by a choice between a team and one call of the loop's function. */
#include "passes/threads/estimate.h"
#include "passes/threads/shared_loop.h"
#include "passes/threads/team.h"

enum {
  PIECES_PER_THREAD = 16,
  PIECES_IN_LEAST_WORK = 4,
  FORCED_PIECE_WORK = 256,
  /* A larger team takes longer to start. */
  THREADS_PER_LEAST_WORK = 8
};

typedef struct {
  ir_context *ir;
  const ir_machine *machine;
  ir_function_list functions;
} outliner;

void threads_put_pace(const ir_builder *at, ir_builtin what, ir_var *counter, ir_expr *number) {
  ir_callee callee = {.name = what == IR_BUILTIN_AWAIT ? "await" : "pass",
                      .builtin = what,
                      .effect = IR_EFFECT_ANY};
  ir_expr *arguments[] = {ir_use(at->ir, counter), number};
  ir_put_eval(at, ir_call(at->ir, ir_void(), ir_intern_callee(at->ir, &callee), 2, arguments));
}

ir_expr *threads_at_hand(ir_context *ir) {
  ir_callee callee = {.name = "threads_at_hand", .effect = IR_EFFECT_READS};
  return ir_call(ir, ir_index(), ir_intern_callee(ir, &callee), 0, NULL);
}

void threads_add_clause(ir_context *ir, ir_stmt *loop, ir_stmt clause) {
  clause.location = loop->location;
  list_push(ir_arena(ir), loop->otherwise, arena_copy(ir_arena(ir), &clause, sizeof clause));
}

ir_sharing threads_planned(ir_context *ir, const ir_function *function) {
  ir_sharing strongest = IR_ALONE;
  ir_block all = ir_all_stmts(ir, &function->body);
  list_each (statement, all)
    if ((*statement)->plan.threads > strongest)
      strongest = (*statement)->plan.threads;
  return strongest;
}

/* ---- The choice */

static ir_expr *is_worth_a_team(const outliner *o, ir_expr *work, ir_expr *threads) {
  ir_context *ir = o->ir;
  ir_expr *factor = quotient_up(ir, threads, ir_number(ir, THREADS_PER_LEAST_WORK));
  return o->machine->always_threads ? ir_truth(ir, true)
                                    : ir_le(ir, ir_scale(ir, factor, THREADS_LEAST_WORK), work);
}

static ir_expr *is_best_shared(const outliner *o, const ir_stmt *loop, loop_estimate own,
                               loop_estimate inner, ir_expr *threads) {
  ir_context *ir = o->ir;
  ir_expr *one = ir_number(ir, 1);
  ir_expr *can = ir_and(ir, ir_and(ir, ir_lt(ir, one, threads), ir_lt(ir, one, own.breadth)),
                        is_worth_a_team(o, own.work, threads));
  if (!inner.work)
    return can;
  ir_expr *is_uneven = ir_and(ir, ir_lt(ir, own.breadth, ir_scale(ir, threads, EVEN_SHARE)),
                              ir_lt(ir, own.breadth, inner.breadth));
  if (loop->plan.threads == IR_WAVEFRONT) {
    ir_expr *left_over = ir_binary(ir, IR_REM, own.breadth, threads);
    is_uneven = ir_and(ir, is_uneven, ir_convert(ir, ir_bool(), left_over));
  }
  return ir_and(ir, can,
                ir_not(ir, ir_and(ir, is_uneven, is_worth_a_team(o, inner.work, threads))));
}

/* Such a loop is cut into the same pieces whether or not it is shared. */
static bool regroups_floats(const shared_loop *s) {
  list_each (f, s->folds)
    if (!f->log && f->clause->var->type.kind == IR_FLOAT)
      return true;
  return false;
}

static ir_expr *wanted_pieces(const outliner *o, const shared_loop *s, ir_expr *work,
                              ir_expr *threads) {
  ir_context *ir = o->ir;
  int64_t piece_work =
      o->machine->always_threads ? FORCED_PIECE_WORK : THREADS_LEAST_WORK / PIECES_IN_LEAST_WORK;
  ir_expr *pieces = ir_binary(ir, IR_FLOOR_DIV, work, ir_number(ir, piece_work));
  if (s->folds.count == 0)
    pieces = ir_max(ir, ir_min(ir, pieces, ir_scale(ir, threads, PIECES_PER_THREAD)), threads);
  return ir_max(ir, pieces, ir_number(ir, 1));
}

/* How far the counter goes in one piece. */
static ir_expr *piece_span(const shared_loop *s, ir_expr *pieces) {
  ir_context *ir = s->ir;
  const ir_stmt *loop = s->loop;
  if (loop->plan.threads == IR_WAVEFRONT)
    return ir_number(ir, loop->step);
  /* A vector loop's copies depend on the vector unit, and a grouping must not. */
  ir_stmt plain = {.plan.vector = loop->plan.vector};
  ir_expr *unit = ir_number(ir, loop->step * loop_grain(regroups_floats(s) ? &plain : loop));
  ir_expr *units = quotient_up(ir, ir_sub(ir, loop->upper, loop->lower), unit);
  return ir_mul(ir, quotient_up(ir, units, pieces), unit);
}

/* ---- The two ways */

static void put_team(const ir_builder *at, const shared_loop *s, ir_expr *span, ir_expr *is_shared,
                     ir_expr *threads) {
  ir_context *ir = s->ir;
  const ir_stmt *loop = s->loop;
  ir_expr *record = ir_use(ir, ir_new_storage(ir, "team", s->record_bytes)),
          *one = ir_number(ir, 1);
  ir_expr *numbers[RECORD_NUMBERS] = {[RECORD_LOWER] = loop->lower,
                                      [RECORD_UPPER] = loop->upper,
                                      [RECORD_PIECE_SPAN] = span,
                                      [RECORD_INNER_THREADS] =
                                          ir_select(ir, is_shared, one, threads)};
  for (int i = 0; i < RECORD_NUMBERS; i++)
    record_put(at, record_number_address(ir, record, i), numbers[i]);
  list_each (c, s->captures)
    record_put(at, ir_offset(ir, record, c->offset), ir_use(ir, c->var));
  list_each (f, s->folds)
    record_put(at, ir_offset(ir, record, f->offset), ir_use(ir, f->clause->var));
  team_put_run(at, record, member_create(s),
               quotient_up(ir, ir_sub(ir, loop->upper, loop->lower), span),
               ir_select(ir, is_shared, threads, one),
               s->folds.count > 0 || loop->plan.threads == IR_WAVEFRONT);
  list_each (f, s->folds)
    ir_put_assign(at, f->clause->var,
                  ir_load(ir, f->clause->var->type, ir_offset(ir, record, f->offset)));
}

static void put_alone(const ir_builder *at, const shared_loop *s, ir_expr *threads) {
  ir_context *ir = s->ir;
  ir_expr *none = ir_integer(ir, ir_pointer(ir), 0);
  ir_expr_list captures = {0};
  ir_expr **folds = arena_array(ir_arena(ir), ir_expr *, 2 * s->folds.count), **next = folds;
  list_each (c, s->captures)
    list_push(ir_arena(ir), captures, ir_use(ir, c->var));
  list_each (f, s->folds) {
    ir_var *var = f->clause->var;
    ir_expr *place = ir_use(ir, ir_new_storage(ir, var->name, ir_type_bytes(var->type)));
    ir_put_store(at, place, ir_use(ir, var));
    *next++ = place;
    *next++ = none;
  }
  ir_expr *leading[] = {s->loop->lower, s->loop->upper, threads, none};
  shared_loop_put_call(at, s, leading, captures.items, folds);
  for (int i = 0; i < s->folds.count; i++) {
    ir_var *var = s->folds.items[i].clause->var;
    ir_put_assign(at, var, ir_load(ir, var->type, folds[2 * i]));
  }
}

/* ---- Loops and blocks */

static ir_block outline_block(outliner *o, const ir_block *block, ir_expr *threads);

static void outline_loop(outliner *o, const ir_builder *at, ir_stmt *loop, ir_expr *threads) {
  ir_context *ir = o->ir;
  loop_estimate inner, own = estimate_loop(ir, loop, &inner);
  shared_loop s = shared_loop_create(ir, loop);
  s.body->body = outline_block(o, &s.body->body, ir_use(ir, s.threads));
  list_push(ir_arena(ir), o->functions, s.body);

  ir_expr *one = ir_number(ir, 1), *is_shared = is_best_shared(o, loop, own, inner, threads);
  ir_expr *pieces = wanted_pieces(o, &s, own.work, threads);
  ir_expr *is_cut = regroups_floats(&s) ? ir_lt(ir, one, pieces) : is_shared;
  /* A small region does not even work out the estimate. */
  ir_expr *has_team = ir_put_let(at, "has_team", ir_truth(ir, false));
  ir_expr *may = regroups_floats(&s) ? ir_truth(ir, true) : ir_lt(ir, one, threads);
  ir_builder asking =
      ir_build_body(at, ir_put_if(at, ir_and(ir, may, ir_lt(ir, loop->lower, loop->upper))));
  ir_builder cut = ir_build_body(&asking, ir_put_if(&asking, is_cut));
  ir_put_assign(&cut, has_team->var, ir_truth(ir, true));
  put_team(&cut, &s, ir_put_let(&cut, "span", piece_span(&s, pieces)), is_shared, threads);
  ir_builder whole = ir_build_body(at, ir_put_if(at, ir_not(ir, has_team)));
  put_alone(&whole, &s, threads);
}

static ir_block outline_block(outliner *o, const ir_block *block, ir_expr *threads) {
  ir_block result = {0};
  list_each (each, *block) {
    ir_stmt *statement = *each;
    ir_builder at = {o->ir, &result, statement->location};
    if (statement->plan.threads != IR_ALONE) {
      outline_loop(o, &at, statement, threads);
      continue;
    }
    if (statement->value == threads_at_hand(o->ir))
      statement->value = threads;
    statement->body = outline_block(o, &statement->body, threads);
    statement->otherwise = outline_block(o, &statement->otherwise, threads);
    ir_append(&at, statement);
  }
  return result;
}

ir_function_list threads_outline(ir_context *ir, ir_function *function, const ir_machine *machine) {
  outliner o = {.ir = ir, .machine = machine};
  list_push(ir_arena(ir), o.functions, function);
  if (threads_planned(ir, function) == IR_ALONE)
    return o.functions;
  ir_block body = function->body;
  function->body = (ir_block){0};
  ir_builder at = ir_build_function(ir, function);
  ir_expr *threads = ir_put_let(&at, "threads", ir_number(ir, 1));
  ir_expr *is_large = is_worth_a_team(&o, estimate_work(ir, &body), ir_number(ir, 1));
  ir_builder large = ir_build_body(&at, ir_put_if(&at, is_large));
  ir_put_assign(&large, threads->var, team_put_size(&large));
  body = outline_block(&o, &body, threads);
  list_each (statement, body)
    ir_append(&at, *statement);
  return o.functions;
}
