"""Finds what defines a seed, and masks it, so that scorers learn what describes the seed."""
