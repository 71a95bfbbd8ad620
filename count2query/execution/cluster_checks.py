"""Whether a cluster's worker can do a job."""

import os
from functools import cache
from importlib.metadata import version
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from count2query.execution.workers import WorkerNeeds
from expander.errors import InputError, first_line
from lucene_fields.runtime import jvm


class Installation(NamedTuple):
    """What a worker's results depend on."""

    release: str
    probe_terms: list[str] | None
    lucene: tuple[int, ...]

    @classmethod
    def here(cls, needs: WorkerNeeds) -> Installation:
        probe_terms = needs.analyzer.terms(needs.analyzer.probe) if needs.analyzer else None
        return cls(_release(), probe_terms, jvm.lucene_version() if needs.java else ())


@cache
def _release() -> str:
    return version("count2query")


def for_workers(needs: WorkerNeeds) -> WorkerNeeds:
    """A pipe, or a name for one of this process's own open files, is read here and not there."""
    return needs._replace(
        inputs=[path.absolute() for path in needs.inputs if path.is_file() and not path.is_relative_to("/dev")]
    )


def problem(needs: WorkerNeeds, client: Installation) -> str | None:
    try:
        worker = Installation.here(needs)
    except InputError as error:  # such as having no JDK
        return first_line(error)
    if worker.release != client.release:
        return f"has count2query {worker.release}; install {client.release} there"
    if worker.probe_terms != client.probe_terms:
        return "has another stemmer or tokenizer; install the same releases of PyStemmer and tokenizers there"
    if worker.lucene > client.lucene:
        return "has a newer Lucene, whose segments this machine cannot read; install the same Pyserini on both"
    shared = "put it on a file system that all the workers share, under the same path"
    for path in needs.inputs:
        if not os.access(path, os.R_OK):
            return f"cannot read {path}; {shared}"
    try:
        NamedTemporaryFile(dir=needs.folder).close()
    except OSError:
        return f"cannot write in {needs.folder}; {shared}"
    return None
