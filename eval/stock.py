"""Stock Anserini's own commands, as a baseline and a peer."""

import subprocess
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

import orjson

from count2query.inputs import schemas, sources
from lucene_fields.runtime import jdk, jvm


def java(main_class: str, *arguments: object) -> list[str]:
    jvm.start_java()
    options = ["--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"]
    return list(map(str, [jdk.find() / "bin" / "java", *options, "-cp", jvm.anserini_jar(), main_class, *arguments]))


def write_json_collection(collection: str, folder: Path, files: int) -> None:
    """Anserini gives each file to one thread."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        shards = [stack.enter_context((folder / f"{number}.jsonl").open("wb")) for number in range(files)]
        for shard, rows in zip(cycle(shards), sources.resolve(collection, schemas.COLLECTION).read()):
            for docid, text in zip(rows.ids(), rows.texts(), strict=True):
                shard.write(orjson.dumps({"id": docid, "contents": text}) + b"\n")


def index(documents: Path, folder: Path, threads: int, *flags: str, collection: str = "JsonCollection") -> None:
    where = "-collection", collection, "-input", documents, "-index", folder, "-threads", threads
    _run(java("io.anserini.index.IndexCollection", *where, *flags))


def search_command(folder: Path, topics: Path, run: Path, threads: int, *flags: str) -> list[str]:
    """Anserini would look a relative path up among the names of its prebuilt files, which takes a download."""
    where = "-index", folder.absolute(), "-topics", topics.absolute(), "-topicReader", "TsvString", "-output", run
    return java("io.anserini.search.SearchCollection", *where, "-threads", threads, *flags)


def search(folder: Path, topics: Path, run: Path, threads: int, *flags: str) -> None:
    _run(search_command(folder, topics, run, threads, *flags))


def _run(command: list[str]) -> None:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise RuntimeError(f"Anserini failed:\n{(result.stdout + result.stderr)[-1500:]}")
