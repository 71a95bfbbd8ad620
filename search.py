#!/usr/bin/env python3
"""Topics to a run, with the flags of `python -m pyserini.search.lucene`."""

import sys

from count2query.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["search", *sys.argv[1:]]))
