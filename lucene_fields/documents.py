"""What an index stores of a passage."""

from typing import Any, NamedTuple


class StoredFields(NamedTuple):
    """As Lucene has them. Each is a string or None, and a deleted document has no id."""

    docid: Any
    raw: Any  # the whole record, or for `--store-text` alone, the text
    contents: Any  # the text, if `raw` is a record

    @property
    def text(self) -> Any:
        return self.raw if self.contents is None else self.contents


class Document:
    """Named like Pyserini's. `contents` is the text, and so is `raw` unless the index keeps whole records."""

    def __init__(self, stored: StoredFields) -> None:
        self._fields = {"id": stored.docid, "raw": stored.raw, "contents": stored.text}

    @classmethod
    def without_text(cls, docid: str) -> Document:
        return cls(StoredFields(docid, None, None))

    def get(self, field: str) -> str | None:
        return self._fields.get(field)

    def docid(self) -> str | None:
        return self.get("id")

    def raw(self) -> str | None:
        return self.get("raw")

    def contents(self) -> str | None:
        return self.get("contents")

    def lucene_document(self) -> Document:
        return self

    id = docid
