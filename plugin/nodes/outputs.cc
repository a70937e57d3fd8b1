/* What the command may ask to see of nodes: reports, dumps, pictures and prototypes. */

#include "plugin/gcc.h"

#include "plugin/arguments.h"
#include "plugin/nodes/node.h"

static bool holds(const char *path, const char *contents) {
  FILE *file = fopen(path, "r");
  if (!file)
    return false;
  while (*contents && getc(file) == (unsigned char)*contents)
    contents++;
  bool same = !*contents && getc(file) == EOF;
  fclose(file);
  return same;
}

/* A file that would not change keeps its date, so that nothing is rebuilt for it. */
static void write_file(location_t where, const char *path, const char *contents) {
  struct stat status;
  if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && holds(path, contents))
    return;
  FILE *file = fopen(path, "w");
  bool written = file && fputs(contents, file) != EOF;
  if ((file && fclose(file) != 0) || !written)
    diagnose_error(where, diagnostic_text("cannot write '%s': %s", path, xstrerror(errno)),
                   nullptr);
}

void describe_node(const declared_node *node) {
  const compiled_node *compiled = node->compiled;
  const network *net = compiled->net;
  if (dump_requested("equations"))
    dump_stage("equations", net->name, node_print_equations(net, nullptr));
  if (dump_requested("clocks"))
    dump_stage("clocks", net->name, node_print_equations(net, &compiled->clocks));
  if (dump_requested("batches"))
    dump_stage("batches", net->name,
               layout_print(net->memory, &compiled->sweep, &compiled->layout));
  if (arguments.report) {
    node_messages notes = node_report(compiled);
    list_each (note, notes)
      diagnose_note((location_t)note->location, diagnostic_text("streamclk: %s", note->cause));
  }
  if (arguments.dot_folder) {
    mkdir(arguments.dot_folder, 0777);
    write_file((location_t)net->location,
               diagnostic_text("%s/%s.dot", arguments.dot_folder, net->name), node_draw(compiled));
  }
}

/* ---- Prototypes */

struct header_draft {
  text tags; /* declarations of the structs that the prototypes point to */
  text prototypes;
};

static const char *qualifiers_of(tree type) {
  return diagnostic_text("%s%s", TYPE_READONLY(type) ? "const " : "",
                         TYPE_VOLATILE(type) ? "volatile " : "");
}

static const char *spell_base(header_draft *header, tree type) {
  tree name = TYPE_NAME(type);
  if (name && TREE_CODE(name) == TYPE_DECL) {
    const char *spelling = name_of(name);
    return strncmp(spelling, "complex ", 8) == 0 ? diagnostic_text("_Complex %s", spelling + 8)
                                                 : spelling;
  }
  if (TREE_CODE(type) == COMPLEX_TYPE)
    return diagnostic_text("_Complex %s", spell_base(header, TREE_TYPE(type)));
  if (!name)
    return type_text(TYPE_MAIN_VARIANT(type));
  const char *keyword = TREE_CODE(type) == RECORD_TYPE  ? "struct"
                        : TREE_CODE(type) == UNION_TYPE ? "union"
                                                        : "enum";
  const char *spelling = diagnostic_text("%s %s", keyword, IDENTIFIER_POINTER(name));
  const char *declaration = diagnostic_text("%s;\n", spelling);
  if (RECORD_OR_UNION_TYPE_P(type) && !strstr(header->tags.bytes, declaration))
    text_add(&header->tags, "%s", declaration);
  return spelling;
}

/* C's declaration of DECLARATOR with TYPE. */
static const char *spell(header_draft *header, tree type, const char *declarator) {
  tree_code code = TREE_CODE(type);
  if (TYPE_NAME(type) || (code != POINTER_TYPE && code != ARRAY_TYPE && code != FUNCTION_TYPE))
    return diagnostic_text("%s%s%s%s", qualifiers_of(type), spell_base(header, type),
                           *declarator ? " " : "", declarator);
  if (code == POINTER_TYPE)
    return spell(header, TREE_TYPE(type),
                 diagnostic_text("*%s%s", qualifiers_of(type), declarator));
  if (*declarator == '*')
    declarator = diagnostic_text("(%s)", declarator);
  text suffix = text_create(streams_arena());
  if (code == ARRAY_TYPE && extent_of(type))
    text_add(&suffix, "%ld", (long)tree_to_shwi(extent_of(type)));
  for (tree next = code == FUNCTION_TYPE ? TYPE_ARG_TYPES(type) : NULL_TREE;
       next && (next != void_list_node || suffix.length == 0); next = TREE_CHAIN(next)) {
    text_separate(&suffix, ", ");
    text_add(&suffix, "%s", spell(header, TREE_VALUE(next), ""));
  }
  if (code == FUNCTION_TYPE && stdarg_p(type))
    text_add(&suffix, ", ...");
  return spell(header, TREE_TYPE(type),
               diagnostic_text(code == ARRAY_TYPE ? "%s[%s]" : "%s(%s)", declarator, suffix.bytes));
}

static void add_prototype(header_draft *header, const declared_node *node) {
  text *out = &header->prototypes;
  text_add(out, "\nsclk_node sclk_signature(\"%s\")\nvoid %s(", node->signature_text,
           name_of(node->decl));
  list_each (port, node->ports)
    text_add(out, "%s%s%s", port == node->ports.items ? "" : ", ",
             port->role == ROLE_INPUT    ? "sclk_stream "
             : port->role == ROLE_OUTPUT ? "sclk_out "
                                         : "",
             spell(header, port->type, port->name));
  text_add(out, "%s);\n", node->ports.count > 0 ? "" : "void");
}

void write_node_header() {
  if (!arguments.header_file || flag_preprocess_only)
    return;
  header_draft header = {text_create(streams_arena()), text_create(streams_arena())};
  for (const declared_node *node : all_nodes()) {
    if (node->failed)
      return;
    if (node->compiled && TREE_PUBLIC(node->decl))
      add_prototype(&header, node);
  }
  write_file(UNKNOWN_LOCATION, arguments.header_file,
             diagnostic_text(
                 "/* Prototypes of nodes, written by -fplugin-arg-streamclk-header=. Do not "
                 "edit.\n   Declare the types of their tokens before including this. */\n\n"
                 "#include <stdint.h>\n#include <streamclk.h>\n%s%s%s",
                 header.tags.length > 0 ? "\n" : "", header.tags.bytes, header.prototypes.bytes));
}

bool is_in_node_header(location_t where) {
  struct stat included, written;
  return arguments.header_file && stat(LOCATION_FILE(where), &included) == 0 &&
         stat(arguments.header_file, &written) == 0 && included.st_dev == written.st_dev &&
         included.st_ino == written.st_ino;
}
