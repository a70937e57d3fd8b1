/* Writes and reads the signatures of nodes. */
#include "passes/nodes/signature.h"

#include "passes/clocks/parse.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
  SIGNATURE_VERSION = 1
};

static void print_port(text *out, const signature_port *port) {
  if (port->role == ROLE_VALUE) {
    text_add(out, "; value");
    return;
  }
  text_add(out, "; %s ", port->role == ROLE_INPUT ? "in" : "out");
  if (port->domain)
    text_add(out, "data %d ", port->domain);
  word_print(out, port->clock);
  list_each (input, port->waits)
    text_add(out, "%s %d", input == port->waits.items ? " waits" : "", *input);
  if (port->endless)
    text_add(out, " endless");
}

const char *signature_print(arena *memory, const node_signature *signature) {
  text out = text_create(memory);
  text_add(&out, "version %d; state %" PRId64 " align %" PRId64 "%s", SIGNATURE_VERSION,
           signature->state_bytes, signature->state_alignment,
           signature->calls_out ? " calls" : "");
  list_each (port, signature->ports)
    print_port(&out, port);
  return out.bytes;
}

static bool accept(const char **at, const char *words) {
  if (strncmp(*at, words, strlen(words)) != 0)
    return false;
  *at += strlen(words);
  return true;
}

/* Reads a blank and a number, or returns -1. */
static int64_t read_number(const char **at, int64_t most) {
  if (**at != ' ' || !isdigit((unsigned char)(*at)[1]))
    return -1;
  char *after;
  int64_t value = strtoll(*at, &after, 10);
  if (value > most)
    return -1;
  *at = after;
  return value;
}

static bool read_port(arena *memory, const char **at, signature_port *port) {
  if (accept(at, "; value"))
    return true;
  port->role = accept(at, "; in") ? ROLE_INPUT : ROLE_OUTPUT;
  if (port->role == ROLE_OUTPUT && !accept(at, "; out"))
    return false;
  if (accept(at, " data"))
    port->domain = (int)read_number(at, NETWORK_MAX_OPERATIONS);
  const char *end = strchr(*at, ')');
  if (!end || port->domain < 0)
    return false;
  const char *spelling = arena_format(memory, "%.*s", (int)(end + 1 - *at), *at);
  port->clock = clock_parse(memory, spelling, strlen(spelling), &(clock_scope){0}).w;
  *at = end + 1;
  if (accept(at, " waits"))
    for (int64_t input; (input = read_number(at, NETWORK_MAX_OPERATIONS)) >= 0;)
      list_push(memory, port->waits, (int)input);
  port->endless = accept(at, " endless");
  return port->clock != NULL;
}

const node_signature *signature_parse(arena *memory, const char *name, const char *source,
                                      const char **problem) {
  node_signature *signature = arena_new(memory, node_signature);
  signature->name = name;
  const char *at = source;
  int64_t version = accept(&at, "version") ? read_number(&at, INT32_MAX) : -1;
  *problem = version > SIGNATURE_VERSION ? "was written by a later release" : "is damaged";
  if (version != SIGNATURE_VERSION || !accept(&at, "; state"))
    return NULL;
  signature->state_bytes = read_number(&at, NETWORK_MAX_STATE_BYTES);
  int64_t alignment = accept(&at, " align") ? read_number(&at, NETWORK_MAX_STATE_BYTES) : -1;
  if (signature->state_bytes <= 0 || alignment <= 0 || (alignment & (alignment - 1)) != 0)
    return NULL;
  signature->state_alignment = alignment;
  signature->calls_out = accept(&at, " calls");
  while (*at) {
    signature_port port = {.role = ROLE_VALUE};
    if (!read_port(memory, &at, &port))
      return NULL;
    list_push(memory, signature->ports, port);
  }
  return signature;
}

static const signature_port *find_port(const node_signature *signature, bool output, int position) {
  const signature_port *port = signature->ports.items;
  while ((port->role == ROLE_OUTPUT) != output || position-- > 0)
    port++;
  return port;
}

const signature_port *signature_operand(const node_signature *signature, int position) {
  return find_port(signature, false, position);
}

const signature_port *signature_result(const node_signature *signature, int position) {
  return find_port(signature, true, position);
}

bool signature_waits(const node_signature *signature, int result, int operand) {
  list_each (input, signature_result(signature, result)->waits)
    if (*input == signature_operand(signature, operand) - signature->ports.items)
      return true;
  return false;
}
