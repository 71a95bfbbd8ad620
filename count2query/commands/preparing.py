"""What `expand` and `index` do first: get the table, or learn one."""

from pathlib import Path

from count2query.execution.workers import Workers
from count2query.inputs.sources import Input
from count2query.passes.expansion import ExpansionJob
from expander.paths import Location
from expander.tables.table import Table


def prepare_expansion(
    passages: Input, table: Table | Location | None, language: str | None, m: int | None, store_text: bool,
    table_copy: Path, workers: Workers, parts_folder: Path,
) -> tuple[ExpansionJob, Input]:  # fmt: skip
    """The job, and the passages to read for it: a copy, if learning has used up a pipe."""
    schema = passages.schema
    if table is None:
        from count2query.training.without_labels import default_table  # SciPy takes a second to load

        table, passages = default_table(passages, language, workers, parts_folder)
    return ExpansionJob.prepare(table, language, m, store_text, schema, table_copy, workers), passages
