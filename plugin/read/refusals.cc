/* What the reader cannot translate, with the cause and the remedy of each. doc/refusals.md lists
   them all. */

#include "plugin/gcc.h"

#include "plugin/read/reader.h"

void refuse(frame *f, const char *cause, const char *remedy) {
  if (!refused(f))
    f->shared->refusal = {f->at.location, cause, remedy};
}

bool refused(const frame *f) {
  return f->shared->refusal.cause;
}

void refuse_errno(frame *f) {
  refuse(f, "'errno' is used here, and its value depends on the order of the calls",
         "clear 'errno' before the loops and test it after them");
}

void refuse_size(frame *f) {
  f->at.location = UNKNOWN_LOCATION;
  refuse(f, "the region has more than 20000 statements or 4000 basic blocks",
         "mark smaller parts of it");
}

void refuse_operation(frame *f, tree_code code) {
  refuse(f,
         arena_format(f->shared->memory, "the operation '%s' is not supported",
                      get_tree_code_name(code)),
         "move it out of the marked loops");
}

static void refuse_exception(frame *f) {
  refuse(f, "this can throw an exception or jump out of the loops",
         "move it out of the marked loops, or declare the function 'noexcept'");
}

static void refuse_run_time_check(frame *f) {
  refuse(f, "-ftrapv or a sanitizer checks this operation, and the checks must stay in order",
         "build without that option to have the loops rebuilt");
}

/* ---- Calls */

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *callee_name(gimple *call) {
  tree callee = gimple_call_fndecl(call);
  return callee && DECL_NAME(callee) ? IDENTIFIER_POINTER(DECL_NAME(callee)) : "";
}

bool is_errno_address(gimple *statement) {
  return is_gimple_call(statement) && (strcmp(callee_name(statement), "__errno_location") == 0 ||
                                       strcmp(callee_name(statement), "__errno") == 0);
}

static void refuse_internal_call(frame *f, const char *name) {
  if (strstr(name, "SAN_"))
    refuse_run_time_check(f);
  else
    refuse(f, arena_format(f->shared->memory, "the built-in operation '%s' is not supported", name),
           "move it out of the marked loops");
}

/* As is any public function of a shared library. */
static bool has_replaceable_body(tree function) {
  cgraph_node *node = cgraph_node::get(function);
  return node && node->definition && !DECL_WEAK(function) &&
         node->get_availability() == AVAIL_INTERPOSABLE;
}

void refuse_call(frame *f, gcall *call) {
  const char *name = gimple_call_internal_p(call) ? internal_fn_name(gimple_call_internal_fn(call))
                                                  : callee_name(call);
  if (starts_with(name, "__atomic_") || starts_with(name, "__sync_") ||
      starts_with(name, "ATOMIC_"))
    refuse(f, "an atomic operation must keep its place among the other accesses",
           "work on an ordinary variable in the loops, and update the atomic one after them");
  else if (gimple_call_internal_p(call))
    refuse_internal_call(f, name);
  else if (!gimple_call_fndecl(call))
    refuse(f, "a call through a pointer can have any effect", "call the function by its name");
  else if (strstr(name, "__ubsan_"))
    refuse_run_time_check(f);
  else if (gimple_alloca_call_p(call) || gimple_call_builtin_p(call, BUILT_IN_STACK_SAVE) ||
           gimple_call_builtin_p(call, BUILT_IN_STACK_RESTORE))
    refuse(f, "an array of run-time size is made inside the loops",
           "declare it before the loops, or give it a constant size");
  else if ((gimple_call_flags(call) & (ECF_CONST | ECF_PURE)) &&
           stmt_could_throw_p(f->source, call))
    refuse_exception(f);
  else if (gimple_call_noreturn_p(call))
    refuse(f, arena_format(f->shared->memory, "the call of '%s' ends the loops early", name),
           "make the check before or after the loops");
  else
    refuse(f, arena_format(f->shared->memory, "the call of '%s' may have side effects", name),
           has_replaceable_body(gimple_call_fndecl(call))
               ? "another definition could replace this file's: make it 'static', or build with "
                 "-fno-semantic-interposition"
               : "move it out of the loops, make its body visible as a 'static' function, or "
                 "declare it '__attribute__((const))'");
}

