/* A function that says how often it has been called. */
static int calls;

int counted(int x) {
  calls++;
  return x;
}

int calls_counted(void) {
  return calls;
}
