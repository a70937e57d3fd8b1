/* A place that both arms of a branch touch can be loaded whichever is taken. That spares the load
   its mask, and lets a pointer or a bound that is loaded so be read before the loop. */
#include "passes/nest/execute.h"
#include "passes/nest/facts.h"

static bool weaken_guard(loop_nest *nest, nest_item *load, const nest_items *same_place) {
  list_each (each, *same_place) {
    nest_item *other = *each;
    if (ir_type_bytes(other->value->type) != ir_type_bytes(load->value->type) ||
        nest_implies(nest, other->guard, load->guard) ||
        !nest_are_complementary(nest, load->guard, other->guard))
      continue;
    load->guard = nest_either(nest, load->guard, other->guard);
    if (other->kind == ITEM_LOAD)
      other->guard = load->guard;
    return true;
  }
  return false;
}

void speculate_loads(loop_nest *nest, const nest_items *items) {
  arena *memory = nest->job->memory;
  table at_address = table_create(memory);
  list_each (item, *items) {
    if ((*item)->loop)
      speculate_loads(nest, &(*item)->loop->body);
    if (!(*item)->address)
      continue;
    if (!table_get(&at_address, (*item)->address))
      table_put(&at_address, (*item)->address, arena_new(memory, nest_items));
    nest_items *same_place = table_get(&at_address, (*item)->address);
    list_push(memory, *same_place, *item);
  }
  list_each (item, *items)
    while ((*item)->kind == ITEM_LOAD && (*item)->guard &&
           weaken_guard(nest, *item, table_get(&at_address, (*item)->address)))
      continue;
}
