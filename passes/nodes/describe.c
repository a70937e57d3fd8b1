/* A node for people: its report, its equations as text, and its picture. */
#include "passes/nodes/node.h"

#include <inttypes.h>

static const char *clock_of(const compiled_node *node, int of_wire) {
  return clocking_describe(node->net, &node->clocks, of_wire);
}

static const char *list_clocks(const compiled_node *node) {
  enum {
    MOST_LISTED = 64
  };
  const network *net = node->net;
  text out = text_create(net->memory);
  for (int i = 0, listed = 0; i < net->wires.count && listed <= MOST_LISTED; i++) {
    const wire *w = &net->wires.items[i];
    if (!w->name || w->depth > 0 || w->uniform)
      continue;
    text_separate(&out, ", ");
    if (listed++ < MOST_LISTED)
      text_add(&out, "%s on %s", w->name, clock_of(node, i));
    else
      text_add(&out, "...");
  }
  return out.length > 0 ? out.bytes : "constants alone";
}

/* The instants from the first token in to the first token out, where neither depends on data. */
static int64_t latency_of(const compiled_node *node) {
  int64_t first_in = ENDLESS;
  int64_t last_out = 0;
  list_each (port, node->signature.ports) {
    int64_t date = port->clock && port->domain == 0 ? word_date(port->clock, 1) : ENDLESS;
    if (port->role == ROLE_INPUT)
      first_in = count_min(first_in, date);
    else if (date < ENDLESS)
      last_out = count_max(last_out, date);
  }
  return count_max(last_out - (first_in < ENDLESS ? first_in : 1), 0);
}

node_messages node_report(const compiled_node *node) {
  const network *net = node->net;
  node_messages notes = {0};
  const char *clocks = arena_format(net->memory, "node '%s': %s", net->name, list_clocks(node));
  list_push(net->memory, notes, (node_message){net->location, clocks, NULL});
  for (int i = 0; i < net->operations.count; i++) {
    const operation *op = &net->operations.items[i];
    if (op->kind != OP_BUFFER)
      continue;
    const word_fit *fit = clocking_fit(&node->clocks, i);
    const char *note = arena_format(
        net->memory, "buffer size %" PRId64 ", from %s to %s%s%s", fit->size,
        clock_of(node, op->operands.items[0]), clock_of(node, op->results.items[0]),
        fit->tight_instant ? "" : ", loose", op->depth > 0 ? ", inside this call" : "");
    list_push(net->memory, notes, (node_message){op->location, note, NULL});
  }
  int64_t latency = latency_of(node);
  const char *totals =
      arena_format(net->memory, "node '%s': latency %" PRId64 " instant%s, state %" PRId64 " bytes",
                   net->name, latency, latency == 1 ? "" : "s", node->layout.state_bytes);
  list_push(net->memory, notes, (node_message){net->location, totals, NULL});
  return notes;
}

/* The operation with its constant arguments: "sclk_when (10)". */
static const char *label_of(const network *net, const operation *op) {
  const char *name = operation_name(op);
  if (op->kind == OP_INPUT || op->kind == OP_PARAMETER)
    return op->kind == OP_INPUT ? "input" : "parameter";
  if (op->w)
    return arena_format(net->memory, "%s %s", name, word_brief(net->memory, op->w));
  if (op->kind == OP_WINDOW && !op->implied)
    return arena_format(net->memory, "%s %" PRId64 ", %" PRId64, name, op->count, op->hop);
  if (op->kind == OP_WINDOW || op->kind == OP_UNGROUP || (op->kind == OP_DELAY && op->plain))
    return arena_format(net->memory, "%s %" PRId64, name, op->count);
  return name;
}

static void print_wires(text *out, const network *net, const int_list *wires) {
  list_each (index, *wires) {
    const char *name = net->wires.items[*index].name;
    text_add(out, "%s%s%%%d", index == wires->items ? "" : ", ", name ? name : "", *index);
  }
}

