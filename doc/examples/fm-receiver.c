/* A broadcast FM receiver: unsigned 8-bit I and Q at 960 kHz in, 16-bit sound at 48 kHz out.

     gcc -O2 -fplugin=streamclk.so fm-receiver.c -o fm-receiver -lstreamclk -lm
     rtl_sdr -f 100e6 -s 960000 - | ./fm-receiver - | aplay -f S16_LE -r 48000

   With no arguments it receives a second of a tone that it makes itself. */

#include <streamclk.h>

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "lowpass.h"

enum {
  TAPS = 64,
  RADIO_RATE = 960000,
  CHANNEL_RATE = RADIO_RATE / 4,
  SOUND_RATE = CHANNEL_RATE / 5,
  DEVIATION = 75000,
  PIECE = 4096
};

typedef struct {
  uint8_t i, q;
} radio_sample;

static sclk_kernel void dot(const float *h, sclk_stream float w[TAPS], sclk_out float y) {
  for (int k = 0; k < TAPS; k++)
    y += h[k] * w[k];
}

/* The angle between two neighbouring samples is the frequency. */
static sclk_node void discriminate(sclk_stream float i, sclk_stream float q, sclk_out float angle) {
  float last_i = sclk_fby(0, i), last_q = sclk_fby(0, q);
  angle = atan2f(q * last_i - i * last_q, i * last_i + q * last_q);
}

/* The one feedback loop. It runs token by token, and the stages round it in batches. */
static sclk_node void deemphasise(float keep, sclk_stream float x, sclk_out float y) {
  y = (1 - keep) * x + keep * sclk_fby(0, y);
}

static sclk_node void receive(const float *channel, const float *audio, float volume,
                              sclk_stream radio_sample x, sclk_out int16_t y) {
  float i, q, angle, soft, sound;
  dot(channel, sclk_window(x.i - 127.5f, TAPS, 4), i);
  dot(channel, sclk_window(x.q - 127.5f, TAPS, 4), q);
  discriminate(i, q, angle);
  deemphasise(0.92f, angle, soft); /* 50 microseconds */
  dot(audio, sclk_window(soft, TAPS, 5), sound);
  y = (int16_t)(volume * sound);
}

static float channel_taps[TAPS], audio_taps[TAPS];
static sclk_state(receive) state;

/* Returns the number of samples of sound. */
static size_t receive_piece(const radio_sample *radio, size_t count, int16_t sound[PIECE]) {
  sclk_port(const radio_sample) x = {radio, count};
  sclk_port(int16_t) y = {sound, PIECE};
  sclk_run(receive, &state, channel_taps, audio_taps, 8000, &x, &y);
  return PIECE - y.count;
}

static int demonstrate(void) {
  double phase = 0;
  int16_t sound[PIECE], last = 0;
  int rises = 0;
  for (int start = 0; start < RADIO_RATE; start += PIECE) {
    radio_sample radio[PIECE];
    int count = RADIO_RATE - start < PIECE ? RADIO_RATE - start : PIECE;
    for (int n = 0; n < count; n++) {
      phase += 2 * M_PI * DEVIATION / RADIO_RATE * cos(2 * M_PI * 440 * (start + n) / RADIO_RATE);
      radio[n] =
          (radio_sample){(uint8_t)(128 + 100 * cos(phase)), (uint8_t)(128 + 100 * sin(phase))};
    }
    size_t made = receive_piece(radio, (size_t)count, sound);
    for (size_t n = 0; n < made; last = sound[n++])
      rises += last < 0 && sound[n] >= 0;
  }
  printf("received a tone of %d Hz\n", rises);
  return rises != 440;
}

int main(int argc, char **argv) {
  for (int k = 0; k < TAPS; k++) {
    channel_taps[k] = lowpass_tap(k, TAPS, 110000.0 / RADIO_RATE);
    audio_taps[k] = lowpass_tap(k, TAPS, 15000.0 / CHANNEL_RATE);
  }
  sclk_reset(receive, &state);
  if (argc == 1)
    return demonstrate();

  FILE *in = strcmp(argv[1], "-") == 0 ? stdin : fopen(argv[1], "rb");
  if (!in) {
    perror(argv[1]);
    return 1;
  }
  radio_sample radio[PIECE];
  int16_t sound[PIECE];
  for (size_t count; (count = fread(radio, sizeof radio[0], PIECE, in));)
    fwrite(sound, sizeof sound[0], receive_piece(radio, count, sound), stdout);
  return ferror(in) || fflush(stdout) != 0;
}
