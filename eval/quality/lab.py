"""Run one system on one data set. Each step's output is kept under a digest of its inputs, so work resumes."""

import itertools
import json
import random
import shutil
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import count2query
from count2query.execution.workers import thread_count
from count2query.inputs import runs
from count2query.measures.scores import Judge, Scores
from count2query.output import file_kinds, publishing
from eval import dense, stock
from eval.data import Data
from eval.kept_encoder import KeptEncoder
from eval.quality import variants
from expander import json_files
from lucene_fields.hits import Hits

_K1_GRID = (0.3, 0.45, 0.6, 0.9, 1.2, 1.6, 2.0, 3.0, 5.0)
_B_GRID = (0.0, 0.2, 0.4, 0.6, 0.75, 0.9, 1.0)
_TUNING_QUERIES = 5000


@dataclass(frozen=True)
class System:
    """Keywords for `train`, or for `variants.train`, for `build_index` and for `Searcher`."""

    train: dict[str, Any] = field(default_factory=dict)
    has_table: bool = True  # or else `build_index` learns its own, with no labels
    variant: dict[str, Any] | None = None
    index: dict[str, Any] = field(default_factory=dict)
    search: dict[str, Any] = field(default_factory=dict)
    tuned: bool = False  # k1 and b are chosen on the training split
    under_rule: bool = False  # or they follow the table's rule for long queries, even for plain BM25
    anserini: list[str] | None = None  # or stock Anserini, with these flags
    encoder: str | None = None  # for the table
    dense: str | None = None  # or this embedding model
    is_hybrid: bool = False  # of that model and BM25
    max_pairs: int | None = None  # a random sample of the training pairs
    draw: int = 0  # that sample's seed


@dataclass(frozen=True)
class Outcome:
    scores: Scores
    postings: float | None  # as a multiple of plain BM25's
    note: str


