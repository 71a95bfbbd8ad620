"""A ranked table: a network weighs every candidate term, and a budget keeps the best."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from expander import json_files
from expander.expansion.candidates import CandidateTerms
from expander.expansion.votes import Votes
from expander.expansion.weighting import KeptTerms
from expander.kernels.arrays import Ragged
from expander.methods import votes_files
from expander.methods.method import WEIGHT_TOLERANCE, Method, WeightedTerms
from expander.methods.ranked import features
from expander.methods.ranked.budget import keep_within_budget
from expander.methods.ranked.lexicon import Lexicon
from expander.methods.ranked.network import Network
from expander.methods.ranked.statistics import TERM_STATISTICS
from expander.methods.ranked.vectors import TermVectors
from expander.methods.votes_files import CURE

SCALE = 8.0
GAMMA = 0.5
NEW_TERMS = 30
# The rows are not called table.jsonl.gz, so that even a reader that ignores the version cannot misread them.
ROWS = "votes.jsonl.gz"
MODEL = "model.json.gz"
STATISTICS = "statistics.f32"
VECTORS = "vectors.bin"


@dataclass(frozen=True, eq=False)
class RankedMethod(Method):
    name = "ranked"
    format_version = 3
    file_names = (votes_files.CANDIDATES, ROWS, MODEL, STATISTICS, VECTORS)

    votes: Votes
    lexicon: Lexicon
    network: Network
    budget: float
    scale: float = SCALE
    gamma: float = GAMMA
    new_terms: int = NEW_TERMS

    def weigh(self, documents: Ragged, candidates: CandidateTerms) -> KeptTerms:
        every_candidate = np.arange(candidates.size)
        blocks = features.compute(documents, candidates, self.lexicon, every_candidate)
        weights, use_chances = self.network.predict(blocks)
        kept = KeptTerms.room_for(candidates)
        keep_within_budget(candidates, self.lexicon.statistics, weights, use_chances, self.scale, self.budget, kept)
        return kept.trimmed()

    @classmethod
    def read(cls, folder: Path, config: dict[str, Any]) -> Self:
        votes = votes_files.read(folder / ROWS, config)
        model = json_files.read_object(folder / MODEL, CURE)
        with json_files.reading(folder / MODEL, CURE):
            # The model lists all the table's terms. Those that vote, or are voted for, are the first.
            terms = model["terms"]
            if terms[: len(votes.terms)] != votes.terms:
                raise ValueError("its terms are not those of the votes")
            offsets = np.pad(votes.offsets, (0, len(terms) - len(votes.terms)), "edge")
            statistics = np.fromfile(folder / STATISTICS, TERM_STATISTICS).reshape(len(terms) + 2)
            inputs, *other_parameters = (model["network"][name] for name in Network._fields)
            if config["format_version"] == 2:  # which has no vectors, and gives the later features no say
                lexicon = Lexicon(statistics, TermVectors.none(), 1.0)
                inputs = np.pad(inputs, [(0, 0), (0, features.FEATURES - len(inputs[0]))])
            else:
                vectors = TermVectors.from_bytes((folder / VECTORS).read_bytes())
                lexicon = Lexicon(statistics, vectors, float(model["mean_length"]))
            return cls(
                votes=replace(votes, terms=terms, offsets=offsets),
                lexicon=lexicon,
                network=Network.checked([inputs, *other_parameters]),
                budget=config["expansion"]["budget"],
                scale=config["scoring"]["scale"],
                gamma=config["scoring"]["gamma"],
                new_terms=config["expansion"]["m"],
            )

    def write(self, folder: Path) -> None:
        votes_files.write(self.votes, folder / ROWS)
        network = {name: array.tolist() for name, array in self.network._asdict().items()}
        model = {"network": network, "mean_length": self.lexicon.mean_length, "terms": self.votes.terms}
        json_files.write_lines(folder / MODEL, [model])
        (folder / STATISTICS).write_bytes(self.lexicon.statistics.tobytes())
        (folder / VECTORS).write_bytes(self.lexicon.vectors.to_bytes())

    @property
    def settings(self) -> dict[str, Any]:
        return {"budget": self.budget}

    def reproduces(self, units: list[str], expected: WeightedTerms, expand: Callable[[int], WeightedTerms]) -> bool:
        """Another processor's rounding may settle a near tie at the cut the other way, so one term may differ."""
        theirs, ours = dict(expected), dict(expand(self.new_terms))
        return (
            len(theirs.keys() - ours.keys()) <= 1
            and len(ours.keys() - theirs.keys()) <= 1
            and all(abs(theirs[term] - ours[term]) <= WEIGHT_TOLERANCE for term in theirs.keys() & ours.keys())
        )
