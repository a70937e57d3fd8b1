/* Parses the clauses of `#pragma streamclk kernel`. */

#include "plugin/gcc.h"

#include "plugin/diagnostics.h"
#include "plugin/marks/mark.h"

static const int64_t max_tile_size = 1 << 20;
static const int max_parentheses = 64;

/* One token of look-ahead. After an error it stays at the end of the line. */
struct parser {
  mark *m;
  cpp_ttype type;
  tree value;
  location_t where;
  bool failed;
};

static void advance(parser *p) {
  if (p->failed)
    return;
  location_t last = p->where;
  p->type = pragma_lex(&p->value, &p->where);
  if (p->type == CPP_EOF)
    p->where = last;
}

static void fail(parser *p, location_t where, const char *cause, const char *remedy) {
  if (!p->failed)
    diagnose_error(where, cause, remedy);
  p->failed = true;
  p->type = CPP_EOF;
}

static bool accept(parser *p, cpp_ttype type) {
  if (p->type != type)
    return false;
  advance(p);
  return true;
}

static void expect(parser *p, cpp_ttype type, const char *form) {
  if (!accept(p, type))
    fail(p, p->where, diagnostic_text("expected '%s' in this clause", cpp_type2name(type, 0)),
         diagnostic_text("write %s", form));
}

/* ---- Words

   GCC expands macros in all of a pragma or in none of it. Where a word belongs, the expansion is
   undone: a program may well have a macro called `tile` or `max`. */

static const line_map_macro *outermost_expansion(location_t where) {
  const line_map_macro *found = nullptr;
  for (where = LOCATION_LOCUS(where); from_macro_expansion_at(where);) {
    found = linemap_check_macro(linemap_lookup(line_table, where));
    where = LOCATION_LOCUS(macro_expansion_point(found));
  }
  return found;
}

/* The word that the user wrote at the current token, or "". */
static const char *peek_word(const parser *p) {
  if (p->type == CPP_EOF)
    return "";
  const line_map_macro *macro = outermost_expansion(p->where);
  if (macro && macro != outermost_expansion(p->m->where))
    return linemap_map_get_macro_name(macro);
  return p->type == CPP_NAME ? IDENTIFIER_POINTER(p->value) : "";
}

static bool accept_word(parser *p, const char *word) {
  if (strcmp(peek_word(p), word) != 0)
    return false;
  const line_map_macro *macro = outermost_expansion(p->where);
  bool expanded = macro && macro != outermost_expansion(p->m->where);
  do
    advance(p);
  while (expanded && p->type != CPP_EOF && outermost_expansion(p->where) == macro);
  return true;
}

/* ---- Numbers. The arithmetic is that of `wide_int`, which no line of a pragma can upset. */

static widest_int parse_expression(parser *p, int depth, int min_precedence);

static widest_int parse_operand(parser *p, int depth) {
  if (depth < max_parentheses && accept(p, CPP_MINUS))
    return -parse_operand(p, depth + 1);
  if (depth < max_parentheses && accept(p, CPP_OPEN_PAREN)) {
    widest_int inner = parse_expression(p, depth + 1, 1);
    expect(p, CPP_CLOSE_PAREN, "as many closing parentheses as opening ones");
    return inner;
  }
  tree number = p->type == CPP_NUMBER ? p->value : NULL_TREE;
  tree named = p->type == CPP_NAME && compiling_c() ? lookup_name(p->value) : NULL_TREE;
  if (named && TREE_CODE(named) == CONST_DECL)
    number = DECL_INITIAL(named);
  if (!number || TREE_CODE(number) != INTEGER_CST) {
    fail(p, p->where, "a tile size must be an integer constant",
         "write tile(32, 64), with numbers or macros, or tile(off)");
    return 1;
  }
  advance(p);
  return wi::to_widest(number);
}

static int precedence(cpp_ttype op) {
  if (op == CPP_MULT || op == CPP_DIV || op == CPP_MOD)
    return 3;
  if (op == CPP_PLUS || op == CPP_MINUS)
    return 2;
  return op == CPP_LSHIFT || op == CPP_RSHIFT ? 1 : 0;
}

/* What C leaves undefined gives 0, which is no tile size. */
static widest_int apply(cpp_ttype op, const widest_int &a, const widest_int &b) {
  bool is_shift = precedence(op) == 1;
  if (!wi::fits_shwi_p(a) || !wi::fits_shwi_p(b) || (is_shift && wi::gtu_p(b, 63)))
    return 0;
  switch (op) {
  case CPP_MULT:
    return a * b;
  case CPP_DIV:
    return b == 0 ? b : wi::sdiv_trunc(a, b);
  case CPP_MOD:
    return b == 0 ? b : wi::smod_trunc(a, b);
  case CPP_PLUS:
    return a + b;
  case CPP_MINUS:
    return a - b;
  case CPP_LSHIFT:
    return a << b;
  default:
    return a >> b;
  }
}

static widest_int parse_expression(parser *p, int depth, int min_precedence) {
  widest_int result = parse_operand(p, depth);
  while (precedence(p->type) >= min_precedence) {
    cpp_ttype op = p->type;
    advance(p);
    result = apply(op, result, parse_expression(p, depth, precedence(op) + 1));
  }
  return result;
}

/* ---- Clauses. Each function reads what stands between the parentheses. */

static void refuse_repeat(parser *p, const char *clause) {
  fail(p, p->where, diagnostic_text("a second '%s' clause", clause), "keep one of the two");
}

