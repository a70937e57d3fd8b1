/* The loop language: small, imperative and free of GCC. Marked loops, stream graphs and node
   batches are written in it, the pipeline rewrites it, and the emitter hands it back to GCC.
   build.h makes it, walk.h inspects it and print.h shows it. */
#ifndef PASSES_IR_IR_H
#define PASSES_IR_IR_H

#include "passes/support/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* A place in the user's source. Only the plugin can read it; 0 is unknown. */
typedef uint64_t ir_location;

/* Types */

typedef enum {
  IR_VOID,
  IR_BOOL, /* a truth value, which never lives in memory; C's _Bool in memory is IR_UNSIGNED 8 */
  IR_SIGNED,
  IR_UNSIGNED,
  IR_FLOAT,   /* IEEE single or double */
  IR_POINTER, /* untyped, and counted in bytes */
  IR_OPAQUE,  /* only moved, selected and passed to calls: long double, a whole struct */
} ir_kind;

typedef struct {
  ir_kind kind;
  int bits;   /* of one lane; a vector of IR_BOOL has the bits of the lanes that it selects */
  int lanes;  /* 1 for a scalar */
  void *host; /* the plugin's own name for an opaque type */
} ir_type;

/* Variables */

typedef struct {
  int id;           /* unique in its context, in order of creation */
  const char *name; /* for people; need not be unique */
  ir_type type;
  /* A parameter that is passed as a pointer to its value, which a return writes back. */
  bool by_reference;
  /* If positive, the variable is the constant address of that many bytes in the function's frame,
     aligned for any vector. */
  int64_t storage_bytes;
  /* A pointer parameter to the start of a whole object that no other such parameter overlaps.
     `object_bytes` of it, if that is positive, can always be read. */
  bool is_object;
  int64_t object_bytes;
} ir_var;

typedef LIST(ir_var *) ir_var_list;

/* Calls */

typedef enum {
  IR_EFFECT_NONE,  /* the result depends on the arguments alone */
  IR_EFFECT_ERRNO, /* the same, but it may set errno */
  IR_EFFECT_READS, /* it may read any memory */
  IR_EFFECT_ANY,
} ir_effect;

/* Functions whose meaning the passes or the emitter know. They work lane by lane on vectors. */
typedef enum {
  IR_BUILTIN_NONE,
  IR_BUILTIN_SQRT,
  IR_BUILTIN_FMA,
  IR_BUILTIN_FMIN,
  IR_BUILTIN_FMAX,
  IR_BUILTIN_COPYSIGN,
  IR_BUILTIN_FLOOR,
  IR_BUILTIN_CEIL,
  IR_BUILTIN_TRUNC,
  IR_BUILTIN_RINT,
  /* Only inside the vectoriser: the first operand in the lane before, or else the second. */
  IR_BUILTIN_LANE_BEFORE,
  IR_BUILTIN_MALLOC,
  IR_BUILTIN_FREE,
  IR_BUILTIN_MEMMOVE,
  IR_BUILTIN_MEMSET,
  IR_BUILTIN_PREFETCH,
  IR_BUILTIN_STORE_FENCE,
  /* Only in a region's code, which then never runs as it stands. The first has the guard test its
     operand, and the callee's name is why it fails. The second gives that many bytes. */
  IR_BUILTIN_REQUIRE,
  IR_BUILTIN_SCRATCH,
  /* Only in a wavefront, until passes/threads replaces them: see threads.h. */
  IR_BUILTIN_AWAIT,
  IR_BUILTIN_PASS,
  /* Atomic operations on an index in memory, and a hint for a loop that waits on one. */
  IR_BUILTIN_FETCH_ADD,
  IR_BUILTIN_ACQUIRE,
  IR_BUILTIN_RELEASE,
  IR_BUILTIN_PAUSE,
  /* Move the thread's floating-point modes to and from at most 128 bytes of memory. */
  IR_BUILTIN_SAVE_MODES,
  IR_BUILTIN_LOAD_MODES,
} ir_builtin;

