#!/usr/bin/env python3
"""Times the compiler on generated flowgraphs of growing size."""

from __future__ import annotations

import argparse
import re
import resource
import shlex
import sys
from pathlib import Path

from measure import run

ROOT = Path(__file__).resolve().parents[2]
SIZES = {"small": [100], "medium": [250, 500, 1000]}


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def write_graph(path: Path, equations: int) -> None:
    """Without the calls of its plain twin, which GCC then drops."""
    generator = ROOT / "testsuite/graphs/aux/generate.py"
    text = run([sys.executable, "-B", str(generator), "1", "1", str(equations)], {}).stdout
    path.write_text(re.sub(r"^plain_block.*&most.*\n", "", text, flags=re.MULTILINE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gcc", default="gcc")
    parser.add_argument("--size", default="large")
    parser.add_argument("--rounds", type=int, default=1)
    arguments = parser.parse_args()
    source = Path("results/bench-programs/large-graph.c")
    source.parent.mkdir(parents=True, exist_ok=True)
    command = [*shlex.split(arguments.gcc), "-O2", f"-fplugin={Path.cwd()}/streamclk.so"]
    command += [f"-I{ROOT}", "-c", str(source), "-o", str(source.with_suffix(".o"))]
    print("equations  seconds to compile, at -O2")
    for equations in SIZES.get(arguments.size, [250, 500, 1000, 2000, 4000]):
        write_graph(source, equations)
        times = []
        for _ in range(max(arguments.rounds, 1)):
            before = children_seconds()
            run(command, {})
            times.append(children_seconds() - before)
        print(f"{equations:9}  {min(times):.1f}", flush=True)


if __name__ == "__main__":
    main()
