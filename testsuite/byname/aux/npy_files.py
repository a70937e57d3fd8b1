"""Checks streamclk-run against NumPy, both ways. Usage: npy_files.py COMMAND...

It writes echo.c first, when it is given no command.
"""

from __future__ import annotations

import io
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np

C_TYPES = {
    "?": "_Bool",
    "i1": "int8_t",
    "i2": "int16_t",
    "i4": "int32_t",
    "i8": "int64_t",
    "u1": "uint8_t",
    "u2": "uint16_t",
    "u4": "uint32_t",
    "u8": "uint64_t",
    "f4": "float",
    "f8": "double",
    "g": "long double",
    "c8": "_Complex float",
    "c16": "_Complex double",
    "G": "_Complex long double",
}
COLOUR = [("red", "u1"), ("gr\u00fcn", "i2")]
MEMBERS = [("id", "i1"), ("at", "f8", (2, 2)), ("colours", COLOUR, (2,)), ("tag", "S3")]
WIDE = [(f"member_number_{i}", "u1") for i in range(3000)]
STRUCTS = {
    "body": (
        MEMBERS,
        "int8_t id; double at[2][2]; struct { uint8_t red; int16_t gr\u00fcn; } colours[2];"
        "char tag[3];",
    ),
    "greek": ([("\u03b1", "f4")], "float \u03b1;"),
    "wide": (WIDE, "".join(f"uint8_t {name};" for name, _ in WIDE)),
}

random = np.random.default_rng(1)


def write_library() -> None:
    """For each type, a kernel that copies; and nodes that do."""
    types = {np.dtype(code).name: name for code, name in C_TYPES.items()}
    lines = ["#include <stdint.h>", "#include <streamclk.h>"]
    for name, (_, members) in STRUCTS.items():
        lines.append(f"struct {name} {{ {members} }};")
        types[name] = f"struct {name}"
    for name, t in types.items():
        lines.append(f"sclk_kernel void echo_{name}(sclk_stream {t} x, sclk_out {t} r) {{ r = x; }}")
    lines += [
        "sclk_node void pass(sclk_stream int x, sclk_out int r) { r = x; }",
        "sclk_node void pass_body(sclk_stream struct body x, sclk_out struct body r) { r = x; }",
        "sclk_node void pairs(sclk_stream int x[2], sclk_out int r) { r = x[0] - x[1]; }",
        "sclk_kernel void bump(sclk_inout int x) { x++; }",
        "#ifdef __FLT16_MAX__",
        "sclk_kernel void echo_float16(sclk_stream _Float16 x, sclk_out _Float16 r) { r = x; }",
        "#endif",
    ]
    Path("echo.c").write_text("\n".join(lines) + "\n", encoding="utf-8")


def verdict(what: str, problems: list[str]) -> None:
    for problem in problems[:5]:
        print(f" {problem}")
    print(f"{'FAIL' if problems else 'PASS'}: {what}")


def run(*words: str, piped: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([*sys.argv[1:], *words], input=piped, capture_output=True, timeout=60)


def sample(dtype: Any, shape: tuple[int, ...]) -> Any:
    array = np.zeros(shape, dtype)
    if array.dtype.names:
        for name in array.dtype.names:
            array[name] = sample(array[name].dtype, array[name].shape)
    elif array.dtype.kind == "S":
        array[...] = b"ab"
    else:
        array[...] = random.integers(0, 2 if array.dtype.kind == "b" else 100, shape)
        if array.dtype.kind in "fc":
            array /= 3 + 1j if array.dtype.kind == "c" else 3
    return array


def saved(array: Any, version: tuple[int, int] | None = None) -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)  # type: ignore
    return file.getvalue()


def load(path: str) -> Any:
    return np.load(path, max_header_size=1 << 20)  # type: ignore


def same(got: Any, wanted: Any) -> bool:
    if wanted.dtype.names:
        return all(same(got[name], wanted[name]) for name in wanted.dtype.names)
    if wanted.dtype.kind == "S":
        return bool(got.tobytes() == wanted.tobytes())
    native = wanted.dtype.newbyteorder("=")
    return bool(got.dtype == native and got.shape == wanted.shape and (got == wanted).all())


def round_trip(name: str, contents: bytes, wanted: Any, piped: bool = False) -> list[str]:
    Path("x.npy").write_bytes(contents)
    result = run(name, "x=-" if piped else "x=x.npy", "r=r.npy", piped=contents * piped)
    if result.returncode == 0 and not result.stderr and same(load("r.npy"), wanted):
        return []
    return [f"{name} on {contents[:100]!r}: {result.stderr!r}"]


def check_numbers() -> None:
    has_half = run("--list", "echo_float16").returncode == 0
    for code in [*C_TYPES, *["f2"] * has_half]:
        problems = []
        for order in "<>":
            array = sample(np.dtype(code).newbyteorder(order), (3, 5))  # type: ignore
            problems += round_trip(f"echo_{array.dtype.name}", saved(array), array)
        verdict(f"{np.dtype(code).name}, in either byte order", problems)


