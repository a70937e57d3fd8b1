/* Calls a kernel, a graph or a node on whole streams, through libffi. */

#include "runtime/byname/byname.h"
#include "runtime/call.h"

#include <stdlib.h>
#include <string.h>

#ifdef SCLK_HAVE_FFI
#include <ffi.h>
#endif

typedef struct {
  const sclk_info *info;
  sclk_trap *trap;
  binding *bindings;
  void **addresses;
  call_domain domain; /* of a kernel */
} invocation;

/* ---- New outputs */

static bool is_new(const binding *b) {
  return b->given->rank == SCLK_NEW;
}

/* A descriptor for the parameter's elements, in RANK dimensions. */
static sclk_argument new_descriptor(const binding *b, void *data, int rank, const size_t *shape) {
  const sclk_parameter_info *p = b->parameter;
  sclk_argument made = {data, p->type->name, .rank = rank + p->rank};
  for (int d = 0; d < made.rank; d++)
    made.shape[d] = d < rank ? shape[d] : p->shape[d - rank];
  return made;
}

/* The rank of the streams as their descriptors give it, where a single element has none. */
static int given_rank(const invocation *call) {
  for (int i = 0; i < call->info->parameter_count; i++) {
    const binding *b = &call->bindings[i];
    if (!is_plain(b->parameter) && !is_reduced(b->parameter) && !is_new(b))
      return b->given->rank - b->parameter->rank;
  }
  return 0;
}

/* Puts an array in the place of the connector, where the call's shape tells its size. */
static bool allocate_output(const invocation *call, binding *b, sclk_argument *made) {
  const sclk_parameter_info *p = b->parameter;
  int rank = is_reduced(p) ? 0 : given_rank(call);
  if (rank + p->rank > SCLK_MAX_RANK)
    return sclk_refuse_argument(b, SCLK_ERROR_SHAPE, "would have more than %d dimensions",
                                SCLK_MAX_RANK);
  *made = new_descriptor(b, NULL, rank, call->domain.shape);
  size_t bytes;
  if (sclk_shape_bytes(p->type->size, made->rank, made->shape, &bytes))
    made->data = sclk_buffer_zeroed_(bytes);
  if (!made->data)
    return sclk_refuse_argument(b, SCLK_ERROR_MEMORY, "is too large for the memory, at shape %s",
                                sclk_shape_text(made->rank, made->shape).text);
  for (size_t done = 0; p->identity && done < bytes; done += p->type->size)
    memcpy((char *)made->data + done, p->identity, p->type->size);
  binding array = {b->info, p, made, .trap = b->trap};
  if (!sclk_bind_array(&array))
    return false;
  b->array = array.array;
  return true;
}

/* Hands a new output to the caller, or after a fault frees it. */
static void close_output(const binding *b, sclk_argument *made) {
  sclk_store *store = b->connector;
  if (store)
    *made = new_descriptor(b, store->data, 1, &(size_t){(size_t)store->geometry[0]});
  free(store);
  if (b->trap->code)
    sclk_buffer_free_(made->data);
  else
    *b->given = *made;
}

/* ---- Kernels */

static bool open_kernel(invocation *call, sclk_argument *made) {
  const sclk_info *info = call->info;
  for (int i = 0; i < info->parameter_count; i++) {
    binding *b = &call->bindings[i];
    if (is_new(b) && is_reduced(b->parameter) && !allocate_output(call, b, &made[i]))
      return false;
  }
  if (!sclk_find_domain(&call->trap->site, info->code_, call->addresses, &call->domain))
    return false;
  for (int i = 0; i < info->parameter_count; i++) {
    binding *b = &call->bindings[i];
    if (is_new(b) && b->parameter->role == SCLK_PARAMETER_OUT &&
        !allocate_output(call, b, &made[i]))
      return false;
  }
  return true;
}

/* ---- The call */

static void call_directly(const invocation *call) {
  if (call->info->kind == SCLK_IS_NODE)
    sclk_node_call_(&call->trap->site, call->info->code_, call->addresses, NULL);
  else
    sclk_call_(&call->trap->site, call->info->code_, call->addresses);
}

#ifdef SCLK_HAVE_FFI

