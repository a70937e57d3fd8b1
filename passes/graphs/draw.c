/* A graph's picture. Each region with equations of its own is a box, each with regions inside it a
   cluster, and an edge names the values that pass between two boxes. */
#include "passes/graphs/graphs.h"
#include "passes/support/table.h"
#include "passes/support/text.h"

enum {
  TOP = -1,
  BOTTOM = -2,
  NAMES_ON_A_LINE = 4
};

typedef struct {
  int from;
  const char *outcome; /* of the test that it leaves, or null */
  text names;
  table named;
} edge;

typedef LIST(edge) edge_list;

typedef struct {
  const flow_unit *graph;
  arena *memory;
  text out;
  bool *has_box;
  int_list *inside;
  edge_list *edges; /* into each region; those into the bottom come first */
} picture;

static edge *edge_between(picture *p, int from, int to) {
  edge_list *list = &p->edges[to - BOTTOM];
  for (int i = list->count; i-- > 0;)
    if (list->items[i].from == from)
      return &list->items[i];
  list_push(p->memory, *list, (edge){from, NULL, text_create(p->memory), table_create(p->memory)});
  return &list_last(*list);
}

static void name_edge(picture *p, int from, int to, flow_place place) {
  if (from == to)
    return;
  const char *name = p->graph->variables.items[place.variable].name;
  edge *e = edge_between(p, from, to);
  if (table_get(&e->named, name))
    return;
  text_separate(&e->names, e->named.count % NAMES_ON_A_LINE ? ", " : ",\\n");
  text_add(&e->names, "%s", text_quoted(p->memory, name));
  table_put(&e->named, name, name);
}

/* ---- What flows */

static bool defines_part_of(const flow_equation *equation, int variable) {
  list_each (use, equation->uses)
    if (use->defines && use->place.variable == variable)
      return true;
  return equation->target.count > 0 && equation->target.variable == variable;
}

static void add_use(picture *p, int user, flow_place place) {
  const flow_unit *graph = p->graph;
  int region = graph->equations.items[user].region;
  while (flow_role_at(graph, place) == FLOW_POINTED)
    place = graph->variables.items[place.variable].pointer;
  if (!flow_is_written(flow_role_at(graph, place)))
    name_edge(p, TOP, region, place);
  list_each (needed, graph->needs.needs[user])
    if (defines_part_of(&graph->equations.items[*needed], place.variable))
      name_edge(p, graph->equations.items[*needed].region, region, place);
}

static void add_definition(picture *p, int region, flow_place place) {
  if (place.count > 0 && flow_is_result(flow_role_at(p->graph, place)))
    name_edge(p, region, BOTTOM, place);
}

static void add_flows(picture *p, int index) {
  const flow_equation *equation = &p->graph->equations.items[index];
  if (equation->kind == FLOW_MENTION)
    return;
  p->has_box[equation->region] = true;
  add_definition(p, equation->region, equation->target);
  list_each (use, equation->uses) {
    if (use->defines)
      add_definition(p, equation->region, use->place);
    else
      add_use(p, index, use->place);
  }
}

/* ---- What only follows */

/* The box that stands for a region: its own, or the first or last inside it. */
static int box_of(const picture *p, int region, bool is_last) {
  while (!p->has_box[region])
    region = is_last ? list_last(p->inside[region]) : p->inside[region].items[0];
  return region;
}

static bool lies_in(const picture *p, int region, int outer) {
  while (region > outer)
    region = p->graph->regions.items[region].parent;
  return region == outer;
}

static bool has_flow(const picture *p, int from, int to) {
  if (to != BOTTOM)
    list_each (inner, p->inside[to])
      if (has_flow(p, from, *inner))
        return true;
  list_each (e, p->edges[to - BOTTOM])
    if (lies_in(p, e->from, from))
      return true;
  return false;
}

static void add_order(picture *p, int index) {
  const flow_region *region = &p->graph->regions.items[index];
  int to = index == 0 ? BOTTOM : index;
  list_each (earlier, region->after) {
    if (region->kind == FLOW_REGION_TEST || region->kind == FLOW_REGION_BRANCH)
      edge_between(p, *earlier, box_of(p, index, false))->outcome = region->if_true ? "yes" : "no";
    else if ((index == 0 || region->kind == FLOW_REGION_BLOCK) && !has_flow(p, *earlier, to))
      edge_between(p, box_of(p, *earlier, true), index == 0 ? BOTTOM : box_of(p, index, false));
  }
}

