/* What a caller in another file must know of a node, and its text in a generated prototype:

     version 1; state 4480 align 16; value; in (10); out (1) waits 1; out data 1 (1) endless

   There is a clause for each parameter. An output lists the inputs, by position from 0, that it
   reads within an instant. "data N" says that the port's word counts the ticks of the node's Nth
   data-dependent clock rather than its instants. Users store these, so every version stays
   readable. */
#ifndef PASSES_NODES_SIGNATURE_H
#define PASSES_NODES_SIGNATURE_H

#include "passes/nodes/network.h"

typedef struct {
  node_role role; /* ROLE_VALUE for any plain parameter */
  const word *clock;
  int domain; /* 0, or the number after "data" */
  int_list waits;
  bool endless; /* finite inputs determine endless tokens on it */
} signature_port;

struct node_signature {
  const char *name;
  int64_t state_bytes;
  int64_t state_alignment;
  bool calls_out; /* "calls": it runs functions of the user's */
  LIST(signature_port) ports;
};

const char *signature_print(arena *memory, const node_signature *signature);

/* Returns null, and sets `problem`, if the text is not a signature that this release reads. */
const node_signature *signature_parse(arena *memory, const char *name, const char *source,
                                      const char **problem);

/* The parameters that stand for an operand and a result of OP_IMPORT. */
const signature_port *signature_operand(const node_signature *signature, int position);
const signature_port *signature_result(const node_signature *signature, int position);

/* Whether that result reads that operand within an instant. */
bool signature_waits(const node_signature *signature, int result, int operand);

#endif
