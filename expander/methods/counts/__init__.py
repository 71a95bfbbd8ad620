"""The counts method: the published recipe."""
