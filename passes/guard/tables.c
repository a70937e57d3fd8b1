/* The rows of a `T **` can lie anywhere. The guard lists the extent of every row that is used,
   sorts the list, and looks for a written one that meets its neighbours. */
#include "passes/guard/tests.h"
#include "passes/model/affine.h"

/* A record in the list is three indices. */
enum {
  START,
  END,
  WRITTEN,
  FIELDS
};
enum {
  FIELD_BYTES = 8,
  RECORD_BYTES = FIELDS * FIELD_BYTES,
  GAP_RATIO = 3
};

typedef struct {
  ir_expr *memory;
  ir_expr *count; /* a variable */
} record_list;

static ir_expr *field_address(ir_context *ir, const record_list *list, ir_expr *position,
                              int field) {
  ir_expr *offset =
      ir_offset(ir, ir_scale(ir, position, RECORD_BYTES), (int64_t)field * FIELD_BYTES);
  return ir_add(ir, list->memory, offset);
}

static void load_record(const ir_builder *at, const record_list *list, ir_expr *position,
                        ir_expr **record) {
  for (int field = 0; field < FIELDS; field++)
    record[field] = ir_put_let(
        at, "field", ir_load(at->ir, ir_index(), field_address(at->ir, list, position, field)));
}

static void store_record(const ir_builder *at, const record_list *list, ir_expr *position,
                         ir_expr *const *record) {
  for (int field = 0; field < FIELDS; field++)
    ir_put_store(at, field_address(at->ir, list, position, field), record[field]);
}

static void append(const ir_builder *at, const record_list *list, const extent *bytes) {
  ir_context *ir = at->ir;
  ir_expr *record[] = {bytes->start, bytes->end, ir_number(ir, bytes->written)};
  store_record(at, list, list->count, record);
  ir_put_assign(at, list->count->var, ir_offset(ir, list->count, 1));
}

static bool surely_reads_row(loop_model *model, const model_access *access) {
  bool exact = true;
  isl_set_free(affine_restrict(model, access->statement->domain, access->guard, &exact));
  return exact || access->row_always_read;
}

/* The positions in the table that the array's accesses may use, or surely do; or no bounds. */
static value_bounds used_rows(guard_writer *g, const model_array *array, bool surely) {
  value_bounds all = {0};
  int joined = 0;
  list_each (access, array->accesses) {
    if (surely && !surely_reads_row(g->model, *access))
      continue;
    value_bounds own = bounds_of_index(g->model, (*access)->domain, (*access)->row);
    all = joined++ == 0 ? own : bounds_join(g->ir, all, own);
  }
  if (all.low)
    guard_checked(g, ir_and(g->ir, all.exists, ir_le(g->ir, all.low, all.high)));
  return all;
}

static ir_expr *entry_address(ir_context *ir, const model_array *array, ir_expr *position) {
  return ir_add(ir, array->base,
                ir_offset(ir, ir_scale(ir, position, array->row_step), array->row_offset));
}

static ir_expr *entry_page(const guard_writer *g, const model_array *array, ir_expr *position) {
  return guard_page_of(g, entry_address(g->ir, array, position));
}

static ir_expr *count_rows(ir_context *ir, value_bounds rows) {
  return ir_select(ir, rows.exists, ir_offset(ir, ir_sub(ir, rows.high, rows.low), 1),
                   ir_number(ir, 0));
}

/* The instances of an access that go to the row at this position. */
static isl_set *instances_in_row(guard_writer *g, const model_access *access, ir_expr *position) {
  isl_map *rows = affine_relation(g->model, access->domain, access->row);
  isl_set *any = isl_set_universe(isl_space_range(isl_map_get_space(rows)));
  isl_set *wanted = isl_map_range(isl_map_from_aff(affine_parameter(g->model, any, position)));
  isl_set_free(any);
  return model_keep_set(g->model, isl_map_domain(isl_map_intersect_range(rows, wanted)));
}

static void append_rows(guard_writer *g, const record_list *list, const model_array *array,
                        value_bounds rows) {
  ir_context *ir = g->ir;
  ir_stmt *loop = ir_put_for(&g->at, "row", rows.low, ir_add(ir, rows.low, count_rows(ir, rows)));
  ir_expr *position = ir_use(ir, loop->var);
  guard_writer each = guard_enter(g, loop);
  value_bounds bytes = {0};
  list_each (access, array->accesses) {
    value_bounds own = extent_bytes(&each, *access, instances_in_row(g, *access, position));
    bytes = access == array->accesses.items ? own : bounds_join(ir, bytes, own);
  }
  if (bytes.low)
    each = guard_enter(&each, ir_put_if(&each.at, guard_checked(&each, bytes.exists)));

  ir_expr *row =
      ir_put_let(&each.at, "row", ir_load(ir, ir_pointer(ir), entry_address(ir, array, position)));
  extent found = extent_from_bounds(&each, row, bytes);
  found.written = array->written;
  append(&each.at, list, &found);
}

