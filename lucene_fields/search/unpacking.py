"""Read posting files back into documents, to write them anew or to export their scores."""

from typing import Any, NamedTuple

import numpy as np

from expander.analysis.vocabulary import Vocabulary
from expander.kernels.arrays import Array, Ragged, row_of
from expander.kernels.compiling import kernel
from expander.kernels.intrinsics import BLOCK
from lucene_fields.postings import BYTE_BITS, CODE_BITS, CODE_MASK, SegmentDocuments, invert
from lucene_fields.search import dense_lists, dictionary, sparse_lists
from lucene_fields.search.ids import id_span
from lucene_fields.search.layout import BLOCK_BITS, BLOCK_DOCS, END_OF_TERM, read_list_header
from lucene_fields.search.mapping import MappedFiles
from lucene_fields.search.ranking import document_frequency
from lucene_fields.search.score import ScoreParameters, plain_score, weigh, weights_of
from lucene_fields.search.workspace import QUERY_TERM


class UnpackedLists(NamedTuple):
    """Of a run of files, whose documents are numbered from 0. A term has a list in each file that holds it."""

    spellings: Ragged
    lists: Ragged
    ids: Ragged  # empty for a number that is left over


def read_lists(index: MappedFiles, files: range, is_dropped: Array | None = None) -> UnpackedLists:
    """Without the postings of the documents that are dropped."""
    headers = index.files[files.start : files.stop]
    first_block, blocks = int(headers["first_block"][0]), int(headers["blocks"].sum())
    docs, count = BLOCK_DOCS * blocks, int(headers["dictionary_cells"].sum()) // dictionary.CELLS_PER_TERM
    id_bytes = BLOCK_DOCS * index.id_widths[first_block : first_block + blocks].sum()
    found = UnpackedLists(
        spellings=_room(count, (headers["ids_at"] - headers["terms_at"]).sum() + BLOCK, np.uint8),
        lists=_room(count, (headers["body_postings"] + headers["exp_postings"]).sum(), np.int64),
        ids=_room(docs, id_bytes + BLOCK, np.uint8),
    )
    is_dropped = np.zeros(docs, bool) if is_dropped is None else is_dropped
    _read_lists(index.data, headers, is_dropped, np.zeros(1, QUERY_TERM), np.empty(docs, np.int64), found)
    _read_ids(tuple(index), BLOCK_DOCS * first_block, found.ids)
    return found


def read_documents(index: MappedFiles, files: range) -> SegmentDocuments:
    """A row for each document number of these files. That of a number that is left over has the length 0."""
    spellings, lists, ids = read_lists(index, files)
    vocabulary = Vocabulary()
    term_of_list = vocabulary.add_spans(*spellings, 1)
    by_document, lengths = invert(lists, ids.rows), np.zeros(ids.rows, np.int64)
    _renumber(by_document, term_of_list, lengths)
    return SegmentDocuments(ids, vocabulary.spellings, by_document, lengths)


def _room(rows: int, values: int, dtype: type[np.generic]) -> Ragged:
    return Ragged(np.empty(values, dtype), np.zeros(rows + 1, np.int64))


def score_entries(index: MappedFiles, file: int, documents: SegmentDocuments, parameters: ScoreParameters) -> Array:
    """What each entry of a file's `documents` adds to a score, for a query that has its term once."""
    terms, scores = np.zeros(documents.terms.rows, QUERY_TERM), np.empty(len(documents.entries.values), np.float32)
    headers = np.empty(len(index.files), np.int64)
    _score_entries(tuple(index), file, documents.terms, documents.entries, tuple(parameters), headers, terms, scores)
    return scores


@kernel
def _read_lists(
    data: Array, files: Array, is_dropped: Array, cursors: Array, one_list: Array, out: UnpackedLists
) -> None:
    spellings, lists = out.spellings, out.lists
    row = 0
    for file in files:
        first_doc = BLOCK_DOCS * (file.first_block - files[0].first_block)
        for cell in range(file.dictionary_cells):
            start = end = dictionary.spelling_at(data, file, cell)
            if start == dictionary.ABSENT:
                continue
            while data[end] != END_OF_TERM:
                end += 1
            header = read_list_header(data, end + 1)
            if header.gap_bits:
                sparse_lists.start(cursors[0], header, end + 1)
                count = sparse_lists.read_until(data, cursors[0], BLOCK_DOCS * file.blocks, one_list, 0)
            else:
                parts = dense_lists.locate(end + 1, file.blocks, header.code_bits)
                count = dense_lists.read_blocks(data, parts, 0, file.blocks, one_list)
            size = lists.offsets[row]
            for i in range(count):
                entry = one_list[i] + (first_doc << CODE_BITS)
                if entry & CODE_MASK and not is_dropped[np.uint64(entry >> CODE_BITS)]:  # a filler has no code
                    lists.values[np.uint64(size)] = entry
                    size += 1
            for i in range(end - start):
                spellings.values[spellings.offsets[row] + i] = data[start + i]
            lists.offsets[row + 1], spellings.offsets[row + 1] = size, spellings.offsets[row] + end - start
            row += 1


@kernel
def _renumber(entries: Ragged, term_of_list: Array, lengths: Array) -> None:
    for doc in range(len(lengths)):
        row = row_of(entries, doc)
        for i in range(len(row)):
            code = row[i] & CODE_MASK
            row[i] = np.int64(term_of_list[np.uint64(row[i] >> CODE_BITS)]) << CODE_BITS | code
            lengths[doc] += code >> BYTE_BITS


@kernel
def _read_ids(plain_index: Any, first_doc: int, out: Ragged) -> None:
    index = MappedFiles(*plain_index)
    for row in range(len(out.offsets) - 1):
        start, end = id_span(index, first_doc + row)
        for i in range(end - start):
            out.values[out.offsets[row] + i] = index.data[start + i]
        out.offsets[row + 1] = out.offsets[row] + end - start


@kernel
def _score_entries(
    plain_index: Any, file: int, spellings: Ragged, entries: Ragged, plain_parameters: Any, headers: Array,
    terms: Array, scores: Array,
) -> None:  # fmt: skip
    index, parameters = MappedFiles(*plain_index), ScoreParameters(*plain_parameters)
    for term in range(len(terms)):
        start, end = spellings.offsets[term], spellings.offsets[term + 1]
        weigh(terms[term], 1, document_frequency(index, spellings.values, start, end, headers), parameters)
    for doc in range(len(entries.offsets) - 1):
        inverse_norm = parameters.inverse_norms[index.files[file].first_block + (doc >> BLOCK_BITS)]
        for i in range(entries.offsets[doc], entries.offsets[doc + 1]):
            weights = weights_of(terms[entries.values[i] >> CODE_BITS], parameters)
            scores[i] = plain_score(weights, entries.values[i], inverse_norm)