/* ---- Control flow */

static gimple *last_statement(basic_block block) {
  gimple_stmt_iterator last = gsi_last_nondebug_bb(block);
  return gsi_end_p(last) ? nullptr : gsi_stmt(last);
}

static void refuse_long_exit(frame *f, edge exit) {
  gimple *last = last_statement(exit->dest);
  if (last && is_gimple_call(last) && gimple_call_noreturn_p(last)) {
    locate(f, gimple_location(last));
    refuse_call(f, as_a<gcall *>(last));
  }
  refuse(f, "a 'return' or 'goto' leaves several loops at once here",
         "let the loops run to their ends, and record the condition in a variable");
}

void refuse_graph(frame *f) {
  edge e = f->graph.faulty_edge;
  if (f->graph.fault == GRAPH_TOO_LARGE) {
    refuse_size(f);
    return;
  }
  locate(f, e->goto_locus);
  if (gimple *last = last_statement(e->src))
    locate(f, gimple_location(last));
  if (f->graph.fault == GRAPH_ABNORMAL_EDGE && f->source->calls_setjmp && !(e->flags & EDGE_EH))
    refuse(f, "this call may jump back to the function's 'setjmp'",
           "move the loops into a function of their own");
  else if (f->graph.fault == GRAPH_ABNORMAL_EDGE)
    refuse_exception(f);
  else if (f->graph.fault == GRAPH_LONG_EXIT)
    refuse_long_exit(f, e);
  else
    refuse(f, "a jump enters a loop in its middle", "enter each loop at its top only");
}

/* ---- Types and statements */

void check_type(frame *f, tree type) {
  if (VECTOR_TYPE_P(type))
    refuse(f, "the code uses vector types already", "write it for single elements");
  else if (INTEGRAL_TYPE_P(type) && read_type(f->ir, type).kind == IR_OPAQUE &&
           !type_has_mode_precision_p(type))
    refuse(f, "a bit-field is used here", "keep the value in a member of a whole integer type");
  else if (!is_gimple_reg_type(type) && (TREE_ADDRESSABLE(type) || int_size_in_bytes(type) < 0))
    refuse(f, "an object of run-time size, or with a copy constructor, is passed or copied whole",
           "work on its members");
}

static bool traps_on_overflow(const frame *f, gimple *statement) {
  if (!opt_for_fn(f->source->decl, flag_trapv) || !is_gimple_assign(statement))
    return false;
  tree type = TREE_TYPE(gimple_assign_lhs(statement));
  tree_code code = gimple_assign_rhs_code(statement);
  return ANY_INTEGRAL_TYPE_P(type) && !TYPE_UNSIGNED(type) &&
         (code == PLUS_EXPR || code == MINUS_EXPR || code == MULT_EXPR || code == NEGATE_EXPR ||
          code == ABS_EXPR);
}

bool check_statement(frame *f, gimple *statement) {
  const int max_statements = 20000;
  if (++f->shared->statement_count > max_statements)
    refuse_size(f);
  else if (gimple_code(statement) == GIMPLE_ASM)
    refuse(f, "an 'asm' statement can have any effect", "move it out of the marked loops");
  else if (gimple_has_volatile_ops(statement))
    refuse(f, "a 'volatile' access must keep its place among the others",
           "work on a copy that is not 'volatile'");
  else if (is_errno_address(statement))
    refuse_errno(f);
  else if (traps_on_overflow(f, statement))
    refuse_run_time_check(f);
  else if (!is_gimple_call(statement) && stmt_could_throw_p(f->source, statement))
    refuse_exception(f);
  return !refused(f);
}
