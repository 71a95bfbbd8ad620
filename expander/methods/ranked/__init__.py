"""The ranked method: counted statistics, and a small network fitted to rank well under the real score."""
