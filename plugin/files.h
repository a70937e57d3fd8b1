/* The files that the command may ask for, beside its object file. */

#ifndef STREAMCLK_PLUGIN_FILES_H
#define STREAMCLK_PLUGIN_FILES_H

#include "plugin/gcc.h"

/* A file that would not change keeps its date, so that nothing is rebuilt for it. A failure is an
   error at WHERE. */
void write_file(location_t where, const char *path, const char *contents);

/* Writes NAME.dot into the folder of dot=, which is made if need be. */
void write_picture(location_t where, const char *name, const char *contents);

#endif
