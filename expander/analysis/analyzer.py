"""What every analyzer provides. Documents and queries both go through one analyzer, and no other rules."""

from abc import ABC, abstractmethod
from enum import Enum
from typing import Any, ClassVar, Self

# No analyzer lets text on one side of these characters change the terms on the other side.
BLANKS = " \t\n\r"


def encodable(text: str) -> str:
    """Without any half of a surrogate pair, which is part of no word and which UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


class CharacterKind(Enum):
    """What the word cache may assume of a character, whatever stands beside it. `chunking.py` relies on the order."""

    SEPARATOR = 1  # it is in no term, and nothing on one side of it changes the terms on the other
    LETTER = 2  # it is part of a word, which ends where paired characters start
    OTHER = 3  # nothing may be assumed
    PAIRED = 4  # as it stands, it makes a term with each paired neighbour, or with none, on its own
    STANDS_ALONE = 5  # the same, and it is always a term on its own too
    MARK = 6  # as it stands, it belongs to the paired character before it


class Analyzer(ABC):
    """Turns text into terms. A term is never empty, and holds no white space. Threads may share one analyzer.

    Its constructor takes `parameters`, which tables and indexes store, so it never needs a download.
    """

    name: ClassVar[str]
    # What a user may set: keywords of `from_options`, and flags of the same names.
    options: ClassVar[tuple[str, ...]] = ()
    # Text that shows whether the analyzer, and the libraries under it, still do what they did.
    probe: str
    language: str | None = None  # the code of the one that it stems
    # For the word cache, so that "Word," and "word" share an entry: ASCII characters that change no term at the end of
    # a chunk, and capitals that change none at its start, before a small letter.
    idle_at_end = ""
    idle_capitals = ""

    @classmethod
    def from_options(cls, **options: Any) -> Self:
        return cls(**options)

    @property
    def parameters(self) -> dict[str, Any]:
        """The constructor's keywords, as JSON."""
        return {}

    def describe(self) -> dict[str, Any]:
        """JSON from which `registry.restore` makes this analyzer again."""
        return {"analyzer": self.name, **self.parameters}

    def terms(self, text: str) -> list[str]:
        return self.stem(self.split(text))

    @abstractmethod
    def split(self, text: str) -> list[str]:
        """Normalise the text and cut it into words."""

    def stem(self, words: list[str]) -> list[str]:
        """One term for each word, whatever its neighbours."""
        return words

    def ascii_folding(self) -> bytes:
        """For the word cache: for each ASCII code, a code that gives the same terms, or 0 if it only ends a word."""
        return bytes(0 if chr(code) in BLANKS else code for code in range(128))

    def kind_of(self, character: str) -> CharacterKind:
        """For the word cache, in text that is not all ASCII."""
        return CharacterKind.OTHER

    def sample_words(self, text: str) -> list[str]:
        """Pieces of a text to make test vectors from. None may be long enough to give the text away."""
        return text.split()

    def shredded(self, text: str) -> int:
        """How many of the text's characters are in words that this analyzer cannot cut properly."""
        return 0

    def excused_words(self, text: str, other_terms: set[str]) -> set[str] | None:
        """Another program gave `text` other terms. The words on which releases of our libraries are known to differ,
        if those explain it all; otherwise None."""
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        return _construct, (type(self), self.parameters)


def _construct(analyzer_class: type[Analyzer], parameters: dict[str, Any]) -> Analyzer:
    return analyzer_class(**parameters)
