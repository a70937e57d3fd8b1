/* The way out: functions of the loop language become functions of GCC's. */

#ifndef STREAMCLK_PLUGIN_EMIT_EMIT_H
#define STREAMCLK_PLUGIN_EMIT_EMIT_H

#include "plugin/gcc.h"

extern "C" {
#include "passes/ir/machine.h"
}

/* A new context for the target's pointers. */
ir_context *emit_new_context();

/* Describes the target that PARENT is built for, or the command's own if that is null. */
ir_machine emit_machine(tree parent);

/* Whether the command asks for threads, and the target can have them. */
bool emit_has_threads();

/* Defines FUNCTION and all that it reaches, and returns its declaration. They are static, and
   built with the options and attributes of PARENT, which may be null. A function whose `host` is
   set takes that declaration, and is left alone if that has a body. This works in the front end
   and in the pass, keeps the current function, and collects no garbage. */
tree emit_function(ir_context *ir, ir_function *function, tree parent);

/* Has GCC leave out, for DECL, those optimisations whose time grows faster than a function does. */
void emit_hurry(tree decl);

/* Aligns the loops that DECL keeps as they were written. */
void emit_align_loops(tree decl);

/* The type that holds a value of TYPE. A vector's depends on the current function's target. */
tree emit_type(ir_type type);

/* The `host` of a callee that applies the unary, binary or comparison CODE to its arguments.
   Without arguments, a callee's `host` may instead be a constant, which is the call's value. */
tree emit_operation(tree_code code);

#endif
