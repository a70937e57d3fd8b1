"""Builds a program with and without the plugin, runs both, and says how they differ."""

from __future__ import annotations

import re
import subprocess
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Sequence

# Limits are in CPU seconds, so that a busy machine causes no failures.
COMPILE_SECONDS = 30
RUN_SECONDS = 20

TRACE_LINE = re.compile(r":(\d+): streamclk: runs: (\d+) rebuilt, (\d+) as written")


@dataclass
class Tools:
    gcc: list[str]
    plugin: Path
    emulator: list[str]
    options: list[str]  # more, for the builds with the plugin

    def plugin_options(self, *arguments: str) -> list[str]:
        named = [f"-fplugin-arg-streamclk-{name}" for name in ("force", "trace", *arguments)]
        return [f"-fplugin={self.plugin}", *named, "-fchecking=2", *self.options]


@dataclass
class Result:
    """One line of a campaign's journal."""

    name: str
    verdict: str  # passed, skipped (it fails without the plugin too) or failed
    counts: dict[str, int] = field(default_factory=dict)
    detail: str = ""


def execute(command: Sequence[str], folder: Path, seconds: int) -> subprocess.CompletedProcess[str]:
    limited = ["sh", "-c", f'ulimit -t {seconds}; ulimit -c 0; exec "$@"', "sh", *command]
    return subprocess.run(
        limited,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )


def build(tools: Tools, folder: Path, options: list[str]) -> subprocess.CompletedProcess[str]:
    return execute([*tools.gcc, "-ffp-contract=off", *options, "-lm"], folder, COMPILE_SECONDS)


def run(
    tools: Tools, folder: Path, *command: str, seconds: int = RUN_SECONDS
) -> subprocess.CompletedProcess[str]:
    return execute([*tools.emulator, *command], folder, seconds)


def complaint(step: str, process: subprocess.CompletedProcess[str]) -> str:
    lines = process.stderr.splitlines()
    errors = [line for line in lines if re.search(r"error|Assertion", line)]
    return f"{step} ended with status {process.returncode}: {' '.join((errors or lines[-1:])[:2])}"


def traced_regions(output: str) -> list[tuple[int, int, int]]:
    """Each region's line, and how often it ran rebuilt and as written."""
    return [(int(a), int(b), int(c)) for a, b, c in TRACE_LINE.findall(output)]


class Proof(Enum):
    """What shows that a program is right."""

    COMPILES = 1
    SUCCEEDS = 2  # it checks its own results
    PRINTS_THE_SAME = 3


def compare_under_auto(
    tools: Tools, folder: Path, name: str, options: list[str], proof: Proof, seconds: int
) -> Result:
    """Checks the program that OPTIONS build. It has SECONDS to run."""
    options = [*options, "-w"] + (["-S"] if proof == Proof.COMPILES else [])
    auto = tools.plugin_options("auto", "auto-heap") + ["-fopt-info-loop-optimized"]
    step, actual = "the compiler", build(tools, folder, [*auto, *options, "-o", "rebuilt"])
    counts = {"regions rebuilt": actual.stderr.count("streamclk: rebuilt")}
    if actual.returncode == 0 and proof != Proof.COMPILES:
        step, actual = "the program", run(tools, folder, "./rebuilt", seconds=3 * seconds)
        counts["regions that ran rebuilt"] = sum(n > 0 for _, n, _ in traced_regions(actual.stderr))
    if actual.returncode == 0 and proof != Proof.PRINTS_THE_SAME:
        return Result(name, "passed", counts)

    plain = [option for option in options if not option.startswith("-fplugin")]
    expected = build(tools, folder, [*plain, "-o", "plain"])
    if expected.returncode == 0 and step == "the program":
        expected = run(tools, folder, "./plain", seconds=seconds)
    if expected.returncode != 0:
        return Result(name, "skipped")
    if actual.returncode != 0:
        return Result(name, "failed", detail=complaint(step, actual))
    if actual.stdout != expected.stdout:
        return Result(name, "failed", detail="the output differs")
    return Result(name, "passed", counts)
