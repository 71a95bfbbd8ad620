"""Texts as sparse matrices, with a row for each text and a column for each term."""

import numpy as np
from scipy import sparse

from expander.kernels.arrays import Ragged


def term_counts(texts: Ragged, vocabulary_size: int) -> sparse.csr_array:
    index_type = np.int32 if len(texts.values) < 2**31 else np.int64
    ones = np.ones(len(texts.values), np.float32)
    tokens = ones, texts.values.astype(index_type), texts.offsets.astype(index_type)
    # Transposing twice sorts each row in linear time, which is faster than sorting it.
    by_term = sparse.csr_array(tokens, shape=(texts.rows, vocabulary_size)).tocsc()
    by_term.sum_duplicates()
    return by_term.tocsr()


def term_sets(texts: Ragged, vocabulary_size: int) -> sparse.csr_array:
    """1 where a text holds a term, however often."""
    matrix = term_counts(texts, vocabulary_size)
    matrix.data[:] = 1
    return matrix
