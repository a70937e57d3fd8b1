/* Matches the type of a file's items with a parameter's. NumPy packs a struct unless it is told to
   align it, so members are matched by name and moved. */

#include "tools/run/npy.h"

#include <stdlib.h>
#include <string.h>

static void add_move(conversion *c, const stored_type *stored, size_t count, size_t from,
                     size_t to) {
  size_t part = stored->kind == SCLK_TYPE_COMPLEX ? stored->size / 2 : stored->size;
  bool swaps = stored->is_swapped && stored->kind != SCLK_TYPE_BYTES;
  c->moves = reallocarray(c->moves, c->move_count + 1, sizeof *c->moves);
  if (!c->moves)
    fail("there is not enough memory");
  c->moves[c->move_count++] = (move){from, to, count * stored->size, swaps ? part : 1};
}

static bool has_swapped_member(const stored_type *type) {
  for (const stored_member *m = type->members; m; m = m->next)
    if (m->type.is_swapped || has_swapped_member(&m->type))
      return true;
  return false;
}

static bool plan_items(conversion *c, const stored_type *stored, const sclk_type *wanted,
                       size_t count, size_t from, size_t to);

static bool plan_member(conversion *c, const stored_member *stored, const sclk_member *wanted,
                        size_t from, size_t to) {
  const shape *s = &stored->shape;
  bool is_string = stored->type.is_text && wanted->type->size == 1 && wanted->rank == s->rank + 1 &&
                   wanted->shape[s->rank] == stored->type.size;
  if (wanted->rank != s->rank + is_string)
    return false;
  for (int d = 0; d < s->rank; d++)
    if (s->extents[d] != wanted->shape[d])
      return false;
  return plan_items(c, &stored->type, is_string ? NULL : wanted->type,
                    count_items(s->rank, s->extents), from + stored->offset, to + wanted->offset);
}

static bool plan_struct(conversion *c, const stored_type *stored, const sclk_type *wanted,
                        size_t from, size_t to) {
  size_t stored_count = 0;
  for (const stored_member *m = stored->members; m; m = m->next)
    stored_count++;
  for (size_t i = 0; i < wanted->member_count; i++) {
    const stored_member *m = stored->members;
    while (m && strcmp(m->name, wanted->members[i].name) != 0)
      m = m->next;
    if (!m || !plan_member(c, m, &wanted->members[i], from, to))
      return false;
  }
  return stored_count == wanted->member_count;
}

static bool plan_items(conversion *c, const stored_type *stored, const sclk_type *wanted,
                       size_t count, size_t from, size_t to) {
  if (wanted && wanted->kind == SCLK_TYPE_STRUCT) {
    for (size_t i = 0; i < count; i++)
      if (!plan_struct(c, stored, wanted, from + i * stored->size, to + i * wanted->size))
        return false;
    return true;
  }
  bool takes_any = !wanted || wanted->kind == SCLK_TYPE_BYTES;
  if (takes_any ? has_swapped_member(stored) : stored->kind != wanted->kind)
    return false;
  add_move(c, stored, count, from, to);
  return !wanted || wanted->size == stored->size;
}

bool conversion_plan(conversion *c, const stored_type *stored, const sclk_type *wanted) {
  *c = (conversion){stored->size, .wanted_size = wanted ? wanted->size : stored->size};
  return plan_items(c, stored, wanted, 1, 0, 0);
}

bool conversion_is_needed(const conversion *c) {
  for (const move *m = c->moves; m < c->moves + c->move_count; m++)
    if (m->from != m->to || m->unit > 1)
      return true;
  return c->stored_size != c->wanted_size;
}

static void apply_move(const move *m, char *to, const char *from) {
  if (m->unit == 1) {
    memcpy(to, from, m->bytes);
    return;
  }
  for (size_t done = 0; done < m->bytes; done += m->unit)
    for (size_t i = 0; i < m->unit; i++)
      to[done + i] = from[done + m->unit - 1 - i];
}

void conversion_apply(const conversion *c, size_t count, char *to, const char *from) {
  memset(to, 0, count * c->wanted_size);
  for (size_t i = 0; i < count; i++, to += c->wanted_size, from += c->stored_size)
    for (const move *m = c->moves; m < c->moves + c->move_count; m++)
      apply_move(m, to + m->to, from + m->from);
}

const char *stored_type_name(const stored_type *type) {
  enum {
    LONGEST = 400
  };
  static const char *const stems[] = {[SCLK_TYPE_SIGNED] = "int",
                                      [SCLK_TYPE_UNSIGNED] = "uint",
                                      [SCLK_TYPE_REAL] = "float",
                                      [SCLK_TYPE_COMPLEX] = "complex"};
  if (type->kind == SCLK_TYPE_BOOL)
    return "bool";
  if (type->kind == SCLK_TYPE_BYTES)
    return formatted("bytes%zu", type->size);
  if (type->kind != SCLK_TYPE_STRUCT)
    return formatted("%s%zu", stems[type->kind], 8 * type->size);
  const char *parts = "";
  const stored_member *m = type->members;
  for (; m && strlen(parts) < LONGEST; m = m->next)
    parts = formatted("%s%s%s:%s%s", parts, *parts ? "," : "", m->name, stored_type_name(&m->type),
                      extents_text(m->shape.rank, m->shape.extents));
  return formatted("{%s%s}", parts, m ? ",..." : "");
}
