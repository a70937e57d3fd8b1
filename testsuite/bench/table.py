"""Prints measurements as a table of speed-ups over GCC, with geometric means."""

from __future__ import annotations

import statistics
from dataclasses import dataclass

from measure import Benchmark, Measurement

BASELINE = "gcc"
OURS = "streamclk"
BEST_PEER = "vs best"


@dataclass
class Row:
    benchmark: Benchmark
    measurements: dict[str, Measurement]

    def speed_ups(self) -> dict[str, float]:
        """Each build's speed-up over the baseline, and ours over the fastest other compiler."""
        seconds = {name: each.seconds for name, each in self.measurements.items()}
        ratios = {name: seconds[BASELINE] / time for name, time in seconds.items()}
        if OURS in seconds:
            peers = (each for each in self.measurements.values() if each.build.kind == "peer")
            ratios[BEST_PEER] = min(peer.seconds for peer in peers) / seconds[OURS]
        return ratios


def scaled(value: float, steps: list[tuple[float, str]]) -> str:
    scale, unit = next((step for step in steps if value >= step[0]), steps[-1])
    return f"{value / scale:.3g} {unit}"


def duration(seconds: float) -> str:
    return scaled(seconds, [(0.9995, "s"), (1e-3, "ms"), (1e-6, "us"), (1e-9, "ns")])


def rate(measurement: Measurement) -> str:
    if not measurement.work:
        return ""
    amount, unit = measurement.work
    steps = [(1e9, f"G{unit}/s"), (1e6, f"M{unit}/s"), (1e3, f"k{unit}/s")]
    return scaled(amount / measurement.seconds, steps)


def remarks(row: Row) -> str:
    """What does not fit a column: our rate, and the libraries that only this benchmark has."""
    ours = row.measurements.get(OURS, row.measurements[BASELINE])
    parts = [rate(ours)]
    if ours.build.kind == "ours" and row.benchmark.is_marked_loop():
        parts.append("" if "optimized: streamclk" in ours.remarks else "left as written")
    for name, each in row.measurements.items():
        if each.build.kind == "library":
            parts.append(f"{name} {row.speed_ups()[name]:.2f}x {rate(each)}".strip())
    return "; ".join(part for part in parts if part)


def growth_line(benchmark: Benchmark, small: Measurement, large: Measurement) -> str:
    return (
        f"  {benchmark.name:<20}{duration(small.seconds):>9} to {duration(large.seconds):>9}"
        f" ({large.seconds / small.seconds:4.1f} times); extra memory"
        f" {small.extra_kib / 1024:.1f} to {large.extra_kib / 1024:.1f} MiB"
    )


def print_extremes(rows: list[Row]) -> None:
    if not rows:
        return
    worst = min(rows, key=lambda row: row.speed_ups()[OURS])
    lost = worst.measurements[OURS].seconds - worst.measurements[BASELINE].seconds
    loss = f", or {duration(lost)} more" if lost > 0 else ""
    print(f"the worst is {worst.benchmark.name}: {worst.speed_ups()[OURS]:.2f}{loss}")
    for build in (name for name in rows[0].measurements if name != BASELINE):
        extra = [
            row.measurements[build].compile_seconds - row.measurements[BASELINE].compile_seconds
            for row in rows
            if build in row.measurements
        ]
        median = statistics.median(extra)
        print(f"{build} compiles in {median:.1f} s more than gcc at the median, {max(extra):.1f} at most")


class Table:
    """Prints each row as it is measured, so that a long run shows its progress."""

    def __init__(self, builds: list[str], benchmarks: list[Benchmark]) -> None:
        self.columns = [name for name in builds if name != BASELINE]
        if OURS in builds and sum(not name.startswith(OURS) for name in builds) > 1:
            self.columns.append(BEST_PEER)
        self.name_width = max(22, *(len(each.name) + 2 for each in benchmarks))
        self.rows: list[Row] = []
        self.line("", BASELINE, {name: name for name in self.columns}, "   extra MiB  compile s")

    def line(self, name: str, time: str, cells: dict[str, str], rest: str = "") -> None:
        text = f"{name:<{self.name_width}}{time:>9}"
        for column in self.columns:
            text += f"{cells.get(column, '-'):>{max(len(column), 6) + 2}}"
        print((text + rest).rstrip(), flush=True)

    def add(self, row: Row) -> None:
        benchmark = row.benchmark
        if not self.rows or self.rows[-1].benchmark.family != benchmark.family:
            print(benchmark.family)
        self.rows.append(row)
        base = row.measurements[BASELINE]
        ours = row.measurements.get(OURS, base)
        memory = f"{ours.extra_kib / 1024:.1f}/{base.extra_kib / 1024:.1f}"
        compiling = f"{ours.compile_seconds:.1f}/{base.compile_seconds:.1f}"
        self.line(
            f"{'*' if benchmark.has('set-aside') else ' '} {benchmark.name}",
            duration(base.seconds),
            {name: f"{ratio:.2f}" for name, ratio in row.speed_ups().items()},
            f"{memory:>12}{compiling:>11}  {remarks(row)}",
        )

    def mean(self, title: str, rows: list[Row]) -> None:
        cells = {}
        for column in self.columns:
            ratios = [row.speed_ups()[column] for row in rows if column in row.speed_ups()]
            if ratios:
                cells[column] = f"{statistics.geometric_mean(ratios):.2f}"
        if rows:
            self.line(f"  {title} ({len(rows)})", "", cells)

    def finish(self) -> None:
        loops = [row for row in self.rows if row.benchmark.is_marked_loop()]
        if len(loops) > 1 and self.columns:
            print("geometric means of the marked loops")
            for family in sorted({row.benchmark.family for row in loops}):
                self.mean(family, [row for row in loops if row.benchmark.family == family])
            self.mean("set aside", [row for row in loops if row.benchmark.has("set-aside")])
            self.mean("all", loops)
            print_extremes([row for row in loops if OURS in row.measurements])
        print(
            "\nColumns are speed-ups over gcc; 'vs best' is ours over the fastest other compiler."
            "\nExtra memory (the peak, less the data) and compile time are given as ours/gcc's."
            "\n* is set aside: the cost model is not tuned on it."
        )
