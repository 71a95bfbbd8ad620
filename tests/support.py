"""What several test files share."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from expander.analysis.word_cache import WordCache

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "count2query" / "demo"
DATA = ROOT.parent / "shared" / "data"
COMMAND = [sys.executable, "-m", "count2query"]


def process(*arguments, env=None, stdin=None, cwd=None, **options):
    """Run a new process, for what this one's running JVM or imports would hide."""
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **(env or {})}
    return subprocess.run(
        list(map(str, arguments)), env=environment, input=stdin, cwd=cwd, capture_output=True, encoding="utf-8",
        timeout=300, **options,
    )  # fmt: skip


def python(code, *arguments, **options):
    result = process(sys.executable, "-c", code, *arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def zipf_words(rng, count, vocabulary=400):
    return [f"w{int(vocabulary ** rng.random())}" for _ in range(count)]


def random_passages(seed, count, vocabulary=400):
    rng = random.Random(seed)
    return [(f"d{i}", " ".join(zipf_words(rng, rng.randint(1, 60), vocabulary))) for i in range(count)]


def random_pairs(seed, count):
    """Each query has a word of its passage, a word that another one calls for, and noise."""
    rng = random.Random(seed)
    pairs = []
    for _, text in random_passages(seed, count):
        words = text.split()
        pairs.append((" ".join([rng.choice(words), "for" + rng.choice(words), *zipf_words(rng, 1)]), text))
    return pairs


def write_tsv(path, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


def read_jsonl(*paths):
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def read_shards(folder):
    return read_jsonl(*sorted(folder.glob("*.jsonl")))


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def saved(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def as_foreign(table, change=lambda examples: None):
    """A copy as another program might have written it: nothing in config.json helps."""
    folder = Path(shutil.copytree(table, "foreign"))
    keys = ["unit", "table", "background", "expansion", "scoring", "stats"]
    (folder / "config.json").write_text(json.dumps({"format_version": 1} | {key: {"m": 3} for key in keys}))
    examples = read_jsonl(folder / "examples.jsonl")
    change(examples)
    (folder / "examples.jsonl").write_text(jsonl(*examples))
    return folder


def through_word_cache(analyzer, texts):
    words = WordCache(analyzer)
    encoded = words.encode_many(texts)
    terms = np.array(words.vocabulary.strings(), object)[encoded.values].tolist()
    return [terms[start:stop] for start, stop in zip(encoded.offsets, encoded.offsets[1:], strict=False)]
