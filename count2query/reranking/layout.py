"""How a model wants its input. A wrong layout gives wrong scores and no error, so it is never guessed silently."""

import logging
from dataclasses import dataclass
from pathlib import Path

from expander import json_files
from expander.errors import InputError, first_line

DEFAULT_MODEL = "Amdestya/bm25cat-minilm-l12"
DEFAULT_STUDENT = "microsoft/MiniLM-L12-H384-uncased"
FILE = "count2query-layout.json"
FORMAT_VERSION = 1
log = logging.getLogger("count2query")


@dataclass(frozen=True)
class Layout:
    """With a score: `[CLS] n [SEP] query [SEP] passage [SEP]`, where n comes from stock Anserini's BM25."""

    with_score: bool
    max_length: int | None = None  # by default, the model's own
    k1: float = 0.82
    b: float = 0.68
    full_score: float = 50

    def number(self, bm25: float) -> int:
        """In this order of operations, truncated, and not clamped."""
        return int((bm25 / self.full_score) * 100)


BM25CAT, TWIN, PLAIN = Layout(True, 256), Layout(False, 256), Layout(False)
NAMED = {"bm25cat": BM25CAT, "plain": PLAIN}
_KNOWN = {DEFAULT_MODEL.lower(): BM25CAT, "amdestya/cat-minilm-l12": TWIN}


def of(model: str, named: str | None = None) -> Layout:
    """The layout that the user names, the one saved with the model, a known model's, or else the plain one."""
    if named is not None:
        if named not in NAMED:
            raise InputError(f"there is no layout {named!r}; choose {' or '.join(NAMED)}")
        return NAMED[named]
    if not Path(model).is_dir() and (model.lower() in _KNOWN or model.startswith("cross-encoder/")):
        return _KNOWN.get(model.lower(), PLAIN)
    if saved := _saved(model):
        content = json_files.read_object(saved, "copy the model again")
        with json_files.reading(saved, "copy the model again"):
            json_files.check_version(saved, content.pop("format_version"), FORMAT_VERSION)
            return Layout(**content)
    # A downloaded copy of the published checkpoint has only its name to go by.
    guess = "bm25cat" if "bm25cat" in model.lower() else "plain"
    log.warning("%s: does not record its layout, so the %s one is used; give --layout if that is wrong", model, guess)
    return NAMED[guess]


def save(layout: Layout, folder: Path) -> None:
    json_files.write_object(folder / FILE, {"format_version": FORMAT_VERSION, **vars(layout)})


def _saved(model: str) -> Path | None:
    if Path(model).is_dir():
        return Path(model, FILE) if Path(model, FILE).exists() else None
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        return Path(hf_hub_download(model, FILE))
    except EntryNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise unloadable(model, error) from error


def unloadable(model: str, error: Exception) -> InputError:
    return InputError(
        f"{model}: cannot load this model ({first_line(error)}); give a folder or a name on huggingface.co"
    )
