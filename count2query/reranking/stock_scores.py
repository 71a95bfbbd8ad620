"""Stock Anserini's BM25 score for each candidate, from an index that is built on first use."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from count2query.execution.workers import Workers
from count2query.output import publishing
from count2query.reranking import stock_folder
from count2query.reranking.layout import Layout
from count2query.reranking.passages import Passages
from count2query.reranking.stock_folder import STAMP, STOCK_INDEX
from expander import json_files
from expander.paths import user_path
from lucene_fields import stock
from lucene_fields.reader import IndexReader

log = logging.getLogger("count2query")


def bm25(
    passages: Passages, topics: Mapping[str, str], candidates: Mapping[str, Sequence[str]], layout: Layout
) -> dict[str, list[float]]:
    """To four decimals, as Anserini reports them."""
    with closing(IndexReader(_stock_index(passages))) as reader:
        return {
            qid: [round(score, 4) for score in reader.stock_scores(topics[qid], ids, layout.k1, layout.b)]
            for qid, ids in candidates.items()
        }


def _stock_index(passages: Passages) -> Path:
    folder = user_path(passages.bm25_index or stock_folder.beside(passages.searcher.folder.path))
    collection = passages.collection
    stats = [(path.stat().st_size, path.stat().st_mtime_ns) for path in collection.paths] if collection else []
    stamp = json_files.digest([asdict(passages.searcher.manifest), stats, ascii(collection and collection.schema)])
    if (folder / STAMP).is_file() and (folder / STAMP).read_text() == stamp:
        return folder
    log.info("%s: building a stock BM25 index, once for this index", folder)
    with publishing.folder(folder, STOCK_INDEX, overwrite=True) as workspace:
        with stock.building(workspace.staged) as add, Workers() as workers:
            for _ in workers.map(lambda batch: add(*batch), passages.batches()):
                pass
        (workspace.staged / STAMP).write_text(stamp)
    return folder
