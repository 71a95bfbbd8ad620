"""Which languages a collection is in. py3langid reads some short pieces of it, and each piece has a vote."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from expander.analysis.languages import DEFAULT_LANGUAGE, LANGUAGES, USUAL_LANGUAGES, scripts_of

_MAX_PIECES = 200
_FEWEST_LETTERS, _PIECE_CHARACTERS = 80, 300
_SURE = 0.9  # a probability
_MAIN_SHARE, _OTHER_SHARE = 0.3, 0.05  # of the votes
# Close kin that share a stemmer, and the library's codes for what we call by one name.
_SERVED_BY = {"bs": "sr", "hr": "sr", "ms": "id", "nb": "no", "nn": "no"}
_SERVED_BY |= {"ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh"}
# These make about a seventh of English prose, and hardly occur in any other language.
_ENGLISH_WORDS = {"the", "and", "of", "with", "that", "this", "which", "from", "you", "what", "how"}
_ENGLISH_SHARE = 0.07
log = logging.getLogger("count2query")


def languages_of(texts: Sequence[str]) -> tuple[str, list[str]]:
    """The main language, and those of other scripts that differ from the usual ones."""
    pieces = list(islice(_pieces(texts[:: len(texts) // (10 * _MAX_PIECES) + 1]), 10 * _MAX_PIECES))
    pieces = pieces[:: len(pieces) // _MAX_PIECES + 1]
    votes = Counter({DEFAULT_LANGUAGE: len(pieces)}) if _is_plainly_english(pieces) else _votes(pieces)
    ranked = [code for code, count in votes.most_common() if count >= _OTHER_SHARE * len(pieces) > 0]
    if not ranked or votes[ranked[0]] < _MAIN_SHARE * len(pieces):
        log.info("the text does not show its language, so it is taken to be en; for another, give --language")
        return DEFAULT_LANGUAGE, []
    if ranked[0] not in LANGUAGES:
        log.info("the language seems to be %s, which has no stemmer here, so en is used; or give --language", ranked[0])
        return DEFAULT_LANGUAGE, []

    main, others, taken = ranked[0], [], set(scripts_of(ranked[0]))
    for code in ranked[1:]:
        if code in LANGUAGES and scripts_of(code) and taken.isdisjoint(scripts_of(code)):
            taken.update(scripts_of(code))
            others.append(code)
    log.info("the language is %s; for another, give --language", ", with some ".join([main, *others]))
    return main, [code for code in others if code not in USUAL_LANGUAGES.values()]


def _pieces(texts: Sequence[str]) -> Iterator[str]:
    """Short texts, such as titles, are joined. A long one gives its middle, since its start may be a header."""
    piece = ""
    for text in texts:
        start = max(len(text) - _PIECE_CHARACTERS, 0) // 2
        piece += text[start : start + _PIECE_CHARACTERS] + "\n"
        if sum(map(str.isalpha, piece[-2 * _PIECE_CHARACTERS :])) >= _FEWEST_LETTERS:
            yield piece[-2 * _PIECE_CHARACTERS :]
            piece = ""


def _is_plainly_english(pieces: Sequence[str]) -> bool:
    """Then the library's model need not be loaded, which would take a good part of a small collection's time."""
    words = re.findall(r"[^\W\d_]+", " ".join(pieces).lower())
    is_nearly_ascii = sum(not word.isascii() for word in words) <= _OTHER_SHARE * len(words) / 5
    return is_nearly_ascii and sum(word in _ENGLISH_WORDS for word in words) >= _ENGLISH_SHARE * len(words)


def _votes(pieces: Sequence[str]) -> Counter[str]:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    votes = Counter[str]()
    for piece in pieces:
        chances = Counter[str]()
        for code, chance in identifier.rank(piece):
            chances[_SERVED_BY.get(code, code)] += chance
        votes.update(code for code, chance in chances.items() if chance >= _SURE)
    return votes
