"""How to tell a file that an output may replace: one that the same command could have written."""

import os
import re
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

from expander.errors import InputError
from expander.paths import Location

_HEAD_BYTES = 1 << 16
_is_trec_hit = re.compile(rb"\S+\s+\S+\s+\S+\s+\d+\s+-?\d[\d.eE+-]*\s+\S+\s*").fullmatch


class FileKind(NamedTuple):
    name: str
    recognises: Callable[[bytes], bool]  # from the file's first bytes, and its last few


def _lines(head: bytes) -> list[bytes]:
    lines = head.splitlines()[:1000]
    return [line for line in (lines[:-1] if len(head) >= _HEAD_BYTES else lines) if line.strip() and line[:1] != b"#"]


def _is_trec_run(head: bytes) -> bool:
    lines = _lines(head)
    return bool(lines) and all(map(_is_trec_hit, lines))


def _is_msmarco_run(head: bytes, least_hits: int) -> bool:
    """MS MARCO's three columns are also those of judgments, but there the numbers seldom count up."""
    rows = [line.split(b"\t") for line in _lines(head)]
    if not rows or any(len(row) != 3 for row in rows):
        return False
    ranks = [[row[2] for row in hits] for _, hits in groupby(rows, key=lambda row: row[0])]
    counts_up = all(rank == b"%d" % number for topic in ranks for number, rank in enumerate(topic, 1))
    return counts_up and max(map(len, ranks)) >= least_hits


def run(output_format: str | None) -> FileKind:
    # Grades can count up to 4 by chance. So short a file is taken for a run only by a command that writes its format.
    least_hits = 2 if output_format == "msmarco" else 5
    return FileKind("a run", lambda head: _is_trec_run(head) or _is_msmarco_run(head, least_hits))


FIGURES = FileKind("JSON from `eval`", lambda head: bool(re.match(rb'\[\s*\{\s*"measure"', head)))
_PICTURE_STARTS = b"\x89PNG", b"\xff\xd8", b"<?xml", b"%P", b"%!"  # PNG, JPEG, SVG, PDF and PostScript
PLOT = FileKind("a plot", lambda head: b"Matplotlib" in head and head.startswith(_PICTURE_STARTS))


def check_replaceable(path: Path, location: Location, kind: FileKind) -> None:
    if not path.exists():
        return
    if not is_writable(path):
        raise InputError(f"{location}: is read-only; name another output, or remove that file")
    if path.stat().st_size and not _is_of_kind(path, kind):
        raise InputError(
            f"{location}: exists, and is not clearly {kind.name}; name another output, or remove that file"
        )


def is_writable(path: Path) -> bool:
    """The superuser may write anything, but a file that is marked read-only was still meant to be kept."""
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


def _is_of_kind(path: Path, kind: FileKind) -> bool:
    try:
        with open(os.open(path, os.O_RDONLY), "rb") as raw, xopen(raw, "rb", threads=0) as file:
            head = file.read(_HEAD_BYTES)
            if head.startswith(b"%PDF"):  # which names the program that wrote it at its end
                raw.seek(max(path.stat().st_size - _HEAD_BYTES, 0))
                head += raw.read()
    except Exception:  # each decompressor has errors of its own
        return False
    return not head or kind.recognises(head)
