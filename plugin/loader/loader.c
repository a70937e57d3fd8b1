/* streamclk.so: opens the build of the plugin that suits the running GCC.

   A plugin only works in the very GCC that it was compiled for. This file uses none of GCC's
   headers or symbols, so it loads in any, and builds for several GCCs can share one name:

     LIBDIR/streamclk.so                           this loader
     LIBDIR/streamclk/gcc-VERSION-TARGET/core.so   the plugin proper, one per GCC  */

#define _GNU_SOURCE /* dladdr, RTLD_DEEPBIND */

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

/* How GCC describes itself to a plugin. The layout is as old as plugins are. */
struct gcc_description {
  const char *version;
  const char *date;
  const char *phase;
  const char *revision;
  const char *configure_arguments;
};

typedef int plugin_entry(void *arguments, const struct gcc_description *gcc);

EXPORTED int plugin_is_GPL_compatible;
EXPORTED plugin_entry plugin_init;

/* Writes the folder that really holds this file, which GCC may have reached through a link. */
static bool find_own_folder(char folder[PATH_MAX]) {
  Dl_info self;
  if (!dladdr((void *)find_own_folder, &self) || !realpath(self.dli_fname, folder))
    return false;
  *strrchr(folder, '/') = '\0';
  return true;
}

/* Writes the name under which the build for GCC is kept. configure derives the same name. */
static void name_build(char name[NAME_MAX], const struct gcc_description *gcc) {
  static const char option[] = " --target=";
  const char *target = strstr(gcc->configure_arguments, option);
  if (!target) {
    snprintf(name, NAME_MAX, "gcc-%s", gcc->version);
    return;
  }
  target += strlen(option);
  snprintf(name, NAME_MAX, "gcc-%s-%.*s", gcc->version, (int)strcspn(target, " "), target);
}

static void list_builds(const char *folder) {
  char pattern[2 * PATH_MAX];
  snprintf(pattern, sizeof pattern, "%s/streamclk/gcc-*/core.so", folder);
  glob_t builds;
  if (glob(pattern, 0, NULL, &builds) != 0) {
    fprintf(stderr, "streamclk: note: %s/streamclk holds no build at all\n", folder);
    return;
  }
  for (size_t i = 0; i < builds.gl_pathc; i++) {
    char *path = builds.gl_pathv[i];
    *strrchr(path, '/') = '\0';
    fprintf(stderr, "streamclk: note: it was built for %s\n", strrchr(path, '/') + 1);
  }
  globfree(&builds);
}

static void explain_missing_build(const char *folder, const char *wanted) {
  fprintf(stderr, "streamclk: error: %s/streamclk.so has no build for this compiler, %s\n", folder,
          wanted);
  list_builds(folder);
  fputs("streamclk: note: rebuild it with './configure CC=<this gcc> && make && make install'; "
        "builds for several GCCs live side by side\n",
        stderr);
}

/* GCC calls this first. Returns 0 on success. */
int plugin_init(void *arguments, const struct gcc_description *gcc) {
  char folder[PATH_MAX];
  if (!find_own_folder(folder)) {
    fputs("streamclk: error: cannot tell which folder streamclk.so was loaded from\n", stderr);
    return 1;
  }
  char build[NAME_MAX];
  name_build(build, gcc);
  char path[2 * PATH_MAX];
  snprintf(path, sizeof path, "%s/streamclk/%s/core.so", folder, build);
  if (access(path, F_OK) != 0) {
    explain_missing_build(folder, build);
    return 1;
  }

  /* Some builds of GCC export an isl of their own. Deep binding keeps the plugin on the one that
     it was linked with. */
  void *core = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  plugin_entry *entry = core ? (plugin_entry *)dlsym(core, "plugin_init") : NULL;
  if (!entry) {
    fprintf(stderr, "streamclk: error: %s\n", dlerror());
    return 1;
  }
  return entry(arguments, gcc);
}
