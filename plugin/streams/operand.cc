/* Reads the stream that an argument names: an array, a connector, or views of one. A view is left
   as a call of its own name until the call that it is an argument of reads it here. */

#include "plugin/gcc.h"

#include "plugin/streams/operand.h"
#include "plugin/streams/storage.h"

void start_call(call_draft *draft, location_t where, stream_call_kind kind, const char *name) {
  draft->where = where;
  draft->call = arena_new(streams_arena(), stream_call);
  draft->call->kind = kind;
  draft->call->name = arena_string(streams_arena(), name);
  draft->call->location = where;
}

stream_value add_value(call_draft *draft, tree value) {
  if (POINTER_TYPE_P(TREE_TYPE(value)))
    value = fold_convert(ptr_type_node, value);
  draft->values.safe_push(value);
  return draft->call->value_count++;
}

/* ---- Arguments */

argument_reader reader_for(call_draft *draft, const char *usage, vec<tree, va_gc> *arguments) {
  tree *first = vec_safe_address(arguments);
  return {draft, draft->call->name, usage, first, first + vec_safe_length(arguments)};
}

static bool refuse_arguments(const argument_reader *reader, const char *cause) {
  diagnose_error(reader->draft->where, cause,
                 diagnostic_text("write %s(%s)", reader->callee, reader->usage));
  return false;
}

bool read_argument(argument_reader *reader, tree *argument) {
  if (reader->next == reader->end)
    return refuse_arguments(reader, diagnostic_text("too few arguments to %s", reader->callee));
  *argument = *reader->next++;
  return true;
}

bool read_end(argument_reader *reader) {
  return reader->next == reader->end ||
         refuse_arguments(reader, diagnostic_text("too many arguments to %s", reader->callee));
}

bool read_number(argument_reader *reader, stream_value *number) {
  tree argument;
  if (!read_argument(reader, &argument))
    return false;
  if (!INTEGRAL_TYPE_P(TREE_TYPE(argument)))
    return refuse_arguments(reader,
                            diagnostic_text("%s is given a '%s' where it needs an integer",
                                            reader->callee, type_text(TREE_TYPE(argument))));
  tree value = fold_convert(ptrdiff_type_node, folded(argument));
  *number = add_value(reader->draft, TREE_OVERFLOW_P(value) ? drop_tree_overflow(value) : value);
  return true;
}

bool read_constant(argument_reader *reader, const char *what, int least, int most, int *constant) {
  tree argument;
  if (!read_argument(reader, &argument))
    return false;
  argument = decl_constant_value(folded(argument));
  if (!tree_fits_shwi_p(argument) || tree_to_shwi(argument) < least ||
      tree_to_shwi(argument) > most)
    return refuse_arguments(reader, diagnostic_text("%s needs %s here", reader->callee, what));
  *constant = (int)tree_to_shwi(argument);
  return true;
}

bool read_mode(argument_reader *reader, stream_edge *edge) {
  int mode;
  if (!read_constant(reader,
                     "a constant mode (SCLK_HALO, SCLK_PERIODIC, SCLK_EDGE, SCLK_MIRROR or "
                     "SCLK_CONSTANT)",
                     STREAM_HALO, STREAM_CONSTANT, &mode))
    return false;
  *edge = {(stream_mode)mode, 0, false};
  return true;
}

/* Whether POINTER is the address of one variable or item, rather than of an array. */
static bool points_to_one_item(tree pointer) {
  tree address = unconverted(pointer);
  return TREE_CODE(address) == ADDR_EXPR && TREE_CODE(TREE_OPERAND(address, 0)) != ARRAY_REF &&
         TREE_CODE(TREE_TYPE(TREE_OPERAND(address, 0))) != ARRAY_TYPE;
}

bool read_edge_value(argument_reader *reader, const operand *source, stream_edge *edge) {
  if (edge->mode != STREAM_CONSTANT)
    return true;
  tree pointer;
  if (!read_argument(reader, &pointer))
    return false;
  tree type = TREE_TYPE(pointer);
  if (!POINTER_TYPE_P(type) || !(VOID_TYPE_P(TREE_TYPE(type)) ||
                                 same_type(strip_array_types(TREE_TYPE(type)), source->item_type)))
    return refuse_arguments(reader,
                            diagnostic_text("SCLK_CONSTANT needs a pointer to a '%s', not a '%s'",
                                            type_text(source->item_type), type_text(type)));
  pointer = folded(pointer);
  edge->one_item = points_to_one_item(pointer);
  edge->constant = add_value(reader->draft, taken(pointer));
  return true;
}

