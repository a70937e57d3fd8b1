/* The hook on calls. GCC has no event for a call, but it lets the target resolve calls of its own
   overloaded built-in functions before their arguments are checked. So a hooked function poses as
   one of those while the file is parsed, with a function code that picks our handler. This is not
   part of the plugin interface, and is relied on in this file only. */

#include "plugin/gcc.h"

#include "plugin/diagnostics.h"
#include "plugin/front/front.h"
#include "plugin/front/parts.h"

/* Far above the codes of any target. */
static const unsigned first_code = 0x5c1c0000;

struct intrinsic {
  const char *name;
  front_call_handler handler;
};

static vec<front_call_handler> handlers; /* by function code, less first_code */
static vec<intrinsic> intrinsics;
static vec<tree> hooked_functions;
static decltype(targetm.resolve_overloaded_builtin) resolve_as_target_does;
static decltype(targetm.fold_builtin) fold_as_target_does;

static front_call_handler handler_of(const_tree decl) {
  if (TREE_CODE(decl) != FUNCTION_DECL || DECL_BUILT_IN_CLASS(decl) != BUILT_IN_MD)
    return nullptr;
  unsigned index = DECL_MD_FUNCTION_CODE(decl) - first_code;
  return index < handlers.length() ? handlers[index] : nullptr;
}

static void unhook(tree function) {
  set_decl_built_in_function(function, NOT_BUILT_IN, 0);
}

void front_hook_calls(tree function, front_call_handler handler) {
  unsigned index = 0;
  while (index < handlers.length() && handlers[index] != handler)
    index++;
  if (index == handlers.length())
    handlers.safe_push(handler);
  set_decl_built_in_function(function, BUILT_IN_MD, first_code + index);
  C_DECL_DECLARED_BUILTIN(function) = 1;
  /* A declaration that is not yet in any scope may be freed when it is merged with an earlier one.
     note_hooked sees whichever survives. */
  if (DECL_NAME(function) && lookup_name(DECL_NAME(function)) == function)
    hooked_functions.safe_push(front_keep(function));
}

static void note_hooked(void *decl, void *) {
  if (decl && handler_of((tree)decl))
    hooked_functions.safe_push(front_keep((tree)decl));
}

void front_calls_unhook() {
  for (tree function : hooked_functions)
    unhook(function);
}

void front_add_intrinsic(const char *name, front_call_handler handler) {
  intrinsics.safe_push({name, handler});
}

static bool declare_intrinsic(tree decl, tree) {
  for (const intrinsic &known : intrinsics) {
    if (TREE_CODE(decl) == FUNCTION_DECL && id_equal(DECL_NAME(decl), known.name)) {
      front_hook_calls(decl, known.handler);
      return true;
    }
  }
  diagnose_error(DECL_SOURCE_LOCATION(decl), "the plugin does not know this function",
                 "use the <streamclk.h> that came with this plugin");
  return false;
}

tree front_plain_call(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  front_call_handler handler = handler_of(callee);
  if (handler)
    unhook(callee);
  tree call = build_function_call_vec(where, vNULL, callee, arguments, nullptr);
  if (handler)
    front_hook_calls(callee, handler);
  return call;
}

tree front_lookup(location_t where, const char *name) {
  tree decl = lookup_name(get_identifier(name));
  if (!decl || decl == error_mark_node)
    fatal_error(where, "streamclk: %qs is not declared; include %<<streamclk.h>%>", name);
  TREE_USED(decl) = 1;
  return decl;
}

tree front_call(location_t where, const char *name, std::initializer_list<tree> arguments) {
  vec<tree, va_gc> *list = nullptr;
  for (tree argument : arguments)
    vec_safe_push(list, argument);
  return front_plain_call(where, front_lookup(where, name), list);
}

/* GCC 15 added a last parameter to this hook, hence REST. */
template <typename... Rest>
static tree resolve_call(location_t where, tree callee, void *list, Rest... rest) {
  front_call_handler handler = handler_of(callee);
  if (!handler)
    return resolve_as_target_does ? resolve_as_target_does(where, callee, list, rest...) : nullptr;
  auto *arguments = (vec<tree, va_gc> *)list;
  for (unsigned i = 0; i < vec_safe_length(arguments); i++)
    if (error_operand_p((*arguments)[i]))
      return error_mark_node;
  return handler(where, callee, arguments);
}

/* The target must not be shown a code that it does not know. */
static tree fold_call(tree callee, int count, tree *arguments, bool ignored) {
  return handler_of(callee) ? NULL_TREE : fold_as_target_does(callee, count, arguments, ignored);
}

/* Some targets set their hooks while they register their pragmas, so ours go in just after. */
static void install_hooks(void *, void *) {
  resolve_as_target_does = targetm.resolve_overloaded_builtin;
  targetm.resolve_overloaded_builtin = resolve_call;
  fold_as_target_does = targetm.fold_builtin;
  targetm.fold_builtin = fold_call;
}

void front_calls_register(const char *plugin) {
  front_add_word("intrinsic", declare_intrinsic);
  register_callback(plugin, PLUGIN_PRAGMAS, install_hooks, nullptr);
  register_callback(plugin, PLUGIN_FINISH_DECL, note_hooked, nullptr);
  register_callback(plugin, PLUGIN_FINISH_PARSE_FUNCTION, note_hooked, nullptr);
}
