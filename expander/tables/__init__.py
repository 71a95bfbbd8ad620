"""A table, its folder, and the test vectors that show that it was read correctly."""
