"""Choose the rule for long queries, on the tasks that have them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from eval.network.tasks import Task
from expander.long_queries import LongQueryRule

_SHORT = 16  # terms; nearly all questions and keyword queries have fewer, and so stay as they are
RULES = [LongQueryRule(_SHORT, *rest) for rest in product((64, 128, 256), (1.5, 2.0, 3.0), (0.6, 0.75, 0.9))]


def has_long_queries(task: Task) -> bool:
    return np.median(task.held_out.queries.lengths) > _SHORT * task.terms_per_word


def gains(task: Task) -> list[float]:
    """In nDCG@10, for each of RULES over no rule."""
    index = task.held_out.index(task.method, task.mapping)
    rules = [None, *(rule.scaled(task.terms_per_word) for rule in RULES)]
    without, *under = (task.held_out.ndcg(replace(index, long_queries=rule)).mean() for rule in rules)
    return [figure - without for figure in under]


def report(tasks: Sequence[Task], gains_by_task: Sequence[list[float]]) -> None:
    """The real long queries, whose tasks have the shape "whole", weigh as much as the made-up ones."""
    is_real = np.array([task.shape == "whole" for task in tasks])
    real, made_up = (np.array(gains_by_task)[chosen].mean(axis=0) for chosen in (is_real, ~is_real))
    print("| rule | real queries | made-up ones | mean |\n| --- | --- | --- | --- |")
    for place in np.argsort(-(real + made_up)):
        figures = real[place], made_up[place], (real[place] + made_up[place]) / 2
        print(f"| {RULES[place]} | {' | '.join(f'{figure:+.4f}' for figure in figures)} |")
