/* Tiles for a statement that folds into one place along one loop, as a product does. In a full
   tile a block of results stays in registers while that loop runs, and an operand that the block's
   rows share is first packed. Each result still takes its terms in the source's order. */
#include "passes/ir/walk.h"
#include "passes/schedule/planner.h"

/* Where tiles can be partial, as along a diagonal, they are smaller, and those that are get halved.
 */

enum {
  LONG_FOLD = 256,
  SHORT_FOLD = 64,
  LONE_FOLD = 1024,
  PARTIAL_FOLD = 128,
  LEAST_ROWS = 6,
  LEAST_FOLD = 8,
  LONE_WIDTH = 16, /* results in a tile that has no rows to share an operand */
  WIDEST_BLOCK_BYTES = 256,

  MAX_BLOCK_OPERATIONS = 8,
};

static const model_access *only_store(const model_statement *statement) {
  const model_access *store = NULL;
  list_each (access, statement->accesses) {
    if ((*access)->writes && store)
      return NULL;
    store = (*access)->writes ? *access : store;
  }
  return store && store->type.kind != IR_OPAQUE ? store : NULL;
}

/* The loads that are the same for all rows can be packed, so their strides hardly matter. */
static double cost_across(const block_form *form, int v, int u) {
  double cost = 0;
  list_each (each, form->statement->accesses) {
    const model_access *access = *each;
    if (access_stride(access, v) <= 1 || access->type.kind == IR_POINTER)
      continue;
    bool packable = u != NO_COUNTER && !access_moves(access, u);
    cost += packable ? 1 : access_moves(access, form->along) ? 100 : 2;
  }
  return cost + (u == NO_COUNTER ? 1000 : 0);
}

static bool shares_operands(const block_form *form, int v, int u) {
  return statement_reuses(form->statement, v, u) && statement_reuses(form->statement, u, v);
}

block_form block_form_of(const model_statement *statement, dimension_set free_set) {
  block_form form = {statement, only_store(statement), NO_COUNTER, NO_COUNTER, NO_COUNTER};
  dimension_set folds = statement_folds_along(statement) & free_set;
  if (!form.store || statement->calls > 0 || statement->operations > MAX_BLOCK_OPERATIONS)
    return form;
  list_each (access, statement->accesses)
    for (int d = 0; d < statement->depth; d++)
      if (has_dimension(folds, d) && access_stride(*access, d) > 0 && d > form.along)
        form.along = d;
  double best = 0;
  for (int v = statement->depth - 1; form.along != NO_COUNTER && v >= 0; v--)
    for (int u = statement->depth - 1; u >= NO_COUNTER; u--) {
      dimension_set moving = free_set & ~folds;
      if (!has_dimension(moving, v) || u == v ||
          (u != NO_COUNTER && !(has_dimension(moving, u) && shares_operands(&form, v, u))))
        continue;
      double cost = cost_across(&form, v, u);
      if (form.across == NO_COUNTER || cost < best) {
        form.across = v;
        form.rows = u;
        best = cost;
      }
    }
  return form;
}

static isl_set *touched_in(isl_set *tile, const model_access *access) {
  return isl_set_apply(isl_set_copy(tile), isl_map_copy(access->relation));
}

/* The tiles that hold anything but a full box of the statement's instances, or in which it reads
   what it writes other than by its update. */
static isl_set *irregular_tiles(const plan_scope *scope, const block_form *form) {
  loop_model *model = scope->planner->model;
  const model_statement *statement = form->statement;
  isl_set *box = isl_set_universe(isl_set_get_space(statement->domain));
  box = plan_restrict_all(model, scope->parent, statement, box);
  isl_set *irregular =
      isl_set_params(isl_set_subtract(isl_set_copy(box), isl_set_copy(statement->domain)));
  list_each (other, model->statements)
    if (*other != statement && statement_in(scope->statements, *other)) {
      isl_set *inside =
          plan_restrict_all(model, scope->parent, *other, isl_set_copy((*other)->domain));
      irregular = isl_set_union(irregular, isl_set_params(inside));
    }
  list_each (load, statement->accesses)
    if ((*load)->array == form->store->array && (*load)->address != form->store->address) {
      isl_set *both = isl_set_intersect(touched_in(box, *load), touched_in(box, form->store));
      irregular = isl_set_union(irregular, isl_set_params(both));
    }
  isl_set_free(box);
  return model_keep_set(model, isl_set_coalesce(isl_set_remove_divs(irregular)));
}

