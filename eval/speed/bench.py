"""The benchmark's sections. In each task the first system is the peer that the ratios are against."""

import os
import shutil
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import median

from count2query.inputs import labels
from eval import stock
from eval.speed.first_run import time_first_run
from eval.speed.timing import Report, Timed, megabytes_on_disk, module, timed

_PLAIN_SAMPLE = 5_000  # passages; plain Python would need a quarter of an hour for a million
_MAX_TIMED_QUERIES = 2000


@dataclass
class Bench:
    collection: Path
    topics: Path
    tables: dict[str, Path]  # by method
    work: Path
    cores: int
    repeats: int
    peers: list[str]
    language: str  # of Pyserini's index; a table has its own
    no_table: bool
    report: Report = field(default_factory=Report)

    def prepare(self, more_warm_up: Path | None) -> None:
        self.work.mkdir(parents=True, exist_ok=True)
        with self.collection.open("rb") as lines:
            self.passages = sum(1 for _ in lines)
        for name, size in ("sample", _PLAIN_SAMPLE), ("small", 100):
            with self.collection.open("rb") as lines:
                self._file(name).write_bytes(b"".join(islice(lines, size)))
        queries = list(dict.fromkeys(labels.read_topics(self.topics).values()))
        timed_queries, warm_up = queries[::2][:_MAX_TIMED_QUERIES], queries[1::2]
        if more_warm_up:
            warm_up += sorted(set(labels.read_topics(more_warm_up).values()) - set(queries))
        for name, chosen in ("timed", timed_queries), ("warm-up", warm_up), ("one", queries[:1]):
            self._file(name).write_text("".join(f"{i}\t{query}\n" for i, query in enumerate(chosen)), "utf-8")
        for method, table in self.tables.items():  # compiles the kernels and the plugin
            self._ours(
                "index",
                "--collection",
                self._file("small"),
                "--table",
                table,
                "--index",
                self.work / f"small-{method}",
                "--overwrite",
            )

    def first(self) -> None:
        time_first_run(self.report, self.cores, self.repeats)

    def expand(self) -> None:
        for method, table in self.tables.items():
            task = f"expand, one core, {method}"
            plain = self._warm("expand_file", table, self._file("sample"), self.work / "plain.jsonl", cores=1)
            self.report.add(task, "plain Python", 1e6 * plain.answer / min(self.passages, _PLAIN_SAMPLE), "µs")
            run = self._expand(self.collection, table, cores=1)
            self.report.add(task, method, 1e6 * run.seconds / self.passages, "µs", run.megabytes)
            shutil.rmtree(self.work / "expanded")
            figures = self._warm("expand_text", table, self.collection).answer
            self.report.add(f"Table.expand, {method}", "plain Python", figures["plain"], "µs")
            self.report.add(f"Table.expand, {method}", method, figures["ours"], "µs")

    def index(self) -> None:
        def add(system: str, run: Timed, name: str) -> None:
            self.report.add("index", system, run.seconds, "s", run.megabytes, megabytes_on_disk(self.work / name))

        stock.write_json_collection(str(self.collection), self.work / "json", self.cores)
        flags = "--collection", "JsonCollection", "--input", self.work / "json", "--index", self.work / "Pyserini"
        run = self._pyserini("index", *flags, "--threads", self.cores, "--language", self.language)
        add("Pyserini", run, "Pyserini")
        shutil.rmtree(self.work / "json")
        for peer, engine in ("bm25s", "Bm25s"), ("PISA", "PisaMaxScore"):
            if peer in self.peers:
                shutil.rmtree(self.work / peer, ignore_errors=True)
                add(
                    peer,
                    module(
                        "eval.speed.engines", engine, self.collection, self.work / peer, self.cores, cores=self.cores
                    ),
                    peer,
                )
        for method, table in self.tables.items():
            ours = "--collection", self.collection, "--table", table, "--index", self.work / method
            add(method, self._ours("index", *ours, "--overwrite"), method)
        if self.no_table:
            alone = "--language", self.language, "--index", self.work / "unlabelled", "--overwrite"
            self._ours("index", "--collection", self._file("small"), *alone)  # compiles its kernels
            add("no table", self._ours("index", "--collection", self.collection, *alone), "unlabelled")

    def shards(self) -> None:
        for method, table in self.tables.items():
            task, target = f"index --input, {method}", ("--index", self.work / "from-shards", "--overwrite")
            run = self._ours("index", "--collection", self.collection, "--table", table, *target)
            self.report.add(task, "from raw text", run.seconds, "s")
            self._expand(self.collection, table, self.cores)
            self.report.add(task, method, self._ours("index", "--input", self.work / "expanded", *target).seconds, "s")
            shutil.rmtree(self.work / "expanded")

    def change(self) -> None:
        """On a copy of the index, made of links, so that the other sections still find theirs."""
        with self._file("small").open(encoding="utf-8") as lines:
            first, second = next(lines), next(lines)
        self._file("ids").write_text(first.partition("\t")[0], "utf-8")
        self._file("replacement").write_text(second, "utf-8")
        for method in self.tables:
            for name, microseconds in self._warm("filtered", self.work / method, self._file("timed")).answer.items():
                self.report.add(f"filtered search, {method}", name, microseconds, "µs")
            copy = shutil.copytree(self.work / method, self.work / "changed", copy_function=os.link)
            commands = {
                "delete": ("delete", "--ids", self._file("ids")),
                "replace": ("index", "--collection", self._file("replacement"), "--append", "--replace"),
            }
            for name, words in commands.items():
                run = module("count2query", *words, "--index", copy, cores=self.cores)
                self.report.add(f"{name} one passage, {method}", method, run.seconds, "s", run.megabytes)
            shutil.rmtree(copy)

    def search(self) -> None:
        for task, topics in ("search command", self._file("timed")), ("start-up", self._file("one")):
            flags = "--topics", topics, "--hits", 1000, "--threads", self.cores, "--batch-size", 128, "--output"
            run = self._pyserini("search", "--index", self.work / "Pyserini", *flags, self.work / "peer.run")
            self.report.add(task, "Pyserini", run.seconds, "s", run.megabytes)
            command = stock.search_command(self.work / "Pyserini", topics, self.work / "peer.run", self.cores, "-bm25")
            run = timed(*command, cores=self.cores, repeats=self.repeats)
            self.report.add(task, "Anserini", run.seconds, "s", run.megabytes)
            for method in self.tables:
                run = self._ours("search", "--index", self.work / method, *flags, self.work / f"{topics.stem}.run")
                self.report.add(task, method, run.seconds, "s", run.megabytes)
        for method, table in self.tables.items():
            run = self._expand(self._file("small"), table, self.cores)
            self.report.add("start-up", f"{method}, expand 100", run.seconds, "s", run.megabytes)

    def warm(self) -> None:
        peers: dict[str, tuple[str, str]] = {
            "bm25s": ("Bm25s", "bm25s"),
            "PISA, MaxScore": ("PisaMaxScore", "PISA"),
            "PISA, block-max WAND": ("PisaBlockMax", "PISA"),
        }
        peers = {system: where for system, where in peers.items() if where[1] in self.peers}
        pyserini = {"Pyserini": ("Pyserini", "Pyserini")}
        ours: dict[str, tuple[str, str]] = {method: ("Ours", method) for method in self.tables}
        for hits in 1000, 10:
            # Pyserini's batches are far behind the others' and take long, so they are not repeated.
            runs = self._in_turns(peers | ours, hits, self.repeats) | self._in_turns(pyserini, hits, 1)
            means = {system: median(run.answer["mean"] for run in own) for system, own in runs.items()}
            for system in sorted(means, key=lambda system: (system in ours, means[system])):
                self.report.add(f"batch_search, {hits:,} hits", system, means[system], "µs", runs[system][0].megabytes)
        runs = self._in_turns(pyserini | ours, 0, self.repeats)
        for statistic in "median", "99th percentile":
            for system, own in runs.items():
                self.report.add(f"one search, {statistic}", system, median(run.answer[statistic] for run in own), "µs")

    def evaluate(self) -> None:
        """Needs the run that `search` wrote. Each query's seventh hit is called relevant."""
        run, qrels = self.work / "timed.run", self.work / "qrels"
        cells = (line.split() for line in run.read_text("utf-8").splitlines())
        qrels.write_text("".join(f"{row[0]} 0 {row[2]} 1\n" for row in cells if row[3] == "7"), "utf-8")
        peer = self._module("eval.speed.plain_measures", qrels, run)
        for system, result in ("ir_measures", peer), ("count2query", self._ours("eval", "--qrels", qrels, run)):
            self.report.add("eval", system, result.seconds, "s", result.megabytes)

    def load(self) -> None:
        for method, table in self.tables.items():
            self.report.add(f"Table.load, {method}", "plain Python", self._warm("load_plain", table).answer, "s")
            self.report.add(f"Table.load, {method}", method, self._warm("load_table", table).answer, "s")

    def cluster(self) -> None:
        """On loopback, with the first table. Each worker has a core of its own, and warms its JVM in its first job."""
        from distributed import Client, LocalCluster

        table = next(iter(self.tables.values()))
        flags = "--collection", self.collection, "--table", table, "--index", self.work / "cluster"
        run = self._ours("index", *flags, "--overwrite")
        self.report.add("index, cluster", f"{self.cores} local threads", run.seconds, "s", run.megabytes)
        local = {
            "host": "127.0.0.1",
            "dashboard_address": None,
            "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
        }
        for count in (self.cores, 1):
            with LocalCluster(n_workers=count, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
                for pid, core in zip(client.run(os.getpid).values(), os.sched_getaffinity(0), strict=False):
                    for thread in Path(f"/proc/{pid}/task").iterdir():
                        os.sched_setaffinity(int(thread.name), [core])
                for job in "first", "second":
                    remote = "--overwrite", "--scheduler", cluster.scheduler_address
                    run = module("count2query", "index", *flags, *remote, cores=self.cores)
                    self.report.add("index, cluster", f"{count} workers, {job} job", run.seconds, "s", run.megabytes)

    def _file(self, name: str) -> Path:
        return self.work / f"{name}.tsv"

    def _module(self, name: str, *arguments: object) -> Timed:
        return module(name, *arguments, cores=self.cores, repeats=self.repeats)

    def _pyserini(self, command: str, *arguments: object) -> Timed:
        return self._module("eval.offline_pyserini", f"pyserini.{command}.lucene", *arguments)

    def _ours(self, *arguments: object) -> Timed:
        return self._module("count2query", *arguments)

    def _warm(self, *arguments: object, cores: int | None = None) -> Timed:
        return module("eval.speed.warm", *arguments, cores=cores or self.cores)

    def _expand(self, collection: Path, table: Path, cores: int) -> Timed:
        flags = "--collection", collection, "--table", table, "--output", self.work / "expanded", "--overwrite"
        return module("count2query", "expand", *flags, cores=cores, repeats=self.repeats)

    def _in_turns(self, systems: dict[str, tuple[str, str]], hits: int, turns: int) -> dict[str, list[Timed]]:
        """Each system is an engine and its index. They take turns, so that a slow spell of the machine hits all."""
        runs: dict[str, list[Timed]] = {system: [] for system in systems}
        queries = self._file("warm-up"), self._file("timed")
        for _ in range(turns):
            for system, (engine, index) in systems.items():
                runs[system].append(self._warm("search", engine, self.work / index, *queries, self.cores, hits))
        return runs
