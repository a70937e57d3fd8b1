/* The checker accepts plans that keep the dependences, and rejects those that do not. */
#include "passes/schedule/planner.h"
#include "testsuite/lib/check.h"
#include "testsuite/unit/aux/regions.h"

/* Checks a plan for `a[i][j] = a[i + down][j + right] + 1`. It is spelled with a letter for each
   node: i and j are loops, I and J vector loops, s and t tiles of i and of j, r is i reversed.
   After a node, ! shares it among threads, and ~ makes it a wavefront with the next for its pace.
 */
static bool accepts(int down, int right, const char *nodes) {
  test_region *r = region_create();
  add_shift(r, down, right);
  loop_model *model = model_of(r);
  dependence_list dependences = dependences_find(model);
  planner p = {.model = model};
  plan_node *root = plan_add(model, NULL, PLAN_SEQUENCE, 1);
  plan_node *inner = root;
  for (const char *node = nodes; *node; node++) {
    if (strchr("!~", *node)) {
      inner->threads = *node == '!' ? IR_SHARED : IR_WAVEFRONT;
      continue;
    }
    const schedule_row *row = row_of_source(&p, strchr("iIsr", *node) ? 0 : 1);
    if (strchr("st", *node))
      inner = plan_add_tile(model, inner, 1, row, (plan_amount){AMOUNT_FIXED, 8});
    else
      inner = plan_add_loop(model, inner, 1, *node == 'r' ? row_reversed(&p, row) : row);
    inner->parent->pace = inner;
    inner->vector = strchr("IJ", *node) != NULL;
  }
  plan_add(model, inner, PLAN_STATEMENT, 1)->statement = model->statements.items[0];
  bool accepted = plan_check(model, root, &dependences);
  model_destroy(model);
  ir_context_destroy(r->ir);
  return accepted;
}

static void interchange(void) {
  CHECK(accepts(-1, 1, "ij"));
  CHECK(!accepts(-1, 1, "ji"));
  CHECK(accepts(-1, -1, "ji"));
}

static void reversal(void) {
  CHECK(accepts(0, -1, "rj"));
  CHECK(!accepts(-1, 0, "rj"));
}

static void tiles(void) {
  CHECK(accepts(-1, -1, "stij"));
  CHECK(accepts(-1, 1, "sij"));
  CHECK(!accepts(-1, 1, "stij"));
}

static void lockstep(void) {
  CHECK(accepts(-1, 0, "iJ"));
  CHECK(!accepts(0, -1, "iJ"));
  CHECK(accepts(0, 1, "iJ"));
  CHECK(accepts(0, -1, "Ij"));
  CHECK(!accepts(-1, 1, "Ij"));
}

static void threads(void) {
  CHECK(accepts(0, -1, "i!j"));
  CHECK(!accepts(-1, 0, "i!j"));
  CHECK(!accepts(1, 0, "i!j"));
  CHECK(accepts(-1, -1, "ij!"));
  CHECK(!accepts(0, 1, "iJ!"));
  CHECK(accepts(-1, 0, "st!ij"));
  CHECK(!accepts(-1, -1, "st!ij"));
}

static void wavefronts(void) {
  CHECK(accepts(-1, -1, "s~tij"));
  CHECK(!accepts(-1, 1, "s~tij"));
  CHECK(!accepts(-1, -1, "i~tj"));
}

static void a_missing_loop(void) {
  CHECK(!accepts(0, 0, "i"));
}

int main(void) {
  RUN(interchange);
  RUN(reversal);
  RUN(tiles);
  RUN(lockstep);
  RUN(threads);
  RUN(wavefronts);
  RUN(a_missing_loop);
  return check_status();
}
