"""A study's outcomes as a Markdown table, and as a plot of quality against postings."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from count2query.measures.significance import compare
from eval.quality.lab import Outcome


def table(title: str, outcomes: Mapping[str, Outcome], published: Mapping[str, Sequence[float]]) -> str:
    """Each system is tested against the first. `published` has a figure for each measure of some systems."""
    baseline = next(iter(outcomes.values())).scores
    first = next(iter(baseline))
    rows = [[f"{title} ({len(baseline[first]):,} queries)", *baseline, f"change in {first}", "p", "postings"]]
    rows.append(["---"] * len(rows[0]))
    for label, outcome in outcomes.items():
        difference = compare(baseline[first], outcome.scores[first])
        test = ["", ""] if outcome.scores is baseline else [f"{difference.change:+.3f}", f"{difference.p:.2g}"]
        values = [f"{column.mean():.3f}" for column in outcome.scores.values()]
        if label in published:
            values = [f"{ours} (published {theirs:.3f})" for ours, theirs in zip(values, published[label], strict=True)]
        postings = f"{outcome.postings:.2f}x" if outcome.postings else ""
        rows.append([f"{label} ({outcome.note})" if outcome.note else label, *values, *test, postings])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def plot(title: str, outcomes: Mapping[str, Outcome], curves: Sequence[str], path: Path) -> None:
    from matplotlib.figure import Figure

    measure = next(iter(next(iter(outcomes.values())).scores))
    points = {label: (o.postings, o.scores[measure].mean()) for label, o in outcomes.items() if o.postings}
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    others = dict(points)
    for prefix in curves:
        labels = [label for label in points if label.startswith(prefix)]
        axes.plot(*zip(points["BM25"], *map(others.pop, labels), strict=True), marker="o")
        for label in labels:
            axes.annotate(label, points[label], xytext=(5, -12), textcoords="offset points", fontsize=8)
    if "BM25" in points:
        axes.annotate("BM25", points["BM25"], xytext=(5, -10), textcoords="offset points", fontsize=8)
    axes.plot(*zip(*others.values(), strict=True), ".", color="grey", label="the study's other systems")
    axes.set(xlabel="postings, as a multiple of BM25's", ylabel=measure, title=title)
    axes.margins(0.1)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=130)
