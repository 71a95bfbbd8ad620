"""The commands that read an index."""

import logging
from typing import Any

import count2query
from count2query.cli import flags

log = logging.getLogger("count2query")


def add_commands(commands: Any) -> None:
    parser = flags.command(commands, "search", search)
    parser.add_argument("--index", metavar="DIR", required=True)
    topics_help = f"{flags.SOURCE}; or msmarco-passage-dev-subset, dl19-passage or dl20"
    parser.add_argument("--topics", metavar="Q", required=True, help=topics_help)
    parser.add_argument("--output", metavar="RUN", required=True, help="the run file to write, or -")
    parser.add_argument("--output-format", choices=["trec", "msmarco"], default="trec", help="default: trec")
    parser.add_argument("--hits", type=int, metavar="N", default=1000, help="default: 1000")
    parser.add_argument("--bm25", action="store_true", help="accepted, as in Pyserini; it is always on")
    parser.add_argument("--batch-size", type=int, metavar="N", help="accepted, as in Pyserini")
    flags.scoring(parser)
    flags.threads(parser)
    flags.columns(parser, "topics")


def search(
    *, index: str, topics: str, output: str, output_format: str, hits: int, bm25: bool, batch_size: int | None,
    threads: int | None, id_column: str | None, text_column: str | None, encoding: str | None, **scoring: Any,
) -> None:  # fmt: skip
    """Search an index, and write a run."""
    from count2query.formats import labels, schemas
    from count2query.jobs import publishing
    from count2query.jobs.search import write_run

    queries = labels.read_topics(topics, schemas.TOPICS.with_options(encoding, id=id_column, text=text_column))
    with count2query.Searcher(index, **scoring) as searcher, publishing.file(output, [topics, index]) as out:
        unanswered = write_run(searcher, queries, out, hits=hits, threads=threads, output_format=output_format)
    log.info("%s: %s topics%s", output, f"{len(queries):,}", f", {unanswered:,} with no hit" if unanswered else "")