def check_shapes() -> None:
    for shape in [(), (0,), (1,), (3, 0, 2), (7,), (2, 3, 4), (2,) * 12, (301, 257)]:
        problems = []
        for version, code in [((1, 0), "<i4"), ((2, 0), ">i4"), ((3, 0), "<i4")]:
            for order in "CF":
                array = sample(code, shape).copy(order)
                piped = version == (2, 0)
                problems += round_trip("echo_int32", saved(array, version), array, piped)
                problems += round_trip("pass", saved(array, version), array.ravel(), piped)
        verdict(f"shape {shape}, in each version and order, by kernel and by node", problems)


def check_structs() -> None:
    aligned = np.dtype(MEMBERS, align=True)
    titled = [(("a title", "id"), "i1"), *MEMBERS[1:]]
    forms = [aligned, MEMBERS, aligned.newbyteorder(), MEMBERS[::-1], titled]
    for what, dtype in zip(["aligned", "packed", "swapped", "reordered", "titled"], forms):
        array = np.asfortranarray(sample(dtype, (70, 50)))
        problems = round_trip("pass_body", saved(array[0]), array[0], True)
        verdict(f"{what} structs", problems + round_trip("echo_body", saved(array), array))
    for name, major in [("greek", 3), ("wide", 2)]:
        array = sample(STRUCTS[name][0], (2,))
        problems = round_trip(f"echo_{name}", saved(array), array)
        if not saved(array)[6] == Path("r.npy").read_bytes()[6] == major:
            problems.append("the versions differ")
        verdict(f"a struct that needs version {major}", problems)


def with_header(header: str, items: bytes = b"") -> bytes:
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + items


def check_forms() -> None:
    array = np.array([[1, 2]], "<i4")
    old = "{u'shape': (1L, 2L), \"fortran_order\": False, 'descr': '<i4'}  \n"
    verdict("Python 2's header", round_trip("echo_int32", with_header(old, array.tobytes()), array))
    verdict("array tokens", round_trip("pairs", saved(array), np.array([-1], "i4")))
    run("bump", "x=x.npy")
    verdict("a file changed in place", [] if same(load("x.npy"), array + 1) else ["it differs"])
    piped = run("--npy", "pass", "x=1,2", "r=-", "--shape=1x2").stdout
    verdict("a .npy file on a pipe", [] if same(np.load(io.BytesIO(piped)), array) else ["differs"])


def check_refusals() -> None:
    good = saved(sample("i4", (100,)))
    archive = io.BytesIO()
    np.savez(archive, x=np.zeros(3))
    header = "{'descr': '<i4', 'fortran_order': False, 'shape': (%s)}"
    cases = [
        (saved(np.zeros(3)), "holds float64, but 'x' of 'NAME' takes int32"),
        (saved(np.zeros(3, "u4")), "holds uint32"),
        (saved(np.zeros(3, COLOUR)), "holds {red:uint8,gr\u00fcn:int16}"),
        (saved(np.array([None])), "holds Python objects"),
        (saved(np.array(["a"])), "holds Unicode strings"),
        (saved(np.zeros(3, "M8[s]")), "holds dates"),
        (saved(np.zeros((1,) * 13, "i4")), "has more than 12 dimensions"),
        (good[:-1], "is truncated: it has 399 of the 400 bytes"),
        (good[:40], "is truncated within its .npy header"),
        (good[:3], "is truncated within its .npy header"),
        (b"", "is empty"),
        (b"1,2,3\n4,5,6\n", "is not a .npy file"),
        (archive.getvalue(), "is not a .npy file, but looks like a .npz"),
        (good[:6] + b"\4" + good[7:], "has the .npy version 4.0"),
        (with_header(header % "-1,"), "has a damaged .npy header"),
        (with_header(header % "4294967296, 4294967296"), "claims a size that no array can have"),
        (with_header(header % "1000000000000,", b"1234"), "is truncated: it has 4 of"),
    ]
    for contents, cause in cases:
        problems = []
        Path("x.npy").write_bytes(contents)
        Path("r.npy").write_bytes(b"old")
        for name, path in [("echo_int32", "x.npy"), ("pass", "x.npy"), ("pass", "-")]:
            result = run("--npy", name, f"x={path}", "r=r.npy", piped=contents)
            message = f"{path.replace('-', 'standard input')}: {cause.replace('NAME', name)}"
            if result.returncode != 1 or message not in result.stderr.decode():
                problems.append(f"{name}: {result.stderr!r}")
        if Path("r.npy").read_bytes() != b"old":
            problems.append("the output has changed")
        verdict(f"refused: {cause.encode('ascii', 'replace').decode()}", problems)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # that versions 2 and 3 need a recent NumPy
    if len(sys.argv) == 1:
        write_library()
    else:
        for check in [check_numbers, check_shapes, check_structs, check_forms, check_refusals]:
            check()
