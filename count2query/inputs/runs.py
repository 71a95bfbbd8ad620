"""Read runs: TREC's, MS MARCO's, ColBERT's, and JSON's objects by topic."""

from itertools import groupby, pairwise

from count2query.inputs.positions import ITERATIONS, counts_from
from count2query.inputs.rows import Rows
from count2query.inputs.schemas import RUN
from count2query.inputs.sources import Input, Source, resolve
from expander.errors import InputError

type Run = dict[str, dict[str, float]]
type Ranking = dict[str, list[str]]

_MAX_RANK = 2**24


def read_run(source: Source | Input) -> Run:
    """Scores by topic and passage. A run with no scores gets the negated ranks."""
    source = resolve(source, RUN)
    run: Run = {}
    is_unnamed = None
    for rows in source.read():
        if is_unnamed not in (None, "rank or score" in rows.columns):
            raise rows.error(0, "has other columns than the files before it; give each run on its own")
        is_unnamed = "rank or score" in rows.columns
        _add_hits(rows, _scores(rows), run)
    if is_unnamed and _holds_ranks(run, source.name):
        return {qid: {docid: -rank for docid, rank in hits.items()} for qid, hits in run.items()}
    return run


def ranking_of(run: Run, depth: int | None = None) -> Ranking:
    """Tied hits keep the file's order."""
    return {qid: sorted(hits, key=hits.__getitem__, reverse=True)[:depth] for qid, hits in run.items()}


def _scores(rows: Rows) -> list[float]:
    if set(rows.columns["passage"]) <= ITERATIONS and "rank" in rows.columns and "score" in rows.columns:
        raise rows.error(0, "holds judgments, or a run with no ranks; give judgments as --qrels, or add the ranks")
    for role in "score", "rank or score":
        if role in rows.columns:
            return rows.numbers(role)
    if "rank" not in rows.columns:
        raise rows.error(0, "has neither a score nor a rank; add one")
    return [-float(rank) for rank in rows.whole_numbers("rank", 0, _MAX_RANK)]


def _add_hits(rows: Rows, scores: list[float], run: Run) -> None:
    docids, start = rows.ids("passage"), 0
    for qid, group in groupby(rows.ids("query")):
        stop, hits = start + len(list(group)), run.setdefault(qid, {})
        known = len(hits)
        hits.update(zip(docids[start:stop], scores[start:stop], strict=True))
        if len(hits) != known + stop - start:
            seen = set(list(hits)[:known])
            for row in range(start, stop):
                if docids[row] in seen:
                    raise rows.error(row, f"lists {docids[row]!r} a second time for topic {qid!r}; keep one")
                seen.add(docids[row])
        start = stop


def _holds_ranks(run: Run, name: str) -> bool:
    """Whether a third column with no name is ranks, or scores. Down a topic's lines, ranks rise and scores fall."""
    columns = [list(hits.values()) for hits in run.values()]
    rises = all(above < below for column in columns for above, below in pairwise(column))
    falls = all(above >= below for column in columns for above, below in pairwise(column))
    is_whole = all(value >= 0 and value.is_integer() for column in columns for value in column)
    counts_up = all(counts_from(0, column) or counts_from(1, column) for column in map(sorted, columns))
    if is_whole and (rises or (counts_up and not falls)):
        return True
    if (falls and not counts_up) or not (is_whole or rises):
        return False
    cure = "start it with a header row of qid, docid and either rank or score"
    raise InputError(f"{name}: its third column could be ranks or scores; {cure}")