class Lab:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def run(self, system: System, data: Data, split: str, measures: list[str], trained_on: Data) -> Outcome:
        def measure(output: Path) -> None:
            hits = max(int(name.rpartition("@")[2]) for name in measures)
            if system.dense:
                run, postings, note = self._dense(system, data, split, hits), None, ""
            elif system.anserini is None:
                run, postings, note = self._ours(system, data, split, hits, trained_on)
            else:
                run, postings, note = self._stock([*system.anserini, "-hits", str(hits)], data, split), None, ""
            scores = Judge(data.qrels(split), measures).score(run, data.name)
            with publishing.file(output, file_kinds.FIGURES) as out:
                out.write(
                    json.dumps([{name: list(values) for name, values in scores.items()}, postings, note]).encode()
                )

        key = asdict(system), data.source, split, measures, trained_on.source
        scores, postings, note = json.loads(self._step("scores", key, measure).read_text())
        return Outcome({name: np.array(values) for name, values in scores.items()}, postings, note)

    def main_run(self, system: System, data: Data, trained_on: Data) -> Outcome:
        trains = system.has_table and not system.dense
        return self.run(system, data, data.main_split, [data.measure, "R@100"], trained_on if trains else data)

    def index(self, system: System, data: Data, trained_on: Data) -> Path:
        encoder = KeptEncoder.in_folder(system.encoder, self.folder) if system.encoder else None
        if not system.has_table:
            return self._step(
                "index",
                [data.source, system.index, system.encoder],
                lambda out: count2query.build_index(data.collection, index=out, encoder=encoder, **system.index),
            )
        options: dict[str, Any] = dict(system.train)
        if trained_on.language != "en" and options.get("method") == "counts":  # or it has the published analyzer
            options["language"] = trained_on.language

        def train(output: Path) -> None:
            if system.variant is not None:
                variants.train(trained_on, output, **system.variant)
            else:
                labels: dict[str, Any] = {
                    "queries": trained_on.queries_source("train"),
                    "qrels": trained_on.qrels_source("train"),
                }
                if system.max_pairs:
                    qrels = trained_on.qrels("train")
                    judged = [(qid, docid, grade) for qid in qrels for docid, grade in qrels[qid].items()]
                    drawn = random.Random(system.draw).sample(range(len(judged)), system.max_pairs)
                    labels["qrels"] = [judged[i] for i in sorted(drawn)]
                count2query.train(output, collection=trained_on.collection, encoder=encoder, **(options | labels))

        sample = system.max_pairs and (system.max_pairs, system.draw)
        table = self._step("table", [trained_on.source, options, system.variant, system.encoder, sample], train)
        key = data.source, table.name, system.index
        return self._step(
            "index",
            key,
            lambda out: count2query.build_index(data.collection, table, out, encoder=encoder, **system.index),
        )

    def _step(self, kind: str, key: object, make: Callable[[Path], object]) -> Path:
        """`make` must put its output in place whole."""
        output = self.folder / f"{kind}-{json_files.digest(key)[:12]}"
        if not output.exists():
            make(output)
        return output

    def _ours(self, system: System, data: Data, split: str, hits: int, trained_on: Data) -> tuple[runs.Run, float, str]:
        with count2query.Searcher(self.index(system, data, trained_on), **system.search) as searcher:
            note = ""
            if system.tuned:
                k1, b = _tune(searcher, data)
                searcher.set_bm25(k1, b)
                note = f"k1 {k1:g}, b {b:g}"
            postings = searcher.manifest.totals.postings_ratio if system.search.get("lambda_", 1) else 1.0
            find = _search_under_rule if system.under_rule else search
            run = find(searcher, data.topics(split), hits + data.queries_are_passages)
            for qid in run if data.queries_are_passages else ():
                run[qid].pop(qid, None)  # as --remove-query does
            return run, postings, note

    def _dense(self, system: System, data: Data, split: str, hits: int) -> runs.Run:
        assert system.dense
        encoder, topics = KeptEncoder.in_folder(system.dense, self.folder), data.topics(split)
        run = dense.search(encoder, data.passages(), topics, dense.DEPTH if system.is_hybrid else hits + 1)
        if system.is_hybrid:
            bm25 = count2query.Searcher(self.index(System(has_table=False), data, data), lambda_=0)
            for qid, found in bm25.batch_search(topics, dense.DEPTH).items():
                scores = dict(zip(found.docids, found.scores.tolist(), strict=True))
                if data.queries_are_passages:  # or it would set the top of both scales
                    scores.pop(qid, None)
                    run[qid].pop(qid, None)
                run[qid] = dense.hybrid(scores, run[qid], hits)
        for qid in run if data.queries_are_passages else ():
            run[qid].pop(qid, None)
        return run

    def _stock(self, flags: list[str], data: Data, split: str) -> runs.Run:
        language, threads = ("-language", data.language), thread_count(None)

        def build(output: Path) -> None:
            documents, partial = output.with_suffix(".documents"), output.with_suffix(".partial")
            stock.write_json_collection(data.collection, documents, threads)
            stock.index(documents, partial, threads, "-storeDocvectors", *language)
            shutil.rmtree(documents)
            partial.rename(output)

        topics, run = self.folder / "topics.tsv", self.folder / "stock.run"
        topics.write_text(
            "".join(f"{qid}\t{' '.join(text.split())}\n" for qid, text in data.topics(split).items()), "utf-8"
        )
        stock.search(self._step("stock", data.source, build), topics, run, threads, *flags, *language)
        return runs.read_run(run)


def search(searcher: count2query.Searcher, topics: dict[str, str], hits: int) -> runs.Run:
    return by_rank(searcher.batch_search(list(topics.values()), list(topics), hits).items())


def _search_under_rule(searcher: count2query.Searcher, topics: dict[str, str], hits: int) -> runs.Run:
    rule = searcher.scoring.long_queries
    run: runs.Run = {}
    assert rule
    for qid, text in topics.items():
        searcher.set_bm25(*rule.parameters(len(searcher.analyzer.terms(text))))
        run |= search(searcher, {qid: text}, hits)
    return run


def by_rank(results: Iterable[tuple[str, Hits]]) -> runs.Run:
    """Scored by rank, so that evaluation sees the order that a run file would give."""
    return {qid: dict(zip(hits.docids, itertools.count(0.0, -1), strict=False)) for qid, hits in results if hits}


def _tune(searcher: count2query.Searcher, data: Data) -> tuple[float, float]:
    qrels, topics = data.qrels("train"), data.topics("train")
    qids = list(qrels)[:: len(qrels) // _TUNING_QUERIES + 1]
    judge = Judge({qid: qrels[qid] for qid in qids}, ["RR@10"])

    def quality(parameters: tuple[float, float]) -> float:
        searcher.set_bm25(*parameters)
        return float(judge.score(search(searcher, {qid: topics[qid] for qid in qids}, 10), data.name)["RR@10"].mean())

    return max(itertools.product(_K1_GRID, _B_GRID), key=quality)
