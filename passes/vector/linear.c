/* Sums of products. Terms, and the factors of a product, are kept in order of their ids. */
#include "passes/vector/linear.h"

#include "passes/ir/build.h"

enum {
  /* A longer sum, or a product of more factors, is left whole. Addresses have far fewer. */
  MAX_TERMS = 24,
  MAX_FACTORS = 8,
};

static int64_t wrapping_product(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a * (uint64_t)b);
}

static int64_t wrapping_sum(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a + (uint64_t)b);
}

bool linear_accepts(ir_type type) {
  return type.lanes == 1 && (type.kind == IR_POINTER || (ir_is_integer(type) && type.bits == 64));
}

linear_sum linear_add(ir_context *ir, linear_sum a, int64_t times, linear_sum b) {
  linear_sum sum = {.base = a.base};
  sum.constant = wrapping_sum(a.constant, wrapping_product(times, b.constant));
  int i = 0;
  int j = 0;
  while (i < a.terms.count || j < b.terms.count) {
    bool from_a = j == b.terms.count ||
                  (i < a.terms.count && a.terms.items[i].factor->id <= b.terms.items[j].factor->id);
    linear_term term = from_a ? a.terms.items[i++] : (linear_term){b.terms.items[j].factor, 0};
    if (j < b.terms.count && b.terms.items[j].factor == term.factor) {
      int64_t added = wrapping_product(times, b.terms.items[j++].coefficient);
      term.coefficient = wrapping_sum(term.coefficient, added);
    }
    if (term.coefficient != 0)
      list_push(ir_arena(ir), sum.terms, term);
  }
  return sum;
}

static linear_sum single(ir_context *ir, ir_expr *factor) {
  linear_sum sum = {0};
  if (factor->type.kind == IR_POINTER)
    sum.base = factor;
  else
    list_push(ir_arena(ir), sum.terms, (linear_term){ir_convert(ir, ir_index(), factor), 1});
  return sum;
}

/* Appends the factors of a product, if there is room for them. */
static bool gather_factors(ir_expr *product, ir_expr **factors, int *count) {
  if (product->op == IR_MUL)
    return gather_factors(product->operands[0], factors, count) &&
           gather_factors(product->operands[1], factors, count);
  if (*count == MAX_FACTORS)
    return false;
  int place = (*count)++;
  for (; place > 0 && factors[place - 1]->id > product->id; place--)
    factors[place] = factors[place - 1];
  factors[place] = product;
  return true;
}

static ir_expr *ordered_product(ir_context *ir, ir_expr *a, ir_expr *b) {
  ir_expr *factors[MAX_FACTORS];
  int count = 0;
  if (!gather_factors(a, factors, &count) || !gather_factors(b, factors, &count))
    return ir_mul(ir, a, b);
  ir_expr *product = ir_number(ir, 1);
  for (int i = 0; i < count; i++)
    product = ir_mul(ir, product, factors[i]);
  return product;
}

static linear_sum multiply(ir_context *ir, linear_sum a, linear_sum b) {
  linear_sum sum = linear_add(ir, (linear_sum){0}, a.constant, b);
  a.constant = 0;
  sum = linear_add(ir, sum, b.constant, a);
  list_each (x, a.terms)
    list_each (y, b.terms) {
      linear_sum product = single(ir, ordered_product(ir, x->factor, y->factor));
      sum = linear_add(ir, sum, wrapping_product(x->coefficient, y->coefficient), product);
    }
  return sum;
}

/* Something that is no sum, with the indices that it chooses between in normal form. */
static linear_sum leaf(linear_cache *cache, ir_expr *e) {
  bool chooses = e->op == IR_MIN || e->op == IR_MAX || e->op == IR_FLOOR_DIV;
  if (!chooses || !ir_same_type(e->type, ir_index()))
    return single(cache->ir, e);
  ir_expr *a = linear_normal(cache, e->operands[0]);
  ir_expr *normal = ir_binary(cache->ir, e->op, a, linear_normal(cache, e->operands[1]));
  return normal->op == e->op ? single(cache->ir, normal) : linear_of(cache, normal);
}

/* A quotient is a sum where the divisor goes into every term. */
static linear_sum quotient(linear_cache *cache, ir_expr *e) {
  int64_t divisor = e->operands[1]->integer;
  if (e->operands[1]->op != IR_CONSTANT || divisor <= 0 || e->type.kind != IR_SIGNED)
    return leaf(cache, e);
  linear_sum dividend = linear_of(cache, e->operands[0]);
  linear_sum sum = {.constant = dividend.constant / divisor - (dividend.constant % divisor < 0)};
  list_each (term, dividend.terms) {
    if (term->coefficient % divisor != 0)
      return leaf(cache, e);
    list_push(ir_arena(cache->ir), sum.terms,
              (linear_term){term->factor, term->coefficient / divisor});
  }
  return sum;
}

