"""How a named data set is judged: its usual measures, and its lowest relevant grade."""

import re
from typing import Any

from count2query.inputs.datasets import dataset_id

# By ir_datasets' id. Each has the measures of Pyserini's reproduction pages, with their depths and grades. Where
# ir_datasets names others too, they are kept.
_MEASURES = {
    r"msmarco-passage/dev.*": "RR@10 R@1000",
    r"msmarco-(document|document-v2|passage-v2)/dev.*": "RR@100 R@1000",
    r"msmarco-passage/trec-dl-20.*": "nDCG@10 RR(rel=2) AP(rel=2) R(rel=2)@1000",
    r"msmarco-passage-v2/trec-dl-20.*": "AP(rel=2)@100 nDCG@10 P(rel=2)@10 RR(rel=2) R(rel=2)@1000",
    r"msmarco-document/trec-dl-20.*": "nDCG@10 RR AP@100 R@1000",
    r"msmarco-document-v2/trec-dl-20.*": "AP@100 nDCG@10 P@10 RR(rel=2) R@1000",
}
# Where a set's measures do not say, or say it for only some.
_MIN_GRADES = {r"antique/.*": 3, r"msmarco-document.*": 1, r"msmarco-passage.*/trec-dl.*": 2}


def usual_measures(name: str, dataset: Any) -> list[str]:
    """None for a file, or for a set that names none."""
    if measures := _look_up(_MEASURES, name, dataset):
        return measures.split()
    return list(dataset.documentation().get("official_measures", ())) if hasattr(dataset, "documentation") else []


def min_grade(name: str, dataset: Any) -> int | None:
    """The lowest grade that the set's makers count as relevant, if we know of one."""
    named = re.findall(r"rel=(\d+)", " ".join(usual_measures(name, dataset)))
    return _look_up(_MIN_GRADES, name, dataset) or max(map(int, named), default=None)


def _look_up[T](by_pattern: dict[str, T], name: str, dataset: Any) -> T | None:
    matching = (value for pattern, value in by_pattern.items() if re.fullmatch(pattern, dataset_id(name)))
    return next(matching, None) if dataset else None
