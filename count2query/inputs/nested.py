"""Values inside records and lists. `payload.text` is the field `text` of the record in the column `payload`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from count2query.inputs.schemas import MAX_NAME_CHARACTERS

_SAMPLE_SIZE = 50
# Two words, or a script that is written without spaces.
_is_text = re.compile(r"[^\W\d]\S*\s+\S*[^\W\d]|[\u0e00-\u0eff\u3040-\u9fff]{4}").search


def items_of(cell: Any) -> Sequence[Any]:
    items = cell.tolist() if hasattr(cell, "tolist") else cell  # pandas holds a list as an array
    return items if isinstance(items, list | tuple) else [items]


def follow(cell: Any, keys: Sequence[str]) -> Any:
    """Through a list, it gives a list. Raises KeyError or TypeError if the field is not there."""
    if not keys or cell is None:
        return cell
    found = [follow(item[keys[0]], keys[1:]) for item in items_of(cell)]
    return found[0] if isinstance(cell, Mapping) else [item for own in found for item in items_of(own)]


def spread(cells: Sequence[Any], counts: Sequence[int]) -> list[Any]:
    """Make `count` rows of each row. A list of that length has a value for each; any other value is for them all."""
    rows = zip(cells, map(items_of, cells), counts, strict=True)
    return [value for cell, items, count in rows for value in (items if len(items) == count else [cell] * count)]


def paths_with_text(name: str, column: Sequence[Any]) -> Iterator[str]:
    """Single words count if they mostly differ, as titles do and categories do not."""
    sample = [item for cell in column[:_SAMPLE_SIZE] for item in items_of(cell)[:5]]
    texts = [item[:200] for item in sample if isinstance(item, str)]
    if any(map(_is_text, texts)) or len(set(filter(str.isalpha, texts))) > max(len(texts) // 2, 1):
        yield name
    records = [item for item in sample if isinstance(item, Mapping) and len(name) < MAX_NAME_CHARACTERS]
    for key in islice(dict.fromkeys(key for record in records for key in record), _SAMPLE_SIZE):
        yield from paths_with_text(f"{name}.{key}", [record.get(key) for record in records])
