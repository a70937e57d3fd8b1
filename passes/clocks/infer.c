/* Clock inference. Each island is solved by itself, in steps of its own. Its steps are then spaced
   evenly in time and delayed as little as its buffers allow. Where no such spacing fits, the whole
   part is walked instead. */
#include "passes/clocks/classes.h"

typedef struct {
  arena *memory;
  const clock_system *system;
  bool causal; /* whether cycles of flows matter */
  class_graph graph;
  const word *every_instant;
  const word **words; /* for each class */
  word_fit *fits;     /* for each constraint */
  bool *loose;        /* for each constraint; a buffer of a part not yet solved counts as loose */
  bool *derived;      /* scratch, for each class */
} solver;

static const class_edge *edge_at(const solver *s, int index) {
  return &s->graph.edges.items[index];
}

/* Given the words of the set's roots, finds its other words and checks every `on`. */
static clock_verdict derive_from_roots(solver *s, const class_set *set) {
  int_list known = {0};
  list_each (member, set->classes) {
    s->derived[*member] = s->graph.classes.items[*member].is_root;
    if (s->derived[*member])
      list_push(s->memory, known, *member);
  }
  for (int i = 0; i < known.count; i++) {
    int parent = known.items[i];
    if (!s->words[parent])
      return CLOCKS_TOO_LARGE;
    list_each (index, s->graph.classes.items[parent].edges) {
      const class_edge *edge = edge_at(s, *index);
      if (!edge->w || edge->parent != parent)
        continue;
      const word *child = word_on(s->memory, s->words[parent], edge->w);
      if (!child)
        return CLOCKS_TOO_LARGE;
      if (s->derived[edge->child] && !word_equal(child, s->words[edge->child]))
        return CLOCKS_CONFLICT;
      if (!s->derived[edge->child])
        list_push(s->memory, known, edge->child);
      s->derived[edge->child] = true;
      s->words[edge->child] = child;
    }
  }
  return CLOCKS_SOLVED;
}

static clock_verdict walk_and_derive(solver *s, const class_set *set, bool loosely) {
  clock_verdict verdict = classes_walk(&s->graph, set, loosely, s->words);
  return verdict == CLOCKS_SOLVED ? derive_from_roots(s, set) : verdict;
}

static clock_verdict solve_island(solver *s, const class_set *island) {
  bool one_rate = true;
  list_each (root, island->roots) {
    s->words[*root] = s->every_instant;
    one_rate &= ratio_equal(s->graph.classes.items[*root].rate,
                            s->graph.classes.items[island->roots.items[0]].rate);
  }
  clock_verdict verdict = one_rate ? derive_from_roots(s, island) : CLOCKS_CONFLICT;
  return verdict == CLOCKS_CONFLICT ? walk_and_derive(s, island, true) : verdict;
}

/* The islands of a part, each by its first root. */
static int_list islands_of(const solver *s, const class_set *part) {
  int_list islands = {0};
  list_each (root, part->roots) {
    int island = s->graph.classes.items[*root].island;
    if (s->graph.islands.items[island].roots.items[0] == *root)
      list_push(s->memory, islands, island);
  }
  return islands;
}

/* Puts an island's steps on a clock. */
static clock_verdict activate(solver *s, int island, const word *steps) {
  if (steps && word_is_constant(steps, 1))
    return CLOCKS_SOLVED;
  list_each (member, s->graph.islands.items[island].classes) {
    s->words[*member] = word_on(s->memory, steps, s->words[*member]);
    if (!s->words[*member])
      return CLOCKS_TOO_LARGE;
  }
  return CLOCKS_SOLVED;
}

static ratio step_rate(const solver *s, int island) {
  int root = s->graph.islands.items[island].roots.items[0];
  return ratio_div(s->graph.classes.items[root].rate, word_rate(s->words[root]));
}

/* Without pins, the busiest island takes one step in each instant. */
static clock_verdict space_evenly(solver *s, const class_set *part, const int_list *islands) {
  ratio unit = {part->pinned ? 1 : 0, 1};
  list_each (island, *islands)
    if (!part->pinned && ratio_less(unit, step_rate(s, *island)))
      unit = step_rate(s, *island);
  clock_verdict verdict = CLOCKS_SOLVED;
  list_each (island, *islands) {
    ratio rate = ratio_div(step_rate(s, *island), unit);
    if (verdict == CLOCKS_SOLVED)
      verdict = activate(s, *island, ratio_overflowed(rate) ? NULL : word_regular(s->memory, rate));
  }
  return verdict;
}

static int_list find_tight_cycle(const solver *s, arena *memory) {
  equation_graph flows = equations_create(memory, s->system->clock_count);
  list_each (flow, s->system->flows)
    if (flow->buffer < 0 || !s->loose[flow->buffer])
      equations_add_need(&flows, flow->to, flow->from);
  return equations_find_cycle(&flows);
}

