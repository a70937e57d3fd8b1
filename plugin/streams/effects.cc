/* Checks that a kernel depends on its arguments alone and changes only its outputs and locals,
   through the functions that it calls too. */

#include "plugin/gcc.h"

#include "plugin/streams/kernel.h"
#include "plugin/streams/operand.h"

/* Where a value may lead, as bits. Foreign memory is whatever the kernel may not write. */
enum {
  POINTS_TO_FOREIGN = 1,
  LEADS_TO_FOREIGN = 2, /* what it points to may hold such a pointer */
  FOREIGN = POINTS_TO_FOREIGN | LEADS_TO_FOREIGN
};

struct visit {
  tree function;
  unsigned HOST_WIDE_INT arguments; /* a hash of where they lead */
};

struct inspection {
  const char *subject; /* such as "the kernel 'blur'" */
  tree element;
  auto_vec<visit> visited;
  location_t entry; /* the call in the kernel that is being followed, if any */
  bool has_failed;  /* within that call */
  bool is_graph = false;
};

/* One function, as it is called. */
struct activation {
  inspection *all;
  tree function;
  hash_map<tree, int> reach;
  location_t where;
};

static void inspect_function(inspection *all, tree function, const vec<int> &arguments);

static void report(activation *f, const char *cause, const char *remedy) {
  inspection *all = f->all;
  const char *name = all->subject;
  if (f->function == all->element) {
    diagnose_error(f->where, diagnostic_text("%s %s", name, cause), remedy);
  } else if (!all->has_failed) {
    diagnose_error(all->entry,
                   diagnostic_text("%s %s, through '%s'", name, cause, name_of(f->function)),
                   remedy);
    diagnose_note(f->where, diagnostic_text("'%s' does so here", name_of(f->function)));
    all->has_failed = true;
  }
}

static bool has_role(tree variable, stream_role role) {
  tree note = note_on(variable, "sclk role");
  return note && tree_to_shwi(note) == role;
}

/* A kernel's scalar input or plain parameter. */
static bool is_input(const activation *f, tree decl) {
  return f->function == f->all->element &&
         (TREE_CODE(decl) == PARM_DECL || has_role(decl, STREAM_IN));
}

/* ---- Where pointers lead */

static int reach_of(activation *f, tree expression);

static int reach_of_address(activation *f, tree lvalue) {
  tree base = base_of(lvalue);
  if (INDIRECT_REF_P(base) || TREE_CODE(base) == MEM_REF)
    return reach_of(f, TREE_OPERAND(base, 0));
  if (TREE_CODE(base) == COMPOUND_LITERAL_EXPR)
    base = COMPOUND_LITERAL_EXPR_DECL(base);
  if (!DECL_P(base) || is_global_var(base) || is_input(f, base))
    return FOREIGN;
  return reach_of(f, base) ? LEADS_TO_FOREIGN : 0;
}

static int reach_of(activation *f, tree expression) {
  if (!expression || error_operand_p(expression) || CONSTANT_CLASS_P(expression))
    return 0;
  if (TREE_CODE(expression) == ADDR_EXPR)
    return reach_of_address(f, TREE_OPERAND(expression, 0));
  if (TREE_TYPE(expression) && !contains_pointer(TREE_TYPE(expression)))
    return 0;
  if (DECL_P(expression)) {
    int *known = f->reach.get(expression);
    bool is_element = note_on(expression, "sclk role") && DECL_HAS_VALUE_EXPR_P(expression);
    return is_global_var(expression) || is_element ? FOREIGN : known ? *known : 0;
  }
  if (INDIRECT_REF_P(expression) || TREE_CODE(expression) == MEM_REF)
    return reach_of(f, TREE_OPERAND(expression, 0)) ? FOREIGN : 0;
  if (CONVERT_EXPR_P(expression) && INTEGRAL_TYPE_P(TREE_TYPE(TREE_OPERAND(expression, 0))))
    return FOREIGN;
  if (handled_component_p(expression))
    return reach_of(f, TREE_OPERAND(expression, 0));
  int reach = 0;
  if (TREE_CODE(expression) == CONSTRUCTOR)
    for (unsigned i = 0; i < CONSTRUCTOR_NELTS(expression); i++)
      reach |= reach_of(f, CONSTRUCTOR_ELT(expression, i)->value);
  bool is_call = TREE_CODE(expression) == CALL_EXPR;
  int count = !EXPR_P(expression) ? 0
              : is_call           ? call_expr_nargs(expression)
                                  : TREE_OPERAND_LENGTH(expression);
  for (int i = 0; i < count; i++)
    reach |= reach_of(f, is_call ? CALL_EXPR_ARG(expression, i) : TREE_OPERAND(expression, i));
  return is_call && count == 0 ? FOREIGN : reach;
}

