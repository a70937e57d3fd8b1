/* Keeps a recurrence along rows out of memory. The loads that are left then come before all the
   stores of a run of steps, so that both can be transposed in registers. */
#include "passes/vector/recurrence.h"

enum {
  MAX_LANES_APART = 2,
  MAX_STEPS_APART = 8,
  /* Rows that are a power of two apart evict each other, so each visit should do much of a line. */
  RUN_BYTES = 32,
  LONGEST_RUN = 8
};

/* A load reads what the lane `lanes_back` before its own stores, `steps_back` steps earlier. */
typedef struct {
  int row;
  int lanes_back;
  int steps_back;
} source;

static ir_expr *moved(const recurrence *r, ir_expr *address, ir_expr *lane, ir_expr *step) {
  ir_rewriter rewriter = ir_rewriter_create(r->v->ir);
  ir_rewriter_bind(&rewriter, r->lane, lane);
  ir_rewriter_bind(&rewriter, r->step, step);
  /* A row's pointer may be loaded, from an address that needs its normal form too. */
  ir_stmt holder = {.kind = IR_STORE, .address = ir_rewrite(&rewriter, address), .value = lane};
  ir_stmt *alone = &holder;
  return linear_normalise_addresses(&r->v->linear, &(ir_block){&alone, 1, 1}).items[0]->address;
}

static int64_t step_bytes(const recurrence *r, ir_expr *address) {
  ir_context *ir = r->v->ir;
  ir_expr *next = moved(r, address, ir_use(ir, r->lane), ir_offset(ir, ir_use(ir, r->step), 1));
  int64_t bytes;
  return linear_distance(&r->v->linear, address, next, &bytes) ? bytes : 0;
}

static bool find_source(const recurrence *r, const ir_stmt *store, const ir_expr *load, int reach,
                        source *found) {
  ir_context *ir = r->v->ir;
  int64_t stride = step_bytes(r, store->address);
  for (int back = -reach; back <= reach && ir_same_type(load->type, store->value->type); back++) {
    ir_expr *stored =
        moved(r, store->address, ir_offset(ir, ir_use(ir, r->lane), -back), ir_use(ir, r->step));
    int64_t bytes;
    if (!linear_distance(&r->v->linear, load->operands[0], stored, &bytes) || bytes % stride != 0 ||
        bytes / stride < -MAX_STEPS_APART || bytes / stride > MAX_STEPS_APART)
      continue;
    *found = (source){r->rows.count, back, (int)(bytes / stride)};
    bool is_earlier = found->steps_back > 0;
    return back == 0 || (back > 0 ? is_earlier && (back == 1 || !load->guard) : !is_earlier);
  }
  return false;
}

/* Whether the store is the first of those that fill a row, which no other store touches. */
static bool starts_row(const recurrence *r, block_facts *facts, const ir_stmt *store) {
  int64_t size = ir_type_bytes(store->value->type);
  int64_t stride = step_bytes(r, store->address);
  if (!has_vector_form(store->value->type) || (stride != size && stride != -size) ||
      !facts_is_invariant(facts, store->address))
    return false;
  const ir_stmt *first = NULL;
  list_each (each, *r->body) {
    const ir_stmt *other = *each;
    if (other->kind != IR_STORE || !may_alias(other->access, store->access))
      continue;
    first = first ? first : other;
    if (other->address != store->address || !ir_same_type(other->value->type, store->value->type))
      return false;
  }
  return first == store && stores_on_every_path(facts, r->body, store->address);
}

/* Whether a load at an unknown distance is sure not to miss a store that is still held back. */
static bool can_stay_a_load(const recurrence *r, const ir_stmt *store, const ir_expr *load,
                            recurrence_kind kind) {
  if (kind == RECURRENCE_IN_SCALARS)
    return store == list_last(*r->body);
  return kind == RECURRENCE_ON_DIAGONALS && load->access.is_unchanged;
}

