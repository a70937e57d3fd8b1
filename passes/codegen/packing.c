/* Brings a register block's operands close: packs them into buffers, and prefetches the rest. */
#include "passes/codegen/instance.h"

static int packed_class(const code_writer *w) {
  return w->model->arrays.count + 1;
}

static ir_expr *panel_rows(const code_writer *w, const plan_node *pack) {
  return ir_offset(w->model->ir, writer_tile_size(w, pack->along), storage_spare_rows(pack));
}

/* `panel` is the first value of the panel that holds `across`. */
static ir_expr *address_in_pack(const code_writer *w, const plan_node *pack,
                                const packed_operand *operand, ir_expr *panel, ir_expr *along,
                                ir_expr *across) {
  ir_context *ir = w->model->ir;
  ir_expr *earlier_panels =
      ir_mul(ir, ir_sub(ir, panel, ir_use(ir, pack->across->first)), panel_rows(w, pack));
  ir_expr *row = ir_mul(ir, ir_sub(ir, along, ir_use(ir, pack->along->first)),
                        writer_tile_size(w, pack->panel));
  ir_expr *position = ir_add(ir, ir_add(ir, earlier_panels, row), ir_sub(ir, across, panel));
  ir_expr *start = ir_use(ir, table_get(&w->storage->packs, operand->access));
  return ir_add(ir, start, ir_scale(ir, position, ir_type_bytes(operand->value->type)));
}

static ir_expr *loop_variable(const instance *self, const schedule_row *row) {
  const plan_node *node = self->node;
  while (node->kind != PLAN_LOOP || node->row != row)
    node = node->parent;
  return ir_use(self->ir, node->first);
}

void instance_use_packs(instance *self) {
  for (const plan_node *pack = self->node; pack; pack = pack->parent)
    list_each (operand, pack->packed) {
      ir_expr *address = address_in_pack(
          self->w, pack, operand, ir_use(self->ir, pack->panel->first),
          loop_variable(self, pack->along->row), loop_variable(self, pack->across->row));
      ir_expr load = {.op = IR_LOAD,
                      .type = operand->value->type,
                      .operand_count = 1,
                      .operands = &address,
                      .access = {.alias_class = packed_class(self->w), .exclusive = true}};
      table_put(&self->rewriter.done, operand->value, ir_make(self->ir, &load));
    }
}

static bool is_consecutive_along(const model_access *access, const schedule_row *row) {
  const row_entry *entry = row_entry_of(row, access->statement);
  return access->steps[entry->counter] * (double)entry->coefficients[entry->counter] ==
         ir_type_bytes(access->type);
}

/* Fetches the lines that hold `bytes` from the instance's place on. That place may lie outside
   the loops' bounds, so its address must not be one that is loaded or divided. */
static void put_prefetches(instance *self, const ir_builder *at, const model_access *access,
                           ir_expr *bytes) {
  ir_context *ir = self->ir;
  if (ir_contains_op(access->address, IR_LOAD) || ir_contains_op(access->address, IR_DIV) ||
      ir_contains_op(access->address, IR_REM) || ir_contains_op(access->address, IR_CALL))
    return;
  int64_t line_bytes = self->w->model->job->settings->machine.line_bytes;
  ir_expr *count =
      ir_binary(ir, IR_FLOOR_DIV, ir_offset(ir, bytes, line_bytes - 1), ir_number(ir, line_bytes));
  ir_stmt *lines = ir_put_for(at, "line", ir_number(ir, 0), count);
  ir_builder each = ir_build_body(at, lines);
  ir_expr *line =
      ir_add(ir, instance_address(self, access), ir_scale(ir, ir_use(ir, lines->var), line_bytes));
  ir_put_eval(&each,
              ir_call(ir, ir_void(), ir_callee_of_builtin(ir, IR_BUILTIN_PREFETCH), 1, &line));
}

/* The loop over one panel's part of a row, inside one over the panels if there are several. */
static ir_stmt *put_panel_loop(const code_writer *w, ir_builder *at, const plan_node *pack) {
  ir_context *ir = at->ir;
  ir_expr *first = ir_use(ir, pack->across->first);
  ir_expr *end = ir_use(ir, pack->across->end);
  if (pack->panel != pack->across) {
    ir_expr *width = writer_tile_size(w, pack->panel);
    ir_expr *last = ir_binary(ir, IR_FLOOR_DIV, ir_offset(ir, ir_sub(ir, end, first), -1), width);
    ir_stmt *panels = ir_put_for(at, "panel", ir_number(ir, 0), ir_offset(ir, last, 1));
    *at = ir_build_body(at, panels);
    first = ir_add(ir, first, ir_mul(ir, ir_use(ir, panels->var), width));
    end = ir_min(ir, ir_add(ir, first, width), end);
  }
  ir_stmt *across = ir_put_for(at, "across", first, end);
  across->plan = (ir_loop_plan){.vector = true, .is_minor = true};
  return across;
}

/* The last item of the first line's worth in the next tile, since this tile ends in that line. */
static ir_expr *past_tile(const code_writer *w, const plan_node *pack, ir_expr *first,
                          const model_access *access) {
  ir_context *ir = w->model->ir;
  int64_t items = w->model->job->settings->machine.line_bytes / ir_type_bytes(access->type);
  return ir_add(ir, first, ir_offset(ir, writer_tile_size(w, pack->panel), items - 1));
}

