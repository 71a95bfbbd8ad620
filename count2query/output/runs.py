"""Write run files, in the TREC and the MS MARCO format."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from expander.errors import InputError
from lucene_fields.hits import Hits

# What follows the topic's id on a line.
_LINES = {"trec": " Q0 %b {rank} %.6f count2query\n", "msmarco": "\t%b\t{rank}\n"}
_MILLIONTHS = 10**6


def lines(results: Mapping[str, Hits], output_format: str) -> bytes:
    if output_format not in _LINES:
        raise InputError(f"there is no output format {output_format!r}; choose {' or '.join(_LINES)}")
    return b"".join(_topic_lines(qid, hits, output_format) for qid, hits in results.items() if hits)


def _topic_lines(qid: str, hits: Hits, output_format: str) -> bytes:
    """All of a topic's lines are formatted by one `%`, which takes half the time of one for each line."""
    values: list[Any] = hits.joined_ids.split()
    if output_format == "trec":
        ids, values = values, [None] * (2 * len(hits))
        values[::2], values[1::2] = ids, falling_scores(hits.scores).tolist()
    topic = qid.encode().replace(b"%", b"%%")
    return (topic + topic.join(_line_ends(output_format, len(hits).bit_length())[: len(hits)])) % tuple(values)


@cache
def _line_ends(output_format: str, rank_bits: int) -> list[bytes]:
    """For the ranks up to a power of two, so that topics with different numbers of hits share a list."""
    return [_LINES[output_format].format(rank=rank).encode() for rank in range(1, 2**rank_bits)]


def falling_scores(scores: NDArray[Any]) -> NDArray[np.float64]:
    """The scores as a run gives them: in millionths, nudged down until they fall strictly even as 32-bit floats.

    Evaluation tools ignore the rank column and break ties each in its own way.
    """
    millionths = np.rint(scores.astype(np.float64) * _MILLIONTHS).astype(np.int64)
    largest = np.float32(2 * max(abs(scores[0]), abs(scores[-1])) + 1)
    step = int(np.spacing(largest) * _MILLIONTHS) + 1
    # With a step added for each rank, "at least a step below the one before" becomes a running minimum.
    slope = np.arange(len(millionths)) * step
    return (np.minimum.accumulate(millionths + slope) - slope) / _MILLIONTHS
