/* Functions that count their calls, for savings.c. */

double counted(double x, int kind);
double tgamma(double x);

volatile int calls[5];

double counted(double x, int kind) {
  calls[kind]++;
  return x;
}

/* Takes the place of the C library's. */
double tgamma(double x) {
  return counted(x, 4);
}
