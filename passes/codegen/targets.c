/* One copy of the loops for each vector unit, and the choice between them at run time. */
#include "passes/codegen/codegen.h"
#include "passes/ir/walk.h"
#include "passes/threads/threads.h"
#include "passes/vector/vector.h"

/* GCC's own time on the new code is most of a region's cost. An operation weighs 1, and takes it
   a little under a millisecond. Past the budget, loops first lose their copies, and then the
   region loses all but one of the added vector units. */
enum {
  LOOP_WEIGHT = 6,
  VECTOR_LOOP_WEIGHT = 40,
  WEIGHT_BUDGET = 4000,
  /* Lanes that go one by one are an operation each, or a branch, which no weight foresees. */
  BRANCH_SIZE = 7,
  MOST_SIZE = 3000,
  /* Past this, even the usual versions of one vector loop take seconds. */
  HUGE_WEIGHT = 1500
};

static ir_function *fit_to(ir_context *ir, const planned_loops *loops, const ir_isa *isa) {
  const ir_function *planned = loops->function;
  ir_function *copy = ir_new_function(ir, arena_format(ir_arena(ir), "%s_loops", planned->name),
                                      ir_void(), planned->location);
  copy->interleaves = planned->interleaves;
  ir_rewriter rewriter = ir_rewriter_create(ir);
  list_each (parameter, planned->parameters) {
    ir_var *own = ir_add_parameter(ir, copy, (*parameter)->name, (*parameter)->type);
    own->is_object = (*parameter)->is_object;
    own->object_bytes = (*parameter)->object_bytes;
    ir_rewriter_bind(&rewriter, *parameter, ir_use(ir, own));
  }
  list_each (size, loops->sizes)
    ir_rewriter_bind(&rewriter, size->var, ir_number(ir, plan_amount_on(size->amount, isa)));
  copy->body = ir_rewrite_block(&rewriter, &planned->body);
  ir_block all = ir_all_stmts(ir, &copy->body);
  list_each (each, all) {
    ir_stmt *loop = *each;
    list_each (copies, loops->copies)
      if (loop->kind == IR_FOR && loop->var == copies->var)
        loop->plan.copies = (int)plan_amount_on(copies->amount, isa);
    list_each (trips, loops->most_trips)
      if (loop->kind == IR_FOR && loop->var == trips->var)
        loop->plan.most_trips = (int)plan_amount_on(trips->amount, isa);
  }
  return copy;
}

/* Of a block that is written out `repeats` times; its copies share its loops. */
static int64_t weight_of(ir_context *ir, const ir_block *block, int64_t repeats) {
  table seen = table_create(ir_arena(ir));
  ir_expr_list parts = {0};
  int64_t weight = 0;
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    ir_collect(statement->value, &seen, &parts);
    int copies = statement->plan.copies > 1 ? statement->plan.copies : 1;
    weight += weight_of(ir, &statement->body, repeats * copies) +
              weight_of(ir, &statement->otherwise, repeats);
    weight += statement->plan.vector      ? VECTOR_LOOP_WEIGHT
              : statement->kind == IR_FOR ? LOOP_WEIGHT
                                          : statement->kind == IR_STORE;
  }
  list_each (part, parts)
    if ((*part)->operand_count > 0 && (*part)->type.kind != IR_POINTER &&
        !ir_same_type((*part)->type, ir_index()))
      weight += repeats;
  return weight;
}

static void drop_copies(ir_context *ir, ir_function *function) {
  ir_block all = ir_all_stmts(ir, &function->body);
  list_each (statement, all)
    (*statement)->plan.copies = (*statement)->plan.vector ? 1 : 0;
}

bool targets_fit_budget(ir_context *ir, const planned_loops *loops, const ir_machine *machine) {
  return weight_of(ir, &loops->function->body, 1) * (machine->isa_count > 1 ? 2 : 1) <=
         WEIGHT_BUDGET;
}

bool targets_cut_down(ir_context *ir, const ir_function *planned, ir_machine *machine) {
  enum {
    WIDE_BYTES = 32
  };
  if (weight_of(ir, &planned->body, 1) <= HUGE_WEIGHT)
    return false;
  int chosen = machine->isa_count - 1;
  if (chosen > 0 && machine->isas[chosen]->vector_bytes < WIDE_BYTES)
    chosen--;
  machine->isas[0] = machine->isas[chosen];
  machine->isa_count = 1;
  machine->spares_code = true;
  return true;
}

