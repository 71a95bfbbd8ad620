"""Test vectors: texts with the terms and expansions that a table must give them."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from expander.analysis.analyzer import Analyzer
from expander.methods.method import WeightedTerms

EXAMPLES = 50


class Example(NamedTuple):
    """One test vector, under the names of the published format. `units` are the text's terms."""

    text: str
    units: list[str]
    expansions: WeightedTerms

    @classmethod
    def parse(cls, record: Any) -> Example:
        expansions = [(str(term), float(weight)) for term, weight in record["expansions"]]
        return cls(str(record["text"]), [str(unit) for unit in record["units"]], expansions)


@dataclass(frozen=True)
class Verification:
    analyzer: str
    examples: int
    mismatches: list[str]
    restemmed: list[str]  # words that the table's Snowball release stemmed otherwise; their rows go unused
    index_files: int = 0  # whose checksums were read, if an index was checked

    def restemmed_note(self) -> str:
        return f"made with another Snowball release, so the rows for these words go unused: {', '.join(self.restemmed)}"


def example_texts(analyzer: Analyzer, terms: Sequence[str], passages: Sequence[str], seed: int) -> list[str]:
    """Strings of random words that the table knows, so that sharing a table shares no passage."""
    rng, known = random.Random(seed), set(terms)
    sample = rng.sample(passages, min(len(passages), 500))
    words = [word for passage in sample for word in analyzer.sample_words(passage)[:200]]
    usable = {word for word in set(words) if (found := analyzer.terms(word)) and known.issuperset(found)}
    words = [word for word in words if word in usable] or analyzer.probe.split()
    return [analyzer.probe, *(" ".join(rng.choices(words, k=rng.randint(3, 80))) for _ in range(EXAMPLES - 1))]


def restemmed_words(analyzer: Analyzer, example: Example) -> set[str] | None:
    """The words that explain why the example's units are not ours: none if they are, and None if no words do."""
    if set(analyzer.terms(example.text)) == set(example.units):
        return set()
    return analyzer.excused_words(example.text, set(example.units))


def check(analyzer: Analyzer, examples: Sequence[Example], expands_right: Callable[[Example], bool]) -> Verification:
    mismatches, restemmed = [], set[str]()
    for number, example in enumerate(examples, 1):
        words = restemmed_words(analyzer, example)
        restemmed |= words or set()
        if words is None:
            differing = sorted(set(analyzer.terms(example.text)) ^ set(example.units))
            mismatches.append(f"example {number}: the {analyzer.name} analyzer differs on {', '.join(differing[:5])}")
        elif not expands_right(example):
            mismatches.append(f"example {number}: the expansions differ")
    return Verification(analyzer.name, len(examples), mismatches, sorted(restemmed))
