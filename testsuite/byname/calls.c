/* A call by name gives the bits of a direct call, with vector code of its own and without. */
/* { dg-do run } */
/* { dg-options "-rdynamic -fPIC" } */
/* { dg-plugin-args "isa=none" } */
/* { dg-variants "-O0" "-O2" } */
#include "aux/host.h"

#include <stdlib.h>
#include <streamclk.h>

static void describes_kernels(void) {
  const sclk_info *info = find("slope");
  EXPECT(info->version == 1 && info->kind == SCLK_IS_KERNEL && strstr(info->file, "library.c"));
  const sclk_parameter_info *x = &info->parameters[0];
  EXPECT(info->parameter_count == 2 && !strcmp(x->name, "x") && x->role == SCLK_PARAMETER_STREAM);
  EXPECT(x->type->kind == SCLK_TYPE_REAL && !strcmp(x->type->c_name, "float"));
  EXPECT(x->neighbour_rank == 2 && x->neighbour_count >= 2);
#ifdef __OPTIMIZE__
  EXPECT(info->dense_rank_ == 2);
#endif

  const sclk_type *body = find("shift")->parameters[0].type;
  EXPECT(!strcmp(body->name, BODY) && !strcmp(body->c_name, "struct body"));
  EXPECT(body->size == sizeof(struct body) && body->alignment == _Alignof(struct body));
  EXPECT(body->member_count == 3 && body->members[1].offset == offsetof(struct body, at));
  EXPECT(body->members[1].shape[0] == 2 && body->members[2].type->kind == SCLK_TYPE_STRUCT);

  const sclk_parameter_info *w = &find("weigh")->parameters[0];
  EXPECT(w->role == SCLK_PARAMETER_POINTER && w->shape[0] == 3 && (w->flags & SCLK_READ_ONLY));
  EXPECT(!strcmp(find("highest")->parameters[1].operation, "max"));
  EXPECT(!strcmp(find("last")->parameters[1].operation, "later"));
  EXPECT(!find("pair_sum") && strstr(sclk_last_fault(), "neither static nor hidden"));
  EXPECT(!find("saxp") && !find(""));
  EXPECT(sclk_list(dlopen(NULL, RTLD_NOW), NULL, 0) == 22);
  EXPECT(find("smooth")->kind == SCLK_IS_GRAPH && !find("mean"));
}

static void describes_nodes(void) {
  const sclk_info *info = find("halve");
  const sclk_parameter_info *x = &info->parameters[1], *y = &info->parameters[2];
  EXPECT(info->kind == SCLK_IS_NODE && info->state_size == sizeof(sclk_state(halve)));
  EXPECT(x->tokens * y->instants == 2 * y->tokens * x->instants && !strcmp(y->clock, "(01)"));
  EXPECT(find("count")->parameters[1].flags & SCLK_ENDLESS);
  EXPECT(find("odd")->parameters[1].flags & SCLK_DATA_CLOCK);
}

