/* Finds descriptions in a library. One that was built before they existed exports only
   NAME.sclk1_kernel.SIGNATURE or NAME.sclk_node.HASH, and gets one made up from that. */

#include "runtime/byname/byname.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
  SYMBOL_OTHER,
  SYMBOL_INFO, /* of any version */
  SYMBOL_KERNEL,
  SYMBOL_NODE
} symbol_kind;

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static symbol_kind kind_of(const char *symbol) {
  const char *suffix = strchr(symbol, '.');
  if (!suffix || !starts_with(suffix, ".sclk"))
    return SYMBOL_OTHER;
  if (starts_with(suffix, ".sclk1_kernel."))
    return SYMBOL_KERNEL;
  if (starts_with(suffix, ".sclk_node."))
    return SYMBOL_NODE;
  suffix += strlen(".sclk");
  return strcmp(suffix + strspn(suffix, "0123456789"), "_info") == 0 ? SYMBOL_INFO : SYMBOL_OTHER;
}

/* ---- One name */

typedef struct {
  const char *name;
  const char *code; /* the first symbol of a kernel or a node with that name */
  bool has_info;
} search;

static bool consider(const char *symbol, void *context) {
  search *s = context;
  if (!starts_with(symbol, s->name) || symbol[strlen(s->name)] != '.')
    return true;
  if (kind_of(symbol) == SYMBOL_INFO)
    s->has_info = true;
  else if (kind_of(symbol) != SYMBOL_OTHER && !s->code)
    s->code = symbol;
  return !s->has_info;
}

static const sclk_info *find_current(void *library, const char *name) {
  size_t size = strlen(name) + sizeof ".sclk1_info";
  char *symbol = malloc(size);
  if (!symbol)
    return NULL;
  snprintf(symbol, size, "%s.sclk%d_info", name, SCLK_INFO_VERSION);
  const sclk_info *info = dlsym(library, symbol);
  free(symbol);
  return info;
}

static const sclk_info *find(sclk_trap *trap, void *library, const char *name) {
  const sclk_info *info = find_current(library, name);
  if (info)
    return info;
  search s = {.name = name};
  sclk_visit_symbols(library, consider, &s);
  const void *code = s.code ? dlsym(library, s.code) : NULL;
  if (s.has_info)
    sclk_fault_(&trap->site, SCLK_ERROR_VERSION, "'%s' needs a newer libstreamclk", name);
  else if (code)
    return sclk_describe_older(trap, code, kind_of(s.code) == SYMBOL_NODE);
  else
    sclk_fault_(&trap->site, SCLK_ERROR_NAME,
                "the library has no kernel, graph or node '%s' that is neither static nor hidden",
                name);
  return NULL;
}

const sclk_info *sclk_lookup(void *library, const char *name) {
  sclk_trap trap = new_trap();
  const sclk_info *info = find(&trap, library, name);
  if (!info)
    sclk_keep_fault(&trap);
  return info;
}

/* ---- All names */

typedef struct {
  void *library;
  const sclk_info **infos;
  size_t room;
  size_t count;
} listing;

/* Each name has several symbols, and is listed for just one of them. */
static const sclk_info *info_for(void *library, const char *symbol, const char *name) {
  const sclk_info *info = find_current(library, name);
  if (info)
    return info == dlsym(library, symbol) ? info : NULL;
  search s = {.name = name};
  sclk_visit_symbols(library, consider, &s);
  return s.code == symbol ? sclk_lookup(library, name) : NULL;
}

static bool add_to_listing(const char *symbol, void *context) {
  listing *l = context;
  char *name = kind_of(symbol) == SYMBOL_OTHER ? NULL : strndup(symbol, strcspn(symbol, "."));
  const sclk_info *info = name ? info_for(l->library, symbol, name) : NULL;
  free(name);
  if (info && l->count++ < l->room)
    l->infos[l->count - 1] = info;
  return true;
}

size_t sclk_list(void *library, const sclk_info **infos, size_t room) {
  listing l = {library, infos, room, 0};
  sclk_visit_symbols(library, add_to_listing, &l);
  return l.count;
}
