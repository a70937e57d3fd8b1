/* The plan of a node: the tables that the compiler writes and the runtime follows.

   A node is a Kahn network of stages joined by queues. Each queue has one writer and any number of
   readers, and is measured in bytes. So windows, delays, regular sampling and ungrouping need no
   stage: they are a reader's start, size and hop.

   Libraries hold plans, so a released version of this format never changes. Every field is a 64-bit
   integer, which gives it one layout on the compiler's machine and on the target. The compiler
   includes this file too. */
#ifndef STREAMCLK_RUNTIME_NODE_PLAN_H
#define STREAMCLK_RUNTIME_NODE_PLAN_H

#include <stdint.h>

enum {
  PLAN_VERSION = 1,
  PLAN_NONE = -1
};

/* More than any count of tokens or bytes. */
#define PLAN_ENDLESS (INT64_MAX / 4)

/* Function 0 of a plan, unless it is null, is a shortcut for pieces of a few tokens. It fires
   stages one token at a time, and returns 1 if the node then needs input or 0 to leave the rest to
   a sweep. */
typedef int32_t plan_shortcut(void *state, void *const *arguments);

/* The tables follow this header in the order of their counts. */
typedef struct {
  int64_t version;
  int64_t stamp; /* never 0; it marks the states of this plan */
  int64_t state_bytes;
  int64_t state_alignment;
  int64_t flags;
  int64_t most_pointers; /* that any function of the plan takes */
  int64_t first_running; /* the stages before it set up queues, and take no part in a sweep */
  int64_t stage_count;
  int64_t queue_count;
  int64_t reader_count;
  int64_t parameter_count;
  int64_t pattern_count;
} plan_header;

enum {
  PLAN_HAS_GENERATORS = 1 << 0, /* some stage is STAGE_ON_DEMAND */
  PLAN_HAS_SOURCES = 1 << 1,    /* and calls a function of the user's, so demand must be exact */
  PLAN_HAS_CONSTANTS = 1 << 2,
  PLAN_PACES_INPUTS = 1 << 3, /* it has several, and plain parameters that may change */
};

/* One firing of a stage takes a token from each reader and writes one to each queue, unless it
   says otherwise here. */
typedef enum {
  STAGE_PREFILL,  /* before the first call, puts `argument` delayed tokens in `first_queue` */
  STAGE_CONSTANT, /* before each call, computes the one token of a queue that is read with hop 0 */
  STAGE_INPUT,    /* from parameter `argument` */
  STAGE_OUTPUT,   /* to parameter `argument` */
  STAGE_LOOP,     /* by `function` */
  /* `function` fires the `argument` stages that follow, which feed one another, in lockstep. Its
     readers and queues are all of theirs. */
  STAGE_GROUP,
  /* These two follow `pattern`, or without one the truth values of their last reader. Their
     `function`, if any, does whole periods of the pattern. */
  STAGE_SAMPLE, /* takes a token, and passes it on for a 1 */
  STAGE_MERGE,  /* passes on a token of its first reader for a 1, and of its second for a 0 */
  /* Runs the node that is `function`, with its state at `argument`. It has a reader for each of
     that node's inputs and plain parameters, in order. */
  STAGE_NODE,
} stage_kind;

enum {
  STAGE_FREE = 1 << 0,       /* no input of the node reaches it */
  STAGE_ON_DEMAND = 1 << 1,  /* it could run for ever, so it fires only as far as it is wanted */
  STAGE_CALLS_OUT = 1 << 2,  /* it runs even if its tokens are not needed */
  STAGE_OWN_THREAD = 1 << 3, /* it runs on the calling thread only */
  STAGE_IN_GROUP = 1 << 4,
};

typedef struct {
  int64_t kind;
  int64_t flags;
  int64_t function;
  int64_t argument;
  int64_t pattern;
  int64_t first_reader;
  int64_t reader_count;
  int64_t first_queue;
  int64_t queue_count;
  int64_t cycle_start;    /* of the last stage of a feedback loop, the first; else PLAN_NONE */
  int64_t cycle_shortcut; /* a function, perhaps null, that is a shortcut for that loop alone */
} plan_stage;

typedef struct {
  int64_t writer;
  int64_t first_reader;
  int64_t offset;   /* of its bytes in the state */
  int64_t step;     /* the bytes that one firing writes */
  int64_t head;     /* the bytes of delayed tokens that it starts with */
  int64_t limit;    /* the most unread bytes that it may hold */
  int64_t capacity; /* above the limit, so that the unread bytes seldom move back to the start */
  int64_t port;     /* an output that is its only reader and may be written directly, if any */
} plan_queue;

/* How a reader stands to its queue's writer. */
typedef enum {
  READER_APART,
  READER_IN_GROUP,  /* both are in one STAGE_GROUP */
  READER_OF_ITSELF, /* the stage's own function keeps the two in order */
} reader_tie;

/* Its token i is the `size` bytes at `start + i * hop` in the queue. */
typedef struct {
  int64_t queue;
  int64_t stage;
  int64_t next; /* of the same queue */
  int64_t start;
  int64_t size;
  int64_t hop;
  int64_t tie;
} plan_reader;

typedef enum {
  PARAMETER_VALUE,
  PARAMETER_POINTER,
  PARAMETER_INPUT,
  PARAMETER_OUTPUT,
} parameter_role;

typedef struct {
  int64_t role;
  int64_t bytes; /* of the value, or of one token */
  int64_t stage; /* of a port */
} plan_parameter;

/* Binary words are trees of these. A part repeats its unit, of `length` letters with `weight` ones,
   for `span` letters. The unit is its children in order or, with none, the low bits of `bits`. A
   whole word is a part whose last child is the period, with an endless span. */
typedef struct {
  int64_t start;       /* within the parent's unit */
  int64_t ones_before; /* likewise */
  int64_t span;
  int64_t length;
  int64_t weight;
  int64_t first_child;
  int64_t child_count;
  int64_t bits;
} plan_pattern;

enum {
  PATTERN_MAX_BITS = 62
};

/* A state is a state_header, a stage_state for each stage, a queue_state for each queue, a position
   for each reader, and then the queues' bytes. Positions count from the start of a queue's bytes,
   so they stay small on an endless stream. */
typedef struct {
  int64_t stamp;
  int64_t started;
} state_header;

typedef struct {
  int64_t phase;  /* the position in its pattern; in a group, its lead over the slowest member */
  int64_t wanted; /* firings */
  int32_t finished;
  int32_t busy; /* a thread is running its function */
} stage_state;

typedef struct {
  int64_t written;
  int32_t ended;
  int32_t users; /* threads that hold pointers into it */
} queue_state;

#endif
