/* What calls of kernels and of nodes share: plain arguments, and the report of a fault. */

#include "tools/run/files.h"

#include <string.h>

sclk_argument load_plain(const request *r) {
  const sclk_parameter_info *p = r->parameter;
  input *in = input_open(r);
  input_start(in);
  size_t bytes;
  char *data = input_load(in, &bytes);
  input_check_length(in, bytes);
  sclk_argument argument = {data, p->type ? p->type->name : NULL, 1,
                            .shape = {element_bytes(p) ? bytes / element_bytes(p) : 1}};
  if (in->shape.rank != NO_SHAPE) {
    argument.rank = in->shape.rank;
    memcpy(argument.shape, in->shape.extents, sizeof argument.shape);
  }
  if (p->role == SCLK_PARAMETER_POINTER) {
    argument.data = fenced_copy(data, bytes,
                                formatted("%s: is too short: '%s' went outside its %zu bytes, "
                                          "through '%s'",
                                          in->name, r->info->name, bytes, p->name));
    sclk_global_free(data);
  }
  return argument;
}

/* Whether a stream has one dimension, and its neighbours are read in several. */
static bool lacks_a_shape(const command *c, const sclk_argument *arguments) {
  for (int i = 0; i < c->info->parameter_count; i++) {
    const request *r = &c->requests[i];
    if (r->parameter->neighbour_rank > 1 && arguments[i].rank == r->parameter->rank + 1 &&
        format_of(r, r->source) != FORMAT_NPY)
      return true;
  }
  return false;
}

void fail_call(const command *c, const sclk_argument *arguments) {
  const char *text = sclk_last_fault();
  for (int i = 0; i < c->info->parameter_count; i++) {
    const request *r = &c->requests[i];
    if (r->source && !is_value_list(r->source) &&
        strstr(text, formatted("'%s'", r->parameter->name)))
      text = formatted("%s\n  '%s' is %s, of shape %s", text, r->parameter->name, r->source,
                       shape_text(arguments[i].rank, arguments[i].shape));
  }
  if (lacks_a_shape(c, arguments))
    fail("%s\n  raw items and lists have one dimension; give them more with --shape", text);
  fail("%s", text);
}
