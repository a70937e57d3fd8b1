/* GCC's own time on the new code is most of a region's cost, and grows with the square of a
   function's size. This estimates it, and moves the large nests of a large function out. */
#include "passes/codegen/codegen.h"
#include "passes/vector/facts.h"

/* Fitted to regions of up to seven products, factorisations, stencils or transpositions, on a Zen 3
   core. An operation has size 1. The estimate is within a third of most times. */
enum {
  LOOP_SIZE = 10,
  BRANCH_SIZE = 20,
  SIZE_PER_MILLISECOND = 6,
  SQUARED_SIZE_PER_MILLISECOND = 48000,
  LARGE_FUNCTION = 2500,
  LARGE_NEST = 500
};

static bool is_branch(const ir_expr *guard) {
  return guard && guard->type.lanes == 1;
}

static int64_t size_of(ir_context *ir, const ir_block *block) {
  ir_expr_list parts = direct_parts(ir, block);
  int64_t size = 0;
  list_each (part, parts)
    size += ((*part)->operand_count > 0) + (is_branch((*part)->guard) ? BRANCH_SIZE : 0);
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    bool loops = statement->kind == IR_FOR || statement->kind == IR_LOOP;
    size += loops                                                     ? LOOP_SIZE
            : statement->kind == IR_IF || is_branch(statement->guard) ? BRANCH_SIZE
                                                                      : 0;
    size += size_of(ir, &statement->body) + size_of(ir, &statement->otherwise);
  }
  return size;
}

static int64_t milliseconds_for(ir_context *ir, const ir_function *function) {
  int64_t size = size_of(ir, &function->body);
  return size / SIZE_PER_MILLISECOND + size * size / SQUARED_SIZE_PER_MILLISECOND;
}

typedef struct {
  ir_context *ir;
  ir_function *whole;
  int64_t milliseconds; /* of the nests that have been moved */
} divider;

/* Adds the variables that the block names anywhere but in the statement `skipped`. */
static void note_variables(ir_context *ir, const ir_block *block, const ir_stmt *skipped,
                           table *named) {
  list_each (each, *block) {
    if (*each == skipped)
      continue;
    ir_expr_list parts = direct_parts(ir, &(ir_block){each, 1, 1});
    list_each (part, parts)
      if ((*part)->var)
        table_put(named, (*part)->var, *part);
    if ((*each)->var)
      table_put(named, (*each)->var, *each);
    note_variables(ir, &(*each)->body, skipped, named);
    note_variables(ir, &(*each)->otherwise, skipped, named);
  }
}

static bool is_among(ir_var_list variables, const ir_var *var) {
  list_each (each, variables)
    if (*each == var)
      return true;
  return false;
}

/* Whether the block may read one of the `changed` variables before it is set, which would then hold
   what an earlier run left. */
static bool reads_before_setting(ir_context *ir, const ir_block *block, const table *changed,
                                 ir_var_list set) {
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    ir_expr_list parts = direct_parts(ir, &(ir_block){each, 1, 1});
    list_each (part, parts)
      if ((*part)->var && table_get(changed, (*part)->var) && !is_among(set, (*part)->var))
        return true;
    if (statement->var)
      list_push(ir_arena(ir), set, statement->var);
    if (reads_before_setting(ir, &statement->body, changed, set) ||
        reads_before_setting(ir, &statement->otherwise, changed, set))
      return true;
  }
  return false;
}

/* The variables that the nest takes from outside; false unless it only reads those, as scalars. */
static bool find_inputs(const divider *d, ir_stmt *nest, bool repeats, ir_expr_list *inputs) {
  ir_context *ir = d->ir;
  ir_block alone = {&nest, 1, 1};
  block_facts facts = facts_of_block(ir, &alone);
  table outside = table_create(ir_arena(ir));
  note_variables(ir, &d->whole->body, nest, &outside);
  list_each (parameter, d->whole->parameters)
    table_put(&outside, *parameter, *parameter);
  ir_block all = ir_all_stmts(ir, &alone);
  list_each (statement, all)
    if ((*statement)->var && table_get(&outside, (*statement)->var))
      return false;
  ir_expr_list parts = ir_block_parts(ir, &alone);
  list_each (each, parts) {
    ir_expr *part = *each;
    if (!part->var || table_get(&facts.changed, part->var))
      continue;
    if (part->type.lanes > 1 || part->type.kind == IR_OPAQUE || part->type.kind == IR_BOOL)
      return false;
    list_push(ir_arena(ir), *inputs, part);
  }
  return !facts.leaves &&
         !(repeats && reads_before_setting(ir, &alone, &facts.changed, (ir_var_list){0}));
}

static void move_out(divider *d, ir_stmt **nest, bool repeats) {
  ir_context *ir = d->ir;
  ir_expr_list inputs = {0};
  if (!find_inputs(d, *nest, repeats, &inputs))
    return;
  ir_function *part = ir_new_function(ir, d->whole->name, ir_void(), d->whole->location);
  part->isa = d->whole->isa;
  part->interleaves = d->whole->interleaves;
  part->keeps_order = d->whole->keeps_order;
  ir_rewriter rewriter = ir_rewriter_create(ir);
  list_each (input, inputs)
    ir_rewriter_bind(&rewriter, (*input)->var,
                     ir_use(ir, ir_add_parameter_like(ir, part, (*input)->var)));
  part->body = ir_rewrite_block(&rewriter, &(ir_block){nest, 1, 1});
  d->milliseconds += milliseconds_for(ir, part);
  ir_block call = {0};
  *nest = ir_put_eval(
      &(ir_builder){ir, &call, (*nest)->location},
      ir_call(ir, ir_void(), ir_callee_of_function(ir, part), inputs.count, inputs.items));
}

static int loop_depth(const ir_block *block) {
  int deepest = 0;
  list_each (each, *block) {
    int inside = loop_depth(&(*each)->body) + ((*each)->kind == IR_FOR);
    int otherwise = loop_depth(&(*each)->otherwise);
    deepest = inside > deepest ? inside : deepest;
    deepest = otherwise > deepest ? otherwise : deepest;
  }
  return deepest;
}

/* Only nests of two loops or more, in at most two others, run long enough to hide a call. */
static void divide(divider *d, const ir_block *block, int loops_round) {
  int64_t total = size_of(d->ir, block);
  list_each (each, *block) {
    ir_block alone = {each, 1, 1};
    int64_t size = size_of(d->ir, &alone);
    if (size < LARGE_NEST || loops_round > 2 || loop_depth(&alone) < 2)
      continue;
    if (size > LARGE_FUNCTION) {
      divide(d, &(*each)->body, loops_round + ((*each)->kind != IR_IF));
      divide(d, &(*each)->otherwise, loops_round);
    }
    if (total - size >= LARGE_NEST)
      move_out(d, each, loops_round > 0);
  }
}

int64_t size_divide_function(ir_context *ir, ir_function *function) {
  divider d = {ir, function, 0};
  if (size_of(ir, &function->body) > LARGE_FUNCTION) {
    /* The vectoriser's versions of a loop may share statements. */
    ir_rewriter same = ir_rewriter_create(ir);
    function->body = ir_rewrite_block(&same, &function->body);
    divide(&d, &function->body, 0);
  }
  return d.milliseconds + milliseconds_for(ir, function);
}
