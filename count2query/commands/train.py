"""A collection, or training pairs, to a table."""

from typing import Any, Unpack

from count2query.commands.preparing import encoder_to_learn_with
from count2query.commands.rebuilding import SourceIndex
from count2query.execution.starting import start_workers
from count2query.inputs.options import ReadKeywords, ReadOptions
from count2query.inputs.schemas import COLLECTION, PAIRS, QRELS, TRAINING_QUERIES
from count2query.inputs.sources import Input, Source
from count2query.output import publishing
from count2query.output.locations import FolderKind
from count2query.training import without_labels
from count2query.training.embedded_pairs import with_embeddings
from count2query.training.gathering import JudgedQueries, PairGatherer, PairsFile
from count2query.training.method_choice import train_method
from expander.analysis import registry as analyzers
from expander.analysis.suitability import check_texts
from expander.errors import InputError, check_number
from expander.methods.method import Method
from expander.methods.trainer import TrainingOptions
from expander.methods.trainers import trainer_named
from expander.methods.votes_files import CANDIDATES
from expander.neural.encoder import EncoderSource
from expander.paths import Location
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
    min_grade: float | None = None,
    query_column: str | int | None = None,
    passage_column: str | int | None = None,
    label_column: str | int | None = None,
    method: str | None = None,
    encoder: EncoderSource | None = None,
    analyzer: str | None = None,
    language: str | None = None,
    tokenizer: str | None = None,
    min_count: int | None = None,
    budget: float | None = None,
    seed: int = 0,
    overwrite: bool = False,
    threads: int | None = None,
    scheduler: Any = None,
    **reading: Unpack[ReadKeywords],
) -> Table:
    """Learn a table from `collection`, `queries` and `qrels`, from an ir_datasets id, or from `pairs`.

    A `collection` alone gives a table with no labels.
    With no `method`, whatever ranks held-out pairs best. `budget` caps the postings, as a multiple of BM25's.
    """
    needs_wrong_answers = method is None or trainer_named(method).learns_to_rank
    if encoder is not None and not needs_wrong_answers:
        raise InputError(f"--method {method} uses no encoder; leave out one of them")
    options = TrainingOptions(min_count, budget, seed)
    if dataset is not None:
        if all(given is not None for given in (collection, queries, qrels)):
            raise InputError("--collection, --queries and --qrels leave --dataset nothing to supply; leave it out")
        collection, queries, qrels = (dataset if given is None else given for given in (collection, queries, qrels))
    if min_grade is not None:
        check_number("--min-grade", min_grade, -1e9, 1e9)

    files = ReadOptions(**reading)
    passages = None if collection is None else files.main(collection, COLLECTION)
    query, grade = ("--query-column", query_column), ("--label-column", label_column)
    labels: PairsFile | JudgedQueries | Input
    if pairs is not None and queries is None and qrels is None:
        find = files.other if passages else files.main
        found = find(pairs, PAIRS, query=query, text=("--passage-column", passage_column), grade=grade)
        labels = PairsFile(found, passages, min_grade)
    elif pairs is None and passages is not None and queries is not None and qrels is not None:
        if passage_column is not None:
            raise InputError("--passage-column is for --pairs; for the collection, give --text-column")
        topics, judgments = files.other(queries, TRAINING_QUERIES, text=query), files.other(qrels, QRELS, grade=grade)
        labels = JudgedQueries(passages, topics, judgments, min_grade)
    elif passages is not None and pairs is None and queries is None and qrels is None:
        for_pairs = {"--method counts": method == "counts" or None, "--min-count": min_count, "--min-grade": min_grade}
        for flag, value in [*for_pairs.items(), query, grade, ("--passage-column", passage_column)]:
            if value is not None:
                raise InputError(f"{flag} needs labels; leave it out, or give --queries and --qrels, or --pairs")
        labels = passages
    else:
        raise InputError("give --collection, alone or with --queries and --qrels; or --dataset; or --pairs")
    files.refuse_unused()
    source, names_analyzer = SourceIndex.of(collection), analyzer is not None or tokenizer is not None
    if analyzer is None:
        analyzer = "stem" if method == "counts" and language is None else analyzers.DEFAULT  # the published recipe's
    analyzer_for = analyzers.choice(analyzer, language=language, tokenizer=tokenizer)
    if source and not names_analyzer:
        analyzer_for = source.analyzer_choice(language)

    with (
        publishing.folder(output, TABLE, overwrite) as workspace,
        start_workers(threads, scheduler, works_here_too=True) as workers,
    ):
        model = encoder_to_learn_with(encoder, source, workers) if needs_wrong_answers else None
        if isinstance(labels, Input):
            table, _ = without_labels.learn(labels, analyzer_for, model, options, workers, workspace.parts)
        else:
            gatherer = PairGatherer(
                analyzer_for, MAX_POOL if needs_wrong_answers else 0, workers, workspace.parts, seed
            )
            rules, data, texts = gatherer.gather(labels)
            check_texts(rules, texts, labels[0].name)
            if model:
                data = with_embeddings(data, texts, rules, model, workers, workspace.parts)
            trained, stats = train_method(data, method, options, workers)
            _check_useful(trained, min_count)
            table = Table(rules, trained, stats={"pairs": int(data.count.sum())} | stats).with_examples(texts, seed)
        table_files.write(table, workspace.staged)
        written = Table.load(workspace.staged)
        return written.with_encoder(model) if written.method.embeddings else written


def _check_useful(method: Method, min_count: int | None) -> None:
    if method.name == "counts" and not method.votes.rows:
        lower = "" if min_count == 1 else ", or --min-count 1"
        problem = "no passage word goes with another query word often enough, so the table would have no rows"
        raise InputError(f"{problem}; give more pairs{lower}")
    if not method.new_terms:
        raise InputError("the passages are so short that this budget leaves room for no term; raise --budget")