static bool is_plain_box(const plan_scope *scope, const block_form *form) {
  const model_statement *statement = form->statement;
  dimension_set free_set = scope_free(scope, statement);
  bool plain = scope->statements == statement_bit(statement) &&
               isl_set_n_basic_set(statement->domain) == 1 &&
               isl_set_involves_locals(statement->domain) == isl_bool_false;
  for (int d = 0; d < statement->depth; d++)
    plain &= !has_dimension(free_set, d) || !statement_couples(statement, d, free_set);
  list_each (load, statement->accesses)
    plain &= (*load)->array != form->store->array || (*load)->address == form->store->address;
  return plain;
}

/* Whether different iterations of the block's loops store to different places. */
static bool stores_apart(const plan_scope *scope, const block_form *form) {
  const model_statement *statement = form->statement;
  isl_map *pairs = dependences_between(form->store, form->store);
  for (int d = 0; d < statement->depth; d++)
    if (d != form->across && d != form->rows && d != form->along)
      pairs = isl_map_equate(pairs, isl_dim_in, d, isl_dim_out, d);
  dependence updates = {statement, statement,
                        .pairs = model_keep_map(scope->planner->model, pairs)};
  const dependence *kept = arena_copy(scope->planner->model->memory, &updates, sizeof updates);
  planner *p = scope->planner;
  return row_signs(p, row_of_source(p, form->across), kept) == 0 &&
         (form->rows == NO_COUNTER || row_signs(p, row_of_source(p, form->rows), kept) == 0);
}

typedef struct {
  const schedule_row *rows;
  const plan_node *of_rows; /* unless it has panels */
  const plan_node *along;
  const plan_node *across;
  bool has_panels; /* `across` is wider than a register block */
} block_tiles;

static plan_amount fixed(int64_t value) {
  return (plan_amount){AMOUNT_FIXED, value};
}

static bool regroups_floats(const plan_scope *scope) {
  list_each (d, scope->dependences)
    if ((*d)->kind == DEPENDENCE_REDUCTION && (*d)->update->type.kind == IR_FLOAT)
      return true;
  return false;
}

/* Whether dimension d is cut into tiles of this size already. */
static bool is_in_tile(const plan_scope *scope, const model_statement *statement, int d,
                       int64_t size) {
  for (const plan_node *node = scope->parent; node; node = node->parent)
    if (node->kind == PLAN_TILE && row_entry_of(node->row, statement)->counter == d &&
        node->amount.value == size)
      return true;
  return false;
}

/* A box packs a wide block once, which stays in the second-level cache while every row passes.
   Threads get tiles of rows too, in case there are few columns. */
static block_tiles place_box_tiles(plan_scope *scope, const row_list *band,
                                   const block_form *form) {
  const model_statement *statement = form->statement;
  int bytes = statement_element_bytes(statement);
  block_tiles tiles = {.rows = row_for(band, statement, form->rows), .has_panels = true};
  int64_t rows = MANY_ROW_BYTES / bytes;
  if (planner_has_threads(scope->planner) && !is_in_tile(scope, statement, form->rows, rows))
    *scope = scope_enter_tile(scope, tiles.rows, fixed(rows));
  *scope = scope_enter_tile(scope, row_for(band, statement, form->across),
                            (plan_amount){AMOUNT_PACKED_WIDTH, bytes});
  tiles.across = scope->parent;
  *scope = scope_enter_tile(scope, row_for(band, statement, form->along), fixed(LONG_FOLD));
  tiles.along = scope->parent;
  return tiles;
}

