#!/usr/bin/env python3
"""Compares calls by name with direct calls: streamclk-run on pipes, and sclk_invoke."""

from __future__ import annotations

import argparse
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

from measure import Failure, run
from table import duration

ROOT = Path(__file__).resolve().parents[2]
NODES = ["gain", "decimate", "fir", "feedback"]
MEGABYTES = {"small": 4, "medium": 64, "large": 256, "pow2": 256}
TAPS = "h=" + ",".join(["0.25"] * 64)


class Programs:
    """The library, the program that holds the same code, and streamclk-run."""

    def __init__(self, gcc: str, build: Path) -> None:
        folder = build / "results" / "bench-programs"
        folder.mkdir(parents=True, exist_ok=True)
        self.library, self.direct = f"{folder}/by-name.so", f"{folder}/by-name"
        self.tool = f"{build}/streamclk-run"
        command = [*shlex.split(gcc), "-O3", "-march=native", "-ffp-contract=off", f"-I{ROOT}"]
        command += [f"-fplugin={build}/streamclk.so", f"{ROOT}/testsuite/byname/aux/bench.c"]
        command += [f"-L{build}", f"-Wl,-rpath,{build}", "-lstreamclk", "-lm", "-ldl"]
        run([*command, "-fPIC", "-shared", "-o", self.library], {})
        run([*command, "-DDIRECT", "-o", self.direct], {})

    def own(self, node: str, mode: str, megabytes: int) -> str:
        return shlex.join([self.direct, node, mode, str(megabytes)])

    def by_name(self, node: str) -> str:
        return shlex.join([self.tool, self.library, node, TAPS, "x=-", "y=-"])

    def pipeline(self, middle: str, megabytes: int, end: str = "cat >/dev/null") -> list[str]:
        feed = self.own("none", "feed", megabytes)
        return ["bash", "-o", "pipefail", "-c", f"{feed} | {middle} | {end}"]


def seconds(command: list[str]) -> float:
    start = time.monotonic()
    run(command, {})
    return time.monotonic() - start


def peak_kib(programs: Programs, node: str, megabytes: int) -> int:
    """Asks while streamclk-run waits for more, as a child's usage would count this process's."""
    words = shlex.split(programs.by_name(node))
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as tool:
        subprocess.run(shlex.split(programs.own(node, "feed", megabytes)), stdout=tool.stdin)
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{tool.pid}/status").read_text())
    return int(found[1]) if found else 0


def compare_node(programs: Programs, node: str, megabytes: int, rounds: int) -> None:
    filters = [programs.own(node, "pipe", megabytes), programs.by_name(node)]
    if len({run(programs.pipeline(each, 4, "cksum"), {}).stdout for each in filters}) != 1:
        raise Failure(f"{node}: the results differ")
    commands = [shlex.split(programs.own(node, "memory", megabytes))]
    commands += [programs.pipeline(each, megabytes) for each in filters]
    times = [[seconds(command) for command in commands] for _ in range(max(rounds, 1))]
    memory, direct, by_name = (min(each[i] for each in times) for i in range(len(commands)))
    peaks = " and ".join(str(peak_kib(programs, node, size)) for size in (4, megabytes))
    print(
        f"{node:10}{duration(memory):>11}{duration(direct):>11}{duration(by_name):>15}"
        f"{by_name / direct:8.2f}   {peaks}"
    )


def compare_kernels(programs: Programs) -> None:
    print(f"\n{'kernel':26}{'direct':>10}{'sclk_invoke':>13}   ratio")
    for line in run([programs.direct, "kernels", programs.library], {}).stdout.splitlines():
        direct, by_name, what = line.split(maxsplit=2)
        times = f"{duration(float(direct)):>10}{duration(float(by_name)):>13}"
        print(f"{what:26}{times}{float(by_name) / float(direct):8.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build-folder", type=Path, default=Path.cwd())
    parser.add_argument("--gcc", default="gcc")
    parser.add_argument("--size", choices=MEGABYTES, default="large")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    megabytes = MEGABYTES[arguments.size]
    programs = Programs(arguments.gcc, arguments.build_folder.resolve())
    print(f"Nodes on {megabytes} MiB of floats: direct calls, in memory and between pipes\n")
    print(f"{'node':10}{'in memory':>11}{'on pipes':>11}{'streamclk-run':>15}   ratio", end="")
    print(f"   peak KiB after 4 and {megabytes} MiB")
    for node in NODES:
        compare_node(programs, node, megabytes, arguments.rounds)
    copying = min(seconds(programs.pipeline("cat", megabytes)) for _ in range(3))
    print(f"{'cat alone':21}{duration(copying):>11}")
    compare_kernels(programs)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"error: {failure}")
