/* Prints the loop language. */
#include "passes/ir/print.h"

#include "passes/ir/machine.h"
#include "passes/ir/walk.h"

#include <inttypes.h>

/* Shared parts are printed at each use, which could take exponential space without a limit. */
enum {
  MAX_EXPR_BYTES = 4000
};

static const struct {
  const char *name;
  bool infix;
} operations[] = {
    [IR_NEG] = {"-", false},
    [IR_ABS] = {"abs", false},
    [IR_NOT] = {"!", false},
    [IR_CONVERT] = {"", false},
    [IR_BITCAST] = {"bits_as_", false},
    [IR_ADD] = {"+", true},
    [IR_SUB] = {"-", true},
    [IR_MUL] = {"*", true},
    [IR_DIV] = {"/", true},
    [IR_REM] = {"%", true},
    [IR_FLOOR_DIV] = {"floor_div", false},
    [IR_MIN] = {"min", false},
    [IR_MAX] = {"max", false},
    [IR_AND] = {"&", true},
    [IR_OR] = {"|", true},
    [IR_XOR] = {"^", true},
    [IR_SHL] = {"<<", true},
    [IR_SHR] = {">>", true},
    [IR_EQ] = {"==", true},
    [IR_NE] = {"!=", true},
    [IR_LT] = {"<", true},
    [IR_LE] = {"<=", true},
    [IR_MUL_OVERFLOWS] = {"mul_overflows", false},
    [IR_SELECT] = {"select", false},
    [IR_LOAD] = {"load_", false},
    [IR_SPLAT] = {"splat_", false},
    [IR_VECTOR] = {"vector_", false},
    [IR_EXTRACT] = {"extract_", false},
    [IR_SHUFFLE] = {"shuffle", false},
    [IR_ANY_LANE] = {"any_lane", false},
};

void ir_print_type(text *out, ir_type type) {
  static const char *const kinds[] = {
      [IR_VOID] = "void", [IR_BOOL] = "bool",   [IR_SIGNED] = "i",      [IR_UNSIGNED] = "u",
      [IR_FLOAT] = "f",   [IR_POINTER] = "ptr", [IR_OPAQUE] = "opaque",
  };
  text_add(out, "%s", kinds[type.kind]);
  if (type.kind != IR_POINTER && type.bits > 1)
    text_add(out, "%d", type.bits);
  if (type.lanes > 1)
    text_add(out, "x%d", type.lanes);
}

static void print_var(text *out, const ir_var *var) {
  text_add(out, "%s_%d", var->name, var->id);
}

static bool is_infix(const ir_expr *e) {
  return (int)e->op < COUNT_OF(operations) && operations[e->op].infix;
}

static bool is_named_by_type(ir_op op) {
  return op == IR_CONVERT || op == IR_BITCAST || op == IR_LOAD || op == IR_SPLAT ||
         op == IR_VECTOR || op == IR_EXTRACT;
}

static void print_part(text *out, const ir_expr *e, size_t limit);

static void print_operand(text *out, const ir_expr *e, size_t limit) {
  text_add(out, "%s", is_infix(e) ? "(" : "");
  print_part(out, e, limit);
  text_add(out, "%s", is_infix(e) ? ")" : "");
}

static void print_as_call(text *out, const ir_expr *e, size_t limit) {
  const char *name = e->callee ? e->callee->name : operations[e->op].name;
  text_add(out, "%s", name ? name : "operation");
  if (is_named_by_type(e->op))
    ir_print_type(out, e->type);
  text_add(out, "(");
  for (int i = 0; i < e->operand_count; i++) {
    text_add(out, "%s", i > 0 ? ", " : "");
    print_part(out, e->operands[i], limit);
  }
  if (e->op == IR_EXTRACT)
    text_add(out, ", %" PRId64, e->integer);
  text_add(out, ")");
}

static void print_part(text *out, const ir_expr *e, size_t limit) {
  if (out->length > limit) {
    text_add(out, "...");
  } else if (e->op == IR_CONSTANT && e->type.kind == IR_FLOAT) {
    text_add(out, "%.17g", e->real);
  } else if (e->op == IR_CONSTANT) {
    text_add(out, "%" PRId64, e->integer);
  } else if (e->op == IR_UNDEFINED) {
    text_add(out, "undefined");
  } else if (e->op == IR_VARIABLE) {
    print_var(out, e->var);
  } else if (e->op == IR_FUNCTION_ADDRESS) {
    text_add(out, "&%s", e->callee->name);
  } else if (e->op == IR_CPU_HAS) {
    text_add(out, "cpu_has(%s)", ((const ir_isa *)e->symbol)->name);
  } else if (is_infix(e)) {
    print_operand(out, e->operands[0], limit);
    text_add(out, " %s ", operations[e->op].name);
    print_operand(out, e->operands[1], limit);
  } else {
    print_as_call(out, e, limit);
  }
  if (e->guard && out->length <= limit) {
    text_add(out, "{if ");
    print_part(out, e->guard, limit);
    text_add(out, "}");
  }
}

