/* Reductions in fused code. A floating-point sum or product keeps the runtime's grouping. The
   others give one result in any order: a floating-point minimum or maximum too, because it is
   taken of integers that are ordered as the numbers are, with -0 below +0 and NaNs left out. */
#include "passes/model/reductions.h"
#include "passes/streams/shares.h"

enum {
  MOST_TOTALS = 64
};

static bool is_keyed(const total *t) {
  return t->item_type.kind == IR_FLOAT && t->type.kind != IR_FLOAT;
}

static bool logs_runs(const total *t) {
  return t->log && t->type.kind == IR_FLOAT;
}

const stage_port *port_of(const total *t) {
  return &t->stage->ports[t->cell->slot];
}

/* Turns the bits of a float into its key, and a key back into the bits. */
static ir_expr *flip_negative(ir_context *ir, ir_expr *bits) {
  ir_type type = bits->type;
  ir_expr *sign = ir_binary(ir, IR_SHR, bits, ir_integer(ir, type, type.bits - 1));
  ir_expr *magnitude = ir_integer(ir, type, INT64_MAX >> (64 - type.bits));
  return ir_binary(ir, IR_XOR, bits, ir_binary(ir, IR_AND, sign, magnitude));
}

static ir_expr *neutral_item(ir_context *ir, const total *t) {
  return reduction_identity(ir, fold_operation(t->fold), t->item_type);
}

/* An item as it is folded. */
static ir_expr *folded_form(ir_context *ir, const total *t, ir_expr *item) {
  if (!is_keyed(t))
    return item;
  /* These choose their second operand if the first is a NaN. */
  ir_expr *number = ir_binary(ir, fold_operation(t->fold), item, neutral_item(ir, t));
  return flip_negative(ir, ir_bitcast(ir, t->type, number));
}

static ir_expr *identity_of(ir_context *ir, const total *t) {
  ir_expr *item = neutral_item(ir, t);
  return is_keyed(t) ? flip_negative(ir, ir_bitcast(ir, t->type, item)) : item;
}

static ir_expr *combined(ir_context *ir, const total *t, ir_expr *a, ir_expr *b) {
  return ir_binary(ir, fold_operation(t->fold), a, b);
}

/* ---- Planning */

static bool add_total(chain_writer *w, const stage *s, const body_cell *cell) {
  const stage_port *port = &s->ports[cell->slot];
  total t = {.stage = s,
             .cell = cell,
             .fold = s->step->call->kernel->parameters[cell->slot].fold,
             .item_type = port->memory->item_type,
             .type = port->memory->item_type};
  if (cell->type.bits != t.type.bits || cell->is_read || w->totals.count == MOST_TOTALS)
    return false;
  if (t.type.kind == IR_FLOAT && (t.fold == STREAM_FOLD_MIN || t.fold == STREAM_FOLD_MAX))
    t.type = ir_signed(t.type.bits);
  const char *name = port->memory->name;
  t.total = ir_new_var(w->ir, name, t.type);
  t.run = ir_new_var(w->ir, "run", t.type);
  t.lanes = ir_new_storage(w->ir, "lanes", (int64_t)REDUCTION_LANES * ir_type_bytes(t.type));
  t.alias_class = w->alias_classes++;
  w->groups |= t.type.kind == IR_FLOAT;
  w->by_rows |= port->per_row;
  list_push(ir_arena(w->ir), w->totals, t);
  return true;
}

bool plan_totals(chain_writer *w) {
  list_each (entry, w->plan->graph->stages) {
    const stage *s = *entry;
    if (!s->step->body)
      continue;
    list_each (cell, s->step->body->cells) {
      if (cell->slot < s->port_count && stream_role_reduces(s->ports[cell->slot].role) &&
          !s->ports[cell->slot].is_spooled && !add_total(w, s, cell)) {
        w->obstacle =
            arena_format(ir_arena(w->ir), "'%s' reduces something other than a few numbers",
                         s->step->call->name);
        return false;
      }
    }
  }
  return true;
}

/* ---- Totals */

void start_totals(chain_writer *w, bool per_row) {
  list_each (t, w->totals) {
    bool from_zero =
        t->type.kind == IR_FLOAT && t->fold == STREAM_FOLD_ADD && port_of(t)->role == STREAM_REDUCE;
    if (port_of(t)->per_row == per_row)
      ir_put_assign(&w->at, t->total,
                    from_zero ? ir_real(w->ir, t->type, 0) : identity_of(w->ir, t));
  }
}

