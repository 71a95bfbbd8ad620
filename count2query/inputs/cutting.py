"""Cut long documents into overlapping passages."""

import re

from count2query.inputs.rows import Rows
from expander.analysis.characters import WITHOUT_SPACES, compiled
from lucene_fields.passage_ids import passage_id

# In scripts that are written without spaces, each character counts as a word, with any marks on it.
_WORD_WITH_SPACES = rf"(?:[^\s{WITHOUT_SPACES}]+|{WITHOUT_SPACES}\p{{M}}*)\s*"
_ascii_words_with_spaces = re.compile(r"\S+\s*").findall
_has_word = re.compile(r"[^\W_]").search


def cut(rows: Rows, words: int, overlap: int) -> Rows:
    """Every document gives at least one passage, and its passages are numbered with no gap."""
    lines, ids, texts = [], [], []
    for line, docid, text in zip(rows.lines, rows.ids(), rows.texts(), strict=True):
        for number, passage in enumerate(_passages(text, words, overlap)):
            lines.append(line)
            ids.append(passage_id(docid, number))
            texts.append(passage)
    return Rows(rows.origin, lines, {"id": ids, "text": texts}, rows.left_out)


def _passages(text: str, words: int, overlap: int) -> list[str]:
    find_words = _ascii_words_with_spaces if text.isascii() else compiled(_WORD_WITH_SPACES).findall
    pieces = find_words(text) if len(text) > words else ()
    if len(pieces) <= words:
        return [text]
    passages = ("".join(pieces[start : start + words]) for start in range(0, len(pieces) - overlap, words - overlap))
    return [passage.rstrip() for passage in passages if _has_word(passage)] or [text]
