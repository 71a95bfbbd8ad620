"""Measures by name: as ir_measures spells them, in any letter case, or as trec_eval does."""

import ast
import re
from typing import Any

import ir_measures

from expander.errors import InputError

_BY_LOWER_CASE = {name.lower(): measure for name, measure in ir_measures.measures.registry.items()}
_TREC_EVAL_GROUPS = ("official", "set", "all_trec", "all_prefs", "prefs")  # of which ir_measures has only some


def parse_measures(name: str) -> list[Any]:
    """One of trec_eval's names, such as `P.5,10`, may stand for several."""
    for parse in _as_ir_measures, _as_trec_eval:
        try:
            measures = parse(name)
            for measure in measures:
                measure.validate_params()
            if measures and all(measure.params.get(key, 1) >= 1 for measure in measures for key in ("cutoff", "rel")):
                return measures
        except ValueError, AssertionError, SyntaxError, TypeError, KeyError:
            continue
    raise InputError(f"{name!r} is not a measure; write one such as RR@10, nDCG@10, AP or 'R(rel=2)@1000'")


def _as_ir_measures(name: str) -> list[Any]:
    """`R(rel=2)@1000` is a Python expression. ir_measures' own reader of these does not run on Python 3.14."""
    node, after_at, parameters = ast.parse(name, mode="eval").body, None, {}
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        after_at = ast.literal_eval(node.right)
        node = node.left
    if isinstance(node, ast.Call) and not node.args:
        parameters = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in node.keywords}
        node = node.func
    if not isinstance(node, ast.Name):
        return []
    measure = _BY_LOWER_CASE[node.id.lower()](**parameters)
    return [measure if after_at is None else measure @ after_at]


def _as_trec_eval(name: str) -> list[Any]:
    is_one_name = re.fullmatch(r"[A-Za-z_]+([._]\d[\d.,]*)?", name) and name not in _TREC_EVAL_GROUPS
    return ir_measures.parse_trec_measure(name) if is_one_name else []


def counts_relevant(measure: Any) -> bool:
    """Whether it only asks if a hit is relevant, and has not been told from which grade."""
    return "rel" in measure.SUPPORTED_PARAMS and "rel" not in measure.params and measure.NAME != "NumRet"
