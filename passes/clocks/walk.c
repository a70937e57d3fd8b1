/* Finds clocks by running token counters.

   A cut gives each class a count of tokens such that every edge holds. The least cut above any
   counts is unique, and so is the least above two cuts, because every edge is monotone. A solution
   is a rising chain of cuts, one for each instant. The walk takes the smallest steps that it can,
   which keeps bursts small and buffers loose, until it is back in a phase that it has seen. */
#include "passes/clocks/classes.h"

#define WALK_MAX_WORK (INT64_C(1) << 26)
#define WALK_MAX_WORK_ON_LEADS (INT64_C(1) << 22)

typedef struct {
  const class_graph *graph;
  const class_set *set;
  bool loosely;
  int_list steady; /* the roots that never stop */
  int64_t work;
  int64_t lead;   /* the instants by which roots run ahead of the pins */
  bool held_back; /* some root could have run further */
  /* Each of these has an entry for every class of the graph. */
  int64_t *cost;  /* of a root: in proportion to the time between its tokens */
  int64_t *now;   /* the cut after the last instant */
  int64_t *next;  /* the cut being chosen */
  int64_t *trial; /* scratch for one step */
  int64_t *best;  /* the least step found */
  int64_t *saved; /* an earlier cut, to recognise the period by */
  int64_t *tried; /* the search in which a root was last tried */
  int64_t search;
  int_list raised; /* by the last trial, in order */
  int_list candidates;
} walk;

static const clock_class *class_at(const walk *w, int member) {
  return &w->graph->classes.items[member];
}

static void copy_cut(walk *w, int64_t *to, const int64_t *from) {
  list_each (member, w->set->classes)
    to[*member] = from[*member];
  w->work += w->set->classes.count;
}

/* Returns false if that is more than one instant may hold. */
static bool raise_count(walk *w, int member, int64_t count) {
  if (count <= w->trial[member])
    return true;
  w->trial[member] = count;
  list_push(w->graph->memory, w->raised, member);
  const clock_class *raised = class_at(w, member);
  return count < ENDLESS && (!raised->is_root || count - w->now[member] <= raised->burst);
}

static bool restore_edge(walk *w, const class_edge *edge) {
  int64_t child = w->trial[edge->child];
  if (!edge->w)
    return raise_count(w, edge->parent, child);
  int64_t offered = word_sum(edge->w, w->trial[edge->parent]);
  if (offered >= child)
    return raise_count(w, edge->child, offered);
  return raise_count(w, edge->parent, word_date(edge->w, child));
}

/* Makes `trial` the least cut above `from` in which `root` has one more token. */
static bool try_step(walk *w, const int64_t *from, int root) {
  copy_cut(w, w->trial, from);
  w->raised.count = 0;
  if (!raise_count(w, root, from[root] + 1))
    return false;
  for (int i = 0; i < w->raised.count; i++) {
    list_each (index, class_at(w, w->raised.items[i])->edges) {
      const class_edge *edge = &w->graph->edges.items[*index];
      bool in_set = edge->w || w->set->buffered;
      if (++w->work > WALK_MAX_WORK || (in_set && !restore_edge(w, edge)))
        return false;
    }
  }
  return true;
}

/* Whether a smaller step than the trial could be any better. */
static bool trial_is_gentle(const walk *w) {
  list_each (root, w->set->roots)
    if (w->trial[*root] > w->now[*root] + 1)
      return false;
  list_each (index, w->set->edges) {
    const class_edge *edge = &w->graph->edges.items[*index];
    if (w->loosely && !edge->w && w->trial[edge->child] > w->now[edge->parent])
      return false;
  }
  return true;
}

static bool trial_is_below_best(const walk *w) {
  list_each (member, w->set->classes)
    if (w->trial[*member] > w->best[*member])
      return false;
  return true;
}

