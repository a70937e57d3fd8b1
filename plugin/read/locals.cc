/* Storage for the local variables that are in memory: arrays, and those whose address is taken. */

#include "plugin/gcc.h"

#include "plugin/read/reader.h"

/* Larger locals of a region stay in the user's frame, so as not to be on the stack twice. */
static const int64_t max_storage_bytes = 64 * 1024;

/* The state in which a block leaves a local that it mentions. */
struct mention {
  flow_node *node;
  bool ends_life;
};

struct local {
  tree declaration;
  LIST(mention) mentions; /* in the order of the code */
  bool mentioned_outside;
};

struct survey {
  frame *f;
  table by_declaration;
  LIST(local *) locals;
  flow_node *node; /* being surveyed; null outside the graph */
};

/* GCC clobbers a variable where its scope ends. */
static bool ends_life(gimple *statement) {
  return gimple_clobber_p(statement) && DECL_P(gimple_assign_lhs(statement));
}

static bool note_mention(gimple *statement, tree base, tree, void *data) {
  survey *s = (survey *)data;
  base = get_base_address(base);
  if (!base || !DECL_P(base) || TREE_CODE(base) == LABEL_DECL ||
      !auto_var_in_fn_p(base, s->f->source->decl))
    return false;
  arena *memory = s->f->shared->memory;
  local *known = (local *)table_get(&s->by_declaration, base);
  if (!s->node) {
    if (known && !ends_life(statement))
      known->mentioned_outside = true;
    return false;
  }
  if (!known) {
    known = arena_new(memory, local);
    known->declaration = base;
    table_put(&s->by_declaration, base, known);
    list_push(memory, s->locals, known);
  }
  list_push(memory, known->mentions, mention{s->node, ends_life(statement)});
  return false;
}

static void survey_block(survey *s, basic_block block) {
  for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
    walk_stmt_load_store_addr_ops(at.phi(), s, nullptr, nullptr, note_mention);
  for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
    if (!is_gimple_debug(gsi_stmt(at)))
      walk_stmt_load_store_addr_ops(gsi_stmt(at), s, note_mention, note_mention, note_mention);
}

/* ---- Lifetimes */

static flow_node *innermost_loop_of(const local *l) {
  flow_node *loop = l->mentions.items[0].node->loop;
  list_each (each, l->mentions)
    while (!loop_holds(loop, each->node))
      loop = loop->outer_loop;
  return loop;
}

/* Whether every way from a mention to the end of an iteration of LOOP ends the local's life. */
static bool dies_in_each_iteration(const flow_graph *graph, const local *l, const flow_node *loop) {
  auto_vec<const mention *> last_mention;
  last_mention.safe_grow_cleared(graph->nodes.count);
  list_each (each, l->mentions)
    last_mention[each->node->order] = each;

  auto_bitmap visited;
  auto_vec<flow_node *> alive;
  list_each (each, l->mentions)
    if (each == last_mention[each->node->order] && !each->ends_life)
      alive.safe_push(each->node);
  while (!alive.is_empty()) {
    flow_node *node = alive.pop();
    list_each (e, node->edges) {
      flow_node *next = graph_node(graph, (*e)->dest);
      if (next == loop || !loop_holds(loop, next))
        return false;
      if (!last_mention[next->order] && bitmap_set_bit(visited, next->order))
        alive.safe_push(next);
    }
  }
  return true;
}

/* The loop whose body is the local's scope, or null. */
static flow_node *scope_of(const flow_graph *graph, const local *l) {
  if (!VAR_P(l->declaration) || DECL_HARD_REGISTER(l->declaration))
    return nullptr;
  flow_node *loop = innermost_loop_of(l);
  return loop && dies_in_each_iteration(graph, l, loop) ? loop : nullptr;
}

/* ---- Storage */

ir_expr *new_storage(frame *f, const char *name, tree type) {
  ir_var *storage = ir_new_storage(f->ir, name, int_size_in_bytes(type));
  if (storage->storage_bytes > max_storage_bytes)
    refuse(f, "a function that is called here has a local variable of more than 64 KiB",
           "pass it the memory as an argument");
  ir_put_declare(&f->at, storage);
  return ir_use(f->ir, storage);
}

static void place_in_loop(frame *f, tree declaration, flow_node *loop) {
  arena *memory = f->shared->memory;
  ir_var *storage = ir_new_storage(f->ir, name_of(memory, declaration),
                                   int_size_in_bytes(TREE_TYPE(declaration)));
  table_put(&f->locals, declaration, ir_use(f->ir, storage));
  if (!table_get(&f->scopes, loop))
    table_put(&f->scopes, loop, arena_new(memory, ir_var_list));
  ir_var_list *scope = (ir_var_list *)table_get(&f->scopes, loop);
  list_push(memory, *scope, storage);
}

static void survey_outside(survey *s) {
  s->node = nullptr;
  basic_block block;
  FOR_EACH_BB_FN (block, s->f->source)
    if (!graph_holds(&s->f->graph, block))
      survey_block(s, block);
}

void place_locals(frame *f, bool whole_function) {
  survey s = {f, table_create(f->shared->memory), {}, nullptr};
  list_each (node, f->graph.nodes) {
    s.node = *node;
    if (s.node->block != f->graph.end)
      survey_block(&s, s.node->block);
  }
  bool outside_is_known = whole_function;
  list_each (each, s.locals) {
    tree declaration = (*each)->declaration;
    if (table_get(&f->locals, declaration))
      continue;
    location_t here = (location_t)f->at.location;
    locate(f, DECL_SOURCE_LOCATION(declaration));
    bool fits = int_size_in_bytes(TREE_TYPE(declaration)) <= max_storage_bytes;
    flow_node *scope = fits ? scope_of(&f->graph, *each) : nullptr;
    if (scope && !outside_is_known) {
      survey_outside(&s);
      outside_is_known = true;
    }
    if (scope && !(*each)->mentioned_outside)
      place_in_loop(f, declaration, scope);
    else if (whole_function)
      table_put(&f->locals, declaration,
                new_storage(f, name_of(f->shared->memory, declaration), TREE_TYPE(declaration)));
    if (ir_expr *storage = (ir_expr *)table_get(&f->locals, declaration))
      region_note(f->shared, declaration, storage);
    f->at.location = here;
  }
}

void declare_locals(frame *f, const flow_node *header) {
  if (ir_var_list *scope = (ir_var_list *)table_get(&f->scopes, header))
    list_each (storage, *scope)
      ir_put_declare(&f->at, *storage);
}
