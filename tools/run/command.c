/* Matches the command's words with the parameters. */

#include "tools/run/run.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void fail_with_description(const command *c, const char *cause) {
  fprintf(stderr, "streamclk-run: %s\n", cause);
  describe(stderr, c->info);
  exit(EXIT_USAGE);
}

/* Finds the parameter that *TEXT starts with, and moves past its '='. */
static request *take_name(command *c, const char **text) {
  const char *word = *text;
  size_t length = strcspn(word, "=");
  if (!word[length] || !word[length + 1])
    fail_with_description(c, formatted("'%s' is not of the form PARAMETER=...", word));
  *text += length + 1;
  for (int i = 0; i < c->info->parameter_count; i++) {
    const char *name = c->info->parameters[i].name;
    if (strlen(name) == length && strncmp(name, word, length) == 0)
      return &c->requests[i];
  }
  fail_with_description(
      c, formatted("'%s' has no parameter '%.*s'", c->info->name, (int)length, word));
}

static bool is_read_and_written(const sclk_parameter_info *p) {
  return p->role == SCLK_PARAMETER_INOUT || p->role == SCLK_PARAMETER_ACCUMULATE;
}

void command_add_argument(command *c, const char *word) {
  request *r = take_name(c, &word);
  if (r->source && (r->destination || !is_read_and_written(r->parameter)))
    fail_usage("'%s' is given too often", r->parameter->name);
  *(r->source ? &r->destination : &r->source) = word;
}

static shape parse_shape(const char *text) {
  shape s = {0};
  for (const char *at = text; s.rank < SCLK_MAX_RANK && isdigit((unsigned char)*at); at++) {
    s.extents[s.rank++] = strtoull(at, (char **)&at, 10);
    if (!*at && count_items(s.rank, s.extents) != SIZE_MAX)
      return s;
    if (*at != 'x' && *at != ',')
      break;
  }
  fail_usage("'%s' is not a shape; write up to %d extents, as in 480x640", text, SCLK_MAX_RANK);
}

void command_add_shape(command *c, const char *text) {
  if (!strchr(text, '=')) {
    c->common_shape = parse_shape(text);
    return;
  }
  request *r = take_name(c, &text);
  int role = r->parameter->role;
  if (is_plain(r->parameter) || role == SCLK_PARAMETER_MOUT ||
      (c->info->kind == SCLK_IS_NODE && role == SCLK_PARAMETER_STREAM))
    fail_usage("'%s' takes no --shape", r->parameter->name);
  r->own_shape = parse_shape(text);
}

void command_add_edge(command *c, const char *text) {
  request *r = take_name(c, &text);
  if (!r->parameter->neighbour_rank)
    fail_usage("'%s' takes no --edge, as its neighbours are not read", r->parameter->name);
  r->edge = text;
}

/* A parameter that is given once is so far taken to be read. */
static void decide_direction(request *r) {
  int role = r->parameter->role;
  if (r->destination || !r->source || is_plain(r->parameter) || role == SCLK_PARAMETER_STREAM)
    return;
  if (role == SCLK_PARAMETER_ACCUMULATE && is_value_list(r->source))
    return;
  r->destination = r->source;
  if (role != SCLK_PARAMETER_INOUT)
    r->source = NULL;
}

static bool is_standard(const char *path) {
  return path && strcmp(path, "-") == 0;
}

void command_finish(command *c) {
  int reading_stdin = 0;
  for (request *r = c->requests; r < c->requests + c->info->parameter_count; r++) {
    const char *name = r->parameter->name;
    if (!r->source && !is_reduction(r->parameter))
      fail_with_description(c, formatted("'%s' is missing; add %s=%s", name, name,
                                         is_plain(r->parameter) ? "VALUE" : "FILE"));
    decide_direction(r);
    if (r->destination && is_value_list(r->destination))
      fail_usage("'%s' is written, but '%s' is a value; add %s=FILE", name, r->destination, name);
    reading_stdin += is_standard(r->source);
  }
  if (reading_stdin > 1)
    fail_usage("only one parameter can come from standard input");
}
