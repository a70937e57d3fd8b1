/* Says why a network has no clocks, and what to do about it. */
#include "passes/nodes/clocking.h"

#include "passes/clocks/parse.h"

#include <inttypes.h>

const char *clocking_spell_cycle(const network *net, const int_list *cycle, ir_location *location) {
  enum {
    MOST_STEPS_SHOWN = 12
  };
  int first = 0;
  for (int i = cycle->count - 1; i >= 0; i--) {
    const wire *w = &net->wires.items[cycle->items[i]];
    if (w->name && w->depth <= net->wires.items[cycle->items[first]].depth)
      first = i;
  }
  *location = network_definition(net, cycle->items[first])->location;
  text out = text_create(net->memory);
  for (int i = 0, shown = 0; i <= cycle->count; i++) {
    int at = cycle->items[first + i - (first + i < cycle->count ? 0 : cycle->count)];
    const operation *op = network_definition(net, at);
    const char *name = net->wires.items[at].name;
    if (!name && (op->kind == OP_PASS || op->kind == OP_SAME ||
                  (op->kind == OP_APPLY && op->function->is_arithmetic)))
      continue;
    if (++shown > MOST_STEPS_SHOWN + 1 && i < cycle->count)
      continue;
    text_separate(&out, " -> ");
    text_add(&out, "%s",
             shown > MOST_STEPS_SHOWN && i < cycle->count ? "..."
             : name                                       ? name
                                                          : operation_name(op));
  }
  return out.bytes;
}

void clocking_explain_cycle(network *net, const clocking *clocks, const int_list *cycle) {
  ir_location location;
  const char *path = clocking_spell_cycle(net, cycle, &location);
  const char *cause =
      arena_format(net->memory, "the cycle %s has no loose buffer, sclk_fby or sclk_delay", path);
  const char *remedy = "delay one wire of the cycle with sclk_fby or sclk_delay, or start it with "
                       "sclk_merge and close it with sclk_buffer";
  list_each (member, *cycle) {
    const operation *op = network_definition(net, *member);
    if (op->kind != OP_BUFFER || !clocks->solution.clocks)
      continue;
    const word_fit *fit = clocking_fit(clocks, net->wires.items[*member].definition);
    cause = arena_format(net->memory,
                         "%s: its buffer from %s to %s is read at instant %" PRId64
                         " for a token written in that instant",
                         cause, clocking_describe(net, clocks, op->operands.items[0]),
                         clocking_describe(net, clocks, *member), fit->tight_instant);
    remedy = "use sclk_fby or sclk_delay in the cycle, or move the cycle to a node of its own, "
             "which may then be called on any clock";
    break;
  }
  network_fail(net, location, cause, remedy);
}

/* A constraint that does not hold, between the clock that tokens have and the one they need. */
typedef struct {
  network *net;
  const char *subject;
  const word *offered;
  const word *wanted;
  bool buffered;
  int64_t burst_needed;
  bool depends_on_data;
} mismatch;

static const char *rate_in_words(arena *memory, const word *w) {
  ratio rate = word_rate(w);
  if (rate.tokens == 0)
    return arena_format(memory, "%" PRId64 " in all", w->prefix_weight);
  if (rate.per == 1)
    return arena_format(memory, "%" PRId64 " per instant", rate.tokens);
  return arena_format(memory, "%" PRId64 " per %" PRId64 " instants", rate.tokens, rate.per);
}

static const char *with_burst(const mismatch *m, const char *remedy) {
  if (m->burst_needed <= 1)
    return remedy;
  return arena_format(m->net->memory,
                      "%s; or allow %" PRId64 " tokens in an instant, with '#pragma streamclk "
                      "burst %" PRId64 "'",
                      remedy, m->burst_needed, m->burst_needed);
}

static const char *on_data_clock(const mismatch *m, const char *remedy) {
  if (!m->depends_on_data)
    return remedy;
  return arena_format(m->net->memory,
                      "%s. This clock depends on data, so sclk_buffer works on it only inside a "
                      "called node; that is also where a source's frames can be spread out",
                      remedy);
}

static bool has_pins(const network *net) {
  list_each (each, net->wires)
    if (each->pin)
      return true;
  return false;
}

