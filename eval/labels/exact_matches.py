"""Whether a search finds what was typed: dotted numbers, and short passages by a few of their own words."""

import random
import re

import numpy as np

import count2query
from eval.data import Data
from eval.labels.tables import NO_LABELS
from eval.quality.lab import Lab

_DOTTED_NUMBER = re.compile(r"(?<!\d)(?<!\d[.,])\d+(?:\.\d+)+")
_KNOWN_ITEMS, _WORDS = 3000, 3


def report(lab: Lab, datas: list[Data]) -> None:
    print("| data | dotted numbers | top hit holds it | questions | known-item RR@10, BM25 | no labels |")
    print(f"|{' --- |' * 6}")
    for data in datas:
        found, numbers = dotted_numbers(lab, data)
        questions = list(dict.fromkeys(data.topics("train").values()))
        bm25, ours = known_items(lab, questions)
        print(f"| {data.name} | {numbers:,} | {found:,} | {len(questions):,} | {bm25:.3f} | {ours:.3f} |", flush=True)


def dotted_numbers(lab: Lab, data: Data) -> tuple[int, int]:
    """Each such number in the collection is a query. Returns for how many the top hit holds it, and of how many."""
    held = {docid: _DOTTED_NUMBER.findall(text) for docid, text in data.passages().items()}
    numbers = {number: number for own in held.values() for number in own}
    results = count2query.Searcher(lab.index(NO_LABELS, data, data)).batch_search(numbers, k=1)
    return sum(any(number in held[docid] for docid in hits.docids) for number, hits in results.items()), len(numbers)


def known_items(lab: Lab, texts: list[str]) -> tuple[float, float]:
    """The `texts` are the collection, and three random words of one ask for it. Returns BM25's RR@10, and ours."""
    rng, index = random.Random(0), lab.folder / "known-items"
    count2query.build_index(enumerate(texts), index=index, overwrite=True)
    words = {str(number): re.findall(r"\w+", text) for number, text in enumerate(texts)}
    long_enough = [docid for docid, own in words.items() if len(own) >= _WORDS]
    asked = rng.sample(long_enough, min(_KNOWN_ITEMS, len(long_enough)))
    topics = {docid: " ".join(rng.sample(words[docid], _WORDS)) for docid in asked}

    def reciprocal_rank(lambda_: float) -> float:
        results = count2query.Searcher(index, lambda_=lambda_).batch_search(topics).items()
        return float(np.mean([1 / (hits.docids.index(qid) + 1) if qid in hits.docids else 0 for qid, hits in results]))

    return reciprocal_rank(0), reciprocal_rank(1)
