"""Writes a program of random flowgraphs that checks each against straight-line C, bit for bit.

Usage: generate.py FIRST_SEED COUNT [EQUATIONS]

A body is made in an order that C can run. Its block gets the same statements shuffled, and its
reference function gets them as they are. With EQUATIONS, each graph has about that many.
"""

from __future__ import annotations

import random
import sys
from dataclasses import dataclass, field

STORES = 6
NEIGHBOURS = [(-1, 0), (1, 0), (0, -1), (0, 1)]

PRELUDE = """\
#include <math.h>
#include <streamclk.h>
#include <string.h>

#include "testsuite/lib/bits.h"

enum { ROWS = 5, COLUMNS = 45, STORES = %d };

static double a[ROWS][COLUMNS], b[ROWS][COLUMNS][3], soa[STORES][ROWS][COLUMNS];
static double got[ROWS][COLUMNS][STORES], want[ROWS][COLUMNS][STORES];
static int row, column, failures;

static double neighbour(int i, int j) {
  return a[(row + i + ROWS) %% ROWS][(column + j + COLUMNS) %% COLUMNS];
}

static void start(int seed) {
  fill_doubles(a[0], ROWS * COLUMNS, seed);
  fill_doubles(b[0][0], ROWS * COLUMNS * 3, seed + 1);
  fill_doubles(want[0][0], ROWS * COLUMNS * STORES, seed + 2);
  memcpy(got, want, sizeof got);
  for (int i = 0; i < ROWS * COLUMNS * STORES; i++)
    soa[i %% STORES][i / STORES / COLUMNS][i / STORES %% COLUMNS] = ((double *)want)[i];
}

static void finish(int seed, int is_soa, int totals_agree) {
  for (int i = 0; is_soa && i < ROWS * COLUMNS * STORES; i++)
    ((double *)got)[i] = soa[i %% STORES][i / STORES / COLUMNS][i / STORES %% COLUMNS];
  if (memcmp(got, want, sizeof got) != 0 || !totals_agree)
    failures += printf("graph %%d differs\\n", seed) > 0;
}
""" % STORES

FIELDS = {
    "a": "sclk_stream double a",
    "b": "sclk_stream double b[3]",
    "p": "double p",
    "out": f"sclk_out double out[{STORES}]",
    "top": "sclk_accumulate(max) double top",
    "hits": "sclk_accumulate(+) int hits",
}
PLAIN_FIELDS = "double a, double b[3], double p, double *out, double *top, int *hits"


@dataclass
class Statement:
    """The same text for a block and for C, but for the bodies in it and a few spellings."""

    block: str
    plain: str
    arms: list[tuple[str, list[Statement]]] = field(default_factory=list)


def both(text: str) -> Statement:
    plain = text.replace("sclk_at(a, ", "neighbour(")
    return Statement(text, plain)


@dataclass
class Unit:
    """A block, or a graph that ties some."""

    name: str
    inputs: list[str]
    exports: list[str]
    predecessors: list[Unit] = field(default_factory=list)
    fields: set[str] = field(default_factory=set)


