/* What the passes know about the target. The plugin fills it in from GCC, in one place. */
#ifndef PASSES_IR_MACHINE_H
#define PASSES_IR_MACHINE_H

#include "passes/ir/ir.h"

/* One vector unit that code can be built for. */
struct ir_isa {
  const char *name; /* as people know it, such as "AVX2" */
  int vector_bytes; /* 0 if there are no vectors */
  int vector_registers;
  /* The narrowest lanes that masked loads and stores work on; 0 if there are none. */
  int masked_lane_bits;
  const void *host; /* the plugin's own notes on it; null for the command's own target */
  /* The narrowest lanes that it can shuffle in any way in a few steps; 0 for all. */
  int shuffled_lane_bits;
};

enum {
  MACHINE_MAX_ISAS = 4
};

typedef struct {
  /* Widest first. The last is the command's own target; the others are chosen at run time. */
  const ir_isa *isas[MACHINE_MAX_ISAS];
  int isa_count;
  /* GCC's tuning keeps its own vectors shorter than those of the command's target. */
  bool gcc_holds_back;
  int64_t line_bytes;
  int64_t l1_bytes;
  int64_t l2_bytes;
  /* Outputs of this size would leave the cache before they are read; 0 if no store can bypass it.
   */
  int64_t bypass_bytes;
  /* If one byte of such a block can be read, all can; 0 if that is not sure. */
  int64_t page_bytes;
  /* Each loop gets as few versions of its body as can be. */
  bool spares_code;
  /* Under a sanitizer no load may read a byte that the original did not. */
  bool exact_loads;
  /* Loops may use libgomp's threads; and do so at any size, for the sake of tests. */
  bool has_threads;
  bool always_threads;
} ir_machine;

#endif
