/* Recovers the array behind an argument that has decayed to a pointer. For a parameter, the outer
   bound is not in its type: GCC notes it in the attribute "arg spec", for its own warnings. */

#include "plugin/gcc.h"

#include "plugin/streams/storage.h"
#include "plugin/streams/streams.h"

static tree array_spec(const_tree parameter) {
  tree attribute = lookup_attribute("arg spec", DECL_ATTRIBUTES(parameter));
  return attribute && POINTER_TYPE_P(TREE_TYPE(parameter)) ? TREE_VALUE(attribute) : NULL_TREE;
}

/* Newer GCCs keep the whole type in the attribute. */
static tree type_in_spec(tree spec) {
  tree second = TREE_CHAIN(spec);
  return second && TYPE_P(TREE_VALUE(second)) ? TREE_VALUE(second) : NULL_TREE;
}

/* Older ones keep a string such as "[$7]", which ends with the outermost bound: a number, a blank
   for none, or $ for the first of the expressions that follow. Returns that end. */
static const char *outer_bound_text(tree spec) {
  const char *end = strrchr(TREE_STRING_POINTER(TREE_VALUE(spec)), ']');
  const char *start = end - 1;
  while (ISDIGIT(*start) && ISDIGIT(start[-1]))
    start--;
  return start;
}

tree outer_bound(const_tree parameter) {
  tree spec = array_spec(parameter);
  if (!spec)
    return NULL_TREE;
  if (tree type = type_in_spec(spec))
    return TREE_CODE(type) == ARRAY_TYPE ? extent_of(type) : NULL_TREE;
  const char *text = outer_bound_text(spec);
  if (ISDIGIT(*text))
    return index_constant(strtoll(text, nullptr, 10));
  return *text == '$' ? fold_convert(ptrdiff_type_node, TREE_VALUE(TREE_CHAIN(spec))) : NULL_TREE;
}

bool has_open_bound(const_tree parameter) {
  tree spec = array_spec(parameter);
  if (!spec)
    return false;
  tree type = type_in_spec(spec);
  return type ? TREE_CODE(type) == ARRAY_TYPE && !TYPE_DOMAIN(type)
              : *outer_bound_text(spec) == ' ';
}

void forget_bounds(tree parameter) {
  DECL_ATTRIBUTES(parameter) = remove_attribute("arg spec", DECL_ATTRIBUTES(parameter));
}

tree declared_type(tree parameter) {
  if (!array_spec(parameter) && !is_connector(parameter))
    return TREE_TYPE(parameter);
  tree row_type = TREE_TYPE(TREE_TYPE(parameter));
  tree bound = outer_bound(parameter);
  if (bound && tree_fits_uhwi_p(bound) && !integer_zerop(bound))
    return build_array_type_nelts(row_type, tree_to_uhwi(bound));
  return build_array_type(row_type, NULL_TREE);
}

/* Returns the bound as it was on entry to the function, or null if that cannot be had. */
static tree bound_on_entry(tree parameter) {
  tree bound = outer_bound(parameter);
  if (!bound || TREE_CONSTANT(bound) || type_in_spec(array_spec(parameter)))
    return bound;
  if (TREE_SIDE_EFFECTS(bound))
    return NULL_TREE;
  if (DECL_CONTEXT(parameter) != current_function_decl ||
      decl_function_context(current_function_decl))
    return bound; /* GCC has no event for the end of a nested function. */
  if (!note_on(parameter, "sclk bound"))
    set_note(parameter, "sclk bound", save_expr(bound));
  return note_on(parameter, "sclk bound");
}

static void evaluate_bounds_on_entry(void *data, void *) {
  tree function = (tree)data;
  for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter)) {
    if (tree bound = note_on(parameter, "sclk bound")) {
      DECL_SAVED_TREE(function) =
          build2(COMPOUND_EXPR, void_type_node, bound, DECL_SAVED_TREE(function));
      DECL_ATTRIBUTES(parameter) = remove_attribute("sclk bound", DECL_ATTRIBUTES(parameter));
    }
  }
}

/* The variable that POINTER points into, if that is plain to see. */
static tree variable_behind(tree pointer) {
  pointer = unconverted(pointer);
  if (TREE_CODE(pointer) == POINTER_PLUS_EXPR)
    return variable_behind(TREE_OPERAND(pointer, 0));
  if (TREE_CODE(pointer) == COMPOUND_EXPR)
    return variable_behind(TREE_OPERAND(pointer, 1));
  if (TREE_CODE(pointer) == ADDR_EXPR)
    pointer = base_of(TREE_OPERAND(pointer, 0));
  if (INDIRECT_REF_P(pointer))
    return variable_behind(TREE_OPERAND(pointer, 0));
  return DECL_P(pointer) ? pointer : NULL_TREE;
}

static bool is_array_of(tree type, tree row_type) {
  return TREE_CODE(type) == ARRAY_TYPE && array_rank(type) == array_rank(row_type) + 1 &&
         same_type(strip_array_types(type), strip_array_types(row_type));
}

/* The pointer that POINTER merely converts, or null. */
static tree converted_pointer(tree pointer) {
  if (TREE_CODE(pointer) == COMPOUND_EXPR)
    return TREE_OPERAND(pointer, 1);
  if (!CONVERT_EXPR_P(pointer) && TREE_CODE(pointer) != NON_LVALUE_EXPR)
    return NULL_TREE;
  return POINTER_TYPE_P(TREE_TYPE(TREE_OPERAND(pointer, 0))) ? TREE_OPERAND(pointer, 0) : NULL_TREE;
}

bool find_array(tree argument, named_array *array) {
  if (!POINTER_TYPE_P(TREE_TYPE(argument)))
    return false;
  tree row_type = TREE_TYPE(TREE_TYPE(argument));
  *array = {argument, row_type, NULL_TREE, NULL_TREE, variable_behind(argument)};
  /* An array decays by a conversion from a pointer to the whole of it. */
  for (tree part = argument; part && !array->extent; part = converted_pointer(part)) {
    tree pointee = TREE_TYPE(TREE_TYPE(part));
    if (is_array_of(pointee, row_type)) {
      array->type = pointee;
      array->row_type = TREE_TYPE(pointee);
      array->extent = extent_of(pointee);
    } else if (DECL_P(part) && array_rank(pointee) == array_rank(row_type) &&
               same_type(strip_array_types(pointee), strip_array_types(row_type))) {
      array->row_type = pointee;
      if (dynamic_rank(part))
        array->extent = dynamic_outer_extent(part);
      else if (TREE_CODE(part) == PARM_DECL)
        array->extent = bound_on_entry(part);
    }
  }
  return array->extent;
}

void bounds_register(const char *plugin) {
  register_callback(plugin, PLUGIN_PRE_GENERICIZE, evaluate_bounds_on_entry, nullptr);
}
