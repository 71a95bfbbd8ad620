"""Work that needs our JVM, done in a process of its own.

A process has one JVM, and PyTerrier must be the one to start it, with Terrier's jars and perhaps an older Java.
"""

import json
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import batched
from pathlib import Path
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor  # unlike multiprocessing, it does not run the user's script again

import count2query
from expander.paths import Location, user_path

_RECORDS_AT_ONCE = 4096


def build_index(records: Iterable[Any], table: Any, index: Location, options: dict[str, Any]) -> None:
    """A generator cannot be sent, so the records go through a file. Nor can a Dask client, so its address does."""
    if scheduler := getattr(options.get("scheduler"), "scheduler", None):
        options = {**options, "scheduler": scheduler.address}
    with tempfile.NamedTemporaryFile() as file:
        for batch in batched(records, _RECORDS_AT_ONCE, strict=False):
            pickle.dump(batch, file)
        file.flush()
        with ProcessPoolExecutor(1) as process:
            process.submit(_build_index, Path(file.name), table, index, options).result()


class StoredRecords:
    """An index's stored fields. The process starts on first use, and ends when this is dropped."""

    def __init__(self, index: Location) -> None:
        self._index, self._process = user_path(index).absolute(), ProcessPoolExecutor(1)

    def __reduce__(self) -> tuple[Any, ...]:
        return StoredRecords, (self._index,)

    def of(self, ids: list[str]) -> dict[str, dict[str, Any]]:
        """Each has the `text`, and the fields of its whole record if that was kept."""
        return self._process.submit(_stored_records, self._index, ids).result()


def _build_index(path: Path, table: Any, index: Location, options: dict[str, Any]) -> None:
    def records() -> Iterator[Any]:
        with path.open("rb") as file:
            while file.peek(1):
                yield from pickle.load(file)

    count2query.build_index(records(), table, index, **options)


@lru_cache(1)
def _searcher(index: Path) -> count2query.Searcher:
    return count2query.Searcher(index)


def _stored_records(index: Path, ids: list[str]) -> dict[str, dict[str, Any]]:
    searcher = _searcher(index)
    searcher.refresh()
    has_records = searcher.manifest.settings.store_raw
    return {
        docid: {"text": document.contents(), **(json.loads(document.raw() or "{}") if has_records else {})}
        for docid, document in searcher.batch_doc(ids).items()
    }