static linear_sum scaled(linear_cache *cache, ir_expr *e, int64_t times) {
  return linear_add(cache->ir, (linear_sum){0}, times, linear_of(cache, e));
}

static linear_sum expand_binary(linear_cache *cache, ir_expr *e) {
  if (e->operands[1]->type.kind == IR_POINTER || !linear_accepts(e->operands[1]->type))
    return leaf(cache, e);
  linear_sum a = linear_of(cache, e->operands[0]);
  linear_sum b = linear_of(cache, e->operands[1]);
  if (e->op != IR_MUL)
    return linear_add(cache->ir, a, e->op == IR_ADD ? 1 : -1, b);
  return a.terms.count * b.terms.count > MAX_TERMS ? leaf(cache, e) : multiply(cache->ir, a, b);
}

static linear_sum expand(linear_cache *cache, ir_expr *e) {
  bool number = ir_is_integer(e->type);
  if (e->op == IR_ADD || e->op == IR_SUB || (e->op == IR_MUL && number))
    return expand_binary(cache, e);
  if (!number)
    return leaf(cache, e);
  if (e->op == IR_CONSTANT)
    return (linear_sum){.constant = e->integer};
  if (e->op == IR_NEG)
    return scaled(cache, e->operands[0], -1);
  if (e->op == IR_SHL && e->operands[1]->op == IR_CONSTANT &&
      (uint64_t)e->operands[1]->integer < 63)
    return scaled(cache, e->operands[0], INT64_C(1) << e->operands[1]->integer);
  if (e->op == IR_CONVERT && ir_is_integer(e->operands[0]->type) && e->operands[0]->type.bits == 64)
    return linear_of(cache, e->operands[0]);
  return e->op == IR_FLOOR_DIV ? quotient(cache, e) : leaf(cache, e);
}

linear_sum linear_of(linear_cache *cache, ir_expr *e) {
  const linear_sum *known = table_get(&cache->sums, e);
  if (known)
    return *known;
  linear_sum sum = expand(cache, e);
  if (sum.terms.count > MAX_TERMS)
    sum = single(cache->ir, e);
  table_put(&cache->sums, e, arena_copy(ir_arena(cache->ir), &sum, sizeof sum));
  return sum;
}

ir_expr *linear_expr(ir_context *ir, linear_sum sum) {
  ir_expr *total = ir_number(ir, 0);
  list_each (term, sum.terms)
    total = ir_add(ir, total, ir_scale(ir, term->factor, term->coefficient));
  return ir_offset(ir, sum.base ? ir_add(ir, sum.base, total) : total, sum.constant);
}

ir_expr *linear_normal(linear_cache *cache, ir_expr *e) {
  return ir_convert(cache->ir, e->type, linear_expr(cache->ir, linear_of(cache, e)));
}

int64_t linear_coefficient(linear_sum sum, const ir_expr *factor) {
  list_each (term, sum.terms)
    if (term->factor == factor)
      return term->coefficient;
  return 0;
}

ir_expr *linear_stem(linear_cache *cache, ir_expr *e, int64_t *offset) {
  linear_sum sum = linear_of(cache, e);
  *offset = sum.constant;
  sum.constant = 0;
  return linear_expr(cache->ir, sum);
}

bool linear_distance(linear_cache *cache, ir_expr *from, ir_expr *to, int64_t *distance) {
  int64_t start;
  int64_t end;
  if (linear_stem(cache, from, &start) != linear_stem(cache, to, &end))
    return false;
  return !__builtin_sub_overflow(end, start, distance);
}

static ir_expr *normalise_load(void *cache, ir_expr *e) {
  if (e->op != IR_LOAD)
    return e;
  ir_expr *address = linear_normal(cache, e->operands[0]);
  ir_expr model = *e;
  model.operands = &address;
  return ir_make(((linear_cache *)cache)->ir, &model);
}

ir_block linear_normalise_addresses(linear_cache *cache, const ir_block *block) {
  ir_rewriter rewriter = ir_rewriter_create(cache->ir);
  rewriter.visit = normalise_load;
  rewriter.data = cache;
  ir_block copy = ir_rewrite_block(&rewriter, block);
  ir_block all = ir_all_stmts(cache->ir, &copy);
  list_each (statement, all)
    if ((*statement)->kind == IR_STORE)
      (*statement)->address = linear_normal(cache, (*statement)->address);
  return copy;
}
