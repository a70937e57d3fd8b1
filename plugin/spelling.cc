/* Spells types as C declares them. */

#include "plugin/gcc.h"

#include "plugin/spelling.h"
#include "plugin/streams/trees.h"

static const char *qualifiers_of(tree type) {
  return diagnostic_text("%s%s", TYPE_READONLY(type) ? "const " : "",
                         TYPE_VOLATILE(type) ? "volatile " : "");
}

static const char *spell_base(tree type, text *tags) {
  tree name = TYPE_NAME(type);
  if (name && TREE_CODE(name) == TYPE_DECL) {
    const char *spelling = name_of(name);
    return strncmp(spelling, "complex ", 8) == 0 ? diagnostic_text("_Complex %s", spelling + 8)
                                                 : spelling;
  }
  if (TREE_CODE(type) == COMPLEX_TYPE)
    return diagnostic_text("_Complex %s", spell_base(TREE_TYPE(type), tags));
  if (!name)
    return type_text(TYPE_MAIN_VARIANT(type));
  const char *keyword = TREE_CODE(type) == RECORD_TYPE  ? "struct"
                        : TREE_CODE(type) == UNION_TYPE ? "union"
                                                        : "enum";
  const char *spelling = diagnostic_text("%s %s", keyword, IDENTIFIER_POINTER(name));
  const char *declaration = diagnostic_text("%s;\n", spelling);
  if (tags && RECORD_OR_UNION_TYPE_P(type) && !strstr(tags->bytes, declaration))
    text_add(tags, "%s", declaration);
  return spelling;
}

const char *spell_declaration(tree type, const char *declarator, text *tags) {
  tree_code code = TREE_CODE(type);
  if (TYPE_NAME(type) || (code != POINTER_TYPE && code != ARRAY_TYPE && code != FUNCTION_TYPE))
    return diagnostic_text("%s%s%s%s", qualifiers_of(type), spell_base(type, tags),
                           *declarator ? " " : "", declarator);
  if (code == POINTER_TYPE)
    return spell_declaration(TREE_TYPE(type),
                             diagnostic_text("*%s%s", qualifiers_of(type), declarator), tags);
  if (*declarator == '*')
    declarator = diagnostic_text("(%s)", declarator);
  text suffix = text_create(streams_arena());
  tree extent = code == ARRAY_TYPE ? extent_of(type) : NULL_TREE;
  if (extent && tree_fits_shwi_p(extent))
    text_add(&suffix, "%ld", (long)tree_to_shwi(extent));
  else if (extent)
    text_add(&suffix, "*");
  for (tree next = code == FUNCTION_TYPE ? TYPE_ARG_TYPES(type) : NULL_TREE;
       next && (next != void_list_node || suffix.length == 0); next = TREE_CHAIN(next)) {
    text_separate(&suffix, ", ");
    text_add(&suffix, "%s", spell_declaration(TREE_VALUE(next), "", tags));
  }
  if (code == FUNCTION_TYPE && stdarg_p(type))
    text_add(&suffix, ", ...");
  return spell_declaration(
      TREE_TYPE(type),
      diagnostic_text(code == ARRAY_TYPE ? "%s[%s]" : "%s(%s)", declarator, suffix.bytes), tags);
}
