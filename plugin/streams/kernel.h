/* Kernels: their signatures, the checks on their bodies, and what is built from them.

   A kernel's own function never reaches the object file. Its body becomes the element function,
   and it exports a description whose symbol spells its signature, so that a prototype which
   disagrees with the definition does not link. */

#ifndef STREAMCLK_PLUGIN_STREAMS_KERNEL_H
#define STREAMCLK_PLUGIN_STREAMS_KERNEL_H

#include "plugin/streams/trees.h"

struct kernel_parameter {
  tree decl;
  tree type;                /* as declared: of one element, unless it is plain */
  tree function;            /* that a reduction folds with */
  bool subtracts;           /* sclk_accumulate(-), whose contributions are negated and added */
  LIST(int64_t) neighbours; /* the offsets that sclk_at reads, one after another */
  tree flags; /* the element function's parameter for this one's flags, if it has any */
};

struct kernel {
  stream_kernel shape; /* first, so that each leads to the other */
  tree decl;
  kernel_parameter *parameters;
  const char *signature;   /* null if the declaration is in error */
  tree description;        /* the exported variable, once it is needed */
  tree exported_element;   /* the function that other files apply to tokens, once it is needed */
  tree element;            /* once the kernel is defined */
  mutable bool is_fused;   /* in some call, as the pass has found; */
  mutable bool runs_apart; /* or in some call not */
};

inline const kernel *kernel_of_call(const stream_call *call) {
  return (const kernel *)call->kernel;
}

/* ---- kernel.cc */

void kernel_register(const char *plugin);

/* Returns false, after an error, where the current function may not call CALLEE on streams. */
bool check_call_context(location_t where, const char *callee);

const vec<kernel *> &all_kernels();

/* Whether the declaration of the kernel DECL has had no error. */
bool kernel_is_valid(tree decl);

/* Makes the body that DECL has been given, by the parser or by the plugin, that of a kernel. */
void define_kernel(tree decl);

/* The role that a parameter's words give it. */
stream_role role_of(const_tree parameter);

/* The position of PARAMETER among the kernel's, or -1. */
int parameter_number(const kernel *k, const_tree parameter);

/* Returns the call of a new site, for a draft whose operands have been checked. */
tree build_kernel_site(struct call_draft *draft, kernel *k);

/* ---- signature.cc */

/* Reads the parameters of K's declaration. After an error, its signature is null. */
void read_signature(kernel *k);

/* Reads one, whose `decl` is set. Returns false after an error. */
bool read_kernel_parameter(kernel_parameter *p, stream_parameter *shape);

/* ---- intrinsics.cc */

void intrinsics_register();

/* ---- body.cc */

/* Turns the body that has just been parsed into the element function. */
void build_element(kernel *k);

/* How many elements one call of the element function may touch through parameter I. */
int64_t slot_elements(const kernel *k, int i);

/* ---- neighbours.cc */

/* Finds the offsets of each sclk_at in BODY, and the window round them. */
void find_neighbours(kernel *k, tree body);

/* ---- windows.cc */

/* Notes how many offsets each parameter is read with. Returns whether BODY has any sclk_at. */
bool find_neighbour_ranks(kernel *k, tree body);

/* Finds the box round the offsets that have been listed, and drops those that repeat. */
void finish_window(kernel_parameter *p, stream_parameter *shape);

/* ---- reductions.cc */

/* Checks how BODY folds into the sclk_reduce parameter I, and notes the operation. Rewrites those
   statements to build the element's contribution in VARIABLE, which starts from the identity. For a
   function it starts from nothing, and FLAG says whether it has a value. */
void rewrite_reduction(kernel *k, int i, tree *body, tree variable, tree flag);

/* Whether FUNCTION is `T f(T, T)`. */
bool combines(tree function, tree type);

/* ---- fold.cc */

bool fold_applies(stream_fold fold, tree item_type);

/* The item that changes nothing that it is folded with, not even a zero's sign. */
tree fold_identity(stream_fold fold, tree item_type);

/* `total op value`. Both are used several times. */
tree fold_expression(stream_fold fold, tree total, tree value);

/* The address of an `sclk_fold` for elements of ITEMS items. COMBINER is for STREAM_FOLD_FUNCTION.
 */
tree fold_function(location_t where, tree item_type, int64_t items, stream_fold fold,
                   tree combiner);

/* The address of an `sclk_fold_in_order` for COMBINER, which stays until the pass has run. */
tree fold_in_order(location_t where, tree type, tree combiner);

/* ---- description.cc */

/* The kernel's `sclk_kernel_info`, which may be in another file. */
tree kernel_description(location_t where, kernel *k);
tree kernel_exported_element(location_t where, kernel *k);

/* Defines both, from the element function. */
void export_kernel(kernel *k);

/* The letter for ITEM_TYPE in descriptions and signatures. */
char item_kind(tree item_type);

/* The type in which a value of TYPE is passed: no pointer keeps a variable size with it. */
tree passed_type(tree type);

/* ---- effects.cc */

/* Reports what the kernel and the functions that it calls may not do. For the end of the file. */
void check_effects(const kernel *k);

/* The same for any FUNCTION, which may write only through its last OUTPUTS parameters. */
void check_function_effects(const char *subject, tree function, int outputs);

#endif
