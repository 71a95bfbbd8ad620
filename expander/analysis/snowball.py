"""Snowball's stemmers, for any number of threads."""

import threading

import Stemmer


class ThreadStemmer(threading.local):
    """A stemmer object is not thread-safe, so each thread gets its own."""

    def __init__(self, algorithm: str) -> None:
        # No cache: bulk callers already pass each distinct word once.
        self.stem = Stemmer.Stemmer(algorithm, 0).stemWords