const char *node_print_equations(const network *net, const clocking *clocks) {
  text out = text_create(net->memory);
  list_each (op, net->operations) {
    print_wires(&out, net, &op->results);
    bool renames = op->kind == OP_SAME || op->kind == OP_PASS;
    text_add(&out, " = %s%s", renames ? "" : label_of(net, op), renames ? "" : " ");
    print_wires(&out, net, &op->operands);
    list_each (result, op->results)
      if (clocks && !net->wires.items[*result].uniform)
        text_add(&out, " :: %s", clocking_describe(net, clocks, *result));
    text_add(&out, "\n");
  }
  return out.bytes;
}

static void draw_operation(text *out, const compiled_node *node, int index) {
  const network *net = node->net;
  const operation *op = &net->operations.items[index];
  const char *label = label_of(net, op);
  const char *look = "shape=box, style=rounded";
  if (op->kind == OP_INPUT || op->kind == OP_PARAMETER) {
    label = net->wires.items[op->results.items[0]].name;
    look = op->kind == OP_INPUT ? "shape=cds" : "shape=plaintext";
  } else if (op->kind == OP_BUFFER) {
    label =
        arena_format(net->memory, "buffer size %" PRId64, clocking_fit(&node->clocks, index)->size);
    look = "shape=box, style=filled, fillcolor=lightyellow";
  } else if (op->kind == OP_APPLY || op->kind == OP_IMPORT) {
    bool constant = op->results.count > 0 && net->wires.items[op->results.items[0]].uniform;
    look = constant ? "shape=plaintext" : "shape=box, style=filled, fillcolor=lightblue";
  }
  text_add(out, "  n%d [label=\"%s\", %s];\n", index, text_quoted(net->memory, label), look);
}

/* The name that the outermost node gives to the tokens of a wire, or "". */
static const char *name_on_edge(const network *net, int of_wire) {
  for (int origin = network_origin(net, of_wire); of_wire != origin;) {
    const wire *w = &net->wires.items[of_wire];
    if (w->name && w->depth == 0)
      return arena_format(net->memory, "%s: ", w->name);
    of_wire = network_definition(net, of_wire)->operands.items[0];
  }
  return "";
}

static void draw_wire(text *out, const compiled_node *node, int of_wire, const char *to) {
  const network *net = node->net;
  int from = net->wires.items[network_origin(net, of_wire)].definition;
  if (net->wires.items[of_wire].uniform)
    text_add(out, "  n%d -> %s [style=dashed];\n", from, to);
  else
    text_add(out, "  n%d -> %s [label=\"%s%s\"];\n", from, to,
             to[0] == 'n' ? text_quoted(net->memory, name_on_edge(net, of_wire)) : "",
             text_quoted(net->memory, clock_of(node, of_wire)));
}

const char *node_draw(const compiled_node *node) {
  const network *net = node->net;
  text out = text_create(net->memory);
  const char *name = text_quoted(net->memory, net->name);
  text_add(&out, "digraph \"%s\" {\n  label=\"%s: state %" PRId64 " bytes\";\n  rankdir=LR;\n",
           name, name, node->layout.state_bytes);
  for (int index = 0; index < net->operations.count; index++) {
    const operation *op = &net->operations.items[index];
    if (op->kind == OP_SAME || op->kind == OP_PASS)
      continue;
    draw_operation(&out, node, index);
    list_each (operand, op->operands)
      draw_wire(&out, node, *operand, arena_format(net->memory, "n%d", index));
  }
  list_each (parameter, net->parameters) {
    if (parameter->role != ROLE_OUTPUT)
      continue;
    const char *port = arena_format(net->memory, "out%d", parameter->wire);
    text_add(&out, "  %s [label=\"%s\", shape=cds];\n", port,
             text_quoted(net->memory, net->wires.items[parameter->wire].name));
    draw_wire(&out, node, parameter->wire, port);
  }
  text_add(&out, "}\n");
  return out.bytes;
}
