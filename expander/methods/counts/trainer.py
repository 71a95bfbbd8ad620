"""Train a counts table."""

import math

from expander.methods.counts import counting
from expander.methods.counts.method import NEW_TERMS, CountsMethod
from expander.methods.method import Method
from expander.methods.trainer import Trainer
from expander.training.pairs import TrainingPairs
from expander.training.term_mapping import TermMapping


class CountsTrainer(Trainer):
    learns_to_rank = False

    def train(self, pairs: TrainingPairs) -> tuple[Method, TermMapping]:
        counts = counting.count(pairs, self.hooks.map_anywhere)
        rows = counting.best_rows(counts, self.options.min_count or counting.MIN_COUNT)
        votes, mapping = counting.votes_from(pairs, rows)
        new_terms = NEW_TERMS
        if self.options.budget is not None:
            # The recipe adds as many terms to a short passage as to a long one, so a budget can only lower that number.
            new_terms = min(NEW_TERMS, math.floor((self.options.budget - 1) * pairs.postings / pairs.documents))
        return CountsMethod(votes, new_terms), mapping
