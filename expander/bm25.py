"""The BM25 parameters that tables are trained for, and that search starts from."""

K1 = 0.9
B = 0.4
FULL_BYTE = 255  # what a weight of 1 is stored as
