"""Runs' figures as a table for a paper or a report, with a row for each run."""

import re
from collections.abc import Sequence
from typing import Any

from count2query.output.text import one_line
from expander.errors import InputError

STYLES = ("markdown", "latex")
_LATEX_NAMES = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless"}
_LATEX_NAMES |= {">": "textgreater", "|": "textbar"}


def render(figures: Sequence[dict[str, Any]], style: str) -> str:
    """Each measure has a column, and with several runs, another for its corrected p against the first run."""
    if style not in STYLES:
        raise InputError(f"there is no table style {style!r}; choose {' or '.join(STYLES)}")
    measures = list(dict.fromkeys(figure["measure"] for figure in figures))
    runs = len(figures) // len(measures)
    header, rows = ["run"], [[figure["run"]] for figure in figures[:runs]]
    for column, measure in enumerate(measures):
        header += [measure, "p (Holm)"] if runs > 1 else [measure]
        for row, figure in zip(rows, figures[column * runs :], strict=False):
            row.append(f"{figure['value']:.4f}")
            if runs > 1:
                row.append(f"{figure['corrected_p']:.2g}" if "corrected_p" in figure else "")
    return _markdown(header, rows) if style == "markdown" else _latex(header, rows)


def _markdown(header: list[str], rows: list[list[str]]) -> str:
    def line(cells: list[str]) -> str:
        return "| " + " | ".join(re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", one_line(cell)) for cell in cells) + " |"

    return "\n".join([line(header), line(["---"] + ["---:"] * (len(header) - 1)), *map(line, rows)])


def _latex(header: list[str], rows: list[list[str]]) -> str:
    def escaped(found: re.Match[str]) -> str:
        symbol = found[0]
        if symbol in "[]*":  # which the line break before would take as its own arguments
            return f"{{{symbol}}}"
        return f"\\{_LATEX_NAMES[symbol]}{{}}" if symbol in _LATEX_NAMES else f"\\{symbol}"

    def line(cells: list[str]) -> str:
        return " & ".join(re.sub(r"[\\~^<>|&%$#_{}\[\]*]", escaped, one_line(cell)) for cell in cells) + r" \\"

    start = rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}"
    return "\n".join([start, r"\hline", line(header), r"\hline", *map(line, rows), r"\hline", r"\end{tabular}"])
