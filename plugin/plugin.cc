/* The plugin's entry: checks the compiler, reads the arguments, and lets each part register. */

#include "plugin/gcc.h"

#include "plugin-version.h"

#include "plugin/arguments.h"
#include "plugin/byname/byname.h"
#include "plugin/front/front.h"
#include "plugin/graphs/graphs.h"
#include "plugin/marks/marks.h"
#include "plugin/nodes/nodes.h"
#include "plugin/pass.h"
#include "plugin/preprocessor.h"
#include "plugin/shared/shared.h"
#include "plugin/streams/streams.h"

/* The loader chose this build by version and target, which leaves snapshots to tell apart. GCC's
   own check also compares configure arguments, which differ within some distributions' packages. */
static bool built_for(const plugin_gcc_version *running) {
  if (strcmp(running->basever, gcc_version.basever) == 0 &&
      strcmp(running->datestamp, gcc_version.datestamp) == 0)
    return true;
  /* GCC's diagnostic functions are not safe to call in a GCC that we were not built for. */
  fprintf(stderr,
          "streamclk: error: the plugin was built for GCC %s (%s), but this is GCC %s (%s)\n"
          "streamclk: note: rebuild it with './configure CC=<this gcc> && make && make install'\n",
          gcc_version.basever, gcc_version.datestamp, running->basever, running->datestamp);
  return false;
}

static void help_register(const char *plugin) {
  static plugin_info info = {STREAMCLK_VERSION, arguments_help()};
  register_callback(plugin, PLUGIN_INFO, nullptr, &info);
}

/* Called by the loader, on GCC's behalf. Returns 0 on success. */
__attribute__((visibility("default"))) int plugin_init(plugin_name_args *info,
                                                       plugin_gcc_version *version) {
  if (!built_for(version))
    return 1;
  const char *plugin = info->base_name;
  arguments_parse(info);

  help_register(plugin);
  preprocessor_register(plugin);
  front_register(plugin);
  streams_register(plugin);
  nodes_register(plugin);
  byname_register();
  graphs_register(plugin);
  shared_register(plugin);
  marks_register(plugin);
  pass_register(plugin);
  return 0;
}
