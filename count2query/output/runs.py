"""Write run files, in the TREC and the MS MARCO format."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from expander.errors import InputError
from lucene_fields.hits import Hits

# What follows the topic's id on a line.
_LINES = {"trec": " Q0 %b {rank} %.6f {tag}\n", "msmarco": "\t%b\t{rank}\n"}
_MILLIONTHS = 10**6
_MAX_TAG_CHARACTERS = 100


class RunFormat(NamedTuple):
    name: str = "trec"
    tag: str = "count2query"

    @classmethod
    def of(cls, name: str | None, tag: str | None) -> RunFormat:
        if name not in (None, *_LINES):
            raise InputError(f"there is no output format {name!r}; choose {' or '.join(_LINES)}")
        if tag is None:
            return cls(name or "trec")
        if name == "msmarco":
            raise InputError("a run in MS MARCO's format has no tag; leave out --tag")
        if not (0 < len(tag) <= _MAX_TAG_CHARACTERS and tag.isprintable() and " " not in tag):
            raise InputError(
                f"the tag {tag[:60]!r} cannot stand in a run; give up to {_MAX_TAG_CHARACTERS} characters and no space"
            )
        return cls("trec", tag)

    def lines(self, results: Mapping[str, Hits]) -> bytes:
        return b"".join(self._topic_lines(qid, hits) for qid, hits in results.items() if hits)

    def _topic_lines(self, qid: str, hits: Hits) -> bytes:
        """All of a topic's lines are formatted by one `%`, which takes half the time of one for each line."""
        values: list[Any] = hits.joined_ids.split()
        if self.name == "trec":
            ids, values = values, [None] * (2 * len(hits))
            values[::2], values[1::2] = ids, falling_scores(hits.scores).tolist()
        topic = qid.encode().replace(b"%", b"%%")
        return (topic + topic.join(_line_ends(self, len(hits).bit_length())[: len(hits)])) % tuple(values)


@lru_cache(64)
def _line_ends(run_format: RunFormat, rank_bits: int) -> list[bytes]:
    """For the ranks up to a power of two, so that topics with different numbers of hits share a list."""
    line, tag = _LINES[run_format.name], run_format.tag.replace("%", "%%")
    return [line.format(rank=rank, tag=tag).encode() for rank in range(1, 2**rank_bits)]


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
