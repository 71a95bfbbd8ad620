"""Gather training pairs from a pairs file, or from a collection with queries and judgments."""

import logging
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from count2query.execution.workers import Workers
from count2query.inputs import labels
from count2query.inputs.sources import Input
from count2query.passes.scan import CollectionScan, ScanRequest, scan
from expander.analysis.analyzer import Analyzer
from expander.errors import InputError
from expander.training.pairs import TrainingPairs

log = logging.getLogger("count2query")

type Judgment = tuple[str, str]  # a query's id and a relevant passage's


@dataclass
class _PairTexts:
    """Distinct queries and passages, numbered as they come, and the links between them."""

    query_numbers: dict[str, int] = field(default_factory=dict)
    queries: list[str] = field(default_factory=list)
    passage_numbers: dict[str, int] = field(default_factory=dict)
    links: list[int] = field(default_factory=list)  # query, passage, count, query, passage, count...

    def add(self, query_key: str, query: str, passage: str, count: int) -> None:
        if query_key not in self.query_numbers:
            self.query_numbers[query_key] = len(self.queries)
            self.queries.append(query)
        passage_number = self.passage_numbers.setdefault(passage, len(self.passage_numbers))
        self.links += self.query_numbers[query_key], passage_number, count


@dataclass(frozen=True)
class PairGatherer:
    """Each method returns the pairs, and the texts of their passages."""

    analyzer: Analyzer
    sample_size: int  # so many passages of the collection come too, in no pair
    workers: Workers
    parts_folder: Path

    def from_pairs(self, pairs: Input, collection: Input | None) -> tuple[TrainingPairs, list[str]]:
        texts = _PairTexts()
        for query, passage, count in labels.read_pairs(pairs):
            texts.add(query, query, passage, count)
        if not texts.links:
            raise pairs.empty_error()
        return self._encode(texts, self._scan(collection, set()) if collection else None)

    def from_judgments(self, collection: Input, queries: Input, qrels: Input) -> tuple[TrainingPairs, list[str]]:
        topics, graded = labels.read_topics(queries), labels.read_qrels(qrels)
        relevant = [(qid, docid) for qid, grades in graded.items() for docid, grade in grades.items() if grade > 0]
        if not relevant:
            raise InputError(f"{qrels.name}: has no grade above 0; training needs relevant passages")
        relevant = _keep_known(relevant, 0, topics, qrels.name, f"queries that are not in {queries.name}")
        found = self._scan(collection, {docid for _, docid in relevant})
        relevant = _keep_known(relevant, 1, found.judged, qrels.name, f"passages that are not in {collection.name}")
        texts = _PairTexts()
        for qid, docid in relevant:
            texts.add(qid, topics[qid], found.judged[docid], 1)
        return self._encode(texts, found)

    def _scan(self, collection: Input, judged_ids: set[str]) -> CollectionScan:
        request = ScanRequest(self.analyzer, judged_ids, self.sample_size)
        return scan(collection, request, self.workers, self.parts_folder)

    def _encode(self, texts: _PairTexts, found: CollectionScan | None) -> tuple[TrainingPairs, list[str]]:
        passages = list(dict.fromkeys([*texts.passage_numbers, *(found.sample if found else ())]))
        links = np.array(texts.links, np.int64).reshape(-1, 3)
        frequencies = found.frequencies if found else None
        return TrainingPairs.encode(self.analyzer, texts.queries, passages, links, frequencies), passages


def _keep_known(judgments: list[Judgment], side: int, known: dict[str, str], qrels: str, lost: str) -> list[Judgment]:
    """Those whose id at index `side` is `known`. The others are reported as `lost`."""
    kept = [judgment for judgment in judgments if judgment[side] in known]
    if not kept:
        raise InputError(f"{qrels}: names only {lost}, such as {judgments[0][side]!r}; give files that belong together")
    if len(kept) < len(judgments):
        counted = f"{len(judgments) - len(kept):,} of {len(judgments):,}"
        log.warning("%s: %s relevant judgments name %s, and are left out", qrels, counted, lost)
    return kept
