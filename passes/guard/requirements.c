/* Tests what the calls in a region require, for every time that they would be made. A requirement
   that changes with the loops round its call is tested by running through those loops. */
#include "passes/guard/tests.h"
#include "passes/nest/facts.h"

/* Whether the region reads this place, and so the guard has shown that nothing writes it. */
static bool is_read_only(const loop_model *model, const ir_expr *address) {
  list_each (array, model->arrays)
    list_each (access, (*array)->accesses)
      if ((*access)->address == address && !(*access)->inspected)
        return !(*array)->written && !(*array)->local;
  return false;
}

static void refuse_data(const loop_model *model, const nest_item *requirement) {
  job_refuse(model->job, requirement->location,
             "a shape or an address in this call depends on data that the region reads",
             "compute it from the counters and from variables that the region leaves alone");
}

/* Has `own` write out the loads that the requirement depends on, such as that of `grids[t % 2]`. */
static void spell_out_loads(const loop_model *model, const nest_item *requirement,
                            ir_rewriter *own) {
  ir_expr_list parts = ir_parts(model->ir, requirement->value);
  list_each (part, parts) {
    const nest_item *load = nest_role(model->nest, *part).result_of;
    if (!load)
      continue;
    bool is_sure = !requirement->guard || !nest_facts(model->nest, requirement->guard).data;
    if (is_sure && load->address && is_read_only(model, load->address) &&
        nest_implies(model->nest, requirement->guard, load->guard))
      table_put(&own->done, *part,
                ir_load(model->ir, (*part)->type, ir_rewrite(own, load->address)));
    else
      refuse_data(model, requirement);
  }
}

static void test_in_loops(const guard_writer *g, const nest_item *requirement) {
  ir_context *ir = g->ir;
  loop_nest *nest = g->model->nest;
  guard_writer inside = *g;
  ir_rewriter own = ir_rewriter_create(ir);
  for (int depth = 1; depth <= nest_depth(requirement->parent); depth++) {
    const nest_loop *source = nest_ancestor(requirement->parent, depth);
    ir_stmt *loop = ir_put_for(&inside.at, source->counter->name, ir_rewrite(&own, source->lower),
                               ir_rewrite(&own, source->upper));
    ir_rewriter_bind(&own, source->counter, ir_use(ir, loop->var));
    inside.at = ir_build_body(&inside.at, loop);
  }
  ir_expr_list tests = nest_conjuncts(nest, requirement->guard);
  list_each (test, tests)
    if (!nest_facts(nest, *test).data)
      inside.at = ir_build_body(&inside.at, ir_put_if(&inside.at, ir_rewrite(&own, *test)));
  spell_out_loads(g->model, requirement, &own);
  guard_fail_if(&inside, ir_not(ir, ir_rewrite(&own, requirement->value)), requirement->request);
}

void guard_test_requirements(guard_writer *g, bool those_that_load) {
  loop_nest *nest = g->model->nest;
  table tested = table_create(g->model->memory);
  list_each (each, nest->requests) {
    const nest_item *requirement = *each;
    ir_expr *holds = requirement->value;
    if (requirement->scratch || nest_facts(nest, holds).data != those_that_load ||
        table_get(&tested, holds) || (requirement->guard && ir_is_constant(requirement->guard, 0)))
      continue;
    if (nest_is_fixed(nest, holds) && !requirement->guard) {
      guard_fail_if(g, ir_not(g->ir, holds), requirement->request);
      table_put(&tested, holds, holds);
    } else {
      test_in_loops(g, requirement);
    }
  }
}
