/* Runs a kernel on whole streams, a batch of elements at a time. Streams whose rows are dense are
   used where they lie, and the others are copied to and from a small buffer. */

#include "runtime/call.h"

#include <stdalign.h>
#include <string.h>

enum {
  MAX_BATCH = 1024,
  STAGING_BYTES = 16384, /* what a batch aims to use */
  STACK_BYTES = STAGING_BYTES + 4096
};

/* Folds a position's indices into the key of sclk_random. The golden ratio keeps keys apart. */
static const uint64_t key_multiplier = UINT64_C(0x9E3779B97F4A7C15);

/* A parameter with its argument. */
typedef struct {
  const sclk_parameter *parameter;
  sclk_array *given; /* null if plain */
  sclk_array *array; /* the stream that batches read or write, if there is one */
  size_t slot_size;  /* the bytes of buffer that an element needs */
  size_t flag_count; /* and the flags */
  char *buffer;
  unsigned char *flags;
  target output;
  union {
    reducer reduction;
    sclk_sink sink;
  };
} port;

typedef struct {
  const sclk_site *site;
  const sclk_kernel_info *kernel;
  void *const *arguments;
  call_domain domain;
  bool is_part;
  int port_count;
  port *ports;
  void **slots;
  size_t batch;
  void *heap;
} call;

/* ---- Outputs that the call also reads */

/* Whether the input reads each element only from where the output writes that same element. */
static bool in_place(const sclk_parameter *input, const sclk_array *a, const sclk_array *output) {
  int dimensions = a->rank + a->item_rank;
  return !input->neighbour_rank && a->data == output->data && a->item_size == output->item_size &&
         sclk_same_shape(dimensions, a->shape, output->rank + output->item_rank, output->shape) &&
         memcmp(a->stride, output->stride, (size_t)dimensions * sizeof *a->stride) == 0;
}

bool sclk_sees_writes(const sclk_parameter *parameter, const void *argument,
                      const sclk_array *output) {
  if (is_pointer(parameter))
    return sclk_points_into(*(void *const *)argument, output);
  if (parameter->role != SCLK_ROLE_IN_)
    return false;
  const sclk_array *a = argument;
  for (int d = 0; d < a->rank; d++)
    if (a->edge[d].value && sclk_points_into(a->edge[d].value, output))
      return true;
  return sclk_arrays_overlap_(a, output) && !in_place(parameter, a, output);
}

static bool open_output(call *c, port *p) {
  const call_domain *domain = &c->domain;
  p->array = &p->output.array;
  if (makes_connector(p->parameter, p->given))
    return sclk_target_connector(c->site, &p->output, p->given, domain->rank, domain->shape,
                                 domain->lo, domain->after);
  bool shadowed = false;
  for (int i = 0; i < c->port_count && !c->is_part; i++)
    shadowed |= sclk_sees_writes(c->ports[i].parameter, c->arguments[i], p->given);
  return sclk_target_array(c->site, &p->output, p->given, shadowed);
}

/* ---- Buffers */

static bool row_is_dense(const sclk_array *a) {
  sclk_array row = *a;
  for (int d = 0; d + 1 < a->rank; d++)
    row.shape[d] = 1;
  return sclk_array_is_dense_(&row);
}

static bool needs_buffer(const call *c, const port *p) {
  if (p->parameter->neighbour_rank || !row_is_dense(p->array))
    return true;
  for (int i = 0; i < c->port_count && p->parameter->role == SCLK_ROLE_IN_; i++)
    if (role_writes(c->ports[i].parameter) && c->ports[i].array->data == p->array->data)
      return true;
  return false;
}

static void size_slot(const call *c, port *p) {
  size_t elements = 0;
  if (p->array && needs_buffer(c, p)) {
    window box;
    sclk_find_window(p->parameter, &box);
    elements = box.count;
  } else if (role_pushes(p->parameter)) {
    elements = p->flag_count = p->parameter->pushes;
  } else if (role_reduces(p->parameter)) {
    elements = 1;
    p->flag_count = !p->parameter->identity;
  }
  p->slot_size = elements ? elements * sclk_element_size(p->given) : 0;
}

static size_t aligned(size_t bytes) {
  return (bytes + BUFFER_ALIGNMENT - 1) / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT;
}

static size_t port_bytes(const call *c, const port *p) {
  return aligned(c->batch * p->slot_size) + aligned(c->batch * p->flag_count) +
         (role_reduces(p->parameter) ? aligned(sclk_reducer_bytes(p->given)) : 0);
}

static void give_memory(call *c, int i, char *memory) {
  port *p = &c->ports[i];
  p->buffer = memory;
  memory += aligned(c->batch * p->slot_size);
  p->flags = (unsigned char *)memory;
  memory += aligned(c->batch * p->flag_count);
  if (role_reduces(p->parameter))
    sclk_reducer_start(&p->reduction, p->parameter, p->given, &c->domain, memory);
  c->slots[i] = p->given ? p->buffer : c->arguments[i];
  c->slots[c->port_count + i] = p->flags;
  if (role_pushes(p->parameter) && !p->flag_count)
    c->slots[i] = &p->sink;
}