static void matches_direct_calls(size_t planes, size_t n, size_t m) {
  size_t rows = planes * n, bytes = rows * m * sizeof(float);
  float *x = malloc(bytes + 1), *y = malloc(bytes + 1);
  float *direct = calloc(1, bytes + 1), *named = calloc(1, bytes + 1);
  fill_floats(x, rows * m, 1);
  fill_floats(y, rows * m, 2);
  float a = 0.3f, sum, named_sum = 1;

  slope(sclk_view(x, rows, m), sclk_view(direct, rows, m));
  EXPECT(INVOKE("slope", ARRAY(x, "float32", rows, m), ARRAY(named, "float32", rows, m)) == 0);
  EXPECT(memcmp(direct, named, bytes) == 0);

  total(sclk_view(x, planes, n, m), sum);
  EXPECT(INVOKE("total", ARRAY(x, "float32", planes, n, m), VALUE(&named_sum, "float32")) == 0);
  EXPECT(memcmp(&sum, &named_sum, sizeof sum) == 0);
  total(sclk_view(x, rows * m), sum);
  EXPECT(INVOKE("total", ARRAY(x, "float32", rows * m), VALUE(&named_sum, "float32")) == 0);
  EXPECT(memcmp(&sum, &named_sum, sizeof sum) == 0);

  float w[2] = {0.7f, 0.1f}, top = -1, named_top = -1;
  smooth(w, sclk_view(x, rows, m), sclk_view(direct, rows, m), top);
  EXPECT(INVOKE("smooth", ARRAY(w, "float32", 2), ARRAY(x, "float32", rows, m),
                ARRAY(named, "float32", rows, m), VALUE(&named_top, "float32")) == 0);
  EXPECT(memcmp(direct, named, bytes) == 0 && top == named_top);

  saxpy(a, sclk_view(x, rows * m), sclk_view(y, rows * m), sclk_view(direct, rows * m));
  sclk_argument in_place = ARRAY(y, "float32", planes, n, m);
  EXPECT(INVOKE("saxpy", VALUE(&a, "float32"), ARRAY(x, "float32", planes, n, m), in_place,
                in_place) == 0);
  EXPECT(memcmp(direct, y, bytes) == 0);
  free(x), free(y), free(direct), free(named);
}

static void matches_bounded_calls(size_t n, size_t m, _Bool in_place) {
  float x[n][m], y[n][m], direct[n][m], named[n][m];
  fill_floats(x[0], n * m, 3);
  fill_floats(y[0], n * m, 4);
  memcpy(direct, x, sizeof x);
  memcpy(named, x, sizeof x);
  mix(sclk_bounded(x, SCLK_MIRROR), y, direct);
  sclk_argument bounded = ARRAY(in_place ? named : x, "float32", n, m);
  bounded.edge = SCLK_MIRROR;
  EXPECT(INVOKE("mix", bounded, ARRAY(y, "float32", n, m), ARRAY(named, "float32", n, m)) == 0);
  EXPECT(memcmp(direct, named, sizeof named) == 0);
}

static void takes_transposed_arrays(void) {
  float x[4][3][2], y[4] = {10, 20, 30, 40}, r[4][3][2], one = 1;
  fill_floats(x[0][0], 24, 5);
  sclk_argument call[] = {VALUE(&one, "float32"), ARRAY(x, "float32", 2, 3, 4),
                          ARRAY(y, "float32", 2, 3, 4), ARRAY(r, "float32", 2, 3, 4)};
  call[1].strides = call[3].strides = (ptrdiff_t[]){4, 8, 24};
  call[2].strides = (ptrdiff_t[]){0, 0, 4};
  EXPECT(sclk_invoke(find("saxpy"), call) == 0);
  for (int i = 0; i < 24; i++)
    EXPECT(((float *)r)[i] == ((float *)x)[i] + y[i / 6]);
  call[2] = call[1];
  EXPECT(sclk_invoke(find("saxpy"), call) == 0 && call[1].shape[0] == 2);
  for (int i = 0; i < 24; i++)
    EXPECT(((float *)r)[i] == 2 * ((float *)x)[i]);
}

static void takes_views(void) {
  float x[2][3] = {{1, 2, 4}, {8, 16, 32}}, r[3][2], one = 1, rows[2][1];
  sclk_argument turned = ARRAY(x, "float32", 3, 2), everywhere = ARRAY(&one, "float32", 3, 2);
  turned.strides = (ptrdiff_t[]){4, 12};
  everywhere.strides = (ptrdiff_t[]){0, 0};
  EXPECT(INVOKE("saxpy", VALUE(&one, "float32"), turned, everywhere, ARRAY(r, "float32", 3, 2)) ==
         0);
  EXPECT_ITEMS(float, r, 2, 9, 3, 17, 5, 33);

  sclk_argument bounded = ARRAY(x, "float32", 2, 3);
  bounded.edge = SCLK_CONSTANT;
  bounded.edge_value = &one;
  EXPECT(INVOKE("slope", bounded, ARRAY(r, "float32", 2, 3)) == 0);
  EXPECT_ITEMS(float, r, 1, 3, 0, 15, 30, -3);

  EXPECT(INVOKE("total", ARRAY(x, "float32", 2, 3), ARRAY(rows, "float32", 2, 1)) == 0);
  EXPECT_ITEMS(float, rows, 7, 56);
}

