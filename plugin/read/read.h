/* Translates GIMPLE into the loop language, statement by statement and with no analysis. The
   GIMPLE is left as it is.

   Each SSA name becomes a variable, each PHI a variable that is assigned on its edges, and each
   natural loop an IR_LOOP. Visible callees are inlined. Values that the loop language cannot
   compute with are opaque, and operations on them are calls that the emitter knows. */

#ifndef STREAMCLK_PLUGIN_READ_READ_H
#define STREAMCLK_PLUGIN_READ_READ_H

#include "plugin/gcc.h"

extern "C" {
#include "passes/ir/build.h"
#include "passes/pipeline/region.h"
}

/* Whether values of TYPE cross this interface as the address of their bytes: structs, unions,
   arrays and complex numbers. */
bool read_passes_by_address(tree type);

/* The type that a value of TYPE has in a variable, and the one it has in memory. They differ only
   for _Bool. */
ir_type read_type(ir_context *ir, tree type);
ir_type read_memory_type(ir_context *ir, tree type);

/* A call that a hook has claimed. */
struct read_call {
  gcall *statement;
  const ir_builder *at; /* where its code goes */
  ir_expr **arguments;  /* as many as the statement has */
  ir_expr *result;      /* for the hook to set, if the call has a result */
};

/* Lets the caller have a say in the translation. Each function may be null. */
struct read_hooks {
  void *data;
  /* Whether `replace` is to translate this call. */
  bool (*claims)(void *data, gcall *statement);
  /* Returns false, having filled in REFUSAL, if it cannot. */
  bool (*replace)(void *data, read_call *call, region_refusal *refusal);
  /* Whether the body of this visible function may be inlined. */
  bool (*may_inline)(void *data, tree function);
  /* For read_function: the address of a global variable or string. Without the hook, or if it
     returns null, that is a call with no arguments whose `host` is the ADDR_EXPR. */
  ir_expr *(*address_of)(void *data, tree object);
  /* For read_region: claimed calls work out strides from extents, so the size of a plane of a
     variable-length array must show as such a product too. */
  bool opens_products;
};

/* Appends the body of FUNCTION, which must be in SSA form, at AT. There is one of ARGUMENTS for
   each parameter; a scalar is converted to the parameter's type. Stores the function's result in
   RESULT unless that is null. On failure it appends nothing, fills in REFUSAL and returns false.
   HOOKS may be null. It does not matter which function is current. */
bool read_function(const ir_builder *at, tree function, ir_expr *const *arguments,
                   const read_hooks *hooks, ir_expr **result, region_refusal *refusal);

/* The value of TYPE at byte OFFSET of OBJECT, if that is a constant with a visible initialiser;
   else null. */
ir_expr *read_constant_item(ir_context *ir, tree object, int64_t offset, ir_type type);

/* What a variable of the translation stands for. */
struct read_binding {
  tree value;
  ir_var *var;
};

struct region_reading {
  ir_function *code; /* null if the region is refused */
  region_refusal refusal;
  /* One for each parameter. For one by value, the expression to pass. For one by reference, the
     SSA name that it delivers, which the region defines or is a PHI of the block after it. A
     complex name has two in a row. */
  LIST(read_binding) parameters;
  /* The user's declarations, with each PHI and parameter that holds their value or address. */
  LIST(read_binding) declarations;
  LIST(basic_block) blocks;
};

/* The blocks of the current function from `entry` up to, but not including, `join`. No other edge
   may lead into them. */
struct region_place {
  const char *name;
  location_t where;
  edge entry;
  basic_block join;
  /* Blocks that may not have run before it. Of what they define, only what its statements use
     themselves will be at hand. */
  const_bitmap replaced;
};

region_reading read_region(ir_context *ir, const region_place *place, const read_hooks *hooks);

/* Whether E leads straight to __builtin_unreachable. The translation leaves such edges out. */
bool read_never_taken(edge e);

#endif
