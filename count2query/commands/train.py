"""Training pairs to a table."""

from typing import Any

from count2query.execution.starting import start_workers
from count2query.inputs.schemas import COLLECTION, PAIRS, QRELS, TOPICS
from count2query.inputs.sources import Source, resolve
from count2query.output import publishing
from count2query.output.locations import FolderKind, Location
from count2query.training.gathering import PairGatherer
from count2query.training.method_choice import train_method
from expander.analysis import registry as analyzers
from expander.errors import InputError
from expander.methods.trainer import TrainingOptions
from expander.methods.trainers import trainer_named
from expander.methods.votes_files import CANDIDATES
from expander.tables import files as table_files
from expander.tables.table import Table
from expander.training.held_out import MAX_POOL

TABLE = FolderKind("a table", (table_files.CONFIG, table_files.EXAMPLES, CANDIDATES), table_files.FILE_PATTERN)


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
    needs_wrong_answers = method is None or trainer_named(method).learns_to_rank
    options = TrainingOptions(min_count, budget, seed)
    if dataset is not None:
        collection, queries, qrels = (dataset if given is None else given for given in (collection, queries, qrels))
    rules = analyzers.make(analyzer, tokenizer=tokenizer)
    schema = COLLECTION.with_options(encoding, id=id_column, text=text_column)
    passages = None if collection is None else resolve(collection, schema)

    with publishing.folder(output, TABLE, overwrite) as workspace, start_workers(threads, scheduler) as workers:
        gatherer = PairGatherer(rules, MAX_POOL if needs_wrong_answers else 0, workers, workspace.parts)
        if pairs is not None and queries is None and qrels is None:
            data, texts = gatherer.from_pairs(resolve(pairs, PAIRS.with_options(encoding)), passages)
        elif pairs is None and passages is not None and queries is not None and qrels is not None:
            labels = resolve(queries, TOPICS.with_options(encoding)), resolve(qrels, QRELS.with_options(encoding))
            data, texts = gatherer.from_judgments(passages, *labels)
        else:
            raise InputError("give --collection with --queries and --qrels, or --dataset, or --pairs")
        trained, stats = train_method(data, method, options, workers)
        table = Table(rules, trained, stats={"pairs": int(data.count.sum()), **stats})
        table_files.write(table.with_examples(texts), workspace.staged)
        return Table.load(workspace.staged)
