/* Reads and checks the parameters of a kernel. */

#include "plugin/gcc.h"

#include "plugin/streams/kernel.h"
#include "plugin/streams/storage.h"
#include "plugin/streams/streams.h"

static const int most_parameters = 256;

/* In the order of stream_role. */
static const char *const role_words[] = {nullptr, "stream", "out",       "inout",
                                         "mout",  "reduce", "accumulate"};

stream_role role_of(const_tree parameter) {
  for (int role = STREAM_IN; role <= STREAM_ACCUMULATE; role++)
    if (front_has_word(parameter, role_words[role]))
      return (stream_role)role;
  return front_has_word(parameter, "export") ? STREAM_OUT : STREAM_PLAIN;
}

static bool refuse_parameter(tree parameter, const char *cause, const char *remedy) {
  diagnose_error(DECL_SOURCE_LOCATION(parameter),
                 diagnostic_text("'%s' %s", name_of(parameter), cause), remedy);
  return false;
}

static bool check_words(tree parameter) {
  int roles = front_has_word(parameter, "export");
  for (int role = STREAM_IN; role <= STREAM_ACCUMULATE; role++)
    roles += front_has_word(parameter, role_words[role]);
  if (roles > 1)
    return refuse_parameter(parameter, "has more than one role",
                            "keep one word; sclk_inout both reads and writes");
  if (is_memstream(parameter))
    return refuse_parameter(parameter, "is a memstream, but a kernel sees one element at a time",
                            "use sclk_stream, or a plain pointer for random access");
  if (is_connector(parameter))
    return refuse_parameter(parameter, "is a whole stream, but a kernel sees one element at a time",
                            "drop the '[]', or give the size of one element in it");
  return true;
}

static bool check_element_type(tree parameter, tree type, stream_role role) {
  if (!COMPLETE_TYPE_P(type) || int_size_in_bytes(type) <= 0)
    return refuse_parameter(parameter, "is an element of no constant size",
                            "give each of its extents as a constant, 1 or more");
  if (array_rank(type) >= STREAM_MAX_RANK)
    return refuse_parameter(parameter, "has too many dimensions",
                            diagnostic_text("a stream has at most %d", STREAM_MAX_RANK));
  if (role != STREAM_IN && TYPE_READONLY(strip_array_types(type)))
    return refuse_parameter(parameter, "is an output, but is const", "remove the 'const'");
  return true;
}

static bool read_accumulator(kernel_parameter *p, stream_parameter *shape) {
  static const struct {
    const char *text;
    stream_fold fold;
  } operations[] = {{"+", STREAM_FOLD_ADD},   {"-", STREAM_FOLD_ADD},   {"*", STREAM_FOLD_MUL},
                    {"min", STREAM_FOLD_MIN}, {"max", STREAM_FOLD_MAX}, {"&", STREAM_FOLD_AND},
                    {"|", STREAM_FOLD_OR},    {"^", STREAM_FOLD_XOR}};
  const char *text = TREE_STRING_POINTER(front_word_argument(p->decl, "accumulate", 0));
  for (const auto &operation : operations)
    if (strcmp(text, operation.text) == 0)
      shape->fold = operation.fold;
  p->subtracts = strcmp(text, "-") == 0;
  if (shape->fold && fold_applies(shape->fold, strip_array_types(p->type)))
    return true;
  p->function = lookup_name(get_identifier(text));
  shape->fold = STREAM_FOLD_FUNCTION;
  if (p->function && combines(p->function, p->type)) {
    TREE_USED(p->function) = 1;
    return true;
  }
  return refuse_parameter(
      p->decl,
      diagnostic_text("has type '%s', which '%s' cannot combine", type_text(p->type), text),
      "use + - * min max on numbers, & | ^ on integers, or a function 'T f(T, T)' declared above");
}

bool read_kernel_parameter(kernel_parameter *p, stream_parameter *shape) {
  if (error_operand_p(p->decl) || !check_words(p->decl))
    return false;
  shape->name = arena_string(streams_arena(), name_of(p->decl));
  shape->role = role_of(p->decl);
  p->type = front_keep(shape->role == STREAM_PLAIN ? TREE_TYPE(p->decl) : declared_type(p->decl));
  if (shape->role == STREAM_PLAIN) {
    shape->has_pointer = contains_pointer(p->type);
    shape->is_restrict = POINTER_TYPE_P(p->type) && TYPE_RESTRICT(p->type);
    return COMPLETE_TYPE_P(p->type) ||
           refuse_parameter(p->decl, "has an incomplete type", "define the type first");
  }
  return check_element_type(p->decl, p->type, shape->role) &&
         (shape->role != STREAM_ACCUMULATE || read_accumulator(p, shape));
}

/* Such as "sf4x3" for `sclk_stream float x[3]`. */
static const char *spell_parameter(const kernel_parameter *p, const stream_parameter *shape) {
  tree item = strip_array_types(p->type);
  const char *text = diagnostic_text("%c%c%ld", "psoimra"[shape->role], item_kind(item),
                                     (long)int_size_in_bytes(item));
  for (tree level = p->type; TREE_CODE(level) == ARRAY_TYPE; level = TREE_TYPE(level))
    text = diagnostic_text("%sx%ld", text, (long)tree_to_shwi(extent_of(level)));
  if (shape->role == STREAM_ACCUMULATE)
    text = diagnostic_text("%s%c", text, p->subtracts ? 's' : "-amngyoef"[shape->fold]);
  return text;
}

static bool check_roles(const kernel *k) {
  for (int i = 0; i < k->shape.parameter_count; i++) {
    stream_role role = k->shape.parameters[i].role;
    if (stream_role_reads(role) || role == STREAM_OUT)
      return true;
  }
  diagnose_error(DECL_SOURCE_LOCATION(k->decl),
                 diagnostic_text("the kernel '%s' has no stream to run over", name_of(k->decl)),
                 "give it an sclk_stream, sclk_out or sclk_inout parameter");
  return false;
}

void read_signature(kernel *k) {
  arena *memory = streams_arena();
  int count = list_length(DECL_ARGUMENTS(k->decl));
  k->signature = nullptr;
  k->shape.name = arena_string(memory, name_of(k->decl));
  k->shape.parameter_count = count;
  k->shape.parameters = arena_array(memory, stream_parameter, count);
  k->parameters = arena_array(memory, kernel_parameter, count);
  if (count > most_parameters) {
    diagnose_error(DECL_SOURCE_LOCATION(k->decl),
                   diagnostic_text("a kernel has at most %d parameters", most_parameters),
                   "gather some in an array or a struct");
    return;
  }
  bool valid = true;
  const char *signature = "";
  tree decl = DECL_ARGUMENTS(k->decl);
  for (int i = 0; i < count; i++, decl = DECL_CHAIN(decl)) {
    k->parameters[i].decl = front_keep(decl);
    if (is_hidden_parameter(decl) ||
        !read_kernel_parameter(&k->parameters[i], &k->shape.parameters[i]))
      valid = false;
    else
      signature = diagnostic_text("%s%s%s", signature, i ? "_" : "",
                                  spell_parameter(&k->parameters[i], &k->shape.parameters[i]));
  }
  /* A graph with no stream can still be a subgraph. */
  if (valid && (front_has_word(k->decl, "graph") || check_roles(k)))
    k->signature = arena_string(memory, signature);
}
