/* What the plugin says to the user: errors, warnings, notes, remarks and dumps.
   Texts are printed as they are, so they may hold any of the user's own text. */

#ifndef STREAMCLK_PLUGIN_DIAGNOSTICS_H
#define STREAMCLK_PLUGIN_DIAGNOSTICS_H

#include "plugin/gcc.h"

/* Formats as printf does. The result lasts until GCC next collects garbage, which it does only
   between passes and between top-level declarations. */
const char *diagnostic_text(const char *format, ...) ATTRIBUTE_PRINTF_1;

/* Prints "error: streamclk: CAUSE" with a caret at WHERE, then "note: REMEDY" unless it is null. */
void diagnose_error(location_t where, const char *cause, const char *remedy);

/* The same, as a warning. Returns false if warnings are off, when further notes should be too. */
bool diagnose_warning(location_t where, const char *cause, const char *remedy);

/* Prints "note: TEXT" with a caret at WHERE. */
void diagnose_note(location_t where, const char *text);

/* Prints "optimized: streamclk: TEXT" under -fopt-info-loop-optimized. For use in the pass. */
void remark_optimized(location_t where, const char *text);

/* Prints "missed: streamclk: TEXT" under -fopt-info-loop-missed. For use in the pass. */
void remark_missed(location_t where, const char *text);

/* Prints TEXT to stderr, under a heading that names STAGE and SUBJECT, if dump=STAGE was given.
   Ask dump_requested first when the text is costly to make. */
void dump_stage(const char *stage, const char *subject, const char *text);

#endif
