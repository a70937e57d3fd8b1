/* What a library held before sclk1_info, laid out by hand so that it cannot change with the
   headers: sclk_kernel void scale(short a, const int *b, sclk_stream int x[2], sclk_out double r)
   and a name that only a later release can describe. */
#include <stddef.h>

struct parameter {
  const char *name;
  int role;
  char kind;
  size_t item_size;
  int item_rank;
  const ptrdiff_t *item_shape;
  int neighbour_rank;
  size_t neighbour_count;
  const ptrdiff_t *neighbours;
  size_t pushes;
  const void *fold, *identity, *empty;
};

struct kernel {
  int version;
  const char *name;
  int parameter_count;
  const struct parameter *parameters;
  int least_rank;
  _Bool needs_position;
  void (*batch)(size_t count, void *const *slots);
};

static void batch(size_t count, void *const *slots) {
  const int *b = *(const int **)slots[1], (*x)[2] = slots[2];
  for (size_t i = 0; i < count; i++)
    ((double *)slots[3])[i] = *(short *)slots[0] * x[i][0] + *b * x[i][1];
}

static const ptrdiff_t pair[] = {2};
static const struct parameter parameters[] = {
    {"a", 0, 'i', 2}, {"b", 0, 'p', sizeof(void *)}, {"x", 1, 'i', 4, 1, pair}, {"r", 2, 'f', 8}};

const struct kernel scale __asm__("scale.sclk1_kernel.pi2_pp8_si4x2_of8") = {
    1, "scale", 4, parameters, 0, 0, batch};

const int future __asm__("future.sclk2_info") = 2;
