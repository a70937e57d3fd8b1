/* Finds the accesses of each statement, and which array each of them belongs to. */
#include "passes/ir/build.h"
#include "passes/ir/walk.h"
#include "passes/model/affine.h"
#include "passes/model/parts.h"
#include "passes/model/sample.h"
#include "passes/nest/facts.h"

enum {
  MAX_CHOICES = 4,
  MAX_ARRAYS = 64
};

/* An access and the pointer that it counts from, before it has an array. */
typedef struct {
  model_access *access;
  ir_expr *base;
} found_access;

typedef struct {
  loop_model *model;
  LIST(found_access) found;
} finder;

static bool has_row_length(loop_model *model, ir_expr *index) {
  poly p = poly_of(model->ir, index);
  list_each (term, p.terms)
    if (term->degree > 1)
      return true;
  return false;
}

/* A select that hides which array, or which row of it, is meant. */
static ir_expr *find_choice(loop_model *model, poly address) {
  list_each (term, address.terms)
    for (int i = 0; i < term->degree; i++) {
      ir_expr *atom = term->atoms[i];
      bool is_row = atom->op == IR_LOAD && atom->type.kind == IR_POINTER;
      ir_expr *of_table = is_row ? find_choice(model, poly_of(model->ir, atom->operands[0])) : NULL;
      if (of_table)
        return of_table;
      if (atom->op != IR_SELECT || nest_is_fixed(model->nest, atom))
        continue;
      if (atom->type.kind == IR_POINTER || has_row_length(model, atom->operands[1]) ||
          has_row_length(model, atom->operands[2]))
        return atom;
    }
  return NULL;
}

static bool is_plain_base(loop_model *model, ir_expr *base) {
  return nest_is_fixed(model->nest, base) || nest_role(model->nest, base).local;
}

static void add_plain(finder *f, model_access access, poly address) {
  loop_model *model = f->model;
  ir_context *ir = model->ir;
  ir_expr *base = poly_base(address);
  access.offset = poly_expr(ir, poly_add(ir, address, poly_of(ir, base), -1));
  if (base->op == IR_LOAD) {
    poly entry = poly_of(ir, base->operands[0]);
    access.row_always_read &= !base->guard;
    base = poly_base(entry);
    access.row = poly_expr(ir, poly_add(ir, entry, poly_of(ir, base), -1));
  }
  if (!is_plain_base(model, base) || (access.row && nest_role(model->nest, base).local)) {
    job_refuse(model->job, access.location,
               "this access goes through a pointer that is not a fixed array, nor a row of one "
               "table of pointers",
               "index from a pointer that the loop does not change, or mark only the loops inside");
    return;
  }
  model_access *kept = arena_copy(model->memory, &access, sizeof access);
  list_push(model->memory, f->found, (found_access){kept, base});
  list_push(model->memory, access.statement->accesses, kept);
}

static void add_choices(finder *f, model_access access, ir_expr *address, int choices) {
  ir_context *ir = f->model->ir;
  poly p = poly_of(ir, address);
  ir_expr *choice = choices < MAX_CHOICES ? find_choice(f->model, p) : NULL;
  if (!choice) {
    access.row_always_read = choices == 0;
    add_plain(f, access, p);
    return;
  }
  ir_expr *outer = access.guard;
  for (int holds = 1; holds >= 0; holds--) {
    ir_expr *test = choice->operands[0];
    ir_rewriter chosen = ir_rewriter_create(ir);
    table_put(&chosen.done, test, ir_truth(ir, holds));
    access.guard = ir_and(ir, outer, holds ? test : ir_not(ir, test));
    add_choices(f, access, ir_rewrite(&chosen, address), choices + 1);
  }
}

