/* Ordering equations and finding their cycles. */
#include "passes/equations/order.h"
#include "passes/support/text.h"
#include "testsuite/lib/check.h"

static arena *memory;

/* "01 12" says that equation 0 needs 1, and 1 needs 2. */
static equation_graph graph_of(int count, const char *needs) {
  equation_graph graph = equations_create(memory, count);
  for (size_t i = 0; i < strlen(needs); i += 3)
    equations_add_need(&graph, needs[i] - '0', needs[i + 1] - '0');
  return graph;
}

static const char *order_of(int count, const char *needs) {
  equation_graph graph = graph_of(count, needs);
  equation_order order = equations_order(&graph);
  text out = text_create(memory);
  list_each (group, order.groups) {
    text_separate(&out, " ");
    list_each (member, group->members)
      text_add(&out, "%d", *member);
    text_add(&out, "%s", group->cyclic ? "*" : "");
  }
  return out.bytes;
}

static const char *cycle_of(int count, const char *needs) {
  equation_graph graph = graph_of(count, needs);
  int_list cycle = equations_find_cycle(&graph);
  text out = text_create(memory);
  list_each (member, cycle)
    text_add(&out, "%d", *member);
  return out.bytes;
}

static void needs_come_first(void) {
  CHECK_STRING(order_of(3, ""), "0 1 2");
  CHECK_STRING(order_of(4, "02 21"), "1 2 0 3");
  CHECK_STRING(order_of(4, "01 12 21 33"), "21* 0 3*");
}

static void a_shortest_cycle_is_found(void) {
  CHECK_STRING(cycle_of(3, "01 12"), "");
  CHECK_STRING(cycle_of(2, "11"), "1");
  CHECK_STRING(cycle_of(3, "10 21 02"), "012");
  CHECK_STRING(cycle_of(4, "01 12 23 30 03"), "03");
}

static void a_long_chain_needs_no_stack(void) {
  enum {
    LENGTH = 500000
  };
  equation_graph graph = equations_create(memory, LENGTH);
  for (int i = 0; i < LENGTH; i++)
    equations_add_need(&graph, i, (i + 1) % LENGTH);
  CHECK_INT(equations_find_cycle(&graph).count, LENGTH);
}

int main(void) {
  memory = arena_create();
  RUN(needs_come_first);
  RUN(a_shortest_cycle_is_found);
  RUN(a_long_chain_needs_no_stack);
  arena_destroy(memory);
  return check_status();
}