void finish_totals(chain_writer *w, bool per_row, const position *row) {
  ir_context *ir = w->ir;
  position place;
  for (int d = 0; d < STREAM_MAX_RANK; d++)
    place.at[d] = per_row && d < w->main->rank - 1 ? row->at[d] : ir_number(ir, 0);
  list_each (t, w->totals) {
    if (port_of(t)->per_row != per_row || logs_runs(t))
      continue;
    ir_expr *address =
        t->log ? ir_offset(ir, t->log, t->cell->offset)
               : piece_address(w, port_of(t)->memory, &place, t->cell->offset, t->item_type);
    ir_expr *value = ir_use(ir, t->total);
    if (port_of(t)->role == STREAM_ACCUMULATE && !t->log)
      value = combined(ir, t, folded_form(ir, t, ir_load(ir, t->item_type, address)), value);
    ir_put_store(&w->at, address,
                 is_keyed(t) ? ir_bitcast(ir, t->item_type, flip_negative(ir, value)) : value);
  }
}

/* ---- Runs and lanes */

static ir_expr *lane_address(ir_context *ir, const total *t, ir_expr *lane) {
  return ir_add(ir, ir_use(ir, t->lanes), ir_scale(ir, lane, ir_type_bytes(t->type)));
}

static ir_expr *lane_value(ir_context *ir, const total *t, ir_expr *lane) {
  return load_in_class(ir, t->type, lane_address(ir, t, lane), t->alias_class);
}

static void fold_into_lane(const ir_builder *at, const total *t, ir_expr *lane, ir_expr *value) {
  store_in_class(at, lane_address(at->ir, t, lane),
                 combined(at->ir, t, lane_value(at->ir, t, lane), value), t->alias_class);
}

void contribute(chain_writer *w, const total *t, ir_expr *value, contribution to) {
  ir_context *ir = w->ir;
  value = folded_form(ir, t, ir_bitcast(ir, t->item_type, value));
  if (to.lane) {
    fold_into_lane(&w->at, t, to.lane, value);
  } else if (to.in_order) {
    ir_put_assign(&w->at, t->run, combined(ir, t, ir_use(ir, t->run), value));
  } else {
    ir_stmt *reduce = ir_put(&w->at, IR_REDUCE);
    reduce->var = t->total;
    reduce->reduce_op = fold_operation(t->fold);
    reduce->value = value;
  }
}

void start_run(chain_writer *w) {
  list_each (t, w->totals)
    ir_put_assign(&w->at, t->run, identity_of(w->ir, t));
}

static ir_stmt *put_lane_loop(chain_writer *w, int64_t count) {
  ir_stmt *loop = ir_put_for(&w->at, "lane", ir_number(w->ir, 0), ir_number(w->ir, count));
  loop->plan.vector = count > 2;
  return loop;
}

void start_lanes(chain_writer *w) {
  ir_stmt *loop = put_lane_loop(w, REDUCTION_LANES);
  ir_builder inside = ir_build_body(&w->at, loop);
  list_each (t, w->totals)
    store_in_class(&inside, lane_address(w->ir, t, ir_use(w->ir, loop->var)), identity_of(w->ir, t),
                   t->alias_class);
}

void fold_lanes(chain_writer *w) {
  ir_context *ir = w->ir;
  for (int64_t half = REDUCTION_LANES / 2; half > 0; half /= 2) {
    ir_stmt *loop = put_lane_loop(w, half);
    ir_builder inside = ir_build_body(&w->at, loop);
    ir_expr *lane = ir_use(ir, loop->var);
    list_each (t, w->totals)
      fold_into_lane(&inside, t, lane, lane_value(ir, t, ir_offset(ir, lane, half)));
  }
  list_each (t, w->totals)
    ir_put_assign(&w->at, t->run, lane_value(ir, t, ir_number(ir, 0)));
}

void finish_run(chain_writer *w, const position *start) {
  ir_context *ir = w->ir;
  list_each (t, w->totals) {
    ir_expr *run = ir_use(ir, t->run);
    if (!logs_runs(t)) {
      ir_put_assign(&w->at, t->total, combined(ir, t, ir_use(ir, t->total), run));
      continue;
    }
    ir_expr *place = ir_scale(ir, run_number(w, start), port_of(t)->element_bytes);
    store_in_class(&w->at, ir_add(ir, ir_offset(ir, t->log, t->cell->offset), place), run,
                   CLASS_NEW_STORE);
  }
}
