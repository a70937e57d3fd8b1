/* The names that need no plugin. Programs include <streamclk.h> or <streamclk/byname.h> instead. */

#ifndef STREAMCLK_BASE_H
#define STREAMCLK_BASE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  SCLK_MAX_RANK = 12 /* an element's own dimensions included */
};

/* ---- Faults */

enum {
  SCLK_ERROR_SHAPE = 1, /* ranks or extents that do not fit together */
  SCLK_ERROR_RANGE,     /* a number given to a view or an operator is out of range */
  SCLK_ERROR_OFFSET,    /* an offset of a scatter or gather lies outside its base */
  SCLK_ERROR_OVERFLOW,  /* a size is too large to represent */
  SCLK_ERROR_MEMORY,    /* there is not enough memory */
  SCLK_ERROR_EMPTY,     /* a reduction by a function has no element to start from */
  SCLK_ERROR_VERSION,   /* the code was built by a newer release than this library */
  SCLK_ERROR_STATE,     /* a node's state has not been reset */
  SCLK_ERROR_NAME,      /* a library has nothing of that name */
  SCLK_ERROR_TYPE,      /* an argument of a call by name has the wrong type */
  SCLK_ERROR_PROCESS    /* another process has had a fault, or the processes are out of step */
};

typedef struct sclk_error {
  int code;
  const char *file;
  int line;
  const char *message; /* valid until the handler returns */
} sclk_error;

/* The library reads these headers' structs, so their layout must be the usual one. */
#ifndef __cplusplus
__extension__ _Static_assert(__alignof__(sclk_error) == __alignof__(void *),
                             "include streamclk before any #pragma pack, and drop -fpack-struct");
#endif

/* Sends the faults of all threads to HANDLER, with CONTEXT. Null restores the default, which prints
   the fault and aborts. */
void sclk_set_error_handler(void (*handler)(const sclk_error *, void *), void *context);

/* ---- Memory for pointer parameters, aligned to 64 bytes. Null if there is not enough. */

void *sclk_global_alloc(size_t bytes) __attribute__((__malloc__));
void sclk_global_free(void *memory);

/* ---- What lies past an edge, and what a scatter or a gather does */

enum {
  SCLK_HALO,
  SCLK_PERIODIC,
  SCLK_EDGE,
  SCLK_MIRROR,
  SCLK_CONSTANT
};

enum {
  SCLK_ASSIGN = 16,
  SCLK_ADD,
  SCLK_MUL,
  SCLK_MIN,
  SCLK_MAX,
  SCLK_FETCH,
  SCLK_INC
};

/* ---- What sclk_run and sclk_flush return */

enum {
  SCLK_NEED_INPUT,
  SCLK_NEED_ROOM,
  SCLK_DONE
};

#ifdef __cplusplus
}
#endif

#endif
