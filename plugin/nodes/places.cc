/* The variables of a node. An array may be one stream of arrays, or many streams that equations
   define item by item, so a variable is a set of pieces, each with a wire. */

#include "plugin/gcc.h"

#include "plugin/nodes/body.h"

int refuse_in(node_body *body, location_t where, const char *cause, const char *remedy) {
  diagnose_error(where, cause, remedy);
  body->failed = true;
  return NETWORK_INSTANTS;
}

const scope *look_up(const scope *names, const_tree decl) {
  while (names && names->decl != decl)
    names = names->outer;
  return names;
}

static tree value_of_variable(const void *names, tree decl) {
  const scope *bound = look_up((const scope *)names, decl);
  if (bound && bound->value)
    return bound->value;
  /* GCC replaces such a constant only when it optimises, and a plan must not depend on flags. */
  bool is_fixed = VAR_P(decl) && TREE_READONLY(decl) && !TREE_THIS_VOLATILE(decl) &&
                  DECL_INITIAL(decl) && !pin_of(decl) && !DECL_WEAK(decl);
  if (is_fixed && AGGREGATE_TYPE_P(TREE_TYPE(decl)))
    return TREE_CONSTANT(DECL_INITIAL(decl)) ? DECL_INITIAL(decl) : NULL_TREE;
  is_fixed = is_fixed && is_scalar_token(TREE_TYPE(decl)) && CONSTANT_CLASS_P(DECL_INITIAL(decl));
  return is_fixed ? DECL_INITIAL(decl) : NULL_TREE;
}

tree constant_value(const scope *names, tree expression) {
  return fold_constants({value_of_variable, names}, expression);
}

bool find_place(const scope *names, tree lvalue, place *found) {
  lvalue_root root = {};
  bool has_root = find_root_of_lvalue({value_of_variable, names}, lvalue, &root);
  const scope *bound = has_root && !root.is_in_member ? look_up(names, root.decl) : nullptr;
  *found = {bound ? bound->variable : nullptr, root.offset, TREE_TYPE(lvalue)};
  return found->variable && !found->variable->inlined &&
         root_names_items(&root, found->variable->type);
}

static int64_t end_of(int64_t offset, tree type) {
  return offset + int_size_in_bytes(type);
}

const char *place_name(const place *part) {
  text name = text_create(streams_arena());
  text_add(&name, "%s", name_of(part->variable->decl));
  int64_t offset = part->offset;
  for (tree type = part->variable->type; array_rank(type) > array_rank(part->type);) {
    type = TREE_TYPE(type);
    text_add(&name, "[%ld]", (long)(offset / int_size_in_bytes(type)));
    offset %= int_size_in_bytes(type);
  }
  return name.bytes;
}

static bool check_bounds(node_body *body, location_t where, const place *part) {
  if (part->offset >= 0 && end_of(part->offset, part->type) <= end_of(0, part->variable->type))
    return true;
  refuse_in(body, where,
            diagnostic_text("this index is outside '%s'", name_of(part->variable->decl)), nullptr);
  return false;
}

static bool is_whole(const place *part) {
  return part->offset == 0 && end_of(0, part->type) == end_of(0, part->variable->type);
}

int define_place(node_body *body, location_t where, const place *part) {
  stream_variable *variable = part->variable;
  if (variable->port && variable->port->role != ROLE_OUTPUT)
    return refuse_in(
        body, where,
        diagnostic_text("'%s' is an input, and cannot be defined", variable->port->name),
        "give the new stream a local of its own, or declare the parameter sclk_out");
  if (!check_bounds(body, where, part))
    return NETWORK_INSTANTS;
  list_each (other, variable->pieces) {
    if (other->offset < end_of(part->offset, part->type) &&
        part->offset < end_of(other->offset, other->type)) {
      refuse_in(body, where, diagnostic_text("'%s' is defined twice", place_name(part)),
                "each stream has one equation, and an initialiser is one; use ?: or sclk_merge to "
                "choose between values, and sclk_fby(0, s) for the previous token of s");
      diagnose_note(other->where, "first defined here");
      return NETWORK_INSTANTS;
    }
  }
  int wire = variable->port_wire;
  if (!variable->port || !is_whole(part)) {
    wire = network_add_wire(body->net, place_name(part), where, token_type_of(part->type));
    body->net->wires.items[wire].pin = variable->port ? nullptr : pin_of(variable->decl);
  }
  list_push(streams_arena(), variable->pieces, stream_piece{part->offset, part->type, wire, where});
  return wire;
}

static int compare_offsets(const void *a, const void *b) {
  int64_t difference = ((const stream_piece *)a)->offset - ((const stream_piece *)b)->offset;
  return (difference > 0) - (difference < 0);
}

static stream_piece refuse_undefined(node_body *body, location_t where, const place *part,
                                     int64_t offset) {
  place missing = *part;
  if (part->variable->pieces.count > 0)
    missing = {part->variable, offset, strip_array_types(part->type)};
  int wire =
      refuse_in(body, where, diagnostic_text("no equation defines '%s'", place_name(&missing)),
                "give it one, or pass it as the output of a kernel or a node");
  return {part->offset, part->type, wire, where};
}

stream_piece piece_holding(node_body *body, location_t where, const place *part) {
  if (!check_bounds(body, where, part))
    return {part->offset, part->type, NETWORK_INSTANTS, where};
  int64_t end = end_of(part->offset, part->type);
  auto_vec<stream_piece> inside;
  list_each (known, part->variable->pieces) {
    if (known->offset <= part->offset && end <= end_of(known->offset, known->type))
      return *known;
    if (known->offset >= part->offset && end_of(known->offset, known->type) <= end)
      inside.safe_push({known->offset - part->offset, known->type, known->wire, where});
  }
  inside.qsort(compare_offsets);
  int64_t covered = 0;
  for (const stream_piece &next : inside)
    if (next.offset == covered)
      covered = end_of(next.offset, next.type);
  if (part->offset + covered < end)
    return refuse_undefined(body, where, part, part->offset + covered);
  return {part->offset, part->type, apply_assembly(body, where, inside, part->type), where};
}

void complete_output(node_body *body, stream_variable *output) {
  place whole = {output, 0, output->type};
  location_t where = DECL_SOURCE_LOCATION(output->decl);
  if (output->pieces.count > 0)
    where = list_last(output->pieces).where;
  int wire = piece_holding(body, where, &whole).wire;
  if (wire == output->port_wire)
    return;
  operation same = operation_at(OP_SAME, where);
  same.operands = network_wires(body->net, wire, -1);
  same.results = network_wires(body->net, output->port_wire, -1);
  network_add(body->net, &same);
}
