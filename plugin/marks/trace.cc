/* Each region has an array of counters, indexed by what its entry returns. A destructor prints them
   with the C library alone. */

#include "plugin/gcc.h"

#include "plugin/diagnostics.h"
#include "plugin/marks/trace.h"

extern "C" {
#include "passes/ir/build.h"
}

/* The destructor's body. It is made and used within the pass, when GCC collects no garbage. */
static tree printing;

static tree text_literal(const char *text) {
  return build_string_literal(strlen(text) + 1, text);
}

/* dprintf(2, FORMAT, PLACE, NUMBER, LAST). It needs no `stderr`, whose symbol varies. */
static tree print_line(const char *format, const char *place, tree number, tree last) {
  cgraph_node *known = cgraph_node::get_for_asmname(get_identifier("dprintf"));
  tree type = build_varargs_function_type_list(integer_type_node, integer_type_node,
                                               const_ptr_type_node, NULL_TREE);
  tree function = known && TREE_PUBLIC(known->decl) ? known->decl : build_fn_decl("dprintf", type);
  cgraph_node::get_create(function);
  return build_call_expr(function, 5, build_int_cst(integer_type_node, 2), text_literal(format),
                         text_literal(place), number, last);
}

static tree counter(tree counters, int index) {
  return build4(ARRAY_REF, long_unsigned_type_node, counters, size_int(index), NULL_TREE,
                NULL_TREE);
}

static tree new_counters(location_t where, int count) {
  tree counters = build_decl(where, VAR_DECL, clone_function_name_numbered("sclk", "trace"),
                             build_array_type_nelts(long_unsigned_type_node, count));
  TREE_STATIC(counters) = 1;
  TREE_ADDRESSABLE(counters) = 1;
  TREE_USED(counters) = 1;
  DECL_ARTIFICIAL(counters) = 1;
  DECL_IGNORED_P(counters) = 1;
  SET_DECL_ASSEMBLER_NAME(counters, DECL_NAME(counters));
  varpool_node::add(counters);
  return counters;
}

tree trace_add_region(location_t where, const region_outcome *outcome) {
  int guard_count = outcome->guards.count;
  tree counters = new_counters(where, guard_count + 1);
  expanded_location source = expand_location(where);
  const char *place = diagnostic_text("%s:%d", source.file ? source.file : "", source.line);

  tree zero = build_zero_cst(long_unsigned_type_node);
  tree originals = zero;
  for (int guard = 1; guard <= guard_count; guard++)
    originals = build2(PLUS_EXPR, long_unsigned_type_node, originals, counter(counters, guard));
  append_to_statement_list(print_line("%s: streamclk: runs: %lu rebuilt, %lu as written\n", place,
                                      counter(counters, 0), originals),
                           &printing);
  for (int guard = 1; guard <= guard_count; guard++) {
    tree line = print_line("%s: streamclk:   %lu because %s\n", place, counter(counters, guard),
                           text_literal(outcome->guards.items[guard - 1]));
    tree failed = build2(NE_EXPR, boolean_type_node, counter(counters, guard), zero);
    append_to_statement_list(build3(COND_EXPR, void_type_node, failed, line, NULL_TREE), &printing);
  }
  return counters;
}

static tree atomic_add() {
  bool wide = TYPE_PRECISION(long_unsigned_type_node) == 64;
  return builtin_decl_explicit(wide ? BUILT_IN_ATOMIC_FETCH_ADD_8 : BUILT_IN_ATOMIC_FETCH_ADD_4);
}

static ir_expr *call_host(ir_context *ir, ir_type type, tree host, ir_effect effect,
                          std::initializer_list<ir_expr *> arguments) {
  ir_callee model = {};
  model.name = "trace";
  model.host = host;
  model.effect = effect;
  return ir_call(ir, type, ir_intern_callee(ir, &model), (int)arguments.size(), arguments.begin());
}

void trace_observe(ir_context *ir, ir_function *caller, const region_outcome *outcome,
                   ir_expr *verdict) {
  tree counters = build_fold_addr_expr(trace_add_region((location_t)caller->location, outcome));
  ir_type count = ir_unsigned(TYPE_PRECISION(long_unsigned_type_node));
  ir_expr *address =
      ir_add(ir, call_host(ir, ir_pointer(ir), counters, IR_EFFECT_NONE, {}),
             ir_scale(ir, ir_convert(ir, ir_index(), verdict), ir_type_bytes(count)));
  ir_builder at = ir_build_function(ir, caller);
  ir_put_eval(&at, call_host(ir, ir_void(), atomic_add(), IR_EFFECT_ANY,
                             {address, ir_integer(ir, count, 1),
                              ir_integer(ir, ir_signed(32), MEMMODEL_RELAXED)}));
}

void trace_count(gimple_seq *code, tree counters, tree verdict) {
  tree item = build4(ARRAY_REF, long_unsigned_type_node, counters, verdict, NULL_TREE, NULL_TREE);
  tree address = make_ssa_name(build_pointer_type(long_unsigned_type_node));
  gimple_seq_add_stmt(code, gimple_build_assign(address, build_fold_addr_expr(item)));
  tree add = atomic_add();
  gcall *call = gimple_build_call(add, 3, address, build_one_cst(TREE_TYPE(TREE_TYPE(add))),
                                  build_int_cst(integer_type_node, MEMMODEL_RELAXED));
  gimple_call_set_nothrow(call, true);
  gimple_seq_add_stmt(code, call);
}

void trace_finish() {
  if (printing)
    cgraph_build_static_cdtor('D', printing, DEFAULT_INIT_PRIORITY);
  printing = NULL_TREE;
}
