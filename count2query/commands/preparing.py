"""What `expand` and `index` do first: get the table, or learn one."""

from pathlib import Path

from count2query.commands.rebuilding import SourceIndex
from count2query.execution.workers import Workers
from count2query.inputs.sources import Input
from count2query.passes.expansion import ExpansionJob
from expander.analysis import registry as analyzers
from expander.methods.trainer import TrainingOptions
from expander.neural.encoder import EncoderSource, TextEncoder
from expander.paths import Location
from expander.tables.table import Table


def prepare_expansion(
    passages: Input, source: SourceIndex | None, table: Table | Location | None, encoder: EncoderSource | None,
    language: str | None, m: int | None, store_text: bool, table_copy: Path, workers: Workers, parts_folder: Path,
) -> tuple[ExpansionJob, Input]:  # fmt: skip
    """The job, and the passages to read for it: a copy, if learning has used up a pipe."""
    schema = passages.schema
    if source and table is None:
        table, m = source.table_to_keep(language), source.m if m is None else m
    if table is None:
        from count2query.training.without_labels import default_table  # SciPy takes a second to load

        analyzer_for = source.analyzer_choice(language) if source else analyzers.choice(language=language)
        options = TrainingOptions(budget=source.budget if source else None)
        encoder = encoder_to_learn_with(encoder, source, workers)
        table, passages = default_table(passages, analyzer_for, encoder, options, workers, parts_folder)
    return ExpansionJob.prepare(table, encoder, language, m, store_text, schema, table_copy, workers), passages


def encoder_to_learn_with(
    given: EncoderSource | None, source: SourceIndex | None, workers: Workers
) -> TextEncoder | None:
    """An index that is the collection brings its own, unless the user names another, or `none`."""
    if given is None and source:
        given = source.encoder
    return None if given is None or given == "none" else TextEncoder.of(given, workers.threads_per_process)
