"""Read run files, in the TREC and the MS MARCO format."""

from itertools import groupby

from count2query.inputs.schemas import RUN
from count2query.inputs.sources import Input, Source, resolve

type Run = dict[str, dict[str, float]]


def read_run(source: Source | Input) -> Run:
    """Scores by topic and passage. A run with no scores gets the negated ranks."""
    run: Run = {}
    for rows in resolve(source, RUN).read():
        if "score" in rows.columns:
            scores = rows.numbers("score")
        elif "rank" in rows.columns:
            scores = [-float(rank) for rank in rows.whole_numbers("rank", 0, 2**24)]
        else:
            raise rows.error(0, "has neither a score nor a rank; add one")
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
    return run
