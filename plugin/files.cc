/* Writes the files that the command asks for. */

#include "plugin/gcc.h"

#include "plugin/arguments.h"
#include "plugin/diagnostics.h"
#include "plugin/files.h"

static bool holds(const char *path, const char *contents) {
  FILE *file = fopen(path, "r");
  if (!file)
    return false;
  while (*contents && getc(file) == (unsigned char)*contents)
    contents++;
  bool same = !*contents && getc(file) == EOF;
  fclose(file);
  return same;
}

void write_file(location_t where, const char *path, const char *contents) {
  struct stat status;
  if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && holds(path, contents))
    return;
  FILE *file = fopen(path, "w");
  bool written = file && fputs(contents, file) != EOF;
  if ((file && fclose(file) != 0) || !written)
    diagnose_error(where, diagnostic_text("cannot write '%s': %s", path, xstrerror(errno)),
                   nullptr);
}

void write_picture(location_t where, const char *name, const char *contents) {
  mkdir(arguments.dot_folder, 0777);
  write_file(where, diagnostic_text("%s/%s.dot", arguments.dot_folder, name), contents);
}
