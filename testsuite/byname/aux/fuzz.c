/* Feeds the .npy reader of streamclk-run with damaged files, under the sanitizers. Each must either
   load as many items as its header says, or be refused with a message that names it.
   Usage: fuzz SEED COUNT. This is not for clang, which lacks the program's flags. */
#include "testsuite/lib/bits.h"
#include "tools/run/files.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const sclk_type int16 = {"int16", "short", SCLK_TYPE_SIGNED, 2, 2, 0, NULL};
static const sclk_type int8 = {"int8", "char", SCLK_TYPE_SIGNED, 1, 1, 0, NULL};
static const sclk_type float32 = {"float32", "float", SCLK_TYPE_REAL, 4, 4, 0, NULL};
static const sclk_type bytes4 = {"bytes4", "union u", SCLK_TYPE_BYTES, 4, 4, 0, NULL};
static const size_t two = 2;
static const sclk_member inner_members[] = {{"n", 0, &int16, 0, NULL}};
static const sclk_type inner = {"{}", "struct i", SCLK_TYPE_STRUCT, 2, 2, 1, inner_members};
static const sclk_member members[] = {
    {"s", 0, &int8, 1, &two}, {"v", 4, &float32, 1, &two}, {"i", 12, &inner, 1, &two}};
static const sclk_type outer = {"{}", "struct o", SCLK_TYPE_STRUCT, 16, 4, 3, members};

static const struct {
  const char *header;
  const sclk_type *type;
} seeds[] = {{"{'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }   \n", &float32},
             {"{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 3L, 4L), }\n", &int16},
             {"{'descr': '|V4', 'fortran_order': True, 'shape': (), }\n", &bytes4},
             {"{'descr': '>c8', 'fortran_order': True, 'shape': (2, 0, 3), }\n", NULL},
             {"{'descr': [('s', '|S2'), ('', '|V1'), (('t', 'v'), '>f4', (2,)), ('i', [('n', "
              "'<i2')], (2,))],"
              " 'fortran_order': True, 'shape': (2, 2), }\n",
              &outer}};

static const char *const words[] = {"(",
                                    ")",
                                    "[",
                                    "]",
                                    "'",
                                    "\"",
                                    "\\",
                                    ",",
                                    "0",
                                    "1",
                                    "9",
                                    "-",
                                    "\xe9",
                                    "()",
                                    "u",
                                    "[]",
                                    "1, ",
                                    "True",
                                    "4294967296",
                                    "'<f4'",
                                    "'|V0'",
                                    "S",
                                    "c",
                                    "V",
                                    "b",
                                    ">",
                                    "L",
                                    "}",
                                    "('a', [",
                                    "('', '|V999999999999'), ",
                                    "9223372036854775807",
                                    "18446744073709551616",
                                    "('s', '|S2'), "};

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static uint64_t state;

static size_t below(size_t limit) {
  return next_random(&state) % limit;
}

static size_t mutate(char *text, size_t length) {
  size_t at = below(length + 1), cut = below(3) ? below(3) : below(20);
  cut = cut < length - at ? cut : length - at;
  char byte[2] = {(char)below(256)};
  const char *word = below(4) == 0 ? "" : below(8) ? words[below(COUNT_OF(words))] : byte;
  size_t size = word == byte ? 1 : strlen(word), copies = below(30) ? 1 : 40;
  memmove(text + at + copies * size, text + at + cut, length - at - cut);
  for (size_t i = 0; i < copies; i++)
    memcpy(text + at + i * size, word, size);
  return length + copies * size - cut;
}

static size_t make_file(char *file, const char *header) {
  int major = 1 + (int)below(3);
  size_t start = major == 1 ? 10 : 12, length = strlen(header);
  memcpy(file + start, header, length);
  for (size_t edits = below(4); edits > 0; edits--)
    length = mutate(file + start, length);
  memcpy(file, NPY_MAGIC "\0\0", 8);
  file[6] = (char)major;
  for (size_t i = 8; i < start; i++)
    file[i] = (char)(length >> 8 * (i - 8));
  size_t items = below(4) ? 2000 : below(60);
  fill_bytes(file + start + length, items, state);
  return below(10) ? start + length + items : mutate(file, below(start + length));
}

/* The reader ends a refusal with exit, which the link sends here. */
static jmp_buf refused;

_Noreturn void __wrap_exit(int status);

void __wrap_exit(int status) {
  longjmp(refused, status);
}

static bool loads(input *in) {
  if (setjmp(refused))
    return false;
  input_start(in);
  size_t bytes;
  sclk_global_free(input_load(in, &bytes));
  if (bytes != count_items(in->shape.rank, in->shape.extents) * in->conversion.wanted_size)
    abort();
  return true;
}

int main(int argc, char **argv) {
  static char file[1 << 14], message[1 << 16];
  state = strtoull(argv[1], NULL, 10);
  long count = atol(argv[argc - 1]), loaded = 0;
  int fd = memfd_create("fuzz", 0);
  stderr = fmemopen(message, sizeof message, "w");
  for (long i = 0; i < count; i++) {
    size_t seed = below(COUNT_OF(seeds)), length = make_file(file, seeds[seed].header);
    if (ftruncate(fd, 0) != 0 || pwrite(fd, file, length, 0) < 0 || lseek(fd, 0, SEEK_SET) != 0)
      abort();
    sclk_parameter_info parameter = {"x", SCLK_PARAMETER_POINTER, .type = seeds[seed].type};
    request r = {&(sclk_info){.name = "k"}, &parameter, "-", .format = FORMAT_NPY};
    input *in = input_open(&r);
    in->fd = fd;
    rewind(stderr);
    if (loads(in))
      loaded++;
    else if (fflush(stderr) != 0 || !strstr(message, "streamclk-run: standard input: "))
      abort();
    sclk_global_free(in->staging);
  }
  printf("%ld loaded, %ld refused\n", loaded, count - loaded);
}