typedef struct ir_function ir_function;

/* What a call reaches: `function` if set, else `host` if set, else `builtin` if set, else the
   external symbol `name`, whose type is taken from the call. */
typedef struct {
  const char *name;
  ir_function *function;
  void *host; /* the plugin's own name for a function, or for an operation on opaque values */
  ir_builtin builtin;
  ir_effect effect;
  bool is_math; /* it would set errno, were that not left open; so it cannot fault */
} ir_callee;

/* Expressions

   They are immutable and shared: two that look alike are one pointer. A statement evaluates all
   of its expression, both arms of a select too, before it has any effect. So whatever can fault
   takes a guard. Unless stated, operands have the result's type. Integer arithmetic wraps. */

typedef enum {
  IR_CONSTANT,  /* `integer` or `real`, in every lane */
  IR_UNDEFINED, /* any value */
  IR_VARIABLE,

  IR_NEG,
  IR_ABS,     /* also of floats */
  IR_NOT,     /* bitwise, or of a truth value */
  IR_CONVERT, /* as a C cast; to IR_BOOL it tests for non-zero */
  IR_BITCAST, /* between types of one size */

  IR_ADD, /* a pointer adds an index */
  IR_SUB, /* of two pointers, an index */
  IR_MUL,
  IR_DIV,       /* as in C; guarded */
  IR_REM,       /* as in C; guarded */
  IR_FLOOR_DIV, /* by a positive divisor, rounding down */
  IR_MIN,       /* `a < b ? a : b` */
  IR_MAX,       /* `a > b ? a : b` */
  IR_AND,
  IR_OR,
  IR_XOR,
  IR_SHL, /* a count out of range gives any value, but no fault */
  IR_SHR,

  IR_EQ, /* comparisons give IR_BOOL, and treat NaNs as C does */
  IR_NE,
  IR_LT,
  IR_LE,
  IR_MUL_OVERFLOWS, /* whether the product of two indices does not fit one */

  IR_SELECT, /* condition, value if true, value if false */
  IR_LOAD,   /* address; guarded. A vector is read from consecutive, unaligned memory */
  IR_CALL,   /* arguments; guarded. With IR_EFFECT_ANY, only as the whole of a statement's value */
  IR_FUNCTION_ADDRESS, /* of `callee` */
  /* Whether the running CPU has machine.h's `ir_isa` at `symbol`. With `integer` set it never makes
     a call, and so may say no before the program's constructors have run. */
  IR_CPU_HAS,

  IR_SPLAT,    /* a scalar in every lane */
  IR_VECTOR,   /* from one scalar for each lane, or from shorter vectors, in order */
  IR_EXTRACT,  /* the result's lanes, starting at lane `integer` of the operand */
  IR_SHUFFLE,  /* two vectors, then a constant IR_VECTOR of positions in the two joined */
  IR_ANY_LANE, /* whether a vector of IR_BOOL has a true lane */
} ir_op;

/* What is known about the memory that a load or store touches. All zeros is "nothing". */
typedef struct {
  /* Within one function, accesses with different non-zero classes never overlap. */
  int alias_class;
  /* In the innermost loop round it, nothing touches this location through another address
     expression. So if the address is invariant there, its value may stay in a register. */
  bool exclusive;
  /* A load that never reads what the two innermost loops round it have stored in their run. */
  bool is_unchanged;
  /* A load that cannot fault even where its guard is false. */
  bool always_readable;
  /* A store of a whole aligned vector that need not be cached. Other threads may not see it until
     IR_BUILTIN_STORE_FENCE. */
  bool bypasses_cache;
} ir_access;

typedef struct ir_expr ir_expr;
struct ir_expr {
  int id; /* unique in its context, in order of creation */
  ir_op op;
  ir_type type;
  int operand_count;
  ir_expr **operands;
  /* Where a guard is false, nothing is touched or called and the result is any value. Null means
     true. It is one truth value, or one for each lane. */
  ir_expr *guard;
  int64_t integer; /* sign- or zero-extended, as the type says */
  double real;
  ir_var *var;
  const ir_callee *callee;
  const void *symbol;
  ir_access access;
  /* The source promises that this arithmetic does not wrap wherever its result matters. */
  bool no_wrap;
  /* For debuggers: where it was first computed, or 0. It is no part of what the expression is. */
  ir_location location;
};

