#include "passes/graphs/messages.h"

#include <string.h>

flow_message *flow_complain(flow_context *context, ir_location where, const char *cause,
                            const char *remedy) {
  list_each (earlier, context->messages)
    if (earlier->location == where && strcmp(earlier->remedy, remedy) == 0)
      return &context->repeat;
  flow_message added = {.location = where,
                        .cause = arena_string(context->memory, cause),
                        .remedy = arena_string(context->memory, remedy)};
  list_push(context->memory, context->messages, added);
  return &list_last(context->messages);
}

void flow_add_note(flow_context *context, flow_message *message, ir_location where,
                   const char *text) {
  if (message != &context->repeat)
    list_push(context->memory, message->notes,
              (flow_note){where, arena_string(context->memory, text)});
}