/* Returns whether any load reads it. */
static bool add_row(recurrence *r, const ir_stmt *store, ir_expr_list parts, recurrence_kind kind) {
  arena *memory = r->v->memory;
  int reach = kind == RECURRENCE_ON_DIAGONALS ? MAX_LANES_APART : 0;
  ir_expr_list loads = {0};
  list_each (part, parts)
    if ((*part)->op == IR_LOAD && may_alias((*part)->access, store->access))
      list_push(memory, loads, *part);
  source *sources = arena_array(memory, source, loads.count);
  for (int i = 0; i < loads.count; i++) {
    if (find_source(r, store, loads.items[i], reach, &sources[i]))
      continue;
    if (!can_stay_a_load(r, store, loads.items[i], kind))
      return false;
    sources[i] = (source){.steps_back = -1}; /* like one that is ahead, it stays a load */
  }
  stored_row row = {.store = store};
  for (int i = 0; i < loads.count; i++) {
    bool is_own = sources[i].lanes_back == 0 && sources[i].steps_back == 0;
    if (is_own || sources[i].steps_back > 0)
      table_put(&r->sources, loads.items[i], &sources[i]);
    row.is_updated |= is_own;
    row.depth = sources[i].steps_back > row.depth ? sources[i].steps_back : row.depth;
  }
  list_push(memory, r->rows, row);
  int run = RUN_BYTES / ir_type_bytes(store->value->type);
  run = run < LONGEST_RUN ? run : LONGEST_RUN;
  r->run = run > r->run ? run : r->run;
  r->depth = row.depth > r->depth ? row.depth : r->depth;
  return loads.count > 0;
}

bool recurrence_find(vectoriser *v, ir_var *lane, ir_var *step, const ir_block *body,
                     recurrence_kind kind, recurrence *found) {
  *found = (recurrence){v, lane, step, body, .sources = table_create(v->memory), .run = 1};
  block_facts facts = facts_of_block(v->ir, body);
  ir_expr_list parts = ir_block_parts(v->ir, body);
  list_each (part, parts)
    if ((*part)->op == IR_CALL && (*part)->callee->effect >= IR_EFFECT_READS)
      return false;
  list_each (statement, *body)
    if ((*statement)->kind > IR_REDUCE)
      return false;
  bool is_read = false;
  list_each (store, *body)
    if ((*store)->kind == IR_STORE && starts_row(found, &facts, *store))
      is_read |= add_row(found, *store, parts, kind);
  found->run = kind == RECURRENCE_IN_SCALARS ? 1 : found->run;
  return is_read;
}

/* One run of steps while it is written. */
typedef struct {
  const recurrence *r;
  ir_builder at;
  ir_expr *step;
  /* For each row, the results of the steps so far, and last this step's, which may be null. */
  ir_expr_list *results;
} run_writer;

static ir_expr *load_stored(const recurrence *r, const stored_row *row, ir_expr *lane,
                            ir_expr *step) {
  return load_as(r->v->ir, row->store->value->type, moved(r, row->store->address, lane, step),
                 row->store->access, NULL);
}

static ir_expr *lane_before(ir_context *ir, ir_expr *value, ir_expr *first) {
  return ir_call(ir, value->type, ir_callee_of_builtin(ir, IR_BUILTIN_LANE_BEFORE), 2,
                 (ir_expr *[]){value, first});
}

/* The first lane reads the row before it from memory. Under a guard that is a masked load, so
   that no branch depends on the data. */
static ir_expr *from_lane_before(const run_writer *w, const stored_row *row, ir_expr *value,
                                 int lanes_back, ir_expr *step, ir_expr *guard) {
  ir_context *ir = w->at.ir;
  ir_expr *above = load_stored(w->r, row, ir_number(ir, -lanes_back), step);
  if (!guard)
    return ir_put_let(&w->at, "above", lane_before(ir, value, above));
  ir_expr *lane = ir_use(ir, w->r->lane);
  ir_expr *is_first = ir_eq(ir, lane, ir_number(ir, 0));
  ir_expr *beside = ir_add(ir, above->operands[0], ir_scale(ir, lane, ir_type_bytes(value->type)));
  above = load_as(ir, value->type, beside, above->access, ir_and(ir, is_first, guard));
  ir_expr *others =
      ir_put_let(&w->at, "above", lane_before(ir, value, ir_undefined(ir, value->type)));
  return ir_select(ir, is_first, above, others);
}

static ir_expr *forwarded(const run_writer *w, const source *from, ir_expr *guard) {
  const ir_expr_list *results = &w->results[from->row];
  ir_expr *value = results->items[results->count - 1 - from->steps_back];
  ir_expr *step = ir_offset(w->at.ir, w->step, -from->steps_back);
  for (int back = 1; back <= from->lanes_back; back++)
    value = from_lane_before(w, &w->r->rows.items[from->row], value, back, step, guard);
  return value;
}

