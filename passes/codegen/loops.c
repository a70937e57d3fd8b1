/* Writes a plan's loops. Each loop's variable becomes a parameter for isl, so a loop's bounds are
   those of a one-dimensional set, and tile sizes never enter isl at all. Bounds may be too wide:
   a statement is written under whatever part of its domain the loops have not established. */
#include "passes/algebra/poly.h"
#include "passes/codegen/writer.h"
#include "passes/model/affine.h"
#include "passes/model/bounds.h"
#include "passes/model/reductions.h"

enum {
  CODEGEN_OPERATIONS = 4000000,
  SMALL_TILE = 32
};

static void write_node(code_writer w, const plan_node *node);

static void learn(code_writer *w, isl_set *fact) {
  w->known = model_keep_set(w->model, isl_set_intersect(isl_set_copy(w->known), fact));
}

static void learn_order(code_writer *w, ir_var *a, ir_var *b,
                        isl_set *(*test)(isl_pw_aff *, isl_pw_aff *)) {
  ir_context *ir = w->model->ir;
  isl_aff *left = affine_parameter(w->model, w->known, ir_use(ir, a));
  isl_aff *right = affine_parameter(w->model, w->known, ir_use(ir, b));
  learn(w, test(isl_pw_aff_from_aff(left), isl_pw_aff_from_aff(right)));
}

/* Moves the writer under `if (condition)`, unless that is plainly true. */
static void enter_if(code_writer *w, ir_expr *condition) {
  if (!ir_is_constant(condition, 1))
    w->at = ir_build_body(&w->at, ir_put_if(&w->at, condition));
}

/* Takes a set of parameters, and tests whatever of it is not known yet. */
static ir_expr *open_condition(const code_writer *w, isl_set *set) {
  isl_set *open = isl_set_gist(isl_set_coalesce(set), isl_set_copy(w->known));
  return bounds_condition(w->model, open);
}

static isl_set *values_of_row(const code_writer *w, const plan_node *node) {
  isl_set *values = isl_set_empty(isl_space_set_alloc(w->model->isl, 0, 1));
  list_each (statement, w->model->statements) {
    if (!statement_in(node->statements, *statement))
      continue;
    isl_map *row = isl_map_from_aff(isl_aff_copy(row_entry_of(node->row, *statement)->value));
    isl_set *own = isl_set_apply(isl_set_copy(w->instances[(*statement)->number]), row);
    values = isl_set_union(values, isl_set_remove_divs(own));
  }
  return isl_set_coalesce(isl_set_intersect_params(values, isl_set_copy(w->known)));
}

/* That the variable, plus `offset`, is among the values. */
static isl_set *among(const code_writer *w, isl_basic_set *values, ir_var *var, int offset) {
  isl_set *set = isl_set_from_basic_set(isl_basic_set_copy(values));
  isl_aff *value =
      isl_aff_add_constant_si(affine_parameter(w->model, set, ir_use(w->model->ir, var)), offset);
  isl_map *to_value = isl_map_from_aff(value);
  return isl_set_params(isl_set_intersect(set, isl_map_range(to_value)));
}

/* Bounds on the node's row. If they are those of one convex set, that is stored in `*piece` and
   the writer moves under the test of its parameters. */
static value_bounds enter_bounds(code_writer *w, const plan_node *node, isl_basic_set **piece) {
  isl_set *values = values_of_row(w, node);
  isl_basic_set *hull = isl_basic_set_remove_divs(isl_set_simple_hull(isl_set_copy(values)));
  isl_basic_set *known = isl_set_simple_hull(isl_set_from_params(isl_set_copy(w->known)));
  known = isl_basic_set_add_dims(isl_basic_set_remove_divs(known), isl_dim_set, 1);
  known = isl_basic_set_align_params(known, isl_basic_set_get_space(hull));
  hull = isl_basic_set_align_params(hull, isl_basic_set_get_space(known));
  hull = isl_basic_set_remove_divs(isl_basic_set_gist(hull, known));
  value_bounds bounds = bounds_of_piece(w->model, hull);
  if (bounds.low) {
    isl_basic_set *rest =
        isl_basic_set_drop_constraints_involving_dims(isl_basic_set_copy(hull), isl_dim_set, 0, 1);
    bounds.exists = bounds_condition(w->model, isl_set_from_basic_set(isl_basic_set_params(rest)));
    *piece = hull;
    isl_set_free(values);
  } else {
    isl_basic_set_free(hull);
    bounds = bounds_of_set(w->model, values);
  }
  if (bounds.low)
    enter_if(w, bounds.exists);
  else
    model_fail(w->model, "a loop has no bound");
  return bounds;
}

