#!/usr/bin/env python3
"""MS MARCO's passages to an expanded index. It needs no argument."""

import sys

from count2query.cli.msmarco import main

if __name__ == "__main__":
    sys.exit(main())