/* No CPU foresees a few lines from each of many rows. A wide tile has its next rows fetched, and a
   narrow one the same row of the next tile. */
static void prefetch_for_packing(const code_writer *w, const ir_builder *at, const plan_node *pack,
                                 const model_access *access, ir_expr *along, ir_expr *across) {
  enum {
    ROWS_AHEAD = 4
  };
  ir_context *ir = w->model->ir;
  ir_expr *width = writer_tile_size(w, pack->panel);
  bool is_wide = pack->panel != pack->across;
  instance later = instance_at(w, pack, access->statement);
  instance_bind_row(&later, pack->along->row, ir_offset(ir, along, is_wide ? ROWS_AHEAD : 0));
  instance_bind_row(&later, pack->across->row,
                    is_wide ? across : past_tile(w, pack, across, access));
  put_prefetches(&later, at, access, ir_scale(ir, width, ir_type_bytes(access->type)));
}

static void write_packed(const code_writer *w, const plan_node *pack,
                         const packed_operand *operand) {
  ir_context *ir = w->model->ir;
  const model_access *access = operand->access;
  ir_stmt *rows =
      ir_put_for(&w->at, "along", ir_use(ir, pack->along->first), ir_use(ir, pack->along->end));
  rows->plan.is_minor = true;
  ir_expr *along = ir_use(ir, rows->var);
  ir_builder row = ir_build_body(&w->at, rows);
  ir_stmt *items = put_panel_loop(w, &row, pack);
  ir_expr *across = ir_use(ir, items->var);
  if (is_consecutive_along(access, pack->along->row))
    list_push(w->model->memory, w->loops->copies,
              (open_amount){rows->var, {AMOUNT_LANES, ir_type_bytes(access->type)}});

  instance self = instance_at(w, pack->parent, access->statement);
  instance_bind_row(&self, pack->along->row, along);
  instance_bind_row(&self, pack->across->row, across);
  ir_builder item = ir_build_body(&row, items);
  ir_expr *address = address_in_pack(w, pack, operand, items->lower, along, across);
  ir_put_store(&item, address, instance_translate(&self, operand->value))->access.alias_class =
      packed_class(w);
  if (is_consecutive_along(access, pack->across->row) && pack->along->amount.kind == AMOUNT_FIXED)
    prefetch_for_packing(w, &row, pack, access, along, items->lower);
}

void write_packing(const code_writer *w, const plan_node *pack) {
  list_each (operand, pack->packed)
    write_packed(w, pack, operand);
}

/* Each panel fetches its share of the fold, so that the next rows find all of theirs. */
static void prefetch_row_operand(const code_writer *w, const plan_node *rows, const plan_node *pack,
                                 const model_access *load, ir_expr *next_row) {
  ir_context *ir = w->model->ir;
  ir_expr *fold = writer_tile_size(w, pack->along);
  ir_expr *columns = writer_tile_size(w, pack->across);
  ir_expr *passed = ir_sub(ir, ir_use(ir, pack->panel->first), ir_use(ir, pack->across->first));
  ir_expr *share = ir_mul(ir, writer_tile_size(w, pack->panel), fold);
  instance later = instance_at(w, rows->parent, load->statement);
  instance_bind_row(&later, rows->row, next_row);
  instance_bind_row(&later, pack->along->row,
                    ir_add(ir, ir_use(ir, pack->along->first),
                           ir_binary(ir, IR_FLOOR_DIV, ir_mul(ir, passed, fold), columns)));
  put_prefetches(
      &later, &w->at, load,
      ir_scale(ir, ir_binary(ir, IR_FLOOR_DIV, share, columns), ir_type_bytes(load->type)));
}

/* Those of the next rows; or with just one panel, those of the next tile. */
static void prefetch_results(const code_writer *w, const plan_node *rows, const plan_node *pack,
                             const model_access *store, ir_expr *next_row) {
  ir_context *ir = w->model->ir;
  ir_expr *width = writer_tile_size(w, pack->panel);
  ir_expr *column = ir_use(ir, pack->panel->first);
  bool is_wide = pack->panel != pack->across;
  instance later = instance_at(w, rows->parent, store->statement);
  instance_bind_row(&later, rows->row, is_wide ? next_row : ir_use(ir, rows->first));
  instance_bind_row(&later, pack->across->row,
                    is_wide ? column : past_tile(w, pack, column, store));
  instance_bind_row(&later, pack->along->row, ir_use(ir, pack->along->first));
  put_prefetches(&later, &w->at, store, ir_scale(ir, width, ir_type_bytes(store->type)));
}

void write_block_prefetches(const code_writer *w, const plan_node *rows, const plan_node *pack) {
  ir_context *ir = w->model->ir;
  const model_statement *statement = heaviest_statement(w->model, rows->statements);
  ir_expr *next_row = ir_add(ir, ir_use(ir, rows->first), writer_amount(w, rows->amount));
  int row = row_entry_of(rows->row, statement)->counter;
  int across = row_entry_of(pack->across->row, statement)->counter;
  list_each (each, statement->accesses) {
    const model_access *access = *each;
    if (access->writes &&
        (access->array->is_scalar || is_consecutive_along(access, pack->across->row)))
      prefetch_results(w, rows, pack, access, next_row);
    else if (pack->panel != pack->across && access_moves(access, row) &&
             !access_moves(access, across) && is_consecutive_along(access, pack->along->row))
      prefetch_row_operand(w, rows, pack, access, next_row);
  }
}
