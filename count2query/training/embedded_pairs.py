"""Give training pairs an encoder's vectors, for their terms and for each of their passages."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched
from pathlib import Path

import numpy as np

from count2query.execution.progress import progress
from count2query.execution.workers import Workers
from count2query.passes import embedding
from expander.analysis.analyzer import Analyzer
from expander.expansion.embeddings import EmbeddedPassages, TermEmbeddings
from expander.methods.ranked.training import term_embeddings
from expander.neural.encoder import TextEncoder
from expander.training.pairs import TrainingPairs

_PASSAGES_PER_TASK = 1024


def with_embeddings(
    pairs: TrainingPairs, texts: Sequence[str], analyzer: Analyzer, encoder: TextEncoder, workers: Workers, folder: Path
) -> TrainingPairs:
    """`texts` are those of the pairs' passages."""
    sample = [texts[row] for row in pairs.sample.tolist()]
    embeddings = term_embeddings.learn(encoder, analyzer, sample, pairs.passages.take(pairs.sample), pairs.terms)
    embedding.announce_texts(encoder, texts, workers)
    batches = []
    with progress("passages", len(texts), "") as bar, workers.sharing((encoder, embeddings), folder) as shared:
        for batch in workers.map(_embed, batched(texts, _PASSAGES_PER_TASK, strict=False), shared):
            batches.append(batch)
            bar.update(len(batch.directions))
    embedded = EmbeddedPassages(*map(np.concatenate, zip(*batches, strict=True)))
    return replace(pairs, embeddings=embeddings, embedded=embedded)


def _embed(texts: Sequence[str], shared: tuple[TextEncoder, TermEmbeddings]) -> EmbeddedPassages:
    encoder, embeddings = shared
    return embeddings.embed(encoder.passages(texts))
