/* Reads the calls of the stream operators, and builds their sites. */

#include "plugin/gcc.h"

#include "plugin/streams/kernel.h"
#include "plugin/streams/operand.h"

/* As <streamclk.h> numbers them. */
enum transfer_op {
  TRANSFER_ASSIGN = 16,
  TRANSFER_ADD,
  TRANSFER_MUL,
  TRANSFER_MIN,
  TRANSFER_MAX,
  TRANSFER_FETCH,
  TRANSFER_INC
};

struct operator_form {
  const char *name;
  const char *usage;
  int numbers; /* for each dimension */
};

/* In the order of stream_call_kind. */
static const operator_form operator_forms[] = {
    {"sclk_copy", "destination, source", 0},
    {"sclk_domain", "destination, source, rank, lo, hi, ...", 2},
    {"sclk_group", "destination, source, mode, rank, size, ...", 1},
    {"sclk_stencil", "destination, source, mode, rank, left, right, ...", 2},
    {"sclk_group_ext", "destination, source, rank, left, mode, right, mode, ...", 2},
    {"sclk_stencil_ext", "destination, source, rank, left, mode, right, mode, ...", 2},
    {"sclk_take_skip", "destination, source, rank, take, skip, ...", 2},
    {"sclk_replicate", "destination, source, rank, copies, ...", 1},
    {"sclk_repeat", "destination, source, rank, copies, ...", 1},
    {"sclk_flatten", "destination, source", 0},
    {"sclk_cat", "destination, first, second", 0},
    {"sclk_interleave", "destination, first, second", 0},
    {"sclk_scatter", "base, offsets, values, op", 0},
    {"sclk_gather", "destination, base, offsets, op", 0},
};

static const char *role_text(const argument_reader *reader, const char *role) {
  return diagnostic_text("the %s of %s", role, reader->callee);
}

static bool read_stream(argument_reader *reader, const char *role, operand *o) {
  tree argument;
  return read_argument(reader, &argument) &&
         read_operand(reader->draft, argument, role_text(reader, role), false, o);
}

static void add_operands(call_draft *draft, std::initializer_list<const operand *> operands) {
  for (const operand *o : operands)
    list_push(streams_arena(), draft->call->operands, o->stream);
}

/* ---- Operators that map one dimension at a time */

static bool read_axis(argument_reader *reader, const operand *source, stream_axis *axis) {
  stream_call_kind kind = reader->draft->call->kind;
  axis->number_count = operator_forms[kind].numbers;
  if (kind == STREAM_GROUP_EXT || kind == STREAM_STENCIL_EXT)
    return read_number(reader, &axis->numbers[0]) && read_mode(reader, &axis->low) &&
           read_edge_value(reader, source, &axis->low) && read_number(reader, &axis->numbers[1]) &&
           read_mode(reader, &axis->high) && read_edge_value(reader, source, &axis->high);
  for (int i = 0; i < axis->number_count; i++)
    if (!read_number(reader, &axis->numbers[i]))
      return false;
  bool read = read_edge_value(reader, source, &axis->low);
  axis->high = axis->low;
  return read;
}

static bool read_axes(argument_reader *reader, operand *destination, operand *source) {
  call_draft *draft = reader->draft;
  stream_call_kind kind = draft->call->kind;
  stream_edge mode = {};
  int rank;
  if (((kind == STREAM_GROUP || kind == STREAM_STENCIL) && !read_mode(reader, &mode)) ||
      !read_constant(reader, "the source's rank, as a constant,", 1, STREAM_MAX_RANK, &rank) ||
      !set_rank(draft, source, rank))
    return false;
  for (int d = 0; d < rank; d++) {
    stream_axis axis = {0, {}, mode, mode};
    if (!read_axis(reader, source, &axis))
      return false;
    list_push(streams_arena(), draft->call->axes, axis);
  }
  int window_rank = stream_makes_windows(kind) ? rank : 0;
  return set_item_rank(draft, destination, source->stream.item_rank + window_rank, false);
}

/* ---- Operators that take whole streams */

/* The dimensions of an element that all the operands can agree on. */
static int common_item_rank(std::initializer_list<const operand *> operands) {
  int item_rank = 0;
  for (const operand *o : operands) {
    if (o->stream.is_connector)
      return o->dimensions;
    if (o->keeps_elements)
      item_rank = MAX(item_rank, o->own_item_rank);
    if (o->sliced_rank)
      item_rank = MAX(item_rank, o->dimensions - o->sliced_rank);
  }
  return item_rank;
}

static bool fit_elements(call_draft *draft, std::initializer_list<operand *> operands,
                         int item_rank) {
  for (operand *o : operands)
    if (!set_item_rank(draft, o, item_rank, false))
      return false;
  return true;
}

/* The destination keeps its element's dimensions, and all the others become one. */
static bool fit_flattened(call_draft *draft, operand *destination, operand *source) {
  bool to_connector = destination->stream.is_connector;
  int item_rank = to_connector ? destination->dimensions : MAX(destination->dimensions - 1, 0);
  source->keeps_elements = false;
  source->sliced_rank = 0;
  return fit_elements(draft, {destination, source}, item_rank);
}

