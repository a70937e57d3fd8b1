/* What the files of this folder share: the state of one function while its GIMPLE is written. */

#ifndef STREAMCLK_PLUGIN_EMIT_EMITTER_H
#define STREAMCLK_PLUGIN_EMIT_EMITTER_H

#include "plugin/emit/emit.h"

extern "C" {
#include "passes/ir/build.h"
#include "passes/ir/walk.h"
}

enum {
  /* A shorter vector lives in the first lanes of one of this size; the others hold any value. */
  SHORTEST_VECTOR_BITS = 128,
  /* GCC keeps clique 1 for the restrict pointers that it finds itself. */
  ALIAS_CLIQUE = 2,
  STORAGE_ALIGNMENT_BITS = 512,
};

struct known_value;
typedef LIST(known_value *) known_value_list;

struct emitter {
  ir_context *ir;
  arena *memory; /* lasts as long as this */
  const ir_function *function;
  gimple_seq body;
  location_t location; /* of the statements to come */
  tree break_label;
  table variables;          /* ir_var to its declaration */
  table references;         /* by-reference ir_var to the pointer that it came through */
  table externals;          /* ir_callee to the declaration of its symbol */
  table shared_vectors;     /* those that are used more than once */
  table values;             /* ir_expr to known_value */
  known_value_list learned; /* in order, so that a block can drop its own */
  known_value_list readers; /* those that depend on memory */
};

/* gimple.cc: single statements. Each result is a constant or is never assigned again. */

void put(emitter *out, gimple *statement);
tree put_operation(emitter *out, tree_code code, tree type, tree a, tree b = NULL_TREE,
                   tree c = NULL_TREE);
/* Evaluates a reference, a constructor or anything else that is a whole right-hand side. */
tree put_single(emitter *out, tree value);
/* Gives CALL a result of TYPE, unless that is void. */
tree put_call(emitter *out, gcall *call, tree type);
void put_assignment(emitter *out, tree target, tree value);
/* Converts between integers and pointers, or between integer vectors of one size. */
tree put_cast(emitter *out, tree type, tree value);
tree put_view(emitter *out, tree type, tree value);
tree put_comparison(emitter *out, tree_code code, tree a, tree b);
tree put_select(emitter *out, tree condition, tree if_true, tree if_false);
tree new_label(emitter *out);
void put_label(emitter *out, tree label);
void put_jump(emitter *out, tree label);
void put_jump_unless(emitter *out, tree condition, tree label);
tree new_local(tree type, const char *name);
tree zero_of(tree type);
/* An integer constant, in every lane if TYPE is a vector. */
tree integer_of(tree type, int64_t value);
int lanes_of(tree vector_type);

/* values.cc: each expression is evaluated once, until something that it reads changes. */

tree value_of(emitter *out, ir_expr *e);
void forget_variable(emitter *out, ir_var *var);
/* After a store to that alias class, or to any memory if it is 0. */
void forget_memory(emitter *out, int alias_class);
/* Forgets all that was learned since `learned` had MARK items. */
void forget_since(emitter *out, int mark);

/* expression.cc */

tree evaluate(emitter *out, ir_expr *e);
/* The declaration that holds VAR. */
tree variable_of(emitter *out, ir_var *var);

/* arithmetic.cc: unary and binary operations, comparisons and selects. */

tree evaluate_arithmetic(emitter *out, ir_expr *e);

/* convert.cc */

tree put_conversion(emitter *out, tree value, ir_type from, ir_type to);
/* Narrows two whole vectors into one if E asks for that and the target can; else returns null. */
tree evaluate_packed(emitter *out, ir_expr *e);

/* lanes.cc: moving lanes. */

tree evaluate_lanes(emitter *out, ir_expr *e);
tree put_bit_field(emitter *out, tree type, tree vector, int first_bit);
tree put_lane(emitter *out, tree vector, int lane);
/* From COUNT scalars or shorter vectors. Lanes past them are zero. */
tree put_vector(emitter *out, tree type, int count, const tree *parts);

/* masks.cc: vectors of truth values. */

/* Whether a mask of TYPE has one bit a lane, rather than being a vector of 0 and -1. */
bool is_bit_mask(tree type);
tree put_mask_bits(emitter *out, tree mask);
tree put_mask_from_bits(emitter *out, tree type, tree bits);
/* The signed integers that stand for a mask of TYPE. */
ir_type mask_number_type(ir_type type);
tree put_mask_numbers(emitter *out, tree mask, ir_type type);
tree put_mask_from_numbers(emitter *out, tree numbers);
/* MASK, with the lanes that only pad it made false. */
tree put_trimmed_mask(emitter *out, tree mask, ir_type type);
tree put_any_lane(emitter *out, tree mask, ir_type type);

/* memory.cc. MASK is null or a vector. */

tree memory_at(tree type, tree address, int64_t offset, int alias_class);
tree put_load(emitter *out, ir_expr *load, tree mask);
void put_store(emitter *out, const ir_stmt *store, tree mask);

/* call.cc */

tree evaluate_call(emitter *out, ir_expr *call);
tree put_function_call(emitter *out, tree decl, const vec<tree> &given, tree result_type);
tree function_address(emitter *out, const ir_callee *callee);

/* threads.cc: null if BUILTIN has nothing to do with threads. */

tree put_thread_builtin(emitter *out, ir_builtin builtin, tree type, const vec<tree> &arguments);

/* statement.cc */

/* Writes the body of the current function, which is the `host` of the emitter's. */
void put_function_body(emitter *out);

/* options.cc */

void set_function_options(ir_context *ir, const ir_function *function, tree decl, tree parent);

/* machine.cc: all that depends on the kind of target. */

/* The same mask of bits, with the comparison that it came from hidden from the optimisers. */
tree put_hidden_mask(emitter *out, tree mask);

/* The argument of -falign-loops that keeps a short loop within a line; null if it needs none. */
const char *loop_alignment();

/* The argument of the target attribute that turns ISA on; null for the command's own target. */
const char *isa_attribute(const ir_isa *isa);
bool has_fused_multiply_add(tree parent);
bool has_atomic_words();
void put_uncached_store(emitter *out, tree place, tree vector);
void put_store_fence(emitter *out);
void put_pause(emitter *out);
/* Copies the floating-point modes to ADDRESS if SAVES, and else from there. */
void put_modes_transfer(emitter *out, tree address, bool saves);
tree put_cpu_has(emitter *out, const ir_isa *isa, bool may_call);
/* A vector that has been loaded, kept in a register for its several uses. */
tree put_in_register(emitter *out, tree loaded);
/* A masked load by the target's own function; null where GCC's general form serves. */
tree put_zeroing_load(emitter *out, tree type, tree address, tree mask);
/* The top bit of each byte of VECTOR, as an integer; null if no instruction gives that. */
tree put_byte_signs(emitter *out, tree vector);

#endif
