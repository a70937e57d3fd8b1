"""Draws the marked loops' speed-ups as an SVG file: a row for each, with ours and the best peer's."""

from __future__ import annotations

import math
from html import escape
from itertools import groupby

from table import BEST_PEER, OURS, Row

LEFT, DOUBLING, ROW_HEIGHT, TOP = 190, 75, 15, 58
TICKS = [0.5, 1, 2, 4, 8, 16, 32, 64]
OUR_COLOUR, PEER_COLOUR = "#1a63b8", "#d9822b"


def position(ratio: float) -> float:
    return round(LEFT + DOUBLING * math.log2(min(max(ratio, TICKS[0]), TICKS[-1]) / TICKS[0]), 1)


def label(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y + 4}" {style}>{escape(text)}</text>'


def line(start: tuple[float, float], end: tuple[float, float], colour: str) -> str:
    return f'<path d="M{start[0]} {start[1]}L{end[0]} {end[1]}" stroke="{colour}"/>'


def our_mark(x: float, y: float) -> str:
    return f'<circle cx="{x}" cy="{y}" r="4" fill="{OUR_COLOUR}"/>'


def peer_mark(x: float, y: float) -> str:
    return f'<circle cx="{x}" cy="{y}" r="3.5" fill="white" stroke="{PEER_COLOUR}" stroke-width="2"/>'


def program_row(row: Row, y: float) -> list[str]:
    ratios = row.speed_ups()
    ours, peer = position(ratios[OURS]), position(ratios[OURS] / ratios[BEST_PEER])
    name = row.benchmark.name + (" *" if row.benchmark.has("set-aside") else "")
    return [label(22, y, name), line((peer, y), (ours, y), "#999"), peer_mark(peer, y), our_mark(ours, y)]


def frame(bottom: float) -> list[str]:
    parts = [our_mark(LEFT, 14), label(LEFT + 10, 14, "streamclk")]
    parts += [peer_mark(LEFT + 100, 14), label(LEFT + 110, 14, "the fastest other compiler; * is set aside")]
    parts.append(label(8, TOP - 20, "Speed-up over GCC"))
    for tick in TICKS:
        x = position(tick)
        parts.append(line((x, TOP - 10), (x, bottom), "#555" if tick == 1 else "#e2e2e2"))
        parts.append(label(x, TOP - 20, f"{tick}x", 'text-anchor="middle"'))
    return parts


def plot(rows: list[Row]) -> str:
    parts, y = [], TOP
    shown = [row for row in rows if row.benchmark.is_marked_loop() and OURS in row.measurements]
    for family, members in groupby(shown, lambda row: row.benchmark.family):
        parts.append(label(8, y, family, 'font-weight="bold"'))
        for row in sorted(members, key=lambda row: -row.speed_ups()[OURS]):
            y += ROW_HEIGHT
            parts += program_row(row, y)
        y += ROW_HEIGHT + 6
    size = f'width="{position(TICKS[-1]) + 25}" height="{y}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *frame(y - 10), *parts, "</svg>\n"])
