/* Stand-ins for the plugin, so that an editor that is built on another compiler can read a program.
   <streamclk.h> includes this by itself. Nothing can be built with it. */

#ifndef STREAMCLK_EDITOR_H
#define STREAMCLK_EDITOR_H

/* Editors stop before the assembler, and so this stops real builds alone. */
__asm__(".error \"<streamclk.h> needs its plugin: compile with gcc -fplugin=streamclk.so\"");

#ifdef __clang__
#pragma clang diagnostic ignored "-Wunknown-attributes"
#pragma clang diagnostic ignored "-Wunknown-pragmas"
/* Outputs are parameters that are assigned, equations stand in any order, and streams are passed
   where the prototype has one element. */
#pragma clang diagnostic ignored "-Wunused-but-set-parameter"
#pragma clang diagnostic ignored "-Wuninitialized"
#pragma clang diagnostic ignored "-Wint-conversion"
#pragma clang diagnostic ignored "-Wincompatible-pointer-types"
#pragma clang diagnostic ignored "-Wunused-value"
#pragma clang diagnostic ignored "-Wunused-function"
#endif

/* The calls whose types follow from their arguments. */
#define sclk_any_() 1
#define sclk_alloc(...)                                                                            \
  { 0 }
#define sclk_at(x, ...) ((void)(__VA_ARGS__), (x))

#define sclk_when(x, ...) ((void)(__VA_ARGS__), (x))
#define sclk_merge(...) (__VA_ARGS__)
#define sclk_buffer(x, ...) (x)
#define sclk_fby(...) (__VA_ARGS__)
#define sclk_delay(x, ...) ((void)(__VA_ARGS__), (x))
#define sclk_window(x, size, hop) ((__typeof__(x)[size]){0})
#define sclk_ungroup(a) ((a)[0])
#define sclk_state_of_(node) ((void)(node), (struct sclk_editor_state_ *)0)

struct sclk_editor_state_ {
  char unknown_;
};

#endif
