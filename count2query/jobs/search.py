"""Topics to a run file."""

from collections.abc import Mapping
from itertools import batched
from typing import IO

from count2query.formats import runs
from count2query.jobs.searcher import Searcher
from count2query.jobs.workers import progress
from expander.errors import check_count

_HITS_PER_BATCH = 128_000


def write_run(
    searcher: Searcher, topics: Mapping[str, str], out: IO[bytes], *, hits: int, threads: int | None, output_format: str
) -> int:
    """Returns how many topics found nothing."""
    batch_size = min(max(_HITS_PER_BATCH // check_count("--hits", hits, high=2**63), 8), 1024)
    unanswered = 0
    with progress("topics", len(topics), "") as bar:
        for qids in batched(topics, batch_size):
            results = searcher.batch_search([topics[qid] for qid in qids], qids, hits, threads)
            out.write(runs.lines(results, output_format))
            unanswered += sum(not found for found in results.values())
            bar.update(len(qids))
    return unanswered
