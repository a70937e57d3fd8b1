/* streamclk-run calls a library's kernels, graphs and nodes on files and pipes. */

#include "tools/run/run.h"

#include <dlfcn.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: streamclk-run LIBRARY\n"
    "       streamclk-run [OPTION]... LIBRARY NAME [PARAMETER=VALUES|FILE]...\n"
    "\n"
    "Lists the kernels, graphs and nodes of a shared library, or runs one of them.\n"
    "\n"
    "An input is a list of values, such as 2 or 1,2,3, or a .npy file, a file of raw\n"
    "items, or - for standard input. An output is a .npy file if its name says so,\n"
    "and raw otherwise; - is standard output. A reduction with no file is printed.\n"
    "To read a parameter from one place and write it to another, give it twice.\n"
    "A node runs piece by piece, so its files may be endless pipes.\n"
    "\n"
    "  -s, --shape=[PARAMETER=]SHAPE  the shape, such as 480x640, of raw files and of\n"
    "                                 outputs that the inputs do not give one\n"
    "  -e, --edge=PARAMETER=MODE      what lies past an input's edges: periodic, edge,\n"
    "                                 mirror or a value\n"
    "      --raw                      treat every file as raw, whatever its name\n"
    "      --npy                      treat every file as .npy, whatever its name\n"
    "  -l, --list                     describe NAME, and do not run it\n"
    "  -q, --quiet                    show no progress\n"
    "  -h, --help                     print this\n"
    "      --version                  print the version\n"
    "\n"
    "Examples:\n"
    "  streamclk-run libk.so saxpy a=2 x=x.npy y=y.npy r=r.npy\n"
    "  record | streamclk-run libk.so decimate h=taps.npy x=- y=- | play\n";

typedef struct {
  int letter;
  const char *text;
} parameter_option;

typedef struct {
  file_format format;
  bool lists;
  bool is_quiet;
  parameter_option *deferred; /* until the parameters are known */
  int deferred_count;
} options;

static _Noreturn void finish(void) {
  flush_stdout();
  exit(EXIT_SUCCESS);
}

static _Noreturn void suggest_help(void) {
  fputs("Try 'streamclk-run --help'.\n", stderr);
  exit(EXIT_USAGE);
}

static options read_options(int argc, char **argv) {
  static const struct option known[] = {{"shape", required_argument, NULL, 's'},
                                        {"edge", required_argument, NULL, 'e'},
                                        {"raw", no_argument, NULL, 'R'},
                                        {"npy", no_argument, NULL, 'N'},
                                        {"list", no_argument, NULL, 'l'},
                                        {"quiet", no_argument, NULL, 'q'},
                                        {"help", no_argument, NULL, 'h'},
                                        {"version", no_argument, NULL, 'V'},
                                        {NULL, 0, NULL, 0}};
  options o = {.deferred = allocate((size_t)argc, sizeof *o.deferred)};
  argv[0] = "streamclk-run";
  for (int letter; (letter = getopt_long(argc, argv, "s:e:lqh", known, NULL)) != -1;) {
    switch (letter) {
    case 's':
    case 'e':
      o.deferred[o.deferred_count++] = (parameter_option){letter, optarg};
      break;
    case 'R':
    case 'N':
      o.format = letter == 'R' ? FORMAT_RAW : FORMAT_NPY;
      break;
    case 'l':
      o.lists = true;
      break;
    case 'q':
      o.is_quiet = true;
      break;
    case 'h':
      fputs(help, stdout);
      finish();
    case 'V':
      puts("streamclk-run " STREAMCLK_VERSION);
      finish();
    default:
      suggest_help();
    }
  }
  return o;
}

/* dlopen would not look in the current folder. */
static void *open_library(const char *path) {
  bool is_here = !strchr(path, '/') && access(path, F_OK) == 0;
  blame_crashes_on(formatted("%s: crashed as it was loaded; it may be truncated", path));
  void *library = dlopen(is_here ? formatted("./%s", path) : path, RTLD_NOW);
  blame_crashes_on(NULL);
  if (!library)
    fail("cannot load %s as a shared library: %s", path, dlerror());
  return library;
}

static command read_command(const sclk_info *info, const options *o, char **words) {
  command c = {
      info, allocate((size_t)info->parameter_count, sizeof *c.requests), {.rank = NO_SHAPE}};
  for (int i = 0; i < info->parameter_count; i++)
    c.requests[i] =
        (request){info, &info->parameters[i], .own_shape.rank = NO_SHAPE, .format = o->format};
  for (; *words; words++)
    command_add_argument(&c, *words);
  for (int i = 0; i < o->deferred_count; i++)
    (o->deferred[i].letter == 's' ? command_add_shape : command_add_edge)(&c, o->deferred[i].text);
  command_finish(&c);
  return c;
}

int main(int argc, char **argv) {
  options o = read_options(argc, argv);
  if (optind == argc) {
    fputs("streamclk-run: name a shared library\n", stderr);
    suggest_help();
  }
  signals_install();
  const char *path = argv[optind], *name = argv[optind + 1];
  void *library = open_library(path);
  if (!name) {
    list_library(library, path);
    finish();
  }
  const sclk_info *info = sclk_lookup(library, name);
  if (!info)
    fail("%s: %s\n'streamclk-run %s' lists what it has.", path, sclk_last_fault(), path);
  if (o.lists) {
    describe(stdout, info);
    finish();
  }
  command c = read_command(info, &o, argv + optind + 2);
  if (!o.is_quiet)
    progress_start(name);
  blame_crashes_on(
      formatted("'%s' (%s:%d) crashed on these inputs; it may divide by zero, or index "
                "outside an array",
                name, info->file, info->line));
  (info->kind == SCLK_IS_NODE ? run_node : run_kernel)(&c);
  progress_stop();
  finish();
}
