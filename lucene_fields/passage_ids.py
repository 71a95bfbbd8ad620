"""The ids of the passages that a long document is cut into: `d7#0`, `d7#1` and so on, as in Pyserini.

An index that cuts documents stores each passage under its document's whole id, the delimiter and a number. So the
document is all that stands before the last delimiter, whatever its own id holds. The numbers may have gaps.
"""

DELIMITER = "#"


def passage_id(document: str, number: int) -> str:
    return f"{document}{DELIMITER}{number}"


def document_of(passage: str) -> str:
    return passage.rpartition(DELIMITER)[0] or passage


def number_of(passage: str) -> int:
    return int(passage.rpartition(DELIMITER)[2])
