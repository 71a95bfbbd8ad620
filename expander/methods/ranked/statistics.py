"""What a ranked table knows of each term. It carries all of this, so a document expands on its own."""

from typing import Annotated

import numpy as np

from expander.kernels.arrays import Array, Record, Scalar
from expander.kernels.compiling import inlined

# A record of statistics.f32. "Pairs" are the training pairs.
TERM_STATISTICS = np.dtype(
    [
        ("idf", "<f4"),
        ("log_use_rate", "<f4"),  # of the pairs whose passage holds it, the share whose query does too
        ("log_passage_count", "<f4"),  # pairs whose passage holds it: how far the use rate can be trusted
        ("log_query_count", "<f4"),  # pairs whose query holds it
        ("mismatch_rate", "<f4"),  # of those, the share whose passage lacks it
        ("burstiness", "<f4"),  # of the passages that hold it, the share that repeat it
        ("starts_with_digit", "<f4"),
        ("characters", "<f4"),  # up to 12
        ("next_word_lift", "<f4"),  # the log of how much more often than usual the word after it is in the query
        ("previous_word_lift", "<f4"),  # the same for the word before it
    ]
)
type Statistics = Annotated[Array, TERM_STATISTICS]
# After a record for each of the table's terms come two more: for any other term, and for the edge of a passage,
# which stands in for the neighbour of its first and its last word.
UNKNOWN_TERM, PASSAGE_EDGE = -2, -1


@inlined
def statistics_of(statistics: Array, term: Scalar) -> Record:
    """Terms that the table does not know are numbered after those that it does."""
    number: Scalar = np.int64(term)
    return statistics[np.uint64(min(number, len(statistics) + UNKNOWN_TERM))]