class Writer:
    """Makes one graph, with its subgraphs and its test."""

    def __init__(self, seed: int, equations: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.equations = equations
        self.text: list[str] = []
        self.subgraphs: list[Unit] = []
        self.locals: list[str] = []
        self.fields: set[str] = set()
        self.sees_fields = False
        self.count = 0

    def fresh(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.seed}_{self.count}"

    def local(self, size: str = "") -> str:
        """Every block has its own t0, t1 and so on."""
        name = f"t{len(self.locals)}"
        self.locals.append(name + size)
        return name

    def operand(self, known: list[str]) -> str:
        kind = self.random.randrange(10)
        if self.sees_fields and (kind < 2 or not known):
            name = self.random.choice(["a", "a", "b", "p"])
            self.fields.add(name)
            if name == "a" and self.random.random() < 0.6:
                return "sclk_at(a, %d, %d)" % self.random.choice(NEIGHBOURS)
            return f"b[{self.random.randrange(3)}]" if name == "b" else name
        return self.random.choice(known[-8:] if kind < 8 else known)

    def expression(self, known: list[str]) -> str:
        """No value is far above those that it is made of, so none overflows."""
        forms = [
            "({0} + {1}) * 0.5",
            "({0} - {1}) * 0.6 + 0.1",
            "{0} * 0.7 - {1} / 3",
            "{0} * {1} / (1 + {1} * {1})",
            "sqrt(fabs({0})) - 0.5 * {1}",
            "{0} < {1} ? {1} * 0.9 : -{0}",
        ]
        return self.random.choice(forms).format(self.operand(known), self.operand(known))

    def define(self, target: str, known: list[str]) -> Statement:
        statement = both(f"{target} = {self.expression(known)};")
        if target == "hits":
            return Statement("hits = 3;", "*hits += 3;")
        if target == "top":
            statement.plain = f"*top = fmax(*top, {statement.plain[len('top = '):-1]});"
        return statement

    def call(self, known: list[str]) -> list[Statement]:
        callee = self.random.choice(self.subgraphs)
        inputs = [self.operand(known) + self.random.choice(["", " / 2"]) for _ in callee.inputs]
        results = [self.local() for _ in callee.exports]
        known += results
        plain = both(f"plain_{callee.name}({', '.join(inputs + ['&' + r for r in results])});")
        return [Statement(f"{callee.name}({', '.join(inputs + results)});", plain.plain)]

    def loops(self, known: list[str]) -> list[Statement]:
        items, total = self.local("[3]"), self.local(" = 0.25")
        loop = "for (int k = 0; k < 3; k++)"
        value = self.expression(known)
        known += [f"{items}[1]", total]
        return [
            both(f"{loop} {items}[k] = ({value}) / (k + 1);"),
            both(f"{loop} {total} += {items}[2 - k] / 3;"),
        ]

    def cases(self, known: list[str], stores: list[str], depth: int) -> list[Statement]:
        """Its results are defined in every branch, and its stores in some."""
        results = [self.local() for _ in range(self.random.randrange(3))]
        taken = [stores.pop() for _ in range(self.random.randint(0, min(len(stores), 2)))]
        heads = [
            f"{'else ' * (i > 0)}if ({self.operand(known)} < {self.operand(known)} + 0.1)"
            for i in range(self.random.randint(1, 3))
        ]
        statement = Statement("", "")
        for head in heads + ["else"] * (bool(results) or self.random.random() < 0.5):
            own = [store for store in taken if self.random.random() < 0.7]
            size = self.random.randrange(4)
            statement.arms.append((head, self.body(list(known), results, own, size, depth + 1)))
        known += results
        return [statement]

    def body(
        self, known: list[str], results: list[str], stores: list[str], size: int, depth: int
    ) -> list[Statement]:
        statements = []
        made = len(self.locals)
        while len(self.locals) - made < size:
            kind = self.random.random()
            if kind < (0.02 if self.equations else 0.25) and depth < 2:
                statements += self.cases(known, stores, depth)
            elif kind < 0.4 and self.subgraphs and not self.equations:
                statements += self.call(known)
            elif 0.4 < kind < 0.5 and not self.equations:
                statements += self.loops(known)
            else:
                name = self.local()
                statements.append(self.define(name, known))
                if self.equations and known:  # so that none is dropped
                    statements[-1] = both(f"{statements[-1].block[:-1]} + {known[-1]} / 8;")
                known.append(name)
        return statements + [self.define(target, known) for target in results + stores]

    def spell(self, statements: list[Statement], as_block: bool) -> str:
        if as_block:
            statements = self.random.sample(statements, len(statements))
        lines = []
        for statement in statements:
            lines.append(statement.block if as_block else statement.plain)
            for head, arm in statement.arms:
                head = head if as_block else both(head).plain
                lines.append(f"{head} {{\n{self.spell(arm, as_block)}\n}}")
        return "\n".join(filter(None, lines))

    def block(self, unit: Unit, stores: list[str], size: int) -> None:
        """Writes the block, and the function that does the same."""
        self.locals = []
        self.fields = unit.fields
        self.fields.update(store.split("[")[0] for store in stores)
        results = [self.local() for _ in unit.exports]
        body = self.body(list(unit.inputs), results, list(stores), size, 0)
        body += [Statement(f"{e} = {r};", f"*{e} = {r};") for e, r in zip(unit.exports, results)]
        head = "".join(f"double {name};\n" for name in self.locals)
        inputs = [f"double {name}" for name in unit.inputs]
        own = inputs + [f"sclk_export double {name}" for name in unit.exports]
        own += [FIELDS[name] for name in sorted(unit.fields)]
        plain = inputs + [f"double *{name}" for name in unit.exports]
        plain += [PLAIN_FIELDS] * self.sees_fields
        follows = ", ".join(predecessor.name for predecessor in unit.predecessors)
        self.text += [
            f"sclk_block {f'sclk_preds({follows}) ' * bool(follows)}"
            f"void {unit.name}({', '.join(own)}) {{\n{head}{self.spell(body, True)}\n}}",
            f"static void plain_{unit.name}({', '.join(plain)}) {{\n"
            f"{head}{self.spell(body, False)}\n}}",
        ]

    def new_unit(self, inputs: list[str], predecessors: list[Unit]) -> Unit:
        imports = [name for predecessor in predecessors for name in predecessor.exports]
        exports = [self.fresh("e") for _ in range(self.random.randint(1, 2))]
        return Unit(self.fresh("block"), inputs + imports, exports, predecessors)

    def plain_calls(self, blocks: list[Unit], more: list[str]) -> str:
        lines = [f"double {name};" for block in blocks for name in block.exports]
        for block in blocks:
            arguments = block.inputs + ["&" + name for name in block.exports] + more
            lines.append(f"plain_{block.name}({', '.join(arguments)});")
        return "\n".join(lines)

    def subgraph(self) -> Unit:
        """One block, or a graph of two."""
        first = self.new_unit(["x", "y"], [])
        self.block(first, [], self.random.randrange(4))
        if self.random.random() < 0.5:
            return first
        second = self.new_unit(["y"], [first])
        self.block(second, [], self.random.randrange(3))
        name, result = self.fresh("graph"), second.exports[0]
        self.text += [
            f"sclk_graph({second.name}) static void {name}(double y, sclk_stream double x, "
            f"sclk_export double {result});",
            f"static void plain_{name}(double y, double x, double *r) {{\n"
            f"{self.plain_calls([first, second], [])}\n*r = {result};\n}}",
        ]
        return Unit(name, ["y", "x"], [result])

    def blocks(self) -> list[Unit]:
        count = self.equations // 50 or self.random.randint(1, 5)
        stores: list[list[str]] = [[] for _ in range(count)]
        stores[-1].append("out[0]")
        for store in [f"out[{i}]" for i in range(1, STORES)] + ["top", "hits"]:
            self.random.choice(stores).append(store)
        blocks: list[Unit] = []
        for own in stores:
            earlier = self.random.sample(blocks[:-1], min(len(blocks[:-1]), 1))
            last = blocks[-1:] if self.equations or self.random.random() < 0.6 else []
            blocks.append(self.new_unit([], earlier + last))
            self.block(blocks[-1], own, 48 if self.equations else self.random.randrange(8))
        return blocks

    def write(self) -> str:
        for _ in range(self.random.randrange(4)):
            self.subgraphs.append(self.subgraph())
        self.sees_fields = True
        blocks = self.blocks()
        fields = sorted(set().union(*(block.fields for block in blocks)))
        self.random.shuffle(fields)
        followed = [predecessor for block in blocks for predecessor in block.predecessors]
        outputs = ", ".join(block.name for block in blocks if block not in followed)
        is_soa = self.random.random() < 0.5
        streams = {"a": "sclk_bounded(a, SCLK_PERIODIC)", "out": "sclk_soa(soa)" if is_soa else "got"}
        cell = ["a[row][column]", "b[row][column]", "p", "want[row][column]", "&most", "&total"]
        self.text += [
            f"sclk_graph({outputs}) static void graph{self.seed}"
            f"({', '.join(FIELDS[name] for name in fields)});",
            f"""__attribute__((noinline)) static void test{self.seed}(double p) {{
double top = -1, most = -1;
int hits = 1, total = 1;
start({self.seed});
graph{self.seed}({', '.join(streams.get(name, name) for name in fields)});
for (row = 0; row < ROWS; row++)
for (column = 0; column < COLUMNS; column++) {{
{self.plain_calls(blocks, cell)}
}}
finish({self.seed}, {int(is_soa)}, top == most && hits == total);
}}""",
        ]
        return "\n\n".join(self.text)


def main() -> None:
    first, count, equations = map(int, (sys.argv[1:] + ["0"])[:3])
    seeds = range(first, first + count)
    print(PRELUDE, *(Writer(seed, equations).write() for seed in seeds), sep="\n")
    print("int main(int count, char **words) {\n(void)words;")
    print(*(f"test{seed}(count * 0.37);" for seed in seeds), sep="\n")
    print('if (!failures)\nputs("graphs agree");\nreturn failures;\n}')


if __name__ == "__main__":
    main()
