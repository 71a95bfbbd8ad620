"""Run files, in the TREC and the MS MARCO format."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from count2query.formats import sources
from count2query.formats.schemas import RUN, Schema
from count2query.formats.sources import Source
from lucene_fields.hits import Hits

type Run = dict[str, dict[str, float]]

TAG = b"count2query"
_DECIMALS = 6


def read_run(source: Source, schema: Schema = RUN) -> Run:
    """Scores by topic and passage. A run with no scores gets the negated ranks."""
    run: Run = {}
    for rows in sources.read(source, schema):
        if "score" in rows.columns:
            scores = rows.numbers("score")
        elif "rank" in rows.columns:
            scores = [-float(rank) for rank in rows.whole_numbers("rank", 0, 2**24)]
        else:
            raise rows.error(0, "has neither a score nor a rank; add one")
        docids, start = rows.ids("passage"), 0
        for qid, group in groupby(rows.ids("query")):
            stop, hits = start + len(list(group)), run.setdefault(qid, {})
            known = len(hits)
            hits.update(zip(docids[start:stop], scores[start:stop], strict=True))
            if len(hits) != known + stop - start:
                seen = set(list(hits)[:known])
                for row in range(start, stop):
                    if docids[row] in seen:
                        raise rows.error(row, f"lists {docids[row]!r} a second time for topic {qid!r}; keep one")
                    seen.add(docids[row])
            start = stop
    return run


def lines(results: Mapping[str, Hits], output_format: str) -> bytes:
    """The lines of a run. They are laid out as fixed-width records padded with zeros, which then go."""
    results = {qid: hits for qid, hits in results.items() if len(hits)}
    if not results:
        return b""
    counts = list(map(len, results.values()))
    qids = np.repeat(np.array([qid.encode() for qid in results]), counts)
    docids = np.concatenate([hits.encoded_ids for hits in results.values()])
    numerals = np.arange(1, max(counts) + 1).astype(f"S{len(str(max(counts)))}")
    ranks = np.concatenate([numerals[:count] for count in counts])
    cells: list[Any] = [qids, b"\t", docids, b"\t", ranks, b"\n"]
    if output_format == "trec":
        scores = _decimals(np.concatenate([_falling(hits.scores) for hits in results.values()]))
        cells = [qids, b" Q0 ", docids, b" ", ranks, b" ", scores, b" " + TAG + b"\n"]
    records = np.empty(len(docids), [(str(i), np.asarray(cell).dtype) for i, cell in enumerate(cells)])
    for i, cell in enumerate(cells):
        records[str(i)] = cell
    return records.tobytes().replace(b"\0", b"")


def falling_scores(scores: NDArray[Any]) -> NDArray[np.float64]:
    """The scores as a run file gives them."""
    return _falling(scores) / 10**_DECIMALS


def _falling(scores: NDArray[Any]) -> NDArray[np.int64]:
    """Scores in millionths, nudged down until they fall strictly even as 32-bit floats.

    Evaluation tools ignore the rank column and break ties each in its own way.
    """
    units = np.rint(scores.astype(np.float64) * 10**_DECIMALS).astype(np.int64)
    largest = np.float32(2 * max(abs(scores[0]), abs(scores[-1])) + 1)
    slope = np.arange(len(units)) * (int(np.spacing(largest) * 10**_DECIMALS) + 1)
    return np.minimum.accumulate(units + slope) - slope


def _decimals(units: NDArray[np.int64]) -> NDArray[np.bytes_]:
    rest = np.abs(units)
    width = max(len(str(rest.max())), _DECIMALS + 1) + 2
    rest = rest.astype(np.min_scalar_type(max(rest.max(), 2**16)))  # narrow integers divide faster
    text = np.empty((width, len(units)), np.uint8)
    point = width - 1 - _DECIMALS
    text[0], text[point] = (units < 0) * ord("-"), ord(".")
    for place in range(width - 1, 0, -1):
        if place != point:
            higher = rest // 10
            text[place] = rest - 10 * higher + ord("0")
            if place < point - 1:
                text[place] *= rest > 0
            rest = higher
    return np.ascontiguousarray(text.T).view(f"S{width}")[:, 0]