/* ---- Text */

static void draw_box(picture *p, int index, int depth) {
  const flow_region *region = &p->graph->regions.items[index];
  const char *look = region->kind == FLOW_REGION_TEST     ? "shape=hexagon, fillcolor=gold"
                     : region->kind == FLOW_REGION_BRANCH ? "fillcolor=white"
                                                          : "fillcolor=lightblue";
  text_indent(&p->out, depth);
  text_add(&p->out, "n%d [label=\"%s\", %s];\n", index, text_quoted(p->memory, region->label),
           look);
}

static void draw_region(picture *p, int index, int depth) {
  const flow_region *region = &p->graph->regions.items[index];
  bool is_subgraph = region->is_called || region->kind == FLOW_REGION_GRAPH;
  bool is_cluster =
      is_subgraph || (p->inside[index].count > 0 && region->kind != FLOW_REGION_BRANCH);
  if (is_cluster) {
    bool is_cases = region->kind == FLOW_REGION_CASES;
    text_indent(&p->out, depth);
    text_add(&p->out, "subgraph cluster_%d { label=\"%s%s\"; style=filled; fillcolor=%s;\n", index,
             is_subgraph ? "subgraph "
             : is_cases  ? ""
                         : "block ",
             text_quoted(p->memory, region->label),
             is_subgraph ? "honeydew"
             : is_cases  ? "lightyellow"
                         : "aliceblue");
  }
  if (p->has_box[index])
    draw_box(p, index, depth + is_cluster);
  list_each (inner, p->inside[index])
    draw_region(p, *inner, depth + is_cluster);
  if (is_cluster) {
    text_indent(&p->out, depth);
    text_add(&p->out, "}\n");
  }
}

static const char *box_name(const picture *p, int box) {
  return box == TOP ? "top" : box == BOTTOM ? "bottom" : arena_format(p->memory, "n%d", box);
}

static void draw_edges(picture *p, int to) {
  list_each (e, p->edges[to - BOTTOM]) {
    text_add(&p->out, "  %s -> %s ", box_name(p, e->from), box_name(p, to));
    if (e->names.length > 0)
      text_add(&p->out, "[label=\"%s\"];\n", e->names.bytes);
    else if (e->outcome)
      text_add(&p->out, "[label=\"%s\", style=dashed, color=darkorange];\n", e->outcome);
    else
      text_add(&p->out, "[style=dashed];\n");
  }
}

static void find_boxes_and_edges(picture *p) {
  const flow_unit *graph = p->graph;
  for (int i = 1; i < graph->regions.count; i++)
    list_push(p->memory, p->inside[graph->regions.items[i].parent], i);
  for (int i = 0; i < graph->equations.count; i++)
    add_flows(p, i);
  for (int i = 1; i < graph->regions.count; i++)
    p->has_box[i] |= p->inside[i].count == 0;
  for (int i = 0; i < graph->regions.count; i++)
    add_order(p, i);
}

const char *flow_draw(const flow_unit *graph) {
  arena *memory = graph->context->memory;
  int count = graph->regions.count;
  picture p = {graph,
               memory,
               text_create(memory),
               arena_array(memory, bool, count),
               arena_array(memory, int_list, count),
               arena_array(memory, edge_list, count - BOTTOM)};
  find_boxes_and_edges(&p);
  const char *name = text_quoted(memory, graph->name);
  text_add(&p.out,
           "digraph \"%s\" {\n  label=\"graph %s\";\n  labelloc=t;\n  labeljust=l;\n"
           "  node [shape=box, style=filled];\n"
           "  top [label=\"\u22a4\", shape=circle];\n  bottom [label=\"\u22a5\", shape=circle];\n"
           "  { rank=source; top; }\n  { rank=sink; bottom; }\n",
           name, name);
  list_each (inner, p.inside[0])
    draw_region(&p, *inner, 1);
  for (int to = 0; to < count; to++)
    draw_edges(&p, to);
  draw_edges(&p, BOTTOM);
  text_add(&p.out, "}\n");
  return p.out.bytes;
}
