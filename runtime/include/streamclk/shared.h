/* Memstreams that the processes of an MPI program share. Build with the flags of
   `pkg-config --cflags --libs streamclk-mpi`. */

#ifndef STREAMCLK_SHARED_H
#define STREAMCLK_SHARED_H

#include <streamclk.h>

#include <streamclk/shared-abi.h>

#define SCLK_PROCS sclk_procs_()
#define SCLK_MYPROC sclk_myproc_()

/* Waits for all processes, and completes all their writes. */
#define sclk_barrier() sclk_barrier_(__FILE__, __LINE__)

#define sclk_shared __attribute__((streamclk("shared")))
#define sclk_shared_by(block) __attribute__((streamclk("shared", (block))))
#define sclk_strict __attribute__((streamclk("strict")))
#define sclk_relaxed __attribute__((streamclk("relaxed")))

SCLK_INTRINSIC_(void *, sclk_all_alloc);
SCLK_INTRINSIC_(int, sclk_owner);

/* Without the library, the linker names this symbol, which says what to do. */
__asm__(".pushsection .data.rel.ro, \"aw\"\n"
        ".balign 8\n"
        ".dc.a " SCLK_MPI_LIBRARY_ "\n"
        ".popsection");

#endif