static bool read_mapping(argument_reader *reader) {
  call_draft *draft = reader->draft;
  stream_call_kind kind = draft->call->kind;
  operand destination, source, other;
  if (!read_stream(reader, "destination", &destination) || !check_writable(draft, &destination) ||
      !read_stream(reader, "source", &source) ||
      !check_item_type(draft, &destination, source.item_type))
    return false;
  bool has_other = kind == STREAM_CAT || kind == STREAM_INTERLEAVE;
  bool fits;
  if (has_other)
    fits = read_stream(reader, "second source", &other) &&
           check_item_type(draft, &other, source.item_type) &&
           fit_elements(draft, {&destination, &source, &other},
                        common_item_rank({&destination, &source, &other}));
  else if (kind == STREAM_COPY)
    fits = fit_elements(draft, {&destination, &source}, common_item_rank({&destination, &source}));
  else if (kind == STREAM_FLATTEN)
    fits = fit_flattened(draft, &destination, &source);
  else
    fits = read_axes(reader, &destination, &source);
  if (!fits)
    return false;
  add_operands(draft, {&destination, &source});
  if (has_other)
    add_operands(draft, {&other});
  return read_end(reader);
}

static tree describe_edge(const site_frame *frame, const stream_edge *edge) {
  return aggregate(
      runtime_type(frame->where, "sclk_edge"),
      {index_constant(edge->mode), index_constant(edge->one_item), edge_value(frame, edge)});
}

static tree describe_axes(site_frame *frame, const stream_call *call) {
  if (call->axes.count == 0)
    return null_pointer_node;
  tree axis_type = runtime_type(frame->where, "sclk_axis");
  auto_vec<tree> axes;
  list_each (axis, call->axes) {
    tree second = axis->number_count > 1 ? frame->values[axis->numbers[1]] : NULL_TREE;
    axes.safe_push(aggregate(axis_type, {frame->values[axis->numbers[0]], second,
                                         describe_edge(frame, &axis->low),
                                         describe_edge(frame, &axis->high)}));
  }
  return local_array(frame, axis_type, axes);
}

static tree call_mapping(call_draft *draft, argument_reader *reader) {
  if (!read_mapping(reader) || !check_constant_shapes(draft))
    return error_mark_node;
  site_frame frame;
  open_site(draft, void_type_node, &frame);
  tree other = frame.arrays.length() > 2 ? frame.arrays[2] : null_pointer_node;
  tree axes = describe_axes(&frame, draft->call);
  return close_site(draft, &frame,
                    runtime_call(draft->where, "sclk_operator_",
                                 {frame.site, index_constant(draft->call->kind), frame.arrays[0],
                                  frame.arrays[1], other, axes}));
}

/* ---- Scatter and gather */

static bool read_base(argument_reader *reader, operand *base) {
  if (!read_stream(reader, "base", base))
    return false;
  return !base->stream.is_connector ||
         refuse_operand(reader->draft, base, "is a connector, which has no addresses",
                        "copy it to a memstream with sclk_copy");
}

static bool read_offsets(argument_reader *reader, operand *offsets) {
  if (!read_stream(reader, "offsets", offsets))
    return false;
  if (!INTEGRAL_TYPE_P(offsets->item_type) || offsets->stream.item_bytes > 8)
    return refuse_operand(reader->draft, offsets,
                          diagnostic_text("have type '%s'", type_text(offsets->item_type)),
                          "offsets are integers of at most 64 bits");
  return set_item_rank(reader->draft, offsets, 0, false);
}

/* Fits the base, and the stream that moves to or from it. */
static bool fit_transfer(call_draft *draft, operand *base, const operand *offsets, operand *moved) {
  int item_rank = base->own_item_rank;
  if (moved->stream.is_connector)
    item_rank = moved->dimensions;
  else if (!offsets->stream.is_connector)
    item_rank = MAX(moved->dimensions - offsets->dimensions, 0);
  return check_item_type(draft, moved, base->item_type) &&
         fit_elements(draft, {base, moved}, item_rank);
}

/* Returns the runtime's function for OP, null if it needs none, or error_mark_node. */
static tree transfer_fold(call_draft *draft, const operand *base, int op) {
  static const stream_fold folds[] = {STREAM_FOLD_NONE, STREAM_FOLD_ADD, STREAM_FOLD_MUL,
                                      STREAM_FOLD_MIN,  STREAM_FOLD_MAX, STREAM_FOLD_NONE,
                                      STREAM_FOLD_ADD};
  stream_fold fold = draft->call->fold = folds[op - TRANSFER_ASSIGN];
  if (op != TRANSFER_FETCH && !check_writable(draft, base))
    return error_mark_node;
  if (fold == STREAM_FOLD_NONE)
    return null_pointer_node;
  if (!fold_applies(fold, base->item_type))
    return refuse(draft->where,
                  diagnostic_text("this op cannot be applied to '%s'", type_text(base->item_type)),
                  "use SCLK_ASSIGN or SCLK_FETCH, or a base of numbers");
  return fold_function(draft->where, base->item_type, 1, fold, NULL_TREE);
}

