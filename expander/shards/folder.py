"""The folder that `expand` writes: the shards, the passages left out, a copy of the table, and a manifest."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from expander.errors import InputError
from expander.expansion.quantising import QuantisedBatch
from expander.manifest import EMPTY_PASSAGES, SHARDS_MANIFEST, TABLE_FOLDER, ExpansionSettings, Manifest, Totals
from expander.shards import reader, writer
from expander.tables import files as table_files

FORMAT_VERSION = 2
SHARD_PATTERN = r"shard-\d+\.jsonl"


@dataclass(frozen=True)
class Shard:
    path: Path
    documents: int
    size: int
    crc32: int

    @classmethod
    def write(cls, path: Path, batches: Iterable[QuantisedBatch]) -> Shard:
        documents = checksum = 0
        with path.open("wb") as file:
            for batch in batches:
                lines = writer.json_lines(batch)
                file.write(lines)
                checksum = zlib.crc32(lines, checksum)
                documents += len(batch.ids)
            return cls(path, documents, file.tell(), checksum)

    def read(self) -> Iterator[QuantisedBatch]:
        checksum = 0
        with self.path.open("rb") as file:
            while block := file.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
            if checksum != self.crc32:
                raise InputError(f"{self.path}: was edited or cut short after `expand`; run that again")
            file.seek(0)
            yield from reader.read_batches(file)

    def fingerprint(self) -> str:
        return f"{self.crc32:08x}{self.size:x}"


@dataclass(frozen=True)
class ShardFolder:
    path: Path

    @property
    def table(self) -> Path:
        return self.path / TABLE_FOLDER

    @property
    def empty_passages(self) -> Path:
        return self.path / EMPTY_PASSAGES

    def shard_path(self, number: int) -> Path:
        return self.path / f"shard-{number:05}.jsonl"

    def write_manifest(self, settings: ExpansionSettings, totals: Totals, shards: Iterable[Shard]) -> None:
        files = {
            shard.path.name: {"documents": shard.documents, "bytes": shard.size, "crc32": shard.crc32}
            for shard in shards
        }
        Manifest(settings, totals, files, FORMAT_VERSION).write(self.path / SHARDS_MANIFEST)

    def read_manifest(self) -> Manifest:
        return Manifest.read(self.path / SHARDS_MANIFEST, FORMAT_VERSION, made_by="count2query expand")

    def shards(self, manifest: Manifest) -> list[Shard]:
        """Provided that the folder holds what its manifest lists. A shard's content is checked when it is read."""
        names = {path.name for path in self.path.glob("*.jsonl")}
        if unexpected := sorted(names ^ manifest.files.keys()):
            raise InputError(f"{self.path / unexpected[0]}: was added or removed after `expand`; run that again")
        if table_files.fingerprint(self.table) != manifest.settings.table:
            raise InputError(f"{self.table}: was changed after `expand`; run that again")
        return [
            Shard((self.path / name).absolute(), listed["documents"], listed["bytes"], listed["crc32"])
            for name, listed in manifest.files.items()
        ]