/* Whether the entry's vector code can run, and on what EXTENTS. Where positions do not matter,
   outer dimensions are joined; a reduction keeps its rows, and so its grouping. */
static bool find_dense_extents(const invocation *call, ptrdiff_t *extents) {
  const sclk_kernel_info *kernel = call->info->code_;
  int rank = call->info->dense_rank_;
  if (rank == 0 || call->domain.empty || (kernel->needs_position && call->domain.rank != rank))
    return false;
  for (int i = 0; i < call->info->parameter_count; i++) {
    const binding *b = &call->bindings[i];
    if (is_plain(b->parameter))
      continue;
    if (!sclk_array_is_dense_(&b->array) || b->given->edge != SCLK_HALO ||
        (is_reduced(b->parameter) && sclk_array_count_(&b->array) != 1))
      return false;
  }
  for (int d = 0; d < rank; d++)
    extents[d] = 1;
  for (int d = 0; d < call->domain.rank; d++) {
    int place = d + rank - call->domain.rank;
    extents[place < 0 ? 0 : place] *= (ptrdiff_t)call->domain.shape[d];
  }
  return true;
}

static ffi_type *passed_type(const sclk_parameter_info *p) {
  if (!(p->flags & SCLK_BY_VALUE_) || p->role == SCLK_PARAMETER_POINTER)
    return &ffi_type_pointer;
  if (p->type->kind == SCLK_TYPE_REAL)
    return p->type->size == sizeof(float) ? &ffi_type_float : &ffi_type_double;
  bool is_signed = p->type->kind == SCLK_TYPE_SIGNED;
  switch (p->type->size) {
  case 1:
    return is_signed ? &ffi_type_sint8 : &ffi_type_uint8;
  case 2:
    return is_signed ? &ffi_type_sint16 : &ffi_type_uint16;
  case 4:
    return is_signed ? &ffi_type_sint32 : &ffi_type_uint32;
  default:
    return is_signed ? &ffi_type_sint64 : &ffi_type_uint64;
  }
}

static void call_entry(const invocation *call) {
  enum {
    LEADING = 2 /* the site and the extents */
  };
  const sclk_info *info = call->info;
  ptrdiff_t extents[SCLK_MAX_RANK];
  void *site = &call->trap->site;
  void *dense = find_dense_extents(call, extents) ? extents : NULL;
  ffi_type *types[LEADING + info->parameter_count];
  void *values[LEADING + info->parameter_count];
  types[0] = types[1] = &ffi_type_pointer;
  values[0] = &site;
  values[1] = &dense;
  for (int i = 0; i < info->parameter_count; i++) {
    const sclk_parameter_info *p = &info->parameters[i];
    types[LEADING + i] = passed_type(p);
    values[LEADING + i] = p->flags & SCLK_BY_VALUE_ ? call->addresses[i] : &call->addresses[i];
  }
  ffi_cif interface;
  if (info->entry_ && ffi_prep_cif(&interface, FFI_DEFAULT_ABI, LEADING + info->parameter_count,
                                   &ffi_type_void, types) == FFI_OK)
    ffi_call(&interface, info->entry_, NULL, values);
  else
    call_directly(call);
}

#else

/* Without libffi, calls take the plain form. */
static void call_entry(const invocation *call) {
  call_directly(call);
}

#endif

static void invoke(sclk_trap *trap, const sclk_info *info, sclk_argument *arguments) {
  int count = info->parameter_count;
  binding bindings[count + 1];
  void *addresses[count + 1];
  sclk_argument made[count + 1];
  if (!sclk_bind_arguments(trap, info, arguments, bindings, addresses))
    return;
  for (int i = 0; i < count; i++)
    made[i].data = NULL;
  invocation call = {info, trap, bindings, .addresses = addresses};
  if (info->kind == SCLK_IS_NODE || open_kernel(&call, made))
    call_entry(&call);
  for (int i = 0; i < count; i++)
    if (is_new(&bindings[i]))
      close_output(&bindings[i], &made[i]);
}

int sclk_invoke(const sclk_info *info, sclk_argument *arguments) {
  sclk_trap trap = new_trap();
  if (sclk_check_info(&trap, info))
    invoke(&trap, info, arguments);
  return sclk_conclude(&trap, info, 0);
}