/* A buffer as a bound on delays: the reader's is at least the writer's plus `least`. */
typedef struct {
  int writer;
  int reader;
  int64_t least;
  bool keep_loose;
  int constraint;
} delay_bound;

typedef LIST(delay_bound) delay_bounds;

/* Longest paths. Returns false if a cycle of bounds, or a pin, cannot be met. */
static bool raise_delays(solver *s, const delay_bounds *bounds, int64_t *delays) {
  bool changed = true;
  for (int round = 0; changed; round++) {
    changed = false;
    list_each (bound, *bounds) {
      int64_t needed = delays[bound->writer] + bound->least + bound->keep_loose;
      if (needed <= delays[bound->reader])
        continue;
      if (round > bounds->count || needed >= ENDLESS ||
          s->graph.islands.items[bound->reader].pinned)
        return false;
      delays[bound->reader] = needed;
      changed = true;
    }
  }
  list_each (bound, *bounds)
    s->loose[bound->constraint] = delays[bound->reader] - delays[bound->writer] > bound->least;
  return true;
}

/* Finds a tight cycle, and asks one buffer on it to be loose. */
static clock_verdict loosen_a_cycle(const solver *s, delay_bounds *bounds, bool *loosened) {
  arena *scratch = arena_create();
  int_list cycle = find_tight_cycle(s, scratch);
  *loosened = false;
  for (int i = 0; i < cycle.count && !*loosened; i++) {
    list_each (bound, *bounds) {
      const clock_constraint *buffer = &s->system->constraints.items[bound->constraint];
      if (!*loosened && bound->writer != bound->reader && buffer->made == cycle.items[i] &&
          buffer->source == cycle.items[(i + 1) % cycle.count] &&
          !s->graph.islands.items[bound->reader].pinned && !bound->keep_loose)
        *loosened = bound->keep_loose = true;
    }
  }
  arena_destroy(scratch);
  return cycle.count > 0 && !*loosened ? CLOCKS_CYCLE : CLOCKS_SOLVED;
}

static clock_verdict delay_islands(solver *s, const class_set *part, const int_list *islands) {
  delay_bounds bounds = {0};
  list_each (index, part->edges) {
    const class_edge *edge = edge_at(s, *index);
    if (edge->w)
      continue;
    delay_bound bound = {
        s->graph.classes.items[edge->parent].island, s->graph.classes.items[edge->child].island,
        word_least_delay(s->words[edge->parent], s->words[edge->child]), false, edge->constraint};
    list_push(s->memory, bounds, bound);
  }
  if (bounds.count == 0)
    return CLOCKS_SOLVED;

  int64_t *delays = arena_array(s->memory, int64_t, s->graph.islands.count);
  clock_verdict verdict = CLOCKS_SOLVED;
  for (bool loosened = true; loosened;) {
    if (!raise_delays(s, &bounds, delays))
      return CLOCKS_CONFLICT;
    loosened = false;
    if (s->causal)
      verdict = loosen_a_cycle(s, &bounds, &loosened);
  }
  list_each (island, *islands)
    if (verdict == CLOCKS_SOLVED && delays[*island] > 0)
      verdict = activate(s, *island, word_delayed(s->memory, s->every_instant, delays[*island]));
  return verdict;
}

/* Sizes the part's buffers, and checks all that choosing its words may have left untrue. */
static clock_verdict accept_part(solver *s, const class_set *part) {
  list_each (root, part->roots)
    if (s->words[*root]->largest_letter > s->graph.classes.items[*root].burst)
      return CLOCKS_CONFLICT;
  bool buffered = false;
  list_each (index, part->edges) {
    const class_edge *edge = edge_at(s, *index);
    if (edge->w)
      continue;
    word_fit fit = word_adapt(s->words[edge->parent], s->words[edge->child]);
    if (fit.verdict != FIT_ADAPTABLE)
      return fit.verdict == FIT_TOO_LARGE ? CLOCKS_TOO_LARGE : CLOCKS_CONFLICT;
    s->fits[edge->constraint] = fit;
    s->loose[edge->constraint] = fit.tight_instant == 0;
    buffered = true;
  }
  bool cyclic = s->causal && buffered && find_tight_cycle(s, s->memory).count > 0;
  return cyclic ? CLOCKS_CYCLE : CLOCKS_SOLVED;
}

static clock_verdict walk_part(solver *s, const class_set *part, bool loosely) {
  clock_verdict verdict = walk_and_derive(s, part, loosely);
  return verdict == CLOCKS_SOLVED ? accept_part(s, part) : verdict;
}