/* Follows assignments to local variables, in any order, until nothing changes. */
static void find_reaches(activation *f) {
  for (bool changed = true; changed;) {
    changed = false;
    each_part(&DECL_SAVED_TREE(f->function), [&](tree *part, int *) {
      bool assigns = TREE_CODE(*part) == MODIFY_EXPR || TREE_CODE(*part) == INIT_EXPR;
      if (!assigns && TREE_CODE(*part) != DECL_EXPR)
        return;
      tree variable = base_of(TREE_OPERAND(*part, 0));
      if (!VAR_P(variable) && TREE_CODE(variable) != PARM_DECL)
        return;
      int added = reach_of(f, assigns ? TREE_OPERAND(*part, 1) : DECL_INITIAL(variable));
      int &reach = f->reach.get_or_insert(variable);
      changed |= (reach | added) != reach;
      reach |= added;
    });
  }
}

/* ---- Checks */

static void check_variable(activation *f, tree variable) {
  tree type = strip_array_types(TREE_TYPE(variable));
  bool is_constant = (TYPE_READONLY(type) || TREE_READONLY(variable)) && !TYPE_VOLATILE(type);
  if (is_global_var(variable) && !is_constant && !DECL_ARTIFICIAL(variable))
    report(f,
           diagnostic_text("uses the %s '%s'", DECL_FILE_SCOPE_P(variable) ? "global" : "static",
                           name_of(variable)),
           "make it const, or pass it as a parameter; sclk_reduce collects results");
}

static void check_store_through(activation *f, tree pointer) {
  if (!(reach_of(f, pointer) & POINTS_TO_FOREIGN))
    return;
  bool to_input = false, to_global = false;
  each_part(&pointer, [&](tree *part, int *) {
    to_input |=
        has_role(*part, STREAM_IN) || (TREE_CODE(*part) == PARM_DECL && DECL_ARTIFICIAL(*part));
    to_global |= VAR_P(*part) && is_global_var(*part) && !TREE_READONLY(*part);
  });
  if (!to_global && f->all->is_graph)
    report(
        f, "writes through a pointer to an input, or to what has an equation already",
        "a function may fill only what has no other equation; an initialiser is one, so drop it");
  else if (!to_global) /* That is reported as a use of the global. */
    report(f, to_input ? "assigns to an input" : "writes through a pointer to memory not its own",
           "inputs and pointer parameters are read-only: use sclk_out, sclk_inout or sclk_scatter");
}

static void check_store(activation *f, tree lvalue) {
  tree base = base_of(lvalue);
  if (INDIRECT_REF_P(base) || TREE_CODE(base) == MEM_REF)
    check_store_through(f, TREE_OPERAND(base, 0));
  else if (DECL_P(base) && is_input(f, base))
    report(f, diagnostic_text("assigns to its input '%s'", name_of(base)),
           "copy it to a local variable, or declare it sclk_inout");
}

/* A function of <math.h> takes a real or complex number first, and may set errno. */
static bool is_math(tree function) {
  tree arguments = TYPE_ARG_TYPES(TREE_TYPE(function));
  if (!arguments || !(fndecl_built_in_p(function) || DECL_IN_SYSTEM_HEADER(function)))
    return false;
  tree second = TREE_CHAIN(arguments);
  bool is_bessel =
      second && FLOAT_TYPE_P(TREE_VALUE(second)) && FLOAT_TYPE_P(TREE_TYPE(TREE_TYPE(function)));
  return FLOAT_TYPE_P(TREE_VALUE(arguments)) || is_bessel;
}

static bool fills_first_argument(tree call) {
  for (const char *name : {"memcpy", "memmove", "memset"})
    if (is_call_of(call, name) || is_call_of(call, diagnostic_text("__builtin_%s", name)))
      return true;
  return false;
}

/* What the compiler itself puts into a body, and what only stops the program. */
static bool is_harmless(tree call, tree function) {
  return is_call_of(call, "sclk_append_") || fndecl_built_in_p(function, BUILT_IN_TRAP) ||
         fndecl_built_in_p(function, BUILT_IN_PREFETCH) ||
         (fndecl_built_in_p(function, BUILT_IN_NORMAL) &&
          ((DECL_FUNCTION_CODE(function) > BEGIN_SANITIZER_BUILTINS &&
            DECL_FUNCTION_CODE(function) < END_SANITIZER_BUILTINS) ||
           (DECL_FUNCTION_CODE(function) >= BUILT_IN_ADD_OVERFLOW &&
            DECL_FUNCTION_CODE(function) <= BUILT_IN_UMULLL_OVERFLOW)));
}

