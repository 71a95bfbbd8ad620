"""The methods, by name. Their trainers are in `trainers.py`, so that expanding does not wait for SciPy to load."""

from expander.methods.counts.method import CountsMethod
from expander.methods.method import Method
from expander.methods.ranked.method import RankedMethod

METHODS: dict[str, type[Method]] = {"counts": CountsMethod, "ranked": RankedMethod}
