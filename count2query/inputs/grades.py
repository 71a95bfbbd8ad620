"""How labels are written, and so whether a column of pairs that has no role could be one of labels."""

import re
from collections.abc import Sequence
from typing import Any

from count2query.inputs.rows import is_number

YES_OR_NO = {
    **dict.fromkeys(["true", "yes", "y", "relevant", "positive", "pos"], "1"),
    **dict.fromkeys(["false", "no", "n", "irrelevant", "not relevant", "negative", "neg"], "0"),
}
_LARGEST_GRADE = 10
_LARGEST_SCORE = 1000
is_id_name = re.compile(r"(ids?|idx|index|^|^unnamed:\d+|^indexlevel\d+)$").search
_is_label_name = re.compile("label|relevan|grade|score|rating|judg").search
_says_not_relevant = re.compile(
    r"(\w+[ _-])?neg(ative)?|(ir|no[nt][ _-]?)(relevant|entailment)|contradiction"
).fullmatch


def could_be_labels(name: str, column: Sequence[Any], has_evidence: bool) -> bool:
    """`name` is a plain name. If the pairs have counts or scores as evidence, other numbers are taken to be facts."""
    values = {str(value)[:30].strip().lower() for value in column if not isinstance(value, list | dict | None)} - {""}
    has_negatives = len(values) <= _LARGEST_GRADE and any(map(_says_not_relevant, values))
    values = {YES_OR_NO.get(value, value) for value in values}
    if values <= {"1", "1.0"} or is_id_name(name):  # if all are relevant, nothing is lost
        return False
    if _is_label_name(name) or has_negatives:
        return True
    if not all(map(is_number, values)):
        return False
    numbers = set(map(float, values))
    if has_evidence:
        return numbers <= {-1, 0, 1}
    largest = _LARGEST_GRADE if all(map(float.is_integer, numbers)) else _LARGEST_SCORE
    return min(numbers) <= 0 or max(numbers) <= largest
