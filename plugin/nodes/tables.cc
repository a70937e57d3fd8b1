/* What a node puts in the object file: its plan, its table of functions, and the `sclk_node_info`
   that leads to both. The symbol of that spells a hash of the node's parameters and signature, so
   that a prototype which disagrees with the definition does not link. */

#include "plugin/gcc.h"

#include "plugin/nodes/node.h"

/* FNV-1a. Libraries hold its results, so it never changes. */
static unsigned long long hash_of(const char *bytes) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (; *bytes; bytes++)
    hash = (hash ^ (unsigned char)*bytes) * 0x100000001b3U;
  return hash;
}

static tree declare_info(location_t where, const declared_node *node, const char *signature) {
  const char *spelling = diagnostic_text("%s %s", node->types, signature);
  tree name = get_identifier(
      diagnostic_text("%s.sclk_node.%016llx", name_of(node->decl), hash_of(spelling)));
  tree info = build_decl(DECL_SOURCE_LOCATION(node->decl), VAR_DECL, name,
                         runtime_type(where, "sclk_node_info"));
  SET_DECL_ASSEMBLER_NAME(info, name);
  DECL_EXTERNAL(info) = TREE_PUBLIC(info) = TREE_READONLY(info) = TREE_USED(info) = 1;
  DECL_ARTIFICIAL(info) = DECL_IGNORED_P(info) = 1;
  return front_keep(info);
}

static tree info_of(location_t where, declared_node *node, bool is_signed) {
  tree *info = is_signed ? &node->info : &node->unsigned_info;
  if (!*info)
    *info = declare_info(where, node, is_signed ? node->signature_text : "");
  return *info;
}

tree node_info_address(location_t where, declared_node *node) {
  return address_of(info_of(where, node, node->signature_text));
}

static void define_info(const declared_node *node, tree info, tree value) {
  DECL_INITIAL(info) = value;
  DECL_EXTERNAL(info) = 0;
  TREE_STATIC(info) = 1;
  link_like(node->decl, info);
  varpool_node::finalize_decl(info);
}

/* All that the pass will need for the node. Listing it keeps it alive as long as the node is. */
static void list_needs(const network *net, vec<tree> *needs) {
  hash_set<void *> listed;
  list_each (op, net->operations) {
    void *host = op->function ? op->function->host : op->host;
    if (host && !listed.add(host))
      needs->safe_push(op->function ? build_fold_addr_expr((tree)host) : (tree)host);
  }
}

void define_node_tables(declared_node *node) {
  location_t where = DECL_SOURCE_LOCATION(node->decl);
  const node_layout *layout = &node->compiled->layout;
  auto_vec<tree> numbers, needs;
  tree number_type = c_common_type_for_size(64, 0);
  list_each (number, layout->numbers)
    numbers.safe_push(build_int_cst(number_type, *number));
  tree plan = constant_address(
      where, aggregate(build_array_type_nelts(number_type, numbers.length()), numbers));

  list_needs(node->compiled->net, &needs);
  unsigned length =
      MAX(needs.length(), (unsigned)(1 + layout->functions.count + layout->cycles.count));
  node->functions =
      front_constant(where, unique_symbol("sclk.functions"),
                     aggregate(build_array_type_nelts(const_ptr_type_node, length), needs), false);
  for (bool is_signed : {true, false}) {
    tree info = info_of(where, node, is_signed);
    define_info(node, info,
                aggregate(TREE_TYPE(info), {plan, address_of(node->functions),
                                            string_constant(name_of(node->decl))}));
  }
}

void replace_node_functions(declared_node *node, const vec<tree> &entries) {
  varpool_node::get(node->functions)->remove_all_references();
  DECL_INITIAL(node->functions) = aggregate(TREE_TYPE(node->functions), entries);
  record_references_in_initializer(node->functions, /*only_vars=*/false);
}
