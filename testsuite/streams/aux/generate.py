#!/usr/bin/env python3
"""generate.py FIRST COUNT: writes a C program of random chains of kernels and operators.

Each chain is written twice: with streams, and as calls of the naive interpreter. Shapes are only
known at run time, so a stream is described here by its rank and by a token for its shape."""

import itertools
import random
import sys
from dataclasses import dataclass, replace
from typing import Iterable

MODES = ["HALO", "PERIODIC", "EDGE", "MIRROR", "CONSTANT"]
BRANCHES, INDEXES, SKIPS = 1, 2, 4


@dataclass(frozen=True)
class Stream:
    text: str  # as an argument
    model: str  # the interpreter's variable
    rank: int
    shape: int  # streams with one token have one shape
    has_margin: bool = False
    window: tuple[int, ...] = ()


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def longs(items: Iterable[object]) -> str:
    return f"(long[]){{{listed(items)}}}"


def brackets(items: Iterable[int]) -> str:
    return "".join(f"[{item}]" for item in items)


def fill(mode: str, place: int) -> list[str]:
    return [f"&naive_fill[{place}]"] if mode == "CONSTANT" else []


class Chain:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.rank = self.random.choice([1, 1, 2, 2, 2, 3, 4])
        self.kernels: list[str] = []
        self.calls: list[str] = []
        self.model: list[str] = []
        self.serial = itertools.count(1)
        self.number_count = 0
        self.array_count = 2
        self.growths_left = 1
        self.inputs = [self.array(i, self.let(f"t->before[{i}]"), self.rank, 0) for i in range(2)]
        self.streams = list(self.inputs)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def let(self, value: str) -> str:
        name = f"v{next(self.serial)}"
        self.model.append(f"naive {name} = {value};")
        return name

    def number(self, value: str) -> str:
        """Has the interpreter work out a number, for the chain to read."""
        self.model.append(f"t->numbers[{self.number_count}] = {value};")
        self.number_count += 1
        return f"numbers[{self.number_count - 1}]"

    def array(self, index: int, model: str, rank: int, shape: int) -> Stream:
        extents = [self.number(f"{model}.shape[{d}]") for d in range(rank)]
        return Stream(f"sclk_view(array{index}, {listed(extents)})", model, rank, shape)

    def connector(self, window: tuple[int, ...] = ()) -> str:
        """A new connector, or an old one whose contents are then lost."""
        old = [s for s in self.streams if s.text.startswith("c") and s.window == window]
        if old and self.chance(0.3):
            name = self.random.choice(old).text
            self.streams = [s for s in self.streams if s.text != name]
            return name
        name = f"c{next(self.serial)}"
        self.calls.append(f"sclk_stream float {name}[]{brackets(window)};")
        return name

    def pick(self, windows_too: bool = False) -> Stream:
        fitting = [s for s in self.streams if windows_too or not s.window]
        return fitting[-1] if self.chance(0.7) else self.random.choice(fitting)

    def defined(self, source: Stream) -> Stream:
        shape = next(self.serial) if source.has_margin else source.shape
        model = self.let(f"naive_defined({source.model})")
        return replace(source, model=model, shape=shape, has_margin=False)

    def viewed(self, source: Stream) -> Stream:
        """The source, perhaps sliced or reversed."""
        if source in self.inputs and source.rank == 1 and self.chance(0.15):
            count = self.number(f"{source.model}.shape[0]")
            start = f"array{self.inputs.index(source)} + {count} - ({count} > 0)"
            model = self.let(f"naive_reversed({source.model})")
            return replace(source, text=f"sclk_strided({start}, {count}, -1)", model=model)
        if not self.chance(0.15):
            return source
        source = self.defined(source)
        steps = [self.random.choice([1, 1, 2, 3]) for _ in range(source.rank)]
        lows, highs, model = self.ranges(source, steps)
        triples = listed(itertools.chain(*zip(lows, highs, steps)))
        text = f"sclk_slice({source.text}, {triples})"
        return replace(source, text=text, model=model, shape=next(self.serial))

    def ranges(self, source: Stream, steps: list[int]) -> tuple[list[str], list[str], str]:
        extents = [f"{source.model}.shape[{d}]" for d in range(source.rank)]
        lows = [self.random.choice(["0", f"{n} / 4"]) for n in extents]
        highs = [f"{n} - {n} / {self.random.choice([3, 50])}" for n in extents]
        model = f"naive_slice({source.model}, {longs(lows)}, {longs(highs)}, {longs(steps)})"
        return ([lo if lo == "0" else self.number(lo) for lo in lows],
                [self.number(hi) for hi in highs], self.let(model))

    # ---- Kernels

    def kernel_input(self, name: str, source: Stream) -> tuple[str, list[str], list[str], bool]:
        """Returns its argument, what the kernel reads, the same as terms, and if it adds margin."""
        items = list(itertools.product(*map(range, source.window)))
        offsets = [[0] * source.rank]
        modes = ["HALO"] * source.rank
        argument = source.text
        if not source.window and self.chance(0.45):
            reach = 2 if source.rank < 3 else 1
            offsets = [[self.random.randint(-reach, reach) for _ in modes]
                       for _ in range(self.random.randint(1, 5))]
            if self.chance(0.6):
                modes = [self.random.choice(MODES) for _ in modes]
                given = [[f"SCLK_{mode}", *fill(mode, d)] for d, mode in enumerate(modes)]
                argument = f"sclk_bounded({argument}, {listed(itertools.chain(*given))})"
        reads, terms = [], []
        for offset in offsets:
            for number, item in enumerate(items):
                element = f"sclk_at({name}, {listed(offset)})" if any(offset) else name
                reads.append(element + brackets(item))
                terms.append(f"{{&{source.model}, {number}, {{{listed(offset)}}}, "
                             f"{{{listed(modes)}}}}}")
        return argument, reads, terms, any(map(any, offsets)) and "HALO" in modes

    def apply_kernel(self, first: Stream, output: str, old: str) -> Stream:
        """Calls a new kernel. With no OUTPUT, it writes a connector."""
        alike = [s for s in self.streams if s.shape == first.shape]
        sources = [first, *self.random.sample(alike, min(len(alike), self.random.randint(0, 2)))]
        parameters, arguments, body, terms = [], [], ["float v = 0.125F;"], []
        has_margin = False
        for i, source in enumerate(sources):
            argument, reads, new_terms, adds_margin = self.kernel_input(f"x{i}", source)
            parameters.append(f"sclk_stream float x{i}{brackets(source.window)}")
            arguments.append(argument)
            body += [f"v = mix(v, {read});" for read in reads]
            terms += new_terms
            has_margin |= adds_margin or source.has_margin
        flags = sum(flag for flag in (BRANCHES, INDEXES, SKIPS) if self.chance(0.2))
        if flags & BRANCHES:
            body.append("if (v > 0) v *= 0.5F; else v = 1 - v;")
        if flags & INDEXES:
            body.append(f"v += (float)((long)sclk_index(0) - (long)sclk_index({first.rank - 1}) % 3);")
        body.append("if (v < 0.25F) return; r = v;" if flags & SKIPS else "r = v;")
        name = f"kernel{self.seed}_{next(self.serial)}"
        self.kernels.append(f"KERNEL({name}({listed(parameters)}, sclk_out float r),\n"
                            f"  {' '.join(body)})")
        output = output or self.connector()
        self.calls.append(f"{name}({listed(arguments)}, {output});")
        model = self.let(f"naive_kernel({len(terms)}, (naive_term[]){{{listed(terms)}}}, {flags}, {old})")
        return Stream(output, model, first.rank, first.shape, has_margin)

    def add_kernel(self) -> None:
        result = self.apply_kernel(self.viewed(self.pick(windows_too=True)), "", "NULL")
        self.streams.append(result)

    # ---- Operators

    def add_operator(self, name: str, source: Stream, rest: list[object], model: str,
                     window: tuple[int, ...] = ()) -> None:
        output = self.connector(window)
        self.calls.append(f"sclk_{name}({listed([output, source.text, *rest])});")
        rank = 1 if name == "flatten" else source.rank
        shape = source.shape if name == "copy" else next(self.serial)
        self.streams.append(Stream(output, self.let(model), rank, shape, window=window))

    def add_windows(self) -> None:
        source = self.defined(self.viewed(self.pick()))
        name = self.random.choice(["group", "stencil", "group_ext", "stencil_ext"])
        mode = self.random.choice(MODES)
        rest: list[object] = [source.rank] if "ext" in name else [f"SCLK_{mode}", source.rank]
        windows, widths = [], []
        for d in range(source.rank):
            width = self.random.randint(1, 3 if source.rank < 3 else 2)
            left = 0 if name == "group" else self.random.randint(-2, 1)
            right = left + width - 1
            low, high, high_fill = mode, mode, d
            if "ext" in name:
                low, high, high_fill = self.random.choice(MODES), self.random.choice(MODES), 4 + d
                rest += [left, f"SCLK_{low}", *fill(low, d), right, f"SCLK_{high}", *fill(high, 4 + d)]
            else:
                rest += [*([width] if name == "group" else [left, right]), *fill(mode, d)]
            windows.append(f"{{{left}, {right}, {low}, {high}, {high_fill}}}")
            widths.append(width)
        model = (f"naive_windows({source.model}, {int('group' in name)}, "
                 f"(naive_window[]){{{listed(windows)}}})")
        self.add_operator(name, source, rest, model, tuple(widths))

    def perhaps_hidden(self, values: Iterable[int]) -> list[object]:
        return [self.number(str(value)) if self.chance(0.3) else value for value in values]

    def add_map(self) -> None:
        name = self.random.choice(["copy", "domain", "take_skip", "flatten"])
        source = self.defined(self.pick(windows_too=name == "flatten"))
        if name == "domain":
            lows, highs, model = self.ranges(source, [1] * source.rank)
            self.add_operator(name, source, [source.rank, *itertools.chain(*zip(lows, highs))], model)
        elif name == "take_skip":
            takes = [self.random.randint(1, 4) for _ in range(source.rank)]
            skips = [self.random.randint(0, 2) for _ in takes]
            numbers = self.perhaps_hidden(itertools.chain(*zip(takes, skips)))
            model = f"naive_take_skip({source.model}, {longs(takes)}, {longs(skips)})"
            self.add_operator(name, source, [source.rank, *numbers], model)
        else:
            self.add_operator(name, source, [],
                              f"naive_{'clone' if name == 'copy' else name}({source.model})")

    def add_growth(self) -> None:
        if self.growths_left == 0:
            return
        self.growths_left -= 1
        name = self.random.choice(["replicate", "repeat", "cat", "interleave"])
        first = self.pick()
        source = self.defined(first)
        if name in ("cat", "interleave"):
            alike = [s for s in self.streams
                     if s.shape == source.shape and not s.window and not s.has_margin]
            other = self.defined(self.random.choice(alike or [first]))
            model = f"naive_join({source.model}, {other.model}, {int(name == 'interleave')})"
            self.add_operator(name, source, [other.text], model)
            return
        copies = [self.random.randint(1, 3 if source.rank < 3 else 2) for _ in range(source.rank)]
        model = f"naive_copies({source.model}, {int(name == 'repeat')}, {longs(copies)})"
        self.add_operator(name, source, [source.rank, *self.perhaps_hidden(copies)], model)

    def add_push(self) -> None:
        source = self.pick()
        output = self.connector()
        self.calls.append(f"keep_positive({source.text}, {output});")
        model = self.let(f"naive_positive({source.model})")
        self.streams.append(Stream(output, model, 1, next(self.serial)))

    def offsets_into(self, source: Stream) -> tuple[int, Stream, str]:
        """A new array of rank 1, and a connector of offsets into it."""
        count = self.random.choice([1, 5, 300])
        index, base = self.new_array(f"((naive){{.shape = {{{count}}}}})", 1)
        offsets = f"c{next(self.serial)}"
        self.calls += [f"sclk_stream int {offsets}[];", f"to_offset({count}, {source.text}, {offsets});"]
        return index, base, offsets

    def add_gather(self) -> None:
        source = self.pick()
        index, base, offsets = self.offsets_into(source)
        self.expect(index, base.model)
        output = self.connector()
        self.calls.append(f"sclk_gather({output}, {base.text}, {offsets}, SCLK_FETCH);")
        model = self.let(f"naive_gather({base.model}, {source.model})")
        shape = next(self.serial) if source.has_margin else source.shape
        self.streams.append(Stream(output, model, source.rank, shape))

    def add_barrier(self) -> None:
        self.calls.append("barrier();")

    # ---- Results

    def new_array(self, like: str, rank: int) -> tuple[int, Stream]:
        index = self.array_count
        self.array_count += 1
        model = self.let(f"t->before[{index}] = naive_random({rank}, {like}.shape, {index})")
        return index, self.array(index, model, rank, -1)

    def expect(self, index: int, model: str) -> None:
        self.model.append(f"t->after[{index}] = {model};")

    def overwrite_input(self, source: Stream) -> None:
        index = self.random.randrange(2)
        old = self.inputs[index]
        result = self.apply_kernel(source, old.text, f"&{old.model}")
        self.inputs[index] = replace(old, model=result.model)
        self.streams = [self.inputs[index] if s == old else s for s in self.streams]
        self.expect(index, result.model)

    def add_result(self) -> None:
        kind = self.random.choice(["kernel", "kernel", "input", "copy", "sum", "rows", "top", "blocks",
                                   "scatter"])
        source = self.pick(windows_too=kind == "kernel")
        if kind == "input" and source.shape == 0:
            self.overwrite_input(source)
        elif kind in ("kernel", "input"):
            index, array = self.new_array(source.model, source.rank)
            self.expect(index, self.apply_kernel(source, array.text, f"&{array.model}").model)
        elif kind == "copy":
            model = self.defined(source).model
            index, array = self.new_array(model, source.rank)
            self.calls.append(f"sclk_copy({array.text}, {source.text});")
            self.expect(index, model)
        elif kind == "scatter":
            index, base, offsets = self.offsets_into(source)
            self.calls.append(f"sclk_scatter({base.text}, {offsets}, {source.text}, SCLK_ADD);")
            self.expect(index, self.let(f"naive_scatter({base.model}, {source.model})"))
        else:
            self.add_reduction(kind, source)

    def add_reduction(self, kind: str, source: Stream) -> None:
        extents = [f"{source.model}.shape[{d}]" for d in range(source.rank)]
        blocks = {"rows": [*extents[:-1], "1"],
                  "blocks": [f"naive_blocks({n}, {self.random.choice([1, 4, 40, 400])})" for n in extents]}
        model = self.let(f"naive_max({source.model})" if kind == "top" else
                         f"naive_sum({source.model}, {longs(blocks.get(kind, [1] * source.rank))})")
        index, array = self.new_array(model, 1 if kind == "top" else source.rank)
        results = {"rows": array.text.rsplit(",", 1)[0] + ", 1)", "blocks": array.text}
        self.calls.append(f"{'find_top' if kind == 'top' else 'add_up'}({source.text}, "
                          f"{results.get(kind, f'*array{index}')});")
        self.expect(index, model)

    def write(self) -> str:
        steps = [self.add_kernel, self.add_windows, self.add_map, self.add_growth, self.add_push,
                 self.add_gather, self.add_barrier, self.add_result]
        for step in self.random.choices(steps, [24, 6, 6, 3, 1, 2, 2, 3], k=self.random.randint(1, 7)):
            step()
        self.add_result()
        arrays = [f"float *array{i} = arrays[{i}];" for i in range(self.array_count)]
        return "\n".join([
            *self.kernels,
            "#ifndef KERNELS_ALONE",
            f"static void interpret{self.seed}(trial *t) {{", *self.model, "}",
            f"static void run{self.seed}(const long *numbers, float *const *arrays) {{",
            *arrays, *self.calls, "}", "#endif"])


def main() -> None:
    first, count = int(sys.argv[1]), int(sys.argv[2])
    chains = [Chain(seed) for seed in range(first, first + count)]
    print('#include "testsuite/streams/aux/chains.h"')
    for chain in chains:
        print(chain.write())
    print("#ifndef KERNELS_ALONE\nstatic const chain chains[] = {")
    for chain in chains:
        seed = chain.seed
        print(f"  {{{seed}, {chain.rank}, {chain.array_count}, interpret{seed}, run{seed}}},")
    print(f"}};\nint main(void) {{\n  return run_chains(chains, {count});\n}}\n#endif")


if __name__ == "__main__":
    main()
