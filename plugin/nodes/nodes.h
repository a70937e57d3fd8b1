/* Clocked nodes, as the rest of the plugin sees them.

   When a node's definition ends, the front end reads its equations, has its clocks inferred, and
   defines its plan. The pass checks those clocks again, and builds the loops that the plan calls.
 */

#ifndef STREAMCLK_PLUGIN_NODES_NODES_H
#define STREAMCLK_PLUGIN_NODES_NODES_H

/* Must come after streams_register. */
void nodes_register(const char *plugin);

/* The pass's work on the whole file. */
void nodes_transform_file();

#endif
