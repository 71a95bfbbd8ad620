"""Words that hold punctuation, digits or a change of case: what is kept whole, and which parts stand beside the whole.

| typed | words |
| --- | --- |
| 3.15.1, 2.5, don't, C++, H2O | just that |
| 20,000 | 20000 |
| U.S. | u.s, us |
| KX-4410, KX4410 | kx4410, kx, 4410 |
| fs.readFile | fs.readfile, fs, readfile, read, file |
| well-known | well, known |

The whole finds exactly what was typed, and the parts find the other ways to write it.
"""

import math
import re

from expander.analysis.characters import LETTER, compiled

# It is put where the case changes inside a word, before case is folded.
CASE_CHANGE = "|"
JOINERS = ".,'@:-"  # between two letters or digits, they are part of a compound
SUFFIXES = "+#"

_RUN = rf"{LETTER}[{LETTER}\p{{M}}]*"
_JOINER = r"[.'@:|\-]|(?<=[0-9]),(?=[0-9])"
_SUFFIX = rf"(?<=[a-z])\+\+|(?<=(?<![{LETTER}\p{{M}}])[a-z])#(?![a-z])"  # as in Notepad++, and in C# but not page#top
COMPOUND = rf"{_RUN}(?:(?:{_JOINER}){_RUN})*(?:{_SUFFIX})?"

# In "XMLParser" the P starts a part, but in "URLs" the L does not.
_BEFORE_CAPITAL = r"(?=\p{Lu})(?<=\p{Ll}\p{M}*)|(?=\p{Lu}\p{Ll}{2})(?<=[\p{Lu}\d])"
_POSSESSIVE = rf"'s(?![{LETTER}\p{{M}}|])"

_grouped_digits = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}(?:,[0-9]{2})*(?:,[0-9]{3})+(?![0-9]|,[0-9])")
_is_whole = re.compile(
    r"""[0-9.]+                                                 # a number or a version
    | [^\W\d_]+ (?:'(?:t|d|m|ll|re|ve))+                       # a contraction
    | (?:[a-z][0-9]+)+ [a-z]? | (?:[a-z]{1,2}[0-9])+           # p53, H2O or CO2, whose parts mean nothing alone
    """,
    re.VERBOSE,
).fullmatch
_is_acronym = re.compile(r"[^\W\d_](?:\.[^\W\d_])+").fullmatch
_has_digit = re.compile(r"[0-9]").search
_hyphen_beside_letter = re.compile(r"-(?:(?<![0-9]-)|(?![0-9]))")  # 10-20 keeps its hyphen, since it is not 1020
_cut_at_hyphens = re.compile(r"[-:]").split
# From the loosest bond to the tightest: a sign that a piece may be cut, where, and into how many parts at most.
# With more, it is a hash or encoded data, which nobody searches for by its parts.
_CUTS = (
    (",", re.compile(","), math.inf),
    ("'", re.compile("'"), math.inf),
    (".", re.compile(r"(?<![0-9])\.|\.(?![0-9])"), math.inf),  # but not between two digits
    ("_", re.compile("_+"), math.inf),
    (CASE_CHANGE, re.compile(r"\|"), 12),
    ("++", re.compile(r"\+\+"), 1),
    ("", re.compile(r"([0-9][0-9.]*)"), 4),
)


def with_case_changes(text: str) -> str:
    text = text.replace(CASE_CHANGE, " ")
    return text if text.islower() else compiled(_BEFORE_CAPITAL).sub(CASE_CHANGE, text)


def without_possessives(folded: str) -> str:
    return compiled(_POSSESSIVE).sub(" ", folded) if "'" in folded else folded


def words_of(compound: str) -> list[str]:
    """The whole comes first. The `compound` is a match of COMPOUND, in folded text."""
    if compound.isalpha() or compound.isdecimal():
        return [compound]
    if "@" in compound:
        sides = compound.split("@")
        return [compound.replace(CASE_CHANGE, ""), *(word for side in sides for word in words_of(side))]
    if "," in compound:
        compound = _grouped_digits.sub(lambda number: number[0].replace(",", ""), compound)
    pieces = _cut_at_hyphens(compound)
    if len(pieces) == 1:
        return _whole_and_parts(compound)
    words = [word for piece in pieces for word in _whole_and_parts(piece)]
    return [_spelled(compound), *words] if _has_digit(compound) else words


def _whole_and_parts(piece: str) -> list[str]:
    if piece.isalpha() or _is_whole(piece):
        return [piece]
    if "." in piece and _is_acronym(piece):
        return [piece, piece.replace(".", "")]
    for sign, pattern, most in _CUTS:
        if sign not in piece:
            continue
        parts = list(filter(None, pattern.split(piece)))
        if not parts:  # a line of underscores
            return []
        if len(parts) > most:
            break
        if parts != [piece]:
            # A lone letter, such as the i of iPhone, would match far more than was meant.
            words = (word for part in parts if len(part) > 1 or part.isdecimal() for word in _whole_and_parts(part))
            return [_spelled(piece), *words]
    return [_spelled(piece)]


def _spelled(compound: str) -> str:
    return _hyphen_beside_letter.sub("", compound).replace(CASE_CHANGE, "")
