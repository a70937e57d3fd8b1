/* Hands the calls in a marked region to passes/streams/expand.c, and answers its questions. */

#include "plugin/gcc.h"

#include "plugin/streams/operand.h"
#include "plugin/streams/regions.h"
#include "plugin/streams/lifetimes.h"
#include "plugin/streams/storage.h"

extern "C" {
#include "passes/ir/walk.h"
}

bool is_stream_call(const gimple *statement) {
  return call_of_statement(statement);
}

void find_stream_callers(hash_set<tree> *callers) {
  auto_vec<cgraph_node *> reached;
  cgraph_node *node;
  if (any_sites())
    FOR_EACH_FUNCTION(node)
  if (call_of_site(node->decl))
    reached.safe_push(node);
  while (!reached.is_empty())
    for (cgraph_edge *edge = reached.pop()->callers; edge; edge = edge->next_caller)
      if (!callers->add(edge->caller->decl))
        reached.safe_push(edge->caller);
}

/* ---- Reading */

static bool ends_connector(const gcall *statement) {
  tree callee = gimple_call_fndecl(statement);
  return callee && DECL_NAME(callee) && id_equal(DECL_NAME(callee), "sclk_store_free_");
}

static bool claims(void *, gcall *statement) {
  return is_stream_call(statement) || ends_connector(statement);
}

static bool leave_stand_in(void *data, read_call *claimed, region_refusal *) {
  ir_context *ir = claimed->at->ir;
  ir_callee callee = {};
  callee.name = "stand_in";
  callee.effect = IR_EFFECT_ANY;
  ir_expr *call = ir_call(ir, ir_void(), ir_intern_callee(ir, &callee),
                          (int)gimple_call_num_args(claimed->statement), claimed->arguments);
  call_stand_in stand_in = {ir_put_eval(claimed->at, call), call_of_statement(claimed->statement)};
  list_push(ir_arena(ir), ((calling_region *)data)->stand_ins, stand_in);
  return true;
}

void region_calls_claim(calling_region *calls, read_hooks *hooks) {
  hooks->data = calls;
  hooks->claims = claims;
  hooks->replace = leave_stand_in;
  hooks->opens_products = any_sites();
}

/* ---- Expanding */

struct surroundings {
  const region_reading *reading;
  basic_block join;
};

/* The region reads only what it has written, so another run of it does not count. */
static bool outlives_region(void *data, const ir_var *connector) {
  const surroundings *around = (surroundings *)data;
  auto_bitmap passed;
  list_each (block, around->reading->blocks)
    bitmap_set_bit(passed, (*block)->index);
  list_each (parameter, around->reading->parameters)
    if (parameter->var == connector)
      return is_read_from(around->join, parameter->value, passed);
  return true;
}

/* The model needs each constant table that a kernel reads as a parameter. */
static void pass_tables(ir_context *ir, region_reading *reading) {
  ir_rewriter rewriter = ir_rewriter_create(ir);
  ir_expr_list parts = ir_block_parts(ir, &reading->code->body);
  list_each (each, parts) {
    const ir_expr *part = *each;
    tree host =
        part->op == IR_CALL && part->operand_count == 0 ? (tree)part->callee->host : nullptr;
    if (!host || TREE_CODE(host) != ADDR_EXPR || !VAR_P(TREE_OPERAND(host, 0)))
      continue;
    ir_var *table = ir_add_parameter(ir, reading->code, part->callee->name, part->type);
    table->is_object = true;
    table->object_bytes = MAX(int_size_in_bytes(TREE_TYPE(TREE_OPERAND(host, 0))), 0);
    list_push(ir_arena(ir), reading->parameters, read_binding{host, table});
    table_put(&rewriter.done, part, ir_use(ir, table));
  }
  reading->code->body = ir_rewrite_block(&rewriter, &reading->code->body);
}

/* Passing a connector's address would look like a use of it, and keep the plain calls from fusing.
 */
static void drop_unused_parameters(ir_context *ir, region_reading *reading) {
  table used = table_create(ir_arena(ir));
  ir_expr_list parts = ir_block_parts(ir, &reading->code->body);
  list_each (part, parts)
    if ((*part)->var)
      table_put(&used, (*part)->var, *part);
  int kept = 0;
  list_each (parameter, reading->parameters) {
    if (!parameter->var->by_reference && !table_get(&used, parameter->var))
      continue;
    reading->code->parameters.items[kept] = parameter->var;
    reading->parameters.items[kept++] = *parameter;
  }
  reading->code->parameters.count = reading->parameters.count = kept;
}

region_refusal region_calls_expand(ir_context *ir, calling_region *calls, region_reading *reading,
                                   basic_block join) {
  surroundings around = {reading, join};
  calls->code = reading->code;
  calls->data = &around;
  calls->read_body = read_kernel_body;
  calls->outlives_region = outlives_region;
  region_refusal refusal = expand_calls(ir, calls);
  if (!refusal.cause) {
    pass_tables(ir, reading);
    drop_unused_parameters(ir, reading);
  }
  return refusal;
}
