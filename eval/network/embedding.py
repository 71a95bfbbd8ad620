"""An encoder's vectors for a task, whose passages may have been cut or joined as terms."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from expander.analysis.analyzer import Analyzer
from expander.kernels.arrays import Ragged
from expander.methods.ranked.training import term_embeddings
from expander.neural.encoder import TextEncoder
from expander.training.pairs import TrainingPairs

_MAX_WORDS = 400  # more than the encoders read


class TaskEmbedder:
    """A passage that is as it was has its own text. Any other is spelled out from its terms."""

    def __init__(
        self, encoder: TextEncoder, analyzer: Analyzer, pairs: TrainingPairs, queries: Sequence[str],
        passages: Sequence[str],
    ) -> None:  # fmt: skip
        self._encoder, self._analyzer = encoder, analyzer
        rows = (row.tobytes() for texts in (pairs.queries, pairs.passages) for row in _rows(texts))
        self._originals = dict(zip(rows, [*queries, *passages], strict=True))
        spelled = term_embeddings.spellings(analyzer, [*queries, *passages])
        self._words = np.array([spelled.get(term, term) for term in pairs.terms], object)

    def __call__(self, pairs: TrainingPairs, known: Ragged) -> TrainingPairs:
        """The table has seen the first passages, which are `known`."""
        texts = [
            self._originals.get(row.tobytes()) or " ".join(self._words[row[:_MAX_WORDS]])
            for row in _rows(pairs.passages)
        ]
        embeddings = term_embeddings.learn(self._encoder, self._analyzer, texts[: known.rows], known, pairs.terms)
        return replace(pairs, embeddings=embeddings, embedded=embeddings.embed(self._encoder.passages(texts)))


def _rows(texts: Ragged) -> list[np.ndarray]:
    return np.split(texts.values[: texts.offsets[-1]], texts.offsets[1:-1])