typedef LIST(ir_expr *) ir_expr_list;

/* Statements */

typedef enum {
  IR_ASSIGN, /* var = value */
  IR_STORE,  /* *address = value, where `guard` (null, one truth value or one a lane) holds */
  IR_EVAL,   /* value, for the effect of its call */
  /* var = var `reduce_op` value, where `guard` holds, and free to be regrouped: see vector.h */
  IR_REDUCE,
  IR_DECLARE, /* the storage of `var` is undefined from here, and dead after the enclosing block */
  IR_IF,      /* if (value) body else otherwise */
  /* for (var = lower; var < upper; var += step) body. The counter is an index that only this
     loop assigns, the bounds are evaluated once, and the step is positive. */
  IR_FOR,
  IR_LOOP,   /* body, over and over */
  IR_BREAK,  /* leaves the innermost IR_LOOP or IR_FOR */
  IR_RETURN, /* value, if the function has a result */
} ir_stmt_kind;

typedef enum {
  IR_ALONE,
  IR_SHARED,
  IR_WAVEFRONT
} ir_sharing;

/* What the scheduler proved about an IR_FOR and wants done with it: see vector.h and threads.h. */
typedef struct {
  bool vector;
  int copies;
  ir_sharing threads;
  int slope;
  int most_trips; /* 0 if there is no telling */
  bool is_minor;  /* it has a small share of the work, so its code should be small */

  bool pads; /* what its copies leave over may as well take a whole turn */
} ir_loop_plan;

typedef struct ir_stmt ir_stmt;
typedef LIST(ir_stmt *) ir_block;

struct ir_stmt {
  ir_stmt_kind kind;
  ir_location location;
  ir_var *var;
  ir_expr *value;
  ir_expr *address;
  ir_expr *guard;
  ir_access access;
  ir_op reduce_op;
  ir_expr *lower;
  ir_expr *upper;
  int64_t step;
  ir_loop_plan plan;
  ir_block body;
  ir_block otherwise;
};

/* Functions */

typedef struct ir_isa ir_isa;

/* Every variable in the body that is not a parameter is a local of the function. */
struct ir_function {
  const char *name;
  ir_location location;
  ir_type result;
  ir_var_list parameters;
  ir_block body;
  const ir_isa *isa; /* what it may use beyond the command's own target; null for nothing */
  /* Its loops hold long chains of operations that are best run side by side, not in turn. */
  bool interleaves;
  bool is_never_inlined;
  /* Its statements stand in the order that needs the fewest registers. */
  bool keeps_order;
  void *host;     /* the plugin's own name for it, once it has one */
  bool is_common; /* all functions of its name are alike, so a file needs only one */
};

/* Owns all of the above, and the arena that they live in. */
typedef struct ir_context ir_context;

ir_context *ir_context_create(int pointer_bits);
void ir_context_destroy(ir_context *ir);
arena *ir_arena(const ir_context *ir);

ir_type ir_void(void);
ir_type ir_bool(void);
ir_type ir_signed(int bits);
ir_type ir_unsigned(int bits);
ir_type ir_float(int bits);
ir_type ir_opaque(int bits, void *host);
ir_type ir_pointer(const ir_context *ir);

/* The type of counters, extents and byte offsets: signed, of 64 bits on every target. */
ir_type ir_index(void);

/* `type` with another number of lanes. For IR_BOOL, set `bits` afterwards. */
ir_type ir_with_lanes(ir_type type, int lanes);

bool ir_same_type(ir_type a, ir_type b);
bool ir_is_integer(ir_type type);

/* Of all lanes together. */
int ir_type_bytes(ir_type type);

#endif
