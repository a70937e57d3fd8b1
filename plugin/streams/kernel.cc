/* The word sclk_kernel, the life of a kernel's declaration, and calls of kernels on streams. */

#include "plugin/gcc.h"

#include "plugin/streams/kernel.h"
#include "plugin/streams/operand.h"
#include "plugin/streams/storage.h"
#include "plugin/streams/streams.h"

front_call_handler kernel_call_interceptor;

static vec<kernel *> kernels;

const vec<kernel *> &all_kernels() {
  return kernels;
}

bool is_kernel(const_tree function) {
  return function && TREE_CODE(function) == FUNCTION_DECL && front_has_word(function, "kernel");
}

bool is_block(const_tree function) {
  return function && TREE_CODE(function) == FUNCTION_DECL && front_has_word(function, "block");
}

static kernel *known_kernel(tree decl) {
  for (kernel *k : kernels)
    if (k->decl == decl)
      return k;
  return nullptr;
}

static kernel *kernel_of(tree decl) {
  kernel *k = known_kernel(decl);
  if (!k) {
    k = arena_new(streams_arena(), kernel);
    k->decl = front_keep(decl);
    kernels.safe_push(k);
    read_signature(k);
  }
  return k;
}

bool kernel_is_valid(tree decl) {
  return kernel_of(decl)->signature;
}

int parameter_number(const kernel *k, const_tree parameter) {
  for (int i = 0; i < k->shape.parameter_count; i++)
    if (k->parameters[i].decl == parameter)
      return i;
  return -1;
}

/* ---- Single tokens */

const char *kernel_token_obstacle(tree decl) {
  const kernel *k = kernel_of(decl);
  if (k->shape.needs_position)
    return "it uses sclk_index or sclk_random";
  for (int i = 0; k->signature && i < k->shape.parameter_count; i++) {
    const stream_parameter *p = &k->shape.parameters[i];
    if (p->neighbour_rank)
      return diagnostic_text("it reads neighbours of '%s' with sclk_at", p->name);
    if (p->role == STREAM_MOUT || stream_role_reduces(p->role))
      return diagnostic_text("its parameter '%s' collects from a whole stream", p->name);
  }
  return k->signature ? nullptr : "its declaration is in error";
}

tree kernel_element_function(location_t where, tree decl) {
  kernel *k = kernel_of(decl);
  return k->element ? k->element : kernel_exported_element(where, k);
}

/* ---- Calls */

bool check_call_context(location_t where, const char *callee) {
  bool sees_one_element = is_kernel(current_function_decl) || is_block(current_function_decl);
  if (!current_function_decl)
    diagnose_error(where, diagnostic_text("'%s' is called outside a function", callee), nullptr);
  else if (sees_one_element)
    diagnose_error(where,
                   diagnostic_text("a %s may not call '%s', which works on streams",
                                   is_block(current_function_decl) ? "block" : "kernel", callee),
                   "call the two in turn, joined by a connector, or share an ordinary function");
  return current_function_decl && !sees_one_element;
}

/* Has GCC check and convert the plain arguments, in a call whose streams are left blank. */
static tree convert_plain_arguments(location_t where, const kernel *k,
                                    vec<tree, va_gc> *arguments) {
  vec<tree, va_gc> *checked = nullptr;
  for (int i = 0; i < k->shape.parameter_count; i++) {
    tree argument = (*arguments)[i];
    if (k->shape.parameters[i].role != STREAM_PLAIN)
      argument = build1(INDIRECT_REF, TYPE_MAIN_VARIANT(TREE_TYPE(k->parameters[i].decl)),
                        build_zero_cst(build_pointer_type(TREE_TYPE(k->parameters[i].decl))));
    vec_safe_push(checked, argument);
  }
  return front_plain_call(where, k->decl, checked);
}

/* A kernel cannot keep a pointer, so it may be given a whole memstream for random access. */
static tree plain_value(tree argument, tree converted) {
  named_array array;
  bool is_whole = find_array(argument, &array) && array.decl && is_memstream(array.decl);
  return is_whole ? taken(converted) : converted;
}

