"""Fit the built-in network on the data sets' training splits, or try a design by leaving out one set at a time."""

import argparse
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from count2query.cli.main import guarded
from count2query.execution.workers import Workers
from eval.data import Data
from eval.kept_encoder import KeptEncoder
from eval.network import fitting, long_queries
from eval.network.tasks import SHAPES, Task, large_tasks, tasks_of, with_real_queries
from expander.methods.ranked import built_in
from expander.methods.ranked.features import ALL_FEATURE_NAMES

# Most sets' queries were written with the passage in view, and would teach that an encoder adds little.
_REPEATS_OF_REAL_QUERIES = 2


def run(
    datas: list[Data],
    leave_out: bool,
    rules: bool,
    without: list[str],
    seed: int,
    output: Path | None,
    encoder: str | None,
    work: Path,
) -> None:
    kept = KeptEncoder.in_folder(encoder, work) if encoder else None
    with threadpool_limits(1):
        tasks = [task for data in datas for task in tasks_of(data, seed, kept)]
        if rules:
            tasks = list(filter(long_queries.has_long_queries, tasks))
            with Workers() as workers:
                long_queries.report(tasks, workers.map_here(long_queries.gains, tasks))
            return
        if leave_out:  # with no large task, since each holds every set's passages
            _report_left_out(tasks, [data.name for data in datas], without, seed)
        else:
            tasks += large_tasks(datas, seed, kept)
            tasks += with_real_queries(tasks) * _REPEATS_OF_REAL_QUERIES if encoder else []
            built_in.write(
                fitting.fit(tasks, without, seed), output or (built_in.ENCODER_FILE if encoder else built_in.FILE)
            )


def _report_left_out(tasks: list[Task], names: list[str], without: list[str], seed: int) -> None:
    def gains(name: str) -> list[float]:
        network = fitting.fit([task for task in tasks if task.data != name], without, seed)
        return [fitting.gain(task, network) for task in tasks if task.data == name]

    with Workers() as workers:
        rows = dict(zip(names, workers.map_here(gains, names), strict=True))
    print(f"| change in nDCG@10 | {' | '.join(SHAPES)} |\n|{' --- |' * (1 + len(SHAPES))}")
    for name, row in (rows | {"mean": np.mean(list(rows.values()), axis=0)}).items():
        print(f"| {name} | {' | '.join(f'{change:+.3f}' for change in row)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m eval.network", description=__doc__)
    parser.add_argument("datas", metavar="data", nargs="+")
    parser.add_argument("--leave-out", action="store_true", help="print each set's gain when it is left out")
    parser.add_argument("--rules", action="store_true", help="print each rule for long queries, the best first")
    parser.add_argument("--without", nargs="+", default=[], choices=ALL_FEATURE_NAMES, metavar="FEATURE")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, help="default: the product's own file")
    parser.add_argument("--passages", type=int, metavar="N", help="of each set, at most")
    parser.add_argument("--encoder", metavar="MODEL", help="fit the network for tables that have an encoder")
    parser.add_argument(
        "--work", type=Path, default=Path("runs/quality"), help="for its vectors (default: %(default)s)"
    )
    options = parser.parse_args()
    if options.encoder and (options.leave_out or options.rules):
        parser.error("--leave-out and --rules are for the network with no encoder")
    options.datas = [Data(source, options.passages) for source in options.datas]
    del options.passages
    raise SystemExit(guarded(lambda: run(**vars(options))))
