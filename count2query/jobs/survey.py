"""One pass over a collection for training: term statistics, the judged passages, and a sample of the rest."""

import heapq
import math
from collections.abc import Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from count2query.formats import sources
from count2query.formats.parts import Part
from count2query.formats.schemas import Schema
from count2query.formats.sources import Source
from count2query.jobs import tasks, unique_ids
from count2query.jobs.workers import Needs, Workers
from expander import json_files
from expander.analyzers import Analyzer, encodable
from expander.arrays import grown
from expander.lexicon import Lexicon
from expander.pairs import Census, count_holders


@dataclass(frozen=True)
class Wanted:
    analyzer: Analyzer
    ids: Set[str]
    sample: int


@dataclass
class Survey:
    census: Census = field(default_factory=Census)
    judged: dict[str, str] = field(default_factory=dict)
    sample: list[str] = field(default_factory=list)


def survey(collection: Source, schema: Schema, wanted: Wanted, workers: Workers, folder: Path) -> Survey:
    """The sample is the passages whose ids hash lowest, so it does not depend on how the work was split."""
    workers.check(Needs(folder, sources.paths(collection, schema), wanted.analyzer))
    pieces, size = tasks.split(collection, schema, workers, folder)
    settings = [wanted.analyzer.describe(), json_files.digest(sorted(wanted.ids)), wanted.sample]
    found, folders, sample = Survey(), [], list[list[Any]]()
    for part, result in tasks.run(
        _survey_part, pieces, wanted, settings=settings, workers=workers, folder=folder, label="passages", total=size
    ):
        found.census.add(Census(result["documents"], result["frequencies"]))
        found.judged.update(result["judged"])
        sample = sorted(sample + result["sample"])[: wanted.sample]
        folders.append(part)
    if not found.census.documents:
        raise sources.nothing_in(collection, schema)
    unique_ids.check(folders)
    found.sample = [text for _, text in sample]
    return found


def _survey_part(part: Part, folder: Path, wanted: Wanted) -> dict[str, Any]:
    lexicon, held, documents = Lexicon(wanted.analyzer), np.zeros(0, np.int64), 0
    judged, sample = {}, list[tuple[int, str]]()
    # Three times its share, in case this part's passages are shorter than the others'.
    keep = min(wanted.sample, math.ceil(3 * wanted.sample * part.share) + 1000)
    for rows in unique_ids.noting(part, folder):
        ids, texts = rows.columns["id"], list(map(encodable, rows.texts()))
        encoded = lexicon.encode(texts)
        held = grown(held, lexicon.terms.size)
        documents += count_holders(encoded, held)
        judged.update({docid: text for docid, text in zip(ids, texts, strict=True) if docid in wanted.ids})
        if keep:
            sample += zip(unique_ids.hash_ids(ids).tolist(), texts, strict=True)
            sample = heapq.nsmallest(keep, sample) if len(sample) > 2 * keep else sample
    frequencies = dict(zip(lexicon.terms.strings(), held.tolist(), strict=False))
    return {"documents": documents, "frequencies": frequencies, "judged": judged, "sample": sorted(sample)[:keep]}
