"""What the network sees of each candidate term of a document."""

import numpy as np

from expander.arrays import Array, Scalar, inlined, kernel
from expander.ranked.statistics import EDGE, FOLLOWS, IDF, LEADS, OWN, row_of
from expander.tally import COUNT, FIRST, LAST, SCORE, SUPPORT, VOTES, Tally

FEATURES = OWN + 16
# Features are stored feature by feature for this many candidates, so that the network runs on whole vectors.
LANES = 64


def compute(tally: Tally, statistics: Array, places: Array) -> Array:
    """The features of the candidates at these ascending places of the tally: (blocks, FEATURES, LANES)."""
    blocks = np.empty((len(places) // LANES + 1, FEATURES, LANES), np.float32)
    blocks[-1] = 0
    _compute(*tally, statistics, places, blocks)
    return blocks


def as_rows(blocks: Array, size: int) -> Array:
    return blocks.transpose(0, 2, 1).reshape(-1, FEATURES)[:size]


@inlined
def _log(value: Scalar) -> np.float32:
    """A logarithm to base 2 that is straight between powers of two. It costs two instructions."""
    return np.float32(np.float32(value).view(np.int32) - 0x3F800000) * np.float32(2**-23)


@kernel
def _compute(
    terms: Array, facts: Array, offsets: Array, held: Array, tokens: Array, ends: Array,
    statistics: Array, places: Array, blocks: Array,
) -> None:  # fmt: skip
    at, one, tiny = 0, np.float32(1), np.float32(0.01)
    edge = np.uint64(len(statistics) + EDGE)
    for doc in range(len(held)):
        if at == len(places) or places[at] >= offsets[doc + 1]:
            continue
        text = tokens[ends[doc] : ends[doc + 1]]
        heaviest, mass, best = tiny, tiny, tiny
        for j in range(offsets[doc], offsets[doc + 1]):
            weight = facts[j, COUNT] * statistics[row_of(statistics, terms[j]), IDF]
            heaviest, mass, best = max(heaviest, weight), mass + weight, max(best, facts[j, SCORE])
        per_token, log_length, log_best = one / np.float32(len(text)), _log(len(text)), _log(best)
        while at < len(places) and places[at] < offsets[doc + 1]:
            i = np.uint64(places[at])
            block, lane = np.uint64(at // LANES), np.uint64(at % LANES)
            row, count, first = row_of(statistics, terms[i]), facts[i, COUNT], np.int64(facts[i, FIRST])
            own = np.float32(count > 0)
            before = row_of(statistics, text[first - 1]) if first else edge
            after = row_of(statistics, text[first + 1]) if first + 1 < len(text) else edge
            for column in range(OWN):
                blocks[block, column, lane] = statistics[row, column]
            blocks[block, OWN, lane] = own
            blocks[block, OWN + 1, lane] = _log(count + one)
            blocks[block, OWN + 2, lane] = _log(first + 1)
            blocks[block, OWN + 3, lane] = facts[i, FIRST] * per_token
            blocks[block, OWN + 4, lane] = (facts[i, LAST] - facts[i, FIRST]) * per_token
            blocks[block, OWN + 5, lane] = count * statistics[row, IDF] / heaviest
            blocks[block, OWN + 6, lane] = own * statistics[before, LEADS]
            blocks[block, OWN + 7, lane] = own * statistics[after, FOLLOWS]
            blocks[block, OWN + 8, lane] = own * statistics[before, IDF]
            blocks[block, OWN + 9, lane] = own * statistics[after, IDF]
            blocks[block, OWN + 10, lane] = _log(facts[i, VOTES] + tiny)
            blocks[block, OWN + 11, lane] = _log(facts[i, SUPPORT] + one)
            blocks[block, OWN + 12, lane] = _log(facts[i, SCORE] + tiny) - log_best
            blocks[block, OWN + 13, lane] = log_length
            blocks[block, OWN + 14, lane] = mass * per_token
            blocks[block, OWN + 15, lane] = np.float32(held[doc]) * per_token
            at += 1
