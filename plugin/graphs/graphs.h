/* Flowgraphs, as the rest of the plugin sees them. A graph is a kernel whose body the plugin writes
   from the equations of its blocks, so all that comes later sees only a kernel. */

#ifndef STREAMCLK_PLUGIN_GRAPHS_GRAPHS_H
#define STREAMCLK_PLUGIN_GRAPHS_GRAPHS_H

/* Must follow the registration of streams and of nodes. */
void graphs_register(const char *plugin);

#endif
