/* What every extension of the C language needs from GCC's front end: declaration words, a hook on
   calls, functions built from nothing, and trees that outlive garbage collection. All of it is for
   the C compiler alone. */

#ifndef STREAMCLK_PLUGIN_FRONT_FRONT_H
#define STREAMCLK_PLUGIN_FRONT_FRONT_H

#include "plugin/gcc.h"

/* Installs all of the below. Must come before any other part registers a word or an event. */
void front_register(const char *plugin);

/* ---- Declaration words

   Each word of <streamclk.h> expands to __attribute__((streamclk("word", arguments...))). */

/* Sees DECL as the word is applied: before it is merged with an earlier declaration, which frees
   it, and before its initialiser is parsed. ARGUMENTS is a TREE_LIST of what follows the word.
   Returns false, after an error, to drop the word. */
typedef bool (*front_word_handler)(tree decl, tree arguments);

/* Makes NAME a word. HANDLER may be null. */
void front_add_word(const char *name, front_word_handler handler);

/* Whether DECL was declared with the word NAME. */
bool front_has_word(const_tree decl, const char *name);

/* Returns argument INDEX of the word NAME on DECL, or null. */
tree front_word_argument(const_tree decl, const char *name, int index);

/* Returns a TREE_LIST with the arguments, themselves a TREE_LIST, of each word NAME on DECL. */
tree front_all_word_arguments(const_tree decl, const char *name);

/* ---- Calls */

/* Sees a call before its arguments are checked or converted, though arrays have decayed. WHERE is
   the only location that GCC passes on. Returns the expression that stands for the call, or
   error_mark_node. It is not called if an argument is already in error. */
typedef tree (*front_call_handler)(location_t where, tree callee, vec<tree, va_gc> *arguments);

/* Sends every direct call of FUNCTION to HANDLER until parsing ends. It may be called from a word's
   handler or from PLUGIN_START_PARSE_FUNCTION, and holds through later redeclarations. */
void front_hook_calls(tree function, front_call_handler handler);

/* Sends to HANDLER the calls of the function NAME, which a header declares with the word
   "intrinsic" and any prototype. */
void front_add_intrinsic(const char *name, front_call_handler handler);

/* Builds the call as GCC would have without the hook, checking and converting the arguments. */
tree front_plain_call(location_t where, tree callee, vec<tree, va_gc> *arguments);

/* Returns the declaration of NAME, a function, type or variable of <streamclk.h>. If the header has
   not been included, that is a fatal error at WHERE. */
tree front_lookup(location_t where, const char *name);

/* Builds a checked call of the header's function NAME. */
tree front_call(location_t where, const char *name, std::initializer_list<tree> arguments);

/* ---- Events that GCC does not have */

/* Calls ACTION when the whole file has been parsed, before any function is lowered to GIMPLE. */
void front_after_parsing(void (*action)());

/* ---- New functions. These may be used at any time during parsing, inside a function too. */

/* Declares a function that cannot throw, called NAME in diagnostics and SYMBOL in the object file.
   PARAMETERS are PARM_DECLs, from front_parameter. It is external until it is defined. */
tree front_declare_function(location_t where, const char *name, const char *symbol, tree result,
                            const vec<tree> &parameters, bool is_public);

tree front_parameter(location_t where, const char *name, tree type);

/* Gives FUNCTION, which nothing has called yet, other parameters. */
void front_set_parameters(tree function, const vec<tree> &parameters);

/* Returns a new local variable for FUNCTION, which is declared but not yet defined. */
tree front_local(tree function, const char *name, tree type);

/* Returns the statement with which FUNCTION returns VALUE. */
tree front_return(tree function, tree value);

/* Gives FUNCTION the GENERIC statement BODY, and hands it to GCC. */
void front_define_function(tree function, tree body);

/* Returns a new read-only variable called SYMBOL that holds VALUE. */
tree front_constant(location_t where, const char *symbol, tree value, bool is_public);

/* Returns a new unnamed-to-the-user variable in the scope being parsed, declared at this point of
   it with the value INITIAL, which may be null. */
tree front_hidden_variable(location_t where, const char *name, tree type, tree initial);

/* ---- Garbage collection */

/* Keeps NODE alive until the compiler ends, and returns it. */
tree front_keep(tree node);

#endif
