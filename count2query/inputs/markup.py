"""TREC topic files: `<top>` blocks whose tags may never close, and the XML of the later tracks."""

import html
import re
from collections.abc import Iterator

from count2query.inputs import records
from count2query.inputs.rows import Rows
from count2query.inputs.schemas import Schema
from count2query.inputs.text import TextStream

_TOPIC = re.compile(r"<top(?:ic)?(?=[\s>])([^<>]*)>", re.IGNORECASE)
_TAG = re.compile(r"<(/?[a-z][\w-]*)[^<>]*>", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:[abiu]|em|strong|su[bp]|span|code|math|italic|bold)(?:\s[^<>]*)?>", re.IGNORECASE)
_ID_ATTRIBUTE = re.compile(r"""\b(?:number|id)\s*=\s*["']([^"']*)""", re.IGNORECASE)
_FIELD_LABEL = re.compile(r"^(Number|Topic|Description|Narrative):\s*", re.IGNORECASE)
_COMMENT_OR_CDATA = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)


def read(stream: TextStream, schema: Schema) -> Iterator[Rows]:
    """Each field is a column. Unless the user names another, the query is the title, as in Anserini."""
    origin = stream.origin
    if schema.kind != "topics":
        cure = "give the collection's ir_datasets id, or convert it to JSONL"
        raise origin.error(1, f"is TREC SGML or XML, which is read only for topics; {cure}")
    text = _COMMENT_OR_CDATA.sub(_without_markup, "".join(stream.chunks))
    starts = list(_TOPIC.finditer(text))
    if not starts:
        raise origin.error(1, "starts with a tag but holds no <top> or <topic>; give a TREC topic file or TSV")
    topics, lines, line, position = [], [], 1, 0
    for start, end in zip(starts, [*(following.start() for following in starts[1:]), len(text)], strict=True):
        line, position = line + text.count("\n", position, start.start()), start.start()
        fields = _fields(text[start.end() : end])
        attribute = _ID_ATTRIBUTE.search(start[1])
        number = attribute[1] if attribute else fields.get("num") or fields.get("number")
        if not number:
            raise origin.error(line, "this topic has no <num>; add one")
        topic = {"id": _as_in_judgments(number.strip()), **fields}
        if "text" not in schema.named:
            usual = next((name for name in ("title", "query", "text") if name in fields), None)
            if usual:  # and no other field can be taken for it
                topic = {name: value for name, value in topic.items() if schema.role_of(name) != "text"}
                topic["text"] = fields[usual]
        topics.append(topic)
        lines.append(line)
    rows = records.from_mappings(topics, lines, origin, schema)
    yield Rows(origin, rows.lines, rows.columns)  # the other fields are other forms of the query, so none is left out


def _without_markup(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n") if found[1] is None else html.escape(found[1])


def _fields(topic: str) -> dict[str, str]:
    """A field runs from its tag to the next. Text before any tag is the field `text`."""
    before, *tags_and_texts = _TAG.split(_INLINE_TAG.sub("", topic))
    fields = {"text": before} if before.strip() else {}
    for tag, text in zip(tags_and_texts[::2], tags_and_texts[1::2], strict=True):
        if not tag.startswith("/"):
            fields.setdefault(tag.lower(), text)
    return {name: _FIELD_LABEL.sub("", " ".join(html.unescape(text).split())) for name, text in fields.items()}


def _as_in_judgments(number: str) -> str:
    """TREC's first topics are written 051 to 099, and its microblog topics MB001. The judgments have 51 and 1."""
    return re.sub(r"^0(?=[5-9]\d$)|^MB0*(?=\d+$)", "", number)
