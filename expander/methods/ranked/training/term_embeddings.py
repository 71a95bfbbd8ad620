"""Ask an encoder for the vectors of a sample's words, and measure how those lie among its passages."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from expander.analysis.analyzer import Analyzer
from expander.expansion.embeddings import TERM_UNIT, TermEmbeddings, record_type
from expander.kernels.arrays import Ragged
from expander.methods.ranked.training.unlabelled import count_of_new_terms, is_exact
from expander.neural.encoder import TextEncoder, unit_rows
from expander.training.one_thread import blas_on_one_thread
from expander.training.term_matrices import term_counts

_MAX_TERMS = 40_000
_PASSAGES_TO_MEASURE = 256
_PRIOR_PASSAGES = 8  # with few passages, their mean and the terms' spreads are drawn towards the usual ones
_outer_punctuation = re.compile(r"""^[("'\[«“]+|[)"'\].,;:!?»”।]+$""")


def learn(
    encoder: TextEncoder, analyzer: Analyzer, texts: Sequence[str], passages: Ragged, terms: list[str]
) -> TermEmbeddings:
    """`passages` are the `texts` as numbers into `terms`, and the result has those numbers too."""
    frequencies = np.bincount(term_counts(passages, len(terms)).indices, minlength=len(terms))
    commonest = np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)].tolist()
    numbers = [number for number in commonest if not is_exact(terms[number])][:_MAX_TERMS] or commonest[:1]
    spelled = spellings(analyzer, texts)
    words = encoder.words([spelled.get(terms[number], terms[number]) for number in numbers])
    measured = encoder.remember(texts[:: -(-len(texts) // _PASSAGES_TO_MEASURE)])

    word_mean, weight = words.mean(axis=0), len(measured) + _PRIOR_PASSAGES
    passage_mean = (measured.sum(axis=0) + _PRIOR_PASSAGES * word_mean) / weight
    directions = unit_rows(words - word_mean)
    with blas_on_one_thread():
        squares = np.square(directions @ unit_rows(measured - passage_mean).T).sum(axis=1)
    variance = max(float(squares.mean()) / len(measured), 1e-6)

    records = np.zeros(len(numbers), record_type(words.shape[1]))
    records["term"], records["direction"] = numbers, np.rint(TERM_UNIT * directions)
    records["spread"] = np.sqrt((squares / variance + _PRIOR_PASSAGES) / weight)
    new_terms = count_of_new_terms(int(frequencies.sum()), int(np.count_nonzero(passages.lengths)))
    return TermEmbeddings(encoder.record(), records, passage_mean.astype(np.float32), variance**0.5, new_terms)


def spellings(analyzer: Analyzer, texts: Sequence[str]) -> dict[str, str]:
    """Each term's commonest word, since an encoder knows "university" and not "univers"."""
    counts = Counter[str]()
    for text in texts:
        counts.update(text.lower().split())
    words = Counter[str]()
    for word, count in counts.items():
        words[_outer_punctuation.sub("", word[:100])] += count
    spelled: dict[str, str] = {}
    for word, _ in words.most_common():
        if len(terms := analyzer.terms(word)) == 1:
            spelled.setdefault(terms[0], word)
    return spelled
