"""Quality against the number of training pairs."""

from dataclasses import replace
from statistics import fmean

from matplotlib.figure import Figure

from eval.data import Data
from eval.labels.tables import BM25, NO_LABELS, TRAINED
from eval.quality.lab import Lab

_DRAWS = {100: 3, 1000: 3, 10_000: 1}  # by the number of pairs. A few pairs may be lucky or unlucky.


def report(lab: Lab, datas: list[Data]) -> None:
    """The plot goes in the work folder."""
    figure = Figure(figsize=(4 * len(datas), 3.2), layout="constrained")
    for data, axes in zip(datas, figure.subplots(1, len(datas), squeeze=False)[0], strict=True):
        total = sum(map(len, data.qrels("train").values()))
        systems = {0: [NO_LABELS]}
        for pairs, draws in _DRAWS.items():
            if pairs < total:
                systems[pairs] = [replace(TRAINED, max_pairs=pairs, draw=draw) for draw in range(draws)]
        systems[total] = [TRAINED]

        means = []
        for pairs, drawn in systems.items():
            values = [lab.main_run(system, data, data).scores[data.measure].mean() for system in drawn]
            print(data.name, f"{pairs:,}:", *(f"{value:.3f}" for value in values), flush=True)
            means.append(fmean(values))
            axes.plot([pairs] * len(values), values, ".", color="C0", alpha=0.5)
            axes.annotate(f"{means[-1]:.3f}", (pairs, means[-1]), xytext=(-28, 4), textcoords="offset points", size=8)
        axes.plot(list(systems), means, marker="o", label="count2query train")
        axes.axhline(lab.main_run(BM25, data, data).scores[data.measure].mean(), color="grey", label="BM25")
        axes.set_xscale("symlog", linthresh=100)
        axes.set(xlabel="training pairs", ylabel=data.measure, title=data.name, xlim=(-60, 2 * total))
        axes.margins(y=0.1)
        axes.legend(frameon=False, loc="upper left")
    figure.savefig(lab.folder / "pairs.png", dpi=110)
