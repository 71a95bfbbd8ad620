"""How good a run is, and whether one run beats another."""
