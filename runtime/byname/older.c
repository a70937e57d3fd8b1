/* Descriptions for libraries that export none. Their kernels tell all but the layout of a struct
   and what a pointer points to; their nodes tell only roles and sizes. */

#include "runtime/byname/byname.h"
#include "runtime/node/run.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* What a parameter's description points to. */
typedef struct {
  sclk_type type;
  char type_name[32];
  char name[16];
  size_t shape[SCLK_MAX_RANK];
} parameter_store;

/* Nothing says when a library is closed, so these are kept, and shared by repeated lookups. */
typedef struct made_info {
  struct made_info *next;
  sclk_info info;
  parameter_store *stores;
  sclk_parameter_info parameters[];
} made_info;

static made_info *_Atomic all_made;

static void set_type(made_info *made, int i, char letter, size_t size) {
  static const struct {
    char letter;
    int kind;
    const char *stem;
  } numbers[] = {{'i', SCLK_TYPE_SIGNED, "int"},
                 {'u', SCLK_TYPE_UNSIGNED, "uint"},
                 {'f', SCLK_TYPE_REAL, "float"},
                 {'c', SCLK_TYPE_COMPLEX, "complex"}};
  parameter_store *store = &made->stores[i];
  char *name = store->type_name;
  store->type = (sclk_type){name, name, SCLK_TYPE_BYTES, size, .alignment = 1};
  snprintf(name, sizeof store->type_name, "bytes%zu", size);
  for (size_t n = 0; n < sizeof numbers / sizeof *numbers; n++) {
    if (numbers[n].letter == letter && (size <= sizeof(int64_t) || strchr("fc", letter))) {
      store->type.kind = numbers[n].kind;
      size_t part = letter == 'c' ? size / 2 : size;
      store->type.alignment = least(part, sizeof(void *));
      snprintf(name, sizeof store->type_name, "%s%zu", numbers[n].stem, 8 * size);
    }
  }
  if (letter == 'b' || letter == 'p') {
    store->type.kind = letter == 'b' ? SCLK_TYPE_BOOL : SCLK_TYPE_POINTER;
    strcpy(name, letter == 'b' ? "bool" : "pointer");
  }
  made->parameters[i].type = &store->type;
}

static void describe_kernel(made_info *made, const sclk_kernel_info *kernel) {
  made->info.name = kernel->name;
  for (int i = 0; i < kernel->parameter_count; i++) {
    const sclk_parameter *old = &kernel->parameters[i];
    size_t *shape = made->stores[i].shape;
    made->parameters[i] = (sclk_parameter_info){.name = old->name,
                                                .role = old->role,
                                                .rank = old->item_rank,
                                                .shape = shape,
                                                .neighbour_rank = old->neighbour_rank,
                                                .neighbour_count = old->neighbour_count,
                                                .neighbours = old->neighbours,
                                                .identity = old->empty};
    for (int d = 0; d < old->item_rank; d++)
      shape[d] = (size_t)old->item_shape[d];
    if (old->role == SCLK_ROLE_PLAIN_ && old->kind == 'p')
      made->parameters[i].role = SCLK_PARAMETER_POINTER;
    else
      set_type(made, i, old->kind, old->item_size);
  }
}

static void describe_node(made_info *made, const sclk_node_info *node) {
  static const int roles[] = {[PARAMETER_VALUE] = SCLK_PARAMETER_VALUE,
                              [PARAMETER_POINTER] = SCLK_PARAMETER_POINTER,
                              [PARAMETER_INPUT] = SCLK_PARAMETER_STREAM,
                              [PARAMETER_OUTPUT] = SCLK_PARAMETER_OUT};
  node_run plan = open_plan(node);
  made->info.kind = SCLK_IS_NODE;
  made->info.name = node->name;
  made->info.state_size = (size_t)plan.header->state_bytes;
  for (int i = 0; i < made->info.parameter_count; i++) {
    snprintf(made->stores[i].name, sizeof made->stores[i].name, "arg%d", i + 1);
    made->parameters[i].name = made->stores[i].name;
    made->parameters[i].role = roles[plan.parameters[i].role];
    if (plan.parameters[i].role != PARAMETER_POINTER)
      set_type(made, i, 'v', (size_t)plan.parameters[i].bytes);
  }
}

static bool same_parameter(const sclk_parameter_info *a, const sclk_parameter_info *b,
                           bool is_node) {
  return (is_node || a->name == b->name) && a->role == b->role &&
         sclk_same_shape(a->rank, a->shape, b->rank, b->shape) &&
         a->neighbour_rank == b->neighbour_rank && a->neighbour_count == b->neighbour_count &&
         a->neighbours == b->neighbours && a->identity == b->identity &&
         (!a->type || strcmp(a->type->name, b->type->name) == 0);
}

/* Another library may have come to lie where a closed one did, so the address is not enough. */
static bool same_info(const sclk_info *a, const sclk_info *b) {
  bool same = a->code_ == b->code_ && a->kind == b->kind && a->name == b->name &&
              a->state_size == b->state_size && a->parameter_count == b->parameter_count;
  for (int i = 0; same && i < a->parameter_count; i++)
    same = same_parameter(&a->parameters[i], &b->parameters[i], a->kind == SCLK_IS_NODE);
  return same;
}

static const sclk_info *keep(made_info *made) {
  made->next = all_made;
  for (const made_info *known = made->next; known; known = known->next) {
    if (same_info(&known->info, &made->info)) {
      free(made);
      return &known->info;
    }
  }
  while (!atomic_compare_exchange_weak(&all_made, &made->next, made))
    continue;
  return &made->info;
}

const sclk_info *sclk_describe_older(sclk_trap *trap, const void *code, bool is_node) {
  if (is_node && !sclk_node_supported(&trap->site, code))
    return NULL;
  size_t count = is_node ? (size_t)open_plan(code).header->parameter_count
                         : (size_t)((const sclk_kernel_info *)code)->parameter_count;
  made_info *made =
      calloc(1, sizeof *made + count * (sizeof *made->parameters + sizeof *made->stores));
  if (!made) {
    sclk_fault_(&trap->site, SCLK_ERROR_MEMORY, "out of memory for a description");
    return NULL;
  }
  made->stores = (parameter_store *)(made->parameters + count);
  made->info = (sclk_info){
      .file = "", .parameter_count = (int)count, .parameters = made->parameters, .code_ = code};
  if (is_node)
    describe_node(made, code);
  else
    describe_kernel(made, code);
  return keep(made);
}