static void insert_record(const ir_builder *at, const record_list *list, ir_expr *position,
                          ir_expr *gap) {
  ir_context *ir = at->ir;
  ir_expr *record[FIELDS];
  ir_expr *earlier[FIELDS];
  load_record(at, list, position, record);
  ir_expr *hole = ir_put_let(at, "hole", position);
  ir_builder step = ir_build_body(at, ir_put(at, IR_LOOP));
  ir_put_break_if(&step, ir_lt(ir, hole, gap));
  load_record(&step, list, ir_sub(ir, hole, gap), earlier);
  ir_put_break_if(&step, ir_le(ir, earlier[START], record[START]));
  store_record(&step, list, hole, earlier);
  ir_put_assign(&step, hole->var, ir_sub(ir, hole, gap));
  store_record(at, list, hole, record);
}

/* Shell's sort: short, in place, and quick on rows that were allocated in order. */
static void sort_records(const ir_builder *at, const record_list *list) {
  ir_context *ir = at->ir;
  ir_expr *gap = ir_put_let(at, "gap", list->count);
  ir_builder pass = ir_build_body(at, ir_put(at, IR_LOOP));
  ir_put_assign(&pass, gap->var,
                ir_offset(ir, ir_binary(ir, IR_FLOOR_DIV, gap, ir_number(ir, GAP_RATIO)), 1));
  ir_stmt *loop = ir_put_for(&pass, "next", gap, list->count);
  ir_builder each = ir_build_body(&pass, loop);
  insert_record(&each, list, ir_use(ir, loop->var), gap);
  ir_put_break_if(&pass, ir_le(ir, gap, ir_number(ir, 1)));
}

static void test_neighbours(guard_writer *g, const record_list *list, const char *name) {
  ir_context *ir = g->ir;
  ir_expr *any_end = ir_put_let(&g->at, "any_end", ir_number(ir, INT64_MIN));
  ir_expr *written_end = ir_put_let(&g->at, "written_end", any_end);
  ir_stmt *loop = ir_put_for(&g->at, "next", ir_number(ir, 0), list->count);
  guard_writer each = guard_enter(g, loop);
  ir_expr *record[FIELDS];
  load_record(&each.at, list, ir_use(ir, loop->var), record);
  ir_expr *written = ir_lt(ir, ir_number(ir, 0), record[WRITTEN]);
  ir_expr *meets = ir_lt(ir, record[START], ir_select(ir, written, any_end, written_end));
  guard_fail_if(
      &each, ir_and(ir, meets, ir_lt(ir, record[START], record[END])),
      arena_format(g->model->memory, "rows of '%s' overlap each other or another array", name));
  ir_put_assign(&each.at, any_end->var, ir_max(ir, any_end, record[END]));
  ir_put_assign(&each.at, written_end->var,
                ir_select(ir, written, ir_max(ir, written_end, record[END]), written_end));
}

/* The rows to test. Their pointers must be readable even if a condition keeps the loops from
   using some. Has no bounds after a refusal. */
static value_bounds rows_to_test(guard_writer *g, const model_array *array) {
  ir_context *ir = g->ir;
  loop_model *model = g->model;
  value_bounds sure = used_rows(g, array, true);
  value_bounds all = used_rows(g, array, false);
  bool no_heap = model->job->input->clauses.no_heap;
  if (no_heap || !sure.low || !all.low) {
    const char *cause = no_heap ? "testing the rows of '%s' for overlap needs the heap"
                                : "a row of '%s' is only used under a condition, so it cannot be "
                                  "tested for overlap before the loop";
    if (model_check_budget(model, "building its guard"))
      job_refuse(model->job, array->accesses.items[0]->location,
                 arena_format(model->memory, cause, array->name),
                 "add the noalias clause if the rows never overlap");
    return (value_bounds){0};
  }
  ir_expr *covered =
      ir_and(ir, ir_le(ir, entry_page(g, array, sure.low), entry_page(g, array, all.low)),
             ir_le(ir, entry_page(g, array, all.high), entry_page(g, array, sure.high)));
  guard_fail_if(
      g, ir_and(ir, all.exists, ir_not(ir, ir_and(ir, sure.exists, covered))),
      arena_format(model->memory, "its loops may not get as far as reading '%s'", array->name));
  return all;
}

void guard_test_tables(guard_writer *g, const extent_list *others) {
  ir_context *ir = g->ir;
  loop_model *model = g->model;
  value_bounds *rows = arena_array(model->memory, value_bounds, model->arrays.count);
  ir_expr *records = ir_number(ir, others->count);
  const char *name = NULL;
  list_each (each, model->arrays) {
    const model_array *array = *each;
    if (!array->has_rows)
      continue;
    rows[array->number] = rows_to_test(g, array);
    if (!rows[array->number].low)
      return;
    records = ir_add(ir, records, count_rows(ir, rows[array->number]));
    name = !name || array->written ? array->name : name;
  }
  record_list list = {guard_allocate(g, ir_scale(ir, records, RECORD_BYTES)),
                      ir_put_let(&g->at, "count", ir_number(ir, 0))};
  list_each (other, *others)
    append(&g->at, &list, other);
  list_each (array, model->arrays)
    if ((*array)->has_rows)
      append_rows(g, &list, *array, rows[(*array)->number]);
  sort_records(&g->at, &list);
  test_neighbours(g, &list, name);
  guard_release(g);
}
