"""Learn term vectors from passages alone, by latent semantic analysis, and find each term's nearest neighbours."""

import numpy as np
from scipy import sparse

from expander.kernels.arrays import Array, Float32Rows, Float64Rows, UInt32Rows
from expander.kernels.compiling import kernel
from expander.kernels.top_k import top_k
from expander.methods.ranked.vectors import DIMENSIONS, NEIGHBOURS
from expander.methods.trainer import Mapper

_PASSAGES_PER_DIMENSION = 8  # with fewer, a dimension would describe one passage, and not a subject
_POWER_ITERATIONS = 2
_VOTERS_AT_ONCE = 512


def learn(counts: sparse.csr_array, idfs: Array, seed: int) -> Array:
    """A row for each column of `counts`: the truncated SVD of the passages' unit rows of log(1 + tf) * idf."""
    dimensions = min(DIMENSIONS, counts.shape[0] // _PASSAGES_PER_DIMENSION, counts.shape[1])
    if not dimensions:
        return np.zeros((counts.shape[1], 0), np.float32)
    from sklearn.utils.extmath import randomized_svd  # slow to import, and the compiler loads this module too

    rows = counts.copy()
    rows.data = np.log1p(rows.data) * idfs[rows.indices]
    lengths = np.sqrt(rows.power(2).sum(axis=1))
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    _, values, directions = randomized_svd(rows, dimensions, n_iter=_POWER_ITERATIONS, random_state=seed % 2**32)
    return np.ascontiguousarray(directions[values > 1e-3 * values[0]].T)  # the rest are noise, if passages repeat


def neighbours(vectors: Array, targets: int, mapper: Mapper) -> tuple[Array, Array]:
    """For each vector, which of the first `targets` others give the largest dot products, and those, summing to 1."""
    target_vectors = np.ascontiguousarray(vectors[:targets].T)

    def of_block(block: Array) -> tuple[Array, Array]:
        products, is_target = vectors[block] @ target_vectors, block < targets
        products[is_target, block[is_target]] = 0
        best, weights = np.zeros((len(block), NEIGHBOURS), np.uint32), np.zeros((len(block), NEIGHBOURS))
        _best_in_rows(products, best, weights)
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
        order = np.argsort(-weights, axis=1, kind="stable")
        return np.take_along_axis(best, order, 1), np.take_along_axis(weights, order, 1)

    blocks = np.array_split(np.arange(len(vectors)), len(vectors) // _VOTERS_AT_ONCE + 1)
    best, weights = map(np.concatenate, zip(*mapper(of_block, blocks), strict=True))
    return best, weights


@kernel
def _best_in_rows(scores: Float32Rows, best: UInt32Rows, best_scores: Float64Rows) -> None:
    for row in range(len(scores)):
        for place in range(top_k(scores[row], best.shape[1], best[row])):
            best_scores[row, place] = scores[row, best[row, place]]