static void knows_positions(void) {
  int r[2][2][1];
  EXPECT(INVOKE("ramp", ARRAY(r, "int32", 2, 2)) == 0);
  EXPECT_ITEMS(int, r, 0, 1, 10, 11);
  EXPECT(INVOKE("ramp", ARRAY(r, "int32", 1, 2, 2)) == 0);
  EXPECT_ITEMS(int, r, 0, 0, 1, 1);
  double direct[3][5], named[3][5];
  noise(direct);
  EXPECT(INVOKE("noise", ARRAY(named, "float64", 3, 5)) == 0);
  EXPECT(memcmp(direct, named, sizeof named) == 0);
}

static void passes_values(void) {
  double r[13];
  const char *wide = find("scalars")->parameters[11].type->name;
  EXPECT(INVOKE("scalars", VALUE(&(_Bool){1}, "bool"), VALUE(&(int8_t){-2}, "int8"),
                VALUE(&(uint8_t){203}, "uint8"), VALUE(&(int16_t){-4}, "int16"),
                VALUE(&(uint16_t){60005}, "uint16"), VALUE(&(int32_t){-6}, "int32"),
                VALUE(&(uint32_t){4000000007}, "uint32"), VALUE(&(int64_t){-8}, "int64"),
                VALUE(&(uint64_t){1ULL << 63}, "uint64"), VALUE(&(float){1.5f}, "float32"),
                VALUE(&(double){2.5}, "float64"), VALUE(&(long double){3.5L}, wide),
                VALUE(((float[]){7, 2}), "complex64"), ARRAY(r, "float64", 13)) == 0);
  EXPECT_ITEMS(double, r, 1, -2, 203, -4, 60005, -6, 4000000007, -8, 0x1p63, 1.5, 2.5, 3.5, 5);

  struct body by = {1, {.5, .25}, {0, 0}}, b[2] = {{1, {1, 2}, {3, 4}}, {5, {6, 7}, {8, 9}}}, s[2];
  EXPECT(INVOKE("shift", VALUE(&by, BODY), ARRAY(b, BODY, 2), ARRAY(s, BODY, 2)) == 0);
  EXPECT(s[1].id == 6 && s[1].at[1] == 7.25 && s[1].colour.red == 9 && s[0].at[0] == 1.5);

  static struct body many[5000] = {{.id = 3}};
  sclk_argument all = ARRAY(many, BODY, 5000);
  EXPECT(INVOKE("shift", VALUE(many, BODY), all, all) == 0 && many[4999].id == 3);

  float w[3] = {1, 10, 100}, v[2][3] = {{1, 2, 3}, {4, 5, 6}}, weighed[2];
  EXPECT(INVOKE("weigh", ARRAY(w, "float32", 3), ARRAY(v, "float32", 2, 3),
                ARRAY(weighed, "float32", 2)) == 0);
  EXPECT_ITEMS(float, weighed, 321, 654);
  uint32_t bits;
  EXPECT(INVOKE("bits_of", VALUE(w, "float32"), VALUE(&bits, "uint32")) == 0 && bits == 0x3f800000);
}

/* Whether the call made a rank-1 array of these integers. */
static _Bool made(sclk_argument *output, size_t count, const int *wanted) {
  _Bool same = output->rank == 1 && output->shape[0] == count && !strcmp(output->type, "int32") &&
               memcmp(output->data, wanted, count * sizeof *wanted) == 0;
  sclk_global_free(output->data);
  return same;
}

