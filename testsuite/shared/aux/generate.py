#!/usr/bin/env python3
"""generate.py FIRST COUNT: writes the random chains of testsuite/streams, with their arrays shared.

Each array is copied to a shared memstream before the chain, and back after it. Most have the shape
that the chain sees. Some are dealt in blocks, some are flat so that rows straddle processes, and a
few are left as they were."""

import random
import re
import subprocess
import sys
from pathlib import Path

GENERATOR = Path(__file__).parents[2] / "streams" / "aux" / "generate.py"
RUN = re.compile(r"^(static void run(\d+)\(.*\{\n)((?:.*\n)*?)\}$", re.MULTILINE)


def share_array(body: str, index: int, choices: random.Random) -> str:
    name = f"array{index}"
    declaration = f"float *{name} = arrays[{index}];"
    calls = body.replace(declaration, "")
    view = re.compile(rf"sclk_view\({name}, ([^()]*)\)")
    shapes = set(view.findall(calls))
    is_only_viewed = len(shapes) == 1 and not re.search(rf"\b{name}\b", view.sub("", calls))
    if re.search(rf"\b{name} \+", calls) or choices.random() < 0.1:
        return body
    word = choices.choice(["sclk_shared"] * 5 + [f"sclk_shared_by({choices.choice([1, 3, 64])})"])
    if is_only_viewed and choices.random() < 0.85:
        extents = shapes.pop()
        shared = f"{name}[{extents.replace(', ', '][')}]"
        calls = view.sub(name, calls)
    else:
        # The numbers are the first member of the trial.
        extents = f"naive_count(((const trial *)numbers)->before[{index}])"
        shared = f"{name}[SCLK_ANY] = sclk_alloc(sizeof(float), {extents})"
    private = f"sclk_view(arrays[{index}], {extents})"
    return (f"{word} sclk_memstream float {shared};\nsclk_copy({name}, {private});\nbarrier();\n"
            f"{calls}barrier();\nsclk_copy({private}, {name});\n")


def share_run(match: re.Match[str]) -> str:
    head, seed, body = match.groups()
    choices = random.Random(int(seed))
    for index in range(body.count("= arrays[")):
        body = share_array(body, index, choices)
    return f"{head}{body}}}"


def main() -> None:
    chains = subprocess.run([sys.executable, "-B", str(GENERATOR), *sys.argv[1:]], check=True,
                            capture_output=True, text=True).stdout
    print("#include <streamclk/shared.h>")
    print(RUN.sub(share_run, chains))


if __name__ == "__main__":
    main()