/* Whether the address of a local is used as a value, after which anything could point into it. */
static bool lets_local_escape(loop_model *model, ir_expr *e) {
  if (e->type.kind != IR_POINTER || e->op == IR_LOAD)
    return false;
  for (int i = 0; i < e->operand_count; i++)
    if (lets_local_escape(model, e->operands[i]))
      return true;
  return nest_role(model->nest, e).local != NULL;
}

static void check_use(loop_model *model, const model_action *action, ir_expr *value) {
  if (lets_local_escape(model, value))
    job_refuse(model->job, action->location,
               "the address of a local array is stored, compared or passed to a function",
               "declare the array outside the marked loop");
}

/* As the library's part of a complex product is. */
static bool is_only_for_nans(const loop_model *model, ir_expr *guard) {
  ir_expr_list tests = nest_conjuncts(model->nest, guard);
  list_each (test, tests)
    if ((*test)->op == IR_NE && (*test)->operands[0] == (*test)->operands[1])
      return true;
  return false;
}

/* Whether the operation takes far longer than others, and as long in a vector as alone. */
static bool is_slow_in_each_lane(loop_model *model, ir_expr *e) {
  if (e->op == IR_CALL)
    return e->callee->builtin == IR_BUILTIN_NONE && !is_only_for_nans(model, e->guard);
  return (e->op == IR_DIV || e->op == IR_REM) && ir_same_type(e->type, ir_index()) &&
         e->operands[1]->op != IR_CONSTANT && !nest_is_tame(model->nest, e->operands[0]);
}

static void find_in_part(finder *f, model_access access, const model_action *action, ir_expr *e) {
  loop_model *model = f->model;
  if (e->op == IR_LOAD) {
    access.address = e->operands[0];
    access.type = e->type;
    access.guard = e->guard;
    add_choices(f, access, access.address, 0);
  } else if (e->type.kind != IR_POINTER || e->op == IR_CALL) {
    for (int i = 0; i < e->operand_count; i++)
      check_use(model, action, e->operands[i]);
    bool on_data = nest_facts(model->nest, e).data && !ir_same_type(e->type, ir_index());
    access.statement->operations += on_data;
    access.statement->calls += is_slow_in_each_lane(model, e);
  }
}

static void find_in_statement(finder *f, model_statement *statement) {
  table seen = table_create(f->model->memory);
  list_each (action, statement->actions) {
    model_access access = {.statement = statement, .location = action->location};
    ir_expr_list parts = {0};
    ir_collect(action->guard, &seen, &parts);
    ir_collect(action->address, &seen, &parts);
    ir_collect(action->value, &seen, &parts);
    list_each (part, parts)
      find_in_part(f, access, action, *part);
    if (!action->address)
      continue;
    check_use(f->model, action, action->value);
    access.writes = true;
    access.address = action->address;
    access.type = action->value->type;
    access.guard = action->guard;
    add_choices(f, access, access.address, 0);
  }
}

static bool are_same_or_apart(const model_access *a, const model_access *b) {
  int64_t distance = b->offset->integer - a->offset->integer;
  if (distance == 0)
    return ir_same_type(a->type, b->type);
  return distance >= ir_type_bytes(a->type) || -distance >= ir_type_bytes(b->type);
}

/* Whether a local is only ever touched in whole parts, each of which can be a scalar. */
static bool splits_into_scalars(const finder *f, ir_expr *base) {
  list_each (a, f->found) {
    if (a->base != base)
      continue;
    if (a->access->address != ir_add(f->model->ir, base, a->access->offset) ||
        a->access->offset->op != IR_CONSTANT)
      return false;
    for (const found_access *b = f->found.items; b < a; b++)
      if (b->base == base && !are_same_or_apart(a->access, b->access))
        return false;
  }
  return true;
}

