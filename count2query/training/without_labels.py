"""Learn a table from a collection alone."""

import logging
from pathlib import Path

from count2query.execution import tasks
from count2query.execution.workers import Workers
from count2query.inputs.sources import Input
from count2query.passes.expansion import no_word_error
from count2query.passes.sampling import sample
from expander.analysis.registry import AnalyzerChoice
from expander.analysis.suitability import check_texts
from expander.methods.ranked.training import term_embeddings, unlabelled
from expander.methods.trainer import TrainingOptions
from expander.neural.encoder import TextEncoder
from expander.tables.table import Table
from expander.training.pairs import encode_sorted

log = logging.getLogger("count2query")


def learn(
    collection: Input, analyzer_for: AnalyzerChoice, encoder: TextEncoder | None, options: TrainingOptions,
    workers: Workers, parts_folder: Path, reads_again: bool = False,
) -> tuple[Table, Input]:  # fmt: skip
    """The table, and if the caller `reads_again`, the passages for that."""
    texts, again = sample(collection, options.seed, workers, parts_folder / tasks.EARLIER_PASS, reads_again)
    analyzer = analyzer_for(texts)
    check_texts(analyzer, texts, collection.name)
    terms, [passages] = encode_sorted(analyzer, texts)
    if not terms:
        raise no_word_error(collection.name)
    embeddings = term_embeddings.learn(encoder, analyzer, texts, passages, terms) if encoder else None
    method, _ = unlabelled.describe(passages, terms, options, workers.map_here, embeddings).table()
    stats = {"pairs": 0, "sampled_passages": len(texts), "seed": options.seed}
    return Table(analyzer, method, stats=stats).with_examples(texts, options.seed), again


def default_table(
    collection: Input, analyzer_for: AnalyzerChoice, encoder: TextEncoder | None, options: TrainingOptions,
    workers: Workers, parts_folder: Path,
) -> tuple[Table, Input]:  # fmt: skip
    """What `expand` and `index` use when they get no table."""
    table, again = learn(collection, analyzer_for, encoder, options, workers, parts_folder, reads_again=True)
    sampled = f"{table.stats['sampled_passages']:,}"
    log.info("no table was given, so one was learned from %s of the passages, with no labels", sampled)
    return table, again
