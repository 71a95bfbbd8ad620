"""Results in memory to a run file."""

import numpy as np

from count2query.inputs.options import ReadOptions
from count2query.inputs.runs import ranking_of, read_run
from count2query.inputs.schemas import RUN
from count2query.inputs.sources import Source
from count2query.output import file_kinds, publishing
from count2query.output.runs import RunFormat
from expander.paths import Location
from lucene_fields.hits import Hits


def write_run(results: Source, output: Location, *, output_format: str | None = None, tag: str | None = None) -> None:
    """`results` is what `batch_search` or `rerank` returns, or any other run. It is written as `search` writes one."""
    run_format, run = RunFormat.of(output_format, tag), read_run(ReadOptions().run(results, RUN, None))
    with publishing.file(output, file_kinds.run(output_format), [results]) as out:
        for qid, ids in ranking_of(run).items():
            out.write(run_format.lines({qid: Hits.of(ids, np.array([run[qid][docid] for docid in ids]))}))
