"""Both methods and the score in plain Python: the reference for tests, and the peer for benchmarks."""

import gzip
import json
import math
import re
import struct
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import Stemmer

_STEMMER = Stemmer.Stemmer("english")

type Weighted = list[tuple[str, float]]


def words(text: str) -> list[str]:
    return re.findall(r"\w+", unicodedata.normalize("NFKC", text).lower())


def stems(text: str) -> list[str]:
    return _STEMMER.stemWords(words(text))


def count_rows(pairs: Sequence[tuple[set[str], set[str]]], min_count: int) -> dict[str, dict[str, float]]:
    """w(u, v) from (query terms, passage terms) pairs."""
    n = len(pairs)
    in_query = Counter(v for query, _ in pairs for v in query)
    in_passage = Counter(u for _, passage in pairs for u in passage)
    rows = defaultdict(list)
    for (u, v), both in Counter((u, v) for query, passage in pairs for u in passage for v in query).items():
        a, b = in_passage[u], in_query[v]
        if both >= min_count and u != v and both * n > a * b:
            cells = (both, a, b), (a - both, a, n - b), (b - both, n - a, b), (n - a - b + both, n - a, n - b)
            rows[u].append((-2 * sum(k * math.log(k * n / (row * column)) for k, row, column in cells if k), v))
    best = {u: sorted(row)[:50] for u, row in rows.items()}
    return {u: {v: g2 / sum(g2 for g2, _ in row) for g2, v in row} for u, row in best.items()}


class PlainCounts:
    """Expansion with a table in the published format."""

    def __init__(self, folder: Path, rows_file: str = "table.jsonl.gz") -> None:
        with (folder / "candidates.jsonl").open(encoding="utf-8") as lines:
            self.background = {record["v"]: record["bg"] for record in map(json.loads, lines)}
        with gzip.open(folder / rows_file, "rt", encoding="utf-8") as lines:
            self.rows = {
                record["u"]: [
                    (v, w * self.background[v] ** -0.5) for v, w in record["expansions"] if self.background[v]
                ]
                for record in map(json.loads, lines)
            }

    def votes(self, held: set[str]) -> tuple[dict[str, float], dict[str, int]]:
        mass: dict[str, float] = defaultdict(float)
        support: dict[str, int] = defaultdict(int)
        for u in held:
            for v, weight in self.rows.get(u, ()):
                mass[v] += weight
                support[v] += 1
        return mass, support

    def expand(self, terms: Sequence[str], m: int = 20) -> Weighted:
        held = set(terms)
        mass, support = self.votes(held)
        best = sorted((-mass[v] * support[v] ** 0.75, v) for v in mass if v not in held and mass[v])[:m]
        return [(v, score / best[0][0]) for score, v in best]

    def expand_file(self, collection: Path, output: Path) -> None:
        with collection.open(encoding="utf-8", newline="\n") as lines, output.open("w", encoding="utf-8") as out:
            for line in lines:
                docid, text = line.rstrip("\n").split("\t", 1)
                terms = stems(text)
                exp = {term: byte for term, weight in self.expand(terms) if (byte := round(255 * weight))}
                out.write(json.dumps({"id": docid, "body": " ".join(terms), "exp": exp}) + "\n")


