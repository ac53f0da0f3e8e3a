"""Reads a column of cells as text, ids, numbers, times, yes or no, or kinds of event."""
