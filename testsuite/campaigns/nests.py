"""Generates marked loop nests in the styles of real code. A nest depends on its seed alone."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random
from typing import Callable

from nest_classics import Classics
from nest_data import ELEMENTS, LAYOUTS, Array, Counter
from nest_expressions import SIZES, Expressions

SIGNED_COUNTERS = ["int"] * 8 + ["long", "long", "short", "global"]
UNSIGNED_COUNTERS = ["size_t", "size_t", "unsigned", "unsigned char"]

HELPERS = """\
struct record { T x, y, z; };
static inline T *cell(T *array, long ld, long y, long x) { return array + y * ld + x; }
static T blend(T a, T b) { return (a + b) / 2; }
"""
CLAMP = "static inline T clamp(long v) { return (T)(v < 0 ? 0 : v > 100 ? 100 : v); }\n"
OWN_NAMES = ("T", "record", "cell", "blend", "clamp")


def indented(lines: list[str]) -> list[str]:
    return [line if line.startswith("#") else f"  {line}" for line in lines]


def braced(head: str, body: list[str], tail: str = "") -> list[str]:
    return [f"{head} {{".strip(), *indented(body), f"}}{tail}"]


class Writer:
    """Writes the function of one nest."""

    def __init__(self, seed: int) -> None:
        self.random = random = Random(seed)
        self.depth = random.choice([1, 2, 2, 2, 2, 3, 3, 3, 4])
        ranks = [1, 1, 2, 2, 2, 2] + [3] * (self.depth > 2)
        shapes = [min(random.choice(ranks), self.depth) for _ in range(random.randint(2, 4))]
        arrays = [Array(n, rank, random.choice(LAYOUTS[rank])) for n, rank in zip("abcd", shapes)]
        self.e = Expressions(random, random.choice(ELEMENTS), arrays)
        self.max_size = 12 if 3 in shapes else {1: 150, 2: 100, 3: 45, 4: 14}[self.depth]
        self.statements_left = random.choice([1, 1, 2, 2, 3, 4, 5])
        self.before: list[str] = []
        self.after: list[str] = []
        self.clauses: list[str] = []
        self.name_count = 0

    def new_name(self, stem: str) -> str:
        self.name_count += 1
        return f"{stem}{self.name_count}"

    # ---- Loops

    def size(self) -> tuple[str, str]:
        """A size, and one way to read it."""
        size = self.random.choice(SIZES)
        return size, self.random.choice([size] * 8 + [f"sizes->{size}", f"global_sizes.{size}"])

    def bounds(self, name: str, signed: bool) -> tuple[str, str, Counter]:
        pick = self.random.choice
        size, upper = self.size()
        lower = pick("000000112")
        below: str | None = size
        if signed and self.e.chance(0.2):
            upper = f"{upper} - {pick('12')}"
        elif self.e.chance(0.12):
            upper, below = pick([(f"{upper} / 2", size), (f"({upper} + 1) / 2", size), ("4", None)])
        if self.e.counters and self.e.chance(0.25):
            outer = pick(self.e.counters)
            o = f"(int){outer.name}"
            lower, upper, below = pick(
                [(o, upper, below), (f"{o} + 1", upper, below), (lower, o, outer.below)]
                + [(lower, f"{o} + 1", outer.below)]
                + [(f"MAX({o} - 2, 0)", f"MIN({o} + 3, {upper})", below)]
            )
        return lower, upper, Counter(name, signed, int(lower) if lower.isdigit() else 0, below)

    def declare_counter(self, name: str, kind: str) -> str:
        """Returns what stands before the counter's first assignment."""
        if kind != "global" and self.e.chance(0.85):
            return f"{kind} "
        if kind == "global":
            self.before += [f"static int {name};", f"{name} = 0;", f"hide(&{name});"]
        else:
            self.before.append(f"{kind} {name} = 0;")
        self.after.append(f"keep_number({name});")
        return ""

    def loop(self, body: Callable[[], list[str]]) -> list[str]:
        pick = self.random.choice
        kind = pick(SIGNED_COUNTERS * 2 + UNSIGNED_COUNTERS)
        i = self.new_name("ijpq"[min(len(self.e.counters), 3)])
        lower, upper, counter = self.bounds(i, kind in SIGNED_COUNTERS)
        first = f"{self.declare_counter(i, kind)}{i}"
        form = pick(["up"] * 10 + ["down", "down", "inclusive", "while", "do", "unequal"])
        step = pick(["1"] * 18 + ["2", "2", "3", "sizes->step"])
        self.e.is_affine &= step.isdigit()
        if form == "up" and kind in ("int", "long", "unsigned") and self.e.chance(0.1):
            form = "shifted"
        scalars = list(self.e.scalars)
        self.e.counters.append(counter)
        skips = form not in ("while", "do") and self.e.chance(0.05)
        lines = ([f"if ({self.e.condition()}) continue;"] if skips else []) + body()
        self.e.counters.pop()
        self.e.scalars = scalars

        onwards = f"{i}++" if step == "1" else f"{i} += {step}"
        if form == "shifted" and lower == "0" and "-" not in upper.replace("->", ""):
            s, origin = f"{i}_shifted", f"({kind})sizes->origin"
            test = "<" if counter.signed else "!="
            head = f"{kind} {s} = {origin}; {s} {test} {origin} + ({upper}); {s}++"
            return braced(f"for ({head})", [f"{first} = {s} - {origin};", *lines])
        if form == "down" and counter.signed:
            return braced(f"for ({first} = {upper} - 1; {i} >= {lower}; {i} -= {step})", lines)
        if form == "down":
            return braced(f"for ({first} = {upper}; {i}-- > {lower};)", lines)
        if form == "inclusive" and counter.signed:
            return braced(f"for ({first} = {lower}; {i} <= {upper} - 1; {onwards})", lines)
        if form == "unequal" and lower == "0" and "-" not in upper.replace("->", ""):
            return braced(f"for ({first} = 0; {i} != {upper}; ++{i})", lines)
        if form == "while":
            rest = braced(f"while ({i} < {upper})", [*lines, f"{onwards};"])
        elif form == "do":
            tail = f" while (({onwards}, {i} < {upper}));"
            rest = [f"if ({i} < {upper})", *braced("do", lines, tail)]
        else:
            return braced(f"for ({first} = {lower}; {i} < {upper}; {onwards})", lines)
        return braced("", [f"{first} = {lower};", *rest])

    def nest(self) -> list[str]:
        return self.loop(self.body)

    def body(self) -> list[str]:
        if len(self.e.counters) >= self.depth:
            return self.statements()
        if len(self.e.counters) == self.depth - 1 and self.e.chance(0.35):
            others = [self.walk, self.local_array, self.running_index, self.guarded_loop]
            others += [self.delay_line, self.ring, self.row_buffer]
            pattern = self.random.choice([self.accumulation] * 7 + others)
            return pattern()
        lines = self.extra(self.statement, 0.15) + self.nest()
        return lines + self.extra(self.nest, 0.2) + self.extra(self.statement, 0.15)

    def extra(self, part: Callable[[], list[str]], probability: float) -> list[str]:
        return part() if self.statements_left > 0 and self.e.chance(probability) else []

    # ---- Patterns round an inner loop

    def accumulation(self) -> list[str]:
        total = self.new_name("sum")
        start = self.random.choice(["0", self.e.leaf()])
        inner = self.loop(lambda: [self.e.update(total), *self.extra(self.statement, 0.15)])
        self.e.scalars.append(total)
        return [f"T {total} = {start};", *inner, f"{self.e.item()} = {total};"]

    def walk(self) -> list[str]:
        rows = self.random.choices([self.flat_array(), self.flat_array()], k=2)
        to, source, count = self.new_name("to"), self.new_name("from"), self.size()[0]
        row = self.e.counters[-1].name
        value = self.e.fitted(f"*{source}++ + {self.e.leaf()}")
        head = self.random.choice(
            [f"for (T *end = {to} + {count}; {to} {op} end;)" for op in ("<", "!=")]
            + [f"for (int left = {count}; left--;)"]
        )
        starts = f"T *{to} = {rows[0]} + {row} * ld, *{source} = {rows[1]} + {row} * ld;"
        return [starts, *braced(head, [f"*{to}++ = {value};"])]

    def running_index(self) -> list[str]:
        """A second induction variable, of one row or of the whole nest."""
        grid, at = self.flat_array(), self.new_name("at")
        if len(self.e.counters) == 1 and self.e.chance(0.5):
            self.before.append(f"int {at} = 0;")
            self.after.append(f"keep_number({at});")
            start = []
        else:
            start = [f"long {at} = {self.e.counters[-1].name} * ld;"]
        step = self.random.choice([f"{at}++", f"++{at}", f"{at} += 2"])
        return start + self.loop(lambda: [f"{grid}[{step}] = {self.e.fitted(self.e.value())};"])

    def guarded_loop(self) -> list[str]:
        return braced(f"if ({self.e.condition()})", self.nest())

    def local_array(self) -> list[str]:
        name, c = self.new_name("local"), self.new_name("c")
        head = f"for (int {c} = 0; {c} < 4; {c}++)"
        self.e.counters.append(Counter(c, True, 0, None))
        fill = f"{name}[{c}] = {self.e.fitted(self.e.value())};"
        use = f"{self.e.item()} = {self.e.fitted(f'{name}[3 - {c}] + {self.e.leaf()}')};"
        self.e.counters.pop()
        return [f"T {name}[4];", *braced(head, [fill]), *braced(head, [use])]

    def row_buffer(self) -> list[str]:
        """A variable-length array, filled whole and then read."""
        name, c = self.new_name("buffer"), self.new_name("c")
        fill = f"for (int {c} = 0; {c} < extent; {c}++) {name}[{c}] = {self.flat_array()}[{c}];"

        def use() -> list[str]:
            at = self.e.subscript(self.e.counters[-1])
            return [f"{self.e.item()} = {self.e.fitted(f'{name}[{at}] + {self.e.leaf()}')};"]

        return [f"T {name}[extent];", fill, *self.loop(use)]

    def delay_line(self) -> list[str]:
        old, older = self.new_name("old"), self.new_name("older")
        self.declare_result(older)

        def step() -> list[str]:
            now = self.e.fitted(self.e.value(1))
            use = f"{self.e.item()} = {self.e.fitted(f'{older} - {old} + {self.e.leaf()}')};"
            return [use, f"{older} = {old};", f"{old} = {now};"]

        return [f"T {old} = {self.e.leaf()};", *self.loop(step)]

    def ring(self) -> list[str]:
        """A position that wraps round, and may start outside its ring."""
        at, length = self.new_name("at"), self.new_name("length")
        self.before.append(f"int {length} = {self.size()[0]} + 4;")
        steps = [f"{at} = ({at} + 1) % {length};", f"{at} = ({at} + 1) & 7;"]
        steps += [f"if (++{at} {test} {length}) {at} = 0;" for test in ("==", ">=", ">")]
        ring, step = self.flat_array(), self.random.choice(steps)
        start = f"{self.random.choice(['int', 'long'])} {at} = sizes->step;"
        self.e.scalars.append(f"{ring}[{at}]")
        inner = self.loop(lambda: [f"{self.e.item()} = {ring}[{at}];", *self.statement(), step])
        self.e.scalars.pop()
        return [start, *inner]

    def flat_array(self) -> str:
        array = Array(self.new_name("grid"), 2, "flat")
        self.before += array.declarations(0)
        return array.name

    # ---- Statements

    def statements(self) -> list[str]:
        return self.statement() + self.extra(self.statements, 0.6)

    def statement(self) -> list[str]:
        self.statements_left -= 1
        forms = [self.assignment] * 7 + [self.update] * 5 + [self.branch] * 3
        forms += [self.temporary, self.temporary, self.reduction]
        return (self.switch if self.e.chance(0.02) else self.random.choice(forms))()

    def switch(self) -> list[str]:
        index = self.random.choice([f"{self.e.counters[-1].name} % 4", f"{self.e.condition()}"])
        arms = ["case 0:", *self.update(), "case 1:", *self.update(), "break;"]
        return braced(f"switch (0 + ({index}))", [*arms, "default:", *self.assignment()])

    def assignment(self) -> list[str]:
        return [f"{self.e.item()} = {self.e.fitted(self.e.value())};"]

    def update(self) -> list[str]:
        return [self.e.update(self.e.item())]

    def branch(self) -> list[str]:
        scalars = list(self.e.scalars)
        lines = braced(f"if ({self.e.condition()})", self.statement())
        self.e.scalars = list(scalars)
        if self.e.chance(0.4):
            lines[-1:] = braced("} else", self.statement())
        self.e.scalars = scalars
        return lines

    def temporary(self) -> list[str]:
        """A scalar of one iteration, or one that is carried to the next and used afterwards."""
        name = self.new_name("t")
        definition = f"{name} = {self.e.fitted(self.e.value())};"
        self.e.scalars.append(name)
        use = f"{self.e.item()} = {self.e.fitted(f'{name} + {self.e.leaf()}')};"
        if self.e.chance(0.6):
            return [f"T {definition}", use]
        self.declare_result(name)
        return self.random.sample([definition, use], 2)

    def declare_result(self, name: str) -> None:
        self.before.append(f"T {name} = 1;")
        self.after.append(f"keep_value((T[]){{{name}}}, sizeof(T));")

    def reduction(self) -> list[str]:
        """Only integers get a clause, since regrouping leaves their bits alone."""
        name = self.new_name("total")
        self.declare_result(name)
        family = self.e.element.family
        if family != "complex" and self.e.chance(0.4):
            op, value = self.random.choice(["MIN", "MAX"]), self.e.leaf()
            if family != "real" and self.e.chance(0.5):
                self.clauses.append(f"reduction({op.lower()}:{name})")
            return [f"{name} = {op}({name}, {value});"]
        if family == "wrapping" and self.e.chance(0.5):
            self.clauses.append(f"reduction(+:{name})")
            return [f"{name} += {self.e.value()};"]
        return [self.e.update(name)]

    # ---- Regions

    def time_loop(self) -> list[str]:
        """A stencil on two buffers, which are swapped by pointer or picked by parity."""
        old, new = Array(self.flat_array(), 2, "flat"), Array(self.flat_array(), 2, "flat")
        self.max_size = 70
        small = [array for array in self.e.arrays if array.rank < 3]
        self.e.arrays = small or [Array("a", 1, "flat")]

        def sweep(source: Array, target: Array) -> list[str]:
            def point() -> list[str]:
                total = " + ".join(self.e.item(source) for _ in range(self.random.randint(2, 4)))
                at = [counter.name for counter in self.e.counters]
                return [f"{target.item(at, '')} = {self.e.fitted(f'({total}) / 3')};"]

            return self.loop(lambda: self.loop(point))

        style = self.random.choice(["swap", "parity", "back"])
        if style == "swap":
            self.after.append(f"{old.name}[0] = 1;")
            swap = f"T *spare = {old.name}; {old.name} = {new.name}; {new.name} = spare;"
            lines = [*sweep(old, new), swap]
        elif style == "parity":
            room = "new_array(2 * extent * extent, sizeof(T))"
            self.before.append(f"T (*both)[extent][extent] = {room};")
            lines = sweep(Array("both[t % 2]", 2, "vla"), Array("both[(t + 1) % 2]", 2, "vla"))
        else:
            lines = sweep(old, new) + sweep(new, old)
        return braced("for (int t = 0; t < k; t++)", lines)

    def contraction(self) -> list[str]:
        """Three loops round a product, large enough for packing and register blocks."""
        self.max_size = 140
        self.e.arrays = [Array(n, 2, self.random.choice(LAYOUTS[2][:7])) for n in "abc"]

        def product() -> list[str]:
            i, j, k = self.random.sample([counter.name for counter in self.e.counters], 3)
            pairs = [self.random.sample(pair, 2) for pair in ([i, k], [k, j], [i, j])]
            sources = self.random.choice([(0, 1, 2)] * 4 + [(0, 0, 2), (2, 1, 2), (2, 2, 2)])
            a, b, c = (self.e.arrays[s].item(pair, "x") for s, pair in zip(sources, pairs))
            term = f"{a} * {b}" if self.e.element.family != "narrow" else f"({a} & {b})"
            forms = [f"{c} + {term}"] * 3 + [f"{c} - {term} * {self.e.constant()}"]
            if self.e.element.family != "complex":
                forms.append(f"MIN({c}, {a} + {b})")
            return [f"{c} = {self.e.fitted(self.random.choice(forms))};"]

        return self.loop(lambda: self.loop(lambda: self.loop(product)))

    def recurrence(self) -> list[str]:
        """Each cell from its neighbours, in place, once or in several sweeps."""
        self.max_size = 70
        self.e.arrays = [Array(n, 2, self.random.choice(LAYOUTS[2][:6])) for n in "ab"]

        def cell() -> list[str]:
            i, j = (counter.name for counter in self.e.counters)
            grid, pick = self.e.arrays[0], self.random.choice
            near = [[f"{i} + {pick('0112')}", f"{j} + {pick('0112')}"] for _ in range(pick([2, 3]))]
            total = " + ".join([grid.item(at, "x") for at in near] + [self.e.leaf()])
            return [f"{grid.item([f'{i} + 1', f'{j} + 1'], 'x')} = ({total}) / 4;"]

        sweep = self.loop(lambda: self.loop(cell))
        return braced("for (int t = 0; t < k; t++)", sweep) if self.e.chance(0.5) else sweep

    def algorithm(self) -> list[str]:
        self.max_size = 110
        return Classics(self.e, self.before, self.after).any()

    def choose_clauses(self) -> None:
        pick = self.random.choice
        if self.e.chance(0.4):
            sizes = [pick(["2", "3", "4", "8", "16"]) for _ in range(self.depth)]
            self.clauses.append(f"tile({', '.join(sizes)})")
        if self.e.chance(0.2):
            self.clauses.append(pick(["fuse(max)", "fuse(min)", "vectorize(off)", "heap(off)"]))

    def function(self, name: str) -> list[str]:
        classics = [self.time_loop, self.contraction, self.recurrence] + [self.algorithm] * 2
        if self.e.chance(0.35):
            region = self.random.choice(classics)()
        else:
            region = self.nest()
            region = braced("", region + self.extra(self.nest, 0.4) + self.extra(self.nest, 0.2))
        self.choose_clauses()
        lines = [
            "int n = sizes->n, m = sizes->m, k = sizes->k, extent = sizes->extent;",
            f"{self.random.choice(['int', 'int', 'long', 'size_t'])} ld = sizes->ld;",
            "global_sizes = *sizes;",
            "T alpha = *(T *)new_array(1, sizeof(T));",
            "const int *subscripts = new_subscripts();",
        ]
        for array in self.e.arrays:
            lines += array.declarations(2 * self.max_size + 12)
        lines += [*self.before, " ".join(["#pragma streamclk kernel", *self.clauses])]
        return braced(f"static void {name}(const struct sizes *sizes)", lines + region + self.after)


@dataclass
class Nest:
    seed: int
    is_affine: bool
    lines: range  # in its program


def program(seeds: list[int]) -> tuple[str, list[Nest]]:
    """The text of a file for the harness, and where each nest is in it."""
    text = '#include "testsuite/campaigns/harness.h"\nstruct sizes global_sizes;\n'
    nests, table = [], []
    for seed in seeds:
        writer = Writer(seed)
        element = writer.e.element
        first_line = text.count("\n") + 1
        text += "".join(f"#define {name} {name}_{seed}\n" for name in OWN_NAMES)
        text += f"typedef {element.name} T;\n{HELPERS}{CLAMP}"
        text += "\n".join(writer.function(f"nest_{seed}")) + "\n"
        text += "".join(f"#undef {name}\n" for name in OWN_NAMES)
        nests.append(Nest(seed, writer.e.is_affine, range(first_line, text.count("\n") + 1)))
        parts = 2 if element.family == "complex" else 1
        table.append(f"{{{seed}, nest_{seed}, {element.scalars}, {writer.max_size}, {parts}}}")
    return text + f"const struct nest nests[] = {{{', '.join(table)}, {{0}}}};\n", nests
