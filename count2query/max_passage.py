"""Rank documents by their best passage."""

from collections.abc import Callable
from functools import partial

from lucene_fields.documents import Document
from lucene_fields.hits import DocumentSource, Hits
from lucene_fields.passage_ids import document_of

_PASSAGES_PER_DOCUMENT = 4  # a first guess, and how much deeper each further search goes


def best_documents(search: Callable[[int], Hits], k: int) -> Hits:
    """The exact top k of an index that cut its documents. `search` gives the best so many passages."""
    depth = k
    while True:
        depth *= _PASSAGES_PER_DOCUMENT
        passages = search(depth)
        documents = documents_among(passages, document_of, k)
        if len(documents) == k or len(passages) < depth:
            return documents


def documents_among(passages: Hits, id_of_document: Callable[[str], str], k: int) -> Hits:
    """The first k. The `document` of such a hit is its best passage."""
    passage_ids, best_ranks = passages.docids, dict[str, int]()
    for rank, docid in enumerate(passage_ids):
        best_ranks.setdefault(id_of_document(docid), rank)
        if len(best_ranks) == k:
            break
    best_passages = {document: passage_ids[rank] for document, rank in best_ranks.items()}
    source = passages.source and partial(_best_passage, passages.source, best_passages)
    return Hits.of(list(best_ranks), passages.scores[list(best_ranks.values())], source)


def _best_passage(source: DocumentSource, best_passages: dict[str, str], document: str) -> Document | None:
    return source(best_passages[document])