static void follow_call(activation *f, tree call, tree function) {
  inspection *all = f->all;
  if (f->function == all->element) {
    all->entry = f->where;
    all->has_failed = false;
  }
  auto_vec<int> arguments;
  for (int i = 0; i < call_expr_nargs(call); i++)
    arguments.safe_push(reach_of(f, CALL_EXPR_ARG(call, i)));
  inspect_function(all, function, arguments);
}

static void check_call(activation *f, tree call) {
  tree function = get_callee_fndecl(call);
  if (!CALL_EXPR_FN(call) || (call_expr_flags(call) & (ECF_CONST | ECF_PURE)) ||
      (function && is_harmless(call, function)))
    return;
  if (!function) {
    report(f, "calls a function through a pointer", "call it by name");
  } else if (const stream_call *site = call_of_site(function)) {
    report(f, diagnostic_text("calls '%s', which works on streams", site->name),
           "call the two in turn, joined by a connector");
  } else if (fills_first_argument(call)) {
    check_store_through(f, CALL_EXPR_ARG(call, 0));
  } else if (is_math(function)) {
    for (int i = 0; i < call_expr_nargs(call); i++)
      check_store_through(f, CALL_EXPR_ARG(call, i));
  } else if (DECL_SAVED_TREE(function)) {
    follow_call(f, call, function);
  } else {
    report(
        f, diagnostic_text("calls '%s', whose effects are not known", name_of(function)),
        "if it has none, define it in this file or declare it __attribute__((const)) or ((pure)); "
        "a kernel cannot print, and takes random numbers from sclk_random");
  }
}

static void check_part(activation *f, tree part) {
  f->where = location_or(part, f->where);
  tree_code code = TREE_CODE(part);
  if (code == VAR_DECL)
    check_variable(f, part);
  else if (code == MODIFY_EXPR || (code >= PREDECREMENT_EXPR && code <= POSTINCREMENT_EXPR))
    check_store(f, TREE_OPERAND(part, 0));
  else if (code == CALL_EXPR)
    check_call(f, part);
  else if (code == ASM_EXPR)
    report(f, "uses 'asm'", "move it to a function that is declared const or pure");
}

static bool first_visit(inspection *all, tree function, const vec<int> &arguments) {
  visit current = {function, 0};
  for (int reach : arguments)
    current.arguments = current.arguments * (FOREIGN + 2) + reach;
  for (const visit &earlier : all->visited)
    if (earlier.function == function && earlier.arguments == current.arguments)
      return false;
  all->visited.safe_push(current);
  return true;
}

static void inspect_function(inspection *all, tree function, const vec<int> &arguments) {
  if (!first_visit(all, function, arguments))
    return;
  activation f = {all, function, hash_map<tree, int>(), DECL_SOURCE_LOCATION(function)};
  unsigned i = 0;
  for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter), i++)
    f.reach.put(parameter, i < arguments.length() ? arguments[i] : 0);
  find_reaches(&f);
  each_part(&DECL_SAVED_TREE(function), [&](tree *part, int *descend) {
    if (TREE_CODE(*part) == DECL_EXPR)
      *descend = 0; /* Its initialiser is reached through its block. */
    else
      check_part(&f, *part);
  });
}

void check_function_effects(const char *subject, tree function, int outputs) {
  inspection all = {subject, function, {}, UNKNOWN_LOCATION, false};
  auto_vec<int> arguments;
  for (int left = list_length(DECL_ARGUMENTS(function)); left > 0; left--)
    arguments.safe_push(left > outputs ? FOREIGN : LEADS_TO_FOREIGN);
  inspect_function(&all, function, arguments);
}

void check_effects(const kernel *k) {
  bool is_graph = front_has_word(k->decl, "graph");
  const char *subject =
      diagnostic_text("the %s '%s'", is_graph ? "graph" : "kernel", k->shape.name);
  inspection all = {subject, k->element, {}, UNKNOWN_LOCATION, false, is_graph};
  auto_vec<int> arguments;
  for (int i = 0; i < k->shape.parameter_count; i++)
    arguments.safe_push(k->shape.parameters[i].role <= STREAM_IN ? FOREIGN : LEADS_TO_FOREIGN);
  inspect_function(&all, k->element, arguments);
  for (int i = 0; i < k->shape.parameter_count; i++) {
    tree function = k->parameters[i].function;
    all.entry = DECL_SOURCE_LOCATION(k->parameters[i].decl);
    all.has_failed = false;
    if (function && DECL_SAVED_TREE(function) && !TREE_READONLY(function) && !DECL_PURE_P(function))
      inspect_function(&all, function, vNULL);
  }
}
