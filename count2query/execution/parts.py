"""Cut a source into parts that workers can take, each on its own."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from count2query import cutting
from count2query.inputs import formats, sources
from count2query.inputs.formats import FileSpan
from count2query.inputs.rows import Rows
from count2query.inputs.schemas import Schema
from count2query.inputs.sources import Input

# A part becomes a Lucene segment and is what a stopped job keeps, so it should be neither tiny nor vast.
MIN_BYTES = 2 << 20
USUAL_BYTES = 96 << 20
MAX_BYTES = 512 << 20
_MANY_PARTS = 48


@dataclass(frozen=True)
class Part:
    """Spans of files for the worker to read, or the rows themselves if only the caller can read the source."""

    schema: Schema
    size: int
    share: float  # of the whole source, at most
    spans: tuple[FileSpan, ...] = ()
    rows: tuple[Rows, ...] = ()

    def read(self) -> Iterator[Rows]:
        for rows in chain(self.rows, *(formats.read(span, self.schema) for span in self.spans)):
            words, overlap = self.schema.cutting
            yield from (cutting.cut(rows, words, overlap) if words and not self.schema.is_cut else rows).in_pieces()

    def fingerprint(self) -> str:
        """Differs whenever the content may."""
        stats = [Path(span.path).stat() for span in self.spans]
        stamps = [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]
        digest = hashlib.sha256(ascii((self.schema, self.spans, stamps)).encode())
        for rows in self.rows:
            digest.update(ascii((rows.origin, rows.lines)).encode())
            for role in sorted(rows.columns):
                digest.update("\0\n".join(rows.columns[role]).encode("utf-8", "replace"))
        return digest.hexdigest()


def split(source: Input, workers: int) -> tuple[Iterator[Part], int | None]:
    """The parts in order, and the sum of their sizes if that is known beforehand."""
    paths, schema = source.paths, source.schema
    if source.is_files and not schema.keep_first:
        sizes = [path.stat().st_size for path in paths]
        total = sum(sizes)
        most = min(max(USUAL_BYTES, total // _MANY_PARTS), MAX_BYTES)
        target = max(MIN_BYTES, math.ceil(total / (workers * math.ceil((total + 1) / (workers * most)))))
        splittable = [
            size > MIN_BYTES and formats.can_split(sources.whole(path), schema)
            for path, size in zip(paths, sizes, strict=True)
        ]
        # A large packed file is one worker's job, unless that would leave the others idle.
        if len(paths) >= 2 * workers or all(
            can or size <= MIN_BYTES for can, size in zip(splittable, sizes, strict=True)
        ):
            return _file_parts(list(zip(paths, sizes, splittable, strict=True)), schema, target, total), total
    return _streamed_parts(source, workers), None


def _file_parts(found: list[tuple[Path, int, bool]], schema: Schema, target: int, total: int) -> Iterator[Part]:
    spans: list[FileSpan] = []
    size = 0
    for path, length, splittable in found:
        start = 0
        while True:
            stop = min(length, start + target - size) if splittable else length
            spans.append(sources.whole(path)._replace(start=start, stop=stop if splittable else None))
            size, start = size + stop - start, stop
            if size >= target:
                yield Part(schema, size, size / total, spans=tuple(spans))
                spans, size = [], 0
            if start == length:
                break
    if spans:
        yield Part(schema, size, size / max(total, 1), spans=tuple(spans))


def _streamed_parts(source: Input, workers: int) -> Iterator[Part]:
    """The length is unknown, so parts start small, to set every worker going, and grow."""
    held: list[Rows] = []
    size = total = 0
    for rows in source.read():
        held.append(rows)
        size += rows.size
        if size >= min(max(4 * MIN_BYTES, total // workers), USUAL_BYTES // 2):
            total += size
            yield Part(source.schema, size, size / total, rows=tuple(held))
            held, size = [], 0
    if held:
        yield Part(source.schema, size, size / max(total + size, 1), rows=tuple(held))
