/* For tests that call their own copy of the library by name, and so are linked with -rdynamic. */
#include "testsuite/byname/aux/library.c"
#include "testsuite/lib/bits.h"
#include "testsuite/streams/aux/expect.h"

#include <dlfcn.h>

static inline const sclk_info *find(const char *name) {
  return sclk_lookup(dlopen(NULL, RTLD_NOW), name);
}

#define VALUE(pointer, name) ((sclk_argument){(void *)(pointer), name, .rank = 0})
#define ARRAY(pointer, name, ...)                                                                  \
  ((sclk_argument){(void *)(pointer), name, sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t),      \
                   .shape = {__VA_ARGS__}})
#define NEW ((sclk_argument){.rank = SCLK_NEW})
#define INVOKE(name, ...) sclk_invoke(find(name), (sclk_argument[]){__VA_ARGS__})

#define BODY "{id:int16,pad6,at:float64[2],colour:{red:uint8,green:uint8},pad6}"
