"""Web search engines read "a phrase" and -word as operators. Here they are plain words, and a user is told so."""

import logging
import re

_has_operator = re.compile(r'["“„][^"“”]*\w[^"“”]*["“”]|(?<!\S)-[^\W\d]').search
log = logging.getLogger("count2query")


def note_operators(query: str) -> bool:
    """Returns whether there was anything to say."""
    if not _has_operator(query[:1000]):
        return False
    log.warning("quotes and -word are not operators here: each word of a query counts for a passage, in any order")
    return True
