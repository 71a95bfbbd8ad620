"""The commands of the second stage: rerank and train-reranker."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import count2query
from count2query.cli import flags
from count2query.reranking.layout import DEFAULT_MODEL
from expander.errors import InputError, check_count, require


def add_commands(commands: Any) -> None:
    parser = flags.command(commands, "rerank", rerank)
    _add_inputs(parser)
    parser.add_argument("--run", metavar="RUN", required=True, help="the run to rerank")
    parser.add_argument("--output", metavar="RUN", required=True, help="a file, or -")
    parser.add_argument("--model", metavar="NAME", default=DEFAULT_MODEL, help="default: %(default)s")
    parser.add_argument("--layout", choices=["bm25cat", "plain"], help="only for a model that does not record it")
    parser.add_argument(
        "--precision", choices=["auto", "full"], default="auto", help="auto is bfloat16 where it is fast"
    )
    flags.output_format(parser)

    parser = flags.command(commands, "train-reranker", train_reranker)
    _add_inputs(parser)
    teacher = parser.add_mutually_exclusive_group(required=True)
    teacher.add_argument(
        "--teacher-scores", metavar="FILE", help="a TREC run, or lines of two scores, a topic and two ids"
    )
    teacher.add_argument("--teacher", metavar="NAME", help="or a cross-encoder, to score --run")
    parser.add_argument("--run", metavar="RUN", help="the candidates for --teacher")
    parser.add_argument("--output", metavar="DIR", required=True, help="the folder to write")
    parser.add_argument(
        "--model",
        metavar="NAME",
        default="microsoft/MiniLM-L12-H384-uncased",
        help="to start from (default: %(default)s)",
    )
    parser.add_argument("--no-score", action="store_true", help="train the twin that reads no BM25 score")
    for flag, default in {
        "--batch-size": 32,
        "--learning-rate": 7e-6,
        "--epochs": 1,
        "--max-pairs": 5_000_000,
        "--seed": 0,
    }.items():
        parser.add_argument(flag, type=type(default), metavar="X", default=default, help="default: %(default)s")
    flags.overwrite(parser)


def _add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--index", metavar="DIR", required=True)
    parser.add_argument("--topics", "--queries", metavar="Q", required=True, help=flags.SOURCE)
    parser.add_argument("--collection", metavar="C", help="the passages, if the index does not store their text")
    parser.add_argument(
        "--depth", type=int, metavar="N", default=100, help="hits of the run for each topic (default: 100)"
    )
    parser.add_argument("--bm25-index", metavar="DIR", help="where to keep the stock index (default: DIR.stock-bm25)")
    flags.columns(parser, "collection")
    flags.run_encoding(parser)


@contextmanager
def _inputs(options: dict[str, Any]) -> Iterator[tuple[dict[str, str], Any]]:
    from count2query.formats import labels, schemas
    from count2query.reranking.passages import Passages

    require("sentence_transformers", "rerank")
    check_count("--depth", options["depth"])
    topics = labels.read_topics(options["topics"], schemas.TOPICS.with_options(options["encoding"]))
    schema = schemas.COLLECTION.with_options(options["encoding"], id=options["id_column"], text=options["text_column"])
    with count2query.Searcher(options["index"]) as searcher:
        yield topics, Passages(searcher, options["collection"], schema, options["bm25_index"])


def _read_ranking(run: str, options: dict[str, Any], depth: int | None = None) -> dict[str, list[str]]:
    from count2query.formats import runs, schemas
    from count2query.reranking.rerank import ranking_of

    return ranking_of(runs.read_run(run, schemas.RUN.with_options(options["run_encoding"])), depth)


def rerank(
    run: str, output: str, model: str, layout: str | None, precision: str, output_format: str, **options: Any
) -> None:
    """Rerank a run with a cross-encoder."""
    from count2query.formats import runs
    from count2query.jobs import publishing
    from count2query.reranking.rerank import Pairs, reranked

    depth, kept = options["depth"], [run, options["index"], options["topics"], options["collection"]]
    with _inputs(options) as (topics, passages), publishing.file(output, kept) as out:
        ranking = _read_ranking(run, options)
        pairs = Pairs.of(topics, {qid: ids[:depth] for qid, ids in ranking.items()}, passages, run)
        logits = pairs.scores(count2query.Reranker(model, layout=layout, precision=precision))
        for qid, hits in reranked(ranking, depth, logits):
            out.write(runs.lines({qid: hits}, output_format))


def train_reranker(
    teacher_scores: str | None, teacher: str | None, run: str | None, output: str, model: str, no_score: bool,
    overwrite: bool, **options: Any,
) -> None:  # fmt: skip
    """Distil a BM25CAT cross-encoder from a teacher."""
    import numpy as np

    from count2query.formats import labels, schemas
    from count2query.jobs import publishing
    from count2query.reranking import distil, layout, teaching

    if (teacher is None) != (run is None):
        raise InputError("give --teacher with --run, or --teacher-scores alone")
    settings = distil.Settings(**{name: options[name] for name in distil.Settings.__annotations__})
    with _inputs(options) as (topics, passages), publishing.folder(output, distil.MODEL, overwrite) as workspace:
        if teacher is None:
            scored = labels.read_teacher(str(teacher_scores), schemas.TEACHER.with_options(options["run_encoding"]))
            pairs, targets = teaching.from_scores(scored, topics, passages, str(teacher_scores), settings.max_pairs)
        else:
            ranking = _read_ranking(str(run), options, options["depth"])
            pairs, targets = teaching.from_model(teacher, ranking, topics, passages, str(run), settings.max_pairs)
        shape = layout.TWIN if no_score else layout.BM25CAT
        errors = distil.distil(model, shape, pairs.inputs(shape), targets, settings, workspace.staged)
    tenth = len(errors) // 10 + 1
    first, last = np.mean(errors[:tenth]), np.mean(errors[-tenth:])
    print(f"{output}: {len(targets):,} pairs; squared error from {first:.3f} to {last:.3f}")