static tree is_signed(const operand *offsets) {
  return index_constant(!TYPE_UNSIGNED(offsets->item_type));
}

/* One value for all offsets is a value of the site, which then describes its own parameter. */
static bool read_single_value(argument_reader *reader, operand *base, stream_value *value) {
  call_draft *draft = reader->draft;
  tree given = folded(*reader->next++);
  tree type = TYPE_MAIN_VARIANT(base->item_type);
  bool converts = !AGGREGATE_TYPE_P(type) && !POINTER_TYPE_P(type) &&
                  (INTEGRAL_TYPE_P(TREE_TYPE(given)) || FLOAT_TYPE_P(TREE_TYPE(given)));
  if (!converts && !same_type(type, TREE_TYPE(given))) {
    diagnose_error(draft->where,
                   diagnostic_text("sclk_scatter cannot store a '%s' in a base of '%s'",
                                   type_text(TREE_TYPE(given)), type_text(type)),
                   "pass one value of the base's type, or a stream of them; sclk_view gives a "
                   "pointer a shape");
    return false;
  }
  *value = add_value(draft, converts ? folded(convert(type, given)) : given);
  return set_item_rank(draft, base, 0, false);
}

static tree call_scatter(call_draft *draft, argument_reader *reader) {
  operand base, offsets, values;
  if (!read_base(reader, &base) || !read_offsets(reader, &offsets))
    return error_mark_node;
  bool is_single = reader->next != reader->end && !is_stream(*reader->next);
  stream_value &single = draft->call->single_value;
  int op;
  if (!(is_single ? read_single_value(reader, &base, &single)
                  : read_stream(reader, "values", &values) &&
                        fit_transfer(draft, &base, &offsets, &values)) ||
      !read_constant(reader, "SCLK_ASSIGN, SCLK_ADD, SCLK_MUL, SCLK_MIN or SCLK_MAX",
                     TRANSFER_ASSIGN, TRANSFER_MAX, &op) ||
      !read_end(reader))
    return error_mark_node;
  tree fold = transfer_fold(draft, &base, op);
  add_operands(draft, {&base, &offsets});
  if (!is_single)
    add_operands(draft, {&values});
  if (fold == error_mark_node || !check_constant_shapes(draft))
    return error_mark_node;
  site_frame frame;
  open_site(draft, void_type_node, &frame);
  return close_site(
      draft, &frame,
      runtime_call(draft->where, "sclk_scatter_",
                   {frame.site, frame.arrays[0], frame.arrays[1], is_signed(&offsets),
                    is_single ? null_pointer_node : frame.arrays[2],
                    is_single ? address_of(frame.values[single]) : null_pointer_node, fold}));
}

static tree call_gather(call_draft *draft, argument_reader *reader) {
  operand destination, base, offsets;
  int op;
  if (!read_stream(reader, "destination", &destination) || !check_writable(draft, &destination) ||
      !read_base(reader, &base) || !read_offsets(reader, &offsets) ||
      !fit_transfer(draft, &base, &offsets, &destination) ||
      !read_constant(reader, "SCLK_FETCH or SCLK_INC", TRANSFER_FETCH, TRANSFER_INC, &op) ||
      !read_end(reader))
    return error_mark_node;
  tree fold = transfer_fold(draft, &base, op);
  add_operands(draft, {&destination, &base, &offsets});
  if (fold == error_mark_node ||
      (op == TRANSFER_INC && !check_apart(draft, &destination.stream, &base.stream)) ||
      !check_constant_shapes(draft))
    return error_mark_node;
  tree step = null_pointer_node;
  if (op == TRANSFER_INC)
    step = constant_address(draft->where, build_one_cst(TYPE_MAIN_VARIANT(base.item_type)));
  site_frame frame;
  open_site(draft, void_type_node, &frame);
  return close_site(draft, &frame,
                    runtime_call(draft->where, "sclk_gather_",
                                 {frame.site, frame.arrays[0], frame.arrays[1], frame.arrays[2],
                                  is_signed(&offsets), fold, step}));
}

static tree call_operator(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  int kind = 0;
  while (!id_equal(DECL_NAME(callee), operator_forms[kind].name))
    kind++;
  if (!check_call_context(where, name_of(callee)))
    return error_mark_node;
  call_draft draft;
  start_call(&draft, where, (stream_call_kind)kind, operator_forms[kind].name);
  argument_reader reader = reader_for(&draft, operator_forms[kind].usage, arguments);
  if (kind == STREAM_SCATTER)
    return call_scatter(&draft, &reader);
  return kind == STREAM_GATHER ? call_gather(&draft, &reader) : call_mapping(&draft, &reader);
}

void operators_register() {
  for (const operator_form &form : operator_forms)
    front_add_intrinsic(form.name, call_operator);
}
