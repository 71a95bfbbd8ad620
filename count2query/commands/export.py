"""The final score of each term in each passage, as Anserini's impact vectors."""

from collections.abc import Set
from itertools import pairwise
from pathlib import Path
from typing import Unpack

import numpy as np
import orjson

from count2query.execution.progress import progress
from count2query.inputs import labels
from count2query.inputs.options import ReadKeywords, ReadOptions
from count2query.inputs.schemas import TOPICS
from count2query.inputs.sources import Source
from count2query.output import publishing
from count2query.output.locations import FolderKind
from count2query.searcher import Searcher
from expander.errors import check_number
from expander.kernels.arrays import Array, offsets_of, unpack
from expander.paths import Location
from lucene_fields.postings import CODE_BITS, SegmentDocuments
from lucene_fields.search import unpacking

EXPORT = FolderKind("exported vectors", ("vectors",), r"topics\.tsv|vectors(/impacts-\d+\.jsonl)?")


def export(
    index: Location,
    output: Location,
    *,
    topics: Source | None = None,
    steps: float = 20,
    k1: float | None = None,
    b: float | None = None,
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
        searcher.folder.check_files(searcher.manifest, check_all=True)
        vectors = workspace.staged / "vectors"
        vectors.mkdir()
        index_files, parameters = searcher.snapshot.engine.index, searcher.snapshot.engine.parameters(searcher.scoring)
        for file, header in enumerate(index_files.files):
            documents = unpacking.read_documents(index_files, range(file, file + 1))
            scores = unpacking.score_entries(index_files, file, documents, parameters)
            impacts, path = np.rint(scores * steps).astype(np.int64), vectors / f"impacts-{file:05}.jsonl"
            _write_vectors(documents, impacts, searcher.snapshot.hidden_terms, path)
            bar.update(int(header["documents"]))
        if queries:
            analysed = {qid: " ".join(searcher.analyzer.terms(text)) for qid, text in queries.items()}
            # Anserini cannot read a topic with no text, and it would find nothing.
            lines = [f"{qid}\t{terms}\n" for qid, terms in analysed.items() if terms]
            (workspace.staged / "topics.tsv").write_text("".join(lines), "utf-8")
    return searcher.num_docs


def _write_vectors(documents: SegmentDocuments, impacts: Array, hidden_terms: Set[str], path: Path) -> None:
    """There is an impact for each of the documents' entries."""
    terms, term_of_entry = np.array(unpack(documents.terms), object), documents.entries.values >> CODE_BITS
    # A space starts the digest of a long term, which no other engine knows.
    is_left_out = np.array([term.startswith(" ") or term in hidden_terms for term in terms])
    is_kept = (impacts > 0) & ~is_left_out[term_of_entry]
    spelled, impacts = terms[term_of_entry[is_kept]], impacts[is_kept]
    offsets = offsets_of(is_kept)[documents.entries.offsets].tolist()
    with path.open("wb") as out:
        for docid, (start, stop) in zip(unpack(documents.ids), pairwise(offsets), strict=True):
            if docid:
                vector = dict(zip(spelled[start:stop], impacts[start:stop].tolist(), strict=True))
                out.write(orjson.dumps({"id": docid, "contents": "", "vector": vector}) + b"\n")