static void restrict_instances(code_writer *w, const plan_node *node) {
  loop_model *model = w->model;
  w->instances =
      arena_copy(model->memory, w->instances, sizeof(isl_set *) * (size_t)model->statements.count);
  list_each (statement, model->statements) {
    isl_set **instances = &w->instances[(*statement)->number];
    if (statement_in(node->statements, *statement))
      *instances =
          model_keep_set(model, plan_restrict(model, node, *statement, isl_set_copy(*instances)));
  }
}

/* Lockstep needs the same control flow in every iteration. */
static bool steers_control(ir_context *ir, const ir_stmt *loop) {
  ir_block inside = ir_all_stmts(ir, &loop->body);
  list_each (each, inside) {
    const ir_stmt *statement = *each;
    if (statement->kind == IR_IF && ir_mentions(statement->value, loop->var))
      return true;
    if (statement->kind == IR_FOR &&
        (ir_mentions(statement->lower, loop->var) || ir_mentions(statement->upper, loop->var)))
      return true;
  }
  return false;
}

/* In lockstep each iteration has its own variables, so none may be left for after the loop. Its
   dependences do not show that if only one iteration assigns it. */
static bool assigns_outer_variable(const code_writer *w, const plan_node *loop) {
  list_each (array, w->model->arrays) {
    const scalar_home *home = table_get(&w->storage->homes, *array);
    if (!home || !home->variable)
      continue;
    list_each (each, (*array)->accesses) {
      const model_access *access = *each;
      if (!access->writes || !statement_in(loop->statements, access->statement))
        continue;
      int d = row_entry_of(loop->row, access->statement)->counter;
      if (d < 0 || !(access_moves(access, d) || (loop->reduces && reduction_can_gather(access, d))))
        return true;
    }
  }
  return false;
}

/* An update that is stored after the loop must be one that the loop is sure to make. */
static bool is_unconditional(const ir_stmt *loop) {
  list_each (statement, loop->body)
    if ((*statement)->kind == IR_IF)
      return false;
  return true;
}

/* The outermost pack round a node, which is that of its register block's columns; or null. */
static const plan_node *pack_round(const plan_node *node) {
  const plan_node *pack = NULL;
  for (; node; node = node->parent)
    pack = node->kind == PLAN_PACK ? node : pack;
  return pack;
}

static bool is_small_tile(const plan_node *node) {
  if (node->kind != PLAN_TILE || node->tiles_if || node->amount.kind == AMOUNT_SLAB ||
      node->amount.kind == AMOUNT_PACKED_WIDTH)
    return false;
  return node->amount.kind != AMOUNT_FIXED || node->amount.value <= SMALL_TILE;
}

static void note_most_trips(const code_writer *w, const plan_node *loop) {
  const plan_node *tile = loop->parent;
  while (tile && !(tile->row == loop->row && is_small_tile(tile)))
    tile = tile->parent;
  if (tile)
    list_push(w->model->memory, w->loops->most_trips, (open_amount){loop->first, tile->amount});
}

static ir_stmt *write_for(code_writer w, const plan_node *node, value_bounds bounds) {
  ir_context *ir = w.model->ir;
  ir_stmt *loop = ir_put(&w.at, IR_FOR);
  loop->var = node->first;
  loop->lower = bounds.low;
  loop->upper = poly_canonical(ir, ir_offset(ir, bounds.high, 1));
  loop->step = 1;
  write_sharing(&w, node, loop);
  w.at = ir_build_body(&w.at, loop);
  w.has_no_loop = false;
  if (node->amount.kind == AMOUNT_BLOCK_ROWS && pack_round(node))
    write_block_prefetches(&w, node, pack_round(node));
  write_node(w, node->children.items[0]);
  return loop;
}

static ir_stmt *write_regrouping_for(code_writer w, const plan_node *node, value_bounds bounds) {
  ir_block attempt = {0};
  ir_builder outer = w.at;
  w.at.block = &attempt;
  enter_if(&w, ir_le(w.model->ir, bounds.low, bounds.high));
  write_gathering_start(&w, node);
  ir_stmt *loop = write_for(w, node, bounds);
  write_gathering_end(&w, node);
  if (!is_unconditional(loop))
    return NULL;
  list_each (statement, attempt)
    ir_append(&outer, *statement);
  return loop;
}

/* The body of a loop that has just one value. */
static void write_once(code_writer w, const plan_node *node, ir_expr *value) {
  ir_builder outer = w.at;
  ir_block body = {0};
  w.at.block = &body;
  w.has_no_loop = true;
  write_node(w, node->children.items[0]);
  ir_rewriter rewriter = ir_rewriter_create(outer.ir);
  ir_rewriter_bind(&rewriter, node->first, value);
  body = ir_rewrite_block(&rewriter, &body);
  list_each (statement, body)
    ir_append(&outer, *statement);
}