static void makes_outputs(void) {
  int x[2][3] = {{-1, 2, -3}, {5, 0, 7}};
  sclk_argument call[] = {ARRAY(x, "int32", 2, 3), NEW};
  EXPECT(sclk_invoke(find("positive"), call) == 0 && made(&call[1], 3, (int[]){2, 5, 7}));
  call[1] = NEW;
  EXPECT(sclk_invoke(find("odd"), call) == 0 && made(&call[1], 4, (int[]){-1, -3, 5, 7}));
  call[0] = ARRAY(x, "int32", 1), call[1] = NEW;
  EXPECT(sclk_invoke(find("highest"), call) == 0 && call[1].rank == 0 &&
         *(int *)call[1].data == -1);
  sclk_global_free(call[1].data);
  sclk_argument picks[] = {ARRAY(x, "int32", 2, 3), ARRAY(((int[]){5, 1}), "int32", 2), NEW};
  EXPECT(sclk_invoke(find("pick"), picks) == 0 && made(&picks[2], 2, (int[]){7, 2}));
  int counted[3];
  EXPECT(INVOKE("count", VALUE(&x[1][0], "int32"), ARRAY(counted, "int32", 3)) == 0);
  EXPECT_ITEMS(int, counted, 0, 5, 10);
}

static void runs_pieces(void) {
  const sclk_info *node = find("both");
  void *state = sclk_global_alloc(node->state_size);
  int a[4] = {1, 2, 3, 4}, b[1] = {10}, sum[4] = {0}, twice[4];
  sclk_argument ports[] = {ARRAY(a, "int32", 2), ARRAY(b, "int32", 1), ARRAY(sum, "int32", 4),
                           ARRAY(twice, "int32", 1)};
  ports[1].is_last = 1;
  EXPECT(sclk_invoke_reset(node, state) == 0);
  EXPECT(sclk_invoke_piece(node, state, ports) == SCLK_NEED_ROOM);
  ports[3].shape[0] = 3;
  EXPECT(sclk_invoke_piece(node, state, ports) == SCLK_NEED_INPUT && ports[0].data == a + 2);
  ports[0].shape[0] = 2, ports[0].is_last = 1;
  EXPECT(sclk_invoke_piece(node, state, ports) == SCLK_DONE && ports[2].shape[0] == 3);
  EXPECT_ITEMS(int, sum, 11, 0, 0, 0);
  EXPECT_ITEMS(int, twice, 2, 4, 6, 8);
  sclk_global_free(state);
}

/* The call returns this code and message, with no handler set. */
#define REFUSED(code, text, call) EXPECT((call) == -(code) && strstr(sclk_last_fault(), text))

