"""Gather training pairs from a pairs file, or from a collection with queries and judgments."""

import logging
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from count2query.formats import labels, sources
from count2query.formats.schemas import COLLECTION, PAIRS, QRELS, TOPICS
from count2query.formats.sources import Source
from count2query.jobs.survey import Survey, Wanted, survey
from count2query.jobs.workers import Workers
from expander.analyzers import Analyzer
from expander.errors import InputError
from expander.pairs import Pairs

log = logging.getLogger("count2query")


@dataclass(frozen=True)
class Inputs:
    """The column names apply to the collection; the encoding to every file."""

    collection: Source | None
    queries: Source | None
    qrels: Source | None
    pairs: Source | None = None
    id_column: str | None = None
    text_column: str | None = None
    encoding: str | None = None


@dataclass
class _Texts:
    """Distinct queries and passages, numbered as they come, and the links between them."""

    query_numbers: dict[str, int] = field(default_factory=dict)
    queries: list[str] = field(default_factory=list)
    passages: dict[str, int] = field(default_factory=dict)
    links: list[int] = field(default_factory=list)

    def add(self, key: str, query: str, passage: str, count: int) -> None:
        if (number := self.query_numbers.setdefault(key, len(self.queries))) == len(self.queries):
            self.queries.append(query)
        self.links += number, self.passages.setdefault(passage, len(self.passages)), count


def gather(inputs: Inputs, analyzer: Analyzer, sample: int, workers: Workers, folder: Path) -> tuple[Pairs, list[str]]:
    """The pairs, and the passages' texts. Up to `sample` passages of the collection come too, in no pair."""
    texts, encoding = _Texts(), inputs.encoding
    schema = COLLECTION.with_options(encoding, id=inputs.id_column, text=inputs.text_column)

    def surveyed(collection: Source, ids: set[str]) -> Survey:
        return survey(collection, schema, Wanted(analyzer, ids, sample), workers, folder)

    match inputs.collection, inputs.queries, inputs.qrels, inputs.pairs:
        case collection, None, None, pairs if pairs is not None:
            for query, passage, count in labels.read_pairs(pairs, PAIRS.with_options(encoding)):
                texts.add(query, query, passage, count)
            if not texts.links:
                raise sources.nothing_in(pairs, PAIRS)
            found = None if collection is None else surveyed(collection, set())
        case collection, queries, qrels, None if collection is not None and queries is not None and qrels is not None:
            topics = labels.read_topics(queries, TOPICS.with_options(encoding))
            graded = labels.read_qrels(qrels, QRELS.with_options(encoding))
            relevant = [(qid, docid) for qid, grades in graded.items() for docid, grade in grades.items() if grade > 0]
            asked = _matching(relevant, 0, topics, qrels, queries)
            found = surveyed(collection, {docid for _, docid in asked})
            for qid, docid in _matching(asked, 1, found.judged, qrels, collection):
                texts.add(qid, topics[qid], found.judged[docid], 1)
        case _:
            raise InputError("give --collection with --queries and --qrels, or --dataset, or --pairs")
    passages = list(dict.fromkeys([*texts.passages, *(found.sample if found else ())]))
    links = np.array(texts.links, np.int64).reshape(-1, 3)
    return Pairs.encode(analyzer, texts.queries, passages, links, found.census if found else None), passages


def _matching(
    judgments: list[tuple[str, str]], side: int, known: dict[str, str], qrels: Source, other: Source
) -> list[tuple[str, str]]:
    kept = [judgment for judgment in judgments if judgment[side] in known]
    qrels_name, missing = (
        sources.name_of(qrels),
        f"{('queries', 'passages')[side]} that are not in {sources.name_of(other)}",
    )
    if not judgments:
        raise InputError(f"{qrels_name}: has no grade above 0; training needs relevant passages")
    if not kept:
        raise InputError(
            f"{qrels_name}: names only {missing}, such as {judgments[0][side]!r}; give files that belong together"
        )
    if lost := len(judgments) - len(kept):
        log.warning(
            "%s: %s of %s relevant judgments name %s, and are left out",
            qrels_name,
            f"{lost:,}",
            f"{len(judgments):,}",
            missing,
        )
    return kept