static void write_loop(code_writer w, const plan_node *node, value_bounds bounds) {
  if (bounds.low == bounds.high) {
    write_once(w, node, bounds.low);
    return;
  }
  ir_stmt *loop = node->reduces ? write_regrouping_for(w, node, bounds) : NULL;
  bool as_planned = loop || !node->reduces;
  if (!loop)
    loop = write_for(w, node, bounds);
  if (!as_planned || !plan_in_lockstep(node) || assigns_outer_variable(&w, node))
    return;
  if (node->diagonal) {
    const model_statement *statement = heaviest_statement(w.model, node->statements);
    loop->plan.slope =
        (int)row_entry_of(node->diagonal, statement)->coefficients[statement->depth - 2];
    return;
  }
  if (steers_control(w.model->ir, loop))
    return;
  loop->plan.vector = node->vector;
  loop->plan.is_minor = heaviest_statement(w.model, node->statements)->depth < w.block_depth;
  loop->plan.pads = node->amount.kind == AMOUNT_BLOCK_ROWS;
  note_most_trips(&w, node);
  w.loops->in_cache |= plan_is_through_time(node);
  list_push(w.model->memory, w.loops->copies, (open_amount){loop->var, node->amount});
}

ir_expr *writer_amount(const code_writer *w, plan_amount amount) {
  ir_context *ir = w->model->ir;
  if (amount.kind == AMOUNT_FIXED)
    return ir_number(ir, amount.value);
  list_each (size, w->loops->sizes)
    if (size->amount.kind == amount.kind && size->amount.value == amount.value)
      return ir_use(ir, size->var);
  ir_var *size = ir_new_var(ir, "tile_size", ir_index());
  list_push(w->model->memory, w->loops->sizes, (open_amount){size, amount});
  return ir_use(ir, size);
}

ir_expr *writer_tile_size(const code_writer *w, const plan_node *tile) {
  ir_expr *size = writer_amount(w, tile->amount);
  ir_context *ir = w->model->ir;
  return tile->tiles_if ? ir_select(ir, tile->tiles_if, size, ir_number(ir, MODEL_PARAMETER_LIMIT))
                        : size;
}

static void write_tile(code_writer w, const plan_node *node, value_bounds bounds) {
  ir_context *ir = w.model->ir;
  ir_expr *low = ir_put_let(&w.at, "low", bounds.low);
  ir_expr *end = ir_put_let(&w.at, "end", ir_offset(ir, bounds.high, 1));
  ir_expr *size = write_shared_tile_size(&w, node, ir_sub(ir, end, low));
  if (node->tiles_if || node->amount.kind == AMOUNT_SLAB)
    size = ir_put_let(&w.at, "size", size);
  ir_expr *last = ir_binary(ir, IR_FLOOR_DIV, ir_offset(ir, ir_sub(ir, end, low), -1), size);
  ir_stmt *loop = ir_put_for(&w.at, "tile", ir_number(ir, 0), ir_offset(ir, last, 1));
  write_sharing(&w, node, loop);
  w.at = ir_build_body(&w.at, loop);
  ir_expr *first = ir_use(ir, node->first);
  ir_put_assign(&w.at, node->first, ir_add(ir, low, ir_mul(ir, ir_use(ir, loop->var), size)));
  ir_put_assign(&w.at, node->end, ir_min(ir, ir_add(ir, first, size), end));
  learn_order(&w, node->first, node->end, isl_pw_aff_lt_set);
  write_pace(&w, node, IR_BUILTIN_AWAIT, ir_use(ir, node->end));
  write_node(w, node->children.items[0]);
  write_pace(&w, node, IR_BUILTIN_PASS, ir_use(ir, node->end));
}

static void write_row(code_writer w, const plan_node *node) {
  isl_basic_set *piece = NULL;
  value_bounds bounds = enter_bounds(&w, node, &piece);
  if (piece)
    learn(&w, among(&w, piece, node->first, 0));
  if (piece && node->end)
    learn(&w, among(&w, piece, node->end, -1));
  isl_basic_set_free(piece);
  if (!bounds.low || ir_is_constant(bounds.exists, 0))
    return;
  restrict_instances(&w, node);
  if (node->kind == PLAN_TILE)
    write_tile(w, node, bounds);
  else
    write_loop(w, node, bounds);
}

static ir_expr *is_irregular(const code_writer *w, const plan_node *branch) {
  return open_condition(w,
                        isl_set_intersect(isl_set_copy(branch->irregular), isl_set_copy(w->known)));
}

