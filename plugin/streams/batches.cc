/* Replaces the batch function of a kernel, which GCC may or may not vectorise for the command's own
   target, by vector loops for each vector unit. That takes time, so it is only done for kernels
   that are likely to be called through the runtime. */

#include "plugin/gcc.h"

#include "plugin/arguments.h"
#include "plugin/emit/emit.h"
#include "plugin/marks/outcome.h"
#include "plugin/read/read.h"
#include "plugin/streams/kernel.h"
#include "plugin/streams/runs.h"

extern "C" {
#include "passes/codegen/codegen.h"
#include "passes/pipeline/pipeline.h"
#include "passes/streams/batch.h"
}

/* Of those that may have no other callers than this file's fused ones. */
static const int most_fused_kernels = 12;

static ir_expr *plain_value(const batch_writer *b, const kernel *k, int i) {
  ir_context *ir = b->ir;
  tree type = passed_type(k->parameters[i].type);
  ir_expr *slot = batch_slot(b, i);
  if (read_passes_by_address(type))
    return slot;
  ir_expr *stored = ir_load(ir, read_memory_type(ir, type), slot);
  return ir_put_let(&b->at, k->shape.parameters[i].name,
                    ir_convert(ir, read_type(ir, type), stored));
}

/* Returns null if the body cannot be a vector loop. */
static ir_function *write_batch(ir_context *ir, const kernel *k) {
  int count = k->shape.parameter_count;
  batch_writer b = batch_start(ir, k->shape.name, DECL_SOURCE_LOCATION(k->decl), count);
  ir_expr **plain = arena_array(ir_arena(ir), ir_expr *, count);
  int64_t *steps = arena_array(ir_arena(ir), int64_t, flag_slot(count, count));
  for (int i = 0; i < count; i++) {
    if (k->shape.parameters[i].role == STREAM_PLAIN) {
      plain[i] = plain_value(&b, k, i);
    } else {
      steps[i] = slot_elements(k, i) * int_size_in_bytes(k->parameters[i].type);
      steps[flag_slot(count, i)] = slot_elements(k, i);
    }
  }
  const char *obstacle;
  const kernel_body *body = prepare_kernel(ir, k, plain, b.at.location, &obstacle);
  if (body)
    batch_finish(&b, body, steps);
  return body ? b.function : nullptr;
}

static tree *batch_of(const kernel *k) {
  return &CONSTRUCTOR_ELTS(DECL_INITIAL(k->description))->last().value;
}

static void set_batch(const kernel *k, tree function) {
  tree *batch = batch_of(k);
  *batch = fold_convert(TREE_TYPE(*batch), address_of(function));
  varpool_node::get(k->description)->remove_all_references();
  record_references_in_initializer(k->description, false);
}

static void rebuild_batch(const kernel *k) {
  ir_context *ir = emit_new_context();
  ir_machine machine = emit_machine(k->element);
  pipeline_settings settings = arguments_pipeline_settings(&machine);
  region_outcome outcome = {};
  ir_function *planned = write_batch(ir, k);
  bool is_huge = planned && targets_cut_down(ir, planned, &settings.machine);
  if (is_huge && k->is_fused && !k->runs_apart)
    planned = nullptr;
  ir_function *finished = planned ? pipeline_finish(ir, planned, &settings, &outcome) : nullptr;
  if (outcome.vectorised) {
    if (is_huge && settings.machine.isas[0]->host)
      finished = batch_where_supported(ir, finished, settings.machine.isas[0],
                                       TREE_OPERAND(unconverted(*batch_of(k)), 0));
    set_batch(k, emit_function(ir, finished, k->element));
    if (arguments.report)
      diagnose_note(DECL_SOURCE_LOCATION(k->decl),
                    diagnostic_text("streamclk: calls of '%s' that run apart take %s",
                                    k->shape.name, outcome.summary));
  }
  ir_context_destroy(ir);
}

static bool is_described_here(const kernel *k) {
  varpool_node *node = k->element && k->description ? varpool_node::get(k->description) : nullptr;
  return node && node->definition && outcome_wanted_in(k->element);
}

void rebuild_batches() {
  /* A program's main file seldom has kernels for others. */
  cgraph_node *main_function = cgraph_node::get_for_asmname(get_identifier("main"));
  bool is_library = !main_function || !main_function->definition;
  int fused_left = most_fused_kernels;
  for (const kernel *k : all_kernels()) {
    if (arguments.limit >= 0 || !is_described_here(k))
      continue;
    if (k->runs_apart ||
        (TREE_PUBLIC(k->decl) && (k->is_fused ? is_library && fused_left-- > 0 : true)))
      rebuild_batch(k);
  }
}
