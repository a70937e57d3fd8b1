/* Calls a kernel, a graph or a node on whole streams, and makes the outputs that it is asked to. */

#include "runtime/byname/byname.h"

#include <stdlib.h>
#include <string.h>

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

/* A value may be one of an output's own elements, and must then be read before that is written. */
static bool copy_values(invocation *call, sclk_argument *made) {
  int count = call->info->parameter_count;
  for (int i = 0; i < count; i++) {
    binding *b = &call->bindings[i];
    for (int j = 0; b->parameter->role == SCLK_PARAMETER_VALUE && j < count; j++) {
      if (!is_written(call->bindings[j].parameter) ||
          !sclk_arrays_overlap_(&b->array, &call->bindings[j].array))
        continue;
      call->addresses[i] = made[i].data = sclk_snapshot(&call->trap->site, &b->array);
      if (!made[i].data)
        return false;
    }
  }
  return true;
}

static void invoke(sclk_trap *trap, const sclk_info *info, sclk_argument *arguments) {
  int count = info->parameter_count;
  binding bindings[count + 1];
  void *addresses[count + 1];
  sclk_argument made[count + 1]; /* what is allocated for each parameter */
  if (!sclk_bind_arguments(trap, info, arguments, bindings, addresses))
    return;
  for (int i = 0; i < count; i++)
    made[i].data = NULL;
  invocation call = {info, trap, bindings, .addresses = addresses};
  bool is_ready = copy_values(&call, made);
  if (is_ready && info->kind == SCLK_IS_NODE)
    sclk_call_entry(&call, NULL);
  else if (is_ready && open_kernel(&call, made))
    sclk_run_kernel(&call);
  for (int i = 0; i < count; i++) {
    if (is_new(&bindings[i]))
      close_output(&bindings[i], &made[i]);
    else
      sclk_buffer_free_(made[i].data);
  }
}

int sclk_invoke(const sclk_info *info, sclk_argument *arguments) {
  sclk_trap trap = new_trap();
  if (sclk_check_info(&trap, info))
    invoke(&trap, info, arguments);
  return sclk_conclude(&trap, info, 0);
}
