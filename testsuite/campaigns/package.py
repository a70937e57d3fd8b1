#!/usr/bin/env python3
"""Compiles a built package's C files again, with and without `auto`, and reports the loops that are
rebuilt, the reasons for leaving the others, and the processor time that both take."""

from __future__ import annotations

import argparse
import json
import re
import resource
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

REASON = re.compile(r"streamclk: left as written: ([^;\n]*)")
TIME_LEFT = re.compile(r"^(.*): left as written in ([\d.]+) ms$", re.MULTILINE)
QUOTED_NAME = re.compile(r"(?<!\w)'[^']*'")


@dataclass
class Command:
    folder: str
    words: list[str]


@dataclass
class Run:
    seconds: float
    remarks: str


def read_commands(database: Path) -> list[Command]:
    """One for each C file, with no output named."""
    commands = {}
    for entry in json.loads(database.read_text(encoding="utf-8")):
        words = entry.get("arguments") or shlex.split(entry["command"])
        if "-o" in words:
            del words[words.index("-o") : words.index("-o") + 2]
        if entry["file"].endswith(".c"):
            commands[Path(entry["directory"], entry["file"])] = Command(entry["directory"], words)
    return list(commands.values())


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compile_once(command: Command, options: list[str]) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        words = [*command.words, *options, "-o", f"{scratch}/file.o"]
        start = children_seconds()
        process = subprocess.run(
            words, cwd=command.folder, stderr=subprocess.PIPE, errors="replace", check=False
        )
    if process.returncode != 0:
        sys.exit(f"{process.stderr}FAILED in {command.folder}: {shlex.join(words)}")
    return Run(children_seconds() - start, process.stderr)


def measure(commands: list[Command], builds: dict[str, list[str]], rounds: int) -> dict[str, Run]:
    """For each build, the sum of each file's best run. They take turns, to share any noise."""
    totals = {name: Run(0, "") for name in builds}
    for command in commands:
        runs = [{n: compile_once(command, builds[n]) for n in builds} for _ in range(rounds)]
        for name, total in totals.items():
            best = min((each[name] for each in runs), key=lambda run: run.seconds)
            total.seconds += best.seconds
            total.remarks += best.remarks
    return totals


def report(totals: dict[str, Run]) -> None:
    remarks = totals["auto"].remarks
    reasons = Counter(QUOTED_NAME.sub("X", reason) for reason in REASON.findall(remarks))
    print(f"{remarks.count('streamclk: rebuilt')} nests rebuilt, {sum(reasons.values())} left:")
    for reason, count in reasons.most_common():
        print(f"{count:7}  {reason}")

    left = sorted((float(ms) / 1000, place) for place, ms in TIME_LEFT.findall(remarks))
    loading = totals["parse, loaded"].seconds - totals["parse"].seconds
    analysing = sum(seconds for seconds, _ in left)
    plain = totals["plain"].seconds
    print(f"{plain:.2f} s without the plugin. With it, in addition:")
    for seconds, purpose in [
        (loading, "to load it and parse"),
        (analysing, "for the nests that are left"),
        (totals["auto"].seconds - plain - loading - analysing, "for those that are rebuilt"),
    ]:
        print(f"{seconds:7.2f} s {seconds / plain:5.0%} {purpose}")
    print("The slowest to be left:")
    for seconds, place in reversed(left[-5:]):
        print(f"{seconds:7.2f} s {place}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="the package's compile_commands.json")
    parser.add_argument("--plugin", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=3, help="how often to compile each file")
    arguments = parser.parse_args()
    commands = read_commands(arguments.database) if arguments.database.is_file() else []
    if not commands:
        parser.error("name a compile_commands.json that lists C files; 'bear -- make' writes one")
    auto = [f"-fplugin={arguments.plugin.resolve()}", "-fplugin-arg-streamclk-auto"]
    builds: dict[str, list[str]] = {
        "parse": ["-fsyntax-only"],
        "parse, loaded": ["-fsyntax-only", *auto],
        "plain": [],
        "auto": [*auto, "-fplugin-arg-streamclk-report", "-fplugin-arg-streamclk-dump=time"],
    }
    report(measure(commands, builds, arguments.rounds))


if __name__ == "__main__":
    main()
