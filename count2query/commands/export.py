"""The final score of each term in each passage, as Anserini's impact vectors."""

from itertools import pairwise
from pathlib import Path
from typing import Unpack

import numpy as np
import orjson
from scipy import sparse

from count2query.execution.progress import progress
from count2query.inputs import labels
from count2query.inputs.options import ReadKeywords, ReadOptions
from count2query.inputs.schemas import TOPICS
from count2query.inputs.sources import Source
from count2query.output import publishing
from count2query.output.locations import FolderKind
from count2query.searcher import Searcher
from expander.bm25 import K1, B
from expander.errors import check_number
from expander.paths import Location
from lucene_fields.reader import SegmentScores

EXPORT = FolderKind("exported vectors", ("vectors",), r"topics\.tsv|vectors(/impacts-\d+\.jsonl)?")


def export(
    index: Location,
    output: Location,
    *,
    topics: Source | None = None,
    steps: float = 20,
    k1: float = K1,
    b: float = B,
    lambda_: float = 1.0,
    gamma: float | None = None,
    overwrite: bool = False,
    **reading: Unpack[ReadKeywords],
) -> int:
    """Write `output/vectors/*.jsonl`, and the analysed `topics`. Returns the number of vectors.

    An impact is a score times `steps`, rounded. Anserini repeats a term that often, so more steps index slower.
    """
    check_number("--steps", steps, 1, 10_000)
    files = ReadOptions(**reading)
    source = None if topics is None else files.main(topics, TOPICS)
    files.refuse_unused()
    queries = labels.read_topics(source) if source else {}
    with (
        Searcher(index, k1=k1, b=b, lambda_=lambda_, gamma=gamma) as searcher,
        publishing.folder(output, EXPORT, overwrite) as workspace,
        progress("passages", searcher.num_docs, "") as bar,
    ):
        vectors = workspace.staged / "vectors"
        vectors.mkdir()
        segments = searcher.reader.segment_scores(searcher.scoring, workspace.parts / "postings")
        for number, segment in enumerate(segments):
            _write_vectors(segment, steps, vectors / f"impacts-{number:05}.jsonl")
            bar.update(len(segment.ids))
        if queries:
            analysed = {qid: " ".join(searcher.analyzer.terms(text)) for qid, text in queries.items()}
            # Anserini cannot read a topic with no text, and it would find nothing.
            lines = [f"{qid}\t{terms}\n" for qid, terms in analysed.items() if terms]
            (workspace.staged / "topics.tsv").write_text("".join(lines), "utf-8")
    return searcher.num_docs


def _write_vectors(segment: SegmentScores, steps: float, path: Path) -> None:
    ids, terms, postings = segment
    cells = postings["doc"].astype(np.int32), postings["term"].astype(np.int32)
    # A term that is in both fields has two postings, which the matrix adds up.
    impacts = sparse.csr_array((postings["score"].astype(np.float32), cells), shape=(len(ids), len(terms)))
    impacts.data = np.rint(impacts.data * steps).astype(np.int64)
    impacts.eliminate_zeros()
    spelled = np.array(terms, object)[impacts.indices]
    with path.open("wb") as out:
        for docid, (start, stop) in zip(ids, pairwise(impacts.indptr.tolist()), strict=True):
            vector = dict(zip(spelled[start:stop], impacts.data[start:stop].tolist(), strict=True))
            out.write(orjson.dumps({"id": docid, "contents": "", "vector": vector}) + b"\n")
