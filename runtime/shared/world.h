/* The processes, and how they keep in step. */

#ifndef STREAMCLK_RUNTIME_SHARED_WORLD_H
#define STREAMCLK_RUNTIME_SHARED_WORLD_H

#include "runtime/internal.h"

#include <streamclk/shared-abi.h>

#include <mpi.h>

#pragma GCC visibility push(hidden)

typedef struct {
  int count;
  int me;
  MPI_Comm processes; /* our own, so that the program's messages never meet ours */
  bool has_ended;     /* MPI can no longer be used */
} process_world;

extern process_world sclk_world;

/* Makes sclk_world ready. All processes call it together, the first time. */
void sclk_join(const sclk_site *site);

/* A thread uses MPI only between these two, which nest. */
void sclk_take_turn(void);
void sclk_end_turn(void);

typedef enum {
  STEP_DECLARE = 1,
  STEP_FREE,
  STEP_BARRIER,
  STEP_CALL,
  STEP_END_CALL,
  STEP_COMPLETE,
  STEP_EXIT
} step_kind;

/* Something that all processes must do together. */
typedef struct {
  const sclk_site *site;
  step_kind kind;
  uint64_t signature; /* of all that must be the same in every process */
  int rank;           /* a shape, for messages */
  const size_t *shape;
  bool is_fused;
  bool has_faulted;
  const char *callee; /* of a call in its plain form */
} step;

/* Waits until every process has completed its writes and come to such a step. Returns false if any
   has faulted or brings another signature, which is then a fault here too; and, with no fault, if
   this is fused code and another's is not. Processes at steps of different kinds abort. */
bool sclk_agree(const step *s);

static inline uint64_t signed_with(uint64_t signature, uint64_t number) {
  signature = (signature ^ number) * UINT64_C(0x9E3779B97F4A7C15);
  return signature ^ signature >> 29;
}

/* MPI counts in int, so these move a gibibyte at a time. */
enum {
  LARGEST_MESSAGE = 1 << 30
};

void sclk_broadcast(void *data, size_t bytes, int sender);
void sclk_send(const void *data, size_t bytes, int receiver);
void sclk_receive(void *data, size_t bytes, int sender);

/* For memory that a step cannot do without: a fault, and then an abort, unless it is there. */
void *sclk_required(const sclk_site *site, void *memory);

#pragma GCC visibility pop

#endif