static void put_step_statement(const run_writer *w, ir_stmt *statement) {
  const recurrence *r = w->r;
  ir_context *ir = w->at.ir;
  ir_builder at = {ir, w->at.block, statement->location};
  ir_rewriter rewriter = ir_rewriter_create(ir);
  ir_rewriter_bind(&rewriter, r->step, w->step);
  ir_expr_list parts = direct_parts(ir, &(ir_block){&statement, 1, 1});
  list_each (load, parts) {
    const source *from = table_get(&r->sources, *load);
    if (from)
      table_put(&rewriter.done, *load, forwarded(w, from, ir_rewrite(&rewriter, (*load)->guard)));
  }
  for (int i = 0; i < r->rows.count; i++) {
    if (statement->kind != IR_STORE || statement->address != r->rows.items[i].store->address)
      continue;
    ir_expr *value = ir_rewrite(&rewriter, statement->value);
    ir_expr **result = &list_last(w->results[i]);
    if (statement->guard && *result)
      value = ir_select(ir, ir_rewrite(&rewriter, statement->guard), value, *result);
    *result = ir_put_let(&at, "result", value);
    return;
  }
  put_rewritten(&at, &rewriter, statement);
}

static void put_step(const run_writer *w) {
  const recurrence *r = w->r;
  for (int i = 0; i < r->rows.count; i++) {
    const stored_row *row = &r->rows.items[i];
    ir_expr *old = load_stored(r, row, ir_use(w->at.ir, r->lane), w->step);
    list_push(r->v->memory, w->results[i], row->is_updated ? old : NULL);
  }
  list_each (statement, *r->body)
    put_step_statement(w, *statement);
}

/* The first results of each list are the variables that carry them from the run before. */
static void put_end_of_run(const run_writer *w, const stored_row *row,
                           const ir_expr_list *results) {
  const recurrence *r = w->r;
  ir_context *ir = w->at.ir;
  ir_builder at = {ir, w->at.block, row->store->location};
  for (int k = 0; k < r->run; k++) {
    ir_expr *step = ir_offset(ir, ir_use(ir, r->step), k);
    put_store_as(&at, moved(r, row->store->address, ir_use(ir, r->lane), step),
                 results->items[row->depth + k], row->store->access, NULL);
  }
  for (int k = 0; k < row->depth; k++)
    ir_put_assign(&at, results->items[k]->var, results->items[k + r->run]);
}

void recurrence_put_steps(const recurrence *r, const ir_builder *at, ir_expr *from, ir_expr *to) {
  ir_context *ir = at->ir;
  run_writer w = {r, .results = arena_array(r->v->memory, ir_expr_list, r->rows.count)};
  for (int i = 0; i < r->rows.count; i++)
    for (int back = r->rows.items[i].depth; back > 0; back--) {
      ir_expr *stored =
          load_stored(r, &r->rows.items[i], ir_use(ir, r->lane), ir_offset(ir, from, -back));
      list_push(r->v->memory, w.results[i], ir_put_let(at, "carried", stored));
    }
  w.at = ir_build_body(at, put_loop(at, r->step, from, to, r->run));
  for (int k = 0; k < r->run; k++) {
    w.step = ir_offset(ir, ir_use(ir, r->step), k);
    put_step(&w);
  }
  for (int i = 0; i < r->rows.count; i++)
    put_end_of_run(&w, &r->rows.items[i], &w.results[i]);
}

/* The first iteration's load of what comes before it stands in for an earlier step. */
static bool starts_by_loading(const recurrence *r) {
  ir_expr_list parts = ir_block_parts(r->v->ir, r->body);
  for (int i = 0; i < r->rows.count; i++) {
    bool loads = r->rows.items[i].depth == 0;
    list_each (load, parts) {
      const source *from = table_get(&r->sources, *load);
      loads |= from && from->row == i && from->steps_back == 1 && !(*load)->guard;
    }
    if (!loads)
      return false;
  }
  return r->depth == 1;
}

bool put_scalar_recurrence(vectoriser *v, const ir_builder *at, const ir_stmt *loop) {
  ir_context *ir = v->ir;
  block_facts facts = facts_of_loop(ir, loop);
  recurrence r;
  if (loop->step != 1 || facts.has_loops || !facts_is_invariant(&facts, loop->lower) ||
      !recurrence_find(v, ir_new_var(ir, "lane", ir_index()), loop->var, &loop->body,
                       RECURRENCE_IN_SCALARS, &r) ||
      !starts_by_loading(&r))
    return false;
  ir_builder entered = put_when(at, ir_lt(ir, loop->lower, loop->upper));
  recurrence_put_steps(&r, &entered, loop->lower, loop->upper);
  return true;
}
