/* Checks at each collective step that the processes agree, and says how they differ if not. */

#include "runtime/shared/region.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each process fills in a ballot, and learns the greatest of each entry. A number and its
   complement together show whether all gave the same. */
enum {
  BALLOT_KIND,
  BALLOT_NOT_KIND,
  BALLOT_SIGNATURE,
  BALLOT_NOT_SIGNATURE,
  BALLOT_FAULTED, /* one more than a process that has */
  BALLOT_FUSED,
  BALLOT_PLAIN,
  BALLOT_SIZE
};

typedef struct {
  int64_t entries[BALLOT_SIZE];
} ballot;

static ballot vote(const step *s) {
  int64_t signature = (int64_t)s->signature;
  ballot b = {{s->kind, ~(int64_t)s->kind, signature, ~signature,
               s->has_faulted ? sclk_world.me + 1 : 0, s->is_fused, !s->is_fused}};
  sclk_complete_accesses();
  MPI_Allreduce(MPI_IN_PLACE, b.entries, BALLOT_SIZE, MPI_INT64_T, MPI_MAX, sclk_world.processes);
  sclk_complete_accesses();
  return b;
}

static bool is_unanimous(const ballot *b, int entry) {
  return b->entries[entry] == ~b->entries[entry + 1];
}

/* What a process was about to do. */
typedef struct {
  int process;
  step_kind kind;
  int line;
  char file[200];
  shape_text shape;
  char callee[64];
} account;

static account account_of(const step *s, int process) {
  account a = {process, s->kind, s->site->line, "", sclk_shape_text(s->rank, s->shape), ""};
  snprintf(a.callee, sizeof a.callee, "%s", s->callee ? s->callee : "");
  snprintf(a.file, sizeof a.file, "%s", s->site->file);
  sclk_broadcast(&a, sizeof a, process);
  return a;
}

/* Sets PAIR to the accounts of process 0, and of the first whose NUMBER differs from its. */
static void find_dissent(const step *s, uint64_t number, account pair[2]) {
  uint64_t first = number;
  sclk_broadcast(&first, sizeof first, 0);
  int other = number == first ? sclk_world.count : sclk_world.me;
  MPI_Allreduce(MPI_IN_PLACE, &other, 1, MPI_INT, MPI_MIN, sclk_world.processes);
  pair[0] = account_of(s, 0);
  pair[1] = account_of(s, other);
}

static void describe_step(const account *a, char *text, size_t room) {
  static const char *const deeds[] = {[STEP_DECLARE] = "declares a shared memstream",
                                      [STEP_FREE] = "leaves the scope of the shared memstream",
                                      [STEP_BARRIER] = "waits in the barrier",
                                      [STEP_CALL] = "makes the call",
                                      [STEP_END_CALL] = "ends the call",
                                      [STEP_COMPLETE] = "reads a distributed connector"};
  if (a->kind == STEP_EXIT)
    snprintf(text, room, "process %d is ending", a->process);
  else if (*a->callee)
    snprintf(text, room, "process %d calls '%s' at %s:%d", a->process, a->callee, a->file, a->line);
  else
    snprintf(text, room, "process %d %s at %s:%d", a->process, deeds[a->kind], a->file, a->line);
}

static _Noreturn void stop_out_of_step(const step *s, const account pair[2]) {
  char texts[2][340];
  for (int i = 0; i < 2; i++)
    describe_step(&pair[i], texts[i], sizeof texts[i]);
  const account *located = &pair[pair[0].kind == STEP_EXIT];
  sclk_site elsewhere = {located->file, located->line};
  sclk_world.has_ended = true;
  sclk_fault_(s->kind == STEP_EXIT ? &elsewhere : s->site, SCLK_ERROR_PROCESS,
              "%s, but %s; all processes must do this together", texts[0], texts[1]);
  abort();
}

static const char *what_may_differ(step_kind kind) {
  if (kind == STEP_CALL)
    return "the call's memstreams, slices, numbers or private offsets";
  return kind == STEP_DECLARE ? "the block sizes or element types" : "the streams";
}

static void report_difference(const step *s) {
  account pair[2];
  find_dissent(s, s->signature, pair);
  if (strcmp(pair[0].callee, pair[1].callee) != 0)
    stop_out_of_step(s, pair);
  if (strcmp(pair[0].shape.text, pair[1].shape.text) != 0)
    sclk_fault_(s->site, SCLK_ERROR_SHAPE,
                "shapes differ between processes: %s on process 0, but %s on process %d",
                pair[0].shape.text, pair[1].shape.text, pair[1].process);
  else
    sclk_fault_(s->site, SCLK_ERROR_SHAPE,
                "%s differ between process 0, at %s:%d, and process %d, at %s:%d; they must be the "
                "same in all",
                what_may_differ(s->kind), pair[0].file, pair[0].line, pair[1].process, pair[1].file,
                pair[1].line);
}

static bool compare_steps(const step *s) {
  if (sclk_world.count == 1)
    return !s->has_faulted;
  ballot b = vote(s);
  if (!is_unanimous(&b, BALLOT_KIND)) {
    account pair[2];
    find_dissent(s, s->kind, pair);
    stop_out_of_step(s, pair);
  }
  if (b.entries[BALLOT_FUSED] && b.entries[BALLOT_PLAIN])
    return !s->is_fused && compare_steps(s); /* The fused ones come back in their plain form. */
  if (b.entries[BALLOT_FAULTED]) {
    if (!s->has_faulted)
      sclk_fault_(s->site, SCLK_ERROR_PROCESS, "process %d has had a fault here",
                  (int)b.entries[BALLOT_FAULTED] - 1);
    return false;
  }
  if (!is_unanimous(&b, BALLOT_SIGNATURE) && !s->is_fused)
    report_difference(s);
  return is_unanimous(&b, BALLOT_SIGNATURE);
}

bool sclk_agree(const step *s) {
  sclk_take_turn();
  sclk_join(s->site);
  bool is_agreed = compare_steps(s);
  sclk_end_turn();
  return is_agreed;
}

void sclk_barrier_(const char *file, int line) {
  sclk_agree(&(step){&(sclk_site){file, line}, .kind = STEP_BARRIER});
}