/* Makes `best` a least step from `now` that `root` needs, by trying the roots that it pulls. */
static bool find_least_step(walk *w, int root) {
  bool found = false;
  w->search++;
  w->candidates.count = 0;
  list_push(w->graph->memory, w->candidates, root);
  while (w->candidates.count > 0 && w->work <= WALK_MAX_WORK) {
    int candidate = w->candidates.items[--w->candidates.count];
    if (w->tried[candidate] == w->search || (found && w->best[candidate] == w->now[candidate]))
      continue;
    w->tried[candidate] = w->search;
    if (try_step(w, w->now, candidate) && (!found || trial_is_below_best(w))) {
      found = true;
      copy_cut(w, w->best, w->trial);
      if (trial_is_gentle(w))
        break;
    }
    list_each (member, w->raised)
      if (class_at(w, *member)->is_root && w->tried[*member] != w->search)
        list_push(w->graph->memory, w->candidates, *member);
  }
  return found;
}

static int64_t time_of(const walk *w, const int64_t *cut, int root) {
  return count_mul(cut[root], w->cost[root]);
}

/* Without pins, an instant is a least step for each of the roots that lag most. */
static bool choose_free_instant(walk *w) {
  int64_t earliest = ENDLESS;
  int64_t shortest = ENDLESS;
  list_each (root, w->steady) {
    earliest = count_min(earliest, time_of(w, w->now, *root));
    shortest = count_min(shortest, w->cost[*root]);
  }
  copy_cut(w, w->next, w->now);
  list_each (root, w->steady) {
    if (w->next[*root] > w->now[*root] || time_of(w, w->now, *root) >= earliest + shortest)
      continue;
    if (!find_least_step(w, *root))
      return false;
    list_each (member, w->set->classes)
      w->next[*member] = count_max(w->next[*member], w->best[*member]);
  }
  return true;
}

/* With pins, an instant holds what they demand, and then lets the roots that lag catch up. */
static bool choose_pinned_instant(walk *w) {
  int instants = w->graph->instants;
  if (!try_step(w, w->now, instants))
    return false;
  copy_cut(w, w->next, w->trial);
  int64_t goal = count_mul(w->next[instants] + w->lead, w->cost[instants]);
  list_each (root, w->steady) {
    while (time_of(w, w->next, *root) < goal && try_step(w, w->next, *root))
      copy_cut(w, w->next, w->trial);
    w->held_back = w->held_back || try_step(w, w->next, *root);
  }
  return true;
}

static bool trial_moves_a_steady_root(const walk *w) {
  list_each (root, w->steady)
    if (w->trial[*root] > w->next[*root])
      return true;
  return false;
}

/* A root that runs dry takes its tokens as they come. Other roots that stop wait to be read. */
static void drain_finite_roots(walk *w) {
  list_each (root, w->set->roots)
    while (class_at(w, *root)->runs_dry && try_step(w, w->next, *root) &&
           !trial_moves_a_steady_root(w))
      copy_cut(w, w->next, w->trial);
}

static bool keeps_proportions(const walk *w, const int64_t *from, const int64_t *to) {
  int first = w->steady.items[0];
  int64_t elapsed = time_of(w, to, first) - time_of(w, from, first);
  list_each (root, w->set->roots)
    if (class_at(w, *root)->finite ? to[*root] != from[*root]
                                   : time_of(w, to, *root) - time_of(w, from, *root) != elapsed)
      return false;
  return true;
}

/* How many instants in a row can take the step from `now` to `next`: long runs cost one step. */
static int64_t count_repeats(const walk *w) {
  if (!keeps_proportions(w, w->now, w->next))
    return 1;
  int64_t repeats = ENDLESS;
  list_each (index, w->set->edges) {
    const class_edge *edge = &w->graph->edges.items[*index];
    int64_t step = w->next[edge->parent] - w->now[edge->parent];
    if (!edge->w && step != w->next[edge->child] - w->now[edge->child])
      return 1;
    if (edge->w && step > 0)
      repeats = count_min(repeats, word_cursor_at(edge->w, w->now[edge->parent]).left / step);
  }
  return repeats == 0 || repeats > WORD_MAX_COUNT ? 1 : repeats;
}

