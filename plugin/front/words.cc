/* The one attribute behind all the declaration words. Its first argument names the word. */

#include "plugin/gcc.h"

#include "plugin/diagnostics.h"
#include "plugin/front/front.h"
#include "plugin/front/parts.h"

struct word {
  const char *name;
  front_word_handler handler;
};

static vec<word> known_words;

void front_add_word(const char *name, front_word_handler handler) {
  known_words.safe_push({name, handler});
}

static bool names_word(const_tree arguments, const char *name) {
  tree first = TREE_VALUE(arguments);
  return TREE_CODE(first) == STRING_CST && strcmp(TREE_STRING_POINTER(first), name) == 0;
}

/* Returns the attribute's arguments, the word's name first, or null. */
static tree find_word(const_tree decl, const char *name) {
  for (tree attribute = lookup_attribute("streamclk", DECL_ATTRIBUTES(decl)); attribute;
       attribute = lookup_attribute("streamclk", TREE_CHAIN(attribute)))
    if (names_word(TREE_VALUE(attribute), name))
      return TREE_VALUE(attribute);
  return NULL_TREE;
}

bool front_has_word(const_tree decl, const char *name) {
  return DECL_P(decl) && find_word(decl, name);
}

tree front_word_argument(const_tree decl, const char *name, int index) {
  tree argument = chain_index(index + 1, find_word(decl, name));
  return argument ? TREE_VALUE(argument) : NULL_TREE;
}

tree front_all_word_arguments(const_tree decl, const char *name) {
  tree lists = NULL_TREE;
  for (tree attribute = lookup_attribute("streamclk", DECL_ATTRIBUTES(decl)); attribute;
       attribute = lookup_attribute("streamclk", TREE_CHAIN(attribute)))
    if (names_word(TREE_VALUE(attribute), name))
      lists = tree_cons(NULL_TREE, TREE_CHAIN(TREE_VALUE(attribute)), lists);
  return lists;
}

static bool apply_word(tree node, tree arguments) {
  if (!DECL_P(node)) {
    diagnose_error(input_location, "this word belongs to a declaration, not to a type",
                   "put it at the start of the declaration");
    return false;
  }
  if (TREE_TYPE(node) == error_mark_node)
    return false;
  for (const word &known : known_words)
    if (names_word(arguments, known.name))
      return !known.handler || known.handler(node, TREE_CHAIN(arguments));
  diagnose_error(DECL_SOURCE_LOCATION(node), "unknown declaration word",
                 "use the words of the <streamclk.h> that came with this plugin");
  return false;
}

static tree handle_attribute(tree *node, tree, tree arguments, int, bool *drop) {
  *drop = !apply_word(*node, arguments);
  return NULL_TREE;
}

static void add_attribute(void *, void *) {
  static const attribute_spec spec = {"streamclk",      1,      -1, false, false, false, false,
                                      handle_attribute, nullptr};
  register_attribute(&spec);
}

void front_words_register(const char *plugin) {
  register_callback(plugin, PLUGIN_ATTRIBUTES, add_attribute, nullptr);
}
