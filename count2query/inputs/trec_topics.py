"""TREC topic files: `<top>` blocks whose tags may never close, and the XML kind of the later tracks."""

import html
import re
from collections.abc import Iterable, Iterator

from count2query.inputs.lines import Block
from count2query.inputs.rows import Origin, Rows

_TOPIC = re.compile(r"<top(?:ic)?(?=[\s>])([^<>]*)>", re.IGNORECASE)
_NUMBER = re.compile(r"""number\s*=\s*["']([^"']*)|<num>\s*(?:Number:)?([^<\n]*)""", re.IGNORECASE)
_TITLE = re.compile(r"<(?:title|query)>\s*(?:Topic:)?(.*?)(?=</?[a-z]+>|\Z)", re.IGNORECASE | re.DOTALL)


def read(blocks: Iterable[Block], origin: Origin) -> Iterator[Rows]:
    """The query is the title, as in Anserini."""
    text = "\n".join(line for block in blocks for line in block.lines)
    starts = [found.start() for found in _TOPIC.finditer(text)]
    if not starts:
        raise origin.error(1, "starts with a tag but holds no <top> or <topic>; give a TREC topic file or TSV")
    lines, ids, titles = [], [], []
    line = 1 + text.count("\n", 0, starts[0])
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        number, title = _NUMBER.search(text, start, end), _TITLE.search(text, start, end)
        if not (number and title):
            raise origin.error(line, f"this topic has no {'<title>' if number else '<num>'}; add one")
        lines.append(line)
        # TREC's first topics are written 051 to 099, and their judgments 51 to 99.
        ids.append(re.sub(r"^0(?=[5-9]\d$)", "", (number[1] or number[2] or "").strip()))
        titles.append(" ".join(html.unescape(title[1]).split()))
        line += text.count("\n", start, end)
    yield Rows(origin, lines, {"id": ids, "text": titles})
