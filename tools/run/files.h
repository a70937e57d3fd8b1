/* Where parameters come from and go to. */

#ifndef STREAMCLK_TOOLS_RUN_FILES_H
#define STREAMCLK_TOOLS_RUN_FILES_H

#include "tools/run/npy.h"

/* ---- formats.c */

/* The format of the file at PATH as far as the command tells it. Fails if its name is that of a
   format which would be garbage as raw items. */
file_format format_of(const request *r, const char *path);

/* Whether START has only the characters of a list of numbers. */
bool could_be_written_numbers(const char *start);

/* Fails if a file that starts with these bytes, which a null follows, is of such a format. */
void refuse_foreign_start(const request *r, const char *path, const char *start, size_t length);

/* ---- input.c */

typedef struct {
  const request *request;
  const char *name; /* for messages */
  int fd;           /* or -1, when all that is left is pending */
  bool has_started;
  bool has_ended;
  shape shape;    /* of a .npy file; else NO_SHAPE */
  uint64_t total; /* the bytes of stored items, or UINT64_MAX if only the end will tell */
  uint64_t done;
  const char *pending; /* items that have been read ahead */
  size_t pending_bytes;
  conversion conversion;
  char *staging; /* stored items that wait for it, or null if it is not needed */
  size_t staged_bytes;
  char *loaded; /* what input_load_more has gathered */
  size_t loaded_bytes;
  size_t capacity;
} input;

/* Does not wait for a pipe to have a writer. */
input *input_open(const request *r);

/* Reads and checks the header, if there is one. */
void input_start(input *in);

/* The bytes that it has yet to give, roughly; 0 if that is not known, as for a pipe. */
uint64_t input_size(const input *in);

/* Whether it can be read without waiting, whatever its descriptor says. */
bool input_is_ready(const input *in);

/* Gives up to ROOM bytes of the parameter's items, waiting at most once. ROOM must hold an item. */
size_t input_read(input *in, char *to, size_t room);

/* Adds to `loaded`, waiting at most once. */
void input_load_more(input *in);

/* Returns all the items, and sets *BYTES. */
char *input_load(input *in, size_t *bytes);

/* Fails unless BYTES are a whole number of the parameter's elements. */
void input_check_length(const input *in, uint64_t bytes);

/* The bytes of one of a stream's elements. */
size_t element_bytes(const sclk_parameter_info *p);

/* ---- output.c */

typedef struct output {
  struct output *next;
  const request *request;
  const char *name;
  int fd;
  const char *temporary; /* the file that is written, or null if the destination itself is */
  const char *target;    /* what that replaces */
  bool is_npy;
  bool is_text; /* at a terminal */
  bool is_standard;
} output;

/* A regular file stays as it is until outputs_commit. */
output *output_open(const request *r, bool was_npy);

/* Writes the header of a .npy file, or writes it again. S includes the element's dimensions. */
void output_set_shape(const output *out, const shape *s, bool again);

/* Writes whole elements, waiting at most once. Returns how many of the bytes were taken. */
size_t output_write(const output *out, const char *data, size_t bytes);

void output_write_all(const output *out, const char *data, size_t bytes);

/* Whether any output goes to standard output. */
bool outputs_use_stdout(void);

/* Puts all the files in their places, once every one of them is complete. */
void outputs_commit(void);

#endif