static void refuses_mistakes(void) {
  float x[6] = {1, 2, 3, 4, 5, 6}, r[6] = {0};
  sclk_argument a = VALUE(x, "float32"), in = ARRAY(x, "float32", 6), out = ARRAY(r, "float32", 6);
  REFUSED(SCLK_ERROR_NAME, "description is null", INVOKE("missing", a));
  REFUSED(SCLK_ERROR_TYPE, "argument 3 ('y') of 'saxpy' holds int32, where float32 is needed",
          INVOKE("saxpy", a, in, ARRAY(x, "int32", 6), out));
  REFUSED(SCLK_ERROR_TYPE, "has no type", INVOKE("saxpy", VALUE(x, NULL), in, in, out));
  REFUSED(SCLK_ERROR_TYPE, "where bytes4", INVOKE("bits_of", VALUE(x, "int16"), NEW));
  REFUSED(SCLK_ERROR_SHAPE, "one value is needed", INVOKE("saxpy", in, in, in, out));
  REFUSED(SCLK_ERROR_SHAPE, "'x' is [6], 'y' is [2][3]",
          INVOKE("saxpy", a, in, ARRAY(x, "float32", 2, 3), out));
  REFUSED(SCLK_ERROR_SHAPE, "with 2 offsets", INVOKE("slope", in, out));
  REFUSED(SCLK_ERROR_SHAPE, "does not end in [3]", INVOKE("weigh", in, in, out));
  REFUSED(SCLK_ERROR_SHAPE, "has 1 items, but is declared with 3",
          INVOKE("weigh", a, ARRAY(x, "float32", 2, 3), NEW));
  REFUSED(SCLK_ERROR_SHAPE, "does not divide", INVOKE("total", in, ARRAY(r, "float32", 4)));
  REFUSED(SCLK_ERROR_SHAPE, "no argument of 'noise' has a shape", INVOKE("noise", NEW));
  REFUSED(SCLK_ERROR_SHAPE, "cannot be SCLK_NEW", INVOKE("bump", NEW));
  REFUSED(SCLK_ERROR_SHAPE, "must be SCLK_NEW",
          INVOKE("positive", ARRAY(x, "int32", 6), ARRAY(r, "int32", 6)));
  REFUSED(SCLK_ERROR_SHAPE, "is endless", INVOKE("count", VALUE(x, "int32"), NEW));
  REFUSED(SCLK_ERROR_SHAPE, "determine only 3", INVOKE("halve", in, in, out));
  REFUSED(SCLK_ERROR_EMPTY, "no first element", INVOKE("last", ARRAY(x, "int32", 0), NEW));
  REFUSED(SCLK_ERROR_RANGE, "null pointer", INVOKE("total", ARRAY(NULL, "float32", 6), NEW));
  REFUSED(SCLK_ERROR_RANGE, "not aligned", INVOKE("total", VALUE((char *)x + 1, "float32"), NEW));
  REFUSED(SCLK_ERROR_OVERFLOW, "overflows", INVOKE("total", ARRAY(x, "float32", SIZE_MAX, 2), NEW));
  sclk_argument odd = in, ints = ARRAY(r, "int32", 6);
  REFUSED(SCLK_ERROR_RANGE, "so is 'sum'", INVOKE("both", ints, ints, ints, ints));
  odd.rank = 13;
  REFUSED(SCLK_ERROR_SHAPE, "has rank 13", INVOKE("total", odd, NEW));
  odd = out, odd.strides = (ptrdiff_t[]){0};
  REFUSED(SCLK_ERROR_RANGE, "stride of 0", INVOKE("saxpy", a, in, in, odd));
  REFUSED(SCLK_ERROR_SHAPE, "no gaps", INVOKE("weigh", odd, ARRAY(x, "float32", 2, 3), NEW));
  odd = in, odd.edge = SCLK_CONSTANT;
  REFUSED(SCLK_ERROR_RANGE, "but no value", INVOKE("total", odd, NEW));
  REFUSED(SCLK_ERROR_STATE, "is not a node", sclk_invoke_reset(find("saxpy"), r));
  EXPECT_ITEMS(float, r, 0, 0, 0, 0, 0, 0);
  EXPECT_FAULT(SCLK_ERROR_TYPE, "holds float32", EXPECT(INVOKE("bump", out) < 0));
}

int main(void) {
  describes_kernels();
  describes_nodes();
  matches_direct_calls(1, 0, 3);
  matches_direct_calls(1, 1, 1);
  matches_direct_calls(3, 5, 37);
  matches_direct_calls(2, 3, 9001);
  for (size_t n = 1; n < 7; n++)
    for (size_t m = 1; m < 40; m += 2 + m / 7)
      matches_bounded_calls(n, m, (n + m) % 3 == 0);
  takes_transposed_arrays();
  takes_views();
  knows_positions();
  passes_values();
  makes_outputs();
  runs_pieces();
  refuses_mistakes();
  return failures;
}
