/* One copy of the loops for each vector unit, and the choice between them at run time. */
#include "passes/codegen/codegen.h"
#include "passes/ir/walk.h"
#include "passes/threads/threads.h"
#include "passes/vector/vector.h"

enum {
  /* For GCC's work on a region, by size.c's estimate. Past it, the unit that only old CPUs use
     loses its vectors, then the widest unit its copy, and then loops their own copies. */
  BUDGET_MILLISECONDS = 2300,
  SANITIZED_FACTOR = 8, /* as each access gets a test and a branch */
  WIDE_BYTES = 32,
  /* Before loops are vectorised there is only a rougher measure, in which an operation weighs 1. */
  LOOP_WEIGHT = 6,
  VECTOR_LOOP_WEIGHT = 40,
  WEIGHT_BUDGET = 4000,
  /* Past this, even the usual versions of one vector loop take seconds. */
  HUGE_WEIGHT = 1500
};

static ir_function *fit_to(ir_context *ir, const planned_loops *loops, const ir_isa *isa) {
  const ir_function *planned = loops->function;
  ir_function *copy = ir_new_function(ir, arena_format(ir_arena(ir), "%s_loops", planned->name),
                                      ir_void(), planned->location);
  copy->interleaves = planned->interleaves;
  ir_rewriter rewriter = ir_rewriter_create(ir);
  list_each (parameter, planned->parameters)
    ir_rewriter_bind(&rewriter, *parameter,
                     ir_use(ir, ir_add_parameter_like(ir, copy, *parameter)));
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
  list_each (each, all) {
    ir_loop_plan *plan = &(*each)->plan;
    plan->copies = plan->vector ? 1 : 0;
    plan->slope = 0;
    plan->is_minor = true;
  }
}

bool targets_fit_budget(ir_context *ir, const planned_loops *loops, const ir_machine *machine) {
  return weight_of(ir, &loops->function->body, 1) * (machine->isa_count > 1 ? 2 : 1) <=
         WEIGHT_BUDGET;
}

/* The narrowest unit that is wide, which is the one that most CPUs have; or else the only one. */
static int usual_unit(const ir_machine *machine) {
  int chosen = machine->isa_count - 1;
  return chosen > 0 && machine->isas[chosen]->vector_bytes < WIDE_BYTES ? chosen - 1 : chosen;
}

bool targets_cut_down(ir_context *ir, const ir_function *planned, ir_machine *machine) {
  if (weight_of(ir, &planned->body, 1) <= HUGE_WEIGHT)
    return false;
  machine->isas[0] = machine->isas[usual_unit(machine)];
  machine->isa_count = 1;
  machine->spares_code = true;
  return true;
}

typedef enum {
  AS_PLANNED,
  WITHOUT_COPIES,
  WITHOUT_VECTORS
} code_form;

typedef struct {
  ir_context *ir;
  const planned_loops *loops;
  const ir_machine *machine;
} target_builder;

static target_copy build_for(const target_builder *b, int unit, code_form form) {
  static const ir_isa scalars = {.name = "scalar"};
  ir_context *ir = b->ir;
  const ir_isa *isa = b->machine->isas[unit];
  target_copy target = {isa, fit_to(ir, b->loops, isa), .has_copies = form == AS_PLANNED};
  if (!target.has_copies)
    drop_copies(ir, target.function);
  target.threads = threads_planned(ir, target.function);
  ir_function_list parts = threads_outline(ir, target.function, b->machine);
  list_each (part, parts) {
    (*part)->interleaves = target.function->interleaves;
    (*part)->isa = unit + 1 == b->machine->isa_count && !isa->host ? NULL : isa;
    int lanes = vectorise_function(ir, *part, b->machine, form == WITHOUT_VECTORS ? &scalars : isa,
                                   b->loops->in_cache)
                    .lanes;
    target.lanes = lanes > target.lanes ? lanes : target.lanes;
    target.milliseconds +=
        size_divide_function(ir, *part) * (b->machine->exact_loads ? SANITIZED_FACTOR : 1);
  }
  return target;
}

target_list targets_build(ir_context *ir, const planned_loops *loops,
                          const pipeline_settings *settings) {
  const ir_machine *machine = &settings->machine;
  target_builder b = {ir, loops, machine};
  int usual = usual_unit(machine);
  int own = machine->isa_count - 1;
  int64_t share = BUDGET_MILLISECONDS / (settings->siblings + 1);
  target_copy copies[MACHINE_MAX_ISAS] = {0};
  copies[usual] = build_for(&b, usual, AS_PLANNED);
  /* Scalar code takes GCC up to half as long as vectors do, and the widest a third longer. */
  int64_t least = copies[usual].milliseconds * (usual == own ? 2 : 3) / 2;
  if (least > BUDGET_MILLISECONDS * 5 / 4 && !machine->spares_code)
    copies[usual] = build_for(&b, usual, WITHOUT_COPIES);
  int64_t spent = copies[usual].milliseconds;
  if (usual != own) {
    bool has_room = copies[usual].has_copies && spent * (4 * usual + 5) / 3 <= share;
    copies[own] = build_for(&b, own, has_room ? AS_PLANNED : WITHOUT_VECTORS);
    spent += copies[own].milliseconds;
  }
  for (int unit = usual - 1; unit >= 0 && copies[usual].has_copies; unit--) {
    if (spent + copies[usual].milliseconds > share)
      break;
    target_copy wider = build_for(&b, unit, AS_PLANNED);
    spent += wider.milliseconds;
    copies[unit] = spent <= share ? wider : copies[unit];
  }
  target_list targets = {0};
  for (int unit = 0; unit <= own; unit++)
    if (unit == own || copies[unit].lanes > 1)
      list_push(ir_arena(ir), targets, copies[unit]);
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