static clock_verdict solve_part(solver *s, const class_set *part) {
  /* A root that stops has no even spacing. */
  list_each (root, part->roots)
    if (s->graph.classes.items[*root].finite)
      return walk_part(s, part, false) == CLOCKS_SOLVED ? CLOCKS_SOLVED : walk_part(s, part, true);
  int_list islands = islands_of(s, part);
  clock_verdict verdict = CLOCKS_SOLVED;
  list_each (island, islands)
    if (verdict == CLOCKS_SOLVED)
      verdict = solve_island(s, &s->graph.islands.items[*island]);
  if (verdict != CLOCKS_SOLVED)
    return verdict;

  verdict = space_evenly(s, part, &islands);
  if (verdict == CLOCKS_SOLVED)
    verdict = delay_islands(s, part, &islands);
  if (verdict == CLOCKS_SOLVED)
    verdict = accept_part(s, part);
  /* Where only the pins are roots, there is nothing else to choose. */
  if (verdict == CLOCKS_SOLVED || verdict == CLOCKS_TOO_LARGE ||
      (part->pinned && part->roots.count == 1))
    return verdict;
  return walk_part(s, part, true);
}

static clock_solution solve(arena *memory, const clock_system *system, int constraint_count,
                            bool causal) {
  solver s = {.memory = memory, .system = system, .causal = causal};
  s.graph = classes_build(memory, system, constraint_count);
  s.every_instant = word_pulse(memory, 0, 1, 1);
  s.words = arena_array(memory, const word *, s.graph.classes.count);
  s.derived = arena_array(memory, bool, s.graph.classes.count);
  s.fits = arena_array(memory, word_fit, system->constraints.count);
  s.loose = arena_array(memory, bool, system->constraints.count);
  for (int i = 0; i < system->constraints.count; i++)
    s.loose[i] = true;

  clock_solution solution = {.verdict = classes_find_rates(&s.graph), .fits = s.fits};
  if (solution.verdict == CLOCKS_SOLVED && causal && find_tight_cycle(&s, memory).count > 0)
    solution.verdict = CLOCKS_CYCLE;
  list_each (part, s.graph.parts)
    if (solution.verdict == CLOCKS_SOLVED)
      solution.verdict = solve_part(&s, part);
  if (solution.verdict != CLOCKS_SOLVED)
    return solution;

  solution.clocks = arena_array(memory, const word *, system->clock_count);
  for (int clock = 0; clock < system->clock_count; clock++)
    solution.clocks[clock] = s.words[s.graph.class_of[clock]];
  if (!causal)
    solution.cycle = find_tight_cycle(&s, memory);
  return solution;
}

static clock_verdict try_prefix(const clock_system *system, int constraint_count) {
  arena *scratch = arena_create();
  clock_verdict verdict = solve(scratch, system, constraint_count, false).verdict;
  arena_destroy(scratch);
  return verdict;
}

/* The least burst under which the constraints hold; 0 if even a generous one does not help. */
static int64_t find_burst_needed(const clock_system *system, int constraint_count) {
  enum {
    GENEROUS_BURST = 4096
  };
  clock_system lenient = *system;
  lenient.burst = GENEROUS_BURST;
  if (try_prefix(&lenient, constraint_count) != CLOCKS_SOLVED)
    return 0;
  int64_t enough = lenient.burst;
  for (int64_t too_few = system->burst; too_few + 1 < enough;) {
    lenient.burst = (too_few + enough) / 2;
    if (try_prefix(&lenient, constraint_count) == CLOCKS_SOLVED)
      enough = lenient.burst;
    else
      too_few = lenient.burst;
  }
  return enough;
}

static clock_solution blame(arena *memory, const clock_system *system) {
  int holding = 0;
  for (int failing = system->constraints.count; failing - holding > 1;) {
    int middle = holding + (failing - holding) / 2;
    if (try_prefix(system, middle) == CLOCKS_SOLVED)
      holding = middle;
    else
      failing = middle;
  }
  clock_solution solution = solve(memory, system, holding, false);
  solution.verdict = CLOCKS_CONFLICT;
  solution.blamed = holding;
  class_graph graph = classes_build(memory, system, holding + 1);
  solution.rates_differ = classes_find_rates(&graph) == CLOCKS_CONFLICT;
  if (!solution.rates_differ)
    solution.burst_needed = find_burst_needed(system, holding + 1);
  return solution;
}

clock_solution clocks_solve(arena *memory, const clock_system *system) {
  return solve(memory, system, system->constraints.count, true);
}

clock_solution clocks_explain(arena *memory, const clock_system *system) {
  clock_solution solution = solve(memory, system, system->constraints.count, false);
  if (solution.verdict == CLOCKS_CONFLICT)
    return blame(memory, system);
  if (solution.cycle.count > 0)
    solution.verdict = CLOCKS_CYCLE;
  return solution;
}
