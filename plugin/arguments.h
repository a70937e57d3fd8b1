/* The -fplugin-arg-streamclk-... arguments. doc/arguments.md says what each one means. */

#ifndef STREAMCLK_PLUGIN_ARGUMENTS_H
#define STREAMCLK_PLUGIN_ARGUMENTS_H

#include "plugin/gcc.h"

extern "C" {
#include "passes/pipeline/pipeline.h"
}

/* The vector units that isa= can name, as bits of a set. */
enum isa_unit {
  ISA_UNIT_AVX2 = 1 << 0,
  ISA_UNIT_AVX512 = 1 << 1,
};

struct plugin_arguments {
  bool automatic;     /* auto, which auto-heap and auto-threads imply */
  bool auto_heap;     /* auto-heap */
  bool auto_threads;  /* auto-threads */
  bool force;         /* force */
  bool report;        /* report */
  bool trace;         /* trace */
  bool quiet;         /* quiet */
  bool disable;       /* disable */
  unsigned isa_units; /* isa=LIST: a set of isa_unit, by default all that the target has */
  bool isa_is_given;
  unsigned dump_stages;    /* dump=STAGE: see dump_requested */
  long limit;              /* limit=N, or -1 for none */
  const char *dot_folder;  /* dot=DIR, or null */
  const char *header_file; /* header=FILE, or null */
};

/* The arguments of this compilation. Fixed before any part of the plugin registers. */
extern plugin_arguments arguments;

/* Fills `arguments`. An unknown or malformed argument is an error that lists the valid ones. */
void arguments_parse(const plugin_name_args *info);

/* Returns the list of valid arguments, on one line. */
const char *arguments_help();

/* Whether dump= named STAGE, which must be one of the stages that it accepts. */
bool dump_requested(const char *stage);

/* Returns the settings that the arguments imply for MACHINE. It leaves `may_reassociate` false,
   as that varies from one function to the next. */
pipeline_settings arguments_pipeline_settings(const ir_machine *machine);

#endif
