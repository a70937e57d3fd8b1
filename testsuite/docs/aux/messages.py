#!/usr/bin/env python3
"""Compares the messages that the manual quotes with those in the source.

Usage: messages.py missing|stale SRCDIR

Prints each message that the manual lacks, or each quotation that the source lacks. A quotation
is a line of a block marked "text messages", or stands in the first column of a table whose heading
ends in "says" or is "Because". Several are parted by "; ". A name in quotes, an N and a "…" stand
for any text.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# The functions that report something, and which of their arguments gives the cause.
CAUSE_ARGUMENT = {
    "no_gain": 0,
    **dict.fromkeys(
        """diagnose_error diagnose_warning end_run fatal_error graph_refuse plan_refuse refuse
        refuse_argument refuse_arguments refuse_declaration refuse_kernel refuse_parameter
        report""".split(),
        1,
    ),
    **dict.fromkeys(
        """complain fail flow_complain guard_fail_if job_refuse network_fail refuse_copy refuse_in
        refuse_in_block refuse_operand refuse_size sclk_fault_ sclk_refuse_argument""".split(),
        2,
    ),
}

# The functions that fill in a format, and which of their arguments that is.
FORMAT_ARGUMENT = {"diagnostic_text": 0, "arena_format": 1}

STRING = r'"(?:\\.|[^"\\])*"'
TOKEN = re.compile(
    rf"""/\*.*?\*/ | '(?:\\.|[^'\\])*' | (?P<text>{STRING}(?:\s*(?:PRI\w+\s*)?{STRING})*)
    | (?P<open>\w*)\( | (?P<close>\)) | (?P<comma>,)""",
    re.DOTALL | re.VERBOSE,
)
GAP = "…"
SHORTEST_CAUSE = 3  # words; with fewer, a format only joins other texts


@dataclass
class Call:
    name: str
    argument: int = 0


@dataclass
class Text:
    place: str
    words: str
    is_cause: bool = False


def without_names(words: str) -> str:
    return re.sub(r"(?<!\w)'[^']*'(?!\w)", "''", words)


def fixed_parts(words: str) -> list[str]:
    """The texts between the gaps. A name at the start is a subject, which the source adds apart."""
    return [re.sub("^'' ", "", part.strip(" ,:;")) for part in words.split(GAP)]


def read_literal(source: str) -> str:
    joined = "".join(piece[1:-1] for piece in re.findall(STRING, re.sub(r"PRI\w+", '"d"', source)))
    joined = joined.replace("streamclk: ", "")
    joined = re.sub(r"%qs", "''", re.sub(r"%[<>]", "'", joined.replace('\\"', '"')))
    return without_names(re.sub(r"%[.*\dlzt]*[sdu]", GAP, joined))


def gives_cause(calls: list[Call]) -> bool:
    """Whether a string within these calls, the innermost last, is the cause of a message."""
    for call in reversed(calls):
        if call.name and FORMAT_ARGUMENT.get(call.name) != call.argument:
            return CAUSE_ARGUMENT.get(call.name) == call.argument
    return False


def texts_in_source(path: Path) -> Iterator[Text]:
    calls: list[Call] = []
    for token in TOKEN.finditer(path.read_text(encoding="utf-8")):
        if token["text"]:
            yield Text(str(path), read_literal(token["text"]), gives_cause(calls))
        elif token["open"] is not None:
            calls.append(Call(token["open"]))
        elif token["close"] and calls:
            calls.pop()
        elif token["comma"] and calls:
            calls[-1].argument += 1


def quoting_lines(path: Path) -> Iterator[tuple[int, str]]:
    in_block = in_table = False
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        cell = line.split("|")[1].strip() if line.startswith("|") else ""
        if line.startswith("```"):
            in_block = line == "```text messages"
        elif in_block or (in_table and cell.strip("-")):
            yield number, line if in_block else cell.replace("`", "").replace("; ", GAP)
        in_table = bool(cell) and (in_table or cell.endswith("says") or cell == "Because")


def quotations_in(path: Path) -> Iterator[Text]:
    for number, line in quoting_lines(path):
        for part in fixed_parts(re.sub(r"\bN\b", GAP, without_names(line))):
            yield Text(f"{path}:{number}", part)


def is_quoted(cause: Text, quotations: list[Text]) -> bool:
    """A quotation must hold a good part of the cause, so that a few common words do not count."""
    if len(re.findall("[a-z]+", cause.words)) < SHORTEST_CAUSE:
        return True
    longest = max(fixed_parts(cause.words), key=len)
    enough = min(30, len(longest) * 2 // 3)
    return any(
        longest in each.words or (len(each.words) >= enough and each.words in cause.words)
        for each in quotations
    )


def is_current(quotation: Text, source: str) -> bool:
    """The source may build a message from two texts."""
    words = quotation.words.split(" ")
    return quotation.words in source or any(
        " ".join(words[:cut]) in source and " ".join(words[cut:]) in source
        for cut in range(2, len(words) - 1)
    )


def main() -> None:
    question, root = sys.argv[1], Path(sys.argv[2])
    texts = [
        text
        for folder in ("plugin", "passes", "runtime")
        for path in sorted((root / folder).rglob("*.[ch]*"))
        if path.suffix in (".c", ".cc", ".h")
        for text in texts_in_source(path)
    ]
    quotations = [each for path in sorted(root.glob("doc/*.md")) for each in quotations_in(path)]
    if question == "missing":
        found = [text for text in texts if text.is_cause and not is_quoted(text, quotations)]
    else:
        source = "\n".join(text.words for text in texts)
        found = [each for each in quotations if not is_current(each, source)]
    for text in found:
        print(f"{text.place}: {text.words}")


if __name__ == "__main__":
    main()
