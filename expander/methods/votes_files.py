"""Votes in the published format: a file of rows, and a file of the query terms, which that calls candidates."""

from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from expander import json_files
from expander.expansion.votes import Votes
from expander.kernels.arrays import offsets_of

CANDIDATES = "candidates.jsonl"
CURE = "copy, download or train the table again"


def write(votes: Votes, rows_file: Path) -> None:
    numbers = sorted(np.flatnonzero(np.diff(votes.offsets)).tolist(), key=votes.terms.__getitem__)
    json_files.write_lines(rows_file, ({"u": votes.terms[u], "expansions": votes.row(u)} for u in numbers))
    columns = zip(votes.terms, votes.background.tolist(), votes.query_share.tolist(), strict=False)
    json_files.write_lines(rows_file.with_name(CANDIDATES), ({"v": v, "bg": bg, "qf": qf} for v, bg, qf in columns))


def read(rows_file: Path, config: dict[str, Any] | None) -> Votes:
    """With no `config`, the exponents are the published ones."""
    shares: dict[str, tuple[float, float]] = {}
    rows: dict[str, tuple[list[int], tuple[float, ...]]] = {}

    def add_candidate(record: Any) -> None:
        background, query_share = float(record["bg"]), float(record["qf"])
        if not (0 <= background < 1e9 and query_share >= 0):
            raise ValueError("bg or qf is out of range")
        shares[_new_term(record["v"], shares)] = background, query_share

    def add_row(record: Any) -> None:
        targets, weights = zip(*record["expansions"], strict=True) if record["expansions"] else ((), ())
        if weights and not (min(weights) >= 0 and abs(sum(weights) - 1) < 0.01):
            raise ValueError("the weights do not sum to 1")
        rows[_new_term(record["u"], rows)] = list(map(numbers.__getitem__, targets)), weights

    json_files.read_lines(rows_file.with_name(CANDIDATES), add_candidate, CURE)
    numbers = {term: number for number, term in enumerate(sorted(shares))}
    json_files.read_lines(rows_file, add_row, CURE)
    terms = [*numbers, *sorted(rows.keys() - numbers.keys())]
    ordered = [rows.get(term, ([], ())) for term in terms]
    columns = np.array([shares[term] for term in numbers]).reshape(-1, 2)
    exponents = {"alpha": config["background"]["alpha"], "beta": config["expansion"]["beta"]} if config else {}
    return Votes(
        terms=terms,
        offsets=offsets_of([len(targets) for targets, _ in ordered]),
        targets=np.fromiter(chain.from_iterable(targets for targets, _ in ordered), np.uint32),
        weights=np.fromiter(chain.from_iterable(weights for _, weights in ordered), np.float64),
        background=columns[:, 0],
        query_share=columns[:, 1],
        **exponents,
    )


def _new_term(term: Any, earlier: dict[str, Any]) -> str:
    if term.split() != [term] or term in earlier:
        raise ValueError(f"the term {term!r} is repeated, empty or holds white space")
    return term
