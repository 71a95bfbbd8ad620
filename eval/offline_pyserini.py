"""Pyserini's own classes and commands with no network: `python -m eval.offline_pyserini pyserini.search.lucene ...`.

To import them, Pyserini downloads its list of prebuilt indexes, and looks two of them up. Only that download is
replaced here. All of Pyserini's code is the real one.
"""

import io
import json
import runpy
import sys
from importlib import import_module
from unittest import mock

_LOOKED_UP = "msmarco-v1-passage.unicoil", "msmarco-v2-passage.unicoil-0shot"


def skip_download() -> None:
    """Call this before `pyserini.search.lucene` or `pyserini.index.lucene` is imported."""
    listing = [dict.fromkeys(("name", "description", "filename", "urls", "md5", "size"), name) for name in _LOOKED_UP]
    with mock.patch("urllib.request.urlopen", lambda *arguments, **options: io.StringIO(json.dumps(listing))):
        import_module("pyserini.prebuilt_index_info")


if __name__ == "__main__":
    skip_download()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
