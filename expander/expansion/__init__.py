"""Terms to expanded documents: candidate terms, their weights, and the bytes that are stored."""
