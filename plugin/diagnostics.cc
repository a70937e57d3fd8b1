/* Errors, warnings, notes, remarks and dumps, through GCC's own channels. */

#include "plugin/gcc.h"

#include "plugin/arguments.h"
#include "plugin/diagnostics.h"

const char *diagnostic_text(const char *format, ...) {
  va_list values;
  va_start(values, format);
  char *formatted = xvasprintf(format, values);
  va_end(values);
  const char *text = ggc_strdup(formatted);
  free(formatted);
  return text;
}

static void suggest_remedy(location_t where, const char *remedy) {
  if (remedy)
    inform(where, "%s", remedy);
}

void diagnose_error(location_t where, const char *cause, const char *remedy) {
  auto_diagnostic_group group;
  error_at(where, "streamclk: %s", cause);
  suggest_remedy(where, remedy);
}

bool diagnose_warning(location_t where, const char *cause, const char *remedy) {
  auto_diagnostic_group group;
  if (!warning_at(where, 0, "streamclk: %s", cause))
    return false;
  suggest_remedy(where, remedy);
  return true;
}

void diagnose_note(location_t where, const char *text) {
  inform(where, "%s", text);
}

static void remark(dump_flags_t kind, location_t where, const char *text) {
  if (dump_enabled_p())
    dump_printf_loc(kind, dump_user_location_t::from_location_t(where), "streamclk: %s\n", text);
}

void remark_optimized(location_t where, const char *text) {
  remark(MSG_OPTIMIZED_LOCATIONS, where, text);
}

void remark_missed(location_t where, const char *text) {
  remark(MSG_MISSED_OPTIMIZATION, where, text);
}

void dump_stage(const char *stage, const char *subject, const char *text) {
  if (!dump_requested(stage))
    return;
  size_t length = strlen(text);
  bool ends_line = length > 0 && text[length - 1] == '\n';
  fprintf(stderr, ";; streamclk %s: %s\n%s%s", stage, subject, text, ends_line ? "" : "\n");
}
