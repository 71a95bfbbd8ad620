"""Keep as many of a document's candidates as the budget of postings allows."""

import numpy as np

from expander.bm25 import FULL_BYTE, K1
from expander.expansion.candidates import CandidateTerms
from expander.expansion.weighting import KeptTerms
from expander.kernels.arrays import Float32s
from expander.kernels.compiling import kernel
from expander.kernels.top_k import top_k
from expander.methods.ranked.statistics import Statistics, statistics_of


@kernel
def keep_within_budget(
    candidates: CandidateTerms, statistics: Statistics, weights: Float32s, use_chances: Float32s, scale: float,
    budget: float, kept: KeptTerms,
) -> None:  # fmt: skip
    """A document of n distinct terms keeps the `(budget - 1) * n` candidates with the highest expected score.

    That is the chance that a query uses the term, times about what it would then add. It replaces `use_chances`.
    """
    expected_scores = use_chances
    for i in range(candidates.offsets[-1]):
        idf = statistics_of(statistics, candidates.terms[i]).idf
        is_stored = weights[i] > 0.5 / FULL_BYTE
        expected_scores[i] *= is_stored * idf * weights[i] / (weights[i] + np.float32(K1 / scale))

    for doc in range(len(candidates.own_counts)):
        allowed = int((budget - 1) * candidates.own_counts[doc] + 1e-9)
        start, end, first_kept = candidates.offsets[doc], candidates.offsets[doc + 1], kept.offsets[doc]
        kept.offsets[doc + 1] = first_kept + top_k(expected_scores[start:end], allowed, kept.indices[first_kept:])
        for i in range(first_kept, kept.offsets[doc + 1]):
            kept.indices[i] += start
            kept.weights[i] = weights[kept.indices[i]]
