"""The final score of each term in each passage, as Anserini's impact vectors."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import orjson
from scipy import sparse

from count2query.jobs import publishing
from count2query.jobs.locations import Kind, Location
from count2query.jobs.progress import progress
from count2query.jobs.searcher import Searcher
from expander.errors import check_number

EXPORT = Kind("exported vectors", ("vectors",), r"topics\.tsv|vectors(/impacts-\d+\.jsonl)?")


def export(searcher: Searcher, output: Location, topics: Mapping[str, str], steps: float, overwrite: bool) -> None:
    """An impact is a score times `steps`, rounded. Anserini repeats a term that often, so more steps index slower."""
    check_number("--steps", steps, 1, 10_000)
    with publishing.folder(output, EXPORT, overwrite) as workspace, progress("passages", searcher.num_docs, "") as bar:
        (workspace.staged / "vectors").mkdir()
        segments = searcher.reader.segment_scores(searcher.scoring, workspace.parts / "postings")
        for number, (ids, terms, postings) in enumerate(segments):
            places = postings["doc"].astype(np.int32), postings["term"].astype(np.int32)
            impacts = sparse.csr_array((postings["score"].astype(np.float32), places), shape=(len(ids), len(terms)))
            impacts.data = np.rint(impacts.data * steps).astype(np.int64)
            impacts.eliminate_zeros()
            spelled = np.array(terms, object)[impacts.indices]
            with (workspace.staged / "vectors" / f"impacts-{number:05}.jsonl").open("wb") as out:
                for docid, (start, stop) in zip(ids, pairwise(impacts.indptr.tolist()), strict=True):
                    vector = dict(zip(spelled[start:stop], impacts.data[start:stop].tolist(), strict=True))
                    out.write(orjson.dumps({"id": docid, "contents": "", "vector": vector}) + b"\n")
            bar.update(len(ids))
        # Anserini cannot read a topic with no text, and it would find nothing.
        analysed = {qid: line for qid, text in topics.items() if (line := " ".join(searcher.analyzer.terms(text)))}
        if topics:
            (workspace.staged / "topics.tsv").write_text(
                "".join(f"{qid}\t{terms}\n" for qid, terms in analysed.items()), "utf-8"
            )
