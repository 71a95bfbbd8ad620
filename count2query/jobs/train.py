"""Training pairs to a table."""

from count2query.formats.sources import Source
from count2query.jobs import publishing, training_data
from count2query.jobs.expand import TABLE_FILES
from count2query.jobs.publishing import Kind, Location
from count2query.jobs.workers import working
from expander import analyzers, counting, table_files
from expander.errors import InputError, check_count
from expander.table import Table
from expander.weighting import Recipe

TABLE = Kind("a table", table_files.EXAMPLES, TABLE_FILES)


def train(
    output: Location,
    *,
    collection: Source | None = None,
    queries: Source | None = None,
    qrels: Source | None = None,
    dataset: str | None = None,
    pairs: Source | None = None,
    method: str | None = None,
    analyzer: str = "stem",
    tokenizer: str | None = None,
    min_count: int | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    id_column: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Learn a table from `collection`, `queries` and `qrels`, from an ir_datasets id, or from `pairs`."""
    if method not in (None, "counts"):
        raise InputError(f"there is no method {method!r}; choose counts")
    min_count = check_count("--min-count", counting.MIN_COUNT if min_count is None else min_count)
    if dataset is not None:
        collection, queries, qrels = (dataset if given is None else given for given in (collection, queries, qrels))
    inputs = training_data.Inputs(collection, queries, qrels, pairs, id_column, text_column, encoding)
    rules = analyzers.make(analyzer, tokenizer)
    with publishing.folder(output, TABLE, overwrite) as workspace, working(threads) as workers:
        data, passages = training_data.gather(inputs, rules, 0, workers, workspace.parts)
        votes, _ = counting.votes_from(data, counting.best_rows(counting.count(data, workers.map), min_count))
        stats = {"pairs": int(data.count.sum()), "min_count": min_count}
        table_files.write(Table(rules, votes, Recipe(), stats=stats).with_examples(passages), workspace.staged)
        return Table.load(workspace.staged)
