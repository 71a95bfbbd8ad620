"""Fit the built-in network, which weighs terms for collections that have no labels."""
