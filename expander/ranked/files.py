"""The files that a ranked table has besides its votes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from expander import json_files
from expander.ranked.model import Ranked
from expander.ranked.network import Network
from expander.ranked.statistics import COLUMNS
from expander.votes import Votes
from expander.votes_files import CURE

MODEL = "model.json.gz"
STATISTICS = "statistics.f32"


def write(model: Ranked, votes: Votes, folder: Path) -> None:
    network = {name: array.tolist() for name, array in model.network._asdict().items()}
    json_files.write_lines(folder / MODEL, [{"network": network, "terms": votes.terms}])
    (folder / STATISTICS).write_bytes(model.statistics.astype("<f4").tobytes())


def read(folder: Path, votes: Votes, config: dict[str, Any]) -> tuple[Votes, Ranked]:
    """The votes come back over all the table's terms, of which those that vote or are voted for are the first."""
    content = json_files.read_object(folder / MODEL, CURE)
    with json_files.reading(folder / MODEL, CURE):
        terms = content["terms"]
        if terms[: len(votes.terms)] != votes.terms:
            raise ValueError("its terms are not those of the votes")
        statistics = np.fromfile(folder / STATISTICS, "<f4").reshape(len(terms) + 2, COLUMNS)
        network = Network.checked([content["network"][name] for name in Network._fields])
        expansion, scoring = config["expansion"], config["scoring"]
        model = Ranked(statistics, network, expansion["budget"], scoring["scale"], scoring["gamma"], expansion["m"])
    offsets = np.pad(votes.offsets, (0, len(terms) - len(votes.terms)), "edge")
    return replace(votes, terms=terms, offsets=offsets), model
