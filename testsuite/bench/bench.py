#!/usr/bin/env python3
"""Builds benchmarks with streamclk and its peers, checks that they agree, and compares speed."""

from __future__ import annotations

import argparse
import platform
import re
import shlex
import sys
from pathlib import Path

from measure import (
    Benchmark,
    Build,
    Failure,
    Measurement,
    compile_benchmark,
    find_benchmarks,
    run,
    run_once,
    same_results,
)
from plot import plot
from table import BASELINE, OURS, Row, Table, growth_line

DEFAULT_BUILDS = "streamclk streamclk-O2 graphite clang polly polly-vector libraries"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", help="names, globs, families, set-aside or tuned")
    parser.add_argument("--build-folder", type=Path, default=Path.cwd(), help="has streamclk.so")
    parser.add_argument("--gcc", default="gcc")
    parser.add_argument("--clang", default="clang-19")
    parser.add_argument("--builds", default=DEFAULT_BUILDS, help="also: streamclk-threads")
    parser.add_argument("--size", choices=["small", "medium", "large", "pow2"], default="large")
    parser.add_argument("--rounds", type=int, default=3, help="how often each build is run")
    parser.add_argument("--contract", choices=["off", "fast"], default="off")
    parser.add_argument("--options", default="", help="more options for streamclk's builds")
    parser.add_argument("--plot", type=Path, help="an SVG file to draw the marked loops in")
    return parser.parse_args()


def known_builds(arguments: argparse.Namespace) -> dict[str, Build]:
    gcc, clang = shlex.split(arguments.gcc), shlex.split(arguments.clang)
    contract = f"-ffp-contract={arguments.contract}"
    native = ["-O3", "-march=native", contract]
    polly = [*native, "-mllvm", "-polly"]
    plugin = [
        f"-fplugin={arguments.build_folder.resolve()}/streamclk.so",
        "-fopt-info-loop-optimized",
        *shlex.split(arguments.options),
        f"{arguments.build_folder}/libstreamclk.a",
    ]
    builds = [
        Build(BASELINE, gcc, native, "peer"),
        Build("streamclk", gcc, [*native, *plugin], "ours"),
        Build("streamclk-O2", gcc, ["-O2", contract, *plugin], "ours"),
        Build("streamclk-threads", gcc, [*native, "-fopenmp", *plugin], "ours"),
        Build("graphite", gcc, [*native, "-floop-nest-optimize"], "peer"),
        Build("clang", clang, native, "peer"),
        Build("polly", clang, polly, "peer"),
        Build("polly-vector", clang, [*polly, "-mllvm", "-polly-vectorizer=stripmine"], "peer"),
    ]
    return {build.name: build for build in builds}


def is_installed(build: Build) -> bool:
    try:
        run([*build.compiler, *build.options, "-S", "-xc", "/dev/null", "-o", "/dev/null"], {})
    except Failure:
        print(f"note: {build.name} is skipped, as it is not installed ({build.compiler[0]})")
        return False
    return True


def choose_builds(arguments: argparse.Namespace) -> list[Build]:
    known = known_builds(arguments)
    names = dict.fromkeys([BASELINE, *arguments.builds.split()])
    names.pop("libraries", None)
    for name in names:
        if name not in known:
            sys.exit(f"no build is called '{name}'; choose from: {' '.join(known)} libraries")
    builds = (known[name] for name in names)
    return [build for build in builds if build.kind == "ours" or is_installed(build)]


def choose_benchmarks(patterns: list[str]) -> list[Benchmark]:
    everything = find_benchmarks()
    for pattern in patterns:
        if not any(each.matches(pattern) for each in everything):
            names = " ".join(each.name for each in everything)
            sys.exit(f"no benchmark matches '{pattern}'; choose from: {names}")
    return [each for each in everything if not patterns or any(map(each.matches, patterns))]


class Session:
    """One run of the benchmarks, and what went wrong in it."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.builds = choose_builds(arguments)
        self.folder = arguments.build_folder.resolve() / "results" / "bench-programs"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.notes: list[str] = []
        self.errors: list[str] = []
        self.growth: list[str] = []

    def complain(self, benchmark: Benchmark, build: Build, problem: str) -> None:
        """A peer's trouble is worth a note. Ours, or the baseline's, fails the run."""
        if build.kind == "ours" or build.name == BASELINE:
            self.errors.append(f"error: {benchmark.name}, {build.name}: {problem}")
        else:
            reason = next((line for line in problem.splitlines() if "error" in line), problem)
            self.notes.append(f"note: {benchmark.name}: {build.name} is skipped: {reason}")

    def builds_of(self, benchmark: Benchmark) -> list[Build]:
        if "libraries" not in self.arguments.builds.split():
            return self.builds
        base = self.builds[0]
        return self.builds + [
            Build(name, base.compiler, base.options + options, "library")
            for name, *options in benchmark.directives("bench-peer")
        ]

    def measure(self, benchmark: Benchmark) -> dict[str, Measurement]:
        measured = {}
        for build in self.builds_of(benchmark):
            try:
                measured[build.name] = compile_benchmark(benchmark, build, self.folder)
            except Failure as failure:
                self.complain(benchmark, build, str(failure))
        # In turn, so that a slow spell of the machine falls on all builds alike.
        for _ in range(max(self.arguments.rounds, 1)):
            for name, measurement in list(measured.items()):
                try:
                    run_once(measurement, self.arguments.size)
                except Failure as failure:
                    self.complain(benchmark, measured.pop(name).build, str(failure))
        return measured

    def measure_growth(self, benchmark: Benchmark, ours: Measurement) -> None:
        """Runs our build at the two sizes that the benchmark names, the second ten times the first."""
        for sizes in benchmark.directives("bench-growth"):
            pair = [Measurement(ours.build, ours.program, 0, "") for _ in sizes]
            try:
                for measurement, size in zip(pair, sizes):
                    run_once(measurement, size)
                self.growth.append(growth_line(benchmark, *pair))
            except Failure as failure:
                self.complain(benchmark, ours.build, str(failure))

    def drop_wrong_results(self, benchmark: Benchmark, measured: dict[str, Measurement]) -> None:
        exact = self.arguments.contract == "off" and not benchmark.has("inexact")
        for name, each in list(measured.items()):
            if name == BASELINE:
                continue
            if not same_results(measured[BASELINE], each, exact and each.build.kind != "library"):
                self.complain(benchmark, measured.pop(name).build, "its results differ from gcc's")


def processor() -> str:
    found = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else platform.machine()


def main() -> int:
    arguments = parse_arguments()
    benchmarks = choose_benchmarks(arguments.patterns)
    session = Session(arguments)
    print(
        f"{processor()}; {arguments.size} sizes; -ffp-contract={arguments.contract}; "
        f"best of {arguments.rounds} rounds\n"
    )
    table = Table([build.name for build in session.builds], benchmarks)
    for benchmark in benchmarks:
        measured = session.measure(benchmark)
        if BASELINE in measured:
            session.drop_wrong_results(benchmark, measured)
            table.add(Row(benchmark, measured))
        if OURS in measured and arguments.size == "large":
            session.measure_growth(benchmark, measured[OURS])
    table.finish()
    if arguments.plot:
        arguments.plot.write_text(plot(table.rows))
    if session.growth:
        print("\nOurs at ten times the size:", *session.growth, sep="\n")
    print(*session.notes, *session.errors or ["All results shown match gcc's."], sep="\n")
    return 1 if session.errors else 0


if __name__ == "__main__":
    sys.exit(main())
