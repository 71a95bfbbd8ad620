"""The BM25 parameters that tables are trained for, and that search starts from."""

K1 = 0.9
B = 0.4
