"""Topics to a run file."""

from collections.abc import Mapping
from itertools import batched
from typing import IO

from count2query.formats import runs
from count2query.jobs.searcher import Searcher
from count2query.jobs.workers import progress, working
from expander.errors import check_count

_HITS_PER_BATCH = 32_000


def write_run(
    searcher: Searcher, topics: Mapping[str, str], out: IO[bytes], *, hits: int, threads: int | None, output_format: str
) -> int:
    """Returns how many topics found nothing."""
    batch_size = min(max(_HITS_PER_BATCH // check_count("--hits", hits, high=2**63), 1), 256)

    def answer(qids: tuple[str, ...]) -> tuple[bytes, int, int]:
        results = searcher.batch_search([topics[qid] for qid in qids], qids, hits, threads=1)
        return runs.lines(results, output_format), len(qids), sum(not found for found in results.values())

    unanswered = 0
    with working(threads) as workers, progress("topics", len(topics), "") as bar:
        for lines, asked, empty in workers.map(answer, batched(topics, batch_size)):
            out.write(lines)
            unanswered += empty
            bar.update(asked)
    return unanswered
