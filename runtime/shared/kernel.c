/* A collective kernel call in its plain form. It describes the job, and runtime/call.c runs each
   part of this process's rows. */

#include "runtime/shared/plain.h"

#include <stdlib.h>

typedef struct {
  const sclk_parameter *parameter;
  sclk_array *given; /* null if plain */
  size_t array;      /* an output array's place among the job's */
  target output;
} port;

typedef struct {
  job job;
  const sclk_kernel_info *kernel;
  void *const *arguments;
  sclk_team_ *team;
  call_domain domain;
  port *ports;
  sclk_sink *logs; /* for each part of the rows, two for each parameter */
} call;

static bool writes_array(const port *p) {
  return role_writes(p->parameter) && !makes_connector(p->parameter, p->given);
}

static sclk_sink *logs_of(const call *c, int part, int i) {
  return &c->logs[2 * ((ptrdiff_t)part * c->kernel->parameter_count + i)];
}

/* ---- Describing the job */

static void use_input(call *c, int node, const port *p) {
  const sclk_array *a = p->given;
  window box = {0};
  sclk_find_window(p->parameter, &box);
  sclk_row_map map = {1,
                      1,
                      box.lo[0],
                      box.hi[0] - box.lo[0] + 1,
                      .first = (ptrdiff_t)a->before[0],
                      .end = (ptrdiff_t)(a->shape[0] - a->after[0]),
                      .low = a->edge[0].mode,
                      .high = a->edge[0].mode};
  sclk_link_nodes(&c->job, NODE_DOMAIN, node, &map);
  sclk_use_array(&c->job, a, node, false);
  for (int d = 0; d < a->rank; d++)
    sclk_use_pointer(&c->job, a->edge[d].value);
}

static void use_output(call *c, port *p) {
  p->array = c->job.arrays.count;
  job_array *a = sclk_use_array(&c->job, p->given, NODE_DOMAIN, true);
  for (int i = 0; i < c->kernel->parameter_count; i++)
    a->needs_shadow |= sclk_sees_writes(c->ports[i].parameter, c->arguments[i], p->given);
}

static void describe_port(call *c, int i) {
  port *p = &c->ports[i];
  if (is_pointer(p->parameter))
    sclk_use_pointer(&c->job, *(void **)c->arguments[i]);
  else if (p->parameter->role == SCLK_ROLE_IN_)
    use_input(c, i + 1, p);
  else if (writes_array(p))
    use_output(c, p);
  else if (role_reduces(p->parameter))
    sclk_use_result(&c->job, p->parameter, p->given, may_be_ordered(p->parameter));
  for (int part = 0; part < PART_COUNT && p->given; part++) {
    logs_of(c, part, i)[0].element_size = sclk_element_size(p->given);
    logs_of(c, part, i)[1].element_size = sizeof(size_t);
  }
}

/* Returns false after a fault. */
static bool describe_call(call *c, const sclk_site *site) {
  const call_domain *domain = &c->domain;
  int count = c->kernel->parameter_count;
  span rows = {domain->lo[0], domain->empty ? domain->lo[0] : domain->hi[0]};
  sclk_open_job(&c->job, site, domain->rank, domain->shape, rows);
  sclk_name_job(&c->job, c->kernel->name);
  for (int i = 0; i < count; i++)
    describe_port(c, i);
  for (port *p = c->ports; p < c->ports + count; p++)
    if (makes_connector(p->parameter, p->given) &&
        !sclk_target_store(site, &p->output, p->given, domain->rank, domain->shape, domain->lo,
                           domain->after, (store_maker){make_store, &c->job}))
      return false;
  return true;
}

/* ---- Running */

static bool run_part(call *c, span rows) {
  int count = c->kernel->parameter_count;
  void *arguments[count];
  for (int i = 0; i < count; i++) {
    port *p = &c->ports[i];
    arguments[i] = c->arguments[i];
    if (writes_array(p)) {
      p->output.array = sclk_target_of(&c->job, &c->job.arrays.items[p->array]);
      arguments[i] = &p->output.array;
    } else if (makes_connector(p->parameter, p->given)) {
      arguments[i] = &p->output.array;
    }
  }
  call_domain part = c->domain;
  part.lo[0] = rows.lo;
  part.hi[0] = rows.hi;
  return sclk_call_part_on_threads(c->job.site, c->kernel, arguments, &part,
                                   logs_of(c, c->job.part, 0), c->team);
}