static void parse_tile(parser *p) {
  region_clauses *clauses = &p->m->clauses;
  if (clauses->no_tiles || clauses->tile_size_count > 0)
    refuse_repeat(p, "tile");
  clauses->no_tiles = accept_word(p, "off");
  if (clauses->no_tiles)
    return;
  do {
    location_t where = p->where;
    widest_int size = parse_expression(p, 0, 1);
    if (size < 1 || size > max_tile_size)
      fail(p, where, "a tile size must be from 1 to 1048576", "write tile(off) for no tiles");
    else if (clauses->tile_size_count == REGION_MAX_TILE_SIZES)
      fail(p, where, diagnostic_text("more than %d tile sizes", REGION_MAX_TILE_SIZES),
           "give one size for each loop, outermost first");
    else
      clauses->tile_sizes[clauses->tile_size_count++] = size.to_shwi();
  } while (accept(p, CPP_COMMA));
}

static void parse_fuse(parser *p) {
  if (p->m->clauses.fusion != FUSE_BY_COST)
    refuse_repeat(p, "fuse");
  else if (accept_word(p, "max"))
    p->m->clauses.fusion = FUSE_MAX;
  else if (accept_word(p, "min"))
    p->m->clauses.fusion = FUSE_MIN;
  else
    fail(p, p->where, "expected 'max' or 'min' in this clause", "write fuse(max) or fuse(min)");
}

static ir_op parse_reduction_operator(parser *p) {
  static const struct {
    cpp_ttype token;
    ir_op op;
  } symbols[] = {{CPP_PLUS, IR_ADD},
                 {CPP_MULT, IR_MUL},
                 {CPP_AND, IR_AND},
                 {CPP_OR, IR_OR},
                 {CPP_XOR, IR_XOR}};
  if (accept_word(p, "min"))
    return IR_MIN;
  if (accept_word(p, "max"))
    return IR_MAX;
  for (const auto &symbol : symbols)
    if (accept(p, symbol.token))
      return symbol.op;
  fail(p, p->where, "unknown reduction operator", "the operators are + * min max & | ^");
  return IR_ADD;
}

/* In C the name is looked up here. What that cannot find is sought in the marked code later. */
static void add_reduction(parser *p, ir_op op) {
  named_reduction reduction = {op, IDENTIFIER_POINTER(p->value), p->where, false, UNKNOWN_LOCATION};
  tree variable = compiling_c() && current_function_decl ? lookup_name(p->value) : NULL_TREE;
  if (variable && (VAR_P(variable) || TREE_CODE(variable) == PARM_DECL)) {
    reduction.is_known = true;
    if (!is_global_var(variable))
      reduction.declared = DECL_SOURCE_LOCATION(variable);
  }
  reduction.name = arena_string(marks_memory(), reduction.name);
  list_push(marks_memory(), p->m->reductions, reduction);
}

static void parse_reduction(parser *p) {
  const char *form = "reduction(+:sum), with the names of whole variables or arrays";
  ir_op op = parse_reduction_operator(p);
  expect(p, CPP_COLON, form);
  do {
    if (p->type == CPP_NAME)
      add_reduction(p, op);
    else
      fail(p, p->where, "expected the name of a variable", diagnostic_text("write %s", form));
    advance(p);
  } while (accept(p, CPP_COMMA));
}

static bool accept_list(parser *p, const char *word, const char *form, void (*parse)(parser *)) {
  if (!accept_word(p, word))
    return false;
  expect(p, CPP_OPEN_PAREN, form);
  parse(p);
  expect(p, CPP_CLOSE_PAREN, form);
  return true;
}

static bool accept_switch(parser *p, const char *word, bool *off) {
  if (!accept_word(p, word))
    return false;
  const char *form = diagnostic_text("%s(off)", word);
  expect(p, CPP_OPEN_PAREN, form);
  if (!accept_word(p, "off"))
    fail(p, p->where, "expected 'off' in this clause", diagnostic_text("write %s", form));
  expect(p, CPP_CLOSE_PAREN, form);
  *off = true;
  return true;
}

static bool accept_flag(parser *p, const char *word, bool *flag) {
  if (!accept_word(p, word))
    return false;
  *flag = true;
  return true;
}

static bool accept_clause(parser *p) {
  region_clauses *clauses = &p->m->clauses;
  return accept_list(p, "reduction",
                     "reduction(+:sum), with the names of whole variables or arrays",
                     parse_reduction) ||
         accept_list(p, "tile", "tile(32, 64) or tile(off)", parse_tile) ||
         accept_list(p, "fuse", "fuse(max) or fuse(min)", parse_fuse) ||
         accept_switch(p, "vectorize", &clauses->no_vectors) ||
         accept_switch(p, "threads", &clauses->no_threads) ||
         accept_switch(p, "heap", &clauses->no_heap) ||
         accept_flag(p, "noalias", &clauses->noalias) || accept_flag(p, "require", &p->m->require);
}

void clauses_parse(mark *m) {
  parser p = {m, CPP_EOF, NULL_TREE, m->where, false};
  advance(&p);
  if (m->kind == MARK_OFF && p.type != CPP_EOF)
    fail(&p, p.where, "'#pragma streamclk off' takes no clauses", "remove them");
  while (p.type != CPP_EOF) {
    if (!accept_clause(&p))
      fail(&p, p.where,
           *peek_word(&p) ? diagnostic_text("unknown clause '%s'", peek_word(&p))
                          : "expected a clause",
           "the clauses are reduction, noalias, tile, fuse, vectorize, threads, heap and require");
    accept(&p, CPP_COMMA);
  }
}
