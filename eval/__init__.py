"""Experiments and benchmarks. Run them from the checkout, as `python -m eval.NAME`."""