static block_tiles place_tiles(plan_scope *scope, const row_list *band, const block_form *form,
                               bool plain) {
  const planner *p = scope->planner;
  const model_statement *statement = form->statement;
  int bytes = statement_element_bytes(statement);
  int64_t fold = form->rows == NO_COUNTER ? LONE_FOLD
                 : p->clauses->no_heap    ? SHORT_FOLD
                                          : PARTIAL_FOLD;
  const schedule_row *across = row_for(band, statement, form->across);
  block_tiles tiles = {0};
  if (form->rows == NO_COUNTER) {
    *scope = scope_enter_tile(scope, across, fixed(LONE_WIDTH));
    tiles.across = scope->parent;
  } else {
    tiles.rows = row_for(band, statement, form->rows);
    *scope = scope_enter_tile(scope, tiles.rows, fixed(plain ? MANY_ROW_BYTES / bytes : FEW_ROWS));
    tiles.of_rows = scope->parent;
  }
  *scope = scope_enter_tile(scope, row_for(band, statement, form->along), fixed(fold));
  tiles.along = scope->parent;
  if (tiles.rows) {
    /* Only tiles that are not full regroup, so which those are must not depend on the CPU. */
    bool same_everywhere = !plain && regroups_floats(scope);
    plan_amount width = same_everywhere ? fixed(WIDEST_BLOCK_BYTES / bytes)
                                        : (plan_amount){AMOUNT_BLOCK_WIDTH, bytes};
    *scope = scope_enter_tile(scope, across, width);
    tiles.across = scope->parent;
  }
  return tiles;
}

static const plan_node *place_piece(plan_scope *scope, const plan_node *whole, int64_t least) {
  *scope = scope_enter_tile(scope, whole->row, whole->amount);
  scope->parent->whole = whole;
  scope->parent->least = least;
  return scope->parent;
}

/* Returns the node that the loop over the block's rows goes in. */
static plan_node *plan_packing(const loop_model *model, plan_node *parent, const block_form *form,
                               const block_tiles *tiles) {
  statement_set alone = statement_bit(form->statement);
  plan_node *columns = plan_add(model, parent, PLAN_PACK, alone);
  columns->panel = columns->across = tiles->across;
  columns->along = tiles->along;
  pack_operands(model, columns, form->rows, false);
  if (!tiles->has_panels)
    return columns;
  parent =
      plan_add_tile(model, columns, alone, tiles->rows, (plan_amount){.kind = AMOUNT_BLOCK_ROWS});
  plan_node rows = {.kind = PLAN_PACK, .parent = parent, .statements = alone};
  rows.panel = rows.across = tiles->along;
  rows.along = parent;
  pack_operands(model, &rows, form->across, true);
  if (rows.packed.count > 0) {
    parent = plan_add(model, parent, PLAN_PACK, alone);
    *parent = rows;
  }
  plan_amount width = {AMOUNT_BLOCK_WIDTH, statement_element_bytes(form->statement)};
  parent = plan_add_tile(model, parent, alone, tiles->across->row, width);
  columns->panel = parent;
  return parent;
}

static void plan_full_tile(const loop_model *model, plan_node *parent, const block_form *form,
                           const block_tiles *tiles) {
  statement_set alone = statement_bit(form->statement);
  if (tiles->rows) {
    parent = plan_add_loop(model, plan_packing(model, parent, form, tiles), alone, tiles->rows);
    parent->amount.kind = AMOUNT_BLOCK_ROWS;
  }
  parent = plan_add_loop(model, parent, alone, tiles->across->row);
  parent->vector = true;
  if (tiles->rows)
    parent->amount.kind = AMOUNT_BLOCK_VECTORS;
  parent = plan_add_loop(model, parent, alone, tiles->along->row);
  plan_add(model, parent, PLAN_STATEMENT, alone)->statement = form->statement;
}

