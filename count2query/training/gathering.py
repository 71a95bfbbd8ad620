"""Gather training pairs from a pairs file, or from a collection with queries and judgments."""

import logging
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from count2query.execution.workers import Workers
from count2query.inputs import labels
from count2query.inputs.pairs import read_pairs
from count2query.inputs.sources import Input
from count2query.measures import conventions
from count2query.passes import sampling
from count2query.passes.lots import count_that_fill
from count2query.passes.scan import CollectionScan, ScanRequest, scan
from expander.analysis.analyzer import Analyzer
from expander.analysis.registry import AnalyzerChoice
from expander.errors import InputError, refuse_float_ids
from expander.training.pairs import TrainingPairs

log = logging.getLogger("count2query")

type Judgment = tuple[str, str, float]  # a query's id, a relevant passage's, and the grade


@dataclass
class _PairTexts:
    """Distinct queries and passages, numbered as they come, and the links between them."""

    query_numbers: dict[str, int] = field(default_factory=dict)
    queries: list[str] = field(default_factory=list)
    passage_numbers: dict[str, int] = field(default_factory=dict)
    links: array[float] = field(default_factory=lambda: array("d"))  # query, passage, count, grade, query...

    def add(self, query_key: str, query: str, passage: str, count: int, grade: float) -> None:
        if query_key not in self.query_numbers:
            self.query_numbers[query_key] = len(self.queries)
            self.queries.append(query)
        passage_number = self.passage_numbers.setdefault(passage, len(self.passage_numbers))
        self.links.extend((self.query_numbers[query_key], passage_number, count, grade))


class PairsFile(NamedTuple):
    pairs: Input
    collection: Input | None = None
    min_grade: float | None = None


class JudgedQueries(NamedTuple):
    collection: Input
    queries: Input
    qrels: Input
    min_grade: float | None = None


class Gathered(NamedTuple):
    analyzer: Analyzer
    pairs: TrainingPairs
    passages: list[str]  # their texts


@dataclass(frozen=True)
class PairGatherer:
    analyzer_for: AnalyzerChoice
    sample_size: int  # so many passages of the collection come too, in no pair
    workers: Workers
    parts_folder: Path
    seed: int = 0

    def gather(self, given: PairsFile | JudgedQueries) -> Gathered:
        return self._from_pairs(*given) if isinstance(given, PairsFile) else self._from_judgments(*given)

    def _from_pairs(self, pairs: Input, collection: Input | None, min_grade: float | None) -> Gathered:
        texts = _PairTexts()
        for query, passage, count, grade in read_pairs(pairs, min_grade):
            texts.add(query, query, passage, count, grade)
        if not texts.links:
            raise pairs.empty_error() if min_grade is None else _none_relevant(pairs, min_grade)
        analyzer = self._analyzer(texts.passage_numbers, collection)
        return self._encode(analyzer, texts, self._scan(analyzer, collection, set()) if collection else None)

    def _from_judgments(self, collection: Input, queries: Input, qrels: Input, min_grade: float | None) -> Gathered:
        topics, relevant = labels.read_topics(queries), _relevant(qrels, min_grade)
        relevant = _keep_known(relevant, 0, topics, qrels.name, f"queries that are not in {queries.name}")
        analyzer = self._analyzer(topics.values(), collection)
        # Also 102 for an id such as 102.0, so that such a slip can be named.
        judged_ids = {own for _, docid, _ in relevant for own in (docid, docid.removesuffix(".0"))}
        found = self._scan(analyzer, collection, judged_ids)
        relevant = _keep_known(relevant, 1, found.judged, qrels.name, f"passages that are not in {collection.name}")
        texts = _PairTexts()
        for qid, docid, grade in relevant:
            texts.add(qid, topics[qid], found.judged[docid], 1, grade)
        return self._encode(analyzer, texts, found)

    def _analyzer(self, texts: Iterable[str], collection: Input | None) -> Analyzer:
        """The one pass over the collection needs it already. So it goes by `texts`, and by the start of any files."""
        start = islice(collection.read(), 1) if collection and collection.is_files else ()
        return self.analyzer_for([*texts, *(text for rows in start for text in rows.texts())])

    def _scan(self, analyzer: Analyzer, collection: Input, judged_ids: set[str]) -> CollectionScan:
        request = ScanRequest(analyzer, judged_ids, self.sample_size, self.seed)
        return scan(collection, request, self.workers, self.parts_folder)

    def _encode(self, analyzer: Analyzer, texts: _PairTexts, found: CollectionScan | None) -> Gathered:
        links = np.array(texts.links).reshape(-1, 4)
        if links[:, 3].min() <= 0:  # as a threshold on a teacher's scores allows; a gain must be above 0
            links[:, 3] += 1 - links[:, 3].min()

        numbers = texts.passage_numbers
        if found:
            drawn = found.sample
        else:
            paired = list(numbers)
            drawn = [paired[row] for row in np.random.default_rng(self.seed).permutation(len(paired))]
        rows = np.array([numbers.setdefault(text, len(numbers)) for text in drawn], np.int64)
        sample = rows[: count_that_fill(drawn, sampling.SAMPLE_CHARACTERS, sampling.cost_in_characters)]
        passages = list(numbers)
        frequencies = found.frequencies if found else None
        pairs = TrainingPairs.encode(analyzer, texts.queries, passages, links, frequencies, sample)
        return Gathered(analyzer, pairs, passages)


def _relevant(qrels: Input, min_grade: float | None) -> list[Judgment]:
    """A named data set has its own threshold. In any other, a grade above 0 is relevant."""
    threshold = conventions.min_grade(qrels.name, qrels.dataset) if min_grade is None else min_grade
    least = 1 if threshold is None else threshold
    graded = labels.read_qrels(qrels)
    relevant = [(qid, docid, float(grade)) for qid in graded for docid, grade in graded[qid].items() if grade >= least]
    if not relevant:
        raise _none_relevant(qrels, least)
    grades_used = {grade for _, _, grade in relevant}
    if threshold is None and len(grades_used) > 1:
        span = f"grades {min(grades_used):g} to {max(grades_used):g}"
        log.info("%s: %s all count as relevant; --min-grade leaves out the lower ones", qrels.name, span)
    return relevant


def _none_relevant(source: Input, least: float) -> InputError:
    return InputError(f"{source.name}: has no grade of {least:g} or more; training needs relevant passages")


def _keep_known(
    judgments: list[Judgment], side: Literal[0, 1], known: dict[str, str], qrels: str, lost: str
) -> list[Judgment]:
    """Those whose id at index `side` is `known`. The others are reported as `lost`."""
    refuse_float_ids((judgment[side] for judgment in judgments), known.__contains__, qrels)
    kept = [judgment for judgment in judgments if judgment[side] in known]
    if not kept:
        raise InputError(f"{qrels}: names only {lost}, such as {judgments[0][side]!r}; give files that belong together")
    if len(kept) < len(judgments):
        counted = f"{len(judgments) - len(kept):,} of {len(judgments):,}"
        log.warning("%s: %s relevant judgments name %s, and are left out", qrels, counted, lost)
    return kept
