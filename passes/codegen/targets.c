/* One copy of the loops for each vector unit, and the choice between them at run time. */
#include "passes/codegen/codegen.h"
#include "passes/ir/walk.h"
#include "passes/vector/vector.h"

static ir_function *fit_to(ir_context *ir, const planned_loops *loops, const ir_isa *isa) {
  const ir_function *planned = loops->function;
  ir_function *copy = ir_new_function(ir, arena_format(ir_arena(ir), "%s_loops", planned->name),
                                      ir_void(), planned->location);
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
  list_each (statement, all)
    list_each (copies, loops->copies)
      if ((*statement)->kind == IR_FOR && (*statement)->var == copies->var)
        (*statement)->plan.copies = (int)plan_amount_on(copies->amount, isa);
  return copy;
}

target_list targets_build(ir_context *ir, const planned_loops *loops, const ir_machine *machine) {
  target_list targets = {0};
  for (int i = 0; i < machine->isa_count; i++) {
    const ir_isa *isa = machine->isas[i];
    bool own = i + 1 == machine->isa_count;
    ir_function *function = fit_to(ir, loops, isa);
    function->isa = own ? NULL : isa;
    int lanes = vectorise_function(ir, function, machine, isa).lanes;
    if (own || lanes > 1)
      list_push(ir_arena(ir), targets, (target_copy){isa, function, lanes});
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
}
