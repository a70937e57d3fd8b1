/* What the plugin adds to the preprocessor. */

#ifndef STREAMCLK_PLUGIN_PREPROCESSOR_H
#define STREAMCLK_PLUGIN_PREPROCESSOR_H

/* Predefines __STREAMCLK__ and puts <streamclk.h> on the include path. */
void preprocessor_register(const char *plugin);

#endif
