"""The posting files of a changed index. Most are the old ones; only those that must change are written anew."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from lucene_fields.search import layout
from lucene_fields.search.ids import IdTable
from lucene_fields.search.layout import BLOCK_DOCS
from lucene_fields.search.mapping import MappedFiles
from lucene_fields.search.unpacking import read_documents, read_lists
from lucene_fields.search.writing import write_lists, write_posting_file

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
        elif is_dropped_here.sum() < file["documents"]:
            # The other documents keep their numbers, so nothing has to be sorted again.
            spellings, lists, own_ids = read_lists(index, range(number, number + 1), is_dropped_here)
            order = np.where((own_ids.lengths > 0) & ~is_dropped_here, np.arange(own_ids.rows), -1)
            kept.append(scratch / f"without-{number}")
            write_lists(
                spellings, lists, index.norms[file["first_block"] :][: file["blocks"]], own_ids, order, kept[-1]
            )
    return kept


def with_few_small(paths: Sequence[Path], scratch: Path) -> list[Path]:
    """Files with the same documents. New ones are written in `scratch`."""
    small = [path for path in paths if path.stat().st_size < _SMALL_BYTES]
    if len(small) <= _MOST_SMALL_FILES:
        return list(paths)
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
