/* Checks that the streams of a kernel call fit together, and finds the elements that it runs on. */

#include "runtime/call.h"

#include <string.h>

void sclk_find_window(const sclk_parameter *parameter, window *box) {
  int rank = parameter->neighbour_rank;
  box->count = 1;
  for (int d = 0; d < rank; d++) {
    box->lo[d] = box->hi[d] = 0;
    for (size_t n = 0; n < parameter->neighbour_count; n++) {
      ptrdiff_t offset = parameter->neighbours[n * (size_t)rank + (size_t)d];
      box->lo[d] = offset < box->lo[d] ? offset : box->lo[d];
      box->hi[d] = offset > box->hi[d] ? offset : box->hi[d];
    }
    box->count *= (size_t)(box->hi[d] - box->lo[d] + 1);
  }
}

/* Whether the argument has a shape of its own, which must be the call's. */
static bool gives_shape(const sclk_parameter *parameter, const sclk_array *a) {
  return role_reads(parameter) || (role_writes(parameter) && !makes_connector(parameter, a));
}

static bool find_shape(const sclk_site *site, const sclk_kernel_info *kernel,
                       void *const *arguments, call_domain *domain) {
  const char *giver = NULL;
  for (int i = 0; i < kernel->parameter_count; i++) {
    const sclk_parameter *parameter = &kernel->parameters[i];
    const sclk_array *a = arguments[i];
    if (!gives_shape(parameter, a))
      continue;
    if (!giver) {
      giver = parameter->name;
      domain->rank = a->rank;
      memcpy(domain->shape, a->shape, sizeof a->shape);
    } else if (!sclk_same_shape(domain->rank, domain->shape, a->rank, a->shape)) {
      sclk_fault_(site, SCLK_ERROR_SHAPE,
                  "shapes differ in the call of '%s': '%s' is %s, '%s' is %s", kernel->name, giver,
                  sclk_shape_text(domain->rank, domain->shape).text, parameter->name,
                  sclk_shape_text(a->rank, a->shape).text);
      return false;
    }
  }
  if (!giver)
    sclk_fault_(site, SCLK_ERROR_SHAPE, "no argument of '%s' has a shape", kernel->name);
  return giver;
}

static bool check_rank(const sclk_site *site, const sclk_kernel_info *kernel,
                       const call_domain *domain) {
  if (domain->rank < kernel->least_rank) {
    sclk_fault_(site, SCLK_ERROR_SHAPE, "'%s' uses sclk_index(%d), but its streams have shape %s",
                kernel->name, kernel->least_rank - 1,
                sclk_shape_text(domain->rank, domain->shape).text);
    return false;
  }
  for (int i = 0; i < kernel->parameter_count; i++) {
    const sclk_parameter *parameter = &kernel->parameters[i];
    if (parameter->neighbour_rank && parameter->neighbour_rank != domain->rank) {
      sclk_fault_(site, SCLK_ERROR_SHAPE, "'%s' reads '%s' with %d offsets, but it has shape %s",
                  kernel->name, parameter->name, parameter->neighbour_rank,
                  sclk_shape_text(domain->rank, domain->shape).text);
      return false;
    }
  }
  return true;
}

static void widen_margin(const sclk_parameter *parameter, const sclk_array *a,
                         call_domain *domain) {
  window box;
  sclk_find_window(parameter, &box);
  for (int d = 0; d < domain->rank; d++) {
    bool reaches = parameter->neighbour_rank && a->edge[d].mode == SCLK_HALO;
    domain->lo[d] = greatest(domain->lo[d], a->before[d] + (reaches ? (size_t)-box.lo[d] : 0));
    domain->after[d] = greatest(domain->after[d], a->after[d] + (reaches ? (size_t)box.hi[d] : 0));
  }
}

static bool check_blocks(const sclk_site *site, const sclk_kernel_info *kernel, int i,
                         const sclk_array *result, const call_domain *domain) {
  if (sclk_array_count_(result) == 1)
    return true;
  bool divides = result->rank == domain->rank;
  for (int d = 0; divides && d < domain->rank; d++)
    divides = result->shape[d] ? domain->shape[d] % result->shape[d] == 0 : domain->shape[d] == 0;
  if (!divides)
    sclk_fault_(site, SCLK_ERROR_SHAPE,
                "the shape %s of '%s' does not divide the shape %s of the streams of '%s'",
                sclk_shape_text(result->rank, result->shape).text, kernel->parameters[i].name,
                sclk_shape_text(domain->rank, domain->shape).text, kernel->name);
  return divides;
}

bool sclk_find_domain(const sclk_site *site, const sclk_kernel_info *kernel, void *const *arguments,
                      call_domain *domain) {
  *domain = (call_domain){0};
  for (int i = 0; i < kernel->parameter_count; i++)
    if (kernel->parameters[i].role != SCLK_ROLE_PLAIN_ && !sclk_array_check_(site, arguments[i]))
      return false;
  if (!find_shape(site, kernel, arguments, domain) || !check_rank(site, kernel, domain))
    return false;
  for (int i = 0; i < kernel->parameter_count; i++) {
    const sclk_parameter *parameter = &kernel->parameters[i];
    if (gives_shape(parameter, arguments[i]))
      widen_margin(parameter, arguments[i], domain);
    if (role_reduces(parameter) && !check_blocks(site, kernel, i, arguments[i], domain))
      return false;
  }
  for (int d = 0; d < domain->rank; d++) {
    domain->hi[d] = domain->shape[d] - least(domain->after[d], domain->shape[d]);
    domain->empty |= domain->hi[d] <= domain->lo[d];
  }
  return true;
}