static bool is_worth_blocking(const plan_scope *scope, const row_list *band,
                              const block_form *form) {
  const model_statement *statement = form->statement;
  dimension_set free_set = scope_free(scope, statement);
  if (form->across == NO_COUNTER ||
      __builtin_popcount(free_set) > (form->rows == NO_COUNTER ? 2 : 3))
    return false;
  for (int d = 0; d < statement->depth; d++)
    if (has_dimension(free_set, d) && !row_for(band, statement, d))
      return false;
  if (form->rows == NO_COUNTER) {
    loop_shape shape = shape_choose(scope, band);
    bool alone = scope->statements == statement_bit(statement);
    double cost = cost_as_vector(statement, form->across, 1U << form->along);
    /* With one statement, tiles free nothing, and have to be much better. */
    if (shape.vector && shape.cost <= (alone ? 3 * cost : cost))
      return false;
  }
  return stores_apart(scope, form);
}

static plan_scope enter_branch(plan_scope scope, const block_form *form, const block_tiles *tiles) {
  loop_model *model = scope.planner->model;
  isl_set *irregular = irregular_tiles(&scope, form);
  scope.parent = plan_add(model, scope.parent, PLAN_BRANCH, scope.statements);
  scope.parent->irregular = irregular;
  plan_full_tile(model, scope.parent, form, tiles);
  return scope;
}

/* Whether the tiles of one statement's blocks can be full of another's, in another part of the
   space, as on the two sides of a diagonal. */
static bool shares_tiles(const plan_scope *scope, const row_list *band, const block_form *first,
                         const block_form *other) {
  const model_statement *a = first->statement;
  const model_statement *b = other->statement;
  if (a == b || first->rows == NO_COUNTER || other->rows == NO_COUNTER ||
      nest_common_depth(a->parent, b->parent) == a->depth ||
      statement_element_bytes(a) != statement_element_bytes(b))
    return false;
  return row_for(band, a, first->rows) == row_for(band, b, other->rows) &&
         row_for(band, a, first->across) == row_for(band, b, other->across) &&
         row_for(band, a, first->along) == row_for(band, b, other->along) &&
         is_worth_blocking(scope, band, other);
}

bool plan_as_blocks(const plan_scope *scope, const row_list *band) {
  planner *p = scope->planner;
  const model_statement *statement = scope_heaviest(scope);
  block_form form = block_form_of(statement, scope_free(scope, statement));
  if (p->clauses->no_vectors || p->clauses->tile_size_count > 0 || scope_has_open_scalar(scope) ||
      !is_worth_blocking(scope, band, &form))
    return false;
  bool plain = is_plain_box(scope, &form);
  plan_scope inner = *scope;
  bool packs_wide = plain && form.rows != NO_COUNTER && !p->clauses->no_heap;
  block_tiles tiles =
      packs_wide ? place_box_tiles(&inner, band, &form) : place_tiles(&inner, band, &form, plain);
  if (plain) {
    plan_full_tile(p->model, inner.parent, &form, &tiles);
    return true;
  }
  if (tiles.rows)
    place_piece(&inner, tiles.of_rows, LEAST_ROWS);
  else
    place_piece(&inner, tiles.across, LONE_WIDTH);
  tiles.along = place_piece(&inner, tiles.along, tiles.rows ? LEAST_FOLD : LONE_WIDTH);
  inner = enter_branch(inner, &form, &tiles);
  list_each (other, p->model->statements) {
    if (!statement_in(scope->statements, *other))
      continue;
    block_form second = block_form_of(*other, scope_free(scope, *other));
    if (shares_tiles(scope, band, &form, &second)) {
      inner = enter_branch(inner, &second, &tiles);
      break;
    }
  }
  plan_statements(&inner);
  return true;
}
