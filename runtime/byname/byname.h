/* What the files for calling by name share. Nothing else in the library refers to them, so a static
   program that only calls kernels needs neither libffi nor the dynamic linker. */

#ifndef STREAMCLK_RUNTIME_BYNAME_H
#define STREAMCLK_RUNTIME_BYNAME_H

#include "runtime/call.h"

#pragma GCC visibility push(hidden)

/* ---- outcome.c */

static inline sclk_trap new_trap(void) {
  return (sclk_trap){.site = {"", SCLK_TRAP_LINE_}};
}

/* Makes the trap's fault the thread's last. */
void sclk_keep_fault(const sclk_trap *trap);

/* Returns whether INFO can be called. If not, that is a fault. */
bool sclk_check_info(sclk_trap *trap, const sclk_info *info);

/* Returns STATUS; or keeps the trap's fault, tells any handler, and returns the negated code. */
int sclk_conclude(const sclk_trap *trap, const sclk_info *info, int status);

/* ---- arguments.c */

/* An argument, checked against its parameter and put as compiled code takes it. */
typedef struct {
  const sclk_info *info;
  const sclk_parameter_info *parameter;
  sclk_argument *given;
  sclk_trap *trap;
  sclk_array array;
  void *connector; /* for an output whose length only the call can tell */
} binding;

static inline bool is_plain(const sclk_parameter_info *p) {
  return p->role == SCLK_PARAMETER_VALUE || p->role == SCLK_PARAMETER_POINTER;
}

static inline bool is_written(const sclk_parameter_info *p) {
  return !is_plain(p) && p->role != SCLK_PARAMETER_STREAM;
}

static inline bool is_reduced(const sclk_parameter_info *p) {
  return p->role == SCLK_PARAMETER_REDUCE || p->role == SCLK_PARAMETER_ACCUMULATE;
}

/* Reports that the argument is or has what FORMAT says, and returns false. */
bool sclk_refuse_argument(const binding *b, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Describes the given array in `array`. Returns false after a fault. */
bool sclk_bind_array(binding *b);

/* Fills in a binding for each parameter, and in ADDRESSES that of its value or its `array`. An
   SCLK_NEW output is left an empty connector. Returns false after a fault. */
bool sclk_bind_arguments(sclk_trap *trap, const sclk_info *info, sclk_argument *arguments,
                         binding *bindings, void **addresses);

/* ---- entry.c */

/* A call on whole streams, whose arguments have been checked. */
typedef struct {
  const sclk_info *info;
  sclk_trap *trap;
  binding *bindings;
  void **addresses;
  call_domain domain; /* of a kernel */
} invocation;

/* EXTENTS is null, or as `entry_` takes it. */
void sclk_call_entry(const invocation *call, const ptrdiff_t *extents);

/* ---- dense.c */

/* Runs as much of the call as it can by the entry's vector code, and the rest in the plain form. */
void sclk_run_kernel(invocation *call);

/* ---- types.c */

/* The size of the type that NAME spells, or 0 if it spells none. */
size_t sclk_size_of_type(const char *name);

/* ---- symbols.c */

/* Sees a symbol that a library defines, and returns whether to go on. */
typedef bool symbol_visitor(const char *symbol, void *context);

void sclk_visit_symbols(void *library, symbol_visitor *visit, void *context);

/* ---- older.c */

/* Makes up a description for an sclk_kernel_info or an sclk_node_info. Null after a fault. */
const sclk_info *sclk_describe_older(sclk_trap *trap, const void *code, bool is_node);

#pragma GCC visibility pop

#endif
