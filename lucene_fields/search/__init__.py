"""The exact top k, from files that the indexer writes beside Lucene's and that are memory-mapped as they lie."""