static bool find_memory(call *c, char *stack) {
  size_t element_bytes = 0;
  for (int i = 0; i < c->port_count; i++) {
    size_slot(c, &c->ports[i]);
    element_bytes += c->ports[i].slot_size + c->ports[i].flag_count;
  }
  c->batch =
      element_bytes ? least(greatest(STAGING_BYTES / element_bytes, 1), MAX_BATCH) : SIZE_MAX;
  size_t bytes = 0;
  for (int i = 0; i < c->port_count; i++)
    bytes += port_bytes(c, &c->ports[i]);
  char *memory = stack;
  if (bytes > STACK_BYTES)
    memory = c->heap = sclk_buffer_alloc_(bytes);
  if (!memory) {
    sclk_fault_(c->site, SCLK_ERROR_MEMORY, "out of memory for %zu bytes in the call of '%s'",
                bytes, c->kernel->name);
    return false;
  }
  for (int i = 0; i < c->port_count; i++) {
    give_memory(c, i, memory);
    memory += port_bytes(c, &c->ports[i]);
  }
  return true;
}

/* ---- Running */

static void before_batch(call *c, int i, const size_t *index, size_t count) {
  const port *p = &c->ports[i];
  const sclk_array *a = p->array;
  if (!a)
    return;
  if (!p->slot_size)
    c->slots[i] = sclk_element_at(a, index);
  else if (p->parameter->neighbour_rank)
    sclk_gather_windows(p->parameter, a, index, count, p->buffer);
  else
    sclk_read_elements(a, sclk_element_at(a, index), a->stride[a->rank - 1], count, p->buffer,
                       p->slot_size);
}

static void after_batch(port *p, const size_t *index, size_t count) {
  const sclk_array *a = p->array;
  if (role_writes(p->parameter) && p->slot_size)
    sclk_write_elements(a, sclk_element_at(a, index), a->stride[a->rank - 1], count, p->buffer,
                        p->slot_size);
  else if (role_reduces(p->parameter))
    sclk_reducer_add(&p->reduction, index, count, p->buffer, p->flags);
  else if (p->flag_count)
    sclk_append_flagged(&p->sink, count * p->flag_count, p->buffer, p->flags);
}

static void run_batch(call *c, const size_t *index, size_t count) {
  uint64_t position[1 + SCLK_MAX_RANK] = {0};
  for (int d = 0; d < c->domain.rank; d++) {
    position[0] = position[0] * key_multiplier + index[d];
    position[1 + d] = index[d];
  }
  for (int i = 0; i < c->port_count; i++)
    before_batch(c, i, index, count);
  c->kernel->batch(count, c->slots, position, c->domain.rank);
  for (int i = 0; i < c->port_count; i++)
    after_batch(&c->ports[i], index, count);
}

static void run_rows(call *c) {
  const call_domain *domain = &c->domain;
  int last = domain->rank - 1;
  size_t index[SCLK_MAX_RANK];
  memcpy(index, domain->lo, sizeof index);
  do {
    for (index[last] = domain->lo[last]; index[last] < domain->hi[last];) {
      size_t count = least(c->batch, domain->hi[last] - index[last]);
      run_batch(c, index, count);
      index[last] += count;
    }
  } while (sclk_next_index(last, index, domain->lo, domain->hi));
}

/* Whether every element of the domain may be run as part of one long row. */
static bool is_one_row(const call *c) {
  bool one_row = !c->kernel->needs_position;
  for (int d = 0; d < c->domain.rank; d++)
    one_row &= c->domain.lo[d] == 0 && c->domain.hi[d] == c->domain.shape[d];
  for (int i = 0; i < c->port_count; i++) {
    const port *p = &c->ports[i];
    one_row &= !role_reduces(p->parameter) && !p->parameter->neighbour_rank;
    one_row &= !p->array || sclk_array_is_dense_(p->array);
  }
  return one_row;
}

/* A dense array can be indexed past the end of its first row. */
static void join_rows(call *c) {
  int last = c->domain.rank - 1;
  for (int d = 0; d < last; d++) {
    c->domain.hi[last] *= c->domain.hi[d];
    c->domain.hi[d] = 1;
  }
  for (int i = 0; i < c->port_count; i++)
    if (c->ports[i].array)
      sclk_make_dense(c->ports[i].array);
}

/* Returns false after a fault. */
static bool run_on_team(call *c, sclk_team_ *team) {
  team_port ports[c->port_count];
  for (int i = 0; i < c->port_count; i++) {
    port *p = &c->ports[i];
    ports[i] = (team_port){p->array, role_reduces(p->parameter) ? &p->reduction : NULL,
                           role_pushes(p->parameter) ? &p->sink : NULL};
  }
  team_call shared = {c->site, c->kernel, c->arguments, ports, .domain = &c->domain};
  size_t trial = sclk_team_trial(&shared);
  size_t *lo = &c->domain.lo[shared.dimension], *hi = &c->domain.hi[shared.dimension], end = *hi;
  team_outcome outcome = TEAM_DECLINED;
  if (trial > 0) {
    *hi = *lo + trial;
    run_rows(c);
    *lo = *hi;
    *hi = end;
    outcome = sclk_team_finish(&shared, team);
  }
  if (outcome == TEAM_DECLINED)
    run_rows(c);
  return outcome != TEAM_FAULTED;
}

