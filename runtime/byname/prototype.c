/* The linker compares prototypes with definitions only among the files of one program or library.
   For the rest, a caller has this run as it is loaded. */

#include <streamclk.h>

void sclk_check_prototype_(const sclk_info *definition, __UINT64_TYPE__ types, const char *file,
                           int line) {
  if (definition && definition->types_ != types)
    sclk_fault_(&(sclk_site){file, line}, SCLK_ERROR_TYPE,
                "this prototype of '%s' has other types than its definition, at %s:%d; write the "
                "same parameters in both",
                definition->name, definition->file, definition->line);
}