/* ---- Arrays and connectors */

static ir_type item_ir_type(tree type) {
  int bits = (int)int_size_in_bytes(type) * BITS_PER_UNIT;
  bool is_plain_integer = INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) == bits && bits <= 64;
  if (is_plain_integer || TREE_CODE(type) == BOOLEAN_TYPE)
    return TYPE_UNSIGNED(type) ? ir_unsigned(bits) : ir_signed(bits);
  if (type == float_type_node || type == double_type_node)
    return ir_float(bits);
  return ir_opaque(bits, type);
}

/* Adds the dimensions of TYPE to those of the operand, and takes its items from TYPE. */
static bool add_type(call_draft *draft, operand *o, tree type) {
  o->item_type = strip_array_types(type);
  if (!COMPLETE_TYPE_P(type) || TREE_CODE(type) == FUNCTION_TYPE ||
      int_size_in_bytes(o->item_type) <= 0)
    return refuse_operand(draft, o, "has elements of no constant size",
                          "give it a complete element type");
  if (TYPE_VOLATILE(o->item_type) || TYPE_ATOMIC(o->item_type))
    return refuse_operand(
        draft, o,
        diagnostic_text("is %s, but a call may touch '%s' in any order, and more than once",
                        TYPE_ATOMIC(o->item_type) ? "atomic" : "volatile", o->stream.name),
        "use a plain variable or array, and assign to or from that");
  if (o->stream.extent_count + array_rank(type) > STREAM_MAX_RANK)
    return refuse_operand(draft, o, "has too many dimensions",
                          diagnostic_text("a stream has at most %d", STREAM_MAX_RANK));
  for (; TREE_CODE(type) == ARRAY_TYPE; type = TREE_TYPE(type))
    o->stream.extents[o->stream.extent_count++] = add_value(draft, extent_of(type));
  o->dimensions = o->stream.extent_count;
  o->stream.host_type = front_keep(o->item_type);
  o->stream.item_bytes = int_size_in_bytes(o->item_type);
  o->stream.item_type = item_ir_type(TYPE_MAIN_VARIANT(o->item_type));
  return true;
}

static void set_name(operand *o, tree decl) {
  o->stream.name = arena_string(streams_arena(), decl && DECL_P(decl) ? name_of(decl) : "an array");
}

static bool read_connector(call_draft *draft, tree decl, operand *o) {
  tree element = TREE_TYPE(TREE_TYPE(decl));
  set_name(o, decl);
  o->stream.is_connector = true;
  o->stream.base = add_value(draft, connector_address(decl));
  o->own_item_rank = array_rank(element);
  o->keeps_elements = true;
  return add_type(draft, o, element);
}

static bool read_array(call_draft *draft, const named_array &array, operand *o) {
  set_name(o, array.decl);
  o->keeps_elements = array.decl && is_memstream(array.decl);
  o->own_item_rank = typedef_rank(o->keeps_elements && array.type ? array.type : array.row_type);
  o->stream.base = add_value(draft, taken(folded(array.pointer)));
  o->stream.extents[o->stream.extent_count++] = add_value(draft, array.extent);
  return add_type(draft, o, array.row_type);
}

static bool read_single(call_draft *draft, tree lvalue, operand *o) {
  set_name(o, base_of(lvalue));
  tree base = base_of(lvalue);
  if (DECL_P(base) && C_DECL_REGISTER(base))
    return refuse_operand(
        draft, o,
        diagnostic_text("is the register variable '%s', which has no address", name_of(base)),
        "remove 'register': GCC still keeps it in one wherever it can");
  if (TREE_CODE(lvalue) == COMPONENT_REF && DECL_C_BIT_FIELD(TREE_OPERAND(lvalue, 1)))
    return refuse_operand(draft, o, "is a bit-field, which has no address",
                          "use a plain variable, and copy to or from that");
  tree address = build_unary_op(draft->where, ADDR_EXPR, lvalue, false);
  if (error_operand_p(address))
    return false;
  o->stream.base = add_value(draft, taken(folded(address)));
  return add_type(draft, o, TREE_TYPE(lvalue));
}

