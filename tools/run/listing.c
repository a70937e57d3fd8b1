/* Shows what a library offers. */

#include "tools/run/run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
  MOST_NEIGHBOURS_SHOWN = 27
};

static const char *role_text(const sclk_parameter_info *p) {
  static const char *const words[] = {"value", "stream", "out",        "inout",
                                      "mout",  "reduce", "accumulate", "pointer"};
  return p->operation ? formatted("%s(%s)", words[p->role], p->operation) : words[p->role];
}

static void print_neighbours(FILE *to, const sclk_parameter_info *p) {
  fputs("  reads", to);
  const ptrdiff_t *offset = p->neighbours;
  for (size_t n = 0; n < p->neighbour_count && n < MOST_NEIGHBOURS_SHOWN; n++) {
    for (int d = 0; d < p->neighbour_rank; d++)
      fprintf(to, "%s%td", d ? "," : " (", *offset++);
    fputc(')', to);
  }
  if (p->neighbour_count > MOST_NEIGHBOURS_SHOWN)
    fprintf(to, " and %zu more", p->neighbour_count - MOST_NEIGHBOURS_SHOWN);
}

static void print_clock(FILE *to, const sclk_parameter_info *p) {
  fprintf(to, "  rate %" PRIu64 "/%" PRIu64 ", clock %s", (uint64_t)p->tokens,
          (uint64_t)p->instants, p->clock);
  if (p->flags & SCLK_DATA_CLOCK)
    fputs(" of one that depends on data", to);
  if (p->flags & SCLK_ENDLESS)
    fputs(", endless", to);
}

static void print_type(FILE *to, const sclk_info *info, const sclk_parameter_info *p) {
  fputs(p->type ? p->type->name : "any", to);
  for (int d = 0; d < p->rank; d++) {
    if (p->shape[d])
      fprintf(to, "[%zu]", p->shape[d]);
    else
      fprintf(to, "[%s]", p->bounds[d] < 0 ? "" : info->parameters[p->bounds[d]].name);
  }
  bool is_composite =
      p->type && (p->type->kind == SCLK_TYPE_STRUCT || p->type->kind == SCLK_TYPE_BYTES);
  if (is_composite && strcmp(p->type->name, p->type->c_name) != 0)
    fprintf(to, "  (%s)", p->type->c_name);
}

static int widest(int width, const char *text) {
  return (int)strlen(text) > width ? (int)strlen(text) : width;
}

void describe(FILE *to, const sclk_info *info) {
  static const char *const kinds[] = {"kernel", "graph", "node"};
  fprintf(to, "%s %s%s\n", kinds[info->kind], info->name,
          info->version ? "" : "  (built by an older release, which tells less of it)");
  const sclk_parameter_info *end = info->parameters + info->parameter_count;
  int name_width = 0, role_width = 0;
  for (const sclk_parameter_info *p = info->parameters; p < end; p++) {
    name_width = widest(name_width, p->name);
    role_width = widest(role_width, role_text(p));
  }
  for (const sclk_parameter_info *p = info->parameters; p < end; p++) {
    fprintf(to, "  %-*s  %-*s  ", name_width, p->name, role_width, role_text(p));
    print_type(to, info, p);
    if (p->neighbour_rank)
      print_neighbours(to, p);
    if (p->clock)
      print_clock(to, p);
    fputc('\n', to);
  }
}

static int by_name(const void *a, const void *b) {
  return strcmp((*(const sclk_info *const *)a)->name, (*(const sclk_info *const *)b)->name);
}

void list_library(void *library, const char *path) {
  size_t count = sclk_list(library, NULL, 0);
  if (count == 0 && *sclk_last_fault())
    fail("%s: %s", path, sclk_last_fault());
  if (count == 0)
    fail("%s: has no kernel, graph or node that is neither static nor hidden", path);
  const sclk_info **infos = allocate(count, sizeof *infos);
  sclk_list(library, infos, count);
  qsort(infos, count, sizeof *infos, by_name);
  for (size_t i = 0; i < count; i++)
    describe(stdout, infos[i]);
}