static int size_under(const ir_expr *guard) {
  return guard && guard->type.lanes == 1 ? BRANCH_SIZE : 1;
}

static int size_of(ir_context *ir, const ir_function *function) {
  int size = 0;
  ir_block all = ir_all_stmts(ir, &function->body);
  list_each (statement, all)
    size += (*statement)->kind == IR_STORE ? size_under((*statement)->guard) : 0;
  ir_expr_list parts = ir_block_parts(ir, &function->body);
  list_each (part, parts)
    size += (*part)->op == IR_LOAD ? size_under((*part)->guard) : 0;
  return size;
}

/* Vectorises the target's function, and returns the size of its loads and stores. */
static int build_for(ir_context *ir, target_copy *target, const ir_machine *machine,
                     bool in_cache) {
  bool is_own = target->isa == machine->isas[machine->isa_count - 1] && !target->isa->host;
  if (!target->has_copies)
    drop_copies(ir, target->function);
  target->threads = threads_planned(ir, target->function);
  int size = 0;
  ir_function_list parts = threads_outline(ir, target->function, machine);
  list_each (part, parts) {
    (*part)->interleaves = target->function->interleaves;
    (*part)->isa = is_own ? NULL : target->isa;
    int lanes = vectorise_function(ir, *part, machine, target->isa, in_cache).lanes;
    target->lanes = lanes > target->lanes ? lanes : target->lanes;
    size += size_of(ir, *part);
  }
  return size;
}

target_list targets_build(ir_context *ir, const planned_loops *loops, const ir_machine *machine) {
  ir_function *fitted[MACHINE_MAX_ISAS] = {0};
  int64_t weight = 0;
  for (int i = 0; i < machine->isa_count; i++) {
    fitted[i] = fit_to(ir, loops, machine->isas[i]);
    weight += weight_of(ir, &fitted[i]->body, 1);
  }
  bool all_units = weight_of(ir, &loops->function->body, 1) * machine->isa_count <= WEIGHT_BUDGET;
  target_list targets = {0};
  for (int i = 0; i < machine->isa_count; i++) {
    const ir_isa *isa = machine->isas[i];
    /* The narrowest added unit is the one that most CPUs have. */
    if (!all_units && i + 2 < machine->isa_count)
      continue;
    target_copy target = {isa, fitted[i], .has_copies = weight <= WEIGHT_BUDGET};
    if (build_for(ir, &target, machine, loops->in_cache) > MOST_SIZE && target.has_copies &&
        !machine->spares_code) {
      target = (target_copy){isa, fit_to(ir, loops, isa), .has_copies = false};
      build_for(ir, &target, machine, loops->in_cache);
    }
    if (i + 1 == machine->isa_count || target.lanes > 1)
      list_push(ir_arena(ir), targets, target);
  }
  return targets;
}

void targets_call(const ir_builder *at, const target_list *targets, ir_expr *const *arguments) {
  ir_context *ir = at->ir;
  ir_builder otherwise = *at;
  list_each (target, *targets) {
    ir_function *function = target->function;
    ir_builder chosen = otherwise;
    if (function->isa) {
      ir_expr test = {.op = IR_CPU_HAS, .type = ir_bool(), .symbol = function->isa};
      ir_stmt *branch = ir_put_if(&otherwise, ir_make(ir, &test));
      chosen = ir_build_body(at, branch);
      otherwise = ir_build_otherwise(at, branch);
    }
    ir_put_eval(&chosen, ir_call(ir, ir_void(), ir_callee_of_function(ir, function),
                                 function->parameters.count, arguments));
  }
}

void targets_describe(text *out, const target_list *targets) {
  int listed = 0;
  list_each (target, *targets) {
    if (target->lanes <= 1)
      continue;
    if (listed++ == 0)
      text_separate(out, "; ");
    text_add(out, "%s%d (%s)", listed == 1 ? "vectors of " : " or ", target->lanes,
             target->isa->name);
  }
  ir_sharing threads = targets->items[0].threads;
  if (threads != IR_ALONE) {
    text_separate(out, "; ");
    text_add(out, "threads%s", threads == IR_WAVEFRONT ? " in a wavefront" : "");
  }
}
