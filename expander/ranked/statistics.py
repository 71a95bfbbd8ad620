"""The layout of a ranked table's statistics. It carries all of them, so a document expands on its own."""

import numpy as np

from expander.arrays import Array, Scalar, inlined

# The columns. The first OWN describe a candidate; the last two describe a word as a candidate's neighbour.
IDF, USE, EVIDENCE, ASKED, UNSAID, BURST, DIGITS, LETTERS, LEADS, FOLLOWS = range(10)
OWN, COLUMNS = 8, 10
# After a row for each of the table's terms come these two.
UNKNOWN, EDGE = -2, -1


@inlined
def row_of(statistics: Array, term: Scalar) -> Scalar:
    number: Scalar = np.int64(term)
    return np.uint64(min(number, len(statistics) + UNKNOWN))
