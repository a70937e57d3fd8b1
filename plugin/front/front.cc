/* Sets up the front end's parts, notices the end of parsing, and keeps trees from the collector. */

#include "plugin/gcc.h"

#include "plugin/front/front.h"
#include "plugin/front/parts.h"

static tree kept_trees; /* a TREE_LIST */
static vec<void (*)()> actions_after_parsing;
static void (*parse_file_as_gcc_does)();

static const ggc_root_tab roots[] = {
    {&kept_trees, 1, sizeof(tree), &gt_ggc_mx_tree_node, &gt_pch_nx_tree_node},
    LAST_GGC_ROOT_TAB,
};

tree front_keep(tree node) {
  kept_trees = tree_cons(NULL_TREE, node, kept_trees);
  return node;
}

void front_after_parsing(void (*action)()) {
  actions_after_parsing.safe_push(action);
}

static void parse_file() {
  parse_file_as_gcc_does();
  front_calls_unhook();
  for (auto action : actions_after_parsing)
    action();
}

void front_register(const char *plugin) {
  if (!compiling_c())
    return;
  register_callback(plugin, PLUGIN_REGISTER_GGC_ROOTS, nullptr, (void *)roots);
  parse_file_as_gcc_does = lang_hooks.parse_file;
  lang_hooks.parse_file = parse_file;
  front_words_register(plugin);
  front_calls_register(plugin);
}
