/* Calls a kernel by name. It needs no plugin: gcc from_c.c -lstreamclk && ./a.out ./libfilters.so
 */
#include <dlfcn.h>
#include <stdio.h>
#include <streamclk/byname.h>

int main(int argc, char **argv) {
  void *library = dlopen(argc > 1 ? argv[1] : "./libfilters.so", RTLD_NOW);
  if (!library) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  const sclk_info *saxpy = sclk_lookup(library, "saxpy");
  float a = 2, x[2][2] = {{1, 2}, {3, 4}};
  sclk_argument arguments[] = {{.data = &a, .type = "float32"},
                               {.data = x, .type = "float32", .rank = 2, .shape = {2, 2}},
                               {.data = x, .type = "float32", .rank = 2, .shape = {2, 2}},
                               {.rank = SCLK_NEW}};
  if (!saxpy || sclk_invoke(saxpy, arguments) != 0) {
    fprintf(stderr, "%s\n", sclk_last_fault());
    return 1;
  }
  float *r = arguments[3].data;
  printf("%g %g %g %g\n", r[0], r[1], r[2], r[3]);
  sclk_global_free(r);
  return 0;
}
