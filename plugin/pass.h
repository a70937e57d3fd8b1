/* The one pass that the plugin adds to GCC. */

#ifndef STREAMCLK_PLUGIN_PASS_H
#define STREAMCLK_PLUGIN_PASS_H

/* Places the pass after GCC's early optimisations. PLUGIN is the name that GCC knows us by. */
void pass_register(const char *plugin);

#endif
