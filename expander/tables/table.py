"""A table: an analyzer and a trained method, which together expand any text."""

import logging
import threading
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import itemgetter
from os import PathLike
from typing import Any

from expander.errors import InputError, check_count
from expander.expansion.expander import Expander, WeightedBatch
from expander.kernels.arrays import Array
from expander.methods.method import WeightedTerms
from expander.neural.encoder import EncoderSource, TextEncoder
from expander.tables import files, hub, verification
from expander.tables.files import TableContents
from expander.tables.verification import Example, Verification

MAX_NEW_TERMS = 10_000
log = logging.getLogger("count2query")


@dataclass(frozen=True, eq=False)
class Table(TableContents):
    """Threads may share one."""

    _encoder: TextEncoder | None = field(default=None, repr=False)

    @classmethod
    def load(cls, source: str | PathLike[str]) -> Table:
        """Read a folder or `hf://owner/repo/folder`, and check its test vectors."""
        table = cls.load_unchecked(source)
        result = table.verify()
        if result.mismatches:
            raise InputError(
                f"{source}: {len(result.mismatches)} of {result.examples} test vectors fail "
                f"({result.mismatches[0]}); copy, download or train the table again"
            )
        if result.restemmed:
            log.warning("%s: %s", source, result.restemmed_note())
        return table

    @classmethod
    def load_unchecked(cls, source: str | PathLike[str]) -> Table:
        return cls(**vars(files.read(hub.locate(source))))

    def expand(self, text: str, m: int | None = None) -> WeightedTerms:
        """The terms of `exp` with their weights in (0, 1], best first. At most `m` are new to the text."""
        return self._spelled(self.expand_batch([text], m))

    def expand_batch(self, texts: Sequence[str], m: int | None = None, vectors: Array | None = None) -> WeightedBatch:
        """`vectors` are the encoder's for the texts, if the caller has them."""
        embedded = None
        if self.method.embeddings and texts:
            embedded = self.method.embeddings.embed(
                self.checked_encoder.passages(texts) if vectors is None else vectors
            )
        return self._expander().expand(texts, self.new_terms(m), embedded)

    def with_encoder(self, given: EncoderSource | None, threads: int = 1) -> Table:
        """This table, to run its encoder on so many threads. One that is `given` must be the one that made it."""
        if not self.method.embeddings:
            if given is not None:
                raise InputError(
                    "the table was made with no encoder; leave out --encoder, or build again with no --table"
                )
            return self
        return replace(self, _encoder=TextEncoder.of(self.encoder if given is None else given, threads))

    @property
    def encoder(self) -> TextEncoder:
        """Of a table that has one."""
        assert self.method.embeddings
        return self._encoder or TextEncoder.recorded(self.method.embeddings.encoder)

    @cached_property
    def checked_encoder(self) -> TextEncoder:
        assert self.method.embeddings
        self.encoder.check(self.method.embeddings.encoder)
        return self.encoder

    def new_terms(self, m: int | None) -> int:
        return self.method.new_terms if m is None else check_count("m", m, 0, MAX_NEW_TERMS)

    def with_examples(self, passages: Sequence[str], seed: int = 0) -> Table:
        """This table with test vectors, made from words of these passages."""
        examples = []
        for text in verification.example_texts(self.analyzer, self.method.votes.terms, passages, seed):
            terms = self.analyzer.terms(text)
            expansions = [(term, round(weight, 5)) for term, weight in self._expand_terms(terms, self.method.new_terms)]
            examples.append(Example(text, self.method.units(terms), expansions))
        return replace(self, examples=examples, files={})

    def without(self, terms: Set[str]) -> Table:
        """See `Method.without`. Its test vectors are new, since the old ones are words of passages."""
        kept = [term for term in self.method.votes.terms if term not in terms]
        return replace(self, method=self.method.without(terms)).with_examples(kept)

    @property
    def probe(self) -> dict[str, list[str]]:
        """Words and their terms, by which an index later sees that its analyzer still does the same."""
        texts = [self.analyzer.probe, *(example.text for example in self.examples[:5])]
        return {word: self.analyzer.terms(word) for word in sorted({word for text in texts for word in text.split()})}

    def verify(self) -> Verification:
        return verification.check(self.analyzer, self.examples, self._expands_right)

    def _expands_right(self, example: Example) -> bool:
        return self.method.reproduces(example.units, example.expansions, partial(self._expand_terms, example.units))

    def _expand_terms(self, terms: Sequence[str], m: int) -> WeightedTerms:
        return self._spelled(self._expander().expand_terms(terms, m))

    def _spelled(self, batch: WeightedBatch) -> WeightedTerms:
        numbers = batch.exp_terms.values.tolist()
        known = self.method.votes.terms  # a list is quicker to read than the vocabulary, which starts with it
        known_count = len(known)
        terms = [known[number] if number < known_count else batch.vocabulary[number] for number in numbers]
        return sorted(zip(terms, batch.exp_weights.tolist(), strict=True), key=itemgetter(1), reverse=True)

    @cached_property
    def _per_thread(self) -> threading.local:
        return threading.local()

    def _expander(self) -> Expander:
        if not hasattr(self._per_thread, "expander"):
            self._per_thread.expander = Expander(self.analyzer, self.method)
        return self._per_thread.expander

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_per_thread", "checked_encoder")}