/* ---- The call */

static bool open_ports(call *c) {
  for (int i = 0; i < c->port_count; i++) {
    port *p = &c->ports[i];
    p->parameter = &c->kernel->parameters[i];
    p->given = p->parameter->role == SCLK_ROLE_PLAIN_ ? NULL : c->arguments[i];
    p->array = role_reads(p->parameter) ? p->given : NULL;
    if (role_pushes(p->parameter))
      p->sink.element_size = sclk_element_size(p->given);
  }
  for (int i = 0; i < c->port_count; i++)
    if (role_writes(c->ports[i].parameter) && !open_output(c, &c->ports[i]))
      return false;
  return true;
}

static bool check_results(const call *c) {
  for (int i = 0; i < c->port_count; i++) {
    const port *p = &c->ports[i];
    if (role_pushes(p->parameter) && !sclk_sink_check(c->site, c->kernel, p->parameter, &p->sink))
      return false;
    if (role_reduces(p->parameter) && !sclk_reducer_check(c->site, c->kernel, &p->reduction))
      return false;
  }
  return true;
}

static void close_port(const call *c, port *p, bool succeeded) {
  if (role_writes(p->parameter) && succeeded)
    sclk_target_commit(&p->output);
  else if (role_writes(p->parameter))
    sclk_target_release(&p->output);
  else if (role_reduces(p->parameter) && succeeded)
    sclk_reducer_finish(&p->reduction);
  else if (role_pushes(p->parameter) && succeeded)
    sclk_connector_adopt_(c->site, p->given, p->sink.data, p->sink.count);
  else if (role_pushes(p->parameter))
    sclk_buffer_free_(p->sink.data);
}

void sclk_call_(const sclk_site *site, const sclk_kernel_info *kernel, void *const *arguments) {
  sclk_call_on_threads_(site, kernel, arguments, NULL);
}

void sclk_call_on_threads_(const sclk_site *site, const sclk_kernel_info *kernel,
                           void *const *arguments, sclk_team_ *team) {
  if (kernel->version > SCLK_KERNEL_VERSION_) {
    sclk_fault_(site, SCLK_ERROR_VERSION, "'%s' needs a newer libstreamclk", kernel->name);
    return;
  }
  int count = kernel->parameter_count;
  port ports[count];
  void *slots[2 * count];
  alignas(BUFFER_ALIGNMENT) char stack[STACK_BYTES];
  call c = {site, kernel, arguments, .port_count = count, .ports = ports, .slots = slots};
  if (!sclk_find_domain(site, kernel, arguments, &c.domain))
    return;
  memset(ports, 0, sizeof ports);
  bool ready = open_ports(&c) && find_memory(&c, stack);
  if (ready && !c.domain.empty) {
    if (is_one_row(&c))
      join_rows(&c);
    /* A worker could not report that it lacks memory for its buffers. */
    if (team && !c.heap)
      ready = run_on_team(&c, team);
    else
      run_rows(&c);
  }
  bool succeeded = ready && check_results(&c);
  for (int i = 0; i < count; i++)
    close_port(&c, &ports[i], succeeded);
  sclk_buffer_free_(c.heap);
}

bool sclk_call_part(const sclk_site *site, const sclk_kernel_info *kernel, void *const *arguments,
                    const call_domain *part, sclk_sink *logs) {
  return sclk_call_part_on_threads(site, kernel, arguments, part, logs, NULL);
}

bool sclk_call_part_on_threads(const sclk_site *site, const sclk_kernel_info *kernel,
                               void *const *arguments, const call_domain *part, sclk_sink *logs,
                               sclk_team_ *team) {
  int count = kernel->parameter_count;
  port ports[count];
  void *slots[2 * count];
  alignas(BUFFER_ALIGNMENT) char stack[STACK_BYTES];
  call c = {site,           kernel,        arguments, *part, true, .port_count = count,
            .ports = ports, .slots = slots};
  memset(ports, 0, sizeof ports);
  if (!open_ports(&c) || !find_memory(&c, stack))
    return false;
  for (ptrdiff_t i = 0; i < count; i++) {
    if (role_reduces(ports[i].parameter))
      ports[i].reduction.log = &logs[2 * i];
    else if (role_pushes(ports[i].parameter))
      ports[i].sink = logs[2 * i];
  }
  if (is_one_row(&c))
    join_rows(&c);
  bool is_sound = true;
  if (team && !c.heap)
    is_sound = run_on_team(&c, team);
  else
    run_rows(&c);
  for (ptrdiff_t i = 0; i < count; i++)
    if (role_pushes(ports[i].parameter))
      logs[2 * i] = ports[i].sink;
  sclk_buffer_free_(c.heap);
  return is_sound;
}
