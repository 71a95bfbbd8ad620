"""The second stage: a cross-encoder, which may read the BM25 score as text (BM25CAT)."""
