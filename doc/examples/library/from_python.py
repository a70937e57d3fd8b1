#!/usr/bin/env python3
"""Calls kernels on NumPy arrays through ctypes, without copying them.

Usage: from_python.py ./libfilters.so
"""

from __future__ import annotations

import ctypes
import sys
from typing import Any

import numpy as np

MAX_RANK = 12
WRITTEN_ROLES = range(2, 7)  # SCLK_PARAMETER_OUT to SCLK_PARAMETER_ACCUMULATE


class Argument(ctypes.Structure):
    """The sclk_argument of <streamclk/byname.h>."""

    _fields_ = [
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_char_p),
        ("rank", ctypes.c_int),
        ("shape", ctypes.c_size_t * MAX_RANK),
        ("strides", ctypes.POINTER(ctypes.c_ssize_t)),
        ("edge", ctypes.c_int),
        ("edge_value", ctypes.c_void_p),
        ("is_last", ctypes.c_int),
    ]


class Parameter(ctypes.Structure):
    """The sclk_parameter_info."""

    _fields_ = [
        ("name", ctypes.c_char_p),
        ("role", ctypes.c_int),
        ("flags", ctypes.c_int),
        ("type", ctypes.c_void_p),
        ("rank", ctypes.c_int),
        ("shape", ctypes.c_void_p),
        ("bounds", ctypes.c_void_p),
        ("neighbour_rank", ctypes.c_int),
        ("neighbour_count", ctypes.c_size_t),
        ("neighbours", ctypes.c_void_p),
        ("operation", ctypes.c_char_p),
        ("identity", ctypes.c_void_p),
        ("clock", ctypes.c_char_p),
        ("tokens", ctypes.c_uint64),
        ("instants", ctypes.c_uint64),
    ]


class InfoStart(ctypes.Structure):
    """The first members of sclk_info."""

    _fields_ = [
        ("version", ctypes.c_int),
        ("kind", ctypes.c_int),
        ("name", ctypes.c_char_p),
        ("file", ctypes.c_char_p),
        ("line", ctypes.c_int),
        ("parameter_count", ctypes.c_int),
        ("parameters", ctypes.POINTER(Parameter)),
    ]


def type_name(dtype: np.dtype[Any]) -> str:
    """The name that streamclk gives this type. For a number it is NumPy's own."""
    if dtype.subdtype:
        return type_name(dtype.base) + "".join(f"[{extent}]" for extent in dtype.shape)
    if not dtype.fields:
        return dtype.name if dtype.isnative else f"swapped {dtype.name}"
    parts, end = [], 0
    for name, (member, offset, *_) in dtype.fields.items():
        parts += [f"pad{offset - end}"] * (offset != end) + [f"{name}:{type_name(member)}"]
        end = offset + member.itemsize
    parts += [f"pad{dtype.itemsize - end}"] * (dtype.itemsize != end)
    return "{" + ",".join(parts) + "}"


def describe(array: np.ndarray[Any, Any]) -> Argument:
    shape = (ctypes.c_size_t * MAX_RANK)(*array.shape)
    strides = (ctypes.c_ssize_t * array.ndim)(*array.strides)
    return Argument(array.ctypes.data, type_name(array.dtype).encode(), array.ndim, shape, strides)


class Library:
    """A shared library of kernels. It is linked with libstreamclk, whose calls it so passes on."""

    def __init__(self, path: str) -> None:
        self.c = ctypes.CDLL(path)
        self.c.sclk_lookup.restype = ctypes.POINTER(InfoStart)
        self.c.sclk_last_fault.restype = ctypes.c_char_p

    def call(self, name: str, *values: Any) -> None:
        """Takes an array for each parameter, outputs included; an input may be a NumPy scalar."""
        info = self.c.sclk_lookup(ctypes.c_void_p(self.c._handle), name.encode())
        if not info:
            raise LookupError(self.c.sclk_last_fault().decode())
        if len(values) != info.contents.parameter_count:
            raise TypeError(f"'{name}' takes {info.contents.parameter_count} arguments")
        for value, parameter in zip(values, info.contents.parameters):
            is_writable = isinstance(value, np.ndarray) and value.flags.writeable
            if parameter.role in WRITTEN_ROLES and not is_writable:
                raise TypeError(f"'{parameter.name.decode()}' of '{name}' needs a writable array")
        arrays = [np.asarray(value) for value in values]
        arguments = (Argument * len(arrays))(*map(describe, arrays))
        if self.c.sclk_invoke(info, arguments) != 0:
            raise ValueError(self.c.sclk_last_fault().decode())


def main() -> None:
    filters = Library(sys.argv[1])

    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    r = np.zeros((3, 2), np.float32)
    filters.call("saxpy", np.float32(10), x.T, x.T[::-1], r)  # views are used where they lie
    print(r.tolist())

    total, peak = np.zeros((), np.float64), np.zeros((), np.float32)
    filters.call("summary", x, total, peak)
    print(total, peak)

    body = np.dtype([("id", "i4"), ("at", "f8", 2), ("speed", "f8", 2)], align=True)
    bodies = np.array([(7, (0, 1), (2, 4))], body)
    filters.call("drift", 0.5, bodies)
    print(bodies["at"].tolist())

    try:
        filters.call("blur", np.zeros((4, 4)), r)
    except ValueError as fault:
        print(fault)
    try:
        filters.call("summary", x, total, np.float32(0))
    except TypeError as fault:
        print(fault)


if __name__ == "__main__":
    main()
