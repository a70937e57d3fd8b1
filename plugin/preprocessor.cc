/* Predefines __STREAMCLK__, lets <streamclk.h> be found without -I, and has headers read as text.
 */

#include "plugin/gcc.h"

#include "plugin/preprocessor.h"

/* GCC has no event for the start of preprocessing, but it begins by entering a pretended file, to
   define its own macros. */
static void prepare_preprocessor(void *file_name, void *) {
  static bool prepared;
  if (prepared || strcmp((const char *)file_name, "<built-in>") != 0)
    return;
  prepared = true;
  if (!cpp_get_options(parse_in)->preprocessed)
    cpp_define(parse_in, "__STREAMCLK__=1");
  /* A precompiled header cannot hold what the plugin learnt about its kernels and nodes. */
  if (compiling_c())
    c_common_no_more_pch();
}

/* This file is LIBDIR/streamclk/BUILD/core.so, and LIBDIR/streamclk/include holds our headers and
   no others. Adding the prefix's own include folder could change which headers a program gets. */
static void add_header_folder() {
  Dl_info self;
  if (!dladdr((void *)add_header_folder, &self))
    return;
  char *folder = xstrdup(self.dli_fname);
  for (int level = 0; level < 2; level++)
    if (char *slash = strrchr(folder, '/'))
      *slash = '\0';
  add_path(concat(folder, "/include", nullptr), INC_SYSTEM, /*cxx_aware=*/true,
           /*user_supplied_p=*/false);
  free(folder);
}

void preprocessor_register(const char *plugin) {
  if (!compiling_c_family())
    return;
  add_header_folder();
  register_callback(plugin, PLUGIN_INCLUDE_FILE, prepare_preprocessor, nullptr);
}
