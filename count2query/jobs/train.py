"""Training pairs to a table."""

from typing import Any

from count2query.formats.sources import Source
from count2query.jobs import methods, publishing, training_data
from count2query.jobs.locations import Kind, Location
from count2query.jobs.workers import working
from expander import analyzers, table_files
from expander.ranked.trial import MAX_POOL
from expander.table import Table
from expander.votes_files import CANDIDATES

TABLE = Kind("a table", (table_files.CONFIG, table_files.EXAMPLES, CANDIDATES), table_files.FILE_PATTERN)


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
    budget: float | None = None,
    seed: int = 0,
    overwrite: bool = False,
    threads: int | None = None,
    scheduler: Any = None,
    id_column: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Learn a table from `collection`, `queries` and `qrels`, from an ir_datasets id, or from `pairs`.

    With no `method`, the one that ranks held-out pairs better. `budget` caps the postings, as a multiple of BM25's.
    """
    plan = methods.Plan(method, min_count, budget, seed)
    if dataset is not None:
        collection, queries, qrels = (dataset if given is None else given for given in (collection, queries, qrels))
    inputs = training_data.Inputs(collection, queries, qrels, pairs, id_column, text_column, encoding)
    rules = analyzers.make(analyzer, tokenizer)
    with publishing.folder(output, TABLE, overwrite) as workspace, working(threads, scheduler) as workers:
        sample = 0 if method == "counts" else MAX_POOL
        data, passages = training_data.gather(inputs, rules, sample, workers, workspace.parts)
        votes, weighting, stats = methods.learn(data, plan, workers)
        table = Table(rules, votes, weighting, stats={"pairs": int(data.count.sum()), **stats})
        table_files.write(table.with_examples(passages), workspace.staged)
        return Table.load(workspace.staged)
