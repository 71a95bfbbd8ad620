"""Find passages by their own ids, or by their documents'. These hash tables are made when they are first needed."""

from collections.abc import Sequence

import numpy as np

from expander.kernels.arrays import Array, Int64s, Ragged, UInt8s, UInt32s, offsets_of, pack, plain
from expander.kernels.compiling import inlined, side_kernel
from lucene_fields.passage_ids import DELIMITER
from lucene_fields.search import dictionary
from lucene_fields.search.ids import id_span
from lucene_fields.search.layout import BLOCK_DOCS
from lucene_fields.search.mapping import MappedFiles

_CELLS_PER_ID = 2
_DELIMITER, _ZERO, _NINE = f"{DELIMITER}09".encode()


class IdTable:
    """A cell has 0, or 1 more than a passage's number. In a table `by_document`, that passage links to the next."""

    def __init__(self, index: MappedFiles, by_document: bool = False) -> None:
        self._index, self._by_document = plain(index), by_document
        self._cells = np.zeros(_CELLS_PER_ID * index.total("documents") + 1, np.uint32)
        self._links = np.zeros(BLOCK_DOCS * len(index.norms) if by_document else 0, np.uint32)
        _insert_all(self._index, by_document, self._cells, self._links)

    def find(self, ids: Sequence[str]) -> Array:
        """For each id, the number of its passage, or of one of its passages; or -1."""
        docs = np.empty(len(ids), np.int64)
        _find_each(self._index, self._by_document, self._cells, plain(pack(ids)), docs)
        return docs

    def find_all(self, documents: Sequence[str]) -> Ragged:
        """For each document's id, the numbers of all its passages."""
        rows, docs = np.arange(len(documents)), self.find(documents)
        found_rows, found_docs = [rows[:0]], [docs[:0]]
        while (goes_on := docs >= 0).any():  # one step along every document's links at once
            rows, docs = rows[goes_on], docs[goes_on]
            found_rows.append(rows)
            found_docs.append(docs)
            docs = self._links[docs].astype(np.int64) - 1
        rows, docs = np.concatenate(found_rows), np.concatenate(found_docs)
        return Ragged(docs[np.argsort(rows, kind="stable")], offsets_of(np.bincount(rows, minlength=len(documents))))


@side_kernel
def _insert_all(index: MappedFiles, by_document: bool, cells: UInt32s, links: UInt32s) -> None:
    for doc in range(BLOCK_DOCS * len(index.norms)):
        start, end = _key_of(index, by_document, doc)
        if end > start and by_document:
            cell = _cell_for(index, by_document, cells, index.data, start, end)
            links[doc], cells[cell] = cells[cell], doc + 1
        elif end > start:  # no two passages share an id, so none has to be compared
            dictionary.insert(cells, dictionary.hash_of(index.data, start, end), doc)


@side_kernel
def _find_each(index: MappedFiles, by_document: bool, cells: UInt32s, ids: Ragged[UInt8s], docs: Int64s) -> None:
    for i in range(len(docs)):
        cell = _cell_for(index, by_document, cells, ids.values, ids.offsets[i], ids.offsets[i + 1])
        docs[i] = np.int64(cells[cell]) - 1


@inlined
def _cell_for(index: MappedFiles, by_document: bool, cells: Array, text: Array, start: int, end: int) -> int:
    """The cell that has this key, or else the empty one where it belongs."""
    cell = dictionary.first_cell(dictionary.hash_of(text, start, end), len(cells))
    while cells[cell]:
        key_start, key_end = _key_of(index, by_document, int(np.int64(cells[cell])) - 1)
        if key_end - key_start == end - start and dictionary.are_equal(index.data, key_start, text, start, end - start):
            break
        cell = dictionary.next_cell(cell, len(cells))
    return cell


@inlined
def _key_of(index: MappedFiles, by_document: bool, doc: int) -> tuple[int, int]:
    """Where a passage's id lies, or its part before the delimiter and the number, which may be nothing."""
    start, end = id_span(index, doc)
    if not by_document:
        return start, end
    at = end - 1
    while at > start and _ZERO <= index.data[at] <= _NINE:
        at -= 1
    return start, at if start < at < end - 1 and index.data[at] == _DELIMITER else start
