"""Join newly indexed parts, and the index that they are appended to, into one index."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from count2query.formats.rows import Rows
from count2query.jobs import index_folder
from expander import manifest
from expander.errors import InputError
from expander.manifest import Manifest, Settings, Totals
from lucene_fields import indexer
from lucene_fields.reader import IndexReader

SEGMENTS = "segments"  # the Lucene index in a part's folder


@dataclass(frozen=True)
class Built:
    """New documents, indexed but not yet joined."""

    settings: Settings
    folders: list[Path]
    totals: Totals
    ids: Iterable[Rows]


def check_fits(documents: int) -> None:
    if documents > indexer.MAX_DOCUMENTS:
        limit = f"{indexer.MAX_DOCUMENTS:,}"
        raise InputError(f"the passages are more than one Lucene index holds ({limit}); split the collection")


def check_same(target: Path, old: Settings | None, new: Settings) -> None:
    if old is None:
        return
    old.checked_analyzer(target)
    for name, called in ("analyzer", "analyzer"), ("table", "table"), ("m", "--m"), ("store_text", "--store-text"):
        if getattr(old, name) != getattr(new, name):
            raise InputError(f"{target}: was built with another {called}; append with the same, or build it again")


def join(built: Built, base: Path | None, replace_existing: bool, staged: Path) -> None:
    segments, before, dropped = [folder / SEGMENTS for folder in built.folders], Totals(), []
    if base:
        described, reader = index_folder.open_index(base)
        with closing(reader):
            dropped = list(_already_in(reader, built.ids, replace_existing))
        segments, before = [base, *segments], described.totals
    expected = before.documents - len(dropped) + built.totals.documents
    check_fits(expected)
    indexer.join(segments, staged, dropped)
    with closing(IndexReader(staged)) as reader:
        totals = replace(reader.totals(), empty=before.empty + built.totals.empty)
    if totals.documents != expected:
        raise InputError(f"Lucene holds {totals.documents:,} passages of {expected:,}; run the command again")
    Manifest(built.settings, totals, index_folder.stamps(staged)).write(staged / manifest.INDEX)


def _already_in(reader: IndexReader, batches: Iterable[Rows], allowed: bool) -> Iterator[str]:
    for rows in batches:
        ids: Sequence[str] = rows.columns["id"]
        for row, number in enumerate(reader.find(ids)):
            if number >= 0 and not allowed:
                raise rows.error(
                    row, f"the id {ids[row]!r} is already in {reader.folder}; give --replace to replace it"
                )
            if number >= 0:
                yield ids[row]
