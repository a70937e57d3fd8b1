/* Lets a stream operator initialise a local array: `float w[3] = sclk_window(x, 3, 1);`. C has no
   such initialisers, so the local is a pointer while that one is parsed. GCC has no event for the
   start of a declaration, but asks the target for each one's attributes at that moment. */

#include "plugin/gcc.h"

#include "plugin/nodes/body.h"

static decltype(targetm.insert_attributes) insert_as_target_does;

/* The local whose initialiser is being parsed, and its own type. */
static tree disguised;
static tree declared_as;

/* Whether the token names a stream operator, or a macro that starts with one. */
static bool starts_operator(const cpp_token *token) {
  const int most_macros = 16;
  for (int depth = 0; depth < most_macros && token->type == CPP_NAME; depth++) {
    const cpp_hashnode *name = token->val.node.node;
    if (!cpp_user_macro_p(name) || !name->value.macro || name->value.macro->count == 0 ||
        name->value.macro->kind != cmk_macro)
      return is_node_operator((const char *)NODE_NAME(name));
    token = &name->value.macro->exp.tokens[0];
  }
  return false;
}

/* Whether the tokens from that far AHEAD close a brace before the declaration ends. */
static bool is_within_braces(int ahead) {
  for (int depth = 0; depth >= 0; ahead++) {
    cpp_ttype type = cpp_peek_token(parse_in, ahead)->type;
    if (type == CPP_EOF || type == CPP_PRAGMA || (type == CPP_SEMICOLON && depth == 0))
      return false;
    depth += (type == CPP_OPEN_BRACE) - (type == CPP_CLOSE_BRACE);
  }
  return true;
}

/* From GCC 13 on, the parser has already taken the initialiser's first token: a name or a brace. */
static bool operator_comes_next() {
  int ahead = 0;
  while (cpp_peek_token(parse_in, ahead)->type == CPP_PADDING)
    ahead++;
  const cpp_token *next = cpp_peek_token(parse_in, ahead);
  return (next->type == CPP_OPEN_PAREN || starts_operator(next)) && !is_within_braces(ahead);
}

static void set_type(tree decl, tree type) {
  TREE_TYPE(decl) = type;
  relayout_decl(decl);
}

static void start_declaration(tree decl, tree *attributes) {
  insert_as_target_does(decl, attributes);
  if (!VAR_P(decl) || !inside_node() || is_global_var(decl) || disguised ||
      DECL_INITIAL(decl) != error_mark_node || TREE_CODE(TREE_TYPE(decl)) != ARRAY_TYPE ||
      variably_modified_type_p(TREE_TYPE(decl), NULL_TREE) || !operator_comes_next())
    return;
  disguised = front_keep(decl);
  declared_as = front_keep(TREE_TYPE(decl));
  set_type(decl, build_pointer_type(TREE_TYPE(declared_as)));
}

static void finish_declaration(void *data, void *) {
  tree decl = (tree)data;
  if (decl != disguised)
    return;
  disguised = NULL_TREE;
  tree value = DECL_INITIAL(decl);
  DECL_INITIAL(decl) = NULL_TREE;
  tree given = value && value != error_mark_node ? array_behind(nullptr, value) : NULL_TREE;
  bool takes_length =
      given && !COMPLETE_TYPE_P(declared_as) && same_type(TREE_TYPE(given), TREE_TYPE(declared_as));
  set_type(decl, takes_length ? given : declared_as);
  if (!value || value == error_mark_node)
    return;
  if (find_part(value, decl))
    diagnose_error(DECL_SOURCE_LOCATION(decl),
                   diagnostic_text("the array '%s' is used in its own initialiser", name_of(decl)),
                   "declare a second array above it, use that, and define it item by item");
  else if (!given || !same_type(given, TREE_TYPE(decl)))
    diagnose_error(DECL_SOURCE_LOCATION(decl),
                   diagnostic_text("'%s' needs tokens of type '%s'", name_of(decl),
                                   type_text(TREE_TYPE(decl))),
                   "give it a stream of such arrays, or define it item by item");
  else
    DECL_INITIAL(decl) = build1(INDIRECT_REF, TREE_TYPE(decl), value);
}

static void install_hook(void *, void *) {
  insert_as_target_does = targetm.insert_attributes;
  targetm.insert_attributes = start_declaration;
}

void node_arrays_register(const char *plugin) {
  register_callback(plugin, PLUGIN_PRAGMAS, install_hook, nullptr);
  register_callback(plugin, PLUGIN_FINISH_DECL, finish_declaration, nullptr);
}
