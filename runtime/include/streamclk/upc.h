/* UPC's words for shared memstreams. Include it last, as they are macros. */

#ifndef STREAMCLK_UPC_H
#define STREAMCLK_UPC_H

#include <streamclk/shared.h>

#define shared sclk_shared
#define strict sclk_strict
#define relaxed sclk_relaxed

#define THREADS SCLK_PROCS
#define MYTHREAD SCLK_MYPROC

#define upc_all_alloc sclk_all_alloc

/* UPC writes `upc_barrier;`, and Brook `upc_barrier();`. This serves for both. */
#define upc_barrier sclk_upc_barrier_(__FILE__, __LINE__)

static __inline__ void sclk_nothing_(void) {
}

static __inline__ void (*sclk_upc_barrier_(const char *file_, int line_))(void) {
  sclk_barrier_(file_, line_);
  return sclk_nothing_;
}

#endif
