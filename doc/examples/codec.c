/* An ordinary C codec, joined to a network by its rates. The network sends sound through the
   encoder and the decoder, and compares what comes back with what went in.

     gcc -O2 -fplugin=streamclk.so codec.c -o codec -lstreamclk -lm  */

#include <streamclk.h>

#include <math.h>
#include <stdio.h>

enum {
  FRAME = 160,
  PACKET = FRAME / 2
};

/* ---- The codec knows nothing of streams: four bits for each difference, in adaptive steps. */

struct codec {
  int predicted;
  int step;
};

static int follow(struct codec *state, int code) {
  int steps = code - 8;
  state->predicted += steps * state->step;
  state->step += steps < -5 || steps > 5 ? state->step / 2 + 1 : -(state->step / 16);
  return state->predicted;
}

#pragma streamclk stream reads(pcm : FRAME) writes(bits : PACKET)
static void encode(struct codec *state, const short *pcm, unsigned char *bits) {
  for (int i = 0; i < FRAME; i++) {
    long steps = lround((double)(pcm[i] - state->predicted) / state->step);
    int code = steps < -8 ? 0 : steps > 7 ? 15 : (int)steps + 8;
    follow(state, code);
    bits[i / 2] = (unsigned char)(i % 2 ? bits[i / 2] | code << 4 : code);
  }
}

#pragma streamclk stream reads(bits : PACKET) writes(pcm : FRAME)
static void decode(struct codec *state, const unsigned char *bits, short *pcm) {
  for (int i = 0; i < FRAME; i++)
    pcm[i] = (short)follow(state, bits[i / 2] >> 4 * (i % 2) & 15);
}

/* ---- The network */

struct power {
  double signal, noise;
};

#pragma streamclk stream reads(sent : 1, error : 1)
static void measure(struct power *sum, const float *sent, const float *error) {
  sum->signal += *sent * *sent;
  sum->noise += *error * *error;
}

static sclk_node void round_trip(struct codec *sender, struct codec *receiver, struct power *sum,
                                 sclk_stream short x, sclk_out unsigned char bits) {
  short heard;
  encode(sender, x, bits);
  decode(receiver, bits, heard);
  short sent = sclk_buffer(x, FRAME); /* x waits here for its frame to come back */
  measure(sum, sent, heard - sent);
}

int main(void) {
  static short sound[8000];
  for (int i = 0; i < 8000; i++)
    sound[i] = (short)(6000 * sin(i * 0.1) + 2000 * sin(i * 0.37));
  struct codec sender = {0, 16}, receiver = {0, 16};
  struct power sum = {0, 0};
  sclk_stream unsigned char bits[];
  round_trip(&sender, &receiver, &sum, sound, bits);
  double decibels = 10 * log10(sum.signal / sum.noise);
  printf("%zu bytes became %zu, with a signal-to-noise ratio of %.0f dB\n", sizeof sound,
         sclk_count(bits), decibels);
  return decibels < 25;
}
