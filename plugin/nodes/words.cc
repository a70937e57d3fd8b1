/* Clock words in the source: strings, pins, and the pragmas `clock` and `burst`. */

#include "plugin/gcc.h"

#include "plugin/nodes/node.h"

extern "C" {
#include "passes/clocks/parse.h"
}

struct named_clock {
  const char *name;
  const word *w;
};

static vec<named_clock> named_clocks;
static vec<const word *> pins;
static int64_t burst = CLOCK_DEFAULT_BURST;

static const word *find_clock(const char *name) {
  for (const named_clock &known : named_clocks)
    if (strcmp(known.name, name) == 0)
      return known.w;
  return nullptr;
}

static bool find_constant(const char *name, int64_t *value) {
  tree decl = lookup_name(get_identifier(name));
  if (!decl || TREE_CODE(decl) != CONST_DECL || !tree_fits_shwi_p(DECL_INITIAL(decl)))
    return false;
  *value = tree_to_shwi(DECL_INITIAL(decl));
  return true;
}

static const clock_scope names_in_words = {find_clock, find_constant};

tree string_in(tree argument) {
  argument = unconverted(argument);
  if (TREE_CODE(argument) == ADDR_EXPR)
    argument = TREE_OPERAND(argument, 0);
  bool is_narrow = TREE_CODE(argument) == STRING_CST &&
                   integer_onep(TYPE_SIZE_UNIT(TREE_TYPE(TREE_TYPE(argument))));
  return is_narrow ? argument : NULL_TREE;
}

const word *read_clock(location_t where, tree string) {
  parsed_clock parsed = clock_parse(streams_arena(), TREE_STRING_POINTER(string),
                                    TREE_STRING_LENGTH(string) - 1, &names_in_words);
  if (!parsed.w) {
    int offset = (int)parsed.offset;
    location_t inside;
    bool unknown =
        substring_loc(where, TREE_TYPE(string), offset, offset, offset).get_location(&inside);
    diagnose_error(unknown ? where : inside, parsed.cause, parsed.remedy);
  }
  return parsed.w;
}

/* ---- Pins. An attribute's string has no location, so sclk_clock first passes it to a call, which
   gives the number of the word. */

static tree number_pin(location_t where, tree, vec<tree, va_gc> *arguments) {
  tree string = vec_safe_length(arguments) == 1 ? string_in((*arguments)[0]) : NULL_TREE;
  const word *w = string ? read_clock(location_or((*arguments)[0], where), string) : nullptr;
  if (!string) {
    diagnose_error(where, "sclk_clock takes a clock word in a string",
                   "write sclk_clock(\"(10)\")");
  } else if (w && word_is_constant(w, 0)) {
    diagnose_error(location_or((*arguments)[0], where),
                   "a stream cannot be pinned to the null clock",
                   "give the word a letter other than 0");
    w = nullptr;
  }
  pins.safe_push(w);
  return build_int_cst(integer_type_node, pins.length() - 1);
}

static bool apply_pin(tree decl, tree) {
  bool is_local = VAR_P(decl) && inside_node() && !is_global_var(decl);
  if (!is_local && TREE_CODE(decl) != PARM_DECL)
    diagnose_error(DECL_SOURCE_LOCATION(decl), "only a node's streams have clocks",
                   "put sclk_clock after the name of a node's parameter or local");
  else if (front_has_word(decl, "clock"))
    diagnose_error(DECL_SOURCE_LOCATION(decl),
                   diagnostic_text("'%s' is pinned twice", name_of(decl)), "keep one sclk_clock");
  return is_local || TREE_CODE(decl) == PARM_DECL;
}

const word *pin_of(const_tree decl) {
  tree number = front_word_argument(decl, "clock", 0);
  return number && tree_fits_uhwi_p(number) && tree_to_uhwi(number) < pins.length()
             ? pins[tree_to_uhwi(number)]
             : nullptr;
}

/* ---- Pragmas */

int64_t current_burst() {
  return burst;
}

int64_t read_pragma_number(const char *what, int64_t most, cpp_ttype *next) {
  text spelling = text_create(streams_arena());
  text_add(&spelling, "({");
  location_t where = UNKNOWN_LOCATION;
  for (int depth = 0;;) {
    tree value;
    location_t here;
    *next = pragma_lex(&value, &here);
    where = where ? where : here;
    depth += (*next == CPP_OPEN_PAREN) - (*next == CPP_CLOSE_PAREN);
    if (*next == CPP_EOF || depth < 0 || (*next == CPP_COMMA && depth == 0))
      break;
    if (*next == CPP_NUMBER && tree_fits_shwi_p(value))
      text_add(&spelling, " " HOST_WIDE_INT_PRINT_DEC, tree_to_shwi(value));
    else
      text_add(&spelling, " %s",
               *next == CPP_NAME          ? IDENTIFIER_POINTER(value)
               : *next <= CPP_CLOSE_PAREN ? cpp_type2name(*next, 0)
                                          : "?");
  }
  text_add(&spelling, "})");
  const word *w = clock_parse(streams_arena(), spelling.bytes, spelling.length, &names_in_words).w;
  if (w && w->largest_letter >= 1 && w->largest_letter <= most)
    return w->largest_letter;
  diagnose_error(where,
                 diagnostic_text("%s must be an integer constant from 1 to %ld", what, (long)most),
                 "write a number, an enum constant, or arithmetic on those");
  return 0;
}

static void handle_burst(cpp_reader *) {
  cpp_ttype next;
  int64_t given = read_pragma_number("the burst", CLOCK_MAX_BURST, &next);
  if (given && next != CPP_EOF)
    diagnose_error(input_location, "'#pragma streamclk burst' takes one number", nullptr);
  else if (given)
    burst = given;
}

static void handle_clock(cpp_reader *) {
  tree name, string, more;
  location_t name_at, string_at;
  if (pragma_lex(&name, &name_at) != CPP_NAME || pragma_lex(&string, &string_at) != CPP_STRING ||
      !string_in(string) || pragma_lex(&more) != CPP_EOF || id_equal(name, "on") ||
      id_equal(name, "not")) {
    diagnose_error(name_at, "expected a name and a clock in a string",
                   "write '#pragma streamclk clock NAME \"(10)\"'; 'on' and 'not' are not names");
    return;
  }
  const word *w = read_clock(string_at, string);
  const word *earlier = find_clock(IDENTIFIER_POINTER(name));
  if (w && earlier && !word_equal(w, earlier))
    diagnose_error(name_at,
                   diagnostic_text("the clock '%s' is already %s", IDENTIFIER_POINTER(name),
                                   word_brief(streams_arena(), earlier)),
                   "give this one another name");
  else if (w && !earlier)
    named_clocks.safe_push({arena_string(streams_arena(), IDENTIFIER_POINTER(name)), w});
}

static void register_pragmas(void *, void *) {
  c_register_pragma("streamclk", "clock", handle_clock);
  if (!flag_preprocess_only || !cpp_get_options(parse_in)->directives_only)
    c_register_pragma_with_expansion("streamclk", "burst", handle_burst);
}

void words_register(const char *plugin) {
  front_add_intrinsic("sclk_pin_", number_pin);
  front_add_word("clock", apply_pin);
  register_callback(plugin, PLUGIN_PRAGMAS, register_pragmas, nullptr);
}
