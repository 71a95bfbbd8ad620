"""Build Lucene indexes from shards, and join them."""

from collections.abc import Sequence
from pathlib import Path

from lucene_fields import jvm

MAX_DOCUMENTS = 2**31 - 129  # Lucene's limit for one index
WRITE_CURE = "check that the disk has room, and run the command again"


def index_shard(shard: Path, folder: Path, sharers: int) -> int:
    """Index a shard into an existing folder, as one of `sharers` threads. Returns its number of documents."""
    with jvm.translating(folder, WRITE_CURE):
        return int(jvm.gateway().indexShard(jvm.path(shard), jvm.path(folder), sharers))


def join(parts: Sequence[Path], folder: Path, dropped: Sequence[str] = ()) -> None:
    """Make one index of `parts`, without the first part's documents whose ids are `dropped`."""
    with jvm.translating(folder, WRITE_CURE):
        jvm.gateway().join(list(map(jvm.path, parts)), "\n".join(dropped), jvm.path(folder))
