"""Several runs side by side, each against the first."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from count2query.measures.scores import Judge, Scores
from count2query.measures.significance import compare, holm
from expander.errors import InputError

type Scored = Sequence[tuple[str, Scores]]


def figures(judge: Judge, scored: Scored) -> list[dict[str, Any]]:
    """A record for each measure and run."""
    baseline, summaries = scored[0][1], [judge.summary(scores) for _, scores in scored]
    records: list[dict[str, Any]] = []
    for measure in baseline:
        differences = [compare(baseline[measure], scores[measure]) for _, scores in scored[1:]]
        corrected = holm([difference.p for difference in differences])
        tests = [
            {**difference._asdict(), "corrected_p": p} for difference, p in zip(differences, corrected, strict=True)
        ]
        for (run, scores), summary, test in zip(scored, summaries, [{}, *tests], strict=True):
            queries = dict(zip(judge.qids, scores[measure].tolist(), strict=True))
            records.append({"measure": measure, "run": run, "value": summary[measure], **test, "queries": queries})
    return records


def plot_changes(scored: Scored, name: str, out: IO[bytes]) -> None:
    """The kind of picture comes from the end of `name`."""
    from matplotlib.figure import Figure

    (first, baseline), *others = scored
    measure = next(iter(baseline))
    figure = Figure(figsize=(7, 0.6 + 2.4 * len(others)), layout="constrained")
    kind = Path(name).suffix[1:].lower()
    if kind not in figure.canvas.get_supported_filetypes():
        raise InputError(f"{name}: its ending names no kind of picture; use .png, .svg or .pdf")
    for axes, (run, scores) in zip(figure.subplots(len(others), squeeze=False)[:, 0], others, strict=True):
        changes = np.sort(scores[measure] - baseline[measure])[::-1]
        for part, colour, word in (np.maximum(changes, 0), "C0", "won"), (np.minimum(changes, 0), "C1", "lost"):
            axes.stairs(part, fill=True, color=colour, label=f"{np.count_nonzero(part):,} {word}")
        axes.set(xlabel="queries, by change", ylabel=f"change in {measure}", xlim=(0, len(changes)))
        axes.set_title(f"{run} against {first}", parse_math=False)
        axes.legend(frameon=False)
    # The other kinds name the program by themselves, which is how a later plot knows that it may replace the file.
    signature: dict[str, Any] = {"pil_kwargs": {"comment": "Matplotlib"}} if kind in ("jpg", "jpeg") else {}
    figure.savefig(out, format=kind, dpi=130, **signature)