static bool is_back_in_phase(const walk *w) {
  list_each (index, w->set->edges) {
    const class_edge *edge = &w->graph->edges.items[*index];
    int64_t step = w->now[edge->parent] - w->saved[edge->parent];
    if (edge->w && step > 0 &&
        (w->saved[edge->parent] < edge->w->prefix_length || step % edge->w->period_length != 0))
      return false;
  }
  return keeps_proportions(w, w->saved, w->now);
}

static walk start_walk(const class_graph *graph, const class_set *set, bool loosely) {
  walk w = {.graph = graph, .set = set, .loosely = loosely};
  int64_t **arrays[] = {&w.cost, &w.now, &w.next, &w.trial, &w.best, &w.saved, &w.tried};
  for (int i = 0; i < COUNT_OF(arrays); i++)
    *arrays[i] = arena_array(graph->memory, int64_t, graph->classes.count);
  list_each (root, set->roots)
    if (!class_at(&w, *root)->finite)
      list_push(graph->memory, w.steady, *root);
  int64_t common = 1;
  list_each (root, w.steady)
    common = count_lcm(common, class_at(&w, *root)->rate.tokens);
  list_each (root, w.steady) {
    ratio rate = class_at(&w, *root)->rate;
    w.cost[*root] = common >= ENDLESS ? ENDLESS : count_mul(common / rate.tokens, rate.per);
  }
  return w;
}

/* Moves on to `next` and its repeats. Returns false if a word grew too large. */
static bool take_instants(walk *w, word_builder *letters) {
  int64_t repeats = count_repeats(w);
  bool fits = true;
  for (int i = 0; i < w->set->roots.count; i++) {
    int root = w->set->roots.items[i];
    word_append(&letters[i], w->next[root] - w->now[root], repeats);
    fits &= !letters[i].too_large && time_of(w, w->next, root) < ENDLESS;
  }
  list_each (member, w->set->classes) {
    int64_t step = count_mul(w->next[*member] - w->now[*member], repeats);
    w->now[*member] = count_add(w->now[*member], step);
  }
  return fits;
}

static clock_verdict walk_to_period(walk *w, const word **words) {
  const class_set *set = w->set;
  word_builder *letters = arena_array(w->graph->memory, word_builder, set->roots.count);
  for (int i = 0; i < set->roots.count; i++)
    letters[i] = word_begin(w->graph->memory);

  /* Brent's search for a cycle: the saved cut moves up after 1, 2, 4, ... steps. */
  int64_t prefix_length = 0;
  for (int64_t steps = 1;; steps++) {
    bool chosen = set->pinned ? choose_pinned_instant(w) : choose_free_instant(w);
    if (chosen)
      drain_finite_roots(w);
    if (w->work > WALK_MAX_WORK)
      return CLOCKS_TOO_LARGE;
    if (!chosen)
      return CLOCKS_CONFLICT;
    if (!take_instants(w, letters))
      return CLOCKS_TOO_LARGE;
    if (is_back_in_phase(w))
      break;
    if ((steps & (steps - 1)) == 0) {
      copy_cut(w, w->saved, w->now);
      prefix_length = word_built_length(&letters[0]);
    }
  }
  for (int i = 0; i < set->roots.count; i++)
    words[set->roots.items[i]] = word_finish(&letters[i], prefix_length);
  return CLOCKS_SOLVED;
}

clock_verdict classes_walk(const class_graph *graph, const class_set *set, bool loosely,
                           const word **words) {
  walk w = start_walk(graph, set, loosely);
  clock_verdict verdict = walk_to_period(&w, words);
  /* A pin may ask for more than one instant can give, unless the roots have run ahead of it. */
  int64_t work = WALK_MAX_WORK - WALK_MAX_WORK_ON_LEADS;
  for (int64_t lead = 1;
       verdict == CLOCKS_CONFLICT && w.held_back && lead <= WORD_MAX_COUNT && work <= WALK_MAX_WORK;
       lead *= 2) {
    w = start_walk(graph, set, loosely);
    w.lead = lead;
    w.work = work;
    if (walk_to_period(&w, words) == CLOCKS_SOLVED)
      verdict = CLOCKS_SOLVED;
    work = w.work;
  }
  return verdict;
}