static const char *remedy_for_phase(const mismatch *m) {
  arena *memory = m->net->memory;
  word_fit fit = word_adapt(m->offered, m->wanted);
  if (fit.verdict == FIT_ADAPTABLE && !m->buffered)
    return arena_format(memory, "put sclk_buffer round %s; it needs a buffer of size %" PRId64,
                        m->subject, fit.size);
  word_fit reverse = word_adapt(m->wanted, m->offered);
  if (reverse.verdict == FIT_ADAPTABLE && !m->buffered)
    return arena_format(memory,
                        "%s comes later than the stream that it meets here: put sclk_buffer round "
                        "that other stream, which needs a buffer of size %" PRId64,
                        m->subject, reverse.size);
  int64_t delay = word_least_delay(m->offered, m->wanted);
  if (delay <= 0 || delay >= ENDLESS)
    return "put sclk_buffer round each stream that meets another here, and pin fewer clocks";
  if (m->buffered && !has_pins(m->net))
    return arena_format(memory,
                        "the stream that this buffer meets comes %" PRId64 " instant%s too soon: "
                        "put sclk_buffer round that one",
                        delay, delay == 1 ? "" : "s");
  if (m->buffered)
    return arena_format(memory,
                        "the reader must start %" PRId64 " instant%s later: move its pin, or delay "
                        "the streams that it meets",
                        delay, delay == 1 ? "" : "s");
  const word *later = word_delayed(memory, m->wanted, delay);
  return arena_format(memory,
                      "read it %" PRId64 " instant%s later, through a buffer of size %" PRId64
                      ": put sclk_buffer round it and round what it meets",
                      delay, delay == 1 ? "" : "s", word_adapt(m->offered, later).size);
}

static const char *at_instant(arena *memory, const char *what, int64_t instant) {
  return instant > 0 ? arena_format(memory, "; %s at instant %" PRId64, what, instant) : "";
}

static void explain(const mismatch *m, ir_location location) {
  arena *memory = m->net->memory;
  const char *offered = word_brief(memory, m->offered);
  const char *wanted = word_brief(memory, m->wanted);
  const char *words =
      m->buffered
          ? arena_format(memory, "%s is on %s, which is not adaptable to %s%s", m->subject, offered,
                         wanted,
                         at_instant(memory, "a token is first missing",
                                    word_adapt(m->offered, m->wanted).starved_instant))
          : arena_format(memory, "%s is on %s but is needed on %s%s", m->subject, offered, wanted,
                         at_instant(memory, "they first differ",
                                    word_first_difference(m->offered, m->wanted)));
  bool same_rate = ratio_equal(word_rate(m->offered), word_rate(m->wanted)) &&
                   word_sum(m->offered, ENDLESS) == word_sum(m->wanted, ENDLESS);
  if (same_rate) {
    network_fail(m->net, location, arena_format(memory, "clocks differ: %s", words),
                 on_data_clock(m, with_burst(m, remedy_for_phase(m))));
    return;
  }
  const char *remedy = arena_format(
      memory,
      "tokens come %s and are needed %s, which no buffer can bridge: drop tokens of the faster "
      "side with sclk_when, or fill the slower with sclk_merge",
      rate_in_words(memory, m->offered), rate_in_words(memory, m->wanted));
  network_fail(m->net, location, arena_format(memory, "rates differ: %s", words),
               on_data_clock(m, remedy));
}

void clocking_explain_conflict(network *net, const clocking *clocks) {
  const clock_solution *solution = &clocks->solution;
  const clock_constraint *broken = &clocks->system.constraints.items[solution->blamed];
  ir_location location = broken->origin >= 0 ? net->operations.items[broken->origin].location
                                             : net->wires.items[broken->made].location;
  const word *wanted = solution->clocks[broken->source];
  mismatch m = {net,
                network_describe(net, broken->made),
                solution->clocks[broken->made],
                broken->w ? word_on(net->memory, wanted, broken->w) : wanted,
                !broken->w,
                solution->burst_needed,
                clocks->domain_of[broken->made] > 0};
  if (!m.wanted)
    network_fail(net, location, "the clocks of this node are too large", clock_limits);
  else if (m.burst_needed > 1 && !ratio_equal(word_rate(m.offered), word_rate(m.wanted)))
    network_fail(net, location,
                 arena_format(net->memory,
                              "clocks differ: %s is on %s, and to match %s needs more tokens in "
                              "an instant than the burst allows",
                              m.subject, word_brief(net->memory, m.offered),
                              word_brief(net->memory, m.wanted)),
                 with_burst(&m, "pin the clocks that must be faster"));
  else
    explain(&m, location);
}
