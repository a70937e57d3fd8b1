/* Runs a node by name, piece by piece. Unlike sclk_flush, this lets each stream end by itself. */

#include "runtime/byname/byname.h"
#include "runtime/node/run.h"

static bool check_state(sclk_trap *trap, const sclk_info *info, const void *state) {
  if (!sclk_check_info(trap, info))
    return false;
  if (info->kind != SCLK_IS_NODE)
    sclk_fault_(&trap->site, SCLK_ERROR_STATE, "'%s' is not a node, so call it with sclk_invoke",
                info->name);
  else if (!state || (uintptr_t)state % (uintptr_t)open_plan(info->code_).header->state_alignment)
    sclk_fault_(&trap->site, SCLK_ERROR_STATE,
                "the state of '%s' is null or misaligned; take it from sclk_global_alloc",
                info->name);
  return !trap->code;
}

int sclk_invoke_reset(const sclk_info *node, void *state) {
  sclk_trap trap = new_trap();
  if (check_state(&trap, node, state))
    sclk_node_reset_(&trap.site, node->code_, state);
  return sclk_conclude(&trap, node, 0);
}

static bool check_piece(const binding *b) {
  if (b->given->rank == 1 + b->parameter->rank && sclk_array_is_dense_(&b->array))
    return true;
  return sclk_refuse_argument(b, SCLK_ERROR_SHAPE,
                              "is a piece, so it must have rank %d and no gaps",
                              1 + b->parameter->rank);
}

static bool wants_input(const sclk_info *info, void *state) {
  node_run run = open_plan(info->code_);
  attach_state(&run, state);
  for (int i = 0; i < info->parameter_count; i++)
    if (run.parameters[i].role == PARAMETER_INPUT &&
        !run.stage_states[run.parameters[i].stage].finished)
      return true;
  return false;
}

static int run_piece(sclk_trap *trap, const sclk_info *info, void *state,
                     sclk_argument *arguments) {
  int count = info->parameter_count;
  binding bindings[count + 1];
  void *addresses[count + 1];
  port ports[count + 1];
  bool is_last[count + 1];
  if (!sclk_bind_arguments(trap, info, arguments, bindings, addresses))
    return SCLK_DONE;
  for (int i = 0; i < count; i++) {
    is_last[i] = arguments[i].is_last;
    ports[i] = (port){arguments[i].data, arguments[i].shape[0]};
    if (is_plain(&info->parameters[i]))
      continue;
    if (!check_piece(&bindings[i]))
      return SCLK_DONE;
    addresses[i] = &ports[i];
  }
  int status = sclk_node_run_piece(&trap->site, info->code_, state, addresses, is_last);
  for (int i = 0; i < count; i++) {
    if (!is_plain(&info->parameters[i])) {
      arguments[i].data = ports[i].data;
      arguments[i].shape[0] = ports[i].count;
    }
  }
  return status == SCLK_DONE && !trap->code && wants_input(info, state) ? SCLK_NEED_INPUT : status;
}

int sclk_invoke_piece(const sclk_info *node, void *state, sclk_argument *arguments) {
  sclk_trap trap = new_trap();
  int status = check_state(&trap, node, state) ? run_piece(&trap, node, state, arguments) : 0;
  return sclk_conclude(&trap, node, status);
}
