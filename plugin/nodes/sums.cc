/* Sums: `s += e` in a loop, on a local with an initialiser. Each term defines a wire of its own,
   and the last of those is the local. */

#include "plugin/gcc.h"

#include "plugin/nodes/body.h"

/* Whether EXPRESSION has DECL in it, other than as the operand of a stream operator. */
static bool reads_directly(tree expression, tree decl) {
  bool found = false;
  each_part(&expression, [&](tree *part, int *descend) {
    found |= *part == decl;
    if (marker_of(*part))
      *descend = 0;
  });
  return found;
}

bool looks_like_term(const equation *e) {
  if (e->if_true)
    return looks_like_term(e->if_true) || looks_like_term(e->if_false);
  return e->loop && e->target.variable->has_initialiser &&
         reads_directly(e->value, e->target.variable->decl);
}

bool continue_sum(node_body *body, equation *e) {
  stream_variable *variable = e->target.variable;
  if (!looks_like_term(e))
    return false;
  list_each (sum, variable->pieces) {
    if (sum->offset != e->target.offset || !same_type(sum->type, e->target.type))
      continue;
    int so_far = sum->wire;
    list_push(streams_arena(), variable->terms, sum_term{e, so_far});
    wire partial = body->net->wires.items[so_far];
    e->wire = sum->wire = network_add_wire(body->net, partial.name, e->where, partial.type);
    body->net->wires.items[e->wire].pin = partial.pin;
    body->net->wires.items[so_far].name = nullptr;
    body->net->wires.items[so_far].pin = nullptr;
    return true;
  }
  return false;
}

static bool overlap(const place *a, const place *b) {
  return a->offset < b->offset + int_size_in_bytes(b->type) &&
         b->offset < a->offset + int_size_in_bytes(a->type);
}

static void warn_of_whole_sum(const equation *reader, const place *part) {
  if (!part->variable->warned_of)
    diagnose_warning(
        reader->where,
        diagnostic_text("under a stream operator, '%s' means the finished sum", place_name(part)),
        "to say so, use a stream that is defined as it after the loop; for the sum so "
        "far, copy it to a local of the loop and use that");
  part->variable->warned_of = true;
}

/* Whether the order of the two cannot be told, as they stand in one `if`. */
static bool share_an_if(const equation *reader, const equation *term) {
  return reader != term && reader->cases > 0 && reader->cases == term->cases;
}

int sum_so_far(node_body *body, const equation *reader, const place *part) {
  const sum_term *next = nullptr;
  bool in_its_loop = false;
  bool is_clear = true;
  list_each (term, part->variable->terms) {
    const place *sum = &term->added->target;
    if (!overlap(sum, part))
      continue;
    if (term->added->loop == reader->loop) {
      in_its_loop = true;
      is_clear &= same_type(sum->type, part->type) && !share_an_if(reader, term->added);
    }
    if (!next && term->added->order >= reader->order)
      next = term;
  }
  if (in_its_loop && reader->is_operand)
    warn_of_whole_sum(reader, part);
  if (!in_its_loop || reader->is_operand)
    return -1;
  if (!is_clear && !body->failed)
    refuse_in(
        body, reader->where,
        diagnostic_text("'%s' cannot be read here, while it is being summed", place_name(part)),
        "read one item, outside the 'if' that adds to it; or read it after the loop");
  return next && is_clear ? next->before : -1;
}
