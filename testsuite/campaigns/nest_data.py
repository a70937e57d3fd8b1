"""The element types, arrays and counters that a generated loop nest is made of."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Element:
    name: str
    family: str  # real, complex, wrapping (unsigned) or narrow (kept within a short)
    scalars: str  # the harness's name for what it is made of
    suffix: str = ""  # of its literals and math functions


ELEMENTS = (
    [Element("float", "real", "FLOATS", "f")] * 5
    + [Element("double", "real", "DOUBLES")] * 5
    + [Element("unsigned", "wrapping", "BYTES")] * 2
    + [
        Element("uint64_t", "wrapping", "BYTES"),
        Element("int", "narrow", "INTS"),
        Element("int16_t", "narrow", "BYTES"),
        Element("uint8_t", "narrow", "BYTES"),
        Element("int8_t", "narrow", "BYTES"),
        Element("_Complex float", "complex", "FLOATS", "f"),
        Element("_Complex double", "complex", "DOUBLES"),
    ]
)


@dataclass(frozen=True)
class Counter:
    """A loop counter, which is never negative, nor more than the largest size plus four."""

    name: str
    signed: bool
    least: int
    below: str | None  # a size that it is known to be less than


# How arrays of each rank may be declared and subscripted.
LAYOUTS = {
    1: ["flat", "flat", "flat", "global", "records", "member"],
    2: ["flat", "flat", "flat", "vla", "vla", "global", "rows", "records", "member", "macro"]
    + ["accessor"],
    3: ["flat", "vla", "global"],
}


@dataclass(frozen=True)
class Array:
    name: str
    rank: int
    layout: str

    def declarations(self, max_extent: int) -> list[str]:
        """The lines that make the array, whose elements are of the type T."""
        name = self.name
        count = " * ".join(["(size_t)extent"] * self.rank)
        if self.layout == "global":
            shape = f"[{max_extent}]" * self.rank
            return [f"static T {name}{shape};", f"adopt_array({name}, sizeof {name});"]
        if self.layout == "vla":
            return [f"T (*{name}){'[extent]' * (self.rank - 1)} = new_array({count}, sizeof(T));"]
        if self.layout == "rows":
            return [f"T **{name} = new_rows(sizeof(T));"]
        if self.layout == "records":
            return [f"struct record *{name} = new_array({count}, sizeof *{name});"]
        if self.layout == "member":
            return [
                f"static struct {{ int ld; T *data; }} {name}_object, *{name} = &{name}_object;",
                f"{name}->ld = ld, {name}->data = new_array({count}, sizeof(T));",
                f"hide(&{name});",
            ]
        return [f"T *{name} = new_array({count}, sizeof(T));"]

    def item(self, subscripts: list[str], field: str) -> str:
        """An lvalue. FIELD picks the member where the elements are records."""
        if self.layout in ("global", "vla", "rows"):
            return self.name + "".join(f"[{s}]" for s in subscripts)
        if self.layout == "macro":
            return f"AT({self.name}, {', '.join(subscripts)})"
        if self.layout == "accessor":
            return f"*cell({self.name}, ld, {', '.join(subscripts)})"
        row_length = f"{self.name}->ld" if self.layout == "member" else "ld"
        flat = subscripts[0]
        for subscript in subscripts[1:]:
            flat = f"{enclosed(flat)} * {row_length} + {enclosed(subscript)}"
        if self.layout == "member":
            return f"{self.name}->data[{flat}]"
        return f"{self.name}[{flat}]" + (f".{field}" if self.layout == "records" else "")


def enclosed(expression: str) -> str:
    return expression if expression.isalnum() else f"({expression})"
