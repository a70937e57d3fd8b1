/* Finds the kernel and operator calls that are collective, and says how each will run. */

#include "plugin/gcc.h"

#include "plugin/arguments.h"
#include "plugin/shared/shared.h"
#include "plugin/streams/storage.h"

static tree variable_in(tree value) {
  return POINTER_TYPE_P(TREE_TYPE(value)) ? variable_reached(value) : NULL_TREE;
}

/* Whether a connector is distributed is only known at run time, so the library is asked. */
tree shared_form_of(const call_draft *draft, tree call) {
  bool may_be_collective = false;
  for (tree value : draft->values)
    if (tree variable = shared_in_use() ? variable_in(value) : NULL_TREE)
      may_be_collective |= is_shared(variable) || is_connector(variable);
  if (!may_be_collective)
    return call;
  const char *verb = name_of(get_callee_fndecl(call)) + strlen("sclk_");
  tree namesake = front_lookup(draft->where, diagnostic_text("sclk_shared_%s", verb));
  return build_call_expr_loc_array(draft->where, namesake, call_expr_nargs(call),
                                   CALL_EXPR_ARGP(call));
}

/* ---- Which calls are collective */

static stream_call *call_in(tree expression) {
  return const_cast<stream_call *>(call_of_site(get_callee_fndecl(expression)));
}

static tree operand_variable(tree expression, int i) {
  return variable_in(CALL_EXPR_ARG(expression, call_in(expression)->operands.items[i].base));
}

bool has_parameter(tree function, bool (*is_wanted)(const_tree)) {
  for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
    if (is_wanted(parameter))
      return true;
  return false;
}

/* DISTRIBUTED holds the local connectors that may be so. */
static stream_sharing sharing_of(tree expression, hash_set<tree> *distributed) {
  const stream_call *call = call_in(expression);
  for (int i = 0; i < call->operands.count; i++) {
    stream_role role = stream_operand_role(call, i);
    tree variable = operand_variable(expression, i);
    if (!variable || role == STREAM_PLAIN || stream_role_reduces(role))
      continue;
    if (is_shared(variable) || (is_connector(variable) && stream_role_reads(role) &&
                                (!VAR_P(variable) || distributed->contains(variable))))
      return STREAM_DISTRIBUTED;
  }
  for (int i = 0; i < call_expr_nargs(expression); i++)
    if (is_shared(variable_in(CALL_EXPR_ARG(expression, i))))
      return STREAM_REPLICATED;
  return STREAM_PRIVATE;
}

/* Returns whether the call may distribute a connector that was not yet known to be. */
static bool note_distributed(tree expression, hash_set<tree> *distributed) {
  stream_call *call = call_in(expression);
  bool found = false;
  for (int i = 0; !call && i < call_expr_nargs(expression); i++)
    if (tree variable = variable_in(CALL_EXPR_ARG(expression, i)))
      found |= !distributed->add(variable);
  if (!call)
    return found;
  call->sharing = sharing_of(expression, distributed);
  for (int i = 0; call->sharing == STREAM_DISTRIBUTED && i < call->operands.count; i++)
    if (call->operands.items[i].is_connector && stream_role_writes(stream_operand_role(call, i)))
      found |= !distributed->add(operand_variable(expression, i));
  return found;
}

/* ---- The report */

static bool turns_dimensions(const stream_operand *o) {
  list_each (view, o->views)
    if (view->kind == STREAM_SOA)
      return true;
  return false;
}

static bool reduces_blocks(const stream_call *call, int i) {
  const stream_operand *o = &call->operands.items[i];
  return call->sharing == STREAM_DISTRIBUTED && stream_role_reduces(stream_operand_role(call, i)) &&
         o->extent_count > o->item_rank;
}

