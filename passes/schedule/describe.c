/* A plan in words, for remarks, reports and dumps. */
#include "passes/schedule/plan.h"

#include <inttypes.h>

const char *plan_row_name(const loop_model *model, const schedule_row *row, statement_set set) {
  const model_statement *statement = heaviest_statement(model, set);
  const row_entry *entry = row_entry_of(row, statement);
  text name = text_create(model->memory);
  for (int d = 0; d < statement->depth; d++) {
    int64_t factor = entry->coefficients[d];
    if (factor == 0)
      continue;
    text_add(&name, "%s", factor < 0 ? "-" : name.length > 0 ? "+" : "");
    if (factor != 1 && factor != -1)
      text_add(&name, "%" PRId64, factor < 0 ? -factor : factor);
    text_add(&name, "%s", statement_loop(statement, d)->counter->name);
  }
  return name.length > 0 ? name.bytes : "0";
}

static void print_packed(text *out, const plan_node *pack) {
  list_each (operand, pack->packed)
    text_add(out, "%s'%s'", operand == pack->packed.items ? "" : " and ",
             operand->access->array->name);
}

static void print_written(text *out, const model_statement *statement) {
  text_add(out, "S%d", statement->number);
  const model_array *previous = NULL;
  list_each (access, statement->accesses)
    if ((*access)->writes && (*access)->array != previous) {
      text_add(out, "%s%s", previous ? ", " : ": writes ", (*access)->array->name);
      previous = (*access)->array;
    }
}

static void print_heading(text *out, const loop_model *model, const plan_node *node,
                          const ir_isa *isa) {
  int64_t amount = plan_amount_on(node->amount, isa);
  const char *row = node->row ? plan_row_name(model, node->row, node->statements) : NULL;
  if (node->whole) {
    text_add(out, "irregular ones halved in %s, down to %" PRId64, row, node->least);
  } else if (node->amount.kind == AMOUNT_SLAB) {
    text_add(out, "slabs of %s", row);
  } else if (node->kind == PLAN_TILE) {
    text_add(out, "tiles of %" PRId64 " in %s", amount, row);
  } else if (node->kind == PLAN_LOOP) {
    text_add(out, "for %s%s%s", row, node->vector ? ", in vectors" : "",
             node->reduces ? ", regrouped" : "");
    if (amount > 1)
      text_add(out, ", %" PRId64 " at a time", amount);
    if (node->diagonal)
      text_add(out, ", along diagonals %s", plan_row_name(model, node->diagonal, node->statements));
  } else if (node->kind == PLAN_PACK) {
    text_add(out, "pack ");
    print_packed(out, node);
  } else {
    print_written(out, node->statement);
  }
  if (node->threads != IR_ALONE)
    text_add(out, ", on threads%s", node->threads == IR_WAVEFRONT ? " in a wavefront" : "");
  text_add(out, "%s\n", node->row && node->row->from_isl ? " (isl)" : "");
}

static void print_node(text *out, const loop_model *model, const plan_node *node, const ir_isa *isa,
                       int indent) {
  bool has_heading = node->kind != PLAN_SEQUENCE && node->kind != PLAN_BRANCH;
  if (has_heading) {
    text_indent(out, indent);
    print_heading(out, model, node, isa);
  }
  list_each (child, node->children) {
    if (node->kind == PLAN_BRANCH) {
      text_indent(out, indent);
      text_add(out, "in %s tiles\n", child == node->children.items ? "full" : "other");
    }
    print_node(out, model, *child, isa, indent + (node->kind != PLAN_SEQUENCE));
  }
}

void plan_print(text *out, const loop_model *model, const plan_node *root, const ir_isa *isa) {
  print_node(out, model, root, isa, 0);
}

typedef struct {
  text order;
  text tiles;
  text block;
  text packed;
} summary_parts;

/* Such tiles only repeat the register block's sizes. */
static bool is_under_pack(const plan_node *node) {
  while (node->kind == PLAN_TILE && node->parent)
    node = node->parent;
  return node->kind == PLAN_PACK;
}

static void note_path(summary_parts *parts, const loop_model *model, const plan_node *node,
                      statement_set statement, const ir_isa *isa) {
  if (!node)
    return;
  note_path(parts, model, node->parent, statement, isa);
  int64_t amount = plan_amount_on(node->amount, isa);
  if (node->packed.count > 0) {
    text_separate(&parts->packed, " and ");
    print_packed(&parts->packed, node);
  }
  if (!node->row || node->whole || is_under_pack(node) || node->amount.kind == AMOUNT_SLAB)
    return;
  const char *row = plan_row_name(model, node->row, statement);
  if (node->kind == PLAN_TILE) {
    text_separate(&parts->tiles, " x ");
    text_add(&parts->tiles, "%s:%" PRId64, row, amount);
    return;
  }
  text_separate(&parts->order, " ");
  if (node->diagonal)
    text_add(&parts->order, "%s ", plan_row_name(model, node->diagonal, statement));
  text_add(&parts->order, "%s", row);
  if (amount > 1) {
    text_separate(&parts->block, " x ");
    text_add(&parts->block, "%s:%" PRId64 "%s", row, amount, node->vector ? " vectors" : "");
  }
}

static void add_part(text *out, const char *label, const text *part) {
  if (part->length == 0)
    return;
  text_separate(out, "; ");
  text_add(out, "%s %s", label, part->bytes);
}

void plan_summarise(text *out, const loop_model *model, plan_node *root, const ir_isa *isa) {
  const model_statement *heaviest = heaviest_statement(model, root->statements);
  node_list nodes = plan_nodes(model, root);
  const plan_node *leaf = NULL;
  list_each (node, nodes)
    if (!leaf && (*node)->statement == heaviest)
      leaf = *node;
  text empty = text_create(model->memory);
  summary_parts parts = {empty, empty, empty, empty};
  note_path(&parts, model, leaf, statement_bit(heaviest), isa);
  add_part(out, "order", &parts.order);
  add_part(out, "tiles", &parts.tiles);
  add_part(out, "register block", &parts.block);
  add_part(out, "packed", &parts.packed);
}
