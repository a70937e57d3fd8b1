/* Registers the parts of the stream language. */

#include "plugin/gcc.h"

#include "plugin/streams/kernel.h"
#include "plugin/streams/operand.h"
#include "plugin/streams/storage.h"
#include "plugin/streams/streams.h"

void streams_register(const char *plugin) {
  if (!compiling_c())
    return;
  storage_register(plugin);
  dynamic_register(plugin);
  bounds_register(plugin);
  passing_register(plugin);
  operand_register();
  operators_register();
  queries_register();
  kernel_register(plugin);
  intrinsics_register();
}
