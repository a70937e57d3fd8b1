/* Walks the dynamic symbols of a loaded library, which the dynamic linker offers no call for. */

#define _GNU_SOURCE

#include "runtime/byname/byname.h"

#include <dlfcn.h>
#include <link.h>

/* Some dynamic linkers leave these addresses relative to the library. */
static const void *table_of(const struct link_map *map, ElfW(Sword) tag) {
  for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
    ElfW(Addr) address = entry->d_un.d_ptr;
    if (entry->d_tag == tag)
      return (const void *)(address < map->l_addr ? address + map->l_addr : address);
  }
  return NULL;
}

/* The last symbol ends the chain that starts latest. */
static size_t count_by_gnu_hash(const uint32_t *table) {
  uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
  const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)(table + 4) + filter_words);
  const uint32_t *chains = buckets + bucket_count;
  size_t last = 0;
  for (uint32_t i = 0; i < bucket_count; i++)
    last = greatest(last, buckets[i]);
  if (last == 0)
    return 0;
  while (!(chains[last - first_hashed] & 1))
    last++;
  return last + 1;
}

static size_t count_symbols(const struct link_map *map) {
  const uint32_t *gnu_hash = table_of(map, DT_GNU_HASH);
  if (gnu_hash)
    return count_by_gnu_hash(gnu_hash);
  const Elf_Symndx *hash = table_of(map, DT_HASH);
  return hash ? hash[1] : 0;
}

void sclk_visit_symbols(void *library, symbol_visitor *visit, void *context) {
  struct link_map *map;
  if (library == RTLD_DEFAULT || library == RTLD_NEXT ||
      dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
    return;
  const ElfW(Sym) *symbols = table_of(map, DT_SYMTAB);
  const char *names = table_of(map, DT_STRTAB);
  size_t count = symbols && names ? count_symbols(map) : 0;
  for (size_t i = 0; i < count; i++)
    if (symbols[i].st_shndx != SHN_UNDEF && !visit(names + symbols[i].st_name, context))
      return;
}
