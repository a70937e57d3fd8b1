"""The three sources of programs: our generator, Csmith and GCC's own tests."""

from __future__ import annotations

import platform
import re
import shlex
from collections import Counter
from pathlib import Path
from random import Random

from compare import (
    RUN_SECONDS,
    Proof,
    Result,
    Tools,
    build,
    compare_under_auto,
    complaint,
    execute,
    run,
    traced_regions,
)
from nests import Nest, program

SOURCE_TOP = Path(__file__).resolve().parents[2]
NESTS_PER_FILE = 10


def vector_options(tools: Tools, random: Random) -> list[str]:
    """One vector unit for most programs, which takes a third of the time of all the copies."""
    if tools.emulator or platform.machine() != "x86_64":
        return []
    native = ["-march=native", "-fplugin-arg-streamclk-isa=none"]
    return random.choice([native, [*native, "-mno-avx512f"], native[1:]] * 4 + [[]])


# ---- Generated nests


def build_harness(tools: Tools, folder: Path) -> Path:
    source = Path(__file__).with_name("harness.c")
    built = build(tools, folder, ["-O2", f"-I{SOURCE_TOP}", "-c", str(source)])
    if built.returncode != 0:
        raise RuntimeError(built.stderr)
    return folder / "harness.o"


def nest_options(tools: Tools, batch: int) -> list[str]:
    random = Random(batch)
    other = random.choice(["", "", "", "", "-g", "-fwrapv", "-fopenmp", "-fno-math-errno"])
    level = random.choice(["-O1"] * 4 + ["-O2", "-O2", "-O3"])
    # GCC 12's own vectoriser fuses the multiply-adds of complex products, whatever it is told.
    return [level, "-fno-tree-vectorize", *other.split(), *vector_options(tools, random)]


def generalised(message: str) -> str:
    return re.sub(r"\d+", "N", re.sub(r"'[^' ]*'", "'X'", message))


def count_nests(nests: list[Nest], messages: str, trace: str) -> dict[str, int]:
    refused = [int(n) for n in re.findall(r":(\d+):\d+: note: the region is marked", messages)]
    failed = re.findall(r":(\d+): streamclk: +\d+ because (.*)", trace)
    guards = [(int(line), why) for line, why in failed if "may not get as far" not in why]
    counts: Counter[str] = Counter(nests=len(nests))
    for nest in nests:
        regions = [region for region in traced_regions(trace) if region[0] in nest.lines]
        is_rebuilt = bool(regions) and not any(line in nest.lines for line in refused)
        if nest.is_affine:
            counts["affine nests"] += 1
            counts["affine nests rebuilt"] += is_rebuilt
            counts["affine nests that ran rebuilt"] += is_rebuilt and not any(
                line in nest.lines for line, _ in guards
            )
    causes = re.findall(r"warning: .*left as written: (.*)", messages)
    counts.update(f"regions refused as {generalised(cause)}" for cause in causes)
    counts.update(f"regions that ran as written as {generalised(why)}" for _, why in guards)
    return dict(counts)


def reaches_further(actual: str, expected: str) -> bool:
    return any(int(a) > int(b) for a, b in zip(actual.split(), expected.split()))