/* The distance between the row pointers in a table; a table of structs may hold several kinds. */
static int64_t row_step(const finder *f, const ir_expr *base) {
  ir_context *ir = f->model->ir;
  int64_t step = 0;
  list_each (each, f->found) {
    if (each->base != base || !each->access->row)
      continue;
    poly row = poly_of(ir, each->access->row);
    row = poly_add(ir, row, poly_number(ir, poly_constant(row)), -1);
    step = greatest_common_divisor(step, poly_content(row));
  }
  return step > 0 ? step : ir_type_bytes(ir_pointer(ir));
}

static model_array describe_array(const finder *f, const found_access *found) {
  loop_model *model = f->model;
  model_array array = {.number = model->arrays.count,
                       .name = nest_name_of(model->nest, found->base),
                       .base = found->base,
                       .local = nest_role(model->nest, found->base).local};
  if (array.local && splits_into_scalars(f, found->base)) {
    array.is_scalar = true;
    array.base = found->access->address;
  }
  if (found->access->row) {
    int64_t constant = poly_constant(poly_of(model->ir, found->access->row));
    array.has_rows = true;
    array.row_step = row_step(f, found->base);
    array.row_offset = constant - floor_quotient(constant, array.row_step) * array.row_step;
  }
  return array;
}

static model_array *array_for(const finder *f, const found_access *found) {
  loop_model *model = f->model;
  model_array wanted = describe_array(f, found);
  list_each (each, model->arrays)
    if ((*each)->base == wanted.base && (*each)->has_rows == wanted.has_rows &&
        (*each)->row_offset == wanted.row_offset && (*each)->is_scalar == wanted.is_scalar)
      return *each;
  model_array *array = arena_copy(model->memory, &wanted, sizeof wanted);
  list_push(model->memory, model->arrays, array);
  return array;
}

/* Accesses with one guard share a domain, and so the bounds that are found over it. */
static isl_set *domain_of(loop_model *model, const model_access *access) {
  isl_set *all = access->statement->domain;
  list_each (other, access->statement->accesses)
    if ((*other)->domain && (*other)->guard == access->guard)
      return (*other)->domain;
  bool exact;
  return access->guard ? model_keep_set(model, affine_restrict(model, all, access->guard, &exact))
                       : all;
}

bool statement_reads_changing(const loop_model *model, const model_statement *statement,
                              ir_expr *e) {
  ir_expr_list parts = ir_parts(model->ir, e);
  list_each (part, parts)
    list_each (access, statement->accesses)
      if ((*part)->op == IR_LOAD && (*access)->address == (*part)->operands[0] &&
          (*access)->array->written)
        return true;
  return false;
}

bool access_moves(const model_access *access, int d) {
  if (access->array->is_scalar)
    return d < nest_depth(access->array->local->scope);
  return access->follows_changing_data ||
         ir_mentions(access->address, statement_loop(access->statement, d)->counter);
}

/* Until the arrays are known, an access's `row` is in bytes. */
static void count_in_rows(ir_context *ir, model_access *access) {
  poly bytes =
      poly_add(ir, poly_of(ir, access->row), poly_number(ir, access->array->row_offset), -1);
  access->row = poly_expr(ir, poly_divide(ir, bytes, access->array->row_step));
}

void arrays_find(loop_model *model) {
  finder f = {.model = model};
  list_each (statement, model->statements)
    find_in_statement(&f, *statement);
  int in_memory = 0;
  list_each (found, f.found) {
    model_access *access = found->access;
    model_array *array = array_for(&f, found);
    in_memory += array->accesses.count == 0 && !array->is_scalar;
    if (in_memory > MAX_ARRAYS) {
      job_refuse_size(model->job, "arrays", MAX_ARRAYS);
      return;
    }
    access->array = array;
    access->domain = domain_of(model, access);
    array->written |= access->writes;
    list_push(model->memory, array->accesses, access);
    sample_steps(model->nest, access);
  }
  list_each (found, f.found) {
    model_access *access = found->access;
    access->follows_changing_data =
        statement_reads_changing(model, access->statement, access->address);
    if (access->row)
      count_in_rows(model->ir, access);
  }
}
