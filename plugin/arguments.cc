/* Reads and checks the -fplugin-arg-streamclk-... arguments. */

#include "plugin/gcc.h"

#include "plugin/arguments.h"
#include "plugin/diagnostics.h"

plugin_arguments arguments;

/* Lists of names end with a null. A name's position is its bit in a set. */
static const char *const stage_names[] = {"equations",     "clocks", "batches", "streams",
                                          PIPELINE_STAGES, "time",   nullptr};
#ifdef TARGET_AVX512F
static const char *const isa_names[] = {"avx2", "avx512", nullptr};
#else
static const char *const isa_names[] = {nullptr};
#endif

/* ---- Values that are lists of names */

static unsigned all_of(const char *const *names) {
  unsigned set = 0;
  for (int i = 0; names[i]; i++)
    set |= 1U << i;
  return set;
}

/* Returns the set that holds the name spelt by LENGTH characters of WORD; empty if there is none.
 */
static unsigned set_of(const char *const *names, const char *word, size_t length) {
  for (int i = 0; names[i]; i++)
    if (strlen(names[i]) == length && strncmp(names[i], word, length) == 0)
      return 1U << i;
  return 0;
}

/* Adds each name of the comma-separated LIST to SET. Returns false on a word not in NAMES. */
static bool add_names(unsigned *set, const char *const *names, const char *list) {
  for (;;) {
    size_t length = strcspn(list, ",");
    unsigned named = set_of(names, list, length);
    if (!named)
      return false;
    *set |= named;
    if (list[length] == '\0')
      return true;
    list += length + 1;
  }
}

static const char *describe_list(const char *single_word, const char *const *names) {
  const char *text = diagnostic_text("'%s'", single_word);
  for (int i = 0; names[i]; i++)
    text = diagnostic_text("%s%s %s", text, i == 0 ? ", or a comma-separated list of:" : ",",
                           names[i]);
  return text;
}

/* ---- One reader for each argument that has a value. It returns null if VALUE is good, and
   otherwise says what a good one is. */

static const char *read_isa(const char *value) {
  arguments.isa_units = 0;
  arguments.isa_is_given = true;
  if (strcmp(value, "none") == 0 || add_names(&arguments.isa_units, isa_names, value))
    return nullptr;
  return describe_list("none", isa_names);
}

static const char *read_dump(const char *value) {
  if (strcmp(value, "all") == 0)
    arguments.dump_stages = all_of(stage_names);
  else if (!add_names(&arguments.dump_stages, stage_names, value))
    return describe_list("all", stage_names);
  return nullptr;
}

static const char *read_limit(const char *value) {
  char *end;
  errno = 0;
  arguments.limit = strtol(value, &end, 10);
  return ISDIGIT(*value) && *end == '\0' && errno == 0 ? nullptr : "a whole number, 0 or more";
}

static const char *read_dot(const char *value) {
  arguments.dot_folder = value;
  return *value ? nullptr : "the name of a folder";
}

static const char *read_header(const char *value) {
  arguments.header_file = value;
  return *value ? nullptr : "the name of a file";
}

/* ---- The arguments */

/* An argument either sets a flag or has a value to read. */
struct argument {
  const char *key;
  bool *flag;
  const char *value_name;
  const char *(*read_value)(const char *value);
};

static const argument known_arguments[] = {
    {"auto", &arguments.automatic, nullptr, nullptr},
    {"auto-heap", &arguments.auto_heap, nullptr, nullptr},
    {"auto-threads", &arguments.auto_threads, nullptr, nullptr},
    {"force", &arguments.force, nullptr, nullptr},
    {"isa", nullptr, "LIST", read_isa},
    {"report", &arguments.report, nullptr, nullptr},
    {"dot", nullptr, "DIR", read_dot},
    {"header", nullptr, "FILE", read_header},
    {"trace", &arguments.trace, nullptr, nullptr},
    {"quiet", &arguments.quiet, nullptr, nullptr},
    {"dump", nullptr, "STAGE", read_dump},
    {"limit", nullptr, "N", read_limit},
    {"disable", &arguments.disable, nullptr, nullptr},
};

const char *arguments_help() {
  static char *help;
  if (help)
    return help;
  help = xstrdup("the arguments, each after -fplugin-arg-streamclk-, are");
  const char *separator = ": ";
  for (const argument &known : known_arguments) {
    help = reconcat(help, help, separator, known.key, known.flag ? nullptr : "=", known.value_name,
                    nullptr);
    separator = ", ";
  }
  return help;
}

static void set_flag(const argument *known, const char *value) {
  if (value)
    diagnose_error(UNKNOWN_LOCATION, diagnostic_text("argument '%s' takes no value", known->key),
                   diagnostic_text("remove '=%s'", value));
  *known->flag = true;
}

static void set_value(const argument *known, const char *value) {
  const char *expected = known->read_value(value ? value : "");
  if (!expected)
    return;
  const char *cause = value && *value
                          ? diagnostic_text("bad value '%s' for argument '%s'", value, known->key)
                          : diagnostic_text("argument '%s' needs a value", known->key);
  diagnose_error(UNKNOWN_LOCATION, cause,
                 diagnostic_text("write %s=%s, where %s is %s", known->key, known->value_name,
                                 known->value_name, expected));
}

static void parse_argument(const plugin_argument *given) {
  for (const argument &known : known_arguments) {
    if (strcmp(known.key, given->key) != 0)
      continue;
    if (known.flag)
      set_flag(&known, given->value);
    else
      set_value(&known, given->value);
    return;
  }
  diagnose_error(UNKNOWN_LOCATION, diagnostic_text("unknown argument '%s'", given->key),
                 arguments_help());
}

void arguments_parse(const plugin_name_args *info) {
  arguments.isa_units = all_of(isa_names);
  arguments.limit = -1;
  for (int i = 0; i < info->argc; i++)
    parse_argument(&info->argv[i]);
  if (arguments.auto_heap || arguments.auto_threads)
    arguments.automatic = true;
}

bool dump_requested(const char *stage) {
  unsigned named = set_of(stage_names, stage, strlen(stage));
  gcc_assert(named);
  return arguments.dump_stages & named;
}

pipeline_settings arguments_pipeline_settings(const ir_machine *machine) {
  pipeline_settings settings = {};
  settings.machine = *machine;
  settings.force = settings.machine.always_threads = arguments.force;
  if (arguments.dump_stages) {
    settings.dump = dump_stage; /* It picks out the stages that were asked for. */
    settings.dump_stage = "all";
  }
  return settings;
}
