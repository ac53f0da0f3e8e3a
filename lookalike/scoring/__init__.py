"""Scores the base against a seed: the scorers, their blend and the index."""
