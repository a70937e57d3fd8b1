/* Starts and ends MPI, and lets one thread at a time use it. */

#define _GNU_SOURCE

#include "runtime/shared/world.h"

#include "runtime/shared/region.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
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

/* ---- Threads */

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int turn_depth;

void sclk_take_turn(void) {
  if (turn_depth++ == 0)
    pthread_mutex_lock(&turn);
}

void sclk_end_turn(void) {
  if (--turn_depth == 0)
    pthread_mutex_unlock(&turn);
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
    sclk_fault_(site, SCLK_ERROR_PROCESS,
                "shared memstreams cannot be used once MPI has ended, in MPI_Finalize or at exit");
    abort();
  }
}

/* A process that ends MPI before its first collective step would leave the others waiting for it in
   MPI_Comm_dup. MPI has no hook that can be set so early, but its profiling interface serves. */
__attribute__((weak)) int MPI_Finalize(void) {
  int is_started, is_finalised;
  MPI_Initialized(&is_started);
  MPI_Finalized(&is_finalised);
  if (is_started && !is_finalised && !sclk_world.has_ended)
    sclk_join(&(sclk_site){"", 0});
  int (*next)(void) = (int (*)(void))dlsym(RTLD_NEXT, "MPI_Finalize");
  return next ? next() : PMPI_Finalize();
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