static bool collect_port(call *c, int i, bool is_sound) {
  port *p = &c->ports[i];
  if (!role_reduces(p->parameter) && !role_pushes(p->parameter))
    return is_sound;
  collection collected = {c->job.site, c->kernel,  p->parameter,
                          p->given,    &c->domain, .is_ordered = may_be_ordered(p->parameter)};
  for (int part = 0; part < PART_COUNT; part++)
    collected.logs[part] = logs_of(c, part, i);
  return sclk_collect_all(&c->job, &collected, is_sound, &p->output);
}

static bool run_call(call *c) {
  bool is_sound = true;
  for (span rows; sclk_next_rows(&c->job, &rows);)
    is_sound = is_sound && run_part(c, rows);
  sclk_deliver_rows(&c->job);
  for (int i = 0; i < c->kernel->parameter_count; i++)
    is_sound = collect_port(c, i, is_sound);
  return sclk_end_job(&c->job, !is_sound);
}

/* ---- The call */

static bool reaches_shared(const sclk_parameter *parameter, void *argument) {
  if (parameter->role == SCLK_ROLE_PLAIN_)
    return is_pointer(parameter) && sclk_region_at(*(void **)argument);
  sclk_array *a = argument;
  if (makes_connector(parameter, a) || role_pushes(parameter))
    forget_contents(a);
  for (int d = 0; d < a->rank; d++)
    if (a->edge[d].value && sclk_region_at(a->edge[d].value))
      return true;
  return is_shared(a);
}

static void bind_arguments(call *c) {
  for (int i = 0; i < c->kernel->parameter_count; i++) {
    port *p = &c->ports[i];
    p->parameter = &c->kernel->parameters[i];
    p->given = p->parameter->role == SCLK_ROLE_PLAIN_ ? NULL : c->arguments[i];
    if (role_reads(p->parameter))
      treat_as_array(p->given);
  }
}

static void deliver_outputs(call *c, bool succeeded) {
  for (int i = 0; i < c->kernel->parameter_count; i++) {
    (succeeded ? sclk_target_commit : sclk_target_release)(&c->ports[i].output);
    for (int part = 0; part < PART_COUNT; part++) {
      sclk_buffer_free_(logs_of(c, part, i)[0].data);
      sclk_buffer_free_(logs_of(c, part, i)[1].data);
    }
  }
}

void sclk_shared_call_(const sclk_site *site, const sclk_kernel_info *kernel,
                       void *const *arguments) {
  sclk_shared_call_on_threads_(site, kernel, arguments, NULL);
}

void sclk_shared_call_on_threads_(const sclk_site *site, const sclk_kernel_info *kernel,
                                  void *const *arguments, sclk_team_ *team) {
  size_t count = (size_t)kernel->parameter_count;
  bool is_collective = false;
  for (size_t i = 0; i < count && kernel->version <= SCLK_KERNEL_VERSION_; i++)
    is_collective |= reaches_shared(&kernel->parameters[i], arguments[i]);
  if (!is_collective) {
    sclk_call_on_threads_(site, kernel, arguments, team);
    return;
  }
  call c = {.kernel = kernel, .arguments = arguments, .team = team};
  c.ports = sclk_required(site, calloc(count, sizeof *c.ports));
  c.logs = sclk_required(site, calloc(2 * count * PART_COUNT, sizeof *c.logs));
  bind_arguments(&c);
  bool is_ready = sclk_find_domain(site, kernel, arguments, &c.domain) && describe_call(&c, site);
  if (!is_ready)
    sclk_withdraw(site);
  deliver_outputs(&c, is_ready && sclk_start_job(&c.job) && run_call(&c));
  sclk_close_job(&c.job);
  free(c.ports);
  free(c.logs);
}
