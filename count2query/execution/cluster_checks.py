"""Whether a cluster's worker can do a job."""

import os
from importlib.metadata import version
from tempfile import NamedTemporaryFile

from count2query.execution.workers import WorkerNeeds
from expander.errors import InputError
from lucene_fields.runtime import jvm


def for_workers(needs: WorkerNeeds) -> WorkerNeeds:
    """A pipe, or a name for one of this process's own open files, is read here and not there."""
    return needs._replace(
        inputs=[path.absolute() for path in needs.inputs if path.is_file() and not path.is_relative_to("/dev")]
    )


def identity(needs: WorkerNeeds) -> tuple[str, list[str] | None]:
    """What must be the same on every machine."""
    return version("count2query"), needs.analyzer.terms(needs.analyzer.probe) if needs.analyzer else None


def problem(needs: WorkerNeeds, release: str, probed: list[str] | None) -> str | None:
    if version("count2query") != release:
        return f"has count2query {version('count2query')}; install {release} there"
    if needs.analyzer and needs.analyzer.terms(needs.analyzer.probe) != probed:
        return "has another stemmer or tokenizer; install the same releases of PyStemmer and tokenizers there"
    shared = "put it on a file system that all the workers share, under the same path"
    for path in needs.inputs:
        if not os.access(path, os.R_OK):
            return f"cannot read {path}; {shared}"
    try:
        NamedTemporaryFile(dir=needs.folder).close()
        if needs.java:
            jvm.start_java()
    except OSError:
        return f"cannot write in {needs.folder}; {shared}"
    except InputError as error:
        return str(error)
    return None
