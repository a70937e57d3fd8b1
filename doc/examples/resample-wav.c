/* Converts a 16-bit WAV file from 44.1 kHz to 48 kHz, in four polyphase stages and constant memory.

     gcc -O2 -fplugin=streamclk.so resample-wav.c -o resample-wav -lstreamclk -lm
     ./resample-wav cd.wav dat.wav

   With no arguments it converts one second of a tone, and says what came out. */

#include <streamclk.h>

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lowpass.h"

enum {
  TAPS = 64, /* in each phase */
  CD_RATE = 44100,
  DAT_RATE = 48000,
  MOST_CHANNELS = 8,
  PIECE = 4096
};

/* A node that gives `up` samples for every `down`. Each firing computes all the phases. */
#define RESAMPLER(name, up, down)                                                                  \
  static sclk_kernel void name##_phases(const float *h, sclk_stream float w[TAPS + down - 1],      \
                                        sclk_out float y[up]) {                                    \
    for (int p = 0; p < up; p++)                                                                   \
      for (int k = 0; k < TAPS; k++)                                                               \
        y[p] += h[p * TAPS + k] * w[p * down / up + k];                                            \
  }                                                                                                \
  static sclk_node void name(const float *h, sclk_stream float x, sclk_out float y) {              \
    float phases[up];                                                                              \
    name##_phases(h, sclk_window(sclk_delay(x, TAPS - 1, 0), TAPS + down - 1, down), phases);      \
    y = sclk_ungroup(phases);                                                                      \
  }

RESAMPLER(two_for_one, 2, 1)
RESAMPLER(four_for_three, 4, 3)
RESAMPLER(five_for_seven, 5, 7)
RESAMPLER(four_for_seven, 4, 7)

typedef struct {
  float stage[4][5 * TAPS];
} filters;

static sclk_node void cd_to_dat(const filters *f, sclk_stream int16_t x, sclk_out int16_t y) {
  float a, b, c, d;
  two_for_one(f->stage[0], x, a);
  four_for_three(f->stage[1], a, b);
  five_for_seven(f->stage[2], b, c);
  four_for_seven(f->stage[3], c, d);
  y = (int16_t)rintf(fminf(fmaxf(d, INT16_MIN), INT16_MAX));
}

static void design(filters *f) {
  static const int ups[] = {2, 4, 5, 4}, downs[] = {1, 3, 7, 7};
  double rate = CD_RATE;
  for (int s = 0; s < 4; s++) {
    int up = ups[s];
    for (int p = 0; p < up; p++)
      for (int k = 0; k < TAPS; k++)
        f->stage[s][p * TAPS + k] = (float)up * lowpass_tap(p * downs[s] % up + (TAPS - 1 - k) * up,
                                                            up * TAPS, 21000 / (rate * up));
    rate = rate * up / downs[s];
  }
}

/* ---- WAV files, on a little-endian machine */

typedef struct {
  char name[4];
  uint32_t bytes;
} chunk;

typedef struct {
  uint16_t encoding, channels;
  uint32_t rate, bytes_a_second;
  uint16_t frame_bytes, bits;
} format;

static void require(int condition, const char *problem) {
  if (!condition) {
    fprintf(stderr, "resample-wav: %s\n", problem);
    exit(1);
  }
}

/* Leaves the file at its samples, and returns the number of frames. */
static size_t read_header(FILE *in, format *found) {
  char start[12];
  require(fread(start, sizeof start, 1, in) && !memcmp(start, "RIFF", 4) &&
              !memcmp(start + 8, "WAVE", 4),
          "the input is not a WAV file");
  for (chunk next;;) {
    require(fread(&next, sizeof next, 1, in), "the input has no samples");
    if (!memcmp(next.name, "data", 4)) {
      require(found->rate == CD_RATE && found->bits == 16 && found->channels >= 1 &&
                  found->channels <= MOST_CHANNELS,
              "the input is not 16-bit sound at 44.1 kHz, with up to 8 channels");
      return next.bytes / (2U * found->channels);
    }
    long skip = (long)next.bytes + next.bytes % 2;
    if (!memcmp(next.name, "fmt ", 4) && next.bytes >= sizeof *found)
      skip -= (long)(sizeof *found * fread(found, sizeof *found, 1, in));
    require(fseek(in, skip, SEEK_CUR) == 0, "the input is cut short");
  }
}

