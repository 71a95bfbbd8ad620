"""What the network also sees of each candidate, in a table with an encoder. Cosines are in deviations."""

import numpy as np

from expander.expansion.candidates import CandidateTerms
from expander.expansion.embeddings import EmbeddedPassages, TermEmbeddings
from expander.kernels.arrays import Array, row_numbers
from expander.methods.ranked.statistics import UNKNOWN_TERM

# They follow FEATURE_NAMES among the network's inputs. Stored tables rely on this order.
ENCODER_FEATURE_NAMES = (
    "has_embedding",
    "similarity",  # of the term's vector and the passage's
    "own_similarity",  # the same for the passage's own terms, and 0 for a new one
    "relative_similarity",  # against the passage's best
    "spread",  # a term that is near to many passages says little of each
    # How well the encoder understands the passage. Both are low in a language that it does not know.
    "best_similarity",
    "agreement",  # the mean similarity of the passage's own terms, weighted by their idf
)


def encoder_features(
    candidates: CandidateTerms, embedded: EmbeddedPassages, embeddings: TermEmbeddings, statistics: Array
) -> Array:
    """A row for each feature, and a column for each candidate."""
    similarity, spread = embeddings.similarities(candidates, embedded)
    passage, passages = row_numbers(candidates.offsets), len(candidates.own_counts)
    is_own, has_embedding = candidates.evidence["tf"][: candidates.size] > 0, spread > 0

    best = np.ones(passages, np.float32)
    np.maximum.at(best, passage, similarity)
    terms = np.minimum(candidates.terms[: candidates.size], len(statistics) + UNKNOWN_TERM)
    weights = statistics["idf"][terms] * (is_own & has_embedding)
    agreement = np.bincount(passage, weights * similarity, passages) / (np.bincount(passage, weights, passages) + 1)
    of_term = has_embedding, similarity, similarity * is_own, similarity / best[passage], spread
    return np.stack([*of_term, best[passage], agreement[passage]], dtype=np.float32)
