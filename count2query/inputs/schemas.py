"""The columns of each kind of file, and the names that users' tools give them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

MAX_NAME_CHARACTERS = 100
RECORD_COLUMN = "whole record"


def plain_name(name: str) -> str:
    """Letter case and separators do not matter in a column's name."""
    return re.sub(r'[\s_"-]', "", name[: MAX_NAME_CHARACTERS + 1]).lower()


@dataclass(frozen=True)
class Schema:
    """What a kind of file holds, and what the user said about one file of that kind. A role is what a column is for."""

    kind: str
    # Each role's names, in groups. A later group is tried only if no name of an earlier one is there.
    roles: Mapping[str, Sequence[Sequence[str]]]
    optional: Sequence[str]
    positions: Mapping[int, Sequence[str]]  # with no header row: the columns' names, by how many there are
    free_text: bool = True  # or else it holds only ids and numbers, and spaces may separate them
    # For the kinds that are held in memory: the most "characters", and the most records, under any other name.
    limits: Mapping[str, int] = field(default_factory=dict)

    # The rest is from the user's flags; see options.py.
    named: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by role: columns' names, or numbers from 1
    encoding: str = "utf-8"
    format: str | None = None
    header: bool | None = None
    html: bool = False
    escape_ids: bool = False
    keep_first: bool = False
    keeps_records: bool = False  # each whole, as JSON, in the column `record`
    passage_words: int = 0  # to cut documents into, if not 0
    passage_overlap: int = 0
    is_cut: bool = False  # in that way already
    # The flags that this command has for this file, by role or by setting. A message offers no others.
    flags: Mapping[str, str] = field(default_factory=dict)

    @property
    def cutting(self) -> tuple[int, int]:
        return self.passage_words, self.passage_overlap

    @property
    def required(self) -> list[str]:
        return [role for role in self.roles if role not in self.optional]

    @property
    def id_roles(self) -> Sequence[str]:
        return ("id",) if self.free_text else ("query", "passage", "other")

    def role_of(self, name: str) -> str | None:
        return self._roles_by_name.get(plain_name(name))

    def is_header(self, names: Iterable[str]) -> bool:
        return set(self.required) <= set(map(self.role_of, names))

    def offer(self, setting: str, cure: str) -> str:
        """`cure`, with the flag in place of `{}`, if the command has a flag for this setting of this file."""
        return cure.format(self.flags[setting]) if setting in self.flags else ""

    @cached_property
    def _roles_by_name(self) -> dict[str, str]:
        return {plain_name(name): role for role, groups in self.roles.items() for group in groups for name in group}


def with_record_column(schema: Schema) -> Schema:
    """For a source of our own making, which gives each whole record beside the text that was taken from it."""
    if not schema.keeps_records:
        return schema
    return replace(schema, roles={**schema.roles, "record": [[RECORD_COLUMN]]}, optional=[*schema.optional, "record"])


_DOCUMENT_ID = ("docid", "docno", "pid", "passage_id", "document_id", "corpus_id")
_QUERY_ID = ("query_id", "qid", "topic_id")
_PASSAGE = ("text", "passage", "body", "content", "document", "passage_text")
_QUERY = ("query", "question", "query_text")
_GRADE = ("relevance", "rel", "grade", "label", "judgment", "is_selected", "is_relevant", "relevant")
# A column of one of these names may hold a list, of texts or of records. Each item makes a pair.
POSITIVES = ("positive", "positives", "pos", "positive_passages", "positive_ctxs")
_JUDGED = {
    "query": [_QUERY_ID, ["query", "topic"]],
    "passage": [["docno"], _DOCUMENT_ID, ["doc", "document", "passage"]],  # beside a docno, docid is PyTerrier's own
}

COLLECTION = Schema(
    "passages",
    {"id": [["id", *_DOCUMENT_ID]], "text": [["contents"], _PASSAGE, ["segment"]], "title": [["title"]]},
    optional=["title"],
    positions={2: ["id", "contents"]},
)
TOPICS = Schema(
    "topics",
    {"id": [["id", *_QUERY_ID]], "text": [["text", "contents", *_QUERY], ["title"]]},
    optional=[],
    positions={2: ["id", "text"]},
    limits={"topics": 2_000_000, "characters": 250_000_000},
)
# Click logs have many more queries than anyone would write a run for.
TRAINING_QUERIES = replace(TOPICS, limits={"topics": 20_000_000, "characters": 1_000_000_000})
PAIRS = Schema(
    "pairs",
    {
        "query": [_QUERY, ["anchor"]],
        "text": [POSITIVES, ["passage"], ["contents"], _PASSAGE, ["context"], ["answer"]],
        "title": [["title"]],
        "count": [["count", "clicks", "click_count", "num_clicks", "n_clicks", "frequency", "freq"]],
        "grade": [_GRADE, ["score"]],
    },
    optional=["title", "count", "grade"],
    positions={2: ["query", "text"], 3: ["query", "text", "count"]},
    limits={"pairs": 50_000_000},
)
QRELS = Schema(
    "judgments",
    {**_JUDGED, "grade": [_GRADE, ["score"]]},
    optional=[],
    positions={4: ["qid", "Q0", "docid", "grade"], 3: ["qid", "docid", "grade"]},
    free_text=False,
    limits={"judgments": 30_000_000},
)
_TREC_RUN = ["qid", "Q0", "docid", "rank", "score", "tag"]
RUN = Schema(
    "hits",
    {**_JUDGED, "rank": [["rank"]], "score": [["score"]], "rank or score": [["rank or score"]]},
    optional=["rank", "score", "rank or score"],
    positions={
        6: _TREC_RUN,
        5: _TREC_RUN[:5],
        4: ["qid", "docid", "rank", "score"],  # ColBERT's
        3: ["qid", "docid", "rank or score"],  # MS MARCO's has ranks, and many scripts write scores
    },
    free_text=False,
)
IDS = Schema(
    "ids",
    {"passage": [["id", *_DOCUMENT_ID]]},
    optional=[],
    positions={1: ["id"]},
    free_text=False,
    limits={"ids": 50_000_000},
)
# Judgments and runs serve too, such as an earlier round's.
EXCLUSIONS = Schema(
    "exclusions",
    _JUDGED,
    optional=[],
    positions={2: ["qid", "docid"], **QRELS.positions, 6: _TREC_RUN},
    free_text=False,
    limits={"exclusions": 30_000_000},
)
TEACHER = Schema(
    "teacher scores",
    {**_JUDGED, "score": [["score"]], "other": [["other docid"]], "other score": [["other score"]]},
    optional=["other", "other score"],
    # A TREC run, or the triples with two scores that the published teacher's file has.
    positions={6: _TREC_RUN, 5: ["score", "other score", "qid", "docid", "other docid"]},
    free_text=False,
)
