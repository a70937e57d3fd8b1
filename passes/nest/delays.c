/* `previous = x[i]` ties each iteration to the one before, though only through a value that can be
   had again. Such a local is replaced by that value, one iteration back. */
#include "passes/ir/build.h"
#include "passes/ir/walk.h"
#include "passes/nest/execute.h"
#include "passes/nest/facts.h"

enum {
  MAX_DELAYED_PARTS = 120
};

/* A local that each iteration loads first, and stores once. */
typedef struct {
  nest_item *load;
  ir_expr *first;
  ir_expr *next;
  ir_expr *replacement;
} delay;

typedef struct {
  loop_nest *nest;
  ir_context *ir;
  const nest_items *stores; /* all of the region's */
  const nest_item *place;   /* of the loop */
  LIST(delay) delays;

  nest_items loads; /* new ones */
} delay_finder;

static delay delay_of(const delay_finder *f, nest_item *load) {
  const nest_loop *loop = f->place->loop;
  delay found = {.load = load};
  int stores = 0;
  list_each (each, *f->stores) {
    const nest_item *store = *each;
    if (store->address != load->address)
      continue;
    stores++;
    if (store->guard == load->guard && store->parent == loop)
      found.next = store->value;
    if (store->guard == load->guard && store->parent == loop->parent)
      found.first = store->value;
  }
  found.next = stores == 2 && found.first ? found.next : NULL;
  return found;
}

/* Whether the part can be evaluated for another iteration, once its operands have been. */
static bool can_shift(const delay_finder *f, const ir_expr *part) {
  const nest_item *source = nest_role(f->nest, part).result_of;
  if (!source || source->parent != f->place->loop)
    return part->op != IR_CALL && part->op != IR_DIV && part->op != IR_REM;
  return source->kind == ITEM_LOAD && !nest_facts(f->nest, source->address).data &&
         !(source->guard && nest_facts(f->nest, source->guard).data) &&
         load_is_never_stored(f->nest, source, f->stores);
}

static ir_expr *add_load(delay_finder *f, const nest_item *original, ir_rewriter *back,
                         ir_expr *is_later) {
  nest_item *load = arena_copy(f->nest->job->memory, original, sizeof *original);
  ir_var *result = ir_new_var(f->ir, original->value->var->name, original->value->type);
  nest_set_role(f->nest, result, (var_role){.result_of = load});
  load->value = ir_use(f->ir, result);
  load->address = poly_canonical(f->ir, ir_rewrite(back, original->address));
  load->guard = ir_and(f->ir, ir_rewrite(back, original->guard), is_later);
  list_push(f->nest->job->memory, f->loads, load);
  return load->value;
}

static ir_rewriter replacements(const delay_finder *f) {
  ir_rewriter known = ir_rewriter_create(f->ir);
  list_each (d, f->delays)
    if (d->replacement)
      ir_rewriter_bind(&known, d->load->value->var, d->replacement);
  return known;
}

static bool try_replacing(delay_finder *f, delay *d) {
  ir_context *ir = f->ir;
  const nest_loop *loop = f->place->loop;
  ir_rewriter known = replacements(f);
  ir_expr *next = ir_rewrite(&known, d->next);
  ir_expr_list parts = ir_parts(ir, next);
  list_each (part, parts)
    if (parts.count > MAX_DELAYED_PARTS || !can_shift(f, *part))
      return false;
  ir_expr *is_later = ir_lt(ir, loop->lower, ir_use(ir, loop->counter));
  ir_rewriter back = ir_rewriter_create(ir);
  ir_rewriter_bind(&back, loop->counter, ir_offset(ir, ir_use(ir, loop->counter), -1));
  list_each (part, parts) {
    const nest_item *load = nest_role(f->nest, *part).result_of;
    if (load && load->parent == loop)
      ir_rewriter_bind(&back, (*part)->var, add_load(f, load, &back, is_later));
  }
  d->replacement = ir_select(ir, is_later, ir_rewrite(&back, next), d->first);
  return true;
}

/* One delay may feed another. Returns whether what is left could still run in vectors, as sums of
   integers can; if not, the locals are the cheaper way. */
static bool replace_all(delay_finder *f) {
  for (bool progress = true; progress;) {
    progress = false;
    list_each (d, f->delays)
      progress |= !d->replacement && d->next && try_replacing(f, d);
  }
  list_each (d, f->delays)
    if (!d->replacement && !ir_is_integer(d->load->value->type))
      return false;
  return true;
}

static void unfold_loop(loop_nest *nest, const nest_items *stores, const nest_item *place) {
  nest_loop *loop = place->loop;
  delay_finder f = {.nest = nest, .ir = nest->ir, .stores = stores, .place = place};
  list_each (item, loop->body) {
    if ((*item)->loop)
      return;
    const nest_local *local =
        (*item)->kind == ITEM_LOAD ? nest_role(nest, (*item)->address).local : NULL;
    if (local && local->is_carried && local->scope == loop->parent)
      list_push(nest->job->memory, f.delays, delay_of(&f, *item));
  }
  if (!replace_all(&f) || f.loads.count == 0)
    return;
  ir_rewriter known = replacements(&f);
  nest_rewrite_items(nest, &known, &loop->body);
  list_each (item, loop->body)
    list_push(nest->job->memory, f.loads, *item);
  loop->body = f.loads;
}

void delays_unfold(loop_nest *nest) {
  nest_items all = nest_all_items(nest, &nest->body);
  nest_items stores = {0};
  list_each (item, all)
    if ((*item)->kind == ITEM_STORE)
      list_push(nest->job->memory, stores, *item);
  list_each (item, all)
    if ((*item)->loop)
      unfold_loop(nest, &stores, *item);
}
