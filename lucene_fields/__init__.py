"""The two-field Lucene index: finding Java, our plugin, the indexer and the searcher."""