static bool read_kernel_operand(call_draft *draft, const kernel *k, int i, tree argument,
                                operand *o) {
  const stream_parameter *p = &k->shape.parameters[i];
  const char *what = diagnostic_text("argument %d ('%s') of '%s'", i + 1, p->name, k->shape.name);
  bool reduces = stream_role_reduces(p->role);
  if (!read_operand(draft, argument, what, reduces, o) ||
      (p->role != STREAM_IN && !check_writable(draft, o)))
    return false;
  if (p->role == STREAM_MOUT && !o->stream.is_connector)
    return refuse_operand(draft, o, "is pushed to, so its length is not known",
                          "pass a connector, declared as 'sclk_stream T t[];'");
  if (reduces && o->stream.is_connector)
    return refuse_operand(draft, o, "is a connector, which cannot hold a reduction",
                          "pass a variable, or an array with one element for each block");
  return set_element_type(draft, o, k->parameters[i].type, reduces);
}

static bool is_output(stream_role role) {
  return stream_role_writes(role) || stream_role_reduces(role);
}

static bool check_outputs(const call_draft *draft, const kernel *k) {
  bool has_shape = false;
  for (int i = 0; i < k->shape.parameter_count; i++) {
    stream_role role = k->shape.parameters[i].role;
    const stream_operand *o = &draft->call->operands.items[i];
    has_shape |= stream_role_reads(role) || (role == STREAM_OUT && !o->is_connector);
    for (int j = 0; j < i && is_output(role); j++)
      if (is_output(k->shape.parameters[j].role) &&
          !check_apart(draft, o, &draft->call->operands.items[j]))
        return false;
  }
  if (!has_shape)
    diagnose_error(draft->where,
                   diagnostic_text("nothing gives the call of '%s' a shape", k->shape.name),
                   "with no input, at least one output must be an array");
  return has_shape;
}

tree build_kernel_site(call_draft *draft, kernel *k) {
  site_frame frame;
  open_site(draft, void_type_node, &frame);
  auto_vec<tree> pointers;
  for (int i = 0; i < k->shape.parameter_count; i++)
    pointers.safe_push(frame.arrays[i]
                           ? frame.arrays[i]
                           : address_of(frame.values[draft->call->operands.items[i].base]));
  tree list = local_array(&frame, ptr_type_node, pointers);
  tree description = address_of(kernel_description(draft->where, k));
  draft->call->host_description = front_keep(unshare_expr(description));
  return close_site(draft, &frame,
                    runtime_call(draft->where, "sclk_call_", {frame.site, description, list}));
}

static tree call_kernel(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (tree call =
          kernel_call_interceptor ? kernel_call_interceptor(where, callee, arguments) : nullptr)
    return call;
  if (!check_call_context(where, name_of(callee)))
    return error_mark_node;
  kernel *k = kernel_of(callee);
  if (!k->signature)
    return error_mark_node;
  if ((int)vec_safe_length(arguments) != k->shape.parameter_count) {
    diagnose_error(where,
                   diagnostic_text("the kernel '%s' takes %d arguments, but is given %u",
                                   k->shape.name, k->shape.parameter_count,
                                   vec_safe_length(arguments)),
                   "pass one for each parameter, outputs included");
    diagnose_note(DECL_SOURCE_LOCATION(callee), "declared here");
    return error_mark_node;
  }
  tree converted = convert_plain_arguments(where, k, arguments);
  if (TREE_CODE(converted) != CALL_EXPR)
    return error_mark_node;
  call_draft draft;
  start_call(&draft, where, STREAM_KERNEL, k->shape.name);
  draft.call->kernel = &k->shape;
  bool valid = true;
  for (int i = 0; i < k->shape.parameter_count; i++) {
    operand o = {};
    if (k->shape.parameters[i].role == STREAM_PLAIN)
      o.stream.base = add_value(&draft, plain_value((*arguments)[i], CALL_EXPR_ARG(converted, i)));
    else
      valid &= read_kernel_operand(&draft, k, i, (*arguments)[i], &o);
    list_push(streams_arena(), draft.call->operands, o.stream);
  }
  if (!valid || !check_outputs(&draft, k) || !check_constant_shapes(&draft))
    return error_mark_node;
  return build_kernel_site(&draft, k);
}

