"""A table: an analyzer, votes and a weighting, which together expand any text."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from os import PathLike
from typing import Any

from expander import vectors
from expander.analyzers import Analyzer
from expander.errors import InputError, check_count
from expander.expansion import Expanded, Expander
from expander.vectors import Example, Verdict, Weighted
from expander.votes import Votes
from expander.weighting import Recipe, Weighting

MAX_NEW_TERMS = 10_000
log = logging.getLogger("count2query")


@dataclass(frozen=True, eq=False)
class Table:
    """Threads may share one."""

    analyzer: Analyzer
    votes: Votes = field(repr=False)
    weighting: Weighting
    examples: Sequence[Example] = field(default=(), repr=False)
    stats: dict[str, Any] = field(default_factory=dict)
    # The files that it was read from, so that a copy is quick and exact.
    files: dict[str, bytes] = field(default_factory=dict, init=False, repr=False)

    @staticmethod
    def load(source: str | PathLike[str]) -> "Table":
        """Read a folder or `hf://owner/repo/folder`, and check its test vectors."""
        from expander import table_files  # which builds on this module

        table = table_files.read(table_files.locate(source))
        verdict = table.verify()
        if verdict.mismatches:
            raise InputError(
                f"{source}: {len(verdict.mismatches)} of {verdict.examples} test vectors fail "
                f"({verdict.mismatches[0]}); copy, download or train the table again"
            )
        if verdict.restemmed:
            log.warning("%s: %s", source, verdict.restemmed_note())
        return table

    def expand(self, text: str, m: int | None = None) -> Weighted:
        """The terms of `exp` with their weights in (0, 1], best first. At most `m` are new to the text."""
        return self._listed(self.expand_batch([text], m))

    def expand_batch(self, texts: Sequence[str], m: int | None = None) -> Expanded:
        return self._expander().expand(texts, self.new_terms(m))

    def new_terms(self, m: int | None) -> int:
        return self.weighting.new_terms if m is None else check_count("m", m, 0, MAX_NEW_TERMS)

    def with_examples(self, passages: Sequence[str]) -> "Table":
        texts = vectors.make_texts(self.analyzer, self.votes.terms, passages)
        examples = []
        for text in texts:
            expansions = [(term, round(weight, 5)) for term, weight in self.expand(text)]
            terms = self.analyzer.terms(text)  # the recipe sees only the set; other weightings see the order too
            examples.append(
                Example(text, sorted(set(terms)) if isinstance(self.weighting, Recipe) else terms, expansions)
            )
        return replace(self, examples=examples)

    def verify(self) -> Verdict:
        return vectors.check(self.analyzer, self.examples, self._agrees)

    def _agrees(self, example: Example) -> bool:
        m = self.weighting.new_terms
        if not isinstance(self.weighting, Recipe):
            return vectors.is_close(example.expansions, self._listed(self._expander().expand_terms(example.units, m)))
        ranking = self._listed(self._expander().expand_terms(example.units, 10 * m))
        return vectors.is_top(example.expansions, ranking, m)

    def _listed(self, expanded: Expanded) -> Weighted:
        known = self.votes.terms
        spelled = [known[n] if n < len(known) else expanded.vocabulary[n] for n in expanded.added.values.tolist()]
        return sorted(zip(spelled, expanded.weights.tolist(), strict=True), key=itemgetter(1), reverse=True)

    @cached_property
    def _threads(self) -> threading.local:
        return threading.local()

    def _expander(self) -> Expander:
        if not hasattr(self._threads, "expander"):
            self._threads.expander = Expander(self.analyzer, self.votes, self.weighting)
        return self._threads.expander

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_threads"}
