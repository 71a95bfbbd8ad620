"""Quality against the number of training pairs."""

from dataclasses import replace

from matplotlib.figure import Figure

from eval.data import Data
from eval.labels.tables import BM25, NO_LABELS, TRAINED
from eval.quality.lab import Lab

_PAIRS = 100, 1000, 10_000


def report(lab: Lab, datas: list[Data]) -> None:
    """The plot goes in the work folder."""
    figure = Figure(figsize=(4 * len(datas), 3.2), layout="constrained")
    for data, axes in zip(datas, figure.subplots(1, len(datas), squeeze=False)[0], strict=True):
        total = sum(map(len, data.qrels("train").values()))
        some = {pairs: replace(TRAINED, max_pairs=pairs) for pairs in _PAIRS if pairs < total}
        systems = {0: NO_LABELS, **some, total: TRAINED}
        means = [lab.main_run(system, data, data).scores[data.measure].mean() for system in systems.values()]
        print(data.name, *(f"{pairs:,}: {mean:.3f}" for pairs, mean in zip(systems, means, strict=True)), sep="   ")

        axes.plot(list(systems), means, marker="o", label="count2query train")
        for pairs, mean in zip(systems, means, strict=True):
            axes.annotate(f"{mean:.3f}", (pairs, mean), xytext=(-28, 4), textcoords="offset points", fontsize=8)
        axes.axhline(lab.main_run(BM25, data, data).scores[data.measure].mean(), color="grey", label="BM25")
        axes.set_xscale("symlog", linthresh=100)
        axes.set(xlabel="training pairs", ylabel=data.measure, title=data.name, xlim=(-60, 2 * total))
        axes.margins(y=0.1)
        axes.legend(frameon=False, loc="upper left")
    figure.savefig(lab.folder / "pairs.png", dpi=110)