/* ---- Views */

static void add_view(operand *o, const stream_view &view) {
  list_push(streams_arena(), o->stream.views, view);
}

/* Refuses a view of constant size that is larger than the variable that it starts in. */
static bool check_room(const call_draft *draft, const operand *o, tree decl) {
  if (!decl || !VAR_P(decl) || TREE_CODE(TREE_TYPE(decl)) != ARRAY_TYPE)
    return true;
  HOST_WIDE_INT room = int_size_in_bytes(TREE_TYPE(decl)), bytes = o->stream.item_bytes;
  for (int d = 0; d < o->stream.extent_count; d++) {
    tree extent = draft->values[o->stream.extents[d]];
    if (!tree_fits_shwi_p(extent) || __builtin_mul_overflow(bytes, tree_to_shwi(extent), &bytes))
      return true;
  }
  return room <= 0 || bytes <= room ||
         refuse_operand(draft, o,
                        diagnostic_text("is a view of %ld bytes, but '%s' has only %ld",
                                        (long)bytes, name_of(decl), (long)room),
                        "give it extents whose product fits the array");
}

/* Reads sclk_view or sclk_strided. */
static bool read_memory(argument_reader *reader, operand *o, bool strided) {
  tree pointer;
  if (!read_argument(reader, &pointer))
    return false;
  if (!POINTER_TYPE_P(TREE_TYPE(pointer)) || VOID_TYPE_P(TREE_TYPE(TREE_TYPE(pointer))))
    return refuse_arguments(reader,
                            diagnostic_text("%s needs a pointer to its elements, not a '%s'",
                                            reader->callee, type_text(TREE_TYPE(pointer))));
  named_array array = {};
  bool is_whole = find_array(pointer, &array);
  set_name(o, array.decl);
  o->stream.base = add_value(reader->draft, is_whole ? taken(folded(pointer)) : folded(pointer));
  do {
    int d = o->stream.extent_count;
    stream_view view = {STREAM_STRIDE, d, {}, {}};
    if (d == STREAM_MAX_RANK)
      return read_end(reader);
    if (!read_number(reader, &o->stream.extents[d]) ||
        (strided && !read_number(reader, &view.numbers[0])))
      return false;
    if (strided)
      add_view(o, view);
    o->stream.extent_count++;
  } while (reader->next != reader->end);
  o->own_item_rank = array_rank(TREE_TYPE(TREE_TYPE(pointer)));
  return add_type(reader->draft, o, TREE_TYPE(TREE_TYPE(pointer))) &&
         (strided || !is_whole || check_room(reader->draft, o, array.decl));
}

static bool read_view(argument_reader *reader, operand *o) {
  return read_memory(reader, o, false);
}

static bool read_strided(argument_reader *reader, operand *o) {
  return read_memory(reader, o, true);
}

static bool read_inner(argument_reader *reader, operand *o) {
  tree inner;
  return read_argument(reader, &inner) && read_operand(reader->draft, inner, o->what, false, o);
}

/* Says that a view has listed COUNT dimensions, which must be all of the stream's. */
static bool list_dimensions(argument_reader *reader, operand *o, int count) {
  int most = o->stream.is_connector ? STREAM_MAX_RANK - o->dimensions : o->dimensions;
  if (count > most || (o->sliced_rank && o->sliced_rank != count))
    return refuse_arguments(reader, diagnostic_text("%s lists %d dimensions, but '%s' has %d",
                                                    reader->callee, count, o->stream.name,
                                                    o->sliced_rank ? o->sliced_rank : most));
  o->sliced_rank = count;
  return !o->stream.is_connector || set_connector_rank(reader->draft, o, count);
}

static bool read_slice(argument_reader *reader, operand *o) {
  if (!read_inner(reader, o))
    return false;
  int count = 0;
  do {
    stream_view view = {STREAM_SLICE, count++, {}, {}};
    for (stream_value &number : view.numbers)
      if (!read_number(reader, &number))
        return false;
    add_view(o, view);
  } while (reader->next != reader->end);
  return list_dimensions(reader, o, count);
}

/* A connector's rank is only known when the call runs. */
static bool read_soa_of_connector(argument_reader *reader, operand *o) {
  if (o->sliced_rank == 1 || o->dimensions + 2 > STREAM_MAX_RANK)
    return refuse_arguments(reader, "sclk_soa needs a stream of two dimensions or more");
  add_view(o, {STREAM_SOA, -1 - stream_operand_soa_count(&o->stream), {}, {}});
  o->own_item_rank = ++o->dimensions;
  o->sliced_rank = 0;
  return true;
}

