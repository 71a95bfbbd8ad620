"""A ranked table: a network weighs every candidate term, and a budget keeps the best."""

from collections.abc import Callable, Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from expander import json_files
from expander.expansion.candidates import CandidateTerms
from expander.expansion.embeddings import EmbeddedPassages, TermEmbeddings, record_type
from expander.expansion.votes import Votes
from expander.expansion.weighting import KeptTerms
from expander.kernels.arrays import Array, Ragged, row_indices
from expander.long_queries import LongQueryRule
from expander.methods import votes_files
from expander.methods.method import ERASED, WEIGHT_TOLERANCE, Method, WeightedTerms
from expander.methods.ranked.budget import keep_within_budget
from expander.methods.ranked.encoder_features import encoder_features
from expander.methods.ranked.features import FEATURES, LANES, Features
from expander.methods.ranked.lexicon import Lexicon
from expander.methods.ranked.network import Network
from expander.methods.ranked.statistics import PASSAGE_EDGE, TERM_STATISTICS, UNKNOWN_TERM
from expander.methods.ranked.vectors import TermVectors
from expander.methods.votes_files import CURE
from expander.neural.encoder import EncoderRecord

SCALE = 8.0
GAMMA = 0.5
GAMMA_WITH_ENCODER = 0.3  # the network then has more say in a score
_CANDIDATES_AT_ONCE = 96 * LANES  # so that their features stay in the processor's cache
# The rows are not called table.jsonl.gz, so that even a reader that ignores the version cannot misread them.
ROWS = "votes.jsonl.gz"
MODEL = "model.json.gz"
STATISTICS = "statistics.f32"
VECTORS = "vectors.bin"
EMBEDDINGS = "embeddings.bin"


class LongDocuments(NamedTuple):
    """Pairs teach nothing of documents far longer than their own passages. Those keep the network for no labels."""

    beyond: int  # tokens
    network: Network


