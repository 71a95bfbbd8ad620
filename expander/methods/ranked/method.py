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
from expander.kernels.arrays import Array, Ragged
from expander.methods import votes_files
from expander.methods.method import WEIGHT_TOLERANCE, Method, WeightedTerms
from expander.methods.ranked import features
from expander.methods.ranked.budget import keep_within_budget
from expander.methods.ranked.network import Network
from expander.methods.ranked.statistics import TERM_STATISTICS
from expander.methods.votes_files import CURE

SCALE = 8.0
GAMMA = 0.5
NEW_TERMS = 30
# The rows are not called table.jsonl.gz, so that even a reader that ignores the version cannot misread them.
ROWS = "votes.jsonl.gz"
MODEL = "model.json.gz"
STATISTICS = "statistics.f32"


@dataclass(frozen=True, eq=False)
class RankedMethod(Method):
    name = "ranked"
    format_version = 2
    file_names = (votes_files.CANDIDATES, ROWS, MODEL, STATISTICS)

    votes: Votes
    statistics: Array
    network: Network
    budget: float
    scale: float = SCALE
    gamma: float = GAMMA
    new_terms: int = NEW_TERMS

    def weigh(self, documents: Ragged, candidates: CandidateTerms) -> KeptTerms:
        every_candidate = np.arange(candidates.size)
        blocks = features.compute(documents, candidates, self.statistics, every_candidate)
        weights, use_chances = self.network.predict(blocks)
        kept = KeptTerms.room_for(candidates)
        keep_within_budget(candidates, self.statistics, weights, use_chances, self.scale, self.budget, kept)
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
            return cls(
                votes=replace(votes, terms=terms, offsets=offsets),
                statistics=np.fromfile(folder / STATISTICS, TERM_STATISTICS).reshape(len(terms) + 2),
                network=Network.checked([model["network"][name] for name in Network._fields]),
                budget=config["expansion"]["budget"],
                scale=config["scoring"]["scale"],
                gamma=config["scoring"]["gamma"],
                new_terms=config["expansion"]["m"],
            )

    def write(self, folder: Path) -> None:
        votes_files.write(self.votes, folder / ROWS)
        network = {name: array.tolist() for name, array in self.network._asdict().items()}
        json_files.write_lines(folder / MODEL, [{"network": network, "terms": self.votes.terms}])
        (folder / STATISTICS).write_bytes(self.statistics.tobytes())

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
