"""Nests with the dependences of well-known algorithms, which random subscripts seldom give: tables
of dynamic programming, filters along rows, factorisations and folds over intervals."""

from __future__ import annotations

from nest_data import LAYOUTS, Array
from nest_expressions import Expressions


class Classics:
    """Each method gives the lines of a region. `before` and `after` go round it."""

    def __init__(self, e: Expressions, before: list[str], after: list[str]) -> None:
        self.e, self.before, self.after = e, before, after
        self.pick = e.random.choice
        e.arrays = [Array(name, 2, self.pick(LAYOUTS[2][:7] + ["member"])) for name in "abc"]

    def at(self, array: int, row: str, column: str) -> str:
        return self.e.arrays[array].item([row, column], "x")

    def assign(self, target: str, value: str) -> str:
        return f"{target} = {self.e.fitted(value)};"

    def is_less(self, a: str, b: str) -> str:
        part = "__real__ " if self.e.element.family == "complex" else ""
        return f"{part}({a}) < {part}({b})"

    def combined(self, terms: list[str]) -> str:
        """No larger than its terms, give or take a constant."""
        value = terms[0]
        for term in terms[1:]:
            forms = [f"({value} + {term}) / 2", f"({term} - {value}) / 2"]
            if self.e.element.family != "complex" and len(value) < 200:
                forms += [f"MIN({value}, {term} + 1)", f"MAX({term} - 1, {value})"]
            value = f"({self.pick(forms)})"
        return value

    def product(self, a: str, b: str) -> str:
        if self.e.element.family == "narrow":
            return self.pick([f"({a} & {b})", f"({a} / 2 & {b})", f"(({a} + 1) ^ (3 * {b}))"])
        return self.pick([f"{a} * {b}"] * 2 + [f"alpha * {a} * {b}", f"{a} * ({b} * alpha)"])

    def walk(self, name: str, start: str, end: str) -> tuple[str, int]:
        """A loop's head, and the direction that it takes."""
        if self.e.chance(0.25):
            return f"for (int {name} = {end} - 1; {name} >= {start}; {name}--)", -1
        return f"for (int {name} = {start}; {name} < {end}; {name}++)", 1

    def store_of_cell(self, target: str, terms: list[str], inputs: list[str]) -> str:
        value = self.combined(self.e.random.sample(terms + inputs[:1], len(terms) + 1))
        test = self.is_less(self.pick(inputs), self.pick(inputs + terms))
        whole, other = self.assign(target, value), self.assign(target, self.combined(terms[:2]))
        partial = [f"if ({test}) {whole} else {other}", f"{whole} if ({test}) {other}"]
        return self.pick([whole] * 5 + partial * 2 + [f"if ({test}) {whole}"])

    def table(self) -> list[str]:
        """Each cell from its neighbours; with none above or below, that is a filter on each row."""
        rows, down = self.walk("i", "2", "n + 2")
        bounds = self.pick([("3", "m + 3")] * 4 + [("i + 1", "n + m"), ("3", "i + m")])
        columns, right = self.walk("j", *bounds)
        near = [(0, -1), (0, -1), (0, -2), (0, -3), (0, 0), (0, 1), (0, 2)]
        nearest = [(0, -1)]
        if self.e.chance(0.75):
            nearest.append((-1, 0))
            near += [(-1, -1), (-1, 1), (1, 0)] * 2 + [(-2, 0), (-2, -1), (1, -1), (-1, 2)]
        inputs = [self.at(2, "i", "j"), self.at(2, "i", "0"), self.at(2, "0", "j"), "(T)j", "alpha"]
        tables = self.pick([[0], [0], [0, 1]])
        body = []
        for table in tables:
            offsets = nearest + [self.pick(near) for _ in range(self.pick([1, 1, 2]))]
            terms = [
                self.at(self.pick(tables), f"i + {y * down}", f"j + {x * right}") for y, x in offsets
            ]
            self.e.random.shuffle(inputs)
            body.append(self.store_of_cell(self.at(table, "i", "j"), terms, inputs))
        if self.e.element.family in ("narrow", "wrapping") and self.e.chance(0.4):
            self.before.append("T best = 0;")
            self.after.append("keep_value(&best, sizeof best);")
            body.append(f"best = MAX(best, {self.at(0, 'i', 'j')});")
        time = self.pick(["", "", "for (int t = 0; t < k % 4; t++)"])
        return [time, rows, columns, "{", *body, "}"]

    def subtract(self, target: str, a: str, b: str) -> str:
        return self.assign(target, f"{target} - {self.product(a, b)} / 64")

    def elimination(self) -> list[str]:
        """Each step updates all that lies below it and to its right."""
        ij, ip, pj = self.at(0, "i", "j"), self.at(0, "i", "p"), self.at(0, "p", "j")
        end = self.pick(["n", "m", "i + 1"])
        factor = self.combined([ip, self.at(0, "p", "p"), self.pick([ip, "pivot"])])
        return [
            "for (int p = 0; p < n; p++) {",
            f"T pivot = {self.at(0, 'p', 'p')};",
            "for (int i = p + 1; i < n; i++) {",
            f"T factor = {self.e.fitted(factor)};",
            self.pick([f"{ip} = factor;", f"{self.at(1, 'i', 'p')} = factor;", ""]),
            f"for (int j = p + {self.pick('011')}; j < {end}; j++)",
            self.subtract(ij, "factor", self.at(0, "j", "p") if end == "i + 1" else pj),
            "}}",
        ]

    def substitution(self) -> list[str]:
        """Each cell is finished in turn, from those before it in its row and its column."""
        ij = self.at(0, "i", "j")
        lines = ["for (int i = 0; i < n; i++) {"]
        for columns, end in (("j = 0; j < i", "j"), ("j = i; j < n", "i")):
            rest = self.pick([ij, "rest"])
            lines += [
                f"for (int {columns}; j++) {{ T rest = {ij};",
                f"for (int p = 0; p < {end}; p++)",
                self.subtract(rest, self.at(0, "i", "p"), self.at(0, "p", "j")),
                self.assign(ij, self.combined([rest, self.at(0, end, end)])) + "}",
            ]
        return [*lines, "}"]

    def intervals(self) -> list[str]:
        """The best way to cut each interval in two, shortest first or from the last row up."""
        ij = self.at(0, "i", "j")
        best = self.pick([ij, "best"])
        split = f"({self.at(0, 'i', 'p')} + {self.at(0, 'p', 'j')}) / 2"
        by_length = "for (int length = 2; length < n; length++) for (int i = 0; i + length < n; i++)"
        by_rows = "for (int i = n - 1; i >= 0; i--) for (int j = i + 2; j < n; j++)"
        return [
            self.pick([by_length + " { int j = i + length;", by_rows + " {"]),
            f"T best = {self.pick([ij, self.at(0, 'i + 1', 'j - 1')])};",
            f"for (int p = i + 1; p < j; p++) if ({self.is_less(split, best)}) {best} = {split};",
            self.assign(ij, self.combined([best, self.at(1, "i", "j")])) + "}",
        ]

    def projection(self) -> list[str]:
        """A sum along each row, which then weighs the row in a sum down the columns."""
        ij = self.at(0, "i", "j")
        return [
            "for (int i = 0; i < n; i++) { T sum = 0; for (int j = 0; j < m; j++)",
            self.subtract("sum", ij, self.at(1, "0", "j")),
            f"for (int j = 0; j < m; j++) {self.subtract(self.at(2, '0', 'j'), ij, 'sum')} }}",
        ]

    def layer(self) -> list[str]:
        """Products with several terms in each step of the fold."""
        terms = [
            self.product(self.at(1, "i", f"p + {tap}"), self.at(2, "p", f"j + {tap}"))
            for tap in range(self.pick([1, 1, 2, 5]))
        ]
        ij = self.at(0, "i", "j")
        total = self.pick([ij, "sum"])
        update = self.assign(total, " + ".join([total, *terms]))
        guard = self.pick(["", "", f"if ({self.is_less(terms[0], total)})"])
        return [
            "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) { T sum = alpha;",
            f"for (int p = 0; p < k; p++) {guard} {update}",
            f"{ij} = sum; }}" if total == "sum" else "}",
        ]

    def sweeps(self) -> list[str]:
        """Stencils with several neighbours in a row, from one array to another and back."""
        lines = [self.pick(["{", "for (int t = 0; t < k % 4; t++) {"])]
        for source, target in self.pick([[(0, 1)], [(0, 1), (1, 0)], [(0, 1), (1, 2)]]):
            places = [(self.pick([0, 0, 0, -1, 1]), self.pick(range(-4, 5))) for _ in range(5)]
            terms = [self.at(source, f"i + {y}", f"j + {x}") for y, x in places[self.pick([0, 2]) :]]
            lines += [
                "for (int i = 1; i < n % 9 + 2; i++) for (int j = 4; j < n + m; j++)",
                self.assign(self.at(target, "i", "j"), f"({' + '.join(terms)}) / 8"),
            ]
        return [*lines, "}"]

    def closure(self) -> list[str]:
        """Every cell from the pivot's row and column, which change as well."""
        terms = [self.at(0, "i", "j"), self.at(0, "i", "p"), self.at(0, "p", "j")]
        return [
            "for (int p = 0; p < n; p++)",
            self.walk("i", "0", self.pick("nm"))[0],
            self.walk("j", "0", self.pick("nm"))[0],
            self.assign(terms[0], self.combined(terms)),
        ]

    def root(self) -> list[str]:
        """The lower triangle alone, in which each cell is finished from two rows."""
        ij = self.at(0, "i", "j")
        rest = self.pick([ij, "rest"])
        by_rows = "for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++)"
        by_columns = "for (int j = 0; j < n; j++) for (int i = j; i < n; i++)"
        return [
            f"{self.pick([by_rows, by_columns])} {{ T rest = {ij}; for (int p = 0; p < j; p++)",
            self.subtract(rest, self.at(0, "i", "p"), self.at(0, "j", "p")),
            self.assign(ij, self.combined([rest, self.at(0, "j", "j")])) + "}",
        ]

    def any(self) -> list[str]:
        folds = [self.elimination, self.substitution, self.intervals, self.projection, self.layer]
        return self.pick([self.table] * 5 + [self.sweeps] * 2 + [self.closure, self.root, *folds])()
