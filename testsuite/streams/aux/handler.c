/* Sets a handler that counts faults and returns, out of sight of the file that is tested. */
#include <streamclk.h>

int fault_count;

static void count_fault(const sclk_error *error, void *context) {
  (void)error, (void)context;
  fault_count++;
}

void handle_faults(int wanted) {
  sclk_set_error_handler(wanted ? count_fault : NULL, NULL);
}
