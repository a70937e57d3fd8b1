/* Fits an operand to what a call needs of it: its type, and which dimensions are its element's. */

#include "plugin/gcc.h"

#include "plugin/streams/operand.h"

bool refuse_operand(const call_draft *draft, const operand *o, const char *cause,
                    const char *remedy) {
  diagnose_error(draft->where, diagnostic_text("%s %s", o->what, cause), remedy);
  return false;
}

bool check_writable(const call_draft *draft, const operand *o) {
  if (TYPE_READONLY(o->item_type))
    return refuse_operand(draft, o, "is const, but is written", "pass one that is not const");
  if (o->is_bounded)
    return refuse_operand(draft, o, "is written, but sclk_bounded is only for inputs",
                          "pass the array itself");
  if (o->stream.is_connector && o->is_view)
    return refuse_operand(draft, o, "is written, but is only part of a connector",
                          "write the whole connector, or a view of a memstream");
  return true;
}

static tree start_of(const call_draft *draft, const stream_operand *o) {
  tree start = unconverted(draft->values[o->base]);
  while (is_taken(start) || TREE_CODE(start) == COMPOUND_EXPR)
    start = unconverted(TREE_OPERAND(start, is_taken(start) ? 0 : 1));
  return start;
}

/* The bounds of a variable-length array count as side effects. */
static bool look_alike(tree a, tree b) {
  return operand_equal_p(a, b, OEP_MATCH_SIDE_EFFECTS);
}

/* Slices of one array may well be apart. */
static bool have_one_start(const call_draft *draft, const stream_operand *a,
                           const stream_operand *b) {
  bool same =
      a->views.count == b->views.count && look_alike(start_of(draft, a), start_of(draft, b));
  for (int i = 0; same && i < a->views.count; i++) {
    const stream_view *x = &a->views.items[i], *y = &b->views.items[i];
    int numbers = x->kind == STREAM_SLICE ? COUNT_OF(x->numbers) : x->kind == STREAM_STRIDE;
    same = x->kind == y->kind && x->dimension == y->dimension;
    for (int n = 0; same && n < numbers; n++)
      same = look_alike(draft->values[x->numbers[n]], draft->values[y->numbers[n]]);
  }
  for (int d = 1; same && a->views.count > 0 && d < MAX(a->extent_count, b->extent_count); d++)
    same = a->extent_count == b->extent_count &&
           look_alike(draft->values[a->extents[d]], draft->values[b->extents[d]]);
  return same;
}

bool check_apart(const call_draft *draft, const stream_operand *a, const stream_operand *b) {
  if (!have_one_start(draft, a, b))
    return true;
  diagnose_error(draft->where, diagnostic_text("'%s' is written twice in one call", a->name),
                 "give each output a stream or a variable of its own");
  return false;
}

bool check_item_type(const call_draft *draft, const operand *o, tree item_type) {
  if (same_type(o->item_type, item_type))
    return true;
  return refuse_operand(draft, o,
                        diagnostic_text("holds '%s', where '%s' is needed",
                                        type_text(TYPE_MAIN_VARIANT(o->item_type)),
                                        type_text(TYPE_MAIN_VARIANT(item_type))),
                        "streams are not converted: give both one type, or convert in a kernel");
}

/* Makes a single element a stream of one. */
static void add_unit_dimension(call_draft *draft, stream_operand *stream) {
  for (int d = stream->extent_count++; d > 0; d--)
    stream->extents[d] = stream->extents[d - 1];
  stream->extents[0] = add_value(draft, index_constant(1));
  list_each (view, stream->views) {
    if (view->dimension >= 0)
      view->dimension++;
  }
}

bool set_item_rank(call_draft *draft, operand *o, int item_rank, bool may_be_single) {
  bool is_connector = o->stream.is_connector;
  if (item_rank > o->dimensions || (o->keeps_elements && item_rank < o->own_item_rank))
    return refuse_operand(
        draft, o,
        diagnostic_text("has elements of %d dimensions, where %d are needed",
                        is_connector ? o->dimensions : o->own_item_rank, item_rank),
        "declare it with that element; sclk_group and sclk_flatten regroup items");
  int rank = o->dimensions - item_rank;
  if (!is_connector && o->sliced_rank && o->sliced_rank < rank)
    return refuse_operand(
        draft, o, diagnostic_text("has %d dimensions, but its view lists %d", rank, o->sliced_rank),
        "list every dimension");
  if (!is_connector && rank == 0 && !may_be_single) {
    if (o->dimensions == STREAM_MAX_RANK)
      return refuse_operand(draft, o, "has too many dimensions", "use fewer");
    add_unit_dimension(draft, &o->stream);
    o->dimensions++;
  }
  o->stream.item_rank = item_rank;
  for (int d = 0; d < item_rank; d++)
    o->stream.item_shape[d] = -1;
  return true;
}

bool set_element_type(call_draft *draft, operand *o, tree type, bool may_be_single) {
  if (!check_item_type(draft, o, strip_array_types(type)) ||
      !set_item_rank(draft, o, array_rank(type), may_be_single))
    return false;
  for (int d = 0; d < array_rank(type); d++)
    o->stream.item_shape[d] = tree_to_shwi(extent_of(inner_type(type, d)));
  return true;
}

static bool refuse_rank(const call_draft *draft, const operand *o, int own_rank, int rank) {
  return refuse_operand(draft, o, diagnostic_text("has rank %d, not %d", own_rank, rank),
                        "give the source's own rank");
}

bool set_connector_rank(call_draft *draft, operand *o, int rank) {
  int taken = stream_operand_soa_count(&o->stream);
  if (o->stream.connector_rank && o->stream.connector_rank != rank + taken)
    return refuse_rank(draft, o, o->stream.connector_rank - taken, rank);
  o->stream.connector_rank = rank + taken;
  return true;
}

bool set_rank(call_draft *draft, operand *o, int rank) {
  if (o->stream.is_connector)
    return set_connector_rank(draft, o, rank) && set_item_rank(draft, o, o->dimensions, false);
  int own_rank = o->dimensions - o->own_item_rank;
  if (rank > MAX(o->keeps_elements ? own_rank : o->dimensions, 1))
    return refuse_rank(draft, o, own_rank, rank);
  return set_item_rank(draft, o, own_rank == 0 ? o->dimensions : o->dimensions - rank, false);
}
