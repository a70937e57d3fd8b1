/* Starts and ends MPI, and checks at each collective step that the processes agree. */

#include "runtime/shared/world.h"

#include "runtime/shared/region.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__asm__(".pushsection .rodata\n"
        ".globl " SCLK_MPI_LIBRARY_ "\n"
        ".type " SCLK_MPI_LIBRARY_ ", %object\n"
        ".size " SCLK_MPI_LIBRARY_ ", 1\n" SCLK_MPI_LIBRARY_ ": .byte 0\n"
        ".popsection");

enum {
  /* A process that exits with a failure waits this long for the others to do so too. */
  FAILURE_PATIENCE_SECONDS = 2,
  ORDERED_TAG = 1
};

process_world sclk_world = {.processes = MPI_COMM_NULL};

static pthread_once_t started = PTHREAD_ONCE_INIT;
static pid_t starter; /* a child that it forks must leave MPI alone */

/* ---- Agreeing */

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
} account;

static account account_of(const step *s, int process) {
  account a = {process, s->kind, s->site->line, "", sclk_shape_text(s->rank, s->shape)};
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
  else
    snprintf(text, room, "process %d %s at %s:%d", a->process, deeds[a->kind], a->file, a->line);
}

static _Noreturn void stop_out_of_step(const step *s) {
  account pair[2];
  char texts[2][300];
  find_dissent(s, s->kind, pair);
  for (int i = 0; i < 2; i++)
    describe_step(&pair[i], texts[i], sizeof texts[i]);
  const account *located = &pair[pair[0].kind == STEP_EXIT];
  sclk_site elsewhere = {located->file, located->line};
  sclk_world.has_ended = true;
  sclk_fault_(s->kind == STEP_EXIT ? &elsewhere : s->site, SCLK_ERROR_PROCESS,
              "%s, but %s; all processes must do this together", texts[0], texts[1]);
  abort();
}

static void report_difference(const step *s) {
  account pair[2];
  find_dissent(s, s->signature, pair);
  if (strcmp(pair[0].shape.text, pair[1].shape.text) != 0)
    sclk_fault_(s->site, SCLK_ERROR_SHAPE,
                "shapes differ between processes: %s on process 0, but %s on process %d",
                pair[0].shape.text, pair[1].shape.text, pair[1].process);
  else
    sclk_fault_(s->site, SCLK_ERROR_SHAPE,
                "shapes, blocks or memstreams differ between process 0, at %s:%d, and process %d, "
                "at %s:%d",
                pair[0].file, pair[0].line, pair[1].process, pair[1].file, pair[1].line);
}

bool sclk_agree(const step *s) {
  sclk_join(s->site);
  if (sclk_world.count == 1)
    return !s->has_faulted;
  ballot b = vote(s);
  if (!is_unanimous(&b, BALLOT_KIND))
    stop_out_of_step(s);
  if (b.entries[BALLOT_FUSED] && b.entries[BALLOT_PLAIN])
    return !s->is_fused && sclk_agree(s); /* The fused ones come back in their plain form. */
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

void sclk_barrier_(const char *file, int line) {
  sclk_agree(&(step){&(sclk_site){file, line}, .kind = STEP_BARRIER});
}

/* ---- Starting and ending */

static void leave(void) {
  sclk_agree(&(step){&(sclk_site){"", 0}, .kind = STEP_EXIT});
  sclk_close_windows();
  sclk_world.has_ended = true;
}

/* MPI_Finalize calls this first, whoever called that. */
static int before_finalising(MPI_Comm self, int key, void *value, void *state) {
  (void)self, (void)key, (void)value, (void)state;
  if (!sclk_world.has_ended)
    leave();
  return MPI_SUCCESS;
}

static int failure_status;

/* A process that ends without MPI_Finalize makes the launcher stop the others. */
static void give_up(int signal_number) {
  (void)signal_number;
  _exit(failure_status);
}

static void finalise(int status, void *unused) {
  (void)unused;
  if (sclk_world.has_ended || getpid() != starter)
    return;
  fflush(NULL);
  if (status != 0) {
    failure_status = status;
    signal(SIGALRM, give_up);
    alarm(FAILURE_PATIENCE_SECONDS);
  }
  leave();
  if (status != 0)
    alarm(0);
  MPI_Finalize();
}

static void make_communicator(void) {
  int key;
  MPI_Comm_dup(MPI_COMM_WORLD, &sclk_world.processes);
  MPI_Comm_set_errhandler(sclk_world.processes, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, before_finalising, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

/* If the program has started MPI, this needs no other process. */
static void start(void) {
  int is_started, is_finalised, threading;
  MPI_Initialized(&is_started);
  MPI_Finalized(&is_finalised);
  sclk_world.count = 1;
  sclk_world.has_ended = is_finalised;
  if (is_finalised)
    return;
  if (!is_started) {
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading);
    make_communicator();
    starter = getpid();
    on_exit(finalise, NULL);
  }
  MPI_Comm_size(MPI_COMM_WORLD, &sclk_world.count);
  MPI_Comm_rank(MPI_COMM_WORLD, &sclk_world.me);
}

void sclk_join(const sclk_site *site) {
  pthread_once(&started, start);
  if (!sclk_world.has_ended && sclk_world.processes == MPI_COMM_NULL) {
    int is_finalised;
    MPI_Finalized(&is_finalised);
    sclk_world.has_ended = is_finalised;
    if (!is_finalised)
      make_communicator();
  }
  if (sclk_world.has_ended) {
    sclk_fault_(site, SCLK_ERROR_PROCESS, "shared memstreams cannot be used after MPI_Finalize");
    abort();
  }
}

int sclk_procs_(void) {
  pthread_once(&started, start);
  return sclk_world.count;
}

int sclk_myproc_(void) {
  pthread_once(&started, start);
  return sclk_world.me;
}

/* ---- Messages of any size */

static int next_size(size_t bytes, size_t done) {
  return (int)least(bytes - done, LARGEST_MESSAGE);
}

void sclk_broadcast(void *data, size_t bytes, int sender) {
  for (size_t done = 0; done < bytes; done += LARGEST_MESSAGE)
    MPI_Bcast((char *)data + done, next_size(bytes, done), MPI_BYTE, sender, sclk_world.processes);
}

void sclk_send(const void *data, size_t bytes, int receiver) {
  for (size_t done = 0; done < bytes; done += LARGEST_MESSAGE)
    MPI_Send((const char *)data + done, next_size(bytes, done), MPI_BYTE, receiver, ORDERED_TAG,
             sclk_world.processes);
}

void sclk_receive(void *data, size_t bytes, int sender) {
  for (size_t done = 0; done < bytes; done += LARGEST_MESSAGE)
    MPI_Recv((char *)data + done, next_size(bytes, done), MPI_BYTE, sender, ORDERED_TAG,
             sclk_world.processes, MPI_STATUS_IGNORE);
}

void *sclk_required(const sclk_site *site, void *memory) {
  if (!memory) {
    sclk_fault_(site, SCLK_ERROR_MEMORY, "out of memory for work on shared streams");
    abort();
  }
  return memory;
}
