"""The pass that training makes: document frequencies, the judged passages, and a sample of all the passages."""

import math
from collections.abc import Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from count2query.execution import tasks
from count2query.execution.parts import Part
from count2query.execution.workers import WorkerNeeds, Workers
from count2query.inputs.sources import Input
from count2query.passes import recording
from count2query.passes.lots import LowestLots
from expander import json_files
from expander.analysis.analyzer import Analyzer, encodable
from expander.analysis.word_cache import WordCache
from expander.kernels.arrays import grown
from expander.training.document_frequencies import DocumentFrequencies, add_frequencies


@dataclass(frozen=True)
class ScanRequest:
    analyzer: Analyzer
    judged_ids: Set[str]
    sample_size: int
    seed: int


@dataclass
class CollectionScan:
    frequencies: DocumentFrequencies = field(default_factory=DocumentFrequencies)
    judged: dict[str, str] = field(default_factory=dict)  # texts, by id
    sample: list[str] = field(default_factory=list)


def scan(collection: Input, request: ScanRequest, workers: Workers, folder: Path) -> CollectionScan:
    workers.check(WorkerNeeds(folder, collection.paths, request.analyzer))
    parts, size = tasks.split(collection, workers, folder)
    judged = json_files.digest(sorted(request.judged_ids))
    settings = [request.analyzer.describe(), judged, request.sample_size, request.seed]
    running = tasks.run(
        _scan_part, parts, request, settings=settings, workers=workers, folder=folder, label="passages", total=size
    )
    found, sample = CollectionScan(), LowestLots(request.sample_size)
    for _, result in recording.checked(running, collection):
        found.frequencies.add(DocumentFrequencies(result["documents"], result["frequencies"]))
        found.judged.update(result["judged"])
        sample.add(result["sample"])
    if not found.frequencies.documents:
        raise collection.empty_error()
    found.sample = [text for _, text in sample.lowest()]
    return found


def _scan_part(part: Part, folder: Path, request: ScanRequest) -> dict[str, Any]:
    words, frequencies, documents = WordCache(request.analyzer), np.zeros(0, np.int64), 0
    # Three times its share of the sample, in case this part's passages are shorter than the others'.
    keep = min(request.sample_size, math.ceil(3 * request.sample_size * part.share) + 1000)
    judged, sample = {}, LowestLots(keep)
    for rows in recording.read_and_record(part, folder):
        ids, texts = rows.columns["id"], list(map(encodable, rows.texts()))
        encoded = words.encode(texts)
        frequencies = grown(frequencies, words.vocabulary.size)
        documents += add_frequencies(encoded, frequencies)
        judged.update({docid: text for docid, text in zip(ids, texts, strict=True) if docid in request.judged_ids})
        sample.draw(ids, texts, request.seed)
    return {
        "documents": documents,
        "frequencies": dict(zip(words.vocabulary.strings(), frequencies.tolist(), strict=False)),
        "judged": judged,
        "sample": sample.lowest(),
    }
