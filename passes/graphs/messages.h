/* What there is to tell the user about blocks and graphs. The plugin prints it. */
#ifndef PASSES_GRAPHS_MESSAGES_H
#define PASSES_GRAPHS_MESSAGES_H

#include "passes/ir/ir.h"

typedef struct {
  ir_location location;
  const char *text;
} flow_note;

typedef LIST(flow_note) flow_notes;

typedef struct {
  bool is_warning;
  ir_location location;
  const char *cause;
  const char *remedy;
  flow_notes notes;
} flow_message;

typedef struct {
  arena *memory;
  /* Spells the way to some items of a variable of TYPE: "[2].x". */
  const char *(*spell_part)(void *type, int first, int count);
  LIST(flow_message) messages;
  flow_message repeat; /* takes the notes of a message that is not given again */
} flow_context;

/* Adds an error. The turns of a loop and the calls of a subgraph repeat their mistakes, so it is
   dropped if one at that place has the same remedy. The result lasts until the next is added. */
flow_message *flow_complain(flow_context *context, ir_location where, const char *cause,
                            const char *remedy);

void flow_add_note(flow_context *context, flow_message *message, ir_location where,
                   const char *text);

#endif
