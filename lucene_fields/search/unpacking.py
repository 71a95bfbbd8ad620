"""Read posting files back into documents, to write them anew or to export their scores."""

import numpy as np

from expander.analysis.vocabulary import Vocabulary
from expander.kernels.arrays import Array, Float32s, Int64s, Ragged, Record, UInt8s, UInt32s, row_of
from expander.kernels.compiling import inlined, side_kernel
from expander.kernels.intrinsics import BLOCK
from lucene_fields.postings import BYTE_BITS, CODE_BITS, CODE_MASK, SegmentDocuments, invert
from lucene_fields.search import dense_lists, dictionary, sparse_lists
from lucene_fields.search.ids import numbers_in, read_ids
from lucene_fields.search.layout import BLOCK_BITS, BLOCK_DOCS, read_list_header
from lucene_fields.search.mapping import FileHeaders, MappedFiles
from lucene_fields.search.ranking import document_frequency
from lucene_fields.search.score import ScoreParameters, plain_score, weigh, weights_of
from lucene_fields.search.workspace import QUERY_TERM, QueryTerms


def read_documents(index: MappedFiles, files: range) -> SegmentDocuments:
    """A row for each document number of these files. That of a number that is left over has the length 0."""
    headers = index.files[files.start : files.stop]
    ids = read_ids(index, numbers_in(headers))
    # A term has a list in each file that holds it.
    count, spelling_bytes, postings = most_in(headers)
    spellings, lists = _room(count, spelling_bytes + BLOCK, np.uint8), _room(count, postings, np.int64)
    _read_lists(index.data, headers, np.zeros(1, QUERY_TERM), np.empty(ids.rows, np.int64), spellings, lists)
    vocabulary = Vocabulary()
    term_of_list = vocabulary.add_spans(*spellings, 1)
    by_document, lengths = invert(lists, ids.rows), np.zeros(ids.rows, np.int64)
    _renumber(by_document, term_of_list, lengths)
    return SegmentDocuments(ids, vocabulary.spellings, by_document, lengths)


def most_in(headers: Array) -> tuple[int, int, int]:
    """The lists of these files, and upper limits for the bytes of their spellings and for their postings."""
    return (
        int(headers["dictionary_cells"].sum()) // dictionary.CELLS_PER_TERM,
        int((headers["ids_at"] - headers["terms_at"]).sum()),
        int((headers["body_postings"] + headers["exp_postings"]).sum()),
    )


def _room(rows: int, values: int, dtype: type[np.generic]) -> Ragged:
    return Ragged(np.empty(values, dtype), np.zeros(rows + 1, np.int64))


def score_entries(index: MappedFiles, file: int, documents: SegmentDocuments, parameters: ScoreParameters) -> Array:
    """What each entry of a file's `documents` adds to a score, for a query that has its term once."""
    terms, scores = np.zeros(documents.terms.rows, QUERY_TERM), np.empty(len(documents.entries.values), np.float32)
    headers = np.empty(len(index.files), np.int64)
    _score_entries(index, file, documents.terms, documents.entries, parameters, headers, terms, scores)
    return scores


@inlined
def read_list(data: Array, file: Record, header_at: int, cursor: Record, entries: Array) -> int:
    """Returns the number of entries, among which are a sparse list's fillers."""
    header = read_list_header(data, header_at)
    if header.gap_bits:
        sparse_lists.start(cursor, header, header_at)
        return sparse_lists.read_until(data, cursor, BLOCK_DOCS * file.blocks, entries, 0)
    parts = dense_lists.locate(header_at, file.blocks, header.code_bits)
    return dense_lists.read_blocks(data, parts, 0, file.blocks, entries)


@side_kernel
def _read_lists(
    data: UInt8s, files: FileHeaders, cursors: QueryTerms, one_list: Int64s, spellings: Ragged[UInt8s],
    lists: Ragged[Int64s],
) -> None:  # fmt: skip
    row = 0
    for file in files:
        first_doc = BLOCK_DOCS * (file.first_block - files[0].first_block)
        for cell in range(file.dictionary_cells):
            start = dictionary.spelling_at(data, file, cell)
            if start == dictionary.ABSENT:
                continue
            end, size = dictionary.spelling_end(data, start), lists.offsets[row]
            for i in range(read_list(data, file, end + 1, cursors[0], one_list)):
                if one_list[i] & CODE_MASK:  # a filler has no code
                    lists.values[np.uint64(size)] = one_list[i] + (first_doc << CODE_BITS)
                    size += 1
            for i in range(end - start):
                spellings.values[spellings.offsets[row] + i] = data[start + i]
            lists.offsets[row + 1], spellings.offsets[row + 1] = size, spellings.offsets[row] + end - start
            row += 1


@side_kernel
def _renumber(entries: Ragged[Int64s], term_of_list: UInt32s, lengths: Int64s) -> None:
    for doc in range(len(lengths)):
        row = row_of(entries, doc)
        for i in range(len(row)):
            code = row[i] & CODE_MASK
            row[i] = np.int64(term_of_list[np.uint64(row[i] >> CODE_BITS)]) << CODE_BITS | code
            lengths[doc] += code >> BYTE_BITS


@side_kernel
def _score_entries(
    index: MappedFiles, file: int, spellings: Ragged[UInt8s], entries: Ragged[Int64s], parameters: ScoreParameters,
    headers: Int64s, terms: QueryTerms, scores: Float32s,
) -> None:  # fmt: skip
    for term in range(len(terms)):
        start, end = spellings.offsets[term], spellings.offsets[term + 1]
        weigh(terms[term], 1, document_frequency(index, spellings.values, start, end, headers), parameters)
    for doc in range(len(entries.offsets) - 1):
        inverse_norm = parameters.inverse_norms[index.files[file].first_block + (doc >> BLOCK_BITS)]
        for i in range(entries.offsets[doc], entries.offsets[doc + 1]):
            weights = weights_of(terms[entries.values[i] >> CODE_BITS], parameters)
            scores[i] = plain_score(weights, entries.values[i], inverse_norm)
