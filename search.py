#!/usr/bin/env python3
"""Topics to a run, with the flags of `python -m pyserini.search.lucene`."""

from count2query.cli.main import script

if __name__ == "__main__":
    script("search")
