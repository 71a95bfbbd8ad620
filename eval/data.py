"""Where an experiment's passages, queries and judgments are."""

from dataclasses import dataclass
from pathlib import Path

from count2query.inputs import labels
from count2query.inputs.labels import Qrels
from count2query.inputs.schemas import COLLECTION
from count2query.inputs.sources import resolve

FULL_MS_MARCO = "msmarco-passage"
_MS_MARCO_SPLITS = {
    "train": "msmarco-passage/train/judged",
    "dev": "msmarco-passage/dev/small",
    "dl19": "msmarco-passage/trec-dl-2019/judged",
    "dl20": "msmarco-passage/trec-dl-2020/judged",
}
_LANGUAGES = {"cmrc2018": "zh", "jsquad": "ja", "thquad-turkish": "tr"}
_BY_NDCG = ("arguana", "cacm-citations", "cranfield", "nfcorpus", "scifact", "vaswani")


@dataclass(frozen=True)
class Data:
    """A folder with collection.tsv.gz, queries.SPLIT.tsv and qrels.SPLIT.txt, or FULL_MS_MARCO from ir_datasets."""

    source: str
    max_passages: int | None = None  # to fit on, where an encoder would take too long for them all

    @property
    def name(self) -> str:
        return Path(self.source).resolve().name

    @property
    def language(self) -> str:
        """A folder's name may end in its code, as in xquad-de."""
        ending = self.name.rpartition("-")[2]
        return _LANGUAGES.get(self.name, ending if len(ending) == 2 else "en")

    @property
    def queries_are_passages(self) -> bool:
        return self.name in ("arguana", "cacm-citations")

    @property
    def has_training_pairs(self) -> bool:
        return self.source == FULL_MS_MARCO or Path(self.qrels_source("train")).exists()

    @property
    def collection(self) -> str:
        return self.source if self.source == FULL_MS_MARCO else str(next(Path(self.source).glob("collection.*")))

    @property
    def splits(self) -> list[str]:
        """Those to report on."""
        found = [path.name.split(".")[1] for path in sorted(Path(self.source).glob("qrels.*.txt"))]
        return [split for split in (_MS_MARCO_SPLITS if self.source == FULL_MS_MARCO else found) if split != "train"]

    @property
    def main_split(self) -> str:
        return "test" if "test" in self.splits else "dev"

    @property
    def measure(self) -> str:
        """The one that it is usually reported by."""
        return "nDCG@10" if self.name in _BY_NDCG else "RR@10"

    def queries_source(self, split: str) -> str:
        return _MS_MARCO_SPLITS[split] if self.source == FULL_MS_MARCO else f"{self.source}/queries.{split}.tsv"

    def qrels_source(self, split: str) -> str:
        return _MS_MARCO_SPLITS[split] if self.source == FULL_MS_MARCO else f"{self.source}/qrels.{split}.txt"

    def passages(self) -> dict[str, str]:
        batches = resolve(self.collection, COLLECTION).read()
        return {docid: text for rows in batches for docid, text in zip(rows.ids(), rows.texts(), strict=True)}

    def topics(self, split: str) -> dict[str, str]:
        return labels.read_topics(self.queries_source(split))

    def qrels(self, split: str) -> Qrels:
        return labels.read_qrels(self.qrels_source(split))
