"""Passes over a whole collection, a part at a time: to expand it, to scan it for training, to check its ids."""