/* What is slow about operand I, or null. The text has a %s for its name. */
static const char *slow_use(const stream_call *call, int i, tree variable) {
  const stream_operand *o = &call->operands.items[i];
  stream_role role = stream_operand_role(call, i);
  if (reduces_blocks(call, i))
    return "all the results in '%s' pass through every process in turn, unless the call is fused "
           "and there is one for each row";
  if (!is_shared(variable))
    return stream_role_writes(role) && !o->is_connector && call->sharing == STREAM_DISTRIBUTED
               ? "'%s' is not shared, so every process is sent all of it"
               : nullptr;
  if (role == STREAM_PLAIN)
    return "'%s' is read through a pointer, so every process fetches all of it";
  if (stream_role_reduces(role))
    return nullptr;
  if (is_dealt(variable))
    return "'%s' is dealt in blocks, so it is moved to runs of rows and back; sclk_shared avoids "
           "that";
  return turns_dimensions(o)
             ? "'%s' is shared out by the dimension that sclk_soa moves, so most of "
               "it travels; give each field a memstream of its own"
             : nullptr;
}

static const char *halo_text(const stream_call *call) {
  const char *text = "";
  for (int i = 0; call->kind == STREAM_KERNEL && i < call->operands.count; i++) {
    const stream_parameter *p = &call->kernel->parameters[i];
    if (p->neighbour_rank && p->window_lo[0] != p->window_hi[0])
      text = diagnostic_text("%s; the halo of '%s' is %ld row%s before and %ld after", text,
                             call->operands.items[i].name, (long)-p->window_lo[0],
                             p->window_lo[0] == -1 ? "" : "s", (long)p->window_hi[0]);
  }
  return text;
}

static void report_call(tree expression) {
  const stream_call *call = call_in(expression);
  auto say = [&](const char *how, const char *text) {
    diagnose_note((location_t)call->location,
                  diagnostic_text("streamclk: '%s' %s%s", call->name, how, text));
  };
  const char *slow = "has no fast distributed form here: ";
  if (call->kind == STREAM_SCATTER || call->kind == STREAM_GATHER) {
    say(slow, "every process fetches all its streams and does all the work");
    return;
  }
  say(call->sharing == STREAM_DISTRIBUTED ? "is collective, and each process runs its own rows"
                                          : "is collective, and every process runs all of it",
      halo_text(call));
  for (int i = 0; i < call->operands.count; i++) {
    tree variable = operand_variable(expression, i);
    if (const char *format = slow_use(call, i, variable))
      say(slow,
          diagnostic_text(format, variable ? name_of(variable) : call->operands.items[i].name));
  }
}

/* A function cannot know the layout of its parameter, so its caller says it. */
static void report_dealt_arguments(tree call) {
  for (int i = 0; i < call_expr_nargs(call); i++) {
    tree variable = variable_in(CALL_EXPR_ARG(call, i));
    if (is_shared(variable) && is_dealt(variable))
      diagnose_note(
          EXPR_LOCATION(call),
          diagnostic_text(
              "streamclk: collective calls on '%s' in '%s' have no fast distributed form: it is "
              "dealt in blocks, so each moves it to runs of rows and back; sclk_shared avoids that",
              name_of(variable), name_of(get_callee_fndecl(call))));
  }
}

void mark_collective_calls(tree function) {
  auto_vec<tree> calls;
  each_body(function, [&](tree *body) {
    each_part(body, [&](tree *part, int *) {
      tree callee = TREE_CODE(*part) == CALL_EXPR ? get_callee_fndecl(*part) : NULL_TREE;
      if (callee && (call_of_site(callee) || has_parameter(callee, is_connector)))
        calls.safe_push(*part);
      if (callee && arguments.report && has_parameter(callee, is_shared))
        report_dealt_arguments(*part);
    });
  });
  hash_set<tree> distributed;
  for (bool found = true; found;) {
    found = false;
    for (tree call : calls)
      found |= note_distributed(call, &distributed);
  }
  for (tree call : calls)
    if (arguments.report && call_in(call) && call_in(call)->sharing != STREAM_PRIVATE)
      report_call(call);
}