static void write_header(FILE *out, uint16_t channels, uint32_t rate, size_t frames) {
  uint32_t bytes = (uint32_t)(2 * channels * frames);
  struct {
    chunk riff;
    char wave[4];
    chunk format_chunk;
    format sound;
    chunk data;
  } header = {{{'R', 'I', 'F', 'F'}, 36 + bytes},
              {'W', 'A', 'V', 'E'},
              {{'f', 'm', 't', ' '}, sizeof(format)},
              {1, channels, rate, 2 * channels * rate, (uint16_t)(2 * channels), 16},
              {{'d', 'a', 't', 'a'}, bytes}};
  rewind(out);
  require(fwrite(&header, sizeof header, 1, out), "cannot write the output");
}

/* Each channel has a state of its own. Returns the number of frames written. */
static size_t convert(FILE *in, FILE *out) {
  static filters f;
  static sclk_state(cd_to_dat) states[MOST_CHANNELS];
  static int16_t frames_in[PIECE * MOST_CHANNELS], frames_out[2 * PIECE * MOST_CHANNELS];
  design(&f);
  format sound = {0};
  size_t left = read_header(in, &sound), written = 0, channels = sound.channels;
  write_header(out, sound.channels, DAT_RATE, 0);
  for (size_t c = 0; c < channels; c++)
    sclk_reset(cd_to_dat, &states[c]);

  for (size_t got; (got = fread(frames_in, 2 * channels, left < PIECE ? left : PIECE, in));
       left -= got) {
    size_t made = 0;
    for (size_t c = 0; c < channels; c++) {
      int16_t samples[PIECE], results[2 * PIECE];
      for (size_t i = 0; i < got; i++)
        samples[i] = frames_in[i * channels + c];
      sclk_port(const int16_t) x = {samples, got};
      sclk_port(int16_t) y = {results, 2 * PIECE};
      sclk_run(cd_to_dat, &states[c], &f, &x, &y);
      made = (size_t)(y.data - results);
      for (size_t i = 0; i < made; i++)
        frames_out[i * channels + c] = results[i];
    }
    require(fwrite(frames_out, 2 * channels, made, out) == made, "cannot write the output");
    written += made;
  }
  write_header(out, sound.channels, DAT_RATE, written);
  require(fflush(out) == 0, "cannot write the output");
  return written;
}

static void demonstrate(void) {
  FILE *in = tmpfile(), *out = tmpfile();
  require(in && out, "cannot make a temporary file");
  write_header(in, 1, CD_RATE, CD_RATE);
  for (int i = 0; i < CD_RATE; i++)
    fwrite(&(int16_t){(int16_t)lround(10000 * sin(2 * M_PI * 1000 * i / CD_RATE))}, 2, 1, in);
  rewind(in);
  size_t frames = convert(in, out);

  /* A tone of 1 kHz now repeats every 48 samples. */
  int16_t late[96];
  require(fseek(out, 1000, SEEK_CUR) == 0 && fread(late, 2, 96, out) == 96, "cannot read it back");
  double power = 0;
  for (int i = 0; i < 48; i++) {
    require(abs(late[i] - late[i + 48]) <= 2, "the tone has changed its pitch");
    power += late[i] * late[i] / 24.0;
  }
  printf("%zu samples of a 1 kHz tone, amplitude %.0f\n", frames, sqrt(power));
}

int main(int argc, char **argv) {
  if (argc == 1) {
    demonstrate();
    return 0;
  }
  require(argc == 3, "usage: resample-wav IN.wav OUT.wav");
  FILE *in = fopen(argv[1], "rb");
  require(in != NULL, "cannot open the input");
  FILE *out = fopen(argv[2], "wbx");
  require(out != NULL, "cannot create the output, or it exists already");
  convert(in, out);
  return 0;
}
