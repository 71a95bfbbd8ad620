"""The posting files of a changed index. Most are the old ones; only those that must change are written anew."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from expander.kernels.arrays import Array, Bools, Int64s, UInt8s
from expander.kernels.compiling import side_kernel
from lucene_fields import checksums
from lucene_fields.postings import CODE_BITS, CODE_MASK
from lucene_fields.search import dictionary, layout
from lucene_fields.search.id_tables import IdTable
from lucene_fields.search.ids import numbers_in, read_ids
from lucene_fields.search.layout import BLOCK_DOCS
from lucene_fields.search.mapping import FileHeaders, MappedFiles
from lucene_fields.search.unpacking import most_in, read_documents, read_list
from lucene_fields.search.workspace import QUERY_TERM, QueryTerms
from lucene_fields.search.writing import WrittenTerms, write_file, write_posting_file, write_term

# Every file costs a search a look-up for each term, so small ones are merged once they are many.
_SMALL_BYTES, _MOST_SMALL_FILES, _MERGED_BYTES = 4 << 20, 12, 64 << 20


def without(paths: Sequence[Path], ids: Sequence[str], scratch: Path) -> list[Path]:
    """The files that hold all the documents but those with these `ids`. New ones are written in `scratch`."""
    if not ids:
        return list(paths)
    index = MappedFiles.open(paths)
    is_dropped = np.zeros(BLOCK_DOCS * len(index.norms), bool)
    docs = IdTable(index).find(ids)
    is_dropped[docs[docs >= 0]] = True
    kept = []
    for number, (path, file) in enumerate(zip(paths, index.files, strict=True)):
        is_dropped_here = is_dropped[BLOCK_DOCS * file["first_block"] :][: BLOCK_DOCS * file["blocks"]]
        if not is_dropped_here.any():
            kept.append(path)
            continue
        checksums.check(path)  # or its damage would get a right checksum
        if is_dropped_here.sum() < file["documents"]:
            kept.append(scratch / f"without-{number}")
            _write_without(index, number, is_dropped_here, kept[-1])
    return kept


def _write_without(index: MappedFiles, number: int, is_dropped: Array, path: Path) -> None:
    """The other documents keep their numbers, so nothing has to be sorted, and one list is held at a time."""
    file, header = index.files[number], index.files[number : number + 1]
    ids = read_ids(index, numbers_in(header))
    terms = WrittenTerms.room_for(*most_in(header))
    _copy_terms(index.data, header, is_dropped, np.zeros(1, QUERY_TERM), np.empty(ids.rows, np.int64), terms)
    order = np.where((ids.lengths > 0) & ~is_dropped, np.arange(ids.rows), -1)
    write_file(terms, index.norms[file["first_block"] :][: file["blocks"]], ids, order, path)


@side_kernel
def _copy_terms(
    data: UInt8s, files: FileHeaders, is_dropped: Bools, cursors: QueryTerms, entries: Int64s, out: WrittenTerms
) -> None:
    file = files[0]
    for cell in range(file.dictionary_cells):
        start = dictionary.spelling_at(data, file, cell)
        if start != dictionary.ABSENT:
            end, kept = dictionary.spelling_end(data, start), 0
            for i in range(read_list(data, file, end + 1, cursors[0], entries)):
                entries[np.uint64(kept)] = entry = entries[i]
                kept += (entry & CODE_MASK != 0) & ~is_dropped[np.uint64(entry >> CODE_BITS)]  # a filler has no code
            write_term(data[start:end], entries[:kept], file.blocks, out)


def with_few_small(paths: Sequence[Path], scratch: Path) -> list[Path]:
    """Files with the same documents. New ones are written in `scratch`."""
    small = [path for path in paths if path.stat().st_size < _SMALL_BYTES]
    if len(small) <= _MOST_SMALL_FILES:
        return list(paths)
    for path in small:
        checksums.check(path)
    index, kept = MappedFiles.open(small), [path for path in paths if path not in small]
    for group in _groups([path.stat().st_size for path in small], index.files["documents"].tolist()):
        documents = read_documents(index, group)
        kept.append(scratch / f"merged-{group.start}")
        write_posting_file(documents, kept[-1], np.flatnonzero(documents.lengths))
    return kept


def _groups(sizes: Sequence[int], documents: Sequence[int]) -> Iterator[range]:
    start = 0
    for end in range(1, len(sizes)):
        if sum(sizes[start : end + 1]) > _MERGED_BYTES or sum(documents[start : end + 1]) > layout.MAX_DOCUMENTS:
            yield range(start, end)
            start = end
    yield range(start, len(sizes))
