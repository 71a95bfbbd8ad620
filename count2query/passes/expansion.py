"""The pass that `expand` and `index` share: a collection goes through a table, a part at a time."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from itertools import compress
from pathlib import Path
from typing import Any

from count2query.execution import tasks
from count2query.execution.parts import Part
from count2query.execution.tasks import FinishedPart
from count2query.execution.workers import WorkerNeeds, Workers
from count2query.inputs.schemas import Schema
from count2query.inputs.sources import Input
from count2query.passes import embedding, recording
from expander.analysis.suitability import Shredding, check_language
from expander.errors import InputError
from expander.expansion.quantising import QuantisedBatch, quantise
from expander.manifest import TABLE_FOLDER, ExpansionSettings, Totals
from expander.neural.encoder import EncoderSource
from expander.paths import Location
from expander.tables import files as table_files
from expander.tables.table import Table

TABLE_COPY_PATTERN = f"{TABLE_FOLDER}(/({table_files.FILE_PATTERN}))?"


@dataclass(frozen=True)
class ExpansionJob:
    """What each task of the pass needs."""

    table: Table
    settings: ExpansionSettings
    threads_per_process: int

    @classmethod
    def prepare(
        cls,
        table: Table | Location,
        encoder: EncoderSource | None,
        language: str | None,
        m: int | None,
        store_text: bool,
        schema: Schema,
        copy: Path,
        workers: Workers,
    ) -> ExpansionJob:
        """Load the table, and write a `copy` of it, so that the output stands alone. `schema` is the collection's."""
        loaded = table if isinstance(table, Table) else Table.load(table)
        check_language(loaded.analyzer, language, "the table" if isinstance(table, Table) else table)
        loaded = loaded.with_encoder(encoder, workers.threads_per_process)
        table_files.write(loaded, copy)
        settings = ExpansionSettings(
            analyzer=loaded.analyzer.describe(),
            probe=loaded.probe,
            table=table_files.fingerprint(copy),
            method=loaded.method.name,
            long_queries=loaded.method.long_queries._asdict() if loaded.method.long_queries else None,
            scale=loaded.method.scale,
            gamma=loaded.method.gamma,
            m=loaded.new_terms(m),
            store_text=store_text or schema.keeps_records,
            store_raw=schema.keeps_records,
            passage_words=schema.passage_words,
            passage_overlap=schema.passage_overlap,
        )
        return cls(loaded, settings, workers.threads_per_process)

    def run(
        self, task: Callable[[Part, Path, ExpansionJob], dict[str, Any]], collection: Input, workers: Workers,
        parts_folder: Path, *, java: bool = False, is_append: bool = False, check_count: Callable[[int], object] = int,
    ) -> tuple[list[FinishedPart], Totals]:  # fmt: skip
        """`task` returns `ExpandedPart.finish()`, and more. `check_count` sees the documents so far, and may raise."""
        workers.check(WorkerNeeds(parts_folder, collection.paths, self.table.analyzer, java))
        if self.table.method.embeddings:
            embedding.announce_collection(self.table, collection, workers, parts_folder)
        parts, size = tasks.split(collection, workers, parts_folder)
        running = tasks.run(
            task, parts, self, settings=asdict(self.settings), workers=workers, folder=parts_folder,
            label="passages", total=size,
        )  # fmt: skip
        finished, totals, shredding = [], Totals(), Shredding()
        for part in recording.checked(running, collection):
            finished.append(part)
            totals += Totals(**part.result["totals"])
            check_count(totals.documents)
            shredding.add(Shredding(**part.result["shredding"]))
            if not is_append:  # an index has its analyzer already, and a few new passages do not speak for it
                shredding.check(self.table.analyzer, collection.name)
        if totals.empty and not totals.documents and not is_append:  # there, it may replace a passage by nothing
            raise no_word_error(collection.name)
        if not totals.documents + totals.empty:
            raise collection.empty_error()
        return finished, totals


def no_word_error(name: str) -> InputError:
    return InputError(f"{name}: no passage holds a word; check which column is the text")


class ExpandedPart:
    """A part's batches, to be gone through once. `totals` and `empty_ids` grow on the way."""

    def __init__(self, part: Part, folder: Path, job: ExpansionJob) -> None:
        self._rows, self._job = recording.read_and_record(part, folder), job
        self._vectors = embedding.KeptVectors(folder.parent, job.table, job.settings.table)
        self.totals, self.empty_ids, self._shredding = Totals(), list[str](), Shredding()

    def finish(self) -> dict[str, Any]:
        """Call this when the part's output is written. Returns what the job needs to know of it."""
        self._vectors.discard()
        return {"totals": asdict(self.totals), "shredding": asdict(self._shredding)}

    def __iter__(self) -> Iterator[QuantisedBatch]:
        table, settings = self._job.table, self._job.settings
        for rows in self._rows:
            ids, texts = rows.columns["id"], rows.texts()
            self._shredding.sample(table.analyzer, texts)
            vectors = self._vectors.of(texts) if table.method.embeddings else None
            weighted = table.expand_batch(texts, settings.m, vectors)
            batch, totals = quantise(
                ids, weighted, texts if settings.store_text else (), rows.columns.get("record", ())
            )
            self.totals += totals
            if totals.empty:
                self.empty_ids += compress(ids, weighted.body_postings == 0)
            yield batch
