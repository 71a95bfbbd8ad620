"""Test vectors: texts with the terms and expansions that a table must give them."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from expander.analyzers import PROBE, Analyzer, Words

EXAMPLES = 50
TOLERANCE = 1e-3
# The words on which PyStemmer 2.2, 3.0 and 3.1 disagree all have one of these shapes.
_RESTEMMED = re.compile(
    r"(emerg|evening|inter|later|organ|past|skis|univers)\w*|\w*ogists?|[aeo](\w)\2(ed|ing)\w*|\wying\w*"
)

type Weighted = list[tuple[str, float]]


class Example(NamedTuple):
    text: str
    units: list[str]
    expansions: Weighted

    @classmethod
    def parse(cls, record: Any) -> "Example":
        expansions = [(str(term), float(weight)) for term, weight in record["expansions"]]
        return cls(str(record["text"]), [str(unit) for unit in record["units"]], expansions)


@dataclass(frozen=True)
class Verdict:
    examples: int
    mismatches: list[str]
    restemmed: list[str]  # words that the table's Snowball release stemmed otherwise; their rows go unused

    def restemmed_note(self) -> str:
        return f"made with another Snowball release, so the rows for these words go unused: {', '.join(self.restemmed)}"


def make_texts(analyzer: Analyzer, terms: Sequence[str], passages: Sequence[str]) -> list[str]:
    """Strings of random words that the table knows, so that sharing a table shares no passage."""
    rng = random.Random(0)
    known = set(terms)
    words = [word for passage in rng.sample(passages, min(len(passages), 500)) for word in passage.split()[:200]]
    words = [word for word in words if (found := analyzer.terms(word)) and known.issuperset(found)] or PROBE.split()
    return [PROBE, *(" ".join(rng.choices(words, k=rng.randint(3, 80))) for _ in range(EXAMPLES - 1))]


def restemmed_words(analyzer: Analyzer, example: Example) -> set[str] | None:
    """The words that explain why the example's units are not ours: none if they are, None if no words do."""
    ours, theirs = set(analyzer.terms(example.text)), set(example.units)
    if ours == theirs:
        return set()
    if analyzer.name != "stem":
        return None
    stems = {word: analyzer.terms(word)[0] for word in Words().terms(example.text)}
    unsure = {word for word in stems if _RESTEMMED.fullmatch(word)}
    settled = {stem for word, stem in stems.items() if word not in unsure}
    blamed = {word for word in unsure if stems[word] not in theirs}
    if not settled <= theirs or not all(any(_is_stem(unit, word) for unit in theirs) for word in blamed):
        return None
    for unit in theirs - ours:
        if not (words := {word for word in unsure if _is_stem(unit, word)}):
            return None
        blamed |= words
    return blamed


def _is_stem(unit: str, word: str) -> bool:
    return word.startswith(unit[: max(1, len(unit) - 2)])


def check(analyzer: Analyzer, examples: Sequence[Example], agrees: Callable[[Example], bool]) -> Verdict:
    mismatches, restemmed = [], set()
    for number, example in enumerate(examples, 1):
        words = restemmed_words(analyzer, example)
        restemmed |= words or set()
        if words is None:
            differing = sorted(set(analyzer.terms(example.text)) ^ set(example.units))
            mismatches.append(f"example {number}: the {analyzer.name} analyzer differs on {', '.join(differing[:5])}")
        elif not agrees(example):
            mismatches.append(f"example {number}: the expansions differ")
    return Verdict(len(examples), mismatches, sorted(restemmed))


def is_close(expected: Weighted, found: Weighted) -> bool:
    """Another processor's rounding may settle a near tie at the cut the other way, so one term may differ."""
    theirs, ours = dict(expected), dict(found)
    return (
        len(theirs.keys() - ours.keys()) <= 1
        and len(ours.keys() - theirs.keys()) <= 1
        and all(abs(theirs[term] - ours[term]) <= TOLERANCE for term in theirs.keys() & ours.keys())
    )


def is_top(expected: Weighted, ranking: Weighted, m: int) -> bool:
    """Whether `expected` is the best `m` of `ranking`, whichever way ties at the cut fell."""
    weights, listed = dict(ranking), dict(expected)
    cut = min(listed.values(), default=0) if len(listed) == m else 0.5 / 255  # less than that is never stored
    return (
        len(listed) <= m
        and all(abs(weight - weights.get(term, 0)) <= TOLERANCE for term, weight in expected)
        and all(term in listed or weight <= cut + TOLERANCE for term, weight in ranking)
    )