class PlainRanked(PlainCounts):
    """Expansion with a ranked table, as docs/methods.md describes it."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "votes.jsonl.gz")
        model = json.loads(gzip.decompress((folder / "model.json.gz").read_bytes()))
        self.network, self.config = model["network"], json.loads((folder / "config.json").read_bytes())
        *rows, self.unknown, self.edge = struct.iter_unpack("<10f", (folder / "statistics.f32").read_bytes())
        self.statistics = dict(zip(model["terms"], rows, strict=True))
        self.mean_length, packed = model["mean_length"], (folder / "vectors.bin").read_bytes()
        self.long = model.get("long_documents", {"beyond": math.inf})
        self.vectors, self.neighbours = {}, {}
        for term, record in zip(model["terms"], struct.iter_unpack("<f128b24I24e", packed), strict=False):
            self.vectors[term] = record[0], record[1:129]
            self.neighbours[term] = [(model["terms"][v], w) for v, w in zip(record[129:153], record[153:], strict=True)]

    def vector_features(self, counts: Counter[str], terms: Sequence[str]) -> dict[str, list[float]]:
        if not self.vectors:
            return {term: [0.0] * 4 for term in terms}
        idfs = {term: self.statistics.get(term, self.unknown)[0] for term in terms}
        row, total = {term: idfs[term] * math.log1p(count) for term, count in counts.items()}, [0.0] * 128
        for term in row.keys() & self.vectors.keys():
            length, direction = self.vectors[term]
            total = [x + row[term] * length * y / 127 for x, y in zip(total, direction, strict=True)]
        size, found = math.hypot(*total), {}
        for term in terms:
            length, direction = self.vectors.get(term, (0, (0,) * 128))
            cosine = math.sumprod(total, direction) / 127 / max(size, 1e-9)
            explained = size / max(math.hypot(*row.values()), 0.01)
            found[term] = [cosine, cosine * length, cosine * length * size / max(idfs[term], 1), explained]
        return found

    def expand(self, terms: Sequence[str], m: int | None = None) -> Weighted:
        counts, length = Counter(terms), len(terms)
        m = self.config["expansion"]["m"] if m is None else m
        from_neighbours = round(m * self.config["expansion"]["neighbour_share"])
        mass, support = self.votes(set(terms))
        score = defaultdict(float, {v: mass[v] * support[v] ** self.config["expansion"]["beta"] for v in mass})
        new = sorted((v for v in mass if v not in counts and mass[v]), key=score.__getitem__, reverse=True)
        new, nearness = new[: m - from_neighbours], defaultdict[str, float](float)
        for term in counts:
            for neighbour, weight in self.neighbours.get(term, ()):
                nearness[neighbour] += weight
        others = (v for v in nearness.keys() - counts.keys() - set(new) if nearness[v])
        for term in sorted(others, key=nearness.__getitem__, reverse=True)[:from_neighbours]:
            new.append(term)
            mass[term] = support[term] = score[term] = 0
        rows = [self.statistics.get(term, self.unknown) for term in terms]
        weights = [count * self.statistics.get(term, self.unknown)[0] for term, count in counts.items()]
        best = max([0.01, *(score[term] for term in [*counts, *new])])
        network = self.long["network"] if length > self.long["beyond"] else self.network
        found, near = [], self.vector_features(counts, [*counts, *new])
        for term in [*counts, *new]:
            row, count = self.statistics.get(term, self.unknown), counts[term]
            features = [*row[:8], *[0.0] * 10]
            if count:
                first, last = terms.index(term), length - 1 - terms[::-1].index(term)
                before, after = (
                    rows[first - 1] if first else self.edge,
                    rows[first + 1] if first + 1 < length else self.edge,
                )
                features[8:] = [
                    1,
                    _rough_log(count + 1),
                    _rough_log(first + 1),
                    first / length,
                    (last - first) / length,
                ]
                features += [count * row[0] / max(0.01, *weights), before[8], after[9], before[0], after[0]]
            features += [_rough_log(mass[term] + 0.01), _rough_log(support[term] + 1)]
            features += [_rough_log(score[term] + 0.01) - _rough_log(best), _rough_log(length)]
            features += [(sum(weights) + 0.01) / length, len(counts) / length]
            features += [row[0] / self.unknown[0], self.unknown[0], _rough_log(length) - _rough_log(self.mean_length)]
            features += [0.0] * 4 if count else near[term]
            hidden = [max(x, 0) for x in _layer(network["inputs"], network["input_bias"], features)]
            logits = _layer(network["outputs"], network["output_bias"], hidden)
            weight, chance = (1 / (1 + math.exp(min(-x, 60))) for x in logits)
            if weight > 0.5 / 255:
                found.append(
                    (chance * row[0] * weight / (weight + 0.9 / self.config["scoring"]["scale"]), term, weight)
                )
        kept = sorted(found, reverse=True)[: int((self.config["expansion"]["budget"] - 1) * len(counts) + 1e-9)]
        return sorted(((term, weight) for _, term, weight in kept), key=lambda pair: -pair[1])


def _layer(rows: list[list[float]], biases: list[float], values: list[float]) -> list[float]:
    return [math.sumprod(row, values) + bias for row, bias in zip(rows, biases, strict=True)]


def _rough_log(value: float) -> float:
    fraction, exponent = math.frexp(value)
    return exponent + 2 * fraction - 2


def load(folder: Path) -> PlainCounts:
    return PlainCounts(folder) if (folder / "table.jsonl.gz").exists() else PlainRanked(folder)


def stored_length(length: int) -> int:
    """Lucene keeps a length in one byte: exactly up to 24, and to four significant bits beyond."""
    dropped = max((length - 24).bit_length() - 4, 0) if length > 24 else 0
    return 24 + ((length - 24) >> dropped << dropped)


def scores(
    documents: Sequence[tuple[list[str], dict[str, int]]], query: Sequence[str],
    k1: float = 0.9, b: float = 0.4, gamma: float = 1, full_byte: float = 1,
) -> dict[int, float]:  # fmt: skip
    """The score of each matching (body, exp) document, by its place in `documents`."""
    mean = sum(len(body) for body, _ in documents) / len(documents)
    found: dict[int, float] = defaultdict(float)
    for term in query:
        df = sum(term in body for body, _ in documents) or sum(term in exp for _, exp in documents)
        idf = math.log(1 + (len(documents) - df + 0.5) / (df + 0.5))
        for place, (body, exp) in enumerate(documents):
            saturation = k1 * (1 - b + b * stored_length(len(body)) / mean)
            for weight, tf in (gamma, body.count(term)), (1, full_byte * exp.get(term, 0) / 255):
                if weight and tf:
                    found[place] += idf * weight * tf / (tf + saturation)
    return found
