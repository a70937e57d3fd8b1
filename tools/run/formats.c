/* Tells .npy files from raw ones, and both from files that a user may mistake for either. */

#include "tools/run/files.h"

#include <string.h>

static const struct {
  const char *extensions; /* each with a blank after it */
  const char *magic;
  const char *what;
  bool is_text;
} foreign[] = {
    {".npz .zip ", "PK\3\4", "a .npz or zip archive", false},
    {".wav ", "RIFF", "a WAV file", false},
    {".flac .mp3 .ogg ", "fLaC", "compressed audio", false},
    {".png .jpg .jpeg .tif .tiff .bmp .pgm .ppm ", "\x89PNG", "an image file", false},
    {".h5 .hdf5 .nc ", "\x89HDF", "an HDF5 or NetCDF file", false},
    {".mat ", "MATLAB", "a MATLAB file", false},
    {".gz .xz .bz2 .zst ", NULL, "a compressed file", false},
    {".pkl .pickle .pt ", NULL, "a Python pickle", false},
    {".csv .tsv .txt .json ", NULL, "text", true},
};

enum {
  FOREIGN_COUNT = sizeof foreign / sizeof *foreign,
  FEWEST_TEXT_BYTES = 4 /* fewer could too easily be a raw item */
};

static _Noreturn void refuse_foreign(const char *path, const char *what) {
  fail("%s: looks like %s, but only .npy files and raw items are read and written; convert it, or "
       "add --raw to take its bytes as they are",
       path, what);
}

/* Text may well be meant as raw items of one byte. */
static bool takes_bytes(const request *r) {
  return r->parameter->type && r->parameter->type->size == 1;
}

file_format format_of(const request *r, const char *path) {
  const char *extension = strrchr(path, '.');
  if (r->format != FORMAT_GUESS || !extension)
    return r->format;
  if (strcasecmp(extension, ".npy") == 0)
    return FORMAT_NPY;
  for (int i = 0; i < FOREIGN_COUNT; i++)
    if (strcasestr(foreign[i].extensions, formatted("%s ", extension)) &&
        !(foreign[i].is_text && takes_bytes(r)))
      refuse_foreign(path, foreign[i].what);
  return FORMAT_GUESS;
}

bool could_be_written_numbers(const char *start) {
  return *start && !start[strspn(start, "0123456789+-.eE,; \t\r\n")];
}

static bool is_written_numbers(const char *start, size_t length) {
  return length >= FEWEST_TEXT_BYTES && strlen(start) == length &&
         could_be_written_numbers(start) && strpbrk(start, "0123456789") &&
         strpbrk(start, ",; \t\n");
}

void refuse_foreign_start(const request *r, const char *path, const char *start, size_t length) {
  if (!takes_bytes(r) && format_of(r, path) != FORMAT_NPY && is_written_numbers(start, length))
    fail(
        "%s: looks like numbers written as text; list them, as in %s=\"$(cat FILE)\", or add --raw "
        "to take its bytes as they are",
        path, r->parameter->name);
  for (int i = 0; i < FOREIGN_COUNT; i++) {
    const char *magic = foreign[i].magic;
    if (!magic || length < strlen(magic) || memcmp(start, magic, strlen(magic)) != 0)
      continue;
    if (format_of(r, path) == FORMAT_NPY)
      fail("%s: is not a .npy file, but looks like %s", path, foreign[i].what);
    refuse_foreign(path, foreign[i].what);
  }
}