/* Whether the tile may hold any instance. */
static ir_expr *has_work(const code_writer *w, const plan_node *node) {
  isl_set *any = isl_set_empty(isl_set_get_space(w->known));
  list_each (statement, w->model->statements)
    if (statement_in(node->statements, *statement))
      any = isl_set_union(any, isl_set_params(isl_set_copy(w->instances[(*statement)->number])));
  any = isl_set_from_basic_set(isl_set_simple_hull(isl_set_remove_divs(any)));
  return open_condition(w, any);
}

static void write_halved(code_writer w, const plan_node *rows) {
  const plan_node *along = rows->children.items[0];
  const plan_node *branch = along->children.items[0];
  for (const plan_node *piece = rows; piece != branch; piece = piece->children.items[0]) {
    learn_order(&w, piece->whole->first, piece->first, isl_pw_aff_le_set);
    learn_order(&w, piece->first, piece->end, isl_pw_aff_lt_set);
    learn_order(&w, piece->end, piece->whole->end, isl_pw_aff_le_set);
    restrict_instances(&w, piece);
  }
  ir_expr *irregular = NULL;
  for (const plan_node *each = branch; each->kind == PLAN_BRANCH; each = each->children.items[1])
    irregular = ir_and(w.model->ir, irregular, is_irregular(&w, each));
  w.at = write_pieces(&w.at, rows, along, has_work(&w, rows), irregular);
  write_node(w, branch);
}

static void write_branch(code_writer w, const plan_node *node) {
  loop_model *model = w.model;
  ir_expr *irregular = is_irregular(&w, node);
  if (!ir_is_constant(irregular, 0)) {
    ir_stmt *branch = ir_put_if(&w.at, irregular);
    code_writer other = w;
    other.at = ir_build_body(&w.at, branch);
    write_node(other, node->children.items[1]);
    w.at = ir_build_otherwise(&w.at, branch);
  }
  const plan_node *full = node->children.items[0];
  const model_statement *statement = heaviest_statement(model, full->statements);
  isl_set *box = isl_set_universe(isl_set_get_space(statement->domain));
  w.instances = arena_array(model->memory, isl_set *, model->statements.count);
  w.instances[statement->number] =
      model_keep_set(model, plan_restrict_all(model, node, statement, box));
  w.in_full_tile = true;
  write_node(w, full);
}

static void write_statement(code_writer w, const plan_node *node) {
  isl_set *runs = isl_set_params(isl_set_copy(w.instances[node->statement->number]));
  ir_expr *condition = open_condition(&w, isl_set_intersect(runs, isl_set_copy(w.known)));
  if (ir_is_constant(condition, 0))
    return;
  enter_if(&w, condition);
  write_instance(&w, node);
}

static void write_node(code_writer w, const plan_node *node) {
  if (model_failed(w.model))
    return;
  switch (node->kind) {
  case PLAN_SEQUENCE:
    for (int i = 0; i < node->children.count; i++) {
      write_stage_start(&w, node, i);
      write_node(w, node->children.items[i]);
    }
    break;
  case PLAN_LOOP:
  case PLAN_TILE:
    if (node->whole)
      write_halved(w, node);
    else
      write_row(w, node);
    break;
  case PLAN_BRANCH:
    write_branch(w, node);
    break;
  case PLAN_PACK:
    write_packing(&w, node);

    write_node(w, node->children.items[0]);
    break;
  case PLAN_STATEMENT:
    write_statement(w, node);
    break;
  }
}

static int depth_of_blocks(const loop_model *model, const plan_node *plan) {
  int depth = 0;
  node_list nodes = plan_nodes(model, (plan_node *)plan);
  list_each (node, nodes) {
    int own = heaviest_statement(model, (*node)->statements)->depth;
    depth = (*node)->kind == PLAN_PACK && own > depth ? own : depth;
  }
  return depth;
}

planned_loops codegen_loops(loop_model *model, const plan_node *plan, const storage_plan *storage) {
  ir_context *ir = model->ir;
  const ir_function *code = model->job->input->code;
  planned_loops loops = {.function = ir_new_function(ir, code->name, ir_void(), code->location)};
  model_start_budget(model, CODEGEN_OPERATIONS);
  table shared_counters = table_create(model->memory);
  code_writer w = {
      .shared_counters = &shared_counters,
      .model = model,
      .storage = storage,
      .loops = &loops,
      .block_depth = depth_of_blocks(model, plan),
      .at = ir_build_function(ir, loops.function),
      .known = model_keep_set(model, isl_set_universe(isl_space_params_alloc(model->isl, 0))),
      .instances = arena_array(model->memory, isl_set *, model->statements.count)};
  list_each (statement, model->statements)
    w.instances[(*statement)->number] = (*statement)->domain;
  write_node(w, plan);
  write_interface(&w);
  return loops;
}
