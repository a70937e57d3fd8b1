"""Random subscripts, conditions and values, all free of undefined behaviour."""

from __future__ import annotations

from random import Random

from nest_data import Array, Counter, Element

SIZES = ("n", "m", "k")


class Expressions:
    def __init__(self, random: Random, element: Element, arrays: list[Array]) -> None:
        self.random = random
        self.element = element
        self.arrays = arrays
        self.counters: list[Counter] = []  # in scope, outermost first
        self.scalars = ["alpha"]  # readable values in scope
        self.may_be_indirect = random.random() < 0.12
        self.is_affine = True

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def subscript(self, counter: Counter) -> str:
        """At least 0, and less than twice the largest size plus twelve."""
        pick, i = self.random.choice, counter.name
        if self.may_be_indirect and self.chance(0.2):
            self.is_affine = False
            return f"subscripts[{i}]"
        if self.chance(0.6):
            return i
        near = [f"{i} + {pick([1, 1, 2, 3])}"] + [f"{i} - {counter.least}"] * min(counter.least, 2)
        if self.chance(0.65):
            return pick(near)
        forms = [f"2 * {i}", f"2 * {i} + 1", f"{i} / 2", f"{i} % 2", pick(["0", "1", "n"])]
        forms += [f"{i} + {pick(self.counters).name}", f"{i} > 0 ? {i} - 1 : 0"]
        if self.chance(0.25):
            awkward = [f"((int){i} - 5) / 2 + 3", f"((int){i} - 3) % 4 + 4", f"{i} & 3"]
            forms = awkward + [f"(uint8_t)({i} + 250) / 32", f"(((int){i} - 3) >> 1) + 2"]
        if size := counter.below:
            forms += [f"{size} - 1 - {i}", f"({i} + 1) % {size}", f"({i} + {size} - 1) % {size}"]
            forms += [f"{i} + 1 < {size} ? {i} + 1 : 0", f"MIN({i} + 1, {size} - 1)"]
        form = pick(forms)
        self.is_affine &= "uint8_t" not in form
        return form

    def item(self, array: Array | None = None) -> str:
        array = array or self.random.choice(self.arrays)
        counters = self.counters[-array.rank :]
        if self.chance(0.4):
            counters = self.random.sample(self.counters, len(counters))
        subscripts = [self.subscript(counter) for counter in counters]
        while len(subscripts) < array.rank:
            subscripts.insert(self.random.randint(0, len(subscripts)), self.random.choice("012"))
        return array.item(subscripts, self.random.choice("xyz"))

    def condition(self) -> str:
        pick = self.random.choice
        relation = pick(["<", "<=", ">", ">=", "==", "!="])
        if self.chance(0.15):
            joint = pick(["&&", "&&", "||", "||", "==", "!=", "<"])
            return f"(({self.condition()}) {joint} ({self.condition()}))"
        if self.chance(0.5) or not self.counters:
            part = "__real__ " if self.element.family == "complex" else ""
            return f"{part}{self.item()} {pick(['<', '>', '>='])} {part}{self.leaf()}"
        i, j = pick(self.counters).name, pick(self.counters).name
        left = pick([i, i, f"{i} + {j}", f"{i} % 3", f"({i} & 1)", f"2 * {i}", f"{i} - {j}"])
        return f"{left} {relation} {pick([j, j, '0', '1', '2', *SIZES, 'm - 1'])}"

    def constant(self) -> str:
        if self.element.family in ("real", "complex"):
            return self.random.choice(["0.5", "0.3", "-0.7", "1.1", "0.25"]) + self.element.suffix
        return self.random.choice(["1", "2", "3", "5", "7"])

    def leaf(self) -> str:
        if self.chance(0.75):
            return self.item()
        if self.counters and self.chance(0.2):
            return f"(T){self.random.choice(self.counters).name}"
        return self.random.choice(self.scalars)

    def function_of(self, a: str, b: str) -> str:
        """No result is more than twice the larger operand, so narrow values cannot overflow."""
        family, f = self.element.family, self.element.suffix
        forms = [f"({self.condition()} ? {a} : {b})", f"-({a})", f"blend({a}, {b})"]
        if family == "complex":
            forms += [f"~({a})", f"({a}) / ({b} + 3)"]
        else:
            forms += [f"MIN({a}, {b})", f"MAX({a}, {b})"]
        if family == "real":
            forms += [f"__builtin_{name}{f}({a})" for name in ("fabs", "sqrt", "floor", "sin")]
            forms += [f"({a}) / ({b} + 3)", f"__builtin_copysign{f}({a}, alpha)"]
        elif family != "complex":
            forms += [f"(({a}) {op} ({b}))" for op in "&|^"]
            forms += [f"(({a}) >> 2)", f"({a}) / 3", f"({a}) % 7", f"({a} < {b})"]
            forms += [f"({b} > 0 ? ({a}) / ({b}) : 1)", f"clamp({a})"]
        return self.random.choice(forms)

    def value(self, depth: int = 2) -> str:
        if depth == 0 or self.chance(0.15):
            return self.leaf()
        a, b = self.value(depth - 1), self.value(depth - 1)
        if self.chance(0.2):
            return f"({self.function_of(a, b)})"
        if self.chance(0.4):
            exact = self.element.family == "narrow" or self.chance(0.5)
            return f"({self.constant() if exact else a} * {b})"
        return f"({a} {self.random.choice('++-')} {b})"

    def fitted(self, value: str) -> str:
        """VALUE, ready to be stored."""
        return f"(short)({value})" if self.element.name == "int" else value

    def update(self, target: str) -> str:
        """A statement that combines a value into TARGET."""
        op = self.random.choice("+++-" + ("^|" if self.element.family == "wrapping" else ""))
        if self.element.name == "int":
            return f"{target} = (short)({target} {op} {self.value()});"
        return f"{target} {op}= {self.value()};"