/* ---- Declarations */

static bool refuse_kernel(tree decl, const char *cause, const char *remedy) {
  diagnose_error(DECL_SOURCE_LOCATION(decl), diagnostic_text("'%s' %s", name_of(decl), cause),
                 remedy);
  return false;
}

static bool apply_kernel(tree decl, tree) {
  if (TREE_CODE(decl) != FUNCTION_DECL)
    return refuse_kernel(decl, "is not a function, so it cannot be a kernel", "remove sclk_kernel");
  tree earlier = lookup_name(DECL_NAME(decl));
  if (!VOID_TYPE_P(TREE_TYPE(TREE_TYPE(decl))))
    refuse_kernel(decl, "is a kernel, which cannot return a value",
                  "make it void, and use an sclk_out or sclk_reduce parameter");
  else if (stdarg_p(TREE_TYPE(decl)))
    refuse_kernel(decl, "is a kernel, which cannot take '...'", "list every parameter");
  else if (earlier && TREE_CODE(earlier) == FUNCTION_DECL && !is_kernel(earlier) &&
           !DECL_IS_UNDECLARED_BUILTIN(earlier))
    refuse_kernel(decl, "was declared before as an ordinary function",
                  "put sclk_kernel on every declaration");
  front_hook_calls(decl, call_kernel);
  return true;
}

static bool apply_role(tree decl, tree) {
  if (TREE_CODE(decl) == PARM_DECL)
    DECL_READ_P(decl) = 1; /* by the caller */
  return TREE_CODE(decl) == PARM_DECL ||
         refuse_kernel(decl, "is not a parameter, so it cannot have a role",
                       "declare a connector with sclk_stream, or an array with sclk_memstream");
}

static void finish_prototype(void *data, void *) {
  if (is_kernel((tree)data)) {
    front_hook_calls((tree)data, call_kernel);
    kernel_of((tree)data);
  }
}

void define_kernel(tree decl) {
  front_hook_calls(decl, call_kernel);
  kernel *declared = known_kernel(decl);
  const char *promised = declared ? declared->signature : nullptr;
  if (declared)
    read_signature(declared);
  kernel *k = kernel_of(decl);
  if (promised && k->signature && strcmp(promised, k->signature) != 0)
    refuse_kernel(decl, "is defined with other roles or element sizes than it was declared with",
                  "write the same parameters in both");
  if (k->signature && VOID_TYPE_P(TREE_TYPE(TREE_TYPE(decl)))) {
    check_escapes(decl);
    build_element(k);
    export_kernel(k);
  }
  DECL_SAVED_TREE(decl) = build_empty_stmt(DECL_SOURCE_LOCATION(decl));
}

static void finish_definition(void *data, void *) {
  if (is_kernel((tree)data))
    define_kernel((tree)data);
}

static void finish_file() {
  for (kernel *k : kernels) {
    if (k->element)
      check_effects(k);
    else if (k->signature && !TREE_PUBLIC(k->decl) && (k->description || k->exported_element) &&
             !seen_error())
      refuse_kernel(k->decl, "is a static kernel that is called, but never defined",
                    "define it in this file, or remove 'static'");
    if (cgraph_node *node = cgraph_node::get(k->decl))
      if (!seen_error())
        node->remove();
  }
}

void kernel_register(const char *plugin) {
  front_add_word("kernel", apply_kernel);
  for (const char *word : {"out", "inout", "mout", "reduce", "accumulate", "export"})
    front_add_word(word, apply_role);
  register_callback(plugin, PLUGIN_FINISH_DECL, finish_prototype, nullptr);
  register_callback(plugin, PLUGIN_PRE_GENERICIZE, finish_definition, nullptr);
  front_after_parsing(finish_file);
}