def check_nests(tools: Tools, folder: Path, harness: Path, seeds: list[int]) -> Result:
    name = f"nests-{seeds[0]}" if len(seeds) > 1 else f"nest-{seeds[0]}"
    text, nests = program(seeds)
    source = f"{name}.c"
    (folder / source).write_text(text)
    common = [source, str(harness), f"-I{SOURCE_TOP}"]
    options = nest_options(tools, seeds[0] // NESTS_PER_FILE)
    # Even -O0 drops the load in 7 * x % 7, unless overflow wraps.
    wraps = [option for option in options if option == "-fwrapv"]
    plain = build(tools, folder, [*common, "-O0", *wraps, "-o", "plain"])
    if plain.returncode != 0:
        return Result(name, "failed", detail=complaint("the plain compiler", plain))
    rebuilt = build(tools, folder, [*common, *tools.plugin_options(), *options, "-o", "rebuilt"])
    how = f" (with {shlex.join(options)})"
    if rebuilt.returncode != 0:
        return Result(name, "failed", detail=complaint("the compiler", rebuilt) + how)
    for layouts in ("odd", "fenced", "ordinary"):
        if layouts == "fenced" and "-fopenmp" in [*options, *tools.options]:
            continue  # The harness cannot come back from a fault on another thread.
        expected = run(tools, folder, "./plain", layouts)
        actual = run(tools, folder, "./rebuilt", layouts)
        for step, process in (("the plain program", expected), ("the program", actual)):
            if process.returncode != 0:
                return Result(name, "failed", detail=complaint(step, process) + how)
        if layouts == "fenced" and reaches_further(actual.stdout, expected.stdout):
            return Result(name, "failed", detail=f"it reaches further than the original{how}")
        if layouts != "fenced" and actual.stdout != expected.stdout:
            return Result(name, "failed", detail=f"the results on {layouts} layouts differ{how}")
    return Result(name, "passed", count_nests(nests, rebuilt.stderr, actual.stderr))


def check_batch(tools: Tools, folder: Path, harness: Path, first_seed: int) -> Result:
    """After a failure each nest is tried alone, to name the guilty ones."""
    seeds = list(range(first_seed, first_seed + NESTS_PER_FILE))
    result = check_nests(tools, folder, harness, seeds)
    if result.verdict == "failed":
        alone = [check_nests(tools, folder, harness, [seed]) for seed in seeds]
        details = [f"{one.name}.c: {one.detail}" for one in alone if one.verdict == "failed"]
        result.detail = "\n".join(details) or result.detail
        result.counts = dict(sum((Counter(one.counts) for one in alone), Counter()))
    return result


# ---- Csmith

# Most of what Csmith writes by default has a volatile or a jump in every loop.
PLAIN_C = "--no-volatiles --no-bitfields --no-jumps"
CSMITH_STYLES = [
    "--max-funcs 2",
    f"{PLAIN_C} --max-funcs 2 --max-block-size 3",
    f"{PLAIN_C} --max-funcs 2 --max-block-size 3 --no-pointers",
    f"{PLAIN_C} --max-funcs 2 --max-block-size 2 --no-structs --no-unions --max-expr-complexity 4",
]


def check_csmith(tools: Tools, folder: Path, headers: Path, seed: int) -> Result:
    name = f"csmith-{seed}"
    style = CSMITH_STYLES[seed % len(CSMITH_STYLES)].split()
    made = execute(["csmith", "--seed", str(seed), *style, "-o", f"{name}.c"], folder, RUN_SECONDS)
    if made.returncode != 0:
        return Result(name, "skipped")
    options = [f"{name}.c", f"-I{headers}", "-O2" if seed % 3 == 0 else "-O1"]
    options += vector_options(tools, Random(seed))
    return compare_under_auto(tools, folder, name, options, Proof.PRINTS_THE_SAME, seconds=1)


# ---- GCC's tests

GCC_SUITES = ("gcc.dg/graphite", "gcc.dg/vect", "gcc.c-torture/execute")
OPTIONS_DIRECTIVE = re.compile(r'dg-(?:additional-)?options\s+(?:\{\s*)?"([^"]*)"\s*\}')


def gcc_tests(testsuite: Path) -> list[str]:
    files = (file for suite in GCC_SUITES for file in (testsuite / suite).rglob("*.c"))
    return sorted(str(file.relative_to(testsuite)) for file in files)


def check_gcc_test(tools: Tools, folder: Path, testsuite: Path, name: str) -> Result:
    """Takes the options that the test gives for all targets, but for those that ask for dumps."""
    source = testsuite / name
    text = source.read_text(errors="replace")
    own = " ".join(OPTIONS_DIRECTIVE.findall(text)).split()
    options = [str(source), f"-I{testsuite / 'gcc.dg/vect'}", "-O2"]
    options += [option for option in own if not option.startswith(("-fdump", "-fopt-info"))]
    runs = bool(re.search(r"\bmain\s*\(", text)) and not re.search(r"dg-do\s+(compile|assem)", text)
    proof = Proof.SUCCEEDS if runs else Proof.COMPILES
    return compare_under_auto(tools, folder, name, options, proof, RUN_SECONDS)
