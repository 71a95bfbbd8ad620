"""A row for each data set."""

from dataclasses import replace

from count2query.measures.significance import compare
from eval.data import Data
from eval.kept_encoder import MINILM
from eval.labels.long_documents import in_twenties
from eval.quality.lab import Lab, System
from expander.kernels.arrays import Array

BM25 = System(has_table=False, search={"lambda_": 0})
OTHER_BM25 = System(has_table=False, search={"lambda_": 0, "k1": 1.2, "b": 0.75})
BM25_UNDER_RULE = System(has_table=False, search={"lambda_": 0}, under_rule=True)
NO_LABELS = System(has_table=False)
COUNTS = System(train={"method": "counts"})
TRAINED = System()


def without_labels(lab: Lab, datas: list[Data]) -> None:
    _header("data", "measure", "BM25", "k1 1.2, b 0.75", "under the rule", "no labels", "change", "p", "postings")
    for data in [*datas, *(in_twenties(data, lab.folder) for data in datas if data.name == "squad")]:
        outcomes = [lab.main_run(system, data, data) for system in (BM25, OTHER_BM25, BM25_UNDER_RULE, NO_LABELS)]
        main = [outcome.scores[data.measure] for outcome in outcomes]
        _row(data.name, data.measure, *map(_mean, main), *_test(main[0], main[-1]), f"{outcomes[-1].postings:.2f}x")


def with_labels(lab: Lab, datas: list[Data]) -> None:
    """The first set's tables are also tried on long documents."""
    _header("data", "measure", "counts", "trained", "from BM25", "from no labels", "p", "R@100: BM25, trained")
    long = [(in_twenties(data, lab.folder), datas[0]) for data in datas if data.name == "squad"]
    for data, trained_on in [*zip(datas, datas, strict=True), *long]:
        outcomes = [lab.main_run(system, data, trained_on) for system in (BM25, COUNTS, NO_LABELS, TRAINED)]
        bm25, counts, no_labels, trained = (outcome.scores[data.measure] for outcome in outcomes)
        recalls = ", ".join(_mean(outcome.scores["R@100"]) for outcome in (outcomes[0], outcomes[-1]))
        name = data.name if data is trained_on else f"{data.name}, trained on {trained_on.name}"
        from_bm25, _ = _test(bm25, trained)
        _row(name, data.measure, _mean(counts), _mean(trained), from_bm25, *_test(no_labels, trained), recalls)


def with_encoder(lab: Lab, datas: list[Data], model: str = MINILM) -> None:
    _header("data", "measure", "BM25", "no encoder", "with it", "change", "p", "the model alone", "hybrid")
    baselines = System(dense=model), System(dense=model, is_hybrid=True)
    for data in datas:
        systems = BM25, NO_LABELS, replace(NO_LABELS, encoder=model), *baselines
        scores = [lab.main_run(system, data, data).scores[data.measure] for system in systems]
        means = list(map(_mean, scores))
        _row(data.name, data.measure, *means[:3], *_test(scores[1], scores[2]), *means[3:])


def with_both(lab: Lab, datas: list[Data], model: str = MINILM) -> None:
    """Labels and an encoder, apart and together, on each split."""
    _header("data", "measure", "neither", "labels", "encoder", "both", "the model alone")
    systems = (
        NO_LABELS,
        TRAINED,
        replace(NO_LABELS, encoder=model),
        replace(TRAINED, encoder=model),
        System(dense=model),
    )
    for data in datas:
        for split in data.splits:
            measure = data.measure if split == data.main_split else "nDCG@10"
            outcomes = (lab.run(system, data, split, [measure], data) for system in systems)
            _row(f"{data.name}, {split}", measure, *(_mean(outcome.scores[measure]) for outcome in outcomes))


def _header(*names: str) -> None:
    _row(*names)
    _row(*["---"] * len(names))


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _mean(scores: Array) -> str:
    return f"{scores.mean():.3f}"


def _test(before: Array, after: Array) -> tuple[str, str]:
    difference = compare(before, after)
    return f"{difference.change:+.3f}", f"{difference.p:.1g}"
