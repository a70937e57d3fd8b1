"""Finds the benchmarks, builds each in several ways, and runs the builds in turn."""

from __future__ import annotations

import math
import os
import re
import resource
import shlex
import subprocess
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
TOP = FOLDER.parent.parent


class Failure(Exception):
    """A build could not be made or run."""


@dataclass(frozen=True)
class Build:
    """One way to compile a benchmark."""

    name: str
    compiler: list[str]
    options: list[str]  # after the source, so that they may name libraries
    kind: str  # "ours", "peer" (another compiler) or "library" (other code for the same job)


@dataclass
class Measurement:
    """The best of the runs of one build."""

    build: Build
    program: Path
    compile_seconds: float
    remarks: str
    seconds: float = math.inf
    extra_kib: int = 0
    work: tuple[float, str] | None = None
    results: set[str] = field(default_factory=set)


@dataclass
class Benchmark:
    """A program in a family's folder, and what its `bench:` and `bench-...:` comments say."""

    source: Path
    variant: list[str] = field(default_factory=list)  # a name, and then options

    @property
    def name(self) -> str:
        return "-".join([self.source.stem, *self.variant[:1]])

    @property
    def family(self) -> str:
        return self.source.parent.name

    def directives(self, key: str) -> list[list[str]]:
        found = re.findall(rf"/\* {key}: (.*?)\*/", self.source.read_text(), re.DOTALL)
        folder = shlex.quote(str(self.source.parent))
        return [shlex.split(text.replace("{folder}", folder)) for text in found]

    def has(self, word: str) -> bool:
        return any(word in words for words in self.directives("bench"))

    def matches(self, pattern: str) -> bool:
        if pattern in ("set-aside", "tuned"):
            return self.is_marked_loop() and self.has("set-aside") == (pattern == "set-aside")
        return pattern == self.family or fnmatchcase(self.name, pattern)

    def is_marked_loop(self) -> bool:
        """Whether it is plain C with a mark, and so counts towards the means of marked loops."""
        text = self.source.read_text()
        return "#pragma streamclk kernel" in text and "<streamclk.h>" not in text and not self.variant


def find_benchmarks() -> list[Benchmark]:
    return [
        Benchmark(source, variant)
        for source in sorted(FOLDER.glob("*/*.c"))
        for variant in Benchmark(source).directives("bench-variant") or [[]]
    ]


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: list[str], environment: dict[str, str]) -> subprocess.CompletedProcess[str]:
    try:
        result = subprocess.run(
            command, capture_output=True, text=True, timeout=600, env={**os.environ, **environment}
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from error
    if result.returncode != 0:
        raise Failure(f"{shlex.join(command)}\n{result.stderr}(exit status {result.returncode})")
    return result


def compile_benchmark(benchmark: Benchmark, build: Build, folder: Path) -> Measurement:
    program = folder / f"{benchmark.name}.{build.name}"
    own_options = [word for words in benchmark.directives("bench-options") for word in words]
    own_options += benchmark.variant[1:]
    command = [*build.compiler, f"-I{TOP}", str(benchmark.source), "-o", str(program)]
    before = child_seconds()
    result = run([*command, *build.options, *own_options, "-lm"], {})
    return Measurement(build, program, child_seconds() - before, result.stderr)


def run_once(measurement: Measurement, size: str) -> None:
    """Runs a build, and adds what it reports to its measurement."""
    result = run([str(measurement.program)], {"BENCH_SIZE": size, "OPENBLAS_NUM_THREADS": "1"})
    report = dict(re.findall(r"^(time|memory|work): (.*)$", result.stderr, re.MULTILINE))
    if "time" not in report:
        raise Failure(f"{measurement.program} did not call bench_report")
    measurement.seconds = min(measurement.seconds, float(report["time"].split()[0]))
    measurement.extra_kib = max(measurement.extra_kib, int(report["memory"].split()[0]))
    if "work" in report:
        amount, unit = report["work"].split(maxsplit=1)
        measurement.work = (float(amount), unit)
    measurement.results.add(result.stdout)


def same_results(expected: Measurement, actual: Measurement, exactly: bool) -> bool:
    """Whether every run of both printed the same bits, or else nearly the same magnitudes."""
    outputs = expected.results | actual.results
    if exactly:
        return len(outputs) == 1
    first, *others = ([float(line.split()[1]) for line in text.splitlines()] for text in outputs)
    return all(
        len(other) == len(first)
        and all(math.isclose(a, b, rel_tol=1e-3) for a, b in zip(first, other))
        for other in others
    )
