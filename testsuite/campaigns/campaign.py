#!/usr/bin/env python3
"""Compares many programs built with and without the plugin. A journal in the results folder lets
an interrupted campaign go on, and the files of each failure are kept beside it."""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Callable

import suites
from compare import Result, Tools

Check = Callable[[Path], Result]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=["nests", "csmith", "gcc"])
    parser.add_argument("--results", type=Path, required=True, help="the folder to work in")
    parser.add_argument("--plugin", type=Path, required=True)
    parser.add_argument("--gcc", default="gcc")
    parser.add_argument("--options", default="", help="more options for the plugin's builds")
    parser.add_argument("--first", type=int, default=0, help="the first seed, or test's position")
    parser.add_argument("--count", type=int, default=100, help="of nests, programs or tests")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--min-share", type=int, default=0, help="%% of affine nests to rebuild")
    parser.add_argument("--csmith-headers", type=Path, default=Path("/usr/include/csmith"))
    parser.add_argument("--gcc-testsuite", type=Path, help="gcc/testsuite in GCC's source")
    arguments = parser.parse_args()
    if arguments.suite == "csmith" and not shutil.which("csmith"):
        parser.error("install the packages csmith and libcsmith-dev")
    if arguments.suite == "gcc" and not Path(arguments.gcc_testsuite or "", "gcc.dg").is_dir():
        parser.error("unpack GCC's source (the package gcc-12-source), and name its gcc/testsuite")
    return arguments


def list_checks(arguments: argparse.Namespace, tools: Tools) -> dict[str, Check]:
    """Each check, which takes a folder to work in, by the name of its result."""
    numbers = range(arguments.first, arguments.first + arguments.count)
    if arguments.suite == "nests":
        harness = suites.build_harness(tools, arguments.results)
        return {
            f"nests-{seed}": partial(suites.check_batch, tools, harness=harness, first_seed=seed)
            for seed in numbers[:: suites.NESTS_PER_FILE]
        }
    if arguments.suite == "csmith":
        check = partial(suites.check_csmith, tools, headers=arguments.csmith_headers)
        return {f"csmith-{seed}": partial(check, seed=seed) for seed in numbers}
    testsuite = arguments.gcc_testsuite.resolve()
    names = suites.gcc_tests(testsuite)[numbers.start : numbers.stop]
    return {n: partial(suites.check_gcc_test, tools, testsuite=testsuite, name=n) for n in names}


def carry_out(results: Path, name: str, check: Check) -> Result:
    folder = results / name.replace("/", "-")
    folder.mkdir(exist_ok=True)
    result = check(folder)
    if result.verdict == "failed":
        print(f"FAILED {folder}\n{result.detail}", flush=True)
    else:
        shutil.rmtree(folder)
    with open(results / "journal", "a", encoding="utf-8") as journal:
        journal.write(json.dumps(asdict(result)) + "\n")
    return result


def finished_results(results: Path) -> dict[str, Result]:
    """Failures are not among them, so that they are tried again."""
    journal = results / "journal"
    lines = journal.read_text(encoding="utf-8").splitlines() if journal.exists() else []
    latest = {result.name: result for result in (Result(**json.loads(line)) for line in lines)}
    return {name: result for name, result in latest.items() if result.verdict != "failed"}


def summarise(results: list[Result], min_share: int) -> bool:
    verdicts = Counter(result.verdict for result in results)
    print("programs: " + ", ".join(f"{verdicts[v]} {v}" for v in ("passed", "skipped", "failed")))
    counts: Counter[str] = Counter()
    for result in results:
        counts.update(result.counts)
    affine = counts["affine nests"]
    for what, count in counts.most_common():
        is_share = what.startswith("affine nests ")
        print(f"{what}: {count}" + (f" ({100 * count / affine:.1f}%)" if is_share else ""))
    enough = 100 * counts["affine nests that ran rebuilt"] >= min_share * affine
    if not enough:
        print(f"FAILED: fewer than {min_share}% of the affine nests ran rebuilt")
    return enough and verdicts["failed"] == 0


def main() -> int:
    arguments = parse_arguments()
    arguments.results = arguments.results.resolve()
    arguments.results.mkdir(parents=True, exist_ok=True)
    tools = Tools(
        shlex.split(arguments.gcc),
        arguments.plugin.resolve(),
        shlex.split(os.environ.get("EMULATOR", "")),
        shlex.split(arguments.options),
    )
    checks = list_checks(arguments, tools)
    finished = finished_results(arguments.results)

    def result_of(name: str) -> Result:
        return finished.get(name) or carry_out(arguments.results, name, checks[name])

    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(result_of, checks))
    return 0 if summarise(results, arguments.min_share) else 1


if __name__ == "__main__":
    sys.exit(main())
