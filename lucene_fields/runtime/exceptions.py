"""A Java exception as one line that names its true cause."""

import re

from expander.errors import InputError, Interrupted

OPTIONS_VARIABLE = "COUNT2QUERY_JAVA_OPTIONS"
DAMAGED = "the index is damaged; copy or build it again"

# What to look for in the chain of causes, in order; the cure; and whether a job's finished parts are still good.
_KNOWN_CAUSES: list[tuple[str, str, type[InputError]]] = [
    (
        "Map failed|Too many open files",
        "close the searchers that are no longer used, or raise `ulimit -n`, `ulimit -v` or vm.max_map_count",
        Interrupted,
    ),
    ("OutOfMemoryError", f"give Java more memory, as in {OPTIONS_VARIABLE}=-Xmx16g, or use fewer threads", Interrupted),
    (
        "IndexFormatTooNew|does not exist.*Codec|Codec.*does not exist",
        "a newer Lucene built it; upgrade Pyserini, or build it again",
        Interrupted,
    ),
    ("No space left|quota exceeded|File too large", "make room on the disk, and run the command again", InputError),
    ("AccessDenied|Permission denied", "check the permissions of its files", Interrupted),
    ("CorruptIndex|IndexFormatTooOld|IndexNotFound|EOFException", DAMAGED, InputError),
    (r"java\.io\.|java\.nio\.file\.", "check the disk and the path, and try again", Interrupted),
]


def translate(error: BaseException, place: object) -> InputError:
    trace = getattr(error, "stacktrace", None) or [str(error)]
    chain = [trace[0], *(trace[i + 1] for i, line in enumerate(trace[:-1]) if line == "Caused by:")]
    for pattern, cure, error_class in _KNOWN_CAUSES:
        for cause in reversed(chain):
            if re.search(pattern, cause):
                return error_class(f"{place}: {_first_line(cause)}; {cure}")
    return Interrupted(f"{place}: {_first_line(chain[-1])}; this is a fault in count2query, so please report it")


def _first_line(cause: str) -> str:
    return cause.partition("\n")[0][:500]
