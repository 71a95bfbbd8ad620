"""Cut long documents into overlapping passages, and put those together again."""

import re
from collections.abc import Sequence

from count2query.inputs.rows import Rows
from expander.analysis.characters import WITHOUT_SPACES, compiled
from lucene_fields.passage_ids import passage_id

# In scripts that are written without spaces, each character counts as a word, with any marks on it.
_WORD_WITH_SPACES = rf"(?:[^\s{WITHOUT_SPACES}]+|{WITHOUT_SPACES}\p{{M}}*)\s*"
_ascii_words_with_spaces = re.compile(r"\S+\s*").findall
_has_word = re.compile(r"[^\W_]").search


def cut(rows: Rows, words: int, overlap: int) -> Rows:
    """Every document gives at least one passage."""
    lines, ids, texts = [], [], []
    for line, docid, text in zip(rows.lines, rows.ids(), rows.texts(), strict=True):
        for number, passage in enumerate(_passages(text, words, overlap)):
            lines.append(line)
            ids.append(passage_id(docid, number))
            texts.append(passage)
    return Rows(rows.origin, lines, {"id": ids, "text": texts}, rows.left_out)


def rejoin(passages: Sequence[str], overlap: int) -> str:
    """The document, but for stretches with no word, and for the kind of white space between passages."""
    pieces: list[str] = []
    for passage in passages:
        own = _words_with_spaces(passage)
        if overlap and list(map(str.rstrip, pieces[-overlap:])) == list(map(str.rstrip, own[:overlap])):
            del pieces[-overlap:]
        elif pieces and not compiled(WITHOUT_SPACES).match(pieces[-1]):
            pieces[-1] += " "
        pieces += own
    return "".join(pieces)


def _words_with_spaces(text: str) -> list[str]:
    return _ascii_words_with_spaces(text) if text.isascii() else compiled(_WORD_WITH_SPACES).findall(text)


def _passages(text: str, words: int, overlap: int) -> list[str]:
    pieces = _words_with_spaces(text) if len(text) > words else ()
    if len(pieces) <= words:
        return [text]
    passages = ("".join(pieces[start : start + words]) for start in range(0, len(pieces) - overlap, words - overlap))
    return [passage.rstrip() for passage in passages if _has_word(passage)] or [text]
