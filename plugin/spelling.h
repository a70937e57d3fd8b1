/* C's own spelling of types. */

#ifndef STREAMCLK_PLUGIN_SPELLING_H
#define STREAMCLK_PLUGIN_SPELLING_H

#include "plugin/gcc.h"

extern "C" {
#include "passes/support/text.h"
}

/* The declaration of DECLARATOR with TYPE. TAGS, unless it is null, gets a declaration of each
   struct and union that is named and that it lacks. */
const char *spell_declaration(tree type, const char *declarator, text *tags);

#endif