@dataclass(frozen=True, eq=False)
class RankedMethod(Method):
    name = "ranked"
    format_version = 4
    file_names = (votes_files.CANDIDATES, ROWS, MODEL, STATISTICS, VECTORS, EMBEDDINGS)

    votes: Votes
    neighbours: Votes
    neighbour_share: float
    lexicon: Lexicon
    network: Network
    budget: float
    new_terms: int
    scale: float = SCALE
    gamma: float = GAMMA
    long_documents: LongDocuments | None = None
    long_queries: LongQueryRule | None = None
    embeddings: TermEmbeddings | None = None

    def features(self, documents: Ragged, candidates: CandidateTerms, embedded: EmbeddedPassages | None) -> Features:
        from_encoder = None
        if self.embeddings and embedded:
            from_encoder = encoder_features(candidates, embedded, self.embeddings, self.lexicon.statistics)
        return Features(documents, candidates, self.lexicon, from_encoder)

    def weigh(self, documents: Ragged, candidates: CandidateTerms, embedded: EmbeddedPassages | None) -> KeptTerms:
        features = self.features(documents, candidates, embedded)
        outputs = _predict(self.network, features, np.arange(candidates.size))
        if self.long_documents and len(documents.values) > self.long_documents.beyond:
            rows = np.flatnonzero(documents.lengths > self.long_documents.beyond)
            theirs, _ = row_indices(candidates.offsets, rows)
            outputs[:, theirs] = _predict(self.long_documents.network, features, theirs)[:, : len(theirs)]
        weights, use_chances = outputs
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
            inputs, *other_parameters = _in_order(model["network"])
            long, rule = model.get("long_documents"), config["scoring"].get("long_queries")
            if config["format_version"] == 2:  # which has no vectors, and gives the later features no say
                lexicon = Lexicon(statistics, TermVectors(), 1.0)
                inputs = np.pad(inputs, [(0, 0), (0, FEATURES - len(inputs[0]))])
            else:
                vectors = TermVectors((folder / VECTORS).read_bytes())
                lexicon = Lexicon(statistics, vectors, float(model["mean_length"]))
            return cls(
                votes=replace(votes, terms=terms, offsets=offsets),
                neighbours=lexicon.vectors.neighbour_votes(terms),
                neighbour_share=min(max(config["expansion"].get("neighbour_share", 0), 0), 1),
                lexicon=lexicon,
                network=Network.checked([inputs, *other_parameters]),
                budget=config["expansion"]["budget"],
                scale=config["scoring"]["scale"],
                gamma=config["scoring"]["gamma"],
                new_terms=config["expansion"]["m"],
                long_documents=long and LongDocuments(int(long["beyond"]), Network.checked(_in_order(long["network"]))),
                long_queries=rule and LongQueryRule(**rule),
                embeddings=_read_embeddings(folder, model["embeddings"], len(terms)) if "embeddings" in model else None,
            )

    def write(self, folder: Path) -> None:
        votes_files.write(self.votes, folder / ROWS)
        model = {"network": _by_name(self.network), "mean_length": self.lexicon.mean_length, "terms": self.votes.terms}
        if long := self.long_documents:
            model["long_documents"] = {"beyond": long.beyond, "network": _by_name(long.network)}
        if embeddings := self.embeddings:
            model["embeddings"] = {
                "encoder": embeddings.encoder._asdict(),
                "passage_mean": embeddings.passage_mean.tolist(),
                "deviation": embeddings.deviation,
                "new_terms": embeddings.new_terms,
            }
            (folder / EMBEDDINGS).write_bytes(embeddings.records.tobytes())
        json_files.write_lines(folder / MODEL, [model])
        (folder / STATISTICS).write_bytes(self.lexicon.statistics.tobytes())
        (folder / VECTORS).write_bytes(self.lexicon.vectors.records.tobytes())

    @property
    def settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {"budget": self.budget, "neighbour_share": self.neighbour_share}
        if self.embeddings:
            settings |= {"encoder": self.embeddings.encoder.name, "encoder_revision": self.embeddings.encoder.revision}
        return settings

    def without(self, terms: Set[str]) -> Self:
        """An erased term loses its name and its votes. It stays a neighbour, or others would take its place."""
        old, is_erased = self.votes, np.array([term in terms for term in self.votes.terms], bool)
        # In a table's files, the query terms come first, and then all the other terms that vote.
        is_voter = (np.diff(old.offsets) > 0) & ~is_erased
        order = np.argsort(~is_voter & (np.arange(len(is_erased)) >= old.query_terms), kind="stable")
        names = [f"{ERASED}{new}>" if is_erased[number] else old.terms[number] for new, number in enumerate(order)]
        vectors = self.lexicon.vectors.without_neighbours_of(is_erased)
        vectors = vectors.renumbered(np.argsort(order)[: len(vectors.lengths)])
        statistics = self.lexicon.statistics[[*order, UNKNOWN_TERM, PASSAGE_EDGE]]
        return replace(
            self,
            votes=old.rearranged(names, order, is_erased),
            neighbours=vectors.neighbour_votes(names),
            lexicon=self.lexicon._replace(statistics=statistics, vectors=vectors),
            embeddings=self.embeddings and self.embeddings.without(is_erased).renumbered(np.argsort(order)),
        )

    def reproduces(self, units: list[str], expected: WeightedTerms, expand: Callable[[int], WeightedTerms]) -> bool:
        """Another processor's rounding may settle a near tie at the cut the other way, so one term may differ."""
        theirs, ours = dict(expected), dict(expand(self.new_terms))
        return (
            len(theirs.keys() - ours.keys()) <= 1
            and len(ours.keys() - theirs.keys()) <= 1
            and all(abs(theirs[term] - ours[term]) <= WEIGHT_TOLERANCE for term in theirs.keys() & ours.keys())
        )


def _predict(network: Network, features: Features, wanted: Array) -> Array:
    starts = range(0, max(len(wanted), 1), _CANDIDATES_AT_ONCE)
    outputs = [network.predict(features.of(wanted[start : start + _CANDIDATES_AT_ONCE])) for start in starts]
    return outputs[0] if len(outputs) == 1 else np.concatenate(outputs, axis=1)


def _read_embeddings(folder: Path, saved: dict[str, Any], terms: int) -> TermEmbeddings:
    mean = np.array(saved["passage_mean"], np.float32)
    records = np.fromfile(folder / EMBEDDINGS, record_type(len(mean)))
    if records["term"].max(initial=0) >= terms:
        raise ValueError("an embedding is for no term")
    return TermEmbeddings(EncoderRecord(**saved["encoder"]), records, mean, saved["deviation"], saved["new_terms"])


def _by_name(network: Network) -> dict[str, Any]:
    return {name: array.tolist() for name, array in network._asdict().items()}


def _in_order(network: dict[str, Any]) -> list[Any]:
    return [network[name] for name in Network._fields]
