/* streamclk-run: what its files share. It is a short-lived program, so a failure ends it where it
   is found, and memory is left to the system. */

#ifndef STREAMCLK_TOOLS_RUN_RUN_H
#define STREAMCLK_TOOLS_RUN_RUN_H

#include <streamclk.h>

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
  EXIT_USAGE = 2,
  NO_SHAPE = -1
};

typedef struct {
  int rank; /* or NO_SHAPE */
  size_t extents[SCLK_MAX_RANK];
} shape;

typedef enum {
  FORMAT_GUESS, /* an input by its contents, and an output by its name */
  FORMAT_RAW,
  FORMAT_NPY
} file_format;

/* What the command says of one parameter. */
typedef struct {
  const sclk_info *info;
  const sclk_parameter_info *parameter;
  const char *source;      /* a file or a list of values, or null */
  const char *destination; /* a file, or null */
  shape own_shape;         /* without the element's dimensions */
  const char *edge;
  file_format format;
} request;

typedef struct {
  const sclk_info *info;
  request *requests;
  shape common_shape;
} command;

/* ---- support.c */

/* Each prints its message and ends the program. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fail_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fails if what has been printed cannot be written. */
void flush_stdout(void);

/* Polls, and if BLOCKS waits until one of the files is ready. */
void wait_for_files(struct pollfd *files, int count, bool blocks);

/* Zeroed, and aligned for any item. */
void *allocate(size_t count, size_t size);
char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The product of the extents, or SIZE_MAX if no array could have them. */
size_t count_items(int rank, const size_t *extents);

/* Such as "[4][5]". */
const char *extents_text(int rank, const size_t *extents);

/* The same, or at rank 0 "one value". */
const char *shape_text(int rank, const size_t *extents);

/* OUTER, followed by the dimensions of the parameter's element. */
shape with_element(const request *r, const shape *outer);

bool is_plain(const sclk_parameter_info *p);
bool is_reduction(const sclk_parameter_info *p);

/* ---- command.c */

/* Reads an argument of the form NAME=TEXT. */
void command_add_argument(command *c, const char *word);

/* Reads what follows --shape or --edge. */
void command_add_shape(command *c, const char *text);
void command_add_edge(command *c, const char *text);

/* Decides what is read and what is written, and fails if anything is missing. */
void command_finish(command *c);

/* ---- listing.c */

void list_library(void *library, const char *path);
void describe(FILE *to, const sclk_info *info);

/* ---- values.c */

/* Whether TEXT is a list of values rather than the name of a file. */
bool is_value_list(const char *text);

/* Returns the items that TEXT lists for the parameter, and sets *COUNT. */
void *parse_values(const request *r, const char *text, size_t *count);

void print_values(FILE *to, const sclk_type *type, int rank, const size_t *extents,
                  const char *data);

/* ---- kernel.c and node.c */

void run_kernel(const command *c);
void run_node(const command *c);

/* ---- arguments.c */

sclk_argument load_plain(const request *r);

/* Reports the fault of the last call, and the files of the parameters that it names. */
_Noreturn void fail_call(const command *c, const sclk_argument *arguments);

/* ---- progress.c. It shows only at a terminal, and once the run has taken a second. */

void progress_start(const char *name);

/* Starts a stage of TOTAL bytes, or of an unknown number if that is 0. */
void progress_stage(const char *stage, uint64_t total);
void progress_add(size_t bytes);

/* Removes the line, for good. */
void progress_stop(void);

/* ---- signals.c */

void signals_install(void);

/* Has PATH removed when the program ends, in whatever way. */
void remove_at_end(const char *path);

/* Makes MESSAGE the explanation of any bad access or division from now on; null withdraws it. */
void blame_crashes_on(const char *message);

/* Returns a copy of DATA. An access just outside it ends the program with MESSAGE. */
void *fenced_copy(const void *data, size_t bytes, const char *message);

#endif