void ir_print_expr(text *out, const ir_expr *e) {
  print_part(out, e, out->length + MAX_EXPR_BYTES);
}

void ir_print_after(text *out, const char *before, const ir_expr *e) {
  if (e) {
    text_add(out, "%s", before);
    ir_print_expr(out, e);
  }
}

static void print_braced(text *out, const ir_block *block, int indent) {
  text_add(out, " {\n");
  ir_print_block(out, block, indent + 1);
  text_indent(out, indent);
  text_add(out, "}");
}

static void print_for(text *out, const ir_stmt *loop, int indent) {
  text_add(out, "for ");
  print_var(out, loop->var);
  ir_print_after(out, " in [", loop->lower);
  ir_print_after(out, ", ", loop->upper);
  text_add(out, ")");
  if (loop->step != 1)
    text_add(out, " step %" PRId64, loop->step);
  if (loop->plan.vector)
    text_add(out, " vector");
  if (loop->plan.threads != IR_ALONE)
    text_add(out, loop->plan.threads == IR_SHARED ? " threads" : " wavefront");
  if (loop->plan.slope > 0)
    text_add(out, " slope %d", loop->plan.slope);
  if (loop->plan.copies > 1)
    text_add(out, " copies %d", loop->plan.copies);
  print_braced(out, &loop->body, indent);
}

static void print_stmt(text *out, const ir_stmt *statement, int indent) {
  switch (statement->kind) {
  case IR_ASSIGN:
    print_var(out, statement->var);
    ir_print_after(out, " = ", statement->value);
    break;
  case IR_STORE:
    ir_print_after(out, statement->access.bypasses_cache ? "uncached [" : "[", statement->address);
    ir_print_after(out, "] = ", statement->value);
    break;
  case IR_EVAL:
    ir_print_expr(out, statement->value);
    break;
  case IR_REDUCE:
    print_var(out, statement->var);
    text_add(out, " %s=", operations[statement->reduce_op].name);
    ir_print_after(out, " ", statement->value);
    break;
  case IR_DECLARE:
    text_add(out, "declare ");
    print_var(out, statement->var);
    text_add(out, "[%" PRId64 " bytes]", statement->var->storage_bytes);
    break;
  case IR_IF:
    ir_print_after(out, "if ", statement->value);
    print_braced(out, &statement->body, indent);
    if (statement->otherwise.count > 0) {
      text_add(out, " else");
      print_braced(out, &statement->otherwise, indent);
    }
    break;
  case IR_FOR:
    print_for(out, statement, indent);
    break;
  case IR_LOOP:
    text_add(out, "loop");
    print_braced(out, &statement->body, indent);
    break;
  case IR_BREAK:
    text_add(out, "break");
    break;
  case IR_RETURN:
    text_add(out, "return");
    ir_print_after(out, " ", statement->value);
    break;
  }
  ir_print_after(out, " if ", statement->guard);
}

void ir_print_block(text *out, const ir_block *block, int indent) {
  list_each (statement, *block) {
    text_indent(out, indent);
    print_stmt(out, *statement, indent);
    text_add(out, "\n");
  }
}

void ir_print_function(text *out, const ir_function *function) {
  ir_print_type(out, function->result);
  text_add(out, " %s(", function->name);
  for (int i = 0; i < function->parameters.count; i++) {
    const ir_var *parameter = function->parameters.items[i];
    text_add(out, "%s", i > 0 ? ", " : "");
    ir_print_type(out, parameter->type);
    text_add(out, "%s", parameter->by_reference ? " &" : " ");
    print_var(out, parameter);
  }
  text_add(out, ")");
  if (function->isa)
    text_add(out, " for %s", function->isa->name);
  print_braced(out, &function->body, 0);
  text_add(out, "\n");
}

void ir_print_program(ir_context *ir, text *out, ir_function *root) {
  ir_function_list functions = ir_reachable_functions(ir, root);
  list_each (function, functions)
    ir_print_function(out, *function);
}
