"""The columns of each kind of file, and the names that users' tools give them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from expander.errors import InputError


def _plain(name: str) -> str:
    return re.sub(r'[\s_"-]', "", name).lower()


@dataclass(frozen=True)
class Schema:
    """Each role lists its names in groups. A later group is tried only if no name of an earlier one is there."""

    kind: str
    roles: Mapping[str, Sequence[Sequence[str]]]
    optional: Sequence[str]
    unnamed: Mapping[int, Sequence[str]]  # with no header row: the roles, by the number of columns
    free_text: bool  # or else cells are separated by any white space
    flags: Mapping[str, str] = field(default_factory=dict)  # the flag that names each role's column
    encoding: str = "utf-8"

    def with_options(self, encoding: str | None = None, **columns: str | None) -> "Schema":
        named = {role: [[name]] for role, name in columns.items() if name is not None}
        if not named:
            return replace(self, encoding=encoding or self.encoding)
        roles = {role: names for role, names in self.roles.items() if role != "title" or "text" not in named}
        return replace(self, roles=roles | named, unnamed={}, encoding=encoding or self.encoding)

    def knows(self, name: str, role: str) -> bool:
        return any(_plain(name) == _plain(known) for group in self.roles.get(role, ()) for known in group)

    def resolve(self, names: Sequence[str]) -> dict[str, int]:
        """The column of each role. The error has no place yet."""
        columns = {}
        for role, groups in self.roles.items():
            matches = ([i for i, name in enumerate(names) if _plain(name) in map(_plain, group)] for group in groups)
            found = next(filter(None, matches), [])
            if not self.unnamed:  # the user named it, perhaps to tell `_id` from `id`
                found = [i for i in found if [[names[i]]] == groups] or found
            flag = f", or name it with {self.flags[role]}" if role in self.flags else ""
            if len(found) > 1:
                raise InputError(
                    f"{names[found[0]]!r} and {names[found[1]]!r} could each be the {role}; keep one{flag}"
                )
            if found:
                columns[role] = found[0]
            elif role not in self.optional:
                shown = ", ".join(repr(name[:30]) for name in names[:8])
                raise InputError(f"found no {role} among {shown or 'its keys'}; call it {groups[0][0]!r}{flag}")
        # Pyserini's `contents` is all that it indexes; a title beside it is already in it.
        if "title" in columns and _plain(names[columns.get("text", 0)]) == "contents":
            del columns["title"]
        return columns


_DOCUMENT_ID = ("docid", "docno", "pid", "passage_id", "document_id", "corpus_id")
_QUERY_ID = ("query_id", "qid", "topic_id")
_PASSAGE = [["text", "passage", "body", "content", "document", "passage_text"]]
_QUERY = ["query", "question", "query_text"]
_FLAGS = {"id": "--id-column", "text": "--text-column"}

COLLECTION = Schema(
    "passages",
    {"id": [["id", *_DOCUMENT_ID]], "text": [["contents"], *_PASSAGE], "title": [["title"]]},
    optional=["title"],
    unnamed={2: ["id", "text"]},
    free_text=True,
    flags=_FLAGS,
)
TOPICS = Schema(
    "topics",
    {"id": [["id", *_QUERY_ID]], "text": [["text", "contents", *_QUERY], ["title"]]},
    optional=[],
    unnamed={2: ["id", "text"]},
    free_text=True,
    flags=_FLAGS,
)
PAIRS = Schema(
    "pairs",
    {
        "query": [_QUERY, ["anchor"]],
        "text": [["passage", "positive"], ["contents"], *_PASSAGE, ["context"], ["answer"]],
        "title": [["title"]],
        "count": [["count", "clicks", "click_count", "frequency"]],
        "grade": [["relevance", "grade", "label", "rel"], ["score"]],
    },
    optional=["title", "count", "grade"],
    unnamed={2: ["query", "text"], 3: ["query", "text", "count"]},
    free_text=True,
)
_JUDGED = {"query": [_QUERY_ID, ["query", "topic"]], "passage": [_DOCUMENT_ID, ["doc", "document", "passage"]]}
QRELS = Schema(
    "judgments",
    {**_JUDGED, "grade": [["relevance", "rel", "grade", "label", "judgment"], ["score"]]},
    optional=[],
    unnamed={4: ["query", "", "passage", "grade"], 3: ["query", "passage", "grade"]},
    free_text=False,
)
TEACHER = Schema(
    "teacher scores",
    {**_JUDGED, "score": [["score"]]},
    optional=[],
    # A TREC run, or the triples with two scores that the published teacher's file has.
    unnamed={6: ["query", "", "passage", "", "score", ""], 5: ["score", "other score", "query", "passage", "other"]},
    free_text=False,
)
RUN = Schema(
    "hits",
    {**_JUDGED, "rank": [["rank"]], "score": [["score"]]},
    optional=["rank", "score"],
    unnamed={6: ["query", "", "passage", "rank", "score", ""], 3: ["query", "passage", "rank"]},
    free_text=False,
)
