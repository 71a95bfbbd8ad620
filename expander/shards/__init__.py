"""Expanded documents as a folder of JSONL shards."""
