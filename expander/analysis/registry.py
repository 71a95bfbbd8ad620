"""The analyzers, by name. A new one is a subclass of `Analyzer` in a file of its own, and an entry here."""

from collections.abc import Callable, Sequence
from typing import Any

from expander.analysis import identification
from expander.analysis.analyzer import Analyzer
from expander.analysis.languages import language_code
from expander.analysis.standard import StandardWords
from expander.analysis.unicode import UnicodeWords
from expander.analysis.wordpiece import WordPieces
from expander.analysis.words import Stems, Words
from expander.errors import InputError

type AnalyzerChoice = Callable[[Sequence[str]], Analyzer]  # from a sample of the texts

DEFAULT = StandardWords.name
ANALYZERS: dict[str, type[Analyzer]] = {
    analyzer.name: analyzer for analyzer in (StandardWords, UnicodeWords, Stems, Words, WordPieces)
}


def make(name: str, **options: Any) -> Analyzer:
    """The analyzer that a user names. An option that is None was not given."""
    if name not in ANALYZERS:
        raise InputError(f"there is no analyzer {name!r}; choose one of {', '.join(ANALYZERS)}")
    given = {option: value for option, value in options.items() if value is not None}
    if "language" in given and language_code(given["language"]) == ANALYZERS[name].language:
        del given["language"]  # it is that analyzer's only one
    for option in given:
        if option not in ANALYZERS[name].options:
            suitable = next(other.name for other in ANALYZERS.values() if option in other.options)
            raise InputError(f"the {name} analyzer takes no {option}; give --analyzer {suitable}")
    return ANALYZERS[name].from_options(**given)


def choice(name: str = DEFAULT, **options: Any) -> AnalyzerChoice:
    """As `make`, but a language that is not given is identified from the texts. Bad options are refused at once."""
    analyzer = make(name, **options)
    if not isinstance(analyzer, StandardWords) or options.get("language") is not None:
        return lambda texts: analyzer
    return lambda texts: StandardWords(*identification.languages_of(texts))


def restore(description: dict[str, Any]) -> Analyzer:
    """The analyzer that a table or an index recorded with `Analyzer.describe`."""
    parameters = dict(description)
    try:
        return ANALYZERS[parameters.pop("analyzer")](**parameters)
    except KeyError as error:
        raise InputError(f"this release has no analyzer or language {error}; upgrade count2query") from error
