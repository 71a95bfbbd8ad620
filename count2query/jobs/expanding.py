"""What `expand` and `index` share: a collection goes through a table, a part at a time."""

import socket
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from itertools import compress
from pathlib import Path
from typing import Any

from count2query.formats import sources
from count2query.formats.parts import Part
from count2query.formats.schemas import Schema
from count2query.formats.sources import Source
from count2query.jobs import tasks, unique_ids
from count2query.jobs.locations import Location
from count2query.jobs.publishing import Workspace
from count2query.jobs.tasks import Finished
from count2query.jobs.workers import Needs, Workers
from expander import table_files
from expander.analyzers import PROBE
from expander.documents import Documents, quantise
from expander.errors import InputError
from expander.manifest import TABLE_FOLDER, Settings, Totals
from expander.table import Table

TABLE_COPY = f"{TABLE_FOLDER}(/({table_files.FILE_PATTERN}))?"


@dataclass(frozen=True)
class Expansion:
    """What each task needs."""

    table: Table
    settings: Settings
    sharers: int  # tasks that run in one process at a time


class ExpandedPart:
    """A part's documents, to be gone through once. `totals` and `empty_ids` grow on the way."""

    def __init__(self, part: Part, folder: Path, expansion: Expansion) -> None:
        expansion.settings.checked_analyzer(Path(socket.gethostname()))  # a worker may have joined since the job began
        self._rows, self._expansion = unique_ids.noting(part, folder), expansion
        self.totals, self.empty_ids = Totals(), list[str]()

    def __iter__(self) -> Iterator[Documents]:
        table, settings = self._expansion.table, self._expansion.settings
        for rows in self._rows:
            ids, texts = rows.columns["id"], rows.texts()
            expanded = table.expand_batch(texts, settings.m)
            documents, totals = quantise(ids, expanded, texts if settings.store_text else ())
            self.totals += totals
            self.empty_ids += compress(ids, expanded.body_postings == 0) if totals.empty else ()
            yield documents


def prepare(
    table: Table | Location, m: int | None, store_text: bool, workspace: Workspace, workers: Workers
) -> Expansion:
    """Load the table, and copy it into the output so that this stands alone."""
    loaded = table if isinstance(table, Table) else Table.load(table)
    table_files.write(loaded, workspace.staged / TABLE_FOLDER)
    words = sorted({*PROBE.split(), *(word for example in loaded.examples[:5] for word in example.text.split())})
    settings = Settings(
        analyzer=loaded.analyzer.describe(),
        probe={word: loaded.analyzer.terms(word) for word in words},
        table=table_files.fingerprint(workspace.staged / TABLE_FOLDER),
        method=loaded.weighting.method,
        scale=loaded.weighting.scale,
        gamma=loaded.weighting.gamma,
        m=loaded.new_terms(m),
        store_text=store_text,
    )
    return Expansion(loaded, settings, workers.threads_per_process)


def run_parts(
    task: Callable[[Part, Path, Expansion], dict[str, Any]],
    collection: Source,
    schema: Schema,
    expansion: Expansion,
    workspace: Workspace,
    workers: Workers,
    *,
    java: bool = False,
    watch: Callable[[int], object] = int,
) -> tuple[list[Finished], Totals]:
    """`watch` sees the number of documents so far, and may stop the job."""
    workers.check(Needs(workspace.parts, sources.paths(collection, schema), expansion.table.analyzer, java))
    pieces, size = tasks.split(collection, schema, workers, workspace.parts)
    finished, totals = [], Totals()
    for part in tasks.run(
        task, pieces, expansion, settings=asdict(expansion.settings), workers=workers, folder=workspace.parts,
        label="passages", total=size,
    ):  # fmt: skip
        finished.append(part)
        totals += Totals(**part.result["totals"])
        watch(totals.documents)
    if totals.empty and not totals.documents:
        raise InputError(f"{sources.name_of(collection)}: no passage holds a word; check which column is the text")
    if not totals.documents:
        raise sources.nothing_in(collection, schema)
    unique_ids.check([folder for folder, _ in finished])
    return finished, totals
