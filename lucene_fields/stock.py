"""Stock Anserini's BM25, for documents that something else has found."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from expander.analysis.analyzer import encodable
from lucene_fields.runtime import jvm


@contextmanager
def building(folder: Path) -> Iterator[Callable[[Sequence[str], Sequence[str]], None]]:
    """Gives a function that adds ids and their texts to a new stock index. Threads may share it."""

    def add(ids: Sequence[str], texts: Sequence[str]) -> None:
        java.addStock(writer, "\n".join(ids), encodable("\n".join(text.replace("\n", " ") for text in texts)))

    with jvm.translating(folder):
        java = jvm.gateway()
        writer, whole = java.createStock(jvm.path(folder)), False
        try:
            yield add
            whole = True
        finally:
            java.closeStock(writer, whole)
