/* What kernels, graphs and nodes export for callers that know only their names, and the check that
   prototypes in other files agree with them. */

#ifndef STREAMCLK_PLUGIN_BYNAME_BYNAME_H
#define STREAMCLK_PLUGIN_BYNAME_BYNAME_H

#include "plugin/gcc.h"

struct kernel;
struct declared_node;

void byname_register();

/* Each defines NAME.sclk1_info, for a definition that has just been compiled and is not static. */
void offer_kernel(kernel *k);
void offer_node(declared_node *node);

#endif
