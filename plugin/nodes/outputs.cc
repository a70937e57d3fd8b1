/* What the command may ask to see of nodes: reports, dumps, pictures and prototypes. */

#include "plugin/gcc.h"

#include "plugin/arguments.h"
#include "plugin/files.h"
#include "plugin/nodes/node.h"
#include "plugin/spelling.h"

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
  if (arguments.dot_folder)
    write_picture((location_t)net->location, net->name, node_draw(compiled));
}

/* ---- Prototypes */

struct header_draft {
  text tags; /* declarations of the structs that the prototypes point to */
  text prototypes;
};

static void add_prototype(header_draft *header, const declared_node *node) {
  text *out = &header->prototypes;
  text_add(out, "\nsclk_node sclk_signature(\"%s\")\nvoid %s(", node->signature_text,
           name_of(node->decl));
  list_each (port, node->ports)
    text_add(out, "%s%s%s", port == node->ports.items ? "" : ", ",
             port->role == ROLE_INPUT    ? "sclk_stream "
             : port->role == ROLE_OUTPUT ? "sclk_out "
                                         : "",
             spell_declaration(port->type, port->name, &header->tags));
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
