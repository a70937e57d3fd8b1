/* Writes a batch function. The runtime has seen to it that no output overlaps what is read. */
#include "passes/streams/batch.h"

#include "passes/streams/writer.h"

enum {
  COUNT,
  SLOTS,
  POSITION,
  RANK
};

static ir_expr *given(const batch_writer *b, int parameter) {
  return ir_use(b->ir, b->function->parameters.items[parameter]);
}

batch_writer batch_start(ir_context *ir, const char *name, ir_location location,
                         int parameter_count) {
  ir_function *function = ir_new_function(ir, name, ir_void(), location);
  ir_add_parameter(ir, function, "count", ir_unsigned(ir_pointer(ir).bits));
  ir_add_parameter(ir, function, "slots", ir_pointer(ir));
  ir_add_parameter(ir, function, "position", ir_pointer(ir));
  ir_add_parameter(ir, function, "rank", ir_signed(32));
  return (batch_writer){ir, function, ir_build_function(ir, function), parameter_count};
}

ir_expr *batch_slot(const batch_writer *b, int parameter) {
  ir_type pointer = ir_pointer(b->ir);
  ir_expr *address = ir_offset(b->ir, given(b, SLOTS), (int64_t)parameter * ir_type_bytes(pointer));
  return ir_put_let(&b->at, "slot", ir_load(b->ir, pointer, address));
}

static ir_expr *last_index_offset(const batch_writer *b) {
  return ir_scale(b->ir, ir_convert(b->ir, ir_index(), given(b, RANK)), sizeof(uint64_t));
}

/* The key and the last index move on with the element. */
static ir_expr *position_part(const batch_writer *b, const body_cell *cell, ir_expr *element) {
  ir_context *ir = b->ir;
  ir_type type = ir_unsigned(64);
  int64_t offset = cell->offset / (int64_t)sizeof(uint64_t) * (int64_t)sizeof(uint64_t);
  ir_expr *first =
      ir_put_let(&b->at, "first", ir_load(ir, type, ir_offset(ir, given(b, POSITION), offset)));
  ir_expr *moves =
      offset == 0 ? ir_truth(ir, true) : ir_eq(ir, last_index_offset(b), ir_number(ir, offset));
  ir_expr *step = ir_select(ir, moves, ir_convert(ir, type, element), ir_integer(ir, type, 0));
  return ir_convert(ir, cell->type, ir_add(ir, first, step));
}

static void advance_position(const batch_writer *b) {
  ir_context *ir = b->ir;
  ir_type type = ir_unsigned(64);
  ir_expr *addresses[] = {given(b, POSITION), ir_add(ir, given(b, POSITION), last_index_offset(b))};
  for (int i = 0; i < COUNT_OF(addresses); i++)
    ir_put_store(
        &b->at, addresses[i],
        ir_add(ir, ir_load(ir, type, addresses[i]), ir_convert(ir, type, given(b, COUNT))));
}

/* The address of each cell in the element's slots; null for those of the position. */
static ir_expr **find_cells(const batch_writer *b, const kernel_body *body, const int64_t *steps,
                            ir_expr *element) {
  ir_context *ir = b->ir;
  ir_expr **starts =
      arena_array(ir_arena(ir), ir_expr *, flag_slot(b->parameter_count, b->parameter_count));
  ir_expr **addresses = arena_array(ir_arena(ir), ir_expr *, body->cells.count);
  list_each (cell, body->cells) {
    int slot = cell->slot;
    if (slot == b->parameter_count)
      continue;
    if (!starts[slot])
      starts[slot] = batch_slot(b, slot > b->parameter_count ? slot - 1 : slot);
    addresses[cell - body->cells.items] =
        ir_add(ir, ir_offset(ir, starts[slot], cell->offset), ir_scale(ir, element, steps[slot]));
  }
  return addresses;
}

void batch_finish(const batch_writer *b, const kernel_body *body, const int64_t *steps) {
  ir_context *ir = b->ir;
  body = body_hoist(ir, body);
  ir_block last = {0};
  ir_stmt *loop = ir_put_for(&(ir_builder){ir, &last, b->at.location}, "element", ir_number(ir, 0),
                             ir_convert(ir, ir_index(), given(b, COUNT)));
  loop->plan.vector = true;
  ir_builder inside = ir_build_body(&b->at, loop);
  ir_expr *element = ir_use(ir, loop->var), **addresses = find_cells(b, body, steps, element);
  bool has_position = false;
  list_each (cell, body->cells) {
    ir_expr *address = addresses[cell - body->cells.items];
    has_position |= !address;
    if (cell->is_read)
      ir_put_assign(&inside, cell->before,
                    address ? load_in_class(ir, cell->type, address, CLASS_FIRST_FREE + cell->slot)
                            : position_part(b, cell, element));
  }
  list_each (statement, body->code)
    ir_append(&inside, *statement);
  list_each (cell, body->cells)
    if (cell->after)
      store_in_class(&inside, addresses[cell - body->cells.items], cell->after,
                     CLASS_FIRST_FREE + cell->slot)
          ->guard = cell->is_stored;
  ir_builder first = ir_build_body(&b->at, ir_put_if(&b->at, ir_lt(ir, loop->lower, loop->upper)));
  list_each (statement, body->once)
    ir_append(&first, *statement);
  ir_append(&b->at, loop);
  if (has_position)
    advance_position(b);
}

ir_function *batch_where_supported(ir_context *ir, ir_function *vectorised, const ir_isa *isa,
                                   void *otherwise) {
  batch_writer b = batch_start(ir, vectorised->name, vectorised->location, 0);
  ir_expr *arguments[] = {given(&b, COUNT), given(&b, SLOTS), given(&b, POSITION), given(&b, RANK)};
  ir_expr test = {.op = IR_CPU_HAS, .type = ir_bool(), .symbol = isa};
  ir_stmt *branch = ir_put_if(&b.at, ir_make(ir, &test));
  ir_builder sides[] = {ir_build_body(&b.at, branch), ir_build_otherwise(&b.at, branch)};
  ir_callee plain = {.name = vectorised->name, .host = otherwise, .effect = IR_EFFECT_ANY};
  const ir_callee *callees[] = {ir_callee_of_function(ir, vectorised),
                                ir_intern_callee(ir, &plain)};
  for (int i = 0; i < COUNT_OF(sides); i++)
    ir_put_eval(&sides[i], ir_call(ir, ir_void(), callees[i], COUNT_OF(arguments), arguments));
  return b.function;
}