static bool read_soa(argument_reader *reader, operand *o) {
  if (!read_inner(reader, o) || !read_end(reader))
    return false;
  if (o->stream.is_connector)
    return read_soa_of_connector(reader, o);
  int rank = o->sliced_rank ? o->sliced_rank : o->dimensions - o->own_item_rank;
  if (rank < 2)
    return refuse_arguments(reader, "sclk_soa needs an array of two dimensions or more");
  add_view(o, {STREAM_SOA, rank - 1, {}, {}});
  o->own_item_rank = o->dimensions - (rank - 1);
  o->keeps_elements = true;
  o->sliced_rank = 0;
  return true;
}

static bool read_bounded(argument_reader *reader, operand *o) {
  if (!read_inner(reader, o))
    return false;
  int count = 0;
  do {
    stream_view view = {STREAM_BOUND, count++, {}, {}};
    if (!read_mode(reader, &view.edge) || !read_edge_value(reader, o, &view.edge))
      return false;
    if (count == 1 && reader->next == reader->end)
      view.dimension = -1;
    add_view(o, view);
  } while (reader->next != reader->end);
  o->is_bounded = true;
  return count == 1 || list_dimensions(reader, o, count);
}

struct view_form {
  const char *name;
  const char *usage;
  bool (*read)(argument_reader *reader, operand *o);
};

static const view_form view_forms[] = {
    {"sclk_view", "pointer, extent, ...", read_view},
    {"sclk_strided", "pointer, extent, stride, ...", read_strided},
    {"sclk_slice", "array, lo, hi, step, ...", read_slice},
    {"sclk_soa", "array", read_soa},
    {"sclk_bounded", "array, mode, ...", read_bounded},
};

static const view_form *form_of(tree expression) {
  for (const view_form &form : view_forms)
    if (is_call_of(expression, form.name))
      return &form;
  return nullptr;
}

bool is_view(tree expression) {
  return form_of(expression);
}

static tree keep_view(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  return build_call_array_loc(where, ptr_type_node, build_fold_addr_expr(callee),
                              (int)vec_safe_length(arguments), vec_safe_address(arguments));
}

/* ---- Operands */

bool is_stream(tree argument) {
  named_array array;
  tree bare = unconverted(argument);
  return is_view(bare) || is_connector(bare) || find_array(argument, &array);
}

bool read_operand(call_draft *draft, tree argument, const char *what, bool any_variable,
                  operand *result) {
  *result = {};
  result->what = what;
  tree bare = unconverted(argument);
  if (const view_form *form = form_of(bare)) {
    tree *first = CALL_EXPR_ARGP(bare);
    argument_reader reader = {draft, form->name, form->usage, first, first + call_expr_nargs(bare)};
    result->is_view = form->read(&reader, result);
    return result->is_view;
  }
  if (is_connector(bare))
    return read_connector(draft, bare, result);
  named_array array;
  if (find_array(argument, &array))
    return read_array(draft, array, result);
  bool is_pointer = POINTER_TYPE_P(TREE_TYPE(argument));
  if (lvalue_p(bare) && same_type(TREE_TYPE(bare), TREE_TYPE(argument)) &&
      (is_memstream(bare) || (any_variable && !is_pointer)))
    return read_single(draft, bare, result);
  if (any_variable && is_pointer && lvalue_p(bare))
    return refuse_operand(draft, result,
                          "is a pointer, but the result goes to a variable or an array",
                          "pass what it points to, with '*', or sclk_view of it for blocks");
  if (any_variable && !lvalue_p(bare))
    return refuse_operand(draft, result, "has nowhere to hold the result",
                          "pass an array, or a variable that is not atomic, without '&'");
  if (is_pointer)
    return refuse_operand(draft, result, "is a pointer, whose shape is not known",
                          "give it a shape with sclk_view(pointer, n), or declare every bound of "
                          "the array, without side effects");
  return refuse_operand(draft, result, "is a single value, not a stream",
                        "pass an array, a view or a connector");
}

void operand_register() {
  for (const view_form &form : view_forms)
    front_add_intrinsic(form.name, keep_view);
}
